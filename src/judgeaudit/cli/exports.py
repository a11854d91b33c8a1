"""judgeaudit trials export and label export"""

from pathlib import Path
from typing import Annotated

import typer

from judgeaudit.cli.arguments import Offline, StudyName
from judgeaudit.cli.display import say
from judgeaudit.core.errors import count
from judgeaudit.study.load import load_study
from judgeaudit.workflow.workspace import Workspace

trials = typer.Typer(no_args_is_help=True, help="Judge trials in your own pipeline.")
label = typer.Typer(no_args_is_help=True, help="Get labels from people.")


@trials.command("export")
def export_trials(
    study: StudyName,
    output: Annotated[Path | None, typer.Argument(help="By default STUDY-trials.jsonl.")] = None,
    offline: Offline = False,
) -> None:
    """Write the single-turn trials, probes included, as .jsonl or .csv."""
    from judgeaudit.commands import exports

    loaded = load_study(study)
    output = output or Path(f"{loaded.name}-trials.jsonl")
    rows = exports.trial_rows(loaded, Workspace.of(loaded), offline)
    exports.write_sheet(output, rows)
    say(f"Wrote {count(len(rows), 'trial')} to {output}.")
    say(f"Fill in verdict (or add reply), and add a judge: {{kind: recorded, path: {output}}}")


@label.command("export")
def export_labels(
    study: StudyName,
    output: Annotated[Path | None, typer.Argument(help="By default STUDY-labels.csv.")] = None,
    items: Annotated[int, typer.Option(min=1, help="How many items to draw.")] = 100,
    offline: Offline = False,
) -> None:
    """Write a blinded, shuffled sheet of a random sample, for people to fill in."""
    from judgeaudit.commands import exports

    loaded = load_study(study)
    output, config = output or Path(f"{loaded.name}-labels.csv"), loaded.config
    rows = exports.label_rows(loaded, Workspace.of(loaded), offline, items)
    exports.write_sheet(output, rows)
    words = config.task.choices
    say(f"Wrote {count(len(rows), 'row')} to {output}. Under verdict, raters write {words}.")
    say(f"Then add to the study: labels: {output}")
