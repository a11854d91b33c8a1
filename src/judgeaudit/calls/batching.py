"""Requests that arrive while one batch is being served share the next."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

Given = TypeVar("Given")
Served = TypeVar("Served")


class Batcher(Generic[Given, Served]):
    def __init__(
        self, serve: Callable[[list[Given]], Awaitable[Sequence[Served]]], gather_seconds: float = 0
    ) -> None:
        self._serve, self._gather_seconds = serve, gather_seconds
        self._waiting: list[tuple[Given, asyncio.Future[Served]]] = []
        self._worker: asyncio.Task[None] | None = None

    async def submit(self, given: Given) -> Served:
        served = asyncio.get_running_loop().create_future()
        self._waiting.append((given, served))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await served

    async def _work(self) -> None:
        while self._waiting:
            await asyncio.sleep(self._gather_seconds)
            batch, self._waiting = self._waiting, []
            try:
                results = await self._serve([given for given, _ in batch])
            except Exception as error:
                for _, served in batch:
                    served.set_exception(error)
            else:
                for (_, served), result in zip(batch, results, strict=True):
                    served.set_result(result)
