"""Regenerating a study offline, and comparing that with the results on record."""

import csv
import filecmp
import itertools
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from judgeaudit.core.errors import InputError, JudgeauditError, count
from judgeaudit.core.files import visible
from judgeaudit.core.paths import REFERENCE
from judgeaudit.core.tasks import read_number
from judgeaudit.fingerprints.steps import STAGES, Step
from judgeaudit.lineage.changes import (
    changes_between,
    in_words,
    provenance,
    versions_changed,
    worth_telling,
)
from judgeaudit.lineage.pairing import same
from judgeaudit.report import suite as gathered
from judgeaudit.results.contents import CSV_TABLES, Manifest
from judgeaudit.results.folder import Results, members_of
from judgeaudit.study.load import Study
from judgeaudit.study.suites import Suite
from judgeaudit.tables.layouts import LAYOUTS, records
from judgeaudit.tables.parquet import read_table, stored_hash
from judgeaudit.workflow.jobs import scratch_run
from judgeaudit.workflow.workspace import Workspace

_ROWS_SHOWN = 5
_ONLY_RESULTS = (
    "The code has changed, so the tables between stages were not compared, and the cause may lie "
    "in an earlier stage."
)


@dataclass
class Verification:
    against: str
    cells: int = 0
    first_stage: str | None = None
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def fail(self, stage: str, problem: str) -> None:
        self.first_stage = min(stage, self.first_stage or stage, key=STAGES.index)
        self.problems.append(problem)


def results_on_record(study: Study, work: Workspace) -> Path:
    places = [work.results, work.root / "results" / "reference" / study.name]
    places += [REFERENCE / study.name] * study.is_bundled
    for place in places:
        if (place / "metrics.csv").exists() or (place / "manifest.json").exists():
            return place
    raise InputError(f"{study.name} has no results to verify, here or in results/reference/.")


def verify(study: Study, work: Workspace, folder: Path) -> Verification:
    results = Results(folder) if (folder / "manifest.json").exists() else None
    found = _regenerate(study, work, folder, results.manifest if results else None)
    if found.problems and results:
        found.notes[:0] = results.later_corrections
    return found


def verify_suite(suite: Suite) -> Verification:
    """Each study against the suite's copy of it, and then the tables that gather them."""
    folder = Workspace(suite.name).results
    members = members_of(folder)
    found = Verification(str(folder) if members else "its studies' results")
    for study in suite.members:
        work, copy = Workspace.of(study), members.get(study.name)
        if members and not copy:
            found.fail("report", f"{study.name} is not among these results.")
            continue
        own = verify(study, work, copy.folder if copy else results_on_record(study, work))
        found.cells += own.cells
        found.notes += [f"{study.name}: {note}" for note in own.notes]
        for problem in own.problems:
            found.fail(own.first_stage or "report", f"{study.name}: {problem}")
    if members and not found.problems:
        with tempfile.TemporaryDirectory() as scratch:
            gathered.write_tables(Path(scratch), members)
            for name in gathered.TABLES:
                for problem in _compare_files(folder / name, Path(scratch, name), exactly=True):
                    found.fail("report", problem)
    return found


