"""kind: openai. Pacing, retries and the key; `responses` says what an answer means."""

import asyncio
import ipaddress
import json
import math
import os
import random
import time
import urllib.request
from urllib.parse import urlsplit

import aiohttp

from judgeaudit.calls.backends import CallFailed
from judgeaudit.calls.backends.responses import Retry, interpret
from judgeaudit.calls.endpoint import Endpoint, Request, Shard
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.errors import InputError, JudgeauditError
from judgeaudit.study.models import OPENAI_URL, OpenAIModel

LONGEST_WAIT = 600
FIRST_BACKOFF, LONGEST_BACKOFF = 0.5, 30
_ACCOUNT = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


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


def _proxy_for(url: str) -> str | None:
    """Looked up once. aiohttp's own `trust_env` does it for each call, in a thread."""
    parts, proxies = urlsplit(url), urllib.request.getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(parts.netloc):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


class ChatServer:
    def __init__(self, endpoint: Endpoint, spec: OpenAIModel, shard: Shard) -> None:
        name = endpoint.name
        self.name, self.spec, self._shards = name, spec, shard[1]
        self.concurrency = len(range(shard[0], spec.concurrency, shard[1]))
        self._key = _read_key(name, spec)
        account = _ACCOUNT if spec.base_url == OPENAI_URL else {}
        self._headers = {name: os.environ[v] for name, v in account.items() if os.environ.get(v)}
        self._headers["Authorization"] = f"Bearer {self._key or 'none'}"
        self._headers |= dict.fromkeys(("Content-Type", "Accept"), "application/json")
        self._url, self._proxy = f"{spec.base_url}/chat/completions", _proxy_for(spec.base_url)
        self._settings = json.dumps({"model": spec.model, **endpoint.identity["parameters"]})[1:]
        self._http: aiohttp.ClientSession | None = None
        self._next_start = self._paused_until = 0.0
        self._failures_in_a_row = 0

    async def close(self) -> None:
        if self._http:
            await self._http.close()

    async def send(self, request: Request) -> Reply:
        for attempt in range(self.spec.retries + 1):
            await self._pace(request)
            try:
                return await self._attempt(request)
            except Retry as retry:
                cause, wait = str(retry), retry.wait
            if wait is not None and wait > LONGEST_WAIT:
                asked = f"the server asks for a wait of {wait:,.0f} s"
                raise JudgeauditError(f"{self.name}: {asked}. {cause}")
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
            by_count = 1 / (spec.requests_per_minute or math.inf)
            minutes = max(by_count, tokens / (spec.tokens_per_minute or math.inf))
            start = max(self._next_start, time.monotonic())
            self._next_start = start + 60 * minutes * self._shards
            await asyncio.sleep(start - time.monotonic())

    async def _attempt(self, request: Request) -> Reply:
        self._http = self._http or aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=self.concurrency),
            timeout=aiohttp.ClientTimeout(self.spec.timeout, ceil_threshold=math.inf),
            proxy=self._proxy,
            cookie_jar=aiohttp.DummyCookieJar(),
        )
        sent = f'{{"messages":{request.payload.json},{self._settings}'.encode()
        try:
            # Not as the session's headers, which a proxy would be sent too.
            async with self._http.post(self._url, data=sent, headers=self._headers) as response:
                text = (await response.read()).decode(errors="replace")
        except TimeoutError:
            raise Retry(f"no reply within {self.spec.timeout:g} s") from None
        except (aiohttp.ClientError, OSError) as error:
            self._failures_in_a_row += isinstance(error, aiohttp.ClientConnectorError)
            raise Retry(f"the connection to {self.spec.base_url} failed") from None
        self._failures_in_a_row = 0
        # Servers echo a key that they refuse. A very short one is a placeholder, not a secret.
        if len(self._key) >= 8:
            text = text.replace(self._key, "[key]")
        try:
            return interpret(response.status, response.headers, text)
        except JudgeauditError as error:
            raise JudgeauditError(f"{self.name} ({self.spec.model}): {error}") from None
