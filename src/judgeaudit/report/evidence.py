"""What a click on a cell opens: scripts that hold data, since file:// pages cannot fetch."""

import html
import re
import shlex
from collections import Counter
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from judgeaudit.lineage.documents import Row
from judgeaudit.lineage.listing import Listing
from judgeaudit.lineage.run_record import RunRecord
from judgeaudit.lineage.summary import summarise
from judgeaudit.results.folder import Results
from judgeaudit.study.load import Study

MAX_ITEMS, MAX_VERDICTS, MAX_BYTES, MAX_TEXT = 1_000, 40_000, 20_000_000, 20_000
CELLS_PER_FILE = 200
_ABOUT = ("first", "second", "criterion")
_SHOWN = (*_ABOUT, "probe", "repeat", "status", "verdict", "reply", "source", "row")
_UNSHOWN = ("sums", "terms", "stored_value", "better")


def _write(folder: Path, name: str, data: Any) -> int:
    text = to_json(data, inf_nan_mode="null", ensure_ascii=True)
    script = b'judgeaudit.loaded("%b",%b);\n' % (name.encode(), text)
    return (folder / f"{name}.js").write_bytes(script)


def write_evidence(results: Results, study: Study) -> None:
    folder, record = results.folder / "evidence", RunRecord(results, study)
    folder.mkdir()
    summaries = _summaries(record)
    files: dict[str, int] = {}
    for start in range(0, len(summaries), CELLS_PER_FILE):
        chunk = {summary["cell"]: summary for summary in summaries[start : start + CELLS_PER_FILE]}
        files |= dict.fromkeys(chunk, start // CELLS_PER_FILE)
        _write(folder, f"cells-{start // CELLS_PER_FILE}", chunk)
    ids = record.tables.items["item"].tolist()
    name = study.name if study.is_bundled else study.path.name
    index = {
        "command": f"judgeaudit explain {shlex.quote(name)}",
        "cells": files,
        "items": _write_items(record, _most_telling(ids, summaries), folder),
        "all_items": len(ids),
        "averages": study.config.averages,
        "judges": results.judges,
    }
    _write(folder, "index", index)


def _summaries(record: RunRecord) -> list[Row]:
    """Of the cells that the pages show, and of those that they lead to."""
    folder = record.results.folder
    pages = "".join(page.read_text("utf-8") for page in folder.rglob("*.html"))
    wanted = set(map(html.unescape, re.findall(r'data-cell="([^"]*)"', pages)))
    found: dict[str, Row] = {}
    while wanted:
        for name, cell in record.results.cells.items():
            if name in wanted:
                summary = summarise(record, cell)
                selection = record.computation(cell).selection  # type: ignore[union-attr]
                judges = [selection.judge, *selection.voters, *(j for j, _ in selection.related)]
                criterion, piece = record.slices[cell["slice"]]
                shows_subject = selection.evidence.side(cell["subject"], selection.trial)
                more: Row = {
                    "judges": list(dict.fromkeys(judges)),
                    "criterion": criterion,
                    "part": piece.name,
                    "system": cell["subject"] if shows_subject.all() else "",
                }
                found[name] = {k: v for k, v in summary.items() if k not in _UNSHOWN} | more
        wanted = {lead for s in found.values() for lead in s["derived_from"]} - found.keys()
    return list(found.values())


def _most_telling(ids: list[str], summaries: list[Row]) -> list[str]:
    moves = Counter(mover["item"] for summary in summaries for mover in summary["movers"])
    return sorted(ids, key=lambda item: -moves[item])


def _write_items(record: RunRecord, ids: list[str], folder: Path) -> list[list[Any]]:
    """As many items as the limits allow. Returns each one's id, slice and file number."""
    per_item = len(record.tables.trials) * len(record.results.judges) / len(ids)
    ids = ids[: min(MAX_ITEMS, max(int(MAX_VERDICTS / per_item), 1))]
    listing = Listing(record, ids)
    items: dict[str, Row] = {i: {**listing.items[i], "verdicts": {}, "votes": []} for i in ids}
    for judge in record.results.judges:
        for row in listing.verdicts(judge).values():
            shown = {key: row[key] for key in _SHOWN}
            shown["edit"] = (row["edit"] or {}).get("scene")
            shown["source"] = shown["source"].rpartition("/")[2]
            if len(shown["reply"]) > MAX_TEXT:
                shown["reply"] = f"[only the end of a long reply] …{shown['reply'][-MAX_TEXT:]}"
            items[row["item"]]["verdicts"].setdefault(judge, []).append(shown)
    for vote in listing.votes:
        items[vote["item"]]["votes"].append({k: vote[k] for k in (*_ABOUT, "rater", "verdict")})
    written, size = [], 0
    for number, (name, item) in enumerate(items.items()):
        if size < MAX_BYTES:
            size += _write(folder, f"item-{number}", item)
            written.append([name, item["slice"], number])
    return sorted(written)
