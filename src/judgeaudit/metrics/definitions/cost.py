"""What a judge's verdicts cost, at the study's own prices."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from judgeaudit.metrics.model import Metric, Selection, each_judge
from judgeaudit.metrics.slices import Slice
from judgeaudit.stats import intervals
from judgeaudit.stats.arrays import Array
from judgeaudit.study.config import StudyConfig
from judgeaudit.tables.evidence import Evidence


def _costs(selection: Selection) -> Array:
    return selection.evidence.verdicts(selection.judge).cost[selection.trial]


def _priced(evidence: Evidence) -> Iterable[Selection]:
    for selection in each_judge(evidence):
        if not (unknown := np.isnan(_costs(selection))).all():
            yield replace(selection, left_out={"its tokens or its price are unknown": unknown})


def _interval(found: intervals.Estimate, *_: Selection | Slice) -> intervals.Bounds:
    """A price for each call does not vary."""
    low, high = intervals.interval(found, None)
    if math.isnan(low) and found.draws is not None:
        return found.value, found.value
    return max(low, 0), high


def metrics(config: StudyConfig) -> Iterator[Metric]:
    if any(getattr(judge, "price", None) for judge in config.judges.values()):
        yield Metric(
            "cost_per_1000",
            "Cost per 1,000",
            "What 1,000 trials cost, from the stored tokens and the study's price, with no "
            "discount for batches or cached tokens. A trial that gave no verdict is paid for too.",
            _priced,
            lambda s: s.per_item(1000 * _costs(s), 1),
            better="lower",
            bounds=lambda sums: None,
            interval=_interval,
            terms="1,000 × the cost, trials",
            needs_labels=False,
            has_letters=False,
        )
