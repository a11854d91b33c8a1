"""Running conversations with an `ask` that makes the calls which the store lacks."""

import asyncio
import datetime
import time
from collections.abc import Iterator, Sequence
from typing import Any

from judgeaudit.calls.backends import open_backend
from judgeaudit.calls.backends.base import CallFailed
from judgeaudit.calls.budget import Wallet
from judgeaudit.calls.endpoint import Job, Request
from judgeaudit.errors import JudgeauditError
from judgeaudit.events import emit
from judgeaudit.store.calls import CallStore
from judgeaudit.store.database import Call
from judgeaudit.store.reply import Reply
from judgeaudit.study.models import LocalModel


class Caller:
    def __init__(self, store: CallStore, wallet: Wallet, progress: dict[str, Any]) -> None:
        self.store, self.wallet, self.progress = store, wallet, progress
        self.failures: list[str] = []
        self.stopped_by: JudgeauditError | None = None
        self._asked: dict[str, asyncio.Task[Reply]] = {}
        self._uncommitted: list[tuple[Call, asyncio.Future[None]]] = []
        self._committer: asyncio.Task[None] | None = None

    async def run(self, jobs: Sequence[Job], shard: tuple[int, int]) -> None:
        endpoints = {endpoint.name: endpoint for job in jobs for endpoint in job.endpoints}
        # All are opened first, so that a missing key stops the run before anything is paid for.
        self._backends = {name: open_backend(e, shard) for name, e in endpoints.items()}
        self._slots = {name: asyncio.Semaphore(b.concurrency) for name, b in self._backends.items()}
        local = [j for j in jobs if any(isinstance(e.spec, LocalModel) for e in j.endpoints)]
        remote = [job for job in jobs if job not in local]
        started = time.monotonic()
        ticker = asyncio.create_task(self._tick(started))
        try:
            await asyncio.gather(self._one_at_a_time(local), *map(self._run_job, remote))
        finally:
            ticker.cancel()
            self._report(started, final=True)
            await asyncio.gather(*(backend.close() for backend in self._backends.values()))

    async def _one_at_a_time(self, jobs: Sequence[Job]) -> None:
        """Local models take turns, so that only one job's are in memory."""
        for job in jobs:
            await self._run_job(job)
            for endpoint in job.endpoints:
                if isinstance(endpoint.spec, LocalModel):
                    await self._backends[endpoint.name].close()

    async def _run_job(self, job: Job) -> None:
        subjects = iter(job.subjects)
        slots = max(self._backends[endpoint.name].concurrency for endpoint in job.endpoints)
        # Spare workers keep the slots full while some wait on a request that another has made.
        await asyncio.gather(*(self._work(job, subjects) for _ in range(4 * slots)))

    async def _work(self, job: Job, subjects: Iterator[dict[str, Any]]) -> None:
        for subject in subjects:
            try:
                await job.talk(subject, self.ask)
            except CallFailed:
                continue
            except JudgeauditError as error:
                self.stopped_by = self.stopped_by or error
                return

    async def ask(self, request: Request) -> Reply:
        if request.key not in self._asked:
            if reply := self.store.reply(request.key):
                return reply
            self._asked[request.key] = asyncio.create_task(self._call(request))
        return await self._asked[request.key]

    async def _call(self, request: Request) -> Reply:
        name = request.endpoint.name
        # The slot is held until the reply is on disk, so a crash loses only calls in flight.
        async with self._slots[name], self.wallet.reserve(request):
            if self.stopped_by:
                raise self.stopped_by
            try:
                reply = await self._backends[name].send(request)
                self.wallet.pay(request, request.cost(reply))
                now = datetime.datetime.now(datetime.UTC).isoformat(timespec="microseconds")
                await self._commit(Call(request.key, now, reply.as_json(), request.text))
            except CallFailed as failure:
                self.failures.append(str(failure))
                raise
            except JudgeauditError as error:
                self.stopped_by = self.stopped_by or error
                raise
        # A failed call stays listed, so that the trials which share it do not each try again.
        del self._asked[request.key]
        return reply

    async def _commit(self, call: Call) -> None:
        committed = asyncio.get_running_loop().create_future()
        self._uncommitted.append((call, committed))
        if self._committer is None or self._committer.done():
            self._committer = asyncio.create_task(self._commit_all())
        await committed

    async def _commit_all(self) -> None:
        """Replies that arrive together share a commit.

        It blocks the loop for a moment. In a thread it waited far longer, for the interpreter lock.
        """
        batch, self._uncommitted = self._uncommitted, []
        try:
            self.store.add([call for call, _ in batch])
        except JudgeauditError as error:
            for _, committed in batch:
                committed.set_exception(error)
        else:
            for _, committed in batch:
                committed.set_result(None)

    async def _tick(self, started: float) -> None:
        while True:
            self._report(started)
            await asyncio.sleep(0.5)
            self.store.refresh()

    def _report(self, started: float, final: bool = False) -> None:
        made, seconds = self.wallet.calls, time.monotonic() - started
        figures = {"made": made, "failed": len(self.failures), "cost": self.wallet.cost}
        emit("calls", **self.progress, **figures, seconds=seconds, final=final)
