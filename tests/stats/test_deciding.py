"""Thresholds, estimates and drift: against other libraries, and by simulation."""

import numpy as np
import pytest
import scipy.stats
from helpers import IN_CI
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from statsmodels.stats.proportion import proportions_ztest

from judgeaudit.metrics.definitions.estimated import METHODS
from judgeaudit.stats import drift, estimates, ranks, reductions, thresholds

STUDIES = 1500 if IN_CI else 400
SCORED = st.lists(st.tuples(st.integers(0, 6), st.booleans()), min_size=2, max_size=40)


@given(SCORED.filter(lambda rows: len({label for _, label in rows}) == 2))
def test_auc_and_the_best_threshold_against_scikit_learn(rows):
    scores, labels = np.array(rows, float).T
    assert ranks.auc_values(scores, labels).mean() == pytest.approx(roc_auc_score(labels, scores))
    each = {t: round(balanced_accuracy_score(labels, scores >= t), 9) for t in set(scores)}
    assert thresholds.error_curve(scores, labels).best == max(each, key=lambda t: (each[t], t))


@given(st.integers(1, 150), st.integers(0, 20), st.sampled_from([0.7, 0.9]))
def test_with_no_clusters_the_test_is_the_exact_binomial(right, wrong, target):
    exact = scipy.stats.binomtest(right, right + wrong, target, "greater").pvalue <= 0.05
    verdicts = np.repeat([True, False], [right, wrong])
    assert thresholds.reaches(target, verdicts, np.arange(len(verdicts)), 0.05) == exact


def _accuracy_rises_with_confidence(draw):
    confidence = draw.uniform(0.5, 1, 600)
    right = draw.random(600) < confidence
    return confidence, right, np.arange(600), lambda threshold: (1 + threshold) / 2


def _items_go_wrong_as_a_whole(items, bad, otherwise):
    def study(draw):
        chance = np.where(draw.random(items) < bad, 0, otherwise).repeat(12)
        confidence, cluster = draw.integers(1, 4, 12 * items) / 3, np.arange(items).repeat(12)
        right = draw.random(12 * items) < chance
        return confidence, right, cluster, lambda threshold: (1 - bad) * otherwise

    return study


