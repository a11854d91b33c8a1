"""Reads the study's reader and files. Both go through the same checks."""

import inspect
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from judgeaudit.core.errors import InputError, listed, suggest, with_warnings
from judgeaudit.core.statuses import Status
from judgeaudit.stages.dataset import layouts
from judgeaudit.stages.dataset.alignment import misplaced_rows, numbering_of
from judgeaudit.stages.dataset.answers import (
    OR_LAST,
    filled_names,
    read_answers,
    read_items,
    refuse_duplicates,
)
from judgeaudit.stages.dataset.chats import refuse_media
from judgeaudit.stages.dataset.doubts import (
    QUOTES,
    copied_votes,
    escaped_line_breaks,
    marks_taken_for_text,
    other_answers,
    pooled_judges,
    repeated_questions,
    systems_named_like_places,
    unclear_raters,
)
from judgeaudit.stages.dataset.fallbacks import fallback_verdicts
from judgeaudit.stages.dataset.model import ABSENT, Dataset, Row, Source
from judgeaudit.stages.dataset.quotes import later_quotes
from judgeaudit.stages.dataset.readers import read_with, reader_named
from judgeaudit.stages.dataset.readers.graders import use_parts
from judgeaudit.stages.dataset.reruns import last_rows
from judgeaudit.stages.dataset.sample import sample_items, without_hidden
from judgeaudit.stages.dataset.verdict_words import unturned_booleans
from judgeaudit.stages.dataset.verdicts import (
    checked_verdicts,
    checked_votes,
    expected_columns,
    trials_shown,
    without_keys_in_errors,
)
from judgeaudit.study import plugins
from judgeaudit.study.base import LISTS_OF_TEXTS, OF_ANSWERS, TableFile
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.expressions import root_fields
from judgeaudit.study.judges import RecordedJudge
from judgeaudit.study.load import Study
from judgeaudit.tables.formats import as_text
from judgeaudit.tables.layouts import among, as_table
from judgeaudit.tables.reading import read_files
from judgeaudit.tables.user_table import Table, column_name

_TEXTS = ("question", "answer")
_OR_APART = "If they are from two runs of one system, give each run a study of its own."


class DatasetTables(NamedTuple):
    items: pd.DataFrame
    given: pd.DataFrame
    answer_ids: pd.DataFrame
    reader_rows: pd.DataFrame


class RecordedTables(NamedTuple):
    replies: pd.DataFrame
    quotes: pd.DataFrame


def build_dataset(
    study: Study, downloads: Sequence[Source] = ()
) -> tuple[DatasetTables, list[str]]:
    """The tables, and notes for the report. Files are checked whole, and then cut to the sample."""
    dataset = _call_reader(study, downloads)
    items, given = _items_and_answers(study, dataset)
    sample = as_table("items", sample_items(items, study.config.sample))
    dataset.notes += repeated_questions(study.config, sample)
    chosen = without_hidden(study.config, sample, dataset.notes)
    unknown, parts = "" if dataset.has_order else "1", {**dataset.verdicts, "": dataset.labels}
    brought = []
    for judge, rows_of_judge in parts.items():
        table = Table(_as_text(rows_of_judge, "").cells, f"{judge}'s verdicts")
        table = last_rows(table, dataset.notes) if judge and dataset.appends_reruns else table
        brought.append(without_keys_in_errors(table).cells.assign(judge=judge))
    rows = pd.concat(brought)
    rows = rows.assign(position=rows.index, _order_unknown=unknown).reset_index(drop=True)
    rows = rows.rename(columns={"repeat": "_repeat"})
    ids = as_table("answer_ids", _with_generated(study, items, given))
    given = _sampled("given", given, chosen)
    tables = DatasetTables(chosen, given, ids, as_table("reader_rows", rows))
    return tables, dataset.notes


def read_labels(
    study: Study, dataset: DatasetTables, notes: list[str] | None = None
) -> pd.DataFrame:
    config, answers, votes = study.config, dataset.answer_ids, []
    notes = [] if notes is None else notes
    if spec := config.labels:
        table = _verdict_file(study, spec, spec.path, notes, "code")
        table = layouts.unblinded(table, answers, config.each_criterion, config.task.compares_pairs)
        table = layouts.long_verdicts(table)
        table = last_rows(table, notes, "the labels") if spec.repeated else table
        each = layouts.one_vote_per_row(table)
        votes.append(
            checked_votes(each, spec.values, config, answers, notes if spec.repeated else None)
        )
        if any(column in table for column in QUOTES) and not study.shares_answers_file(spec):
            notes += other_answers(table, trials_shown(table, config, answers), dataset.given)
        notes += misplaced_rows(study, table, spec, dataset.items, answers["item"])
        notes += systems_named_like_places(each, spec.values)
        notes += unturned_booleans(each, config.task, spec.values)
        notes += marks_taken_for_text(table, spec, "rater")
        notes += [*unclear_raters(votes[0], spec.path), *copied_votes(votes[0], spec.path)]
    if brought := _from_reader(dataset, "", "labels"):
        words = config.reader.values if config.reader else {}
        each = layouts.one_vote_per_row(brought)
        votes.append(checked_votes(each, words, config, answers))
        notes += unturned_booleans(each, config.task, words)
    return _sampled("labels", pd.concat(votes), dataset.items) if votes else as_table("labels")


