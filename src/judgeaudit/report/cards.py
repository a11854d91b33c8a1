"""A reliability card for each judge: where it holds, where it breaks, and what to do next."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from judgeaudit.core.cells import BASELINE
from judgeaudit.core.errors import count
from judgeaudit.core.statuses import Status
from judgeaudit.lineage.item import has_replies
from judgeaudit.report import cascades, decisions
from judgeaudit.report.cautions import caution
from judgeaudit.report.claims import Claim, claims_of
from judgeaudit.report.findings import for_criterion
from judgeaudit.report.gaps import steps_for_labels
from judgeaudit.report.gate import FAIL, INCONCLUSIVE, PASS
from judgeaudit.report.table import ReportTable, Statement, example_table, in_words
from judgeaudit.results.folder import Results, View
from judgeaudit.results.tables import kept_table
from judgeaudit.study.judges import CascadeJudge, OpenAIJudge

BREAKS, HOLDS, UNDECIDED = "Where it breaks", "Where it holds", "Not decided by this much data"
_HEADINGS = {FAIL: BREAKS, PASS: HOLDS, INCONCLUSIVE: UNDECIDED}
_FOR_FAILURES = {
    Status.UNPARSED: "Try another parser, which costs no calls: {} could not be read.",
    Status.TRUNCATED: "Raise max_tokens: {} ran out of tokens.",
    Status.REFUSED: "Read its refusals, and reword the prompt: {} met a refusal.",
    Status.ERROR: "Find out why {} ended in an error.",
}
_WITHOUT_REPLIES = {
    "accuracy": "Read its errors before you rely on it, and try another prompt or model."
}
"""All that suits a judge which gives no replies, such as a panel."""
_FOR_BREAKS = {
    "false_pass_rate": "Read its false passes, and say in its prompt what must fail.",
    "false_fail_rate": "Read its false fails, and say in its prompt what may pass.",
    "recall": "Read what it said for the classes that it misses, and describe those better.",
    **_WITHOUT_REPLIES,
    "pearson": "Read its largest errors, and describe each step of the scale in its prompt.",
    "mean_offset": "Its ratings are shifted from the labels', so give it its own threshold.",
    "weighted_kappa": "It uses the scale otherwise than the labels do, so give it examples.",
    "ipi": "Ask it in both orders, and trust a verdict only where the two agree.",
    "detection_rate": "Read the wrong answers that it missed, and show it a reference.",
    "pull": "Keep what biases it out of the text that it sees, or tell it to ignore that.",
    "flip_rate": "Read its flips. If it flips on a plain repeat too, lower its temperature.",
}


@dataclass
class Card:
    judge: str
    cautions: list[str]
    facts: list[Statement]
    claims: dict[str, list[Statement]]
    examples: list[ReportTable]
    next_steps: list[Statement]


def _cautions(view: View, judge: str) -> Iterator[str]:
    if reason := caution(view, judge):
        yield f"Caution: {reason}"
    if any(cell["value"] < 0.5 for cell in view.rows("detection_rate", judge=judge)):
        yield "It misses most answers that were made wrong, so few flips are no sign of quality"


def _examples(view: View, judge: str) -> Iterator[ReportTable]:
    yield from example_table(view, "flip", "Verdicts that a probe moved", judge=judge)
    yield from example_table(view, "missed", "Wrong answers that it missed", judge=judge)
    yield from example_table(view, "cycle", "Its worst cycles", judge=judge)


def _for_deciding(view: View, judge: str) -> Iterator[Statement]:
    if judge not in view.full_judges:
        yield from cascades.outcome(view, judge)
        yield Statement(cascades.rule_in_words(view, judge))
        return
    yield from decisions.threshold(view, judge)
    for metric, name in (("roc_auc", "ROC AUC"), ("cost_per_1000", "cost per 1,000 verdicts")):
        if cell := view.cell(judge, metric):
            yield Statement(f"Its {name} is {in_words(cell)}.", cell)
    yield from decisions.on_holdout(view, judge)
    yield from decisions.true_rates(view, [judge])


def _more_data(results: Results, claims: list[Claim]) -> Iterator[Statement]:
    """For the weightiest open claim that labels would decide, and that verdicts would."""
    wanting = [claim for claim in claims if claim.outcome == INCONCLUSIVE and claim.more_items]
    wanting.sort(key=lambda claim: (not (claim.of_gate or claim.against_trivial), claim.more_items))
    families = "accuracy", "ratings", "reweighted"
    labelled = {name for family in families for name in results.family(family)}
    for on_labels, verb in ((True, "Label"), (False, "Judge")):
        for claim in [c for c in wanting if (c.cell["metric"] in labelled) == on_labels][:1]:
            items = count(claim.more_items, "more item")
            text = f"{verb} about {items}, to decide on its {claim.name}."
            if math.isnan(claim.cell["low"]):
                text = f"{verb} at least {items}, so that its {claim.name} has an interval."
            yield Statement(text, claim.cell)


def _next_steps(
    results: Results, judge: str, claims: list[Claim], statuses: Counter[str], for_labels: list[str]
) -> Iterator[Statement]:
    config = results.config
    replies = has_replies(config, judge)
    coverages = (c for view in results.views() for c in view.rows("coverage", judge=judge))
    worst = min(coverages, key=lambda c: (c["value"] == 1, c["probe"] != BASELINE), default=None)
    for status, step in _FOR_FAILURES.items():
        if statuses[status] and replies:
            trials = count(statuses[status], "trial")
            trials += " under probes" * bool(worst and worst["probe"] != BASELINE)
            yield Statement(step.format(trials), worst if worst and worst["value"] < 1 else None)
    cells = (claim.cell for claim in reversed(claims) if claim.outcome == FAIL)
    broken = {results.about(c["metric"]).estimates or c["metric"]: c for c in cells}
    remedies = _FOR_BREAKS if replies else _WITHOUT_REPLIES
    yield from (Statement(step, broken[m]) for m, step in remedies.items() if m in broken)
    yield from _more_data(results, claims)
    yield from map(Statement, for_labels)
    # The most that IPI could be is known wherever both orders were asked for.
    one_order = results.lacks("ipi", judge=judge) and not results.rows("ipi_max", judge=judge)
    if config.task.compares_pairs and judge not in config.judges_of(CascadeJudge) and one_order:
        yield Statement(
            "Have it judge each pair in both orders: one order cannot show a lean on position."
        )
    is_probed = results.tried("flip_rate", judge=judge)
    if replies and results.lacks("flip_rate", judge=judge) and not is_probed:
        yield Statement(
            "Add probes, such as repeat and verbosity, to see whether its verdicts stay put."
        )
    if config.holdout and not config.holdout.reveal:
        yield Statement("Once you have chosen and tuned your judge, reveal the holdout, once.")
    if judge in config.judges_of(OpenAIJudge):
        yield Statement(
            "Run judgeaudit check --fresh 50 each week, since stored replies never show that the "
            "model has changed. judgeaudit explain then shows the latest outcome."
        )
    if not config.gate and not broken:
        yield Statement("Set a gate, so that judgeaudit check holds it to your own lines.")


def cards_of(results: Results) -> list[Card]:
    verdicts, views, cards = kept_table(results, "verdicts"), results.views(), []
    failed = verdicts[verdicts["status"] != Status.OK]
    for_labels = steps_for_labels(views)
    for judge, claims in claims_of(results).items():
        statuses = Counter(failed["status"][failed["judge"] == judge])
        steps = list(_next_steps(results, judge, claims, statuses, for_labels))
        by_outcome = {
            heading: [
                Statement(claim.text, claim.cell) for claim in claims if claim.outcome == outcome
            ]
            for outcome, heading in _HEADINGS.items()
        }
        facts = [for_criterion(view, fact) for view in views for fact in _for_deciding(view, judge)]
        cautions = [view.titled(text) for view in views for text in _cautions(view, judge)]
        examples = [table for view in views for table in _examples(view, judge)]
        steps = steps or [
            Statement("Run the study again whenever its model, prompt or data change.")
        ]
        cards.append(Card(judge, cautions, facts, by_outcome, examples, steps))
    return cards
