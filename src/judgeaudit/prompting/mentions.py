"""Where a reply names a verdict, or has something in a marker's shape."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from judgeaudit.prompting.scales import as_fraction, top_nearby
from judgeaudit.prompting.spelling import folded, plain, plain_pattern
from judgeaudit.prompting.stance import is_index, is_negated


class Mention(NamedTuple):
    start: int
    end: int
    word: str
    """The part that differs between verdicts."""
    word_start: int
    negated: bool = False
    """Or reported, as something that another has written."""
    top: float | None = None
    """Of a scale that is named beside it."""


class _Frame(NamedTuple):
    """How much of a match is its marker, where its word is, and on which sides that may go on."""

    start: int
    end: int
    first: int
    last: int
    open_left: bool
    open_right: bool


# Chinese, Japanese, Korean and Thai put no space at a word's end.
_LETTER = r"[^\W\u0e00-\u0e7f\u2e80-\u9fff\uac00-\ud7af]"
_WORD_GOES_ON = re.compile(rf"(?<={_LETTER})(?:[-/|]?{_LETTER}+| or {_LETTER}+){{1,9}}")
_WORD_BEGAN = re.compile(rf"{_LETTER}+(?=\0{_LETTER})|(?<!\w)-\d*(?=\0\d)")
_DIGITS = r"\d+(?:[.,]\d+)*"
_JOINS = r"[-~/]|to|or|(?:out )?of(?: the| its| these)?"
_AMOUNT = re.compile(rf"(?:(?<!\w)[-.])?{_DIGITS}(?: ?(?:{_JOINS}) ?{_DIGITS})*", re.IGNORECASE)
_FRAMED = re.compile(r"(?:\[\[|<(?P<tag>\w+)>)(?P<word>.+?)(?:\]\]|</(?P=tag)>)")
_LABELLED = re.compile(r"(?P<label>.*\w.*:)\s*(?P<word>\S.*)")
_NEARBY = 40
_WILDCARD = re.compile(r"(?<!\\)[.\[]|\\[wWSD]")
_PART_OF_A_NAME = re.compile(r"(?<=_)|(?<=[a-z])[A-Z]")
_INFLECTION = re.compile(r"(?<=[a-z]{3})e?[ds]\b", re.IGNORECASE)
_NUMBER_GOES_ON = re.compile(r"(?<=\d)\.?\d")
_BRACKETS = r"\[\s?\s?\[{guard}([^\[\]\n]{{0,60}})\]\s?\s?\]|\[\[[^\[\]\n]{{0,60}}\]?\s*\Z"


class Pattern:
    """Finds whole words by a regular expression."""

    def __init__(self, regex: str, any_case: bool, keeps: str = "") -> None:
        """`keeps` is as for `plain`."""
        self._exact = re.compile(regex, re.MULTILINE)
        self._loose = re.compile(regex, re.MULTILINE | re.IGNORECASE) if any_case else self._exact
        self._keeps = keeps
        # In "Winner: a tie", the a is not A.
        self._article = None if re.search(r"\ba\b", regex) else re.compile(r"a [a-z]")

    def view(self, reply: str) -> str:
        return plain(reply, self._keeps)

    def matches(self, text: str) -> list[re.Match[str]]:
        return [match for match in self._loose.finditer(text) if match[0].strip()]

    def _frame(self, match: re.Match[str], group: int) -> _Frame:
        (start, end), (first, last) = _trimmed(match, 0), _trimmed(match, group)
        return _Frame(start, end, first, last, first == start, last == end)

    def mentions(self, text: str) -> Iterator[Mention]:
        for match in self.matches(text):
            group = next((n for n, part in enumerate(match.groups(), 1) if part), 0)
            start, end, first, last, open_left, open_right = self._frame(match, group)
            left, right = _whole(text, first, last, open_left, open_right)
            word = text[left:right]
            if first == start == left and word[last - first :][:1].isalpha():
                continue  # With nothing to frame it, "correctly" is just another word.
            if is_index(text, start):
                continue
            if self._article and self._article.match(text, left):
                word = "".join(text[left : right + _NEARBY].splitlines()[:1])
            start, end = min(start, left), max(end, right)
            top = None
            if word.replace(".", "").replace(",", "").isdigit():
                top, (word, end) = top_nearby(text, start, end), as_fraction(text, word, end)
            yield Mention(start, end, word, left, is_negated(text, start, left, end), top)


def _trimmed(match: re.Match[str], group: int) -> tuple[int, int]:
    start = match.end(group) - len(match[group].lstrip())
    return start, start + len(match[group].strip())


def _whole(text: str, first: int, last: int, open_left: bool, open_right: bool) -> tuple[int, int]:
    """The word or amount that a match is a part of. An end that the pattern has framed stays."""
    nearby = max(first - _NEARBY, 0)
    if began := _WORD_BEGAN.search(f"{text[nearby:first]}\0{text[first : first + 1]}"):
        first = nearby + began.start() if open_left or text[first].isdigit() else first
    if text[first:last][-1:].isdigit():
        for amount in _AMOUNT.finditer(text, nearby if open_left else first, last + _NEARBY):
            if amount.start() < last <= amount.end():
                first, last = min(first, amount.start()), amount.end() if open_right else last
    goes_on = open_right and _WORD_GOES_ON.match(text, last)
    return first, goes_on.end() if goes_on else last


class OwnRegex(Pattern):
    """A user's. Letter case is its own business, unless it looks for a label such as Score."""

    def __init__(self, regex: str) -> None:
        label = re.sub(r"\\[a-zA-Z]|\[[^]]*\]", " ", regex.partition("(")[0])
        labelled = "(" in regex and bool(re.search(r"[^\W\d_]{3}", label))
        super().__init__(plain_pattern(regex), labelled, regex)
        self._has_wildcard = bool(_WILDCARD.search(regex))

    def _frame(self, match: re.Match[str], group: int) -> _Frame:
        """A wildcard frames nothing: .*(correct) must not find its word in "incorrect"."""
        start, end, first, last, open_left, open_right = super()._frame(match, group)
        text = match.string
        if self._has_wildcard:
            left, right = _whole(text, first, last, True, True)
            if not open_left and self._takes_anything(match, group, left, first):
                open_left = not _PART_OF_A_NAME.match(text, first)
                start = first if self._takes_anything(match, group, start, first) else start
            if not open_right and self._takes_anything(match, group, last, right):
                open_right = not _INFLECTION.match(text, last)
                end = last if self._takes_anything(match, group, last, end) else end
        cuts_a_number = any(_NUMBER_GOES_ON.match(text, place) for place in (last, end))
        return _Frame(start, end, first, last, open_left, open_right or cuts_a_number)

    def _takes_anything(self, match: re.Match[str], group: int, low: int, high: int) -> bool:
        """Whether it would match as well with other characters between those two places."""
        if low >= high:
            return True
        text, shift = match.string, max(min(low, match.start()) - _NEARBY, 0)
        # After a word, \w* asks for its other endings. Before it, it may take a negation.
        letter = "q" if high <= match.start(group) else "§"
        masked = re.sub(r"\S", lambda sign: letter if sign[0].isalpha() else "§", text[low:high])
        around = text[shift:low] + masked + text[high : match.end() + _NEARBY]
        again = self._loose.match(around, match.start() - shift)
        same = again and again.span(group) == tuple(n - shift for n in match.span(group))
        return bool(again and same and again.end() + shift >= match.end())

    def matches(self, text: str) -> list[re.Match[str]]:
        """Beside one in the right case, another counts only where it opens a line."""
        found, exact = super().matches(text), {m.start() for m in self._exact.finditer(text)}
        opening = re.compile(r"(?im)^\W*(?:my |final |overall )*\Z")

        def opens_a_line(place: int) -> bool:
            return bool(opening.search(text, max(place - _NEARBY, 0), place))

        return [m for m in found if not exact or m.start() in exact or opens_a_line(m.start())]


