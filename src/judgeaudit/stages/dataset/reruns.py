"""Files to which a rerun appends: the last row about an answer holds."""

from collections.abc import Sequence

import pandas as pd

from judgeaudit.core.errors import count
from judgeaudit.tables.layouts import SHOWN
from judgeaudit.tables.user_table import Table

_ABOUT = ("item", "system", "first", "second", "criterion", "probe", "repeat")


def last_rows(
    table: Table, notes: list[str], part: str = "", also: Sequence[str] = ("rater",)
) -> Table:
    """`part` is what the table is read for, since one file may serve for several."""
    keys = pd.DataFrame({column: table.names(column) for column in (*_ABOUT, *also)})
    replaced = keys.duplicated(keep="last").to_numpy()
    notes += _set_aside(table, table.cells.index[replaced], part)
    return Table(table.cells[~replaced], table.shown)


def last_votes(table: Table, votes: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A vote holds for both orders, and for every probe and repeat. One row may have several."""
    last = votes.assign(place=votes.index).groupby([*SHOWN, "rater"])["place"].transform("last")
    replaced = last.to_numpy() != votes.index
    notes += _set_aside(table, votes.index[replaced].unique(), "the labels")
    return votes[~replaced]


def _set_aside(table: Table, rows: pd.Index, part: str) -> list[str]:
    if rows.empty:
        return []
    file, row = table.place(rows[0])
    return [
        f"Set aside {count(len(rows), 'row')} of {table.shown}{f' for {part}' * bool(part)}, since "
        f"a later row is about the same answer and the last one holds. The first is row {row} of "
        f"{file}."
    ]
