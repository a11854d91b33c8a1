"""A judge against the raters' votes, not their majority."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

from judgeaudit.core.statuses import Status
from judgeaudit.metrics.definitions.accuracy import ACCURACY, accuracy_of, labelled
from judgeaudit.metrics.evidence import Evidence
from judgeaudit.metrics.model import NO_VERDICT, Counted, Metric, Selection, between, keep
from judgeaudit.stats import calibration
from judgeaudit.stats.arrays import Array, divide
from judgeaudit.study.config import StudyConfig

PROBABILITIES, REPEATS = "label probabilities", "repeats"
ORDERS, VERDICT = "its two orders", "its one verdict"


def probabilities_of(evidence: Evidence, judge: str) -> dict[int, str]:
    def load() -> dict[int, str]:
        rows = evidence.tables.verdicts_of(judge)
        rows = rows[(rows["probabilities"] != "") & (rows["status"] == Status.OK)]
        return dict(zip(rows["trial"].tolist(), rows["probabilities"].tolist(), strict=True))

    return evidence.remember(("probabilities", judge), load)


def _repeats(evidence: Evidence, judge: str) -> Array:
    probes = [probe for probe in evidence.probes if evidence.kind_of(probe) == "repeat"]
    return np.concatenate([np.zeros(0, int), *(evidence.asked(judge, probe) for probe in probes)])


def source_of(evidence: Evidence, judge: str) -> str:
    """Where the judge's distribution comes from: the best that it has."""
    trial = evidence.asked(judge)
    if not probabilities_of(evidence, judge).keys().isdisjoint(trial.tolist()):
        return PROBABILITIES
    if len(_repeats(evidence, judge)):
        return REPEATS
    pairwise = evidence.config.task.compares_pairs
    both_orders = pairwise and evidence.verdicts(judge).asked[evidence.reverse[trial]].any()
    return ORDERS if both_orders else VERDICT


def _weights(selection: Selection) -> tuple[Array, Array, Array]:
    """The judge's distribution, flat: rows of the selection, verdicts and their weights."""
    evidence, judge, trial = selection.evidence, selection.judge, selection.trial
    rows, value = np.arange(len(trial)), evidence.verdicts(judge).value
    source = source_of(evidence, judge)
    if source == PROBABILITIES:
        known = probabilities_of(evidence, judge)
        each = (json.loads(known.get(t, "[]")) for t in trial.tolist())
        flat = [(row, *pair) for row, pairs in enumerate(each) for pair in pairs]
        row, verdict, weight = np.array(flat, float).reshape(-1, 3).T
        return row.astype(int), verdict, weight
    verdicts = selection.verdict
    if source == ORDERS:
        rows, verdicts = np.tile(rows, 2), np.append(verdicts, -value[evidence.reverse[trial]])
    elif source == REPEATS:
        again = _repeats(evidence, judge)
        row = evidence.spread(trial, rows, -1)[evidence.baseline[again]]
        rows, verdicts = np.append(rows, row[row >= 0]), np.append(verdicts, value[again][row >= 0])
    given = ~np.isnan(verdicts)
    return rows[given], verdicts[given], np.ones(given.sum())


def distributions(selection: Selection) -> tuple[Array, Array] | None:
    """The judge's and the raters', with a row per trial. None where verdicts are not classes."""
    evidence = selection.evidence
    voted, votes = evidence.votes_on(selection.trial)
    sides = [_weights(selection), (voted, votes["value"].to_numpy(), np.ones(len(voted)))]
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
    for judge in evidence.judges if len(evidence.votes) else ():
        trial = evidence.labelled(judge)[0]
        trial = trial[np.unique(evidence.votes_on(trial)[0])]
        verdict, source = evidence.verdicts(judge).value[trial], source_of(evidence, judge)
        selection = Selection(evidence, judge, trial, verdict, uses_labels=True)
        row = _weights(selection)[0]
        lacking = np.bincount(row, minlength=len(trial)) < (2 if source in (REPEATS, ORDERS) else 1)
        selection.left_out = {NO_VERDICT: np.isnan(verdict), f"it lacks {source}": lacking}
        if source == ORDERS:
            selection.related = [(judge, evidence.reverse[trial])]
        elif source == REPEATS:
            again = _repeats(evidence, judge)
            selection.related = [(judge, again[np.isin(evidence.baseline[again], trial)])]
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
            bounds=between(0, most),
            terms="the trials' values, trials",
            counted=Counted("Items where the judge and the votes differ"),
        )
    yield Metric(
        "ece",
        "Calibration error",
        "The mean gap between the judge's confidence in its likeliest verdict and the share of "
        "raters who gave that verdict, over ten bins of confidence.",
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
