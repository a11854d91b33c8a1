"""What `run` passes to Snakemake, and says when that has finished."""

import importlib.util
import os
import re
from collections.abc import Sequence

from judgeaudit.core.errors import InputError
from judgeaudit.core.paths import BUNDLED, command_line
from judgeaudit.report.answer import answer_of
from judgeaudit.results.folder import Results
from judgeaudit.study.load import Study
from judgeaudit.workflow.workspace import Workspace

_ONLY_PRINTS = re.compile(r"-[pqkFf]*[nSl][pqkFf]*|--(dry.*|\w*dag|\w+graph|.*summary|lint|list.*)")


def only_prints(flags: Sequence[str]) -> bool:
    """Whether the flags ask Snakemake to print something, and to run nothing."""
    return any(map(_ONLY_PRINTS.fullmatch, flags))


def profile_flags(profile: str) -> list[str]:
    if profile != "slurm":
        return ["--profile", profile] if profile else []
    if not importlib.util.find_spec("snakemake_executor_plugin_slurm"):
        raise InputError("--profile slurm needs: pip install snakemake-executor-plugin-slurm")
    return ["--profile", str(BUNDLED / "profiles" / profile)]


def next_command(study: Study) -> str:
    """What a user who has just run a study would most likely want."""
    results = Results(Workspace(study.name).results)
    name = study.name if study.is_bundled else os.path.relpath(study.path)
    best = answer_of(results).best
    if best and any(view.has_labels for view in results.views()):
        return command_line("errors", name, "--judge", best["judge"])
    return command_line("explain", name, best["cell"] if best else next(iter(results.cells), ""))
