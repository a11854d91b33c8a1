"""A system's score, corrected for the judge's errors: prediction-powered inference."""

from collections.abc import Iterable, Iterator

import numpy as np

from judgeaudit.metrics.definitions.systems import range_of_points
from judgeaudit.metrics.label_sampling import is_partly_labelled, with_labels
from judgeaudit.metrics.model import ERRORS, Metric, Selection, points
from judgeaudit.stats import reductions
from judgeaudit.stats.arrays import Array
from judgeaudit.study.config import StudyConfig
from judgeaudit.tables.evidence import Evidence


def _partly_labelled(evidence: Evidence) -> Iterable[Selection]:
    judges = evidence.full_judges if len(evidence.votes) else ()
    return filter(is_partly_labelled, with_labels(evidence, judges))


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
        extends_labels=True,
    )
