"""95% intervals from resampling whole clusters. docs/metrics.md explains the method."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy  # It imports its parts at first use, which explain never comes to.

from judgeaudit.core.hashing import seed_from
from judgeaudit.core.limits import MIN_CLUSTERS
from judgeaudit.stats.arrays import Array, Reduction, sum_by

RESAMPLES = 1_000
_AT_ONCE, _FEW_COLUMNS = 50, 16
# From this many units, and up to this share of entries, a sparse product is the quicker.
_MANY_UNITS, _SPARSE_SHARE = 400, 0.05
Z = 1.959963984540054
# Beyond this many, clusters are resampled in random bundles, which bounds time and memory.
_MAX_UNITS = 10_000
# Sums of multiples of this are exact, so the order in which BLAS adds them cannot show.
_GRID = 2.0**-24
# Rounding to it may move a value by this share of its standard error.
_ROUNDING_ALLOWED = 1e-3

Bounds = tuple[float, float]
NO_INTERVAL = (math.nan, math.nan)


def _on_grid(numbers: Array) -> Array:
    return np.round(numbers / _GRID) * _GRID


class Resampler:
    """The resamples of one slice. They depend only on the seed, its items and their clusters."""

    def __init__(self, seed: int, items: Sequence[str], clusters: Array | None = None) -> None:
        """`items` are sorted ids; `clusters` gives each one's group."""
        self._seed = seed_from(seed, list(items))
        groups = np.arange(len(items)) if clusters is None else clusters
        self.cluster = np.unique(groups, return_inverse=True)[1]
        total = int(self.cluster.max(initial=-1)) + 1
        self.unit, self.units = self.cluster, min(total, _MAX_UNITS)
        """What each item is resampled with, and how many of those there are."""
        if total > _MAX_UNITS:
            # Sorted ids often follow a source or a label, which bundles in that order would hide.
            dealt = np.random.RandomState([self._seed, 1]).permutation(total) % self.units
            self.unit = dealt[self.cluster]
        self._sums: dict[bytes, Array] = {}

    @cached_property
    def weights(self) -> Array:
        """How often each unit (a row) is drawn in each resample. BLAS is quickest so."""
        # RandomState's stream is frozen, where Generator's may change between NumPy releases.
        random = np.random.RandomState(self._seed)
        counts = np.empty((self.units, RESAMPLES))
        for start in range(0, RESAMPLES, _AT_ONCE):
            picks = random.randint(self.units, size=(_AT_ONCE, self.units), dtype="i8")
            places = picks * _AT_ONCE + np.arange(_AT_ONCE)[:, None]
            drawn = np.bincount(places.ravel(), minlength=picks.size)
            counts[:, start : start + _AT_ONCE] = drawn.reshape(self.units, _AT_ONCE)
        return counts

    def resampled(self, units: Array) -> Array:
        """Each resample's sums, in a row. Many metrics have columns in common, such as a count."""
        if units.shape[1] > _FEW_COLUMNS:
            return np.ascontiguousarray(self._weighted(units.T).T)
        columns = np.ascontiguousarray(units.T)
        if len(self._sums) > 4 * _FEW_COLUMNS:
            self._sums.clear()
        keys = [hashlib.sha256(column).digest() for column in columns]
        if new := [place for place, key in enumerate(keys) if key not in self._sums]:
            sums = self._weighted(columns[new])
            self._sums.update(zip((keys[n] for n in new), sums, strict=True))
        return np.stack([self._sums[key] for key in keys], axis=1)

    def _weighted(self, columns: Array) -> Array:
        """Counts by class, or by pair of ratings, are nearly all 0, and are then taken sparsely."""
        if self.units < _MANY_UNITS or np.mean(columns != 0) > _SPARSE_SHARE:
            return np.asarray(_on_grid(columns) @ self.weights)
        sparse = scipy.sparse.csc_array(columns)
        sparse.data = _on_grid(sparse.data)
        return np.asarray(sparse @ self.weights)

    def clusters_among(self, items: Array) -> int:
        """How many these items are in. Where clusters are bundled, there are fewer units."""
        return int(np.count_nonzero(np.bincount(self.cluster[items])))

    def by_unit(self, statistics: Array) -> Array:
        if len(statistics) == self.units and (self.unit == np.arange(self.units)).all():
            return statistics
        return sum_by(self.unit, self.units, *statistics.T)


@dataclass(frozen=True)
class Estimate:
    value: float
    clusters: int
    """How many clusters hold evidence."""
    draws: Array | None = None
    """The value in each resample; None where there can be no interval."""
    influence: Array | None = None
    """How far the value moves when each cluster is left out."""


def _fine_draws(units: Array, reduce: Reduction, value: float, resampler: Resampler) -> Array:
    """With what the grid rounds off put back, on finer grids, until the rest does not matter."""
    sums, lost = resampler.resampled(units), units - _on_grid(units)
    draws = reduce(sums)
    for step in (_GRID, _GRID**2) if lost.any() else ():
        moved = abs(reduce((units - lost).sum(axis=0)) - value)
        defined = draws[~np.isnan(draws)]
        if len(defined) and moved <= _ROUNDING_ALLOWED * defined.std():
            break
        sums = sums + step * resampler.resampled(lost / step)
        draws, lost = reduce(sums), lost - step * _on_grid(lost / step)
    return draws


