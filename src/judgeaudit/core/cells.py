"""A leaderboard's cell, and the names of slices and cells."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

BASELINE = "baseline"
OVERALL = "overall"
HOLDOUT = "holdout"
HUMAN = "human"
ALL_JUDGES = "all judges"
ALL_RATERS = "all raters"

CELL_KEY = ["judge", "metric", "subject", "slice", "probe"]
_ESCAPES = str.maketrans({"%": "%25", "/": "%2F", "@": "%40"})


class Cell(TypedDict):
    """A row of metrics.csv. An undefined number is NaN."""

    cell: str
    judge: str
    metric: str
    subject: str
    slice: str
    probe: str
    value: float
    low: float
    high: float
    n: int
    n_items: int
    excluded: int


class Measured(TypedDict):
    """What is kept of a cell that a study skips. An undefined value is None, as JSON needs."""

    value: float | None
    n: int


def figure(value: float, digits: int = 4) -> str:
    return "undefined" if math.isnan(value) else f"{value:.{digits}g}"


def slice_name(criterion: str, name: str) -> str:
    return f"{criterion}:{name}" if criterion else name


def systems_shown(first: str, second: str) -> str:
    return f"{first} against {second}" if second else first


def cell_id(judge: str, metric: str, subject: str, slice_: str, probe: str = BASELINE) -> str:
    """judge/metric[/subject]/slice[@probe]"""
    path = "/".join(part.translate(_ESCAPES) for part in (judge, metric, subject, slice_) if part)
    return path if probe == BASELINE else f"{path}@{probe.translate(_ESCAPES)}"


def id_of(key: Mapping[str, Any]) -> str:
    return cell_id(*(key[part] for part in CELL_KEY))


def either_way(cell: Mapping[str, Any], compares_judges: bool) -> list[dict[str, Any]]:
    """Two judges' agreement has one cell, under whichever is listed first, but two names."""
    turned = {**cell, "judge": cell["subject"], "subject": cell["judge"]}
    return [{**cell}, turned] if compares_judges and cell["subject"] else [{**cell}]


def is_clear(difference: Mapping[str, Any]) -> bool:
    """Whether the interval of a difference between two judges leaves out 0."""
    return bool(difference["low"] > 0 or difference["high"] < 0)


def grouped_by(column: str, rows: Iterable[Any]) -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {}
    for row in rows:
        found.setdefault(row[column], []).append(row)
    return found
