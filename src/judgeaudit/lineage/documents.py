"""What `explain --json` and `diff --json` print."""

from typing import Any, TypedDict

from judgeaudit.core.cells import Cell
from judgeaudit.core.errors import count
from judgeaudit.results.contents import Comparison

Row = dict[str, Any]
"""A row of one of our tables, with its JSON columns read."""


class Mover(TypedDict):
    item: str
    question: str
    moves_it_by: float


class Summary(Cell):
    stored_value: float
    title: str
    definition: str
    better: str
    terms: str
    sums: list[float]
    arithmetic: str
    left_out: dict[str, int]
    assumed: dict[str, int]
    bounds: list[float] | None
    movers: list[Mover]
    published: list[Comparison]
    derived_from: list[str]


class Grounds(TypedDict, total=False):
    verdicts: list[Row]
    compared_with: list[Row]
    parents: list[Row]
    labels: list[Row]
    items: dict[str, Row]


class Lineage(Summary, Grounds, total=False):
    counted: str
    """The name of what the cell counts, such as "False passes"."""
    counted_items: dict[str, float]
    workings: dict[str, list[str]]
    chain: Row
    sources: list[str]
    item: str
    item_value: float
    answers: list[Row]
    ranking: list[list[str]]
    broken_by: list[Row]
    outdated: bool
    """Whether the study or its files have been edited since these results were made."""
    warnings: list[str]
    """The whole run's. Any of them may bear on this cell."""
    fresh_check: Row
    """The judge's latest `check --fresh`, if it has had one here."""


def less_unpaired(paired: Row) -> str:
    """What to add to the number of shared items, where some of their verdicts are left out."""
    unpaired = paired["unpaired_verdicts"]
    return f", less {count(unpaired, 'unpaired verdict')}" * (unpaired > 0)
