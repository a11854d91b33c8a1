"""How a system's labelled answers were chosen, and whether the labels bear that out."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy

from judgeaudit.core.cells import BASELINE
from judgeaudit.core.hashing import hash_value
from judgeaudit.core.tasks import Task
from judgeaudit.metrics.model import Selection, by_system, own_verdicts, points
from judgeaudit.stats import estimates
from judgeaudit.stats.arrays import Array, sum_by
from judgeaudit.tables.evidence import Evidence
from judgeaudit.tables.layouts import SHOWN

FALSE_ALARMS = 0.001
_MOST_MOVED = 0.01
"""The share of a sheet's rows that may have left the stratum which they were drawn in."""


class Answers(NamedTuple):
    """An entry for each trial of a system's selection. Points are from 0 to 1."""

    weight: Array
    """A pair in both orders is one thing to label, so each order counts half."""
    said: Array
    """The judge's, over both orders. A missing verdict stands midway, which biases nothing."""
    meant: Array
    """The label's points; NaN where there is none."""
    stratum: Array


class Strata(NamedTuple):
    """Those that the labels were drawn within."""

    stratum: Array
    """For each trial."""
    sizes: Array
    """For each item, each stratum's labelled answers or pairs, and then all of them."""


def stratum_count(task: Task) -> int:
    return len(task.ratings or task.verdicts) + 1


def strata_of(evidence: Evidence, verdict: Array) -> Array:
    """The place of the nearest of the task's verdicts. The last stratum is of missing ones."""
    task = evidence.config.class_task
    steps = np.array(task.ratings or sorted(task.verdicts.values()))
    nearest = np.searchsorted((steps[1:] + steps[:-1]) / 2, evidence.as_classes(verdict))
    return np.where(np.isnan(verdict), len(steps), nearest)


def net_verdicts(evidence: Evidence, judge: str, trial: Array) -> tuple[Array, Array]:
    """Each trial's verdict, averaged with the other order's, and how many orders were asked."""
    verdicts = evidence.verdicts(judge)
    if not evidence.config.task.compares_pairs:
        return verdicts.value[trial], np.ones(len(trial))
    reverse = evidence.reverse[trial]
    orders = 1.0 + verdicts.asked[reverse]
    one, other = (np.nan_to_num(verdicts.value[each]) for each in (trial, reverse))
    return (one - other) / orders, orders


def strata_to_draw(evidence: Evidence, judge: str, trial: Array) -> list[int]:
    verdict = net_verdicts(evidence, judge, trial)[0]
    # Of a pair, what matters is whether it has a winner. Which is first is a matter of names.
    stratum = verdict != 0 if evidence.config.task.compares_pairs else strata_of(evidence, verdict)
    return list(map(int, stratum))


def draw_check(names: Iterable[str], stratum: int) -> str:
    """A row's stratum, hidden from a rater. Users keep sheets, so this can never change.

    `names` are its item, criterion and two systems, in any order.
    """
    return "d" + hash_value([sorted(names), stratum])[:6]


def answers_of(selection: Selection) -> Answers:
    evidence, task = selection.evidence, selection.evidence.config.task
    verdict, orders = net_verdicts(evidence, selection.judge, selection.trial)
    lowest, highest = task.scale or (0, 1)
    said, meant = (
        (points(selection, values, selection.subject) - lowest) / (highest - lowest)
        for values in (verdict, selection.other)
    )
    stratum = strata_of(evidence, np.sign(said - 0.5) if task.compares_pairs else verdict)
    return Answers(1 / orders, np.nan_to_num(said, nan=0.5), meant, stratum)


def with_labels(evidence: Evidence, judges: Iterable[str]) -> Iterator[Selection]:
    """For each system, every trial of each judge, with a verdict or without."""
    for judge in judges:
        own = own_verdicts(evidence, judge)
        label = evidence.label_of(own.trial)
        yield from by_system([replace(own, against=label, uses_labels=True, versus="label")])


def is_partly_labelled(selection: Selection) -> bool:
    voted = selection.evidence.has_votes(selection.trial)
    return bool(voted.any() and not voted.all())


def _outside_holdout(evidence: Evidence) -> Evidence:
    """With every judge, so that all cells rest on the same finding about the draw."""
    if evidence.only or evidence.of_holdout:
        return Evidence(evidence.config, evidence.tables, evidence.criterion)
    return evidence


def _dependence(evidence: Evidence) -> dict[str, list[float]]:
    """For each judge, system and verdict: how much likelier such answers are to have votes."""
    config, evidence = evidence.config, _outside_holdout(evidence)
    found: dict[str, list[float]] = {}
    for selection in filter(is_partly_labelled, with_labels(evidence, config.full_judges)):
        stratum, cluster = answers_of(selection).stratum, evidence.cluster[selection.trial]
        voted = evidence.has_votes(selection.trial)
        each = (estimates.association(voted, stratum == s, cluster) for s in np.unique(stratum))
        found.setdefault(selection.judge, []).extend(map(abs, each))
    return found


def likeliest_sampler(evidence: Evidence) -> tuple[str, bool]:
    """The judge that best predicts which answers have labels, and whether it plainly does."""
    found = evidence.remember("dependence", lambda: _dependence(evidence))
    if not found:
        return "", False
    judge, tests = max(found, key=lambda name: max(found[name])), sum(map(len, found.values()))
    return judge, bool(max(found[judge]) > -scipy.special.ndtri(FALSE_ALARMS / 2 / tests))


