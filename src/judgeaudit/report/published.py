"""A paper's values beside ours: in the paper's own tables, and listed by how they compare."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from judgeaudit.core.cells import BASELINE, CELL_KEY, OVERALL
from judgeaudit.core.errors import count, listed
from judgeaudit.core.statuses import Agreement
from judgeaudit.core.tasks import plain_number
from judgeaudit.report.addresses import address
from judgeaudit.report.table import Entry, ReportTable, cell_name
from judgeaudit.results.contents import Comparison
from judgeaudit.results.folder import Results

LEGEND = (
    "These are the published values. ✓ matches, within half a unit of its last digit; ✗ differs; "
    "≈ was replicated on other data; – was not recomputed. Ours stands under one that does not "
    "match, in the same unit. Each opens onto the evidence for ours."
)
_MARKS = {
    Agreement.MATCH: "✓",
    Agreement.DIFFERS: "✗",
    Agreement.REPLICATION: "≈",
    Agreement.NOT_RUN: "–",
}
_LISTS = {
    Agreement.DIFFERS: "Values that differ",
    Agreement.REPLICATION: "Replicated on other data",
    Agreement.NOT_RUN: "Published values that this run has no counterpart of",
    Agreement.MATCH: "Values that match",
}


class Value(NamedTuple):
    results: Results
    row: Comparison
    page: str = ""
    """Its study's report, where that is not this page."""

    @property
    def key(self) -> dict[str, str]:
        """From its id, since the run may have no such cell."""
        path, _, probe = self.row["cell"].partition("@")
        judge, metric, *subject, part = map(unquote, path.split("/"))
        parts = judge, self.results.about(metric).title, "".join(subject), part, unquote(probe)
        study = self.results.manifest["study"] * bool(self.page)
        return dict(zip(CELL_KEY, parts, strict=True)) | {"study": study}

    @property
    def ours(self) -> str:
        digits = min(len(self.row["published"].partition(".")[2]) + 2, 8)
        return "" if math.isnan(value := self.row["recomputed"]) else f"{value:.{digits}f}"

    def entry(self, text: str, value: float) -> Entry:
        if not self.ours:
            return Entry(text, value=value)
        if self.page:
            return Entry(text, value=value, link=self.page + address(cell=self.row["cell"]))
        return Entry(text, value=value, cell=self.row["cell"])


def values_of(results: Results, page: str = "") -> list[Value]:
    return [Value(results, row, page) for row in results.comparison]


def reproduction(values: Sequence[Value]) -> Iterator[str]:
    found = Counter(value.row["status"] for value in values)
    match, differs = found[Agreement.MATCH], found[Agreement.DIFFERS]
    replicated, not_run = found[Agreement.REPLICATION], found[Agreement.NOT_RUN]
    if match or differs:
        yield f"{match} of {count(match + differs, 'published value')} reproduce."
    if differs:
        keys = (value.key for value in values if value.row["status"] == Agreement.DIFFERS)
        owners = Counter(key["study"] or key["judge"] for key in keys)
        yield f"The rest are those of {listed(f'{o} ({n})' for o, n in owners.most_common())}."
    if replicated:
        yield (
            f"This run stands beside {count(replicated, 'published value')} as a "
            "replication: the same protocol on other data, so they need not match."
        )
    if not_run:
        yield f"This run has nothing to set beside {count(not_run, 'published value')}."


def _places(values: list[Value]) -> Iterator[tuple[str, tuple[str, str]]]:
    """Each one's row, and its column with the heading above that. A file may state them."""
    keys = [value.key for value in values]
    varies = [part for part in keys[0] if len({key[part] for key in keys}) > 1]
    by_subject = all(key["subject"] for key in keys) and "subject" in varies
    down = ["subject"] if by_subject else ["judge", "subject"]
    across = [p for p in ("study", "slice", "probe", "judge", "metric") if p not in down]
    across = [part for part in across if part in varies] or ["metric"]
    for value, key in zip(values, keys, strict=True):
        *above, name = (key[part] or {"probe": BASELINE}.get(part, OVERALL) for part in across)
        if stated := value.row.get("table_column"):
            *above, name = map(str.strip, stated.split("|"))
        row = value.row.get("table_row") or ", ".join(filter(None, (key[p] for p in down)))
        yield row, (", ".join(above), name)


def _marked(value: Value) -> Entry:
    published, status = value.row["published"], value.row["status"]
    shown = value.entry(f"{published} {_MARKS[status]}", float(plain_number(published)))
    return shown._replace(status=status, interval=value.ours * (status != Agreement.MATCH))


def _as_laid_out(source: str, values: list[Value]) -> ReportTable:
    rows: dict[tuple[str, int], dict[tuple[str, str], Entry]] = {}
    columns: dict[str, dict[str, None]] = {}
    taken = Counter[object]()
    for value, (row, column) in zip(values, _places(values), strict=True):
        # A second value for the same place gets a row of its own.
        taken[row, column] += 1
        rows.setdefault((row, taken[row, column]), {})[column] = _marked(value)
        columns.setdefault(column[0], {})[column[1]] = None
    order = [(group, name) for group, names in columns.items() for name in names]
    body = [[Entry(row), *(own.get(c, Entry()) for c in order)] for (row, _), own in rows.items()]
    groups = ["", *(group for group, _ in order)]
    header = ["Row", *(name for _, name in order)]
    return ReportTable(source, "", header, body, groups if any(groups) else [])


def _in_a_list(value: Value) -> list[Entry]:
    row, cell = value.row, value.results.cells.get(value.row["cell"])
    name = cell_name(value.results, cell) if cell else unquote(row["cell"].replace("/", ", "))
    return [
        Entry(", ".join(filter(None, [value.key["study"], name]))),
        Entry(row["published"], value=float(plain_number(row["published"]))),
        value.entry(value.ours or "–", row["recomputed"]),
        Entry(row["source"]),
        Entry(row["note"]),
    ]


def published_tables(values: Sequence[Value]) -> Iterator[ReportTable]:
    by_source: dict[str, list[Value]] = {}
    for value in values:
        by_source.setdefault(value.row["source"], []).append(value)
    yield from (_as_laid_out(source, own) for source, own in by_source.items())
    header = ["Cell", "Published", "Recomputed", "Source", "Note"]
    for status, title in _LISTS.items():
        if rows := [_in_a_list(value) for value in values if value.row["status"] == status]:
            yield ReportTable(f"{title} ({len(rows)})", "", header, rows)