def _regenerate(
    study: Study, work: Workspace, folder: Path, manifest: Manifest | None
) -> Verification:
    found = Verification(str(folder))
    with scratch_run(study, work) as run:
        now = provenance(run.graph.steps)
        changes = worth_telling(changes_between(manifest, now)) if manifest else []
        same_code = not any(change.kind == "code" for change in changes)
        others = []
        for change in changes:
            # Other code may count more files as inputs, such as the modules that a judge imports.
            if change.kind == "input" and (change.old or same_code):
                found.fail(change.stage, f"Since these results were made, {change}.")
            elif change.stage != "report":
                others.append(change.as_json())
        found.notes += [f"Since these results were made, {told}." for told in in_words(others)]
        for step in itertools.takewhile(Step("write_report").__ne__, run.graph.steps):
            try:
                run.do(step)
            except JudgeauditError as error:
                found.fail(step.stage, f"The {step.stage} stage cannot be regenerated: {error}")
                return found
        fresh = Results(run.graph.work.draft("leaderboard"))
        # A later version may add cells and columns. What was there must still come out the same.
        if manifest and same_code and not found.first_stage:
            _compare_tables(manifest, folder, fresh, found)
        found.cells = len(fresh.cells)
        for name in CSV_TABLES:
            path, stage = folder / f"{name}.csv", "compare" if name == "comparison" else "metrics"
            if manifest or path.exists():
                for problem in _compare_files(path, fresh.folder / path.name, exactly=same_code):
                    found.fail(stage, problem)
        if not same_code and found.first_stage in ("metrics", "compare"):
            found.notes.insert(0, _ONLY_RESULTS)
        for path in fresh.folder.glob("leaderboard.*") if manifest and not changes else ():
            kept = folder / path.name
            if not (found.problems or (kept.exists() and kept.read_bytes() == path.read_bytes())):
                found.fail("report", f"{path.name} is not what its tables give.")
        if found.problems and manifest and (upgrades := versions_changed(manifest, fresh.manifest)):
            found.notes.append(f"Since these results were made, {', '.join(upgrades)}.")
    return found


def _compare_tables(manifest: Manifest, folder: Path, fresh: Results, found: Verification) -> None:
    """Those of the first stage that differs, by their hashes; and the copies that are kept."""
    # A CSV file that differs is compared by its figures, since a hash allows for no last digit.
    files = [f"{table}.csv" for table in CSV_TABLES]
    _, differing, _ = filecmp.cmpfiles(folder, fresh.folder, files, shallow=False)
    for stage, record in fresh.manifest["stages"].items():
        for table in record["tables"]:
            if f"{table}.csv" in differing:
                continue
            if fresh.manifest["tables"][table] != manifest["tables"].get(table):
                found.fail(stage, f"The table {table} differs from the one on record.")
        if found.problems:
            break
    as_on_record = not found.problems
    for path in visible(fresh.folder, "tables/**/*.parquet"):
        name = path.relative_to(fresh.folder)
        if (kept := stored_hash(folder / name)) != stored_hash(path):
            if as_on_record:
                found.fail("report", f"{name} is not the table that the study gives.")
            elif kept and name.parts[1] in ("replies", "answers.parquet"):
                found.problems += _changed_replies(Path(name.parts[1]).stem, folder / name, path)


def _changed_replies(table: str, kept: Path, fresh: Path) -> list[str]:
    text = "reply" if table == "replies" else "answer"
    then, now = read_table(kept, table), read_table(fresh, table)
    both = then.merge(now, on=[*LAYOUTS[table].key, "calls"], suffixes=("", "_now"))
    compared = [c for c in (text, "status", "probabilities") if c in then]
    differs = sum((both[c] != both[f"{c}_now"] for c in compared), both["calls"] == "-") > 0
    changed = both[differs & (both["calls"] != "")]
    return [
        f"A cached reply has changed: {kept.stem}, call {row['calls']}, was {row[text][-80:]!r} "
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
    first, second = read_number(one or ""), read_number(other or "")
    return one == other or (first is not None and second is not None and same(first, second))


def _compare_files(kept: Path, fresh: Path, exactly: bool) -> Iterator[str]:
    try:
        then, now = _rows(kept), _rows(fresh)
    except (OSError, ValueError, csv.Error) as error:
        yield f"{kept.name} " + (f"cannot be read: {error}." if kept.exists() else "is missing.")
        return
    problems = [f"{name} is on record, and is not regenerated" for name in then if name not in now]
    added = (name for name in now if exactly and name not in then)
    problems += [f"{name} is regenerated, and is not on record" for name in added]
    for name, row in then.items():
        wrong = [c for c in row if name in now and not _equal(row[c], now[name].get(c))]
        if wrong:
            was, is_now = row[wrong[0]], now[name].get(wrong[0])
            problems.append(f"{name} has {wrong[0]} {was!r}, and regenerates as {is_now!r}")
    yield from (f"{kept.name}: {problem}." for problem in problems[:_ROWS_SHOWN])
    if problems[_ROWS_SHOWN:]:
        yield f"{kept.name}: {count(len(problems) - _ROWS_SHOWN, 'more row')} like that."
