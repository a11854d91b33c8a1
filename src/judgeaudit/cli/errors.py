"""judgeaudit errors"""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from judgeaudit.cli.arguments import AsJson, StudyOrResults
from judgeaudit.cli.display import heading, print_json, say, say_outdated
from judgeaudit.commands.outputs import prepare_output
from judgeaudit.core.errors import count, ending
from judgeaudit.lineage.documents import Row
from judgeaudit.tables.escape import csv_cell, write_csv

_WIDTH = 150


def errors(
    study: StudyOrResults,
    judge: Annotated[str | None, typer.Option(help="Only this judge's.")] = None,
    csv: Annotated[Path | None, typer.Option(help="Write them here, with whole texts.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the verdicts that differ from their labels, and the labels that every judge disputes."""
    from judgeaudit.commands.explain import open_record
    from judgeaudit.lineage.errors import columns_of, list_errors

    record = open_record(study)
    found = list_errors(record, judge)
    if csv:
        rows = (row | {"verdict": ""} if row["verdict"] is None else row for row in found)
        write_csv(prepare_output(csv, record.study), columns_of(record.config), rows)
    if as_json:
        print_json(found)
    else:
        _show(found, [judge] if judge else list(record.config.judges), csv)
    if record.is_outdated:
        say_outdated(study)


def _show(found: list[Row], judges: list[str], csv: Path | None) -> None:
    if found and not csv:
        say("\n".join(map(_error, found)))
    heading(f"Verdicts that differ from the label ({len(found):,})")
    errors = Counter(row["judge"] for row in found)
    say("\n".join(f"  {name}: {errors[name]:,}" for name in judges))
    # Both orders of a pair have one label.
    disputed = {_key(row): row for row in reversed(found) if row["disputed"] == "yes"}
    if disputed:
        heading(
            f"Labels that every judge disputes ({len(disputed):,}). People err too: check them."
        )
        say("\n".join(f"  {_trial(disputed[key])}" for key in sorted(disputed)))
    if csv:
        say(f"\nWrote {count(len(found), 'row')} to {csv}.")


def _systems(row: Row) -> list[str]:
    return [row[side] for side in ("system", "first", "second") if side in row]


def _key(row: Row) -> tuple[str, ...]:
    return row["item"], row.get("criterion", ""), *sorted(_systems(row))


def _trial(row: Row) -> str:
    names = filter(None, (row["item"], " against ".join(_systems(row)), row.get("criterion")))
    return f"{', '.join(names)}: the label is {csv_cell(row['label'])}"


def _error(row: Row) -> str:
    verdict = row["status"] if row["verdict"] is None else csv_cell(row["verdict"])
    lines = [f"{row['judge']}, {_trial(row)}, and the verdict {verdict}"]
    for name in ("question", "reference", "answer", "first_answer", "second_answer", "reply"):
        if text := " ".join(row.get(name, "").split()):
            cut = ending(text, _WIDTH) if name == "reply" else f"{text[:_WIDTH]}…"
            lines.append(f"  {name.replace('_', ' ')}: {cut if text[_WIDTH:] else text}")
    return "\n".join(lines)
