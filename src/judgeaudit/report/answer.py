"""The report's first lines: which judge to trust, what is wrong with it, and what is not known."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from judgeaudit.core.cells import Cell
from judgeaudit.core.errors import listed
from judgeaudit.core.limits import MIN_CLUSTERS
from judgeaudit.report import cascades, decisions
from judgeaudit.report.cautions import LOW_COVERAGE, caution, flattered, is_constant, unclear_leads
from judgeaudit.report.claims import Claim, claims_of
from judgeaudit.report.gaps import not_measured, why_no_interval
from judgeaudit.report.gate import FAIL, INCONCLUSIVE, PASS, Check, checks_of, outcome_of, untested
from judgeaudit.report.systems import leading_figure
from judgeaudit.report.table import Statement, in_words, number
from judgeaudit.results.folder import Results, View, best_first
from judgeaudit.study.judges import CascadeJudge, OpenAIJudge

_FAULTS_SHOWN = 3
_SHORT_OF_ONE = {"accuracy": "It still differs from the label in {:.1%} of its verdicts."}


@dataclass
class Answer:
    trust: list[Statement] = field(default_factory=list)
    faults: list[Statement] = field(default_factory=list)
    unknown: list[Statement] = field(default_factory=list)
    deciding: list[Statement] = field(default_factory=list)
    chosen: dict[str, Cell] = field(default_factory=dict)
    """For each criterion, the cell that its judge was chosen by."""

    @property
    def best(self) -> Cell | None:
        return next(iter(self.chosen.values()), None)


def _set_aside(view: View, cell: Cell, claims: list[Claim]) -> str:
    """Why a good figure does not make this judge a candidate."""
    judge = cell["judge"]
    if any(claim.of_gate and claim.outcome == FAIL for claim in claims):
        return "it fails the gate"
    if view.value(judge, "coverage") < LOW_COVERAGE:
        return "it often gives no verdict"
    if view.about(cell["metric"]).rewards_not_deciding and (reason := flattered(view, judge)):
        return f"that is no sign of quality ({reason})"
    return "it always gives one verdict" * is_constant(view, judge)


def _figure_name(view: View, cell: Cell) -> str:
    return view.agreement_name if cell["metric"] == view.agreement else "an IPI"


def _trust(view: View, best: Cell, claims: list[Claim], stands_alone: bool) -> Statement:
    judge = best["judge"]
    own = [claim.outcome for claim in claims if claim.cell["cell"] == best["cell"]]
    proven = set(own) == {PASS} and not _set_aside(view, best, claims)
    merit = "trustworthy" if best["metric"] == view.agreement else "consistent"
    figure = f"{_figure_name(view, best)} of {in_words(best)}"
    if not math.isnan(chance := view.by_chance(judge, best["metric"])):
        figure += f", where always giving the commonest label gets {number(chance)}"
    if math.isnan(best["low"]):
        lack = "are too few items" if best["n_items"] < MIN_CLUSTERS else "is too little evidence"
        text = f"There {lack} to trust or rank a judge. {judge} has {figure}."
    elif stands_alone:
        text = f"{judge} {'has' if proven else 'is not shown to be trustworthy: it has'} {figure}."
    elif proven:
        text = f"{judge} is the most {merit} judge here, with {figure}."
    else:
        text = f"No judge here is shown to be trustworthy. The best is {judge}, with {figure}."
    return Statement(text, best)


def _named(claim: Claim) -> Statement:
    """With the judge's name for its pronoun, since the sentence before may be about another."""
    pronoun = re.compile(r"^It(s?)\b")
    text = pronoun.sub(lambda found: claim.cell["judge"] + "'s" * bool(found[1]), claim.text)
    return Statement(text, claim.cell)


def _faults(best: Cell, claims: list[Claim]) -> Iterator[Statement]:
    breaks = [claim for claim in claims if claim.outcome == FAIL]
    yield from map(_named, breaks[:1])
    yield from (Statement(claim.text, claim.cell) for claim in breaks[1:_FAULTS_SHOWN])
    if more := breaks[_FAULTS_SHOWN:]:
        yield Statement(f"It also breaks on its {listed((claim.name for claim in more), 4)}.")
    if not breaks:
        yield Statement(f"No measure shows a clear fault in {best['judge']}.")
        if best["value"] < 1 and (sentence := _SHORT_OF_ONE.get(best["metric"])):
            yield Statement(sentence.format(1 - best["value"]), best)


def _unknown(view: View, cells: list[Cell], claims: list[Claim]) -> Iterator[str]:
    best = cells[0]
    if math.isnan(best["low"]):
        yield why_no_interval(view, best)
        return
    yield from unclear_leads(view.results, cells, best["judge"])
    widest = max(cells, key=lambda cell: cell["n_items"])
    if best["n_items"] < LOW_COVERAGE * widest["n_items"]:
        own, other = (f"{cell['judge']} on {cell['n_items']:,}" for cell in (best, widest))
        yield f"The judges were measured on different items: {own}, and {other}."
    undecided = {
        claim.name.removesuffix(f" on {view.criterion}"): claim.more_items
        for claim in claims
        if claim.outcome == INCONCLUSIVE
    }
    if too_few := [name for name, more_items in undecided.items() if more_items]:
        yield f"There are too few items to decide on {best['judge']}'s {listed(too_few, 4)}."
    if others := [name for name in undecided if name not in too_few]:
        yield f"This data does not decide on {best['judge']}'s {listed(others, 4)}."


