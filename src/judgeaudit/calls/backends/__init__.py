"""Kinds of model. Each module is imported only when a call has to be made."""

from typing import Protocol

from judgeaudit.calls.endpoint import Endpoint, Request, Shard
from judgeaudit.calls.store.reply import Reply
from judgeaudit.study.models import LocalModel, OpenAIModel


class CallFailed(Exception):
    """This call gave nothing to store. The others go on, and the next run tries it again."""


class Backend(Protocol):
    """A fault that no retry can mend is a JudgeauditError."""

    concurrency: int

    async def send(self, request: Request) -> Reply: ...

    async def close(self) -> None: ...


def open_backend(endpoint: Endpoint, shard: Shard) -> Backend:
    spec = endpoint.spec
    if isinstance(spec, OpenAIModel):
        from judgeaudit.calls.backends.chat_server import ChatServer

        return ChatServer(endpoint, spec, shard)
    if isinstance(spec, LocalModel):
        from judgeaudit.calls.backends.batches import Batches

        return Batches(endpoint.name, spec, endpoint.folder)
    from judgeaudit.calls.backends.function import Function

    return Function(endpoint.name, spec, endpoint.folder)
