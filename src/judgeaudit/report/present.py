"""The report's page, section by section."""

import base64
import itertools
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from judgeaudit.core.statuses import Agreement
from judgeaudit.core.tasks import plain_number
from judgeaudit.report.findings import findings
from judgeaudit.report.gate import checks_of, gate_table
from judgeaudit.report.table import LEGEND, Entry, ReportTable
from judgeaudit.report.tables import tables_of
from judgeaudit.results.contents import Comparison
from judgeaudit.results.folder import Results
from judgeaudit.tables.escape import slug

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("judgeaudit.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters["slug"] = slug
TEMPLATES.filters["runs"] = lambda names: [(n, len(list(g))) for n, g in itertools.groupby(names)]
_LATER_SECTIONS = {
    "probes": "Probes",
    "slices": "Slices",
    "cycles": "Where inconsistency comes from",
    "agreement": "Agreement among judges",
    "calibration": "Calibration to the raters",
    "systems": "Systems",
    "details": "Details",
}


class Html(Markup):
    def _repr_html_(self) -> str:
        return str(self)

    def __repr__(self) -> str:
        return "<a section of the report>"


def part(macro: str, *arguments: Any) -> Html:
    return Html(getattr(TEMPLATES.get_template("parts.html").module, macro)(*arguments))


def render_page(title: str, blocks: Sequence[Markup], up: str = "") -> str:
    """`up` leads from the page to the results folder."""
    return TEMPLATES.get_template("page.html").render(title=title, blocks=blocks, up=up)


class Report:
    """The notebooks among the first release's results call these methods, so they stay."""

    def __init__(self, folder: str | Path) -> None:
        self.results = Results(folder)

    def page(self) -> str:
        blocks = [self.opening(), self.gate(), self.section("leaderboard", "Leaderboard")]
        blocks += [self.cards(), self.comparison()]
        blocks += [self.section(name, heading) for name, heading in _LATER_SECTIONS.items()]
        return render_page(self.results.title, [*blocks, self.method()])

    def opening(self) -> Html:
        results = self.results
        about = results.config.description, results.manifest["notes"]
        return part("opening", results.title, findings(results), *about)

    def section(self, name: str, heading: str) -> Html:
        legend = f"{LEGEND} Click a number for its evidence." if name == "leaderboard" else ""
        drawn = (figure for figure in self.results.manifest["figures"] if figure["section"] == name)
        figures = [{**figure, "data": self._embedded(figure["name"])} for figure in drawn]
        return part("section", name, heading, legend, tables_of(self.results, name), figures)

    def _embedded(self, figure: str) -> str:
        path = self.results.folder / "figures" / f"{figure}.svg"
        return base64.b64encode(path.read_bytes()).decode()

    def comparison(self) -> Html:
        titles = {
            Agreement.DIFFERS: "Values that differ",
            Agreement.REPLICATION: "Replicated on other data",
            Agreement.MATCH: "Values that match",
            Agreement.NOT_RUN: "Published values that this run has no counterpart of",
        }
        header = ["Cell", "Source", "Published", "Recomputed", "Note"]
        tables = []
        for status, title in titles.items():
            rows = [_compared(row) for row in self.results.comparison if row["status"] == status]
            if rows:
                table = ReportTable(f"{title} ({len(rows)})", "", header, rows)
                tables.append((table, status == Agreement.DIFFERS))
        return part("comparison", tables)

    def gate(self) -> Html:
        checks = checks_of(self.results)
        return part("section", "gate", "Release gate", "", [gate_table(checks)] * bool(checks), [])

    def cards(self) -> Html:
        return part("cards", self.results.judges)

    def method(self) -> Html:
        return part("method", self.results.manifest)


def _compared(row: Comparison) -> list[Entry]:
    value, digits = row["recomputed"], len(row["published"].partition(".")[2]) + 2
    ours = Entry("–")
    if not math.isnan(value):
        ours = Entry(f"{value:.{min(digits, 8)}f}", cell=row["cell"], value=value)
    published = Entry(row["published"], value=float(plain_number(row["published"])))
    return [Entry(row["cell"]), Entry(row["source"]), published, ours, Entry(row["note"])]
