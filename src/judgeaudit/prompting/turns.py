"""The turns of a chat, in a reply that was saved from a model's raw output."""

import re
from collections.abc import Collection

from judgeaudit.prompting.reasoning import spoken_spans

Span = tuple[int, int]

# A reply that was decoded with its special tokens ends in one of these.
END_TOKEN = (
    r"<[|｜](?:[\w▁:|]{0,30}[_▁:|])?(?:end(?!_of_box)|eo[stm]|pad|return|flush)[\w▁]{0,30}[|｜]>"
    r"|<(?:/s|/assistant|eos|pad|end_of_\w{1,9}|turn\|)>"
    r"|<\|close\|>\w{1,20}<\|sep\|>|\[END FINAL RESPONSE\]"
)
_ROLES = ("system", "user", "assistant")
_USERS_TOKEN = (
    r"<[|｜<]?(?i:(?:message_)?(?:sys(?:tem)?|user)(?:_token)?)[|｜>]|<｜begin▁of▁sentence｜>"
    r"|\[(?:INST|SYSTEM_PROMPT|MODEL_SETTINGS|gMASK)\]|(?:system|user)(?:\r?\n|<\|)"
)
_MODELS_TOKEN = (
    r"\[/INST\]|<[|｜]?(?i:assistant|chatbot_token|message_model)[|｜]?>"
    r"|(?:(?<! )assistant|(?<=[\n>])model)(?:\r?\n|<\|(?:end_\w+|im_sep)\|>|(?=<\|| to=))"
)
_USERS_LABEL, _MODELS_LABEL = "(?:System|User|Human): ", "\nAssistant: "
_USERS_TURN = f"{_USERS_TOKEN}|{_USERS_LABEL}"
_TOKEN = r"[<〈][^<>〉\s]{1,30}[>〉]"
_TOKENS = rf"(?:\s*+(?!{_USERS_TURN}|{_MODELS_TOKEN}){_TOKEN})*+\s*+"
# A label may be part of a chat that is being judged, so a template's own token goes first.
_ECHOED_PROMPT = re.compile(
    rf"\s*+(?:(?!{_USERS_TURN}){_TOKEN} ?)*+(?:(?:{_USERS_TOKEN}).*?(?:{_MODELS_TOKEN})"
    rf"|(?:{_USERS_TURN}).*?(?:{_MODELS_TOKEN}|(?P<label>{_MODELS_LABEL})))",
    re.DOTALL,
)
_EXCHANGE_BY_TOKENS, _EXCHANGE_BY_LABELS = (
    re.compile(rf"(?<!\w )(?:{user}).*?(?:(?P<model>{model})|\Z)", re.DOTALL)
    for user, model in (
        (_USERS_TOKEN, _MODELS_TOKEN),
        (f"{_USERS_LABEL}|(?={_MODELS_LABEL})", _MODELS_LABEL),
    )
)
_NAMES_A_TURN = re.compile("(?i:assistant|chatbot)|model|INST")

# A judge may quote the tokens that an answer leaks.
_QUOTED = (
    r'```.*?```|`[^`\n]*+`|(?<!\S)"[^"]{0,500}+"|“[^“”]{0,500}+”|(?<![^\n])>[^\n]*+'
    rf"|(?:(?<=[\w,:] )|(?<=['(]))(?:{_TOKEN})++"
)
# Where special tokens were skipped, a role's name is left. Llama 3 has no line break before it.
_ROLE_LINE = rf"\n(?:{'|'.join(_ROLES)})\r?\n|(?<=[\w.!?\]>}}])(?<!_)assistant\r?\n\r?\n"
_NEXT_TURN = re.compile(
    rf"{_QUOTED}|(?P<glm>(?<=\S)<\|user\|>)|(?P<role>{_ROLE_LINE})"
    rf"|(?i:{END_TOKEN}){_TOKENS}(?:(?P<user>{_USERS_TURN})|(?P<model>{_MODELS_TOKEN}))?",
    re.DOTALL,
)
_OPENS_ITS_OWN = re.compile(rf"{_TOKENS}(?:{_MODELS_TOKEN})")
# These two spare most replies the search above, which is many times slower. Each takes one
# character before it looks around, since `re` can then skip straight to such characters.
_MAY_END_A_ROLE = re.compile(r"\n(?:(?<=user\n)|(?<=system\n)|(?<=assistant\n)|(?<=[rmt]\r\n))")
_MAY_END_A_TURN = re.compile(rf"[<\[](?<=(?=<\|user\|>|(?i:{END_TOKEN})).)")


def has_prompt(reply: str) -> bool:
    """Whether it begins with a chat template's prompt."""
    return bool(_ECHOED_PROMPT.match(reply))


def may_have_role_line(reply: str) -> bool:
    return bool(_MAY_END_A_ROLE.search(reply))


def runs_on(reply: str) -> bool:
    """Whether the model, with nothing to stop it, went on to make up more of the chat."""
    return _may_run_on(reply) and _turn_end(reply, 0, len(reply)) < len(reply)


def own_turns(reply: str, regex: str, words: Collection[str]) -> list[list[Span]]:
    """What the model said, outside its reasoning. A parser's `regex` or `words` can name a turn.

    After a prompt there may be two, since the first may be an example, or the last be made up.
    """
    if _NAMES_A_TURN.search(regex):
        return [spoken_spans(reply, regex)]
    echo = _ECHOED_PROMPT.match(reply)
    start = echo.end() if echo else 0
    if any(role in words for role in _ROLES) or not (echo or _may_run_on(reply)):
        return [spoken_spans(reply, regex, start)]
    exchange = _EXCHANGE_BY_LABELS if echo and echo["label"] else _EXCHANGE_BY_TOKENS
    later = [found for found in exchange.finditer(reply, start) if found["model"]] if echo else []
    turns = [(start, later[0].start()), (later[-1].end(), None)] if later else [(start, None)]
    return [_spoken(reply[:end], regex, first) for first, end in turns]


def _spoken(reply: str, regex: str, first: int) -> list[Span]:
    # The user's turn is cut first, or the end of a later turn's reasoning would hide this one.
    spans = spoken_spans(
        reply[: _turn_end(reply, first, len(reply), ("user", "glm"))], regex, first
    )
    for number, (start, end) in enumerate(spans):
        if (cut := _turn_end(reply, start, end)) < end:
            return [*spans[:number], (start, cut)]
    return spans


def _may_run_on(reply: str) -> bool:
    return may_have_role_line(reply) or bool(_MAY_END_A_TURN.search(reply))


def _turn_end(
    reply: str, start: int, end: int, kinds: Collection[str] = _NEXT_TURN.groupindex
) -> int:
    if own := _OPENS_ITS_OWN.match(reply, start, end):
        start = own.end()
    turns = _NEXT_TURN.finditer(reply, start, end)
    return next((turn.start() for turn in turns if turn.lastgroup in kinds), end)
