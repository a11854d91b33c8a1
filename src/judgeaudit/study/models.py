"""The keys of a model that is called, as a judge or to write text."""

import ipaddress
import re
from typing import Annotated, Literal, Self
from urllib.parse import parse_qsl, urlsplit

from pydantic import BeforeValidator, Field, field_validator, model_validator

from judgeaudit.core.credentials import SECRET_NAME
from judgeaudit.core.hashing import canonical_json
from judgeaudit.study.base import PassedOn, Section, fold_kind, unless_given

OPENAI_URL = "https://api.openai.com/v1"
OPERATIONAL = {
    *("api_key_env", "batch_size", "concurrency", "device", "price", "retries", "timeout"),
    *("requests_per_minute", "tokens_per_minute", "batch", "headers_env"),
}
"""The keys of a model that change no reply."""


class Price(Section):
    """In any one currency."""

    input: float = Field(0, ge=0)
    """Per million tokens of prompt."""
    cached_input: float | None = Field(None, ge=0, exclude_if=lambda price: price is None)
    """Per million tokens of prompt that the server had cached. By default as input."""
    output: float = Field(0, ge=0)
    """Per million tokens of reply, reasoning included."""
    call: float = Field(0, ge=0)
    """Per call."""


class Budget(Section):
    """The most that one run may spend. The next run goes on from there."""

    calls: int | None = Field(None, ge=0)
    cost: float | None = Field(None, ge=0)


class Called(Section):
    version: str = ""
    """Change it to make every call afresh."""
    price: Price | None = None


def _variable_name(name: str) -> str:
    looks_like_key = len(name) > 24 and not name.isupper() and not name.islower()
    if not name.isidentifier() or looks_like_key or re.fullmatch(r"[0-9a-f]{24,}", name):
        raise ValueError("give the name of an environment variable, not the key itself.")
    return name


class OpenAIModel(Called):
    """Any server that speaks chat completions."""

    kind: Literal["openai"]
    model: str
    base_url: str = OPENAI_URL
    served_as: str | None = None
    """Stands for base_url in call keys, for a server whose port or node changes."""
    api_key_env: str | None = None
    """The name of the variable that holds the key. For OpenAI itself, OPENAI_API_KEY."""
    headers_env: dict[str, str] = unless_given(default_factory=dict)
    """More headers: each one's name, then the name of the variable that holds its value."""
    expected_model: str | None = unless_given(default=None)
    """The model that replies should name, where model is a deployment or an alias."""
    require_model: bool = unless_given(default=False)
    """Stop, and do not only warn, when another model answers."""
    batch: bool = unless_given(default=False)
    """Send new calls through the Batch API: half the price, and up to a day's wait."""
    temperature: float | None = Field(None, ge=0)
    """Sent only when it is set, as max_tokens is."""
    max_tokens: int | None = Field(None, ge=1)
    logprobs: bool = False
    """Ask for the probabilities of the verdicts."""
    extra: PassedOn = Field(default_factory=dict)
    """More fields of the request, sent as they are."""
    concurrency: int = Field(8, ge=1, le=4096)
    timeout: float = Field(300, gt=0)
    """Seconds for one attempt."""
    retries: int = Field(5, ge=0, le=20)
    requests_per_minute: float | None = Field(None, gt=0)
    tokens_per_minute: float | None = Field(None, gt=0)

    @property
    def real_model(self) -> str:
        return self.expected_model or self.model

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or ""

    @property
    def is_private(self) -> bool:
        """Whether the server is on this machine or its network."""
        try:
            return ipaddress.ip_address(self.host).is_private
        except ValueError:
            return self.host == "localhost"

    @field_validator("base_url")
    @classmethod
    def _check_url(cls, url: str) -> str:
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("write a full address, such as http://localhost:8080/v1.")
        if "@" in parts.netloc or any(SECRET_NAME.search(n) for n, _ in parse_qsl(parts.query)):
            raise ValueError("it cannot hold a password or a key. Use api_key_env or headers_env.")
        base, mark, query = url.strip().partition("?")
        return base.rstrip("/").removesuffix("/chat/completions") + mark + query

    @field_validator("api_key_env")
    @classmethod
    def _check_variable(cls, name: str) -> str:
        return _variable_name(name)

    @field_validator("headers_env")
    @classmethod
    def _check_headers(cls, headers: dict[str, str]) -> dict[str, str]:
        if not all(re.fullmatch(r"[\w.-]+", header, re.ASCII) for header in headers):
            raise ValueError("write a header's name and then a variable's, as in api-key: MY_KEY.")
        return {header: _variable_name(variable) for header, variable in headers.items()}

    @model_validator(mode="after")
    def _check_extra(self) -> Self:
        if "n" in self.extra:
            raise ValueError(
                "extra.n: some servers ignore it without saying so. Use the repeat probe, or "
                "samples under generate, which make separate calls."
            )
        for key in sorted({"model", "messages", "stream", "api_key"}.intersection(self.extra)):
            raise ValueError(f"extra.{key} cannot be set.")
        try:
            canonical_json(self.extra)
        except TypeError:
            raise ValueError(
                "extra: it cannot be sent as JSON. If a mapping has both numbers and texts as "
                "keys, put them all in quotes."
            ) from None
        return self


class LocalModel(Called):
    """A Hugging Face model, run in this process."""

    kind: Literal["local"]
    model: str
    """A name on the hub, or a folder."""
    revision: str = "main"
    dtype: Literal["float32", "float16", "bfloat16"] = "float32"
    temperature: float = Field(0, ge=0)
    max_tokens: int = Field(256, ge=1)
    batch_size: int = Field(8, ge=1, le=1024)
    device: str | None = None
    """By default a GPU, if there is one."""


class Prompted(Section):
    prompt: str | None = None
    """A bundled prompt's name, or a Jinja file."""
    system_prompt: str | None = None


class Writing(Prompted):
    samples: int = Field(1, ge=1, le=1000)
    """Answers per question. Several become the systems NAME-1, NAME-2, …"""

    @property
    def draws_at_random(self) -> bool:
        sent = {"temperature": getattr(self, "temperature", None), **getattr(self, "extra", {})}
        return sent["temperature"] != 0 and sent.get("seed") is None

    @model_validator(mode="after")
    def _check_sampling(self) -> Self:
        if self.samples > 1 and getattr(self, "temperature", None) == 0:
            raise ValueError("several samples need a temperature above 0, or all are the same.")
        return self


class OpenAIWriter(Writing, OpenAIModel):
    pass


class LocalWriter(Writing, LocalModel):
    pass


Writer = Annotated[
    OpenAIWriter | LocalWriter, Field(discriminator="kind"), BeforeValidator(fold_kind)
]
