"""judgeaudit run"""

import importlib.util
from typing import Annotated

import typer

from judgeaudit.cli.arguments import Cores, Offline
from judgeaudit.cli.display import RunProgress, say, show_results
from judgeaudit.errors import InputError
from judgeaudit.paths import BUNDLED
from judgeaudit.report.results import Results
from judgeaudit.study.load import default_studies, load_studies
from judgeaudit.workflow.launch import is_dry_run, launch
from judgeaudit.workflow.workspace import Workspace


def run(
    context: typer.Context,
    studies: Annotated[
        list[str] | None, typer.Argument(help="Bundled names or YAML files.", show_default=False)
    ] = None,
    cores: Cores = None,
    offline: Offline = False,
    profile: Annotated[
        str | None, typer.Option(help="slurm, or a Snakemake profile's folder.")
    ] = None,
) -> None:
    """Bring results up to date, and print the leaderboard. Flags after -- go to Snakemake."""
    chosen = list(load_studies(studies or default_studies()).values())
    flags = context.obj or []
    if profile:
        if profile == "slurm" and not importlib.util.find_spec("snakemake_executor_plugin_slurm"):
            raise InputError("--profile slurm needs: pip install snakemake-executor-plugin-slurm")
        bundled = BUNDLED / "profiles" / profile
        flags = ["--profile", str(bundled) if profile == "slurm" else profile, *flags]
    progress = RunProgress()
    with progress.bars:
        printed = launch(chosen, cores, flags, offline, progress)
    if is_dry_run(flags):
        say(printed)
        return
    for study in chosen:
        # Flags such as --until stop short, and older results must not pass for this run's.
        if Workspace(study.name).read_stamp("publish"):
            show_results(Results(Workspace(study.name).results))
        else:
            say(f"{study.name}: stopped before the results were written.")
