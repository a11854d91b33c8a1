"""Each file format as numbered rows of text."""

import codecs
import contextlib
import csv
import datetime
import enum
import itertools
import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from judgeaudit.core import limits
from judgeaudit.core.errors import InputError
from judgeaudit.study.yaml_text import as_setting
from judgeaudit.tables.packed import check_unpacked, unpacked

Grid = Iterator[tuple[int, list[str]]]
"""Rows of cells, with their numbers as the user sees them. The header is among them."""
Objects = Iterator[tuple[int, dict[str, Any]]]

SEPARATORS = (",", ";", "\t", "|")
OTHER_QUOTING = (
    "By default, Spark and databases may write backslashes instead, or no quotation marks. Export "
    "such a table as JSON or Parquet."
)
_OF_TEXT = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson")
_IF_BINARY = (
    " If it is Parquet or xlsx, say so under format instead. If it is another binary file, such as "
    "Arrow, a pickle or a database, save its table as Parquet."
)
_HOLDERS = (list, dict)
_JSON_OPENING = re.compile(rb'\s*(\[\s*)?\{\s*"')


class EncodingError(InputError):
    def __init__(self, message: str, shown: str = "") -> None:
        super().__init__(message)
        self.shown = shown


@contextlib.contextmanager
def open_text(path: Path, shown: str, encoding: str = "utf-8") -> Iterator[IO[str]]:
    if path.stat().st_size > limits.FILE_BYTES:
        raise InputError(f"{shown} is over the limit of {limits.FILE_BYTES:,} bytes. Split it.")
    try:
        codec = codecs.lookup(encoding).name
        stream = path.open(encoding="utf-8-sig" if codec == "utf-8" else codec, newline="")
    except (LookupError, ValueError) as error:
        raise InputError(f"{shown}: encoding: {encoding!r} is not a text encoding.") from error
    try:
        with stream:
            yield stream
    except UnicodeError as error:
        if_binary = "" if path.suffix.casefold() in _OF_TEXT else _IF_BINARY
        raise EncodingError(
            f"{shown} is not {encoding} text. Save it as UTF-8, or name its encoding in the study, "
            f"as in {{path: {as_setting(shown)}, encoding: cp1252}} (utf-16 for Excel's 'Unicode "
            f"text'). init takes it as --encoding.{if_binary}",
            shown,
        ) from error


def delimited_rows(path: Path, shown: str, encoding: str, separator: str, strict: bool) -> Grid:
    csv.field_size_limit(limits.CELL_CHARACTERS)
    with open_text(path, shown, encoding) as stream:
        reader = csv.reader(stream, delimiter=separator, strict=strict, skipinitialspace=True)
        for number in itertools.count(1):
            try:
                yield number, next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                if "field limit" in str(error):
                    cause = f"a cell is over the limit of {limits.CELL_CHARACTERS:,} characters"
                else:
                    cause = "its quotation marks do not pair up"
                raise InputError(
                    f"{shown}, row {number}: {cause}. A cell that starts with a quotation mark "
                    f"must end with one, and those inside it must be doubled. {OTHER_QUOTING}"
                ) from error


def parquet_objects(path: Path, shown: str) -> Objects:
    import pyarrow
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.ParquetFile(path)
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        check_unpacked(sum(group.total_byte_size for group in groups), shown)
        rows = (row for batch in table.iter_batches(5_000) for row in batch.to_pylist())
        yield from enumerate(rows, 1)
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{shown} is not a Parquet file that can be read: {error}") from error


class _Decimal(float):
    """A JSON number that remembers how it was typed: the id 1.10 is not 1.1."""

    typed: str

    def __new__(cls, typed: str) -> "_Decimal":
        number = super().__new__(cls, typed)
        number.typed = typed
        return number


# JMESPath's functions know an argument's type by this name.
_Decimal.__name__ = "float"


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"the key {next(k for k in keys if keys.count(k) > 1)!r} is there twice")
    return found


_DECODER = json.JSONDecoder(parse_float=_Decimal, object_pairs_hook=_unique_keys)


