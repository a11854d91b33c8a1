"""Rank correlations as some papers print them: with no sign, and with the raters beside them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from judgeaudit.core.cells import ALL_RATERS
from judgeaudit.metrics.definitions.agreement import raters
from judgeaudit.metrics.definitions.ratings import KENDALL
from judgeaudit.metrics.definitions.system_order import SYSTEM_KENDALL
from judgeaudit.metrics.model import SHARE, Metric, Selection, own_verdicts
from judgeaudit.stats.arrays import Array, Reduction
from judgeaudit.stats.reductions import Absolute, MeanOf
from judgeaudit.study.config import StudyConfig
from judgeaudit.tables.evidence import Evidence


def _with_raters(signed: Metric, evidence: Evidence) -> Iterable[Selection]:
    yield from signed.select(evidence)
    if evidence.wants(ALL_RATERS) and _each_rater(evidence):
        labels = own_verdicts(evidence, evidence.config.labeller)
        yield replace(labels, judge=ALL_RATERS, uses_labels=True)


def _each_rater(evidence: Evidence) -> list[Selection]:
    each = (own_verdicts(evidence, rater) for rater in raters(evidence))
    labelled = (replace(s, against=evidence.label_of(s.trial)) for s in each if len(s.trial))
    return [replace(s, left_out={"": np.isnan(s.other)}) for s in labelled]


def _tally(signed: Metric, selection: Selection) -> Array:
    if selection.judge != ALL_RATERS:
        return signed.tally(selection)
    return np.hstack([signed.tally(own) for own in _each_rater(selection.evidence)])


def _reducer(signed: Metric, selection: Selection) -> Reduction:
    if selection.judge != ALL_RATERS:
        return Absolute(signed.reduction(selection))
    each = _each_rater(selection.evidence)
    parts = [(_reducer(signed, own), signed.tally(own).shape[1]) for own in each]
    return MeanOf(parts, selection.evidence.config.round_before_averaging)


def metrics(config: StudyConfig) -> Iterator[Metric]:
    for signed in (KENDALL, SYSTEM_KENDALL) if config.scale else ():
        yield signed.like(
            f"{signed.name}_absolute",
            f"{signed.title}, unsigned",
            f"The absolute value of {signed.name}, so a judge that has it backwards scores well. "
            "For 'all raters', the mean of each rater's, against a label that includes that rater.",
            select=partial(_with_raters, signed),
            tally=partial(_tally, signed),
            reducer=partial(_reducer, signed),
            bounds=SHARE,
            better="",
            counted=None,
            on_request=True,
        )
