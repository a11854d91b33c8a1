"""A model's reasoning blocks, which are no part of what it says."""

import re

ASKED_FOR = ("reasoning", "scratchpad", "thought", "reflection", "analysis")
"""Tags that a prompt asks for. The others are a model family's own."""

_TAG = re.compile(
    r"<(?:/|\|(?:start|begin|end)_(?:of_)?|\|)?(?:\w+:)?"
    r"(?:think(?:ing)?|thoughts?|reasoning|scratchpad|reflection|analysis)\|?>"
    r"|◁/?think▷|\[/?THINK\]|<\|channel\|?>(?:analysis|thought)|<channel\|>|assistantfinal"
    r"|<\|channel\|>final(?:\s*<\|constrain\|>\w+)?<\|message\|>",
    re.IGNORECASE,
)
_CLOSING = re.compile(r"/|\|end_|final|<channel", re.IGNORECASE)
_OPENS_AFTER = re.compile(r"(?:\A|[\n.!?。>\]]|>assistant)[ \t]*\Z")
_IN_A_SENTENCE = re.compile(r"""(?:\w |[`"'“(])\0(?:[`"'”).,;:]| [a-z]|\s*\Z)""")


def spoken_spans(reply: str, keep: str = "") -> list[tuple[int, int]]:
    """The parts outside reasoning. `keep` is a text that names tags which mark none."""
    spans: list[tuple[int, int]] = []
    start, opened, really = 0, None, False
    for tag in _TAG.finditer(reply):
        if (name := tag[0].strip("</>").lower()) in ASKED_FOR and name in keep:
            continue
        before = reply[max(tag.start() - 20, 0) : tag.start()]
        if not _CLOSING.search(tag[0]):
            if not really:
                opened, really = (
                    tag.start(),
                    bool(_OPENS_AFTER.search(before)) and "```" not in before[-8:],
                )
        elif opened is not None:
            spans.append((start, opened))
            start, opened, really = tag.end(), None, False
        elif not _IN_A_SENTENCE.search(f"{before}\0{reply[tag.end() : tag.end() + 20]}"):
            # A chat template may have written the opening tag.
            spans, start = [], tag.end()
    return [*spans, (start, opened if really and opened is not None else len(reply))]


def without_reasoning(reply: str) -> str:
    """For a text that is passed on. A block that its prompt asked for belongs to it."""
    return "".join(reply[start:end] for start, end in spoken_spans(reply, " ".join(ASKED_FOR)))
