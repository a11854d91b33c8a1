"""What a chat-completions server's response means. Servers differ most in how they fail."""

import email.utils
import json
import re
import time
from collections.abc import Mapping
from typing import Any

from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.errors import JudgeauditError
from judgeaudit.core.statuses import Status
from judgeaudit.tables.formats import as_text

_TOO_LONG = re.compile(
    r"context[ _](length|window|size)|prompt is too long|input is too long|string_above_max"
    r"|exceeds the maximum number of tokens|maximum model length"
)
_FILTERED = re.compile(r"content[ _](filter|policy|management)|invalid_prompt|flagged|moderation")
_NO_QUOTA = re.compile(r"insufficient[ _](quota|credits|balance)|billing_|credit balance|perday")
_BAD_KEY = re.compile(r"api[ _-]?key")
_NO_MODEL = re.compile(
    r"model_not_found|(unknown|invalid|not a valid) model|pinned to"
    r"|model.{0,200}(not found|does not exist)"
)


class Retry(Exception):
    def __init__(self, cause: str, wait: float | None = None) -> None:
        super().__init__(cause)
        self.wait = wait


def retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "").strip()):
            return float(headers[name]) / unit
    date = email.utils.parsedate_tz(headers.get("retry-after", ""))
    return max(email.utils.mktime_tz(date) - time.time(), 0) if date else None


def interpret(status: int, headers: Mapping[str, str], text: str) -> Reply:
    """The outcome to store. Raises Retry where there may yet be one."""
    try:
        body = json.loads(text)
    except ValueError:
        body = None
    body = body[0] if isinstance(body, list) and body else body
    body = body if isinstance(body, dict) else {}
    if status == 200 and not body.get("error"):
        try:
            return _completion(body)
        except (LookupError, TypeError, AttributeError, ValueError):
            raise Retry("the server's response holds no reply") from None
    error = body.get("error") or body.get("detail") or body.get("message") or text
    if status == 200:
        # OpenRouter reports a provider's failure inside a 200.
        code = error.get("code") if isinstance(error, dict) else None
        status = code if isinstance(code, int) and code >= 400 else 502
    message = as_text(error.get("message", error) if isinstance(error, dict) else error)
    return _failure(status, text.casefold(), " ".join(message.split())[:500], retry_after(headers))


def _failure(status: int, clues: str, message: str, wait: float | None) -> Reply:
    said = f"The server said (HTTP {status}): {message}"
    plain_quota = "exceeded your current quota" in clues and "retry" not in clues
    used_up = _NO_QUOTA.search(clues) or (wait is None and (status == 402 or plain_quota))
    if status < 500 and used_up:
        raise JudgeauditError(f"the account's quota or credit is used up. {said}")
    if status in (402, 408, 409, 425, 429) or status >= 500:
        raise Retry(f"HTTP {status}: {message}", wait)
    if status == 413 or _TOO_LONG.search(clues):
        return Reply(f"The prompt is over the model's context window. {said}", Status.ERROR)
    if status != 401 and _FILTERED.search(clues):
        return Reply(said, Status.REFUSED)
    if _NO_MODEL.search(clues) or status == 404:
        remedy = "Check model and base_url."
        raise JudgeauditError(f"the server does not know this model. {remedy} {said}")
    if status in (401, 403) or _BAD_KEY.search(clues):
        remedy = "Check the variable that api_key_env names."
        raise JudgeauditError(f"the server refused the API key. {remedy} {said}")
    hint = ""
    if "max_tokens" in clues or "temperature" in clues:
        hint = " Reasoning models take no temperature, and max_completion_tokens under extra."
    raise JudgeauditError(f"the server rejected the request.{hint} {said}")


def _completion(body: dict[str, Any]) -> Reply:
    choice = body["choices"][0]
    ending = choice.get("finish_reason")
    if ending in ("error", "abort") or choice.get("error"):
        raise Retry("the server failed part of the way through its reply")
    message = choice.get("message") or {}
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "".join(part.get("text", "") for part in content)
    if message.get("refusal") or str(ending).startswith(("content_filter", "refusal")):
        status, content = Status.REFUSED, content or message.get("refusal") or ""
    elif ending == "length":
        status = Status.TRUNCATED
    elif not message:
        raise LookupError
    else:
        status = Status.OK
    usage = body.get("usage") or {}
    read, written, total = (usage.get(f"{p}_tokens") for p in ("prompt", "completion", "total"))
    # Some servers count reasoning, which is paid for, only in the total.
    written = max(written or 0, total - read) if total and read else written
    tokens = _alternatives((choice.get("logprobs") or {}).get("content") or [], content)
    return Reply(as_text(content), status, as_text(body.get("model")), read, written, tokens=tokens)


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
