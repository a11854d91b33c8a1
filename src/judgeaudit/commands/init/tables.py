"""A study of a table, and an account of what became of each column."""

import pandas as pd

from judgeaudit.commands.init import scales
from judgeaudit.commands.init.choices import (
    BLANK,
    Choices,
    Doubt,
    Flag,
    Keys,
    Proposal,
    Reading,
    UnsettledError,
)
from judgeaudit.commands.init.columns import Column
from judgeaudit.commands.init.graders import BOOKKEEPING, CONSTANT, Grader, Graders
from judgeaudit.commands.init.items import settle_item
from judgeaudit.commands.init.owners import graders_of
from judgeaudit.commands.init.texts import PAIR, Roles, roles_of
from judgeaudit.commands.init.verdict_files import VerdictFiles
from judgeaudit.core.errors import listed
from judgeaudit.core.tasks import Task
from judgeaudit.stages.dataset.layouts import SIDES
from judgeaudit.stages.dataset.model import ABSENT
from judgeaudit.study.base import OF_ANSWERS
from judgeaudit.study.expressions import literal
from judgeaudit.tables import vocabulary
from judgeaudit.tables.nested import nested

_IN_ANSWERS = (*OF_ANSWERS, "context", "messages", *PAIR, *SIDES)
_OF_WINNERS = (*vocabulary.OF_LABELS, *vocabulary.OF_SCORES, *vocabulary.OF_OUTCOMES, "better")


def from_table(columns: list[Column], file: Keys, choices: Choices) -> Proposal:
    roles, shown, proposal = roles_of(columns, choices), file["path"], Proposal()
    in_pairs = _compares_pairs(roles, choices)
    settle_item(roles, choices, shown)
    graders = graders_of(roles, choices, shown, in_pairs)
    if [column.name for column in roles[PAIR[0]]] == ["chosen"] and not graders.people:
        always = Column(literal("first"), columns[0].cells.str[:0] + "first", is_path=True)
        graders.found.append(Grader(always, by_people=True, stated=True))
    task = scales.settle_task(graders, choices, in_pairs)
    if doubt := _unclear_answers(roles, graders, task, choices, shown):
        raise UnsettledError(doubt)
    files = VerdictFiles(roles, graders, task, choices, proposal)
    labels, judges = files.labels_and_judges(file)
    judges |= _baselines(roles, task)
    if not (judges or labels):
        judges["mini"] = {"kind": "openai", "model": "gpt-5.4-mini", "temperature": 0}
        warning = "No verdicts were recognised, so the judge is a live one, which costs money."
        proposal.remarks.append(warning)
    in_rows = [name for column in roles["criterion"] for name in column.filled]
    criteria = in_rows or list(dict.fromkeys(g.criterion for g in graders.found if g.criterion))
    parts = {
        "criteria": criteria,
        "answers": file | _answers(roles, graders, task),
        "labels": labels,
    }
    proposal.keys = scales.task_keys(task, choices) | {k: v for k, v in parts.items() if v}
    proposal.keys["judges"] = judges
    proposal.remarks += scales.remarks_on(graders, task, choices)
    _account(roles, graders, files.uses, proposal)
    return proposal


def _compares_pairs(roles: Roles, choices: Choices) -> bool:
    """Two columns of answers are a pair, unless each has its own scores and none names a winner."""
    systems = {*roles.systems, *roles.paired_systems}
    grades = {word for word, meant in choices.values.items() if meant in vocabulary.PASS_WORDS}
    names_winners = any(
        word in systems or vocabulary.pair_word(word)
        for column in roles.free
        if column.may_be_verdicts and column.mentions((*_OF_WINNERS, *vocabulary.OF_JUDGES))
        for word in column.words - {"right"} - grades
    )
    if roles[PAIR[0]]:
        sides = {roles[ours][0].plain_name.split("_")[-1]: ours for ours in PAIR}
        scores = (c for c in roles.free if c.numbers and c.mentions(vocabulary.OF_SCORES))
        scored = {side for c in scores for side in sides if side in c.plain_name.split("_")}
        if names_winners or len(scored) < 2 or roles["first"]:
            return True
        roles.systems = {side: roles.found.pop(ours)[0] for side, ours in sides.items()}
    has_one_answer = roles["answer"] or roles["messages"]
    # Without the texts, answer1_id and answer2_id still show that a verdict is about two.
    names = {c.name for c in roles.columns if c.mentions(("answer", "response", "model", "system"))}
    twins = any(name.replace("1", "2") in names for name in names if "1" in name)
    return (
        (names_winners or (twins and not roles.systems))
        and not has_one_answer
        and len(roles.systems) != 1
    )


