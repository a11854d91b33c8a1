"""Which of a reply's markers is its verdict. In doubt, none is."""

import re
from collections.abc import Callable
from enum import IntEnum, StrEnum

from judgeaudit.prompting.mentions import Mention
from judgeaudit.prompting.stance import is_asserted
from judgeaudit.prompting.unmarked import (
    NOUN,
    corrections_after,
    labelled_above,
    stated_after,
    stated_of_the_whole,
    under_label,
)


class Doubt(StrEnum):
    """Why a reply is unparsed. Each completes "The reply …"."""

    EMPTY = "is empty, or is all reasoning"
    NO_MARKER = "holds no marker"
    NO_VERDICT = "has something in a marker's shape that is no verdict"
    NEGATED = "negates its marker, or only quotes it"
    NOT_ASSERTED = "mentions a marker, but not as its verdict"
    OTHER_SCALE = "names another scale than the study's"
    SEVERAL = "has markers that differ, and none is plainly its conclusion"
    TURNS = "holds its prompt and several turns of the model, which differ"


class _Standing(IntEnum):
    """How far a marker stands out."""

    IN_PASSING = 0
    STATED = 1
    NAMED_THE_VERDICT = 2
    ALONE = 3
    FINAL = 4


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})", re.IGNORECASE)


_FINAL = _words(
    rf"(?:final|overall|conclusion)(?: {NOUN})?(?: is\b.*| ?[:：=,|-]\W*(?:<\w+>)?\s*)\Z"
)
_VERDICT = _words(rf"^(?:the |my )?{NOUN}\b")
_ASIDE = _words(r"(?:if|unless|(?<!I )would|could|might|note|example|format|initial(?:ly)?)\b")
_CONCLUDES = _words(
    r"^(?:therefore|thus|hence|in conclusion)\b|(?:choose|pick|prefer|(?:rate|give) it(?: an?)?"
    r"|(?:better one|winner|verdict|rating|score) is) \Z"
)
_WINS = re.compile(r" (?:is (?:the )?(?:better|best|winner)|wins)\b", re.IGNORECASE)
_CORRECTS = re.compile(
    r"(?:^|[.!?] )\W{0,4}(?:wait|actually|correction|on (?:reflection|second thought))\b",
    re.I | re.M,
)
_LABEL = re.compile(r"[:：=|]\W*(?:<\w+>)?\s*\Z")
_ENDS = re.compile(r"\W*$|\s*[^\w\s]|\s*because\b", re.IGNORECASE)
_BULLET = re.compile(r"\s*(?:[-+•|]|\d+[.)])\s")
_QUOTE_OPEN = re.compile(r"""^\s*>|[“«「][^”»」]*\Z|(?<!\w)['‘][^'’]*\Z""")
_GOES_ON = re.compile(r",? [a-z]")
_OF_A_PART = re.compile(
    rf"(?<=[a-z] )(?<!final )(?<!overall )(?<!total )({NOUN}) ?:", re.IGNORECASE
)
_CONTEXT = 300

Valued = tuple[Mention, float | None]


def _before(text: str, place: int) -> str:
    return text[max(place - _CONTEXT, 0) : place].rpartition("\n")[2]


def is_quoted(text: str, place: int) -> bool:
    before = _before(text, place)
    return bool(before.count('"') % 2 or before.count("`") % 2 or _QUOTE_OPEN.search(before))


