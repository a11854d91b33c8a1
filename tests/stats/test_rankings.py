import itertools
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from judgeaudit.stats import rankings


@cache
def every_ranking(size):
    levels = [r for r in itertools.product(range(size), repeat=size) if len(set(r)) == max(r) + 1]
    levels = np.array(levels)
    return np.sign(levels[:, None, :] - levels[:, :, None])


def brute_force(verdicts):
    return ((every_ranking(len(verdicts)) != verdicts) & ~np.isnan(verdicts)).sum((1, 2)).min()


def without_diagonal(values):
    return np.where(np.eye(values.shape[-1], dtype=bool), np.nan, values)


def test_there_are_4683_rankings_of_six():
    assert len(every_ranking(6)) == 4683


@given(st.integers(2, 6), st.integers(0, 2**31), st.sampled_from([0, 0.3]))
def test_tov_equals_brute_force(size, seed, missing):
    random = np.random.default_rng(seed)
    verdicts = without_diagonal(random.integers(-1, 2, (5, size, size)).astype(float))
    verdicts[random.random(verdicts.shape) < missing] = np.nan
    tov = rankings.fewest_changes(verdicts)
    assert tov.tolist() == [brute_force(item) for item in verdicts]
    assert (tov >= rankings.inconsistent_pairs(verdicts)).all()
    tiers = rankings.nearest_ranking(verdicts[0])
    level = np.array([next(n for n, t in enumerate(tiers) if i in t) for i in range(size)])
    broken = (np.sign(level[None] - level[:, None]) != verdicts[0]) & ~np.isnan(verdicts[0])
    assert broken.sum() == tov[0]


def test_twelve_answers_are_exact_and_thirteen_refused():
    place = np.arange(12.0)
    verdicts = without_diagonal(np.sign(place[None] - place[:, None]))
    verdicts[0, 11], verdicts[11, 0] = -1, 1
    always_first = without_diagonal(np.ones((12, 12)))
    assert rankings.fewest_changes(np.stack([verdicts, always_first])).tolist() == [2, 66]
    with pytest.raises(ValueError, match="up to 12"):
        rankings.fewest_changes(np.zeros((1, 13, 13)))
