"""The type of a question's answer, by the first rule that fits. docs/studies.md lists them."""

import re

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_YEAR = re.compile(r"(?:in )?(?:1\d{3}|20\d\d)|\d{1,4} ?(?:bce?|ad|ce)|ad \d{1,4}")
_DATE = re.compile(
    rf"\b{_MONTH}\b\.?,? \d|\d(?:st|nd|rd|th)?(?: of)? {_MONTH}\b"
    rf"|^\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}$"
)
_NUMBER_WORD = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six"
    "|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[mb]illion"
)
_NUMBER = re.compile(rf"[$€£]?\d[\d.,]*(?: ?%|[ -]\w+)?|(?:(?:{_NUMBER_WORD})[ -]?)+")
_ASKS_AMOUNT = re.compile(r"\bhow (?:many|much)\b")
_ASKS_YEAR = re.compile(r"\b(?:what|which) year\b")
_ASKS_JOB = re.compile(r"\b(?:job|occupation|profession|career|trade)s?\b|for a living")
_ASKS_PLACE = re.compile(
    r"^(?:\w+ )?where\b|\bwhere\W*$|\b(?:birthplace|place of (?:birth|death))\b"
    r"|\b(?:what|which) (?:\w+ )?(?:city|town|village|county|state|province|region|country"
    r"|continent|island|place|location)\b"
)
_ASKS_NAME = re.compile(r"\b(?:who|whom|whose|name|named|called)\b")


def answer_type(question: str, gold: str) -> str:
    asked, answer = question.strip().casefold(), gold.strip().rstrip(".").casefold()
    if _DATE.search(answer):
        return "date"
    if _ASKS_AMOUNT.search(asked):
        return "number"
    if _YEAR.fullmatch(answer) or (answer.isdigit() and _ASKS_YEAR.search(asked)):
        return "year"
    if _NUMBER.fullmatch(answer):
        return "number"
    capitalised = gold.strip()[:1].isupper()
    if _ASKS_JOB.search(asked) and not asked.startswith(("who", "where")):
        return "job"
    if _ASKS_PLACE.search(asked):
        return "place"
    all_capitalised = all(word[0].isupper() for word in gold.split() if len(word) > 3)
    return "name" if capitalised and (_ASKS_NAME.search(asked) or all_capitalised) else "string"
