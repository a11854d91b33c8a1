"""Running conversations with an `ask` that makes the calls which the store lacks."""

import asyncio
import contextlib
import datetime
import math
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from judgeaudit.calls.backends import CallFailed
from judgeaudit.calls.batch_api.journal import pending_keys
from judgeaudit.calls.endpoint import Conversations, Request
from judgeaudit.calls.first_calls import OPENING, Answered, opening_first
from judgeaudit.calls.open_files import within_limit
from judgeaudit.calls.replay import CallTally
from judgeaudit.calls.sender import Job, Sender
from judgeaudit.calls.stopping import Stopped
from judgeaudit.calls.store.database import Call
from judgeaudit.calls.store.reply import Reply
from judgeaudit.calls.store_thread import StoreThread
from judgeaudit.core.errors import count
from judgeaudit.core.events import Event
from judgeaudit.study.models import LocalModel, OpenAIModel

if TYPE_CHECKING:
    from judgeaudit.calls.batch_api.queue import BatchQueue

Group = Conversations[Any, Any]
"""Those of one judge or writer."""
# Calls that start together come back together, and then all wait for the one thread.
_RAMP_SLOTS, _RAMP_SECONDS = 256, 0.25


class _Deferred(Exception):
    """The reply comes in a batch. The conversation then starts again, and finds it stored."""

    def __init__(self, request: Request) -> None:
        self.request = request


