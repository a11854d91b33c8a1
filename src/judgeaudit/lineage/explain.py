"""One number's lineage."""

import json
import re
from collections.abc import Collection

import numpy as np

from judgeaudit.calls.store.calls import CallStore
from judgeaudit.core.cells import BASELINE, OVERALL, Cell
from judgeaudit.core.errors import InputError, suggest
from judgeaudit.fingerprints.steps import RULES
from judgeaudit.lineage.documents import Lineage, Row
from judgeaudit.lineage.item import call_row, nearest_ranking, with_calls
from judgeaudit.lineage.listing import Listing
from judgeaudit.lineage.run_record import RunRecord
from judgeaudit.lineage.summary import computation_of, counted_items, summarise
from judgeaudit.results.contents import Manifest
from judgeaudit.study.judges import RecordedJudge
from judgeaudit.tables.layouts import TRIAL_KEY

_CANDIDATES_SHOWN = 25


def find_cell(cells: dict[str, Cell], wanted: str, criteria: Collection[str] = ()) -> Cell:
    """By its id, or by enough of it. Whole parts beat fragments, and overall a category."""
    if wanted in cells:
        return cells[wanted]
    words, parts = _words(wanted, criteria), {name: _words(name, criteria) for name in cells}
    found = [name for name in cells if not _lacks(parts[name], words)]
    implied = [*words, OVERALL, *_words(" ".join(criteria))]
    usual = [name for name in found if not _lacks(implied, parts[name])]
    typed = _words(wanted)
    found = usual or found or [name for name in cells if all(w in name.casefold() for w in typed)]
    if len(found) == 1:
        return cells[found[0]]
    if not found:
        raise InputError(f"No cell matches {wanted!r}. {suggest(wanted, cells)}")
    found.sort(key=lambda name: (OVERALL not in name, cells[name]["probe"] != BASELINE))
    listed = "\n  ".join(found[:_CANDIDATES_SHOWN]) + "\n  …" * (len(found) > _CANDIDATES_SHOWN)
    raise InputError(f"{len(found):,} cells match {wanted!r}. Choose one:\n  {listed}")


def _words(text: str, criteria: Collection[str] = ()) -> list[str]:
    """A colon parts a criterion from its slice, and is part of any other name."""
    text = text.casefold()
    for criterion in map(str.casefold, criteria):
        text = text.replace(f"{criterion}:", f"{criterion} ")
    return re.findall(r"[^/@\s]+", text)


def _lacks(have: list[str], need: list[str]) -> bool:
    return any(need.count(word) > have.count(word) for word in need)


def explain(
    record: RunRecord, wanted: str, item: str | None, complete: bool, store: CallStore | None
) -> Lineage:
    """Without `complete` or `item`, the long lists are left off. `store` has an item's calls."""
    cell = find_cell(record.results.cells, wanted, record.config.criteria)
    found: Lineage = {**summarise(record, cell)}
    found["chain"], found["sources"] = _chain(record.results.manifest), _sources(record, cell)
    computation, piece = computation_of(record, cell)
    found["counted"] = computation.metric.counted.name if computation.metric.counted else ""
    found["counted_items"] = counted_items(computation, piece)
    if item is not None:
        return _with_item(found, record, item, store)
    return {**found, **Listing(record).behind(computation, piece)} if complete else found


def _sources(record: RunRecord, cell: Cell) -> list[str]:
    """The files that the cell's recorded verdicts come from."""
    computation, piece = computation_of(record, cell)
    selection, sources = computation.selection, set[str]()
    inside = record.tables.trials.iloc[selection.trial[np.isin(selection.item, piece.items)]]
    for judge in record.config.judges_of(RecordedJudge):
        if judge in (selection.voters or [selection.judge]):
            sources.update(record.replies(judge).merge(inside, on=TRIAL_KEY)["source"].unique())
    return sorted(sources - {""})


def _chain(manifest: Manifest) -> Row:
    rules = {rule.stage: name for name, rule in reversed(RULES.items())}
    stages = [
        {
            "stage": name,
            "rule": rules[name],
            "code": stage["code"],
            "settings": stage["settings"],
            "inputs": {path: manifest["inputs"][path] for path in stage["inputs"]},
            "tables": {table: manifest["tables"][table] for table in stage["tables"]},
        }
        for name, stage in reversed(manifest["stages"].items())
        if name not in ("report", "compare")
    ]
    return {"versions": manifest["versions"], "stages": stages}


def _with_item(found: Lineage, record: RunRecord, item: str, store: CallStore | None) -> Lineage:
    computation, piece = computation_of(record, found)
    metric, config, ids = computation.metric, record.config, record.tables.items["item"].tolist()
    involved = [ids[place] for place in piece.items if computation.counts[place].any()]
    if item not in involved:
        elsewhere = "That item is in the study, but not among those that this cell rests on."
        hint = elsewhere if item in ids else suggest(item, involved)
        raise InputError(f"{found['cell']} has no evidence from an item {item!r}. {hint}")
    listing = Listing(record, [item])
    found = {**found, **listing.behind(computation, piece), "item": item}
    for rows in (found["verdicts"], found["compared_with"], found["parents"]):
        rows[:] = [with_calls(row, config, store) for row in rows]
    writers = list(config.generate.values())
    found["answers"] = [
        {**a, "calls": [call_row(key, store, writers) for key in json.loads(a["calls"] or "[]")]}
        for a in listing.corpus.answers.values()
    ]
    if metric.fits_ranking:
        found["ranking"], found["broken_by"] = nearest_ranking(found["verdicts"])
    if metric.workings:
        found["workings"] = metric.workings(computation.selection).get(ids.index(item), {})
    alone = computation.reduce(computation.tally[ids.index(item)])
    return {**found, "item_value": np.nan if computation.selection.by_slice else float(alone)}
