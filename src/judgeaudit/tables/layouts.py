"""The tables between stages, and their columns."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa

TEXT, WHOLE, NUMBER = pa.large_string(), pa.int64(), pa.float64()


@dataclass(frozen=True)
class Layout:
    key: dict[str, pa.DataType]
    """The columns that identify a row, and by which rows are sorted."""
    rest: dict[str, pa.DataType]

    @property
    def schema(self) -> pa.Schema:
        return pa.schema({**self.key, **self.rest})


def _texts(names: str) -> dict[str, pa.DataType]:
    return dict.fromkeys(names.split(), TEXT)


def _numbers(names: str) -> dict[str, pa.DataType]:
    return dict.fromkeys(names.split(), NUMBER)


# `first` and `second` are systems in the order shown; `second` is empty where one answer is judged.
_SHOWN = _texts("item first second criterion")
_ORIGIN = {"source": TEXT, "row": WHOLE}
_TRIAL = {**_SHOWN, "probe": TEXT, "repeat": WHOLE}
_VARIANT = {"edit": TEXT, "favours": WHOLE}
# `order_unknown` is 1 where a file does not say which of the two answers its judge saw first.
_VERDICT = {**_texts("status probabilities"), **_numbers("value score"), "order_unknown": WHOLE}
_REPLIES = Layout(_TRIAL, {**_VERDICT, **_texts("reply calls"), **_ORIGIN})
_ANSWERS = Layout(_texts("item system"), {**_texts("answer fields status calls"), **_ORIGIN})
_CELL = _texts("judge metric subject slice probe")

SHOWN = list(_SHOWN)
TRIAL_KEY = list(_TRIAL)

# Lists and mappings, such as context, fields, calls and parents, are JSON text.
LAYOUTS = {
    "items": Layout(
        _texts("item"), _texts("question chat category group context reference fields")
    ),
    "given": _ANSWERS,
    # Every answer that a file may speak of: those outside the sample, and still to be written, too.
    "answer_ids": Layout(_texts("item system"), {}),
    # A reader's labels and verdicts, unchecked. The labels have no judge.
    "reader_rows": Layout(
        {"judge": TEXT, "position": WHOLE},
        _texts(
            "item system first second criterion probe repeat rater answer verdict reply status "
            "probability _order_unknown _source _row"
        ),
    ),
    "labels": Layout({**_SHOWN, "rater": TEXT, **_ORIGIN}, {"value": NUMBER, "answer": TEXT}),
    "answers": _ANSWERS,
    "planned": Layout(_TRIAL, _VARIANT),
    # These three are one judge's. Trials get their numbers only once all judges have been heard.
    "recorded": _REPLIES,
    "replies": _REPLIES,
    "parsed": Layout(_TRIAL, _VERDICT),
    "trials": Layout({"trial": WHOLE}, {**_TRIAL, "baseline": WHOLE, **_VARIANT}),
    "verdicts": Layout({"judge": TEXT, "trial": WHOLE}, {**_VERDICT, "parents": TEXT}),
    "metrics": Layout(
        {"position": WHOLE},
        {
            "cell": TEXT,
            **_CELL,
            **_numbers("value low high"),
            **dict.fromkeys(("n", "n_items", "excluded"), WHOLE),
        },
    ),
    "differences": Layout(_texts("metric slice judge other"), _numbers("difference low high")),
    "examples": Layout(
        {"position": WHOLE}, _texts("kind criterion judge probe item question detail")
    ),
    "biases": Layout(
        {"position": WHOLE},
        {**_texts("cell criterion judge probe"), **_numbers("value p p_holm"), "biased": TEXT},
    ),
    "reliability": Layout(
        {"position": WHOLE},
        {**_texts("criterion judge source"), **_numbers("confidence agreement"), "n": WHOLE},
    ),
    "comparison": Layout(
        {"position": WHOLE},
        {**_texts("cell source published"), "recomputed": NUMBER, **_texts("status note")},
    ),
}
_EMPTY: dict[pa.DataType, Any] = {TEXT: "", WHOLE: 0, NUMBER: float("nan")}


def _as_column(values: pd.Series, kind: pa.DataType) -> pa.Array:
    if kind == TEXT:
        return pa.array(values.astype("str").fillna(""), kind)
    numbers = values.to_numpy(float, na_value=_EMPTY[kind])
    return pa.array(numbers, from_pandas=False).cast(kind)


def to_arrow(name: str, frame: pd.DataFrame) -> pa.Table:
    schema = LAYOUTS[name].schema
    columns = [
        _as_column(frame[column.name], column.type)
        if column.name in frame and len(frame)
        else pa.repeat(pa.scalar(_EMPTY[column.type], column.type), len(frame))
        for column in schema
    ]
    return pa.Table.from_arrays(columns, schema=schema)


def as_table(name: str, rows: pd.DataFrame | Sequence[Mapping[str, object]] = ()) -> pd.DataFrame:
    """Rows in a table's columns and order. An absent text is empty, and an absent number NaN."""
    table = to_arrow(name, rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(list(rows)))
    return table.sort_by([(key, "ascending") for key in LAYOUTS[name].key]).to_pandas()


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


def records(frame: pd.DataFrame) -> list[Any]:
    names = [str(name) for name in frame.columns]
    columns = [frame[name].tolist() for name in names]
    return [dict(zip(names, values, strict=True)) for values in zip(*columns, strict=True)]
