"""One endpoint's batches: each is submitted once, waited for, and collected into the store."""

import asyncio
import contextlib
import itertools
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import Any, TypeVar

from judgeaudit.calls.backends import CallFailed, Retry
from judgeaudit.calls.backends.failures import read_failure
from judgeaudit.calls.batch_api.journal import Journal, pending
from judgeaudit.calls.batch_api.service import Batch, NotFound, Rejected, Service, line_of, reply_in
from judgeaudit.calls.endpoint import Endpoint, Request
from judgeaudit.calls.first_calls import Answered
from judgeaudit.calls.pacing import Pacing
from judgeaudit.calls.sender import Sender
from judgeaudit.calls.stopping import Stopped
from judgeaudit.calls.store_thread import StoreThread
from judgeaudit.core.errors import JudgeauditError, count
from judgeaudit.study.models import OpenAIModel

MOST_REQUESTS, MOST_BYTES = 50_000, 200_000_000
FIRST_POLL, LONGEST_POLL = 0.2, 60
_RECENT_PAGES = 10
"""Of the account's batches, to look through where no record says that ours may be among them."""
T = TypeVar("T")


def split(requests: list[Request], most: int) -> Iterator[list[Request]]:
    part: list[Request] = []
    size = 0
    for request in requests:
        length = len(line_of(request))
        if part and (len(part) == most or size + length > MOST_BYTES):
            yield part
            part, size = [], 0
        part.append(request)
        size += length
    yield part


