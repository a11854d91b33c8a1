"""The pseudo-values, on which these statistics' intervals rest, against the jackknife's."""

import numpy as np
import pytest
from scipy.stats import kendalltau, mannwhitneyu, spearmanr

from judgeaudit.stats import ranks

SIZE = 200


def auc(scores, labels):
    good, bad = scores[labels == 1], scores[labels == 0]
    return mannwhitneyu(good, bad).statistic / len(good) / len(bad)


@pytest.mark.parametrize("levels", [5, 1000])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (ranks.spearman_values, lambda x, y: spearmanr(x, y).statistic),
        (ranks.kendall_values, lambda x, y: kendalltau(x, y).statistic),
        (ranks.auc_values, auc),
    ],
    ids=["spearman", "kendall", "auc"],
)
def test_each_is_near_what_leaving_its_observation_out_gives(ours, theirs, levels):
    draw = np.random.default_rng(0)
    x, y = np.floor(levels * ((draw.random(SIZE) + 0.6 * draw.random((2, SIZE))) / 1.6) ** 2)
    y = 1.0 * (y > np.quantile(y, 0.7)) if theirs is auc else y
    without = np.array([theirs(np.delete(x, n), np.delete(y, n)) for n in range(SIZE)])
    jackknife = (SIZE - 1) * (without.mean() - without)
    assert np.std(ours(x, y) - jackknife) < 0.03 * jackknife.std()
    assert ours(x, y).mean() == pytest.approx(theirs(x, y))
