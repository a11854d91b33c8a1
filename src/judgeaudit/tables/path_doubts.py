"""Where a path may mislead, as its rows show. A test that is mistyped is still valid JMESPath."""

import difflib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from judgeaudit.core.tasks import plain_word
from judgeaudit.study.expressions import Use
from judgeaudit.tables.cell_types import as_boolean, is_missing, number_in
from judgeaudit.tables.formats import as_text

MOST_NAMES, _LONGEST_NAME = 200, 100
"""Of the values that are looked at."""
AN_OPERAND = ""
"""In place of a column's name, for whatever a test compares."""
AS_TEXTS = "compares numbers as texts, in which '10' comes before '9'."
_QUOTING = "Put a text in single quotes, as in 'test', and a number, true or false in backticks."
_NOT_WILDCARDS = "A filter does not see wildcards. To leave files out, narrow their path."


def _near(word: str, known: Iterable[str]) -> list[str]:
    return difflib.get_close_matches(word, known, n=1, cutoff=0.7)


class PathDoubts:
    """Each goes on from the path, as in "… tests 'splt', which no row has"."""

    def __init__(self, texts: set[str], tests_for_null: bool) -> None:
        self.found: dict[str, str] = {}
        """One of each kind."""
        self.names = {"null"}  # Without its backticks it is a name, whose value is null too.
        self.lacking: dict[tuple[str, Use], dict[str, Any]] = {}
        self.empty_in_row: set[str] = set()
        """What was tested in the row at hand, and had no value."""
        self._texts, self._minds_missing = texts, tests_for_null or "" in texts
        self._overlooked: set[str] = set()
        # Of any other, as in `error && 'error'`, the path asks only whether it is there.
        self._asked_for_truth = {AN_OPERAND}
        self._met: set[str] = set()
        self._beside: dict[str, set[str]] = defaultdict(set)

    def said(self, wildcards: Collection[str]) -> Iterator[str]:
        """`wildcards` are those of the files' path, which look like columns."""
        for (name, use), row in self.lacking.items():
            near, is_wildcard = _near(name, row), name in wildcards
            if name not in self.names and (near or is_wildcard or use is Use.OPERAND):
                remedy = f"Did you mean {near[0]!r}?" if near else _QUOTING
                remedy = _NOT_WILDCARDS if is_wildcard else remedy
                yield f"tests a column {name!r}, which no row has. {remedy}"
        for text in sorted(self._texts - self._met):
            for other in _near(text, self._beside[text]):
                yield f"tests for {text!r}, which no row has. Did you mean {other!r}?"
        yield from self.found.values()
        if self._overlooked & self._asked_for_truth and not self._minds_missing:
            yield (
                "gives a result even where a row has no value for its test, so a missing verdict "
                "may count as one. To leave those rows empty, write a != '' && [PATH] | [0], with "
                "the tested column for a."
            )

    def note_result(self, result: Any) -> None:
        if self.empty_in_row and not isinstance(result, list | dict) and as_text(result):
            self._overlooked |= self.empty_in_row

    def note_entries(self, entries: Any) -> None:
        """A name may be only in the entries that an earlier test of the filter left out."""
        unseen = {name for name, _ in self.lacking} - self.names
        for entry in entries if unseen and isinstance(entries, list) else ():
            self.names.update(unseen & entry.keys() if isinstance(entry, dict) else ())

    def note_field(self, name: str, use: Use, value: Any) -> None:
        if use is Use.CONDITION and is_missing(value):
            self.empty_in_row.add(name)
        elif use is Use.CONDITION and (truth := as_boolean(value)) is not None:
            self._asked_for_truth.add(name)
            if value is not False and not truth:
                self.found["truth"] = (
                    f"takes {value!r} for true, since its cell is not empty. Compare {name} with "
                    "`true`, or with '' to ask whether it is empty."
                )
        # In a table of text, `x || ''` does what it seems to.
        if use is Use.CHOICE and (value is False or not self._texts) and as_boolean(value) is False:
            self.found["choice"] = (
                f"has {as_text(value)} in {name} before a ||, which takes JSON's false for empty "
                "and any text or number for true. For the first that is there, write "
                "not_null(a, b). For either of two checks, compare each with `true`."
            )
        if use is Use.ORDER and isinstance(value, str) and not 0 <= (number_in(value) or 0) < 10:
            self.found["order"] = f"{AS_TEXTS} Write to_number({name})."

    def note_no_number(self, text: str) -> None:
        self.found.setdefault(
            "no number",
            f"compares {text[:40]!r} with a number, though it is none. Mend that cell, or list it "
            "under missing if it stands for an empty one.",
        )

    def note_text(self, text: str, wanted: str, is_equal: bool) -> None:
        """`text` is the file's, and was compared with the path's own `wanted`."""
        seen = self._beside[wanted]
        if is_equal:
            self._met.add(wanted)
        elif text in seen or len(text) > _LONGEST_NAME or text in self._texts:
            return
        elif plain_word(text) == plain_word(wanted):
            self._met.add(wanted)
            self.found["spelling"] = (
                f"does not take {text!r} for {wanted!r}. If they mean the same, test for both."
            )
        elif len(seen) < MOST_NAMES:
            seen.add(text)
