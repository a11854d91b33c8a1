"""What a reply holds and the judge did not say: its prompt, end tokens, and struck-out text."""

import re

from judgeaudit.prompting.reasoning import holds_reasoning

# Not <s>, with which Llama and Mistral open a text.
_STRUCK = (
    r"~~(?<!~~~)[^\s~][^~\n]*+(?<!\s)~~"
    r"|<(del|strike)>\s*+(?:(?!</?(?:del|strike)>).)*+\s*+</\1>"
)
# A reply that was decoded with its special tokens ends in one of these.
_END_TOKEN = (
    r"<[|｜](?:[\w▁:|]{0,30}[_▁:|])?(?:end(?!_of_box)|eo[stm]|pad|return|flush)[\w▁]{0,30}[|｜]>"
    r"|<(?:/s|/assistant|eos|pad|end_of_\w{1,9}|turn\|)>"
    r"|<\|close\|>\w{1,20}<\|sep\|>|\[END FINAL RESPONSE\]"
)
_AT_AN_END = rf"(?:{_END_TOKEN})(?= *+(?:[\r\n<]|\Z))|^<pad>"
_ENDS_A_TURN = re.compile(_AT_AN_END, re.IGNORECASE)
_OPENS_A_CHAT = (
    r"<[|｜<]?(?i:(?:message_)?(?:sys(?:tem)?|user)(?:_token)?)[|｜>]|<｜begin▁of▁sentence｜>"
    r"|\[(?:INST|SYSTEM_PROMPT|MODEL_SETTINGS|gMASK)\]"
    r"|(?:system|user)(?:\r?\n|<\|)|(?:System|User): "
)
_MODELS_TURN = (
    r"\[/INST\]|<[|｜]?(?i:assistant|chatbot_token|message_model)[|｜]?>|\nAssistant: "
    r"|(?:(?<! )assistant|(?<=[\n>])model)(?:\r?\n|<\|(?:end_\w+|im_sep)\|>|(?=<\|| to=))"
)
_OTHER_TOKENS = rf"(?:(?!{_OPENS_A_CHAT})[<〈][^<>〉\s]{{1,30}}[>〉] ?)*+"
# Up to the model's first turn, since it may have made up the later ones.
_ECHOED_PROMPT = re.compile(
    rf"\s*+{_OTHER_TOKENS}(?:{_OPENS_A_CHAT}).*?(?:{_MODELS_TURN})", re.DOTALL
)
_NAMES_A_TURN = re.compile("(?i:assistant|chatbot)|model|INST")


def after_prompt(reply: str, regex: str) -> int:
    """Where the reply starts, if a chat template's prompt precedes it and `regex` leaves that."""
    echo = _ECHOED_PROMPT.match(reply)
    return echo.end() if echo and not _NAMES_A_TURN.search(regex) else 0


def is_raw_output(text: str) -> bool:
    """Whether it holds a chat's prompt, a model's reasoning, or a token that ends a turn."""
    return bool(_ECHOED_PROMPT.match(text) or _ENDS_A_TURN.search(text)) or holds_reasoning(text)


def unsaid(sought: str, words: str) -> re.Pattern[str]:
    """Each kind is skipped unless it is in the regex or markers, or in the parser's `words`."""
    parts = [_STRUCK] * (not re.search("~|<del>|<strike>", sought, re.IGNORECASE))
    parts += [_AT_AN_END] * (not re.search(_END_TOKEN, sought.replace("\\", "") + words, re.I))
    # Looking at the first character alone halves the time of a search.
    return re.compile(rf"(?=[~<\[])(?:{'|'.join(parts) or '(?!)'})", re.IGNORECASE)
