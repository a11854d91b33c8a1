"""The list of what a run put in a results folder, by which the next run spares the user's work."""

import contextlib
import itertools
import json
import os
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

from judgeaudit.core.files import keep_attributes
from judgeaudit.core.hashing import hash_file, hash_value
from judgeaudit.core.paths import NOTEBOOK_TEMPLATE
from judgeaudit.results.contents import NOTEBOOK

INVENTORY = ".written"
Inventory = dict[Path, str]
"""Each path with its mark, which is empty where edits are not looked for."""
_NOT_EDITED = {".parquet", ".js"}
"""Nobody edits the tables or the evidence by hand, and hashing them would take longest."""


def write_inventory(folder: Path) -> None:
    marks = {str(path.relative_to(folder)): _mark(path) for path in sorted(folder.rglob("*"))}
    (folder / INVENTORY).write_text(json.dumps(marks | {INVENTORY: ""}, indent=0), encoding="utf-8")


def read_inventory(folder: Path, ours: Collection[str]) -> Inventory:
    """A folder from an earlier release has none. Then `ours` say where its run wrote."""
    with contextlib.suppress(OSError, ValueError, AttributeError):
        marks = json.loads((folder / INVENTORY).read_bytes())
        return {folder / name: mark for name, mark in marks.items()}
    paths = [folder / INVENTORY]
    for path in (folder / name for name in ours):
        paths += [path.parent, path, *_presumed_in(path)]
    return {path: _mark(NOTEBOOK_TEMPLATE) if path.name == NOTEBOOK else "" for path in paths}


def _presumed_in(folder: Path) -> list[Path]:
    """All of it, but for figures, which the manifest names."""
    if folder.name == "figures":
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            drawn = json.loads(folder.with_name("manifest.json").read_bytes())["figures"]
            return [folder / f"{one['name']}.{end}" for one in drawn for end in ("svg", "pdf")]
    return list(folder.rglob("*"))


def carry_over(old: Path, new: Path, written: Inventory) -> Iterator[tuple[Path, Path]]:
    """Give `new` what the user has added to `old`, or edited there. Yields what got a new name."""
    for path in sorted(old.iterdir()):
        if path.name.startswith("._") and old / path.name[2:] in written:
            continue  # It is macOS's note on one of our files.
        target = new / path.name
        is_folder = path.is_dir() and not path.is_symlink()
        is_our_file = path in written and not is_folder
        if is_our_file and (not written[path] or written[path] == _mark(path)):
            continue
        # An edited file that the run no longer writes must not pass for one of its results either.
        if is_our_file or (os.path.lexists(target) and not (is_folder and target.is_dir())):
            target = _spare_name(path, new)
            yield path, target
        if not is_folder:
            _share(path, target)
            continue
        is_still_written = target.exists()
        target.mkdir(exist_ok=True)
        yield from carry_over(path, target, written)
        if path not in written:
            keep_attributes(path, target)
        elif not (is_still_written or any(target.iterdir())):
            target.rmdir()


def _spare_name(path: Path, new: Path) -> Path:
    names = (f"{path.stem}-kept-{number}{path.suffix}" for number in itertools.count(1))
    places = path.parent, new
    return new / next(n for n in names if not any(os.path.lexists(at / n) for at in places))


def _share(source: Path, target: Path) -> None:
    """A copy of a log would miss what is written to it next, and one of a large file is slow."""
    try:
        os.link(source, target, follow_symlinks=False)
    except OSError:  # Not every file system has hard links.
        shutil.copyfile(source, target, follow_symlinks=False)
        keep_attributes(source, target)


def _mark(path: Path) -> str:
    if path.suffix in _NOT_EDITED or not path.is_file():
        return ""
    if path.suffix == ".ipynb":
        # Merely running it changes only its outputs. Even a spoiled one may hold the user's work.
        with contextlib.suppress(ValueError, LookupError, TypeError):
            cells = json.loads(path.read_bytes())["cells"]
            return hash_value(list(filter(None, ("".join(c["source"]).strip() for c in cells))))
    return hash_file(path)
