"""Agreement and rank statistics as functions of sums. See `reductions` for the convention."""

from functools import partial

import numpy as np

from judgeaudit.stats import reductions
from judgeaudit.stats.arrays import Array, divide

_BLOCK = 64
"""About how many pairs of ratings are compared with one another directly."""


def coincidence_terms(counts: Array) -> list[Array]:
    """What each row of votes adds to Krippendorff's matrix of coincidences, flattened."""
    classes, weight = range(counts.shape[1]), divide(1, counts.sum(axis=1) - 1)
    return [counts[:, c] * (counts[:, k] - (c == k)) * weight for c in classes for k in classes]


def disagreements(sums: Array, ordinal: bool) -> tuple[Array, Array]:
    """Krippendorff's observed and expected disagreement, each times n(n - 1)."""
    classes = round(sums.shape[-1] ** 0.5)
    observed = sums.reshape(*sums.shape[:-1], classes, classes)
    totals = observed.sum(axis=-1)
    ranks = _midranks(totals)
    distance = (ranks[..., None] - ranks[..., None, :]) ** 2 if ordinal else 1 - np.eye(classes)
    expected = (totals[..., None] * totals[..., None, :] * distance).sum(axis=(-1, -2))
    return (totals.sum(axis=-1) - 1) * (observed * distance).sum(axis=(-1, -2)), expected


def _alpha(sums: Array, ordinal: bool) -> Array:
    found, expected = disagreements(sums, ordinal)
    return 1 - divide(found, np.where(expected > 1e-6, expected, 0))


def nominal_alpha(sums: Array) -> Array:
    return _alpha(sums, ordinal=False)


def ordinal_alpha(sums: Array) -> Array:
    """The classes must come in order."""
    return _alpha(sums, ordinal=True)


def weighted_kappa(sums: Array) -> Array:
    """Cohen's κ with quadratic weights, from the sums of `pearson_terms`."""
    n, x, y, xx, yy, xy = np.moveaxis(sums, -1, 0)
    by_chance = n * (xx + yy) - 2 * x * y
    return 1 - divide(n * (xx + yy - 2 * xy), np.where(by_chance > 1e-12 * n * xx, by_chance, 0))


def _midranks(totals: Array) -> Array:
    return np.cumsum(totals, axis=-1) - totals / 2


def _totals(counts: Array, values: Array) -> tuple[Array, Array]:
    """The count of each distinct value, in order; and which of them each of `values` is."""
    distinct, place = np.unique(values, return_inverse=True)
    order = np.argsort(place, kind="stable")
    starts = np.searchsorted(place[order], np.arange(len(distinct)))
    return np.add.reduceat(counts.take(order, axis=-1), starts, axis=-1), place


def rank_sums(pairs: Array, counts: Array) -> Array:
    """The `pearson_terms` of the ranks. `counts` says how often each distinct (x, y) occurs."""
    totals, places = zip(*(_totals(counts, values) for values in pairs.T), strict=True)
    x, y = map(_midranks, totals)
    dot = partial(np.einsum, "...i,...i,...i->...")
    joint = dot(counts, x.take(places[0], axis=-1), y.take(places[1], axis=-1))
    n = counts.sum(axis=-1)
    # Ranks run from 0 to n, so their mean is half of that.
    return np.stack(
        [n, n * n / 2, n * n / 2, dot(totals[0], x, x), dot(totals[1], y, y), joint], -1
    )


def spearman(pairs: Array, counts: Array) -> Array:
    return reductions.pearson(rank_sums(pairs, counts))


def concordances(pairs: Array, counts: Array) -> tuple[Array, Array, Array]:
    """Of ordered pairs of verdicts: concordant less discordant; untied in x; untied in y."""
    totals, places = zip(*(_totals(counts, values) for values in pairs.T), strict=True)
    in_x, in_y = (counts.sum(axis=-1) ** 2 - (each * each).sum(axis=-1) for each in totals)
    coarse, fine = sorted(places, key=lambda place: place.max(initial=0))
    return _net_concordant(coarse, fine, counts), in_x, in_y


def _net_concordant(coarse: Array, fine: Array, counts: Array) -> Array:
    """In blocks along `fine`. Against the blocks before it, only a pair's `coarse` is in doubt."""
    order, levels = np.argsort(fine, kind="stable"), np.arange(coarse.max(initial=0) + 1.0)
    starts = np.unique(np.searchsorted(fine[order], fine[order[_BLOCK::_BLOCK]]))
    net, lower_less_higher = 0, np.zeros((*counts.shape[:-1], len(levels)))
    for block in np.split(order, starts):
        own, x, y = counts.take(block, axis=-1), levels[coarse[block]], fine[block]
        within = own @ (np.sign(x[:, None] - x) * np.sign(y[:, None] - y))
        net += ((within + 2 * lower_less_higher.take(coarse[block], axis=-1)) * own).sum(axis=-1)
        lower_less_higher += own @ np.sign(levels - x[:, None])
    return np.asarray(net)


def kendall(pairs: Array, counts: Array) -> Array:
    """Kendall's τ-b."""
    concordance, in_x, in_y = concordances(pairs, counts)
    return divide(concordance, np.sqrt(in_x * in_y))


def figures_of_systems(sums: Array) -> tuple[Array, Array]:
    """Under the judge and under the labels, from their totals and then their counts.

    They are rounded, so that the order of a sum cannot break a tie.
    """
    one, other = np.split(reductions.ratios(sums).round(9), 2, axis=-1)
    lacking = np.isnan(one + other)
    return np.where(lacking, np.nan, one), np.where(lacking, np.nan, other)


def system_concordances(sums: Array) -> Array:
    """Of pairs of systems: concordant less discordant; untied under the judge; under the labels."""
    rows = sums.reshape(-1, sums.shape[-1])
    x, y = (np.ascontiguousarray(figures.T) for figures in figures_of_systems(rows))
    one, other = np.triu_indices(len(x), 1)
    # Most pairs are in the same order in every row, and are counted once for all.
    settled = np.ones(len(one), bool)
    for low, high in ((v.min(axis=1), v.max(axis=1)) for v in (x, y)):
        settled &= (low[one] > high[other]) | (low[other] > high[one])
    counts = np.zeros((3, len(rows)))
    counts += _concordant(x[:, :1], y[:, :1], one[settled], other[settled])
    for some in np.array_split(np.flatnonzero(~settled), len(x)):
        counts += _concordant(x, y, one[some], other[some])
    return counts.reshape(3, *sums.shape[:-1])


def _concordant(x: Array, y: Array, one: Array, other: Array) -> Array:
    sides = ((v[one], v[other]) for v in (x, y))
    a, b = ((left > right).view("i1") - (left < right).view("i1") for left, right in sides)
    return np.stack([(u * v).sum(axis=0, dtype="i4") for u, v in ((a, b), (a, a), (b, b))])


def system_kendall(sums: Array) -> Array:
    net, in_x, in_y = system_concordances(sums)
    return divide(net, np.sqrt(in_x * in_y))


def holm(p_values: Array) -> Array:
    """p-values adjusted for having asked all these questions."""
    order = np.argsort(p_values, kind="stable")
    stepped = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)]
