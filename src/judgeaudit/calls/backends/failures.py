"""Whether a server's error is about one prompt, will pass, or is a fault of the set-up."""

import contextlib
import email.utils
import json
import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from judgeaudit.calls.backends import Retry
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.errors import JudgeauditError
from judgeaudit.core.paths import PROVIDERS
from judgeaudit.core.statuses import Status
from judgeaudit.study.yaml_text import read_yaml

_OF_THE_PROMPT = {
    "refused": (Status.REFUSED, ""),
    "too_long": (Status.ERROR, "The prompt is over the model's context window. "),
    "truncated": (Status.TRUNCATED, ""),
}
_OF_THE_SET_UP = {
    "bad_key": "the server refused the API key. Check the variable that api_key_env names.",
    "blocked": "the account or the resource is blocked.",
    "gateway": (
        "a proxy or a firewall refused the request. Check the key, and send any credentials of "
        "its own with headers_env. A firewall may also block one prompt for its size or its text."
    ),
    "no_memory": "the server cannot load this model.",
    "no_model": "the server does not know this model. Check model and base_url.",
    "no_quota": "the account's quota or credit is used up.",
    "over_plan": "one request is more than the account's plan allows in a minute.",
    "proxy": "the proxy wants a name and a password. Put them in HTTPS_PROXY or HTTP_PROXY.",
    "redirect": "the server redirects, and headers_env is sent nowhere else. Correct base_url.",
    "rejected": "the server rejected the request.",
}
_HINTS = {
    "max_(completion_)?tokens|temperature": (
        "If it is a reasoning model, remove temperature and max_tokens, and give any limit as "
        "extra: {max_completion_tokens: 4000}."
    ),
    "response_format|json_schema": "It may not take structured: true.",
}
_MAY_BE_BILLED = (400, 408, 499, 500, 502, 504, 524)
_NESTED = {"error", "detail", "details", "message", "metadata", "innererror", "violations", "raw"}
_NESTED |= {"provider_specific_fields"}
_CODES = ("code", "type", "status", "error_type", "reason", "quotaId")
_MESSAGES = ("error", "detail", "message", "msg", "raw")
_ECHO = re.compile(r"""['"]input['"]:|input_value=""")


@cache
def meanings() -> dict[str, Any]:
    return dict(read_yaml(PROVIDERS / "replies.yaml", "replies.yaml"))


@dataclass
class Failure:
    status: int
    wait: float | None = None
    is_page: bool = False
    codes: list[str] = field(default_factory=list)
    messages: list[str] = field(default_factory=list)
    """The server's own words. What it repeats of the prompt is no diagnosis, and is left out."""

    @property
    def message(self) -> str:
        return " ".join(" ".join(dict.fromkeys(self.messages)).split())[:500]

    def fits(self, rule: Mapping[str, Any]) -> bool:
        codes, words = ("|".join(rule.get(key, ())) for key in ("codes", "words"))
        return (
            self.status in rule.get("statuses", [self.status])
            and (not codes or any(re.fullmatch(codes, code, re.I) for code in self.codes))
            and (not words or bool(re.search(words, self.message, re.I)))
            and (not rule.get("delayed") or self.wait is not None)
            and (not rule.get("page") or self.is_page)
        )

    @property
    def meaning(self) -> str:
        fitting = (rule["means"] for rule in meanings()["errors"] if self.fits(rule))
        return next(fitting, "retry" if self.status >= 500 else "rejected")


def is_web_page(body: Any) -> bool:
    return isinstance(body, str) and body.lstrip().startswith("<")


def retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "").strip()):
            return float(headers[name]) / unit
    date = email.utils.parsedate_tz(headers.get("retry-after", ""))
    return max(email.utils.mktime_tz(date) - time.time(), 0) if date else None


def _fields(value: Any, name: str = "error", depth: int = 0) -> Iterator[tuple[str, str]]:
    """Gateways wrap another server's error, as an object or as its JSON."""
    if isinstance(value, str) and name in _NESTED and value.lstrip().startswith(("{", "[")):
        with contextlib.suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, str | int):
        yield name, str(value)
    elif isinstance(value, dict | list) and name in _NESTED and depth < 12:
        entries = value.items() if isinstance(value, dict) else ((name, v) for v in value)
        for key, inner in entries:
            yield from _fields(inner, key, depth + 1)


def read_failure(status: int, headers: Mapping[str, str], error: Any) -> Failure:
    """`error` is the response's text, or the part of it that reports the error."""
    failure = Failure(status, retry_after(headers), is_web_page(error))
    for name, value in _fields(error):
        if name in _CODES:
            failure.codes.append(value)
        elif name in _MESSAGES:
            title = re.search(r"<title>([^<]*)", value[:5000], re.I)
            failure.messages.append(title[1] if title else _ECHO.split(value[:5000])[0])
        elif name == "retryDelay" and re.fullmatch(r"\d+(\.\d+)?s", value):
            failure.wait = max(failure.wait or 0, float(value[:-1]))
    stated = re.search(r"(?:retry|try again) (?:in|after) (\d+(?:\.\d+)?) ?s", failure.message)
    if stated and failure.wait is None:
        failure.wait = float(stated[1])
    if status == 200:  # OpenRouter reports a provider's failure inside a 200.
        failure.status = next((int(c) for c in failure.codes if re.fullmatch(r"[45]\d\d", c)), 500)
    if not failure.messages:
        failure.messages = failure.codes or ["(nothing that can be read)"]
    return failure


def outcome_of(failure: Failure, used: Reply | None = None) -> Reply:
    """What to store, if it is about the prompt. `used` has the tokens that the server counted."""
    meaning, said = failure.meaning, f"The server said (HTTP {failure.status}): {failure.message}"
    if meaning in _OF_THE_PROMPT:
        reply = used or Reply()
        reply.status, reply.text = _OF_THE_PROMPT[meaning][0], _OF_THE_PROMPT[meaning][1] + said
        return reply
    if meaning == "retry":
        billed = used or (Reply() if failure.status in _MAY_BE_BILLED else None)
        raise Retry(f"HTTP {failure.status}: {failure.message}", failure.wait, billed)
    hints = [hint for about, hint in _HINTS.items() if re.search(about, failure.message)]
    raise JudgeauditError(
        " ".join([_OF_THE_SET_UP[meaning], *hints * (meaning == "rejected"), said])
    )
