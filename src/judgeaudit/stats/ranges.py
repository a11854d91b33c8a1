"""Room for what two intervals leave out. Without NumPy, which printing results does not load."""

import math
from collections.abc import Sequence
from itertools import combinations

Ends = tuple[float, float]


def kendall_range(systems: Sequence[tuple[Ends, Ends]]) -> Ends:
    """The least and the most that τ could be, from each system's interval on either side.

    A pair may be in either order if its intervals overlap on one side, or one is NaN.
    """
    signs = [_order(a, b) * _order(x, y) for (a, x), (b, y) in combinations(systems, 2)]
    net, unclear = sum(signs), signs.count(0)
    return ((net - unclear) / len(signs), (net + unclear) / len(signs)) if signs else (-1, 1)


def _order(one: Ends, other: Ends) -> int:
    return (one[0] > other[1]) - (other[0] > one[1])


def calibration_error_by_chance(bins: int, items: int) -> float:
    """About the most that chance adds to it, beyond what its interval allows.

    A bin's gap is nearly normal, with a variance of at most a quarter for each item in it. The mean
    size of such gaps is largest where the items are spread evenly. One bin's gap has no such bias.
    """
    return math.sqrt(max(bins - 1, 0) / (2 * math.pi * max(items, 1)))
