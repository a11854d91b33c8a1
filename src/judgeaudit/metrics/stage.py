"""Computes every cell with its interval, and the paired differences between judges."""

import itertools
import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import pandas as pd

from judgeaudit.core.cells import CELL_KEY, OVERALL, Cell, cell_id, slice_name
from judgeaudit.core.errors import InputError, suggest
from judgeaudit.metrics.biases import corrected
from judgeaudit.metrics.definitions import calibration, metrics_of
from judgeaudit.metrics.definitions.agreement import raters
from judgeaudit.metrics.examples import examples_of
from judgeaudit.metrics.leads import Difference, doubtful_leads
from judgeaudit.metrics.model import Metric, Selection
from judgeaudit.metrics.notes import notes_on
from judgeaudit.metrics.slices import Slice, slices_of
from judgeaudit.stages.combine.distributions import source_of
from judgeaudit.stats import intervals
from judgeaudit.study.checks import twin_judges
from judgeaudit.study.load import Study
from judgeaudit.tables.evidence import Evidence
from judgeaudit.tables.layouts import StudyTables, as_table

_Rows = dict[str, list[Mapping[str, object]]]


class MetricTables(NamedTuple):
    metrics: pd.DataFrame
    differences: pd.DataFrame
    examples: pd.DataFrame
    biases: pd.DataFrame
    reliability: pd.DataFrame
    doubtful_leads: pd.DataFrame


class _Estimated(NamedTuple):
    row: Cell
    estimate: intervals.Estimate
    bounds: intervals.Bounds | None


def compute_metrics(study: Study, tables: StudyTables) -> tuple[MetricTables, list[str]]:
    """The tables, and notes for the report."""
    config, metrics, notes = study.config, metrics_of(study).values(), list[str]()
    rows: _Rows = {name: [] for name in MetricTables._fields}
    for evidence, slices in _parts(study, tables, notes):
        if not evidence.of_holdout:
            notes += notes_on(evidence, slices)
        gaps = [gap for metric in metrics for gap in _measure(metric, evidence, slices, rows)]
        rows["differences"] += gaps
        rows["doubtful_leads"] += doubtful_leads(metrics, evidence, slices, gaps)
        if evidence.of_holdout:
            continue
        rows["examples"] += examples_of(evidence, any(metric.fits_ranking for metric in metrics))
        rows["reliability"] += _reliability(evidence) if any(m.has_bins for m in metrics) else []
    found = {n: as_table(n, pd.DataFrame(r).reset_index(names="position")) for n, r in rows.items()}
    found["biases"] = as_table("biases", corrected(found["biases"]))
    if twins := twin_judges(config):
        notes.append(
            f"Warning: {twins} make the same requests and share their replies, so they agree by "
            "construction. To ask again, use the repeat probe, or give each its own version."
        )
    return MetricTables(**found), list(dict.fromkeys(notes))


def _parts(
    study: Study, tables: StudyTables, notes: list[str]
) -> Iterator[tuple[Evidence, list[Slice]]]:
    """A holdout has evidence of its own, so that revealing it moves no other cell."""
    slices = slices_of(study.config, tables.items)
    for criterion in study.config.each_criterion:
        for is_holdout, some in itertools.groupby(slices, lambda piece: piece.is_holdout):
            evidence = Evidence(study.config, tables, criterion, is_holdout, notes=notes)
            if not is_holdout:
                _check_names(evidence)
            yield evidence, list(some)
            evidence.forget()


def foresee_cells(study: Study, tables: StudyTables, names: list[str]) -> list[dict[str, str]]:
    """The keys of these metrics' cells. It computes no value, and refuses what the stage would."""
    metrics, found, notes = metrics_of(study), list[dict[str, str]](), list[str]()
    for evidence, slices in _parts(study, tables, notes):
        for name in names:
            if name not in metrics:
                problem = f"this study has no metric {name!r}. {suggest(name, metrics)}"
                raise InputError(f"{study.path.name}: gate: {problem}")
            parts = [p.name for p in slices if metrics[name].has_cell_in(p)]
            for s, part in itertools.product(metrics[name].select(evidence), parts):
                key = s.judge, name, s.subject, slice_name(evidence.criterion, part), s.probe
                found.append(dict(zip(CELL_KEY, key, strict=True)))
    for name in sorted(set(names) - {cell["metric"] for cell in found}):
        lacks = " ".join(notes[:1]) or "It needs what the study lacks, such as labels or a probe."
        raise InputError(f"{study.path.name}: gate: {name} will have no cell. {lacks}")
    return found


