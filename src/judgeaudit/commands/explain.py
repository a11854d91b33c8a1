"""Finding the results that a study or a folder stands for, and tracing their cells and errors."""

import contextlib
from pathlib import Path

from judgeaudit.core.errors import InputError
from judgeaudit.lineage import explain as lineage
from judgeaudit.lineage.documents import Lineage
from judgeaudit.lineage.item import stored_calls
from judgeaudit.lineage.run_record import RunRecord
from judgeaudit.results.folder import Results
from judgeaudit.study.load import Study, bundled_studies, load_study
from judgeaudit.workflow.workspace import Workspace


def find_results(given: str | Path) -> tuple[Results, Study | None]:
    """The study is None where a results folder is all that there is."""
    path, study = Path(given), None
    folder = path if (path / "metrics.csv").is_file() else Workspace(path.stem).results
    is_study = str(given) in bundled_studies() or path.is_file()
    if folder != path and (is_study or not folder.is_dir()):
        study = load_study(given)
        folder = Workspace.of(study).results
    if not (folder / "metrics.csv").is_file():
        raise InputError(f"{given} has no results here yet. Run it first.")
    return Results(folder.absolute()), study


def open_record(given: str | Path) -> RunRecord:
    results, study = find_results(given)
    if not (results.folder / "tables").is_dir():
        raise InputError(f"{given} holds only the published tables, and no evidence.")
    record, work = RunRecord(results, study), Workspace(results.manifest["study"])
    if not (results.folder / "tables" / "replies").is_dir():
        from judgeaudit.commands.upgrade import recover_replies

        record.recovered = recover_replies(record, work)
    return record


def explain(given: str | Path, cell: str, item: str | None, complete: bool = True) -> Lineage:
    record = open_record(given)
    cache = Workspace(record.results.manifest["study"]).cache
    with contextlib.nullcontext() if item is None else stored_calls(record.study, cache) as store:
        return lineage.explain(record, cell, item, complete, store)
