"""judgeaudit verify and bundle"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from judgeaudit.cli.arguments import AsJson, StudyName
from judgeaudit.cli.display import print_json, say
from judgeaudit.commands.outputs import prepare_output
from judgeaudit.core.errors import InputError
from judgeaudit.core.paths import command_line
from judgeaudit.study.load import load_study
from judgeaudit.study.suites import suite_of
from judgeaudit.workflow.workspace import Workspace

_RUN_PYTHON = typer.Option("--run-python", help="Let a bundle's readers, probes and metrics run.")


def verify(
    target: Annotated[str, typer.Argument(metavar="STUDY|BUNDLE", help="A study, or a .zip.")],
    run_python: Annotated[bool, _RUN_PYTHON] = False,
    as_json: AsJson = False,
) -> None:
    """Regenerate offline in a scratch folder, and compare with the results on record."""
    from judgeaudit.commands import verify as verifying
    from judgeaudit.commands.bundle import verify_bundle

    if target.casefold().endswith(".zip"):
        if not Path(target).is_file():
            raise InputError(f"The bundle {target} does not exist.")
        found = verify_bundle(Path(target), run_python)
    elif suite := suite_of(target):
        found = verifying.verify_suite(suite)
    else:
        study = load_study(target)
        work = Workspace.of(study)
        found = verifying.verify(study, work, verifying.results_on_record(study, work))
    if as_json:
        print_json(asdict(found))
    elif found.problems:
        first = f"The first stage that differs is {found.first_stage}."
        say(f"Not verified against {found.against}. {first}", "red")
        say("\n".join(f"  {line}" for line in found.problems + found.notes))
    else:
        say(f"Verified: all {found.cells:,} cells regenerate as in {found.against}.", "green")
    raise typer.Exit(1 if found.problems else 0)


def bundle(
    study: StudyName,
    output: Annotated[Path | None, typer.Argument(help="By default STUDY.zip.")] = None,
) -> None:
    """Write one zip file from which anyone can regenerate the study, with no key."""
    from judgeaudit.commands.bundle import write_bundle

    loaded = load_study(study)
    output = output or Path(f"{loaded.name}.zip")
    if output.suffix.casefold() != ".zip":
        raise InputError(f"{output}: a bundle's name must end in .zip.")
    output = prepare_output(output, loaded)
    write_bundle(loaded, Workspace.of(loaded), output)
    size = output.stat().st_size / 1e6
    say(f"Wrote {output} ({size:,.1f} MB). Check it with: {command_line('verify', output)}")
