"""Auditing a frame, and running, loading and explaining a study. Folders are as for the command."""

import html
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from judgeaudit.calls.caller import Caller
from judgeaudit.commands import explain as command
from judgeaudit.commands.audit import Audited, Columns, Judges, study_of_frame, through_stages
from judgeaudit.core.cells import BASELINE, HOLDOUT, OVERALL, slice_name
from judgeaudit.core.events import Event
from judgeaudit.core.tasks import Task
from judgeaudit.lineage.documents import Lineage
from judgeaudit.lineage.errors import columns_of, list_errors
from judgeaudit.lineage.listing import spelled
from judgeaudit.lineage.run_record import Record
from judgeaudit.metrics.traits import for_all_answers
from judgeaudit.report.table import in_words
from judgeaudit.results.contents import Manifest
from judgeaudit.results.folder import Results
from judgeaudit.results.tables import kept_table
from judgeaudit.study.load import Study
from judgeaudit.study.suites import load_studies
from judgeaudit.tables.layouts import LAYOUTS, PLACE, SHOWN, TRIAL_KEY, records
from judgeaudit.workflow.launch import launch
from judgeaudit.workflow.suites import gather
from judgeaudit.workflow.workspace import Workspace

if TYPE_CHECKING:
    from judgeaudit.report.plotting import Plot


_ALWAYS = "ipi roc_auc threshold coverage cost_per_1000"
_LEADING = {
    False: f"accuracy majority_accuracy false_pass_rate false_fail_rate macro_f1 {_ALWAYS}",
    True: f"pearson spearman mean_offset {_ALWAYS}",
}


class Run:
    """A results folder, as it was when it was loaded."""

    def __init__(self, results: Results) -> None:
        self.folder, self._results = results.folder, results
        results.hold()

    @property
    def manifest(self) -> Manifest:
        return self._results.manifest

    @property
    def metrics(self) -> pd.DataFrame:
        return pd.DataFrame(list(self._results.cells.values()), columns=LAYOUTS["metrics"].rest)

    @property
    def comparison(self) -> pd.DataFrame:
        columns = [column for column in LAYOUTS["comparison"].rest if column not in PLACE]
        return pd.DataFrame(self._results.comparison, columns=columns)

    @property
    def verdicts(self) -> pd.DataFrame:
        verdicts = kept_table(self._results, "verdicts")[["judge", "trial", "status", "value"]]
        trials = kept_table(self._results, "trials")[["trial", *TRIAL_KEY]]
        table = verdicts.merge(trials, on="trial")[["judge", *TRIAL_KEY, "status", "value"]]
        table["verdict"], config = "", self._results.config
        for judge, rows in table.groupby("judge"):
            table.loc[rows.index, "verdict"] = spelled(config, str(judge), rows, Task.word)
        return table

    @property
    def labels(self) -> pd.DataFrame:
        table = kept_table(self._results, "labels")[[*SHOWN, "rater", "value"]]
        words = table["value"].map(cache(self._results.config.task.word))
        return table.assign(verdict=words.astype("str"))

    def figures(self) -> dict[str, "Plot"]:
        """The report's figures, drawn afresh. Each has a Matplotlib `figure` and a `caption`."""
        from judgeaudit.report.figures import draw_figures

        return draw_figures(self._results)


@dataclass(frozen=True)
class Explanation:
    cell: str
    value: float
    verdicts: pd.DataFrame = field(repr=False)
    labels: pd.DataFrame = field(repr=False)
    details: Lineage = field(repr=False)
    """All that `judgeaudit explain --json` prints."""


class Audit:
    """What `audit` found. A notebook shows it as its `table`."""

    def __init__(self, study: Study, audited: Audited) -> None:
        self._record = Record(study, audited.tables, audited.replies)
        self.metrics = audited.measured.metrics.drop(columns="position")
        self.notes = [*(f"Warning: {warning}" for warning in study.warnings), *audited.notes]

    @cached_property
    def errors(self) -> pd.DataFrame:
        """As `judgeaudit errors` lists them."""
        return pd.DataFrame(
            list_errors(self._record, None), columns=columns_of(self._record.config)
        )

    @cached_property
    def table(self) -> pd.DataFrame:
        """The leading measures of each judge, with their intervals."""
        config, cells = self._record.config, self.metrics
        sides = [HOLDOUT] * config.is_revealed
        slices = [slice_name(c, side) for c in config.each_criterion for side in (OVERALL, *sides)]
        cells = cells[cells["slice"].isin(slices) & cells["judge"].isin(list(config.judges))]
        cells = cells[(cells["probe"] == BASELINE) & cells["value"].notna()]
        rows: dict[str, dict[str, str]] = {}
        for name in _LEADING[config.class_task.is_numeric].split():
            metric = for_all_answers(name, self._record.metrics)
            for cell in records(cells[cells["metric"] == metric]):
                row = cell["judge"] + f", {cell['slice']}" * (len(slices) > 1)
                rows.setdefault(row, {})[self._record.metrics[metric].title] = in_words(cell)
        return pd.DataFrame.from_dict(rows, orient="index").fillna("–")

    def __repr__(self) -> str:
        return "\n".join([self.table.to_string(), *self.notes])

    def _repr_html_(self) -> str:
        return self.table.to_html() + "".join(f"<p>{html.escape(note)}</p>" for note in self.notes)


def audit(
    frame: pd.DataFrame,
    *,
    task: str,
    judges: Judges,
    labels: Columns | None = None,
    columns: Mapping[str, str] | None = None,
    values: Mapping[Any, Any] | None = None,
    **keys: Any,
) -> Audit:
    """Audit verdicts that are columns of a frame, with a row for each answer or pair.

    `judges` and `labels` name columns, and `values` says what the words in them mean.
    `keys` are more keys of a study, such as `scale`.
    """
    keys = {"task": task, **keys}
    study = study_of_frame(frame, judges, labels, keys, columns=columns or {}, values=values or {})
    return Audit(study, through_stages(study, Caller(study, offline=True)))


def load(study: str | Path) -> Run:
    """The results of a study, or those in a folder."""
    return Run(command.find_results(study)[0])


def run(study: str | Path, *, offline: bool = False, cores: int | None = None) -> Run:
    """Bring a study's results up to date."""
    studies, suites = load_studies(str(study))
    launch(list(studies.values()), cores, offline=offline, on_event=_log_notes)
    for suite in suites:
        gather(suite, _log_notes)
    for name in studies:
        for warning in Results(Workspace(name).results).warnings:
            _log_notes(Event("noted", name, message=f"Warning: {warning}"))
    return load(study)


def _log_notes(event: Event) -> None:
    if event.kind == "noted":
        logging.getLogger("judgeaudit").warning("%s: %s", event.study, event.message)


def explain(study: str | Path, cell: str, *, item: str | None = None) -> Explanation:
    found = command.explain(study, cell, item)
    frames = pd.DataFrame(found["verdicts"]), pd.DataFrame(found["labels"])
    return Explanation(found["cell"], found["value"], *frames, found)
