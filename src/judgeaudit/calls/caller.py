"""How a stage gets its replies: see what is missing, call for it, and read it all back."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from judgeaudit.calls.budget import Spending
from judgeaudit.calls.endpoint import Conversations, Endpoint, Outcome, Shard
from judgeaudit.calls.live import Batch, Dispatcher
from judgeaudit.calls.replay import CallTally, Replay, replay
from judgeaudit.calls.store.calls import CallStore, merge
from judgeaudit.core.errors import InputError, JudgeauditError, count
from judgeaudit.core.events import Event
from judgeaudit.core.hashing import seed_from
from judgeaudit.study.load import Study
from judgeaudit.study.models import OpenAIModel

_MOST_KEPT = 300_000
"""Replies that wait in memory between `fill` and `complete`."""


@dataclass
class Caller:
    study: Study
    cache: Path = Path("cache")
    offline: bool = False
    tally: CallTally | None = None
    """Where it is set, missing calls are counted in it, and neither made nor an error."""
    ledger: Path | None = None
    """Where the stages of one run share its budget."""
    before_paying: Callable[[], None] = lambda: None
    """It raises whatever would make the calls a waste."""
    notes: list[str] = field(default_factory=list)
    """What the reader of the report should know, from the stages that it has served."""
    replayed: dict[str, Replay[Any]] = field(default_factory=dict)
    """By endpoint, what `fill` found whole, so that `complete` need not replay it again."""

    def complete(self, name: str, batch: Conversations[Any, Outcome]) -> Replay[Outcome]:
        """The outcomes always come from the store, as a rerun would find them."""
        found = self.replayed.pop(batch.endpoints[0].account, None) or self._replay(batch)
        if found.incomplete and not self.tally:
            self.fill(name, [_narrowed(batch, found.incomplete)])
            self.replayed.pop(batch.endpoints[0].account, None)  # It would be of those few alone.
            found = self._replay(batch)
            if found.incomplete:
                raise JudgeauditError("Another run stored other replies meanwhile. Run again.")
        self.notes += _warnings(batch.endpoints[0], found)
        return found

    def _replay(self, batch: Conversations[Any, Outcome]) -> Replay[Outcome]:
        with CallStore.of(self.study, self.cache) as store:
            return replay(batch, store, self.tally)

    def fill(self, name: str, batches: Iterable[Batch], shard: Shard = (0, 1)) -> None:
        """Make the calls that the store lacks, to all the models at once.

        Every conversation is replayed first, so that a bad prompt costs nothing.
        """
        if self.tally:
            return
        with CallStore.of(self.study, self.cache) as store:
            lacking, tally, cached = [], CallTally(), 0
            for batch in (_share_of(batch, *shard) for batch in batches):
                found = replay(batch, store)
                cached += found.cached
                if found.incomplete:
                    lacking.append(_narrowed(batch, found.incomplete))
                    replay(lacking[-1], store, tally)
                elif shard[1] == 1 and cached <= _MOST_KEPT:
                    self.replayed[batch.endpoints[0].account] = found
            if lacking and self.offline:
                raise JudgeauditError(_missing_message(self.study, tally))
            if lacking:
                spending = Spending(self.study.config.budget, self.ledger, name, shard)
                label = name + f" {shard[0] + 1}/{shard[1]}" * (shard[1] > 1)
                progress = Event("calls", self.study.name, label)
                self._call(
                    Dispatcher(store, spending, progress, tally.missing, cached), lacking, shard
                )
        merge(self.cache)

    def _call(self, live: Dispatcher, batches: list[Batch], shard: Shard) -> None:
        study, budget, store = self.study, self.study.config.budget, live.store
        for endpoint in (endpoint for batch in batches for endpoint in batch.endpoints):
            spec = endpoint.spec
            if budget.cost is not None and isinstance(spec, OpenAIModel) and spec.price is None:
                raise InputError(
                    f"{study.path.name}: budget.cost needs a price for {endpoint.name}, as in "
                    "price: {input: 0.15, output: 0.6} per million tokens. A free one is price: {}."
                )
        self.before_paying()
        store.prepare_to_add()
        live.run(batches, shard)
        if live.stopped_by or live.failures:
            left = CallTally()
            store.refresh()
            for batch in batches:
                replay(batch, store, left)
            failed = f"{count(len(live.failures), 'call')} failed, the last with: "
            raise type(live.stopped_by or JudgeauditError())(
                f"{live.stopped_by or failed + live.failures[-1]}\n{study.name}: "
                f"{count(live.spending.calls, 'call')} made, and {count(left.calls_new, 'call')} "
                f"{'at most ' * left.upper_bound}still to make. Stored replies are kept, and the "
                "same command goes on from here."
            )
        live.spending.record()


def _narrowed(batch: Batch, places: Iterable[int]) -> Batch:
    return replace(batch, subjects=[batch.subjects[place] for place in sorted(places)])


def _share_of(batch: Batch, shard: int, shards: int) -> Batch:
    lots = (seed_from(batch.question_of(subject)) % shards for subject in batch.subjects)
    mine = (place for place, lot in enumerate(lots) if lot == shard)
    return batch if shards == 1 else _narrowed(batch, mine)


def _missing_message(study: Study, tally: CallTally) -> str:
    new = {name: sum(u.calls_new for u in parts) for name, parts in tally.by_account.items()}
    each = ", ".join(f"{name}: {calls:,}" for name, calls in new.items() if calls)
    return (
        f"{study.name} is missing {'up to ' * tally.upper_bound}{count(tally.calls_new, 'call')} "
        f"({each}), and this run is offline. Run it without --offline, or import an archive of "
        "its calls."
    )


def _warnings(endpoint: Endpoint, found: Replay[Any]) -> Iterator[str]:
    if len(versions := sorted(found.versions - {""})) > 1:
        yield (
            f"Warning: the replies of {endpoint.name} come from several model versions: "
            f"{', '.join(versions)}. Set version: on it to start afresh."
        )
    if found.predates_imports:
        yield (
            f"Some replies of {endpoint.name} were stored with no record of the modules that it "
            "imports. If you edited those before upgrading, set version: on it to start afresh."
        )
    if found.lacks_probabilities and endpoint.identity.get("parameters", {}).get("logprobs"):
        yield (
            f"Warning: {endpoint.name} asks for logprobs, and its server ignored that, so some or "
            "all of its verdicts have no probabilities."
        )
