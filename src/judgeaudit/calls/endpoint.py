"""A model that can be asked, and the key of each request to it."""

import hashlib
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from judgeaudit.calls.prices import Tariff, tariff_of
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.cells import BASELINE
from judgeaudit.core.hashing import canonical_json, hash_file, hash_value
from judgeaudit.study import plugins
from judgeaudit.study.judges import PythonJudge
from judgeaudit.study.models import LocalModel, OpenAIModel
from judgeaudit.tables.records import Messages, Variables

CHARACTERS_PER_TOKEN = 4
TYPICAL_REPLY_TOKENS = 300
ANY_NUMBER = ("",)
"""In place of labels, where a server's verdict may be any number."""
Subject = TypeVar("Subject")
Outcome = TypeVar("Outcome")
Shard = tuple[int, int]
"""A job's number, from 0, and how many share the calls."""


class Payload:
    """What a model is given: messages, or a function's argument. Judges can share one."""

    __slots__ = ("_hashes", "_json", "render", "tokens")

    def __init__(self, render: Callable[[], Messages | Variables]) -> None:
        self.render, self._json, self._hashes = render, "", dict[str, Any]()

    @property
    def json(self) -> str:
        if not self._json:
            content = self.render()
            texts = (m["content"] for m in content) if isinstance(content, list) else ()
            self.tokens = sum(len(text.encode()) // CHARACTERS_PER_TOKEN + 4 for text in texts)
            self._json = canonical_json(content)
        return self._json

    def forget(self) -> None:
        """Once its reply is stored, its text is seldom needed again."""
        self._json = ""

    def key(self, head: str, tail: str) -> str:
        """The SHA-256 of its JSON between these two texts."""
        if head not in self._hashes:
            self._hashes[head] = hashlib.sha256(f"{head}{self.json}".encode())
        digest = self._hashes[head].copy()
        digest.update(tail.encode())
        return digest.hexdigest()


@dataclass(frozen=True)
class Endpoint:
    name: str
    """Its place in the study, such as judges.mini. It is not in the key."""
    spec: OpenAIModel | LocalModel | PythonJudge
    folder: Path
    with_imports: bool = True
    """Whether a function's key covers the modules that it imports. See `earlier_keys`."""
    on_behalf_of: str = ""
    """The place in the study that its calls count towards, where that is not its own."""
    _frames: dict[object, tuple[str, str]] = field(default_factory=dict, compare=False, init=False)

    @property
    def account(self) -> str:
        return self.on_behalf_of or self.name

    @cached_property
    def identity(self) -> dict[str, Any]:
        """All about the model that can change a reply. Changing this makes users pay again."""
        spec = self.spec
        identity: dict[str, Any] = {"kind": spec.kind}
        if spec.version:
            identity["version"] = spec.version
        if isinstance(spec, PythonJudge):
            source = hash_file(plugins.source_file(spec.function, self.folder))
            if self.with_imports and (files := plugins.neighbours(spec.function, self.folder)):
                identity["imports"] = hash_value({n: hash_file(p) for n, p in files.items()})
            return identity | {"function": spec.function.rpartition(":")[2], "source": source}
        parameters: Any = {"temperature": spec.temperature, "max_tokens": spec.max_tokens}
        if isinstance(spec, LocalModel):
            identity |= {"revision": spec.revision, "dtype": spec.dtype}
        else:
            identity["server"] = spec.served_as or spec.base_url
            if spec.logprobs:
                parameters |= {"logprobs": True, "top_logprobs": 5}
            parameters |= spec.extra
        parameters = {name: value for name, value in parameters.items() if value is not None}
        return identity | {"model": spec.model, "parameters": parameters}

    def parameters(self, labels: tuple[str, ...]) -> dict[str, Any]:
        """Those of a request. With labels, a local model scores them, and a server picks one."""
        spec, usual = self.spec, self.identity["parameters"]
        if not labels:
            return dict(usual)
        if not isinstance(spec, OpenAIModel):
            return {"temperature": usual.get("temperature")}
        asked = usual | {"response_format": _verdict_format(labels)}
        if spec.host == "openrouter.ai":  # It could pick a provider that ignores the schema.
            asked["provider"] = {"require_parameters": True, **usual.get("provider", {})}
        return dict(asked)

    @cached_property
    def tariff(self) -> Tariff | None:
        return tariff_of(self.spec)

    @cached_property
    def in_batches(self) -> bool:
        return isinstance(self.spec, OpenAIModel) and self.spec.batch

    @property
    def reply_limit(self) -> int | None:
        parameters = self.identity.get("parameters", {})
        limit = parameters.get("max_completion_tokens") or parameters.get("max_tokens")
        return limit if isinstance(limit, int) else None

    def request(
        self, given: Payload | Messages, repeat: int = 0, labels: tuple[str, ...] = ()
    ) -> "Request":
        """With `labels`, the verdict is held to one of those."""
        frame = self._frames.get((repeat, labels)) or self._frame(repeat, labels)
        self._frames[repeat, labels] = frame
        payload = given if isinstance(given, Payload) else Payload(list(given).copy)
        return Request(self, payload, repeat, labels, frame, payload.key(*frame))

    def _frame(self, repeat: int, labels: tuple[str, ...]) -> tuple[str, str]:
        """The request's canonical JSON before its payload, and after it."""
        name = "argument" if isinstance(self.spec, PythonJudge) else "messages"
        body = {**self.identity, "repeat": repeat}
        if labels:
            body |= {"labels": sorted(labels), "parameters": self.parameters(labels)}
        head = canonical_json({key: body[key] for key in body if key < name} | {name: 0})
        return head[:-2], "," + canonical_json({key: body[key] for key in body if key > name})[1:]


def _verdict_format(labels: tuple[str, ...]) -> dict[str, Any]:
    """It is in call keys, so it can never change."""
    verdict = {"type": "number"} if labels == ANY_NUMBER else {"type": "string", "enum": [*labels]}
    schema = {
        "type": "object",
        "properties": {"reason": {"type": "string"}, "verdict": verdict},
        "required": ["reason", "verdict"],
        "additionalProperties": False,
    }
    described = {"name": "judgement", "strict": True, "schema": schema}
    return {"type": "json_schema", "json_schema": described}


class Request(NamedTuple):
    endpoint: Endpoint
    payload: Payload
    repeat: int
    labels: tuple[str, ...]
    frame: tuple[str, str]
    key: str

    @property
    def text(self) -> str:
        """The canonical JSON, whose SHA-256 is the key."""
        return self.payload.json.join(self.frame)

    @property
    def input_tokens(self) -> int:
        """An estimate, made without a tokenizer."""
        return self.payload.tokens

    @property
    def output_tokens(self) -> int:
        """An estimate, for a model that has not replied yet."""
        if isinstance(self.endpoint.spec, PythonJudge):
            return 0
        if self.labels and isinstance(self.endpoint.spec, LocalModel):
            return 1
        return min(self.endpoint.reply_limit or TYPICAL_REPLY_TOKENS, TYPICAL_REPLY_TOKENS)


Ask = Callable[[Request], Awaitable[Reply]]


@dataclass(frozen=True, eq=False)
class Conversations(Generic[Subject, Outcome]):
    """One for each subject, such as a trial or a question."""

    endpoints: Sequence[Endpoint]
    subjects: Sequence[Subject]
    converse: Callable[[Subject, Ask], Awaitable[Outcome]]
    question_of: Callable[[Subject], str]
    """Subjects with the same question share a shard, and so their calls."""
    probe_of: Callable[[Subject], str] = lambda subject: BASELINE