def read_recorded(
    study: Study,
    name: str,
    dataset: DatasetTables,
    notes: list[str] | None = None,
    dataset_notes: Sequence[str] = (),
) -> RecordedTables:
    config, judge = study.config, study.config.judges_of(RecordedJudge)[name]
    table = _from_reader(dataset, name, f"verdicts of {name}")
    words, notes = config.reader.values if config.reader else {}, [] if notes is None else notes
    if judge.path:
        table = _verdict_file(study, judge, judge.path, notes)
        table, words = without_keys_in_errors(layouts.long_verdicts(table)), {}
    elif table and judge.columns == {"verdict": []} and "_order_unknown" not in table:
        table = _replies_alone(table)
    elif unread := [
        key for key in ("records", "columns", "stack", "missing") if getattr(judge, key)
    ]:
        notes.append(
            f"Warning: {name} has no path, so it is read without its {listed(unread)}. "
            "Give it the path of a file to map that."
        )
    if table is None:
        problem = (
            f"{study.path.name}: judges.{name}: it has no path, and the dataset has no judge of "
            f"that name. {suggest(name, filter(None, dataset.reader_rows['judge'].unique()))}"
        )
        raise InputError(with_warnings(problem, dataset_notes))
    if remedy := use_parts(table):
        notes.append(f"Warning: {name} stands for several graders. {remedy}")
    # A joined table has its verdict on each rater's row.
    table = last_rows(table, notes, f"the judge {name}", also=()) if judge.repeated else table
    rows = checked_verdicts(table, name, words, config, dataset.answer_ids, remedy)
    notes += pooled_judges(table, name, judge, study.verdict_columns())
    notes += unturned_booleans(table, config.task_of(name), words, judge.values)
    if judge.probability_of != "verdict" and "probability" not in table:
        notes.append(
            f"Warning: judges.{name}.probability_of has no effect. Name the column that holds the "
            "probabilities, as in columns: {probability: NAME}."
        )
    if judge.path:
        notes += misplaced_rows(study, table, judge, dataset.items, dataset.answer_ids["item"])
        notes += systems_named_like_places(table, judge.values)
        notes += marks_taken_for_text(table, judge, "probe")
        notes += escaped_line_breaks(table, "reply")
        notes += fallback_verdicts(table, name, judge)
    quotes = as_table("quotes")
    if judge.path and not study.shares_answers_file(judge):
        notes += other_answers(table, rows, dataset.given)
        quotes = _sampled("quotes", later_quotes(table, rows, _generated(config)), dataset.items)
    return RecordedTables(_sampled("recorded", rows, dataset.items), quotes)


def _verdict_file(
    study: Study, spec: TableFile | RecordedJudge, path: str, notes: list[str], *more: str
) -> Table:
    expected, numbering = [*expected_columns(study.config), *more], numbering_of(study, spec)
    return read_files(study.files(path), path, spec, expected, notes, numbered_as=numbering)


def _sampled(table: str, rows: pd.DataFrame, items: pd.DataFrame) -> pd.DataFrame:
    return as_table(table, rows[among(rows["item"], items["item"])])


def _call_reader(study: Study, downloads: Sequence[Source]) -> Dataset:
    spec = study.config.reader
    if spec is None:
        return Dataset()
    reader = reader_named(spec.reader, study)
    sources = [Source(study.file(path), path) for path in study.dataset_files()] or list(downloads)
    try:
        inspect.signature(reader).bind(sources, **spec.options)
    except TypeError as error:
        raise InputError(f"{study.path.name}: dataset.options: the reader {error}.") from error
    if not sources and not plugins.is_import_path(spec.reader):
        raise InputError(f"{study.path.name}: dataset: the reader {spec.reader} needs its files.")
    dataset = read_with(reader, sources, spec.options, spec.reader)
    if not dataset.has_texts and study.config.judges_every_answer:
        raise InputError(
            f"{study.path.name}: only recorded judges can do without the questions and answers. "
            "Add the files that hold them to dataset.files."
        )
    return dataset