def json_values(path: Path, shown: str, encoding: str = "utf-8") -> Iterator[tuple[int, Any]]:
    """The values of a JSON or JSON Lines file, each with the line on which it starts."""
    with unpacked(path, shown) as plain, open_text(plain, shown, encoding) as stream:
        text = stream.read()
    position, line = 0, 1
    while True:
        start = json.decoder.WHITESPACE.match(text, position).end()  # type: ignore[attr-defined]
        if start == len(text):
            return
        line += text.count("\n", position, start)
        try:
            value, position = _DECODER.raw_decode(text, start)
            brackets = text.count("[", start, position) + text.count("{", start, position)
            if brackets > limits.JSON_DEPTH and is_too_deep(value):
                raise RecursionError
        except RecursionError:
            problem = f"the JSON is nested too deeply. The limit is {limits.JSON_DEPTH} levels."
            raise InputError(f"{shown}, line {line}: {problem}") from None
        except ValueError as error:
            where, cause = getattr(error, "lineno", line), getattr(error, "msg", error)
            raise InputError(f"{shown}, line {where}: this is not valid JSON: {cause}.") from error
        yield line, value
        line += text.count("\n", start, position)


def is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, _HOLDERS) else []
    for _ in range(limits.JSON_DEPTH):
        parts = (part.values() if isinstance(part, dict) else part for part in level)
        level = [entry for part in parts for entry in part if isinstance(entry, _HOLDERS)]
        if not level:
            return False
    return True


def looks_like_json(path: Path) -> bool:
    with path.open("rb") as stream:
        return bool(_JSON_OPENING.match(stream.read(1024).removeprefix(codecs.BOM_UTF8)))


def json_entries(path: Path, shown: str, encoding: str = "utf-8") -> Iterator[tuple[int, Any]]:
    """The values of JSON Lines, numbered by line, or of one JSON list, numbered by place."""
    for line, value in json_values(path, shown, encoding):
        yield from enumerate(value, 1) if isinstance(value, list) else [(line, value)]


def json_objects(path: Path, shown: str, encoding: str = "utf-8") -> Objects:
    for number, entry in json_entries(path, shown, encoding):
        if not isinstance(entry, dict):
            raise InputError(f"{shown}, row {number}: expected a JSON object with named keys.")
        yield number, entry


def json_rows(path: Path, shown: str, encoding: str = "utf-8") -> Objects:
    """A table's rows, also where the file is one object that holds it column by column."""
    objects = json_objects(path, shown, encoding)
    opening = list(itertools.islice(objects, 2))
    rows = _by_columns(opening[0][1]) if len(opening) == 1 else None
    return itertools.chain(opening, objects) if rows is None else enumerate(rows, 1)


def _by_columns(table: dict[str, Any]) -> list[dict[str, Any]] | None:
    """As pandas' to_json writes it by default or as "split", or as equally long lists."""
    match table:
        case {"columns": [*names], "data": [[*_], *_] as rows} if all(
            isinstance(row, list) and len(row) == len(names) for row in rows
        ) and len(set(map(as_text, names))) == len(names):
            return [dict(zip(map(as_text, names), row, strict=True)) for row in rows]
    columns = [
        list(cells.values()) if isinstance(cells, dict) and "".join(cells).isdigit() else cells
        for cells in table.values()
    ]
    if not all(isinstance(column, list) and column for column in columns) or not columns[1:]:
        return None
    only_objects = all(isinstance(column[0], dict) for column in columns)
    if only_objects or len(set(map(len, columns))) > 1:
        return None
    return [dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True)]


def _in_json(value: Any) -> str:
    return as_text(value) if isinstance(value, bytes | set | frozenset) else str(value)


def as_text(value: Any) -> str:
    match value:
        case str():
            # JSON can spell half of a surrogate pair, which no file can store.
            return value if value.isascii() else value.encode(errors="replace").decode()
        case None | pd.api.typing.NAType() | pd.api.typing.NaTType():
            return ""
        case bytes():  # Some databases write text to Parquet as binary.
            return value.decode(errors="replace")
        case _Decimal():
            return value.typed
        case float():
            return "" if math.isnan(value) else repr(float(value)).removesuffix(".0")
        case bool() | list() | dict():
            return as_text(json.dumps(value, ensure_ascii=False, default=_in_json))
        case datetime.datetime():
            return value.isoformat(" ").removesuffix(" 00:00:00")
        case enum.Enum():
            return as_text(value.value)
        case np.ndarray():
            return as_text(value.tolist())
        case set() | frozenset():  # Their own order changes from one process to the next.
            return as_text(sorted(value, key=as_text))
        case _:
            return str(value)
