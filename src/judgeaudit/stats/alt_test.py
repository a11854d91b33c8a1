"""The alternative annotator test (Calderon, Reichart and Dror, ACL 2025), as functions of sums.

For each rater and answer, d is +1 where the rater is nearer to the other raters than the judge is,
−1 where the judge is, and else 0. The sums are, for each rater: the answers where d is not +1;
then Σd; then Σd²; then the answers.
"""

import numpy as np
import scipy

from judgeaudit.stats.arrays import Array, divide
from judgeaudit.stats.reductions import defined_mean

LEAST_ANSWERS = 30
FALSE_DISCOVERIES = 0.05


def advantages(sums: Array) -> Array:
    """Each rater's; NaN for one with too few answers."""
    level, _, _, n = np.split(sums, 4, axis=-1)
    return np.where(n >= LEAST_ANSWERS, divide(level, n), np.nan)


def advantage_probability(sums: Array) -> Array:
    return defined_mean(advantages(sums))


def p_values(margin: float, sums: Array) -> Array:
    """Of each rater's one-sided t-test that the mean of d is below the margin."""
    _, total, squares, n = np.split(sums, 4, axis=-1)
    mean = divide(total, n)
    error = np.sqrt(np.maximum(divide(squares - total * mean, n * (n - 1)), 0))
    p = scipy.special.stdtr(n - 1, divide(mean - margin, error))
    return np.where(n >= LEAST_ANSWERS, np.where(error > 0, p, mean >= margin), np.nan)


def rejections(p: Array) -> Array:
    """How many of the tests Benjamini and Yekutieli's procedure rejects. NaN is no test."""
    ranks, tests = np.arange(1, p.shape[-1] + 1), (~np.isnan(p)).sum(axis=-1, keepdims=True)
    harmonic = ((ranks <= tests) / ranks).sum(axis=-1, keepdims=True)
    passes = np.sort(p, axis=-1) <= divide(ranks * FALSE_DISCOVERIES, tests * harmonic)
    return (passes * ranks).max(axis=-1)


def winning_rate(margin: float, sums: Array) -> Array:
    p = p_values(margin, sums)
    return divide(rejections(p), (~np.isnan(p)).sum(axis=-1))