def _unranked(view: View, best: Cell) -> Iterator[str]:
    """A judge that took part would otherwise drop out of the answer without a word."""
    tried = (j for j in view.full_judges if not math.isnan(view.value(j, "coverage")))
    reasons = {j: caution(view, j) for j in tried if not view.cell(j, best["metric"])}
    if names := [judge + f" ({reason})" * bool(reason) for judge, reason in reasons.items()]:
        yield f"The ranking leaves out {listed(names)}, for want of {_figure_name(view, best)}."


def _choose(view: View, cells: list[Cell], claims: dict[str, list[Claim]]) -> Answer:
    """The first by the leading measure that nothing sets aside."""
    cells = [cell for cell in cells if not math.isnan(cell["low"])] or cells
    aside = {cell["judge"]: _set_aside(view, cell, claims[cell["judge"]]) for cell in cells}
    fit = [cell for cell in cells if not aside[cell["judge"]]] or cells
    top, best, own = cells[0], fit[0], claims[fit[0]["judge"]]
    stands_alone = len(cells) == 1 or any(view.results.is_doubtful(best, cell) for cell in fit)
    trust = [_trust(view, best, own, stands_alone)]
    if top["value"] != best["value"] and not math.isnan(best["low"]):
        better = f"{top['judge']} scores better, {in_words(top)}, but {aside[top['judge']]}."
        trust.append(Statement(better, top))
    unknown = list(map(Statement, [*_unknown(view, fit, own), *_unranked(view, best)]))
    return Answer(trust, list(_faults(best, own)), unknown, chosen={view.criterion: best})


def _for_deciding(view: View, best: str) -> Iterator[Statement]:
    if best:
        yield from decisions.threshold(view, best)
        yield from decisions.on_holdout(view, best)
    yield from decisions.true_rates(view, [best, *view.judges])
    for name in view.config.judges_of(CascadeJudge):
        yield from cascades.outcome(view, name)


def _gate(checks: list[Check]) -> str:
    outcome = outcome_of(checks)
    judges = dict.fromkeys(j for check in checks if check.outcome == outcome for j in check.judges)
    verb = {PASS: "passes", FAIL: "fails", INCONCLUSIVE: "is inconclusive"}[outcome]
    return f"The study's gate {verb} for {listed(judges)}."


def _of_labels_alone(results: Results) -> Answer:
    trust = [Statement("This study has no judge yet, so it reports what its labels say.")]
    for view in results.views():
        cells = view.rows(metric := leading_figure(view))
        for cell in best_first(cells, -1)[:1]:
            name = view.about(metric).title.lower()
            most = "largest" if view.config.classes else "best"
            whose = f"The {most} {name} is {cell['subject']}'s," if cells[1:] else f"The {name} is"
            trust.append(Statement(f"{whose} {in_words(cell)}.", cell, view.criterion))
    unknown = [Statement("Name a judge under judges in the study file, to audit it against them.")]
    return Answer(trust, [], unknown, chosen={s.criterion: s.cell for s in trust if s.cell})


def _said_once(statements: list[Statement], criteria: int) -> list[Statement]:
    """What holds for every criterion holds for the study."""
    times = Counter(statement.text for statement in statements)
    shared = [text for text in times if times[text] == criteria > 1]
    return [*(s for s in statements if s.text not in shared), *map(Statement, shared)]


def answer_of(results: Results) -> Answer:
    whole, claims, checks = Answer(), claims_of(results), checks_of(results)
    if not results.judges:
        return _of_labels_alone(results)
    for view in results.views():
        slices = view.slice_names
        own = {j: [c for c in some if c.cell["slice"] in slices] for j, some in claims.items()}
        cells = view.ranked(view.agreement) or view.ranked("ipi")
        if cells := [cell for cell in cells if cell["judge"] in view.full_judges]:
            part = _choose(view, cells, own)
        else:
            part = Answer([Statement("Nothing here shows that a judge can be trusted.")])
            broken = [claim for some in own.values() for claim in some if claim.outcome == FAIL]
            part.faults += map(_named, broken[:_FAULTS_SHOWN])
        best = part.best["judge"] if part.best else ""
        part.deciding += decisions.cheapest(view, [c for c in checks if c.cell["slice"] in slices])
        part.deciding += _for_deciding(view, best)
        part.unknown += map(Statement, not_measured(view, best))
        whole.chosen |= part.chosen
        for name in ("trust", "faults", "unknown", "deciding"):
            said = (s._replace(criterion=view.criterion) for s in getattr(part, name))
            getattr(whole, name).extend(said)
    whole.unknown = _said_once(whole.unknown, len(results.views()))
    if served := results.config.judges_of(OpenAIJudge):
        stored = f"The replies of {listed(served)} are stored, so a later change to a model"
        whole.unknown.append(Statement(f"{stored} shows only in judgeaudit check --fresh."))
    if checks:
        whole.trust += map(Statement, [_gate(checks), *untested(results)])
    return whole
