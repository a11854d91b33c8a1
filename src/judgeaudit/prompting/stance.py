"""What a mention's own sentence makes of it: a verdict, the denial of one, or neither."""

import re

_REACH = 80
_SENTENCE_REACH = 200


def _ending(pattern: str) -> re.Pattern[str]:
    """Finds these words where they lead up to a mention."""
    return re.compile(rf"(?:{pattern})\Z", re.IGNORECASE)


_NOT = r"(?:\b(?:not|no|never|cannot)|n['’]t)"
_NEW_CLAUSE = r"(?:so|but|and|while|because|therefore|thus|hence)\b"
_WORD = rf"(?: (?!{_NEW_CLAUSE})[\w'’]+)"
_OPENS = " [\"'“]?"
# Models often put a marker straight after a sentence, with no full stop. So words before a framed
# marker bear on it only where they leave a gap for it, as "mark it as" and "it is" do.
_A = r"(?-i:an?)(?: \w+ of)?"
_IS = rf"(?: (?:is|be|it['’]s|deserves)(?: {_A})?)"
_JUDGES = (
    r"(?:(?:mark|consider|call|label+|grade?|rate?|classif[yi]|count|deem|judge?|regard|accept"
    r"|treat|earn|award|assign|pick|select|declare?)(?:ed)?"
    r"|given?|choose|chosen|prefer|go with|qualify|deserve|merit|warrant|justify)"
    r"(?: (?:it|this|that)|(?<!give) (?:the|this) (?:answer|response)| the \w+(?= (?:as|an?) ))?"
    rf"(?: as| to be)?(?: {_A})?"
)
_IS_GIVEN = rf"(?:(?:be|been|get|reach|worth)(?: {_A})?|(?:be |been )?{_JUDGES}){_OPENS}"
# Only of the judge itself: "the code does not output" may be a sentence's end.
_WRITES = rf"(?:output|write|say|return|conclude|answer|(?:answer|respond|reply) with){_OPENS}"
_I_DO_NOT = rf"\b(?:I|we)\b[ \w'’]{{0,8}}?(?:{_NOT}|\b(?:unable|refuse|decline) to)"

_NEGATED_BY = _ending(
    r"(?:\b(?:not|never|neither|nor|cannot|hardly|almost|partly|partially|nicht|pas|não|не"
    r"|no es)|n['’]t)(?: (?:an?|be|it|say|call|choose|pick|give|rate|quite|really|entirely|fully"
    rf"|completely|exactly)){{0,3}}{_OPENS}|\bnon-|(?:[不非]|不是|不完全|部分) ?"
)
_WITHHELD = _ending(
    rf"(?:{_NOT}|\bhardly|\bno (?:reason|grounds|way) to)(?: \w+ly)? {_IS_GIVEN}"
    rf"|(?:{_I_DO_NOT}|\b(?:wrong|unfair|a mistake) to) (?:{_WRITES}|{_IS_GIVEN})"
    rf"|{_I_DO_NOT} (?:think|believe|say|agree|conclude|sure|convinced)"
    rf"{_WORD}{{0,5}}{_IS}{_OPENS}"
)
# A plain word, unlike a marker in brackets, is part of its sentence.
_CLAUSE_NEGATED = _ending(rf"{_NOT}{_WORD}{{0,4}} ")
_REPORTED = re.compile(
    r'\b(?:says|said|writes|wrote|contains|asks|(?:ends|closes) with):? ["“][^"”\n]*\Z'
)
_DENIED = re.compile(
    r" (?:(?:is|would)(?: not|n['’]t)|(?:is|would be) (?:wrong|worse|mistaken|too)|loses)\b",
    re.IGNORECASE,
)


def is_negated(text: str, start: int, word_start: int, end: int) -> bool:
    """Or reported, as something that another has written."""
    signs = [(sign, start) for sign in (_NEGATED_BY, _WITHHELD, _REPORTED)]
    signs.append((_NEGATED_BY, word_start))
    if text[start].isalpha() and ":" not in text[start:word_start]:
        signs.append((_CLAUSE_NEGATED, start))
    before = (sign.search(text, max(place - _REACH, 0), place) for sign, place in signs)
    return any(before) or bool(_DENIED.match(text, end))


