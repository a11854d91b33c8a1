"""A suite's results: its studies' cells and comparisons together, and one front page."""

from collections import Counter
from pathlib import Path
from urllib.parse import quote

from judgeaudit.core.cells import Cell
from judgeaudit.core.statuses import Agreement
from judgeaudit.report import published
from judgeaudit.report.answer import answer_of
from judgeaudit.report.html import render
from judgeaudit.report.table import Entry, ReportTable
from judgeaudit.results.folder import Results
from judgeaudit.study.suites import Suite
from judgeaudit.tables.escape import write_csv
from judgeaudit.tables.layouts import LAYOUTS, PLACE

_COLUMNS = {"metrics": list(Cell.__annotations__), "comparison": LAYOUTS["comparison"].rest}
TABLES = [f"{name}.csv" for name in _COLUMNS]
Members = dict[str, Results]


def _page(name: str) -> str:
    return f"{quote(name)}/report.html"


def values_in(members: Members) -> list[published.Value]:
    return [v for name, own in members.items() for v in published.values_of(own, _page(name))]


def overview(members: Members) -> ReportTable:
    rows = []
    for name, results in members.items():
        found = Counter(row["status"] for row in results.comparison)
        matching = f"{found[Agreement.MATCH]} of {found.total()}" * bool(found)
        said = results.config.task.name, matching, answer_of(results).trust[0].with_criterion().text
        rows.append([Entry(name, link=_page(name)), *map(Entry, said)])
    header = ["Study", "Task", "Values that match", "Which judge can be trusted?"]
    return ReportTable("The studies", "", header, rows)


def write_tables(folder: Path, members: Members) -> None:
    """A cell's id here starts with its study's name."""
    for table, columns in _COLUMNS.items():
        rows = [
            {**dict.fromkeys(PLACE, ""), **row, "cell": f"{name}/{row['cell']}", "study": name}
            for name, results in members.items()
            for row in (results.cells.values() if table == "metrics" else results.comparison)
        ]
        write_csv(folder / f"{table}.csv", [*columns, "study"], rows)


def write_front_page(folder: Path, suite: Suite, members: Members) -> None:
    values = values_in(members)
    page = render(
        "suite.html",
        title=suite.config.title or suite.name,
        description=suite.config.description,
        reproduction=list(published.reproduction(values)),
        overview=overview(members),
        legend=published.LEGEND,
        tables=list(published.published_tables(values)),
    )
    (folder / "report.html").write_text(page, encoding="utf-8")
