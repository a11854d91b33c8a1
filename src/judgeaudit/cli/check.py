"""judgeaudit check"""

from pathlib import Path
from typing import Annotated

import typer

from judgeaudit.cli.arguments import Cores, Offline, StudyName
from judgeaudit.cli.display import heading, say, show_list, show_report_table
from judgeaudit.cli.progress import RunProgress
from judgeaudit.commands.outputs import prepare_output
from judgeaudit.report import gate
from judgeaudit.study.load import load_study

_FRESH = "Also ask N of each live judge's trials anew, and fail if the judge has changed."
_AGAINST = "Also fail where a gated number is clearly worse than in this results folder."


def check(
    study: StudyName,
    fresh: Annotated[int | None, typer.Option(min=1, metavar="N", help=_FRESH)] = None,
    against: Annotated[Path | None, typer.Option(metavar="RESULTS", help=_AGAINST)] = None,
    markdown: Annotated[Path | None, typer.Option(help="Also write the Markdown here.")] = None,
    offline: Offline = False,
    cores: Cores = None,
) -> None:
    """Run the study, and hold it to its gate. Exits 0 (pass), 1 (fail) or 3 (inconclusive)."""
    from judgeaudit.commands import check as command

    loaded = load_study(study)
    markdown = markdown and prepare_output(markdown, loaded)
    with RunProgress() as progress:
        options = command.Options(cores, offline, fresh or 0, against)
        decisions, results = command.check(loaded, options, progress)
    for _, table in decisions:
        heading(table.title)
        show_report_table(table)
        say(table.caption, "dim")
    show_list("Warnings", results.warnings, None)
    if markdown:
        text = gate.in_markdown(loaded.name, decisions, results.warnings)
        markdown.write_text(text, encoding="utf-8")
    if markdown or not (fresh or against):
        path = markdown or results.folder / "gate.md"
        say(f"\nMarkdown for a pull request: {path}")
    raise typer.Exit(gate.EXIT_STATUS[gate.worst(decision.outcome for decision in decisions)])
