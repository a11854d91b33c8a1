"""A script whose call fails often saves some verdict anyway, and tells of it in another column."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import pandas as pd

from judgeaudit.core.credentials import without_keys
from judgeaudit.core.errors import count
from judgeaudit.core.statuses import FAILURES
from judgeaudit.core.tasks import plain_word, read_number
from judgeaudit.stages.dataset.verdicts import has_failed
from judgeaudit.study.expressions import field, literal, root_fields
from judgeaudit.study.judges import RecordedJudge
from judgeaudit.study.yaml_text import as_setting
from judgeaudit.tables import vocabulary as v
from judgeaudit.tables.user_table import Table, column_name

ANY_ERROR = r"^(?! *+(false|no|none|null|na|n/a|nan|ok|0|0.0|-|\[\]|\{\})? *$)."
_YES, _NO = r"^ *(true|t|yes|y|1|1.0) *$", r"^ *(false|f|no|n|0|0.0) *$"
_GENERAL = (*v.JUDGE_NOUNS, *v.OF_SCORES, *v.OF_LABELS, *v.OF_OUTCOMES, "llm", "is", "has", "was")
_FEWEST_FLAGGED = 3
"""Under a name such as `success`, fewer rows than this have one verdict by chance."""


class Failures(NamedTuple):
    """The rows of a column that tell of a failed call."""

    path: str
    cells: pd.Series
    signs: tuple[str, ...]
    """Patterns that they match. One of our own statuses needs none."""
    may_grade: bool = False
    """Whether the column could as well be about the answer, as `success` could."""

    @classmethod
    def matching(cls, path: str, cells: pd.Series, signs: Sequence[str]) -> "Failures":
        pattern = re.compile("|".join(signs) or "(?!)", re.IGNORECASE)
        failed = [c for c in cells.unique().tolist() if is_ours(c) or pattern.search(c)]
        return cls(path, cells.where(cells.isin(failed), ""), tuple(signs))

    @property
    def rows(self) -> pd.Series:
        return self.cells != ""

    @property
    def example(self) -> str:
        return repr(without_keys(self.cells[self.rows].iloc[0])[:60])

    def given_by(self, verdicts: pd.Series) -> set[str]:
        return _words_in(verdicts[self.rows])

    def fallback(self, verdicts: pd.Series) -> str | None:
        """The one verdict in all of these rows, since a script that fails writes the same."""
        if len(given := self.given_by(verdicts)) != 1:
            return None
        is_a_copy = not given & _words_in(verdicts[~self.rows])
        is_chance = self.rows.sum() < _FEWEST_FLAGGED
        return None if self.may_grade and (is_a_copy or is_chance) else given.pop()


def _words_in(verdicts: pd.Series) -> set[str]:
    return set(map(plain_word, verdicts.unique())) - {"", *v.NO_VERDICT}


def failures_in(name: str, path: str, cells: pd.Series) -> Failures | None:
    if not (possible := _signs_under(name)):
        return None
    filled = [cell for cell in cells.unique().tolist() if cell.strip()]
    if possible == (ANY_ERROR,) and {*map(read_number, filled)} - {None, 0, 1}:
        possible = v.FAILED_STATUSES[:1]  # Other numbers are a count or a distance.
    if possible in ((_YES,), (_NO,)) and not all(map(_is_yes_or_no, filled)):
        return None
    foreign = [cell for cell in filled if not is_ours(cell)]
    signs = [s for s in possible if any(map(re.compile(s, re.IGNORECASE).search, foreign))]
    if not signs and len(foreign) == len(filled):
        return None
    found = Failures.matching(path, cells, signs)
    told = found.cells[found.rows].unique()
    in_verdicts = all(_is_yes_or_no(cell) or v.is_verdict_word(cell) for cell in told)
    of_calls = v.mentions(name, (*v.OF_CALLS, *v.OF_FAILURES))
    return found._replace(may_grade=in_verdicts and not of_calls)


def is_ours(status: str) -> bool:
    """Whether a run takes the verdict away for it."""
    return status.strip().casefold() in FAILURES


def _is_yes_or_no(cell: str) -> bool:
    return bool(re.search(f"{_YES}|{_NO}", cell, re.IGNORECASE)) or cell in v.MISSING


@lru_cache(maxsize=4096)
def _signs_under(name: str) -> tuple[str, ...]:
    """What a cell of a column so named may hold where a call failed."""
    parts = [part for part in v.parts_of(name.rpartition(".")[2]) if not part.isdigit()]
    while parts[1:] and parts[-1] in v.OF_DETAILS:
        parts.pop()
    last, ending = "_".join(parts), "".join(parts[-1:])
    if ending in (*v.OF_FAILURES, "err", "traceback", "stacktrace"):
        return (ANY_ERROR,)
    if v.is_a_status(last.removesuffix("_code")):
        return (*v.FAILED_STATUSES, *v.FAILED_CALLS)
    if v.mentions(last, v.OF_FAILURES) or v.is_a_reply(name):
        return (*v.FAILED_STATUSES[:1] * (ending == "code"), *v.FAILED_CALLS)
    for flags, sign in ((v.FLAGS_OF_FAILURE, _YES), (v.FLAGS_OF_SUCCESS, _NO)):
        # sql_valid and task_success are about the answer.
        is_bare = {*parts} <= {*flags, *_GENERAL}
        if v.mentions(last, flags) and (is_bare or v.mentions(last, (*v.OF_CALLS, *v.OF_JUDGES))):
            return (sign,)
    return ()


def may_be_about(own: str, names: Iterable[str]) -> Callable[[str], bool]:
    """Of the verdicts in the column `own`. Beside gpt_score, gpt_error is not claude_score's."""
    graders = (_telling_words(name) for name in names if name != own and _may_grade(name))
    others, mine = {*v.HUMANS, *v.RATERS}.union(*graders), _telling_words(own)
    theirs, only_mine = others - mine, mine - others
    return lambda name: bool(_telling_words(name) & only_mine or not _telling_words(name) & theirs)


