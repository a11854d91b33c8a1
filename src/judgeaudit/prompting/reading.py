"""Reading a verdict from a reply. These functions are pure."""

import json
import re
import sys
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from judgeaudit.core.errors import InputError
from judgeaudit.core.tasks import NUMBER, Task, read_number
from judgeaudit.prompting.markers import markers_under
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.judges import Parser
from judgeaudit.tables.records import Edit


@dataclass(frozen=True)
class Reading:
    value: float | None
    """None where the reply gives no verdict."""
    evidence: str = ""
    """The part of the reply that decided it."""


Reader = Callable[[str], Reading]

_THINK_END = re.compile(r".*</think(?:ing)?>", re.IGNORECASE | re.DOTALL)
_THINK_START = re.compile(r"<think(?:ing)?>", re.IGNORECASE)
_MARKDOWN = str.maketrans("", "", "*_`\\~")
# What looks the same as a marker's letters and brackets, and NFKC leaves alone.
_LOOKALIKES = str.maketrans(
    "АВСЕОТасеоΑΒΕΙΝΟΤ【】〔〕‹›〈〉⟨⟩−",
    "ABCEOTaceoABEINOT[][]<><><>-",
) | str.maketrans({"⟦": "[[", "⟧": "]]", "〚": "[[", "〛": "]]"})
_SPREAD_TAG = re.compile(r"(?i)(<ans>)\s*+([^<>]{1,40}?)\s*+(</ans>)")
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
    if "<" not in reply:
        return reply
    ended = _THINK_END.match(reply)
    return _THINK_START.split(reply[ended.end() if ended else 0 :], maxsplit=1)[0]


def reader_for(config: StudyConfig, judge: str, edit: Edit) -> Reader:
    """`edit` is the trial's, which may have changed the markers."""
    parser, task = config.parser_of(judge), config.task_of(judge)
    for theirs, ours in parser.values.items() if parser else ():
        if ours and task.read(ours) is None:
            raise InputError(f"parser.values: turns {theirs!r} into {ours!r}, no {task} verdict.")
    any_number = task.is_numeric and not getattr(config.judges[judge], "markers", None)
    return make_reader(task, parser, None if any_number else markers_under(config, judge, edit))


def make_reader(
    task: Task, parser: Parser | None = None, markers: Mapping[str, str] | None = None
) -> Reader:
    if parser is None:
        read = _marker_reader(task, markers or task.markers)
    elif parser.regex is not None:
        read = _regex_reader(re.compile(parser.regex, re.MULTILINE), _words(task, parser))
    else:
        read = _json_reader(parser.json_field or "", _words(task, parser))
    return lambda reply: read(without_reasoning(reply))


def _marker_reader(task: Task, markers: Mapping[str, str]) -> Reader:
    values = {_squeeze(_as_marker(m)): task.read(v) for v, m in markers.items()}
    if markers:
        pattern = re.compile("|".join(sorted({_pattern(_as_marker(m)) for m in markers.values()})))
    else:
        pattern = re.compile(rf"\[\s*\[\s*{NUMBER}(?:\s*(?:[-–—/]|to|or)\s*{NUMBER})?\s*\]\s*\]")

    def value_of(found: str) -> float | None:
        found = _squeeze(found)
        return values.get(found) if markers else _rating(found.strip("[]"), task)

    # Most replies end with one of a few lines.
    @lru_cache(256)
    def read_line(line: str) -> Reading | None:
        found = {value_of(match.group()) for match in pattern.finditer(_as_marker(line))}
        return Reading(found.pop() if len(found) == 1 else None, line.strip()) if found else None

    def read(reply: str) -> Reading:
        # A tag may be spread over lines; it is still one marker.
        reply = _SPREAD_TAG.sub(r"\1\2\3", reply) if "<" in reply else reply
        readings = map(read_line, reversed(reply.splitlines()))
        return next(filter(None, readings), Reading(None))

    return read


def _squeeze(marker: str) -> str:
    return "".join(marker.split()).rstrip(".!")


def _rating(text: str, task: Task) -> float | None:
    """A number on the scale. "4/5" counts where 5 is the top of the scale."""
    rating, slash, top = text.partition("/")
    if slash and (not task.scale or read_number(top) != task.scale[1]):
        return None
    return task.read(rating)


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


def _words(task: Task, parser: Parser) -> Callable[[str], float | None]:
    """Looks a found word up in `values:`, then among our own words and the default markers."""
    known = {marker.strip("[]").casefold(): word for word, marker in task.markers.items()}
    if task.is_pass_fail:
        known |= {"true": "correct", "false": "incorrect"}
    known |= {word: word for word in task.verdicts}
    known |= {_as_marker(theirs).strip(): ours for theirs, ours in parser.values.items()}

    def value_of(found: str) -> float | None:
        word = _as_marker(found).strip()
        return task.read(known.get(word, word))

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
