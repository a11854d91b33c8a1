"""What the terminal shows. Users' text is never read as markup."""

import sys
from typing import Any

from pydantic_core import to_json
from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from judgeaudit.report.board import LEGEND, Board, Entry
from judgeaudit.report.boards import boards_of
from judgeaudit.report.findings import reproduction
from judgeaudit.report.probe_boards import biases, flips
from judgeaudit.report.results import Results
from judgeaudit.workflow.launch import Event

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
        text.append(
            "\n"
            + entry.interval.replace(" ", "")
            .replace("[0.", "[.")
            .replace(",0.", ",.")
            .replace("-0.", "-."),
            "dim",
        )
    return text


def show_board(board: Board) -> None:
    heading(board.title)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, 1), pad_edge=False)
    for place, (name, numeric) in enumerate(zip(board.flat_header, board.numeric, strict=True)):
        justify = "right" if numeric else "left"
        table.add_column(safe(name), justify=justify, overflow="fold", no_wrap=place == 0)  # type: ignore[arg-type]
    for row in board.rows:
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


def show_results(results: Results) -> None:
    say(f"\n{results.title}", "bold underline")
    probed = [
        b
        for view in results.views()
        for b in (*flips(view), *biases(view))
        if view.config["probes"]
    ]
    for board in (*boards_of(results, "leaderboard"), *probed):
        show_board(board)
    out.print(f"\n{LEGEND}", style="dim")
    for sentence in (*reproduction(results), *results.manifest["notes"]):
        say(sentence)
    say(f"Report: {results.folder / 'report.html'}", "bold")


class RunProgress:
    """A bar for each study on a terminal; a line for each stage anywhere else."""

    def __init__(self) -> None:
        label, detail = (
            TextColumn(f"{{task.{f}}}", markup=False) for f in ("description", "fields[detail]")
        )
        columns = label, BarColumn(bar_width=20), TimeElapsedColumn(), detail
        self.bars = Progress(*columns, console=err, disable=not err.is_terminal)
        self._tasks: dict[str, TaskID] = {}
        self._logged: dict[str, float] = {}

    def __call__(self, event: Event) -> None:
        study = event.get("study", "")
        match event["kind"]:
            case "waiting":
                say(f"{study}: waiting for another run of this study to end", console=err)
            case "planned" if not event["stages"]:
                say(f"{study}: up to date, nothing to do", console=err)
            case "planned":
                self.bars.update(self._task(study), total=len(event["stages"]))
            case "started" if err.is_terminal:
                self.bars.update(self._task(study), detail=event["stage"])
            case "started":
                say(f"{study}: {event['stage']}", console=err)
            case "finished":
                self.bars.update(self._task(study), advance=1, detail="")

            case "calls":
                self._show_calls(f"{study}: {event['stage']} calls", event)

    def _show_calls(self, label: str, event: Event) -> None:
        made, total = event["made"], event["total"]
        detail = (
            f"{made:,}/{total:,} made, {made / max(event['seconds'], 1e-3):,.1f}/s, "
            f"{event['cached']:,} cached, {event['failed']:,} failed, {event['cost']:,.2f} spent"
        )
        if err.is_terminal:
            done = made + event["failed"]
            self.bars.update(self._task(label), total=total, completed=done, detail=detail)
        elif event["final"] or event["seconds"] >= self._logged.get(label, 0) + 30:
            self._logged[label] = event["seconds"]
            say(f"{label}: {detail}", console=err)

    def _task(self, label: str) -> TaskID:
        if label not in self._tasks:
            self._tasks[label] = self.bars.add_task(label, total=None, detail="")
        return self._tasks[label]
