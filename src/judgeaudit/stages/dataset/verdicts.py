"""Tables of recorded verdicts and of human votes, checked against the answers."""

import json
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from judgeaudit.core.cells import BASELINE
from judgeaudit.core.credentials import without_keys
from judgeaudit.core.errors import InputError, suggest
from judgeaudit.core.lexicon import Lexicon
from judgeaudit.core.statuses import FAILURES, Status
from judgeaudit.core.tasks import Task, read_number
from judgeaudit.stages.dataset.answers import OR_LAST, filled_names, origins, refuse_duplicates
from judgeaudit.stages.dataset.remedies import as_repeat_or_judge
from judgeaudit.stages.dataset.reruns import last_votes
from judgeaudit.stages.dataset.verdict_words import read_verdicts
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.judges import SCORES, RecordedJudge
from judgeaudit.tables.layouts import SHOWN, among
from judgeaudit.tables.user_table import Table, if_missing

_ONE_OR_NUMBERED = (
    f"Remove one, or number a judge's repeated verdicts in a repeat column. {OR_LAST}"
)


def expected_columns(config: StudyConfig) -> list[str]:
    systems = ["first", "second"] if config.task.compares_pairs else ["system"]
    return ["item", *systems, "verdict", "reply"]


def checked_votes(
    table: Table,
    words: dict[str, str],
    config: StudyConfig,
    answers: pd.DataFrame,
    notes: list[str] | None = None,
) -> pd.DataFrame:
    """With `notes`, a later vote replaces an earlier one."""
    table.require("verdict")
    shown = trials_shown(table, config, answers)
    votes = shown.assign(
        rater=table.names("rater"),
        answer=_quoted(table, shown, config),
        value=read_verdicts(table, config.task, words),
        draw_check=table.names("draw_check").str.casefold(),
        **origins(table),
    )
    votes = votes[votes["value"].notna()]
    if votes.empty:
        raise InputError(f"{table.shown} holds no votes: its verdicts are all empty.")
    # A vote holds for both orders, so each pair is stored one way round.
    swapped = (votes["second"] != "") & (votes["second"] < votes["first"])
    votes = votes.assign(
        first=votes["first"].mask(swapped, votes["second"]),
        second=votes["second"].mask(swapped, votes["first"]),
        value=votes["value"].mask(swapped, 0 - votes["value"]),
    )
    votes = votes if notes is None else last_votes(table, votes, notes)
    by_name = votes.loc[votes["rater"] != "", [*SHOWN, "rater"]]
    remedy = f"A rater has one vote on an answer or a pair. Remove one. {OR_LAST}"
    refuse_duplicates(table, by_name, remedy)
    return votes


def _quoted(table: Table, shown: pd.DataFrame, config: StudyConfig) -> pd.Series:
    """What each vote was cast on, to compare with answers that are yet to be written."""
    if not (config.task.compares_pairs and config.generate):
        return table.text("answer")
    sides = (zip(shown[s], table.text(f"{s}_answer"), strict=True) for s in ("first", "second"))
    texts = ({s: text for s, text in pair if text} for pair in zip(*sides, strict=True))
    return pd.Series([json.dumps(own) if own else "" for own in texts], shown.index, "str")


