"""Listing, copying and replacing files, on drives that allow less than a local disk does."""

import contextlib
import shutil
import time
import uuid
from collections.abc import Collection, Iterator
from pathlib import Path

_ABANDONED_SECONDS = 24 * 3600


def visible(folder: Path, pattern: str) -> list[Path]:
    """Those that fit, sorted. On a foreign disk or in a tar file, macOS puts ._NAME beside NAME."""
    return sorted(path for path in folder.glob(pattern) if not path.name.startswith("."))


def copy_visible(folder: Path, target: Path, without: Collection[str] = ()) -> None:
    """`copytree` also sets dates and modes, which a share may forbid, and goes on past errors."""
    target.mkdir(parents=True)
    for path in folder.iterdir():  # A glob would take a folder that is gone for an empty one.
        if path.name.startswith(".") or path.name in without:
            continue
        if path.is_dir():
            copy_visible(path, target / path.name, without)
        else:
            shutil.copyfile(path, target / path.name)


def keep_attributes(source: Path, target: Path) -> None:
    """Its dates and mode, where the drive lets them be set."""
    with contextlib.suppress(OSError):
        shutil.copystat(source, target, follow_symlinks=False)


@contextlib.contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Gives an empty file, which takes the place of `path` only once it has been filled."""
    path.parent.mkdir(parents=True, exist_ok=True)
    for other in path.parent.glob(f".{'[0-9a-f]' * 32}.partial"):  # A killed process leaves one.
        with contextlib.suppress(OSError):
            if time.time() - other.stat().st_mtime > _ABANDONED_SECONDS:
                other.unlink()
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    partial.touch()  # With the user's umask. SQLite would keep the group from writing.
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
