"""Requests that arrive while one batch is being served share the next."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

_GATHER_SECONDS = 0.03
_RELEASED_AT_ONCE = 4
Given = TypeVar("Given")
Served = TypeVar("Served")


class Batcher(Generic[Given, Served]):
    def __init__(
        self, serve: Callable[[list[Given]], Awaitable[Sequence[Served]]], size: int = 1
    ) -> None:
        """A batch of less than `size` waits a moment for more."""
        self._serve, self._size, self._full = serve, size, asyncio.Event()
        self._waiting: list[tuple[Given, asyncio.Future[Served]]] = []
        self._worker: asyncio.Task[None] | None = None

    async def submit(self, given: Given) -> Served:
        served = asyncio.get_running_loop().create_future()
        self._waiting.append((given, served))
        if len(self._waiting) >= self._size:
            self._full.set()
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await served

    async def _work(self) -> None:
        while self._waiting:
            await asyncio.sleep(0)
            if not self._full.is_set():
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._full.wait(), _GATHER_SECONDS)
            self._full.clear()
            batch, self._waiting = self._waiting, []
            try:
                results = await self._serve([given for given, _ in batch])
            except Exception as error:
                for _, served in batch:
                    served.set_exception(error)
            else:
                for done, ((_, served), result) in enumerate(zip(batch, results, strict=True), 1):
                    served.set_result(result)
                    # Callers that go on together send together, and then all queue for the loop.
                    if done % _RELEASED_AT_ONCE == 0:
                        await asyncio.sleep(0)
