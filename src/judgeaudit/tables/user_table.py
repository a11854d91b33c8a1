"""A user's table once it is read, and the form in which its names are compared."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import pandas as pd

from judgeaudit.core.errors import InputError, suggest
from judgeaudit.study.base import ABOUT_VERDICTS, OF_ANSWERS
from judgeaudit.tables.escape import from_spreadsheet_text
from judgeaudit.tables.layouts import SHOWN
from judgeaudit.tables.vocabulary import IDS, MISSING, NAMES

ORIGIN_COLUMNS = ("_source", "_row")
"""Each row's file and number there, in a table that a reader made or that joins several files."""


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

    def place(self, row: object) -> tuple[str, object]:
        """The file that a row is from, and its number there."""
        if all(column in self for column in ORIGIN_COLUMNS):
            found = self.cells.loc[self.cells.index == row, list(ORIGIN_COLUMNS)]
            if len(found) and all(found.iloc[0]):
                return found.iloc[0, 0], found.iloc[0, 1]  # type: ignore[return-value]
        return self.shown, row

    def where(self, row: object) -> str:
        """For a message that has named the table."""
        file, number = self.place(row)
        return f"row {number}" + f" of {file}" * (file != self.shown)

    def error(self, row: object, message: str) -> InputError:
        return InputError("{}, row {}: ".format(*self.place(row)) + message)

    def require(self, *columns: str) -> None:
        for column in columns:
            if column not in self:
                raise _missing_column(self.shown, column, self.cells)


def without_marks(cells: pd.DataFrame, marks: Sequence[str]) -> pd.DataFrame:
    """`marks` stand for an empty cell."""
    return cells.apply(lambda c: c.mask(c.str.strip().isin(marks), "")) if any(marks) else cells


def if_missing(cell: str) -> str:
    """Advice to add to a message, where the cell may stand for an empty one."""
    advice = f" If it stands for an empty cell, add missing: '{cell}' beside the file's path."
    return advice * (cell in MISSING)


def clean_name(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip().strip("\u200b\ufeff").strip()


@lru_cache(maxsize=4096)
def column_name(header: str) -> str:
    return re.sub(r"[\s\-]+", "_", clean_name(header).casefold())


def in_other_case(names: pd.Series) -> tuple[object, str, str] | None:
    """The first name that respells an earlier one: its row, itself, and the earlier one."""
    spellings: dict[str, str] = {}
    for row, name in names.drop_duplicates().items():
        if (earlier := spellings.setdefault(name.casefold(), name)) != name:
            return row, name, earlier
    return None


def refuse_other_case(
    names: pd.Series, column: str, error: Callable[[object, str], InputError]
) -> None:
    """Math and math would silently be two slices."""
    if found := in_other_case(names):
        row, name, earlier = found
        raise error(
            row,
            f"{column} {name!r} differs from {earlier!r} only in letter case. Spell them alike, "
            "or give them different names.",
        )


def _missing_column(shown: str, column: str, cells: pd.DataFrame) -> InputError:
    found = list(cells.columns)
    if any("\0" in name for name in found):
        return InputError(f"{shown} is not UTF-8 text. If it is UTF-16, set encoding: utf-16-le.")
    if any(name.startswith("version_https://git_lfs") for name in found):
        return InputError(f"{shown} is a Git LFS pointer, and not the file. Run git lfs pull.")
    # Another of our columns is not this one, however alike they are: item and system.
    others = [name for name in found if name not in (*OF_ANSWERS, *ABOUT_VERDICTS, *SHOWN)]
    usual = IDS if column == "item" else NAMES.get(column, ())
    near = difflib.get_close_matches(column, others, 1) + [n for n in usual if n in others]
    holders = [n for n in found if len(cells) == 1 and "[{" in cells[n].iloc[0]]
    return InputError(
        f"{shown} has no column {column!r}. {suggest(near[0] if near else '', found)} If it has "
        f"another name, say so in the study: {{path: …, columns: {{{column}: ITS NAME}}}}."
        + "".join(f" If its rows are in {n!r}, give their path as records." for n in holders[:1])
    )
