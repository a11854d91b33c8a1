"""Several rows about one answer: the column that tells them apart must have a role."""

import math
from collections.abc import Sequence
from itertools import combinations

from judgeaudit.commands.init.choices import Choices, Doubt, Flag, UnsettledError
from judgeaudit.commands.init.columns import Column, determines, distinct, frame_of, shortened
from judgeaudit.commands.init.texts import GRADING, WHO_SAYS, WHOSE, Roles
from judgeaudit.core.errors import listed
from judgeaudit.tables import vocabulary
from judgeaudit.tables.paths import ROW_NUMBER

# A column of verdicts tells a few rows apart by chance.
_FEWEST_REPEATS = 5
_UNEXPLAINED_SHARE = 0.05
_MOST_CANDIDATES = 12


def ask_what_rows_differ_in(item: list[Column], roles: Roles, choices: Choices, shown: str) -> None:
    """Unasked, several judges or prompts would be pooled, and reported as one."""
    key = [*item, *roles.of(*WHOSE, *WHO_SAYS)]
    free = [*roles.free, *(roles["category"] if "category" not in choices.columns else ())]
    answers = roles.of("answer", "messages")
    # Systems that give the same answer to every question are more likely the judges.
    if "system" not in choices.columns and any(determines(item, c) for c in answers):
        free = [*roles["system"], *free]
        key = [column for column in key if column not in roles["system"]]
    if not (found := _telling_apart(key, [c for c in free if _may_name(c, choices)])):
        return
    meanings = {"a judge, or a version of one": "judge", "a person": "rater"}
    meanings |= {"a criterion": "criterion", "the system that answered": "system"}
    if all(word.isdigit() for word in found.words):
        meanings["one more run of the same judge"] = "repeat"
    offers = {said: _naming(ours, found, roles, choices) for said, ours in meanings.items()}
    offers = {said: flags for said, flags in offers.items() if flags}
    as_item = [Flag("column", f"item={column.name}") for column in item]
    offers["a rerun, whose later row replaces the earlier"] = [Flag("repeated", "last"), *as_item]
    offers["nothing, so each row is an item of its own"] = [Flag("column", f"item={ROW_NUMBER}")]
    question = f"{shown} has several rows for one answer, which differ in {found.name}"
    examples = listed(map(shortened, found.filled), 4)
    raise UnsettledError(Doubt(f"{question} ({examples}). What is that?", offers))


def _naming(ours: str, column: Column, roles: Roles, choices: Choices) -> list[Flag]:
    """Only a judge can have several columns, such as its model and its prompt."""
    others = [other for other in roles[ours] if other is not column]
    if others and ours != "judge":
        return []
    unsaid = [] if ours in choices.columns else others
    return [Flag("column", f"{ours}={each.name}") for each in (*unsaid, column)]


def _may_name(column: Column, choices: Choices) -> bool:
    # Under --repeated, what differs is the rerun, but no rerun has a model's name.
    if choices.last("repeated") and not vocabulary.mentions(column.example, vocabulary.OF_MODELS):
        return False
    is_settled = any(choices.names(flag, column.name) for flag in ("label", "judge", "criterion"))
    grades = vocabulary.mentions(column.ending, (*GRADING, *vocabulary.OF_REASONS))
    return not (is_settled or grades)


def _telling_apart(key: list[Column], columns: list[Column]) -> Column | None:
    """One of the fewest columns with which nearly every row is the only one of its key."""
    sizes = frame_of(key).value_counts()
    rows, most_rows = int(sizes.sum()), int(sizes.max())
    if (repeats := rows - len(sizes)) < _FEWEST_REPEATS:
        return None

    def suffice(some: Sequence[Column]) -> bool:
        return rows - distinct([*key, *some]) <= _UNEXPLAINED_SHARE * repeats

    values = {column: distinct([column]) for column in columns}
    few = [c for c in columns if 1 < values[c] <= min(most_rows, len(sizes))][:_MOST_CANDIDATES]
    # Of columns that say the same, the user will know a name, and not a hash.
    few.sort(key=lambda column: (column.ending != "name", column.ending in vocabulary.ID_ENDINGS))
    sets = (some for size in range(1, 5) for some in combinations(few, size))
    crossed = (some for some in sets if math.prod(values[c] for c in some) <= 2 * most_rows)
    return next((some[0] for some in crossed if suffice(some)), None) if suffice(few) else None
