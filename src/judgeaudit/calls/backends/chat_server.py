"""kind: openai. One attempt at a call; `responses` says what its answer means."""

import json
from typing import Any

from judgeaudit.calls.backends import Retry
from judgeaudit.calls.backends.connection import Connection, Response
from judgeaudit.calls.backends.responses import interpret, replying_cache
from judgeaudit.calls.endpoint import Request, Shard
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.errors import JudgeauditError
from judgeaudit.core.statuses import Status
from judgeaudit.study.models import OpenAIModel


def body_of(request: Request, **unkeyed: Any) -> str:
    endpoint = request.endpoint
    settings = {"model": endpoint.identity["model"]} | endpoint.parameters(request.labels) | unkeyed
    return f'{{"messages":{request.payload.json},{json.dumps(settings)[1:]}'


class ChatServer:
    def __init__(self, name: str, spec: OpenAIModel, shard: Shard) -> None:
        self._shown = f"{name} ({spec.model})"
        self.concurrency = len(range(shard[0], spec.concurrency, shard[1]))
        self._connection = Connection(name, spec, self.concurrency)
        self._starts_afresh, self._has_repeated = bool(spec.version), False
        self._bypass: dict[str, Any] = {}

    async def close(self) -> None:
        await self._connection.close()

    async def send(self, request: Request) -> Reply:
        try:
            return interpret(*await self._exchange(request))
        except JudgeauditError as error:
            raise JudgeauditError(f"{self._shown}: {error}") from None

    async def _exchange(self, request: Request) -> Response:
        """A gateway's cache may answer a first call, but never one that has to be a new sample."""
        # From then on, even a first call could be given what its own repeat got.
        self._has_repeated |= request.repeat > 0
        bypass = self._bypass
        sent = body_of(request, **bypass).encode()
        response = await self._connection.exchange("/chat/completions", sent)
        if cache := replying_cache(response.headers):
            is_unwanted = self._has_repeated or self._starts_afresh or _has_failed(response)
            if is_unwanted and "bypass" in cache and not bypass:
                self._bypass = cache["bypass"]
                return await self._exchange(request)
            if self._has_repeated:
                raise JudgeauditError(
                    f"a gateway answered from its own cache ({cache['header']}), so every repeat "
                    "or sample would be a copy of one reply. Turn that cache off for these calls. "
                    "If a header does so, send it with headers_env, which repeats no stored call."
                )
        return response


def _has_failed(response: Response) -> bool:
    try:
        reply = interpret(*response)
    except Retry:
        return True
    return reply.status != Status.OK or not reply.text.strip()
