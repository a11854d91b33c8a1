"""The tables between stages, and their columns."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import pandas as pd
import pyarrow as pa

from judgeaudit.core.cells import Cell
from judgeaudit.stats.arrays import Array

TEXT, WHOLE, NUMBER = pa.large_string(), pa.int64(), pa.float64()
_WHOLE = "trial baseline repeat favours order_unknown position row n n_items excluded"
_NUMBERS = "value score cost low high difference p p_holm confidence agreement recomputed"
_TYPES = dict.fromkeys(_WHOLE.split(), WHOLE) | dict.fromkeys(_NUMBERS.split(), NUMBER)
"""A column has one type in all tables. The rest are text, and lists and mappings are JSON."""


class Layout:
    def __init__(self, key: str, rest: str = "", optional: str = "") -> None:
        """`key` names the columns that identify a row, and by which rows are sorted.

        An `optional` text is stored and hashed only where a row has it, so older hashes still hold.
        """
        self.key, self.optional = key.split(), optional.split()
        self.rest = rest.split() + self.optional
        self.schema = pa.schema({name: _TYPES.get(name, TEXT) for name in self.key + self.rest})


# `first` and `second` are systems in the order shown; `second` is empty where one answer is judged.
_SHOWN = "item first second criterion"
_TRIAL = f"{_SHOWN} probe repeat"
# `order_unknown` is 1 where a file does not say which of the two answers its judge saw first.
_VERDICT = "status probabilities value score cost order_unknown"
_REPLIES = Layout(_TRIAL, f"{_VERDICT} reply calls source row")
_ANSWERS = Layout("item system", "answer fields status calls source row")
_AS_READ = "system probe _repeat rater answer verdict reply status probability _order_unknown"
PLACE = ("table_row", "table_column")
"""Of a published value in its table. Results have these only where a study states them."""
SHOWN, TRIAL_KEY = _SHOWN.split(), _TRIAL.split()

LAYOUTS = {
    "items": Layout("item", "question chat category group context reference fields"),
    "given": _ANSWERS,
    # Every answer that a file may speak of: those outside the sample, and still to be written, too.
    "answer_ids": Layout("item system"),
    # A reader's labels and verdicts, as unchecked text. The labels have no judge.
    "reader_rows": Layout("judge position", f"{_SHOWN} {_AS_READ} _source _row", "_part"),
    "labels": Layout(f"{_SHOWN} rater source row", "value answer", "draw_check"),
    "answers": _ANSWERS,
    "planned": Layout(_TRIAL, "edit favours"),
    # These four are one judge's. Trials get their numbers only once all judges have been heard.
    "recorded": _REPLIES,
    "quotes": Layout(f"{_TRIAL} column", "text source row"),
    "replies": _REPLIES,
    "parsed": Layout(_TRIAL, f"{_VERDICT} reason"),
    "trials": Layout("trial", f"{_TRIAL} baseline edit favours"),
    "verdicts": Layout("judge trial", f"{_VERDICT} parents reason"),
    "metrics": Layout("position", " ".join(Cell.__annotations__)),
    "differences": Layout("metric slice judge other", "difference low high"),
    "doubtful_leads": Layout("metric slice judge other"),
    "examples": Layout("position", "kind criterion judge probe item question detail"),
    "biases": Layout("position", "cell criterion judge probe value p p_holm biased"),
    "reliability": Layout("position", "criterion judge source confidence agreement n"),
    "comparison": Layout(
        "position", f"cell source published recomputed status note {' '.join(PLACE)}"
    ),
}
_EMPTY: dict[pa.DataType, Any] = {TEXT: "", WHOLE: 0, NUMBER: float("nan")}


def _as_column(values: pd.Series, kind: pa.DataType) -> pa.Array:
    if kind == TEXT:
        text = values if values.dtype == "str" else values.astype("str")
        return pa.array(text.array, kind).fill_null("")
    if values.dtype == kind.to_pandas_dtype():
        return pa.array(values.to_numpy(), from_pandas=False)
    numbers = values.to_numpy(float, na_value=_EMPTY[kind])
    return pa.array(numbers, from_pandas=False).cast(kind)


def to_arrow(name: str, frame: pd.DataFrame) -> pa.Table:
    schema, given = LAYOUTS[name].schema, set(frame.columns if len(frame) else ())
    columns = [
        _as_column(frame[column.name], column.type)
        if column.name in given
        else pa.repeat(pa.scalar(_EMPTY[column.type], column.type), len(frame))
        for column in schema
    ]
    return pa.Table.from_arrays(columns, schema=schema)


def to_frame(table: pa.Table) -> pd.DataFrame:
    """Texts are not copied, so starting threads would take longer than the work."""
    return table.to_pandas(use_threads=False)


@cache
def _empty(name: str) -> pd.DataFrame:
    return to_frame(LAYOUTS[name].schema.empty_table())


def as_table(name: str, rows: pd.DataFrame | Sequence[Mapping[str, object]] = ()) -> pd.DataFrame:
    """Rows in a table's columns and order. An absent text is empty, and an absent number NaN."""
    if not len(rows):
        return _empty(name).copy(deep=False)
    table = to_arrow(name, rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(list(rows)))
    return to_frame(table.sort_by([(key, "ascending") for key in LAYOUTS[name].key]))


@dataclass(frozen=True)
class StudyTables:
    """All that a cell is computed from. Results keep these, so that any cell can be again."""

    items: pd.DataFrame
    answers: pd.DataFrame
    labels: pd.DataFrame
    trials: pd.DataFrame
    verdicts: pd.DataFrame

    def verdicts_of(self, judge: str) -> pd.DataFrame:
        judges = self.verdicts["judge"].array
        return self.verdicts.iloc[bisect_left(judges, judge) : bisect_right(judges, judge)]


def among(names: pd.Series, known: pd.Series | list[str]) -> Array:
    """As `isin`, which takes 20 µs for each known text."""
    return pd.Index(known, dtype="str").unique().get_indexer(pd.Index(names, dtype="str")) >= 0


def records(frame: pd.DataFrame) -> list[Any]:
    names = [str(name) for name in frame.columns]
    columns = [frame[name].tolist() for name in names]
    return [dict(zip(names, values, strict=True)) for values in zip(*columns, strict=True)]
