"""kind: openai. One attempt at a call; `responses` says what its answer means."""

import json

from judgeaudit.calls.backends.connection import Connection
from judgeaudit.calls.backends.responses import interpret
from judgeaudit.calls.endpoint import Request, Shard
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.errors import JudgeauditError
from judgeaudit.study.models import OpenAIModel


def body_of(request: Request) -> str:
    endpoint = request.endpoint
    settings = {"model": endpoint.identity["model"], **endpoint.parameters(request.labels)}
    return f'{{"messages":{request.payload.json},{json.dumps(settings)[1:]}'


class ChatServer:
    def __init__(self, name: str, spec: OpenAIModel, shard: Shard) -> None:
        self._shown = f"{name} ({spec.model})"
        self.concurrency = len(range(shard[0], spec.concurrency, shard[1]))
        self._connection = Connection(name, spec, self.concurrency)

    async def close(self) -> None:
        await self._connection.close()

    async def send(self, request: Request) -> Reply:
        try:
            sent = body_of(request).encode()
            return interpret(*await self._connection.exchange("/chat/completions", sent))
        except JudgeauditError as error:
            raise JudgeauditError(f"{self._shown}: {error}") from None
