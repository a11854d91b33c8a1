"""A judge's distribution over verdicts, which calibration and cascades both read."""

import json

import numpy as np

from judgeaudit.core.statuses import Status
from judgeaudit.stats.arrays import Array
from judgeaudit.tables.evidence import Evidence

PROBABILITIES, REPEATS = "label probabilities", "repeats"
ORDERS, VERDICT = "its two orders", "its one verdict"


def probabilities_of(evidence: Evidence, judge: str) -> dict[int, str]:
    def load() -> dict[int, str]:
        rows = evidence.tables.verdicts_of(judge)
        rows = rows[(rows["probabilities"] != "") & (rows["status"] == Status.OK)]
        return dict(zip(rows["trial"].tolist(), rows["probabilities"].tolist(), strict=True))

    return evidence.remember(("probabilities", judge), load)


def _repeats(evidence: Evidence, judge: str) -> Array:
    probes = [probe for probe in evidence.probes if evidence.kind_of(probe) == "repeat"]
    return np.concatenate([np.zeros(0, int), *(evidence.asked(judge, probe) for probe in probes)])


def source_of(evidence: Evidence, judge: str) -> str:
    """Where the judge's distribution comes from: the best that it has."""
    trial = evidence.asked(judge)
    if not probabilities_of(evidence, judge).keys().isdisjoint(trial.tolist()):
        return PROBABILITIES
    if len(_repeats(evidence, judge)):
        return REPEATS
    pairwise = evidence.config.task.compares_pairs
    both_orders = pairwise and evidence.verdicts(judge).asked[evidence.reverse[trial]].any()
    return ORDERS if both_orders else VERDICT


def other_trials(evidence: Evidence, judge: str, trial: Array, source: str) -> tuple[Array, Array]:
    """Those that the distributions of these trials also draw on, and the row that each serves."""
    rows = np.arange(len(trial))
    if source == ORDERS:
        return evidence.reverse[trial], rows
    again = _repeats(evidence, judge) if source == REPEATS else rows[:0]
    row = evidence.spread(trial, rows, -1)[evidence.baseline[again]]
    return again[row >= 0], row[row >= 0]


def weights(evidence: Evidence, judge: str, trial: Array, source: str) -> tuple[Array, ...]:
    """The distributions, flat: rows of `trial`, verdicts and their weights."""
    if source == PROBABILITIES:
        known = probabilities_of(evidence, judge)
        each = json.loads(f"[{','.join(known.get(t, '[]') for t in trial.tolist())}]")
        flat = [(row, *pair) for row, pairs in enumerate(each) for pair in pairs]
        row, verdict, weight = np.array(flat, float).reshape(-1, 3).T
        return row.astype(int), verdict, weight
    value = evidence.verdicts(judge).value
    others, row = other_trials(evidence, judge, trial, source)
    rows = np.append(np.arange(len(trial)), row)
    verdicts = np.append(value[trial], value[others] * (-1 if source == ORDERS else 1))
    given = ~np.isnan(verdicts)
    return rows[given], verdicts[given], np.ones(given.sum())


def lacking(rows: Array, length: int, source: str) -> Array:
    """The trials that have too little for a distribution, from the rows that `weights` gives."""
    return np.bincount(rows, minlength=length) < (2 if source in (REPEATS, ORDERS) else 1)
