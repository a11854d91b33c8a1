"""Which of a judge's pulls are biases, once Holm's correction allows for testing them all."""

import math
from typing import Any

import numpy as np

from judgeaudit.stats.association import holm

ALPHA = 0.05


def with_verdicts(tests: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """`tests` have a judge and a p-value. One that has too few items for a p-value is no bias."""
    for judge in dict.fromkeys(test["judge"] for test in tests):
        family = [test for test in tests if test["judge"] == judge and not math.isnan(test["p"])]
        for test, adjusted in zip(family, holm(np.array([t["p"] for t in family])), strict=True):
            test["p_holm"] = float(f"{adjusted:.6g}")
            test["biased"] = "yes" if adjusted < ALPHA else "no"
    return [test | {"p": float(f"{test['p']:.6g}")} for test in tests]
