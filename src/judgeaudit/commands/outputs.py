"""A file that the user has asked a command to write."""

import contextlib
from collections.abc import Collection
from pathlib import Path

from judgeaudit.core.errors import InputError
from judgeaudit.core.paths import with_home
from judgeaudit.fingerprints.dependencies import input_files
from judgeaudit.study.load import Study
from judgeaudit.workflow.workspace import check_writable

_REMEDY = "Choose another name."


def prepare_output(given: Path, study: Study, renewable: Collection[str] = ()) -> Path:
    """Makes its folder. Of the files that the study reads, it may replace only the `renewable`."""
    path, inputs = with_home(given), [study.path]
    if path.is_dir():
        raise InputError(f"{given} is a folder. Name a file in it.")
    if path.is_file():
        with contextlib.suppress(InputError):  # Results can be read after their inputs have gone.
            for _, name, file in input_files(study):
                inputs += [file] * (name not in renewable)
        if any(map(path.samefile, inputs)):
            raise InputError(f"{given} is one of the study's own files. {_REMEDY}")
    check_writable(path, _REMEDY)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
