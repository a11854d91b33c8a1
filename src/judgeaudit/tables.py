"""The tables between stages: their columns, and how they are stored and hashed."""

import hashlib
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from judgeaudit.workflow.workspace import Workspace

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
_REPLY = {**_texts("status reply probabilities calls"), **_numbers("value score"), **_ORIGIN}
_ANSWERS = Layout(_texts("item system"), {**_texts("answer fields status calls"), **_ORIGIN})
_BY_TRIAL = {"judge": TEXT, "trial": WHOLE}
_VERDICT = {**_texts("status probabilities parents"), **_numbers("value score")}
_CELL = _texts("judge metric subject slice probe")

SHOWN = list(_SHOWN)
TRIAL_KEY = [*SHOWN, "probe", "repeat"]

# Lists and mappings, such as context, fields, calls and parents, are JSON text.
LAYOUTS = {
    "items": Layout(
        _texts("item"), {**_texts("question chat category group context reference fields")}
    ),
    "given": _ANSWERS,
    "answers": _ANSWERS,
    "labels": Layout({**_SHOWN, "rater": TEXT, **_ORIGIN}, {"value": NUMBER, "answer": TEXT}),
    "recorded": Layout({"judge": TEXT, **_SHOWN, "probe": TEXT, "repeat": WHOLE}, _REPLY),
    "trials": Layout(
        {"trial": WHOLE},
        {
            **_SHOWN,
            "probe": TEXT,
            "repeat": WHOLE,
            "baseline": WHOLE,
            "edit": TEXT,
            "favours": WHOLE,
        },
    ),
    "replies": Layout(_BY_TRIAL, _REPLY),
    "parsed": Layout(_BY_TRIAL, _VERDICT),
    "verdicts": Layout(_BY_TRIAL, _VERDICT),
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
    return pa.array(values.astype(float).fillna(_EMPTY[kind]).to_numpy(), from_pandas=False).cast(
        kind
    )


def to_arrow(name: str, rows: pd.DataFrame | Sequence[dict[str, Any]]) -> pa.Table:
    """Rows in the table's layout. An absent text is empty, and an absent number NaN."""
    frame = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(rows)
    schema = LAYOUTS[name].schema
    columns = [
        _as_column(frame[column.name], column.type)
        if column.name in frame and len(frame)
        else pa.repeat(pa.scalar(_EMPTY[column.type], column.type), len(frame))
        for column in schema
    ]
    return pa.Table.from_arrays(columns, schema=schema)


def write_table(work: Workspace, name: str, rows: pd.DataFrame | Sequence[dict[str, Any]]) -> None:
    write_parts(work, name, [rows])


def write_parts(
    work: Workspace, name: str, parts: Iterable[pd.DataFrame | Sequence[dict[str, Any]]]
) -> None:
    """Write a table one part at a time, so that only one is in memory.

    Each part is sorted here, and the parts must come in order: in practice, by judge.
    """
    layout, digest = LAYOUTS[name], hashlib.sha256()
    with pq.ParquetWriter(work.table(name), layout.schema, compression="zstd") as writer:
        for part in parts:
            table = to_arrow(name, part).sort_by([(key, "ascending") for key in layout.key])
            if len(table):
                writer.write_table(table, row_group_size=20_000)
                _hash_rows(table, digest)
    work.written[name] = digest.hexdigest()


def _hash_rows(table: pa.Table, digest: Any) -> None:
    for batch in table.to_batches(20_000):
        text = io.BytesIO()
        pyarrow.csv.write_csv(batch, text, pyarrow.csv.WriteOptions(include_header=False))
        digest.update(text.getbuffer())


def stored_hash(work: Workspace, name: str) -> str:
    """The hash of the table as it is on disk now."""
    digest = hashlib.sha256()
    for batch in pq.ParquetFile(work.table(name)).iter_batches(20_000):
        _hash_rows(pa.Table.from_batches([batch]), digest)
    return digest.hexdigest()


def read_table(
    work: Workspace, name: str, columns: Sequence[str] | None = None, **wanted: Any
) -> pd.DataFrame:
    """A table, or those of its rows whose named columns have the wanted value (or one of them)."""
    filters = [
        (column, "in", pa.array(value, LAYOUTS[name].schema.field(column).type))
        if isinstance(value, list)
        else (column, "==", value)
        for column, value in wanted.items()
    ]
    chosen = None if columns is None else list(columns)
    return pq.read_table(work.table(name), columns=chosen, filters=filters or None).to_pandas()


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    names = [str(name) for name in frame.columns]
    columns = [frame[name].tolist() for name in names]
    return [dict(zip(names, values, strict=True)) for values in zip(*columns, strict=True)]
