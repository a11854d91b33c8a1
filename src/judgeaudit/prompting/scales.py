"""The top of the scale that a reply says its rating is on. 4 of 5 must not pass for 4 of 10."""

import re
from collections.abc import Mapping
from typing import Any

from judgeaudit.prompting.spelling import plain

_REACH = 100
_TOPS = {"five": "5", "ten": "10", "%": "100"}
_TOP = rf"(\d+|{'|'.join(_TOPS)})(?:\.0+(?!\d))?"
_TO = r" ?(?:to|-) ?"
_UP_TO = rf"/|out of(?: a (?:possible|maximum of))?|on a scale (?:of|from) \d+{_TO}"
_OUT_OF = re.compile(
    rf"(?: (?:stars?|points?))? ?\(?(?:(?:{_UP_TO}) ?{_TOP}"
    rf"|on an? (?:\d+{_TO}(\d+)|{_TOP}[- ]point) scale)| ?(%)",
    re.IGNORECASE,
)

_SCALE = (
    rf"(?:on (?:an?|the) )?(?:scale(?: of| from|:)? (?:\d+{_TO})?{_TOP}"
    rf"|(?:\d+{_TO}{_TOP}|{_TOP}[- ]point)(?: \w+)? scale)"
)
_OF = (
    rf"(?:(?:out )?of |von |sur |de |su |из |max(?:imum)?[.:]? |满分|/){_TOP}"
    r"(?: p(?:oi|u|o)nk?t\w*|分)?"
)
# Any other bare range, as in "8 (7-8)", is more likely a band of a rubric.
_IN_BRACKETS = rf"[(\[](?:{_SCALE}|{_OF}|[01]{_TO}(5|10|100))[)\]]"
_AFTER = re.compile(
    rf"分?,? ?(?:{_IN_BRACKETS}|(?:{_SCALE}|{_OF})(?= ?$|[.,;。](?!\d)))", re.I | re.M
)
_BEFORE = re.compile(
    rf"(?:(?:rating|score|grade) {_IN_BRACKETS}(?: ?[:=]| is) *"
    rf"|(?:^|[.!?] )(?:{_SCALE}[,:]|out of {_TOP}, I\b)[^\d\n.!?]{{0,40}})\Z",
    re.I | re.M,
)
# The line above counts only if it does nothing but introduce the rating.
_LABEL = r"[ #-]*(?:(?:my|final|overall) )?(?:rating|score|grade)"
_ABOVE = re.compile(
    rf"^(?:{_LABEL} {_IN_BRACKETS}|(?:{_LABEL} |[ #-]*){_SCALE}(?:, I\b[^\d\n.!?:]{{0,40}})?)"
    rf":? *\n\s*(?:{_LABEL}: *|[ #-]*)\Z",
    re.I | re.M,
)
_NEEDED_ABOVE = ("scale", "rating (", "score (", "grade (", "[")
"""Every match of _ABOVE holds one of these."""
_KEY = re.compile(r"out_?of|max(?:imum)?(?:_?(?:score|rating|points))?|scale", re.IGNORECASE)
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


def _top(found: re.Match[str]) -> str:
    top = "".join(found.groups("")).lower()
    return _TOPS.get(top, top)


def as_fraction(text: str, rating: str, end: int) -> tuple[str, int]:
    """The rating as 4/5, and its new end, where it goes on as in "4 out of five"."""
    found = _OUT_OF.match(text, end)
    return (f"{rating}/{_top(found)}", found.end()) if found else (rating, end)


def top_nearby(text: str, start: int, end: int) -> float | None:
    """As in "4 (max 5)" and "Rating (1-5): 4"."""
    before = text, max(start - _REACH, 0), start
    found = _AFTER.match(text, end) or _BEFORE.search(*before) or _ABOVE.search(*before)
    return float(_top(found)) if found else None


def may_end_in_a_scale(text: str) -> bool:
    """A quick test, of a text as it was typed."""
    end = plain(text[-2 * _REACH :]).casefold()
    return any(words in end for words in _NEEDED_ABOVE)


def top_among(fields: Mapping[str, Any]) -> float | None:
    """As in {"score": 4, "out_of": 5}, or "scale": "1-5"."""
    named = next((value for key, value in fields.items() if _KEY.fullmatch(key)), "")
    return max(map(float, _NUMBER.findall(str(named))), default=None)
