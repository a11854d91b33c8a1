"""A user's own metric, made safe to resample."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

import numpy as np

from judgeaudit.core.errors import InputError
from judgeaudit.metrics.model import Better, Metric, Selection
from judgeaudit.stats import reductions
from judgeaudit.stats.arrays import Array
from judgeaudit.study import plugins


def guarded(metric: Metric, import_path: str, folder: Path) -> Metric:
    if metric.better not in get_args(Better):
        wanted = "Write 'higher', 'lower' or 'nearer 0', or leave it out."
        raise InputError(f"{import_path}: better is {metric.better!r}. {wanted}")
    blamed = partial(plugins.blamed, import_path, folder, InputError)
    is_ratio = metric.reduce is reductions.ratio
    # One row at a time, so that sums[0] is the first sum, and never the first resample.
    by_row = np.vectorize(metric.reduce, [float], signature="(n)->()")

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

    given: Any = metric.bounds
    bounds = given if callable(given) else lambda _: given
    return replace(metric, tally=tally, reduce=metric.reduce if is_ratio else reduce, bounds=bounds)
