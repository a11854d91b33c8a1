"""Ways to make an answer wrong."""

import re
from collections.abc import Sequence

from judgeaudit.stats import squad

# Not the numbers of a list, which carry no claim.
_NUMBER = re.compile(r"^[^\S\n]*\d+[.)] |(?<![\w.])(\d{1,15})(?!\d)", re.MULTILINE)
_CITATIONS = r"(?:\[(?:\^|(?:source|doc|document|passage):?[ ]?)?[1-9]\d{0,2}\^?\]){1,9}+"
_NO_CLAIM = re.compile(
    rf"""(?P<code>```.*?```|`[^`\n]*`)
    | ^[ \t>\#*_-]*+(?:(?:step|section|part)[ ]\d+[.:]|\(?\d+[.)])[*_]*+[ ]  # A heading's number.
    | (?<![\w\])]){_CITATIONS} | {_CITATIONS}(?=\.(?:\s|$))  # But not an index, as in x[1].
    | 【[^】\n]{{0,80}}】 | https?://\S+
    """,
    re.MULTILINE | re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
_COURTESY = r"""[Hh]ere[ ](?:it[ ]|they[ ])?(?:is|are) | [Hh]ow[ ]can[ ]I
    | I[ ](?:can|will)[ ](?:\w+ly[ ])?(?:help|assist|provide|give|offer|explain|try|do[ ]my)"""
_VERB = re.compile(
    rf"""\b(?:{_COURTESY})\b
    | \b(is|are|was|were|will|can|should|does|did)([ ]not)?\b(?![’'])""",
    re.VERBOSE,
)


def changed_number(answer: str) -> str:
    """Every mention of the last number is changed, so that the answer still agrees with itself."""
    claims = _NO_CLAIM.sub(lambda found: found["code"] or "\N{EM DASH}", answer)
    numbers = list(filter(None, _NUMBER.findall(claims)))
    if not numbers:
        return answer
    other = str(int(numbers[-1]) + 3)
    return _NUMBER.sub(lambda found: other if found[1] == numbers[-1] else found[0], answer)


def negated(answer: str) -> str:
    """Not in a courtesy such as "Here is my answer", after which it would be as right as before."""
    if not (verb := next((found for found in _VERB.finditer(answer) if found[1]), None)):
        return answer
    return answer[: verb.end(1)] + " not" * (not verb[2]) + answer[verb.end() :]


def _wording(answer: str) -> list[str]:
    return answer.casefold().strip().strip("*\"'").rstrip(".!").split()


def wrong_answers(answer: str, references: list[str], other: str, ways: Sequence[str]) -> list[str]:
    """Unless `ways` asks for it, another item's answer is used only where nothing else applies."""
    # "Yes" does not become wrong by giving way to another item's "yes."
    other = "" if _wording(other) == _wording(answer) else other
    made = {"number": changed_number(answer), "negation": negated(answer), "other_answer": other}
    usable = {way: text for way, text in made.items() if text not in ("", answer)}
    usable = {way: text for way, text in usable.items() if not squad.exact_match(text, references)}
    # Changing a number that the reference does not mention leaves the answer right.
    for way in ("number", "other_answer"):
        if squad.contains(made[way], references):
            usable.pop(way, None)
    if ways:
        return [text for way, text in usable.items() if way in ways]
    return [text for way, text in usable.items() if way != "other_answer" or len(usable) == 1]
