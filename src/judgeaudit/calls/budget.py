"""What one run of a study may still spend. Its stages and shards each keep a line in a ledger."""

import asyncio
import contextlib
import json
import math
from collections.abc import AsyncIterator, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from judgeaudit.calls.endpoint import CHARACTERS_PER_TOKEN, Request, Shard
from judgeaudit.calls.prices import Tokens, list_name
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.errors import JudgeauditError
from judgeaudit.core.files import visible
from judgeaudit.study.models import Budget

_LONG_REPLY_TOKENS = 4000
"""A batch cannot be stopped when its replies turn out long, so its first ones count as this."""


class BudgetSpent(JudgeauditError):
    pass


class Reservation(NamedTuple):
    calls: int
    cost: float
    in_batch: bool


class Spending:
    def __init__(self, budget: Budget, ledger: Path | None, name: str, part: Shard) -> None:
        self.budget, self.calls, self.cost = budget, 0, 0.0
        self._at_list_prices = False
        shard, shards = part
        self._shards = shards
        self._line = ledger and ledger / f"{name}.{shard}.json"
        # Shards of one stage run side by side, so each gets its share of what was left before them.
        lines = visible(ledger, "*.json") if ledger else ()
        spent = [json.loads(p.read_text()) for p in lines if p.stem.rpartition(".")[0] != name]
        self._calls_allowed = self._cost_allowed = math.inf
        if budget.calls is not None:
            left = max(budget.calls - sum(line["calls"] for line in spent), 0)
            self._calls_allowed = len(range(shard, left, shards))
        if budget.cost is not None:
            self._cost_allowed = (budget.cost - sum(line["cost"] for line in spent)) / shards
        self._dearest: dict[str, float] = {}
        self._reserved: list[Reservation] = []
        self._settled = asyncio.Event()

    @property
    def at_which_prices(self) -> str:
        return f" at the dollar prices of {list_name()}" if self._at_list_prices else ""

    def _cost(self, request: Request, tokens: Tokens, in_batch: bool) -> float:
        tariff = request.endpoint.tariff
        self._at_list_prices |= bool(tariff and tariff.is_listed)
        return tariff.of(tokens, in_batch) if tariff else 0.0

    def _worst_case(self, request: Request, in_batch: bool, guess: int = 0) -> float:
        """Before a model's first reply, a guess; after it, at least its dearest call so far."""
        endpoint = request.endpoint
        written = endpoint.reply_limit or guess or request.output_tokens
        estimate = self._cost(request, Tokens(request.input_tokens, written), in_batch)
        return max(estimate, self._dearest.get(endpoint.name, 0.0))

    def _fitting(self, requests: Sequence[Request], in_batch: bool) -> Reservation:
        """As many of one endpoint's requests as there is room for."""
        calls = self._calls_allowed - self.calls - sum(held.calls for held in self._reserved)
        requests = requests[: int(max(min(calls, len(requests)), 0))]
        if self.budget.cost is None or not requests:
            return Reservation(len(requests), 0.0, in_batch)
        untried = requests[0].endpoint.name not in self._dearest
        if untried and not in_batch and not all(held.in_batch for held in self._reserved):
            return Reservation(0, 0.0, in_batch)
        room = self._cost_allowed - self.cost - sum(held.cost for held in self._reserved) + 1e-12
        fitting, cost = 0, 0.0
        for request in requests:
            price = self._worst_case(
                request, in_batch, _LONG_REPLY_TOKENS * (untried and fitting > 0)
            )
            if cost + price > room:
                break
            fitting, cost = fitting + 1, cost + price
        return Reservation(fitting, cost, in_batch)

    @contextlib.asynccontextmanager
    async def reserve(self, requests: Sequence[Request], in_batch: bool) -> AsyncIterator[int]:
        """Hold the price of calls while they are in flight. Gives how many fit, at least one."""
        if self.budget.calls is None and self.budget.cost is None:
            yield len(requests)
            return
        while not (reservation := self._fitting(requests, in_batch)).calls:
            if not self._reserved:
                raise BudgetSpent(self._why_spent(requests[0], in_batch))
            self._settled.clear()
            await self._settled.wait()
        with self._holding(reservation):
            yield reservation.calls

    def _why_spent(self, request: Request, in_batch: bool) -> str:
        if self.budget.cost is None or self.calls >= self._calls_allowed:
            return f"This run has reached its budget of {self.budget.calls or 0:,} calls."
        spent = f"This run has reached its budget of {self.budget.cost:g} in cost"
        price, why = self._worst_case(request, in_batch), ""
        if not self.calls and price > self.budget.cost / self._shards:
            whose = "a shard's share" if self._shards > 1 else "all"
            why = (
                f" One call of {request.endpoint.name} may cost {price:.3g}, which is more than "
                f"{whose} of it, so no run can make it. Raise budget.cost, or lower max_tokens."
            )
        return f"{spent}{self.at_which_prices}.{why}"

    def owing(self, requests: Sequence[Request]) -> contextlib.AbstractContextManager[None]:
        """Hold the price of a batch that was submitted earlier, whether it fits or not."""
        priced = requests if self.budget.cost is not None else ()
        cost = sum(self._worst_case(request, True) for request in priced)
        return self._holding(Reservation(len(requests), cost, True))

    @contextlib.contextmanager
    def _holding(self, reservation: Reservation) -> Iterator[None]:
        self._reserved.append(reservation)
        try:
            yield
        finally:
            self._reserved.remove(reservation)
            self._settled.set()

    def pay(self, request: Request, reply: Reply, in_batch: bool) -> None:
        """For a reply or a failed attempt. Tokens that the server did not count are guessed."""
        name, guess = request.endpoint.name, len(reply.text) // CHARACTERS_PER_TOKEN
        if not reply.text and reply.output_tokens is None:
            guess = request.endpoint.reply_limit or request.output_tokens
        read, written = reply.input_tokens or request.input_tokens, reply.output_tokens or guess
        cost = self._cost(request, Tokens(read, written, reply.cached_tokens), in_batch)
        self.calls, self.cost = self.calls + 1, self.cost + cost
        self._dearest[name] = max(self._dearest.get(name, 0.0), cost)

    def record(self) -> None:
        if self._line:
            self._line.parent.mkdir(parents=True, exist_ok=True)
            self._line.write_text(json.dumps({"calls": self.calls, "cost": self.cost}))
