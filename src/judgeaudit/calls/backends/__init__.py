"""Kinds of model. Each module is imported only when a call has to be made."""

from judgeaudit.calls.backends.base import Backend
from judgeaudit.calls.endpoint import Endpoint, Shard
from judgeaudit.study.models import LocalModel, OpenAIModel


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
