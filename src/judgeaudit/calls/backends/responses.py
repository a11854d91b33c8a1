"""What a chat-completions server's response means."""

import contextlib
import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from judgeaudit.calls.backends import Retry
from judgeaudit.calls.backends.failures import is_web_page, meanings, outcome_of, read_failure
from judgeaudit.calls.served import AFTER_FALLBACK
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.statuses import Status
from judgeaudit.tables.formats import as_text


def interpret(status: int, headers: Mapping[str, str], text: str) -> Reply:
    """The outcome to store. Raises Retry where there may yet be one."""
    if status != 200:
        return outcome_of(read_failure(status, headers, text))
    try:
        body = json.loads(text)
        body = body[0] if isinstance(body, list) else body
        reply = _usage(body.get("usage") or {})
        reply.version = as_text(body.get("model"))
        # LiteLLM's proxy can keep the requested name in the body.
        if headers.get("x-litellm-attempted-fallbacks", "0").strip() not in ("", "0"):
            reply.version += AFTER_FALLBACK
        if error := body.get("error") or body["choices"][0].get("error"):
            return outcome_of(read_failure(status, headers, error), reply)
        return _completion(body["choices"][0], reply)
    except (LookupError, TypeError, AttributeError, ValueError, RecursionError):
        cause = "holds no reply."
        if is_web_page(text):
            title = read_failure(status, headers, text).message[:80]
            cause = f"is a web page ({title}), and no reply. Check base_url."
        raise Retry(f"the server's response {cause}", billed=Reply()) from None


def replying_cache(headers: Mapping[str, str]) -> Mapping[str, Any] | None:
    """The gateway's cache that the response is from, if it says so."""
    for name, value in headers.items():
        if (cache := _cache_behind(name)) and re.search(cache["hit"], value, re.I):
            return {**cache, "header": name}
    return None


@lru_cache(256)
def _cache_behind(header: str) -> Mapping[str, Any] | None:
    return next((c for c in meanings()["caches"] if re.fullmatch(c["header"], header, re.I)), None)


def _usage(usage: dict[str, Any]) -> Reply:
    def number(name: str, within: str = "") -> int | None:
        value = ((usage.get(within) or {}) if within else usage).get(name)
        return int(value) if isinstance(value, int | float) and value >= 0 else None

    read, written, total = (number(f"{p}_tokens") for p in ("prompt", "completion", "total"))
    # Some servers leave reasoning, which is paid for, out of the completion's count.
    reasoning = number("reasoning_tokens", "completion_tokens_details") or 0
    if reasoning > (written or 0):
        written = reasoning + (written or 0)
    if total and read:
        written = max(written or 0, total - read)
    cached = number("cached_tokens", "prompt_tokens_details") or number("prompt_cache_hit_tokens")
    return Reply(
        input_tokens=read, output_tokens=written, cached_tokens=min(cached or 0, read or 0)
    )


@lru_cache(64)
def _status_of(finish_reason: str) -> Status | None:
    for status, spellings in meanings()["finish_reasons"].items():
        if re.fullmatch("|".join(spellings), finish_reason.strip(), re.IGNORECASE):
            return Status(status)
    return None


def _completion(choice: dict[str, Any], reply: Reply) -> Reply:
    message, ending = choice.get("message") or {}, as_text(choice.get("finish_reason"))
    content = message.get("content") or ""
    if isinstance(content, list):
        texts = (part for part in content if part.get("type", "text") in ("text", "output_text"))
        content = "".join(part.get("text", "") for part in texts)
    reply.text = "\n".join(filter(None, [as_text(content), *_arguments(message)]))
    status = _status_of(ending) if ending else Status.OK
    if status == Status.OK:  # A gateway may call every ending "stop".
        fields = (choice.get("provider_specific_fields") or {}) | choice
        ending = as_text(fields.get("native_finish_reason")) or ending
        status = _status_of(ending) or status
    if message.get("refusal"):
        status, reply.text = Status.REFUSED, reply.text or as_text(message["refusal"])
    if status in (None, Status.ERROR):
        raise Retry(f"the reply is unfinished: its finish_reason is {ending[:80]!r}.", billed=reply)
    if status == Status.OK and not reply.text and not (ending and message):
        unbilled = reply.output_tokens == 0
        raise Retry("the server's response holds no reply.", billed=None if unbilled else reply)
    reply.status = status
    reply.tokens = _alternatives((choice.get("logprobs") or {}).get("content") or [], reply.text)
    return reply


def _arguments(message: dict[str, Any]) -> list[str]:
    """Of its tool calls, as JSON in which no marker is escaped."""
    calls = [call.get("function") for call in message.get("tool_calls") or []]
    found = []
    for function in filter(None, calls or [message.get("function_call")]):
        arguments = function.get("arguments") or ""
        if isinstance(arguments, str) and "\\" in arguments:
            with contextlib.suppress(ValueError):
                arguments = json.loads(arguments)
        is_text = isinstance(arguments, str)
        found.append(arguments if is_text else json.dumps(arguments, ensure_ascii=False))
    return found


def _alternatives(tokens: list[dict[str, Any]], text: str) -> list[Any]:
    """Offsets are found from each end, since reasoning or split characters may lie between."""
    placed, start, end = {}, 0, len(text)
    for token in tokens:
        if not text.startswith(token["token"], start):
            break
        placed[start] = token
        start += len(token["token"])
    for token in reversed(tokens):
        if text.endswith(token["token"], 0, end):
            end -= len(token["token"])
            placed[end] = token
        elif end < len(text):
            break
    return [
        [offset, {t["token"]: t["logprob"] for t in [token, *(token.get("top_logprobs") or [])]}]
        for offset, token in sorted(placed.items())
    ]
