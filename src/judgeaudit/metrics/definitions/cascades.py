"""Each member's part in a cascade."""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from judgeaudit.metrics.definitions.accuracy import NO_LABEL, against_labels
from judgeaudit.metrics.model import Counted, Metric, Selection, own_verdicts, setting
from judgeaudit.metrics.slices import Slice
from judgeaudit.stages.combine.cascade import Tier, tiers_of
from judgeaudit.stats.arrays import Array
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.judges import CASCADE_RISK, CascadeJudge
from judgeaudit.tables.evidence import Evidence


def _members(evidence: Evidence) -> Iterable[tuple[str, str]]:
    for name, cascade in evidence.config.judges_of(CascadeJudge).items():
        yield from ((name, member) for member in cascade.members if evidence.wants(name, member))


def _every_trial(evidence: Evidence) -> Iterable[Selection]:
    for name, member in _members(evidence):
        yield replace(own_verdicts(evidence, name), subject=member, left_out={})


def _is_kept(selection: Selection) -> Array:
    rows = selection.evidence.tables.verdicts_of(selection.judge).set_index("trial")
    parents = map(json.loads, rows["parents"][selection.trial].tolist())
    is_last = [bool(asked) and asked[-1][0] == selection.subject for asked in parents]
    return np.array(is_last, bool) & ~np.isnan(selection.verdict)


def _tested(evidence: Evidence) -> Iterable[Selection]:
    for name, member in _members(evidence):
        own = against_labels(evidence, name)
        left_out = {NO_LABEL: np.isnan(own.other)}
        yield replace(own, subject=member, left_out=left_out, related=[(member, own.trial)])


def _tier(selection: Selection) -> Tier:
    tiers = tiers_of(selection.evidence, selection.judge)
    return next(tier for tier in tiers if tier.judge == selection.subject)


def _threshold_in_words(selection: Selection, piece: Slice) -> str:
    tier, kept = _tier(selection), _is_kept(selection) & selection.used
    cascade = selection.evidence.config.judges_of(CascadeJudge)[selection.judge]
    risk = CASCADE_RISK / len(cascade.members)
    shown = f"shown to reach {cascade.target_accuracy:g}, at a risk of {risk:.3g}"
    if math.isnan(tier.threshold):
        return f"at no confidence (from {tier.source}) are its verdicts {shown}."
    right = int((selection.verdict == selection.other)[kept].sum())
    return (
        f"the lowest confidence (from {tier.source}) at which its verdicts are {shown}. Of the "
        f"{kept.sum():,} labelled ones that it keeps, {right:,} are right."
    )


def metrics(config: StudyConfig) -> Iterator[Metric]:
    if not config.judges_of(CascadeJudge):
        return
    yield Metric(
        "cascade_share",
        "Share of trials",
        "The share of a cascade's trials in which it keeps this member's verdict.",
        _every_trial,
        lambda s: s.per_item(_is_kept(s), 1),
        terms="verdicts kept from the member, trials",
        counted=Counted("Verdicts kept from the member", _is_kept),
    )
    yield setting(
        "cascade_threshold",
        "Least confidence",
        "The confidence from which a cascade keeps this member's verdict. It is chosen outside the "
        "holdout, and is undefined where none will do.",
        _tested,
        lambda s: _tier(s).least_confidence,
        _threshold_in_words,
    )
