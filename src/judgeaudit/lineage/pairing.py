"""One cell in two runs."""

import math
from collections.abc import Iterator, Sequence
from functools import cache, partial

import numpy as np
import pandas as pd

from judgeaudit.core.cells import Cell
from judgeaudit.core.errors import count, listed
from judgeaudit.lineage.documents import Row
from judgeaudit.lineage.overlap import like_for_like, shared_slices
from judgeaudit.lineage.run_record import Computation, Record, RunRecord
from judgeaudit.metrics.label_sampling import drawn_by, strata_of
from judgeaudit.metrics.model import Metric
from judgeaudit.stats import intervals
from judgeaudit.study.deciding import spoiled_holdout
from judgeaudit.study.judges import RecordedJudge
from judgeaudit.tables.layouts import SHOWN

_NOTHING_SHARED = {"shared_items": 0, "unpaired_verdicts": 0} | dict.fromkeys(
    ("shared_old", "shared_difference", "low", "high"), math.nan
)


def same(one: float, other: float) -> bool:
    """But for the last digits, which another version of SciPy or another processor can move."""
    both_undefined = math.isnan(one) and math.isnan(other)
    return both_undefined or math.isclose(one, other, rel_tol=2e-9, abs_tol=1e-9)


def _reproduced(run: RunRecord, cell: Cell) -> Computation | None:
    """Where a metric's code has changed, today's cannot speak for the old run."""
    if (found := run.computation(cell)) is None:
        return None
    statistics, reduce = run.slices[cell["slice"]][1].prepare(found.tally, found.reduce)
    return found if same(float(reduce(statistics.sum(axis=0))), cell["value"]) else None


def _labelled_verdicts(run: RunRecord, judge: str) -> pd.DataFrame:
    parts = []
    for evidence in run.evidences():
        trial = evidence.labelled(judge)[0]
        stratum = strata_of(evidence, evidence.verdicts(judge).value[trial])
        parts.append(evidence.trials.iloc[trial][SHOWN].assign(stratum=stratum))
    return pd.concat(parts)


def _shown_once(run: RunRecord, judge: str) -> pd.DataFrame:
    """The pairs that a recorded judge saw in one order, where its file says which."""
    parts = [run.tables.trials[SHOWN].iloc[:0]]
    if run.config.task.compares_pairs and judge in run.config.judges_of(RecordedJudge):
        for evidence in (e for e in run.evidences() if e.knows_order(judge)):
            trial, asked = evidence.asked(judge), evidence.verdicts(judge).asked
            parts.append(evidence.trials.iloc[trial[~asked[evidence.reverse[trial]]]][SHOWN])
    return pd.concat(parts)


class Pairing:
    """Differences between two runs, on the same resamples of what they share."""

    def __init__(self, old: RunRecord, new: RunRecord) -> None:
        self.runs = old, new
        self._like_for_like = cache(partial(like_for_like, self.runs))
        self._shared_slices = cache(partial(shared_slices, self.runs))

    @property
    def warnings(self) -> list[str]:
        spoiled = spoiled_holdout(*(run.config for run in self.runs))
        return [*self._other_questions(), *self._other_orders(), *self._other_strata(), *spoiled]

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

    def _other_orders(self) -> Iterator[str]:
        """Such pairs are matched all the same, since a tool may draw the order anew each time."""
        found = []
        for judge in self.runs[1].config.judges:
            then, now = (_shown_once(run, judge) for run in self.runs)
            if swapped := len(then.merge(now.assign(first=now["second"], second=now["first"]))):
                found.append(f"{count(swapped, 'pair')} for {judge}")
        if found:
            yield (
                f"The answers changed places between the runs, in {listed(found)}. If a judge "
                "leans on position, that alone can make a change or hide one. To rule it out, "
                "keep the order from run to run, or judge both orders."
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

    def _alike(self, metric: Metric) -> Sequence[Record]:
        """More labels, or another system, would otherwise pass for a change in the judge."""
        return self._like_for_like(metric.extends_labels) if metric.is_sampled else self.runs

    def on_shared_items(self, *cells: Cell) -> Row:
        """Empty where today's code does not give both values."""
        wholes = list(filter(None, map(_reproduced, self.runs, cells)))
        if len(wholes) < len(cells):
            return {}
        estimates, kept, every = [], [], []
        name = cells[1]["slice"]
        runs, pieces = self._alike(wholes[1].metric), self._shared_slices(name)
        for run, piece, cell, whole in zip(runs, pieces, cells, wholes, strict=True):
            if (found := whole if run in self.runs else run.computation(cell)) is None:
                return _NOTHING_SHARED
            tally = found.tally
            if found.selection.by_slice and len(piece.items) < len(run.slices[name][1].items):
                tally = found.metric.tally_within(found.selection, piece)
            estimates.append(piece.estimate(tally, found.reduce, np.any(tally, axis=1)))
            kept.append(found.counts[piece.items].sum(axis=1))
            every.append(whole.counts[piece.items].sum(axis=1))
            bounds = found.bounds(found.tally.sum(axis=0))
        gap = intervals.difference(estimates[1], estimates[0])
        low, high = intervals.difference_interval(gap, bounds[1] - bounds[0] if bounds else None)
        if all(cell["low"] == cell["high"] for cell in cells):  # Such as a price for each call.
            low = high = gap.value
        shared = np.any(kept, axis=0)
        return {
            "shared_items": int(shared.sum()),
            "unpaired_verdicts": int(np.subtract(every, kept)[:, shared].sum()),
            "shared_old": estimates[0].value,
            "shared_difference": gap.value,
            "low": low,
            "high": high,
        }
