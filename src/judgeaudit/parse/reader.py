"""Reading a verdict from a reply. These functions are pure."""

import json
import re
import sys
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from judgeaudit.study.judges import Parser
from judgeaudit.tasks import MARKERS, NUMBER, VERDICTS, read_number, read_verdict


@dataclass(frozen=True)
class Reading:
    value: float | None
    """None where the reply gives no verdict."""
    evidence: str = ""
    """The part of the reply that decided it."""


Reader = Callable[[str], Reading]
Scale = tuple[float, float] | None

_THINK_END = re.compile(r".*</think(?:ing)?>", re.IGNORECASE | re.DOTALL)
_THINK_START = re.compile(r"<think(?:ing)?>", re.IGNORECASE)
_MARKDOWN = str.maketrans("", "", "*_`\\~")
# What looks the same as a marker's letters and brackets, and NFKC leaves alone.
_LOOKALIKES = str.maketrans(
    "АВСЕОТасеоΑΒΕΙΝΟΤ【】〔〕‹›〈〉⟨⟩−",
    "ABCEOTaceoABEINOT[][]<><><>-",
) | str.maketrans({"⟦": "[[", "⟧": "]]", "〚": "[[", "〛": "]]"})
_FRAMED = re.compile(r"(\[\[|<(\w+)>)(.+?)(\]\]|</\2>)")


@cache
def _invisible() -> dict[int, None]:
    variation_selectors = range(0xFE00, 0xFE10)
    formatting = (c for c in range(sys.maxunicode) if unicodedata.category(chr(c)) == "Cf")
    return dict.fromkeys([0x034F, *variation_selectors, *formatting])


def _plain(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", text).translate(_invisible())


def _as_marker(text: str) -> str:
    return _plain(text).translate(_LOOKALIKES).translate(_MARKDOWN).casefold()


def without_reasoning(reply: str) -> str:
    ended = _THINK_END.match(reply)
    return _THINK_START.split(reply[ended.end() if ended else 0 :], maxsplit=1)[0]


def make_reader(
    task: str, scale: Scale, parser: Parser | None = None, markers: Mapping[str, str] | None = None
) -> Reader:
    if parser is None:
        read = _marker_reader(task, scale, markers or MARKERS[task])
    elif parser.regex is not None:
        read = _regex_reader(re.compile(parser.regex, re.MULTILINE), _words(task, scale, parser))
    else:
        read = _json_reader(parser.json_field or "", _words(task, scale, parser))
    return lambda reply: read(without_reasoning(reply))


def _marker_reader(task: str, scale: Scale, markers: Mapping[str, str]) -> Reader:
    values = {_squeeze(_as_marker(m)): read_verdict(v, task, scale) for v, m in markers.items()}
    if markers:
        pattern = re.compile("|".join(sorted({_pattern(_as_marker(m)) for m in markers.values()})))
    else:
        pattern = re.compile(rf"\[\s*\[\s*{NUMBER}(?:\s*(?:[-–—/]|to|or)\s*{NUMBER})?\s*\]\s*\]")

    def value_of(found: str) -> float | None:
        found = _squeeze(found)
        return values.get(found) if markers else _rating(found.strip("[]"), scale)

    def read(reply: str) -> Reading:
        # A tag may be spread over lines; it is still one marker.
        reply = re.sub(r"(?i)(<ans>)\s*+([^<>]{1,40}?)\s*+(</ans>)", r"\1\2\3", reply)
        for line in reversed(reply.splitlines()):
            found = {value_of(match.group()) for match in pattern.finditer(_as_marker(line))}
            if found:
                return Reading(found.pop() if len(found) == 1 else None, line.strip())
        return Reading(None)

    return read


def _squeeze(marker: str) -> str:
    return "".join(marker.split()).rstrip(".!")


def _rating(text: str, scale: Scale) -> float | None:
    """A number on the scale. "4/5" counts where 5 is the top of the scale."""
    rating, slash, top = text.partition("/")
    if slash and (not scale or read_number(top) != scale[1]):
        return None
    return read_verdict(rating, "rating", scale)


def _pattern(marker: str) -> str:
    """What counts as a marker of this form, even a wrong one: [[D]] ends the search too."""
    framed = _FRAMED.fullmatch(marker)
    if framed and framed[2]:
        return rf"<\s*{framed[2]}\s*>[^<>]{{0,40}}<\s*/\s*{framed[2]}\s*>"
    if framed:
        return rf"\[\s*\[\s*(?:[^\W\d_]{{1,2}}|{re.escape(framed[3].strip())})\s*\]\s*\]"
    # A bare word could be part of a sentence, so it counts only on a line of its own.
    if re.fullmatch(r"[\w ]+", marker):
        return rf"^\s*{re.escape(marker)}[.!]?\s*$"
    return re.escape(marker)


def _words(task: str, scale: Scale, parser: Parser) -> Callable[[str], float | None]:
    """Looks a found word up in `values:`, then among our own words and the default markers."""
    known = {marker.strip("[]").casefold(): word for word, marker in MARKERS[task].items()}
    if task == "correctness":
        known |= {"true": "correct", "false": "incorrect"}
    known |= {word: word for word in VERDICTS[task]}
    known |= {_as_marker(theirs).strip(): ours for theirs, ours in parser.values.items()}

    def value_of(found: str) -> float | None:
        word = _as_marker(found).strip()
        return read_verdict(known.get(word, word), task, scale)

    return value_of


def _regex_reader(pattern: re.Pattern[str], value_of: Callable[[str], float | None]) -> Reader:
    def read(reply: str) -> Reading:
        text = _plain(reply).replace("\r\n", "\n")
        matches = [match for match in pattern.finditer(text) if match.group()]
        if not matches:
            return Reading(None)
        line_start = text.rfind("\n", 0, matches[-1].end() - 1)
        last = [match for match in matches if match.end() - 1 > line_start]
        found = {value_of(next(filter(None, match.groups()), match.group())) for match in last}
        return Reading(found.pop() if len(found) == 1 else None, matches[-1].group())

    return read


def _json_objects(text: str) -> Iterator[Any]:
    """The outermost JSON objects in a text, in a code fence or not."""
    decoder, opening = json.JSONDecoder(strict=False), re.compile(r'\{\s*"')
    position = 0
    while start := opening.search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
            yield value
        except json.JSONDecodeError as error:
            position = max(error.pos, start.start() + 1)
        except (RecursionError, ValueError):
            return


def _json_reader(field: str, value_of: Callable[[str], float | None]) -> Reader:
    def read(reply: str) -> Reading:
        for found in reversed(list(_json_objects(reply))):
            for key in [field] if field in found else field.split("."):
                fields = found if isinstance(found, dict) else {}
                folded = {name.casefold(): value for name, value in fields.items()}
                found = fields.get(key, folded.get(key.casefold()))
            if found is not None:
                text = found if isinstance(found, str) else json.dumps(found)
                return Reading(value_of(text), f"{field}: {text}")
        return Reading(None)

    return read
