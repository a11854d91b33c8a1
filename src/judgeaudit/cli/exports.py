"""judgeaudit trials export and label export"""

import math
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from judgeaudit.cli.arguments import Offline, StudyName
from judgeaudit.cli.display import say
from judgeaudit.commands.outputs import prepare_output
from judgeaudit.core.errors import InputError, count
from judgeaudit.study.load import load_study
from judgeaudit.workflow.workspace import Workspace

_ITEMS = "How many items to draw; by verdict, how many answers or pairs."
_SAMPLING = "With by_verdict, each of a judge's verdicts gets as many. By default as in the study."
_WIDTH = "Say how many labels would give an interval of this width."


class Sampling(StrEnum):
    RANDOM = "random"
    BY_VERDICT = "by_verdict"


trials = typer.Typer(no_args_is_help=True, help="Judge trials in your own pipeline.")
label = typer.Typer(no_args_is_help=True, help="Get labels from people.")


@trials.command("export")
def export_trials(
    study: StudyName,
    output: Annotated[Path | None, typer.Argument(help="By default STUDY-trials.jsonl.")] = None,
    offline: Offline = False,
) -> None:
    """Write the single-turn trials, probes included, as .jsonl, .csv or .xlsx."""
    from judgeaudit.commands import exports

    loaded = load_study(study)
    output = prepare_output(output or Path(f"{loaded.name}-trials.jsonl"), loaded)
    rows = exports.trial_rows(loaded, Workspace.of(loaded), offline)
    exports.write_sheet(output, rows)
    say(f"Wrote {count(len(rows), 'trial')} to {output}.")
    judge = f"{{kind: recorded, path: {loaded.as_written(output)}}}"
    say(f"Fill in verdict (or add reply), and add a judge: {judge}")


@label.command("export")
def export_labels(
    study: StudyName,
    output: Annotated[Path | None, typer.Argument(help="By default STUDY-labels.csv.")] = None,
    items: Annotated[int, typer.Option(min=1, help=_ITEMS)] = 100,
    sampling: Annotated[Sampling | None, typer.Option(case_sensitive=False, help=_SAMPLING)] = None,
    judge: Annotated[str | None, typer.Option(help="Whose verdicts to go by.")] = None,
    width: Annotated[float, typer.Option(min=0.001, help=_WIDTH)] = 0.1,
    offline: Offline = False,
) -> None:
    """Write a blinded, shuffled sheet of a sample, for people to fill in, as .csv or .xlsx."""
    from judgeaudit.commands import exports, labelling

    loaded = load_study(study)
    output = prepare_output(output or Path(f"{loaded.name}-labels.csv"), loaded)
    config = loaded.config
    by_verdict = (sampling or config.label_sampling) == Sampling.BY_VERDICT
    work, sampler = Workspace.of(loaded), labelling.sampler_of(loaded, judge, by_verdict)
    record = labelling.current_record(loaded, work)
    if by_verdict and not record:
        raise InputError(f"Drawing by verdict needs the verdicts. Run {study} first.")
    sample = labelling.draw_by_verdict(record, sampler, items) if record and by_verdict else items
    exports.write_sheet(output, rows := exports.label_rows(loaded, work, offline, sample))
    words = config.task.choices
    say(f"Wrote {count(len(rows), 'row')} to {output}. Under verdict, raters write {words}.")
    for warning in exports.conversion_warnings(output, rows):
        say(warning)
    keys = f"\n  label_sampling: by_verdict\n  sampled_by: {sampler}" * by_verdict
    say(f"Then add to the study:\n  labels: {loaded.as_written(output)}{keys}")
    if by_verdict:
        say(f"Keep {sampler} as it is from now on. To try a change, add it as another judge.")
    if config.holdout and not config.holdout.reveal:
        say("The holdout's items are not in the sheet, so they will have no labels from it.")
    if not config.task.is_nominal:
        needed = labelling.labels_needed(loaded, record, sampler, by_verdict, width)
        enough = f"About {needed:,.0f} labels of its answers would"
        enough = enough if math.isfinite(needed) else "Not even labelling all its answers would"
        say(f"{enough} give a system's estimate a 95% interval {width:g} wide.")
