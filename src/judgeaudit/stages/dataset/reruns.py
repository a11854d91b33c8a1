"""Files to which a rerun appends: the last row about an answer holds."""

import numpy as np
import pandas as pd

from judgeaudit.core.errors import count
from judgeaudit.tables.user_table import Table

_ABOUT = ("item", "system", "first", "second", "criterion", "rater")


def last_rows(table: Table, notes: list[str], *also: str) -> Table:
    columns = (*_ABOUT, "probe", "repeat", *also)
    return _last(table, pd.DataFrame({column: table.names(column) for column in columns}), notes)


def last_votes(table: Table, notes: list[str]) -> Table:
    """A vote holds for both orders of a pair, and for every probe and repeat."""
    keys = pd.DataFrame({column: table.names(column) for column in _ABOUT})
    keys[["first", "second"]] = np.sort(keys[["first", "second"]].to_numpy(), axis=1)
    return _last(table, keys, notes)


def _last(table: Table, keys: pd.DataFrame, notes: list[str]) -> Table:
    replaced = keys.duplicated(keep="last").to_numpy()
    if replaced.any():
        file, row = table.place(table.cells.index[int(replaced.argmax())])
        notes.append(
            f"Set aside {count(int(replaced.sum()), 'row')} of {table.shown}, since a later row is "
            f"about the same answer and the last one holds. The first is row {row} of {file}."
        )
    return Table(table.cells[~replaced], table.shown)
