"""Writes a draft of the results folder: tables, leaderboards, figures, cards and the report."""

import shutil

from judgeaudit.report.cards import write_cards
from judgeaudit.report.evidence import write_evidence
from judgeaudit.report.figures import draw_figures
from judgeaudit.report.gate import gate_markdown
from judgeaudit.report.notebook import write_report
from judgeaudit.report.results import Results
from judgeaudit.report.tables import write_leaderboards, write_manifest, write_tables
from judgeaudit.study.load import Study
from judgeaudit.workflow.workspace import KEPT_TABLES, Workspace


def run(study: Study, work: Workspace) -> None:
    folder = work.draft
    shutil.rmtree(folder, ignore_errors=True)
    manifest = write_tables(study, work, folder)
    (folder / "tables").mkdir()
    for name in KEPT_TABLES:
        shutil.copyfile(work.table(name), folder / "tables" / work.table(name).name)
    results = Results(folder)
    (folder / "gate.md").write_text(gate_markdown(results), encoding="utf-8")
    write_leaderboards(results)
    write_manifest(folder, {**manifest, "figures": draw_figures(results, folder / "figures")})
    write_cards(results, folder / "cards")
    write_report(folder, results.title)
    write_evidence(results, study, work)
