"""Verdicts that may be better when low, such as toxicity. A study would read them upside down."""

from collections.abc import Iterator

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


def _stated_directions(columns: list[Column]) -> Iterator[tuple[set[str], pd.Series]]:
    """What each is about, which is nothing for the whole row, and where it says lower is better."""
    for column in columns:
        if stated := v.DIRECTION.search(column.plain_name):
            meaning = "correct" if stated["lower"] else "incorrect"
            words = {*_DOWNWARDS, *(word for word, said in v.YES_WORDS.items() if said == meaning)}
            cells = [cell for cell in column.cells.unique() if plain_word(cell) in words]
            yield _subject(column.plain_name[: stated.start()]), column.cells.isin(cells)


def find_directions(graders: Graders, roles: Roles) -> None:
    # A pass is a pass, whatever was tested.
    directed = [g for g in graders.found if g.column.numbers or g.column.words & {*v.YES_WORDS}]
    if not directed:
        return
    naming, directions = roles.of("criterion", "judge"), list(_stated_directions(roles.columns))
    found = [name for column in naming for name in column.filled if _names_a_fault(name)]
    for grader in directed:
        column, low = grader.column, pd.Series(False, grader.column.cells.index)
        for subject, rows in directions:
            if not subject or subject == _subject(column.title):
                low |= rows
        others = ~low & (column.cells.str.strip() != "")
        grader.better_low = not others.any()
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
