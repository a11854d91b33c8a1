"""Pairwise verdicts from a judge that scored each answer alone."""

import json

import numpy as np
import pandas as pd

from judgeaudit.tasks import BASELINE

_SAME = ["item", "criterion"]


def pairs_from_scores(scores: pd.DataFrame, trials: pd.DataFrame) -> pd.DataFrame:
    """The higher score wins. A pair takes the failure of either of its scores."""
    judge = str(scores["judge"].iloc[0])
    alone = scores[["trial", "status", "value"]].merge(
        trials[["trial", "first", *_SAME]], on="trial"
    )
    pairs = trials[(trials["second"] != "") & (trials["probe"] == BASELINE)]
    for side in ("first", "second"):
        names = {"first": side} | {c: f"{side}_{c}" for c in ("trial", "status", "value")}
        pairs = pairs.merge(alone.rename(columns=names), on=[side, *_SAME])
    sources = zip(pairs["first_trial"].tolist(), pairs["second_trial"].tolist(), strict=True)
    return pairs[["trial"]].assign(
        judge=judge,
        value=np.sign(pairs["first_value"] - pairs["second_value"]),
        status=pairs["first_status"].where(pairs["first_status"] != "ok", pairs["second_status"]),
        parents=[json.dumps([(judge, trial) for trial in both]) for both in sources],
    )
