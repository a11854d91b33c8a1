"""A system's score, corrected for the judge's errors: prediction-powered inference."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from judgeaudit.metrics.definitions.systems import by_system, points, range_of_points
from judgeaudit.metrics.evidence import Evidence
from judgeaudit.metrics.model import ERRORS, Metric, Selection, each_judge
from judgeaudit.stats import reductions
from judgeaudit.stats.arrays import Array
from judgeaudit.study.config import StudyConfig


def _partly_labelled(evidence: Evidence) -> Iterable[Selection]:
    if not len(evidence.votes):
        return
    own = ((selection, evidence.label_of(selection.trial)) for selection in each_judge(evidence))
    with_labels = (replace(s, against=label, uses_labels=True, versus="label") for s, label in own)
    for selection in by_system(with_labels):
        trial = evidence.voted_on(selection.trial)[0]
        voted = evidence.verdicts(evidence.config.labeller).asked[trial]
        if voted.any() and not voted.all():
            yield selection


def _tally(selection: Selection) -> Array:
    both = selection.verdict, selection.other
    said, meant = (points(selection, values, selection.subject) for values in both)
    return selection.per_item(said, np.nan_to_num(meant - said), 1, ~np.isnan(meant))


def metrics(config: StudyConfig) -> Iterator[Metric]:
    if config.task.is_nominal:
        return
    name = "win rate" if config.task.compares_pairs else "score"
    yield Metric(
        f"corrected_{name.replace(' ', '_')}",
        f"Corrected {name}",
        f"The judge's {name} for a system, plus its mean error on the labelled answers. It assumes "
        "that the labelled items are a random sample.",
        _partly_labelled,
        _tally,
        lambda sums: reductions.ratios(sums).sum(axis=-1),
        bounds=range_of_points(config),
        terms="the judge's points, labels less those, verdicts, labelled verdicts",
        rests_on=lambda tally: tally[:, 3] > 0,
        counted=ERRORS,
    )
