"""Columns that look like verdicts, but add no opinion: constants, copies and comparisons."""

import itertools

import pandas as pd

from judgeaudit.commands.init.columns import Column, rating_in
from judgeaudit.commands.init.graders import (
    CONSTANT,
    GENERIC,
    SURELY_PEOPLE,
    Grader,
    Graders,
)
from judgeaudit.core.tasks import plain_word
from judgeaudit.tables import vocabulary as v


def drop_constants(graders: Graders, settled: set[Column]) -> None:
    varied = [grader for grader in graders.found if not grader.column.is_constant]

    def is_one_of_several(own: Grader) -> bool:
        """A criterion may have got full marks throughout, and a rater may have passed all."""
        if entry := own.column.entry:
            return not any(other.column.entry == entry for other in varied)
        kin = [g for g in varied if g.by_people and own.column.words < g.column.words]
        return (own.column.mentions(SURELY_PEOPLE) and own.subject in (g.subject for g in kin)) or (
            own.column.mentions(v.OF_CRITERIA)
            and any(other.column.mentions(v.OF_CRITERIA) for other in varied)
        )

    for grader in [g for g in graders.found if g not in varied and g.column not in settled]:
        if not is_one_of_several(grader):
            graders.drop(grader, CONSTANT)


def drop_derived(graders: Graders, settled: set[Column]) -> None:
    """Those that are computed from other columns would count as one more opinion."""
    for grader in [grader for grader in graders.found if grader.column not in settled]:
        column, others = grader.column, [g for g in graders.found if g is not grader]
        compares = column.mentions(v.OF_COMPARISONS) and not column.mentions(("exact",))
        if len({other.by_people for other in others}) > 1 and (
            compares or _is_a_match(grader, others)
        ):
            graders.drop(grader, "it compares a verdict with a label")
        elif column.mentions(v.OF_AVERAGES) and grader.by_people and graders.people[2:]:
            graders.drop(grader, "it is made from the other votes")
        elif twin := next((other for other in others if _repeats(grader, other)), None):
            graders.drop(grader, f"it says the same as {twin.column.name}")


def _as_numbers(column: Column) -> pd.Series:
    meanings = v.YES_WORDS | v.PASS_WORDS

    def number(cell: str) -> float | None:
        word = plain_word(cell)
        return float(meanings[word] == "correct") if word in meanings else rating_in(word)

    return column.cells.map({cell: number(cell) for cell in column.cells.unique()}).astype(float)


def _repeats(grader: Grader, other: Grader) -> bool:
    """A tool may save one judge's verdict as a label and as a score."""
    names = [{*v.parts_of(g.column.title)} - {*GENERIC} for g in (grader, other)]
    entry, of_judges = grader.column.entry, not (grader.by_people or other.by_people)
    if entry != other.column.entry or not (entry or of_judges) or names[0] != names[1]:
        return False
    own = _as_numbers(grader.column)
    return own.nunique() > 1 and own.equals(_as_numbers(other.column))


def _is_a_match(grader: Grader, others: list[Grader]) -> bool:
    """Such as is_correct, where that says whether the judge was right."""
    if not (grader.column.is_yes_no and grader.column.mentions(("correct", "accura"))):
        return False
    own = _as_numbers(grader.column)
    for one, other in itertools.combinations([g for g in others if g.column.words][:12], 2):
        a, b = (g.column.cells.str.strip().str.casefold() for g in (one, other))
        alike = (a == b) | (_as_numbers(one.column) == _as_numbers(other.column))
        if one.by_people != other.by_people and (alike == own)[own.notna()].all():
            return True
    return False
