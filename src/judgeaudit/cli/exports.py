"""judgeaudit trials export"""

from pathlib import Path
from typing import Annotated

import typer

from judgeaudit.cli.arguments import Offline, StudyName
from judgeaudit.cli.display import say
from judgeaudit.errors import count
from judgeaudit.study.load import load_study
from judgeaudit.workflow.workspace import Workspace

trials = typer.Typer(no_args_is_help=True, help="Judge trials in your own pipeline.")


@trials.command("export")
def export_trials(
    study: StudyName,
    output: Annotated[Path | None, typer.Argument(help="By default STUDY-trials.jsonl.")] = None,
    offline: Offline = False,
) -> None:
    """Write the single-turn trials, probes included, as .jsonl or .csv."""
    from judgeaudit.audit import exports

    loaded = load_study(study)
    output = output or Path(f"{loaded.name}-trials.jsonl")
    rows = exports.trial_rows(loaded, Workspace(loaded.name), offline)
    exports.write_sheet(output, rows)
    say(f"Wrote {count(len(rows), 'trial')} to {output}.")
    say(f"Fill in verdict (or add reply), and add a judge: {{kind: recorded, path: {output}}}")
