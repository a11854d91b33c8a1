"""Fills a results folder: first its tables and leaderboards, then its figures, cards and page."""

import json
import shutil
import zipfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import pandas as pd

from judgeaudit.core.files import visible
from judgeaudit.core.hashing import hash_value
from judgeaudit.lineage.run_record import RunRecord
from judgeaudit.report import text_formats
from judgeaudit.report.cascades import write_rules
from judgeaudit.report.evidence.index import write_evidence
from judgeaudit.report.gate import gate_markdown
from judgeaudit.report.page import write_pages
from judgeaudit.report.tables import tables_of
from judgeaudit.results.contents import CSV_TABLES, KEPT_TABLES, Manifest
from judgeaudit.results.folder import Results
from judgeaudit.study.load import Study
from judgeaudit.tables.escape import write_csv
from judgeaudit.tables.layouts import PLACE, records

_NOT_DRAWN = ("title", "description", "gate", "budget", "shards", "judges", "generate", "parser")


def write_leaderboard(folder: Path, tables: Mapping[str, pd.DataFrame], manifest: Manifest) -> None:
    for name, rows in tables.items():
        unstated = [column for column in PLACE if column in rows and (rows[column] == "").all()]
        rows = rows.drop(columns=["position", *unstated], errors="ignore")
        write_csv(folder / f"{name}.csv", list(rows.columns), records(rows))
    _write_manifest(folder, manifest)
    results = Results(folder)
    write_rules(results)
    shown = tables_of(results)
    latex = partial(text_formats.latex, warnings=results.warnings)
    texts = {"leaderboard.md": text_formats.markdown(results.title, shown, results.warnings)}
    texts |= {"leaderboard.tex": latex(shown), "gate.md": gate_markdown(results)}
    (folder / "leaderboard-tex").mkdir()
    for table in shown:
        texts[f"leaderboard-tex/{text_formats.file_name(table)}.tex"] = latex([table])
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")


def write_report(folder: Path, study: Study, drawings: Path, cache: Path) -> None:
    """`drawings` keeps the last figures and notebook, to serve again if their data is the same."""
    results = Results(folder)
    manifest = results.manifest
    drawn = drawings / f"{_drawn_from(results)}.zip"
    try:
        _unpack(drawn, folder)
    except (OSError, zipfile.BadZipFile):  # They are of other data, or damaged.
        from judgeaudit.report.notebook import run_notebook

        shutil.rmtree(drawings, ignore_errors=True)
        run_notebook(folder, fresh := drawings / "fresh")
        with zipfile.ZipFile(drawn, "w", strict_timestamps=False) as kept:
            for path in visible(fresh, "**/*"):
                kept.write(path, path.relative_to(fresh))
        shutil.rmtree(fresh, ignore_errors=True)
        _unpack(drawn, folder)
    manifest["figures"] = json.loads((folder / "figures.json").read_text())
    (folder / "figures.json").unlink()
    _write_manifest(folder, manifest)
    write_pages(results)
    name = study.name if study.is_bundled else study.path.name
    write_evidence(RunRecord(results, study), name, cache)


def _unpack(drawn: Path, folder: Path) -> None:
    with zipfile.ZipFile(drawn) as kept:
        kept.extractall(folder)


def _drawn_from(results: Results) -> str:
    manifest = results.manifest
    keys = {key: value for key, value in manifest["config"].items() if key not in _NOT_DRAWN}
    tables = [manifest["tables"][name] for name in (*CSV_TABLES, *KEPT_TABLES)]
    code = manifest["stages"]["report"]["code"], manifest["versions"], manifest["metrics"]
    return hash_value([keys, results.judges, tables, code])


def _write_manifest(folder: Path, manifest: Manifest) -> None:
    text = json.dumps(manifest, indent=1, ensure_ascii=False) + "\n"
    (folder / "manifest.json").write_text(text, encoding="utf-8")
