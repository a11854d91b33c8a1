"""The report's page, view by view, and a page for each judge's card."""

from dataclasses import dataclass, field

from judgeaudit.report import published
from judgeaudit.report.answer import answer_of
from judgeaudit.report.cards import cards_of
from judgeaudit.report.chart_kinds import Chart
from judgeaudit.report.charts import charts_of
from judgeaudit.report.claims import RULES
from judgeaudit.report.findings import findings
from judgeaudit.report.gate import checks_of, gate_table
from judgeaudit.report.html import render
from judgeaudit.report.table import LEGEND, ReportTable
from judgeaudit.report.tables import brief_leaderboard, tables_of
from judgeaudit.results.folder import Results
from judgeaudit.tables.escape import slug

_HEADINGS = {
    "leaderboard": "Leaderboard",
    "decisions": "Decisions",
    "classes": "Classes",
    "probes": "Probes",
    "slices": "Slices",
    "cycles": "Cycles",
    "agreement": "Agreement",
    "calibration": "Calibration",
    "systems": "Systems",
    "details": "Details",
}
_LEGEND = f"{LEGEND} Every number opens onto its evidence."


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
    compared = list(published.published_tables(published.values_of(results)))
    sections[1:1] = [
        Section("published", "Published values", published.LEGEND, compared),
        Section("gate", "Release gate", "", [gate_table(results, checks)] if checks else []),
    ]
    return {section.name: section for section in sections if section.tables or section.charts}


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
        reproduction=list(published.reproduction(published.values_of(results))),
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
