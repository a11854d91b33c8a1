"""judgeaudit diff"""

import math
from operator import itemgetter
from pathlib import Path
from typing import Annotated

import typer

from judgeaudit.cli.arguments import AsJson
from judgeaudit.cli.display import print_json, say, show_list
from judgeaudit.core.cells import BASELINE, figure, systems_shown
from judgeaudit.core.errors import InputError
from judgeaudit.lineage.documents import Row, less_unpaired
from judgeaudit.report.gate import checks_of
from judgeaudit.report.tables import leading_metrics
from judgeaudit.results.folder import Results
from judgeaudit.study.load import bundled_studies, load_study
from judgeaudit.workflow.workspace import Workspace

_MOST_LEADING = 6


def diff(
    old: Annotated[str, typer.Argument(metavar="STUDY|OLD", help="A study, or a results folder.")],
    new: Annotated[Path | None, typer.Argument(help="The later results folder.")] = None,
    every: Annotated[bool, typer.Option("--all", help="List every change.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show what moved between a study's last two runs, or between two results folders."""
    from judgeaudit.lineage import diff as comparing
    from judgeaudit.lineage.changes import in_words

    if new:
        previous, current, study = Path(old), new, None
    elif old not in bundled_studies() and Path(old, "metrics.csv").is_file():
        raise InputError(f"{old} is a results folder. Name a second one to compare it with.")
    else:
        study = load_study(old)
        previous, current = Workspace.of(study).runs
        if not previous.exists():
            raise InputError(f"{study.name} has not been run twice here: nothing to compare.")
    found = comparing.diff(previous, current, study)
    if as_json:
        print_json(found)
        return
    # A folder of published tables alone does not say which of its measures lead.
    results = Results(current if (current / "manifest.json").exists() else previous)
    described = (results.folder / "manifest.json").exists()
    leading = _leading(results, found["moved"]) if described else found["moved"]
    unmoved = not (found["moved"] or found["added"] or found["removed"])
    show_list("The changes that matter most", list(map(_movement, leading)), _MOST_LEADING)
    if not leading:
        say("No value moved." if unmoved else "No leading measure moved.")
    first = leading_metrics(results)[:1]
    ranks = [row for row in found["ranks"] if every or row["metric"] in first]
    rank = "{judge} on {metric}, {slice}: {old} → {new}"
    show_list("Ranks", [rank.format(**row) for row in ranks], None if every else _MOST_LEADING)
    show_list("Why", in_words(found["causes"]), None if every else 10)
    show_list("Warnings", found["warnings"], None)
    lists = {
        "Cells that moved": list(map(_movement, found["moved"])),
        "Verdicts that flipped": list(map(_flip, found["flipped"])),
        "Cells added": found["added"],
        "Cells removed": found["removed"],
    }
    if every:
        for title, lines in lists.items():
            show_list(title, lines, None)
    elif counts := [f"{title}: {len(lines):,}." for title, lines in lists.items() if lines]:
        say(f"\n{' '.join(counts)} --all lists them.")
    if kept := found["intervals_moved"]:
        say(f"\nCells that kept their value, and got another interval: {kept:,}.")


def _leading(results: Results, moved: list[Row]) -> list[Row]:
    """The gate's cells, the leading measures, and any other overall measure that clearly moved."""
    names, overall = leading_metrics(results), {view.overall for view in results.views()}
    gated = {check.cell["cell"] for check in checks_of(results)}
    found = []
    for row in moved:
        cell, clear = results.cells[row["cell"]], _excludes_zero(row)
        about = results.about(cell["metric"])
        is_variant = about.variant_of and not about.estimates
        is_overall = cell["slice"] in overall and not (cell["subject"] or is_variant)
        leads = is_overall and cell["metric"] in names and cell["probe"] == BASELINE
        if leads or row["cell"] in gated or (is_overall and clear and about.better):
            place = names.index(cell["metric"]) if leads else len(names)
            found.append(((not clear, row["cell"] not in gated, place), row))
    return [row for _, row in sorted(found, key=itemgetter(0))]


def _excludes_zero(row: Row) -> bool:
    return row.get("low", 0) * row.get("high", 0) > 0


def _flip(row: Row) -> str:
    shown = systems_shown(row["first"], row["second"])
    repeat = f"repeat {row['repeat']}" * bool(row["repeat"])
    trial = row["judge"], f"item {row['item']}", shown, row["criterion"], row["probe"], repeat
    return f"{', '.join(filter(None, trial))}: {row['old']} → {row['new']}"


def _movement(row: Row) -> str:
    text = f"{row['cell']}: {figure(row['old'])} → {figure(row['new'])}"
    if math.isnan(row.get("low", math.nan)):
        return text
    paired = "{shared_difference:+.3g} [{low:+.3g}, {high:+.3g}] on {shared_items} shared items"
    chance = ", within chance" * (not _excludes_zero(row))
    return f"{text} ({paired.format(**row)}{less_unpaired(row)}{chance})"
