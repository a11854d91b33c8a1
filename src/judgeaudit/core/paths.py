"""Where the workflow's own files are, in a wheel or in a checkout, and where a user's are."""

import os
import shlex
import sys
from pathlib import Path

from judgeaudit.core.errors import InputError

PACKAGE = Path(__file__).resolve().parents[1]
BUNDLED = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
STUDIES = BUNDLED / "config" / "studies"
PROMPTS = BUNDLED / "config" / "prompts"
REFERENCE = BUNDLED / "results" / "reference"
NOTEBOOK_TEMPLATE = BUNDLED / "notebooks" / "report.ipynb"
PROVIDERS = BUNDLED / "config" / "providers"
FORMATS = BUNDLED / "config" / "formats"


def with_home(written: str | Path) -> Path:
    """Path.expanduser would raise on a name such as ~old.csv, where there is no such user."""
    return Path(os.path.expanduser(written))  # noqa: PTH111


def command_line(command: str, path: str | Path, *more: str) -> str:
    """To paste into a shell, whatever the path is called."""
    operand = "./" * str(path).startswith("-") + str(path)
    return f"judgeaudit {command} {shlex.join([operand, *more])}"


def check_spelling(path: Path) -> None:
    """An old archive can unpack to such names. Neither Arrow nor Snakemake can hold one."""
    if (shown := os.fsencode(path).decode(sys.getfilesystemencoding(), "replace")) != str(path):
        raise InputError(f"The name {shown} is not UTF-8 text. Rename the part that has \ufffd.")
