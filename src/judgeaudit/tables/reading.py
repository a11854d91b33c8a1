"""The one reader of users' tables, whatever their format and however they were saved."""

import contextlib
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from judgeaudit.core import limits
from judgeaudit.core.errors import InputError, listed
from judgeaudit.study.base import TableOptions
from judgeaudit.study.expressions import root_fields
from judgeaudit.study.load import FoundFile
from judgeaudit.study.wildcards import has_wildcards, names_in
from judgeaudit.study.yaml_text import as_setting
from judgeaudit.tables import formats, grids
from judgeaudit.tables.mapping import Rows, mapped
from judgeaudit.tables.packed import unpacked
from judgeaudit.tables.paths import Paths, Record
from judgeaudit.tables.user_table import ORIGIN_COLUMNS, Table, column_name, without_marks

JSON_FORMATS = ("json", "jsonl", "ndjson")


def read_file(path: Path, shown: str, options: TableOptions, expected: Sequence[str]) -> Table:
    return read_files([FoundFile(shown, path, {})], shown, options, expected)


def read_files(
    files: Sequence[FoundFile],
    shown: str,
    options: TableOptions,
    expected: Sequence[str],
    notes: list[str] | None = None,
    lenient: bool = False,
    numbered_as: Sequence[str] | None = None,
) -> Table:
    """One table of all the files' rows.

    `expected` names columns, in our words, by which a header is recognised. `notes` gets the
    warnings about paths. Under `lenient`, a path may find nothing.
    """
    parts, paths = {}, Paths(options.missing, numbered_as, names_in(shown))
    # A filter is one of the whole table, so it need not keep a row of each part.
    filters_parts = len(files) > 1 and [step[:2] for step in options.records] == ["[?"]
    may_be_empty = lenient or filters_parts
    for file in files:
        held = file.cells is not None and contextlib.nullcontext(
            _rows_of_cells(file.cells, shown, options, paths, lenient)
        )
        opened = held or open_rows(file.path, file.name, options, expected, paths, may_be_empty)
        with _in_one_encoding(shown, options.encoding), opened as rows:
            if len(rows.cells):
                rows.add(file.wildcards)
                cells = without_marks(mapped(rows, options, paths, lenient), options.missing)
                parts[file.name] = cells.drop(columns=list(ORIGIN_COLUMNS), errors="ignore")
    if not parts and not lenient:
        kept = " that records keeps" * filters_parts
        raise InputError(f"{shown} has no rows of data{kept}.{paths.causes()}")
    if notes is not None:
        if filters_parts and (unused := [file.name for file in files if file.name not in parts]):
            notes.append(f"records: {options.records[0]} keeps no row of {listed(unused)}.")
        notes += [f"Warning: in {shown}, {doubt}" for doubt in paths.doubts()]
    for text in ("answer", "first_answer", "second_answer", "messages"):
        # Other columns may be in only some files. Without this one, answers would be empty.
        lacking = [name for name, cells in parts.items() if text not in cells]
        if text in expected and 0 < len(lacking) < len(parts):
            raise InputError(f"{lacking[0]} has no column {text!r}, as the rest of {shown} have.")
    if list(parts) == [shown]:
        table = Table(parts[shown], shown)
    else:
        placed = [c.assign(_source=name, _row=c.index.astype("str")) for name, c in parts.items()]
        joined = pd.concat(placed, ignore_index=True) if placed else pd.DataFrame()
        table = Table(joined.fillna("").astype("str"), shown)
    for column in table.cells:
        too_long = table.cells[column].str.len() > limits.CELL_CHARACTERS
        if too_long.any() and not lenient:
            problem = f"{column} is over the limit of {limits.CELL_CHARACTERS:,} characters."
            raise table.error(too_long.idxmax(), problem)
    return table


