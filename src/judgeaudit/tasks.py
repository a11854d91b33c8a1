"""The three tasks, and the numbers that stand for their verdicts in every table."""

import math
import re
from typing import Literal

Task = Literal["pairwise", "correctness", "rating"]

VERDICTS: dict[str, dict[str, float]] = {
    "pairwise": {"first": 1.0, "second": -1.0, "tie": 0.0},
    "correctness": {"correct": 1.0, "incorrect": 0.0},
    "rating": {},
}
MARKERS: dict[str, dict[str, str]] = {
    "pairwise": {"first": "[[A]]", "second": "[[B]]", "tie": "[[C]]"},
    "correctness": {"correct": "<ans>CORRECT</ans>", "incorrect": "<ans>INCORRECT</ans>"},
    "rating": {},
}

BASELINE = "baseline"
OVERALL = "overall"
HUMAN = "human"
ALL_JUDGES = "all judges"
ALL_RATERS = "all raters"

# "1,000" could be one or a thousand, so a comma is a decimal mark only before other lengths.
NUMBER = r"[+-]?(?:[0-9]+(?:\.[0-9]*|,(?![0-9]{3}(?![0-9]))[0-9]+)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_NUMBER = re.compile(NUMBER)


def read_number(text: str) -> float | None:
    text = text.strip().replace("−", "-")
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def read_verdict(text: str, task: str, scale: tuple[float, float] | None) -> float | None:
    """The number for a verdict's own word, or for a rating that is on the scale."""
    if task != "rating":
        return VERDICTS[task].get(text.strip().casefold())
    number = read_number(text)
    return number if number is not None and scale and scale[0] <= number <= scale[1] else None


def verdict_word(value: float, task: str) -> str:
    if math.isnan(value):
        return ""
    return next((word for word, number in VERDICTS[task].items() if number == value), f"{value:g}")