@pytest.mark.parametrize(
    ("study", "least_kept"),
    [
        (_accuracy_rises_with_confidence, 0.5),
        (_items_go_wrong_as_a_whole(40, 0.101, 1), 0),
        (_items_go_wrong_as_a_whole(40, 0.075, 0.97), 0),
        (_items_go_wrong_as_a_whole(150, 0.05, 0.945), 0),
        (_items_go_wrong_as_a_whole(150, 0.02, 0.98), 0.9),
    ],
    ids=range(5),
)
def test_a_cascade_misses_its_target_in_at_most_one_study_of_twenty(study, least_kept):
    draw, outcomes = np.random.default_rng(0), []
    for _ in range(STUDIES // 2):
        *tested, accuracy_from = study(draw)
        threshold = thresholds.safe_threshold(*tested, 0.9, 0.05)
        outcomes.append((threshold > 0, threshold > 0 and accuracy_from(threshold) < 0.9))
    kept, missed = np.mean(outcomes, axis=0)
    assert missed <= 0.05 and kept >= least_kept


def _one_study(draw, sampling, truth, passes_good, passes_bad, labels, size=600):
    good = draw.random(size) < truth
    said = draw.random(size) < np.where(good, passes_good, passes_bad)
    groups = {"random": np.zeros(size), "by_verdict": said, "by_label": good}[sampling]
    has = np.zeros(size, bool)
    for group in (kinds := np.unique(groups)):
        has[np.flatnonzero(groups == group)[: labels // len(kinds)]] = True
    one, meant = np.ones(size), good & has
    terms = {
        "random": [meant, has, said & has, said, one],
        "by_verdict": [term * s for term in (meant, has, one) for s in (~said, said)],
        "by_label": [said, said & meant, said & has & ~good, one, meant, has & ~good],
    }[sampling]
    units, method = np.stack(terms, 1).astype(float), METHODS[sampling]
    units = estimates.with_products(units) if sampling == "random" else units
    unseen = method.unseen(units.sum(axis=0))
    ends = estimates.smoothed_interval(
        units, unseen, method.unseen_weight, method.fraction, has.sum()
    )
    return np.clip(method.reduce(units.sum(axis=0)), 0, 1), *ends, good[has].mean()


@pytest.mark.parametrize("sampling", METHODS)
@pytest.mark.parametrize("judge", [(0.855, 0.9, 0.2, 160), (0.5, 0.75, 0.25, 200)], ids=str)
def test_an_estimate_is_unbiased_and_its_interval_covers(sampling, judge):
    draw, slack = np.random.default_rng(1), 0 if IN_CI else 0.015
    found = np.array([_one_study(draw, sampling, *judge) for _ in range(STUDIES)])
    value, low, high, _ = found[~np.isnan(found[:, 0])].T
    assert len(value) > 0.99 * STUDIES and abs(value.mean() - judge[0]) < 0.01
    assert 0.93 - slack <= np.mean((low <= judge[0]) & (judge[0] <= high)) <= 0.97 + slack


@pytest.mark.parametrize("each", [25, 100])
@pytest.mark.parametrize(("passes", "wrongly"), [(0.9, 0.08), (0.9, 0.02), (0.5, 0.1)])
def test_a_reweighted_false_pass_rate_has_an_interval_that_covers(passes, wrongly, each):
    draw, reduce = np.random.default_rng(4), estimates.Reweighted(reductions.ratio, 2)
    truth, covered = passes * wrongly / (passes * wrongly + (1 - passes) * 0.85), []
    for _ in range(STUDIES):
        said = draw.random(1000) < passes
        has = np.where(said, said.cumsum(), (~said).cumsum()) <= each
        bad = has & (draw.random(1000) < np.where(said, wrongly, 0.85))
        own = [term & stratum for stratum in (~said, said) for term in (bad & said, bad)]
        units = np.stack([*own, has & ~said, has & said, ~said, said], 1).astype(float)
        low, high = reduce.share_interval(units, has.sum())
        covered.append(low <= truth <= high)
    assert np.mean(covered) >= (0.93 if IN_CI else 0.915)


@pytest.mark.parametrize("labels", [30, 100])
def test_a_coin_is_no_worse_than_the_labels_alone_or_gives_no_estimate(labels):
    draw = np.random.default_rng(2)
    found = np.array([_one_study(draw, "random", 0.7, 0.5, 0.5, labels) for _ in range(STUDIES)])
    ours, alone = np.sqrt(((found[:, [0, 3]] - 0.7) ** 2).mean(axis=0))
    assert ours <= 1.03 * alone
    by_label = [_one_study(draw, "by_label", 0.7, 0.5, 0.5, labels)[0] for _ in range(200)]
    assert np.isnan(by_label).mean() > 0.97


@given(st.integers(1, 39), st.integers(1, 24))
def test_rogan_gladen_needs_a_judge_three_standard_errors_better_than_a_coin(good, bad):
    """It passes `good` of 40 good answers, `bad` of 25 bad ones, and 300 of all 500."""
    value = estimates.rogan_gladen(np.array([300.0, good, bad, 500, 40, 25]))
    if proportions_ztest([good, bad], [40, 25])[0] > 3:
        assert value * good / 40 + (1 - value) * bad / 25 == pytest.approx(0.6)
    else:
        assert np.isnan(value)


@pytest.mark.parametrize("classes", [2, 5])
def test_an_unchanged_noisy_judge_fails_at_most_one_check_of_twenty(classes):
    draw, failed = np.random.default_rng(3), []
    for _ in range(STUDIES):
        usual = draw.integers(classes, size=60)
        noise = np.where(draw.random((5, 60)) < 0.1, np.nan, draw.integers(classes, size=(5, 60)))
        replies = drift.Replies(*np.where(draw.random((5, 60)) < 0.5, usual, noise))
        failed.append(bool(drift.signs_of_change(replies, False, 0.05)))
    assert np.mean(failed) <= 0.05
