"""A user's own metric, made safe to resample."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

import numpy as np

from judgeaudit.core.errors import InputError
from judgeaudit.metrics.comparisons import checked_tally
from judgeaudit.metrics.model import SHARE, Better, Metric, Selection
from judgeaudit.stats import reductions
from judgeaudit.stats.arrays import Array
from judgeaudit.stats.intervals import Bounds
from judgeaudit.study import plugins
from judgeaudit.tables.evidence import Evidence


def guarded(metric: Metric, import_path: str, folder: Path) -> Metric:
    _check_parts(metric, import_path)
    blamed = partial(plugins.blamed, import_path, folder, InputError)
    is_ratio = metric.reduce is reductions.ratio

    def select(evidence: Evidence) -> Iterator[Selection]:
        with blamed():
            yield from metric.select(evidence)

    def tally(selection: Selection) -> Array:
        with blamed():
            found = checked_tally(metric.tally, selection, import_path)
        has_rows = found.ndim == 2 and len(found) == len(selection.evidence.items)
        if not has_rows or (is_ratio and not metric.reducer and found.shape[1] < 2):
            raise InputError(
                f"{import_path}: its tally must give each item's sums, and by default two of "
                "them, as s.per_item(s.verdict, 1) does."
            )
        return found

    def reduce(sums: Array) -> Array:
        # One row at a time, so that sums[0] is the first sum, and never the first resample.
        with blamed(), np.errstate(all="ignore"):
            return np.asarray(np.vectorize(metric.reduce, [float], signature="(n)->()")(sums))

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
        title=str(metric.title or metric.name),
        definition=str(metric.definition or ""),
        terms=str(metric.terms or ""),
        better=metric.better or "",
        select=select,
        tally=tally,
        reduce=metric.reduce if is_ratio else reduce,
        bounds=SHARE if metric.bounds is SHARE else bounds,
    )


def _check_parts(metric: Metric, import_path: str) -> None:
    choices = "Write 'higher', 'lower' or 'nearer 0', or leave it out."
    for part, is_sound, wanted in (
        ("name", isinstance(metric.name, str), "It must be a text."),
        ("reduce", callable(metric.reducer or metric.reduce), "It must be a function."),
        ("better", (metric.better or "") in get_args(Better), choices),
    ):
        if not is_sound:
            raise InputError(f"{import_path}: {part} is {getattr(metric, part)!r}. {wanted}")


def _ends(given: Any, import_path: str) -> Bounds:
    try:
        low, high = given
        return -math.inf if low is None else float(low), math.inf if high is None else float(high)
    except (TypeError, ValueError):
        wanted = "Give the lowest and the highest value, as in (0, 100), or None."
        raise InputError(f"{import_path}: bounds is {given!r}. {wanted}") from None
