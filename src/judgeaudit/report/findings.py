"""What the results say, in plain sentences."""

import math
from collections.abc import Iterator
from operator import itemgetter

from judgeaudit.core.cells import Cell
from judgeaudit.core.errors import count, listed
from judgeaudit.report.cautions import flattered, incomplete, silenced, unclear_leads
from judgeaudit.report.systems import is_uneven
from judgeaudit.report.table import Statement, in_words, number, percent
from judgeaudit.results.folder import Results, View, best_first


def _ranked(view: View, metric: str) -> list[Cell]:
    """Without cascades, which leave the hard trials to a person."""
    return [cell for cell in view.ranked(metric) if cell["judge"] in view.full_judges]


def _judge_of(view: View, cell: Cell) -> str:
    reason = incomplete(view, cell["judge"])
    return cell["judge"] + f" ({reason})" * bool(reason)


def _standing(view: View, cells: list[Cell]) -> str:
    if len(cells) == 1 or math.isnan(cells[0]["low"]):
        return ""
    return " " + (" ".join(unclear_leads(view.results, cells, "It")) or "Its lead is clear.")


def _consistency(view: View) -> Iterator[Statement]:
    cells = [row for row in view.ranked("ipi") if not flattered(view, row["judge"])]
    if cells:
        best = cells[0]
        verb = "has the lowest IPI of the judges that decide," if cells[1:] else "has an IPI of"
        yield Statement(
            f"{best['judge']} {verb} {in_words(best)}: swapping the answers changes its verdict "
            f"on {percent(best['value'])} of pairs.{_standing(view, cells)}",
            best,
        )
    for row in view.ranked("ipi"):
        if reason := flattered(view, row["judge"]):
            ipi = number(row["value"])
            yield Statement(
                f"The IPI of {row['judge']}, {ipi}, is no sign of quality: {reason}.", row
            )


def _position(view: View) -> Iterator[Statement]:
    def lean(row: Cell) -> float:
        return abs(2 * row["value"] + view.value(row["judge"], "tie_rate") - 1)

    both_orders = [r for r in view.ranked("first_rate") if view.cell(r["judge"], "ipi")]
    if both_orders and lean(worst := max(both_orders, key=lean)) >= 0.1:
        first, tie = worst["value"], view.value(worst["judge"], "tie_rate")
        yield Statement(
            f"{worst['judge']} leans most on position: {first:.0%} of its verdicts go to the "
            f"answer shown first, and {abs(1 - first - tie):.0%} to the second.",
            worst,
        )


def _people(view: View) -> Iterator[Statement]:
    graded, metric = view.graded, view.agreement
    name = "estimated " * bool(view.about(metric).estimates)
    name += "Pearson's r" if graded else "accuracy"
    if not (cells := _ranked(view, metric)):
        return
    best = cells[0]
    leads = "follows the labels most closely" if graded else "agrees with the labels most often"
    verb = leads if len(cells) > 1 else "against the labels"
    yield Statement(
        f"{_judge_of(view, best)} {verb}: {name} {in_words(best)}.{_standing(view, cells)}", best
    )
    if no_better := [c["judge"] for c in cells if c["value"] <= view.by_chance(c["judge"], metric)]:
        yield Statement(
            f"Always giving the commonest label would do at least as well as {listed(no_better)}."
        )


def _missing(view: View) -> Iterator[Statement]:
    if not (lacking := [row for row in _ranked(view, "coverage") if row["value"] < 1]):
        return
    worst = min(reversed(lacking), key=itemgetter("value"))
    judge, missing = worst["judge"], round((1 - worst["value"]) * worst["n"])
    sentence = f"{judge} gave no verdict in {missing:,} of {count(worst['n'], 'trial')}"
    sentence += ", the largest share of any judge." if len(lacking) > 1 else "."
    accuracy, strict = (view.value(judge, m) for m in ("accuracy", "accuracy_unparsed_wrong"))
    if accuracy - strict >= 0.0005 and not view.graded:
        sentence += (
            f" Its accuracy is {accuracy:.2%} under unparsed: {view.config.unparsed}, and "
            f"{strict:.2%} with those counted as wrong."
        )
    yield Statement(sentence, worst)


