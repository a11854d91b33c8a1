"""A finished run, opened again with the config that it had then."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from judgeaudit.cells import slice_name
from judgeaudit.errors import InputError, JudgeauditError
from judgeaudit.metrics.definitions import metrics_of
from judgeaudit.metrics.evidence import Evidence
from judgeaudit.metrics.model import Metric, Selection
from judgeaudit.metrics.slices import Slice, slices_of
from judgeaudit.report.results import Results, Row
from judgeaudit.stats.arrays import Array
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.load import Study
from judgeaudit.tables import read_table
from judgeaudit.workflow.workspace import Workspace


@dataclass
class Workings:
    """The three parts of a metric, run again for one judge, subject and probe."""

    metric: Metric
    selection: Selection
    tally: Array
    counts: Array


class RunRecord:
    def __init__(self, results: Results, study: Study, work: Workspace) -> None:
        self.results, self.study, self.work = results, study, work
        self._evidence: dict[str, Evidence] = {}
        self._last: tuple[Any, Workings] | None = None

    @classmethod
    def of(cls, study: Study, work: Workspace) -> "RunRecord":
        """The study's last run, with the replies that are in its work folder."""
        if not (work.results / "manifest.json").exists():
            raise InputError(f"{study.name} has no results here yet. Run it first.")
        results = Results(work.results)
        replies = work.read_stamp("judge").get("tables", {}).get("replies")
        if replies != results.manifest["tables"]["replies"] or not work.table("replies").exists():
            raise JudgeauditError(
                f"{work.folder} no longer holds the replies behind {work.results}. Run the study."
            )
        return cls.of_folder(results, study, work)

    @classmethod
    def of_folder(
        cls, results: Results, study: Study | None = None, work: Workspace | None = None
    ) -> "RunRecord":
        manifest = results.manifest
        config = StudyConfig.model_validate(manifest["study_file"])
        if study is None:
            # Nothing that a results folder names is imported.
            config.metrics, config.skip_metrics = [], []
        study = replace(study, config=config) if study else Study(manifest["study"], Path(), config)
        work = replace(work or Workspace(study.name), kept_tables=results.folder / "tables")
        return cls(results, study, work)

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        return metrics_of(self.study)

    @cached_property
    def slices(self) -> dict[str, tuple[str, Slice]]:
        """By their names in cells, each with its criterion."""
        config = self.study.config
        found = slices_of(config, read_table(self.work, "items"))
        return {slice_name(c, s.name): (c, s) for c in config.criteria or [""] for s in found}

    def evidence(self, criterion: str) -> Evidence:
        if criterion not in self._evidence:
            self._evidence[criterion] = Evidence(self.study.config, self.work, criterion)
        return self._evidence[criterion]

    def workings(self, cell: Row) -> Workings | None:
        """None where this version does not compute the cell."""
        if cell["metric"] not in self.metrics or cell["slice"] not in self.slices:
            return None
        criterion, metric = self.slices[cell["slice"]][0], self.metrics[cell["metric"]]
        wanted = cell["judge"], cell["subject"], cell["probe"]
        # A selection's cells, one for each slice, come one after another.
        if self._last is None or self._last[0] != (metric.name, criterion, wanted):
            evidence = self.evidence(criterion)
            evidence.only = wanted
            found = (s for s in metric.select(evidence) if (s.judge, s.subject, s.probe) == wanted)
            selection = next(found, None)
            if selection is None:
                return None
            workings = Workings(metric, selection, metric.tally(selection), selection.counts())
            self._last = (metric.name, criterion, wanted), workings
        return self._last[1]