class Dispatcher:
    def __init__(self, job: Job, progress: Event, tally: CallTally, cached: int) -> None:
        """The `tally` has keys that the store lacks, which saves looking them up again."""
        self.job, self.missing, self.cached, self.made = job, tally.missing, cached, 0
        self._has_later_turns = tally.upper_bound
        self.progress = progress._replace(total=tally.calls_new)
        self.senders: dict[str, Sender] = {}
        self._queues: dict[str, BatchQueue] = {}
        self._in_flight: dict[str, asyncio.Event] = {}
        self._starts = Counter[int]()
        """How often each key has gone into flight, by its hash, which takes less memory."""
        self._in_earlier_batches = pending_keys(job.store.folder)
        self._disk = StoreThread(job.store)

    def run(self, groups: Sequence[Group]) -> None:
        """In a thread of its own, since Snakemake's and Jupyter's have an event loop already."""
        with self._disk.executor, ThreadPoolExecutor(1) as thread:
            try:
                thread.submit(asyncio.run, self._run(groups)).result()
            except KeyboardInterrupt:
                self.job.stop.interrupted = True
                raise

    def causes(self) -> list[str]:
        """Why calls are still missing, with a line for each endpoint that has failed."""
        job = self.job
        lines = [str(cause) for cause in job.stop.causes.values()]
        lines += [f"{count(len(job.failures), 'call')} failed."] * bool(job.failures)
        for name, sender in self.senders.items():
            cause = job.last_failure.get(name) or (sender.pacing and sender.pacing.cause)
            if cause and name not in job.stop.causes:
                lines.append(cause)
        awaited = [batch for queue in self._queues.values() for batch in queue.awaited]
        return lines + [f"These batches go on at the server: {', '.join(awaited)}."] * bool(awaited)

    async def _run(self, groups: Sequence[Group]) -> None:
        from judgeaudit.calls.batch_api.queue import BatchQueue  # aiohttp is slow to import.

        endpoints = {endpoint.name: endpoint for group in groups for endpoint in group.endpoints}
        # All are opened first, so that a missing key stops the run before anything is paid for.
        for endpoint in within_limit(endpoints.values(), self.job.shard[1], self.progress.study):
            self.senders[endpoint.name] = sender = Sender(endpoint, self.job, self._store)
            if isinstance(endpoint.spec, OpenAIModel):
                self._queues[endpoint.name] = BatchQueue(
                    endpoint, endpoint.spec, sender, self._disk, self._announce
                )
        local = [g for g in groups if any(isinstance(e.spec, LocalModel) for e in g.endpoints)]
        remote = [group for group in groups if group not in local]
        self.job.stop.listen()
        started = time.monotonic()
        ticker = asyncio.create_task(self._tick(started))
        try:
            await asyncio.gather(self._one_at_a_time(local), *map(self._run_group, remote))
            for sender in self.senders.values():
                with contextlib.suppress(Stopped):
                    await sender.weigh_first_calls(last=True)
        finally:
            ticker.cancel()
            self._report(started, final=True)
            await asyncio.gather(*(sender.backend.close() for sender in self.senders.values()))
            await asyncio.gather(*(queue.service.close() for queue in self._queues.values()))

    async def _one_at_a_time(self, groups: Sequence[Group]) -> None:
        """Local models take turns, so that only one judge's are in memory."""
        for group in groups:
            await self._run_group(group)
            for endpoint in group.endpoints:
                if isinstance(endpoint.spec, LocalModel):
                    await self.senders[endpoint.name].backend.close()

    async def _run_group(self, group: Group) -> None:
        on_server = any(endpoint.name in self._queues for endpoint in group.endpoints)
        subjects = opening_first(group.subjects) if on_server else group.subjects
        while subjects and not self.job.stop:
            deferred = await self._converse(group, subjects)
            await self._send_in_batches([request for _, request in deferred])
            subjects = [subject for subject, _ in deferred]

    async def _converse(self, group: Group, subjects: Sequence[Any]) -> list[tuple[Any, Request]]:
        """Take each conversation to its end. Returns those that wait for a batch."""
        senders, deferred = [self.senders[endpoint.name] for endpoint in group.endpoints], []
        slots = max(sender.backend.concurrency for sender in senders)
        opening, set_up_known = set(range(min(OPENING, len(subjects)))), asyncio.Event()

        async def take(place: int, subject: Any) -> None:
            # Or the whole study could be paid for, and fail alike, during one slow call.
            if place >= max(OPENING, slots):
                await set_up_known.wait()
            try:
                await group.converse(subject, self.ask)
            except _Deferred as later:
                deferred.append((subject, later.request))
            except CallFailed:
                pass
            opening.discard(place)
            for sender in senders:
                if sender.first_calls.held and not opening:
                    await sender.weigh_first_calls(last=False)
            if not opening or all(sender.first_calls.cleared for sender in senders):
                set_up_known.set()

        async def work(waiting: Iterator[tuple[int, Any]], start: float) -> None:
            await asyncio.sleep(start)
            try:
                with self.job.stop.on_error():
                    for place, subject in waiting:
                        await take(place, subject)
            except Stopped:
                set_up_known.set()

        waiting = enumerate(subjects)
        # Spare workers keep the slots full while some wait on a request that another has made.
        starts = (min(n, slots) / max(slots, _RAMP_SLOTS) * _RAMP_SECONDS for n in range(4 * slots))
        await asyncio.gather(*(work(waiting, start) for start in starts))
        return deferred

    async def ask(self, request: Request) -> Reply:
        key = request.key
        # A batch that an earlier run submitted is paid for, even if the study no longer wants it.
        in_batch = request.endpoint.in_batches or key in self._in_earlier_batches
        while key in self._in_flight:
            if in_batch:
                raise _Deferred(request)
            await self._in_flight[key].wait()
        # Trials that share a failed call do not each try it again.
        if key in self.job.failures:
            raise self.job.failures[key].with_traceback(None)
        for sender in self.senders.values():
            if key in sender.first_calls.held:
                return sender.first_calls.held[key][1]
        if key not in self.missing or self.job.store.has_other_writers:
            starts = self._starts[hash(key)]
            if reply := await self._disk.reply(key):
                return reply
            if starts != self._starts[hash(key)]:  # Another trial has sent it meanwhile.
                self.job.stop.check()
                return await self.ask(request)
        if in_batch:
            raise _Deferred(request)
        with self._under_way([key]):
            try:
                reply = await self.senders[request.endpoint.name].call(request)
            except CallFailed as failure:
                raise self.job.give_up(request, failure) from None
        if self._has_later_turns and self.job.store.has_other_writers:
            # Another run's reply may have been stored first, and a replay would go on from that.
            return await self._disk.reply(key) or reply
        return reply

    @contextlib.contextmanager
    def _under_way(self, keys: list[str]) -> Iterator[None]:
        done = asyncio.Event()
        self._in_flight.update(dict.fromkeys(keys, done))
        self._starts.update(map(hash, keys))
        try:
            yield
        finally:
            for key in keys:
                del self._in_flight[key]
            done.set()

    async def _send_in_batches(self, requests: list[Request]) -> None:
        elsewhere = {self._in_flight[r.key] for r in requests if r.key in self._in_flight}
        own = {r.key: r for r in requests if r.key not in self._in_flight}
        each = {name: [r for r in own.values() if r.endpoint.name == name] for name in self._queues}
        with self._under_way(list(own)):
            await asyncio.gather(*(self._queues[n].send(some) for n, some in each.items() if some))
        self._in_earlier_batches -= own.keys()
        for done in elsewhere:
            await done.wait()

    async def _store(self, answered: list[Answered]) -> None:
        if answered:
            calls = [Call.of(r.key, "", reply.as_json(), r.text) for r, reply in answered]
            self.missing.difference_update(call.key for call in calls)
            # Failures that were held back are in nobody's hands until they are on disk.
            with self._under_way([call.key for call in calls if call.key not in self._in_flight]):
                await self._disk.add(calls)
            self.made += len(calls)

    async def _tick(self, started: float) -> None:
        while True:
            self._report(started, final=False)
            await asyncio.sleep(0.5)
            self.job.stop.listen()
            await self._disk.refresh()

    def _announce(self, message: str) -> None:
        self.progress._replace(message=message, done=self.made).emit()

    def _report(self, started: float, final: bool) -> None:
        made, failed, seconds = self.made, len(self.job.failures), time.monotonic() - started
        spending, total = self.job.spending, self.progress.total
        message = (
            f"{made:,}/{total:,} made, {made / max(seconds, 1e-3):,.1f}/s, {self.cached:,} cached, "
            f"{failed:,} failed, {spending.cost:,.2f} spent{spending.at_which_prices}"
        )
        batches = [counts for queue in self._queues.values() for counts in queue.awaited.values()]
        if batches and not final:
            done, sent = map(sum, zip(*batches, strict=True))
            message = f"{done:,} of {count(sent, 'call')} in batches are done, {message}"
        elif not final and 0 < (done := made + failed) < total:
            left = math.ceil(seconds * (total - done) / done)
            message = f"about {datetime.timedelta(seconds=left)} left, {message}"
        self.progress._replace(message=message, done=made + failed, final=final).emit()
