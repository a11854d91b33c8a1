"""Regenerating a study offline, and comparing that with the results on record."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from judgeaudit.audit.changes import as_manifest, changes_between, worth_telling
from judgeaudit.audit.diff import same
from judgeaudit.audit.forecast import scratch_workspace
from judgeaudit.errors import InputError, JudgeauditError, count
from judgeaudit.paths import REFERENCE, STUDIES
from judgeaudit.report.results import Results
from judgeaudit.report.tables import write_leaderboards, write_tables
from judgeaudit.study.load import Study
from judgeaudit.tables import LAYOUTS, read_table, records, stored_hash
from judgeaudit.tasks import read_number
from judgeaudit.workflow.job import run_stage
from judgeaudit.workflow.stages import RESULT_TABLES, STAGES, dependencies
from judgeaudit.workflow.workspace import Workspace

_ROWS_SHOWN = 5


@dataclass
class Verification:
    against: str
    cells: int = 0
    first_stage: str | None = None
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def fail(self, stage: str, problem: str) -> None:
        self.first_stage = min(stage, self.first_stage or stage, key=list(STAGES).index)
        self.problems.append(problem)


def results_on_record(study: Study, work: Workspace) -> Path:
    places = [work.results, work.root / "results" / "reference" / study.name]
    places += [REFERENCE / study.name] * (study.folder == STUDIES)
    for place in places:
        if (place / "metrics.csv").exists() or (place / "manifest.json").exists():
            return place
    raise InputError(f"{study.name} has no results to verify, here or in results/reference/.")


def verify(study: Study, work: Workspace, folder: Path) -> Verification:
    found = Verification(str(folder))
    manifest = Results(folder).manifest if (folder / "manifest.json").exists() else None
    changes = worth_telling(changes_between(manifest, as_manifest(study))) if manifest else []
    for change in changes:
        if change.kind == "input":
            found.fail(change.stage, f"Since these results were made, {change}.")
        elif change.stage != "report":
            found.notes.append(f"Since these results were made, {change}.")
    # A later version may add cells and columns. What was there must still come out the same.
    same_code = not any(change.kind == "code" for change in changes)
    with scratch_workspace(work) as scratch:
        for stage, depends_on in dependencies(study).items():
            if stage == "report":
                break
            try:
                run_stage(stage, study, scratch, depends_on)
            except JudgeauditError as error:
                found.fail(stage, f"The {stage} stage cannot be regenerated: {error}")
                return found
            if manifest and same_code and not found.first_stage:
                _compare_stage(stage, manifest, scratch, work, found)
        write_tables(study, scratch, scratch.draft)
        found.cells = len(Results(scratch.draft).cells)
        for stage, name in ((s, table) for s, tables in STAGES.items() for table in tables):
            path = folder / f"{name}.csv"
            if name in RESULT_TABLES and (
                path.exists() or (manifest and name in manifest["tables"])
            ):
                for problem in _compare_files(path, scratch.draft / path.name, exactly=same_code):
                    found.fail(stage, problem)
        if manifest and not changes and not found.problems:
            for path in write_leaderboards(Results(scratch.draft)):
                kept = folder / path.name
                if not kept.exists() or kept.read_text("utf-8") != path.read_text("utf-8"):
                    found.fail("report", f"{path.name} is not what its tables give.")
    return found


def _compare_stage(
    stage: str, manifest: dict[str, Any], scratch: Workspace, work: Workspace, found: Verification
) -> None:
    for table, digest in scratch.written.items():
        if digest != manifest["tables"].get(table):
            found.fail(stage, f"The table {table} comes out differently from the one on record.")
            on_disk = work.table(table).exists() and stored_hash(work, table)
            if table in ("replies", "answers") and on_disk == manifest["tables"].get(table):
                found.problems += _changed_replies(table, work, scratch)


def _changed_replies(table: str, work: Workspace, scratch: Workspace) -> list[str]:
    text = "reply" if table == "replies" else "answer"
    key = [*LAYOUTS[table].key, "calls"]
    then, now = (read_table(place, table) for place in (work, scratch))
    both = then.merge(now, on=key, suffixes=("", "_now"))
    compared = [c for c in (text, "status", "probabilities") if c in then]
    differs = sum((both[c] != both[f"{c}_now"] for c in compared), both["calls"] == "-") > 0
    changed = both[differs & (both["calls"] != "")]
    return [
        f"A cached reply has changed: {row[key[0]]}, call {row['calls']}, was {row[text][-80:]!r} "
        f"and is now {row[f'{text}_now'][-80:]!r}."
        for row in records(changed.head(_ROWS_SHOWN))
    ]


def _rows(path: Path) -> dict[str, dict[str, str]]:
    """By cell, or else by the columns that are not figures."""
    with path.open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    found: dict[str, dict[str, str]] = {}
    for row in rows:
        names = (row.get(column) for column in ("judge", "other", "metric", "slice", "item"))
        name = row.get("cell") or "/".join(filter(None, names))
        while name in found:
            name += "+"
        found[name] = row
    return found


def _equal(one: str | None, other: str | None) -> bool:
    numbers = read_number(one or ""), read_number(other or "")
    return one == other or (
        numbers[0] is not None and numbers[1] is not None and same(numbers[0], numbers[1])
    )


def _compare_files(kept: Path, fresh: Path, exactly: bool) -> Iterator[str]:
    if not kept.exists():
        yield f"{kept.name} is missing."
        return
    then, now = _rows(kept), _rows(fresh)
    problems = [f"{name} is on record, and is not regenerated" for name in then if name not in now]
    problems += [
        f"{name} is regenerated, and is not on record"
        for name in now
        if exactly and name not in then
    ]
    for name, row in then.items():
        wrong = [c for c in row if name in now and not _equal(row[c], now[name].get(c))]
        if wrong:
            problems.append(
                f"{name} has {wrong[0]} {row[wrong[0]]!r}, and regenerates as "
                f"{now[name].get(wrong[0])!r}"
            )
    yield from (f"{kept.name}: {problem}." for problem in problems[:_ROWS_SHOWN])
    if problems[_ROWS_SHOWN:]:
        yield f"{kept.name}: {count(len(problems) - _ROWS_SHOWN, 'more row')} like that."
