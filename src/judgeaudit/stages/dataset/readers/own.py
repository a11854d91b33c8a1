"""A user's own reader: called, and what it returns checked and put in the form that ours have."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any

import pandas as pd

from judgeaudit.core.errors import InputError, listed
from judgeaudit.stages.dataset.model import Dataset, Row, Source
from judgeaudit.study import plugins
from judgeaudit.study.base import ABOUT_VERDICTS, LISTS_OF_TEXTS, OF_ANSWERS
from judgeaudit.tables.layouts import TRIAL_KEY
from judgeaudit.tables.reading import with_its_index
from judgeaudit.tables.user_table import column_name

_OF_TEXTS = {*OF_ANSWERS, *LISTS_OF_TEXTS}
_OF_VERDICTS = {*TRIAL_KEY, *ABOUT_VERDICTS, "system", "status"}
_OUTCOMES = ("verdict", "reply", "status")


def own_reader(import_path: str, folder: Path) -> Callable[..., Dataset]:
    function = plugins.load(import_path, folder)

    @wraps(function)
    def read(sources: list[Source], /, **options: Any) -> Dataset:
        # A generator's rows are made here too, so that its faults name their line.
        with plugins.blamed(import_path, folder, InputError):
            return _checked(function(sources, **options), import_path)

    return read


def _checked(returned: Any, reader: str) -> Dataset:
    if not isinstance(returned, Dataset):
        if inspect.iscoroutine(returned):
            returned.close()
        example = "judgeaudit.Dataset(items=[…], answers=[…])"
        raise _refusal(reader, "its result", returned, f"a Dataset, as in {example}")
    judges = {} if returned.verdicts is None else returned.verdicts
    if not isinstance(judges, Mapping):
        raise _refusal(reader, "verdicts", judges, "a mapping from each judge's name to its rows")
    verdicts = {
        name: _rows(rows, _OF_VERDICTS, reader, f"verdicts[{name!r}]")
        for name, rows in judges.items()
    }
    notes = [returned.notes] if isinstance(returned.notes, str) else [*(returned.notes or ())]
    for name, rows in verdicts.items():
        if rows and not any(column in row for row in rows for column in _OUTCOMES):
            notes.append(
                f"Warning: {reader} gives {name} no verdict or reply, so nothing is read. Its "
                f"first row has {listed(list(map(str, rows[0])))}."
            )
    return replace(
        returned,
        items=_rows(returned.items, _OF_TEXTS, reader, "items"),
        answers=_rows(returned.answers, _OF_TEXTS, reader, "answers"),
        labels=_rows(returned.labels, _OF_VERDICTS, reader, "labels"),
        verdicts=verdicts,
        notes=list(map(str, notes)),
    )


def _rows(given: Any, columns: set[str], reader: str, part: str) -> list[Row]:
    if isinstance(given, pd.DataFrame):
        given = with_its_index(given).to_dict("records")
    if given and (isinstance(given, str | Mapping) or not isinstance(given, Iterable)):
        raise _refusal(reader, part, given, "a list of mappings, one for each row, or a DataFrame")
    rows = []
    for number, row in enumerate(given or (), 1):
        if not hasattr(row, "items"):
            raise _refusal(reader, f"row {number} of {part}", row, "a mapping from column to value")
        rows.append(_under_our_names(dict(row.items()), columns))
    return rows


def _under_our_names(row: Row, columns: set[str]) -> Row:
    """As in a file, Category is category. The name as typed stays, since a prompt may use it."""
    for name in list(row):
        if (ours := column_name(str(name))) in columns:
            row.setdefault(ours, row[name])
    return row | {name: [*row[name]] for name in LISTS_OF_TEXTS if type(row.get(name)) is tuple}


def _refusal(reader: str, part: str, given: Any, wanted: str) -> InputError:
    found = "None" if given is None else f"of the type {type(given).__name__}"
    return InputError(f"The reader {reader}: {part} is {found}. It must be {wanted}.")
