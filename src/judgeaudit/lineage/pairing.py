"""One cell in two runs."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from judgeaudit.core.cells import Cell
from judgeaudit.core.errors import count
from judgeaudit.lineage.documents import Row
from judgeaudit.lineage.run_record import RunRecord
from judgeaudit.metrics.label_sampling import drawn_by, strata_of
from judgeaudit.stats import intervals
from judgeaudit.study.deciding import spoiled_holdout
from judgeaudit.tables.evidence import clusters_of
from judgeaudit.tables.layouts import SHOWN


def same(one: float, other: float) -> bool:
    """But for the last digits, which another version of SciPy or another processor can move."""
    both_undefined = math.isnan(one) and math.isnan(other)
    return both_undefined or math.isclose(one, other, rel_tol=2e-9, abs_tol=1e-9)


def _labelled_verdicts(run: RunRecord, judge: str) -> pd.DataFrame:
    parts = []
    for evidence in run.evidences():
        trial = evidence.labelled(judge)[0]
        stratum = strata_of(evidence, evidence.verdicts(judge).value[trial])
        parts.append(evidence.trials.iloc[trial][SHOWN].assign(stratum=stratum))
    return pd.concat(parts)


class Pairing:
    """Differences between two runs, on the same resamples of the items that they share."""

    def __init__(self, old: RunRecord, new: RunRecord) -> None:
        self.runs = old, new
        self._shared: dict[str, Any] = {}

    @property
    def warnings(self) -> list[str]:
        spoiled = spoiled_holdout(*(run.config for run in self.runs))
        return [*self._other_questions(), *self._other_strata(), *spoiled]

    def _other_questions(self) -> Iterator[str]:
        """Ids such as row numbers pass to other questions when a row is added."""
        old, new = (run.tables.items[["item", "question"]] for run in self.runs)
        both = old.merge(new, on="item")
        asked = (both[["question_x", "question_y"]] != "").all(axis="columns")
        if (changed := both["item"][asked & (both["question_x"] != both["question_y"])]).empty:
            return
        yield (
            f"Items are paired by their ids, and the question differs in {len(changed):,} of the "
            f"{len(both):,} pairs, such as item {changed.iloc[0]!r}. If ids have passed to other "
            "questions, as row numbers do, verdicts are compared with the wrong ones."
        )

    def _other_strata(self) -> Iterator[str]:
        """Without a sheet's draw_check, one run cannot tell that these verdicts have changed."""
        old, new = self.runs
        if not all(run.config.label_sampling == "by_verdict" for run in self.runs):
            return
        samplers = {drawn_by(old.evidence(c)) for c in old.config.each_criterion}
        for judge in sorted(samplers & new.config.judges.keys()):
            then, now = (_labelled_verdicts(run, judge) for run in self.runs)
            both = then.merge(now, on=SHOWN)
            if changed := int((both["stratum_x"] != both["stratum_y"]).sum()):
                yield (
                    f"The labels were drawn by the verdicts of {judge}, which now differ in "
                    f"{changed:,} of {count(len(both), 'labelled trial')}, so the estimates can be "
                    "far off. Restore that judge, and add the changed one under another name."
                )

    def _items_of(self, name: str) -> Any:
        if name not in self._shared:
            items = [run.tables.items.iloc[run.slices[name][1].items] for run in self.runs]
            old, new = (table["item"].to_numpy() for table in items)
            ids, *places = np.intersect1d(old, new, return_indices=True)
            seed, clusters = self.runs[1].config.seed, clusters_of(items[1].iloc[places[1]])
            self._shared[name] = intervals.Resampler(seed, ids.tolist(), clusters), places
        return self._shared[name]

    def on_shared_items(self, *cells: Cell) -> Row:
        estimates = []
        for side, (run, cell) in enumerate(zip(self.runs, cells, strict=True)):
            computation = run.computation(cell)
            if computation is None:
                return {}
            piece, (resampler, places) = run.slices[cell["slice"]][1], self._items_of(cell["slice"])
            statistics, reduce = piece.prepare(computation.tally, computation.reduce)
            # Where a metric's code has changed, today's cannot speak for the old run.
            if not same(float(reduce(statistics.sum(axis=0))), cell["value"]):
                return {}
            statistics = statistics[places[side]]
            used = statistics.any(axis=1)
            estimates.append(intervals.estimate(statistics, reduce, resampler, used))
            bounds = computation.bounds(computation.tally.sum(axis=0))
        gap = intervals.difference(estimates[1], estimates[0])
        low, high = intervals.difference_interval(gap, bounds[1] - bounds[0] if bounds else None)
        if all(cell["low"] == cell["high"] for cell in cells):  # Such as a price for each call.
            low = high = gap.value
        paired = {"shared_items": len(places[0]), "shared_difference": gap.value}
        return paired | {"low": low, "high": high}
