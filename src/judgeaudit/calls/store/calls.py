"""A folder of SQLite files, one per writer, read as a union.

Where a key has several replies, that of an archive named by the study wins, and then the oldest.
A new reply gets its time while its file is locked, so it cannot displace one that a run has used.
"""

import contextlib
import errno
import fcntl
import functools
import json
import os
import sqlite3
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

from judgeaudit.calls.store import database
from judgeaudit.calls.store.archive import read_archive
from judgeaudit.calls.store.database import Call
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.errors import JudgeauditError
from judgeaudit.core.files import visible
from judgeaudit.core.hashing import hash_file
from judgeaudit.study.load import Study


class CallStore:
    def __init__(self, cache: Path, archives: Sequence[Path] = ()) -> None:
        self.folder = cache / "calls"
        self._held = contextlib.ExitStack()
        self._archives = [self._index_of(archive, cache) for archive in archives]
        self._files: dict[Path, sqlite3.Connection] = {}
        self._writer: sqlite3.Connection | None = None
        self._own = self.folder / f"writer-{uuid.uuid4().hex}.sqlite"
        self.has_other_writers = False
        # Everyone who has the store open shares this lock; merging needs it alone.
        with contextlib.suppress(OSError):  # A store that cannot be written can still be read.
            self.folder.mkdir(parents=True, exist_ok=True)
            (self.folder / ".lock").touch()
        try:
            self._share_lock()
            self.refresh()
        except JudgeauditError:
            self.__exit__()
            raise

    def _share_lock(self) -> None:
        try:
            fcntl.flock(self._held.enter_context((self.folder / ".lock").open()), fcntl.LOCK_SH)
        except OSError as error:
            # SQLite would take this for another process's lock, and wait.
            if error.errno == errno.ENOLCK and files_in(self.folder):
                raise _unlockable(self.folder, error) from error

    def _index_of(self, archive: Path, cache: Path) -> dict[Path, sqlite3.Connection]:
        """An archive, unpacked once into a file that can be searched."""
        index = cache / "archives" / f"{hash_file(archive)}.sqlite"
        with contextlib.suppress(JudgeauditError):  # It is not there yet, or is damaged.
            return {index: _settled(index)}
        try:
            database.create(index, read_archive(archive))
        except (OSError, sqlite3.Error):
            index = Path(self._held.enter_context(tempfile.TemporaryDirectory()), index.name)
            database.create(index, read_archive(archive))
        return {index: _settled(index)}

    @classmethod
    def of(cls, study: Study, cache: Path) -> Self:
        return cls(cache, [study.file(archive) for archive in study.config.archives])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        readers = [c for files in (*self._archives, self._files) for c in files.values()]
        for connection in filter(None, [*readers, self._writer]):
            connection.close()
        self._held.close()

    def refresh(self) -> None:
        """See the files that other writers have started since."""
        for path in files_in(self.folder):
            if path not in self._files and path != self._own:
                is_written = path.name.startswith("writer-")
                self._files[path] = (database.connect if is_written else _settled)(path)
                self.has_other_writers |= is_written

    def _winners(self, columns: str, keys: list[str]) -> dict[str, tuple[Any, ...]]:
        """Each stored key's row: the key, the time and the columns."""
        winners: dict[str, tuple[Any, ...]] = {}
        for files in (*self._archives, self._files):
            rows = [r for p, c in files.items() for r in database.select(p, c, columns, keys)]
            found = {row[0]: row for row in rows}
            if len(found) < len(rows):
                found = {row[0]: row for row in sorted(rows, reverse=True)}
            winners = found | winners
        return winners

    def replies(self, keys: list[str]) -> dict[str, Reply]:
        """Those that are stored. Looking many up at once is several times quicker."""
        rows = self._winners("reply", keys)
        if rows and self.has_other_writers:
            # An older reply may have reached one file while the others were being read.
            self.refresh()
            rows = self._winners("reply", list(rows))
        return self._as_replies(rows)

    def _as_replies(self, rows: dict[str, tuple[Any, ...]]) -> dict[str, Reply]:
        try:
            fields = json.loads(f"[{','.join(row[2] for row in rows.values())}]")
            return {key: Reply(**given) for key, given in zip(rows, fields, strict=True)}
        except (ValueError, TypeError):
            self._name_the_damage(list(rows))
            raise

    def _name_the_damage(self, keys: list[str]) -> None:
        for files in (*self._archives, self._files):
            for path, connection in files.items():
                rows = database.select(path, connection, "reply, request", keys)
                if not all(Call(*row).is_whole for row in rows):
                    raise database.damaged(path, "a call in it is garbled")

    def reply(self, key: str) -> Reply | None:
        """As things stand. What goes into results comes from `replies`.

        It opens no new file, since two imports that each read the other's would deadlock.
        """
        return self._as_replies(self._winners("reply", [key])).get(key)

    def call(self, key: str) -> Call | None:
        row = self._winners("reply, request", [key]).get(key)
        if row and not Call(*row).is_whole:
            self._name_the_damage([key])
        return Call(*row) if row else None

    def requests(self, keys: list[str]) -> dict[str, bytes]:
        """As JSON, those that are stored and whole."""
        rows = self._winners("request", keys).items()
        return {key: text for key, row in rows if (text := database.whole_request(key, row[2]))}

    def keys(self) -> list[str]:
        """Of the calls in the folder, sorted."""
        rows = (database.query(p, c, "SELECT key FROM calls") for p, c in self._files.items())
        return sorted({key for keys in rows for (key,) in keys})

    def prepare_to_add(self) -> None:
        """Before paying. A damaged index could hide calls that were paid for already."""
        for files in (*self._archives, self._files):
            for path, connection in files.items():
                database.check(path, connection)
        self.add([])

    def add(self, calls: Iterable[Call]) -> None:
        """Commit calls to this writer's own file, all or none."""
        try:
            if self._writer is None:
                database.create(self._own)
                self._writer = database.connect(self._own)
                self._writer.execute(f"PRAGMA busy_timeout = {database.WAIT_SECONDS * 1000}")
                self._writer.execute("PRAGMA journal_mode = TRUNCATE")
            database.insert(self._writer, calls)
            # Only now, so that an import's look-ups do not find its own uncommitted calls.
            self._files[self._own] = self._writer
        except (sqlite3.Error, OSError) as error:
            raise JudgeauditError(
                f"Cannot write to the call store {self.folder}: {error}. Is the disk full, or "
                "the folder read-only? What was stored is safe: mend that, and run it again."
            ) from error


