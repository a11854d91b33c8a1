"""Sheets for judging elsewhere: trials for someone's own pipeline, and a sample for raters."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from judgeaudit.audit.forecast import scratch_workspace
from judgeaudit.errors import InputError
from judgeaudit.files.escape import write_csv
from judgeaudit.files.formats import as_text
from judgeaudit.judge.material import load_material
from judgeaudit.judge.scene import scene_of
from judgeaudit.study.judges import LexicalJudge
from judgeaudit.study.load import Study
from judgeaudit.study.probes import NEED_A_PROMPT
from judgeaudit.tables import read_table, records
from judgeaudit.workflow.job import run_in_process
from judgeaudit.workflow.workspace import Workspace

Row = dict[str, Any]


def _shown_trials(
    study: Study, work: Workspace, offline: bool, probed: bool
) -> list[tuple[Row, Row]]:
    """Each trial with its scene. The files of verdicts and labels need not exist yet."""
    probes = [probe for probe in study.config.probes if probed and probe.kind not in NEED_A_PROMPT]
    anyone = {"any": LexicalJudge(kind="lexical", metric="longer")}
    config = study.config.model_copy(update={"judges": anyone, "labels": None, "probes": probes})
    with scratch_workspace(work) as scratch:
        scratch.offline = offline
        run_in_process(replace(study, config=config), scratch, until="perturb")
        material = load_material(scratch)
        trials = filter(material.has_answers, records(read_table(scratch, "trials")))
        return [(trial, scene_of(trial, material, config)) for trial in trials]


def _texts(scene: Row, pair: bool) -> Row:
    answers = (
        {"first_answer": scene["first"], "second_answer": scene["second"]}
        if pair
        else {"answer": scene["answer"]}
    )
    hidden = ("messages", "question", "criterion", "category", "first", "second", "answer")
    return {
        "question": scene["question"],
        **{k: v for k, v in scene.items() if k not in hidden},
        **answers,
    }


def trial_rows(study: Study, work: Workspace, offline: bool) -> list[Row]:
    rows = []
    for trial, scene in _shown_trials(study, work, offline, probed=True):
        pair = bool(trial["second"])
        systems = {s: trial[s] for s in ("first", "second")} if pair else {"system": trial["first"]}
        key = {
            "item": trial["item"],
            **systems,
            **{c: trial[c] for c in ("criterion", "probe", "repeat")},
        }
        rows.append(
            key | {c: v for c, v in _texts(scene, pair).items() if c not in key} | {"verdict": ""}
        )
    return rows


def write_sheet(path: Path, rows: list[Row]) -> None:
    if path.exists():
        raise InputError(f"{path} exists, and may hold verdicts. Move it, or choose another name.")
    columns = [
        c
        for c in dict.fromkeys(c for row in rows for c in row)
        if c == "verdict" or any(row.get(c) not in (None, "", []) for row in rows)
    ]
    if path.suffix == ".jsonl":
        lines = (
            json.dumps({c: row.get(c, "") for c in columns}, ensure_ascii=False) for row in rows
        )
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    elif path.suffix == ".csv":
        cells = ({c: as_text(row.get(c)) for c in columns} for row in rows)
        write_csv(path, columns, cells, "utf-8-sig")
    else:
        raise InputError(f"{path}: the name must end in .jsonl or .csv.")
