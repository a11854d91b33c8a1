"""The tasks: what their verdicts are, and how they compare. Other code asks, and tests no name."""

import math
import re
import unicodedata
from array import array
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

Scale = tuple[float, float]
BOOLEAN_WORDS = {"true": "correct", "false": "incorrect"}

# "1,000" could be one or a thousand, so before three digits a comma is decimal only after a 0.
NUMBER = (
    r"[+-]?(?:0,[0-9]+|[0-9]+(?:\.[0-9]*|,(?![0-9]{3}(?![0-9]))[0-9]+)?|\.[0-9]+)"
    r"(?:[eE][+-]?[0-9]+)?"
)
_NUMBER = re.compile(NUMBER)
# An ellipsis is part of its word, and dots alone are a word.
_FULL_STOP = re.compile(r"(?<=[^.\s])\s*\.\.?$")


def plain_number(number: str) -> str:
    return number.replace("−", "-").replace(",", ".")


def read_number(text: str) -> float | None:
    return float(plain_number(text)) if _NUMBER.fullmatch(text.strip().replace("−", "-")) else None


def before_float32(number: float) -> float:
    """A score of 0.7 that was once stored in 32 bits is 0.699999988…, and would fail at 0.7."""
    short = float(f"{number:.4g}")
    return short if math.isclose(array("f", [short])[0], number, rel_tol=1e-14) else number


def plain_word(text: str) -> str:
    """The form in which words are looked up: 1.0 is 1, and YES is yes. It is its own form."""
    word = _FULL_STOP.sub("", unicodedata.normalize("NFKC", text).strip()).casefold()
    number = read_number(word)
    return word if number is None else f"{number:.15g}"


@dataclass(frozen=True)
class Task:
    name: str
    verdicts: Mapping[str, float] = field(default_factory=dict)
    """Each verdict's word, and the number that stands for it in every table."""
    markers: Mapping[str, str] = field(default_factory=dict)
    """What a judge is asked to write for each verdict."""
    compares_pairs: bool = False
    """A trial shows two answers, and exchanging them negates the verdict."""
    is_pass_fail: bool = False
    """A verdict accepts (1) or rejects (0) one answer."""
    is_numeric: bool = False
    """A verdict is any number on `scale`."""
    is_nominal: bool = False
    """A verdict is one of the study's classes, of which none is higher or better than another."""
    scale: Scale | None = None
    keeps_off_scale: bool = False
    """A number beyond the scale is still a rating."""

    def __str__(self) -> str:
        return self.name

    def on(self, scale: Scale | None) -> "Task":
        return replace(self, scale=scale)

    def of(self, classes: Iterable[str]) -> "Task":
        numbers = {name: float(number) for number, name in enumerate(classes)}
        return replace(self, verdicts=numbers, markers={name: f"[[{name}]]" for name in numbers})

    @cached_property
    def _by_plain_word(self) -> dict[str, float]:
        return {plain_word(word): number for word, number in self.verdicts.items()}

    @property
    def span(self) -> float:
        """From the lowest verdict to the highest."""
        ends = self.scale or self.verdicts.values()
        return max(ends) - min(ends)

    @property
    def ratings(self) -> list[float]:
        """The scale's ends, and about ten whole numbers between them."""
        if not self.scale:
            return []
        whole = range(math.ceil(self.scale[0]), math.floor(self.scale[1]) + 1)
        return sorted({*self.scale, *whole[:: max(len(whole) // 10, 1)]})

    @property
    def usual_markers(self) -> Mapping[str, str]:
        return self.markers or {f"{rating:g}": f"[[{rating:g}]]" for rating in self.ratings}

    @property
    def voting_rule(self) -> str:
        """How several votes become one, unless the study says otherwise."""
        return "mean" if self.is_numeric else "majority"

    @property
    def choices(self) -> str:
        if self.scale:
            return "a rating from {:g} to {:g}".format(*self.scale)
        return "one of " + ", ".join(self.verdicts) if self.verdicts else "a rating"

    def read(self, text: str) -> float | None:
        """The number for a verdict's own word, or for a rating that is on the scale."""
        if not self.scale:
            return self._by_plain_word.get(plain_word(text))
        number = read_number(text)
        if number is None or not math.isfinite(number):
            return None
        number = before_float32(number)
        return number if self.keeps_off_scale or self.scale[0] <= number <= self.scale[1] else None

    def spread(self, verdict: float, chance: float) -> dict[float, float]:
        """A distribution from one verdict's probability. The rest goes to the others, bar a tie."""
        sides = list(self.verdicts.values())[: None if self.is_nominal else 2]
        others = [side for side in sides if side != verdict]
        return {verdict: chance} | dict.fromkeys(others, round((1 - chance) / len(others), 6))

    def word(self, value: float) -> str:
        words = (word for word, number in self.verdicts.items() if number == value)
        return "" if math.isnan(value) else next(words, f"{value:g}")

    def as_json(self, value: float) -> str | float | None:
        return None if math.isnan(value) else value if self.is_numeric else self.word(value)


PAIRWISE = Task(
    "pairwise",
    {"first": 1.0, "second": -1.0, "tie": 0.0},
    {"first": "[[A]]", "second": "[[B]]", "tie": "[[C]]"},
    compares_pairs=True,
)
CORRECTNESS = Task(
    "correctness",
    {"correct": 1.0, "incorrect": 0.0},
    {"correct": "<ans>CORRECT</ans>", "incorrect": "<ans>INCORRECT</ans>"},
    is_pass_fail=True,
)
RATING = Task("rating", is_numeric=True)
CLASSIFICATION = Task("classification", is_nominal=True)
TASKS = {task.name: task for task in (PAIRWISE, CORRECTNESS, RATING, CLASSIFICATION)}
