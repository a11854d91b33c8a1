"""A leaderboard table, before it takes any format."""

import math
import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal

from judgeaudit.report.results import Results, Row, View
from judgeaudit.tasks import BASELINE, OVERALL

LEGEND = (
    "↑ higher is better, ↓ lower is better. Brackets hold 95% intervals. Judges that share a "
    "letter in a column cannot be told apart there. Under ten items there is no interval or letter."
)


@dataclass(frozen=True)
class Entry:
    text: str = ""
    interval: str = ""
    letters: str = ""
    cell: str = ""
    value: float = math.nan


@dataclass
class Board:
    title: str
    caption: str
    header: list[str]
    rows: list[list[Entry]]
    groups: list[str] = field(default_factory=list)
    """A heading above each column, where columns come in groups."""

    @property
    def flat_header(self) -> list[str]:
        groups = self.groups or [""] * len(self.header)
        return [f"{group} {name}".strip() for group, name in zip(groups, self.header, strict=True)]

    @property
    def numeric(self) -> list[bool]:
        return [any(not math.isnan(e.value) for e in c) for c in zip(*self.rows, strict=True)]


@dataclass(frozen=True)
class Column:
    metric: str
    subject: str = ""
    slice: str = OVERALL
    probe: str = BASELINE
    group: str = ""
    title: str = ""


def number(value: float, metric: str = "") -> str:
    """Halves round up, as a reader with metrics.csv beside them expects."""
    if math.isnan(value):
        return "–"
    step = Decimal("1" if metric.startswith("confusion_") else "0.001")
    return str(Decimal(f"{value:.10g}").quantize(step, ROUND_HALF_UP) + 0)


def entry(row: Row | None, letters: str = "") -> Entry:
    if row is None:
        return Entry("–")
    value, low, high = (number(row[key], row["metric"]) for key in ("value", "low", "high"))
    interval = "" if math.isnan(row["low"]) else f"[{low}, {high}]"
    return Entry(value, interval, letters, row["cell"], row["value"])


def in_words(row: Row) -> str:
    """A value with its interval, for a sentence."""
    shown = entry(row)
    return f"{shown.text} {shown.interval}".strip()


def letters(cells: Sequence[Row], results: Results) -> dict[str, str]:
    """Letters for cells that come best first: two share one unless they are told apart."""
    cells = [cell for cell in cells if not math.isnan(cell["low"])]
    if len(cells) < 2:
        return {}
    places = range(len(cells))
    apart = [{b for b in places if results.differ(cells[a], cells[b])} for a in places]
    groups: list[set[int]] = []
    for one in places:
        for other in places[one:]:
            if other in apart[one] or any({one, other} <= group for group in groups):
                continue
            group = {one, other}
            for candidate in places:
                if not apart[candidate] & group:
                    group.add(candidate)
            groups.append(group)
    groups.sort(key=sorted)
    alphabet = [*string.ascii_letters, *(f"({n})" for n in range(53, len(groups) + 1))]
    return {
        cells[place]["judge"]: "".join(alphabet[n] for n, g in enumerate(groups) if place in g)
        for place in places
    }


def judge_board(
    view: View,
    title: str,
    caption: str,
    columns: Sequence[Column],
    remark: Callable[[str], str] | None = None,
    judges: Sequence[str] = (),
) -> list[Board]:
    """A row for each judge, sorted by the first column. Empty rows and columns are dropped."""
    names = list(judges or view.judges)
    found = {
        c: {j: view.cell(j, c.metric, c.subject, c.slice, c.probe) for j in names} for c in columns
    }
    found = {column: cells for column, cells in found.items() if any(cells.values())}
    if not found:
        return []
    marks, orders = {}, []
    for column, cells in found.items():
        better = view.about(column.metric)["better"]
        sign = {"lower": 1, "higher": -1}.get(better, 0)
        best_first = sorted(filter(None, cells.values()), key=lambda row: sign * row["value"])
        rivals = [
            r
            for r in best_first
            if r["judge"] in view.judges or column.metric.startswith("held_out")
        ]
        compared = sign and column.probe == BASELINE and column.subject in ("", view.labeller)
        ranked = compared and column.metric != "coverage"
        marks[column] = letters(rivals, view.results) if ranked else {}
        orders += [row["judge"] for row in best_first]
    names = list(dict.fromkeys(orders))
    header = ["Judge", *(view.heading(column.metric, column.title) for column in found)]
    rows = [[Entry(j), *(entry(found[c][j], marks[c].get(j, "")) for c in found)] for j in names]
    groups = ["", *(column.group for column in found)]
    if remark and any(map(remark, names)):
        header, groups = [*header, "Caution"], [*groups, ""]
        rows = [[*row, Entry(remark(judge))] for row, judge in zip(rows, names, strict=True)]
    return [Board(view.titled(title), caption, header, rows, groups if any(groups) else [])]


def columns(names: str) -> list[Column]:
    return [Column(name) for name in names.split()]


def system_board(view: View, title: str, caption: str, metrics: Sequence[str]) -> list[Board]:
    """A row for each system, and a column for each metric and judge."""
    rows = [row for metric in metrics for row in view.rows(metric, probe="baseline")]
    scorers = list(dict.fromkeys((row["metric"], row["judge"]) for row in rows))
    if not scorers:
        return []
    table = [
        [Entry(system), *(entry(view.cell(judge, metric, system)) for metric, judge in scorers)]
        for system in dict.fromkeys(row["subject"] for row in rows)
    ]
    groups = ["", *(view.about(metric)["title"] for metric, _ in scorers)]
    header = ["System", *(judge for _, judge in scorers)]
    return [Board(view.titled(title), caption, header, table, groups)]


def example_board(
    view: View, kind: str, title: str, caption: str = "", judge: str = ""
) -> list[Board]:
    found = [
        row
        for row in view.results.examples
        if (row["kind"], row["criterion"]) == (kind, view.criterion) and judge in ("", row["judge"])
    ]
    shown = [
        c for c in ("judge", "probe", "item", "question", "detail") if any(r[c] for r in found)
    ]
    shown = [column for column in shown if not (judge and column == "judge")]
    rows = [[Entry(row[column]) for column in shown] for row in found]
    return (
        [Board(view.titled(title), caption, [c.capitalize() for c in shown], rows)] if rows else []
    )
