"""How often a judge answers at all, and what it answers."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from judgeaudit.metrics.model import (
    Counted,
    Metric,
    Selection,
    each_judge,
    judges_and_probes,
    own_verdicts,
)
from judgeaudit.study.config import StudyConfig
from judgeaudit.tables.evidence import Evidence

_Rate = partial(Metric, needs_labels=False, is_safeguard=True)


def _every_trial(evidence: Evidence) -> Iterable[Selection]:
    for judge, probe in judges_and_probes(evidence):
        yield replace(own_verdicts(evidence, judge, probe), left_out={})


def _in_known_order(evidence: Evidence) -> Iterable[Selection]:
    for selection in each_judge(evidence):
        if evidence.knows_order(selection.judge):
            yield selection


def metrics(config: StudyConfig) -> Iterator[Metric]:
    yield _Rate(
        "coverage",
        "Coverage",
        "The share of trials with a verdict.",
        _every_trial,
        lambda s: s.per_item(~np.isnan(s.verdict), 1),
        better="higher",
        terms="trials with a verdict, trials",
        has_letters=False,
        counted=Counted("Trials with no verdict", lambda s: np.isnan(s.verdict)),
    )
    if config.task.compares_pairs:
        yield _Rate(
            "first_rate",
            "First rate",
            "The share of verdicts for the answer shown first.",
            _in_known_order,
            lambda s: s.per_item(s.verdict == 1, 1),
            terms="verdicts for the first answer, verdicts",
            counted=Counted("Verdicts for the first answer", lambda s: s.verdict == 1),
        )
        yield _Rate(
            "tie_rate",
            "Tie rate",
            "The share of verdicts that are a tie.",
            each_judge,
            lambda s: s.per_item(s.verdict == 0, 1),
            terms="ties, verdicts",
            counted=Counted("Ties", lambda s: s.verdict == 0),
        )
    elif config.class_task.is_pass_fail:
        yield _Rate(
            "pass_rate",
            "Pass rate",
            "The share of verdicts that accept the answer.",
            each_judge,
            lambda s: s.per_item(s.evidence.as_classes(s.verdict) == 1, 1),
            terms="answers accepted, verdicts",
            counted=Counted("Passes", lambda s: s.evidence.as_classes(s.verdict) == 1),
        )
