"""What the report says of the systems, and with which figure it leads."""

from collections.abc import Iterator
from functools import partial

from judgeaudit.report.ranges import wider_range
from judgeaudit.report.table import ReportTable, columns, judge_table, system_table
from judgeaudit.results.folder import View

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


def _unclear_order(view: View, judge: str) -> str:
    cell = view.cell(judge, "system_kendall")
    return wider.in_words if cell and (wider := wider_range(view.results, cell)) else ""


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