def _moved(evidence: Evidence) -> dict[str, float]:
    """For each judge, the share of the sheet's rows that were drawn by another verdict than its."""
    evidence = _outside_holdout(evidence)
    drawn = evidence.votes[evidence.votes["draw_check"] != ""].drop_duplicates("trial")
    trial, names = drawn["trial"].to_numpy(), drawn[SHOWN].to_numpy()
    moved = {}
    for judge in evidence.config.judges if len(drawn) else ():
        now = list(map(draw_check, names, strata_to_draw(evidence, judge, trial)))
        moved[judge] = (drawn["draw_check"] != now).mean()
    return moved


def _samplers(evidence: Evidence) -> list[str]:
    """The judges whose verdicts the sheet was drawn by. If no sheet tells, it may be any."""
    moved = evidence.remember("moved", lambda: _moved(evidence))
    return [judge for judge in evidence.config.judges if moved.get(judge, 0) <= _MOST_MOVED]


def drawn_by(evidence: Evidence) -> str:
    """Empty where the study names none, and all that was judged has a label."""
    if evidence.config.sampled_by:
        return evidence.config.sampled_by
    likeliest, samplers = likeliest_sampler(evidence)[0], _samplers(evidence)
    return samplers[0] if likeliest and samplers and likeliest not in samplers else likeliest


def is_draw_lost(evidence: Evidence) -> bool:
    """Whether the verdicts that the labels were drawn by have changed, and not all have one."""
    judge = drawn_by(evidence) if evidence.config.label_sampling == "by_verdict" else ""
    return bool(judge and judge not in _samplers(evidence) and likeliest_sampler(evidence)[0])


def drawn_strata(evidence: Evidence) -> Strata:
    return evidence.remember("strata", lambda: _drawn_strata(evidence))


def _drawn_strata(evidence: Evidence) -> Strata:
    trial, sampler = evidence.probes[BASELINE], drawn_by(evidence) or evidence.config.labeller
    verdict, asked = net_verdicts(evidence, sampler, trial)[0], evidence.verdicts(sampler).asked
    voted, weight = evidence.has_votes(trial), np.ones(len(trial))
    seen = voted | asked[trial]
    if evidence.config.task.compares_pairs:
        # Both orders of a pair are one thing to label, so they must be in one stratum.
        first, second = (places[trial] for places in evidence.shown)
        verdict, reverse = np.sign(verdict * (second - first)), evidence.reverse[trial]
        seen, weight = seen | asked[reverse], 1 / (1 + (reverse >= 0))
    stratum = strata_of(evidence, verdict)
    each = [weight * (stratum == n) for n in range(stratum_count(evidence.config.class_task))]
    usable = voted & (not is_draw_lost(evidence))
    terms = (rows * within for rows in (usable, seen) for within in each)
    sizes = sum_by(evidence.item[trial], len(evidence.items), *terms)
    return Strata(evidence.spread(trial, stratum, -1), sizes)


def sampling_notes(evidence: Evidence) -> Iterator[str]:
    config = evidence.config
    if not len(evidence.votes):
        return
    if config.label_sampling == "by_verdict":
        yield from _drawn_by_verdict(evidence)
    elif config.label_sampling == "by_label":
        yield (
            "The labels were chosen by label, so accuracy and the labels' own figures describe "
            "that choice, and not all answers."
        ) + " The estimates allow for it." * (not config.task.is_nominal)
    else:
        yield from _not_random(evidence)


def _not_random(evidence: Evidence) -> Iterator[str]:
    judge, plainly = drawn_by(evidence), likeliest_sampler(evidence)[1]
    if plainly or (judge and (evidence.votes["draw_check"] != "").any()):
        yield (
            "Warning: the labels are taken to be a random sample, and plainly are not: which "
            f"answers have one depends on the verdict of {judge}. Set label_sampling to by_verdict "
            "or by_label, or the error rates and the estimates can be far off."
        )


def _drawn_by_verdict(evidence: Evidence) -> Iterator[str]:
    config, judge = evidence.config, drawn_by(evidence)
    yield (
        "The labels were chosen by verdict, so every measure against them describes that choice, "
        "and not all answers, unless it is called estimated."
    ) + f" The estimates hold only while {judge} keeps the verdicts that it had then." * bool(judge)
    labels, answers = np.split(drawn_strata(evidence).sizes.sum(axis=0), 2)
    if is_draw_lost(evidence):
        remedy = "Add the judge as it was under another name, and name that one as sampled_by."
        remedy = next((f"Name {other} as sampled_by." for other in _samplers(evidence)), remedy)
        yield (
            f"Warning: the labels{evidence.for_criterion} were drawn by other verdicts than "
            f"{judge} now gives, as their draw_check shows, so there is no estimate. {remedy}"
        )
    elif not estimates.is_covered(labels, answers):
        yield (
            f"Warning: in {answers[labels == 0].sum():,.0f} of the {answers.sum():,.0f} cases, "
            f"{judge} has a verdict that no labelled case has, so there is no overall estimate. "
            "Label some for each of its verdicts, and some where it gave none."
        )
    if judge and not config.sampled_by and config.judges.keys() - {judge}:
        yield (
            f"The labels are taken to be drawn within the verdicts of {judge}, which best predict "
            "them. If it was another judge, name that one as sampled_by."
        )