def _standing(text: str, mention: Mention) -> _Standing:
    before = _before(text, mention.start)
    after = text[mention.end : mention.end + _CONTEXT].partition("\n")[0]
    label = text[mention.start : mention.word_start].partition("{")[0]
    if not re.search(r"\w", before + after):
        # Alone under a line that ends in a colon, even in a code fence, it has that for its label.
        earlier = text[max(mention.start - _CONTEXT, 0) : mention.start]
        above, introduced = re.subn(r"\n(?:```)?(?:json)?\n\s*\Z|(?<=:)\s*\Z", "", earlier)
        if not (introduced and above.rstrip().endswith(":")):
            return _Standing.FINAL if _FINAL.search(label) else _Standing.ALONE
        before = above.rstrip().rpartition("\n")[2]
    sentence = re.split(r"[.!?。] ", before)[-1].lstrip(' "#-')
    if _ASIDE.search(sentence) or after.startswith(" if ") or re.search(r'\w,? "[^"]*\Z', sentence):
        return _Standing.IN_PASSING
    labelled, wins = _LABEL.search(sentence + label), _WINS.match(after)
    ends = _ENDS.match(after, wins.end() if wins else 0)
    if ends and _FINAL.search(sentence + label):
        return _Standing.FINAL
    if labelled and ends and _VERDICT.search(sentence + label):
        return _Standing.NAMED_THE_VERDICT
    stated = labelled or (ends and (wins or _CONCLUDES.search(sentence)))
    return _Standing.STATED if stated else _Standing.IN_PASSING


def conclude(
    text: str, found: list[Valued], take: str | None, quoted: Callable[[Mention], bool]
) -> tuple[Valued | None, Doubt | None]:
    """The marker that decides, or that is in doubt."""
    counting = [entry for entry in found if not entry[0].negated]
    if not counting:
        return (found[-1], Doubt.NEGATED) if found else (None, Doubt.NO_MARKER)
    mention, value = chosen = counting[0 if take == "first" else -1]
    if value is None:
        return chosen, Doubt.NO_VERDICT
    denied = {v for m, v in found if m.negated and m.start > mention.start}
    only_quoted = len(counting) < len(found) and all(quoted(m) for m, _ in counting)
    if value in denied or (not take and (only_quoted or (denied and not _standing(text, mention)))):
        return chosen, Doubt.NEGATED
    if take in ("first", "last") or all(v == value for _, v in counting):
        return chosen, None
    # Something in a marker's shape that is only mentioned in passing contradicts nothing.
    counting = [(m, v) for m, v in counting if v is not None or _standing(text, m)]
    rivals = [m for m, v in counting if v != value]
    if not rivals:
        return chosen, None
    agreeing = [m for m, _ in counting if m.start > rivals[-1].start and not quoted(m)]
    holds = take is None and any(_overrules(text, m, rivals) for m in agreeing)
    return chosen, None if holds else Doubt.SEVERAL


def is_meant(
    text: str, found: list[Valued], value: float, read: Callable[[str], float | None]
) -> bool:
    """Whether the markers for this value give it as the verdict. `read` reads a bare word."""

    def differ(words: list[str]) -> bool:
        return bool(set(map(read, words)) - {None, value})

    mentions = [m for m, v in found if v == value and not m.negated]
    asserted = [m for m in mentions if is_asserted(text, m.start, m.word_start, m.end)]
    if not asserted:
        return False
    last = asserted[-1]
    if differ(corrections_after(text, last.end)):
        return False
    # A pattern that looks for "Score:" also finds "Clarity score:".
    labels = [part[1] for m in asserted if (part := _OF_A_PART.match(text, m.start))]
    if len(labels) == len(asserted):
        missed = under_label(text, labels[-1])
        if differ(stated_of_the_whole(text)) or any(read(word) != value for word in missed):
            return False
    if any(_standing(text, m) for m in asserted):
        return True
    # A model may cite [[1]] in passing, and leave the brackets off its "Rating: 9".
    stated = stated_after(text, last.end)
    stated += labelled_above(text, last.start) if _GOES_ON.match(text, last.end) else []
    return not (differ(stated) or any(m.negated for m, v in found if v == value))


def _overrules(text: str, mention: Mention, rivals: list[Mention]) -> bool:
    between, standing = text[rivals[-1].end : mention.start], _standing(text, mention)
    in_a_list = all(_BULLET.match(_before(text, m.start)) for m in (rivals[-1], mention))
    if "\n" not in between or not standing or (in_a_list and standing < _Standing.FINAL):
        return False
    return bool(_CORRECTS.search(between)) or all(_standing(text, r) < standing for r in rivals)
