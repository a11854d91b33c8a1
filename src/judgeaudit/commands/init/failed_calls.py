"""Which columns tell where a judge's call failed, so that it gave no verdict there."""

from judgeaudit.commands.init.choices import Choices, Doubt, Flag, Keys, UnsettledError
from judgeaudit.commands.init.columns import Column
from judgeaudit.commands.init.graders import Graders
from judgeaudit.commands.init.texts import Roles
from judgeaudit.stages.dataset.fallbacks import Failures, is_ours, may_be_about, status_from
from judgeaudit.tables import vocabulary as v


def drop_flags_of_failure(graders: Graders, roles: Roles) -> None:
    """Beside judge_score, judge_failed is no second judge."""
    for flag in [
        g for g in graders.judges if g.column not in roles.verdicts and not g.column.entry
    ]:
        if not (failures := flag.column.failures):
            continue
        owner = {*v.parts_of(flag.column.title)} - {*v.FLAGS_OF_FAILURE, *v.FLAGS_OF_SUCCESS}
        owner -= {*v.OF_CALLS}
        others = (g.column for g in graders.judges if g is not flag)
        for verdicts in (column for column in others if owner <= {*v.parts_of(column.title)}):
            if failures.fallback(verdicts.cells) or not failures.given_by(verdicts.cells):
                graders.drop(flag, f"it tells where {verdicts.name} failed")
                break


def status_keys(
    verdicts: Column, said: list[Column], graders: Graders, roles: Roles, choices: Choices
) -> tuple[Keys, list[Column]]:
    """The judge's `columns` that take its fallbacks away, and the columns that tell of them.

    `said` are those that the user gave as its status.
    """
    found = {column: column.failures for column in said if column.failures}
    found |= _in_own_entry(verdicts, roles)
    # A run reads a column of this name by itself.
    by_name = (
        c for c in roles.columns if c.name == "status" and not choices.names("ignore", c.name)
    )
    stating = [c for c in said if c not in found] + [
        c for c in by_name if any(map(is_ours, c.filled))
    ]
    counted = verdicts.cells
    for failures in found.values():
        counted = counted.mask(failures.rows, "")
    for column in stating:
        counted = counted.mask(column.cells.map(is_ours), "")
    keys: Keys = {}
    is_own = may_be_about(verdicts.title, (column.title for column in roles.columns))
    for column in roles.free + roles["reply"]:
        if column.entry != verdicts.entry or any(column is g.column for g in graders.found):
            continue
        if not (column.failures and is_own(column.title)):
            continue
        if not (fallback := column.failures.fallback(counted)):
            continue
        if not choices.names("ignore", column.name):
            raise UnsettledError(_are_those_verdicts(verdicts, fallback, column, column.failures))
        keys |= {} if column.is_path else {column.name: None}
    if found or (stating and roles.statuses):
        keys["status"] = status_from(list(found.values()), [column.path for column in stating])
    return keys, [*found, *stating]


def judges_told_of(status: Column, graders: Graders, roles: Roles) -> list[Column]:
    """A column that the user names is each judge's, unless its name or its rows are another's."""
    names = [column.title for column in roles.columns]
    judges = [grader.column for grader in graders.judges]
    named = [c for c in judges if may_be_about(c.title, names)(status.title)] or judges
    failures = status.failures
    alike = [c for c in named if failures and len(failures.given_by(c.cells)) < 2]
    return alike or named


def _in_own_entry(verdicts: Column, roles: Roles) -> dict[Column, Failures]:
    """There is no doubt whose these are."""
    beside = (c for c in roles.free if verdicts.entry and c.entry == verdicts.entry)
    errors = (c for c in beside if c.failure_signs and not set(c.numbers) - {0, 1})
    return {c: Failures.matching(c.path, c.cells, [c.failure_signs]) for c in errors}


def _are_those_verdicts(
    verdicts: Column, fallback: str, column: Column, failures: Failures
) -> Doubt:
    question = (
        f"{verdicts.name} is {fallback} wherever {column.name} tells of a failure, as in "
        f"{failures.example}. Are those verdicts?"
    )
    answers = {
        "no, they are missing": [Flag("column", f"status={column.name}")],
        "yes": [Flag("ignore", column.name)],
    }
    return Doubt(question, answers)