_NAMED = rf"(?: {_A}|(?: the)? (?:answer|assistant|response|option))?{_OPENS}"
_PASSED_OVER = _ending(
    r"\b(?:than|instead of|over|anything but|far from|short of|between|versus|unlike|reject"
    r"|(?:compared|superior|preferable) (?:to|with)|(?:(?:worse|weaker|worst)(?: \w+)?|loser) is)"
    + _NAMED
)
_EXAMINED = _ending(
    r"(?:^|[.!?,] )(?:(?:now|first|next|then|so) )?"
    r"(?:let(?: me| us|['’]s)|(?:I|we)(?: will|['’]ll))(?: (?:now|first|next|then|\w+ly))?"
    r" (?:(?:take a )?look at|(?:start|begin) with|(?:turn|move on) to|examine|analy[sz]e|review"
    rf"|check|read){_NAMED}"
)
_NO_OTHER = _ending(rf"(?:{_NOT}|\bnothing){_WORD}{{0,4}} (?:than|short of){_NAMED}")
# "If I had to choose" only softens a verdict.
_IF = r"(?:if|unless|had)(?! (?:I|we|one|you|forced|pressed|anything)\b)"
_WOULD = rf"(?:\b(?:would|could|should)|['’]d)(?: \w+ly)? (?:(?:output|say){_OPENS}|{_IS_GIVEN})"
_SUPPOSED = _ending(
    r"\b(?:whether|(?:determine|tell|know|say|see|check|sure|unclear|verify|confirm) if)"
    rf"(?:{_WORD}{{0,7}}{_IS})?{_OPENS}"
    rf"|\b(?:such as|for example|for instance|e\.g\.)[,:]?{_OPENS}(?:\w+: )?"
    rf"|\b(?:would|could|might) have {_IS_GIVEN}"
    rf"|\b(?:contains|includes|(?:ends|closes) with) the (?:text|string|marker|tag){_OPENS}"
    rf"|(?:^|[.!?] )(?:to {_IS_GIVEN}|{_IF} (?:(?!\b(?:so|but|however)\b)[^.!?;])*{_WOULD})"
)
_WOULD_BE = _ending(_WOULD)
_ON_CONDITION = re.compile(rf"[\"'”]?(?: only)? {_IF} ", re.IGNORECASE)
_TENTATIVE = _ending(
    r"\b(?:(?:at first|initially|(?:first|initial) (?:thought|impression|instinct)|tempt(?:ed|ing)"
    rf"|was going to|(?:one|some) (?:might|could|may)),?{_WORD}{{0,4}}|contains|includes){_OPENS}"
)
_CONCEDED = _ending(rf"(?:^|[.!?] )(?:while|although|(?:even )?though){_NAMED}")
_TURNS = re.compile(r"[\"'”]?[.,;]? (?:but|however|yet)\b", re.IGNORECASE)
# Where an index or a list is one number, it has the shape of a rating.
_NUMBER_IN_TEXT = re.compile(r"\[\[\d+\]\](?=\s*\S)")
_VARIABLE = (
    r"(?<!\w)(?!\w*(?:rating|score|grade|overall)|(?:a|is|it|of)\b)(?-i:[a-z])(?:[\w.$]{0,30}\w)?"
)
_INDEXED = _ending(_VARIABLE)
_A_VALUE = _ending(
    rf"{_VARIABLE}(?:\(| ==? | <- )|\b(?:returns|prints|yields|(?:output|input) is|cites) "
)
_LAST_NUMBER = r" ?\d[\d./]*+ {0,9}(?:\n|\Z)"
"""Where a revised rating, or a sum of points, ends."""
_TAKEN_BACK = re.compile(
    r"[\"'”]?\?| is (?:incorrect|inaccurate|inferior|weaker)\b"
    r"|(?:[-~.]| or |(?: \(\w+\))? to |,? (?:or )?maybe )\d"
    rf"| ?(?:->|=>|→){_LAST_NUMBER}"
    r"| 1/2\b| and (?:a half|(?i:no|yes)(?![ \w]))|(?:/| or )[A-HJ-Z]\b|\(https?:"
    # Both sides are named, or the A is an article.
    r"|(?<=\b[AB12])(?:(?: ?(?:=|<+|&) ?| and )[AB12](?: are\b| tie|(?! ?\w))| \((?:tie|draw)\))"
    r"|(?<=\bA) (?:tie|draw|toss|close|clear|slight|narrow|near|virtual)\b"
    r"|(?: \(\w+\))?(?:[-+× ]++[\d.]++(?: \(\w+\))?){1,9} ?=" + _LAST_NUMBER
)
# In "the correct answer is Paris" and "it has no errors", the word is about something else.
_DESCRIBES = re.compile(
    r"(?<!is the )(?<=\bthe )(?:(?:in)?correct|right|wrong|true|false) \w"
    r"|no (?!(?:because|since|as|and|but|given|due|for|here|in|on|it|its|the|this|that|they|there"
    r"|he|she|i|an?)\b)(?-i:[a-z])",
    re.IGNORECASE,
)
# These withdraw a marker, but leave it a rival: "not worse than [[B]]" is known only in English.
_DOUBTED_IN_CHINESE = _ending(
    r"(?<!不得)(?<!不能)(?:不[能会會应應该該]{0,2}|[无無]法)"
    r"(?:[认認判评評]定?[为為]|[觉覺]得|[选選][择擇]?|[给給]) ?"
)
_DENIED_IN_OTHER_LANGUAGES = re.compile(
    r" (?:ist nicht(?! nur)|n['’]est pas(?! seulement))\b"
    r"| ?(?:で[はも]|じゃ|とは[言い]え)(?:な[いく](?!か|で)|(?:あり)?ません)"
    r"| ?[이가]? ?아(?:니[다라에]|닙)"
)


def is_index(text: str, start: int) -> bool:
    """As in x[[1]], which is no whole marker."""
    nearby = max(start - _REACH, 0)
    return bool(_NUMBER_IN_TEXT.match(text, start) and _INDEXED.search(text, nearby, start))


def is_asserted(text: str, start: int, word_start: int, end: int) -> bool:
    """Not if it is only supposed, asked about, compared with, examined, or an example."""
    before = text[max(start - _SENTENCE_REACH, 0) : start].rpartition("\n")[2]
    describes = _DESCRIBES.match(text, word_start)
    return not (
        _SUPPOSED.search(before)
        or (_ON_CONDITION.match(text, end) and _WOULD_BE.search(before))
        or _CONCEDED.search(before)
        or _EXAMINED.search(before)
        or (_TURNS.match(text, end) and _TENTATIVE.search(before))
        or (_NUMBER_IN_TEXT.match(text, start) and _A_VALUE.search(before))
        or (_PASSED_OVER.search(before) and not _NO_OTHER.search(before))
        or _TAKEN_BACK.match(text, end)
        or _DOUBTED_IN_CHINESE.search(before)
        or _DENIED_IN_OTHER_LANGUAGES.match(text, end)
        or (describes and describes.end() > end)
    )
