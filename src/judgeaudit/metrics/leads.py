"""Leads that one judge has over another only because different trials count for the two."""

import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from judgeaudit.core.cells import OVERALL, slice_name
from judgeaudit.core.errors import count, listed
from judgeaudit.core.limits import MIN_CLUSTERS
from judgeaudit.metrics.model import Metric, Selection, keep
from judgeaudit.metrics.slices import Slice
from judgeaudit.stats import intervals
from judgeaudit.stats.arrays import Array, Reduction

_STANDS_FROM = 0.5
"""A lead that keeps this share of its size stands, even if fewer trials cannot prove it again."""


class _Shared(NamedTuple):
    """Two judges' statistics on the trials that count for both."""

    statistics: list[tuple[Array, Reduction]]
    used: Array
    """Marks the items that have such a trial."""


def doubtful_leads(
    metric: Metric,
    selections: Mapping[str, Selection],
    slices: list[Slice],
    differences: list[dict[str, Any]],
) -> Iterator[dict[str, Any]]:
    """Those of the clear differences between these judges that their shared trials do not show."""
    if not selections:
        return
    evidence = next(iter(selections.values())).evidence
    pieces = {slice_name(evidence.criterion, piece.name): piece for piece in slices}
    shared_by = lru_cache(1)(lambda a, b: _shared(metric, selections[a], selections[b]))
    clear = (row for row in differences if row["low"] > 0 or row["high"] < 0)
    named, better = [], 1 if metric.better == "higher" else -1
    for row in sorted(clear, key=lambda row: (row["judge"], row["other"])):
        leader, other, lead = row["judge"], row["other"], row["difference"]
        if lead * better < 0:
            leader, other, lead = other, leader, -lead
        shared = selections.keys() >= {leader, other} and shared_by(leader, other)
        if shared and (doubt := _doubt(shared, piece := pieces[row["slice"]], lead)):
            named += [f"{leader} over {other} ({doubt})"] * (piece.name == OVERALL)
            yield row
    if named:
        evidence.notes.append(
            f"Warning: a lead in {metric.name}{evidence.for_criterion} does not show on the trials "
            f"that count for both judges: {listed(named, 3)}. It is not called clear, and their "
            "other figures may differ for the same reason. Get a verdict from both on every trial."
        )


def _shared(metric: Metric, one: Selection, other: Selection) -> _Shared | None:
    """None where the same trials count for both anyway."""
    masks = (one, _counts_for(other, one)), (other, _counts_for(one, other))
    if all(mask[own.trial_used].all() for own, mask in masks):
        return None
    narrowed = [keep(own, mask) for own, mask in masks]
    statistics = [(metric.tally(own), metric.reduction(own)) for own in narrowed]
    return _Shared(statistics, narrowed[0].counts()[:, 0] > 0)


def _counts_for(other: Selection, own: Selection) -> Array:
    """Which of `own`'s trials do. A pair that `other` got in one order only counts in both."""
    evidence = own.evidence
    used = evidence.spread(other.trial, other.trial_used, False)
    if not evidence.config.task.compares_pairs:
        return used[own.trial]
    asked = evidence.verdicts(other.judge).asked
    return used[own.trial] | (~asked[own.trial] & used[evidence.reverse[own.trial]])


def _doubt(shared: _Shared, piece: Slice, lead: float) -> str:
    """What speaks against the first judge's lead, in words; empty if it stands."""
    used = shared.used[piece.items]
    items = count(int(used.sum()), "item")
    if piece.resampler.clusters_among(used) < MIN_CLUSTERS:
        return f"they share {items}"
    prepared = (piece.prepare(*own) for own in shared.statistics)
    values = [float(reduce(tally.sum(axis=0))) for tally, reduce in prepared]
    if (values[0] - values[1]) / lead >= _STANDS_FROM:
        return ""
    gap = intervals.difference(*(piece.estimate(*own, shared.used) for own in shared.statistics))
    if all(end * lead > 0 for end in intervals.interval(gap, None)):
        return ""
    figures = ("undefined" if math.isnan(value) else f"{value:.3f}" for value in values)
    return f"{' against '.join(figures)}, on {items}"
