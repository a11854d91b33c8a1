"""What people would give all answers, from a judge's points for each and labels for some.

Each estimator has the terms that an item adds to its sums, and a reduction of those sums.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy

from judgeaudit.stats.arrays import Array, Reduction, divide
from judgeaudit.stats.intervals import Bounds

Fraction = Callable[[Array], tuple[Array, Array | int]]
_UPPER = np.triu_indices(3)
_MOST_UNLABELLED = 0.01
"""The share of answers that may lie in strata with no label."""
_UNSEEN_IN_A_SHARE = 0.6
"""Enough to keep the coverage above 93%, by simulation."""
_CLEARLY_INFORMATIVE = 3
"""In standard errors."""


def with_products(sums: Array) -> Array:
    """A row holds labels' points, labels, the judge's points on those and on all, and answers."""
    return np.hstack([sums, sums[:, _UPPER[0]] * sums[:, _UPPER[1]]])


def tuned_parts(sums: Array) -> tuple[Array, Array, Array, Array]:
    """The labels' mean, the weight, and the judge's mean on all answers and on the labelled ones.

    The weight is tuned for the least variance, as in PPI++ (arXiv 2311.01453). It is the slope of
    the labelled items' labels on their verdicts.
    """
    meant, labels, said_there, said, answers, _, yn, yf, nn, nf, ff = np.moveaxis(sums, -1, 0)
    mean, there, overall = divide(meant, labels), divide(said_there, labels), divide(said, answers)
    covariance = yf - there * yn - mean * nf + mean * there * nn
    spread = ff - 2 * there * nf + there * there * nn
    slope = divide(covariance, np.where(spread > 1e-6, spread, 0))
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
    return np.where(is_covered(labels, answers), divide(total, covered.sum(axis=-1)), np.nan)


def is_covered(labels: Array, answers: Array) -> Array:
    """Whether the strata that have labels hold nearly all of the answers."""
    return (answers * (labels > 1e-9)).sum(axis=-1) >= (1 - _MOST_UNLABELLED) * answers.sum(axis=-1)


@dataclass(frozen=True)
class Reweighted:
    """Any reduction, with each label counted for its stratum's answers (Horvitz and Thompson).

    The sums are each stratum's own, then the strata's labels, then their answers.
    """

    plain: Reduction
    strata: int

    def parts(self, sums: Array) -> tuple[Array, Array, Array]:
        own, labels, answers = np.split(sums, [-2 * self.strata, -self.strata], axis=-1)
        return own.reshape(*labels.shape, own.shape[-1] // self.strata), labels, answers

    def weighted(self, sums: Array) -> Array:
        own, labels, answers = self.parts(sums)
        weights = np.nan_to_num(divide(answers, labels * (labels > 1e-9)))
        return (weights[..., None] * own).sum(axis=-2)

    def __call__(self, sums: Array) -> Array:
        return np.where(is_covered(*self.parts(sums)[1:]), self.plain(self.weighted(sums)), np.nan)

    def share_interval(self, units: Array, clusters: int) -> Bounds:
        """No resample would show the errors that a large stratum's few labels have missed."""

        def fraction(sums: Array) -> tuple[Array, Array]:
            weighted = self.weighted(sums)
            return weighted[..., 0], weighted[..., 1]

        each = np.eye(self.strata)[self.parts(units.sum(axis=0))[1] > 0]
        unseen = np.vstack([np.hstack([np.kron(each, [n, 1]), each, each * 0]) for n in (0, 1)])
        low, high = smoothed_interval(units, unseen, _UNSEEN_IN_A_SHARE, fraction, clusters)
        return max(low, 0), min(high, 1)


def rogan_gladen_parts(sums: Array) -> Array:
    """The judge's rate on all answers, on those labelled 1, and on those labelled 0."""
    return np.moveaxis(divide(*np.split(sums, 2, axis=-1)), -1, 0)


def rogan_gladen_fraction(sums: Array) -> tuple[Array, Array]:
    overall, on_good, on_bad = rogan_gladen_parts(sums)
    return overall - on_bad, on_good - on_bad


def rogan_gladen(sums: Array) -> Array:
    """Undefined unless the judge clearly passes more good answers than bad ones."""
    above_bad, gap = rogan_gladen_fraction(sums)
    good, bad = sums[..., 4], sums[..., 5]
    pooled = divide(sums[..., 1] + sums[..., 2], good + bad)
    variance = pooled * (1 - pooled) * divide(good + bad, good * bad)
    clear = gap > _CLEARLY_INFORMATIVE * np.sqrt(np.maximum(variance, 0))
    return np.where(clear, divide(above_bad, gap), np.nan)


def smoothed_interval(
    units: Array, unseen: Array, weight: float, fraction: Fraction, clusters: int
) -> Bounds:
    """Fieller's interval from the jackknife, which over a constant is a plain t interval.

    Among a few labels, a good judge's errors may not have shown at all. So `weight` of a label of
    each kind is added, as Agresti and Coull do. `unseen` has their sums; `units`, each cluster's.
    """

    def parts(sums: Array) -> Array:
        return np.stack(np.broadcast_arrays(*fraction(sums)), axis=-1)

    total = units.sum(axis=0) + weight * unseen.sum(axis=0)
    centre = parts(total)
    influence = np.nan_to_num(centre - parts(total - units))
    slopes = np.nan_to_num(parts(total + 1e-4 * unseen) - centre) / 1e-4
    moves = np.vstack([influence, math.sqrt(weight) * slopes])
    t = scipy.special.stdtrit(clusters - 1, 0.975)
    (top, both), (_, bottom) = np.outer(centre, centre) - t * t * np.einsum("ij,ik", moves, moves)
    if bottom <= 0:
        return -math.inf, math.inf
    reach = math.sqrt(max(both * both - top * bottom, 0))
    return (both - reach) / bottom, (both + reach) / bottom


def association(one: Array, other: Array, cluster: Array) -> float:
    """How many standard errors the covariance of two variables is from 0."""
    products = np.bincount(cluster, (one - one.mean()) * (other - other.mean()))
    return float(np.nan_to_num(divide(products.sum(), np.sqrt((products**2).sum()))))