def estimate(
    statistics: Array, reduce: Reduction, resampler: Resampler, used: Array, finely: bool = False
) -> Estimate:
    """`statistics` has a row for each of the resampler's items; `used` marks those that count.

    `finely` is for a reduction that divides by a variance, which may be smaller than the grid.
    """
    total = statistics.sum(axis=0)
    value = float(reduce(total))
    clusters = resampler.clusters_among(used)
    if clusters < MIN_CLUSTERS or not math.isfinite(value):
        return Estimate(value, clusters)
    units = resampler.by_unit(statistics)
    if finely:
        draws = _fine_draws(units, reduce, value, resampler)
    else:
        draws = reduce(resampler.resampled(units))
    if np.isnan(draws).mean() > 0.05:
        return Estimate(value, clusters)
    return Estimate(value, clusters, draws, np.nan_to_num(value - reduce(total - units)))


def _spread(draws: Array, influence: Array, clusters: int) -> tuple[float, float]:
    """The standard error, and its degrees of freedom: few where few clusters cause it all."""
    error = float(draws[~np.isnan(draws)].std(ddof=1)) * math.sqrt(clusters / (clusters - 1))
    squares = influence * influence
    total = float(squares.sum()) ** 2
    unevenness = float((squares * squares).sum()) - total / len(squares)
    freedom = 2 * total / unevenness if unevenness > 0 else math.inf
    return error, float(min(freedom, clusters - 1))


def wilson(share: float, trials: float) -> Bounds:
    pull = Z * Z / trials
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull)
    return 0.0 if share == 0 else centre - half, 1.0 if share == 1 else centre + half


def interval(found: Estimate, bounds: Bounds | None) -> Bounds:
    """Wilson's within two bounds, at the sample size that the resamples imply; else Student's."""
    if found.draws is None or found.influence is None:
        return NO_INTERVAL
    error, freedom = _spread(found.draws, found.influence, found.clusters)
    t = float(scipy.special.stdtrit(freedom, 0.975))
    lowest, highest = (-math.inf, math.inf) if bounds is None else bounds
    if math.isinf(span := highest - lowest):
        low, high = max(found.value - t * error, lowest), min(found.value + t * error, highest)
        return (min(low, found.value), max(high, found.value)) if error > 1e-7 else NO_INTERVAL
    if span <= 0:
        return NO_INTERVAL
    share = min(max((found.value - lowest) / span, 0.0), 1.0)
    if error > 1e-7 * span and 0 < share < 1:
        effective = share * (1 - share) / (error / span) ** 2
        low, high = wilson(share, max(effective * (Z / t) ** 2, min(effective, found.clusters)))
    else:
        # Nothing varied. At most this share of clusters is different, and it may be at a bound.
        unseen = wilson(0, found.clusters)[1]
        low, high = share * (1 - unseen), share + (1 - share) * unseen
    # A mean of slices can lie beyond the bounds of all their items together.
    return min(lowest + low * span, found.value), max(lowest + high * span, found.value)


def sparse_interval(found: Estimate, bounds: Bounds) -> Bounds:
    """For a value that hangs on a few of the clusters, among which an error may not have shown.

    It is a t interval, with the variance that one more cluster at an extreme would add.
    """
    if found.draws is None or found.influence is None:
        return NO_INTERVAL
    error = _spread(found.draws, found.influence, found.clusters)[0]
    unseen = (bounds[1] - bounds[0]) / found.clusters
    half = float(scipy.special.stdtrit(found.clusters - 1, 0.975)) * math.hypot(error, unseen)
    low, high = max(found.value - half, bounds[0]), min(found.value + half, bounds[1])
    return min(low, found.value), max(high, found.value)


def difference(one: Estimate, other: Estimate) -> Estimate:
    """The paired difference of two estimates from the same resampler."""
    value, clusters = one.value - other.value, min(one.clusters, other.clusters)
    if one.draws is None or other.draws is None or one.influence is None or other.influence is None:
        return Estimate(value, clusters)
    return Estimate(value, clusters, one.draws - other.draws, one.influence - other.influence)


def difference_interval(found: Estimate, span: float | None) -> Bounds:
    """A t interval, widened where nothing varies by what unseen clusters could still hold."""
    low, high = interval(found, None)
    if math.isnan(low) and found.draws is not None and span and math.isfinite(span):
        unseen = span * wilson(0, found.clusters)[1]
        return max(found.value - unseen, -span), min(found.value + unseen, span)
    return low, high


def p_value(found: Estimate) -> float:
    """Two-sided, against a true value of 0."""
    if found.draws is None or found.influence is None:
        return math.nan
    error, freedom = _spread(found.draws, found.influence, found.clusters)
    if error <= 1e-7:
        # Every cluster moved alike, so this is a sign test.
        return 1.0 if abs(found.value) < 1e-9 else 0.5 ** (found.clusters - 1)
    return float(2 * scipy.special.stdtr(freedom, -abs(found.value) / error))
