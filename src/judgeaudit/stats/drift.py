"""Whether a judge's fresh verdicts differ from its stored ones by more than its own noise.

If it has not changed, a trial's replies are exchangeable, however noisy it is. Each test counts
the trials that lean one way and the other, and so is an exact sign test.
"""

from typing import NamedTuple

import numpy as np
import scipy

from judgeaudit.stats.arrays import Array

_FAR = 1e30
"""From a verdict to none."""


class Replies(NamedTuple):
    """An entry for each trial. NaN is no verdict, no label or no repeat."""

    stored: Array
    fresh: Array
    again: Array
    """A second fresh verdict. It is read only where the first differs from the stored one."""
    label: Array
    repeated: Array
    """A second stored verdict."""


def distance(one: Array, other: Array, is_nominal: bool = False) -> Array:
    gap = np.abs(np.nan_to_num(one, nan=_FAR) - np.nan_to_num(other, nan=_FAR))
    return np.sign(gap) if is_nominal else gap


def _sign_test(leanings: Array) -> float:
    """One-sided: that more are above 0 than below."""
    above, below = int((leanings > 0).sum()), int((leanings < 0).sum())
    return float(scipy.special.bdtr(below, above + below, 0.5)) if above else 1.0


def signs_of_change(replies: Replies, is_nominal: bool, risk: float) -> dict[str, float]:
    """Those that hold, with their p-values. The first test gets half of the risk."""
    stored, fresh = replies.stored, replies.fresh

    def nearer_to_stored(other: Array) -> Array:
        return distance(fresh, other, is_nominal) - distance(stored, other, is_nominal)

    shift = 0 * stored if is_nominal else fresh - stored
    lost = np.isnan(fresh).astype(int) - np.isnan(stored)
    others = {
        "its verdicts have shifted one way": 2 * min(_sign_test(shift), _sign_test(-shift)),
        "it gives no verdict more often": _sign_test(lost),
    }
    for sign, known in (
        ("it is farther from the labels", replies.label),
        (
            "its stored repeats agree with each other more than with the fresh verdicts",
            replies.repeated,
        ),
    ):
        if not np.isnan(known).all():
            others[sign] = _sign_test(nearer_to_stored(known)[~np.isnan(known)])
    found = {sign: p for sign, p in others.items() if p <= risk / 2 / len(others)}
    p_value = _sign_test(-nearer_to_stored(replies.again))
    sign = "asked once more, it keeps to its fresh verdicts and not to the stored ones"
    return ({sign: p_value} if p_value <= risk / 2 else {}) | found
