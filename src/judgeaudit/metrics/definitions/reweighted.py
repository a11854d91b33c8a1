"""How a judge would do against labels on all answers, where they were drawn by verdict.

Such labels hold too many of the rarer verdicts, so error rates on them can be far from the truth.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from judgeaudit.core.cells import BASELINE
from judgeaudit.core.limits import MIN_CLUSTERS
from judgeaudit.metrics.definitions import accuracy, ratings
from judgeaudit.metrics.label_sampling import drawn_strata, stratum_count
from judgeaudit.metrics.model import SHARE, Metric, Selection, keep
from judgeaudit.metrics.slices import Slice
from judgeaudit.stats import reductions
from judgeaudit.stats.arrays import Array
from judgeaudit.stats.estimates import Reweighted
from judgeaudit.stats.intervals import NO_INTERVAL, Bounds, Estimate
from judgeaudit.study.config import StudyConfig
from judgeaudit.tables.evidence import MAX_CLASSES, Evidence

_OF_CLASSES = ("accuracy", "majority_accuracy", "false_pass_rate", "false_fail_rate")
_OF_RATINGS = ("pearson", "mean_offset")


def _tally(plain: Metric, selection: Selection) -> Array:
    stratum, sizes = drawn_strata(selection.evidence)
    each = (keep(selection, stratum[selection.trial] == n) for n in range(sizes.shape[1] // 2))
    return np.hstack([*map(plain.tally, each), sizes])


def _interval(
    plain: Metric, reduce: Reweighted, found: Estimate, selection: Selection, piece: Slice
) -> Bounds:
    if found.clusters < MIN_CLUSTERS or math.isnan(found.value):
        return NO_INTERVAL
    key = "reweighted", plain.name, selection.judge  # Every slice needs it.
    tally = selection.evidence.remember(key, lambda: _tally(plain, selection))
    low, high = reduce.share_interval(piece.resampler.by_unit(tally[piece.items]), found.clusters)
    return min(low, found.value), max(high, found.value)


def _estimate_of(plain: Metric, strata: int) -> Metric:
    def select(evidence: Evidence) -> Iterator[Selection]:
        return (s for s in plain.select(evidence) if s.probe == BASELINE)

    reduce = Reweighted(plain.reduce, strata)
    is_share = plain.reduce is reductions.ratio and plain.bounds is SHARE
    return replace(
        plain,
        name=f"estimated_{plain.name}",
        title="Estimated " + (plain.title if plain.name == "pearson" else plain.title.lower()),
        definition=f"{plain.definition} It is estimated for all answers: each label counts for "
        "the answers that got the same verdict from the judge that the labels were drawn by.",
        select=select,
        tally=partial(_tally, plain),
        reduce=reduce,
        interval=partial(_interval, plain, reduce) if is_share else None,
        terms=f"{plain.terms}, for each verdict that labels were drawn by; then each one's "
        "labels; then its answers",
        averaged=False,
        estimates=plain.name,
        extends_labels=True,
        variant_of=plain.name,
        trivial_baseline=plain.trivial_baseline and f"estimated_{plain.trivial_baseline}",
        needs_other_judges=True,
    )


def metrics(config: StudyConfig) -> Iterator[Metric]:
    if config.label_sampling == "by_verdict" and len(config.classes or ()) <= MAX_CLASSES:
        wanted = _OF_RATINGS if config.class_task.is_numeric else _OF_CLASSES
        for plain in (*accuracy.metrics(config), *ratings.metrics(config)):
            if plain.name in wanted:
                yield _estimate_of(plain, stratum_count(config.class_task))
