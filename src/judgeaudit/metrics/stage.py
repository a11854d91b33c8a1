"""Computes every cell with its interval, and the paired differences between judges."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from judgeaudit.cells import CELL_KEY, cell_id, slice_name
from judgeaudit.errors import InputError, suggest
from judgeaudit.metrics.biases import with_verdicts
from judgeaudit.metrics.definitions import calibration, metrics_of
from judgeaudit.metrics.evidence import Evidence
from judgeaudit.metrics.examples import examples_of
from judgeaudit.metrics.model import Metric, Selection
from judgeaudit.metrics.slices import Slice, slices_of
from judgeaudit.stats import intervals
from judgeaudit.study.load import Study
from judgeaudit.tables import write_table
from judgeaudit.tasks import BASELINE
from judgeaudit.workflow.workspace import Workspace

_TABLES = ("metrics", "differences", "examples", "biases", "reliability")


@dataclass
class Cell:
    row: dict[str, Any]
    estimate: intervals.Estimate
    bounds: intervals.Bounds | None


def run(study: Study, work: Workspace) -> None:
    config, metrics = study.config, metrics_of(study)
    tables: dict[str, list[dict[str, Any]]] = {name: [] for name in _TABLES}
    slices: list[Slice] = []
    for criterion in config.criteria or [""]:
        evidence = Evidence(config, work, criterion)
        _check_systems(evidence)
        slices = slices or slices_of(config, evidence.items)
        for metric in metrics.values():
            _measure(metric, evidence, slices, tables)
        tables["examples"] += examples_of(evidence, with_cycles="tov" in metrics)
        tables["reliability"] += _reliability(evidence) if "ece" in metrics else []
    tables["biases"] = with_verdicts(tables["biases"])
    for name, rows in tables.items():
        write_table(work, name, [{**row, "position": place} for place, row in enumerate(rows)])


def _measure(
    metric: Metric, evidence: Evidence, slices: list[Slice], tables: dict[str, list[dict[str, Any]]]
) -> None:
    rivals: dict[str, list[Cell]] = {}
    for selection in metric.select(evidence):
        cells = list(cells_of(metric, selection, slices))
        tables["metrics"] += [cell.row for cell in cells]
        if metric.name == "pull":
            overall = cells[0]
            p_value = intervals.p_value(overall.estimate)
            tables["biases"].append(overall.row | {"criterion": evidence.criterion, "p": p_value})
        for cell in cells if _is_ranked(metric, selection) else ():
            rivals.setdefault(cell.row["slice"], []).append(cell)
    for cells in rivals.values():
        tables["differences"] += _differences(cells)


def _reliability(evidence: Evidence) -> Iterator[dict[str, Any]]:
    """The bins behind each judge's calibration error, and where its distribution comes from."""
    for selection in calibration.calibrated(evidence):
        source = calibration.source_of(evidence, selection.judge)
        about = {"criterion": evidence.criterion, "judge": selection.judge, "source": source}
        for confidence, agreeing, n in (
            calibration.reliability_tally(selection).sum(axis=0).reshape(3, -1).T
        ):
            if n:
                yield about | {
                    "confidence": tidy(confidence / n),
                    "agreement": tidy(agreeing / n),
                    "n": n,
                }


def _check_systems(evidence: Evidence) -> None:
    for system in evidence.systems:
        if system not in evidence.all_systems:
            raise InputError(
                f"systems: no answer is from {system!r}. {suggest(system, evidence.all_systems)}"
            )


def cells_of(metric: Metric, selection: Selection, slices: list[Slice]) -> Iterator[Cell]:
    tally, counts = metric.tally(selection), selection.counts()
    used = (counts[:, 0] > 0) & tally.any(axis=1)
    reduce, decisive = (
        metric.reduction(selection),
        metric.rests_on(tally) if metric.rests_on else used,
    )
    for piece in slices:
        if piece.parts and not metric.averaged:
            continue
        estimate = piece.estimate(tally, reduce, decisive)
        bounds = metric.bounds(tally[piece.items].sum(axis=0))
        if metric.rests_on and bounds:
            low, high = intervals.sparse_interval(estimate, bounds)
        else:
            low, high = intervals.interval(estimate, bounds)
        name = slice_name(selection.evidence.criterion, piece.name)
        key = selection.judge, metric.name, selection.subject, name, selection.probe
        n, excluded = counts[piece.items].sum(axis=0)
        row = {
            "cell": cell_id(*key),
            **dict(zip(CELL_KEY, key, strict=True)),
            "value": tidy(estimate.value),
            "low": tidy(low),
            "high": tidy(high),
            "n": int(n),
            "n_items": int(used[piece.items].sum()),
            "excluded": int(excluded),
        }
        yield Cell(row, estimate, bounds)


def tidy(number: float) -> float:
    """Ten significant digits, and no rounding dust, so that machines agree on a table's hash."""
    return 0.0 if abs(number) < 1e-14 else float(f"{number:.10g}")


def _is_ranked(metric: Metric, selection: Selection) -> bool:
    return (
        metric.better in ("higher", "lower")
        and (
            selection.judge in selection.evidence.config.judges
            or metric.name.startswith("held_out")
        )
        and selection.subject in ("", selection.evidence.config.labeller)
        and selection.probe == BASELINE
    )


def _differences(cells: list[Cell]) -> Iterator[dict[str, Any]]:
    for one, other in itertools.combinations(cells, 2):
        # TOV's range grows with the number of answers, and only equal ranges compare.
        if one.bounds and other.bounds and not math.isclose(one.bounds[1], other.bounds[1]):
            continue
        gap = intervals.difference(one.estimate, other.estimate)
        span = one.bounds[1] - one.bounds[0] if one.bounds else None
        low, high = intervals.difference_interval(gap, span)
        if not math.isnan(low):
            yield {
                **{key: one.row[key] for key in ("metric", "slice", "judge")},
                "other": other.row["judge"],
                "difference": tidy(gap.value),
                "low": tidy(low),
                "high": tidy(high),
            }
