"""One item of a cell, down to each prompt as sent and each raw reply."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from judgeaudit.calls.prices import stated_cost
from judgeaudit.calls.store.calls import CallStore
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.errors import JudgeauditError
from judgeaudit.core.statuses import Status
from judgeaudit.lineage.documents import Row
from judgeaudit.prompting.reading import Reader, reader_for
from judgeaudit.stats import rankings
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.judges import LiveJudge, RecordedJudge
from judgeaudit.study.load import Study


@contextlib.contextmanager
def stored_calls(study: Study, cache: Path) -> Iterator[CallStore | None]:
    """The calls add each prompt as sent. Without them, the rest is still there."""
    with contextlib.ExitStack() as held:
        store = None
        if cache.is_dir() or study.config.archives:
            with contextlib.suppress(JudgeauditError):
                store = held.enter_context(CallStore.of(study, cache))
        yield store


def has_replies(config: StudyConfig, judge: str) -> bool:
    return isinstance(config.judges[judge], LiveJudge | RecordedJudge)


def part_read(reader: Reader, reply: str, value: float, status: str) -> str:
    """Empty where the verdict came with its reply, and was not parsed from it."""
    reading = reader(reply)
    return reading.evidence if reading.value == value or status == Status.UNPARSED else ""


def with_calls(verdict: Row, config: StudyConfig, store: CallStore | None) -> Row:
    """A verdict, with the part of its reply that was parsed, and the calls that it took."""
    parsed = ""
    if has_replies(config, verdict["judge"]) and not verdict["parents"]:
        reader = reader_for(config, verdict["judge"], verdict["edit"] or {})
        value = verdict["score" if verdict["judge"] in config.score_judges else "value"]
        parsed = part_read(reader, verdict["reply"], value, verdict["status"])
    speakers = [config.judges[name] for name in config.speakers_of(verdict["judge"])]
    models = [*speakers, *(model for probe in config.probes for model in probe.models.values())]
    calls = [call_row(key, store, models) for key in verdict["calls"] or ()]
    return verdict | {"parsed": parsed, "calls": calls}


def call_row(key: str, store: CallStore | None, models: list[Any]) -> Row:
    call = store.call(key) if store else None
    if call is None:
        return {"key": key, "missing": True}
    request, reply = json.loads(call.request), Reply(**json.loads(call.reply))
    same = (m for m in models if getattr(m, "model", None) == request.get("model"))
    price = getattr(next(same, None), "price", None)
    return {
        "key": key,
        "time": call.time,
        "model_version": reply.version,
        "input_tokens": reply.input_tokens,
        "output_tokens": reply.output_tokens,
        "cost": stated_cost(price, reply) if price else None,
        "request": request,
        "reply": reply.text,
    }


def nearest_ranking(verdicts: list[Row]) -> tuple[list[list[str]], list[Row]]:
    """For one judge's verdicts on one item: the ranking, and the verdicts that break it."""
    systems = sorted({row[side] for row in verdicts for side in ("first", "second")})
    matrix = np.full((len(systems), len(systems)), np.nan)
    for row in verdicts:
        matrix[systems.index(row["first"]), systems.index(row["second"])] = row["value"]
    tiers = [[systems[place] for place in tier] for tier in rankings.nearest_ranking(matrix)]
    level = {system: place for place, tier in enumerate(tiers) for system in tier}
    given = (row for row in verdicts if row["status"] == Status.OK)
    broken = (r for r in given if r["value"] != np.sign(level[r["second"]] - level[r["first"]]))
    return tiers, [{key: row[key] for key in ("first", "second", "verdict")} for row in broken]
