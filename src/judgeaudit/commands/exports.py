"""Sheets for judging elsewhere: trials for someone's own pipeline, and a sample for raters."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from judgeaudit.core.errors import InputError, count
from judgeaudit.core.hashing import seed_from
from judgeaudit.prompting.variables import variables_of
from judgeaudit.stages.dataset.layouts import blind_code
from judgeaudit.stages.dataset.model import Row
from judgeaudit.study.base import LISTS_OF_TEXTS
from judgeaudit.study.judges import LexicalJudge, RecordedJudge
from judgeaudit.study.load import Study
from judgeaudit.study.probes import NEED_A_PROMPT
from judgeaudit.tables.escape import write_csv
from judgeaudit.tables.formats import as_text
from judgeaudit.tables.records import Corpus, Trial, Variables
from judgeaudit.tables.sheets import may_be_converted, write_workbook
from judgeaudit.workflow.jobs import scratch_run
from judgeaudit.workflow.workspace import Workspace

SheetKey = tuple[str, ...]
_ANSWERS = ("answer", "first_answer", "second_answer")
_FOR_RATERS = ("question", "context", "reference", "rubric", *_ANSWERS)


def _shown_trials(
    study: Study, work: Workspace, offline: bool, probed: bool
) -> list[tuple[Trial, Variables]]:
    """Each trial with its texts. The files of verdicts and labels need not exist yet."""
    probes = [probe for probe in study.config.probes if probed and probe.kind not in NEED_A_PROMPT]
    anyone = {"any": LexicalJudge(kind="lexical", metric="longer")}
    without = dict.fromkeys(("labels", "gate", "published"))
    config = study.config.model_copy(update={"judges": anyone, "probes": probes, **without})
    # What is read from the answers' own file stays, so that its columns are still kept from view.
    for name, judge in study.config.judges_of(RecordedJudge).items():
        if study.shares_answers_file(judge):
            config.judges[name] = judge
    if study.shares_answers_file(study.config.labels):
        config.labels = study.config.labels
    with scratch_run(replace(study, config=config), work, offline) as run:
        run.caller.before_paying = lambda: None  # It would rehearse the judge that only stands in.
        run.until("perturb")
        corpus, trials = Corpus.of(run.read("items"), run.read("answers")), run.read("planned")
    return [(trial, variables_of(trial, corpus, config)) for trial in Trial.all_in(trials)]


def _texts(variables: Variables, pair: bool) -> Row:
    shown = {"first_answer": "first", "second_answer": "second"} if pair else {"answer": "answer"}
    hidden = ("messages", "question", "criterion", "category", "first", "second", "answer")
    texts = {name: value for name, value in variables.items() if name not in hidden}
    return {"question": variables["question"], **texts} | {
        c: variables[v] for c, v in shown.items()
    }


def trial_rows(study: Study, work: Workspace, offline: bool) -> list[Row]:
    rows = []
    for trial, variables in _shown_trials(study, work, offline, probed=True):
        pair = bool(trial.second)
        systems = (
            {"first": trial.first, "second": trial.second} if pair else {"system": trial.first}
        )
        key: Row = {"item": trial.item, **systems, "criterion": trial.criterion}
        key |= {"probe": trial.probe, "repeat": trial.repeat}
        texts = {c: v for c, v in _texts(variables, pair).items() if c not in key}
        rows.append(key | texts | {"verdict": ""})
    return rows


def sheet_key(trial: Trial) -> SheetKey:
    """The same for both orders of a pair."""
    return trial.item, trial.criterion, *sorted((trial.first, trial.second))


def label_rows(
    study: Study, work: Workspace, offline: bool, sample: int | dict[SheetKey, str]
) -> list[Row]:
    """Shuffled, with nothing that tells who wrote an answer.

    A number draws whole items. A mapping has the `draw_check` of each row that was drawn.
    """
    seed, shown = study.config.seed, _shown_trials(study, work, offline, probed=False)
    if isinstance(sample, int):
        ids = sorted({trial.item for trial, _ in shown}, key=partial(seed_from, seed, "raters"))
        chosen = set(ids[:sample])
        sample = {sheet_key(trial): "" for trial, _ in shown if trial.item in chosen}
    rows: dict[SheetKey, list[tuple[int, Row]]] = {}
    for trial, variables in shown:
        if (key := sheet_key(trial)) in sample:
            code, pair = blind_code(*trial.shown), bool(trial.second)
            texts = {c: v for c, v in _texts(variables, pair).items() if c in _FOR_RATERS}
            texts |= {c: "\n\n".join(texts[c]) for c in LISTS_OF_TEXTS}
            row = {"code": code, "draw_check": sample[key], "grade for": variables["criterion"]}
            row |= {**texts, "verdict": "", "rater": ""}
            rows.setdefault(key, []).append((seed_from(seed, code), row))
    # Of a pair's two orders one is drawn, so that neither system tends to come first.
    drawn = (min(orders, key=lambda entry: entry[0])[1] for orders in rows.values())
    return sorted(drawn, key=lambda row: seed_from(seed, "order", row["code"]))


def write_sheet(path: Path, rows: list[Row]) -> None:
    if path.exists():
        raise InputError(f"{path} exists, and may hold verdicts. Move it, or choose another name.")
    filled = {c for row in rows for c in row if row[c] not in (None, "", [])} | {"verdict", "rater"}
    columns = list(dict.fromkeys(c for row in rows for c in row if c in filled))
    cells = ({c: as_text(row.get(c)) for c in columns} for row in rows)
    if path.suffix.lower() == ".jsonl":
        lines = (json.dumps({c: r.get(c, "") for c in columns}, ensure_ascii=False) for r in rows)
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    elif path.suffix.lower() == ".csv":
        write_csv(path, columns, cells, "utf-8-sig")
    elif path.suffix.lower() == ".xlsx":
        write_workbook(path, columns, cells)
    else:
        raise InputError(f"{path}: the name must end in .jsonl, .csv or .xlsx.")


def conversion_warnings(path: Path, rows: list[Row]) -> Iterator[str]:
    texts = (as_text(row.get(column)) for row in rows for column in _FOR_RATERS)
    if path.suffix.lower() == ".csv" and (found := list(filter(may_be_converted, texts))):
        yield (
            f"Warning: a spreadsheet may show {count(len(found), 'text')} of this CSV, such as "
            f"{found[0]!r}, as another number or a date. To keep them as they are, export "
            f"{path.with_suffix('.xlsx')}."
        )
