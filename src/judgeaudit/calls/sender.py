"""One endpoint's calls: their attempts, their price, and their way into the store."""

import asyncio
import itertools
import time
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field

from judgeaudit.calls.backends import CallFailed, Retry, open_backend
from judgeaudit.calls.budget import Spending
from judgeaudit.calls.endpoint import Endpoint, Request, Shard
from judgeaudit.calls.first_calls import FEWEST_ALIKE, Answered, FirstCalls, is_answer
from judgeaudit.calls.pacing import Pacing
from judgeaudit.calls.served import breaks_requirement
from judgeaudit.calls.stopping import Stop
from judgeaudit.calls.store.calls import CallStore
from judgeaudit.calls.store.latency import Latencies, model_of
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.errors import JudgeauditError
from judgeaudit.study.models import OpenAIModel

Keep = Callable[[list[Answered]], Awaitable[None]]


@dataclass
class Job:
    """What the endpoints of one stage or shard share."""

    store: CallStore
    spending: Spending
    stop: Stop
    shard: Shard
    controls: dict[str, Request]
    """By endpoint, a request that it has answered before."""
    failures: dict[str, CallFailed] = field(default_factory=dict)
    """By key, the calls that gave nothing to store."""
    last_failure: dict[str, str] = field(default_factory=dict)
    """By endpoint."""
    latencies: Latencies = field(default_factory=Latencies)

    def give_up(self, request: Request, failure: CallFailed) -> CallFailed:
        self.failures[request.key], self.last_failure[request.endpoint.name] = failure, str(failure)
        return failure


class Sender:
    def __init__(self, endpoint: Endpoint, job: Job, store: Keep) -> None:
        self.name, self.spec, self.job, self._store = endpoint.name, endpoint.spec, job, store
        self._model = model_of(endpoint.identity)
        self.backend = open_backend(endpoint, job.shard)
        self._slots, self._weighing = asyncio.Semaphore(self.backend.concurrency), asyncio.Lock()
        self.first_calls = FirstCalls(self.name, job.controls.get(self.name))
        self.pacing: Pacing | None = None
        if isinstance(self.spec, OpenAIModel):
            slots, shards = self.backend.concurrency, job.shard[1]
            self.pacing = Pacing(self.name, self.spec, slots, shards, job.stop)
        else:  # Only a server can fail for reasons that are not in the key.
            self.first_calls.release()

    async def call(self, request: Request, keep: bool = True) -> Reply:
        attempts = itertools.count()
        while True:
            # Held until the reply is on disk, so a crash loses only calls in flight. Between two
            # attempts, other calls get their turn and show whether the server is at fault.
            async with self._slots:
                with self.job.stop.on_error(self.name):
                    if reply := await self._attempt(request, next(attempts)):
                        self.check_model([reply])
                        if keep:
                            await self.keep([(request, reply)])
                        return reply

    async def _attempt(self, request: Request, attempt: int) -> Reply | None:
        """None where another attempt is due."""
        stop, spending, pacing = self.job.stop, self.job.spending, self.pacing
        if pacing:
            await pacing.wait_turn(request)
        async with spending.reserve([request], in_batch=False):
            stop.check()
            started = time.monotonic()
            try:
                reply = await self.backend.send(request)
            except Retry as error:
                retry = error
                if retry.billed:
                    spending.pay(request, retry.billed, in_batch=False)
            else:
                spending.pay(request, reply, in_batch=False)
                self.job.latencies.add(self._model, time.monotonic() - started)
                if pacing:
                    pacing.answered()
                return reply
        assert pacing and isinstance(self.spec, OpenAIModel)
        is_last = attempt == self.spec.retries
        await stop.sleep(pacing.failed(retry, request.key, 0 if is_last else attempt, started))
        if is_last:
            raise CallFailed(f"{self.name}: {retry}")
        return None

    def check_model(self, replies: Iterable[Reply]) -> None:
        for reply in replies:
            if breaks_requirement(self.spec, reply.version):
                raise JudgeauditError(
                    f"{self.name} sets require_model, and {reply.version} answered in place of its "
                    "model. If that is the model that you mean, name it as expected_model."
                )

    async def keep(self, answered: list[Answered]) -> None:
        await self._store([each for pair in answered for each in self.first_calls.admit(*pair)])

    async def weigh_first_calls(self, last: bool) -> None:
        """Store the failures that are held back, or stop. With `last`, no more will come."""
        first = self.first_calls
        async with self._weighing:
            with self.job.stop.on_error(self.name):
                if len(first.held) >= FEWEST_ALIKE:
                    if not await self._answers_control() and first.held:
                        raise first.fault()
                elif not (last and first.held):
                    return
                await self._store(first.release())

    async def _answers_control(self) -> bool:
        """The calls that are left to make may be the very ones that it refuses."""
        control = self.first_calls.control
        try:
            return control is not None and is_answer(await self.call(control, keep=False))
        except CallFailed as failure:
            raise JudgeauditError(str(failure)) from None