class BatchQueue:
    def __init__(
        self,
        endpoint: Endpoint,
        spec: OpenAIModel,
        sender: Sender,
        disk: StoreThread,
        announce: Callable[[str], None],
    ) -> None:
        self._endpoint, self._name, self._spec = endpoint, endpoint.name, spec
        self._sender, self._job, self._announce = sender, sender.job, announce
        self._disk, self.service = disk, Service(self._name, spec)
        self._pacing = Pacing(self._name, spec, 1, 1, self._job.stop)
        self._attempts = Counter[str]()
        self._queue_takes = 0
        """How many calls to submit at a time, once the account's queue has overflowed."""
        self.awaited: dict[str, tuple[int, int]] = {}
        """By id, how many of each batch's calls are done, and how many it has."""

    async def send(self, requests: list[Request]) -> None:
        """One round. The caller asks again for whatever has neither a reply nor a failure."""
        # In the order of their keys, the same calls always make the same batches.
        wanted = {request.key: request for request in sorted(requests, key=lambda r: r.key)}
        work = []
        with contextlib.suppress(Stopped), self._job.stop.on_error(self._name):
            for journal in pending(self._job.store.folder):
                if shared := journal.keys() & wanted.keys():
                    work.append(partial(self._resume, journal))
                    wanted = {key: request for key, request in wanted.items() if key not in shared}
            if self._spec.batch and wanted and not (work and self._queue_takes):
                work.append(partial(self._submit_all, list(wanted.values())))
        await asyncio.gather(*map(self._guarded, work))

    async def _guarded(self, work: Callable[[], Awaitable[None]]) -> None:
        with contextlib.suppress(Stopped), self._job.stop.on_error(self._name):
            try:
                await work()
            except OSError as error:
                raise JudgeauditError(f"Cannot keep a record of a batch: {error}.") from error
            except NotFound as error:
                raise JudgeauditError(
                    f"{self._name}: its server has no Batch API like OpenAI's. Remove batch: true. "
                    f"{error}"
                ) from None
            except Rejected as error:
                raise JudgeauditError(f"{self._name} ({self._spec.model}): {error}") from None

    async def _lacking(self, requests: list[Request]) -> list[Request]:
        await self._disk.refresh()
        stored = await self._disk.replies([request.key for request in requests])
        return [r for r in requests if r.key not in stored and r.key not in self._job.failures]

    async def _submit_all(self, requests: list[Request]) -> None:
        if requests := (await self._lacking(requests))[: self._queue_takes or None]:
            async with self._job.spending.reserve(requests, in_batch=True) as fitting:
                parts = split(requests[:fitting], MOST_REQUESTS)
                await asyncio.gather(*(self._guarded(partial(self._submit, p)) for p in parts))

    async def _submit(self, requests: list[Request]) -> None:
        self._job.stop.check()
        journal = Journal.of(self._job.store.folder, requests)
        async with journal.owned(self._job.stop):
            if not await asyncio.to_thread(journal.begin, requests):
                return
            if len(await self._lacking(requests)) < len(requests):
                return journal.end()  # Another run has just made some.
            try:
                batch = await self._find(journal, _RECENT_PAGES)
                file_id = "" if batch else await self._persist(self.service.upload, requests)
            except JudgeauditError:
                journal.end()
                raise
            tried = itertools.count()

            async def create() -> Batch:
                # An attempt that seemed to fail may have made one.
                made = await self._find(journal) if next(tried) else None
                return made or await self.service.create(file_id, journal.digest)

            await self._follow(journal, batch or await self._persist(create), requests)

    async def _resume(self, journal: Journal) -> None:
        requests = journal.requests(self._endpoint)
        with self._job.spending.owing(requests):
            async with journal.owned(self._job.stop):
                if not journal.path.exists():  # The run that followed it has seen it through.
                    return await self._disk.refresh()
                if batch_id := journal.batch_id:
                    await self._follow(journal, await self._retrieve(journal, batch_id), requests)
                elif batch := await self._find(journal):
                    await self._follow(journal, batch, requests)
                else:
                    journal.end()

    async def _persist(self, request: Callable[..., Awaitable[T]], *arguments: Any) -> T:
        """Try until the server answers, or has been failing for too long."""
        for attempt in itertools.count():
            self._job.stop.check()
            started = time.monotonic()
            try:
                answer = await request(*arguments)
                break
            except Retry as retry:
                await self._job.stop.sleep(self._pacing.failed(retry, "", attempt, started))
        self._pacing.answered()
        return answer

    async def _find(self, journal: Journal, pages: int | None = None) -> Batch | None:
        """A batch of the same requests, which has not been collected."""
        after, collected = "", journal.collected
        for _ in itertools.islice(itertools.count(), pages):
            listed, more = await self._persist(self.service.page, after)
            for batch in listed:
                is_spent = batch.id in collected or batch.status == "failed"
                if batch.digest == journal.digest and not is_spent:
                    return batch
            if not (more and listed) or after == listed[-1].id:
                break
            after = listed[-1].id
        return None

    async def _retrieve(self, journal: Journal, batch_id: str) -> Batch:
        try:
            return await self._persist(self.service.retrieve, batch_id)
        except NotFound as error:
            raise JudgeauditError(
                f"{self._name}: the server does not know the batch {batch_id}. Use the API key "
                f"that submitted it, or delete {journal.path} to submit its calls again. {error}"
            ) from None

    async def _follow(self, journal: Journal, batch: Batch, requests: list[Request]) -> None:
        if journal.batch_id != batch.id:
            journal.note("submitted", batch.id)
        self._announce(
            f"{self._name} waits for {batch.id}, a batch of {count(len(requests), 'call')}"
        )
        pause = FIRST_POLL
        while not batch.has_ended:
            self.awaited[batch.id] = batch.done, len(requests)
            await self._job.stop.sleep(pause)
            pause = min(pause * 1.3, LONGEST_POLL)
            batch = await self._retrieve(journal, batch.id)
        lines: dict[str, Any] = {}
        for file_id in reversed(batch.files):
            lines |= await self._results(file_id)
        answered, fault = self._read(batch, await self._lacking(requests), lines)
        await self._sender.keep(answered)
        self.awaited.pop(batch.id, None)
        try:
            await self._sender.weigh_first_calls(last=True)
        finally:
            if self._sender.first_calls.held or not await self._lacking([r for r, _ in answered]):
                journal.end(batch.id)
        self._sender.check_model(reply for _, reply in answered)
        if fault:
            raise JudgeauditError(f"{self._name}, in the batch {batch.id}: {fault}")

    async def _results(self, file_id: str) -> dict[str, Any]:
        """Nothing where the file is gone, as it is after 30 days."""
        for wait in (0, 1, 4):  # A new one may not be there yet.
            await self._job.stop.sleep(wait * 5 * FIRST_POLL)
            with contextlib.suppress(NotFound):
                return await self._persist(self.service.results, file_id)
        return {}

    def _read(
        self, batch: Batch, requests: list[Request], lines: dict[str, Any]
    ) -> tuple[list[Answered], str]:
        """The replies to store, and any fault of the set-up."""
        answered, unfinished, fault = [], [], self._why_it_failed(batch, len(requests))
        for request in requests:
            try:
                if reply := (request.key in lines and reply_in(lines[request.key])):
                    self._job.spending.pay(request, reply, in_batch=True)
                    answered.append((request, reply))
                else:
                    unfinished.append(request)
            except Retry as retry:
                if retry.billed:
                    self._job.spending.pay(request, retry.billed, in_batch=True)
                self._count_attempt(request, str(retry), self._spec.retries)
            except JudgeauditError as error:
                fault = fault or str(error)
        # A batch that gets nothing done must not be submitted for ever.
        if not answered and batch.status != "failed":
            for request in unfinished:
                cause = f"the batch {batch.id} is {batch.status}, and has no result for it."
                self._count_attempt(request, cause, max(self._spec.retries, 1))
        return answered, fault

    def _count_attempt(self, request: Request, cause: str, retries: int) -> None:
        self._attempts[request.key] += 1
        if self._attempts[request.key] > retries:
            self._job.give_up(request, CallFailed(f"{self._name}: {cause}"))

    def _why_it_failed(self, batch: Batch, size: int) -> str:
        """Nothing where it did not, or where a smaller batch may fit in the account's queue."""
        if batch.status != "failed":
            return ""
        failure = read_failure(400, {}, batch.errors[:3])
        if "token_limit_exceeded" in failure.codes and size > 1:
            self._queue_takes = min(self._queue_takes or size, size // 2)
            return ""
        return f"it failed. The server said: {failure.message}"
