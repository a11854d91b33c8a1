"""Coverage by simulation, with errors clustered by question."""

import math

import numpy as np
import pytest
from helpers import IN_CI
from hypothesis import example, given
from hypothesis import strategies as st
from statsmodels.stats.proportion import proportion_confint

from judgeaudit.stats import intervals, reductions

DRAWS, SLACK = (2000, 0) if IN_CI else (400, 0.025)


def resampler_of(items, clusters=None):
    return intervals.Resampler(0, [f"q{i:04}" for i in range(items)], clusters)


def estimate(tally, resampler, reduce=reductions.ratio):
    return intervals.estimate(np.array(tally, float), reduce, resampler, np.ones(len(tally), bool))


def clustered_rate(random, items, rate, verdicts, correlation):
    spread = 1 / correlation - 1
    chances = random.beta(rate * spread, (1 - rate) * spread, items)
    return np.stack([random.binomial(verdicts, chances), np.full(items, verdicts)], axis=1)


def coverage(items, truth, draw, reduce=reductions.ratio, bounds=(0, 1)):
    random, resampler = np.random.default_rng(1), resampler_of(items)
    found = (estimate(draw(random), resampler, reduce) for _ in range(DRAWS))
    spans = [intervals.interval(one, bounds) for one in found]
    return np.mean([low <= truth <= high for low, high in spans])


@pytest.mark.parametrize(("verdicts", "correlation"), [(20, 0.15), (6, 0.5), (1, 0.5)])
@pytest.mark.parametrize(
    ("items", "rate", "most"),
    [(100, 0.7, 0.97), (100, 0.5, 0.97), (20, 0.7, 1), (100, 0.02, 1), (20, 0.02, 1)],
)
def test_a_rate_is_covered(items, rate, most, verdicts, correlation):
    found = coverage(items, rate, lambda r: clustered_rate(r, items, rate, verdicts, correlation))
    print(f"coverage {items} items, rate {rate}, {verdicts} verdicts each: {found:.3f}")
    assert 0.93 - SLACK <= found <= most + SLACK


@pytest.mark.parametrize(("items", "most"), [(100, 0.97), (20, 1)])
def test_kappa_is_covered(items, most):
    def draw(random):
        labels = random.integers(0, 2, (items, 10))
        right = random.random((items, 10)) < random.beta(4, 1, (items, 1))
        terms = reductions.class_terms(np.where(right, labels, 1 - labels), labels, [0, 1])
        return np.stack([term.sum(axis=1) for term in terms], axis=1)

    found = coverage(items, 0.6, draw, reductions.cohen_kappa, (-1, 1))
    print(f"coverage {items} items, kappa: {found:.3f}")
    assert 0.93 - SLACK <= found <= most + SLACK


def test_equal_judges_are_seldom_told_apart():
    random, resampler = np.random.default_rng(2), resampler_of(50)
    apart = 0
    for _ in range(DRAWS):
        chances = random.beta(2, 1, 50)
        tallies = (np.stack([random.binomial(6, chances), np.full(50, 6)], 1) for _ in range(2))
        gap = intervals.difference(*(estimate(tally, resampler) for tally in tallies))
        low, high = intervals.difference_interval(gap, 1)
        apart += low > 0 or high < 0
    assert 0.03 <= apart / DRAWS <= 0.06


def test_no_flips_in_forty_trials_is_wilsons_interval():
    found = intervals.interval(estimate([[0, 1]] * 40, resampler_of(40)), (0, 1))
    assert found == pytest.approx(proportion_confint(0, 40, method="wilson"), abs=1e-12)


@pytest.mark.parametrize(("groups", "has_interval"), [(9, False), (10, True)])
def test_ten_groups_are_needed_however_many_items(groups, has_interval):
    resampler = resampler_of(90, np.arange(90) % groups)
    low, _ = intervals.interval(estimate([[i % 7 > 2, 1] for i in range(90)], resampler), (0, 1))
    assert math.isnan(low) != has_interval


@pytest.mark.parametrize("columns", [2, 40])
@pytest.mark.parametrize("share", [0, 0.01, 0.5])
def test_resampled_sums_are_exact_however_few_of_the_entries_are_not_zero(columns, share):
    random, resampler = np.random.default_rng(0), resampler_of(500)
    tally = random.normal(size=(500, columns)) * (random.random((500, columns)) < share)
    in_steps = np.round(tally * 2**24).astype(int)
    expected = resampler.weights.astype(int).T @ in_steps
    assert (resampler.resampled(tally) * 2**24 == expected).all()


@given(
    st.integers(0, 99),
    st.sampled_from([(0, 1e-3), (0, 1e-5), (0, 1e-8), (0.999, 1e-4), (2.7, 0.1), (1500, 1)]),
    st.sampled_from([0, 0.3, 2]),
)
@example(0, (2.7, 0.1), 0)
def test_a_correlation_has_the_same_interval_however_close_the_scores_lie(seed, units, noise):
    random, (lowest, step) = np.random.default_rng(seed), units
    labels = random.integers(1, 6, 100).astype(float)
    scores = labels + noise * random.normal(size=100)

    def interval_of(scores):
        terms = np.stack(reductions.pearson_terms(scores, labels), axis=1)
        found = intervals.estimate(terms, reductions.pearson, resampler_of(100), labels > 0, True)
        return intervals.interval(found, (-1, 1))

    assert interval_of(lowest + step * scores) == pytest.approx(interval_of(scores), abs=1e-4)


@pytest.mark.parametrize("order", ["sorted", "alternating"])
def test_among_many_items_the_order_of_the_ids_does_not_change_the_width(order):
    items = 40_000
    passed = np.arange(items) < items / 2 if order == "sorted" else np.arange(items) % 2
    found = estimate(np.stack([passed, np.ones(items)], axis=1), resampler_of(items))
    low, high = intervals.interval(found, (0, 1))
    expected = proportion_confint(items // 2, items, method="wilson")
    assert high - low == pytest.approx(expected[1] - expected[0], rel=0.08)
