"""One number's lineage."""

import json
import re
from typing import Any

import numpy as np

from judgeaudit.audit import item as one_item
from judgeaudit.audit.listing import Listing
from judgeaudit.audit.run_record import RunRecord
from judgeaudit.audit.summary import summarise, workings_of
from judgeaudit.errors import InputError, suggest
from judgeaudit.report.results import Row
from judgeaudit.store.calls import CallStore
from judgeaudit.study.load import Study
from judgeaudit.tables import read_table
from judgeaudit.tasks import BASELINE, OVERALL
from judgeaudit.workflow.stages import RULES
from judgeaudit.workflow.workspace import Workspace

_CANDIDATES_SHOWN = 25


def find_cell(cells: dict[str, Row], wanted: str) -> Row:
    """By its id, or by enough of it. Whole parts beat fragments, and overall a category."""
    if wanted in cells:
        return cells[wanted]
    words = [word for word in re.split(r"[/@\s]+", wanted.casefold()) if word]
    parts = {name: re.split(r"[/@\s]+", name.casefold()) for name in cells}
    found = [name for name in cells if not _lacks(parts[name], words)]
    usual = [name for name in found if not _lacks([*words, OVERALL], parts[name])]
    found = usual or found or [name for name in cells if all(w in name.casefold() for w in words)]
    if len(found) == 1:
        return cells[found[0]]
    if not found:
        raise InputError(f"No cell matches {wanted!r}. {suggest(wanted, cells)}")
    found.sort(key=lambda name: (OVERALL not in name, cells[name]["probe"] != BASELINE))
    listed = "\n  ".join(found[:_CANDIDATES_SHOWN]) + "\n  …" * (len(found) > _CANDIDATES_SHOWN)
    raise InputError(f"{len(found):,} cells match {wanted!r}. Choose one:\n  {listed}")


def _lacks(have: list[str], need: list[str]) -> bool:
    return any(need.count(word) > have.count(word) for word in need)


def explain(
    study: Study, work: Workspace, wanted: str, item: str | None = None, complete: bool = True
) -> dict[str, Any]:
    """Without `complete` or `item`, the long lists of evidence are left off."""
    record = RunRecord.of(study, work)
    cell = find_cell(record.results.cells, wanted)
    found = summarise(record, cell) | {"chain": _chain(record.results.manifest)}
    found["sources"] = _sources(record, cell)
    if item is not None:
        return found | _one_item(record, cell, item)
    return found | (Listing(record).behind(*workings_of(record, cell)) if complete else {})


def _sources(record: RunRecord, cell: Row) -> list[str]:
    """The files that the cell's recorded verdicts come from."""
    workings, piece = workings_of(record, cell)
    selection = workings.selection
    judges = list(selection.voters or [selection.judge])
    replies = read_table(record.work, "replies", ["trial", "source"], judge=judges)
    inside = replies["trial"].isin(selection.trial[np.isin(selection.item, piece.items)])
    return sorted(filter(None, replies.loc[inside, "source"].unique()))


def _chain(manifest: dict[str, Any]) -> dict[str, Any]:
    stages = [
        {
            "stage": name,
            "rule": RULES.get(name, name),
            "code": stage["code"],
            "settings": stage["settings"],
            "inputs": {path: manifest["inputs"][path] for path in stage["inputs"]},
            "tables": {table: manifest["tables"][table] for table in stage["tables"]},
        }
        for name, stage in reversed(manifest["stages"].items())
        if name not in ("report", "compare")
    ]
    return {"versions": manifest["versions"], "stages": stages}


def _one_item(record: RunRecord, cell: Row, item: str) -> dict[str, Any]:
    workings, piece = workings_of(record, cell)
    evidence, config = workings.selection.evidence, record.study.config
    ids = evidence.items["item"].to_numpy()
    involved = [ids[place] for place in piece.items if workings.counts[place].any()]
    if item not in involved:
        raise InputError(
            f"{cell['cell']} has no evidence from an item {item!r}. {suggest(item, involved)}"
        )
    listing = Listing(record, [item])
    found = listing.behind(workings, piece)
    with CallStore.of(record.study, record.work.cache) as store:
        for key in ("verdicts", "compared_with", "parents"):
            found[key] = [one_item.with_calls(row, config, store) for row in found[key]]
        writers = list(config.generate.values())
        found["answers"] = [
            answer
            | {
                "calls": [
                    one_item.call_row(k, store, writers)
                    for k in json.loads(answer["calls"] or "[]")
                ]
            }
            for answer in listing.material.answers.values()
        ]
    if cell["metric"].startswith("tov"):
        found |= one_item.nearest_ranking(found["verdicts"])
    alone = workings.metric.reduction(workings.selection)(workings.tally[list(ids).index(item)])
    return found | {"item": item, "item_value": float(alone)}
