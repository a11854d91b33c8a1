"""What a reply holds and the judge did not say: end tokens, and struck-out text."""

import re

from judgeaudit.prompting.reasoning import holds_reasoning
from judgeaudit.prompting.turns import END_TOKEN, has_prompt, runs_on

# Not <s>, with which Llama and Mistral open a text.
_STRUCK = (
    r"~~(?<!~~~)[^\s~][^~\n]*+(?<!\s)~~"
    r"|<(del|strike)>\s*+(?:(?!</?(?:del|strike)>).)*+\s*+</\1>"
)
_AT_AN_END = rf"(?:{END_TOKEN})(?= *+(?:[\r\n<]|\Z))|^<pad>"
_ENDS_A_TURN = re.compile(_AT_AN_END, re.IGNORECASE)


def is_raw_output(text: str) -> bool:
    """Whether it holds other turns of a chat, a model's reasoning, or a token that ends a turn."""
    return any(sign(text) for sign in (has_prompt, runs_on, _ENDS_A_TURN.search, holds_reasoning))


def unsaid(sought: str, words: str) -> re.Pattern[str]:
    """Each kind is skipped unless it is in the regex or markers, or in the parser's `words`."""
    parts = [_STRUCK] * (not re.search("~|<del>|<strike>", sought, re.IGNORECASE))
    parts += [_AT_AN_END] * (not re.search(END_TOKEN, sought.replace("\\", "") + words, re.I))
    # Looking at the first character alone halves the time of a search.
    return re.compile(rf"(?=[~<\[])(?:{'|'.join(parts) or '(?!)'})", re.IGNORECASE)
