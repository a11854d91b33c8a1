"""What makes no difference to a marker: width, Markdown, letter case and invisible characters."""

import re
import unicodedata
from functools import lru_cache

_SIGNS = str.maketrans("【】〔〕‹›〈〉⟨⟩−–—‐", "[][]<><><>----") | str.maketrans(
    {"⟦": "[[", "⟧": "]]", "〚": "[[", "〛": "]]"}
)
_SELECTORS = {0x034F, *range(0xFE00, 0xFE10)}
"""The grapheme joiner, and the variation selectors."""
# Cyrillic and Greek letters whose capitals look Latin, Greek accents, which capitals drop,
# and the two Turkish i's.
_LETTERS = str.maketrans("авсеотαβεινοτάέήίόύώı", "abceotabeinotaeηioυωi", "\u0307")
_MARKDOWN = {"*": r"\\\*|(?<!\\)\[[^]]*\*", "_": "_", "`": "`", "~": "~", "\\": r"\\\\"}
"""Each character of Markdown, and how a regular expression spells it."""


class _Replacements(dict[int, int | str | None]):
    """Filled as characters are met, since going through all of Unicode would slow every start."""

    def __missing__(self, code: int) -> int | str | None:
        is_invisible = code in _SELECTORS or unicodedata.category(chr(code)) == "Cf"
        return self.setdefault(code, None if is_invisible else _SIGNS.get(code, code))


_REPLACEMENTS = _Replacements()


@lru_cache(256)
def _markdown(but_for: str) -> re.Pattern[str]:
    unnamed = "".join(sign for sign, named in _MARKDOWN.items() if not re.search(named, but_for))
    # Between digits it is no Markdown: 4~5 is not 45.
    return re.compile(rf"[{re.escape(unnamed)}\r](?:(?<!\d.)|(?!\d))")


def _narrow(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", text).translate(_REPLACEMENTS)


def has_brackets(text: str) -> bool:
    """Without one, a text holds neither a reasoning tag nor a framed marker."""
    signs = text if text.isascii() else _narrow("".join(set(text)))
    return "[" in signs or "<" in signs or "◁" in signs


def plain(text: str, but_for: str = "") -> str:
    """In its own letter case. Markdown stays where the expression `but_for` looks for it."""
    return _markdown(but_for).sub("", _narrow(text))


def plain_pattern(regex: str) -> str:
    """The expression that finds in plain text what this one finds as typed."""

    def respell(found: re.Match[str]) -> str:
        sign = chr(int(found[1], 16)) if found[1] else found[0][-1]
        return found[0] if _narrow(sign) == sign else re.escape(_narrow(sign))

    respelt = re.sub(r"\\u(\w{4})|\\?[^\x00-\x7f]|\\.", respell, regex)
    try:
        return re.compile(respelt).pattern
    except re.error:  # A range of characters may now run backwards.
        return regex


@lru_cache(4096)
def folded(word: str) -> str:
    """The form in which a word is looked up."""
    word = "".join(plain(word).casefold().translate(_LETTERS).split())
    word = re.sub(r"(?![0-9])\d", lambda digit: str(int(digit[0])), word)
    return word.strip("\"'“”‘’").rstrip(".,;!。") or word
