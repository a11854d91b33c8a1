"""Which column says what an item is. Its values decide, since a question may be asked twice."""

from judgeaudit.commands.init.choices import Choices, Doubt, Flag, UnsettledError
from judgeaudit.commands.init.columns import Column, determines, distinct, frame_of
from judgeaudit.commands.init.long_form import ask_what_rows_differ_in
from judgeaudit.commands.init.texts import PAIR, WHO_GRADES_WHAT, WHO_SAYS, WHOSE, Roles
from judgeaudit.core import limits
from judgeaudit.tables import vocabulary
from judgeaudit.tables.paths import ROW_NUMBER


def _is_id(column: Column) -> bool:
    named = column.last_name in vocabulary.IDS or column.ending in ("", *vocabulary.ID_ENDINGS)
    return named and not column.is_text


def _candidates(roles: Roles) -> list[list[Column]]:
    order = {name: place for place, name in enumerate(vocabulary.IDS)}
    ids = sorted(filter(_is_id, roles.free), key=lambda c: order.get(c.last_name, len(order)))
    ids = [column for column in ids if (column.cells.str.strip() != "").all()]
    turn = [column for column in roles.free if column.name == "turn"]
    within = [[c] for c in (*roles["category"], *roles["repeat"]) if (c.cells != "").all()]
    alone = [[column, *turn] for column in ids]
    return [*alone, *([*key, *more] for key in alone[:3] for more in within)]


def _holds_one_text(key: list[Column], roles: Roles) -> bool:
    """Whether an item has one question, and one answer from each system."""
    sides = (("answer", "system"), ("messages", "system"), *zip(PAIR, WHOSE[1:], strict=True))
    texts = [(c, roles[whose]) for ours, whose in sides for c in roles[ours]]
    texts += [(c, []) for c in (*roles["question"], *roles.systems.values())]
    return all(determines([*key, *whose], column) for column, whose in texts)


def _is_unique(key: list[Column], roles: Roles) -> bool:
    return distinct([*key, *roles.of(*WHOSE, *WHO_SAYS)]) == len(key[0].cells)


def settle_item(roles: Roles, choices: Choices, shown: str) -> None:
    """The item is empty where each row is one. A role that contradicts it is dropped."""
    if "item" not in choices.columns:
        roles.found["item"] = _item(roles, choices, shown)
    item, asked = roles["item"], roles["question"]
    key = [*item, *roles.of(*WHOSE, *WHO_GRADES_WHAT)]
    if "repeat" not in choices.columns and (not item or distinct(key) == len(key[0].cells)):
        roles.found.pop("repeat", None)
    for ours in {"category", "group", "reference"} - set(choices.columns):
        if any(not _suits_an_item(ours, column, item) for column in roles[ours]):
            del roles.found[ours]
    # Answers to one question are alike, so they are resampled together.
    if asked and "group" not in roles.found:
        items = distinct(item) if item else len(asked[0].cells)
        if items / 20 < len(asked[0].filled) < items and len(asked[0].filled) > 1:
            roles.found["group"] = asked


def _suits_an_item(ours: str, column: Column, item: list[Column]) -> bool:
    few = len(column.filled) <= min(limits.SLICES, max(len(column.cells) // 2, 10))
    in_one_case = len({cell.casefold() for cell in column.filled}) == len(column.filled)
    return (not item or determines(item, column)) and (ours != "category" or (few and in_one_case))


def _item(roles: Roles, choices: Choices, shown: str) -> list[Column]:
    ids = _candidates(roles)
    asked = [column for column in roles["question"] if (column.cells.str.strip() != "").all()]
    in_long_form = any(len(c.filled) > 1 for c in roles.of(*WHO_GRADES_WHAT))
    texts = [c for c in roles.of("answer", "messages", *PAIR) if (c.cells != "").all()]
    # A whole passage would make a poor id, where the row's number does as well.
    if (
        asked
        and len(asked[0].filled) == len(asked[0].cells)
        and max(map(len, asked[0].filled)) > 200
    ):
        asked = []
    by_text = [asked, asked + texts * in_long_form]
    keys = [key for key in (*ids, *filter(None, by_text)) if _holds_one_text(key, roles)]
    alike = [*keys, asked + texts] if texts else keys
    if alike:
        ask_what_rows_differ_in(min(alike, key=distinct), roles, choices, shown)
    if valid := [key for key in keys if _is_unique(key, roles)]:
        # The coarsest, so that several systems' answers to a question are one item.
        return min(valid, key=distinct)
    # A constant or a run's id is shared by many questions, and is no item's.
    repeated = [k for k in ids if distinct(k) > 1 and all(determines(k, q) for q in asked)]
    if choices.last("repeated") and (repeated or asked):
        return (repeated or [asked])[0]
    copies = asked and texts and _holds_one_text(asked, roles)
    if not repeated and not copies:
        return []
    key = (repeated or [asked])[0]
    again = key[0].cells[frame_of(key).duplicated()].iloc[0]
    answers = {
        "a later row replaces an earlier one": [Flag("repeated", "last")],
        "each row is an item of its own": [Flag("column", f"item={ROW_NUMBER}")],
        "a column names the system": [Flag("column", "system=…")],
    }
    if _holds_one_text(key, roles):
        answers["each row is one more person's vote"] = [
            Flag("column", f"item={c.name}") for c in key
        ]
    question = f"{shown} has several rows for one {key[0].name}, such as {again[:60]!r}. Why?"
    raise UnsettledError(Doubt(question, answers))
