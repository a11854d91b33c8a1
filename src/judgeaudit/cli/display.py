"""What the terminal shows. Users' text is never read as markup."""

import os
import re
import sys
from typing import Any

from pydantic_core import to_json
from rich.console import Console
from rich.table import Table
from rich.text import Text

from judgeaudit.report.answer import answer_of
from judgeaudit.report.published import reproduction, values_of
from judgeaudit.report.table import Entry, ReportTable, Statement, in_paragraphs
from judgeaudit.report.tables import brief_leaderboard
from judgeaudit.results.folder import Results


class _PlainConsole(Console):
    def __init__(self, **options: Any) -> None:
        super().__init__(markup=False, highlight=False, emoji=False, **options)

    def on_broken_pipe(self) -> None:
        """A reader such as `head` has left. That must not end a run, or pass for a failed gate."""
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())


out, err = _PlainConsole(), _PlainConsole(stderr=True)
_CONTROLS = dict.fromkeys([*range(9), *range(11, 32), *range(127, 160)])


def safe(text: str) -> str:
    """Without the control characters by which a reply could drive the terminal."""
    return text.translate(_CONTROLS)


def say(text: str = "", style: str = "", console: Console = out) -> None:
    console.print(safe(text), style=style or None, soft_wrap=True)


def say_outdated(study: str) -> None:
    said = "or one of its files has changed since these results were made. Run it to update them."
    say(f"{study} {said}", "yellow", err)


def heading(text: str) -> None:
    say(f"\n{text}", "bold")


def show_list(title: str, lines: list[str], most: int | None = 10) -> None:
    if lines:
        most = most or len(lines)
        heading(f"{title} ({len(lines):,})")
        more = [f"… and {len(lines) - most:,} more, which --json lists"] * (len(lines) > most)
        say("\n".join(f"  {line}" for line in lines[:most] + more))


def _entry(entry: Entry, with_interval: bool) -> Text:
    text = Text(safe(entry.text))
    if entry.interval and with_interval:
        text.append(" " + re.sub(r" |(?<![\d.])0(?=\.)", "", entry.interval), "dim")
    return text


def show_report_table(shown: ReportTable, intervals: int | None = None) -> None:
    """With `intervals`, only so many of its first columns have theirs."""
    table = Table(box=None, padding=(0, 0, 0, 2), pad_edge=False)
    for place, (name, numeric) in enumerate(zip(shown.flat_header, shown.numeric, strict=True)):
        justify = "right" if numeric else "left"
        whole = numeric or place == 0
        table.add_column(safe(name), justify=justify, overflow="fold", no_wrap=whole)  # type: ignore[arg-type]
    for row in shown.rows:
        table.add_row(*(_entry(e, intervals is None or n <= intervals) for n, e in enumerate(row)))
    show_table(table)


def show_table(table: Table) -> None:
    # A cut number is a wrong number, so a narrow terminal wraps the lines instead.
    wide = _PlainConsole(width=1000)
    needed = wide.measure(table).minimum + 2 * len(table.columns)
    wide.width = max(out.width if out.is_terminal else 140, needed)
    wide.print(table)


def print_json(value: Any) -> None:
    """Undefined numbers are null."""
    try:
        sys.stdout.buffer.write(to_json(value, indent=1, inf_nan_mode="null") + b"\n")
        sys.stdout.flush()
    except BrokenPipeError:
        out.on_broken_pipe()


def _prose(statements: list[Statement]) -> str:
    paragraphs = in_paragraphs(statements).values()
    return "\n".join(" ".join(said.text for said in paragraph) for paragraph in paragraphs)


def show_findings(results: Results, alone: bool) -> None:
    """One screen for a study that runs alone, and a share of one for each of several."""
    answer = answer_of(results)
    say(f"\n{results.title}", "bold underline")
    said = [*answer.trust, *answer.faults, *answer.unknown] if alone else answer.trust[:1]
    say(" ".join([*reproduction(values_of(results)), _prose(said)]))
    if alone and answer.deciding:
        say("\n" + _prose(answer.deciding))
    for view in results.views():
        for table in brief_leaderboard(view, max((8 if alone else 3) // len(results.views()), 2)):
            if alone or view.criterion:
                say(f"\n{table.title}" + f". {table.caption}" * bool(table.caption), "dim")
            show_report_table(table, intervals=1)
    for note in results.manifest["notes"]:
        say(note)


def show_suite(title: str, members: dict[str, Results]) -> None:
    from judgeaudit.report import suite

    say(f"\n{title}", "bold underline")
    say(" ".join(reproduction(suite.values_in(members))))
    show_report_table(suite.overview(members))
