"""Taking stored failures out of the store, so that their calls are made again."""

import contextlib
import datetime
import json
import sqlite3
from collections.abc import Callable
from pathlib import Path

from judgeaudit.calls.store import database
from judgeaudit.calls.store.archive import write_archive
from judgeaudit.calls.store.calls import alone, files_in
from judgeaudit.calls.store.database import Call
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.errors import JudgeauditError


def forget(
    cache: Path, keys: list[str], is_unwanted: Callable[[str, Reply], bool]
) -> tuple[set[str], Path]:
    """Returns the keys that it took out, and the archive to which their calls were moved.

    A key can have several replies, so each is looked at by itself.
    """
    folder, now = cache / "calls", datetime.datetime.now(datetime.UTC)
    archive = cache / "forgotten" / f"{now:%Y%m%d-%H%M%S-%f}.jsonl.gz"
    try:
        with alone(folder), contextlib.ExitStack() as held:
            found: dict[sqlite3.Connection, list[Call]] = {}
            for path in files_in(folder):
                file = held.enter_context(contextlib.closing(database.connect(path)))
                calls = (Call(*row) for row in database.select(path, file, "reply, request", keys))
                found[file] = [c for c in calls if is_unwanted(c.key, Reply(**json.loads(c.reply)))]
            if every := sorted(call for calls in found.values() for call in calls):
                write_archive(archive, every)
            for file, unwanted in found.items():
                with file:
                    rows = [(call.key, call.time) for call in unwanted]
                    file.executemany("DELETE FROM calls WHERE key = ? AND time = ?", rows)
    except (OSError, sqlite3.Error) as error:
        raise JudgeauditError(f"Cannot change the call store {folder}: {error}.") from error
    return {call.key for call in every}, archive
