"""judgeaudit check"""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from judgeaudit.cli.arguments import Cores, Offline, StudyName
from judgeaudit.cli.display import say, show_report_table
from judgeaudit.cli.progress import RunProgress
from judgeaudit.commands import run
from judgeaudit.report import gate
from judgeaudit.study.load import load_study
from judgeaudit.workflow.workspace import Workspace


def check(
    study: StudyName,
    markdown: Annotated[Path | None, typer.Option(help="Also write the Markdown here.")] = None,
    offline: Offline = False,
    cores: Cores = None,
) -> None:
    """Run the study, and hold it to its gate. Exits 0 (pass), 1 (fail) or 3 (inconclusive)."""
    loaded = load_study(study)
    with RunProgress() as progress:
        checks = run.check(loaded, cores, offline, progress)
    folder = Workspace(loaded.name).results
    show_report_table(gate.gate_table(checks))
    if markdown:
        shutil.copyfile(folder / "gate.md", markdown)
    say(f"\nMarkdown for a pull request: {markdown or folder / 'gate.md'}")
    raise typer.Exit(gate.EXIT_STATUS[gate.outcome_of(checks)])
