"""Each sign of a changed judge, against scipy's binomial test."""

import numpy as np
import pytest
from scipy.stats import binomtest

from judgeaudit.stats import drift

NONE = np.nan


def signs(rows, is_nominal=False, risk=0.05):
    """`rows` counts the trials of each kind: stored, fresh, again, label and repeated."""
    trials = np.repeat(np.array(list(rows), float), list(rows.values()), axis=0)
    return drift.signs_of_change(drift.Replies(*trials.T), is_nominal, risk)


def one_sided(more, fewer):
    return binomtest(more, more + fewer, alternative="greater").pvalue


@pytest.mark.parametrize(
    ("leaning", "contrary", "words", "sides"),
    [
        ((2, 4, 3, NONE, NONE), (4, 2, 3, NONE, NONE), "shifted one way", 2),
        ((4, 2, 3, NONE, NONE), (2, 4, 3, NONE, NONE), "shifted one way", 2),
        ((3, NONE, 3, NONE, NONE), (NONE, 3, 3, NONE, NONE), "no verdict more often", 1),
        ((2, 4, 3, 2, NONE), (2, 4, 3, 4, NONE), "farther from the labels", 1),
        ((2, 4, 3, NONE, 2), (2, 4, 3, NONE, 4), "stored repeats agree", 1),
        ((2, 4, 4, NONE, NONE), (2, 4, 2, NONE, NONE), "keeps to its fresh verdicts", 1),
    ],
)
def test_each_sign_is_a_sign_test(leaning, contrary, words, sides):
    unchanged = {(3, 3, 3, NONE, NONE): 40}
    found = signs(unchanged | {leaning: 20, contrary: 4})
    (p_value,) = (p for sign, p in found.items() if words in sign)
    assert p_value == pytest.approx(sides * one_sided(20, 4))
    assert words not in " ".join(signs(unchanged | {leaning: 12, contrary: 12}))


def test_classes_have_no_order():
    rows = {(1, 2, 3, 4, NONE): 20}
    assert signs(rows, is_nominal=True) == {}
    assert len(signs(rows)) == 2


@pytest.mark.parametrize(
    ("rows", "share"),
    [
        ({(2, 4, 4, NONE, NONE): 4, (4, 2, 2, NONE, NONE): 4}, 1 / 2),
        ({(2, 4, 3, 2, NONE): 4, (4, 2, 3, 4, NONE): 4}, 1 / 6),
        ({(2, 4, 3, 2, 3): 4, (4, 2, 3, 4, 3): 4}, 1 / 8),
    ],
)
def test_the_signs_share_the_risk(rows, share):
    just_enough = one_sided(8, 0) / share
    assert len(signs(rows, risk=1.01 * just_enough)) == 1
    assert signs(rows, risk=0.99 * just_enough) == {}
