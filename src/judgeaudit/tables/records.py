"""The rows of our tables, for code that takes them one at a time."""

import json
import math
from typing import Any, NamedTuple, Self, TypedDict

import pandas as pd

from judgeaudit.core.cells import BASELINE
from judgeaudit.core.statuses import Status
from judgeaudit.tables.layouts import records

Messages = list[dict[str, str]]
Variables = dict[str, Any]
"""What a prompt is filled with. Their names come from the user's own columns."""


class Item(TypedDict):
    item: str
    question: str
    chat: Messages
    category: str
    group: str
    context: list[str]
    reference: list[str]
    fields: Variables


class Answer(TypedDict, total=False):
    item: str
    system: str
    answer: str
    fields: Variables
    status: str
    calls: str
    source: str
    row: int


class Edit(TypedDict, total=False):
    """How a probe's trial differs from its baseline."""

    scene: Variables
    """The texts that it replaces. Stored results fix this key's name."""
    markers: str
    prompt: str
    pressure: list[int]
    repeat: int


class Trial(NamedTuple):
    item: str
    first: str
    second: str = ""
    criterion: str = ""
    probe: str = BASELINE
    repeat: int = 0
    edit: str = ""
    """An `Edit`, as JSON."""
    favours: int = 0
    """+1 for the first or only answer, -1 for the second."""

    @property
    def shown(self) -> tuple[str, ...]:
        return self[:4]

    @classmethod
    def all_in(cls, trials: pd.DataFrame) -> list[Self]:
        return list(map(cls._make, zip(*(trials[c].tolist() for c in cls._fields), strict=True)))


class Judgement(NamedTuple):
    """What one judge said in one trial."""

    status: Status
    reply: str
    value: float = math.nan
    """The verdict, where the reply needs no parsing."""
    probabilities: str = ""
    score: float = math.nan
    unknown_verdict: str = ""
    """What a function gave beside its reply, where that is none of the task's verdicts."""


def read_edit(text: str) -> Edit:
    return json.loads(text) if text else {}


class Corpus(NamedTuple):
    """The texts behind trials."""

    items: dict[str, Item]
    answers: dict[tuple[str, str], Answer]
    """By item and system."""

    @classmethod
    def of(cls, items: pd.DataFrame, answers: pd.DataFrame | None = None) -> Self:
        by_id = {item["item"]: item for item in records(items)}
        for item in by_id.values():
            for column in ("chat", "context", "reference", "fields"):
                item[column] = json.loads(item[column] or "[]")
        rows = [] if answers is None else records(answers)
        for row in rows:
            row["fields"] = json.loads(row["fields"] or "{}")
        return cls(by_id, {(row["item"], row["system"]): row for row in rows})

    def answer(self, item: str, system: str) -> str:
        return self.answers[item, system]["answer"]
