"""What the report says of the systems, and with which figure it leads."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from judgeaudit.core.cells import BASELINE, Cell, slice_name
from judgeaudit.report.table import ReportTable, columns, judge_table, number, system_table
from judgeaudit.results.folder import Results, View
from judgeaudit.stats.association import kendall_range
from judgeaudit.stats.intervals import Bounds

_STRENGTHS = ["bradley_terry", "bradley_terry_length_controlled"]
_RATES = ["win_rate", "weighted_win_rate", "score", "mean_token_f1", "pooled_score"]
_UNEVEN = "The systems met different opponents, so win rates can put them in the wrong order."


def is_uneven(view: View) -> bool:
    return view.results.manifest.get("uneven_pairings", False)


def leading_figure(view: View) -> str:
    if is_uneven(view) and view.rows("bradley_terry"):
        return "bradley_terry"
    return next((metric for metric in (*_RATES, "class_rate") if view.rows(metric)), "")


def _strengths(view: View) -> Iterator[ReportTable]:
    caption = "A gap of 1 means odds of about 73 to 27. " + _UNEVEN * is_uneven(view)
    for table in system_table(view, "Systems' Bradley–Terry strengths", caption, _STRENGTHS):
        table.rows.sort(key=lambda row: -row[1].value if row[1].cell else float("inf"))
        yield table


def systems(view: View) -> list[ReportTable]:
    """The leading one first."""
    metrics = [*_RATES, "expected_win_rate"]
    rates = system_table(
        view, "Systems, as each judge sees them", _UNEVEN * is_uneven(view), metrics
    )
    strengths = list(_strengths(view))
    return strengths + rates if is_uneven(view) else rates + strengths


def widened(results: Results, cell: Cell) -> Cell | None:
    """A rank correlation, if its interval must be wider for close systems to be in either order.

    That interval is made for a smooth statistic, and here each swap of two systems is a leap.
    """
    config, figure = results.config, results.about(cell["metric"]).orders_by
    if not figure:
        return None

    def within(part: str) -> Bounds:
        judges = cell["judge"], config.labeller
        sides = (results.rows(figure, judge=j, slice=part, probe=BASELINE) for j in judges)
        x, y = ({row["subject"]: (row["low"], row["high"]) for row in rows} for rows in sides)
        return kendall_range(*(np.reshape([v[s] for s in x if s in y], (-1, 2)) for v in (x, y)))

    averages = {
        slice_name(criterion, name): [slice_name(criterion, part) for part in parts]
        for criterion in config.each_criterion
        for name, parts in config.averages.items()
    }
    ranges = [within(part) for part in averages.get(cell["slice"], [cell["slice"]])]
    low, high = np.mean(ranges, axis=0).tolist()
    if not (low < cell["low"] or high > cell["high"]):
        return None
    return {**cell, "low": min(cell["low"], low), "high": max(cell["high"], high)}


def anywhere_in(cell: Cell) -> str:
    return f"could be anywhere from {number(cell['low'])} to {number(cell['high'])}"


def _unclear_order(view: View, judge: str) -> str:
    cell = view.cell(judge, "system_kendall")
    return anywhere_in(wide) if cell and (wide := widened(view.results, cell)) else ""


def order_of_systems(view: View) -> Iterator[ReportTable]:
    caption = (
        "Kendall's τ-b between the two orders: 1 is the same order, and −1 its reverse. Where "
        "two systems' own intervals overlap, they may be in either order, and its interval is too "
        "narrow. A caution then gives the range that allows for that."
    )
    if len({row["subject"] for row in view.rows(leading_figure(view))}) > 2:
        title = f"Does the judge rank the systems as {view.people} do?"
        remark = partial(_unclear_order, view)
        yield from judge_table(view, title, caption, columns("system_kendall"), remark)
    counts = ["expected_win_rate_standard_error", "wins", "losses", "ties", "battles"]
    yield from system_table(view, "The systems' battles", "", counts)
