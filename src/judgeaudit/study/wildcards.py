"""Paths that stand for many files: `runs/{system}/*.json`."""

import glob
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from judgeaudit.core import limits
from judgeaudit.core.errors import InputError
from judgeaudit.core.paths import with_home

_WILDCARD = re.compile(r"\{([^\W\d][\w \-]*)\}|\*")
_MOST = 8


def has_wildcards(written: str) -> bool:
    return bool(_WILDCARD.search(written))


def names_in(written: str) -> list[str]:
    return list(dict.fromkeys(filter(None, _WILDCARD.findall(written))))


def on_disk(written: str, folder: Path) -> Iterator[str]:
    """The files that may fit. As in a shell, a wildcard does not find hidden ones."""
    # The names keep their ~, so that results hold no path of one machine.
    first, slash, _ = written.partition("/")
    home = first + slash if with_home(first) != Path(first) else ""
    root = folder / with_home(home)
    pattern = "*".join(map(glob.escape, _WILDCARD.split(written.removeprefix(home))[::2]))
    return (home + name for name in glob.iglob(pattern, root_dir=root) if (root / name).is_file())  # noqa: PTH207


def for_parts(written: str, path: Path) -> str:
    """What fits the files of a folder, as Spark, DuckDB and others write one table."""
    levels = (path.glob("/".join(["[!._]*"] * depth)) for depth in range(1, _MOST))
    files = next(filter(None, ([*filter(Path.is_file, level)] for level in levels)), [])
    largest = max(files, key=lambda file: file.stat().st_size, default=path / path.name)
    folders = [re.sub(r"(.+?)=.*", r"\1={\1}", name) for name in largest.relative_to(path).parts]
    return "/".join([written.rstrip("/"), *folders[:-1], f"{{part}}{largest.suffix or '.csv'}"])


def bounded(written: str, names: Iterable[str]) -> list[str]:
    found = list(islice(names, limits.WILDCARD_FILES + 1))
    if len(found) > limits.WILDCARD_FILES:
        raise InputError(
            f"{written!r} fits over the limit of {limits.WILDCARD_FILES:,} files. Narrow it, or "
            "join the files into fewer."
        )
    return sorted(found)


def matching(written: str, names: Iterable[str]) -> dict[str, dict[str, str]]:
    """The names that fit, each with what its named wildcards stand for."""
    pieces = _WILDCARD.split(written)
    if len(pieces) // 2 > _MOST:
        raise InputError(f"{written!r} has over the limit of {_MOST} wildcards.")
    longest, shortest = _pattern(pieces, "+"), _pattern(pieces, "+?")
    columns = names_in(written)
    found = {}
    for name in bounded(written, filter(longest.fullmatch, names)):
        one, other = (p.fullmatch(name).groups() for p in (longest, shortest))  # type: ignore[union-attr]
        if one != other:
            raise InputError(
                f"{name} fits {written!r} in two ways: {', '.join(columns)} could be {list(one)} "
                f"or {list(other)}. Spell out more of the path, or rename the file."
            )
        found[name] = dict(zip(columns, one, strict=True))
    return found


def _pattern(pieces: list[str], repeat: str) -> re.Pattern[str]:
    """`pieces` are texts, with a wildcard's name (None for *) between each two."""
    seen: list[str] = []
    pattern = re.escape(pieces[0])
    for name, text in zip(pieces[1::2], pieces[2::2], strict=True):
        if name is None:
            pattern += f"[^/]{repeat.replace('+', '*')}"
        elif name in seen:
            pattern += f"(?:\\{seen.index(name) + 1})"
        else:
            seen.append(name)
            pattern += f"([^/]{repeat})"
        pattern += re.escape(text)
    return re.compile(pattern)
