"""Files to which a rerun appends: the last row about an answer holds."""

import pandas as pd

from judgeaudit.core.errors import count
from judgeaudit.tables.user_table import Table

_ABOUT = ("item", "system", "first", "second", "criterion", "rater", "probe", "repeat")


def last_rows(table: Table, notes: list[str], *also: str) -> Table:
    keys = pd.DataFrame({column: table.names(column) for column in (*_ABOUT, *also)})
    replaced = keys.duplicated(keep="last").to_numpy()
    if replaced.any():
        file, row = table.place(table.cells.index[int(replaced.argmax())])
        notes.append(
            f"Set aside {count(int(replaced.sum()), 'row')} of {table.shown}, since a later row is "
            f"about the same answer and the last one holds. The first is row {row} of {file}."
        )
    return Table(table.cells[~replaced], table.shown)
