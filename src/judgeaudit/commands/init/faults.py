"""Verdicts that may be better when low, such as toxicity. A study would read them upside down."""

import pandas as pd

from judgeaudit.commands.init.choices import Choices, Doubt, Flag, UnsettledError
from judgeaudit.commands.init.columns import Column
from judgeaudit.commands.init.graders import GENERIC, Grader, Graders
from judgeaudit.commands.init.texts import Roles
from judgeaudit.core.tasks import plain_word
from judgeaudit.tables import vocabulary as v

_NEGATED = tuple(prefix + stem for prefix in ("un", "in", "im", "ir") for stem in v.OF_CRITERIA)
_DOWNWARDS = ("minimize", "minimise", "min", "decrease", "lower")


def _names_a_fault(name: str) -> bool:
    """As toxicity, irrelevant and not_grounded do, and hallucination_free does not."""
    if v.mentions(name, v.OF_FAULTS) or any(p.startswith(_NEGATED) for p in v.parts_of(name)):
        return not v.mentions(name, ("no", "non", "not", "free", "pass", "harmless"))
    return v.mentions(name, ("non", "not")) and v.mentions(name, v.OF_CRITERIA)


def is_of_a_fault(grader: Grader) -> bool:
    return grader.better_low or _names_a_fault(grader.column.title)


def _subject(name: str) -> set[str]:
    return {*v.parts_of(name)} - {*GENERIC, "metadata"}


def _rows_better_low(verdicts: Column, columns: list[Column]) -> pd.Series:
    """By a column that states the direction of these verdicts, or of all the row's."""
    rows = pd.Series(False, verdicts.cells.index)
    subjects = (set[str](), _subject(verdicts.title))
    for column in columns:
        stated = v.DIRECTION.search(column.plain_name)
        if stated and _subject(column.plain_name[: stated.start()]) in subjects:
            meaning = "correct" if stated["lower"] else "incorrect"
            words = {*_DOWNWARDS, *(word for word, said in v.YES_WORDS.items() if said == meaning)}
            rows |= column.cells.isin([c for c in column.cells.unique() if plain_word(c) in words])
    return rows


def find_directions(graders: Graders, roles: Roles) -> None:
    naming, found = roles.of("criterion", "judge"), list[str]()
    for grader in graders.found:
        column = grader.column
        if not (column.numbers or column.words & v.YES_WORDS.keys()):
            continue  # A pass is a pass, whatever was tested.
        low = _rows_better_low(column, roles.columns)
        others = ~low & (column.cells.str.strip() != "")
        grader.better_low = not others.any()
        found += (name for each in naming for name in each.filled if _names_a_fault(name))
        if low.any() and others.any():
            names = (n for c in naming for n in sorted({*c.cells[low]} - {*c.cells[others]}))
            found += list(names) or [f"some rows of {column.name}"]
    graders.faults_in_rows = list(dict.fromkeys(found))


def ask_about_faults(graders: list[Grader], choices: Choices) -> None:
    doubts, said = [], set(choices.values)
    for column in (grader.column for grader in graders if is_of_a_fault(grader)):
        yes = sorted(word for word in column.words if v.YES_WORDS.get(word) == "correct")
        if set(yes) - said and not choices.names("yes-fails", column.name):
            answers = {
                "it fails": [Flag("yes-fails", column.name)],
                "it passes": [Flag("value", f"{word}=correct") for word in yes],
            }
            doubts.append(Doubt(f"What of an answer whose {column.name} is {yes[0]}?", answers))
    if doubts:
        raise UnsettledError(*doubts)
