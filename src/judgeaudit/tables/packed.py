"""Compressed files, which are known by their last suffix."""

import bz2
import contextlib
import gzip
import lzma
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

import pyarrow

from judgeaudit.core import limits
from judgeaudit.core.errors import InputError

_DAMAGED = (OSError, EOFError, RuntimeError, lzma.LZMAError, zlib.error, zipfile.BadZipFile)


def _only_member(path: Path) -> zipfile.ZipInfo:
    with zipfile.ZipFile(path) as archive:
        files = [entry for entry in archive.infolist() if not entry.is_dir()]
    # macOS adds a hidden file for each one that it packs.
    files = [entry for entry in files if not Path(entry.filename).name.startswith(".")]
    if len(files) != 1:
        raise zipfile.BadZipFile(f"it holds {len(files):,} files, and only one can be read")
    return files[0]


def _open_member(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        return archive.open(_only_member(path))


_OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda path: pyarrow.input_stream(path, "zstd"),
    ".zip": _open_member,
}


def check_unpacked(size: int, shown: str) -> None:
    if size > limits.FILE_BYTES:
        raise InputError(f"{shown} unpacks to over {limits.FILE_BYTES:,} bytes. Split it.")


def _check_size(size: int, path: Path, shown: str) -> None:
    check_unpacked(size, shown)
    if size > max(limits.PACKED_FREE_BYTES, limits.PACKED_RATIO * path.stat().st_size):
        raise InputError(
            f"{shown} unpacks to over the limit of {limits.PACKED_RATIO} times its size. If that "
            "is as it should be, unpack it and name the result."
        )


@contextlib.contextmanager
def unpacked(path: Path, shown: str) -> Iterator[Path]:
    """The file itself or, if it is compressed, a temporary one with its content and suffix."""
    suffix = path.suffix.casefold()
    if suffix not in _OPENERS:
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        try:
            inner = _only_member(path).filename if suffix == ".zip" else path.stem
            plain = Path(folder, f"unpacked{Path(inner).suffix}")
            if plain.suffix.casefold() in (".tar", *_OPENERS):
                raise zipfile.BadZipFile("it holds another archive")
            with _OPENERS[suffix](path) as source, plain.open("wb") as target:
                while block := source.read(2**20):
                    _check_size(target.tell() + len(block), path, shown)
                    target.write(block)
        except _DAMAGED as error:
            problem = f"{shown} cannot be unpacked: {str(error).rstrip('.')}."
            raise InputError(f"{problem} Unpack it yourself, and name what it holds.") from error
        yield plain