def checked_verdicts(
    table: Table,
    name: str,
    words: dict[str, str],
    config: StudyConfig,
    answers: pd.DataFrame,
    remedy: str = "",
) -> pd.DataFrame:
    """`remedy` is for repeated rows, where their cause is known."""
    judge, task = config.judges_of(RecordedJudge)[name], config.task_of(name)
    if judge.scale and judge.score_columns and "score" in table:
        table = Table(table.cells.assign(verdict=table.text("score")), table.shown)
    if "verdict" not in table and (
        (judge.score_columns and not judge.scale) or "reply" not in table
    ):
        table = _decided_by_scores(table, judge, config.task)
    rows = trials_shown(table, config, answers).assign(
        probe=table.names("probe").str.casefold().replace("", BASELINE),
        repeat=_numbers(table, "repeat", "a whole number from 0", _is_count).fillna(0).astype(int),
    )
    refuse_duplicates(
        table,
        rows.assign(probe=rows["probe"].replace(BASELINE, "")),
        remedy or _ONE_OR_NUMBERED,
        partial(as_repeat_or_judge, judge) if judge.path else None,
    )
    rows = _separate_repeats(table, rows)
    column = next(iter(judge.names_of("verdict")), "") if judge.path else ""
    value = read_verdicts(table, task, words, judge.values, column=column)
    reply = table.text("reply")
    undecided = np.where(reply != "", Status.UNREAD, Status.UNPARSED)
    status = pd.Series(np.where(value.notna(), Status.OK, undecided), rows.index)
    stated = table.names("status").str.casefold()
    failed = has_failed(table)
    return rows.assign(
        status=status.mask(failed, stated),
        value=value.mask(failed),
        reply=reply,
        order_unknown=(table.text("_order_unknown") != "") | bool(judge.order_unknown),
        probabilities=_probabilities(table, value, task, judge.probability_of),
        cost=judge.price.call if judge.price else np.nan,
        **origins(table),
    )


def without_keys_in_errors(table: Table) -> Table:
    """A failed call's reply is no judge's words, and can quote the key that it was sent with."""
    failed = table.names("status").str.casefold() == Status.ERROR
    if "reply" not in table or not failed.any():
        return table
    # By position, since stacked rows share their number.
    rows = zip(table.text("reply"), failed, strict=True)
    replies = [without_keys(reply) if is_error else reply for reply, is_error in rows]
    return Table(table.cells.assign(reply=pd.array(replies, "str")), table.shown)


def _decided_by_scores(table: Table, judge: RecordedJudge, task: Task) -> Table:
    """As a reward model decides: the answer with the higher score wins."""
    if not (task.compares_pairs and any(column in table for column in SCORES)):
        table.require("verdict")
    table.require(*SCORES)
    first, second = (_scores(table, column) for column in SCORES)
    outcomes = [first > second, first < second, first == second]
    verdict = np.select(outcomes, ["first", "second", judge.equal_scores or "tie"], "")
    shown = "Scores: " + table.text(SCORES[0]) + " against " + table.text(SCORES[1])
    reply = table.text("reply").mask(table.text("reply") == "", shown)
    status = table.text("status").mask((verdict == "") & ~has_failed(table), Status.UNPARSED)
    return Table(table.cells.assign(verdict=verdict, reply=reply, status=status), table.shown)


def _scores(table: Table, column: str) -> pd.Series:
    cells = table.names(column)
    numbers = {cell: read_number(cell) for cell in cells.unique()}
    for cell, number in numbers.items():
        if number is None and cell.casefold() not in ("", "nan"):
            remedy = if_missing(cell) or " Leave it empty where there is none."
            problem = f"{column} {cell[:80]!r} is not a number.{remedy}"
            raise table.error((cells == cell).idxmax(), problem)
    return cells.map(numbers).astype(float)


def has_failed(table: Table) -> pd.Series:
    return table.names("status").str.casefold().isin(FAILURES)


def _probabilities(table: Table, value: pd.Series, task: Task, of: str) -> pd.Series:
    """The `probability` column as a distribution."""
    given = _numbers(table, "probability", "between 0 and 1", lambda p: 0 <= p <= 1)
    if task.is_numeric or given.isna().all():
        return table.text("")
    verdicts = task.verdicts
    named = np.nan if of == "verdict" else task.read(of)
    if named is None:
        raise InputError(f"probability_of: {of!r} is no {task} verdict.")
    about = value if of == "verdict" else pd.Series(named, value.index)
    unlikely = given < 1 / len(verdicts) - 1e-9
    if of == "verdict" and (unlikely & value.notna()).any():
        raise table.error(
            (unlikely & value.notna()).idxmax(),
            "the probability is too low to be that of the row's own verdict. If the column always "
            f"refers to one verdict, name it, as in probability_of: {next(iter(verdicts))}.",
        )

    def spread(verdict: float, chance: float) -> str:
        if np.isnan(verdict + chance):
            return ""
        return json.dumps(sorted(task.spread(verdict, chance).items()))

    return pd.Series(list(map(spread, about.tolist(), given.tolist())), value.index)


