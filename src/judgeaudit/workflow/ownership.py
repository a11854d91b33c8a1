"""What a run replaces must be what an earlier run wrote, and never a file of the user's."""

import contextlib
import itertools
import json
import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from judgeaudit.core.errors import InputError, listed
from judgeaudit.core.events import Event
from judgeaudit.core.paths import NOTEBOOK_TEMPLATE
from judgeaudit.results.contents import NOTEBOOK, SUITE_INDEX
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


def carry_over(old: Path, new: Path, ours: set[str]) -> None:
    """Give the new results folder what the user has added to the old one, or written in it."""
    skipped = {old / name for name in ours}
    shutil.copytree(
        old,
        new,
        symlinks=True,
        ignore=lambda folder, names: [name for name in names if Path(folder, name) in skipped],
        copy_function=_share,
        dirs_exist_ok=True,
    )
    for inside in sorted(Path(name).parent for name in ours if Path(name).name == NOTEBOOK):
        if _is_edited(notebook := old / inside / NOTEBOOK):
            names = (inside / f"report-kept-{number}.ipynb" for number in itertools.count(1))
            kept = next(name for name in names if not os.path.lexists(new / name))
            shutil.copy2(notebook, new / kept)
            Event("noted", old.name, message=f"the earlier notebook is kept as {kept}").emit()
        with contextlib.suppress(OSError):  # It is empty where a study has left its suite.
            (new / inside).rmdir()


def _share(source: str, target: str) -> None:
    """A copy of a log would miss what is written to it next, and one of a large file is slow."""
    try:
        os.link(source, target)
    except OSError:  # Not every file system has hard links.
        shutil.copy2(source, target)


def _is_edited(notebook: Path) -> bool:
    """Merely running it changes only its outputs."""
    try:
        return notebook.is_file() and _sources(notebook) != _sources(NOTEBOOK_TEMPLATE)
    except (ValueError, LookupError, TypeError):  # Even a spoiled one may hold the user's work.
        return True


def _sources(notebook: Path) -> list[str]:
    cells = json.loads(notebook.read_bytes())["cells"]
    return list(filter(None, ("".join(cell["source"]).strip() for cell in cells)))
