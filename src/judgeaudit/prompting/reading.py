"""Reading a verdict from a reply. These functions are pure."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from itertools import islice
from typing import NamedTuple

from judgeaudit.core import limits
from judgeaudit.core.errors import InputError
from judgeaudit.core.lexicon import Lexicon
from judgeaudit.core.tasks import BOOLEAN_WORDS, Task, read_number
from judgeaudit.prompting.conclusion import Doubt, conclude, is_meant, is_quoted
from judgeaudit.prompting.json_fields import JsonField
from judgeaudit.prompting.markers import markers_under
from judgeaudit.prompting.mentions import Mention, OwnRegex, Pattern, of_markers
from judgeaudit.prompting.reasoning import has_preamble
from judgeaudit.prompting.scales import may_end_in_a_scale
from judgeaudit.prompting.spelling import folded, has_brackets, plain
from judgeaudit.prompting.turns import Span, may_have_role_line, own_turns
from judgeaudit.prompting.unsaid import unsaid
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.judges import Parser
from judgeaudit.tables.cell_types import turned_answer
from judgeaudit.tables.records import Edit


class Reading(NamedTuple):
    value: float | None
    """None where the reply gives no verdict."""
    evidence: str = ""
    """The part of the reply that decided it."""
    doubt: Doubt | None = None
    mention: Mention | None = None


class Reader:
    def __init__(
        self, task: Task, parser: Parser | None = None, markers: Mapping[str, str] | None = None
    ) -> None:
        """Without `markers`, they are the task's own."""
        self.task, self.parser = task, parser or Parser()
        self._finder: Pattern | JsonField
        markers = None if self.parser.replaces_markers else markers
        self._any_number = task.is_numeric and not markers
        self._finder, words = of_markers(markers or task.usual_markers)
        written = (markers or task.usual_markers).values()
        self._framed = not self.parser.replaces_markers and all(m[:1] in "[<" for m in written)
        self._unsaid = unsaid(self.parser.regex or "".join(written), "".join(self.parser.values))
        self._read_line = lru_cache(256)(self._read)
        known = [{word: verdict for verdict, word in words.items()}]
        if self.parser.replaces_markers:
            regex, field = self.parser.regex, self.parser.json_field or ""
            self._finder = JsonField(field) if regex is None else OwnRegex(regex)
            known.append(BOOLEAN_WORDS if _passes_true(task, self.parser) else {})
            known.append({marker: verdict for verdict, marker in task.markers.items()})
            known.append({verdict: verdict for verdict in task.verdicts})
        view, own = self._finder.view, self.parser.values
        known.append({view(word) or word: verdict for word, verdict in own.items()})
        self.words = Lexicon(folded, *({w: task.read(v) for w, v in ws.items()} for ws in known))
        """The verdict for each word that it knows."""
        self.confused = Lexicon(view, {w.casefold(): task.read(v) for w, v in own.items()}).twins()
        """Words under `values` that it cannot tell apart."""

    def __call__(self, reply: str) -> Reading:
        # Most replies have a bracket only on their last line, which is one of a few.
        earlier, _, last = reply.rstrip().rpartition("\n")
        ends_in_marker = self._framed and last.rstrip('.*"').endswith(("]", ">"))
        if ends_in_marker and earlier and not self._may_bear_on_last_line(earlier, reply):
            return reading if (reading := self._read_line(last)).mention else self._read(reply)
        return self._read(reply)

    def _may_bear_on_last_line(self, earlier: str, reply: str) -> bool:
        if has_brackets(earlier) or has_preamble(reply) or may_have_role_line(reply):
            return True
        return bool(self.task.scale and may_end_in_a_scale(earlier))

    def _read(self, reply: str) -> Reading:
        return self._agreed(reply, self._turns(reply))

    def _agreed(self, reply: str, turns: list[list[Span]]) -> Reading:
        first, *later = (self._read_turn(_joined(reply, turn)) for turn in turns)
        agree = all(reading.value == first.value for reading in later)
        return first if agree else Reading(None, doubt=Doubt.TURNS)

    def _read_turn(self, spoken: str) -> Reading:
        text = self._finder.view(spoken)
        if not text.strip():
            return Reading(None, doubt=Doubt.EMPTY)
        mentions = list(islice(self._finder.mentions(text), limits.REPLY_MARKERS + 1))
        if len(mentions) > limits.REPLY_MARKERS:
            return Reading(None, doubt=Doubt.SEVERAL)
        found = [(mention, self._value_of(mention.word)) for mention in mentions]
        chosen, doubt = conclude(
            text, found, self.parser.take, partial(self._is_quoted, spoken, text)
        )
        if chosen is None:
            return Reading(None, doubt=doubt)
        mention, value = chosen
        if value is not None and not doubt and self.parser.take not in ("first", "last"):
            if not is_meant(text, found, value, self._plainly):
                doubt = Doubt.NOT_ASSERTED
            elif self._is_on_another_scale(mention, value):
                doubt = Doubt.OTHER_SCALE
        return Reading(None if doubt else value, self._evidence(text, mention), doubt, mention)

    def locate(self, reply: str) -> tuple[float, int] | None:
        """The verdict, and where its marker's word starts in the reply as it came."""
        turns = self._turns(reply)
        value, _, _, mention = self._agreed(reply, turns)
        if value is None or mention is None:
            return None
        spans = turns[0]
        place = self._before_view(_joined(reply, spans), mention.word_start)
        for start, end in spans:
            if place <= end - start:
                break
            place -= end - start + 1
        return value, start + place

    def spoken(self, reply: str) -> str:
        """The part that is read."""
        return _joined(reply, self._turns(reply)[0])

    def _turns(self, reply: str) -> list[list[Span]]:
        """What the judge said in each turn that may be its reply."""
        own = own_turns(reply, self.parser.regex or "", self.words.by_form)
        own = {"first": own[:1], "last": own[-1:]}.get(self.parser.take or "", own)
        return [list(self._said(reply, turn)) for turn in own]

    def _said(self, reply: str, spans: list[Span]) -> Iterator[Span]:
        for start, end in spans:
            for skipped in self._unsaid.finditer(reply, start, end):
                yield start, skipped.start()
                start = skipped.end()
            yield start, end

    def _before_view(self, spoken: str, place: int) -> int:
        ends, view = range(len(spoken)), self._finder.view
        return bisect_right(ends, place, key=lambda end: len(view(spoken[: end + 1])))

    def _is_quoted(self, spoken: str, text: str, mention: Mention) -> bool:
        """By its line as it was typed, since backticks are Markdown."""
        line = spoken.split("\n")[text.count("\n", 0, mention.start)]
        column = mention.start - text.rfind("\n", 0, mention.start) - 1
        return is_quoted(line, self._before_view(line, column))

    def _is_on_another_scale(self, mention: Mention, value: float) -> bool:
        """Not where `values` converts the judge's numbers."""
        scale, is_converted = self.task.scale, read_number(mention.word) != value
        return bool(scale and mention.top not in (None, scale[1]) and not is_converted)

    def _value_of(self, word: str) -> float | None:
        if self.task.scale and re.fullmatch(r"\s*\d+\s+\d+\s*", word):
            return None  # Folded, "4 5" would be 45.
        if (key := folded(word)) in self.words.by_form or not self.task.scale:
            return self.words.get(word, None)
        # "4/5" counts where 5 is the top of the scale.
        rating, *top = re.split("/|outof|of", key, maxsplit=1)
        if [*map(read_number, top)] not in ([], [self.task.scale[1]]):
            return None
        if self._any_number:
            return self.task.read(rating)
        found = {*self.words.by_form.get(rating, {}).values()}
        return found.pop() if len(found) == 1 else None

    def _plainly(self, word: str) -> float | None:
        """Outside a marker, a verdict also goes by its own name, as in "the second is better"."""
        value = self._value_of(word)
        return self.task.verdicts.get(word.lower()) if value is None else value

    def _evidence(self, text: str, mention: Mention) -> str:
        if self.parser.json_field is not None:
            return f"{self.parser.json_field}: {mention.word}"
        if self.parser.regex is not None:
            return text[mention.start : mention.end]
        start = text.rfind("\n", 0, mention.start) + 1
        return (text[start : mention.end] + text[mention.end :].partition("\n")[0]).strip()


