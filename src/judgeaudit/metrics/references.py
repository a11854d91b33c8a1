"""References that exact match takes for one text, and that may be a list or an object."""

import re
from collections.abc import Iterator

from judgeaudit.core.errors import count
from judgeaudit.stats import squad
from judgeaudit.study.judges import LexicalJudge
from judgeaudit.tables.evidence import Evidence
from judgeaudit.tables.nested import QUOTED

# Lists as DuckDB, PostgreSQL and R write them to a CSV file.
_BRACKETED = re.compile(r"\[(.*)\]|\{(.*)\}|c\((.*)\)", re.DOTALL)
# By its quotes, since not all can be parsed: pandas writes {'text': array(['a'], dtype=object)}.
_OBJECT = re.compile(r"""\s*\[?\s*\{\s*["'][^"'\n]*["']\s*:""")
_KEY_OR_TEXT = re.compile(rf"({QUOTED})(\s*:)?")
_SEPARATORS = ("|", ";", "\n")
_MOST_PARTS = 50


def _separator_in(reference: str) -> str:
    return next((sign for sign in _SEPARATORS if sign in reference), "")


def _parts(reference: str) -> list[str]:
    """Its entries, were it a list; or the texts in an object."""
    if _OBJECT.match(reference):
        found = _KEY_OR_TEXT.findall(reference)
        return [text[1:-1] for text, colon in found if not colon][:_MOST_PARTS]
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


def joined_references(evidence: Evidence) -> Iterator[str]:
    """A file that has a list for any item knows how to write one."""
    config = evidence.config
    if not config.task.is_pass_fail or (evidence.items["reference"] == "[]").all():
        return
    given = {item: row["reference"] for item, row in evidence.corpus.items.items()}
    if any(references[1:] for references in given.values()):
        given = {item: texts for item, texts in given.items() if all(map(_OBJECT.match, texts))}
    rules = {judge.metric for judge in config.judges_of(LexicalJudge).values()}
    fits = squad.contains if rules & {"contains", "token_f1"} else squad.exact_match
    split = {item: [p for text in texts for p in _parts(text)] for item, texts in given.items()}
    missed = [
        (item, row["answer"])
        for (item, _), row in evidence.corpus.answers.items()
        if split.get(item) and row["answer"].strip() and not _OBJECT.match(row["answer"])
        if fits(row["answer"], split[item]) and not fits(row["answer"], given[item])
    ]
    if missed:
        item, answer = missed[0]
        yield (
            f"Warning: exact match, contains and token F1 take a reference such as "
            f"{given[item][0][:60]!r} for one text. Only a part of theirs fits "
            f"{count(len(missed), 'answer')}, such as {answer[:40]!r} in item {item!r}. If such "
            f"parts are the right answers, {_remedy(given[item][0])}."
        )
