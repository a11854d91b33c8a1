"""What a run replaces must be what an earlier run wrote, and never a file of the user's."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from judgeaudit.core.errors import InputError, listed
from judgeaudit.results.contents import SUITE_INDEX
from judgeaudit.workflow.workspace import OWNER

RESULTS_SIGNS = OWNER, SUITE_INDEX, "manifest.json", "*/manifest.json"
WORK_SIGNS = "stamps", "logs/fetch*.log"


def check_is_ours(folder: Path, replaced: Iterable[Path], signs: Iterable[str]) -> None:
    """A user's project may have had a folder of that name before. `signs` show that a run did."""
    if any(any(folder.glob(sign)) for sign in signs):
        return
    inside = (path for path in replaced if path.is_relative_to(folder))
    if taken := sorted(str(path.relative_to(folder)) for path in inside if path.exists()):
        raise InputError(
            f"{folder} holds {listed(taken)}, which no run put there, and which a run would "
            "replace. Move that folder, or rename the study, and run it again."
        )


def check_kept_apart(inputs: Mapping[str, Path], replaced: Iterable[Path]) -> None:
    places = {path.resolve(): path for path in replaced}
    for name, path in inputs.items():
        for place in filter(places.__contains__, (real := path.resolve(), *real.parents)):
            raise InputError(
                f"The study reads {name}, but a run replaces {places[place]}. Move the file "
                "elsewhere, and change its path in the study."
            )
