"""Running, loading and explaining a study from Python. Folders are as for the command."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from judgeaudit.audit import explain as lineage
from judgeaudit.audit.run_record import RunRecord
from judgeaudit.errors import InputError
from judgeaudit.report.results import Results
from judgeaudit.study.load import load_study
from judgeaudit.tables import LAYOUTS, TRIAL_KEY, read_table
from judgeaudit.tasks import verdict_word
from judgeaudit.workflow.launch import launch
from judgeaudit.workflow.workspace import Workspace


class Run:
    """A results folder."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._results = folder.absolute(), Results(folder.absolute())

    def _frame(self, table: str, rows: list[dict[str, Any]]) -> pd.DataFrame:
        return pd.DataFrame(rows, columns=list(LAYOUTS[table].rest))

    def _in_words(self, table: pd.DataFrame) -> pd.DataFrame:
        task = self.manifest["config"]["task"]
        return table.assign(verdict=[verdict_word(value, task) for value in table["value"]])

    @property
    def manifest(self) -> dict[str, Any]:
        return self._results.manifest

    @property
    def metrics(self) -> pd.DataFrame:
        return self._frame("metrics", list(self._results.cells.values()))

    @property
    def comparison(self) -> pd.DataFrame:
        return self._frame("comparison", self._results.comparison)

    @property
    def verdicts(self) -> pd.DataFrame:
        work = RunRecord.of_folder(self._results).work
        table = read_table(work, "verdicts").merge(read_table(work, "trials"), on="trial")
        return self._in_words(table[["judge", *TRIAL_KEY, "status", "value"]])

    @property
    def labels(self) -> pd.DataFrame:
        work = RunRecord.of_folder(self._results).work
        return self._in_words(read_table(work, "labels", [*TRIAL_KEY[:4], "rater", "value"]))


@dataclass(frozen=True)
class Explanation:
    cell: str
    value: float
    verdicts: pd.DataFrame = field(repr=False)
    labels: pd.DataFrame = field(repr=False)
    details: dict[str, Any] = field(repr=False)
    """All that `judgeaudit explain --json` prints."""


def load(study: str | Path) -> Run:
    """The results of a study, or those in a folder."""
    if (Path(study) / "metrics.csv").is_file():
        return Run(Path(study))
    folder = Workspace(load_study(study).name).results
    if not (folder / "metrics.csv").is_file():
        raise InputError(f"{study} has no results here yet. Run it first.")
    return Run(folder)


def run(study: str | Path, *, offline: bool = False, cores: int | None = None) -> Run:
    """Bring a study's results up to date."""
    loaded = load_study(study)
    launch([loaded], cores, offline=offline)
    return Run(Workspace(loaded.name).results)


def explain(study: str | Path, cell: str, *, item: str | None = None) -> Explanation:
    loaded = load_study(study)
    found = lineage.explain(loaded, Workspace(loaded.name), cell, item)
    frames = pd.DataFrame(found["verdicts"]), pd.DataFrame(found["labels"])
    return Explanation(found["cell"], found["value"], *frames, found)
