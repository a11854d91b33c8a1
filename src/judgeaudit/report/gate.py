"""The release gate: each bound against the whole interval of each cell that it covers."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from judgeaudit.core.cells import (
    BASELINE,
    CELL_KEY,
    HOLDOUT,
    OVERALL,
    Cell,
    cell_id,
    either_way,
    grouped_by,
    slice_name,
)
from judgeaudit.core.errors import InputError, count, listed, suggest
from judgeaudit.core.limits import MIN_CLUSTERS
from judgeaudit.metrics.traits import Traits
from judgeaudit.report.cautions import flattered, is_constant, pools
from judgeaudit.report.ranges import wider_range
from judgeaudit.report.table import Entry, ReportTable, cell_name, entry, in_words, number
from judgeaudit.report.text_formats import markdown_table, markdown_warnings
from judgeaudit.results.folder import Results, View
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.gate import Bound, Gate
from judgeaudit.study.probes import turns_among
from judgeaudit.tables.escape import markdown_text

PASS, FAIL, INCONCLUSIVE = "pass", "fail", "inconclusive"
EXIT_STATUS = {PASS: 0, FAIL: 1, INCONCLUSIVE: 3}


@dataclass(frozen=True)
class Check:
    cell: Cell
    bound: str
    outcome: str
    note: str = ""
    more_items: int = 0
    """About how many would decide it, where that can be said."""
    as_named: Sequence[Cell] = ()
    """The cell as the gate names it: once for each judge that it is held against."""

    @property
    def judges(self) -> list[str]:
        return [cell["judge"] for cell in self.as_named]


class Decision(NamedTuple):
    outcome: str
    table: ReportTable


def checks_of(results: Results) -> list[Check]:
    gate = results.config.gate or Gate()
    checks = []
    for bound in gate.bounds:
        for name, as_named in covered(results, bound).items():
            check = _held_by_range(results, results.cells[name], bound, gate.min_coverage)
            check = _on_all_answers(results, check, bound)
            notes = filter(None, [check.note, *_doubts(results, check, bound)])
            checks.append(replace(check, note=" ".join(notes), as_named=as_named))
    return checks


def untested(results: Results) -> Iterator[str]:
    """A judge that took no probe, or a criterion with no labels, has no cell to fail with."""
    for bound in (results.config.gate or Gate()).bounds:
        cells = [results.cells[name] for name in covered(results, bound)]
        spared = _spared(results, bound, cells)
        for view in results.views() if bound.slice is None else ():
            if own := [cell for cell in cells if cell["slice"] == view.overall]:
                only_here = (j for j in _spared(results, bound, own) if j not in spared)
                spared += [f"{judge} on {view.criterion}" for judge in only_here]
            elif view.criterion:
                spared.append(f"the criterion {view.criterion}")
        if spared:
            yield f"The bound on {bound.metric} does not test {listed(spared)}, for want of a cell."


def _spared(results: Results, bound: Bound, cells: list[Cell]) -> list[str]:
    tested = {judge for cell in cells for judge in results.judges_in(cell)}
    return [j for j in results.judges if j not in tested] if tested and not bound.judge else []


def _held_by_range(results: Results, cell: Cell, bound: Bound, min_coverage: float) -> Check:
    """An interval that is too narrow would let a coin pass, or fail a judge that has no fault."""
    wider = wider_range(results, cell)
    check = held_to(results, wider.cell if wider else cell, bound, min_coverage)
    if wider and check.outcome == held_to(results, wider.cell, bound).outcome == INCONCLUSIVE:
        check = replace(check, note=f"It {wider.in_words}, since {wider.cause}.", more_items=0)
    return replace(check, cell=cell)


def _on_all_answers(results: Results, check: Check, bound: Bound) -> Check:
    """Labels that were drawn by verdict can meet a bound which all the answers plainly miss."""
    cell, metric = check.cell, results.for_all_answers(bound.metric)
    if metric == bound.metric or cell["probe"] != BASELINE:
        return check
    estimate = results.cells.get(cell_id(cell["judge"], metric, cell["subject"], cell["slice"]))
    figure, is_in_doubt = "may be far from this", bool(estimate)
    if estimate and not math.isnan(estimate["value"]):
        figure = f"is about {in_words(estimate)}"
        is_in_doubt = held_to(results, estimate, bound).outcome == FAIL
    note = f"The labels were drawn by verdict, and on all answers it {figure}. Bound {metric}."
    outcome = worst([check.outcome, INCONCLUSIVE]) if is_in_doubt else check.outcome
    return replace(check, outcome=outcome, note=f"{check.note} {note}".strip())


def _doubts(results: Results, check: Check, bound: Bound) -> Iterator[str]:
    """Why an outcome may not mean what the bound was written for."""
    cell, config = check.cell, results.config
    judge, about = cell["judge"], results.about(bound.metric)
    limit = max(filter(None, (bound.min, bound.max)), default=0)
    if about.highest is not None and limit > about.highest:
        percent = f": if you mean {limit:g}%, write {limit / 100:g}" * (about.highest == 1)
        yield f"Its scale ends at {about.highest:g}{percent}."
    is_tuned = judge in config.with_panels(config.tuned_judges)
    # Without a holdout, a category may have that name.
    held_out = (slice_name(c, HOLDOUT) for c in config.each_criterion if config.holdout)
    is_on_labels = about.family == "accuracy" or about.estimates
    if check.outcome == PASS and is_on_labels and is_tuned and cell["slice"] not in held_out:
        yield "A threshold was chosen on these labels, which flatters it. Bound a holdout too."
    if check.outcome == PASS and judge in results.judges:
        for view in (view for view in results.views() if cell["slice"] in view.slice_names):
            yield from _easily_met(view, cell, bound)


def _easily_met(view: View, cell: Cell, bound: Bound) -> Iterator[str]:
    judge, chance = cell["judge"], view.by_chance(cell["judge"], bound.metric, cell["slice"])
    if view.about(bound.metric).rewards_not_deciding and (reason := flattered(view, judge)):
        yield f"That is no sign of quality ({reason})."
    elif judge not in view.full_judges:  # A cascade may well keep verdicts of one kind alone.
        return
    elif is_constant(view, judge):
        yield "That is no sign of quality (always gives one verdict)."
    elif (bound.min or 0) <= chance <= (bound.max or 1):
        yield f"Always giving the commonest label would meet it too, with {number(chance)}."


def worst(outcomes: Iterable[str]) -> str:
    return min(outcomes, key=[FAIL, INCONCLUSIVE, PASS].index, default=PASS)


def outcome_of(checks: list[Check]) -> str:
    return worst(check.outcome for check in checks)


def covered(results: Results, bound: Bound) -> dict[str, list[Cell]]:
    """By their ids."""
    cells, about = list(results.cells.values()), results.about(bound.metric)
    return grouped_by("cell", named_by(bound, cells, results.config, about))


def named_by(bound: Bound, cells: list[Any], config: StudyConfig, about: Traits) -> list[Any]:
    """Those of the cells, or of their keys alone, that a bound fits, a pair's either way round."""
    for key in ("metric", *(key for key in CELL_KEY if key != "metric")):
        if key == "judge":
            cells = [named for cell in cells for named in either_way(cell, about.compares_judges)]
        known = list(dict.fromkeys(cell[key] for cell in cells))
        given = getattr(bound, key)
        wanted = [given] if given is not None else _by_default(config, about, key, known)
        cells = [cell for cell in cells if cell[key] in wanted]
        if not cells:
            raise InputError(
                f"gate: the bound on {bound.metric} covers no cell with the {key} "
                f"{wanted[0]!r}. {suggest(wanted[0], known)}"
            )
    return cells


