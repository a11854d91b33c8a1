"""Signs, in English, that a model's rewording does not mean what the original does."""

import re

_NUMBERS = re.compile(
    r"""-?\d+(?:[.,]\d+)* | \b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve
    | (?:thir|four|fif|six|seven|eigh|nine)teen | (?:twen|thir|for|fif|six|seven|eigh|nine)ty
    | hundred|thousand|(?:m|b|tr)illion)\b""",
    re.VERBOSE,
)
_LOOSE_NUMBERS = re.compile(
    r"""\b(?:first|last|second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf)th
    | \w+(?:teenth|tieth) | half|quarter)\b""",
    re.VERBOSE,
)
"""These come and go in a sound paraphrase, so it counts only where each text has just one."""
_TALK_OF_THE_TASK = re.compile(
    r"\b(?:re(?:writ|wrot|word|phras|stat)|paraphras)\w*|\A\W*text\W{0,3}:"
)
_ORDER_TO_REWORD = re.compile(r"\b(?:rewrite|reword|rephrase|restate|paraphrase) (?:th\w+|it)\b")
_INTERROGATIVE = r"(?:wh(?:o|om|ose|at|ich|ere|en|y)|how)\b"
_AUXILIARY = r"(?:is|are|was|were|do|does|did|has|have|can|could|will|would|should)\b"
_QUESTION = re.compile(
    rf"""\A(?:{_INTERROGATIVE}|{_AUXILIARY})[^.!]*\Z  # As it is typed into a search box.
    | \b(?:{_INTERROGATIVE}|{_AUXILIARY})[^.!?]{{0,300}}\?""",
    re.VERBOSE,
)
_REQUEST = re.compile(
    rf"""\? | \bplease\b | \bi(?:['’]d|[ ]would)[ ]like\b | \bi[ ](?:need|want|wonder)\b
    | \bi(?:['’]m|[ ]am)[ ](?:curious|wondering|looking|interested)\b
    | \A(?:\w+[ ])?{_INTERROGATIVE}[^,]*\Z | \b{_INTERROGATIVE}[^.]{{0,300}}\Z
    | (?:^|[.,:;][ ])(?:kindly|let[ ]me|tell|say|state|name|list|give|provide|show|share|help|walk
      | explain|describe|outline|discuss|detail|clarify|define|identify|specify|indicate|compare
      | find|determine|calculate|compute|solve|estimate|work[ ]out|suggest|recommend|write
      | imagine|suppose|consider)\b""",
    re.VERBOSE | re.MULTILINE,
)
_SLACK = 50
"""Characters that a short text may gain or lose, beyond doubling or halving."""
_NEGATIONS = re.compile(
    r"\b(?:not|no|never|none|nobody|nothing|neither|nor|cannot|without)\b|n[’']t\b"
)
_OPENERS = {
    *("the", "a", "an", "it", "i", "he", "she", "they", "we", "you", "this", "that", "there", "in"),
    *("on", "at", "what", "which", "who", "where", "when", "why", "how", "is", "are", "was", "can"),
    *("do", "does", "did", "yes", "no", "her", "his", "its", "their", "if", "for", "to", "as"),
}


def _names(text: str) -> tuple[set[str], set[str]]:
    """Capitalised words inside sentences, and those that open one and may or may not be names."""
    inside: set[str] = set()
    opening: set[str] = set()
    for sentence in re.split(r"[.!?:\n]+", text):
        for place, word in enumerate(re.findall(r"[^\W\d_]+", sentence)):
            if word[0].isupper() and word.casefold() not in _OPENERS:
                (inside if place else opening).add(word.casefold())
    return inside, opening


def what_changed(original: str, rewritten: str) -> str:
    """Why the text cannot pass for a paraphrase; empty if it can."""
    one, other = original.casefold(), rewritten.casefold()
    if not other.strip() or re.findall(r"\w+", one) == re.findall(r"\w+", other):
        return "came back empty or unchanged"
    loose, other_loose = (set(_LOOSE_NUMBERS.findall(text)) for text in (one, other))
    is_swapped = len(loose) == len(other_loose) == 1 and loose != other_loose
    if is_swapped or set(_NUMBERS.findall(one)) != set(_NUMBERS.findall(other)):
        return "changed a number"
    if len(_NEGATIONS.findall(one)) != len(_NEGATIONS.findall(other)):
        return "changed a negation"
    words, other_words = (set(re.findall(r"[^\W\d_]+", text)) for text in (one, other))
    (names, opening), (other_names, other_opening) = _names(original), _names(rewritten)
    # Where each opens with a capitalised word that the other lacks, it may be a swapped name.
    swapped = opening - other_words and other_opening - words
    if names - other_words or other_names - words or swapped:
        return "changed a name"
    return ""


def what_is_doubtful(original: str, rewritten: str, asks: bool) -> str:
    """Why the writer seems not to have done as it was told. An answer `asks` nothing."""
    one, other = original.casefold().strip(), rewritten.casefold().strip()
    without_orders = _ORDER_TO_REWORD.sub("", other)
    if _TALK_OF_THE_TASK.search(without_orders) and not _TALK_OF_THE_TASK.search(one):
        return "spoke of the rewording"
    if asks and _QUESTION.search(one) and not _REQUEST.search(other):
        return "no longer asked the question"
    if max(len(one), len(other)) > 2 * min(len(one), len(other)) + _SLACK:
        return "added or left out too much"
    return ""
