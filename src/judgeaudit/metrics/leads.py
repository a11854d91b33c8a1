"""Leads that one judge has over another only because different trials count for the two."""

import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from judgeaudit.core.cells import OVERALL, grouped_by, is_clear, slice_name
from judgeaudit.core.errors import count, listed
from judgeaudit.core.limits import MIN_CLUSTERS
from judgeaudit.metrics.model import Metric, Selection, keep
from judgeaudit.metrics.slices import Slice
from judgeaudit.metrics.traits import OWN
from judgeaudit.stats import intervals
from judgeaudit.stats.arrays import Array
from judgeaudit.tables.evidence import Evidence

Difference = dict[str, Any]
_STANDS_FROM = 0.5
"""A lead that keeps this share of its size stands, even if fewer trials cannot prove it again."""


def doubtful_leads(
    metrics: Collection[Metric], evidence: Evidence, slices: list[Slice], gaps: list[Difference]
) -> list[Difference]:
    """The clear differences that the judges' shared trials do not show. It warns of the chief ones.

    Other metrics are measured again only for judges whose lead is in doubt on a leading one.
    """
    full = set(evidence.full_judges)
    clear = (row for row in gaps if is_clear(row) and _pair(row) <= full)
    by_metric, found = grouped_by("metric", clear), list[Difference]()
    for metric in (metric for metric in metrics if metric.names_leader):
        doubts = list(_doubts(metric, evidence, slices, by_metric.pop(metric.name, [])))
        found += [row for row, _ in doubts]
        overall = slice_name(evidence.criterion, OVERALL)
        if named := [in_words for row, in_words in doubts if row["slice"] == overall]:
            evidence.notes.append(
                f"Warning: a lead in {metric.name}{evidence.for_criterion} does not show on the "
                f"trials that count for both judges, so it is not called clear: {listed(named, 3)}."
                " To compare them, get a verdict from both on every trial."
            )
    pairs = set(map(_pair, found))
    # These three kinds may read more than the trials that they are given.
    for metric in (m for m in metrics if not (m.family == OWN or m.estimator or m.tally_among)):
        rows = [row for row in by_metric.get(metric.name, ()) if _pair(row) in pairs]
        found += [row for row, _ in _doubts(metric, evidence, slices, rows)]
    return found


def _pair(row: Difference) -> frozenset[str]:
    return frozenset((row["judge"], row["other"]))


def _doubts(
    metric: Metric, evidence: Evidence, slices: list[Slice], rows: Iterable[Difference]
) -> Iterator[tuple[Difference, str]]:
    if not (rows := sorted(rows, key=lambda row: (row["judge"], row["other"]))):
        return
    own = {s.judge: s for s in metric.select(evidence) if metric.ranks(s)}
    pieces = {slice_name(evidence.criterion, piece.name): piece for piece in slices}
    # Either of two judges may lead, from one slice to the next.
    shared_by = lru_cache(2)(lambda a, b: _shared_trials(metric, own[a], own[b]))
    for row in rows:
        leader, other, lead = row["judge"], row["other"], row["difference"]
        if (lead > 0) != (metric.better == "higher"):
            leader, other, lead = other, leader, -lead
        shared = shared_by(leader, other)
        if shared and (doubt := shared.against(lead, pieces[row["slice"]])):
            yield row, f"{leader} over {other} ({doubt})"


class _SharedTrials:
    """Two judges' selections, narrowed to the trials that count for both."""

    def __init__(self, metric: Metric, selections: list[Selection], in_order: bool) -> None:
        self.metric, self.selections, self.in_order = metric, selections, in_order
        self.used = selections[0].counts()[:, 0] > 0

    @cached_property
    def tallies(self) -> list[Array]:
        return list(map(self.metric.tally, self.selections))

    def against(self, lead: float, piece: Slice) -> str:
        """What speaks against the first judge's lead, in words; empty if it stands."""
        metric, used = self.metric, self.used[piece.items]
        items = count(int(used.sum()), "item")
        items += " in the same order" * self.in_order
        if piece.resampler.clusters_among(used) < MIN_CLUSTERS:
            return f"they share {items}"
        statistics = [
            (metric.tally_within(own, piece) if own.by_slice else tally, metric.reduction(own))
            for own, tally in zip(self.selections, self.tallies, strict=True)
        ]
        prepared = (piece.prepare(*own) for own in statistics)
        values = [float(reduce(tally.sum(axis=0))) for tally, reduce in prepared]
        if (values[0] - values[1]) / lead >= _STANDS_FROM:
            return ""
        gap = intervals.difference(*(piece.estimate(*own, self.used) for own in statistics))
        if all(end * lead > 0 for end in intervals.interval(gap, None)):
            return ""
        figures = ("undefined" if math.isnan(value) else f"{value:.3f}" for value in values)
        return f"{' against '.join(figures)}, on {items}"


def _shared_trials(metric: Metric, one: Selection, other: Selection) -> _SharedTrials | None:
    """None where the same trials count for both anyway."""
    if np.array_equal(one.trial[one.trial_used], other.trial[other.trial_used]):
        return None
    evidence, has_pairs = one.evidence, one.task.compares_pairs
    # A lean on position helps in one order and hurts in the other, so those are two trials.
    in_order = has_pairs and all(map(evidence.knows_order, (one.judge, other.judge)))
    key = evidence.either_order if has_pairs and not in_order else lambda trial: trial
    afresh, narrowed = evidence.afresh(), []
    for own, rival in (one, other), (other, one):
        shared = np.isin(key(own.trial), key(rival.trial[rival.trial_used]))
        # `related` is only for the audit, and need not have a row for each trial.
        narrowed.append(keep(replace(own, related=()), shared, evidence=afresh))
    return _SharedTrials(metric, narrowed, in_order)
