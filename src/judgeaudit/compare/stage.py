"""Sets each published value beside the recomputed one."""

import math
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import pandas as pd

from judgeaudit.cells import cell_id
from judgeaudit.files.table import read_file
from judgeaudit.study.base import TableOptions
from judgeaudit.study.config import Published
from judgeaudit.study.load import Study
from judgeaudit.tables import read_table, records, write_table
from judgeaudit.tasks import BASELINE, OVERALL, read_number
from judgeaudit.workflow.workspace import Workspace

UNITS = {"": 1, "fraction": 1, "percent": 100}
_REQUIRED = ("judge", "metric", "published")
_OPTIONAL = ("subject", "slice", "probe", "unit", "source", "note")


def run(study: Study, work: Workspace) -> None:
    published = study.config.published
    cells = read_table(work, "metrics", ["cell", "value"])
    values = dict(zip(cells["cell"], cells["value"], strict=True))
    write_table(work, "comparison", list(_compare(study, published, values)) if published else [])


def matches(published: str, recomputed: float) -> bool:
    """Whether the value is within half a unit of the last published digit, inclusive."""
    printed = Decimal(published.replace(",", ".").replace("−", "-"))
    half_unit = Decimal(5).scaleb(int(printed.as_tuple().exponent) - 1)
    return abs(Decimal(f"{recomputed:.10g}") - printed) <= half_unit


def _compare(study: Study, spec: Published, values: dict[str, float]) -> Iterator[dict[str, Any]]:
    table = read_file(study.file(spec.path), spec.path, TableOptions(), _REQUIRED)
    table.require(*_REQUIRED)
    rows = pd.DataFrame({column: table.names(column) for column in (*_REQUIRED, *_OPTIONAL)})
    for number, row in zip(rows.index, records(rows), strict=True):
        published = row["published"].removesuffix("%").strip()
        unit = "percent" if row["published"].endswith("%") else row["unit"].casefold()
        if read_number(published) is None:
            raise table.error(number, f"published is {published!r}, which is not a number.")
        if unit not in UNITS:
            raise table.error(number, f"unit is {unit!r}. It can be percent, fraction or empty.")
        where = row["slice"] or OVERALL, row["probe"] or BASELINE
        cell = cell_id(row["judge"], row["metric"], row["subject"], *where)
        recomputed = values.get(cell, math.nan) * UNITS[unit]
        if math.isnan(recomputed):
            status = "not_run"
        elif spec.replication:
            status = "replication"
        else:
            status = "match" if matches(published, recomputed) else "differs"
        yield {
            "position": number,
            "cell": cell,
            "source": row["source"] or spec.path,
            "published": published,
            "recomputed": recomputed,
            "status": status,
            "note": row["note"] or ("No cause is known." if status == "differs" else ""),
        }
