"""Rank correlations of many distinct values, in n log n time.

Each gives a pseudo-value for every observation: the correlation plus that observation's influence
on it. Their mean is the exact correlation, and resampling that mean gives its variance. Where the
correlation is undefined, they are NaN.
"""

import numpy as np

from judgeaudit.stats.arrays import Array, divide


def _places(values: Array) -> Array:
    return np.unique(values, return_inverse=True)[1]


def _below(place: Array, weights: Array | None = None) -> Array:
    """The weight of the observations under each one, with equal ones counting half."""
    totals = np.bincount(place, weights)
    return (np.cumsum(totals) - totals / 2)[place]


def spearman_values(x: Array, y: Array) -> Array:
    n, places = len(x), (_places(x), _places(y))
    u, v = (_below(place) / n - 0.5 for place in places)

    def pull(own: Array, place: Array, other: Array) -> Array:
        """One observation's part in the mean of own × other, through the ranks that it raises."""
        return own * other / 2 + (other.sum() - _below(place, other)) / n

    spread_u, spread_v = (u * u).mean(), (v * v).mean()
    scale = np.sqrt(spread_u * spread_v)
    rho = divide((u * v).mean(), scale)
    joint = divide(pull(u, places[0], v) + pull(v, places[1], u), scale)
    own = divide(pull(u, places[0], u), spread_u) + divide(pull(v, places[1], v), spread_v)
    influence = joint - rho * own
    return rho + influence - influence.mean()


def _lower_on_both(x: Array, y: Array) -> Array:
    """How many observations are strictly under each one in both. They are whole numbers from 0."""
    found, span = np.zeros(len(x)), y.max() + 1
    for bit in range(int(x.max()).bit_length()):
        # A lower x shares the higher bits, and has a 0 at the first where the two differ.
        block, upper = (x >> (bit + 1)) * span, (x >> bit) % 2 == 1
        lower = np.sort((block + y)[~upper])
        found[upper] += np.searchsorted(lower, (block + y)[upper])
        found[upper] -= np.searchsorted(lower, block[upper])
    return found


def kendall_values(x: Array, y: Array) -> Array:
    """Of τ-b."""
    n, x, y = len(x), _places(x), _places(y)
    sides = [[(1, place), (-1, place.max() - place)] for place in (x, y)]
    net = np.sum([s * t * _lower_on_both(a, b) for s, a in sides[0] for t, b in sides[1]], axis=0)
    untied_x, untied_y = (n - np.bincount(place)[place].astype(float) for place in (x, y))
    scale = np.sqrt(untied_x.mean() * untied_y.mean())
    tau = divide(net.mean(), scale)
    ties = divide(untied_x, untied_x.mean()) + divide(untied_y, untied_y.mean())
    return tau + 2 * divide(net, scale) - tau * ties


def auc_values(scores: Array, labels: Array) -> Array:
    """Of the area under the ROC curve, for labels of 0 and 1."""
    place, good = _places(scores), labels == 1
    beats = divide(_below(place, ~good), (~good).sum())
    beaten_by = 1 - divide(_below(place, good), good.sum())
    auc = divide(beats[good].sum(), good.sum())
    return auc + np.where(
        good, divide(beats - auc, good.mean()), divide(beaten_by - auc, 1 - good.mean())
    )
