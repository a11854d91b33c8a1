"""A file's rows as text cells: finding the header, the separator and the sheet."""

from itertools import islice
from pathlib import Path
from statistics import median_low

import pandas as pd

from judgeaudit.core.errors import InputError, suggest
from judgeaudit.study.base import TableOptions
from judgeaudit.tables import formats, workbooks
from judgeaudit.tables.user_table import column_name

_TITLE_ROWS, _WORDS_IN_A_NAME = 30, 5


def _best_header(top: list[tuple[int, list[str]]], wanted: set[str]) -> tuple[tuple[int, int], int]:
    """The first row with the most expected names or, failing that, as wide as most rows."""
    scored: list[tuple[tuple[int, int], int]] = []
    for place, (number, cells) in enumerate(top):
        names, filled = len(wanted & set(map(column_name, cells))), len(list(filter(None, cells)))
        # A value, such as the topic "summary", may be a name by chance. No title is so wide.
        is_below = any(width >= max(filled, 2) for (_, width), _ in scored)
        by_chance = names == 1 and is_below and _is_data(cells, top[:place] + top[place + 1 :])
        scored.append(((0 if by_chance else names, filled), number))
    most = max((score[0] for score, _ in scored), default=0)
    if most:
        return next(entry for entry in scored if entry[0][0] == most)
    # A header may leave the column of an index unnamed.
    usual = median_low([width for (_, width), _ in scored if width] or [0])
    least = max(usual - 1, min(usual, 2))
    return next((entry for entry in scored if entry[0][1] >= least), ((0, 0), 1))


def _is_data(cells: list[str], others: list[tuple[int, list[str]]]) -> bool:
    """It has a number, a sentence, or a cell that another row has in the same column."""
    pairs = (pair for _, row in others if row != cells for pair in zip(cells, row, strict=False))
    typed = (cell.isdigit() or len(cell.split()) > _WORDS_IN_A_NAME for cell in cells)
    return any(typed) or any(own and own == other for own, other in pairs)


def from_delimited(path: Path, shown: str, encoding: str, wanted: set[str]) -> pd.DataFrame:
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

    def fit(separator: str) -> tuple[int, ...]:
        (names, width), number = candidates[separator]
        return names, not names and width > 1, -number, width

    separator = max(candidates, key=fit)
    rows = formats.delimited_rows(path, shown, encoding, separator, strict=True)
    return _from_grid(rows, candidates[separator][1], shown, full_rows=True)


def from_workbook(path: Path, shown: str, options: TableOptions, wanted: set[str]) -> pd.DataFrame:
    sheet = options.sheet
    with workbooks.open_workbook(path, shown) as book:
        names = [page.title for page in book.worksheets]
        if sheet is not None and sheet not in names:
            raise InputError(f"{shown} has no sheet {sheet!r}. {suggest(sheet, names)}")
        tops = {n: workbooks.stored_rows(book[n]) for n in ([sheet] if sheet else names)}
        headers = {n: _best_header([*islice(top, _TITLE_ROWS)], wanted) for n, top in tops.items()}
        fit = {name: (score[0], score[1] > 0) for name, (score, _) in headers.items()}
        best = [name for name in fit if fit[name] == max(fit.values())]
        if best[1:] and fit[best[0]][1]:
            raise InputError(f"{shown}: the sheets {best} all fit. Choose one with the key sheet.")
        header_row = headers[best[0]][1]
        rows = workbooks.table_rows(book[best[0]], header_row, wanted, shown, options.final_zeros)
        return _from_grid(rows, header_row, shown)


def _from_grid(
    rows: formats.Grid, header_row: int, shown: str, full_rows: bool = False
) -> pd.DataFrame:
    header = next((cells for number, cells in rows if number == header_row), [])
    names = [column_name(cell) for cell in header]
    _check_distinct(names, shown, header_row)
    width = max((place + 1 for place, name in enumerate(names) if name), default=0)
    named = [place for place in range(width) if names[place]]
    headings = set(header)

    def repeats_header(number: int, cells: list[str]) -> bool:
        """As where files were joined, each with its byte-order mark."""
        if cells[-1] not in headings:
            return False
        if cells[0].startswith("\ufeff"):
            cells = [cells[0][1:].strip('"'), *cells[1:]]
        if cells != header and set(cells) == headings:
            raise InputError(
                f"{shown}, row {number}: it is the header again, in another order. Join the "
                "files by their columns' names, or name them all with a {wildcard}."
            )
        return cells == header

    chunks, numbers = [], []
    while chunk := list(islice(rows, 50_000)):
        kept = []
        for number, cells in chunk:
            if not any(map(str.strip, cells)) or repeats_header(number, cells):
                continue
            if any(map(str.strip, cells[width:])) or (full_rows and len(cells) < width):
                raise InputError(
                    f"{shown}, row {number}: it has {len(cells)} cells where the header has "
                    f"{width}. Put quotation marks around text that holds the separator or a "
                    f"line break, and remove notes below the table. {formats.OTHER_QUOTING}"
                )
            kept.append(cells[:width] + [""] * (width - len(cells)))
            numbers.append(number)
        chunks.append(pd.DataFrame(kept, columns=range(width), dtype="str")[named])
    if not chunks:
        return pd.DataFrame()
    frame = pd.concat(chunks).set_axis(numbers).set_axis([names[p] for p in named], axis=1)
    # A line break in a cell is the same line break whichever system saved the file.
    return frame.apply(lambda column: column.str.replace(r"\r\n?", "\n", regex=True))


def from_objects(objects: formats.Objects, shown: str, keep_empty: bool = False) -> pd.DataFrame:
    chunks = []
    while chunk := list(islice(objects, 50_000)):
        rows, numbers = [], []
        for number, entry in chunk:
            row = {column_name(key): formats.as_text(value) for key, value in entry.items()}
            if len(row) < len(entry):
                _check_distinct([column_name(key) for key in entry], shown, number)
            if keep_empty or any(row.values()):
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
