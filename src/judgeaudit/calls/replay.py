"""Running conversations with an `ask` that only reads the store."""

import json
from collections.abc import Coroutine
from dataclasses import dataclass, field
from typing import Any, cast

from judgeaudit.calls.endpoint import CHARACTERS_PER_TOKEN, MISSING, Job, Request
from judgeaudit.store.calls import CallStore
from judgeaudit.store.reply import Reply
from judgeaudit.study.models import Price
from judgeaudit.tasks import BASELINE


@dataclass
class Usage:
    """One endpoint's distinct calls."""

    price: Price | None
    calls_new: int = 0
    calls_cached: int = 0
    input_tokens: int = 0
    """Estimated, for the new calls."""
    guessed_output_tokens: int = 0
    seen_output_tokens: list[int] = field(default_factory=lambda: [0, 0])
    """The tokens of the cached replies that report them, and how many do."""
    versions: set[str] = field(default_factory=set)
    lacks_probabilities: bool = False

    def add(self, request: Request, reply: Reply | None) -> None:
        if reply is None:
            self.calls_new += 1
            self.input_tokens += request.input_tokens
            self.guessed_output_tokens += request.output_tokens
        else:
            self.calls_cached += 1

    @property
    def output_tokens(self) -> int:
        tokens, replies = self.seen_output_tokens
        return round(self.calls_new * tokens / replies) if replies else self.guessed_output_tokens

    @property
    def cost(self) -> float | None:
        if self.price is None:
            return None if self.calls_new else 0.0
        return self.price.of(self.input_tokens, self.output_tokens, self.calls_new)


@dataclass
class Survey:
    """What the store holds of some jobs. A request that two of them make counts for the first."""

    usage: dict[str, Usage] = field(default_factory=dict)
    by_probe: dict[tuple[str, str], Usage] = field(default_factory=dict)
    """The part of each endpoint's usage that each probe causes."""
    keys: set[bytes] = field(default_factory=set)
    upper_bound: bool = False
    """Whether some requests depend on replies that are not there yet."""

    @property
    def calls_new(self) -> int:
        return sum(usage.calls_new for usage in self.usage.values())

    @property
    def calls_cached(self) -> int:
        return sum(usage.calls_cached for usage in self.usage.values())

    def count(self, request: Request, reply: Reply | None, probe: str) -> None:
        endpoint, key = request.endpoint, bytes.fromhex(request.key)
        if endpoint.name not in self.usage:
            self.usage[endpoint.name] = Usage(endpoint.spec.price)
        usage = self.usage[endpoint.name]
        if reply is not None:
            usage.versions.update([reply.version] if reply.version else [])
            written = reply.status in ("ok", "truncated") and bool(reply.text)
            usage.lacks_probabilities |= written and not reply.tokens
        if key in self.keys:
            return
        self.keys.add(key)
        usage.add(request, reply)
        if reply is not None and reply.output_tokens is not None:
            usage.seen_output_tokens[0] += reply.output_tokens
            usage.seen_output_tokens[1] += 1
        if probe != BASELINE:
            if (probe, endpoint.name) not in self.by_probe:
                share = Usage(usage.price, seen_output_tokens=usage.seen_output_tokens)
                self.by_probe[probe, endpoint.name] = share
            self.by_probe[probe, endpoint.name].add(request, reply)


def _stand_in(request: Request) -> Reply:
    # Distinct for each request, so that later turns built on it are counted as distinct too.
    length = request.output_tokens * CHARACTERS_PER_TOKEN
    return Reply(request.key[:16].ljust(length, "."), MISSING)


def replay(job: Job, store: CallStore, survey: Survey) -> tuple[list[dict[str, Any]], list[int]]:
    """Each subject's row, with the keys of its calls; and the subjects that lack a reply."""
    keys: list[str] = []
    lacking = False

    async def ask(request: Request) -> Reply:
        nonlocal lacking
        reply = store.reply(request.key)
        survey.count(request, reply, subject.get("probe", BASELINE))
        survey.upper_bound |= lacking
        lacking |= reply is None
        keys.append(request.key)
        return reply or _stand_in(request)

    rows, incomplete = [], []
    for place, subject in enumerate(job.subjects):
        keys.clear()
        lacking = False
        # This `ask` never waits, so a conversation ends in one step, with no event loop.
        try:
            cast(Coroutine[None, None, Any], job.talk(subject, ask)).send(None)
        except StopIteration as finished:
            rows.append({**finished.value, "calls": json.dumps(keys)})
        else:
            raise RuntimeError("A conversation may wait only on ask.")
        if lacking:
            incomplete.append(place)
    return rows, incomplete
