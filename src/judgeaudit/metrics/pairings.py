"""Whether systems met evenly. If they did not, win rates can put them in the wrong order."""

import math

import numpy as np
import pandas as pd

from judgeaudit.core.cells import BASELINE
from judgeaudit.stats.arrays import Array
from judgeaudit.tables.layouts import SHOWN, StudyTables

_EVEN = 0.9


def has_even_pairings(tables: StudyTables) -> bool:
    """Whether every two systems met about as often, before each judge and before the raters."""
    trials, voted = tables.trials, tables.labels.drop_duplicates(SHOWN)
    is_pair = ((trials["probe"] == BASELINE) & (trials["second"] != "")).to_numpy()
    systems = _numbered(trials)
    judged = (own.to_numpy() for _, own in tables.verdicts.groupby("judge")["trial"])
    shown = [_numbered(voted), *(systems[:, trial[is_pair[trial]]] for trial in judged)]
    for low, high in (pairs for pairs in shown if pairs.size):
        met = np.unique(low * (high.max() + 1) + high, return_counts=True)[1]
        if len(met) < math.comb(len(np.union1d(low, high)), 2) or met.min() < _EVEN * met.max():
            return False
    return True


def _numbered(pairs: pd.DataFrame) -> Array:
    """Each pair's two systems as a column, the lower number first."""
    places = pd.factorize(pd.concat([pairs["first"], pairs["second"]]))[0]
    return np.sort(places.reshape(2, len(pairs)), axis=0)
