"""Which of a judge's pulls are biases, once Holm's correction allows for testing them all."""

import pandas as pd

from judgeaudit.stats.association import holm

ALPHA = 0.05


def corrected(tests: pd.DataFrame) -> pd.DataFrame:
    """`tests` have a judge and a p-value. One that has too few items for a p-value is no bias."""
    adjusted = tests["p"].dropna().groupby(tests["judge"]).transform(lambda p: holm(p.to_numpy()))
    biased = (adjusted < ALPHA).map({True: "yes", False: "no"})
    p, p_holm = (values.map(lambda p: float(f"{p:.6g}")) for values in (tests["p"], adjusted))
    return tests.assign(p=p, p_holm=p_holm, biased=biased)
