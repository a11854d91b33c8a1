"""A live run's commits and look-ups, which take turns in one thread.

So the event loop never waits for the disk, or for a file that another run has locked.
"""

import asyncio
import datetime
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from judgeaudit.calls.batching import Batcher
from judgeaudit.calls.store.calls import CallStore
from judgeaudit.calls.store.database import Call
from judgeaudit.calls.store.reply import Reply

T = TypeVar("T")


class StoreThread:
    def __init__(self, store: CallStore) -> None:
        self._store, self.executor = store, ThreadPoolExecutor(1)
        self._commits, self._look_ups = Batcher(self._commit), Batcher(self._look_up)

    async def add(self, calls: list[Call]) -> None:
        """They get their time here, and are on disk when it returns."""
        await self._commits.submit(calls)

    async def reply(self, key: str) -> Reply | None:
        return await self._look_ups.submit(key)

    async def replies(self, keys: list[str]) -> dict[str, Reply]:
        return await self._do(self._store.replies, keys)

    async def refresh(self) -> None:
        await self._do(self._store.refresh)

    async def _commit(self, lists: list[list[Call]]) -> list[list[Call]]:
        await self._do(self._store.add, _with_time(call for some in lists for call in some))
        return lists

    async def _look_up(self, keys: list[str]) -> list[Reply | None]:
        return list(map((await self.replies(keys)).get, keys))

    async def _do(self, work: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.get_running_loop().run_in_executor(self.executor, work, *arguments)


def _with_time(calls: Iterable[Call]) -> Iterator[Call]:
    """A generator, so that the clock is read only once the store has locked its file."""
    now = datetime.datetime.now(datetime.UTC).isoformat(timespec="microseconds")
    for call in calls:
        yield call._replace(time=now)
