"""Turning several votes into one. Rows are things voted on, and NaN is no vote."""

import numpy as np

from judgeaudit.stats.arrays import Array

PEER_PASSES = 5
PEER_TIE_MARGIN = 0.01


def majority(votes: Array) -> Array:
    """The vote that more than half of those cast agree on, or NaN."""
    row, column = np.nonzero(~np.isnan(votes))
    voted, row_among_voted = np.unique(row, return_inverse=True)
    winners = np.full(len(votes), np.nan)
    winners[voted] = majority_by(row_among_voted, len(voted), votes[row, column])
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


def majority_by(row: Array, rows: int, votes: Array) -> Array:
    """As `majority`, for a flat list of votes that each name their row. Every row has some."""
    cast = np.bincount(row, minlength=rows)
    # A majority always covers the middle of the sorted votes.
    middle = votes[np.lexsort((votes, row))][np.cumsum(cast) - cast + (cast - 1) // 2]
    return np.where(2 * np.bincount(row, votes == middle[row], rows) > cast, middle, np.nan)


def majority_of_others(row: Array, votes: Array) -> Array:
    """For each vote, the majority among the other votes of its row; NaN where there is none."""
    others, label = np.bincount(row)[row] - 1, np.full(len(votes), np.nan)
    for value in np.unique(votes):
        agreeing = np.bincount(row, votes == value)[row] - (votes == value)
        label[2 * agreeing > others] = value
    return label
