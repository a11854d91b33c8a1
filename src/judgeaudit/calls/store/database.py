"""One SQLite file of calls.

It keeps a rollback journal and syncs each commit. Write-ahead logging is quicker, but unsafe on
network file systems.
"""

import contextlib
import hashlib
import itertools
import json
import sqlite3
import time
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, Self

from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.errors import JudgeauditError
from judgeaudit.core.files import written_whole

SCHEMA_VERSION = 1
WAIT_SECONDS = 120
"""For another process's lock."""
_POLL_SECONDS = 0.001
"""SQLite itself would try every 100 ms, and so miss the gaps between a busy writer's commits."""
_MOST_VALUES = 996
"""In one statement: older SQLite takes 999, and a call has four."""
_OBSTACLES: dict[str | tuple[str, ...], str] = {
    "SQLITE_CANTOPEN": "it cannot be opened. Check that you may read it.",
    "SQLITE_READONLY_ROLLBACK": (
        "a run was killed while it wrote there, and you may not write to the file to undo that. "
        "Ask its owner to run `judgeaudit cache stats` once, which does."
    ),
    ("SQLITE_IOERR_LOCK", "SQLITE_IOERR_RDLOCK", "SQLITE_PERM"): (
        "its drive has no file locks. Move the cache to one that has."
    ),
}
"""By SQLite's names for them, the errors that a sound file can give."""
_SCHEMA = f"""
CREATE TABLE calls (
    key TEXT NOT NULL, time TEXT NOT NULL, reply TEXT NOT NULL, request BLOB NOT NULL
);
CREATE UNIQUE INDEX calls_by_key ON calls (key, time);
PRAGMA user_version = {SCHEMA_VERSION};
"""


class Damaged(JudgeauditError):
    """Unlike a file that is only locked, forbidden or of a later format, it needs repair."""


class Call(NamedTuple):
    key: str
    time: str
    reply: str
    """JSON."""
    packed_request: bytes

    @classmethod
    def of(cls, key: str, time: str, reply: str, request: str) -> Self:
        return cls(key, time, reply, zlib.compress(request.encode(), 1))

    @property
    def request(self) -> str:
        """JSON, whose SHA-256 is the key."""
        return zlib.decompress(self.packed_request).decode()

    @property
    def is_whole(self) -> bool:
        try:
            Reply(**json.loads(self.reply))
        except (ValueError, TypeError):
            return False
        return whole_request(self.key, self.packed_request) is not None


def whole_request(key: str, packed: bytes) -> bytes | None:
    try:
        request = zlib.decompress(packed)
    except (TypeError, zlib.error):
        return None
    return request if hashlib.sha256(request).hexdigest() == key else None


def create(path: Path, calls: Iterable[Call] = ()) -> None:
    with written_whole(path) as new, contextlib.closing(sqlite3.connect(new)) as connection:
        connection.executescript(_SCHEMA)
        insert(connection, calls)


def connect(path: Path) -> sqlite3.Connection:
    # Opened for writing even to read, so that it can undo a killed writer's half-made commit.
    address = f"{path.absolute().as_uri()}?mode=rw"
    try:
        connection = sqlite3.connect(address, uri=True, timeout=0, check_same_thread=False)
    except sqlite3.Error as error:
        raise _unreadable(path, error) from error
    ((version,),) = query(path, connection, "PRAGMA user_version")
    if version != SCHEMA_VERSION:
        connection.close()
        if not SCHEMA_VERSION < version < 100:
            raise damaged(path, "it is empty, or has no format version")
        raise JudgeauditError(
            f"{path} has store format {version}, and this judgeaudit reads {SCHEMA_VERSION}. "
            "Upgrade judgeaudit."
        )
    return connection


def _unreadable(path: Path, error: Exception) -> JudgeauditError:
    for names, cause in _OBSTACLES.items():
        if getattr(error, "sqlite_errorname", "").startswith(names):
            return JudgeauditError(f"Cannot read the call store's file {path}: {cause}")
    return damaged(path, str(error)[:80])


def damaged(path: Path, cause: str) -> Damaged:
    return Damaged(
        f"Cannot read the call store's file {path}: {cause}. `judgeaudit cache repair` saves every "
        "readable call into a new file, and leaves this one untouched."
    )


def query(path: Path, connection: sqlite3.Connection, sql: str, *values: str) -> list[Any]:
    for _ in range(round(WAIT_SECONDS / _POLL_SECONDS)):  # Time spent suspended does not count.
        try:
            return connection.execute(sql, values).fetchall()
        except (sqlite3.Error, UnicodeError) as error:
            if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
                raise _unreadable(path, error) from error
        time.sleep(_POLL_SECONDS)
    raise JudgeauditError(
        f"Another process has kept the call store's file {path} locked for {WAIT_SECONDS} seconds. "
        "It may be a suspended run, or a long import. Let it go on or end, and try again."
    )


def check(path: Path, connection: sqlite3.Connection) -> None:
    if query(path, connection, "PRAGMA integrity_check(1)") != [("ok",)]:
        raise damaged(path, "it fails SQLite's integrity check")


def select(path: Path, connection: sqlite3.Connection, columns: str, keys: list[str]) -> list[Any]:
    rows = []
    for start in range(0, len(keys), _MOST_VALUES):
        some = keys[start : start + _MOST_VALUES]
        sql = f"SELECT key, time, {columns} FROM calls WHERE key IN ({','.join('?' * len(some))})"
        rows += query(path, connection, sql, *some)
    return rows


def insert(connection: sqlite3.Connection, calls: Iterable[Call]) -> None:
    """Readers wait from before the first call is taken from `calls`.

    Each statement gives up the interpreter lock, so there are few.
    """
    values = itertools.chain.from_iterable(calls)
    with connection:
        connection.execute("BEGIN EXCLUSIVE")
        while some := list(itertools.islice(values, _MOST_VALUES)):
            rows = ",".join(["(?,?,?,?)"] * (len(some) // 4))
            connection.execute(f"INSERT OR IGNORE INTO calls VALUES {rows}", some)
