"""The charts in which one measure is paid for with another."""

from collections.abc import Iterator

import numpy as np

from judgeaudit.core.cells import Cell
from judgeaudit.core.errors import listed
from judgeaudit.lineage.run_record import evidence_of
from judgeaudit.report.cautions import LOW_COVERAGE
from judgeaudit.report.chart_kinds import MAX_SERIES, Point, Scatter, Series, some
from judgeaudit.results.folder import View
from judgeaudit.stages.combine.scores import curve_of

_CURVE_POINTS = 200


def _comparable(view: View, ranked: list[Cell]) -> tuple[list[str], str]:
    """A judge that leaves the hard trials out would look the best."""
    judges = list(dict.fromkeys(cell["judge"] for cell in ranked))
    partial = [judge for judge in judges if view.value(judge, "coverage") < LOW_COVERAGE]
    shown, fewer = some([judge for judge in judges if judge not in partial], MAX_SERIES, "judges")
    return shown, fewer + (f" Left out, for low coverage: {listed(partial)}." if partial else "")


def _marks(view: View, across: str, up: str, judges: list[str]) -> dict[str, Series]:
    cells = {judge: (view.cell(judge, across), view.cell(judge, up)) for judge in judges}
    return {judge: Series(x, y) for judge, (x, y) in cells.items() if x and y}


def _curve(view: View, judge: str) -> list[Point]:
    curve = curve_of(evidence_of(view), judge)
    points = np.stack([np.append(0, curve.false_pass_rate), np.append(1, curve.false_fail_rate)], 1)
    places = np.unique(np.linspace(0, len(points) - 1, _CURVE_POINTS).round().astype(int))
    return [(x, y) for x, y in points[places].round(4).tolist()]


def error_curves(view: View) -> Iterator[Scatter]:
    if not (scored := [row["judge"] for row in view.ranked("roc_auc")]):
        return
    judges, fewer = _comparable(view, view.ranked("roc_auc") + view.ranked("accuracy"))
    series = _marks(view, "false_pass_rate", "false_fail_rate", judges)
    for judge in series.keys() & set(scored):
        series[judge].line = _curve(view, judge)
    caption = (
        "False passes against false fails. A line shows a judge at every threshold, and a mark "
        f"shows it as it is set. Nearer the lower left is better.{fewer}"
    )
    if series:
        yield Scatter(
            "errors", "decisions", caption, [], "False pass rate", "False fail rate", series
        )


def costs(view: View) -> Iterator[Scatter]:
    judges, fewer = _comparable(view, view.ranked("cost_per_1000"))
    if series := _marks(view, "cost_per_1000", view.agreement, judges):
        title = view.about(view.agreement).title
        caption = (
            f"{title} against cost, with 95% intervals. Nearer the upper left is better.{fewer}"
        )
        yield Scatter("cost", "decisions", caption, [], "Cost per 1,000 verdicts", title, series)
