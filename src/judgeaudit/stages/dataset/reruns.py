"""Files to which a rerun appends: the last row about an answer holds."""

import numpy as np
import pandas as pd

from judgeaudit.core.errors import count
from judgeaudit.tables.user_table import Table

_ABOUT = ("item", "system", "first", "second", "criterion")


def last_rows(table: Table, notes: list[str], *also: str) -> Table:
    return _last(table, _keys(table, "rater", "probe", "repeat", *also), notes)


def last_verdicts(table: Table, notes: list[str]) -> Table:
    """One judge's, which a joined table has on each rater's row."""
    return _last(table, _keys(table, "probe", "repeat"), notes)


def last_votes(table: Table, notes: list[str]) -> Table:
    """A vote holds for both orders of a pair, and for every probe and repeat."""
    keys = _keys(table, "rater")
    keys[["first", "second"]] = np.sort(keys[["first", "second"]].to_numpy(), axis=1)
    return _last(table, keys, notes)


def _keys(table: Table, *also: str) -> pd.DataFrame:
    return pd.DataFrame({column: table.names(column) for column in (*_ABOUT, *also)})


def _last(table: Table, keys: pd.DataFrame, notes: list[str]) -> Table:
    replaced = keys.duplicated(keep="last").to_numpy()
    if replaced.any():
        file, row = table.place(table.cells.index[int(replaced.argmax())])
        notes.append(
            f"Set aside {count(int(replaced.sum()), 'row')} of {table.shown}, since a later row is "
            f"about the same answer and the last one holds. The first is row {row} of {file}."
        )
    return Table(table.cells[~replaced], table.shown)