def _as_text(rows: list[Row], what: str) -> Table:
    hidden = {"source": "_source", "row": "_row"}
    cells = [{hidden.get(key, key): as_text(value) for key, value in row.items()} for row in rows]
    frame = pd.DataFrame(cells, index=range(1, len(cells) + 1), dtype="str").fillna("")
    return Table(frame, f"the dataset reader's {what}")


def _brought_answers(dataset: Dataset) -> Table:
    """Each judge's results can hold a copy of an answer."""
    table = _as_text(dataset.answers, "answers")
    cells = table.cells.drop_duplicates(table.cells.columns.difference(["_source", "_row"]))
    return Table(cells, table.shown)


def _from_reader(dataset: DatasetTables, judge: str, what: str) -> Table | None:
    if not (own := dataset.reader_rows["judge"] == judge).any():
        return None
    rows = dataset.reader_rows[own].set_index("position").rename(columns={"_repeat": "repeat"})
    given = [column for column in rows if column == "verdict" or (rows[column] != "").any()]
    return Table(rows[given], f"the dataset reader's {what}")


def _replies_alone(table: Table) -> Table:
    """A reply that the tool could not parse gets another reading too. A failed call does not."""
    status = table.text("status").replace(Status.UNPARSED, "")
    return Table(table.cells.assign(verdict="", status=status), table.shown)


def _is_replaced(column: str, spec: TableFile) -> bool:
    ours = column_name(column)
    read = (part for name in spec.names_of(ours) for part in (name, *root_fields(name)))
    return ours in (*OF_ANSWERS, *LISTS_OF_TEXTS) and ours not in map(column_name, read)


def _items_and_answers(study: Study, dataset: Dataset) -> tuple[list[Row], pd.DataFrame]:
    config = study.config

    def checked(table: Table) -> Table:
        if config.calls_models:
            refuse_media(table)
        return table

    tables = [checked(_brought_answers(dataset))] if dataset.answers else []
    if spec := config.answers:
        expected = ["item", "question", "answer", "system", "first_answer", "messages"]
        table = read_files(study.files(spec.path), spec.path, spec, expected, dataset.notes)
        dataset.notes += marks_taken_for_text(table, spec, "group", *LISTS_OF_TEXTS)
        dataset.notes += escaped_line_breaks(table, "question", *QUOTES)
        absent = {text: ABSENT for text in _TEXTS if not spec.names_of(text)}
        table = checked(Table(table.cells.assign(**absent), table.shown))
        notes = dataset.notes if spec.repeated else None
        # Where labels are read from the file's `category`, ours may be read from another column.
        hidden = [name for name in study.verdict_columns() if not _is_replaced(name, spec)]
        tables.append(layouts.long_answers(table, hidden, notes))
    if not tables and not config.generate:
        raise InputError(f"{study.path.name}: the dataset has no answers. Add answers or generate.")
    if spec := config.questions:
        questions = read_files(
            study.files(spec.path), spec.path, spec, ["item", "question"], dataset.notes
        )
        dataset.notes += marks_taken_for_text(questions, spec, "group", *LISTS_OF_TEXTS)
        dataset.notes += escaped_line_breaks(questions, "question")
        questions = layouts.with_ids(questions)
        questions = (
            last_rows(questions, dataset.notes, "the questions") if spec.repeated else questions
        )
        ids = filled_names(questions, "item").to_frame()
        refuse_duplicates(questions, ids, "Remove one of them.")
        checked(questions)
    elif dataset.items or not tables:
        questions = checked(_as_text(dataset.items, "items"))
    else:
        questions = tables[0]
    items = read_items(questions)
    if not tables:
        return items, pd.DataFrame({"item": [], "system": []}, dtype="str")
    remedies = [_OR_APART] * bool(dataset.answers) + [OR_LAST] * bool(config.answers)
    answers = pd.concat([read_answers(t, items, r) for t, r in zip(tables, remedies, strict=True)])
    refuse_duplicates(tables[-1], answers[["item", "system"]], "The dataset has that answer too.")
    if config.answers:
        asked = pd.DataFrame(items, columns=["item", "question"])
        dataset.notes += misplaced_rows(study, tables[-1], config.answers, asked, asked["item"])
    return items, answers


def _generated(config: StudyConfig) -> list[str]:
    return [system for writer in config.generate for system in config.generated_systems(writer)]


def _with_generated(study: Study, items: list[Row], given: pd.DataFrame) -> pd.DataFrame:
    """The item and system of every answer, given or still to be written."""
    systems = _generated(study.config)
    for system, uses in Counter([*systems, *given["system"].unique()]).items():
        if uses > 1:
            raise InputError(f"{study.path.name}: generate: two systems are named {system!r}.")
    pairs = [(item["item"], system) for item in items for system in systems]
    generated = pd.DataFrame(pairs, columns=["item", "system"], dtype="str")
    return pd.concat([given[["item", "system"]], generated])
