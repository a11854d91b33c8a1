"""A cell's arithmetic, what it left out, and the items that move it most."""

import math
import re
from collections import Counter
from typing import Any

import numpy as np

from judgeaudit.audit.run_record import RunRecord, Workings
from judgeaudit.cells import cell_id, slice_name
from judgeaudit.errors import JudgeauditError
from judgeaudit.metrics.examples import clipped
from judgeaudit.metrics.slices import Slice
from judgeaudit.metrics.stage import tidy
from judgeaudit.report.results import Row
from judgeaudit.stats.arrays import Array
from judgeaudit.study.judges import PanelJudge
from judgeaudit.study.probes import NEUTRAL
from judgeaudit.tasks import ALL_JUDGES, BASELINE

MOVERS = 8
_SUMS_SHOWN = 40


def workings_of(record: RunRecord, cell: Row) -> tuple[Workings, Slice]:
    workings = record.workings(cell)
    if workings is None:
        raise JudgeauditError(f"This version does not compute {cell['cell']}. Run the study again.")
    return workings, record.slices[cell["slice"]][1]


def reasons(workings: Workings) -> Array:
    """For each verdict, the first reason why it is left out; empty where it is used."""
    selection = workings.selection
    why = np.full(selection.verdict.shape, "", dtype=object)
    for reason, mask in reversed(selection.left_out.items()):
        why[mask] = reason
    return why


def summarise(record: RunRecord, cell: Row) -> dict[str, Any]:
    workings, piece = workings_of(record, cell)
    metric, selection = workings.metric, workings.selection
    statistics, reduce = piece.prepare(workings.tally, metric.reduction(selection))
    sums = statistics.sum(axis=0)
    value = float(reduce(sums))
    left_out = _left_out(workings, piece)
    return {
        **cell,
        "value": tidy(value),
        "stored_value": cell["value"],
        "title": metric.title,
        "definition": metric.definition,
        "better": metric.better,
        "terms": metric.terms,
        "sums": list(map(tidy, sums.tolist())),
        "arithmetic": _arithmetic(workings, piece, sums, value),
        "left_out": left_out,
        "assumed": _assumed(workings, piece),
        "bounds": _bounds(record, cell, workings, piece, sums, left_out),
        "movers": _movers(workings, piece, value - reduce(sums - statistics)),
        "published": [row for row in record.results.comparison if row["cell"] == cell["cell"]],
        "derived_from": _derived_from(record, cell, piece),
    }


def _arithmetic(workings: Workings, piece: Slice, sums: Array, value: float) -> str:
    result = "undefined" if math.isnan(value) else f"{value:.6g}"
    if piece.parts:
        reduce = workings.metric.reduction(workings.selection)
        parts = " + ".join(f"{part:.6g}" for part in reduce(sums.reshape(len(piece.parts), -1)))
        return f"({parts}) / {len(piece.parts)} = {result}, the mean of {', '.join(piece.parts)}"
    terms = re.split(", (?:then )?", workings.metric.terms)
    if len(sums) in (2, 3) and sums[1] and math.isclose(sums[0] / sums[1], value):
        return f"{sums[0]:.8g} / {sums[1]:.8g} = {result} ({' / '.join(terms[:2])})"
    shown = ", ".join(f"{total:.8g}" for total in sums[:_SUMS_SHOWN]) + ", …" * (
        len(sums) > _SUMS_SHOWN
    )
    return f"{result}, from the sums {shown} ({workings.metric.terms})"


def _assumed(workings: Workings, piece: Slice) -> dict[str, int]:
    """The items with missing verdicts that an option such as `unparsed:` has filled in."""
    selection = workings.selection
    evidence = selection.evidence
    if selection.voters or selection.judge not in evidence.config.judges:
        return {}
    missing = np.isnan(evidence.verdicts(selection.judge).value[selection.trial]) & selection.used
    places = selection.item[missing]
    return dict(Counter(evidence.items["item"].iloc[places[np.isin(places, piece.items)]]))


def _left_out(workings: Workings, piece: Slice) -> dict[str, int]:
    selection = workings.selection
    if not workings.counts[piece.items, 1].any():
        return {}
    inside = np.isin(selection.item, piece.items)
    why = reasons(workings)[inside]
    why = why if selection.asked is None else why[selection.asked[inside]]
    return {reason: int(n) for reason in selection.left_out if (n := (why == reason).sum())}


def _bounds(
    record: RunRecord,
    cell: Row,
    workings: Workings,
    piece: Slice,
    sums: Array,
    left_out: dict[str, int],
) -> list[float] | None:
    """The least and the most that the value could be, had what is left out been there."""
    ends = [_sibling(record, cell, metric=f"{cell['metric']}_{end}") for end in ("min", "max")]
    if left_out and all(ends):
        return [record.results.cells[end]["value"] for end in ends]
    limits, used, missing = workings.metric.bounds(sums), cell["n"], sum(left_out.values())
    is_mean = len(sums) == 2 and used and sums[1] in (used, used / 2) and workings.metric.averaged
    if not (missing and limits and is_mean) or piece.parts:
        return None
    return [tidy((cell["value"] * used + limit * missing) / (used + missing)) for limit in limits]


def _movers(workings: Workings, piece: Slice, changes: Array) -> list[dict[str, Any]]:
    evidence, changes = workings.selection.evidence, np.round(np.nan_to_num(changes), 12)
    ids, questions = evidence.remember(
        "names", lambda: (evidence.items["item"].tolist(), evidence.items["question"].tolist())
    )
    involved = np.flatnonzero(workings.counts[piece.items].any(axis=1))
    largest = involved[np.argsort(-np.abs(changes[involved]), kind="stable")[:MOVERS]]
    return [
        {
            "item": ids[place],
            "question": clipped(questions[place][:400], 110),
            "moves_it_by": tidy(change),
        }
        for place, change in zip(
            piece.items[largest].tolist(), changes[largest].tolist(), strict=True
        )
    ]


def _sibling(record: RunRecord, cell: Row, **changes: str) -> str:
    key = cell | changes
    name = cell_id(key["judge"], key["metric"], key["subject"], key["slice"], key["probe"])
    return name if name in record.results.cells and name != cell["cell"] else ""


def _derived_from(record: RunRecord, cell: Row, piece: Slice) -> list[str]:
    config, criterion = record.study.config, record.slices[cell["slice"]][0]
    judge, plain_metric = config.judges.get(cell["judge"]), cell["metric"].removeprefix("weighted_")
    members = judge.members if isinstance(judge, PanelJudge) else []
    members = list(config.judges) if cell["judge"] == ALL_JUDGES else members
    leads = [
        _sibling(record, cell, slice=slice_name(criterion, part)) for part in piece.parts or ()
    ]
    for member in members if cell["metric"] != "fleiss_kappa" or judge else ():
        leads.append(_sibling(record, cell, judge=member, metric=plain_metric))
    if cell["probe"] != BASELINE and not cell["probe"].endswith(NEUTRAL):
        leads.append(
            _sibling(record, cell, metric="coverage", probe=cell["probe"].partition(":")[0])
        )
        leads += [
            _sibling(record, cell, metric=m, probe=BASELINE) for m in ("coverage", "accuracy")
        ]
    if cell["metric"] == "mean_system_pearson":
        systems = record.evidence(criterion).systems
        leads += [_sibling(record, cell, metric="system_pearson", subject=s) for s in systems]
    return list(filter(None, leads))
