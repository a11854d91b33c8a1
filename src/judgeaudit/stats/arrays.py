"""Array types, and the two operations that every statistic uses."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Reduction = Callable[[Array], Array]


def divide(top: Any, bottom: Any) -> Array:
    """NaN, never 0 or infinity, where there is nothing to divide by."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(bottom != 0, np.divide(top, bottom), np.nan)


def sum_by(index: Array, length: int, *columns: Any) -> Array:
    """Sums of each column over the rows that share an index, as `length` rows."""
    weights = (np.broadcast_to(column, index.shape) for column in columns)
    return np.stack([np.bincount(index, w, length) for w in weights], axis=1).astype(float)
