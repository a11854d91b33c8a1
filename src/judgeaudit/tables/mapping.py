"""A file's rows under our column names: the keys `records`, `columns` and `stack`."""

from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import chain

import pandas as pd

from judgeaudit.core.errors import InputError, suggest
from judgeaudit.study.base import Columns, TableOptions
from judgeaudit.study.expressions import compiled, root_fields
from judgeaudit.tables.cell_types import EMPTY_CELL
from judgeaudit.tables.formats import Objects, as_text
from judgeaudit.tables.grids import from_objects
from judgeaudit.tables.layouts import records
from judgeaudit.tables.paths import ROW_NUMBER, Paths, Record, records_at, sketch
from judgeaudit.tables.user_table import column_name


class Rows:
    """One file's rows as text cells and, only if a path asks, as the values that they were."""

    def __init__(self, cells: pd.DataFrame, shown: str, values: Callable[[], Iterable[Record]]):
        self.cells, self.shown, self._values = cells, shown, values
        self.added: dict[str, str] = {}

    @classmethod
    def of_cells(cls, cells: pd.DataFrame, shown: str) -> "Rows":
        def values() -> Iterable[Record]:
            rows = ({k: cell or EMPTY_CELL for k, cell in row.items()} for row in records(cells))
            return map(Record, rows, cells.index)

        return cls(cells, shown, values)

    @classmethod
    def of_objects(cls, read: Callable[[], Objects], shown: str) -> "Rows":
        def values() -> Iterable[Record]:
            return (row for n, entry in read() if (row := Record(entry, n)).is_filled)

        return cls(from_objects(read(), shown), shown, values)

    @classmethod
    def at(
        cls, steps: list[str], given: Iterable[Record], shown: str, paths: Paths, lenient: bool
    ) -> "Rows":
        top = _numbered(given)
        found = [row for row in records_at(top, steps, paths) if row or row.about["value"] != {}]
        if top and not found and not lenient:
            whole = "The first row" if top[1:] else "The file"
            problem = f"{shown}: records: {' then '.join(map(repr, steps))} finds no rows."
            raise InputError(f"{problem}{paths.causes()} {whole} holds {sketch(top[0])}")
        cells = from_objects(((row.number, row) for row in found), shown, keep_empty=True)
        return cls(cells, shown, lambda: found)

    @cached_property
    def values(self) -> list[Record]:
        rows = _numbered(self._values())
        for row in rows:
            row.about |= self.added
        return rows

    def add(self, wildcards: dict[str, str]) -> None:
        for name, value in wildcards.items():
            column = column_name(name)
            if column in self.cells and not self.cells[column].isin(["", value]).all():
                raise InputError(
                    f"{self.shown} has a column {name!r}, which differs from what the wildcard "
                    f"{{{name}}} stands for. Give the wildcard another name."
                )
            self.cells = self.cells.assign(**{column: value})
        self.added = wildcards

    def column(self, key: str, theirs: str, paths: Paths, lenient: bool) -> pd.Series:
        """By its name, or else by JMESPath. `key` is where the user named it."""
        if column_name(theirs) in self.cells:
            return self.cells[column_name(theirs)]
        problem = f"{self.shown} has no column {column_name(theirs)!r}, which {key} names."
        hint = suggest(column_name(theirs), map(str, self.cells))
        try:
            compiled(theirs)
        except ValueError as error:
            as_path = f" As a path, {error}." * any(sign in theirs for sign in ".[|'\"`")
            raise InputError(f"{problem} {hint}{as_path}") from None
        found = [paths.search(theirs, row) for row in self.values]
        if not lenient and all(value is None for value in found):
            if root_fields(theirs) != {theirs}:
                problem, hint = (
                    f"{self.shown}: {key}: {theirs!r} finds nothing.{paths.causes()}",
                    "",
                )
            raise InputError(f"{problem} {hint}".strip() + f" The first row holds {self.first}")
        return pd.Series(list(map(as_text, found)), self.cells.index, "str")

    @property
    def first(self) -> str:
        return sketch(self.values[0] or self.values[0].about["value"])


def _numbered(rows: Iterable[Record]) -> list[Record]:
    listed = list(rows)
    for place, row in enumerate(listed, 1):
        row.about.setdefault(ROW_NUMBER, place)
    return listed


def mapped(rows: Rows, options: TableOptions, paths: Paths, lenient: bool) -> pd.DataFrame:
    """Each entry of `stack` makes a row of its own from each row."""
    layers = [_normalised(options.columns) | _normalised(more) for more in options.stack or [{}]]
    theirs = {column_name(name) for layer in layers for name in chain(*layer.values())}
    # One column may serve twice, as where the question is its own id.
    # Every table needs an item, but a raters' sheet has its code for that.
    kept = {"question"} if "code" in chain(*layers) else {"question", "item"}
    replaced = {*chain(*layers), *(theirs - kept)}
    rest = rows.cells[[column for column in rows.cells if column not in replaced]]
    found: dict[str, pd.Series] = {}
    parts = []
    for layer in layers:
        renamed = {}
        for ours, names in layer.items():
            for name in names:
                if name not in found:
                    found[name] = rows.column(f"columns.{ours}", name, paths, lenient)
                # Several of theirs for one of ours become `ours:theirs` each.
                renamed[f"{ours}:{column_name(name)}" if names[1:] else ours] = found[name]
        parts.append(rest.assign(**renamed))
    return pd.concat(parts).fillna("").sort_index(kind="stable") if parts[1:] else parts[0]


def _normalised(columns: Columns) -> Columns:
    return {column_name(ours): theirs for ours, theirs in columns.items()}
