"""The requests of the Batch API. None of them is tried again here."""

import contextlib
import io
import json
from collections.abc import AsyncIterator
from typing import Any, NamedTuple
from urllib.parse import quote

import aiohttp

from judgeaudit.calls.backends import Retry
from judgeaudit.calls.backends.chat_server import body_of
from judgeaudit.calls.backends.connection import Connection
from judgeaudit.calls.backends.failures import outcome_of, read_failure
from judgeaudit.calls.backends.responses import interpret
from judgeaudit.calls.endpoint import Request
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.errors import JudgeauditError
from judgeaudit.study.models import OpenAIModel

_ROUTE, _TAG = "/v1/chat/completions", "judgeaudit_input"
_LONGEST_TRANSFER = 3600
_NOT_THERE = (404, 405, 501)


class Rejected(JudgeauditError):
    pass


class NotFound(JudgeauditError):
    pass


class Batch(NamedTuple):
    id: str
    status: str
    digest: str
    done: int
    files: list[str]
    """Those that hold its results."""
    errors: list[Any]

    @property
    def has_ended(self) -> bool:
        return self.status in ("completed", "failed", "expired", "cancelled")


def line_of(request: Request) -> bytes:
    head = f'"custom_id":"{request.key}","method":"POST","url":"{_ROUTE}"'
    return f'{{{head},"body":{body_of(request)}}}\n'.encode()


def reply_in(line: dict[str, Any]) -> Reply | None:
    """As `interpret`, for a line of results. None where the batch ended before that call."""
    if (response := line.get("response")) and response.get("body"):
        return interpret(response.get("status_code") or 200, {}, json.dumps(response["body"]))
    failure = read_failure(200, {}, line.get("error"))
    return None if {"batch_expired", "batch_cancelled"} & {*failure.codes} else outcome_of(failure)


def _batch(given: dict[str, Any]) -> Batch:
    counts = given.get("request_counts") or {}
    return Batch(
        str(given["id"]),
        given["status"].casefold(),
        (given.get("metadata") or {}).get(_TAG, ""),
        (counts.get("completed") or 0) + (counts.get("failed") or 0),
        [file for kind in ("output", "error") if (file := given.get(f"{kind}_file_id"))],
        (given.get("errors") or {}).get("data") or [],
    )


class Service:
    def __init__(self, name: str, spec: OpenAIModel) -> None:
        self._connection = Connection(name, spec, 4)
        # A file may take long to move, as long as it does move.
        self._transfer = aiohttp.ClientTimeout(_LONGEST_TRANSFER, sock_read=spec.timeout)

    async def close(self) -> None:
        await self._connection.close()

    @contextlib.asynccontextmanager
    async def _text(self, path: str, data: Any = None, **options: Any) -> AsyncIterator[str]:
        try:
            status, headers, text = await self._connection.exchange(path, data, **options)
            if status >= 300 and status not in _NOT_THERE:
                raise JudgeauditError(outcome_of(read_failure(status, headers, text)).text)
        except JudgeauditError as error:
            raise Rejected(str(error)) from None
        if status in _NOT_THERE:
            said = read_failure(status, headers, text).message
            raise NotFound(f"The server said (HTTP {status}): {said}")
        try:
            yield text
        except (LookupError, TypeError, AttributeError, ValueError, RecursionError):
            raise Retry(f"the server's response to {path} cannot be read.") from None

    async def upload(self, requests: list[Request]) -> str:
        form = aiohttp.FormData({"purpose": "batch"})
        form.add_field("file", io.BytesIO(b"".join(map(line_of, requests))), filename="calls.jsonl")
        async with self._text("/files", form, timeout=self._transfer) as text:
            return str(json.loads(text)["id"])

    async def create(self, file_id: str, digest: str) -> Batch:
        order = {"input_file_id": file_id, "endpoint": _ROUTE, "completion_window": "24h"}
        sent = json.dumps(order | {"metadata": {_TAG: digest}}).encode()
        async with self._text("/batches", sent) as text:
            return _batch(json.loads(text))

    async def retrieve(self, batch_id: str) -> Batch:
        async with self._text(f"/batches/{quote(batch_id, safe='')}") as text:
            return _batch(json.loads(text))

    async def page(self, after: str) -> tuple[list[Batch], bool]:
        """Of the account's batches, and whether more follow."""
        query = {"limit": "100"} | ({"after": after} if after else {})
        async with self._text("/batches", params=query) as text:
            listing = json.loads(text)
            return list(map(_batch, listing["data"] or [])), bool(listing.get("has_more"))

    async def results(self, file_id: str) -> dict[str, dict[str, Any]]:
        """By key."""
        path = f"/files/{quote(file_id, safe='')}/content"
        async with self._text(path, timeout=self._transfer) as text:
            # Not splitlines(), which also breaks at characters that a reply may hold.
            lines = (json.loads(line) for line in text.split("\n") if line.strip())
            return {line["custom_id"]: line for line in lines}
