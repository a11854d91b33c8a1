"""What a results folder holds."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NotRequired, TypedDict

from pydantic import JsonValue

from judgeaudit.core.cells import Measured
from judgeaudit.core.statuses import Agreement
from judgeaudit.metrics.traits import OWN, Traits
from judgeaudit.tables.escape import slug

if TYPE_CHECKING:
    from judgeaudit.metrics.model import Metric

CORRECTIONS = 36
"""Raise it when a correction can change results, and add that to docs/upgrading.md."""
KEPT_TABLES = ("items", "answers", "labels", "trials", "verdicts")
"""Under tables/, with each judge's replies, so that any cell can be computed and traced again."""
CSV_TABLES = ("metrics", "differences", "examples", "biases", "reliability", "comparison")
NOTEBOOK = "report.ipynb"
_PAGES = ("leaderboard.md", "leaderboard.tex", "gate.md", NOTEBOOK, "report.html")
FILES = (*_PAGES, "manifest.json", *(f"{table}.csv" for table in CSV_TABLES))
SUITE_INDEX = "suite.json"
"""In a suite's folder: the name of each study in it, with its manifest's SHA-256."""
FOLDERS = ("figures", "cards", "evidence", "tables", "leaderboard-tex")
CASCADES = "cascades"
"""The folder of their rules, where a study has any."""


def table_file(folder: Path, name: str, judge: str = "") -> Path:
    return folder / (f"{name}/{slug(judge)}.parquet" if judge else f"{name}.parquet")


class Comparison(TypedDict):
    cell: str
    source: str
    published: str
    recomputed: float
    status: Agreement
    note: str
    table_row: NotRequired[str]
    table_column: NotRequired[str]


@dataclass(frozen=True)
class MetricInfo(Traits):
    title: str
    definition: str = ""
    better: str = ""
    own: bool = False
    highest: float | None = None
    """The top of its scale, where that does not depend on the data."""


class StageRecord(TypedDict):
    code: str
    settings: dict[str, JsonValue]
    inputs: list[str]
    tables: list[str]


class Provenance(TypedDict):
    stages: dict[str, StageRecord]
    inputs: dict[str, str]
    tables: dict[str, str]


class Manifest(Provenance):
    format: int
    corrections: NotRequired[int]
    study: str
    config: dict[str, JsonValue]
    study_file: dict[str, JsonValue]
    versions: dict[str, str]
    notes: list[str]
    slices: list[str]
    metrics: dict[str, dict[str, JsonValue]]
    replies: NotRequired[dict[str, str]]
    """The hash of each judge's table of them."""
    uneven_pairings: NotRequired[bool]
    doubtful_leads: NotRequired[list[list[str]]]
    """The metric, slice and two judges of each lead that their shared trials do not bear out."""
    skipped_safeguards: NotRequired[dict[str, Measured]]
    figures: NotRequired[list[dict[str, str]]]


def metric_info(metric: "Metric") -> MetricInfo:
    declared = {name: getattr(metric, name) for name in Traits.__dataclass_fields__}
    own = metric.family == OWN
    return MetricInfo(
        metric.title, metric.definition, metric.better, own, metric.highest, **declared
    )
