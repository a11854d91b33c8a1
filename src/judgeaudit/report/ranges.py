"""The range to decide by, where a metric's own interval is known to be too narrow."""

from collections import Counter
from statistics import fmean
from typing import NamedTuple

from judgeaudit.core.cells import BASELINE, Cell, id_of, slice_name
from judgeaudit.report.table import number
from judgeaudit.results.folder import Results
from judgeaudit.stats.ranges import Ends, calibration_error_by_chance, kendall_range


class Range(NamedTuple):
    cell: Cell
    """With the range in place of its interval."""
    cause: str

    @property
    def in_words(self) -> str:
        return f"could be anywhere from {number(self.cell['low'])} to {number(self.cell['high'])}"


def wider_range(results: Results, cell: Cell) -> Range | None:
    """None where the cell's interval can stand, or it has none."""
    about = results.about(cell["metric"])
    if figure := about.orders_by:
        each = [_in_any_order(results, part, figure) for part in _parts(results, cell)]
        low, high = map(fmean, zip(*each, strict=True))
        cause = f"some systems' intervals of {figure} overlap or are missing"
        if figure not in results.metrics:
            cause = f"{figure}, which shows how far apart the systems are, is under skip_metrics"
    elif about.has_bins:
        own = (row for row in results.reliability if row["judge"] == cell["judge"])
        bins = max(Counter(row["criterion"] for row in own).values(), default=0)
        sizes = (part["n_items"] for part in _parts(results, cell))
        chance = fmean(calibration_error_by_chance(bins, items) for items in sizes)
        low, high = max(cell["low"] - chance, 0), cell["high"]
        cause = "chance alone raises it in a sample of this size"
    else:
        return None
    if low < cell["low"] or high > cell["high"]:
        return Range({**cell, "low": min(cell["low"], low), "high": max(cell["high"], high)}, cause)
    return None


def _parts(results: Results, cell: Cell) -> list[Cell]:
    """The cells that it is the mean of, or else itself."""
    averages = {
        slice_name(criterion, name): [slice_name(criterion, part) for part in parts]
        for criterion in results.config.each_criterion
        for name, parts in results.config.averages.items()
    }
    parts = averages.get(cell["slice"], [cell["slice"]])
    return [results.cells[id_of({**cell, "slice": part})] for part in parts]


def _in_any_order(results: Results, cell: Cell, figure: str) -> Ends:
    judges = cell["judge"], results.config.labeller
    sides = (results.rows(figure, judge=j, slice=cell["slice"], probe=BASELINE) for j in judges)
    x, y = ({row["subject"]: (row["low"], row["high"]) for row in rows} for rows in sides)
    return kendall_range([(x[system], y[system]) for system in x if system in y])
