"""Where one name of a tool's stands for several graders, each of them is a judge too."""

from collections import Counter

from judgeaudit.core.errors import listed
from judgeaudit.stages.dataset.model import Dataset, Row
from judgeaudit.tables.user_table import Table

_PART = "_part"
"""On the rows of a judge that mixes graders, the judge that has only that row's grader."""
_UNNAMED = "an unnamed grader"


def split_by_grader(dataset: Dataset) -> None:
    """Rows have a `grader`, and a hash of its `settings`, where the files tell them.

    The mixed judge stays, since released studies name it.
    """
    for judge, rows in list(dataset.verdicts.items()):
        graders = {(row["grader"], row.get("settings")) for row in rows if row.get("grader")}
        if len(graders) < 2:
            continue
        namesakes = Counter(grader for grader, _ in graders)
        dataset.verdicts[judge] = []
        for row in rows:
            grader = row.get("grader") or _UNNAMED
            part = f"{judge} by {grader}"
            part += f" (settings {row.get('settings')})" * (namesakes[grader] > 1)
            dataset.verdicts[judge].append(row | {_PART: part})
            dataset.verdicts.setdefault(part, []).append(row)


def parts_of(rows: list[Row]) -> set[str]:
    return {row[_PART] for row in rows if _PART in row}


def use_parts(table: Table) -> str:
    """What to do about a judge that mixes graders, if this is one."""
    if _PART not in table:
        return ""
    parts = sorted(table.text(_PART).unique())
    return f"To audit each grader, name the judges {listed(map(repr, parts))} in its place."