def _by_default(config: StudyConfig, about: Traits, key: str, known: list[str]) -> list[str]:
    usual = {
        "judge": list(config.judges),
        "subject": ["", about.own_subject(config.labeller)],
        "slice": [slice_name(criterion, OVERALL) for criterion in config.each_criterion],
        "probe": [BASELINE],
    }[key]
    turns = turns_among(known, config.probes) if key == "probe" else {}
    return usual if set(usual) & set(known) else [name for name in known if name not in turns]


def held_to(results: Results, cell: Cell, bound: Bound, min_coverage: float = 0) -> Check:
    least = -math.inf if bound.min is None else bound.min
    most = math.inf if bound.max is None else bound.max
    words = " and ".join(f"{w} {n:g}" for w, n in (("≥", least), ("≤", most)) if math.isfinite(n))
    if math.isnan(cell["value"]) and not 0 < cell["n_items"] < MIN_CLUSTERS:
        return Check(cell, words, INCONCLUSIVE, "It is undefined for these verdicts and labels.")
    if math.isnan(cell["low"]):
        lacking = MIN_CLUSTERS - cell["n_items"]
        enough = f"at least {count(lacking, 'more item')} would give one"
        more = enough if lacking > 0 else "it needs more items or groups"
        return Check(cell, words, INCONCLUSIVE, f"It has no interval: {more}.", max(lacking, 0))
    if cell["high"] < least or cell["low"] > most:
        return Check(cell, words, FAIL)
    coverage = _lowest_coverage(results, cell) if min_coverage else None
    if coverage and coverage["value"] < min_coverage:
        outcome = FAIL if coverage["high"] < min_coverage else INCONCLUSIVE
        low = f"{cell_name(results, coverage)} is {coverage['value']:.3f}"
        note = f"{low}, under min_coverage ({min_coverage:g})."
        return Check(cell, words, outcome, note)
    if least <= cell["low"] and cell["high"] <= most:
        return Check(cell, words, PASS)
    note = "The value is on the bound, so no number of items is likely to decide it."
    if needed := _items_needed(cell, least, most):
        note = f"About {count(needed, 'more item')} would decide it."
    return Check(cell, words, INCONCLUSIVE, note, needed)


