"""A folder of SQLite files, one per writer, read as a union.

Where a key has several replies, that of an archive named by the study wins, and then the oldest.
"""

import contextlib
import fcntl
import json
import sqlite3
import uuid
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

from judgeaudit.calls.store import database
from judgeaudit.calls.store.archive import read_archive
from judgeaudit.calls.store.database import Call
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.errors import JudgeauditError
from judgeaudit.core.hashing import hash_file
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
        self._own = self.folder / f"writer-{uuid.uuid4().hex}.sqlite"
        self._own_reader: sqlite3.Connection | None = None
        self._added: set[int] = set()
        self.has_other_writers = False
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
        for connection in filter(None, [*readers, self._own_reader, self._writer]):
            connection.close()
        self._lock.close()

    def refresh(self) -> None:
        """See the files that other writers have started since."""
        for path in sorted(self.folder.glob("*.sqlite")):
            if path not in self._files and path != self._own:
                self._files[path] = (_settled if path.name == MERGED else database.connect)(path)
                self.has_other_writers |= path.name != MERGED

    def _winners(self, columns: str, keys: list[str]) -> dict[str, tuple[Any, ...]]:
        """Each stored key's row: the key, the time and the columns."""
        winners: dict[str, tuple[Any, ...]] = {}
        for files in (*self._archives, self._files):
            rows = [r for p, c in files.items() for r in database.select(p, c, columns, keys)]
            if files is self._files and self._own_reader:
                # Only for what it holds, since a look-up there waits for the commit under way.
                added = [key for key in keys if hash(key) in self._added]
                rows += database.select(self._own, self._own_reader, columns, added)
            found = {row[0]: row for row in rows}
            if len(found) < len(rows):
                found = {row[0]: row for row in sorted(rows, reverse=True)}
            winners = found | winners
        return winners

    def replies(self, keys: list[str]) -> dict[str, Reply]:
        """Those that are stored. Looking many up at once is several times quicker."""
        rows = self._winners("reply", keys)
        fields = json.loads(f"[{','.join(row[2] for row in rows.values())}]")
        return {key: Reply(**given) for key, given in zip(rows, fields, strict=True)}

    def reply(self, key: str) -> Reply | None:
        return self.replies([key]).get(key)

    def call(self, key: str) -> Call | None:
        row = self._winners("reply, request", [key]).get(key)
        return Call(*row) if row else None

    def keys(self) -> list[str]:
        """Of the calls that were in the folder already, sorted."""
        rows = (c.execute("SELECT key FROM calls") for c in self._files.values())
        return sorted({key for keys in rows for (key,) in keys})

    def add(self, calls: Iterable[Call]) -> None:
        """Commit calls to this writer's own file, all or none. Another thread may look up."""
        try:
            if self._writer is None:
                database.create(self._own)
                self._writer = database.connect(self._own)
                self._writer.execute("PRAGMA journal_mode = TRUNCATE")
                self._own_reader = database.connect(self._own)
            self._added.update(map(hash, database.insert(self._writer, calls)))
        except (sqlite3.Error, OSError) as error:
            raise JudgeauditError(
                f"Cannot write to the call store {self.folder}: {error}. Is the disk full? "
                "What was stored is safe: free some space, and run the same command."
            ) from error


def _settled(path: Path) -> sqlite3.Connection:
    """Nobody writes this file while the store is open, so one read lock serves every look-up."""
    connection = database.connect(path)
    connection.execute(f"PRAGMA mmap_size = {2**27}")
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
