"""judgeaudit diff"""

import math
from pathlib import Path
from typing import Annotated

import typer

from judgeaudit.cli.arguments import AsJson
from judgeaudit.cli.display import print_json, say, show_list
from judgeaudit.core.cells import OVERALL
from judgeaudit.core.errors import InputError
from judgeaudit.lineage.documents import Row
from judgeaudit.study.load import load_study
from judgeaudit.workflow.workspace import Workspace


def diff(
    old: Annotated[str, typer.Argument(metavar="STUDY|OLD", help="A study, or a results folder.")],
    new: Annotated[Path | None, typer.Argument(help="The later results folder.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show what moved between a study's last two runs, or between two results folders."""
    from judgeaudit.lineage import diff as comparing

    if new:
        found = comparing.diff(Path(old), new)
    else:
        study = load_study(old)
        previous, current = Workspace.of(study).runs
        if not previous.exists():
            raise InputError(f"{study.name} has not been run twice here: nothing to compare.")
        found = comparing.diff(previous, current, study)
    if as_json:
        print_json(found)
        return
    show_list("Why", [cause["text"] for cause in found["causes"]])
    moved = sorted(
        found["moved"], key=lambda row: (OVERALL not in row["cell"], not _excludes_zero(row))
    )
    show_list("Cells that moved", list(map(_movement, moved)), 30)
    rank = "{judge} on {metric}, {slice}: {old} → {new}"
    show_list("Ranks", [rank.format(**row) for row in found["ranks"]])
    flipped = "{judge}, item {item}, {first} {second}, {probe}: {old} → {new}"
    show_list("Verdicts that flipped", [flipped.format(**row) for row in found["flipped"]])
    show_list("Cells added", found["added"])
    show_list("Cells removed", found["removed"])
    if found["intervals_moved"]:
        say(f"\n{found['intervals_moved']:,} cells kept their value, and got another interval.")
    if not (found["moved"] or found["added"] or found["removed"]):
        say("\nNo value moved.")


def _excludes_zero(row: Row) -> bool:
    return row.get("low", 0) * row.get("high", 0) > 0


def _movement(row: Row) -> str:
    old, new = ("undefined" if math.isnan(row[k]) else f"{row[k]:.4g}" for k in ("old", "new"))
    text = f"{row['cell']}: {old} → {new}"
    if math.isnan(row.get("low", math.nan)):
        return text
    paired = "{shared_difference:+.3g} [{low:+.3g}, {high:+.3g}] on {shared_items} shared items"
    return f"{text} ({paired.format(**row)})"