def _is_count(number: float) -> bool:
    return 0 <= number < 2**31 and number.is_integer()


def _separate_repeats(table: Table, rows: pd.DataFrame) -> pd.DataFrame:
    """A trial's lowest repeat is its baseline, and the others are the `repeat` probe."""
    if not rows["repeat"].any() and not (rows["probe"] == "repeat").any():
        return rows
    plain = rows["probe"] == BASELINE
    lowest = rows["repeat"].where(plain).groupby([rows[c] for c in SHOWN]).transform("min")
    rows = rows.assign(
        probe=rows["probe"].mask(plain & (rows["repeat"] > lowest), "repeat"),
        repeat=rows["repeat"].mask(plain & (rows["repeat"] == lowest), 0),
    )
    refuse_duplicates(table, rows, "Give each repeat its own number.")
    return rows


def trials_shown(table: Table, config: StudyConfig, answers: pd.DataFrame) -> pd.DataFrame:
    items = filled_names(table, "item")
    _refuse_unknown(table, "item", items, answers["item"].unique().tolist())
    if config.task.compares_pairs:
        first, second = (_systems(table, c, items, answers) for c in ("first", "second"))
        if (first == second).any():
            raise table.error((first == second).idxmax(), "first and second are the same system.")
    else:
        first, second = _systems(table, "system", items, answers), table.text("")
    shown = {"item": items, "first": first, "second": second}
    return pd.DataFrame({**shown, "criterion": _criteria(table, config)})


def _systems(table: Table, column: str, items: pd.Series, answers: pd.DataFrame) -> pd.Series:
    unnamed = column == "system" and (table.names(column) == "").all()
    if unnamed and answers["item"].is_unique:
        return items.map(answers.set_index("item")["system"])
    systems = filled_names(table, column)
    known = pd.MultiIndex.from_frame(answers[["item", "system"]])
    unknown = known.get_indexer(pd.MultiIndex.from_arrays([items, systems])) < 0
    if unknown.any():
        place = int(unknown.argmax())
        item, system = items.iloc[place], systems.iloc[place]
        raise table.error(
            items.index[place],
            f"item {item!r} has no answer from the system {system!r}. "
            + suggest(system, answers.loc[answers["item"] == item, "system"]),
        )
    return systems


def _criteria(table: Table, config: StudyConfig) -> pd.Series:
    given = table.names("criterion")
    if (given == "").all() and len(config.criteria) < 2:
        return given + next(iter(config.criteria), "")
    if not config.criteria:
        problem = "it has a criterion, so list the study's criteria: too."
        raise table.error((given != "").idxmax(), problem)
    given = filled_names(table, "criterion")
    listed = Lexicon(str.casefold, {name: name for name in config.criteria})
    given = given.map({name: listed.get(name, name) for name in given.unique()})
    _refuse_unknown(table, "criterion", given, list(config.criteria))
    return given


def _refuse_unknown(table: Table, column: str, names: pd.Series, known: list[str]) -> None:
    unknown = pd.Series(~among(names, known), names.index)
    if unknown.any():
        name = names[unknown].iloc[0]
        number = read_number(name)
        twin = next((k for k in known if number is not None and read_number(k) == number), None)
        hint = f"Did you mean {twin!r}? Ids are text, and a spreadsheet may have changed one."
        remedy = hint if twin else suggest(name, known)
        raise table.error(unknown.idxmax(), f"unknown {column} {name!r}. {remedy}")


def _numbers(table: Table, column: str, wanted: str, valid: Callable[[float], bool]) -> pd.Series:
    cells = table.names(column)
    numbers = {"": np.nan}
    for cell in filter(None, cells.unique()):
        # Neither a count nor a probability has thousands, so a comma is a decimal mark.
        number = read_number(cell.removesuffix("%").replace(",", "."))
        if number is not None and cell.endswith("%"):
            number /= 100
        if number is None or not valid(number):
            problem = f"{column} {cell!r} is not {wanted}.{if_missing(cell)}"
            raise table.error((cells == cell).idxmax(), problem)
        numbers[cell] = number
    return cells.map(numbers).astype(float)
