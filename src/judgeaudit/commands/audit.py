"""A study's stages, one after another and in memory."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from judgeaudit.calls.caller import Caller
from judgeaudit.core.errors import InputError, suggest
from judgeaudit.core.tasks import TASKS
from judgeaudit.metrics.stage import MetricTables, compute_metrics
from judgeaudit.stages.combine.stage import combine_verdicts
from judgeaudit.stages.dataset.model import ABSENT
from judgeaudit.stages.dataset.quotes import check_quotes
from judgeaudit.stages.dataset.stage import build_dataset, read_labels, read_recorded
from judgeaudit.stages.generate import generate_answers
from judgeaudit.stages.judge.stage import TrialSet, collect_replies
from judgeaudit.stages.parse import parse_replies
from judgeaudit.stages.perturb.stage import list_trials
from judgeaudit.study.base import LISTS_OF_TEXTS
from judgeaudit.study.judges import DERIVED, RecordedJudge
from judgeaudit.study.load import Study, study_from
from judgeaudit.tables.layouts import StudyTables
from judgeaudit.tables.reading import cells_of, with_its_index
from judgeaudit.tables.user_table import column_name

FRAME = "the frame"
_NEED_A_FOLDER = (
    "answers",
    "questions",
    "dataset",
    "downloads",
    "generate",
    "probes",
    "archives",
    "published",
    "gate",
    "extends",
    "only",
)
_OF_THE_FRAME: tuple[str, ...] = ("repeated", "missing")
_OF_A_JUDGE = ("verdict", "reply", "probability", "status")
Columns = str | Sequence[str]
Judges = Columns | Mapping[str, str | Mapping[str, Any]]


class Audited(NamedTuple):
    tables: StudyTables
    replies: dict[str, pd.DataFrame]
    measured: MetricTables
    notes: list[str]


def through_stages(study: Study, caller: Caller) -> Audited:
    config = study.config
    dataset, notes = build_dataset(study)
    labels, recorded = read_labels(study, dataset, notes), config.judges_of(RecordedJudge)
    replies, quotes = {}, {}
    for name in recorded:
        replies[name], quotes[name] = read_recorded(study, name, dataset, notes)
    answers = generate_answers(study, dataset.items, dataset.given, caller)
    planned = list_trials(study, dataset.items, answers, caller)
    asked, parsed = TrialSet(dataset.items, answers, planned), {}
    for name, judge in config.judges.items():
        if not isinstance(judge, DERIVED):
            if name not in recorded:
                replies[name] = collect_replies(study, name, asked, caller)
            parsed[name], advice = parse_replies(config, name, replies[name], planned)
            notes += advice
    notes += check_quotes(quotes, dataset.items, answers, planned)
    combined = combine_verdicts(config, dataset.items, labels, planned, parsed)
    tables = StudyTables(dataset.items, answers, labels, *combined)
    measured, remarks = compute_metrics(study, tables)
    return Audited(tables, replies, measured, list(dict.fromkeys(notes + caller.notes + remarks)))


def study_of_frame(
    frame: pd.DataFrame,
    judges: Judges,
    labels: Columns | None,
    keys: dict[str, Any],
    *,
    columns: Mapping[str, str],
    values: Mapping[Any, Any],
) -> Study:
    """The study that would read the frame, were it a file."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"audit takes a pandas DataFrame, and not a {type(frame).__name__}.")
    for key in (key for key in _NEED_A_FOLDER if key in keys):
        raise InputError(f"audit: {key} needs a study file, and judgeaudit.run.")
    task = TASKS.get(str(keys["task"]).strip().casefold())
    frame = _with_lists(with_its_index(frame), columns)
    known = {column_name(str(name)) for name in (*frame.columns, *columns)}
    frame = _with_what_it_lacks(frame, known, bool(task and task.compares_pairs))

    options = {key: keys.pop(key) for key in _OF_THE_FRAME if key in keys}

    # It may be any judge's, so it is not applied, but its failures are warned of.
    status = columns.get("status", "status")
    in_view = {"frame_status": status} if status and "status" in known else {}

    def table(**more: Any) -> dict[str, Any]:
        return {"path": FRAME, "columns": {**columns, **more}, **options}

    def judge(name: str, given: Any) -> dict[str, Any]:
        own: dict[str, Any] = dict(given) if isinstance(given, Mapping) else {"column": given}
        if own.setdefault("kind", "recorded") != "recorded":
            return own
        role = "reply" if "parser" in own or "reply" in own else "verdict"
        column = _names(own.pop("reply", None) or own.pop("column", name), frame, "judges")
        if role == "verdict" and "scale" not in own:
            own.setdefault("values", values)
        # No other column may pass for its verdict, reply or probability.
        unread = dict.fromkeys(_OF_A_JUDGE) | in_view
        return own | table(**unread | own.get("columns", {}) | {role: column})

    if not isinstance(judges, Mapping):
        judges = {name: name for name in _names(judges, frame, "judges")}
    document = keys | {"answers": table(), "judges": {n: judge(n, j) for n, j in judges.items()}}
    if labels is not None:
        document["labels"] = table(verdict=_names(labels, frame, "labels")) | {"values": values}
    study = study_from(document, Path("audit"), "audit")
    for name in study.config.called_judges:
        raise InputError(f"audit: judges.{name}: a judge that is called needs a study file.")
    study.hold(FRAME, cells_of(frame, FRAME))
    return study


def _names(given: Any, frame: pd.DataFrame, argument: str) -> list[str]:
    """Of one column, or of several."""
    names = list(map(str, given if pd.api.types.is_list_like(given) else [given]))
    for name in (name for name in names if name not in frame):
        if isinstance(given, pd.Series | np.ndarray) and len(given) == len(frame):
            raise InputError(
                f"audit: {argument} takes the names of the frame's columns, and not their values. "
                "Add those to the frame, as in frame.assign(NAME=…)."
            )
        if argument == "judges":  # A label may also be at a path into a column.
            hint = suggest(name, map(str, frame.columns))
            raise InputError(f"audit: judges: the frame has no column {name!r}. {hint}")
    return names


def _with_lists(frame: pd.DataFrame, columns: Mapping[str, str]) -> pd.DataFrame:
    """A tuple of references or passages is a list of them. Elsewhere it may be an id."""
    named = {column_name(ours): theirs for ours, theirs in columns.items()}
    given = pd.Series([named.get(ours, ours) for ours in LISTS_OF_TEXTS]).explode()
    wanted = set(map(column_name, map(str, given)))
    lists = [name for name in frame.columns if column_name(name) in wanted]
    frame[lists] = frame[lists].map(lambda cell: [*cell] if type(cell) is tuple else cell)
    return frame


def _with_what_it_lacks(frame: pd.DataFrame, known: set[str], pairs: bool) -> pd.DataFrame:
    """Each row is its own item unless a column says otherwise, and no text is needed."""
    texts = ["question", *(["first_answer", "second_answer"] if pairs else ["answer"])]
    lacking: dict[str, Any] = {} if "messages" in known else dict.fromkeys(texts, ABSENT)
    ids = [str(label).strip() for label in frame.index]
    lacking["item"] = ids if len(set(ids)) == len(ids) else list(map(str, range(len(frame))))
    return frame.assign(**{name: value for name, value in lacking.items() if name not in known})
