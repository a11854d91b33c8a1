"""Running conversations with an `ask` that only reads the store."""

import types
from collections import defaultdict
from collections.abc import Generator
from dataclasses import dataclass, field
from typing import Any, Generic

from judgeaudit.calls.copies import Samples
from judgeaudit.calls.cut_prompts import PromptCounts
from judgeaudit.calls.earlier_keys import as_stored
from judgeaudit.calls.endpoint import (
    CHARACTERS_PER_TOKEN,
    Conversations,
    Endpoint,
    Outcome,
    Request,
)
from judgeaudit.calls.prices import Tokens, stated_cost
from judgeaudit.calls.store.calls import CallStore
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.cells import BASELINE
from judgeaudit.core.statuses import WRITTEN, Status
from judgeaudit.study.models import OpenAIModel

_IN_STEP = 996
"""Conversations that take their turns together, and so share a look-up."""


@dataclass
class Usage:
    """One endpoint's distinct calls."""

    endpoint: Endpoint
    calls_new: int = 0
    calls_cached: int = 0
    input_tokens: int = 0
    """Estimated, for the new calls."""
    guessed_output_tokens: int = 0
    seen_output_tokens: list[int] = field(default_factory=lambda: [0, 0])
    """The tokens of the cached replies that report them, and how many do."""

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
        if not self.calls_new:
            return 0.0
        if self.endpoint.tariff is None:
            return None
        # A long prompt can have a higher rate, so it is the mean call that is priced.
        mean = Tokens(self.input_tokens / self.calls_new, self.output_tokens / self.calls_new)
        return self.calls_new * self.endpoint.tariff.of(mean, self.endpoint.in_batches)


@dataclass
class CallTally:
    """What the store holds of some conversations. A shared request counts for the first."""

    usage: dict[tuple[str, str], Usage] = field(default_factory=dict)
    """By account and endpoint."""
    by_probe: dict[tuple[str, tuple[str, str]], Usage] = field(default_factory=dict)
    """The part of each endpoint's usage that each probe causes."""
    keys: dict[str, Endpoint] = field(default_factory=dict)
    missing: set[str] = field(default_factory=set)
    upper_bound: bool = False
    """Whether some requests depend on replies that are not there yet."""

    @property
    def calls_new(self) -> int:
        return len(self.missing)

    @property
    def by_account(self) -> dict[str, list[Usage]]:
        found: dict[str, list[Usage]] = {}
        for (account, _), usage in self.usage.items():
            found.setdefault(account, []).append(usage)
        return found

    def count(self, request: Request, reply: Reply | None, probe: str) -> None:
        if request.key in self.keys:
            return
        self.keys[request.key] = request.endpoint
        if reply is None:
            self.missing.add(request.key)
        name = request.endpoint.account, request.endpoint.name
        if name not in self.usage:
            self.usage[name] = Usage(request.endpoint)
        usage = self.usage[name]
        usage.add(request, reply)
        if reply is not None and reply.output_tokens is not None:
            usage.seen_output_tokens[0] += reply.output_tokens
            usage.seen_output_tokens[1] += 1
        if probe != BASELINE:
            if (probe, name) not in self.by_probe:
                share = Usage(usage.endpoint, seen_output_tokens=usage.seen_output_tokens)
                self.by_probe[probe, name] = share
            self.by_probe[probe, name].add(request, reply)


def _stand_in(request: Request) -> Reply:
    # Distinct for each request, so that later turns built on it are counted as distinct too.
    length = request.output_tokens * CHARACTERS_PER_TOKEN
    return Reply(request.key[:16].ljust(length, "."), Status.MISSING)


@dataclass
class Replay(Generic[Outcome]):
    outcomes: list[Outcome]
    keys: list[list[str]]
    """Of each conversation's calls."""
    incomplete: set[int] = field(default_factory=set)
    """The places of the conversations that lack a reply."""
    served: dict[tuple[str, str], set[str]] = field(default_factory=lambda: defaultdict(set))
    """The keys of the replies, by endpoint and by the version of the model that they name."""
    answered: dict[str, Request] = field(default_factory=dict)
    """By endpoint, one request that has a good reply."""
    costs: dict[str, float] = field(default_factory=dict)
    """By key, where the study states a price."""
    checks: dict[str, tuple[PromptCounts, Samples]] = field(default_factory=dict)
    """By endpoint, of whether its server did as it was asked."""
    lacks_probabilities: bool = False
    has_probabilities: bool = False
    predates_imports: bool = False
    cached: int = 0

    def note(self, request: Request, reply: Reply, is_main: bool) -> None:
        name = request.endpoint.name
        if request.key not in (served := self.served[name, reply.version]):
            served.add(request.key)
            if name not in self.checks and isinstance(request.endpoint.spec, OpenAIModel):
                self.checks[name] = PromptCounts(), Samples(request.endpoint)
            for check in self.checks.get(name, ()):
                check.add(request, reply)
        if price := request.endpoint.spec.price:
            self.costs[request.key] = stated_cost(price, reply)
        if name not in self.answered and reply.status == Status.OK:
            self.answered[name] = request
        if is_main and reply.text and not reply.tokens and reply.status in WRITTEN:
            self.lacks_probabilities = True
        if is_main and (reply.probabilities or reply.tokens):
            self.has_probabilities = True


@types.coroutine
def _ask(request: Request) -> Generator[Request, Reply, Reply]:
    """Hands the request to `replay`, which needs no event loop."""
    return (yield request)


def replay(
    batch: Conversations[Any, Outcome], store: CallStore, tally: CallTally | None = None
) -> Replay[Outcome]:
    subjects, main = batch.subjects, batch.endpoints[0]
    found: Replay[Any] = Replay([None] * len(subjects), [[] for _ in subjects])
    for start in range(0, len(subjects), _IN_STEP):
        places = range(start, min(start + _IN_STEP, len(subjects)))
        running: Any = ((p, batch.converse(subjects[p], _ask), None) for p in places)
        while running:
            asking = []
            for place, conversation, reply in running:
                try:
                    asking.append((place, conversation, conversation.send(reply)))
                except StopIteration as finished:
                    found.outcomes[place] = finished.value
            requests = [request for *_, request in asking]
            if requests and "imports" in main.identity:
                requests = as_stored(requests, store)
                found.predates_imports |= any(r.endpoint is not main for r in requests)
            stored, running = store.replies([request.key for request in requests]), []
            found.cached += len(stored)
            for (place, conversation, _), request in zip(asking, requests, strict=True):
                reply = stored.get(request.key)
                found.keys[place].append(request.key)
                if tally:
                    tally.count(request, reply, batch.probe_of(subjects[place]))
                    tally.upper_bound |= place in found.incomplete
                if reply is None:
                    found.incomplete.add(place)
                else:
                    request.payload.forget()
                    found.note(request, reply, request.endpoint is main)
                running.append((place, conversation, reply or _stand_in(request)))
    return found
