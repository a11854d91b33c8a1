"""Where a judge holds and where it breaks: each claim is a cell's interval against a line."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from operator import itemgetter

from judgeaudit.core.cells import BASELINE, OVERALL, Cell
from judgeaudit.metrics.traits import OWN
from judgeaudit.report.cautions import LOW_COVERAGE, flattered, is_constant, pools, silenced
from judgeaudit.report.gate import FAIL, INCONCLUSIVE, PASS, Check, checks_of, held_to
from judgeaudit.report.table import in_words, number
from judgeaudit.results.folder import Results, View
from judgeaudit.study.gate import Bound

RULES = (
    "A judge holds where the whole 95% interval is on the good side of the line, and breaks where "
    "it is wholly on the bad side. The line is the gate's where the study has one for that "
    "number, and the gate also asks for coverage. Otherwise it is a default, which gate: in the "
    "study replaces. A pull is called a bias, and breaks, once it survives Holm's correction and "
    "its interval reaches past the line. A judge that gives one verdict to everything breaks, and "
    "gets no credit for what that makes easy. Nor does an IPI that is low only by not deciding, "
    "or a measure under a probe that costs the judge many of its verdicts."
)


@dataclass(frozen=True)
class _Line:
    """What a metric is held to where the gate says nothing."""

    metric: str
    min: float | None = None
    max: float | None = None
    needs_grades: bool = False
    is_share_of_scale: bool = False
    needs_random_labels: bool = False
    """It has no estimate for all answers, which labels that were drawn by verdict call for."""
    given: str = ""
    """A metric that must hold first, since this one would only repeat its fault."""
    trivially_met: bool = True
    """One verdict for everything can meet it."""
    under_probes: bool = True
    """Otherwise it is held to the line only under those that cost the judge verdicts."""
    settled_at: float | None = None
    """Nobody needs more items to decide on this value."""

    def suits(self, view: View) -> bool:
        is_skewed = self.needs_random_labels and view.config.label_sampling == "by_verdict"
        is_built_in = view.about(self.metric).family != OWN  # A user's may be named recall.
        return is_built_in and (view.graded or not self.needs_grades) and not is_skewed

    def bound(self, view: View) -> Bound:
        unit = view.config.task.span if self.is_share_of_scale else 1
        least, most = (end and end * unit for end in (self.min, self.max))
        return Bound(metric=self.metric, min=least, max=most)


_LINES = [
    _Line("false_pass_rate", max=0.2),
    _Line("false_fail_rate", max=0.2),
    _Line("recall", min=0.5, needs_random_labels=True),
    _Line("pearson", min=0.5, needs_grades=True, trivially_met=False),
    _Line("mean_offset", min=-0.1, max=0.1, needs_grades=True, is_share_of_scale=True),
    # Ratings that all lie near the middle of the scale can meet the two lines above.
    _Line("weighted_kappa", min=0.5, needs_random_labels=True, given="pearson"),
    _Line("ipi", max=0.2),
    _Line("coverage", min=0.95, trivially_met=False, under_probes=False, settled_at=1),
    _Line("detection_rate", min=0.8, trivially_met=False),
    _Line("pull", min=-0.1, max=0.1),
    _Line("flip_rate", max=0.2),
]
JUDGED_BY = ("accuracy", *(line.metric for line in _LINES))
_MOST_SLICES = 20
"""Among more, some would fall below the line by chance."""
_MOST_CLASSES = 3
"""Of those that do not break, only the weakest are named."""


@dataclass(frozen=True)
class Claim:
    outcome: str
    name: str
    """What is measured, as it would stand in a sentence."""
    text: str
    cell: Cell
    more_items: int = 0
    of_gate: bool = False
    against_trivial: bool = False


def _name(view: View, cell: Cell) -> str:
    title = view.about(cell["metric"]).title
    name = (
        title
        if re.match(r"[A-Z]{2}|Pearson|Brier|\w+['–]", title)
        else title[0].lower() + title[1:]
    )
    name += f" for {cell['subject']}" * bool(cell["subject"])
    name += f" under {cell['probe']}" * (cell["probe"] != BASELINE)
    part = cell["slice"].removesuffix(f":{OVERALL}")
    return name + f" on {part}" * (part != OVERALL)


def _claim(view: View, check: Check, of_gate: bool = False) -> Claim:
    cell, line = check.cell, "the gate asks for" if of_gate else "the line is"
    name = _name(view, cell)
    text = f"Its {name} is {in_words(cell)}, and {line} {check.bound}."
    if math.isnan(cell["value"]):
        text = f"Its {name} is undefined, and {line} {check.bound}."
    elif of_gate and check.note and not check.more_items:
        text += f" {check.note}"
    return Claim(check.outcome, name, text, cell, check.more_items, of_gate)


def _against_trivial(view: View, judge: str) -> Iterator[Claim]:
    if constant := is_constant(view, judge):
        rates = (view.cell(judge, metric) for metric in ("pass_rate", "tie_rate", "coverage"))
        others = (row for m in view.results.metrics for row in view.rows(m, judge=judge))
        text = "It gives the same verdict to everything, as a trivial judge does."
        if shows_it := next(filter(None, rates), None) or next(others, None):
            yield Claim(FAIL, "verdict", text, shows_it, against_trivial=True)
    metric = view.agreement
    chance, cell = view.by_chance(judge, metric), view.cell(judge, metric)
    if math.isnan(chance) or not cell:
        return
    check = held_to(view.results, cell, Bound(metric=metric, min=chance + 1e-9))
    if constant:  # However wide its interval, one verdict cannot beat the commonest.
        check = replace(check, outcome=FAIL)
    stands = {PASS: "beats", FAIL: "does not beat", INCONCLUSIVE: "is not shown to beat"}
    trivial = "of always giving the commonest label"
    name = _name(view, cell)
    text = f"Its {name}, {in_words(cell)}, {stands[check.outcome]} the {number(chance)} {trivial}."
    if chance == 1:  # No judge could beat that, so only erring on most is held against it.
        text = f"Its {name} is {in_words(cell)}, on answers that all have the same label."
        yield Claim(FAIL if cell["high"] < 0.5 else INCONCLUSIVE, name, text, cell)
        return
    more = check.more_items if cell["value"] > chance or math.isnan(cell["low"]) else 0
    yield Claim(check.outcome, name, text, cell, more, against_trivial=True)
    compared = metric, view.about(metric).trivial_baseline
    for part in view.slices if len(view.slices) <= _MOST_SLICES and check.outcome != FAIL else ():
        there, own = (view.cell(judge, m, part=part) for m in compared)
        if there and own and there["high"] < (line := min(own["value"], chance)):
            name = _name(view, there)
            text = f"Its {name}, {in_words(there)}, is below the {number(line)} {trivial}."
            yield Claim(FAIL, name, text, there)


def _held_to_line(view: View, judge: str, line: _Line) -> Iterator[Check]:
    cells = view.rows(view.results.for_all_answers(line.metric), judge=judge)
    bound = line.bound(view)
    yield from (held_to(view.results, cell, bound) for cell in cells if not cell["subject"])
    by_class = sorted((cell for cell in cells if cell["subject"]), key=itemgetter("value"))
    for place, cell in enumerate(by_class):
        check = held_to(view.results, cell, bound)
        if place < _MOST_CLASSES or check.outcome == FAIL:
            yield check


def _by_default(view: View, judge: str) -> Iterator[Claim]:
    idle, silencing = is_constant(view, judge), {row["probe"] for row in silenced(view, judge)}
    held = {""}
    for line in (line for line in _LINES if line.suits(view)):
        for check in _held_to_line(view, judge, line) if line.given in held else ():
            cell, probe = check.cell, check.cell["probe"]
            applies = line.under_probes or probe in {BASELINE, *silencing}
            if probe in view.results.turns or not applies:
                continue
            claim = _claim(view, check)
            if claim.outcome == PASS:
                held.add(line.metric)
            if cell["value"] == line.settled_at and claim.outcome != PASS:
                continue
            biased = any(row["cell"] == cell["cell"] for row in view.biases)
            if biased and claim.outcome != PASS:
                claim = Claim(FAIL, claim.name, f"{claim.text} That is a bias.", cell)
            undecided = view.about(line.metric).rewards_not_deciding and flattered(view, judge)
            flatters = idle or undecided
            is_silenced = any(pools(view.results, probe, other) for other in silencing)
            is_easy = (flatters and line.trivially_met) or is_silenced
            if claim.outcome == FAIL or not is_easy:
                yield claim


def _cause_of_faults(view: View, judge: str) -> Cell | None:
    """Its coverage, where many missing verdicts are counted against the labels."""
    coverage, are_counted = view.cell(judge, "coverage"), view.config.unparsed != "exclude"
    return coverage if are_counted and coverage and coverage["value"] < LOW_COVERAGE else None


def claims_of(results: Results) -> dict[str, list[Claim]]:
    """For each judge; the weightiest first."""
    views, checks = results.views(), checks_of(results)
    gated = {check.cell["cell"] for check in checks}
    found = {}
    for judge in results.judges:
        found[judge] = [
            _claim(views[0], replace(check, cell=cell), of_gate=True)
            for check in checks
            for cell in check.as_named
            if cell["judge"] == judge
        ]
        for view in views if judge in views[0].full_judges else ():
            by_default = (c for c in _by_default(view, judge) if c.cell["cell"] not in gated)
            own = [*_against_trivial(view, judge), *by_default]
            cause = _cause_of_faults(view, judge)
            found[judge] += sorted(own, key=lambda claim: claim.cell is not cause)
    return found
