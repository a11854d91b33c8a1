"""How a stage gets its replies: see what is missing, call for it, and read it all back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from judgeaudit.calls.budget import Spending
from judgeaudit.calls.cautions import cautions, check_models
from judgeaudit.calls.endpoint import Conversations, Outcome, Request, Shard
from judgeaudit.calls.live import Dispatcher, Group
from judgeaudit.calls.replay import CallTally, Replay, replay
from judgeaudit.calls.sender import Job
from judgeaudit.calls.stopping import Stop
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
    gave_probabilities: bool = False
    """Whether any reply that it has served came with them, asked for or not."""
    replayed: dict[str, Replay[Any]] = field(default_factory=dict)
    """By endpoint, what `fill` found whole, so that `complete` need not replay it again."""

    def complete(self, name: str, group: Conversations[Any, Outcome]) -> Replay[Outcome]:
        """The outcomes always come from the store, as a rerun would find them."""
        found = self._replay(group)
        if found.incomplete and not self.tally:
            self.fill(name, [group])
            found = self._replay(group)
            if found.incomplete:
                raise JudgeauditError("Another run stored other replies meanwhile. Run again.")
        if not self.tally:
            check_models(group.endpoints, found)
        self.notes += cautions(group.endpoints, found)
        self.gave_probabilities |= found.has_probabilities
        return found

    def _replay(self, group: Conversations[Any, Outcome]) -> Replay[Outcome]:
        if found := self.replayed.pop(group.endpoints[0].account, None):
            return found
        with CallStore.of(self.study, self.cache) as store:
            return replay(group, store, self.tally)

    def fill(self, name: str, groups: Iterable[Group], shard: Shard = (0, 1)) -> None:
        """Make the calls that the store lacks, to all the models at once.

        Every conversation is replayed first, so that a bad prompt costs nothing.
        """
        if self.tally:
            return
        with CallStore.of(self.study, self.cache) as store:
            lacking, tally, cached = [], CallTally(), 0
            controls: dict[str, Request] = {}
            for group in (_share_of(group, *shard) for group in groups):
                found = replay(group, store)
                cached, controls = cached + found.cached, found.answered | controls
                check_models(group.endpoints, found)
                if found.incomplete:
                    lacking.append(_narrowed(group, found.incomplete))
                    replay(lacking[-1], store, tally)
                elif shard[1] == 1 and cached <= _MOST_KEPT:
                    self.replayed[group.endpoints[0].account] = found
            if lacking and self.offline:
                raise JudgeauditError(_missing_message(self.study, tally))
            if lacking:
                spending = Spending(self.study.config.budget, self.ledger, name, shard)
                label = name + f" {shard[0] + 1}/{shard[1]}" * (shard[1] > 1)
                progress = Event("calls", self.study.name, label)
                notice = self.ledger / "stopped" if self.ledger and shard[1] > 1 else None
                job = Job(store, spending, Stop(notice), shard, controls)
                self._call(Dispatcher(job, progress, tally, cached), lacking)
        merge(self.cache)

    def _call(self, live: Dispatcher, groups: list[Group]) -> None:
        study, job = self.study, live.job
        for endpoint in (endpoint for group in groups for endpoint in group.endpoints):
            is_paid = isinstance(endpoint.spec, OpenAIModel)
            if study.config.budget.cost is not None and is_paid and endpoint.tariff is None:
                raise InputError(
                    f"{study.path.name}: budget.cost needs a price for {endpoint.name}, which "
                    "genai-prices does not list. Write one per million tokens, as in "
                    "price: {input: 0.15, output: 0.6}. A free model has price: {}."
                )
        self.before_paying()
        job.store.prepare_to_add()
        live.run(groups)
        job.latencies.save(self.cache)
        if job.stop.causes or job.failures:
            left = CallTally()
            job.store.refresh()
            for group in groups:
                replay(group, job.store, left)
            is_input = any(isinstance(cause, InputError) for cause in job.stop.causes.values())
            raise (InputError if is_input else JudgeauditError)(
                "\n".join(live.causes()) + f"\n{study.name}: "
                f"{count(live.made, 'call')} made, and {count(left.calls_new, 'call')} "
                f"{'at most ' * left.upper_bound}still to make. Stored replies are kept, and the "
                "same command goes on from here."
            )
        job.spending.record()


def _narrowed(group: Group, places: Iterable[int]) -> Group:
    return replace(group, subjects=[group.subjects[place] for place in sorted(places)])


def _share_of(group: Group, shard: int, shards: int) -> Group:
    lots = (seed_from(group.question_of(subject)) % shards for subject in group.subjects)
    mine = (place for place, lot in enumerate(lots) if lot == shard)
    return group if shards == 1 else _narrowed(group, mine)


def _missing_message(study: Study, tally: CallTally) -> str:
    new = {name: sum(u.calls_new for u in parts) for name, parts in tally.by_account.items()}
    each = ", ".join(f"{name}: {calls:,}" for name, calls in new.items() if calls)
    return (
        f"{study.name} is missing {'up to ' * tally.upper_bound}{count(tally.calls_new, 'call')} "
        f"({each}), and this run is offline. Make them with judgeaudit run, without --offline, or "
        "import an archive of its calls."
    )
