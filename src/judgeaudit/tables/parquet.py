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

from judgeaudit.tables.layouts import LAYOUTS, TEXT, to_arrow

_BATCH = 20_000


def write_table(path: Path, name: str, frame: pd.DataFrame) -> str:
    """Returns the table's hash."""
    table = to_arrow(name, frame)
    path.parent.mkdir(parents=True, exist_ok=True)
    repeating = [column for column in table.column_names if column not in ("reply", "calls")]
    with ThreadPoolExecutor(1) as thread:
        digest = thread.submit(_hash_rows, table)
        pq.write_table(table, path, _BATCH, use_dictionary=repeating, compression="zstd")
    return digest.result()


def _hash_rows(table: pa.Table) -> str:
    """Of the rows, since Parquet's bytes differ between versions of the library."""
    digest = hashlib.sha256()
    for batch in table.to_batches(_BATCH):
        text = pa.BufferOutputStream()
        pyarrow.csv.write_csv(batch, text, pyarrow.csv.WriteOptions(include_header=False))
        digest.update(text.getvalue())
    return digest.hexdigest()


def stored_hash(path: Path) -> str:
    return _hash_rows(pq.ParquetFile(path).read())


def read_table(file: Path | BinaryIO, name: str, items: list[str] | None = None) -> pd.DataFrame:
    """The table, or its rows for some items. A column that an older file lacks is empty."""
    table = pq.ParquetFile(file).read()
    if items is not None:
        table = table.filter(pyarrow.compute.is_in(table["item"], pa.array(items, TEXT)))
    frame = table.to_pandas()
    return frame if table.schema == LAYOUTS[name].schema else to_arrow(name, frame).to_pandas()
