"""What people would give all of a system's answers, under each way of choosing the labels."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from judgeaudit.core.cells import figure
from judgeaudit.core.limits import MIN_CLUSTERS
from judgeaudit.metrics.definitions.systems import range_of_points
from judgeaudit.metrics.label_sampling import (
    Answers,
    answers_of,
    drawn_by,
    is_draw_lost,
    is_partly_labelled,
    stratum_count,
    with_labels,
)
from judgeaudit.metrics.model import ERRORS, Metric, Selection
from judgeaudit.metrics.slices import Slice
from judgeaudit.stats import estimates, intervals
from judgeaudit.stats.arrays import Array, Reduction, divide
from judgeaudit.study.config import StudyConfig
from judgeaudit.tables.evidence import Evidence

_OUTCOMES = list(itertools.product((0, 1), repeat=2))
"""Of a label and a verdict."""


class Method(NamedTuple):
    """It works on points from 0 to 1."""

    name: str
    terms: str
    tally: Callable[[Selection, Answers], Array]
    reduce: Reduction
    fraction: estimates.Fraction
    """The same as a numerator and a denominator, and defined for sums nearby too."""
    unseen: Callable[[Array], Array]
    """Given the sums, those of one more label of each kind."""
    unseen_weight: float
    """Enough to keep the coverage above 93%, by simulation."""
    labels: Reduction
    """How many labels the sums hold."""
    in_words: Callable[[Array], tuple[str, str]]
    """The formula, and what its figures are."""


def _per_item(selection: Selection, answers: Answers, terms: Iterable[Array | int]) -> Array:
    return selection.per_item(*(answers.weight * term for term in terms))


def _tuned_tally(selection: Selection, answers: Answers) -> Array:
    has = ~np.isnan(answers.meant)
    terms = np.nan_to_num(answers.meant), has, answers.said * has, answers.said, 1
    return estimates.with_products(_per_item(selection, answers, terms))


def _tuned_in_words(sums: Array) -> tuple[str, str]:
    parts = (figure(float(part), 6) for part in estimates.tuned_parts(sums))
    return "{} + {} × ({} − {})".format(*parts), (
        "That is the labels' mean, plus a weight times the gap between the judge's means on all "
        "answers and on the labelled ones."
    )


def _stratified_tally(selection: Selection, answers: Answers) -> Array:
    task = selection.evidence.config.class_task
    strata = [answers.stratum == n for n in range(stratum_count(task))]
    meant = answers.meant * (np.nan if is_draw_lost(selection.evidence) else 1)
    terms = np.nan_to_num(meant), ~np.isnan(meant), 1
    return _per_item(selection, answers, (term * within for term in terms for within in strata))


def _unseen_in_strata(sums: Array) -> Array:
    labels = np.split(sums, 3)[1]
    each = np.eye(len(labels))[labels > 0]
    return np.vstack([np.hstack([each * points, each, each * 0]) for points in (0, 1)])


def _stratified_in_words(sums: Array) -> tuple[str, str]:
    meant, labels, answers = np.split(sums, 3)
    rows = zip(answers, meant, labels, strict=True)
    each = " + ".join("{:.8g} × {:.8g} / {:.8g}".format(*row) for row in rows if row[0])
    return f"({each}) / {answers[labels > 0].sum():.8g}", (
        "For each of the judge's verdicts, that is its answers times the mean of their labels. A "
        "verdict with no label is left out if such answers are 1% at most, and otherwise leaves "
        "the estimate undefined."
    )


def _by_label_tally(selection: Selection, answers: Answers) -> Array:
    groups = 1, answers.meant == 1, answers.meant == 0
    return _per_item(selection, answers, [*(answers.said * g for g in groups), *groups])


def _by_label_in_words(sums: Array) -> tuple[str, str]:
    overall, on_good, on_bad = (figure(rate, 6) for rate in estimates.rogan_gladen_parts(sums))
    return f"({overall} − {on_bad}) / ({on_good} − {on_bad})", (
        "Those are the judge's rates on all answers, on those labelled bad and on those labelled "
        "good. It is undefined unless the last two clearly differ."
    )


METHODS = {
    "random": Method(
        "prediction-powered, with a tuned weight",
        "the labels' points, labels, the judge's points on those and on all, answers; then "
        "products",
        _tuned_tally,
        estimates.prediction_powered,
        lambda sums: (estimates.prediction_powered(sums), 1),
        lambda _: estimates.with_products(np.array([[y, 1, f, f, 1.0] for y, f in _OUTCOMES])),
        0.3,
        lambda sums: sums[..., 1],
        _tuned_in_words,
    ),
    "by_verdict": Method(
        "stratified by the judge's verdict",
        "for each verdict, the labels' points; then the labels; then the answers",
        _stratified_tally,
        estimates.stratified,
        lambda sums: (estimates.stratified(sums), 1),
        _unseen_in_strata,
        0.4,
        lambda sums: np.split(sums, 3, axis=-1)[1].sum(axis=-1),
        _stratified_in_words,
    ),
    "by_label": Method(
        "Rogan and Gladen's",
        "the judge's points on all, on good and on bad answers; then how many there are of each",
        _by_label_tally,
        estimates.rogan_gladen,
        estimates.rogan_gladen_fraction,
        lambda _: np.array([[0, f * y, f * (1 - y), 0, y, 1.0 - y] for y, f in _OUTCOMES]),
        0.5,
        lambda sums: sums[..., 4] + sums[..., 5],
        _by_label_in_words,
    ),
}


def _selections(evidence: Evidence) -> Iterable[Selection]:
    config = evidence.config
    judges = evidence.full_judges
    if not len(evidence.votes):
        return
    if config.label_sampling == "by_verdict":
        # Another judge's verdicts would not undo the choice.
        sampler = drawn_by(evidence)
        judges = [name for name in judges if name == sampler]
    for selection in filter(is_partly_labelled, with_labels(evidence, judges)):
        if config.label_sampling == "by_label" and (answers_of(selection).meant % 1 > 0).any():
            evidence.notes.append(
                "With labels chosen by label, an estimate needs just two kinds of label. So a "
                "system with tied labels or with ratings has none."
            )
        else:
            yield replace(selection, left_out={})


def _on_scale(config: StudyConfig, share: Array) -> Array:
    lowest, highest = config.scale or (0, 1)
    return lowest + (highest - lowest) * (
        share if config.task.keeps_off_scale else share.clip(0, 1)
    )


def _tally(method: Method, selection: Selection) -> Array:
    return method.tally(selection, answers_of(selection))


def _interval(
    method: Method, found: intervals.Estimate, selection: Selection, piece: Slice
) -> intervals.Bounds:
    if found.clusters < MIN_CLUSTERS or math.isnan(found.value):
        return intervals.NO_INTERVAL
    config, units = selection.evidence.config, _tally(method, selection)[piece.items]
    # On a scale, what may not have shown is an error of one step, and not of the whole scale.
    weight = method.unseen_weight / max(len(config.task.ratings) - 1, 1) ** 2
    given = piece.resampler.by_unit(units), method.unseen(units.sum(axis=0)), weight
    ends = estimates.smoothed_interval(*given, method.fraction, found.clusters)
    low, high = _on_scale(config, np.array(ends)).tolist()
    return min(low, found.value), max(high, found.value)


def _in_words(method: Method, selection: Selection, piece: Slice) -> str:
    config, sums = selection.evidence.config, _tally(method, selection)[piece.items].sum(axis=0)
    (formula, words), (lowest, highest) = method.in_words(sums), config.scale or (0, 1)
    if (lowest, highest) != (0, 1):
        formula = f"{lowest:g} + {highest - lowest:g} × ({formula})"
        words += f" Each rating counts as its share of the scale from {lowest:g} to {highest:g}."
    share = divide(*method.fraction(sums))
    if (share < 0 or share > 1) and not config.task.keeps_off_scale:
        formula += f", kept within {lowest:g} and {highest:g}"
    return f"{formula}. {words}"


def metrics(config: StudyConfig) -> Iterator[Metric]:
    if config.task.is_nominal:
        return
    name, method = (
        "win rate" if config.task.compares_pairs else "score",
        METHODS[config.label_sampling],
    )
    yield Metric(
        f"estimated_{name.replace(' ', '_')}",
        f"Estimated {name}",
        f"The {name} that people would give all of a system's answers, from the judge's verdicts "
        f"and some labels. Under label_sampling: {config.label_sampling}, the estimate is "
        f"{method.name}.",
        _selections,
        partial(_tally, method),
        lambda sums: _on_scale(config, method.reduce(sums)),
        bounds=range_of_points(config),
        terms=method.terms,
        averaged=False,
        rests_on=lambda tally: method.labels(tally) > 0,
        interval=partial(_interval, method),
        in_words=partial(_in_words, method),
        counted=ERRORS,
        extends_labels=True,
        needs_other_judges=config.label_sampling == "by_verdict",
    )