def _telling_words(name: str) -> set[str]:
    return {*v.parts_of(name)}.difference(_GENERAL)


@lru_cache(maxsize=4096)
def _may_grade(name: str) -> bool:
    is_bookkeeping = v.mentions(name, (*v.BOOKKEEPING, *v.BOOKKEEPING_ENDINGS))
    is_a_model = v.mentions(name, v.OF_MODELS) and not is_bookkeeping
    return (is_a_model or v.mentions(name, v.OF_VALUES)) and not _signs_under(name)


def status_from(found: Sequence[Failures], otherwise: Sequence[str] = ()) -> str:
    """An expression for the column `status`. `otherwise` are paths that hold our statuses."""
    tests = [
        f"match({each.path}, '(?i){'|'.join(each.signs)}') && 'error'"
        for each in found
        if each.signs
    ]
    stating = (each.path for each in found if any(map(is_ours, each.cells.unique())))
    paths = list(dict.fromkeys([*stating, *otherwise]))
    if not tests and len(paths) == 1:
        return paths[0]
    return " || ".join([*tests, *(f"({p})" if "|" in p else p for p in paths), literal("")])


def fallback_verdicts(table: Table, judge: str, keys: RecordedJudge) -> Iterator[str]:
    """Looks only at the rows whose `status` does not take their verdict away."""
    stated = has_failed(table)
    verdicts, names = table.text("verdict").mask(stated, ""), list(map(str, table.cells))
    is_own = may_be_about(next(iter(keys.names_of("verdict")), ""), names)
    for column in filter(is_own, names):
        source = next(iter(keys.names_of(column)), column)
        path = source if source != column and root_fields(source) else field(column_name(source))
        found = failures_in(column, path, table.text(column))
        if found and (fallback := found.fallback(verdicts)):
            counted = verdicts[found.rows & (verdicts != "")]
            status = status_from([found], keys.names_of("status") if stated.any() else ())
            otherwise = f" If they are verdicts, add {column}: null." * (column != "status")
            yield (
                f"Warning: {judge}'s verdict is {fallback} wherever the column {source} of "
                f"{table.shown} tells of a failure, as in {found.example}. That is "
                f"{count(len(counted), 'row')}, first in {table.where(counted.index[0])}. If a "
                f"script wrote those in place of verdicts, add status: {as_setting(status)} to "
                f"{judge}'s columns.{otherwise}"
            )
