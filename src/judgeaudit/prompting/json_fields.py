"""Where a reply's JSON objects hold a field. Models write JSON loosely."""

import json
import re
from collections.abc import Iterator
from typing import Any

import json_repair

from judgeaudit.core import limits
from judgeaudit.core.tasks import read_number
from judgeaudit.prompting.mentions import Mention
from judgeaudit.prompting.scales import top_among
from judgeaudit.prompting.spelling import folded

_OPENING = re.compile(r"""\{\s*(?:(?://|#|/\*)[^\n"]{0,200}\s*)?(?:["'“][^\n]|\w+\s*:)""")
_TOKENS = re.compile(r'"(?:\\.|[^"\\])*+"|[{}]', re.DOTALL), re.compile("[{}]")
_REPEATED = object()


def _marking_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        found[key] = value if found.get(key, value) == value else _REPEATED
    return found


_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_marking_repeats)


def objects(text: str) -> Iterator[tuple[int, int, Any, bool]]:
    """The outermost ones: where each is, its value (None if lost), and whether it was mended."""
    end = tried = 0
    while opening := _OPENING.search(text, end):
        start, tried = opening.start(), tried + 1
        if tried > limits.REPLY_OBJECTS:
            yield start, len(text), None, True
            return
        try:
            value, end = _DECODER.raw_decode(text, start)
            yield start, end, value, False
        except (ValueError, RecursionError):
            end, value = _mended(text, start)
            yield start, end, value, True


def _mended(text: str, start: int) -> tuple[int, Any]:
    # One that never closes ends where the next line opens another.
    limit = min(text.find("\n{", start) % (len(text) + 1), start + limits.LOOSE_JSON_CHARACTERS)
    for tokens in _TOKENS:  # Broken quotation marks can hide a brace from the first.
        depth = 0
        for token in tokens.finditer(text, start, limit):
            depth += (token[0] == "{") - (token[0] == "}")
            if depth > limits.STUDY_DEPTH:
                break
            if not depth:
                try:
                    return token.end(), json_repair.loads(text[start : token.end()])
                except (ValueError, RecursionError):
                    break
    return limit, None


class JsonField:
    def __init__(self, field: str) -> None:
        self._field = field
        key = rf"""(?<!\w){re.escape(field.rpartition(".")[2])}\\?["'”]?\s*:"""
        self._key = re.compile(key, re.IGNORECASE)
        self._typed = re.compile(
            rf"""{key}\s*["'“]?((?:(?!//|, |,\s*(?:["']|\w+:))[^\n"'”#}}]){{0,200}})""", re.I
        )

    def view(self, reply: str) -> str:
        return reply

    def mentions(self, text: str) -> Iterator[Mention]:
        for start, end, found, mended in objects(text):
            values, typed = self._values(found), list(self._typed.finditer(text, start, end))
            # Mending may drop a repeated key, or half of "4 or 5".
            lost = mended and len(typed) > len(self._key.findall(json.dumps(found)))
            # What cannot be read may have held the verdict, unless it does not look like JSON.
            lost |= not isinstance(found, dict) and bool(
                typed or re.search("[\"'“]", text[start:end])
            )
            for value, beside in [(None, {})] if lost else values:
                word = (
                    value if isinstance(value, str) else json.dumps(value, default=lambda _: None)
                )
                places = [match.start(1) for match in typed if _same(match[1], word)]
                word = "null" if mended and not places else word
                place = places[0] if len(places) == 1 else start
                yield Mention(start, end, word, place, top=top_among(beside))

    def _values(self, found: Any) -> list[tuple[Any, dict[str, Any]]]:
        """Each with the object that holds it."""
        values: list[tuple[Any, dict[str, Any]]] = [(found, {})]
        whole = isinstance(found, dict) and self._field in found
        for name in [self._field] if whole else self._field.split("."):
            holders = (value for value, _ in values if isinstance(value, dict))
            values = [
                (h[key], h) for h in holders for key in h if key.casefold() == name.casefold()
            ]
        return values


def _same(typed: str, word: str) -> bool:
    number = read_number(word)
    return folded(typed) == folded(word) or (
        number is not None and number == read_number(folded(typed))
    )
