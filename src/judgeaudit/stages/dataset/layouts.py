"""Wide tables, made long: a pair per row, a column per system, a column per rater."""

import pandas as pd

from judgeaudit.core.errors import suggest
from judgeaudit.core.hashing import hash_value
from judgeaudit.stages.dataset.answers import filled_names
from judgeaudit.stages.dataset.chats import question_and_answer
from judgeaudit.stages.dataset.conversations import split_chats
from judgeaudit.stages.dataset.model import Row
from judgeaudit.stages.dataset.reruns import last_rows
from judgeaudit.study.base import ABOUT_VERDICTS
from judgeaudit.tables.formats import as_text
from judgeaudit.tables.nested import opened
from judgeaudit.tables.user_table import Table, column_name

SIDES = ("first", "second")
UNNAMED_PAIR = {side: f"{side} answer" for side in SIDES}


def _listed(table: Table, column: str) -> list[str]:
    """The columns of a `columns:` entry that names several."""
    return [name for name in map(str, table.cells) if name.startswith(f"{column}:")]


def with_ids(table: Table) -> Table:
    """Several columns may make up an item's id, and a pair may come without systems' names."""
    cells = table.cells
    if parts := _listed(table, "item"):
        ids = zip(*(filled_names(table, part) for part in parts), strict=True)
        cells = cells.drop(columns=parts).assign(item=list(map("-".join, ids)))
    if "first_answer" in table and not any(side in table for side in SIDES):
        cells = cells.assign(**UNNAMED_PAIR)
    return Table(cells, table.shown)


def _stacked(table: Table, listed: str, names: str) -> Table:
    columns = _listed(table, listed)
    rest = table.cells.drop(columns=columns)
    added: list[Row] = [{listed: table.text(c), names: c.partition(":")[2]} for c in columns]
    parts = [rest.assign(**more) for more in added]
    return Table(pd.concat(parts).sort_index(kind="stable"), table.shown) if parts else table


def long_answers(table: Table, verdict_columns: list[str], notes: list[str] | None = None) -> Table:
    """`verdict_columns` are those that labels or verdicts are read from, in this same file.

    With `notes`, an answer's last row holds.
    """
    table = _stacked(with_ids(table), "answer", "system")
    table = split_chats(table if notes is None else last_rows(table, notes, "the answers"))
    # They are no part of the answer, and must not reach a judge.
    hidden = [*map(column_name, verdict_columns), *ABOUT_VERDICTS]
    cells = table.cells.drop(columns=hidden, errors="ignore")
    if "first_answer" in table:
        table.require(*SIDES, "second_answer")
        rest = cells.drop(columns=[*SIDES, *(f"{side}_answer" for side in SIDES)])
        sides = [_one_side(table, rest, side) for side in SIDES]
        cells = pd.concat(sides).sort_index(kind="stable")
    elif not verdict_columns:
        return Table(cells, table.shown)
    # An answer stands again with each rival or rater. Other columns may differ between those rows.
    same = [column for column in ("item", "system", "question", "answer") if column in cells]
    return Table(cells.drop_duplicates(same or None), table.shown)


def _one_side(table: Table, rest: pd.DataFrame, side: str) -> pd.DataFrame:
    both = map(question_and_answer, table.text(f"{side}_answer"), table.text("question"))
    questions, answers = map(list, zip(*both, strict=True))
    return rest.assign(system=filled_names(table, side), question=questions, answer=answers)


def long_verdicts(table: Table) -> Table:
    return _stacked(with_ids(table), "verdict", "rater")


def one_vote_per_row(table: Table) -> Table:
    """A cell may hold a list of votes, or an object with each rater's."""
    found = {cell: opened(cell) for cell in table.text("verdict").unique()}
    if all(votes is None for votes in found.values()):
        return table
    places, raters, verdicts = [], [], []
    for place, (rater, cell) in enumerate(zip(table.text("rater"), table.text("verdict"))):  # noqa: B905
        votes = [cell] if found[cell] is None else found[cell]
        unnamed = ((rater * (len(votes) == 1), vote) for vote in votes)
        for name, vote in votes.items() if isinstance(votes, dict) else unnamed:
            places.append(place)
            raters.append(name)
            verdicts.append(as_text(vote))
    cells = table.cells.iloc[places].assign(rater=raters, verdict=verdicts)
    return Table(cells.astype("str"), table.shown)


def blind_code(item: str, first: str, second: str, criterion: str) -> str:
    """What stands for a trial on a raters' sheet. The letter keeps it from becoming a number."""
    return "t" + hash_value([item, first, second, criterion])[:12]


def unblinded(table: Table, answers: pd.DataFrame, criteria: list[str], pairs: bool) -> Table:
    """A raters' sheet, with the item and systems that each code stands for."""
    if "code" not in table or "item" in table:
        return table
    codes = filled_names(table, "code").str.casefold()
    wanted = set(codes)
    known: dict[str, tuple[str, str, str, str]] = {}
    for item, systems in answers.groupby("item")["system"]:
        for first in systems:
            for second in (other for other in systems if other != first) if pairs else [""]:
                trials = [(str(item), first, second, criterion) for criterion in criteria]
                known |= {code: t for t in trials if (code := blind_code(*t)) in wanted}
    for row, code in codes[~codes.isin(list(known))].head(1).items():
        hint = suggest(code, known)
        raise table.error(row, f"the code {code!r} stands for nothing in this study. {hint}")
    names = ["item", "first" if pairs else "system", "second", "criterion"]
    shown = pd.DataFrame([known[code] for code in codes], codes.index, names, dtype="str")
    return Table(table.cells.assign(**{name: shown[name] for name in names}), table.shown)
