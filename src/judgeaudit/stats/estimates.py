"""What people would give all answers, from a judge's points for each and labels for some.

Each estimator has the terms that an item adds to its sums, and a reduction of those sums.
"""

import math

import numpy as np
import scipy

from judgeaudit.stats.arrays import Array, Reduction, divide
from judgeaudit.stats.intervals import Bounds

_UPPER = np.triu_indices(5)
_MOST_UNLABELLED = 0.01
"""The share of answers that may lie in strata with no label."""
_CLEARLY_INFORMATIVE = 2.5
"""In standard errors."""


def with_products(sums: Array) -> Array:
    """A row holds labels' points, labels, the judge's points on those and on all, and answers."""
    return np.hstack([sums, sums[:, _UPPER[0]] * sums[:, _UPPER[1]]])


def tuned_parts(sums: Array) -> tuple[Array, Array, Array, Array]:
    """The labels' mean, the weight, and the judge's mean on all answers and on the labelled ones.

    The weight is the one with the least variance over items, as in PPI++ (arXiv 2311.01453).
    """
    meant, labels, said_there, said, answers = np.moveaxis(sums[..., :5], -1, 0)
    mean, there, overall = divide(meant, labels), divide(said_there, labels), divide(said, answers)
    per_label, per_answer, zero = divide(1, labels), divide(1, answers), np.zeros_like(mean)
    # An item's part in the labels' mean, and in the gap between the judge's two means.
    in_mean = np.stack([per_label, -mean * per_label, zero, zero, zero], -1)
    in_gap = np.stack([zero, there * per_label, -per_label, per_answer, -overall * per_answer], -1)

    def covariance(one: Array, other: Array) -> Array:
        row, column = _UPPER
        both = one[..., row] * other[..., column] + one[..., column] * other[..., row]
        return (both * sums[..., 5:] / np.where(row == column, 2, 1)).sum(axis=-1)

    spread = covariance(in_gap, in_gap)
    slope = divide(-covariance(in_mean, in_gap), np.where(spread > 1e-12, spread, 0))
    most = np.nan_to_num(divide(answers, answers - labels))
    return mean, np.clip(np.nan_to_num(slope), 0, most), overall, there


def prediction_powered(sums: Array) -> Array:
    mean, weight, overall, there = tuned_parts(sums)
    return mean + weight * (overall - there)


def stratified(sums: Array) -> Array:
    """The sums are each stratum's labels' points, then its labels, then its answers."""
    meant, labels, answers = np.split(sums, 3, axis=-1)
    covered = answers * (labels > 1e-9)
    total = (covered * np.nan_to_num(divide(meant, labels))).sum(axis=-1)
    enough = covered.sum(axis=-1) >= (1 - _MOST_UNLABELLED) * answers.sum(axis=-1)
    return np.where(enough, divide(total, covered.sum(axis=-1)), np.nan)


def rogan_gladen_parts(sums: Array) -> Array:
    """The judge's rate on all answers, on those labelled 1, and on those labelled 0."""
    return np.moveaxis(divide(*np.split(sums, 2, axis=-1)), -1, 0)


def rogan_gladen_unchecked(sums: Array) -> Array:
    overall, on_good, on_bad = rogan_gladen_parts(sums)
    return divide(overall - on_bad, on_good - on_bad)


def rogan_gladen(sums: Array) -> Array:
    """Undefined unless the judge clearly passes more good answers than bad ones."""
    _, on_good, on_bad = rogan_gladen_parts(sums)
    good, bad = sums[..., 4], sums[..., 5]
    pooled = divide(sums[..., 1] + sums[..., 2], good + bad)
    variance = pooled * (1 - pooled) * divide(good + bad, good * bad)
    clear = on_good - on_bad > _CLEARLY_INFORMATIVE * np.sqrt(np.maximum(variance, 0))
    return np.where(clear, rogan_gladen_unchecked(sums), np.nan)


def smoothed_interval(
    units: Array, unseen: Array, weight: float, reduce: Reduction, clusters: int
) -> Bounds:
    """A jackknife interval, with a part of a label added for each outcome, as Agresti and Coull do.

    `units` has the sums of each cluster, and `unseen` those of a label of each kind. Among a few
    labels, a good judge's errors may not have shown at all.
    """
    total = units.sum(axis=0) + weight * unseen.sum(axis=0)
    centre = float(reduce(total))
    influence = np.nan_to_num(centre - reduce(total - units))
    slopes = np.nan_to_num(reduce(total + 1e-4 * unseen) - centre) / 1e-4
    error = math.sqrt((influence**2).sum() + weight * (slopes**2).sum())
    half = float(scipy.special.stdtrit(clusters - 1, 0.975)) * error
    return centre - half, centre + half


def association(one: Array, other: Array, cluster: Array) -> float:
    """How many standard errors the covariance of two variables is from 0."""
    products = np.bincount(cluster, (one - one.mean()) * (other - other.mean()))
    return float(np.nan_to_num(divide(products.sum(), np.sqrt((products**2).sum()))))
