"""A leaderboard table, before it takes any format."""

import math
import string
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Context, Decimal, localcontext
from typing import NamedTuple

from judgeaudit.core.cells import BASELINE, OVERALL, Cell
from judgeaudit.report.addresses import address
from judgeaudit.results.folder import Results, View, best_first

LEGEND = (
    "↑ higher is better, ↓ lower is better. Brackets hold 95% intervals. Judges that share a "
    "letter in a column cannot be told apart there. Under ten items there is no interval or letter."
)


class Statement(NamedTuple):
    text: str
    cell: Cell | None = None
    """The evidence for it."""
    criterion: str = ""
    """The one that it is about, where its text does not say."""

    def with_criterion(self) -> "Statement":
        return Statement(f"For {self.criterion}: " * bool(self.criterion) + self.text, self.cell)


def in_paragraphs(statements: Iterable[Statement]) -> dict[str, list[Statement]]:
    """One for each criterion, which it opens with, and one for what holds of the whole study."""
    about: dict[str, list[Statement]] = {}
    for statement in statements:
        about.setdefault(statement.criterion, []).append(statement)
    return {name: [first.with_criterion(), *rest] for name, (first, *rest) in about.items()}


class Entry(NamedTuple):
    text: str = ""
    interval: str = ""
    letters: str = ""
    cell: str = ""
    value: float = math.nan
    link: str = ""
    """Where it leads, if not to its cell in the same page."""
    status: str = ""
    """Of a published value."""


@dataclass
class ReportTable:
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


class Column(NamedTuple):
    metric: str
    subject: str = ""
    slice: str = OVERALL
    probe: str = BASELINE
    group: str = ""
    title: str = ""


def number(value: float, is_count: bool = False) -> str:
    """Halves round up, as a reader with metrics.csv beside them expects."""
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        return str(value)
    with localcontext(Context(rounding=ROUND_HALF_UP)):
        return format(Decimal(f"{value:.10g}"), "z.0f" if is_count else "z.3f")


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    return "under 1%" if 0 < share < 0.01 else "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def entry(row: Cell | None, letters: str = "", is_count: bool = False) -> Entry:
    if row is None:
        return Entry("–")
    value, low, high = (number(n, is_count) for n in (row["value"], row["low"], row["high"]))
    interval = "" if math.isnan(row["low"]) else f"[{low}, {high}]"
    return Entry(value, interval, letters, row["cell"], row["value"])


def in_words(row: Cell) -> str:
    """A value with its interval, for a sentence."""
    shown = entry(row)
    return f"{shown.text} {shown.interval}".strip()


def cell_name(results: Results, row: Cell) -> str:
    """For a reader. An id escapes its parts."""
    parts = row["judge"], results.about(row["metric"]).title, row["subject"], row["slice"]
    return ", ".join(filter(None, parts)) + f", under {row['probe']}" * (row["probe"] != BASELINE)


def letters(cells: Sequence[Cell], results: Results) -> dict[str, str]:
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


def judge_table(
    view: View,
    title: str,
    caption: str,
    columns: Sequence[Column],
    remark: Callable[[str], str] | None = None,
    judges: Sequence[str] = (),
) -> list[ReportTable]:
    """A row for each judge, sorted by the first column. Empty rows and columns are dropped."""
    names = list(judges or view.judges)
    found = {c: {j: view.cell(j, *c[:4]) for j in names} for c in columns}
    found = {column: cells for column, cells in found.items() if any(cells.values())}
    if not found:
        return []
    entries, orders = {}, []
    for column, cells in found.items():
        about = view.about(column.metric)
        sign = {"lower": 1, "higher": -1}.get(about.better, 0)
        ranked = best_first(filter(None, cells.values()), sign)
        rivals = [r for r in ranked if r["judge"] in view.judges or about.ranks_raters]
        is_own = column.subject in ("", about.own_subject(view.labeller))
        compared = sign and column.probe == BASELINE and is_own
        marks = letters(rivals, view.results) if compared and about.has_letters else {}
        entries[column] = {j: entry(c, marks.get(j, ""), about.is_count) for j, c in cells.items()}
        orders += [row["judge"] for row in ranked]
    names = list(dict.fromkeys(orders))
    header = ["Judge", *(view.heading(column.metric, column.title) for column in found)]
    links = {judge: address(judge=judge, slice=view.overall) for judge in view.judges}
    rows = [
        [Entry(j, link=links.get(j, "")), *(entries[column][j] for column in found)] for j in names
    ]
    groups = ["", *(column.group for column in found)]
    if remark and any(remarks := list(map(remark, names))):
        header, groups = [*header, "Caution"], [*groups, ""]
        rows = [[*row, Entry(text)] for row, text in zip(rows, remarks, strict=True)]
    return [ReportTable(view.titled(title), caption, header, rows, groups if any(groups) else [])]


def columns(names: str) -> list[Column]:
    return [Column(name) for name in names.split()]


def system_table(
    view: View, title: str, caption: str, metrics: Sequence[str], subjects: str = "System"
) -> list[ReportTable]:
    """A row for each system or class, and a column for each metric and judge."""
    rows = [row for metric in metrics for row in view.rows(metric, probe=BASELINE)]
    scorers = list(dict.fromkeys((row["metric"], row["judge"]) for row in rows))
    if not scorers:
        return []

    def of(system: str, metric: str, judge: str) -> Entry:
        return entry(view.cell(judge, metric, system), is_count=view.about(metric).is_count)

    table = [
        [Entry(system), *(of(system, *scorer) for scorer in scorers)]
        for system in dict.fromkeys(row["subject"] for row in rows)
    ]
    groups = ["", *(view.about(metric).title for metric, _ in scorers)]
    header = [subjects, *(judge for _, judge in scorers)]
    return [ReportTable(view.titled(title), caption, header, table, groups)]


def example_table(
    view: View, kind: str, title: str, caption: str = "", judge: str = ""
) -> list[ReportTable]:
    found = [
        r for r in view.results.examples if (r["kind"], r["criterion"]) == (kind, view.criterion)
    ]
    found = [row for row in found if judge in ("", row["judge"])]
    names = ["judge"] * (not judge) + ["probe", "item", "question", "detail"]
    shown = [column for column in names if any(row[column] for row in found)]
    rows = [
        [
            Entry(
                row[c],
                link=address(item=row[c], judge=row["judge"], probe=row["probe"]) * (c == "item"),
            )
            for c in shown
        ]
        for row in found
    ]
    header = [column.capitalize() for column in shown]
    return [ReportTable(view.titled(title), caption, header, rows)] if rows else []
