"""Reads the study's reader and files. Both go through the same checks."""

import inspect
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pandas as pd

from judgeaudit import plugins
from judgeaudit.dataset import layouts
from judgeaudit.dataset.answers import filled_names, read_answers, read_items, refuse_duplicates
from judgeaudit.dataset.model import Dataset, Source
from judgeaudit.dataset.readers import READERS, read_with
from judgeaudit.dataset.sample import sample_items
from judgeaudit.dataset.verdicts import expected_columns, read_labels, read_recorded
from judgeaudit.errors import InputError, suggest
from judgeaudit.fetch.downloads import downloads_of
from judgeaudit.fetch.stage import fetch
from judgeaudit.files.formats import as_text
from judgeaudit.files.table import Table, column_name, read_file
from judgeaudit.study.judges import RecordedJudge
from judgeaudit.study.load import Study
from judgeaudit.tables import write_parts, write_table
from judgeaudit.workflow.workspace import Workspace


def run(study: Study, work: Workspace) -> None:
    config = study.config
    dataset = _call_reader(study, work)
    work.notes += dataset.notes
    items, given = _items_and_answers(study, dataset)
    answers = _with_generated(study, items, given)
    labels = []
    if config.labels:
        path = config.labels.path
        table = read_file(
            study.file(path), path, config.labels, [*expected_columns(config), "code"]
        )
        table = layouts.unblinded(table, answers, list(config.criteria), config.task == "pairwise")
        table = layouts.long_verdicts(table)
        labels.append(read_labels(table, config.labels.values, config, answers))
    if dataset.labels:
        labels.append(read_labels(_as_table(dataset.labels, "labels"), {}, config, answers))
    # Files are checked whole, and only then cut down to the sample.
    chosen = sample_items(items, config.sample)
    ids = [item["item"] for item in chosen]

    def sampled(rows: pd.DataFrame) -> pd.DataFrame:
        return rows[rows["item"].isin(ids)]

    write_table(work, "items", chosen)
    write_table(work, "given", sampled(given))
    write_table(work, "labels", sampled(pd.concat(labels)) if labels else [])
    write_parts(work, "recorded", map(sampled, _recorded(study, dataset, answers)))


def _call_reader(study: Study, work: Workspace) -> Dataset:
    spec = study.config.reader
    if spec is None:
        return Dataset()
    if plugins.is_import_path(spec.reader):
        reader = plugins.load(spec.reader, study.folder)
    elif spec.reader in READERS:
        reader = READERS[spec.reader]
    else:
        raise InputError(
            f"{study.path.name}: dataset: unknown reader {spec.reader!r}. "
            + suggest(spec.reader, READERS)
        )
    sources = [Source(fetch(pinned, work.cache), pinned.url) for pinned in downloads_of(study)]
    sources += [Source(study.file(path), path) for path in study.dataset_files()]
    try:
        inspect.signature(reader).bind(sources, **spec.options)
    except TypeError as error:
        raise InputError(f"{study.path.name}: dataset.options: the reader {error}.") from error
    if not sources and spec.reader in READERS:
        raise InputError(f"{study.path.name}: dataset: the reader {spec.reader} needs its files.")
    dataset = read_with(reader, sources, spec.options, spec.reader)
    if not dataset.has_texts and study.config.judges_every_answer:
        raise InputError(
            f"{study.path.name}: only recorded judges can do without the questions and answers. "
            "Add the files that hold them to dataset.files."
        )
    return dataset


def _as_table(rows: list[dict[str, Any]], what: str) -> Table:
    hidden = {"source": "_source", "row": "_row"}
    cells = [{hidden.get(key, key): as_text(value) for key, value in row.items()} for row in rows]
    frame = pd.DataFrame(cells, index=range(1, len(cells) + 1), dtype="str").fillna("")
    return Table(frame, f"the dataset reader's {what}")


def _items_and_answers(study: Study, dataset: Dataset) -> tuple[list[dict[str, Any]], pd.DataFrame]:
    config = study.config
    tables = [_as_table(dataset.answers, "answers")] if dataset.answers else []
    if spec := config.answers:
        expected = ["item", "question", "answer", "system"]
        table = read_file(study.file(spec.path), spec.path, spec, [*expected, "first_answer"])
        tables.append(layouts.long_answers(table, _verdict_columns(study, spec.path)))
    if not tables and not config.generate:
        raise InputError(f"{study.path.name}: the dataset has no answers. Add answers or generate.")
    if spec := config.questions:
        questions = read_file(study.file(spec.path), spec.path, spec, ["item", "question"])
        ids = filled_names(questions, "item").to_frame()
        refuse_duplicates(questions, ids, "Remove one of them.")
    elif dataset.items or not tables:
        questions = _as_table(dataset.items, "items")
    else:
        questions = tables[0]
    items = read_items(questions)
    if not tables:
        return items, pd.DataFrame({"item": [], "system": []}, dtype="str")
    answers = pd.concat([read_answers(table, items) for table in tables])
    refuse_duplicates(tables[-1], answers[["item", "system"]], "The dataset has that answer too.")
    return items, answers


def _verdict_columns(study: Study, path: str) -> set[str]:
    """The columns of the answers' own file that labels or verdicts are read from."""
    config = study.config
    readers = [config.labels, *config.judges_of(RecordedJudge).values()]
    return {
        column_name(name)
        for spec in filter(None, readers)
        if spec.path and study.file(spec.path) == study.file(path)
        for ours in layouts.ABOUT_VERDICTS
        for name in spec.columns.get(ours, [ours])
    }


def _with_generated(study: Study, items: list[dict[str, Any]], given: pd.DataFrame) -> pd.DataFrame:
    """The item and system of every answer, given or still to be written."""
    config = study.config
    systems = [system for writer in config.generate for system in config.generated_systems(writer)]
    for system, uses in Counter([*systems, *given["system"].unique()]).items():
        if uses > 1:
            raise InputError(f"{study.path.name}: generate: two systems are named {system!r}.")
    pairs = [(item["item"], system) for item in items for system in systems]
    generated = pd.DataFrame(pairs, columns=["item", "system"], dtype="str")
    return pd.concat([given[["item", "system"]], generated])


def _recorded(study: Study, dataset: Dataset, answers: pd.DataFrame) -> Iterator[pd.DataFrame]:
    config = study.config
    for name, judge in sorted(config.judges_of(RecordedJudge).items()):
        if judge.path:
            table = read_file(study.file(judge.path), judge.path, judge, expected_columns(config))
            table = layouts.long_verdicts(table)
        elif name in dataset.verdicts:
            table = _as_table(dataset.verdicts[name], f"verdicts of {name}")
        else:
            raise InputError(
                f"{study.path.name}: judges.{name}: it has no path, and the dataset has no judge "
                f"of that name. {suggest(name, dataset.verdicts)}"
            )
        yield read_recorded(table, judge, config, answers).assign(judge=name)
