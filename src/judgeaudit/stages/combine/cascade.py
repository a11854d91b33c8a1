"""A cascade keeps the first verdict that is confident enough, and leaves the rest to a person."""

import json
import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from judgeaudit.core.cells import BASELINE
from judgeaudit.core.statuses import Status
from judgeaudit.stages.combine import distributions
from judgeaudit.stats.arrays import Array, divide, sum_by
from judgeaudit.stats.thresholds import safe_threshold
from judgeaudit.study.judges import CASCADE_RISK, CascadeJudge, PanelJudge
from judgeaudit.tables.evidence import Evidence

_DIGITS, _TIE_HANDICAP = 6, 1e-7
"""Ties are often wrong, so they rank just under winners of the same confidence."""
VOTE = "its members' votes"


class Tier(NamedTuple):
    judge: str
    source: str
    """Of its confidence."""
    threshold: float
    """NaN where it is not asked, since none would do."""

    @property
    def least_confidence(self) -> float:
        return round(self.threshold, _DIGITS)

    @property
    def keeps_ties(self) -> bool:
        """Those at exactly the least confidence."""
        return self.threshold < self.least_confidence


def _confidence(evidence: Evidence, judge: str, trial: Array, source: str) -> Array:
    """The share that its distribution gives its own verdict; NaN where it lacks either."""
    own = evidence.as_classes(evidence.verdicts(judge).value[trial])
    if source == VOTE:
        members = evidence.config.judges_of(PanelJudge)[judge].members
        votes = [evidence.as_classes(evidence.verdicts(m).value[trial]) == own for m in members]
        share = np.mean(votes, axis=0)
    else:
        row, verdict, weight = distributions.weights(evidence, judge, trial, source)
        agrees = evidence.as_classes(verdict) == own[row]
        share = divide(*sum_by(row, len(trial), weight * agrees, weight).T)
        share[distributions.lacking(row, len(trial), source)] = np.nan
    is_tie = (own == 0) & evidence.config.task.compares_pairs
    return np.where(np.isnan(own), np.nan, share.round(_DIGITS) - _TIE_HANDICAP * is_tie)


def _trials_of(evidence: Evidence, cascade: CascadeJudge) -> Array:
    trial = evidence.probes[BASELINE]
    return trial[np.any([evidence.verdicts(m).asked[trial] for m in cascade.members], axis=0)]


def tiers_of(evidence: Evidence, name: str) -> list[Tier]:
    """`evidence` is from outside the holdout. Each member is tested on what reaches it."""
    return evidence.remember(("tiers", name), lambda: _choose_tiers(evidence, name))


def _choose_tiers(evidence: Evidence, name: str) -> list[Tier]:
    config, tiers = evidence.config, []
    cascade = config.judges_of(CascadeJudge)[name]
    trial = _trials_of(evidence, cascade)
    trial = trial[~np.isnan(evidence.label_of(trial))]
    for judge in cascade.members:
        is_panel = judge in config.judges_of(PanelJudge)
        source = VOTE if is_panel else distributions.source_of(evidence, judge)
        confidence = _confidence(evidence, judge, trial, source)
        both = evidence.verdicts(judge).value[trial], evidence.label_of(trial)
        right, given = np.equal(*map(evidence.as_classes, both)), ~np.isnan(confidence)
        tested = confidence[given], right[given], evidence.cluster[trial[given]]
        threshold = safe_threshold(
            *tested, cascade.target_accuracy, CASCADE_RISK / len(cascade.members)
        )
        tiers.append(Tier(judge, source, threshold))
        trial = trial[~(confidence >= threshold)]
    return tiers


def _cost(evidence: Evidence, tier: Tier, trial: Array) -> Array:
    """Of a verdict, and of the further calls that its confidence takes."""
    verdicts = evidence.verdicts(tier.judge)
    cost = np.where(verdicts.asked, verdicts.cost, 0)
    others, row = distributions.other_trials(evidence, tier.judge, trial, tier.source)
    return cost[trial] + np.bincount(row, cost[others], len(trial))


def cascade_verdicts(evidence: Evidence, name: str, tiers: list[Tier]) -> pd.DataFrame:
    """A verdict's parents are those of the members that were asked, the one that is kept last."""
    trial = _trials_of(evidence, evidence.config.judges_of(CascadeJudge)[name])
    value, cost = np.full(len(trial), np.nan), np.zeros(len(trial))
    parents: list[list[tuple[str, int]]] = [[] for _ in trial]
    for tier in (tier for tier in tiers if not math.isnan(tier.threshold)):
        verdicts = evidence.verdicts(tier.judge)
        reached = np.flatnonzero(np.isnan(value) & verdicts.asked[trial])
        cost[reached] += _cost(evidence, tier, trial[reached])
        for row in reached.tolist():
            parents[row].append((tier.judge, int(trial[row])))
        confidence = _confidence(evidence, tier.judge, trial[reached], tier.source)
        kept = reached[confidence >= tier.threshold]
        value[kept] = verdicts.value[trial[kept]]
    members = map(evidence.tables.verdicts_of, (tier.judge for tier in tiers))
    return pd.DataFrame({"trial": trial, "value": value, "cost": cost}).assign(
        judge=name,
        status=np.where(np.isnan(value), Status.ABSTAINED, Status.OK),
        parents=list(map(json.dumps, parents)),
        order_unknown=any(rows["order_unknown"].any() for rows in members),
    )
