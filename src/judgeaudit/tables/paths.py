"""JMESPath over a file's rows: which are the records, and what a column holds in each."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from jmespath.exceptions import JMESPathTypeError

from judgeaudit.core.errors import InputError
from judgeaudit.tables.formats import as_text
from judgeaudit.tables.interpreter import Interpreter
from judgeaudit.tables.nested import opened
from judgeaudit.tables.user_table import column_name

ROW_NUMBER = "row_number"
_SKETCH_CHARACTERS = 700


class Record(dict[str, Any]):
    """A row as an expression sees it: names in any case, and lists in cells opened."""

    __slots__ = ("_names", "about", "number", "opened")

    def __init__(self, entry: Any, number: int, **about: Any) -> None:
        super().__init__(entry if isinstance(entry, dict) else {})
        self.number, self.about = number, {"value": entry, **about}
        self.opened: tuple[Any, str] | None = None
        self._names: dict[str, str] = {}

    @property
    def is_filled(self) -> bool:
        return any(map(as_text, self.values()))

    def get(self, name: str, default: Any = None) -> Any:
        if name not in self:
            # Found once, since each of a parent's many records may ask.
            self._names = self._names or {column_name(key): key for key in reversed(self)}
            name = self._names.get(column_name(name), name)
        value = self[name] if name in self else self.about.get(name, default)
        if isinstance(value, str) and (inner := opened(value)) is not None:
            self.opened = inner, value
            return inner
        return value


# JMESPath's functions know an argument's type by this name.
Record.__name__ = "dict"


class Paths:
    """The paths that are followed in one table, and what is in doubt about their tests."""

    def __init__(
        self,
        missing: Sequence[str] = (),
        numbered_as: Sequence[str] | None = None,
        wildcards: Sequence[str] = (),
    ) -> None:
        self._wildcards = wildcards
        self.missing = missing
        """What stands for an empty cell, at any depth."""
        self.numbered_as = numbered_as
        """The `records` of another table from the same file, whose rows keep their numbers."""
        self._interpreters: dict[str, Interpreter] = {}

    def search(self, path: str, within: Any) -> Any:
        """A function that is given null, or a value of another type, finds nothing."""
        try:
            if path not in self._interpreters:
                self._interpreters[path] = Interpreter(path, self.missing)
            found = self._interpreters[path].search(within)
        except (JMESPathTypeError, TypeError):
            return None
        except (ValueError, re.error, RecursionError) as error:
            raise InputError(f"The path {path!r} cannot be followed: {error}.") from None
        last = getattr(within, "opened", None)
        # A text that only looks like a list stays as it was typed.
        return last[1] if last and found is last[0] else found

    def doubts(self) -> list[str]:
        each = self._interpreters.items()
        found = [(path, doubt) for path, one in each for doubt in one.doubts.said(self._wildcards)]
        found += [
            (path, doubt)
            for path, one in each
            for key, doubt in one.places.doubts()
            # Where the entry's name is read too, the rows are told apart by it.
            if not any(key in other.doubts.names for _, other in each)
        ]
        return [f"the path {path} {doubt}" for path, doubt in found]

    def causes(self) -> str:
        """To add where a path finds nothing."""
        return "".join(f" Note that {doubt}" for doubt in self.doubts())


def search(path: str, within: Any) -> Any:
    return Paths().search(path, within)


def _entries(found: Any) -> list[tuple[Any, Any]]:
    found = opened(found)
    listed = enumerate(found) if isinstance(found, list) else ()
    pairs = found.items() if isinstance(found, dict) else listed
    return [(key, entry) for key, entry in pairs if entry is not None]


def _within(rows: list[Record], path: str, one_document: bool, paths: Paths) -> Iterator[Record]:
    for row in rows:
        for place, (key, entry) in enumerate(_entries(paths.search(path, row)), 1):
            yield Record(entry, place if one_document else row.number, key=key, parent=row)


def records_at(top: list[Record], steps: Sequence[str], paths: Paths) -> list[Record]:
    rows = _followed(top, steps, paths)
    if paths.numbered_as is not None and paths.numbered_as != steps:
        # Copies, since following a path numbers its rows.
        kept = (row for row in top if paths.numbered_as or row.is_filled)
        copies = [Record(r.about["value"], r.number, row_number=n) for n, r in enumerate(kept, 1)]
        others = _followed(copies, paths.numbered_as, Paths(paths.missing))
        numbers = {id(row.about["value"]): n for n, row in enumerate(others, 1)}
        filled = [row for row in rows if row.is_filled]
        if filled and all(id(row.about["value"]) in numbers for row in filled):
            rows = filled
            for row in rows:
                row.about[ROW_NUMBER] = numbers[id(row.about["value"])]
    return rows


def _followed(rows: list[Record], steps: Sequence[str], paths: Paths) -> list[Record]:
    """Each path reaches into each row. The first may instead choose from the list of rows."""
    for depth, path in enumerate(steps):
        one_document = not depth and len(rows) == 1
        inside = list(_within(rows, path, one_document, paths)) if depth or one_document else []
        chosen = [] if depth or inside else _entries(paths.search(path, rows))
        listed = [
            entry if isinstance(entry, Record) else Record(entry, place, key=key)
            for place, (key, entry) in enumerate(chosen, 1)
        ]
        rows = inside or listed or list(_within(rows, path, one_document, paths))
        for place, row in enumerate(rows, 1):
            row.about[ROW_NUMBER] = place
    return rows


def sketch(value: Any) -> str:
    """A row's structure, with long texts and lists cut short."""
    text = json.dumps(_shortened(value, 4), ensure_ascii=False, default=str)
    return as_text(text[:_SKETCH_CHARACTERS]) + "…" * (len(text) > _SKETCH_CHARACTERS)


def _shortened(value: Any, depth: int) -> Any:
    value = opened(value) or value
    if isinstance(value, dict):
        return {key: _shortened(v, depth - 1) if depth else "…" for key, v in value.items()}
    if isinstance(value, list):
        return [_shortened(entry, depth) for entry in value[:1]] + ["…"] * (len(value) > 1)
    return f"{value[:24]}…" if isinstance(value, str) and len(value) > 25 else value