def _settled(path: Path) -> sqlite3.Connection:
    """Nobody writes this file while the store is open, so one read lock serves every look-up."""
    connection = database.connect(path)
    connection.execute(f"PRAGMA mmap_size = {2**27}")
    connection.execute("BEGIN")
    return connection


def files_in(folder: Path) -> list[Path]:
    return [path for path in visible(folder, "*.sqlite") if not is_retired(path)]


def repair_note(path: Path) -> Path:
    """It holds the hash of a damaged file whose readable calls are now in another."""
    return path.with_name(f"{path.name}.repaired")


def is_retired(path: Path) -> bool:
    """A sound copy that is put in its place is read again."""
    if not (repair_note(path).exists() and path.exists()):
        return False
    return repair_note(path).read_text() == _hash_as_of(path, path.stat().st_ctime_ns)


@functools.cache
def _hash_as_of(path: Path, changed: int) -> str:
    return hash_file(path)


def _journal(path: Path) -> Path:
    return path.with_name(f"{path.name}-journal")


def _can_take_calls(path: Path) -> bool:
    """In a shared folder it may be another user's."""
    return not path.exists() or (os.access(path, os.W_OK) and not is_retired(path))


def merge(cache: Path) -> None:
    """Fold the writers' files into one, unless someone has the store open."""
    folder = cache / "calls"
    # Merging is only tidying: on a full disk, the files stay as they are.
    with contextlib.suppress(OSError, sqlite3.Error, JudgeauditError), alone(folder):
        names = ("calls.sqlite", *(f"calls-{n}.sqlite" for n in range(2, 100)))
        target = next(filter(_can_take_calls, map(folder.joinpath, names)))
        for path in (path for path in files_in(folder) if path.name.startswith("writer-")):
            database.connect(path).close()
            _journal(path).unlink(missing_ok=True)
            if not target.exists():
                path.rename(target)
                continue
            with contextlib.closing(database.connect(target)) as merged, merged:
                merged.execute("ATTACH ? AS writer", (str(path.absolute()),))
                merged.execute("INSERT OR IGNORE INTO calls SELECT * FROM writer.calls")
            path.unlink()


@contextlib.contextmanager
def alone(folder: Path) -> Iterator[None]:
    with (folder / ".lock").open("a+") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise JudgeauditError(f"A run is using {folder}. Wait until it ends.") from None
        except OSError as error:
            raise _unlockable(folder, error) from error
        yield


def _unlockable(folder: Path, error: OSError) -> JudgeauditError:
    return JudgeauditError(
        f"Files cannot be locked in {folder} ({error.strerror}). Move the cache to another drive."
    )
