"""What one run of a study may still spend. Its stages and shards each keep a line in a ledger."""

import asyncio
import contextlib
import json
import math
from collections.abc import AsyncIterator
from pathlib import Path

from judgeaudit.calls.endpoint import Request, Shard
from judgeaudit.core.errors import JudgeauditError
from judgeaudit.study.models import Budget


class BudgetSpent(JudgeauditError):
    pass


class Spending:
    def __init__(self, budget: Budget, ledger: Path | None, name: str, part: Shard) -> None:
        self.budget, self.calls, self.cost = budget, 0, 0.0
        shard, shards = part
        self._line = ledger and ledger / f"{name}.{shard}.json"
        # Shards of one stage run side by side, so each gets its share of what was left before them.
        lines = ledger.glob("*.json") if ledger else ()
        spent = [json.loads(p.read_text()) for p in lines if p.stem.rpartition(".")[0] != name]
        self._calls_allowed = self._cost_allowed = math.inf
        if budget.calls is not None:
            left = max(budget.calls - sum(line["calls"] for line in spent), 0)
            self._calls_allowed = len(range(shard, left, shards))
        if budget.cost is not None:
            self._cost_allowed = (budget.cost - sum(line["cost"] for line in spent)) / shards
        self._dearest: dict[str, float] = {}
        self._reserved: list[float] = []
        self._settled = asyncio.Event()

    def _worst_case(self, request: Request) -> float:
        """Before a model's first reply, a guess; after it, at least its dearest call so far."""
        endpoint = request.endpoint
        if endpoint.spec.price is None:
            return 0.0
        output_tokens = endpoint.reply_limit or request.output_tokens
        estimate = endpoint.spec.price.of(request.input_tokens, output_tokens)
        return max(estimate, self._dearest.get(endpoint.name, 0.0))

    @contextlib.asynccontextmanager
    async def reserve(self, request: Request) -> AsyncIterator[None]:
        """Hold the price of a call while it is in flight, so that many at once cannot overspend."""
        if self.budget.calls is None and self.budget.cost is None:
            yield
            return
        while True:
            price = self._worst_case(request)
            affordable = self.cost + sum(self._reserved) + price <= self._cost_allowed + 1e-12
            allowed = self.calls + len(self._reserved) < self._calls_allowed
            untried = self.budget.cost is not None and request.endpoint.name not in self._dearest
            if affordable and allowed and not (untried and self._reserved):
                break
            if not self._reserved:
                cost, calls = self.budget.cost, self.budget.calls
                limit = f"{cost:g} in cost" if allowed else f"{calls:,} calls"
                raise BudgetSpent(f"This run has reached its budget of {limit}.")
            self._settled.clear()
            await self._settled.wait()
        self._reserved.append(price)
        try:
            yield
        finally:
            self._reserved.remove(price)
            self._settled.set()

    def pay(self, request: Request, cost: float) -> None:
        name = request.endpoint.name
        self.calls, self.cost = self.calls + 1, self.cost + cost
        self._dearest[name] = max(self._dearest.get(name, 0.0), cost)

    def record(self) -> None:
        if self._line:
            self._line.parent.mkdir(parents=True, exist_ok=True)
            self._line.write_text(json.dumps({"calls": self.calls, "cost": self.cost}))
