"""A user's own metric, made safe to resample."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

import numpy as np

from judgeaudit.core.errors import InputError
from judgeaudit.metrics.model import SHARE, Better, Metric, Selection
from judgeaudit.stats import reductions
from judgeaudit.stats.arrays import Array
from judgeaudit.stats.intervals import Bounds
from judgeaudit.study import plugins
from judgeaudit.tables.evidence import Evidence


def guarded(metric: Metric, import_path: str, folder: Path) -> Metric:
    if metric.better not in get_args(Better):
        wanted = "Write 'higher', 'lower' or 'nearer 0', or leave it out."
        raise InputError(f"{import_path}: better is {metric.better!r}. {wanted}")
    blamed = partial(plugins.blamed, import_path, folder, InputError)
    is_ratio = metric.reduce is reductions.ratio
    # One row at a time, so that sums[0] is the first sum, and never the first resample.
    by_row = np.vectorize(metric.reduce, [float], signature="(n)->()")

    def select(evidence: Evidence) -> Iterator[Selection]:
        with blamed():
            yield from metric.select(evidence)

    def tally(selection: Selection) -> Array:
        with blamed():
            found = np.asarray(metric.tally(selection))
        has_rows = found.ndim == 2 and len(found) == len(selection.evidence.items)
        if not has_rows or (is_ratio and not metric.reducer and found.shape[1] < 2):
            raise InputError(
                f"{import_path}: its tally must give each item's sums, and by default two of "
                "them, as s.per_item(s.verdict, 1) does."
            )
        return found

    def reduce(sums: Array) -> Array:
        with blamed(), np.errstate(all="ignore"):
            return np.asarray(by_row(sums))

    def bounds(sums: Array) -> Bounds | None:
        """Those that the value is outside would give it a false interval, so they do not count."""
        with blamed():
            given = metric.bounds(sums) if callable(metric.bounds) else metric.bounds
        if given is None:
            return None
        low, high = _ends(given, import_path)
        value = math.nan if metric.reducer else reduce(sums)
        return None if value < low - 1e-9 or value > high + 1e-9 else (low, high)

    return replace(
        metric,
        select=select,
        tally=tally,
        reduce=metric.reduce if is_ratio else reduce,
        bounds=SHARE if metric.bounds is SHARE else bounds,
    )


def _ends(given: Any, import_path: str) -> Bounds:
    try:
        low, high = given
        return -math.inf if low is None else float(low), math.inf if high is None else float(high)
    except (TypeError, ValueError):
        wanted = "Give the lowest and the highest value, as in (0, 100), or None."
        raise InputError(f"{import_path}: bounds is {given!r}. {wanted}") from None
