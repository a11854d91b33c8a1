"""Failures that are shown as one plain message, without a traceback."""

import difflib
from collections.abc import Iterable

WARNING = "Warning: "
"""A note that begins so is a warning."""


class JudgeauditError(Exception):
    """A run, a verification or a gate failed."""

    exit_status = 1


class InputError(JudgeauditError):
    """A file, a study key or an argument is wrong."""

    exit_status = 2


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else lists a few."""
    by_folded = {name.casefold(): name for name in known}
    nearest = difflib.get_close_matches(word.casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    names = list(by_folded.values())
    if not names:
        return "There are none."
    return "Known: " + ", ".join(names[:12]) + (", …" if len(names) > 12 else ".")


def with_warnings(problem: str, notes: Iterable[str]) -> str:
    """A run that fails has no report, so its error brings those that may tell the cause."""
    return "\n".join([problem, *(note for note in notes if note.startswith(WARNING))])


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[str], most: int = 5) -> str:
    names = list(names)
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def ending(text: str, length: int = 160) -> str:
    """Its last characters, on one line. A reply's verdict is at its end."""
    line = " ".join(text.split())
    return "…" * (len(line) > length) + line[-length:]
