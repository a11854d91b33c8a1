"""What the terminal shows. Users' text is never read as markup."""

import re
import sys
from typing import Any

from pydantic_core import to_json
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from judgeaudit.report.findings import reproduction
from judgeaudit.report.probe_tables import biases, flips
from judgeaudit.report.table import LEGEND, Entry, ReportTable
from judgeaudit.report.tables import tables_of
from judgeaudit.results.folder import Results

out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)
_CONTROLS = dict.fromkeys([*range(9), *range(11, 32), *range(127, 160)])


def safe(text: str) -> str:
    """Without the control characters by which a reply could drive the terminal."""
    return text.translate(_CONTROLS)


def say(text: str = "", style: str = "", console: Console = out) -> None:
    console.print(safe(text), style=style or None, soft_wrap=True)


def heading(text: str) -> None:
    say(f"\n{text}", "bold")


def show_list(title: str, lines: list[str], most: int = 10) -> None:
    if lines:
        heading(f"{title} ({len(lines):,})")
        more = [f"… and {len(lines) - most:,} more, which --json lists"] * (len(lines) > most)
        say("\n".join(f"  {line}" for line in lines[:most] + more))


def _entry(entry: Entry) -> Text:
    text = Text(safe(entry.text))
    if entry.letters:
        text.append(f" {entry.letters}", "cyan")
    if entry.interval:
        text.append("\n" + re.sub(r" |(?<![\d.])0(?=\.)", "", entry.interval), "dim")
    return text


def show_report_table(shown: ReportTable) -> None:
    heading(shown.title)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, 1), pad_edge=False)
    for place, (name, numeric) in enumerate(zip(shown.flat_header, shown.numeric, strict=True)):
        justify = "right" if numeric else "left"
        table.add_column(safe(name), justify=justify, overflow="fold", no_wrap=place == 0)  # type: ignore[arg-type]
    for row in shown.rows:
        table.add_row(*map(_entry, row))
    show_table(table)


def show_table(table: Table) -> None:
    # A cut number is a wrong number, so a narrow terminal wraps the lines instead.
    wide = Console(markup=False, highlight=False, emoji=False, width=1000)
    needed = wide.measure(table).minimum + 2 * len(table.columns)
    wide.width = max(out.width if out.is_terminal else 140, needed)
    wide.print(table)


def print_json(value: Any) -> None:
    """Undefined numbers are null."""
    sys.stdout.buffer.write(to_json(value, indent=1, inf_nan_mode="null") + b"\n")


def show_leaderboard(results: Results) -> None:
    say(f"\n{results.title}", "bold underline")
    views = results.views() if results.config.probes else []
    probed = [table for view in views for table in (*flips(view), *biases(view))]
    for table in (*tables_of(results, "leaderboard"), *probed):
        show_report_table(table)
    out.print(f"\n{LEGEND}", style="dim")
    for sentence in (*reproduction(results), *results.manifest["notes"]):
        say(sentence)
