"""Turning several votes into one. Rows are things voted on, and NaN is no vote."""

import numpy as np

from judgeaudit.stats.arrays import Array

PEER_PASSES = 5
PEER_TIE_MARGIN = 0.01


def majority(votes: Array, classes: Array | None = None) -> Array:
    """The vote that more than half of those cast agree on, or NaN. See `majority_by`."""
    row, column = np.nonzero(~np.isnan(votes))
    voted, place = np.unique(row, return_inverse=True)
    winners, sides = np.full(len(votes), np.nan), votes if classes is None else classes
    winners[voted] = majority_by(place, len(voted), votes[row, column], sides[row, column])
    return winners


def weighted_mean(votes: Array, weights: Array | None = None) -> Array:
    """The mean of the votes cast, or NaN where they have no weight."""
    present = ~np.isnan(votes) * (1.0 if weights is None else weights)
    with np.errstate(invalid="ignore"):
        return (np.nan_to_num(votes) * present).sum(axis=1) / present.sum(axis=1)


def peer_weights(win_rates: Array) -> Array:
    """The weights of the last pass of peer rank.

    `win_rates[..., j, s]` is the win rate that member j gives member s's own answers.
    """
    weights = np.full(win_rates.shape[:-1], 1 / win_rates.shape[-1])
    for _ in range(PEER_PASSES - 1):
        rates = (weights[..., None] * win_rates).sum(axis=-2)
        above_lowest = rates - rates.min(axis=-1, keepdims=True)
        total = above_lowest.sum(axis=-1, keepdims=True)
        # Where all systems are level there is nothing to reweight by.
        level = total < 1e-12
        weights = np.where(level, weights, above_lowest / np.where(level, 1, total))
    return weights


def sign_with_ties(mean_votes: Array) -> Array:
    return np.where(np.abs(mean_votes) <= PEER_TIE_MARGIN, 0.0, np.sign(mean_votes))


def majority_by(row: Array, rows: int, votes: Array, classes: Array | None = None) -> Array:
    """As `majority`, for a flat list of votes that each name their row. Every row has some.

    Votes in one of the ordered `classes` agree, and the median of those that win stands for them.
    """
    order = np.lexsort((votes, row))
    row, votes, classes = row[order], votes[order], (votes if classes is None else classes)[order]
    cast = np.bincount(row, minlength=rows)
    # A majority always covers the middle of the sorted votes.
    middle = classes[np.cumsum(cast) - cast + (cast - 1) // 2]
    winning = classes == middle[row]
    size = np.bincount(row[winning], minlength=rows)
    low, high = (votes[winning][np.cumsum(size) - size + at] for at in ((size - 1) // 2, size // 2))
    return np.where(2 * size > cast, (low + high) / 2, np.nan)


def passing(ratings: Array, pass_at: float | Array | None) -> Array:
    """1 and 0 as ratings pass and fail; with no mark, the ratings themselves."""
    if pass_at is None:
        return ratings
    # The margin keeps a mean of votes that is the mark itself from falling just short.
    return np.where(np.isfinite(ratings), ratings >= pass_at - 1e-9, ratings)


def majority_of_others(row: Array, votes: Array, classes: Array | None = None) -> Array:
    """For each vote, `majority_by` among the other votes of its row; NaN where there is none."""
    classes = votes if classes is None else classes
    order, label = np.lexsort((votes, row)), np.full(len(votes), np.nan)
    row, votes, classes = row[order], votes[order], classes[order]
    changes = (np.diff(row, prepend=-1) != 0) | (np.diff(classes, prepend=np.nan) != 0)
    run, cast = np.cumsum(changes) - 1, np.bincount(row)
    start, others, place = (np.cumsum(cast) - cast)[row], cast[row] - 1, np.arange(len(row))

    def without_own(index: Array) -> Array:
        return np.minimum(index + (index >= place), len(row) - 1)

    middle = run[without_own(start + np.maximum(others - 1, 0) // 2)]
    size = np.bincount(run)[middle] - (run == middle)
    first = np.flatnonzero(changes)[middle] - (run < middle)
    low, high = (votes[without_own(first + at)] for at in ((size - 1) // 2, size // 2))
    label[order] = np.where((2 * size > others) & (others > 0), (low + high) / 2, np.nan)
    return label
