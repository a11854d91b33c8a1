"""A list of scores or votes in each row, taken apart by what its entries are called.

An entry's place says nothing, since tools list them as they finish and leave out those that fail.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

from judgeaudit.study.expressions import field, literal
from judgeaudit.tables import vocabulary as v
from judgeaudit.tables.formats import as_text

Objects = list[dict[str, Any]]
Names = tuple[str, ...]

# Each name costs one more pass over the file, in every run.
_MOST_NAMES = 20
_OF_LISTS = (*v.OF_SCORES, *v.OF_LABELS, *v.OF_JUDGES, *v.OF_PEOPLE, *v.LISTS_OF_GRADES)
_OF_JUDGING = (*v.JUDGE_NOUNS, "judgment", "judgement", "verdict", "evaluation")
_OF_GRADES = (*v.OF_VALUES, *v.OF_REASONS, *v.OF_ORDERS, "failed")
_OF_RATERS = (*v.RATER_NAMES, "user", "user_id", "author_user_id")
_OF_ANSWERS = (*chain(*map(v.NAMES.__getitem__, ("answer", "system", "first"))), "text", "content")


@dataclass(frozen=True)
class Entry:
    """What each row's list says under one name."""

    path: str
    title: str
    """The words that say what it grades."""
    what: str = ""
    who: str = ""
    by_people: bool | None = None

    @property
    def is_several(self) -> bool:
        return not self.path.endswith("[0]")


def tells_of_a_grade(key: str) -> bool:
    """Of an entry's key: whether it holds the verdict, its reason, or what puts it in doubt."""
    return v.mentions(key, _OF_GRADES) or bool(v.DIRECTION.search(key))


def entries_in(path: str, lists: list[Any]) -> Iterator[tuple[Entry, list[Objects]]]:
    """Each with its objects in every row: one at most, unless they are votes without names."""
    rows = [
        [e for e in row if isinstance(e, dict)] if isinstance(row, list) else [] for row in lists
    ]
    keys = list(dict.fromkeys(chain(*chain(*rows))))
    of_judges = (*v.JUDGE_NAMES, *["model"] * v.mentions(path, _OF_JUDGING))
    if not _are_grades(path, [key for key in keys if not v.is_called(key, of_judges)]):
        return
    rows, counted = _without_withdrawn(rows, keys)
    what, judges = _naming(rows, keys, (*v.ENTRY_NAMES, "source")), _naming(rows, keys, of_judges)
    who = judges or _naming(rows, keys, _OF_RATERS) + _marking_models(rows, keys)
    # Under human_ratings, an evaluator is a person.
    as_judge = (bool(judges) and not v.mentions(path, v.OF_PEOPLE)) or v.names_a_machine_rater(path)
    names = [[tuple(as_text(e.get(key)) for key in what + who) for e in row] for row in rows]
    is_ambiguous = (what or who) and any(len(set(row)) < len(row) for row in names)
    if is_ambiguous or not (what or counted or any(row[1:] for row in rows)):
        return
    if (what or who) and len(distinct := sorted(set(chain(*names)))) <= _MOST_NAMES:
        for name in distinct:
            pairs = (zip(row, own, strict=True) for row, own in zip(rows, names, strict=True))
            entry = _named(path, dict(zip(what + who, name, strict=True)), what, as_judge, counted)
            yield entry, [[each for each, own in row if own == name] for row in pairs]
    elif not (what or as_judge) and (who or v.mentions(path, (*v.OF_PEOPLE, "vote"))):
        votes = f"{path}[?{' && '.join(counted)}]" if counted else f"{path}[*]"
        yield Entry(votes, path, by_people=None if v.mentions(path, v.OF_MACHINES) else True), rows


def _are_grades(path: str, keys: list[str]) -> bool:
    """Of the row's own answer, and so not of passages or of several systems' answers."""
    if not v.mentions(path, _OF_LISTS) or v.mentions(path, v.OF_TEXTS["context"]):
        return False
    has_a_value = any(v.mentions(key, v.OF_VALUES) for key in keys)
    return has_a_value and not any(v.is_called(key, _OF_ANSWERS) for key in keys)


def _values_under(key: str, rows: list[Objects]) -> set[str]:
    return {as_text(entry.get(key)) for entry in chain(*rows)}


def _naming(rows: list[Objects], keys: list[str], usual: Names) -> list[str]:
    def holds_names(key: str) -> bool:
        values = _values_under(key, rows) - {""}
        return bool(values) and not any(re.match(r"[\[{]|.{100}", value) for value in values)

    return [key for key in keys if v.is_called(key, usual) and holds_names(key)]


def _marking_models(rows: list[Objects], keys: list[str]) -> list[str]:
    kinds = _naming(rows, keys, v.RATER_KINDS)
    return [k for k in kinds if any(v.names_a_model(n, False) for n in _values_under(k, rows))]


def _named(
    path: str, said: dict[str, str], what: list[str], as_judge: bool, counted: list[str]
) -> Entry:
    tests = [f"{field(key)} == {literal(name) if name else '`null`'}" for key, name in said.items()]
    subject = " ".join(name for key, name in said.items() if name and key in what)
    who = " ".join(name for key, name in said.items() if name and key not in what)
    by_people = not v.names_a_model(who, as_judge) if who else None
    title = ".".join(filter(None, [path, subject, who and ("rater" if by_people else "judge")]))
    return Entry(f"{path}[?{' && '.join(tests + counted)}] | [0]", title, subject, who, by_people)


def _without_withdrawn(rows: list[Objects], keys: list[str]) -> tuple[list[Objects], list[str]]:
    """The entries that count, and the conditions that keep them."""
    tests = []
    for key in (key for key in keys if v.is_a_status(key) or v.mentions(key, v.WITHDRAWN)):
        signs = v.WITHDRAWN if v.is_a_status(key) else ("true", "yes", "1")
        marks = sorted(cell for cell in _values_under(key, rows) if cell.casefold() in signs)
        rows = [[e for e in row if as_text(e.get(key)) not in marks] for row in rows]
        tests += [f"{field(key)} != {literal(mark)}" for mark in marks]
    return rows, tests
