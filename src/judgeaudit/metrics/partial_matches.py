"""References and answers that exact match takes for one text, but that are lists or objects."""

import re
from collections.abc import Callable, Iterator

from judgeaudit.core.errors import count
from judgeaudit.stats import squad
from judgeaudit.study.judges import LexicalJudge
from judgeaudit.tables.evidence import Evidence
from judgeaudit.tables.nested import QUOTED

# Lists as DuckDB, PostgreSQL and R write them to a CSV file.
_BRACKETED = re.compile(r"\[(.*)\]|\{(.*)\}|c\((.*)\)", re.DOTALL)
# By its quotes, since not all can be parsed: pandas writes {'text': array(['a'], dtype=object)}.
_OBJECT = re.compile(r"""\s*+\[?\s*+\{\s*+["'][^"'\n]*+["']\s*+:""")
# A quote that never closes takes the rest, which would else be searched again from each later one.
_KEY_OR_TEXT = re.compile(rf"""({QUOTED})(\s*+:)?|["'].*""", re.DOTALL)
_SEPARATORS = ("|", ";", "\n")
_MOST_PARTS = 50
References = dict[str, list[str]]
Answers = list[tuple[str, str]]
"""Each with its item."""


def _separator_in(reference: str) -> str:
    return next((sign for sign in _SEPARATORS if sign in reference), "")


def _parts(reference: str) -> list[str]:
    """Its entries, were it a list; or the texts in an object."""
    if _OBJECT.match(reference):
        found = _KEY_OR_TEXT.findall(reference)
        return [text[1:-1] for text, colon in found if text[1:-1] and not colon][:_MOST_PARTS]
    if inside := _BRACKETED.fullmatch(reference.strip()):
        parts = inside[inside.lastindex or 0].split(",")
    else:
        parts = reference.split(separator) if (separator := _separator_in(reference)) else []
    return parts if 1 < len(parts) <= _MOST_PARTS else []


def _remedy(reference: str) -> str:
    if _OBJECT.match(reference):
        return (
            "map the column to those texts, as in columns: {reference: NAME.text}, or "
            "NAME[*].text for a list. If that finds nothing in a CSV file, save it as Parquet"
        )
    if _BRACKETED.fullmatch(reference.strip()):
        return 'write them as a JSON list, such as ["a", "b"], or save the file as Parquet'
    path = f"split(NAME, {_separator_in(reference)!r})"
    return f'map the column as in columns: {{reference: "{path}"}}'


def texts_in_parts(evidence: Evidence) -> Iterator[str]:
    config = evidence.config
    if config.task.is_pass_fail and not (evidence.items["reference"] == "[]").all():
        given = {item: row["reference"] for item, row in evidence.corpus.items.items()}
        rules = {judge.metric for judge in config.judges_of(LexicalJudge).values()}
        fits = squad.contains if rules & {"contains", "token_f1"} else squad.exact_match
        answers = [(item, row["answer"]) for (item, _), row in evidence.corpus.answers.items()]
        yield from _joined_references(given, answers, fits)
        yield from _wrapped_answers(given, answers)


def _wrapped_answers(given: References, answers: Answers) -> Iterator[str]:
    missed = [
        (item, answer)
        for item, answer in answers
        if _OBJECT.match(answer) and not squad.exact_match(answer, given[item])
        if any(squad.exact_match(text, given[item]) for text in _parts(answer))
    ]
    if missed:
        item, answer = missed[0]
        yield (
            f"Warning: an answer such as {answer[:60]!r} in item {item!r} is judged whole. In "
            f"{count(len(missed), 'answer')}, a text inside is an exact match. If that text is the "
            "answer, map the column to it, as in columns: {answer: NAME.text}."
        )


def _joined_references(
    given: References, answers: Answers, fits: Callable[[str, list[str]], bool]
) -> Iterator[str]:
    """A file that has a list for any item knows how to write one."""
    if any(references[1:] for references in given.values()):
        given = {item: texts for item, texts in given.items() if all(map(_OBJECT.match, texts))}
    split = {item: [p for text in texts for p in _parts(text)] for item, texts in given.items()}
    missed = [
        (item, answer)
        for item, answer in answers
        if split.get(item) and answer.strip() and not _OBJECT.match(answer)
        if fits(answer, split[item]) and not fits(answer, given[item])
    ]
    if missed:
        item, answer = missed[0]
        yield (
            f"Warning: exact match, contains and token F1 take a reference such as "
            f"{given[item][0][:60]!r} for one text. Only a part of theirs fits "
            f"{count(len(missed), 'answer')}, such as {answer[:40]!r} in item {item!r}. If such "
            f"parts are the right answers, {_remedy(given[item][0])}."
        )
