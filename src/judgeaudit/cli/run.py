"""judgeaudit run"""

from pathlib import Path
from typing import Annotated

import typer

from judgeaudit.cli.arguments import Cores, Offline
from judgeaudit.cli.display import heading, say, show_findings, show_suite
from judgeaudit.cli.progress import RunProgress
from judgeaudit.commands.run import next_command, only_prints, profile_flags
from judgeaudit.core.events import Event
from judgeaudit.lineage.changes import edited_since
from judgeaudit.results.folder import Results, members_of
from judgeaudit.study.load import default_studies
from judgeaudit.study.suites import load_studies
from judgeaudit.workflow.launch import launch
from judgeaudit.workflow.suites import gather
from judgeaudit.workflow.workspace import Workspace


def run(
    context: typer.Context,
    studies: Annotated[
        list[str] | None, typer.Argument(help="Bundled names or YAML files.")
    ] = None,
    cores: Cores = None,
    offline: Offline = False,
    profile: Annotated[str, typer.Option(help="slurm, or a Snakemake profile's folder.")] = "",
) -> None:
    """Bring results up to date, and print what was found. Flags after -- go to Snakemake."""
    chosen, suites = load_studies(studies or default_studies())
    flags = [*profile_flags(profile), *(context.obj or [])]
    shown, current, alone = set[str](), set[str](), len(chosen) == 1
    in_suites = {study.name for suite in suites for study in suite.members}

    def show(name: str, folder: Path) -> None:
        if name in in_suites:
            for note in Results(folder).manifest["notes"]:
                say(f"{name}: {note}")
        else:
            show_findings(Results(folder), alone)

    def follow(event: Event) -> None:
        progress(event)
        if event.kind == "finished" and event.label == "write_leaderboard":
            shown.add(event.study)
            with progress.paused():
                show(event.study, Workspace(event.study).draft("leaderboard"))
        if event.label == "publish_results" or (event.kind == "planned" and not event.total):
            current.add(event.study)

    with RunProgress(stages=alone) as progress:
        printed = launch(list(chosen.values()), cores, flags, offline, follow)
    if only_prints(flags):
        say(printed)
        return
    for name in chosen:
        # Flags such as --until stop short, and older results must not pass for this run's.
        if name not in current:
            say(f"{name}: stopped before the results were written.")
            continue
        if name not in shown:
            show(name, Workspace(name).results)
        if name in shown and edited_since(chosen[name].path, Results(Workspace(name).results)):
            say(f"{name} was edited during the run. These results are from before: run it again.")
    gathered = [suite for suite in suites if gather(suite, progress)]
    for suite in gathered:
        show_suite(suite.config.title or suite.name, members_of(Workspace(suite.name).results))
    if finished := [name for name in chosen if name in current]:
        whole = {study.name for suite in gathered for study in suite.members}
        names = [*(name for name in finished if name not in whole), *(s.name for s in gathered)]
        reports = (f"Report: {Workspace(name).results / 'report.html'}" for name in names)
        heading("\n".join(reports))
        say(f"Next: {next_command(chosen[finished[0]])}")
