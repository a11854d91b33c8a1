import numpy as np
import pytest

from judgeaudit.stats import calibration


@pytest.mark.parametrize("seed", range(3))
def test_a_round_confidence_opens_its_bin_and_full_confidence_closes_the_last(seed):
    """Judges state such confidences, and whole percents put them in bins with no rounding."""
    draw = np.random.default_rng(seed)
    percent = 5 * draw.integers(0, 21, 300)
    votes = draw.binomial(3, percent / 100) / 3
    judge, raters = (np.stack([1 - share, share], axis=1) for share in (percent / 100, votes))
    sure = np.maximum(percent, 100 - percent)
    agreeing = np.select([percent > 50, percent < 50], [votes, 1 - votes], 0.5)
    gaps = np.bincount(np.minimum(sure // 10, 9), sure / 100 - agreeing)
    sums = np.sum(calibration.reliability_terms(judge, raters), axis=1)
    assert calibration.calibration_error(sums) == pytest.approx(np.abs(gaps).sum() / 300)
