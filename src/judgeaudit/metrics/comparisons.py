"""A user's tally may compare verdicts with what none can equal. NumPy would quietly count 0."""

import contextlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from judgeaudit.core.errors import InputError
from judgeaudit.metrics.model import Selection
from judgeaudit.stats.arrays import Array


class _WordError(Exception):
    pass


class _Verdicts(np.ndarray):
    def _refuse_words(self, other: Any) -> None:
        if self.dtype.kind == "f" and np.asarray(other).dtype.kind == "U":
            raise _WordError(repr(other))

    def __eq__(self, other: Any) -> Any:
        self._refuse_words(other)
        return super().__eq__(other)

    def __ne__(self, other: Any) -> Any:
        self._refuse_words(other)
        return super().__ne__(other)

    def __array_function__(self, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if func is np.isin and len(args) > 1:
            self._refuse_words(args[1])
        return super().__array_function__(func, types, args, kwargs)

    def __array_wrap__(self, array: Any, *_: Any) -> Any:
        """What is computed from them is a plain array or number."""
        return array[()]


def checked_tally(tally: Callable[[Selection], Array], selection: Selection, name: str) -> Array:
    def against(labels: Array | None) -> Array:
        # Copies, since a tally may change them in place, and is called again below.
        verdicts = np.array(selection.verdict).view(_Verdicts)
        labels = None if labels is None else np.array(labels).view(_Verdicts)
        return np.asarray(tally(replace(selection, verdict=verdicts, against=labels)))

    try:
        found = against(selection.against)
    except _WordError as word:
        numbers = [
            f"{number:g} for {verdict}" for verdict, number in selection.task.verdicts.items()
        ]
        known = ", ".join(numbers) or "the ratings"
        problem = f"its tally compares verdicts with {word}, but they are numbers: {known}."
        raise InputError(f"{name}: {problem}") from None
    if selection.against is None and _misses_labels(against, selection.verdict, found):
        problem = "its tally uses s.against, which needs select=judgeaudit.labelled."
        raise InputError(f"{name}: {problem}")
    return found


def _misses_labels(against: Callable[[Array], Array], verdicts: Array, found: Array) -> bool:
    """Labels would change the tally, and it took None for a label that equals nothing."""

    def is_same(labels: Array) -> bool:
        return np.array_equal(against(labels), found, equal_nan=True)

    with contextlib.suppress(Exception):  # One that tests for None may reject these stand-ins.
        return not is_same(verdicts) and is_same(np.full(verdicts.shape, np.nan))
    return False
