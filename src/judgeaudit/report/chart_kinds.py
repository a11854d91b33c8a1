"""The kinds of figure, as data. The page and Matplotlib each draw them in their own way."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from judgeaudit.core.cells import Cell

MAX_SERIES, MAX_SYSTEMS, MAX_COMPARED = 8, 30, 40


@dataclass
class Panel:
    title: str
    series: dict[str, list[Cell | None]]
    """Each has an entry for every row. A lone series has no name."""
    marks: list[float] = field(default_factory=list)
    """A value to compare each row with."""
    from_zero: bool = False


@dataclass
class Chart:
    name: str
    section: str
    caption: str
    rows: list[str]


@dataclass
class Dots(Chart):
    panels: list[Panel]


@dataclass
class Matrix(Chart):
    cells: list[list[Cell | None]]


@dataclass
class Reliability(Chart):
    bins: list[list[tuple[float, float, float]]]
    """For each row: the confidence, the agreement, and the share of the trials."""
    sources: list[str]


Point = tuple[float, float]


@dataclass
class Series:
    across: Cell
    up: Cell
    line: list[Point] = field(default_factory=list)


@dataclass
class Scatter(Chart):
    across: str
    up: str
    series: dict[str, Series]


def some(names: Sequence[str], most: int, what: str) -> tuple[list[str], str]:
    left = f" It shows {most} of the {len(names)} {what}; metrics.csv has all."
    return list(names[:most]), left * (len(names) > most)
