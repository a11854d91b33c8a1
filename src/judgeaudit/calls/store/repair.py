"""Saving what can be read of a damaged store."""

import contextlib
import os
import shutil
import sqlite3
import tempfile
import uuid
from collections.abc import Iterator
from pathlib import Path

from judgeaudit.calls.store import database
from judgeaudit.calls.store.calls import alone, files_in, merge, repair_note
from judgeaudit.calls.store.database import Call
from judgeaudit.core.files import visible
from judgeaudit.core.hashing import hash_file

# From SQLite's file format.
_PAGE_COUNT, _TABLE_LEAF = slice(28, 32), b"\x0d"
_ROWS = "SELECT key, time, reply, request FROM calls"


def repair(cache: Path) -> dict[Path, int]:
    """How many calls were saved from each damaged file. It stays as it is, and is read no more."""
    folder, saved = cache / "calls", {}
    if not folder.is_dir():
        return {}
    with alone(folder):
        for index in filter(_is_damaged, visible(cache, "archives/*.sqlite")):
            index.unlink()  # It is made again from its archive.
        # All are checked first, since one that cannot be read stops the repair.
        for path in list(filter(_is_damaged, files_in(folder))):
            new = folder / f"writer-{uuid.uuid4().hex}.sqlite"
            database.create(new, _readable_calls(path))
            with contextlib.closing(database.connect(new)) as connection:
                (saved[path],) = connection.execute("SELECT count(*) FROM calls").fetchone()
            repair_note(path).write_text(hash_file(path))
    merge(cache)
    return saved


def _is_damaged(path: Path) -> bool:
    try:
        with contextlib.closing(database.connect(path)) as connection:
            database.check(path, connection)
            return not all(Call(*row).is_whole for row in connection.execute(_ROWS))
    except (database.Damaged, sqlite3.Error, UnicodeError):
        return True


def _readable_calls(path: Path) -> Iterator[Call]:
    """A copy gets a sound first page, and then each page of rows is read as a table of its own."""
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        copy, empty = Path(scratch, "copy"), Path(scratch, "empty")
        database.create(empty)
        with contextlib.closing(sqlite3.connect(empty)) as connection:
            connection.execute("DROP INDEX calls_by_key")
            (size,) = connection.execute("PRAGMA page_size").fetchone()
        first_page = bytearray(empty.read_bytes()[:size])
        first_page[_PAGE_COUNT] = bytes(4)
        pages = -(-shutil.copyfile(path, copy).stat().st_size // size)
        os.truncate(copy, pages * size)
        with copy.open("r+b", buffering=0) as file:
            file.write(first_page)
            for page in range(2, pages + 1):
                if os.pread(file.fileno(), 1, (page - 1) * size) == _TABLE_LEAF:
                    yield from _calls_on(copy, page)
                    os.pwrite(file.fileno(), first_page, 0)


def _calls_on(copy: Path, page: int) -> Iterator[Call]:
    with contextlib.closing(sqlite3.connect(copy)) as connection, _skipping_damage():
        connection.executescript(
            "PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; PRAGMA writable_schema = ON;"
            f"UPDATE sqlite_master SET rootpage = {page}; PRAGMA writable_schema = RESET;"
        )
        for number in connection.execute("SELECT rowid FROM calls").fetchall():
            with _skipping_damage():
                for row in connection.execute(f"{_ROWS} WHERE rowid = ?", number).fetchall():
                    yield from [Call(*row)] * Call(*row).is_whole


def _skipping_damage() -> contextlib.suppress:
    return contextlib.suppress(sqlite3.Error, UnicodeError)