@contextlib.contextmanager
def _in_one_encoding(shown: str, encoding: str) -> Iterator[None]:
    """A part that was named alone would stand for the whole, and its encoding garbles the rest."""
    try:
        yield
    except formats.EncodingError as error:
        if not has_wildcards(shown) or error.shown == shown:
            raise
        raise InputError(
            f"{error.shown} is not {encoding} text. Save it so or, if all the files are like it, "
            f"name their encoding, as in {{path: {as_setting(shown)}, encoding: cp1252}}."
        ) from error


def cells_of(frame: pd.DataFrame, shown: str) -> pd.DataFrame:
    """A frame as the text cells that a file of it would give. Its first row is number 1."""

    def plain(value: Any) -> Any:
        return value.tolist() if isinstance(value, np.generic) else value

    cells = {}
    for name, column in frame.items():
        if column_name(str(name)) in cells:
            raise InputError(f"{shown} has two columns named {name!r}. Rename one.")
        pairs = zip(column.tolist(), column.isna().tolist(), strict=True)
        cells[column_name(str(name))] = ["" if na else formats.as_text(plain(v)) for v, na in pairs]
    return pd.DataFrame(cells, range(1, len(frame) + 1), dtype="str")


def with_its_index(frame: pd.DataFrame) -> pd.DataFrame:
    """A named level, as `set_index` and `groupby` make, is a column. Every name becomes text."""
    frame = frame.set_axis(list(map(str, frame.columns)), axis="columns")
    for place, name in enumerate(frame.index.names):
        if name is not None and column_name(str(name)) not in map(column_name, frame.columns):
            frame[str(name)] = frame.index.get_level_values(place)
    return frame


@contextlib.contextmanager
def open_rows(
    path: Path,
    shown: str,
    options: TableOptions,
    expected: Sequence[str],
    paths: Paths,
    lenient: bool = False,
) -> Iterator[Rows]:
    """The file's records, under its own column names."""
    with unpacked(path, shown) as plain:
        kind = options.format or plain.suffix.casefold().removeprefix(".")
        if kind not in (*JSON_FORMATS, "parquet"):
            cells = _grid(plain, shown, kind, options, expected)
            yield _rows_of_cells(cells, shown, options, paths, lenient)
            return
        read = partial(formats.json_rows, plain, shown, options.encoding)
        read = partial(formats.parquet_objects, plain, shown) if kind == "parquet" else read
        if not options.records:
            yield Rows.of_objects(read, shown)
            return
        entries = formats.json_entries(plain, shown, options.encoding)
        top = [Record(entry, n) for n, entry in (read() if kind == "parquet" else entries)]
        yield Rows.at(options.records, top, shown, paths, lenient)


def _rows_of_cells(
    cells: pd.DataFrame, shown: str, options: TableOptions, paths: Paths, lenient: bool
) -> Rows:
    if options.missing:  # A row of nothing but marks is an empty one, and gets no number.
        cells = without_marks(cells, options.missing)
        cells = cells[(cells != "").any(axis=1)]
    rows = Rows.of_cells(cells, shown)
    return Rows.at(options.records, rows.values, shown, paths, lenient) if options.records else rows


def _grid(
    path: Path, shown: str, kind: str, options: TableOptions, expected: Sequence[str]
) -> pd.DataFrame:
    layers = [options.columns, *options.stack]
    theirs = [name for layer in layers for name in chain(*layer.values())]
    theirs += [field for name in theirs for field in root_fields(name)]
    unmapped = set(expected) - {column_name(ours) for ours in chain(*layers)}
    wanted = {*unmapped, *map(column_name, theirs)}
    if kind in ("xlsx", "xlsm"):
        return grids.from_workbook(path, shown, options, wanted)
    if kind in ("xls", "ods", "numbers", "yaml", "yml", "xml", "html"):
        raise InputError(f"{shown}: .{kind} files cannot be read. Save it as xlsx, CSV or JSON.")
    if not options.format and kind not in ("csv", "tsv") and formats.looks_like_json(path):
        raise InputError(f"{shown} looks like JSON. If it is, say so in the study: format: json.")
    return grids.from_delimited(path, shown, options.encoding, wanted)
