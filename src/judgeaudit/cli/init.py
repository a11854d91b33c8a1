"""judgeaudit init"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from judgeaudit.cli.display import say
from judgeaudit.study.base import TableOptions


def init(
    file: Annotated[
        Path | None, typer.Argument(help="Your spreadsheet, or another tool's log.")
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="The study file.")] = Path(
        "study.yaml"
    ),
    column: Annotated[
        list[str] | None, typer.Option(help="OURS=THEIRS, such as answer=Reply.")
    ] = None,
    encoding: Annotated[str, typer.Option(help="Of a text file.")] = "utf-8",
    sheet: Annotated[str | None, typer.Option(help="Of a workbook that has several.")] = None,
) -> None:
    """Write a short study, with a mapping proposed from FILE's header."""
    from judgeaudit.commands.init.write import start_study

    columns = {
        ours: [theirs] for ours, _, theirs in (entry.partition("=") for entry in column or ())
    }
    proposal = start_study(
        output, file, TableOptions(columns=columns, encoding=encoding, sheet=sheet)
    )
    say(
        f"Wrote {output}: task {proposal.keys['task']}, judges "
        f"{', '.join(proposal.keys['judges'])}."
    )
    for question in proposal.questions:
        say(f"  {question}", "yellow")
    say(f"Read it over, then: judgeaudit run {shlex.quote(str(output))}")
