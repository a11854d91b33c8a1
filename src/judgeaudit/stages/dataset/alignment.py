"""How a file's rows are matched to items by their order, and signs of a wrong match."""

from collections.abc import Iterator

import pandas as pd

from judgeaudit.core.errors import count
from judgeaudit.stages.dataset.doubts import quoting
from judgeaudit.stages.dataset.model import ABSENT
from judgeaudit.study.base import TableFile
from judgeaudit.study.judges import RecordedJudge
from judgeaudit.study.load import Study
from judgeaudit.tables.layouts import among
from judgeaudit.tables.paths import ROW_NUMBER
from judgeaudit.tables.user_table import Table, column_name

_BY_PLACE = (
    f"{ROW_NUMBER} counts only the rows that are not empty and that records keeps. Match by an "
    "id or by the question, as in columns: {item: question}."
)


def numbering_of(study: Study, spec: TableFile | RecordedJudge) -> list[str] | None:
    """Some of the answers' own rows, such as one judge's, keep the numbers that they have there."""
    answers = study.config.answers
    if answers and all(ROW_NUMBER in each.names_of("item") for each in (answers, spec)):
        return answers.records if study.shares_answers_file(spec) else None
    return None


def misplaced_rows(
    study: Study,
    table: Table,
    spec: TableFile | RecordedJudge,
    items: pd.DataFrame,
    every_id: pd.Series,
) -> Iterator[str]:
    """`items` are those in use, and `every_id` also has those that are not."""
    ids, by_place = table.names("item"), spec.names_of("item") == [ROW_NUMBER]
    answers = study.config.answers
    asked = study.config.questions or answers
    names = {"question", *map(column_name, asked.names_of("question") if asked else ())}
    is_confirmed = spec is not answers and bool(quoting(table))
    if answers and spec is not answers and study.shares_answers_file(spec):
        is_confirmed = "".join(spec.records).startswith("".join(answers.records))
    for column in sorted(name for name in names if name in table):
        questions = items[items["question"] != ABSENT].set_index("item")["question"]
        own, quoted = ids.map(questions), table.text(column).str.strip()
        # Any other text may be the judge's whole prompt, or a probe's edit.
        others = own.notna() & (quoted != own) & among(quoted, questions)
        if others.any():
            yield (
                f"Warning: {table.shown} gives an item the question of another in "
                f"{count(int(others.sum()), 'row')}, first in {table.where(others.idxmax())}. "
                f"Those rows may be about other items. {_BY_PLACE * by_place}"
            ).strip()
            return
        is_confirmed |= bool((quoted == own).any())
    if by_place and not is_confirmed:
        fewest = int(ids.groupby(table.text("_source")).nunique().min())
        if fewest < (all_items := every_id.nunique()):
            yield (
                f"Warning: {table.shown} is matched to {count(all_items, 'item')} by its order, "
                f"and has only {fewest:,}. Every row after a missing one would then be about "
                f"another item. {_BY_PLACE} Or add a column question, to show that they fit."
            )
