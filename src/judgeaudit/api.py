"""Running, loading and explaining a study from Python. Folders are as for the command."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from judgeaudit.commands import explain as command
from judgeaudit.lineage.documents import Lineage
from judgeaudit.results.contents import Manifest
from judgeaudit.results.folder import Results
from judgeaudit.results.tables import kept_table
from judgeaudit.study.suites import load_studies
from judgeaudit.tables.layouts import LAYOUTS, PLACE, SHOWN, TRIAL_KEY
from judgeaudit.workflow.launch import launch
from judgeaudit.workflow.suites import gather

if TYPE_CHECKING:
    from judgeaudit.report.plotting import Plot


class Run:
    """A results folder."""

    def __init__(self, results: Results) -> None:
        self.folder, self._results = results.folder, results

    def _in_words(self, table: pd.DataFrame) -> pd.DataFrame:
        words = {value: self._results.config.task.word(value) for value in table["value"].unique()}
        return table.assign(verdict=table["value"].map(words).astype("str"))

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
        verdicts = kept_table(self.folder, "verdicts")[["judge", "trial", "status", "value"]]
        table = verdicts.merge(kept_table(self.folder, "trials")[["trial", *TRIAL_KEY]], on="trial")
        return self._in_words(table[["judge", *TRIAL_KEY, "status", "value"]])

    @property
    def labels(self) -> pd.DataFrame:
        return self._in_words(kept_table(self.folder, "labels")[[*SHOWN, "rater", "value"]])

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


def load(study: str | Path) -> Run:
    """The results of a study, or those in a folder."""
    return Run(command.find_results(study)[0])


def run(study: str | Path, *, offline: bool = False, cores: int | None = None) -> Run:
    """Bring a study's results up to date."""
    studies, suites = load_studies(str(study))
    launch(list(studies.values()), cores, offline=offline)
    for suite in suites:
        gather(suite)
    return load(study)


def explain(study: str | Path, cell: str, *, item: str | None = None) -> Explanation:
    found = command.explain(study, cell, item)
    frames = pd.DataFrame(found["verdicts"]), pd.DataFrame(found["labels"])
    return Explanation(found["cell"], found["value"], *frames, found)
