"""judgeaudit init"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich.prompt import IntPrompt
from rich.table import Table
from typer import Argument, Option, prompt

from judgeaudit.cli.display import safe, say, show_table
from judgeaudit.core.paths import command_line

if TYPE_CHECKING:
    from judgeaudit.commands.init.choices import Doubt, Flag, Proposal

Many = list[str] | None


def init(
    file: Annotated[Path | None, Argument(help="Your spreadsheet, or another tool's log.")] = None,
    output: Annotated[Path, Option("--output", "-o", help="The study file.")] = Path("study.yaml"),
    column: Annotated[Many, Option(help="OURS=THEIRS, such as answer=Reply.")] = None,
    label: Annotated[Many, Option(help="A column of people's labels.")] = None,
    judge: Annotated[Many, Option(help="A column of a judge's verdicts.")] = None,
    ignore: Annotated[Many, Option(help="A column to leave unused.")] = None,
    criterion: Annotated[Many, Option(help="What grades a thing of its own.")] = None,
    yes_fails: Annotated[Many, Option(help="A column in which yes, true or 1 is a fail.")] = None,
    value: Annotated[Many, Option(help="THEIRS=OURS, such as ok=correct; ok= is none.")] = None,
    scale: Annotated[str | None, Option(help="The lowest and highest rating: 1,5.")] = None,
    classes: Annotated[bool, Option("--classes", help="Verdicts are classes.")] = False,
    pass_at: Annotated[str | None, Option(help="The lowest score that passes, or best.")] = None,
    repeated: Annotated[str | None, Option(help="last: later rows replace earlier ones.")] = None,
    records: Annotated[Many, Option(help="JMESPath to the rows.")] = None,
    kind: Annotated[str | None, Option("--format", help="Where the suffix does not tell.")] = None,
    encoding: Annotated[str, Option(help="Of a text file.")] = "utf-8",
    sheet: Annotated[str | None, Option(help="Of a workbook that has several.")] = None,
) -> None:
    """Write a short study of FILE, and ask about what its names and values leave in doubt."""
    from judgeaudit.commands.init.choices import Choices, Flag, UnsettledError
    from judgeaudit.commands.init.write import propose_study, write_study

    many = {"column": column, "label": label, "judge": judge, "ignore": ignore, "value": value}
    many |= {"criterion": criterion, "yes-fails": yes_fails, "records": records}
    single = {"scale": scale, "pass-at": pass_at, "repeated": repeated, "format": kind}
    single |= {"encoding": encoding, "sheet": sheet, "classes": "" if classes else None}
    many |= {name: [given] for name, given in single.items() if given is not None}
    choices = Choices(tuple(Flag(name, one) for name, given in many.items() for one in given or ()))
    can_ask = sys.stdin.isatty() and sys.stdout.isatty()
    while True:
        try:
            proposal = propose_study(output, file, choices)
            doubts = proposal.doubts
        except UnsettledError as error:
            if not can_ask:
                raise
            doubts = list(error.doubts)
        if not (doubts and can_ask):
            break
        choices = choices.also(_ask(doubts[0]))
    _show(proposal)
    write_study(output, proposal)
    judges = ", ".join(proposal.keys["judges"]) or "none yet"
    say(f"Wrote {output}: task {proposal.keys['task']}, judges {judges}.")
    for remark in proposal.remarks:
        say(f"  {remark}", "yellow")
    if doubts:
        say("It will not run until each SAY WHICH in it is settled, there or by a flag:", "yellow")
        say("\n".join({str(doubt.answers): str(doubt) for doubt in doubts}.values()), "yellow")
    say(f"Read it over, then: {command_line('run', output)}")


def _ask(doubt: "Doubt") -> list["Flag"]:
    from judgeaudit.commands.init.choices import BLANK, Flag

    say(doubt.question, "bold")
    for number, answer in enumerate(doubt.answers, 1):
        say(f"  {number}. {answer}")
    number = IntPrompt.ask("Which", choices=[str(n + 1) for n in range(len(doubt.answers))])
    return [
        Flag(flag.name, flag.value.removesuffix(BLANK) + prompt(safe(str(flag))))
        if flag.value.endswith(BLANK)
        else flag
        for flag in list(doubt.answers.values())[number - 1]
    ]


def _show(proposal: "Proposal") -> None:
    for used, title in ((True, "Taken for"), (False, "Left unused")):
        table = Table("Column", title, "Example", box=None, pad_edge=False)
        for reading in (reading for reading in proposal.readings if reading.used == used):
            table.add_row(*map(safe, reading[:3]))
        if table.rows:
            show_table(table)
            say()
