"""Holding a study to its gate, to earlier results, and to what its judges answer today."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from judgeaudit.commands import drift
from judgeaudit.commands.against import against
from judgeaudit.core.errors import InputError, count
from judgeaudit.core.files import copy_visible
from judgeaudit.lineage.fresh_checks import Drift, keep_record
from judgeaudit.lineage.run_record import RunRecord
from judgeaudit.report import gate
from judgeaudit.report.gate import FAIL, PASS, Decision
from judgeaudit.report.table import Entry, ReportTable
from judgeaudit.results.folder import Results
from judgeaudit.study.load import Study
from judgeaudit.workflow.launch import OnEvent, launch
from judgeaudit.workflow.workspace import Workspace


@dataclass
class Options:
    cores: int | None = None
    offline: bool = False
    fresh: int = 0
    against: Path | None = None


def check(study: Study, options: Options, on_event: OnEvent) -> tuple[list[Decision], Results]:
    bounds = study.config.gate.bounds if study.config.gate else []
    if not bounds and (options.against or not options.fresh):
        example = "gate: {accuracy: {min: 0.8}}"
        raise InputError(f"{study.path.name} has no gate. Add one, such as {example}.")
    if options.fresh and options.offline:
        raise InputError("--fresh makes calls, so it cannot go with --offline.")
    if options.fresh:
        drift.check_has_live_judge(study)
    with tempfile.TemporaryDirectory() as scratch:
        earlier = options.against and _copied(options.against, Path(scratch, "earlier"))
        launch([study], options.cores, (), options.offline, on_event)
        results = Results((work := Workspace(study.name)).results)
        found = [gate.gate_decision(results)] if bounds else []
        if earlier:
            records = RunRecord(earlier, study), RunRecord(results, study)
            found.append(against(f"Against {options.against}", *records, bounds))
    if options.fresh:
        drifts = drift.check_drift(study, RunRecord(results, study), work, options.fresh)
        found.append(_of_drift(drifts, keep_record(drifts, work.cache, work.name)))
    return found, results


def _copied(folder: Path, copy: Path) -> Results:
    """It may be the very folder that the run is about to replace."""
    if not (folder / "metrics.csv").is_file() or not (folder / "tables").is_dir():
        raise InputError(f"--against: {folder} is not a results folder, with its tables/.")
    copy_visible(folder, copy, without=["evidence", "figures", "replies"])
    return Results(copy)


def _of_drift(drifts: list[Drift], record: Path) -> Decision:
    rows = []
    for found in drifts:
        differ = f"{len(found.differing):,} of {count(len(found.asked), 'trial')}"
        texts = found.judge, differ, FAIL if found.signs else PASS, found.remarks
        rows.append(list(map(Entry, texts)))
    outcome = FAIL if any(found.signs for found in drifts) else PASS
    caption = (
        "A judge fails when its fresh verdicts differ from the stored ones by more than its own "
        f"noise accounts for. Both replies to each trial that differs are in {record}, and "
        "judgeaudit explain shows them."
    )
    header = ["Judge", "Verdicts that differ", "Outcome", "Note"]
    return Decision(outcome, ReportTable(f"Fresh replies: {outcome}", caption, header, rows))
