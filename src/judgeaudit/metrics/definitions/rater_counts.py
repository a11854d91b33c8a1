"""Who voted on how much, and how alike their votes are: what a paper says of its data set."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

from judgeaudit.core.cells import ALL_RATERS
from judgeaudit.metrics.definitions.agreement import among_raters, class_counts, raters
from judgeaudit.metrics.model import Between, Metric, Selection
from judgeaudit.stats import reductions
from judgeaudit.stats.arrays import Array, divide
from judgeaudit.study.config import StudyConfig
from judgeaudit.tables.evidence import Evidence

_OnRequest = partial(Metric, on_request=True)
_Count = partial(_OnRequest, averaged=False, is_sampled=False, bounds=lambda sums: None)


def _voted_on(evidence: Evidence) -> Iterable[Selection]:
    if len(evidence.votes) and evidence.wants(ALL_RATERS):
        trial = evidence.asked(evidence.config.labeller)
        trial = trial[np.unique(evidence.votes_on(trial)[0])]
        yield Selection(evidence, ALL_RATERS, trial, np.ones(len(trial)), uses_labels=True)


def _by_named_raters(evidence: Evidence) -> Iterable[Selection]:
    return (selection for selection in _voted_on(evidence) if raters(evidence)[1:])


def _votes_of_each(selection: Selection) -> list[Array]:
    """For each rater, the vote on each trial, or NaN."""
    evidence = selection.evidence
    return [evidence.verdicts(rater).value[selection.trial] for rater in raters(evidence)]


def _cast_by_each(selection: Selection) -> Array:
    return selection.per_item(*(~np.isnan(votes) for votes in _votes_of_each(selection)))


def _rater_count(sums: Array) -> Array:
    return np.count_nonzero(sums, axis=-1).astype(float)


def _votes_and_answers(selection: Selection) -> Array:
    row = selection.evidence.votes_on(selection.trial)[0]
    return selection.per_item(np.bincount(row, minlength=len(selection.trial)), 1)


def _pooled_pairs(selection: Selection) -> list[Array]:
    counts = class_counts(selection)
    cast = counts.sum(axis=1)
    return [(counts * (counts - 1)).sum(axis=1) / 2, cast * (cast - 1) / 2, *counts.T]


def _for_each_pair(terms: Callable[[Array, Array], list[Array]], selection: Selection) -> Array:
    pairs = itertools.combinations(_votes_of_each(selection), 2)
    shared = (np.where(np.isnan(a + b), 0, term) for a, b in pairs for term in terms(a, b))
    return selection.per_item(*shared)


def metrics(config: StudyConfig) -> Iterator[Metric]:
    yield _Count(
        "rater_count",
        "Raters",
        "The number of named raters who voted.",
        _by_named_raters,
        _cast_by_each,
        _rater_count,
        terms="each rater's votes",
        is_count=True,
    )
    yield _Count(
        "rated_count",
        "Rated",
        "The number of answers, or pairs, that have a vote.",
        _voted_on,
        lambda s: s.per_item(1, 1),
        reductions.count,
        terms="those with a vote",
        is_count=True,
    )
    yield _Count(
        "votes_per_rater",
        "Votes per rater",
        "The named raters' votes over their number.",
        _by_named_raters,
        _cast_by_each,
        lambda sums: divide(sums.sum(axis=-1), _rater_count(sums)),
        terms="each rater's votes",
    )
    yield _Count(
        "votes_per_answer",
        "Votes per answer",
        "The votes over the answers, or pairs, that have one.",
        _voted_on,
        _votes_and_answers,
        terms="votes, answers or pairs",
    )
    yield _OnRequest(
        "rater_agreement",
        "Raters' agreement",
        "Of all pairs of votes on the same answer, the share that agree.",
        among_raters,
        lambda s: s.per_item(*_pooled_pairs(s)[:2]),
        terms="pairs of votes that agree, pairs of votes",
    )
    yield _OnRequest(
        "fleiss_kappa_pooled",
        "Fleiss' κ, pooled",
        "Fleiss' κ among raters, with every pair of votes weighing the same, and not every answer.",
        among_raters,
        lambda s: s.per_item(*_pooled_pairs(s)),
        reductions.fleiss_kappa,
        bounds=Between(-1, 1),
        terms="pairs of votes that agree, pairs of votes, then votes in each class",
    )
    if config.scale:
        yield _OnRequest(
            "rater_distance",
            "Raters' distance",
            "The mean distance between two raters' votes on the answers that they share, averaged "
            "over the pairs of raters.",
            _by_named_raters,
            partial(_for_each_pair, lambda a, b: [np.abs(a - b), np.ones(len(a))]),
            partial(reductions.mean_where_defined, reductions.ratio, 2),
            bounds=Between(0, config.task.span),
            terms="for each pair of raters, their distances and their shared answers",
        )
        yield _OnRequest(
            "rater_pearson",
            "Raters' Pearson r",
            "Pearson's r between two raters on the answers that they share, averaged over the "
            "pairs of raters for which it is defined.",
            _by_named_raters,
            partial(_for_each_pair, reductions.pearson_terms),
            partial(reductions.mean_where_defined, reductions.pearson, 6),
            bounds=Between(-1, 1),
            terms="for each pair of raters: n, Σx, Σy, Σx², Σy², Σxy",
        )
