"""What the report's notebook shows. Each method gives a piece of HTML."""

import base64
import itertools
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from judgeaudit.files.escape import slug
from judgeaudit.report.board import LEGEND, Board, Entry
from judgeaudit.report.boards import boards_of
from judgeaudit.report.findings import findings
from judgeaudit.report.gate import checks_of, gate_board
from judgeaudit.report.results import Results, Row

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("judgeaudit.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters["slug"] = slug
TEMPLATES.filters["runs"] = lambda names: [(n, len(list(g))) for n, g in itertools.groupby(names)]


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
    def __init__(self, folder: str | Path) -> None:
        self.results = Results(folder)

    def opening(self) -> Html:
        results = self.results
        about = results.config["description"], results.manifest["notes"]
        return part("opening", results.title, findings(results), *about)

    def section(self, name: str, heading: str) -> Html:
        legend = f"{LEGEND} Click a number for its evidence." if name == "leaderboard" else ""
        figures = [
            {**figure, "data": self._embedded(figure["name"])}
            for figure in self.results.manifest["figures"]
            if figure["section"] == name
        ]
        return part("section", name, heading, legend, boards_of(self.results, name), figures)

    def _embedded(self, figure: str) -> str:
        path = self.results.folder / "figures" / f"{figure}.svg"
        return base64.b64encode(path.read_bytes()).decode()

    def comparison(self) -> Html:
        titles = {
            "differs": "Values that differ",
            "replication": "Replicated on other data",
            "match": "Values that match",
            "not_run": "Published values that this run has no counterpart of",
        }
        header = ["Cell", "Source", "Published", "Recomputed", "Note"]
        boards = []
        for status, title in titles.items():
            rows = [_compared(row) for row in self.results.comparison if row["status"] == status]
            if rows:
                boards.append(
                    (Board(f"{title} ({len(rows)})", "", header, rows), status == "differs")
                )
        return part("comparison", boards)

    def gate(self) -> Html:
        checks = checks_of(self.results)
        return part(
            "section", "gate", "Release gate", "", [gate_board(checks)] if checks else [], []
        )

    def cards(self) -> Html:
        return part("cards", self.results.judges)

    def method(self) -> Html:
        return part("method", self.results.manifest)


def _compared(row: Row) -> list[Entry]:
    value, digits = row["recomputed"], len(row["published"].partition(".")[2]) + 2
    ours = Entry("–")
    if not math.isnan(value):
        ours = Entry(f"{value:.{min(digits, 8)}f}", cell=row["cell"], value=value)
    published = Entry(
        row["published"], value=float(row["published"].replace(",", ".").replace("−", "-"))
    )
    return [Entry(row["cell"]), Entry(row["source"]), published, ours, Entry(row["note"])]
