"""Where the rows are, in a file that is one JSON object."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from judgeaudit.commands.init.choices import Doubt, Flag, UnsettledError
from judgeaudit.commands.init.columns import DEPTH, MOST_KEYS
from judgeaudit.core.errors import count
from judgeaudit.study.expressions import field
from judgeaudit.tables import vocabulary

_OF_LOST_ROWS = (*vocabulary.OF_FAILURES, "errored", "failed", "failure", "timeout", "unparsed")


def path_to_rows(document: dict[str, Any], shown: str) -> list[str]:
    """In a file that is one object: the list or mapping in it that holds the rows."""
    found = dict(_tables_in(document, "", DEPTH))
    texts = tuple(chain(*vocabulary.OF_TEXTS.values(), vocabulary.NAMES["messages"]))
    scores = (*vocabulary.OF_SCORES, *vocabulary.OF_LABELS, *vocabulary.OF_CRITERIA)
    fit = {
        path: sum(vocabulary.mentions(" ".join(row), signs) for signs in (texts, texts, scores))
        for path, row in found.items()
    }
    best = [path for path in fit if fit[path] == max(fit.values()) > 0]
    if best[1:]:
        answers = {f"those under {path}": [Flag("records", path)] for path in best[:8]}
        answers["all of them, as one table"] = [Flag("records", _joined(best))]
        raise UnsettledError(Doubt(f"{shown} holds several lists. Which are the rows?", answers))
    return best


def _joined(paths: list[str]) -> str:
    return f"[{', '.join(paths)}][]"


def unread_failures(document: dict[str, Any], rows: str) -> Iterator[str]:
    """A script may list the items on which it failed beside its results."""
    for path, entries in _lists_in(document, "", DEPTH):
        is_read = path == rows or (rows.endswith("*") and path.startswith(rows[:-1]))
        if not is_read and vocabulary.mentions(path, _OF_LOST_ROWS):
            remedy = "add a row with an empty verdict for each"
            if all(isinstance(entry, dict) for entry in entries) and not rows.endswith("*"):
                remedy = f"run init again with {Flag('records', _joined([rows, path]))}"
            yield (
                f"{path} lists {count(len(entries), 'failure')}, and is not read. If those items "
                f"are missing from {rows}, they do not lower coverage. To count them, {remedy}."
            )


def _parts_of(value: dict[str, Any], path: str) -> Iterator[tuple[Any, str]]:
    """Each with its path."""
    for key, part in islice(value.items(), MOST_KEYS):
        yield part, f"{path}.{field(key)}".removeprefix(".")


def _lists_in(value: Any, path: str, depth: int) -> Iterator[tuple[str, list[Any]]]:
    if isinstance(value, list) and value:
        yield path, value
    elif isinstance(value, dict) and depth:
        for part in _parts_of(value, path):
            yield from _lists_in(*part, depth - 1)


def _tables_in(value: Any, path: str, depth: int) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each with its first row."""
    if isinstance(value, list) and value and isinstance(value[0], dict) and "role" not in value[0]:
        yield path, value[0]
    elif isinstance(value, dict) and depth:
        rows = list(value.values())
        keyed = rows[1:] and all(isinstance(r, dict) and r.keys() == rows[0].keys() for r in rows)
        inner = [found for part in _parts_of(value, path) for found in _tables_in(*part, depth - 1)]
        yield from [(f"{path}.*".removeprefix("."), rows[0])] if keyed and not inner else inner
