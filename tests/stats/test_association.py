import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kendalltau

from judgeaudit.stats import association

LEVELS = st.sampled_from([1, 2, 5, 30, 100, 1000])


@pytest.mark.filterwarnings("ignore:.*sample arguments is too small")
@given(LEVELS, LEVELS, st.integers(1, 400), st.integers(0, 99))
def test_kendall_from_counts_is_scipys_of_the_ratings_that_they_count(xs, ys, size, seed):
    random = np.random.default_rng(seed)
    quality = random.random(size)
    sides = [np.floor(levels * (quality + random.random(size)) / 2) for levels in (xs, ys)]
    pairs = random.permutation(np.unique(np.stack(sides, axis=1), axis=0))
    counts = random.integers(0, 3, (2, 2, len(pairs)))
    rows = counts.reshape(4, -1)
    expected = [kendalltau(*np.repeat(pairs, row, axis=0).T).statistic for row in rows]
    found = association.kendall(pairs, counts.astype(float))
    assert found.ravel() == pytest.approx(expected, nan_ok=True)
    assert association.kendall(pairs, 1.0 * rows[0]) == pytest.approx(expected[0], nan_ok=True)
