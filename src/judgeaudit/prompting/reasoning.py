"""A model's reasoning blocks, which are no part of what it says."""

import re

ASKED_FOR = (
    *("reasoning", "scratchpad", "thought", "reflection", "analysis"),
    *("thought_process", "thinking_process", "chain_of_thought", "inner_monologue"),
)
"""Tags that a prompt asks for. The others are a model family's own."""
_ALL_ASKED_FOR = " ".join(ASKED_FOR)

_NAME = r"(?:\w+:)?(?:think(?:ing)?|thoughts?|reasoning|scratchpad|reflection|analysis)\|?>"
_VARIANT = rf"(?:(?:(?!no_)\w{{1,20}}[_|])?think(?:[_:]\w{{1,20}})?|{'|'.join(ASKED_FOR)})>"
# Each style is how a block opens, and how it closes.
_CUT_FROM_WRITTEN_TEXTS = [
    (rf"<(?:\|(?:(?:start|begin)_(?:of_)?)?)?{_NAME}", rf"<(?:/|\|end_(?:of_)?){_NAME}"),
    ("◁think▷", "◁/think▷"),
    (r"\[THINK\]", r"\[/THINK\]"),
    (
        r"<\|channel\|?>(?:analysis|thought)",
        r"<channel\|>|assistantfinal|<\|channel\|>final(?:\s*<\|constrain\|>\w+)?<\|message\|>",
    ),
]
"""Add none: what is left of such a text goes into the keys of later calls."""
_STYLES = [
    *_CUT_FROM_WRITTEN_TEXTS,
    (f"<{_VARIANT}", f"</{_VARIANT}"),  # LongCat, K2 Horizon and Hy.
    (r"<\|think:start\|>", r"<\|think:end\|>|<\|content\|>"),  # Solar.
    (  # Kimi.
        r"<\|open\|> ?think ?<\|sep\|>",
        r"<\|(?:close\|> ?think|open\|> ?response) ?<\|sep\|>",
    ),
    (r"<\|content_thinking\|>", r"<\|content_text\|>"),  # Inkling.
    (r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),  # Apertus.
    ("<unused94>", "<unused95>"),  # MedGemma.
    (r"\[unused16\]", r"\[unused17\]"),  # Pangu.
    ("", r"\[BEGIN FINAL RESPONSE\]"),  # Apriel, whose template opens the block.
]
# These closings are ordinary text, unless the reply began with their opening.
_PREAMBLE = re.compile(
    r"\s*+(?:Here(?: is|'s) my thought process:.*?(Here(?: is|'s) my response:)"  # Granite.
    r"|Thinking\.\.\.\r?\n.*?(\.\.\.done thinking\.)"  # Ollama's command.
    r'|<details type="reasoning".*?(</details>|\Z)'  # Open WebUI.
    r"|(?:<\|start\|>assistant )?to=self.*?(to=user(?:<\|message\|>)?|\Z))",  # Muse.
    re.DOTALL,
)
_OPENS_AFTER = re.compile(r"(?:\A|[\n.!?。>\]]|>assistant)[ \t]*\Z")
_IN_A_SENTENCE = re.compile(r"""(?:\w |[`"'“(])\0(?:[`"'”).,;:]| [a-z]|\s*\Z)""")


def _tags(styles: list[tuple[str, str]]) -> re.Pattern[str]:
    opening, closing = ("|".join(filter(None, ends)) for ends in zip(*styles, strict=True))
    return re.compile(rf"(?=[<\[◁a])(?:(?P<closing>{closing})|{opening})", re.IGNORECASE)


_TAGS, _TAGS_IN_WRITTEN_TEXTS = _tags(_STYLES), _tags(_CUT_FROM_WRITTEN_TEXTS)


def has_preamble(reply: str) -> bool:
    """Such reasoning may have no bracket in it."""
    return bool(_PREAMBLE.match(reply))


def spoken_spans(reply: str, regex: str, start: int = 0) -> list[tuple[int, int]]:
    """The parts outside reasoning, with any tags that the parser's `regex` looks for."""
    named = regex.replace("\\", "")
    if preamble := _PREAMBLE.match(reply, start):
        closing = preamble.lastindex or 0
        start = preamble.start(closing) if preamble[closing] in named else preamble.end()
    return _outside(_TAGS, reply, named, start)


def without_reasoning(reply: str) -> str:
    """For a text that is passed on. A block that its prompt asked for belongs to it."""
    spans = _outside(_TAGS_IN_WRITTEN_TEXTS, reply, _ALL_ASKED_FOR)
    return "".join(reply[start:end] for start, end in spans)


def holds_reasoning(text: str) -> bool:
    """Of a model's own, in any style. A block that a prompt asked for does not count."""
    return spoken_spans(text, _ALL_ASKED_FOR) != [(0, len(text))]


def _outside(
    tags: re.Pattern[str], reply: str, named: str, first: int = 0
) -> list[tuple[int, int]]:
    """A block whose tag is `named` counts if it was asked for. Otherwise its tags alone do."""
    spans: list[tuple[int, int]] = []
    start, opened, really = first, None, False
    for tag in tags.finditer(reply, first):
        if (name := tag[0].strip("</>").lower()) in ASKED_FOR and name in named:
            continue
        before = reply[max(tag.start() - 20, first) : tag.start()]
        ends, resumes = reversed(tag.span()) if tag[0] in named else tag.span()
        if not tag["closing"]:
            if not really:
                opened = ends
                really = bool(_OPENS_AFTER.search(before)) and "```" not in before[-8:]
        elif opened is not None:
            spans.append((start, opened))
            start, opened, really = resumes, None, False
        elif not _IN_A_SENTENCE.search(f"{before}\0{reply[tag.end() : tag.end() + 20]}"):
            # A chat template may have written the opening tag.
            spans, start = [], resumes
    return [*spans, (start, opened if really and opened is not None else len(reply))]