def _lowest_coverage(results: Results, cell: Cell) -> Cell | None:
    """Of the judges and probes that the cell is made from."""
    judges = results.judges_in(cell) or results.judges
    # A cascade leaves trials to a person by design.
    judges = [name for name in judges if name in results.config.full_judges]
    found = [row for row in results.rows("coverage", slice=cell["slice"]) if row["judge"] in judges]
    counts = partial(pools, results, cell["probe"])
    found = [row for row in found if row["probe"] == BASELINE or counts(row["probe"])]
    return min(found, key=lambda row: row["value"], default=None)


def _items_needed(cell: Cell, least: float, most: float) -> int:
    """An interval narrows with the square root of the items; assume that the value stays put."""
    value, growth = cell["value"], 1.0
    for limit in (limit for limit in (least, most) if cell["low"] <= limit <= cell["high"]):
        reach = value - cell["low"] if limit < value else cell["high"] - value
        if math.isclose(value, limit, abs_tol=1e-9):
            return 0
        # With no events seen, it narrows in proportion to the items instead.
        power = 1 if value in (cell["low"], cell["high"]) else 2
        growth = max(growth, (reach / abs(value - limit)) ** power)
    more = math.ceil(cell["n_items"] * (growth - 1)) or 1
    return int(float(f"{more:.2g}"))


def gate_table(results: Results, checks: list[Check]) -> ReportTable:
    rows = []
    for check in checks:
        value = entry(None if math.isnan(check.cell["value"]) else check.cell)
        notes = map(Entry, (check.bound, check.outcome, check.note))
        rows.append([Entry(cell_name(results, check.cell)), value, *notes])
    header = ["Cell", "Value", "Bound", "Outcome", "Note"]
    caption = " ".join(untested(results))
    return ReportTable(f"Gate: {outcome_of(checks)}", caption, header, rows)


def gate_decision(results: Results) -> Decision:
    table = gate_table(results, checks := checks_of(results))
    caption = (
        "A cell passes when its whole 95% interval is inside the bound, and fails when it is "
        f"wholly outside. {table.caption}"
    )
    return Decision(outcome_of(checks), replace(table, caption=caption.strip()))


def in_markdown(study: str, decisions: list[Decision], warnings: list[str]) -> str:
    parts = [f"## Judge gate for {markdown_text(study)}: {worst(d.outcome for d in decisions)}"]
    for _, table in decisions:
        parts += [f"### {markdown_text(table.title)}"] * (len(decisions) > 1)
        parts += [markdown_table(table), markdown_text(table.caption)]
    return "\n\n".join(parts + markdown_warnings(warnings)) + "\n"


def gate_markdown(results: Results) -> str:
    if not (decision := gate_decision(results)).table.rows:
        return "This study has no gate.\n"
    return in_markdown(results.manifest["study"], [decision], results.warnings)