class StructuredReader(Reader):
    """Reads the field that `structured` asks for, or the markers where a server ignored that."""

    def __init__(
        self, task: Task, parser: Parser | None, markers: Mapping[str, str] | None
    ) -> None:
        self._in_prose = Reader(task, parser, markers)
        usual = markers or task.usual_markers
        own = parser or Parser()
        spelled = (*of_markers(usual)[1].items(), *usual.items())
        values = {word: v for v, word in spelled if folded(word) not in map(folded, own.values)}
        super().__init__(
            task, Parser(json_field="verdict", values=values | own.values, take=own.take)
        )

    def _is_json(self, reply: str) -> bool:
        return bool(re.match(r"\s*(```\w*\s*)?\{", self.spoken(reply)))

    def __call__(self, reply: str) -> Reading:
        return super().__call__(reply) if self._is_json(reply) else self._in_prose(reply)

    def locate(self, reply: str) -> tuple[float, int] | None:
        return super().locate(reply) if self._is_json(reply) else self._in_prose.locate(reply)


def _passes_true(task: Task, parser: Parser) -> bool:
    """Where yes fails an answer, true may mean yes, or that the answer is true."""
    verdicts = {folded(word): task.read(ours) for word, ours in parser.values.items()}
    return task.is_pass_fail and not turned_answer(verdicts)


def _joined(reply: str, spans: list[Span]) -> str:
    return "\n".join(reply[start:end] for start, end in spans)


def reader_for(config: StudyConfig, judge: str, edit: Edit) -> Reader:
    """`edit` is the trial's, which may have changed the markers."""
    parser, task = config.parser_of(judge), config.task_of(judge)
    for theirs, ours in parser.values.items() if parser else ():
        if ours and task.read(ours) is None:
            raise InputError(f"parser.values: turns {theirs!r} into {ours!r}, no {task} verdict.")
    own = getattr(config.judges[judge], "markers", {})
    kind = StructuredReader if getattr(config.judges[judge], "structured", False) else Reader
    any_number = task.is_numeric and not own
    reader = kind(task, parser, None if any_number else markers_under(config, judge, edit))
    sought = {} if parser and parser.replaces_markers else {m: v for v, m in own.items()}
    name_the_sign = "Markdown is skipped, unless the judge's parser has the sign in its regex."
    for key, twins, remedy in (
        ("classes", Lexicon(folded, task.verdicts).twins(), "Rename one."),
        (f"judges.{judge}.markers", Lexicon(plain, sought).twins(), name_the_sign),
        ("parser.values", reader.confused, name_the_sign),
    ):
        if twins:
            raise InputError(f"{key}: in a reply, {twins} look alike. {remedy}")
    return reader
