"""Two runs: the cells that came, went and moved, the verdicts that flipped, and why."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import TypedDict

import pandas as pd

from judgeaudit.core.errors import InputError
from judgeaudit.core.statuses import Status
from judgeaudit.core.tasks import Task
from judgeaudit.fingerprints.steps import STAGES
from judgeaudit.lineage.changes import changes_between, versions_changed, worth_telling
from judgeaudit.lineage.documents import Row
from judgeaudit.lineage.listing import spelled
from judgeaudit.lineage.pairing import Pairing, same
from judgeaudit.lineage.run_record import RunRecord
from judgeaudit.results.folder import Results, View
from judgeaudit.results.tables import has_own_cells
from judgeaudit.study.load import Study
from judgeaudit.tables.layouts import TRIAL_KEY, records


class Diff(TypedDict):
    added: list[str]
    removed: list[str]
    moved: list[Row]
    intervals_moved: int
    ranks: list[Row]
    flipped: list[Row]
    causes: list[Row]
    warnings: list[str]


def diff(old_folder: Path, new_folder: Path, study: Study | None = None) -> Diff:
    for folder in (old_folder, new_folder):
        if not (folder / "metrics.csv").is_file():
            raise InputError(f"{folder} is not a results folder: it has no metrics.csv.")
    old, new = Results(old_folder), Results(new_folder)
    shared = [(old.cells[name], cell) for name, cell in new.cells.items() if name in old.cells]
    moved = [(b, a) for b, a in shared if not same(b["value"], a["value"])]
    kept = ((b, a) for b, a in shared if same(b["value"], a["value"]))
    found: Diff = {
        "added": [name for name in new.cells if name not in old.cells],
        "removed": [name for name in old.cells if name not in new.cells],
        "moved": [{"cell": a["cell"], "old": b["value"], "new": a["value"]} for b, a in moved],
        "intervals_moved": sum(
            not (same(b["low"], a["low"]) and same(b["high"], a["high"])) for b, a in kept
        ),
        "ranks": [],
        "flipped": [],
        "causes": [],
        "warnings": [],
    }
    for row in found["moved"]:
        row["difference"] = row["new"] - row["old"]
    if not all((results.folder / "tables").is_dir() for results in (old, new)):
        return found | {"causes": [{"text": "unknown: one folder holds only the published tables"}]}
    runs = RunRecord(old, study), RunRecord(new, study)
    pairing = Pairing(*runs)
    for row, cells in zip(found["moved"], moved, strict=True):
        row |= pairing.on_shared_items(*cells)
    found["ranks"], found["flipped"] = list(_ranks(old, new)), list(_flipped(*runs))
    warnings = [*_altered(old), *_altered(new), *pairing.warnings, *_warnings(old, new)]
    return found | {"causes": _causes(old, new), "warnings": warnings}


def _altered(results: Results) -> Iterator[str]:
    if not has_own_cells(results):
        yield (
            f"{results.folder / 'metrics.csv'} has been edited, or is from another run than the "
            "files beside it, so the cells above may be wrong."
        )


def _warnings(old: Results, new: Results) -> list[str]:
    """Such as that another model has answered, which no change to the study would show."""
    then, now = old.warnings, new.warnings
    return [*now, *(f"In the earlier run, {note}" for note in then if note not in now)]


def _causes(old: Results, new: Results) -> list[Row]:
    changes = worth_telling(changes_between(old.manifest, new.manifest))
    causes = [change.as_json() for change in changes]
    tables = [run.manifest["tables"] for run in (old, new)]
    same_requests = all(STAGES.index(change.stage) > STAGES.index("judge") for change in changes)
    if same_requests and tables[0].get("replies") != tables[1].get("replies"):
        causes.append({"kind": "calls", "text": "the stored replies differ, for the same requests"})
    upgrades = versions_changed(old.manifest, new.manifest)
    return causes + [{"kind": "version", "text": text} for text in upgrades]


def _ranks_of(view: View, metric: str, subject: str, judges: set[str]) -> dict[str, int]:
    sign = {"higher": 1, "lower": -1}.get(view.about(metric).better, 0)
    cells = (c for c in view.ranked(metric, subject) if not math.isnan(c["low"]))
    values = {cell["judge"]: sign * cell["value"] for cell in cells if cell["judge"] in judges}
    return {judge: 1 + sum(v > own for v in values.values()) for judge, own in values.items()}


def _ranks(old: Results, new: Results) -> Iterator[Row]:
    """Among the judges that both runs have, so that adding one moves nobody."""
    judges = set(old.judges) & set(new.judges)
    old_views = {view.criterion: view for view in old.views()}
    for view in (view for view in new.views() if view.criterion in old_views):
        for metric, about in new.metrics.items():
            subject = about.own_subject(view.labeller)
            before, after = (
                _ranks_of(v, metric, subject, judges) for v in (old_views[view.criterion], view)
            )
            for judge in (judge for judge in after if judge in before):
                if (was := before[judge]) != (now := after[judge]):
                    about_it = {"judge": judge, "metric": metric, "slice": view.overall}
                    yield about_it | {"old": was, "new": now}


def _verdicts(run: RunRecord, judge: str) -> pd.DataFrame:
    rows = run.tables.verdicts_of(judge).merge(run.tables.trials, on="trial")
    said = pd.Series(spelled(run.config, judge, rows, Task.as_json), dtype=object)
    said = said.where(rows["status"] == Status.OK, rows["status"])
    return rows[TRIAL_KEY].assign(said=said, plain=rows["status"] + said.astype("str").str.lower())


def _flipped(old: RunRecord, new: RunRecord) -> Iterator[Row]:
    """By their words, since the number that stands for a class is only its place in the list."""
    for judge in (name for name in new.results.judges if name in old.results.judges):
        both = _verdicts(old, judge).merge(_verdicts(new, judge), on=TRIAL_KEY)
        for row in records(both[both["plain_x"] != both["plain_y"]]):
            said = {"old": row["said_x"], "new": row["said_y"]}
            yield {"judge": judge, **{key: row[key] for key in TRIAL_KEY}, **said}