def _unclear_answers(
    roles: Roles, graders: Graders, task: Task, choices: Choices, shown: str
) -> Doubt | None:
    if not roles.has_answers and not graders.found:
        names = ", ".join(column.name for column in roles.columns[:30])
        question = f"{shown}: cannot tell which column is the answer, of {names}."
        return Doubt(question, {"this one": [Flag("column", f"answer={BLANK}")]})
    if task.compares_pairs and len(roles.systems) > 2:
        each = [column.name for column in roles.systems.values()]
        question = f"A verdict is about two answers, and {shown} has {', '.join(each)}."
        return Doubt(question, {f"leave out {name}": [Flag("ignore", name)] for name in each})
    for column in roles.free if task.compares_pairs and PAIR[0] not in choices.columns else ():
        varies = 1 < len(column.words) < 5 and not choices.names("ignore", column.name)
        if varies and column.mentions(vocabulary.OF_ORDERS):
            as_shown = [Flag("column", f"{ours}={BLANK}") for ours in PAIR]
            answers = {
                "verdicts are about the columns as they stand": [Flag("ignore", column.name)],
                "these columns or paths give what was shown first and second": as_shown,
            }
            return Doubt(f"{column.name} suggests that some pairs were exchanged. Which?", answers)
    for grader in graders.found if roles.systems and not task.compares_pairs else ():
        if not grader.system:
            answers = {c.name: [Flag("column", f"answer={c.name}")] for c in roles.systems.values()}
            answers["none"] = [Flag("ignore", grader.column.name)]
            return Doubt(f"Which answers does {grader.column.name} grade?", answers)
    return None


def _baselines(roles: Roles, task: Task) -> Keys:
    """Free judges, which show how much of the others' agreement a plain rule gets too."""
    has_references = any((column.cells.str.strip() != "").all() for column in roles["reference"])
    if roles.has_answers and task.compares_pairs:
        return {"longer-wins": {"kind": "lexical", "metric": "longer"}}
    if roles.has_answers and task.is_pass_fail and has_references:
        return {"exact-match": {"kind": "lexical", "metric": "exact_match"}}
    return {}


def _answers(roles: Roles, graders: Graders, task: Task) -> Keys:
    columns = roles.mapping(_IN_ANSWERS, _IN_ANSWERS)
    in_chats = roles["messages"] or any(column.holds_chats for column in roles[PAIR[0]])
    columns |= {} if roles["question"] or in_chats else {"question": None}
    for asked in (column for column in roles["question"] if (column.cells.str.strip() == "").any()):
        if (asked.cells.groupby(_item_keys(roles)).agg("".join).str.strip() == "").any():
            columns["question"] = f"match({asked.path}, '.*\\S.*') || {literal(ABSENT)}"
    columns |= {} if roles.has_answers else {"answer": None}
    # What was said about an answer must not reach a judge or a rater.
    said = [column for column in roles.free if vocabulary.is_a_reply(column.title)]
    said += [column for column, why in graders.unused.items() if why != BOOKKEEPING]
    columns |= {c.name: None for c in said if not c.is_path and c.name not in columns}
    stack = [{"system": literal(name), "answer": c.name} for name, c in roles.systems.items()]
    if task.compares_pairs and not roles.has_answers:
        named = roles.unnamed_sides() or {side: columns.pop(side, side) for side in SIDES}
        stack = [{"system": name} for name in named.values()]
    return {key: value for key, value in (("columns", columns), ("stack", stack)) if value}


def _item_keys(roles: Roles) -> list[pd.Series]:
    return [column.cells for column in roles["item"]] or [roles.columns[0].cells.index.to_series()]


def _account(
    roles: Roles, graders: Graders, uses: dict[Column, list[str]], proposal: Proposal
) -> None:
    for ours, columns in roles.found.items():
        for column in columns if ours != "verdict" else ():
            uses[column].append("the judge's name" if ours == "judge" else ours.replace("_", " "))
    for name, column in roles.systems.items():
        uses[column].append(f"the answers of {name}")
    if not roles["item"]:
        proposal.readings.append(Reading("(the row's number)", "item", "1"))
    free = roles.free
    for column in roles.columns:
        if taken := ", ".join(dict.fromkeys(uses[column])):
            proposal.readings.append(Reading(column.name, taken, column.example))
        elif column in free and not roles.is_parent(column):
            why = graders.unused.get(column) or _why_unused(column)
            proposal.readings.append(Reading(column.name, why, column.example, used=False))
            proposal.remarks += _scores_inside(column)
    proposal.remarks += (remark for c in roles["answer"] for remark in _answers_inside(c))
    if not roles.has_answers:
        proposal.remarks.append(
            "No column was taken for the answer, so only recorded judges can run. To name one, "
            "give --column answer=NAME."
        )


def _answers_inside(column: Column) -> list[str]:
    lists = (nested(cell) or [] for cell in column.filled)
    kinds = {type(entries[0]) if entries[1:] else None for entries in lists}
    start = f"{column.name} is a list, which is judged as one answer. If each entry is an answer,"
    if kinds == {dict} and not column.holds_chats:
        return [f"{start} give it a row of its own, {_by_records(column)}."]
    if kinds != {str}:
        return []
    stack = [
        {"system": literal(f"sample {n + 1}"), "answer": f"{column.path}[{n}]"} for n in (0, 1)
    ]
    return [f"{start} give it a row of its own under answers, as in stack: {stack}."]


def _by_records(column: Column) -> str:
    return f"with records: {column.path} and columns such as item: parent.id"


def _scores_inside(column: Column) -> list[str]:
    keys = [key for key in column.entry_keys if vocabulary.mentions(key, vocabulary.OF_VALUES)]
    if not keys:
        return []
    return [
        f"{column.name} is a list with {listed(keys)} in it. If those are verdicts, give each "
        f"entry a row of its own, {_by_records(column)}."
    ]


def _why_unused(column: Column) -> str:
    if not column.filled:
        return "empty"
    if column.lists_objects:
        return "a list"
    return CONSTANT if column.is_constant else "no use is known"
