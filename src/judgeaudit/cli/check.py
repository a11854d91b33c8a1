"""judgeaudit check"""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from judgeaudit.cli.arguments import Cores, Offline, StudyName
from judgeaudit.cli.display import RunProgress, say, show_board
from judgeaudit.errors import InputError
from judgeaudit.report import gate
from judgeaudit.report.results import Results
from judgeaudit.study.load import load_study
from judgeaudit.workflow.launch import launch
from judgeaudit.workflow.workspace import Workspace


def check(
    study: StudyName,
    markdown: Annotated[Path | None, typer.Option(help="Also write the Markdown here.")] = None,
    offline: Offline = False,
    cores: Cores = None,
) -> None:
    """Run the study, and hold it to its gate. Exits 0 (pass), 1 (fail) or 3 (inconclusive)."""
    loaded = load_study(study)
    if not (loaded.config.gate and loaded.config.gate.bounds):
        raise InputError(f"{study} has no gate. Add one, such as gate: {{accuracy: {{min: 0.8}}}}.")
    progress = RunProgress()
    with progress.bars:
        launch([loaded], cores, (), offline, progress)
    folder = Workspace(loaded.name).results
    checks = gate.checks_of(Results(folder))
    show_board(gate.gate_board(checks))
    if markdown:
        shutil.copyfile(folder / "gate.md", markdown)
    say(f"\nMarkdown for a pull request: {markdown or folder / 'gate.md'}")
    raise typer.Exit(gate.EXIT_STATUS[gate.outcome_of(checks)])
