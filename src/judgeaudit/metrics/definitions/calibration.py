"""A judge against the raters' votes, not their majority."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

from judgeaudit.metrics.definitions.accuracy import ACCURACY, accuracy_of, labelled
from judgeaudit.metrics.model import NO_VERDICT, Between, Counted, Metric, Selection, keep
from judgeaudit.stages.combine.distributions import lacking, other_trials, source_of, weights
from judgeaudit.stats import calibration
from judgeaudit.stats.arrays import Array, divide
from judgeaudit.study.config import StudyConfig
from judgeaudit.tables.evidence import Evidence


def _weights(selection: Selection) -> tuple[Array, ...]:
    evidence, judge = selection.evidence, selection.judge
    return weights(evidence, judge, selection.trial, source_of(evidence, judge))


def distributions(selection: Selection) -> tuple[Array, Array] | None:
    """The judge's and the raters', with a row per trial. None where verdicts are not classes."""
    evidence = selection.evidence
    voted, votes = evidence.votes_on(selection.trial)
    sides: list[tuple[Array, ...]] = [
        _weights(selection),
        (voted, votes["value"].to_numpy(), np.ones(len(voted))),
    ]
    classes = np.sort(evidence.classes(*(values for _, values, _ in sides)))
    if not evidence.in_few_classes(classes):
        return None
    shares = []
    for row, values, weight in sides:
        counts = np.zeros((len(selection.trial), len(classes)))
        np.add.at(counts, (row, np.searchsorted(classes, evidence.as_classes(values))), weight)
        shares.append(np.nan_to_num(divide(counts, counts.sum(axis=1, keepdims=True))))
    return shares[0], shares[1]


def calibrated(evidence: Evidence) -> Iterable[Selection]:
    for judge in evidence.full_judges if len(evidence.votes) else ():
        trial = evidence.labelled(judge)[0]
        trial = trial[np.unique(evidence.votes_on(trial)[0])]
        verdict, source = evidence.verdicts(judge).value[trial], source_of(evidence, judge)
        selection = Selection(evidence, judge, trial, verdict, uses_labels=True)
        too_little = lacking(_weights(selection)[0], len(trial), source)
        selection.left_out = {NO_VERDICT: np.isnan(verdict), f"it lacks {source}": too_little}
        if len(others := other_trials(evidence, judge, trial, source)[0]):
            selection.related = [(judge, others)]
        if distributions(selection):
            yield selection


def _tally(terms: Callable[[Array, Array], list[Array]], selection: Selection) -> Array:
    both = distributions(selection)
    assert both is not None
    return selection.per_item(*terms(*both))


reliability_tally = partial(_tally, calibration.reliability_terms)


def _where_raters(evidence: Evidence, agree: bool) -> Iterable[Selection]:
    for selection in labelled(evidence):
        row, votes = evidence.votes_on(selection.trial)
        value, length = evidence.as_classes(votes["value"].to_numpy()), len(selection.trial)
        cast, total, squares = (np.bincount(row, w, length) for w in (None, value, value * value))
        unanimous = np.isclose(cast * squares, total * total, rtol=1e-12, atol=0)
        if (cast > 1).any():
            yield keep(selection, (cast > 1) & (unanimous == agree))


def metrics(config: StudyConfig) -> Iterator[Metric]:
    distance, error = "base-2 Jensen–Shannon distance", "squared error, summed over the verdicts,"
    for name, title, definition, score, most in (
        ("js_distance", "JS distance", distance, calibration.js_distance, 1),
        ("brier", "Brier score", error, calibration.brier, 2),
    ):
        yield Metric(
            name,
            title,
            f"The mean {definition} between the judge's distribution and the raters' votes.",
            calibrated,
            partial(_tally, partial(_mean_terms, score)),
            better="lower",
            bounds=Between(0, most),
            terms="the trials' values, trials",
            counted=Counted("Items where the judge and the votes differ"),
        )
    yield Metric(
        "ece",
        "Calibration error",
        "The mean gap between the judge's confidence in its likeliest verdict and the share of "
        "raters who gave that verdict, over ten bins of confidence. It runs high in small "
        "samples, and so does its interval.",
        calibrated,
        reliability_tally,
        calibration.calibration_error,
        better="lower",
        terms="for each bin, the confidence; then the raters' share; then the trials",
        has_bins=True,
    )
    title = accuracy_of(config).title
    for word, agree in (("unanimous", True), ("split", False)):
        definition = f"{title} where two or more raters voted, and were {word}."
        select = partial(_where_raters, agree=agree)
        yield ACCURACY.variant(word, f"{title}, raters {word}", definition, select=select)


def _mean_terms(score: Callable[[Array, Array], Array], judge: Array, raters: Array) -> list[Array]:
    return [score(judge, raters), np.ones(len(judge))]
