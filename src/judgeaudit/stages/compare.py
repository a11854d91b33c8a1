"""Sets each published value beside the recomputed one."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from decimal import Context, Decimal, localcontext
from typing import Any

import pandas as pd

from judgeaudit.core.cells import ALL_JUDGES, BASELINE, CELL_KEY, OVERALL, id_of
from judgeaudit.core.errors import count, listed
from judgeaudit.core.lexicon import Lexicon
from judgeaudit.core.statuses import Agreement
from judgeaudit.core.tasks import plain_number, read_number
from judgeaudit.stages.cell_finder import CellFinder, Key
from judgeaudit.study.config import Published
from judgeaudit.study.departures import Departures, departures
from judgeaudit.study.load import Study
from judgeaudit.tables.layouts import PLACE, as_table, records
from judgeaudit.tables.reading import read_files

UNITS = {"": 1, "fraction": 1, "percent": 100}
_REQUIRED = ("judge", "metric", "published")
_OPTIONAL = ("subject", "slice", "probe", "unit", "source", "note", *PLACE)


def compare_published(
    study: Study, metrics: pd.DataFrame, unordered: Collection[str] = ()
) -> tuple[pd.DataFrame, list[str]]:
    """The comparison, and notes. The `unordered` metrics are of two judges, in either order."""
    published, notes = study.config.published, list[str]()
    rows = list(_compare(study, published, metrics, unordered, notes)) if published else []
    notes += _lost_zeros(rows)
    return as_table("comparison", rows), notes


def _lost_zeros(rows: list[dict[str, Any]]) -> Iterator[str]:
    """A spreadsheet saves 0.800 as 0.8, which 0.84 would match."""
    alike = defaultdict(list)
    for row in rows:
        if decimal := re.fullmatch(r"[^.e]*\.?(\d*)", plain_number(row["published"]), re.I):
            alike[row["alike"]].append((row, len(decimal[1])))
    loose = []
    for values in alike.values():
        most = max(decimals for _, decimals in values)
        for row, decimals in values:
            if row["status"] == Agreement.MATCH and decimals < most:
                padded = f"{Decimal(plain_number(row['published'])):.{most}f}"
                if not matches(padded, row["recomputed"]):
                    loose.append(f"{row['cell']} ({row['published']}, but not {padded})")
    if loose:
        yield (
            "Warning: a published value has fewer decimals than others of its metric, and matches "
            f"only for that, in {listed(loose)}. Spreadsheets drop final zeros, so check it "
            "against the paper."
        )


def matches(published: str, recomputed: float) -> bool:
    """Whether the value is within half a unit of the last published digit, inclusive.

    Results hold ten significant digits, so no more than those are compared.
    """
    printed, ours = Decimal(plain_number(published)), Decimal(f"{recomputed:.10g}")
    last_digit = max(int(printed.as_tuple().exponent), printed.adjusted() - 9)
    with localcontext(Context()):  # Not the precision that a notebook has set.
        return abs(ours - printed) <= Decimal(5).scaleb(last_digit - 1)


def _other_data(departed: Departures, judge: str) -> str:
    """What makes a cell's data other than the paper's; empty if nothing does."""
    if departed.data:
        return f"its own {', '.join(departed.data)}"
    involved = [name for name in departed.judges if judge in (name, ALL_JUDGES)]
    return f"other judges ({', '.join(involved)})" * bool(involved)


def _compare(
    study: Study,
    spec: Published,
    metrics: pd.DataFrame,
    unordered: Collection[str],
    notes: list[str],
) -> Iterator[dict[str, Any]]:
    table = read_files(study.files(spec.path), spec.path, spec, _REQUIRED, notes)
    table.require(*_REQUIRED)
    departed = departures(study)
    rows = pd.DataFrame({column: table.names(column) for column in (*_REQUIRED, *_OPTIONAL)})
    ours = Lexicon(str.casefold, spec.values)
    for column in (*CELL_KEY, "published"):
        rows[column] = [ours.get(name, name) for name in rows[column]]
    # A wide table has gaps, and `values` can leave out a row such as a heading.
    rows = rows[(rows[list(_REQUIRED)] != "").all(axis=1)] if spec.stack or spec.values else rows
    # The rows that `stack` makes of one row share its number.
    places = rows.index if rows.index.is_unique else range(1, len(rows) + 1)
    keys: list[Key] = records(
        rows[CELL_KEY].replace({"slice": {"": OVERALL}, "probe": {"": BASELINE}})
    )
    finder, unexplained, percentages = CellFinder(metrics, unordered, keys), [], 0
    for number, position, row, key in zip(rows.index, places, records(rows), keys, strict=True):
        published = row["published"].removesuffix("%").strip()
        unit = "percent" if row["published"].endswith("%") else row["unit"].casefold()
        if read_number(published) is None:
            raise table.error(number, f"published is {published!r}, which is not a number.")
        if unit not in UNITS:
            raise table.error(number, f"unit is {unit!r}. It can be percent, fraction or empty.")
        if found := finder.find(key):
            key = found
        elif not (row["note"] or key["judge"] in departed.judges):
            unexplained.append(("{}, row {}".format(*table.place(number)), key))
        cell = id_of(key)
        recomputed = finder.values.get(cell, math.nan) * UNITS[unit]
        other = _other_data(departed, key["judge"])
        if math.isnan(recomputed):
            status = Agreement.NOT_RUN
        elif spec.replication or other:
            status = Agreement.REPLICATION
        else:
            status = Agreement.MATCH if matches(published, recomputed) else Agreement.DIFFERS
        if status == Agreement.DIFFERS and not unit:
            percentages += matches(published, recomputed * UNITS["percent"])
        note = row["note"] or ("No cause is known." if status == Agreement.DIFFERS else "")
        if status == Agreement.REPLICATION and other:
            note = f"This study has {other}."
        elif status == Agreement.DIFFERS and departed.method:
            note = f"This study changes {', '.join(departed.method)}. {row['note']}".strip()
        yield {
            "alike": (row["source"], key["metric"], UNITS[unit]),
            "position": position,
            "cell": cell,
            "source": row["source"] or table.place(number)[0],
            "published": published,
            "recomputed": recomputed,
            "status": status,
            "note": note,
            **{column: row[column] for column in PLACE},
        }
    notes += finder.why_not_found(unexplained)
    if percentages:
        notes.append(
            f"{table.shown}: {count(percentages, 'published value')} would match in percent. "
            "Write % after such a value, or percent under unit."
        )
