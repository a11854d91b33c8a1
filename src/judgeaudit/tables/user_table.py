"""The one reader of users' tables, whatever their format and however they were saved."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from judgeaudit.core import limits
from judgeaudit.core.errors import InputError, suggest
from judgeaudit.study.base import TableOptions
from judgeaudit.tables import formats
from judgeaudit.tables.escape import from_spreadsheet_text

_TITLE_ROWS = 30
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")


@dataclass
class Table:
    """Text cells under normalised column names, indexed by row number."""

    cells: pd.DataFrame
    shown: str

    def __contains__(self, column: str) -> bool:
        return column in self.cells

    def text(self, column: str) -> pd.Series:
        return self.cells[column] if column in self else pd.Series("", self.cells.index, "str")

    def names(self, column: str) -> pd.Series:
        """A column of ids, without the spaces and encodings that nobody can see."""
        text = self.text(column)
        cleaned = {cell: clean_name(from_spreadsheet_text(cell)) for cell in text.unique().tolist()}
        return text if list(cleaned) == list(cleaned.values()) else text.map(cleaned).astype("str")

    def error(self, row: object, message: str) -> InputError:
        return InputError(f"{self.shown}, row {row}: {message}")

    def require(self, *columns: str) -> None:
        for column in columns:
            if column not in self:
                raise _missing_column(self.shown, column, list(self.cells.columns))


def clean_name(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip().strip("\u200b\ufeff").strip()


@lru_cache(maxsize=4096)
def column_name(header: str) -> str:
    return re.sub(r"[\s\-]+", "_", clean_name(header).casefold())


def refuse_other_case(
    names: pd.Series, column: str, error: Callable[[object, str], InputError]
) -> None:
    """Math and math would silently be two slices."""
    spellings: dict[str, str] = {}
    for row, name in names.drop_duplicates().items():
        if spellings.setdefault(name.casefold(), name) != name:
            raise error(
                row,
                f"{column} {name!r} differs from {spellings[name.casefold()]!r} only in letter "
                "case. Spell them alike, or give them different names.",
            )


def read_file(path: Path, shown: str, options: TableOptions, expected: Sequence[str]) -> Table:
    """Read a table. `expected` names columns, in our words, by which its header is recognised."""
    mapping = {column_name(k): [column_name(n) for n in v] for k, v in options.columns.items()}
    wanted = {name for ours in expected for name in mapping.get(ours, [ours])}
    wanted.update(*mapping.values())
    suffix = path.suffix.casefold()
    if suffix in _JSON_SUFFIXES:
        cells = _from_objects(formats.json_objects(path, shown, options.encoding), shown)
    elif suffix == ".parquet":
        cells = _from_objects(formats.parquet_objects(path, shown), shown)
    elif suffix in (".xlsx", ".xlsm"):
        cells = _from_workbook(path, shown, options.sheet, wanted)
    elif suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"{shown}: {suffix} files cannot be read. Save it as xlsx or CSV.")
    else:
        cells = _from_delimited(path, shown, options.encoding, wanted)
    if cells.empty:
        raise InputError(f"{shown} has no rows of data.")
    table = Table(cells, shown)
    for column in cells:
        too_long = cells[column].str.len() > limits.CELL_CHARACTERS
        if too_long.any():
            problem = f"{column} is over the limit of {limits.CELL_CHARACTERS:,} characters."
            raise table.error(too_long.idxmax(), problem)
    _rename(table, mapping)
    return table


def _missing_column(shown: str, column: str, found: list[str]) -> InputError:
    if any("\0" in name for name in found):
        return InputError(f"{shown} is not UTF-8 text. If it is UTF-16, set encoding: utf-16-le.")
    return InputError(
        f"{shown} has no column {column!r}. {suggest(column, found)} "
        f"If it has another name, say so in the study: columns: {{{column}: ITS NAME}}."
    )


def _rename(table: Table, mapping: dict[str, list[str]]) -> None:
    """Apply `columns:`. Several of theirs for one of ours become `ours:theirs` each."""
    renamed = {}
    for ours, theirs in mapping.items():
        for name in theirs:
            if name not in table:
                problem = f"{table.shown} has no column {name!r}, which columns.{ours} names."
                raise InputError(f"{problem} {suggest(name, map(str, table.cells))}")
            renamed[ours if len(theirs) == 1 else f"{ours}:{name}"] = table.cells[name]
    # One column may serve twice, as where the question is its own id.
    replaced = {*mapping, *(set(chain(*mapping.values())) - {"question"})}
    table.cells = table.cells[[c for c in table.cells if c not in replaced]].assign(**renamed)


def _best_header(top: list[tuple[int, list[str]]], wanted: set[str]) -> tuple[tuple[int, int], int]:
    """The first row with the most expected names or, failing that, the most cells."""
    scored = [
        ((len(wanted & set(map(column_name, cells))), len(list(filter(None, cells)))), number)
        for number, cells in top
    ]
    most = max((score[0] for score, _ in scored), default=0)
    if most:
        return next(entry for entry in scored if entry[0][0] == most)
    widest = max((score[1] for score, _ in scored), default=0)
    return next((entry for entry in scored if entry[0][1] >= min(widest, 2)), ((0, 0), 1))


def _from_delimited(path: Path, shown: str, encoding: str, wanted: set[str]) -> pd.DataFrame:
    candidates = {}
    for separator in formats.SEPARATORS:
        rows = formats.delimited_rows(path, shown, encoding, separator, strict=False)
        top: list[tuple[int, list[str]]] = []
        try:
            top.extend(islice(rows, _TITLE_ROWS))
        except InputError:
            # Under the wrong separator a whole row is one cell, which may be over the limit.
            if not top:
                raise
        candidates[separator] = _best_header(top, wanted)
    separator = max(
        candidates, key=lambda s: (candidates[s][0][0], -candidates[s][1], candidates[s])
    )
    rows = formats.delimited_rows(path, shown, encoding, separator, strict=True)
    return _from_grid(rows, candidates[separator][1], shown, full_rows=True)


def _from_workbook(path: Path, shown: str, sheet: str | None, wanted: set[str]) -> pd.DataFrame:
    with formats.open_workbook(path, shown) as book:
        names = [page.title for page in book.worksheets]
        if sheet is not None and sheet not in names:
            raise InputError(f"{shown} has no sheet {sheet!r}. {suggest(sheet, names)}")
        tops = {n: formats.sheet_rows(book[n]) for n in ([sheet] if sheet else names)}
        headers = {n: _best_header([*islice(top, _TITLE_ROWS)], wanted) for n, top in tops.items()}
        fit = {name: (score[0], score[1] > 0) for name, (score, _) in headers.items()}
        best = [name for name in fit if fit[name] == max(fit.values())]
        if best[1:] and fit[best[0]][1]:
            raise InputError(f"{shown}: the sheets {best} all fit. Choose one with the key sheet.")
        return _from_grid(formats.sheet_rows(book[best[0]]), headers[best[0]][1], shown)


def _from_grid(
    rows: formats.Grid, header_row: int, shown: str, full_rows: bool = False
) -> pd.DataFrame:
    header = next((cells for number, cells in rows if number == header_row), [])
    names = [column_name(cell) for cell in header]
    _check_distinct(names, shown, header_row)
    width = max((place + 1 for place, name in enumerate(names) if name), default=0)
    named = [place for place in range(width) if names[place]]
    chunks, numbers = [], []
    while chunk := list(islice(rows, 50_000)):
        kept = []
        for number, cells in chunk:
            if cells == header or not any(map(str.strip, cells)):
                continue
            if any(map(str.strip, cells[width:])) or (full_rows and len(cells) < width):
                raise InputError(
                    f"{shown}, row {number}: it has {len(cells)} cells where the header has "
                    f"{width}. Put quotation marks around text that holds the separator or a "
                    "line break, and remove notes below the table."
                )
            kept.append(cells[:width] + [""] * (width - len(cells)))
            numbers.append(number)
        chunks.append(pd.DataFrame(kept, columns=range(width), dtype="str")[named])
    if not chunks:
        return pd.DataFrame()
    frame = pd.concat(chunks).set_axis(numbers).set_axis([names[p] for p in named], axis=1)
    # A line break in a cell is the same line break whichever system saved the file.
    return frame.apply(lambda column: column.str.replace(r"\r\n?", "\n", regex=True))


def _from_objects(objects: formats.Objects, shown: str) -> pd.DataFrame:
    chunks = []
    while chunk := list(islice(objects, 50_000)):
        rows, numbers = [], []
        for number, entry in chunk:
            row = {column_name(key): formats.as_text(value) for key, value in entry.items()}
            if len(row) < len(entry):
                _check_distinct([column_name(key) for key in entry], shown, number)
            if any(row.values()):
                rows.append(row)
                numbers.append(number)
        chunks.append(pd.DataFrame(rows, index=numbers, dtype="str"))
    return pd.concat(chunks).fillna("").astype("str") if chunks else pd.DataFrame()


def _check_distinct(names: list[str], shown: str, row: int) -> None:
    seen = set()
    for name in filter(None, names):
        if name in seen:
            raise InputError(f"{shown}, row {row}: two columns are named {name!r}. Rename one.")
        seen.add(name)
