# A GitHub Actions workflow that holds study.yaml to its gate. Copy it to .github/workflows/.
# Set the repository's variable JUDGEAUDIT_SOURCE to where pip finds judgeaudit, such as a git+ address
# with a commit, and the secret OPENAI_API_KEY if a judge needs it.
name: Judge gate

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    # Remove this where no judge is called, as --fresh needs one.
    - cron: "17 6 * * 1"

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "$SOURCE"
        env:
          SOURCE: ${{ vars.JUDGEAUDIT_SOURCE }}

      # GitHub drops a cache that goes unused for a week. To keep the calls for good, commit an archive.
      - name: Restore the calls that are paid for
        uses: actions/cache/restore@v4
        with:
          path: cache
          key: calls-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: calls-
      - name: Restore the last results that passed on main
        uses: actions/cache/restore@v4
        with:
          path: results
          key: results-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: results-

      - name: Check the gate
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: |
          flags=()
          if [ -d results/study ]; then flags+=(--against results/study); fi
          if [ "$GITHUB_EVENT_NAME" = schedule ]; then flags+=(--fresh 50); fi
          judgeaudit check study.yaml --markdown "$GITHUB_STEP_SUMMARY" "${flags[@]}"

      - name: Keep the calls, even if the gate failed
        uses: actions/cache/save@v4
        if: always()
        with:
          path: cache
          key: calls-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Keep results that passed on main
        uses: actions/cache/save@v4
        if: github.event_name != 'pull_request'
        with:
          path: results
          key: results-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: judge-report
          path: results/study
