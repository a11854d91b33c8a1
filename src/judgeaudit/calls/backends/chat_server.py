"""kind: openai. Pacing, retries and the key; `responses` says what an answer means."""

import asyncio
import ipaddress
import json
import math
import os
import random
import time
from urllib.parse import urlsplit

import aiohttp
import httpx2
import openai

from judgeaudit.calls.backends.base import CallFailed
from judgeaudit.calls.backends.responses import Retry, interpret
from judgeaudit.calls.endpoint import Request
from judgeaudit.errors import InputError, JudgeauditError
from judgeaudit.store.reply import Reply
from judgeaudit.study.models import OPENAI_URL, OpenAIModel

LONGEST_WAIT = 600
FIRST_BACKOFF, LONGEST_BACKOFF = 0.5, 30


def _is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_private
    except ValueError:
        return host == "localhost"


def _read_key(name: str, spec: OpenAIModel) -> str:
    # OpenAI's key goes to another server only if the study says so.
    variable = spec.api_key_env or ("OPENAI_API_KEY" if spec.base_url == OPENAI_URL else "")
    key = os.environ.get(variable, "").strip()
    if variable and not key and not _is_local(spec.base_url):
        raise InputError(
            f"{name} needs an API key in the environment variable {variable}. To run without some "
            "judges, list the others under only: in the study."
        )
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{name}: {variable} holds characters that no API key has. Set it again.")
    return key


class ChatServer:
    def __init__(self, name: str, spec: OpenAIModel, shard: tuple[int, int]) -> None:
        self.name, self.spec, self._shards = name, spec, shard[1]
        self.concurrency = len(range(shard[0], spec.concurrency, shard[1]))
        self._key = _read_key(name, spec)
        limits = httpx2.Limits(max_connections=self.concurrency, max_keepalive_connections=None)
        self._http = openai.DefaultAioHttpClient(limits=limits, timeout=None)
        client = openai.AsyncOpenAI(
            api_key=self._key or "none", base_url=spec.base_url, http_client=self._http
        )
        # The library would build these again for each call, which took a third of its CPU time.
        headers = {**client.default_headers, **client.auth_headers}
        self._headers = httpx2.Headers({k: v for k, v in headers.items() if isinstance(v, str)})
        self._url = client.base_url.join("chat/completions")
        self._next_start = self._paused_until = 0.0
        self._failures_in_a_row = 0

    async def close(self) -> None:
        await self._http.aclose()

    async def send(self, request: Request) -> Reply:
        for attempt in range(self.spec.retries + 1):
            await self._pace(request)
            try:
                return await self._attempt(request)
            except Retry as retry:
                cause, wait = str(retry), retry.wait
            if wait is not None and wait > LONGEST_WAIT:
                raise JudgeauditError(
                    f"{self.name}: the server asks for a wait of {wait:,.0f} s. {cause}"
                )
            if wait is not None:
                self._paused_until = max(self._paused_until, time.monotonic() + wait)
            elif attempt < self.spec.retries:
                backoff = min(FIRST_BACKOFF * 2**attempt, LONGEST_BACKOFF)
                await asyncio.sleep(backoff * random.uniform(0.75, 1.25))
        # With the server down, trying each of 250,000 calls in turn would take days.
        if self._failures_in_a_row >= max(2 * self.concurrency, 10) * (self.spec.retries + 1):
            raise JudgeauditError(f"{self.name}: {cause}. Is the server running?")
        raise CallFailed(f"{self.name}: {cause}")

    async def _pace(self, request: Request) -> None:
        """Space requests evenly, and hold all of them back while the server has asked for it."""
        spec = self.spec
        while (pause := self._paused_until - time.monotonic()) > 0:
            await asyncio.sleep(pause)
        if spec.requests_per_minute or spec.tokens_per_minute:
            tokens = request.input_tokens + (request.endpoint.reply_limit or request.output_tokens)
            minutes = max(
                1 / (spec.requests_per_minute or math.inf),
                tokens / (spec.tokens_per_minute or math.inf),
            )
            start = max(self._next_start, time.monotonic())
            self._next_start = start + 60 * minutes * self._shards
            await asyncio.sleep(start - time.monotonic())

    async def _attempt(self, request: Request) -> Reply:
        body = {key: request.body[key] for key in ("model", "messages")} | request.body[
            "parameters"
        ]
        sent = httpx2.Request("POST", self._url, headers=self._headers, content=json.dumps(body))
        try:
            async with asyncio.timeout(self.spec.timeout):
                response = await self._http.send(sent)
        except TimeoutError:
            raise Retry(f"no reply within {self.spec.timeout:g} s") from None
        except (httpx2.HTTPError, aiohttp.ClientError, OSError) as error:
            self._failures_in_a_row += "connect to" in str(error)
            raise Retry(f"the connection to {self.spec.base_url} failed") from None
        self._failures_in_a_row = 0
        text = response.text
        # Servers echo a key that they refuse. A very short one is a placeholder, not a secret.
        if len(self._key) >= 8:
            text = text.replace(self._key, "[key]")
        try:
            return interpret(response.status_code, response.headers, text)
        except JudgeauditError as error:
            raise JudgeauditError(f"{self.name} ({self.spec.model}): {error}") from None
