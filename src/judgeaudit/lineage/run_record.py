"""A finished run, opened again with the config that it had then."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from judgeaudit.core.cells import OVERALL, Cell, slice_name
from judgeaudit.lineage.changes import edited_since
from judgeaudit.metrics.definitions import metrics_of
from judgeaudit.metrics.model import Metric, Selection
from judgeaudit.metrics.slices import Slice, slices_of
from judgeaudit.results.folder import Results, View
from judgeaudit.results.tables import kept_table, kept_tables
from judgeaudit.stats.arrays import Array, Reduction
from judgeaudit.stats.intervals import Bounds
from judgeaudit.study.judges import DERIVED
from judgeaudit.study.load import Study
from judgeaudit.study.plugins import is_import_path
from judgeaudit.tables.evidence import Evidence
from judgeaudit.tables.layouts import StudyTables, as_table

PSEUDO_VALUES = "the verdicts' pseudo-values, verdicts"


@dataclass
class Computation:
    """The three parts of a metric, run again for one judge, subject and probe."""

    metric: Metric
    selection: Selection
    tally: Array
    counts: Array
    reduce: Reduction

    @classmethod
    def of(cls, metric: Metric, selection: Selection) -> Self:
        parts = metric.tally(selection), selection.counts(), metric.reduction(selection)
        return cls(metric, selection, *parts)

    def bounds(self, sums: Array) -> Bounds | None:
        return self.metric.bounds_of(self.tally, sums, self.reduce)

    @cached_property
    def amounts(self) -> Array:
        """How much each trial counts or, where only whole items do, its item."""
        counted, selection = self.metric.counted, self.selection
        if counted is None:
            return np.zeros(len(selection.trial))
        if counted.of_verdicts:
            amounts = counted.of_verdicts(selection)
        else:
            amounts = counted.of_items(self.tally)[selection.item].round(6)
        return np.where(selection.trial_used, np.nan_to_num(amounts.astype(float)), 0)


class Record:
    """A study's tables, from which any cell can be computed again."""

    def __init__(self, study: Study, tables: StudyTables, replies: dict[str, pd.DataFrame]) -> None:
        self.study, self.config, self.tables = study, study.config, tables
        self.held_replies = replies
        self._evidence: dict[tuple[str, bool], Evidence] = {}
        self._last: tuple[object, Computation] | None = None

    def with_tables(self, tables: StudyTables) -> "Record":
        other = Record(self.study, tables, {})
        other.config = self.config
        return other

    def replies(self, judge: str, items: list[str] | None = None) -> pd.DataFrame:
        return self.held_replies.get(judge, as_table("replies"))

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        return metrics_of(self.study)

    @cached_property
    def slices(self) -> dict[str, tuple[str, Slice]]:
        """By their names in cells, each with its criterion."""
        found = slices_of(self.config, self.tables.items)
        return {slice_name(c, s.name): (c, s) for c in self.config.each_criterion for s in found}

    def evidence(self, criterion: str, of_holdout: bool = False) -> Evidence:
        if (key := (criterion, of_holdout)) not in self._evidence:
            self._evidence[key] = Evidence(self.config, self.tables, *key)
        return self._evidence[key]

    def evidences(self) -> list[Evidence]:
        """Between them, they hold every trial once."""
        keys = dict.fromkeys((criterion, s.is_holdout) for criterion, s in self.slices.values())
        return [self.evidence(*key) for key in keys]

    def computation(self, cell: Cell) -> Computation | None:
        """None where this version does not compute the cell."""
        if cell["metric"] not in self.metrics or cell["slice"] not in self.slices:
            return None
        (criterion, piece), metric = self.slices[cell["slice"]], self.metrics[cell["metric"]]
        wanted = cell["judge"], cell["subject"], cell["probe"]
        # A selection's cells, one for each slice, come one after another.
        key = metric.name, criterion, piece.is_holdout, wanted
        if self._last is None or self._last[0] != key:
            evidence = self.evidence(criterion, piece.is_holdout)
            evidence.only = wanted
            found = (s for s in metric.select(evidence) if (s.judge, s.subject, s.probe) == wanted)
            if (selection := next(found, None)) is None:
                return None
            self._last = key, Computation.of(metric, selection)
        whole = self._last[1]
        if not whole.selection.by_slice:
            return whole
        whole.metric = metric if metric.tally_among else replace(metric, terms=PSEUDO_VALUES)
        if piece.name == OVERALL:
            return whole
        return replace(whole, tally=metric.tally_within(whole.selection, piece))


class RunRecord(Record):
    def __init__(self, results: Results, study: Study | None = None) -> None:
        """`study` says where the user's own metrics are. What a folder names is not imported."""
        self.results, config = results, results.config
        built_in = [name for name in config.metrics if not is_import_path(name)]
        without_own = config.model_copy(update={"metrics": built_in, "skip_metrics": []})
        alone = Study(results.manifest["study"], Path(), without_own)
        own = replace(study, config=config) if study else alone
        super().__init__(own, kept_tables(results), {})
        self.config = config

    @property
    def is_outdated(self) -> bool:
        """A folder alone has no study to fall behind."""
        return self.study.path.is_file() and edited_since(self.study.path, self.results)

    def replies(self, judge: str, items: list[str] | None = None) -> pd.DataFrame:
        if self.held_replies or isinstance(self.config.judges[judge], DERIVED):
            return super().replies(judge)
        return kept_table(self.results, "replies", judge, items)


_opened = lru_cache(1)(RunRecord)


def evidence_of(view: View) -> Evidence:
    """Outside the holdout. The parts of one report share it."""
    return _opened(view.results).evidence(view.criterion)