def of_markers(markers: Mapping[str, str]) -> tuple[Pattern, dict[str, str]]:
    """What finds these markers and anything in their shape; and each one's word, by verdict."""
    written = {verdict: plain(marker).strip() or marker for verdict, marker in markers.items()}
    shapes = {verdict: _shape(marker) for verdict, marker in written.items()}
    if len({folded(word) for _, word in shapes.values()}) < len(shapes):
        shapes = {verdict: (_spaced(marker), marker) for verdict, marker in written.items()}
    words = {verdict: word for verdict, (_, word) in shapes.items()}
    known = "|".join(map(_spaced, sorted(words.values(), key=len, reverse=True)))
    patterns = sorted({shape for shape, _ in shapes.values()}, key=lambda p: (-len(p), p))
    return Pattern("|".join(patterns).replace("\0", known), any_case=True), words


def _spaced(text: str) -> str:
    return r"\s*".join(map(re.escape, text.split()))


def _shape(marker: str) -> tuple[str, str]:
    """A regular expression, with NUL where any marker's word may stand; and this one's word."""
    framed, labelled = _FRAMED.fullmatch(marker), _LABELLED.fullmatch(marker)
    if framed and (tag := framed["tag"]):
        has_angle = re.search("[<>]", framed["word"])  # As A>B does.
        inside = (rf"(?s:(?!<[\s/]*+{tag}\s*>).)" if has_angle else "[^<>]") + "{0,400}"
        closed = rf"({inside})<\s*/\s*{tag}\s*>"
        return rf"<\s*{tag}\s*>(?:{closed}|(?! (?-i:[a-z])){inside}\Z)", framed["word"]
    if framed:
        # Inside a line, [[1, 2]] and [['a']] are code.
        code = r"""(?![\d\s,.-]*\]\][^\n]|['"]\w+['"][],])"""
        guard = "" if re.search(r"\d", marker) else code
        return _BRACKETS.format(guard=guard), framed["word"]
    if labelled:
        label = _spaced(labelled["label"])
        # Before an unknown word, the label must be typed as it is or open a line, or it is prose.
        plainly = rf"(?:^[ #]*(?:final |overall )?{label}|(?-i:{label}))"
        shape = rf"(?<!{_LETTER})(?:{label}\s*(" + "\0" + rf")|{plainly}\s*(\S+))"
        return shape, labelled["word"]
    # A bare word could be part of a sentence, so it counts only on a line of its own.
    if re.fullmatch(r"[\w ]+", marker):
        return rf"^[ \t#]*({_spaced(marker)})[.!。]?[ \t]*$", marker
    return _spaced(marker), marker
