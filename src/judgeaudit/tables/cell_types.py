"""What a cell of text stands for, where a path or a prompt needs more than its text."""

import contextlib
from collections.abc import Mapping
from typing import Any

from judgeaudit.core.tasks import plain_word, read_number
from judgeaudit.tables.formats import as_text
from judgeaudit.tables.nested import opened
from judgeaudit.tables.vocabulary import YES_WORDS

_LONGEST_WORD = 20
_LETTERS = {"t": True, "T": True, "f": False, "F": False}


class _EmptyCell(str):
    """Both '' and null, since a table of text cannot tell them apart."""


# JMESPath's functions know an argument's type by this name.
_EmptyCell.__name__ = "str"
EMPTY_CELL = _EmptyCell()


def is_missing(value: Any) -> bool:
    return value is None or value is EMPTY_CELL or value != value  # NaN differs from itself.


def number_in(value: Any) -> float | None:
    if isinstance(value, bool | list | dict):
        return None
    text = as_text(value)
    for read in (int, float):  # A long id would lose digits as a float.
        with contextlib.suppress(ValueError):
            return read(text)
    return read_number(text)


def truth_in(value: Any) -> bool | None:
    text = "" if isinstance(value, list | dict) else as_text(value).strip()
    word = YES_WORDS.get(plain_word(text)) if len(text) <= _LONGEST_WORD else None
    return None if word is None else word == "correct"


def as_boolean(value: Any) -> bool | None:
    """Of a value that is asked for its truth. Only then is PostgreSQL's f more than a letter."""
    return (
        _LETTERS.get(value.strip(), truth_in(value)) if isinstance(value, str) else truth_in(value)
    )


def turned_answer(verdicts: Mapping[str, float | None]) -> str:
    """The first word for yes that fails an answer, or for no that passes one."""
    for word, verdict in verdicts.items():
        form = plain_word(word)
        # A 1 that fails may be the lowest of some grades.
        if form != "1" and (as_boolean(form), verdict) in ((True, 0), (False, 1)):
            return word
    return ""


def parsed(cell: Any) -> Any:
    """The list, object, number or truth value that a text spells. Anything else stays as it is."""
    if isinstance(cell, str):
        for value in (opened(cell), number_in(cell), truth_in(cell)):
            if value is not None:
                return value
    return cell
