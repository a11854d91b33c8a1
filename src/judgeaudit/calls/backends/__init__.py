"""Kinds of model. Each module is imported only when a call has to be made."""

from typing import Protocol

from judgeaudit.calls.endpoint import Endpoint, Request, Shard
from judgeaudit.calls.store.reply import Reply
from judgeaudit.study.models import LocalModel, OpenAIModel


class CallFailed(Exception):
    """This call gave nothing to store. The others go on, and the next run tries it again."""


class Retry(Exception):
    """This attempt gave nothing to store, and another may."""

    def __init__(self, cause: str, wait: float | None = None, billed: Reply | None = None) -> None:
        """`billed` is set where the attempt may have cost money, with its tokens if known."""
        super().__init__(cause)
        self.wait, self.billed = wait, billed


class Backend(Protocol):
    """A fault that no retry can mend is a JudgeauditError."""

    concurrency: int

    async def send(self, request: Request) -> Reply: ...

    async def close(self) -> None: ...


def open_backend(endpoint: Endpoint, shard: Shard) -> Backend:
    spec = endpoint.spec
    if isinstance(spec, OpenAIModel):
        from judgeaudit.calls.backends.chat_server import ChatServer

        return ChatServer(endpoint.name, spec, shard)
    if isinstance(spec, LocalModel):
        from judgeaudit.calls.backends.local import Local

        return Local(endpoint.name, spec, endpoint.folder)
    from judgeaudit.calls.backends.function import Function

    return Function(endpoint.name, spec, endpoint.folder)
