"""Our tables on disk, and their hashes."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute
import pyarrow.csv
import pyarrow.parquet as pq

from judgeaudit.tables.layouts import LAYOUTS, TEXT, to_arrow, to_frame

_BATCH = 20_000
_HASH_KEY = b"judgeaudit.hash"
"""In a file's footer, so that a reader can tell which table it is without hashing its rows."""


def _as_stored(name: str, frame: pd.DataFrame) -> pa.Table:
    table = to_arrow(name, frame)
    return table.drop_columns([c for c in LAYOUTS[name].optional if not any(table[c].to_pylist())])


def write_table(path: Path, name: str, frame: pd.DataFrame) -> str:
    """Returns the table's hash."""
    table = _as_stored(name, frame)
    path.parent.mkdir(parents=True, exist_ok=True)
    repeating = [column for column in table.column_names if column not in ("reply", "calls")]
    with (
        ThreadPoolExecutor(1) as thread,
        pq.ParquetWriter(path, table.schema, use_dictionary=repeating, compression="zstd") as file,
    ):
        digest = thread.submit(_hash_rows, table)
        file.write_table(table, _BATCH)
        file.add_key_value_metadata({_HASH_KEY: digest.result()})
    return digest.result()


def _hash_rows(table: pa.Table) -> str:
    """Of the rows, since Parquet's bytes differ between versions of the library."""
    digest = hashlib.sha256()
    for batch in table.to_batches(_BATCH):
        text = pa.BufferOutputStream()
        pyarrow.csv.write_csv(batch, text, pyarrow.csv.WriteOptions(include_header=False))
        digest.update(text.getvalue())
    return digest.hexdigest()


def hash_table(name: str, frame: pd.DataFrame) -> str:
    return _hash_rows(_as_stored(name, frame))


def stored_hash(path: Path) -> str | None:
    """None if the file is missing or damaged."""
    try:
        return _hash_rows(pq.ParquetFile(path).read())
    except (OSError, pa.ArrowException):
        return None


def declared_hash(file: BinaryIO) -> str:
    """Empty if an earlier release, or another program, wrote it."""
    return str((pq.read_metadata(file).metadata or {}).get(_HASH_KEY, b"").decode())


def read_table(file: Path | BinaryIO, name: str, items: list[str] | None = None) -> pd.DataFrame:
    """The table, or its rows for some items. A column that an older file lacks is empty."""
    table = pq.ParquetFile(file).read()
    if items is not None:
        table = table.filter(pyarrow.compute.is_in(table["item"], pa.array(items, TEXT)))
    frame = to_frame(table)
    return frame if table.schema == LAYOUTS[name].schema else to_frame(to_arrow(name, frame))
