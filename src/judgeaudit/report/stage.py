"""Writes a draft of the results folder: tables, leaderboards, figures, manifest and report."""

import json
import shutil
from pathlib import Path
from typing import Any

from judgeaudit.files.escape import write_csv
from judgeaudit.report import text_formats
from judgeaudit.report.boards import boards_of
from judgeaudit.report.cards import write_cards
from judgeaudit.report.figures import draw_figures
from judgeaudit.report.gate import gate_markdown
from judgeaudit.report.manifest import manifest_of
from judgeaudit.report.notebook import write_report
from judgeaudit.report.results import Results
from judgeaudit.study.load import Study
from judgeaudit.tables import read_table, records
from judgeaudit.workflow.stages import RESULT_TABLES
from judgeaudit.workflow.workspace import Workspace


def run(study: Study, work: Workspace) -> None:
    folder = work.draft
    shutil.rmtree(folder, ignore_errors=True)
    manifest = write_tables(study, work, folder)
    results = Results(folder)
    boards = boards_of(results)
    (folder / "leaderboard.md").write_text(text_formats.markdown(results.title, boards), "utf-8")
    (folder / "leaderboard.tex").write_text(text_formats.latex(boards), "utf-8")
    _write_manifest(folder, {**manifest, "figures": draw_figures(results, folder / "figures")})
    (folder / "gate.md").write_text(gate_markdown(results), "utf-8")
    write_cards(results, folder / "cards")
    write_report(folder, results.title)


def write_tables(study: Study, work: Workspace, folder: Path) -> dict[str, Any]:
    folder.mkdir(parents=True)
    for name in RESULT_TABLES:
        table = read_table(work, name).drop(columns="position", errors="ignore")
        write_csv(folder / f"{name}.csv", list(table.columns), records(table))
    manifest = manifest_of(study, work)
    _write_manifest(folder, manifest)
    return manifest


def _write_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    text = json.dumps(manifest, indent=1, ensure_ascii=False) + "\n"
    (folder / "manifest.json").write_text(text, encoding="utf-8")
