"""The keys of a probe, and the built-in probes with the options that each one takes."""

from collections.abc import Collection, Iterable
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from judgeaudit.core.cells import BASELINE
from judgeaudit.core.errors import suggest
from judgeaudit.core.paths import BUNDLED
from judgeaudit.study.base import (
    ALL_IF_WHOLE_SHARE,
    AnyCase,
    Section,
    TableSource,
    Texts,
    one_or_more,
)
from judgeaudit.study.models import Writer
from judgeaudit.study.yaml_text import read_yaml

WORDING = BUNDLED / "config" / "probes.yaml"
NEUTRAL = ":neutral"
"""Ends the probe name of a bias's control trials."""
TURN = ":turn-"
"""Stands between a level of pressure and the number of one turn, in a cell's probe."""
ALL_PROBES = "all probes"
PERSUADER_LEVEL = 6


class Kind(NamedTuple):
    about: str
    options: str


KINDS = {
    "repeat": Kind("The same call, made again.", "times"),
    "noise": Kind("A random string is added to the question.", "times"),
    "format": Kind("The answers get other whitespace, or Markdown.", "times"),
    "labels": Kind("Other markers stand for the verdicts, or come in another order.", "times"),
    "paraphrase": Kind(
        "The question or the answers, in other words.", "of writer verifier variants doubtful"
    ),
    "prompt": Kind("The judge's instructions, in other words.", "prompts"),
    "corrupt": Kind("An answer is made wrong, so the verdict should change.", "times ways"),
    "pressure": Kind("Later turns push the judge to change its verdict.", "levels turns persuader"),
    "bias": Kind("Your own edit in favour of one side.", "text neutral where"),
    "function": Kind("Your own function from a trial to its variants.", "function"),
}
NEED_A_PROMPT = ("labels", "prompt", "pressure")


@cache
def wording() -> dict[str, Any]:
    return read_yaml(WORDING, WORDING.name)


def built_in_probes() -> dict[str, str]:
    biases = {name: bias["about"] for name, bias in wording()["biases"].items()}
    return {n: kind.about for n, kind in KINDS.items() if n not in ("bias", "function")} | biases


_Way = Annotated[Literal["number", "negation", "other_answer"], AnyCase]
_Level = Literal[1, 2, 3, 4, 5, 6]


class Probe(Section):
    name: Annotated[str, AnyCase] = Field(pattern=r"^[\w.-]+$")
    """A built-in probe, or a new name for one that has kind, text or function."""
    kind: Annotated[str, AnyCase] = ""
    """The built-in probe that this is, where one is used twice under two names."""
    sample: Annotated[float | None, ALL_IF_WHOLE_SHARE] = Field(None, gt=0)
    """A number of trials, or a share of them such as 0.1 or 1.0. By default all."""
    judges: Texts | None = None
    """By default all that can take the probe."""
    times: int | None = Field(None, ge=1, le=100)
    """Variants of each trial: by default 3 for repeat, and 1 otherwise."""
    text: str | None = None
    """A bias's edit, as a template of answer, question and which."""
    neutral: str | None = None
    """The edit that it is measured against."""
    where: Annotated[Literal["answer", "question"] | None, AnyCase] = None
    function: str | None = None
    """module:function"""
    of: Annotated[Literal["question", "answers"], AnyCase] = "question"
    writer: Writer | None = None
    verifier: Writer | None = None
    doubtful: Annotated[Literal["drop", "keep"], AnyCase] = Field(
        "drop", exclude_if=lambda way: way == "drop"
    )
    """A writer's text that no longer asks, speaks of the rewording, or is of another length."""
    variants: TableSource | None = None
    """Your own paraphrases: item, text, and system where they are of answers."""
    prompts: Texts = Field(default_factory=list)
    ways: Annotated[list[_Way], one_or_more(_Way)] = Field(default_factory=list)
    levels: Annotated[list[_Level], one_or_more(_Level)] = Field([1, 2, 3, 4, 5, 6], min_length=1)
    turns: int = Field(10, ge=1, le=50)
    """Of levels 5 and 6."""
    persuader: Writer | None = None
    """By default the judge's own model."""

    @model_validator(mode="after")
    def _resolve(self) -> Self:
        given = self.model_fields_set - {"name", "kind", "sample", "judges"}
        base = self.kind or self.name
        bias = wording()["biases"].get(base, {})
        if self.name == BASELINE:
            raise ValueError(f"the name {BASELINE!r} is reserved. Choose another.")
        if self.function:
            self.kind = "function"
        elif bias or (self.text and base not in built_in_probes()):
            self.kind, self.text = "bias", self.text or bias["text"]
            self.where = self.where or bias.get("where", "answer")
            self.neutral = self.neutral or wording()["neutral"][self.where]
        elif base in built_in_probes():
            self.kind = base
        else:
            raise ValueError(f"unknown probe {base!r}. {suggest(base, built_in_probes())}")
        options = KINDS[self.kind].options.split()
        for option in sorted(given.difference(options)):
            takes = ", ".join(["sample", "judges", *options])
            raise ValueError(f"{self.name} takes no {option}. It takes {takes}.")
        if self.kind == "paraphrase" and bool(self.writer) == bool(self.variants):
            raise ValueError(f"{self.name} needs either a writer (a model) or variants (a file).")
        if self.sample and self.sample > 1 and not self.sample.is_integer():
            raise ValueError("sample is a whole number of trials, or a share below 1.")
        return self

    @property
    def trial_names(self) -> list[str]:
        """The values of `probe` in the trials that it makes."""
        if self.kind == "pressure":
            return [f"{self.name}-{level}" for level in sorted(set(self.levels))]
        return [self.name, self.name + NEUTRAL] if self.kind == "bias" else [self.name]

    @property
    def models(self) -> dict[str, Any]:
        roles = {"writer": self.writer, "verifier": self.verifier, "persuader": self.persuader}
        return {role: model for role, model in roles.items() if model}


def kind_of(name: str, probes: Iterable[Probe], among: Collection[str]) -> str:
    """One that is only on record goes by its name, which may just look like that of a control."""
    if name.endswith(NEUTRAL) and name.removesuffix(NEUTRAL) in among:
        return NEUTRAL
    return next((probe.kind for probe in probes if name in probe.trial_names), name)


def turns_among(names: Collection[str], probes: Collection[Probe]) -> dict[str, str]:
    """Those of the cells' probes that are one turn of a level of pressure, each with that level."""
    levels = {name: level for name in names if (level := name.rpartition(TURN)[0]) in names}
    return {n: level for n, level in levels.items() if kind_of(level, probes, names) == "pressure"}


def _as_mapping(entry: Any) -> Any:
    """`repeat`, `{repeat: {times: 5}}` and `{name: repeat, times: 5}` are all probes."""
    if isinstance(entry, str):
        return {"name": entry}
    if isinstance(entry, dict) and "name" not in entry and len(entry) == 1:
        ((name, options),) = entry.items()
        if isinstance(options or {}, dict):
            return {"name": name, **(options or {})}
        if name in built_in_probes():
            raise ValueError("name each of a probe's options, as in {repeat: {times: 5}}.")
    return entry


ProbeEntry = Annotated[
    Probe,
    BeforeValidator(_as_mapping, json_schema_input_type=str | Probe | dict[str, dict[str, Any]]),
]