def _measure(
    metric: Metric, evidence: Evidence, slices: list[Slice], tables: _Rows
) -> list[Difference]:
    """Adds its cells to the tables, and returns the differences between judges."""
    rivals: dict[str, list[_Estimated]] = {}
    slices = list(filter(metric.has_cell_in, slices))
    for selection in metric.select(evidence) if slices else ():
        cells = list(_cells_of(metric, selection, slices))
        tables["metrics"] += [cell.row for cell in cells]
        if metric.tests_bias and not evidence.of_holdout:
            overall = cells[0]
            p_value = intervals.p_value(overall.estimate)
            tables["biases"].append({**overall.row, "criterion": evidence.criterion, "p": p_value})
        for cell in cells if metric.ranks(selection) else ():
            rivals.setdefault(cell.row["slice"], []).append(cell)
    return [row for cells in rivals.values() for row in _differences(cells)]


def _reliability(evidence: Evidence) -> Iterator[dict[str, object]]:
    """The bins behind each judge's calibration error, and where its distribution comes from."""
    for selection in calibration.calibrated(evidence):
        source = source_of(evidence, selection.judge)
        about = {"criterion": evidence.criterion, "judge": selection.judge, "source": source}
        bins = calibration.reliability_tally(selection).sum(axis=0).reshape(3, -1).T
        for confidence, agreeing, n in bins:
            if n:
                shares = {"confidence": tidy(confidence / n), "agreement": tidy(agreeing / n)}
                yield {**about, **shares, "n": n}


def _check_names(evidence: Evidence) -> None:
    raters(evidence)
    for system in evidence.systems:
        if system not in evidence.all_systems:
            hint = suggest(system, evidence.all_systems)
            raise InputError(f"systems: no answer is from {system!r}. {hint}")


def _cells_of(metric: Metric, selection: Selection, slices: list[Slice]) -> Iterator[_Estimated]:
    tally, counts = metric.tally(selection), selection.counts()
    used = (counts[:, 0] > 0) & (selection.by_slice or tally.any(axis=1))
    reduce = metric.reduction(selection)
    decisive = metric.rests_on(tally) if metric.rests_on else used
    for piece in slices:
        if selection.by_slice and piece.name != OVERALL and not metric.estimator:
            tally = metric.tally_within(selection, piece)
        if metric.estimator:
            estimate = metric.estimator(selection, piece)
        else:
            estimate = piece.estimate(tally, reduce, decisive)
        bounds = metric.bounds_of(tally, tally[piece.items].sum(axis=0), reduce)
        if not metric.is_sampled:
            low, high = intervals.NO_INTERVAL
        elif metric.interval:
            low, high = metric.interval(estimate, selection, piece)
        elif metric.rests_on and bounds:
            low, high = intervals.sparse_interval(estimate, bounds)
        else:
            low, high = intervals.interval(estimate, bounds)
        name = slice_name(selection.evidence.criterion, piece.name)
        n, excluded = (column[piece.items].sum() for column in counts.T)
        row: Cell = {
            "cell": cell_id(selection.judge, metric.name, selection.subject, name, selection.probe),
            "judge": selection.judge,
            "metric": metric.name,
            "subject": selection.subject,
            "slice": name,
            "probe": selection.probe,
            "value": tidy(estimate.value),
            "low": tidy(low),
            "high": tidy(high),
            "n": int(n),
            "n_items": int(used[piece.items].sum()),
            "excluded": int(excluded),
        }
        yield _Estimated(row, estimate, bounds)


def tidy(number: float) -> float:
    """Ten significant digits, and no rounding dust, so that machines agree on a table's hash."""
    return 0.0 if abs(number) < 1e-14 else float(f"{number:.10g}")


def _differences(cells: list[_Estimated]) -> Iterator[Difference]:
    for one, other in itertools.combinations(cells, 2):
        # TOV's range grows with the number of answers, and only equal ranges compare.
        if one.bounds and other.bounds and not math.isclose(one.bounds[1], other.bounds[1]):
            continue
        gap = intervals.difference(one.estimate, other.estimate)
        span = one.bounds[1] - one.bounds[0] if one.bounds else None
        low, high = intervals.difference_interval(gap, span)
        if not math.isnan(low):
            figures = {"difference": tidy(gap.value), "low": tidy(low), "high": tidy(high)}
            yield {**one.row, "other": other.row["judge"], **figures}
