"""What the report says to someone who must choose: holdout, threshold, cost and true rate."""

import math
from collections.abc import Iterator
from functools import partial

from judgeaudit.core.cells import HOLDOUT
from judgeaudit.core.errors import listed
from judgeaudit.report.cautions import incomplete
from judgeaudit.report.gate import PASS, Check
from judgeaudit.report.table import (
    Column,
    ReportTable,
    Statement,
    columns,
    in_words,
    judge_table,
    number,
    system_table,
)
from judgeaudit.results.folder import View, best_first
from judgeaudit.study.judges import BEST

ESTIMATES = ["estimated_score", "estimated_win_rate"]
_SYSTEMS_SHOWN = 3


def on_holdout(view: View, judge: str) -> Iterator[Statement]:
    if cell := view.cell(judge, view.agreement, part=HOLDOUT) if view.config.is_revealed else None:
        figure = f"{view.agreement_name} of {in_words(cell)}"
        yield Statement(f"On the holdout, {judge} has {figure}.", cell)


def threshold(view: View, judge: str) -> Iterator[Statement]:
    if view.config.score_judges.get(judge) == BEST and (cell := view.cell(judge, "threshold")):
        test = "The holdout is a fair test." if view.config.holdout else "Test it on a holdout."
        chosen = "That was chosen on these labels, which flatters it."
        yield Statement(f"{judge} passes from a score of {cell['value']:g}. {chosen} {test}", cell)


def cheapest(view: View, checks: list[Check]) -> Iterator[Statement]:
    """Of the judges that decide every trial."""
    held = {judge for check in checks for judge in check.judges} & set(view.full_judges)
    passing = held - {j for check in checks if check.outcome != PASS for j in check.judges}
    costs = [cell for cell in view.ranked("cost_per_1000") if cell["judge"] in passing]
    gate = "the gate" + " on this criterion" * bool(view.criterion)
    if costs:
        unpriced = sorted(passing - {cell["judge"] for cell in costs})
        text = (
            f"The cheapest judge that passes {gate} is {costs[0]['judge']}, at "
            f"{number(costs[0]['value'])} per 1,000 verdicts."
        )
        more = (
            f" It is not compared with {listed(unpriced)}, for want of a price." if unpriced else ""
        )
        yield Statement(text + more, costs[0])
    elif held and not passing and view.rows("cost_per_1000"):
        yield Statement(f"No judge passes {gate}, at any price.")


def true_rates(view: View, judges: list[str]) -> Iterator[Statement]:
    """From the first of these judges that gives any. Taking the narrowest would flatter it."""
    cells = [row for metric in ESTIMATES for row in view.rows(metric)]
    judge = next((j for j in judges if any(cell["judge"] == j for cell in cells)), "")
    own = best_first((cell for cell in cells if cell["judge"] == judge), -1)
    for cell in own[: 1 if own[_SYSTEMS_SHOWN:] else None]:
        plain = cell["metric"].removeprefix("estimated_")
        whose = f" of {cell['subject']}" * bool(own[1:]) + ", the best," * bool(
            own[_SYSTEMS_SHOWN:]
        )
        text = (
            f"Corrected by the labels, {judge} puts the true {plain.replace('_', ' ')}{whose} at "
            f"{in_words(cell)}."
        )
        if alone := view.cell(judge, plain, cell["subject"]):
            text += f" Alone, it says {number(alone['value'])}."
        if math.isnan(cell["low"]):
            text += " The corrected figure has no interval, and may be far off."
        yield Statement(text, cell)


def estimates_table(view: View) -> list[ReportTable]:
    name = ESTIMATES[view.config.task.compares_pairs]
    return system_table(view, "The true rate, estimated", view.about(name).definition, [name])


def reweighted_table(view: View) -> list[ReportTable]:
    caption = "The labels were drawn by verdict, so rely on these, and not on the plain figures."
    shown = [Column(metric) for metric in view.results.family("reweighted")]
    title = f"Agreement with {view.people}, on all answers"
    return judge_table(view, title, caption, shown, partial(incomplete, view))


def holdout_table(view: View) -> list[ReportTable]:
    metrics = [view.agreement, "false_pass_rate", "false_fail_rate", "coverage"]
    shown = [
        Column(view.results.for_all_answers(m), slice=HOLDOUT, group="Holdout") for m in metrics
    ]
    shown.append(Column(view.agreement, group="Other items"))
    caption = "Report the holdout's figures. Whatever was chosen on the other items flatters those."
    return judge_table(view, "The holdout", caption, shown) if view.config.is_revealed else []


def scores_table(view: View) -> list[ReportTable]:
    judges = [row["judge"] for m in ("roc_auc", "threshold") for row in view.ranked(m)]
    caption = "ROC AUC measures the scores, and the other columns the verdicts at the threshold."
    shown = columns("roc_auc threshold accuracy false_pass_rate false_fail_rate")
    return (
        judge_table(view, "Scores and thresholds", caption, shown, None, judges) if judges else []
    )


def cost_table(view: View) -> list[ReportTable]:
    judges = [row["judge"] for row in view.ranked("cost_per_1000")]
    shown = columns(f"cost_per_1000 {view.agreement} coverage")
    caption = view.about("cost_per_1000").definition
    return judge_table(view, "Cost", caption, shown, None, judges) if judges else []
