"""A model that can be asked, and the key of each request to it."""

import hashlib
import itertools
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from judgeaudit import plugins
from judgeaudit.hashing import canonical_json, hash_file
from judgeaudit.store.reply import Reply
from judgeaudit.study.judges import PythonJudge
from judgeaudit.study.models import LocalModel, OpenAIModel

Messages = list[dict[str, str]]
CHARACTERS_PER_TOKEN = 4
TYPICAL_REPLY_TOKENS = 300
MISSING = "missing"
"""The status of the stand-in for a reply that is not in the store yet."""


@dataclass(frozen=True)
class Endpoint:
    name: str
    """Its place in the study, such as judges.mini. It is not in the key."""
    spec: OpenAIModel | LocalModel | PythonJudge
    folder: Path

    @cached_property
    def identity(self) -> dict[str, Any]:
        """All about the model that can change a reply. Changing this makes users pay again."""
        spec = self.spec
        identity: dict[str, Any] = {"kind": spec.kind}
        if spec.version:
            identity["version"] = spec.version
        if isinstance(spec, PythonJudge):
            source = hash_file(plugins.source_file(spec.function, self.folder))
            return identity | {"function": spec.function.rpartition(":")[2], "source": source}
        parameters: dict[str, Any] = {
            "temperature": spec.temperature,
            "max_tokens": spec.max_tokens,
        }
        if isinstance(spec, LocalModel):
            identity |= {"revision": spec.revision, "dtype": spec.dtype}
        else:
            identity["server"] = spec.served_as or spec.base_url
            if spec.logprobs:
                parameters |= {"logprobs": True, "top_logprobs": 5}
            parameters |= spec.extra
        parameters = {name: value for name, value in parameters.items() if value is not None}
        return identity | {"model": spec.model, "parameters": parameters}

    @property
    def reply_limit(self) -> int | None:
        parameters = self.identity.get("parameters", {})
        limit = parameters.get("max_completion_tokens") or parameters.get("max_tokens")
        return limit if isinstance(limit, int) else None

    def chat(self, messages: Messages, repeat: int = 0, labels: Sequence[str] = ()) -> "Request":
        """With `labels`, the model scores those in place of writing a reply."""
        body = {**self.identity, "messages": messages, "repeat": repeat}
        if labels:
            body |= {"labels": sorted(labels), "parameters": {"temperature": self.temperature}}
        return Request(self, body)

    def apply(self, argument: dict[str, Any], repeat: int = 0) -> "Request":
        return Request(self, {**self.identity, "argument": argument, "repeat": repeat})

    @property
    def temperature(self) -> float | None:
        return self.identity.get("parameters", {}).get("temperature")


class Request:
    def __init__(self, endpoint: Endpoint, body: dict[str, Any]) -> None:
        self.endpoint, self.body = endpoint, body
        self.text = canonical_json(body)
        self.key = hashlib.sha256(self.text.encode()).hexdigest()

    @property
    def input_tokens(self) -> int:
        """An estimate, made without a tokenizer."""
        messages = self.body.get("messages", [])
        return sum(len(m["content"].encode()) // CHARACTERS_PER_TOKEN + 4 for m in messages)

    @property
    def output_tokens(self) -> int:
        """An estimate, for a model that has not replied yet."""
        if "messages" not in self.body or "labels" in self.body:
            return int("labels" in self.body)
        return min(self.endpoint.reply_limit or TYPICAL_REPLY_TOKENS, TYPICAL_REPLY_TOKENS)

    def cost(self, reply: Reply) -> float:
        price = self.endpoint.spec.price
        if price is None:
            return 0.0
        written = len(reply.text) // CHARACTERS_PER_TOKEN
        return price.of(reply.input_tokens or self.input_tokens, reply.output_tokens or written)


Ask = Callable[[Request], Awaitable[Reply]]


@dataclass(frozen=True, eq=False)
class Job:
    """One conversation per subject (a trial, a question), each of which gives one row."""

    name: str
    endpoints: Sequence[Endpoint]
    subjects: Sequence[dict[str, Any]]
    talk: Callable[[dict[str, Any], Ask], Awaitable[dict[str, Any]]]


def shared_length(sequences: Iterable[Sequence[Any]]) -> int:
    """How many leading elements all the sequences have in common."""
    columns = zip(*sequences, strict=False)
    return sum(1 for _ in itertools.takewhile(lambda column: len(set(column)) == 1, columns))
