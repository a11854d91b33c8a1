"""A judge's distribution over verdicts against the raters'. Each has a row per trial."""

import numpy as np

from judgeaudit.stats.arrays import Array, divide

BINS = 10


def js_distance(judge: Array, raters: Array) -> Array:
    middle = (judge + raters) / 2
    parts = (p * np.log2(np.where(p > 0, divide(p, middle), 1)) for p in (judge, raters))
    return np.sqrt(np.maximum(sum(parts, np.zeros(judge.shape)).sum(axis=1) / 2, 0))


def brier(judge: Array, raters: Array) -> Array:
    """The squared error against one vote, summed over verdicts; the mean over the votes."""
    return (judge * judge - 2 * judge * raters).sum(axis=1) + 1


def reliability_terms(judge: Array, raters: Array) -> list[Array]:
    """For each bin: the confidence; then, the raters' share for that verdict; then, the count."""
    confidence = judge.max(axis=1)
    likeliest = judge >= confidence[:, None] - 1e-9
    agreeing = divide((raters * likeliest).sum(axis=1), likeliest.sum(axis=1))
    place = np.minimum(np.floor(confidence * BINS + 1e-9), BINS - 1)
    return [term * (place == b) for term in (confidence, agreeing, 1.0) for b in range(BINS)]


def calibration_error(sums: Array) -> Array:
    confidence, agreeing, counts = np.split(sums, 3, axis=-1)
    return divide(np.abs(confidence - agreeing).sum(axis=-1), counts.sum(axis=-1))
