"""Running conversations with an `ask` that makes the calls which the store lacks."""

import asyncio
import datetime
import math
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from judgeaudit.calls.backends import CallFailed, open_backend
from judgeaudit.calls.batching import Batcher
from judgeaudit.calls.budget import Spending
from judgeaudit.calls.endpoint import Conversations, Request, Shard
from judgeaudit.calls.store.calls import CallStore
from judgeaudit.calls.store.database import Call
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.errors import JudgeauditError
from judgeaudit.core.events import Event
from judgeaudit.study.models import LocalModel

Batch = Conversations[Any, Any]
# Calls that start together come back together, and then all wait for the one thread.
_RAMP_SLOTS, _RAMP_SECONDS = 256, 0.25
INTERRUPTED = threading.Event()
"""Set it on Ctrl-C, which only the main thread hears. No further call is then started."""


class Dispatcher:
    def __init__(
        self, store: CallStore, spending: Spending, progress: Event, missing: set[str], cached: int
    ) -> None:
        """`missing` are keys that the store is known to lack, which saves looking them up again."""
        self.store, self.spending, self.missing, self.cached = store, spending, missing, cached
        self.progress = progress._replace(total=len(missing))
        self.failures: list[str] = []
        self.stopped_by: JudgeauditError | None = None
        self._in_flight: dict[str, asyncio.Event] = {}
        self._failed: dict[str, Exception] = {}
        self._commits = Batcher(self._commit)
        self._disk = ThreadPoolExecutor(1)

    def run(self, batches: Sequence[Batch], shard: Shard) -> None:
        """In a thread of its own, since Snakemake's and Jupyter's have an event loop already."""
        with self._disk, ThreadPoolExecutor(1) as thread:
            try:
                thread.submit(asyncio.run, self._run(batches, shard)).result()
            except KeyboardInterrupt:
                self.stopped_by = JudgeauditError("It was interrupted.")
                raise

    async def _run(self, batches: Sequence[Batch], shard: Shard) -> None:
        endpoints = {endpoint.name: endpoint for batch in batches for endpoint in batch.endpoints}
        # All are opened first, so that a missing key stops the run before anything is paid for.
        self._backends = {name: open_backend(e, shard) for name, e in endpoints.items()}
        self._slots = {name: asyncio.Semaphore(b.concurrency) for name, b in self._backends.items()}
        local = [b for b in batches if any(isinstance(e.spec, LocalModel) for e in b.endpoints)]
        remote = [batch for batch in batches if batch not in local]
        started = time.monotonic()
        ticker = asyncio.create_task(self._tick(started))
        try:
            await asyncio.gather(self._one_at_a_time(local), *map(self._run_batch, remote))
        finally:
            ticker.cancel()
            self._report(started, final=True)
            await asyncio.gather(*(backend.close() for backend in self._backends.values()))

    async def _one_at_a_time(self, batches: Sequence[Batch]) -> None:
        """Local models take turns, so that only one judge's are in memory."""
        for batch in batches:
            await self._run_batch(batch)
            for endpoint in batch.endpoints:
                if isinstance(endpoint.spec, LocalModel):
                    await self._backends[endpoint.name].close()

    async def _run_batch(self, batch: Batch) -> None:
        subjects = iter(batch.subjects)
        slots = max(self._backends[endpoint.name].concurrency for endpoint in batch.endpoints)
        # Spare workers keep the slots full while some wait on a request that another has made.
        starts = (min(n, slots) / max(slots, _RAMP_SLOTS) * _RAMP_SECONDS for n in range(4 * slots))
        await asyncio.gather(*(self._work(batch, subjects, start) for start in starts))

    async def _work(self, batch: Batch, subjects: Iterator[object], start: float) -> None:
        await asyncio.sleep(start)
        for subject in subjects:
            try:
                await batch.converse(subject, self.ask)
            except CallFailed:
                continue
            except JudgeauditError as error:
                self.stopped_by = self.stopped_by or error
                return

    async def ask(self, request: Request) -> Reply:
        key = request.key
        if key in self._in_flight:
            await self._in_flight[key].wait()
        # Trials that share a failed call do not each try it again.
        if key in self._failed:
            raise self._failed[key]
        maybe_stored = key not in self.missing or self.store.has_other_writers
        if maybe_stored and (reply := self.store.reply(key)):
            return reply
        self.missing.discard(key)
        self._in_flight[key] = asyncio.Event()
        try:
            return await self._call(request)
        except Exception as error:
            self._failed[key] = error
            raise
        finally:
            self._in_flight.pop(key).set()

    async def _call(self, request: Request) -> Reply:
        name = request.endpoint.name
        # The slot is held until the reply is on disk, so a crash loses only calls in flight.
        async with self._slots[name], self.spending.reserve(request):
            if INTERRUPTED.is_set():
                raise JudgeauditError("It was interrupted.")
            if self.stopped_by:
                raise self.stopped_by
            try:
                reply = await self._backends[name].send(request)
                self.spending.pay(request, request.cost(reply))
                now = datetime.datetime.now(datetime.UTC).isoformat(timespec="microseconds")
                await self._commits.submit(Call.of(request.key, now, reply.as_json(), request.text))
            except CallFailed as failure:
                self.failures.append(str(failure))
                raise
            except JudgeauditError as error:
                self.stopped_by = self.stopped_by or error
                raise
        return reply

    async def _commit(self, calls: list[Call]) -> list[Call]:
        """In another thread, so that the loop goes on meanwhile."""
        await asyncio.get_running_loop().run_in_executor(self._disk, self.store.add, calls)
        return calls

    async def _tick(self, started: float) -> None:
        while True:
            self._report(started, final=False)
            await asyncio.sleep(0.5)
            self.store.refresh()

    def _report(self, started: float, final: bool) -> None:
        made, failed, seconds = self.spending.calls, len(self.failures), time.monotonic() - started
        message = (
            f"{made:,}/{self.progress.total:,} made, {made / max(seconds, 1e-3):,.1f}/s, "
            f"{self.cached:,} cached, {failed:,} failed, {self.spending.cost:,.2f} spent"
        )
        if not final and 0 < (done := made + failed) < self.progress.total:
            left = math.ceil(seconds * (self.progress.total - done) / done)
            message = f"about {datetime.timedelta(seconds=left)} left, {message}"
        self.progress._replace(message=message, done=made + failed, final=final).emit()
