"""The text files of a results folder."""

import json
from pathlib import Path
from typing import Any

from judgeaudit.files.escape import write_csv
from judgeaudit.report import text_formats
from judgeaudit.report.boards import boards_of
from judgeaudit.report.manifest import manifest_of
from judgeaudit.report.results import Results
from judgeaudit.study.load import Study
from judgeaudit.tables import read_table, records
from judgeaudit.workflow.stages import RESULT_TABLES
from judgeaudit.workflow.workspace import Workspace


def write_tables(study: Study, work: Workspace, folder: Path) -> dict[str, Any]:
    """The CSV files and the manifest, which is returned."""
    folder.mkdir(parents=True)
    for name in RESULT_TABLES:
        table = read_table(work, name).drop(columns="position", errors="ignore")
        write_csv(folder / f"{name}.csv", list(table.columns), records(table))
    manifest = manifest_of(study, work)
    write_manifest(folder, manifest)
    return manifest


def write_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    text = json.dumps(manifest, indent=1, ensure_ascii=False) + "\n"
    (folder / "manifest.json").write_text(text, encoding="utf-8")


def write_leaderboards(results: Results) -> list[Path]:
    boards = boards_of(results)
    texts = {"md": text_formats.markdown(results.title, boards), "tex": text_formats.latex(boards)}
    paths = [results.folder / f"leaderboard.{suffix}" for suffix in texts]
    for path, text in zip(paths, texts.values(), strict=True):
        path.write_text(text, encoding="utf-8")
    return paths
