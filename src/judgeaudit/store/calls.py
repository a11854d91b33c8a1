"""A folder of SQLite files, one per writer, read as a union.

Where a key has several replies, that of an archive named by the study wins, and then the oldest.
"""

import contextlib
import fcntl
import json
import sqlite3
import uuid
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

from judgeaudit.errors import JudgeauditError
from judgeaudit.hashing import hash_file
from judgeaudit.store import database
from judgeaudit.store.archive import read_archive
from judgeaudit.store.database import Call
from judgeaudit.store.reply import Reply
from judgeaudit.study.load import Study

MERGED = "calls.sqlite"


class CallStore:
    def __init__(self, cache: Path, archives: Sequence[Path] = ()) -> None:
        self.folder = cache / "calls"
        self.folder.mkdir(parents=True, exist_ok=True)
        indexes = [_index_of(archive, cache) for archive in archives]
        self._archives = [{index: _settled(index)} for index in indexes]
        self._files: dict[Path, sqlite3.Connection] = {}
        self._writer: sqlite3.Connection | None = None
        # Everyone who has the store open shares this lock; merging needs it alone.
        self._lock = (self.folder / ".lock").open("a+")
        fcntl.flock(self._lock, fcntl.LOCK_SH)
        self.refresh()

    @classmethod
    def of(cls, study: Study, cache: Path) -> Self:
        return cls(cache, [study.file(archive) for archive in study.config.archives])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        readers = [c for files in (*self._archives, self._files) for c in files.values()]
        for connection in filter(None, [*readers, self._writer]):
            connection.close()
        self._lock.close()

    def refresh(self) -> None:
        """See the files that writers have started since."""
        for path in sorted(self.folder.glob("*.sqlite")):
            if path not in self._files:
                self._files[path] = (
                    _settled(path) if path.name == MERGED else database.connect(path)
                )

    def _winner(self, columns: str, key: str) -> Any:
        query = f"SELECT time, {columns} FROM calls WHERE key = ?"
        for files in (*self._archives, self._files):
            found = []
            for path, connection in files.items():
                try:
                    found += connection.execute(query, (key,)).fetchall()
                except sqlite3.Error as error:
                    raise database.damaged(path, error) from error
            if found:
                return min(found)
        return None

    def reply(self, key: str) -> Reply | None:
        found = self._winner("reply", key)
        return Reply(**json.loads(found[1])) if found else None

    def call(self, key: str) -> Call | None:
        found = self._winner("reply, request", key)
        return Call(key, found[0], found[1], zlib.decompress(found[2]).decode()) if found else None

    def keys(self) -> list[str]:
        """Of the calls in the folder, sorted."""
        rows = (c.execute("SELECT key FROM calls") for c in self._files.values())
        return sorted({key for keys in rows for (key,) in keys})

    def add(self, calls: Iterable[Call]) -> None:
        """Commit calls to this writer's own file, all or none."""
        first = self._writer is None
        try:
            if self._writer is None:
                path = self.folder / f"writer-{uuid.uuid4().hex}.sqlite"
                database.create(path)
                self._writer = database.connect(path)
                self._writer.execute("PRAGMA journal_mode = TRUNCATE")
            database.insert(self._writer, calls)
            # Only now: a look-up in this file would wait on a long first commit, such as an import.
            if first:
                self.refresh()
        except (sqlite3.Error, OSError) as error:
            raise JudgeauditError(
                f"Cannot write to the call store {self.folder}: {error}. Is the disk full? "
                "What was stored is safe: free some space, and run the same command."
            ) from error


def _settled(path: Path) -> sqlite3.Connection:
    """Nobody writes this file while the store is open, so one read lock serves every look-up."""
    connection = database.connect(path)
    connection.execute("BEGIN")
    return connection


def _index_of(archive: Path, cache: Path) -> Path:
    """An archive, unpacked once into a file that can be searched."""
    index = cache / "archives" / f"{hash_file(archive)}.sqlite"
    if not index.exists():
        database.create(index, read_archive(archive))
    return index


def _journal(path: Path) -> Path:
    return path.with_name(f"{path.name}-journal")


def merge(cache: Path) -> None:
    """Fold the writers' files into one, unless someone has the store open."""
    folder = cache / "calls"
    # Merging is only tidying: on a full disk, the files stay as they are.
    with contextlib.suppress(OSError, sqlite3.Error), _alone(folder):
        for path in sorted(folder.glob("writer-*.sqlite")):
            database.connect(path).close()
            _journal(path).unlink(missing_ok=True)
            if not (folder / MERGED).exists():
                path.rename(folder / MERGED)
                continue
            with contextlib.closing(database.connect(folder / MERGED)) as merged, merged:
                merged.execute("ATTACH ? AS writer", (str(path.absolute()),))
                merged.execute("INSERT OR IGNORE INTO calls SELECT * FROM writer.calls")
            path.unlink()


@contextlib.contextmanager
def _alone(folder: Path) -> Iterator[None]:
    with (folder / ".lock").open("a+") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