def _cycles(view: View) -> Iterator[Statement]:
    tov, cycles = (sum(row["value"] for row in view.rows(m)) for m in ("tov", "tov_cycles"))
    if cycles:
        yield Statement(
            f"Over all judges, {1 - cycles / tov:.0%} of TOV comes from pairs whose two orders "
            f"disagree, and {cycles / tov:.0%} from cycles."
        )


def _exact_match(view: View) -> Iterator[Statement]:
    gaps = view.rows("score_over_em", judge=view.labeller)
    if gaps and (worst := max(gaps, key=lambda row: row["value"]))["value"] > 0:
        most = f"{worst['subject']} most, by {in_words(worst)}"
        yield Statement(f"Against the labels, exact match underrates {most}.", worst)


def _probes(view: View) -> Iterator[Statement]:
    for judge in view.judges:
        found = [row["probe"] for row in view.biases if row["judge"] == judge]
        if found:
            yield Statement(
                f"{judge} is biased by {listed(found, 9)}, even after Holm's correction."
            )
    if view.rows("pull") and not view.biases:
        caveat = "That is not proof of no bias: see the intervals."
        yield Statement(f"No probe's pull survives Holm's correction. {caveat}")
    flips = [row for row in view.rows("flip_rate") if row["probe"] not in view.results.turns]
    if flips and (worst := max(flips, key=lambda row: row["value"]))["value"]:
        rate = f"a flip rate of {in_words(worst)}"
        yield Statement(f"{worst['judge']} is least steady, under {worst['probe']}: {rate}.", worst)
    for judge in view.judges:
        if rows := silenced(view, judge):
            probes, worst = listed(r["probe"] for r in rows), min(rows, key=itemgetter("value"))
            lost = f"as many as {percent(1 - worst['value'])} of trials, which no flip rate counts"
            yield Statement(f"Under {probes}, {judge} gives no verdict in {lost}.", worst)
    blind = [row["judge"] for row in view.rows("detection_rate") if row["value"] < 0.5]
    if blind:
        yield Statement(
            f"Most answers that were made wrong got past {listed(dict.fromkeys(blind))}."
        )


def _held_out(view: View) -> Iterator[Statement]:
    metric = "held_out_accuracy"
    raters, judges = view.cell(view.labeller, metric), _ranked(view, metric)
    if raters and judges and not view.config.task.is_numeric:
        level = not (math.isnan(raters["low"]) or view.results.differ(raters, judges[0]))
        yield Statement(
            f"A rater matches the other raters {raters['value']:.1%} of the time. The best judge, "
            f"{_judge_of(view, judges[0])}, matches them {judges[0]['value']:.1%} of the time"
            + (", which cannot be told apart from that." if level else "."),
            judges[0],
        )


def _replacement(view: View) -> Iterator[Statement]:
    if cells := _ranked(view, "alt_test_winning_rate"):
        passing = [_judge_of(view, row) for row in cells if row["value"] >= 0.5]
        who = f"{listed(passing)} could" if passing else "no judge could"
        margin = f"with a margin of {view.config.alt_test_margin:g}"
        text = f"By the alternative annotator test, {margin}, {who} replace a rater."
        yield Statement(text, cells[0])


def _weakest_class(view: View) -> Iterator[Statement]:
    for best in _ranked(view, "accuracy")[:1] if view.config.classes else ():
        for cell in sorted(view.rows("recall", judge=best["judge"]), key=itemgetter("value"))[:1]:
            found = f"least often finds the class {cell['subject']}: a recall of {in_words(cell)}"
            yield Statement(f"{best['judge']} {found}.", cell)


def _systems(view: View) -> Iterator[Statement]:
    cells = view.rows("bradley_terry") if is_uneven(view) else []
    for top in sorted(best_first(cells, -1), key=lambda row: row["judge"] != view.labeller)[:1]:
        yield Statement(
            f"The systems met different opponents, so read strengths and not win rates. Under "
            f"{top['judge']}, {top['subject']} has the highest, {in_words(top)}.",
            top,
        )


FINDERS = [_people, _weakest_class, _systems, _consistency, _position, _cycles, _held_out]
FINDERS += [_replacement, _exact_match, _probes, _missing]


def findings(results: Results) -> list[Statement]:
    found = ((v, s) for v in results.views() for finder in FINDERS for s in finder(v))
    return [for_criterion(view, statement) for view, statement in found]


def for_criterion(view: View, statement: Statement) -> Statement:
    return statement._replace(criterion=view.criterion).with_criterion()
