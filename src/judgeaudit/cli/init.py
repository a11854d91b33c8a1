"""judgeaudit init"""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from judgeaudit.cli.display import say
from judgeaudit.study.base import TableOptions


def init(
    file: Annotated[Path | None, Argument(help="Your spreadsheet, or another tool's log.")] = None,
    output: Annotated[Path, Option("--output", "-o", help="The study file.")] = Path("study.yaml"),
    column: Annotated[list[str] | None, Option(help="OURS=THEIRS, such as answer=Reply.")] = None,
    encoding: Annotated[str, Option(help="Of a text file.")] = "utf-8",
    sheet: Annotated[str | None, Option(help="Of a workbook that has several.")] = None,
) -> None:
    """Write a short study, with a mapping proposed from FILE's header."""
    from judgeaudit.commands.init.write import start_study

    columns = {ours: [theirs] for ours, _, theirs in (c.partition("=") for c in column or ())}
    options = TableOptions(columns=columns, encoding=encoding, sheet=sheet)
    proposal = start_study(output, file, options)
    judges = ", ".join(proposal.keys["judges"])
    say(f"Wrote {output}: task {proposal.keys['task']}, judges {judges}.")
    for question in proposal.questions:
        say(f"  {question}", "yellow")
    say(f"Read it over, then: judgeaudit run {shlex.quote(str(output))}")
