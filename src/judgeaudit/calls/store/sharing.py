"""Moving calls between stores, and summing them up."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict

from judgeaudit.calls.store.archive import read_archive
from judgeaudit.calls.store.calls import CallStore, merge
from judgeaudit.calls.store.database import Call
from judgeaudit.calls.store.latency import model_of, quantiles
from judgeaudit.core.files import visible


@dataclass
class Imported:
    added: int = 0
    known: int = 0
    conflicts: list[str] = field(default_factory=list)
    """The keys whose stored reply differs from the archive's, and was kept."""


def import_archive(archive: Path, cache: Path) -> Imported:
    """A damaged archive adds nothing, since all its calls are one commit."""
    imported = Imported()
    with CallStore(cache) as store:

        def new_calls() -> Iterator[Call]:
            for call in read_archive(archive):
                stored = store.reply(call.key)
                if stored is None:
                    imported.added += 1
                    yield call
                elif stored.as_json() == call.reply:
                    imported.known += 1
                else:
                    imported.conflicts.append(call.key)

        store.add(new_calls())
    merge(cache)
    return imported


class Statistics(TypedDict):
    calls: int
    bytes: int
    models: dict[str, dict[str, float | None]]


def statistics(cache: Path) -> Statistics:
    models: dict[str, dict[str, int]] = {}
    with CallStore(cache) as store:
        for call in filter(None, map(store.call, store.keys())):
            request, reply = json.loads(call.request), json.loads(call.reply)
            empty = {"calls": 0, "not_ok": 0, "input_tokens": 0, "output_tokens": 0}
            row = models.setdefault(model_of(request), empty)
            row["calls"] += 1
            row["not_ok"] += "status" in reply
            for key in ("input_tokens", "output_tokens"):
                row[key] += reply.get(key, 0)
        size = sum(path.stat().st_size for path in visible(store.folder, "*.sqlite"))
    total = sum(row["calls"] for row in models.values())
    timed = quantiles(cache)
    each = {model: {**row, **timed[model]} for model, row in sorted(models.items())}
    return {"calls": total, "bytes": size, "models": each}
