"""How far pairwise verdicts are from a ranking with ties.

`verdicts[item, i, j]` is +1, 0 or -1 as answer i, shown first, wins, ties or loses against j.
It is NaN where there is no verdict, and on the diagonal.
"""

from functools import cache

import numpy as np

from judgeaudit.core import limits
from judgeaudit.stats.arrays import Array

_CELLS_PER_CHUNK = 4_000_000


def inconsistent_pairs(verdicts: Array) -> Array:
    """For each item, the pairs whose two orders both have a verdict, and disagree."""
    return (np.abs(verdicts + verdicts.swapaxes(1, 2)) > 0).sum(axis=(1, 2)) // 2


def fewest_changes(verdicts: Array) -> Array:
    """Each item's TOV: the fewest verdicts that must change for all to fit one ranking."""
    size = verdicts.shape[1]
    if size > limits.TOV_ANSWERS:
        raise ValueError(f"TOV is exact up to {limits.TOV_ANSWERS} answers per item, not {size}.")
    step = _CELLS_PER_CHUNK // (size << size)
    chunks = (verdicts[start : start + step] for start in range(0, len(verdicts), step))
    return np.concatenate([np.zeros(0), *(_cheapest(*_costs(chunk))[-1] for chunk in chunks)])


def nearest_ranking(verdicts: Array) -> list[list[int]]:
    """A ranking that one item's verdicts are nearest to: tiers of tied answers, best first."""
    size = len(verdicts)
    above, level = _costs(verdicts[None])
    best, members = _cheapest(above, level)[:, 0], _members(size)
    tiers, rest = [], (1 << size) - 1
    while rest:
        for tier in range(1, rest + 1):
            below = rest ^ tier
            if tier & rest == tier:
                cost = level[tier, 0] + members[tier] @ above[below, :, 0]
                if best[below] + cost == best[rest]:
                    break
        tiers.append(np.flatnonzero(members[tier]).tolist())
        rest = below
    return tiers


@cache
def _members(size: int) -> Array:
    """Row s says which answers are in the subset whose bit mask is s."""
    return ((np.arange(1 << size)[:, None] >> np.arange(size)) & 1).astype(np.float32)


def _costs(verdicts: Array) -> tuple[Array, Array]:
    """The verdicts broken by putting an answer above a subset, and by making a subset level."""
    shown = verdicts.transpose(1, 2, 0)
    members = _members(len(shown))
    beats = (shown <= 0).astype(np.float32) + (shown >= 0).swapaxes(0, 1)
    decided = (np.abs(shown) > 0).astype(np.float32)
    above = np.tensordot(members, beats, (1, 1))
    level = (members[:, :, None] * np.tensordot(members, decided, (1, 1))).sum(axis=1)
    return above, level


def _cheapest(above: Array, level: Array) -> Array:
    """The least cost of ranking each subset: a top tier, above the best ranking of the rest."""
    members = _members(above.shape[1])
    subsets = np.arange(len(members))
    best = np.full(level.shape, np.inf, dtype=np.float32)
    best[0] = 0
    for below in subsets[:-1]:
        tiers = subsets[subsets & below == 0][1:]
        cost = best[below] + level[tiers] + members[tiers] @ above[below]
        best[tiers | below] = np.minimum(best[tiers | below], cost)
    return best
