"""Verdicts that a reply gives in plain words. They are never taken, but put a marker in doubt."""

import re

NOUN = "(?:verdict|rating|score|winner|result|decision|grade|judge?ment|choice|answer)"

# Not "answer" or "result": a judge may work the question out for itself.
_LABEL = r"(?:(?:my|the|final|overall) ){0,2}(?:verdict|rating|score|winner)(?: ?[:=] ?| is )"
_CHOOSES = r"I(?:['’]d| would)? (?:prefer|choose|pick|meant|go with|(?:give|rate) it) "
_WINS = r" (?:is (?:clearly )?(?:the )?(?:better|best|winner)(?: one| answer| response)?|wins)"
_NAMED = (
    r"(?:(?:the|assistant|answer|response|an?(?= \d| tie)) )?"
    r"[\[(]?(\w{1,30}(?:\.\d+)?(?:(?:/| out of )\d+)?)[\])]?(?: (?:answer|response|one))?"
)
_STATES = rf"(?:{_LABEL}|{_CHOOSES}){_NAMED}|{_NAMED}{_WINS}"


def _clause(regex: str) -> re.Pattern[str]:
    """Only a whole one counts, so "On style, B is better" does not."""
    opens = r"[\n.!?;,](?:(?<=\n)[ #-]{0,9}|(?<=[.!?;]) | (?=so |but ))"
    joins = r"(?:(?:so|but|however|actually|overall|therefore|thus),? )?"
    ends = r"(?: {0,9}$|[.!](?!\w))"
    return re.compile(rf"{opens}{joins}(?:{regex})(?: overall)?(?={ends})", re.I | re.M)


_ON_ITS_LINE = re.compile(
    rf"\n[ #-]*+(?:(?:my|final|overall) ){{0,2}}{NOUN} ?[:=] *+"
    r"[\[(]?([^\n\])]{1,30})[\]). ]{0,9}$",
    re.IGNORECASE | re.MULTILINE,
)
_STATED, _LABELLED = _clause(_STATES), _clause(_LABEL + _NAMED)
_SUMS_UP = r"(?:my |the )?(?:(?:final|overall) (?:verdict|rating|score|grade|winner)|overall)"
_ASIDE = r"(?: \([\w -]{1,12}\))?"
_OF_THE_WHOLE = _clause(rf"(?:{_SUMS_UP}{_ASIDE}(?: ?[:=] ?| is )|{_CHOOSES}){_NAMED}")
_RESTATED = re.compile(r" ?\((\d+(?:/| out of )\d+)\)")
# A word alone counts only at the start, since "1." may number a list.
_IT_IS = _clause(rf"(?:it['’]s |it is |it should be |(?<=\A\n)){_NAMED}")
# Not "actually": "Actually, it is 7" more likely corrects the answer than the verdict.
_SECOND_THOUGHT = re.compile(
    r"[\n.!?>] ?(?:(?:no|but|oh),? )?(?:wait|sorry|oops|hold on|edit|correction"
    r"|on (?:reflection|second thought))(?=[,:.!]| [A-Z]\b| -)",
    re.IGNORECASE,
)


def _words(pattern: re.Pattern[str], text: str, start: int = 0) -> list[str]:
    return [word for found in pattern.finditer(text, start) for word in found.groups() if word]


def stated_after(text: str, place: int) -> list[str]:
    return _words(_ON_ITS_LINE, text, place) + _words(_STATED, text, place)


def stated_of_the_whole(text: str) -> list[str]:
    """A bare label, such as "Rating", is of the whole unless it is repeated for each part."""
    bare = _words(_LABELLED, "\n" + text)
    return _words(_OF_THE_WHOLE, "\n" + text) + bare * (len(bare) == 1)


def under_label(text: str, label: str) -> list[str]:
    """What stands on the lines that open with it, be it a verdict or not."""
    opens = rf"^[ #-]*+(?:final |overall |total )?{label}{_ASIDE}(?: ?:| - ) *+[\[(]*+"
    return re.findall(rf"{opens}([\w./]*\w)", text, re.IGNORECASE | re.MULTILINE)


def labelled_above(text: str, place: int) -> list[str]:
    return _words(_LABELLED, "\n" + text[:place].rpartition("\n")[0])


def corrections_after(text: str, place: int) -> list[str]:
    if restated := _RESTATED.match(text, place):
        return [restated[1]]
    if not (cue := _SECOND_THOUGHT.search(text, place)):
        return []
    rest = "\n" + text[cue.end() :].lstrip(",:.!- ")
    return _words(_STATED, rest) + _words(_IT_IS, rest)
