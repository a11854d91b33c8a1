"""The report's page, view by view, and a page for each judge's card."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import unquote

from judgeaudit.core.statuses import Agreement
from judgeaudit.core.tasks import plain_number
from judgeaudit.report.answer import answer_of, reproduction
from judgeaudit.report.cards import cards_of
from judgeaudit.report.charts import Chart, charts_of
from judgeaudit.report.claims import RULES
from judgeaudit.report.findings import findings
from judgeaudit.report.gate import checks_of, gate_table
from judgeaudit.report.html import render
from judgeaudit.report.table import LEGEND, Entry, ReportTable, cell_name
from judgeaudit.report.tables import brief_leaderboard, tables_of
from judgeaudit.results.contents import Comparison
from judgeaudit.results.folder import Results
from judgeaudit.tables.escape import slug

_HEADINGS = {
    "leaderboard": "Leaderboard",
    "probes": "Probes",
    "slices": "Slices",
    "cycles": "Cycles",
    "agreement": "Agreement",
    "calibration": "Calibration",
    "systems": "Systems",
    "details": "Details",
}
_COMPARISONS = {
    Agreement.DIFFERS: "Values that differ",
    Agreement.REPLICATION: "Replicated on other data",
    Agreement.MATCH: "Values that match",
    Agreement.NOT_RUN: "Published values that this run has no counterpart of",
}
_LEGEND = f"{LEGEND} Every number opens onto its evidence."
_MATCHING = (
    "A value matches when it is within half a unit of the last published digit. Both columns are "
    "in the published unit."
)


@dataclass
class Section:
    name: str
    heading: str
    legend: str
    tables: list[ReportTable]
    charts: list[Chart] = field(default_factory=list)


def sections_of(results: Results) -> dict[str, Section]:
    """Those that have anything in them."""
    charts, checks = charts_of(results), checks_of(results)
    sections = [
        Section(
            name, heading, "", tables_of(results, name), [c for c in charts if c.section == name]
        )
        for name, heading in _HEADINGS.items()
    ]
    sections[0].legend = _LEGEND
    sections[1:1] = [
        Section("published", "Published values", _MATCHING, list(_comparisons(results))),
        Section("gate", "Release gate", "", [gate_table(results, checks)] if checks else []),
    ]
    return {section.name: section for section in sections if section.tables or section.charts}


def _comparisons(results: Results) -> Iterator[ReportTable]:
    header = ["Cell", "Published", "Recomputed", "Source", "Note"]
    for status, title in _COMPARISONS.items():
        if rows := [_compared(results, r) for r in results.comparison if r["status"] == status]:
            yield ReportTable(f"{title} ({len(rows)})", "", header, rows)


def _compared(results: Results, row: Comparison) -> list[Entry]:
    value, digits = row["recomputed"], len(row["published"].partition(".")[2]) + 2
    ours, cell = Entry("–"), results.cells.get(row["cell"])
    if not math.isnan(value):
        ours = Entry(f"{value:.{min(digits, 8)}f}", cell=row["cell"], value=value)
    name = cell_name(results, cell) if cell else unquote(row["cell"].replace("/", ", "))
    published = Entry(row["published"], value=float(plain_number(row["published"])))
    return [Entry(name), published, ours, Entry(row["source"]), Entry(row["note"])]


def write_pages(results: Results) -> None:
    cards, views = cards_of(results), results.views()
    (results.folder / "cards").mkdir()
    pages = {
        f"cards/{slug(card.judge)}.html": render(
            "card.html", card=card, results=results, rules=RULES
        )
        for card in cards
    }
    pages["report.html"] = render(
        "report.html",
        results=results,
        answer=answer_of(results),
        reproduction=list(reproduction(results)),
        findings=findings(results),
        brief=[table for view in views for table in brief_leaderboard(view)],
        sections=sections_of(results).values(),
        has_labels=any(view.has_labels for view in views),
        cards=cards,
        rules=RULES,
        legend=_LEGEND,
    )
    for name, page in pages.items():
        (results.folder / name).write_text(page, encoding="utf-8")
