"""Does a judge put the systems in the order that the labels do?"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from judgeaudit.metrics.definitions.strengths import can_be_ranked, ranking
from judgeaudit.metrics.model import Between, Metric, Selection, own_verdicts
from judgeaudit.stats import association
from judgeaudit.stats.arrays import Array
from judgeaudit.study.config import StudyConfig
from judgeaudit.tables.evidence import Evidence


def _judges(evidence: Evidence) -> Iterable[Selection]:
    if len(evidence.votes) and len(evidence.systems) > 1 and can_be_ranked(evidence):
        labeller, fitted = evidence.config.labeller, evidence.config.task.compares_pairs
        related = [(labeller, evidence.asked(labeller))]
        for judge in evidence.full_judges:
            selection = own_verdicts(evidence, judge)
            yield replace(selection, related=related, uses_labels=True, by_slice=fitted)


def _figures(selection: Selection, items: Array | None) -> tuple[Array, Array]:
    """For each item and system: the total, and what it is a total of."""
    evidence, places = selection.evidence, selection.evidence.system_places.tolist()
    if evidence.config.task.compares_pairs:
        return ranking(evidence, selection.judge, False, items).pseudo_values(places)
    used, sums = selection.used, np.zeros((2, len(evidence.items), len(evidence.all_systems)))
    where = selection.item[used], evidence.shown[0][selection.trial[used]]
    sums[0][where], sums[1][where] = selection.verdict[used], 1
    return sums[0][:, places], sums[1][:, places]


def _tally(selection: Selection, items: Array | None = None) -> Array:
    labels = own_verdicts(selection.evidence, selection.evidence.config.labeller)
    ours, theirs = _figures(selection, items), _figures(labels, items)
    return np.hstack([ours[0], theirs[0], ours[1], theirs[1]], dtype=float)


SYSTEM_KENDALL = Metric(
    "system_kendall",
    "Systems' τ-b",
    "Kendall's τ-b between the systems' figures under the judge and under the labels: their "
    "strengths for pairs, and else their scores. Equal figures are ties. Its interval is too "
    "narrow where two systems are too close to put in order.",
    _judges,
    _tally,
    association.system_kendall,
    better="higher",
    bounds=Between(-1, 1),
    terms="each system's total under the judge and under the labels, then their counts",
    tally_among=_tally,
)


def metrics(config: StudyConfig) -> Iterator[Metric]:
    if not config.task.is_nominal:
        figure = "bradley_terry" if config.task.compares_pairs else "score"
        yield replace(SYSTEM_KENDALL, orders_by=figure)
