"""What a kind of model provides. A fault that no retry can mend is a JudgeauditError."""

from typing import Protocol

from judgeaudit.calls.endpoint import Request
from judgeaudit.calls.store.reply import Reply


class CallFailed(Exception):
    """This call gave nothing to store. The others go on, and the next run tries it again."""


class Backend(Protocol):
    concurrency: int

    async def send(self, request: Request) -> Reply: ...

    async def close(self) -> None: ...
