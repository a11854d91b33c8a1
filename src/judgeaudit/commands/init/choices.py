"""What the user has settled, what is still in doubt, and what `init` makes of both."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pydantic import ValidationError

from judgeaudit.core.errors import InputError
from judgeaudit.core.lexicon import Lexicon
from judgeaudit.core.tasks import Scale, plain_word, read_number
from judgeaudit.study.base import TableOptions
from judgeaudit.tables.user_table import column_name

Keys = dict[str, Any]
"""Of a study file, as they are to be written."""
BLANK = "…"
"""In a flag's value: what the user has to supply."""


class Flag(NamedTuple):
    name: str
    value: str

    def __str__(self) -> str:
        joint = "=" if self.value.startswith("-") else " "
        # shlex spells each ' of a filter with five signs.
        in_double = "'" in self.value and not {*self.value} & {*'"$`\\!'}
        quoted = f'"{self.value}"' if in_double else shlex.quote(self.value)
        return f"--{self.name}" + f"{joint}{quoted}" * bool(self.value)


def scale_flag(scale: Scale) -> Flag:
    return Flag("scale", "{:g},{:g}".format(*scale))


@dataclass(frozen=True)
class Choices:
    """The command's flags. An answer at the terminal is one more."""

    flags: tuple[Flag, ...] = ()

    def also(self, flags: Iterable[Flag]) -> "Choices":
        return Choices((*self.flags, *flags))

    def all(self, name: str) -> list[str]:
        return [flag.value for flag in self.flags if flag.name == name]

    def last(self, name: str) -> str | None:
        return next(reversed(self.all(name)), None)

    def names(self, flag: str, column: str) -> bool:
        return column_name(column) in map(column_name, self.all(flag))

    @property
    def columns(self) -> dict[str, list[str]]:
        """Empty where the user says that the file has none."""
        found: dict[str, list[str]] = {}
        for ours, _, theirs in (given.partition("=") for given in self.all("column")):
            found.setdefault(column_name(ours), []).extend([theirs] if theirs else [])
        return found

    @property
    def values(self) -> dict[str, str]:
        """By each word's plain form."""
        said = {word: ours for word, _, ours in (v.rpartition("=") for v in self.all("value"))}
        if twins := Lexicon(plain_word, said).twins():
            remedy = "Give them one meaning here, and then tell them apart under values."
            raise InputError(f"--value: init takes {twins} for one word. {remedy}")
        return {plain_word(word): ours for word, ours in said.items()}

    @property
    def options(self) -> TableOptions:
        keys = {key: self.last(key) for key in ("format", "encoding", "sheet", "repeated")}
        try:
            return TableOptions.model_validate(keys | {"records": self.all("records")})
        except ValidationError as error:
            problem = error.errors()[0]
            cause = problem["msg"].removeprefix("Input ").removeprefix("Value error, ")
            raise InputError(f"--{problem['loc'][0]}: {cause}.") from None

    @property
    def scale(self) -> Scale | None:
        if (given := self.last("scale")) is None:
            return None
        ends = [self._number("scale", end) for end in given.replace(",", " ").split()]
        if len(ends) != 2 or ends[0] >= ends[1]:
            raise InputError("--scale: give the lowest rating and the highest, as in 1,5.")
        return ends[0], ends[1]

    @property
    def pass_at(self) -> float | None:
        given = self.last("pass-at")
        return None if given is None or self.wants_best else self._number("pass-at", given)

    @property
    def wants_best(self) -> bool:
        return (self.last("pass-at") or "").strip().casefold() == "best"

    @staticmethod
    def _number(flag: str, text: str) -> float:
        if (number := read_number(text)) is None:
            raise InputError(f"--{flag}: {text!r} is not a number.")
        return number


class Doubt(NamedTuple):
    question: str
    answers: dict[str, list[Flag]]
    """Each in words, with the flags that say it."""

    def __str__(self) -> str:
        lines = (f"  {said}: {' '.join(map(str, flags))}" for said, flags in self.answers.items())
        return "\n".join([self.question, *lines])


class UnsettledError(InputError):
    """No study is written, since a guess would change the numbers."""

    def __init__(self, *doubts: Doubt) -> None:
        self.doubts = doubts
        ending = "Nothing was written. Run init again with the flags that are true."
        super().__init__("\n".join([*map(str, doubts), ending]))


class Reading(NamedTuple):
    """What became of a column."""

    column: str
    taken_for: str
    example: str
    used: bool = True


@dataclass
class Proposal:
    keys: Keys = field(default_factory=dict)
    readings: list[Reading] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """What the user should check."""
    doubts: list[Doubt] = field(default_factory=list)
    """Those that stand in the study as SAY WHICH, and stop it until they are settled."""
