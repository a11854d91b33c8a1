"""A cell's arithmetic, what it left out, and the items that move it most."""

from collections import Counter
from functools import partial

import numpy as np

from judgeaudit.core.cells import ALL_JUDGES, BASELINE, Cell, id_of, slice_name
from judgeaudit.core.errors import InputError, JudgeauditError
from judgeaudit.lineage.arithmetic import arithmetic
from judgeaudit.lineage.documents import Mover, Summary
from judgeaudit.lineage.run_record import Computation, RunRecord
from judgeaudit.metrics.examples import clipped
from judgeaudit.metrics.model import Metric
from judgeaudit.metrics.slices import Slice
from judgeaudit.metrics.stage import tidy
from judgeaudit.stats.arrays import Array
from judgeaudit.study.judges import CascadeJudge, Jury

MOVERS = 8


def computation_of(record: RunRecord, cell: Cell) -> tuple[Computation, Slice]:
    computation = record.computation(cell)
    if computation is None:
        if record.results.about(cell["metric"]).own:
            raise InputError(f"{cell['metric']} is a study's own metric, so name its study file.")
        raise JudgeauditError(f"This version does not compute {cell['cell']}. Run the study again.")
    return computation, record.slices[cell["slice"]][1]


def reasons(computation: Computation) -> Array:
    """For each verdict, the first reason why it is left out; empty where it is used."""
    selection = computation.selection
    why = np.full(selection.verdict.shape, "", dtype=object)
    for reason, mask in reversed(selection.left_out.items()):
        why[mask] = reason
    return why


def counted_items(computation: Computation, piece: Slice) -> dict[str, float]:
    """The slice's items that the cell counts, and how much; the most first."""
    selection, counted = computation.selection, computation.metric.counted
    if counted is None:
        return {}
    ids, amounts = selection.evidence.items["item"].to_numpy(), computation.amounts
    totals = np.zeros(len(ids))
    (np.add if counted.of_verdicts else np.maximum).at(totals, selection.item, amounts)
    places = piece.items[np.argsort(-totals[piece.items].round(6), kind="stable")]
    return {ids[place]: tidy(totals[place]) for place in places if totals[place]}


@np.errstate(invalid="ignore")  # A user's metric may be infinite.
def summarise(record: RunRecord, cell: Cell) -> Summary:
    computation, piece = computation_of(record, cell)
    metric, by_slice = computation.metric, computation.selection.by_slice
    statistics, reduce = piece.prepare(computation.tally, computation.reduce)
    sums = statistics.sum(axis=0)
    value = float(reduce(sums))
    left_out = _left_out(computation, piece)
    involved = np.flatnonzero(computation.counts[piece.items] @ np.ones(2) * metric.is_sliced)
    changes = value - reduce(sums - statistics[involved]) if len(involved) else np.zeros(0)
    bounds = None if by_slice else _bounds(record, cell, computation, sums, left_out)
    return {
        **cell,
        "value": tidy(value),
        "stored_value": cell["value"],
        "title": metric.title,
        "definition": metric.definition,
        "better": metric.better,
        "terms": metric.terms,
        "sums": list(map(tidy, sums.tolist())),
        "arithmetic": arithmetic(computation, piece, sums, value),
        "left_out": left_out,
        "assumed": _assumed(computation, piece),
        "bounds": bounds if bounds and np.isfinite(bounds).all() else None,
        "movers": _movers(computation, piece.items[involved], changes),
        "published": record.results.published.get(cell["cell"], []),
        "derived_from": _derived_from(record, cell, metric, piece),
    }


def _assumed(computation: Computation, piece: Slice) -> dict[str, int]:
    """The items with missing verdicts that an option such as `unparsed:` has filled in."""
    selection = computation.selection
    evidence = selection.evidence
    if selection.voters or selection.judge not in evidence.config.judges:
        return {}
    missing = np.isnan(evidence.verdicts(selection.judge).value[selection.trial]) & selection.used
    if not len(places := selection.item[missing]):
        return {}
    return dict(Counter(evidence.items["item"].iloc[places[np.isin(places, piece.items)]]))


def _left_out(computation: Computation, piece: Slice) -> dict[str, int]:
    selection = computation.selection
    if not computation.counts[piece.items, 1].any():
        return {}
    inside = np.isin(selection.item, piece.items)
    why = reasons(computation)[inside]
    why = why if selection.asked is None else why[selection.asked[inside]]
    return {reason: int(n) for reason in selection.left_out if (n := (why == reason).sum())}


def _bounds(
    record: RunRecord, cell: Cell, computation: Computation, sums: Array, left_out: dict[str, int]
) -> list[float] | None:
    """The least and the most that the value could be, had what is left out been there."""
    metric, piece = record.metrics[cell["metric"]], record.slices[cell["slice"]][1]
    ends = [_sibling(record, cell, metric=end) for end in metric.bounded_by]
    if left_out and ends and all(ends):
        return [record.results.cells[end]["value"] for end in ends]
    used, missing = cell["n"], sum(left_out.values())
    is_mean = len(sums) == 2 and used and sums[1] in (used, used / 2) and metric.averaged
    if not (missing and is_mean) or piece.parts or not (limits := computation.bounds(sums)):
        return None
    return [tidy((cell["value"] * used + limit * missing) / (used + missing)) for limit in limits]


def _movers(computation: Computation, items: Array, changes: Array) -> list[Mover]:
    evidence = computation.selection.evidence
    changes = np.where(np.isfinite(changes), changes, 0).round(12)
    columns = ("item", "question")
    ids, questions = evidence.remember("names", lambda: [list(evidence.items[c]) for c in columns])
    largest = np.argsort(-np.abs(changes), kind="stable")[:MOVERS]
    moves = zip(items[largest].tolist(), changes[largest].tolist(), strict=True)
    return [
        Mover(item=ids[at], question=clipped(questions[at][:400], 110), moves_it_by=tidy(change))
        for at, change in moves
    ]


def _sibling(record: RunRecord, cell: Cell, **changes: str) -> str:
    name = id_of({**cell, **changes})
    return name if name in record.results.cells and name != cell["cell"] else ""


def _derived_from(record: RunRecord, cell: Cell, metric: Metric, piece: Slice) -> list[str]:
    config, criterion = record.config, record.slices[cell["slice"]][0]
    judge, subject = config.judges.get(cell["judge"]), cell["subject"]
    members = judge.members if isinstance(judge, Jury | CascadeJudge) else []
    members = list(config.judges) if cell["judge"] == ALL_JUDGES and subject else members
    sibling = partial(_sibling, record, cell)
    leads = [sibling(slice=slice_name(criterion, part)) for part in piece.parts or ()]
    of_members = (subject and metric.made_from) or metric.name
    leads += [sibling(judge=member, metric=of_members) for member in members]
    if (probe := cell["probe"]) != BASELINE:
        leads.append(sibling(metric="coverage", probe=record.results.turns.get(probe, probe)))
        leads += [sibling(metric=name, probe=BASELINE) for name in ("coverage", "accuracy")]
    if metric.made_from and not subject:
        systems = record.evidence(criterion).systems
        leads += [sibling(metric=metric.made_from, subject=s) for s in systems]
    return list(filter(None, leads))
