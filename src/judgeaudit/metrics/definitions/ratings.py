"""Ratings against the label, as ordered numbers."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from judgeaudit.metrics.definitions.accuracy import PEARSON, labelled
from judgeaudit.metrics.model import ERRORS, Between, Metric, Selection
from judgeaudit.stats import association, ranks, reductions
from judgeaudit.stats.arrays import Array, Reduction
from judgeaudit.study.config import StudyConfig
from judgeaudit.tables.evidence import Evidence

# Up to these, every resample is ranked anew, from its counts of each pair. Beyond, see stats/ranks.
_MOST_PAIRS, _MOST_COUNTS = 2_000, 20_000_000


def _pairs(selection: Selection) -> tuple[Array, Array]:
    """The distinct (rating, label) pairs, and which of them each used verdict is."""
    both = np.stack([selection.verdict, np.round(selection.other, 9)], axis=1)[selection.used]
    # Complex numbers sort as rows would, and much more quickly.
    pairs, place = np.unique(both.view(complex).ravel(), return_inverse=True)
    return pairs.view(float).reshape(-1, 2), place


def _rankable(evidence: Evidence) -> Iterable[Selection]:
    for selection in labelled(evidence, as_numbers=True):
        pairs = len(_pairs(selection)[0])
        many = pairs > _MOST_PAIRS or pairs * len(evidence.items) > _MOST_COUNTS
        if pairs:
            yield replace(selection, by_slice=many)


def _tally(pseudo_values: Callable[[Array, Array], Array], selection: Selection) -> Array:
    if selection.by_slice:
        values, used = np.full(len(selection.trial), np.nan), selection.used
        if used.any():
            values[used] = pseudo_values(
                selection.verdict[used], np.round(selection.other[used], 9)
            )
        return selection.per_item(np.nan_to_num(values), ~np.isnan(values))
    pairs, place = _pairs(selection)
    counts = np.zeros((len(selection.evidence.items), len(pairs)))
    np.add.at(counts, (selection.item[selection.used], place), 1)
    return counts


def _over_pairs(statistic: Callable[..., Array], selection: Selection) -> Reduction:
    return reductions.ratio if selection.by_slice else partial(statistic, _pairs(selection)[0])


def _by_ranks(
    name: str, title: str, statistic: Callable[..., Array], pseudo_values: Callable[..., Array]
) -> Metric:
    return PEARSON.like(
        name,
        title,
        f"{title} between the rating and the label.",
        select=_rankable,
        tally=partial(_tally, pseudo_values),
        reducer=partial(_over_pairs, statistic),
        terms="how often each distinct pair of rating and label occurs",
    )


KENDALL = _by_ranks("kendall", "Kendall's τ-b", association.kendall, ranks.kendall_values)


def metrics(config: StudyConfig) -> Iterator[Metric]:
    if config.scale is None:
        return
    yield _by_ranks("spearman", "Spearman's ρ", association.spearman, ranks.spearman_values)
    yield KENDALL
    definition = "Cohen's κ between the rating and the label, with quadratic weights."
    yield PEARSON.like(
        "weighted_kappa", "Weighted κ", definition, reduce=association.weighted_kappa
    )
    yield Metric(
        "mean_offset",
        "Mean offset",
        "The mean of the rating less the label: above 0, the judge is more generous.",
        PEARSON.select,
        lambda s: s.per_item(s.verdict - s.other, 1),
        better="nearer 0",
        bounds=Between(-config.task.span, config.task.span),
        terms="ratings less labels, verdicts",
        counted=ERRORS,
    )
