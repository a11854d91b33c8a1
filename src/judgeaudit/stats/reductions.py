"""Statistics as functions of sums.

Each `*_terms` function gives what one verdict adds to the sums. Each reduction takes those sums
on the last axis, so the same code serves one estimate and a thousand resamples.
"""

from dataclasses import dataclass

import numpy as np

from judgeaudit.stats.arrays import Array, Reduction, divide


def ratio(sums: Array) -> Array:
    return divide(sums[..., 0], sums[..., 1])


def count(sums: Array) -> Array:
    """The first sum; undefined where the second, which is what was looked at, is 0."""
    return np.where(sums[..., 1] > 0, sums[..., 0], np.nan)


def ratios(sums: Array) -> Array:
    """Several ratios: all the numerators, then all the denominators."""
    return divide(*np.split(sums, 2, axis=-1))


def difference_of_ratios(sums: Array) -> Array:
    both = ratios(sums)
    return both[..., 0] - both[..., 1]


def pearson_terms(x: Array, y: Array) -> list[Array]:
    return [np.ones_like(x), x, y, x * x, y * y, x * y]


def pearson(sums: Array) -> Array:
    n, x, y, xx, yy, xy = np.moveaxis(sums, -1, 0)
    spread_x, spread_y = n * xx - x * x, n * yy - y * y
    # Rounding leaves a constant vector a trace of variance.
    varies = (spread_x > 1e-12 * n * xx) & (spread_y > 1e-12 * n * yy)
    return np.clip(divide(n * xy - x * y, np.sqrt(np.where(varies, spread_x * spread_y, 0))), -1, 1)


def class_terms(verdicts: Array, labels: Array, classes: Array) -> list[Array]:
    """For each class: both chose it; then, the verdict is it; then, the label is it."""
    said, meant = [verdicts == c for c in classes], [labels == c for c in classes]
    return [*(s & m for s, m in zip(said, meant, strict=True)), *said, *meant]


def _macro(hits: Array, totals: Array, present: Array) -> Array:
    # As in scikit-learn: a class that only one side uses scores 0, and an unused one is skipped.
    return divide(np.nan_to_num(divide(hits, totals)).sum(axis=-1), present.sum(axis=-1))


def macro_precision(sums: Array) -> Array:
    both, said, meant = np.split(sums, 3, axis=-1)
    return _macro(both, said, said + meant > 0)


def macro_recall(sums: Array) -> Array:
    both, said, meant = np.split(sums, 3, axis=-1)
    return _macro(both, meant, said + meant > 0)


def macro_f1(sums: Array) -> Array:
    both, said, meant = np.split(sums, 3, axis=-1)
    return _macro(2 * both, said + meant, said + meant > 0)


def commonest_share(sums: Array) -> Array:
    return divide(sums.max(axis=-1), sums.sum(axis=-1))


def cohen_kappa(sums: Array) -> Array:
    both, said, meant = np.split(sums, 3, axis=-1)
    n, by_chance = meant.sum(axis=-1), (said * meant).sum(axis=-1)
    return divide(n * both.sum(axis=-1) - by_chance, n * n - by_chance)


def class_counts(votes: Array, classes: Array) -> Array:
    """How many of each row's votes fall in each class."""
    return np.stack([(votes == c).sum(axis=1) for c in classes], axis=1)


def fleiss_terms(counts: Array) -> list[Array]:
    """The share of a row's pairs of votes that agree, 1, then its votes in each class."""
    cast = counts.sum(axis=1)
    agreeing = divide((counts * (counts - 1)).sum(axis=1), cast * (cast - 1))
    return [agreeing, np.ones(len(counts)), *counts.T]


def fleiss_kappa(sums: Array) -> Array:
    shares = divide(sums[..., 2:], sums[..., 2:].sum(axis=-1, keepdims=True))
    by_chance = (shares**2).sum(axis=-1)
    return divide(ratio(sums) - by_chance, 1 - by_chance)


def mean_pearson(sums: Array) -> Array:
    """Of several correlations, whose terms follow one another."""
    return pearson(sums.reshape(*sums.shape[:-1], -1, 6)).mean(axis=-1)


def defined_mean(values: Array) -> Array:
    return divide(np.nansum(values, axis=-1), (~np.isnan(values)).sum(axis=-1))


def mean_where_defined(reduce: Reduction, width: int, sums: Array) -> Array:
    """Of several statistics of one kind, whose sums follow one another."""
    return defined_mean(reduce(sums.reshape(*sums.shape[:-1], -1, width)))


def standard_error(sums: Array) -> Array:
    """Of a mean of independent values, from their sum, their squares' sum and their number."""
    total, squares, n = np.moveaxis(sums, -1, 0)
    return np.sqrt(np.maximum(divide(squares - divide(total * total, n), n * (n - 1)), 0))


def rounded(values: Array, decimals: int | None) -> Array:
    return values if decimals is None else np.round(values, decimals)


@dataclass(frozen=True)
class MeanOf:
    """Several statistics, whose sums follow one another."""

    parts: list[tuple[Reduction, int]]
    """Each one's reduction, and how many sums it takes."""
    decimals: int | None = None

    def values(self, sums: Array) -> Array:
        ends = np.cumsum([width for _, width in self.parts])
        each = zip(self.parts, np.split(sums, ends[:-1], axis=-1), strict=True)
        return rounded(np.stack([part[0](own) for part, own in each], axis=-1), self.decimals)

    def __call__(self, sums: Array) -> Array:
        return self.values(sums).mean(axis=-1)


@dataclass(frozen=True)
class Absolute:
    signed: Reduction

    def __call__(self, sums: Array) -> Array:
        return np.abs(self.signed(sums))
