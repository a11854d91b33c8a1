"""Finding the results that a study or a folder stands for, and tracing their cells and errors."""

import contextlib
from pathlib import Path

from judgeaudit.core.errors import InputError
from judgeaudit.lineage import explain as lineage
from judgeaudit.lineage.documents import Lineage
from judgeaudit.lineage.fresh_checks import latest_check
from judgeaudit.lineage.item import stored_calls
from judgeaudit.lineage.pairing import same
from judgeaudit.lineage.run_record import RunRecord
from judgeaudit.results.folder import Results, members_of
from judgeaudit.study.load import Study, bundled_studies, load_study
from judgeaudit.study.suites import suite_of
from judgeaudit.workflow.workspace import Workspace


def _is_named(given: str | Path) -> bool:
    return str(given) in bundled_studies() or Path(given).is_file()


def find_results(given: str | Path) -> tuple[Results, Study | None]:
    """The study is None where a results folder is all that there is."""
    path, study = Path(given), None
    folder = path if (path / "metrics.csv").is_file() else Workspace(path.stem).results
    is_study = _is_named(given) and not suite_of(given)
    if folder != path and (is_study or not (folder.is_dir() or suite_of(given))):
        study = load_study(given)
        folder = Workspace.of(study).results
    if not (folder / "metrics.csv").is_file():
        raise InputError(f"{given} has no results here yet. Run it first.")
    return Results(folder.absolute()), study


def open_record(given: str | Path) -> RunRecord:
    return _open(given, *find_results(given))


def _open(given: str | Path, results: Results, study: Study | None) -> RunRecord:
    if members := members_of(results.folder):
        raise InputError(f"{given} is a suite, and this takes one of {', '.join(members)}.")
    if not (results.folder / "tables").is_dir():
        raise InputError(f"{given} holds only the published tables, and no evidence.")
    record, work = RunRecord(results, study), Workspace(results.manifest["study"])
    if not (results.folder / "tables" / "replies").is_dir():
        from judgeaudit.commands.upgrade import recover_replies

        record.held_replies = recover_replies(record, work)
    return record


def _record_of(given: str | Path, cell: str) -> tuple[RunRecord, str]:
    """In a suite, a cell's id starts with its study's name."""
    results, study = find_results(given)
    if not (members := members_of(results.folder)):
        return _open(given, results, study), cell
    criteria = [criterion for member in members.values() for criterion in member.config.criteria]
    name, _, cell = lineage.find_cell(results.cells, cell, criteria)["cell"].partition("/")
    suite = suite_of(given) if _is_named(given) else None
    study = next((one for one in suite.members if one.name == name), None) if suite else None
    return RunRecord(members[name], study), cell


def explain(given: str | Path, cell: str, item: str | None, complete: bool = True) -> Lineage:
    record, cell = _record_of(given, cell)
    cache = Workspace(record.results.manifest["study"]).cache
    with contextlib.nullcontext() if item is None else stored_calls(record.study, cache) as store:
        found = lineage.explain(record, cell, item, complete, store)
    if fresh := latest_check(record, cache, found["judge"], item):
        found["fresh_check"] = fresh
    warnings = record.results.warnings
    if not same(found["value"], found["stored_value"]):
        warnings += record.results.later_corrections
    return {**found, "outdated": record.is_outdated, "warnings": warnings}
