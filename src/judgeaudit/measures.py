"""The metrics on plain arrays of numbers. NaN is a missing verdict, and an undefined result."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from judgeaudit.stats import association, calibration, intervals, rankings, reductions
from judgeaudit.stats.arrays import Array, Reduction, divide, sum_by

__all__ = [
    "accuracy",
    "cohen_kappa",
    "fleiss_kappa",
    "ipi",
    "js_distance",
    "krippendorff_alpha",
    "macro_f1",
    "mean_interval",
    "pearson",
    "tov",
]


def _matrices(verdicts: ArrayLike) -> Array:
    given = np.array(verdicts, float, ndmin=3)
    square = given.ndim == 3 and given.shape[1] == given.shape[2]
    if not (square and np.isin(np.nan_to_num(given), (-1, 0, 1)).all()):
        raise ValueError("Verdicts are square matrices of +1, 0, -1 and NaN.")
    return np.where(np.eye(given.shape[1], dtype=bool), np.nan, given)


def ipi(verdicts: ArrayLike) -> float:
    """`verdicts[item, i, j]` is +1, 0 or -1 as answer i, shown first, wins, ties or loses."""
    matrices = _matrices(verdicts)
    complete = (~np.isnan(matrices + matrices.swapaxes(1, 2))).sum(axis=(1, 2)) / 2
    shares = divide(rankings.inconsistent_pairs(matrices), complete)
    return float(divide(np.nansum(shares), (complete > 0).sum()))


def tov(verdicts: ArrayLike) -> float:
    """As for `ipi`. One matrix is one item."""
    matrices = _matrices(verdicts)
    judged = (~np.isnan(matrices)).any(axis=(1, 2)).sum()
    return float(divide(rankings.fewest_changes(matrices).sum(), judged))


def _complete(one: ArrayLike, other: ArrayLike) -> Array:
    both = np.stack([np.asarray(one, float), np.asarray(other, float)])
    return both[:, ~np.isnan(both).any(axis=0)]


def _reduce(reduce: Reduction, terms: Sequence[Array]) -> float:
    return float(reduce(np.array([np.sum(term) for term in terms], float)))


def accuracy(verdicts: ArrayLike, labels: ArrayLike) -> float:
    said, meant = _complete(verdicts, labels)
    return float(divide((said == meant).sum(), len(said)))


def pearson(verdicts: ArrayLike, labels: ArrayLike) -> float:
    return _reduce(reductions.pearson, reductions.pearson_terms(*_complete(verdicts, labels)))


def _by_class(reduce: Reduction, one: ArrayLike, other: ArrayLike) -> float:
    both = _complete(one, other)
    return _reduce(reduce, reductions.class_terms(both[0], both[1], np.unique(both)))


def cohen_kappa(one: ArrayLike, other: ArrayLike) -> float:
    return _by_class(reductions.cohen_kappa, one, other)


def macro_f1(verdicts: ArrayLike, labels: ArrayLike) -> float:
    return _by_class(reductions.macro_f1, verdicts, labels)


def _counts(votes: ArrayLike) -> Array:
    table = np.asarray(votes, float)
    counts = reductions.class_counts(table, np.unique(np.nan_to_num(table)))
    return counts[counts.sum(axis=1) > 1]


def fleiss_kappa(votes: ArrayLike) -> float:
    """`votes` has a row for each item, and a column for each rater."""
    return _reduce(reductions.fleiss_kappa, reductions.fleiss_terms(_counts(votes)))


def krippendorff_alpha(votes: ArrayLike, *, ordinal: bool = False) -> float:
    """As for `fleiss_kappa`."""
    reduce = association.ordinal_alpha if ordinal else association.nominal_alpha
    return _reduce(reduce, association.coincidence_terms(_counts(votes)))


def js_distance(judge: ArrayLike, raters: ArrayLike) -> float:
    """The mean over rows, each of which is a distribution or counts."""
    tables = (np.array(table, float, ndmin=2) for table in (judge, raters))
    shares = (table / table.sum(axis=1, keepdims=True) for table in tables)
    return float(calibration.js_distance(*shares).mean())


def mean_interval(
    values: ArrayLike, items: Sequence[Any], *, bounds: tuple[float, float] = (0, 1), seed: int = 0
) -> tuple[float, float, float]:
    """A mean and its 95% interval, resampling whole items."""
    given = np.asarray(values, float)
    if ((given < bounds[0]) | (given > bounds[1])).any():
        raise ValueError(f"Some values are outside the bounds {bounds}.")
    ids, item = np.unique(list(map(str, items)), return_inverse=True)
    tally = sum_by(item, len(ids), np.nan_to_num(given), ~np.isnan(given))
    resampler = intervals.Resampler(seed, ids.tolist())
    found = intervals.estimate(tally, reductions.ratio, resampler, tally[:, 1] > 0)
    return found.value, *intervals.interval(found, bounds)
