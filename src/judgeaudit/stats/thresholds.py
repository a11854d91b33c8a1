"""Where to cut a judge's scores, and from which confidence to keep its verdicts."""

import math
from typing import NamedTuple

import numpy as np
import scipy

from judgeaudit.stats.arrays import Array, divide, sum_by

_CANDIDATES = 50
_STARTS = (0.1, 0.3, 0.6)
"""Shares of the verdicts. One unlucky error ends a sequence of tests, so there are several."""


class ErrorCurve(NamedTuple):
    """An entry for each distinct score, from the highest down, taken as the lowest that passes."""

    thresholds: Array
    false_pass_rate: Array
    false_fail_rate: Array

    @property
    def best(self) -> float:
        """For balanced accuracy. Of equally good ones, the strictest."""
        errors = np.round(self.false_pass_rate + self.false_fail_rate, 12)
        return float(self.thresholds[errors.argmin()]) if np.isfinite(errors).any() else math.nan


def error_curve(scores: Array, labels: Array) -> ErrorCurve:
    distinct, place = np.unique(-scores, return_inverse=True)
    bad, good = sum_by(place, len(distinct), labels == 0, labels == 1).T
    passed = (divide(counts.cumsum(), counts.sum()) for counts in (bad, good))
    return ErrorCurve(-distinct + 0.0, next(passed), 1 - next(passed))


def _effective_size(right: Array, sizes: Array, risk: float) -> float:
    """How many independent verdicts some clusters are worth: from one each, to all of them."""
    total, clusters = sizes.sum(), len(sizes)
    least, share = total**2 / (sizes**2).sum(), right.sum() / total
    if clusters < 2:
        return float(least)
    seen = ((right - share * sizes) ** 2).sum() / total**2 * clusters / (clusters - 1)
    # Clusters that go wrong as a whole may be too rare to have shown, so one is allowed for.
    variance = seen + 1 / least**2
    widening = scipy.special.stdtrit(clusters - 1, risk) / scipy.special.ndtri(risk)
    return float(np.clip(share * (1 - share) / variance / widening**2, least, total))


def reaches(target: float, right: Array, cluster: Array, risk: float) -> bool:
    """A one-sided Clopper–Pearson test at the effective size, which is exact with no clusters."""
    place = np.unique(cluster, return_inverse=True)[1]
    hits, sizes = sum_by(place, place.max() + 1, right, 1).T
    size, share = _effective_size(hits, sizes, risk), right.mean()
    p_value = scipy.special.betainc(share * size, (1 - share) * size + 1, target)
    return bool(share > target and p_value <= risk)


def safe_threshold(
    confidence: Array, right: Array, cluster: Array, target: float, risk: float
) -> float:
    """The lowest from which the verdicts are shown to reach the target; NaN where none is.

    Thresholds are tested from the strictest down until one fails, which needs no correction
    (Jung et al., arXiv 2407.18370). The few starting points share the risk, and ignore `right`.
    """
    if not len(confidence):
        return math.nan
    shares = np.arange(1, _CANDIDATES + 1) / _CANDIDATES
    levels = np.unique(-np.sort(-confidence)[np.ceil(shares * len(confidence)).astype(int) - 1])
    kept = {float(level): confidence >= level for level in levels[::-1]}
    # With fewer clusters than this, even no error at all would prove nothing.
    fewest = math.log(risk) / math.log(target)
    usable = [level for level, mask in kept.items() if len(np.unique(cluster[mask])) >= fewest]
    starts = {max((t for t in usable if kept[t].mean() >= s), default=-1.0) for s in _STARTS} - {-1}
    found = []
    for start in starts:
        for level in usable[usable.index(start) :]:
            if not reaches(target, right[kept[level]], cluster[kept[level]], risk / len(starts)):
                break
            found.append(level)
    return min(found, default=math.nan)
