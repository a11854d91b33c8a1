"""How often a judge answers at all, and what it answers."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from judgeaudit.metrics.evidence import Evidence
from judgeaudit.metrics.model import Metric, Selection, each_judge, judges_and_probes, own_verdicts
from judgeaudit.study.config import StudyConfig


def _every_trial(evidence: Evidence) -> Iterable[Selection]:
    for judge, probe in judges_and_probes(evidence):
        yield replace(own_verdicts(evidence, judge, probe), left_out={})


def metrics(config: StudyConfig) -> Iterator[Metric]:
    yield Metric(
        "coverage",
        "Coverage",
        "The share of trials with a verdict.",
        _every_trial,
        lambda s: s.per_item(~np.isnan(s.verdict), 1),
        better="higher",
        terms="trials with a verdict, trials",
    )
    if config.task == "pairwise":
        yield Metric(
            "first_rate",
            "First rate",
            "The share of verdicts for the answer shown first.",
            each_judge,
            lambda s: s.per_item(s.verdict == 1, 1),
            terms="verdicts for the first answer, verdicts",
        )
        yield Metric(
            "tie_rate",
            "Tie rate",
            "The share of verdicts that are a tie.",
            each_judge,
            lambda s: s.per_item(s.verdict == 0, 1),
            terms="ties, verdicts",
        )
    elif config.task == "correctness" or config.pass_at is not None:
        yield Metric(
            "pass_rate",
            "Pass rate",
            "The share of verdicts that accept the answer.",
            each_judge,
            lambda s: s.per_item(s.evidence.as_classes(s.verdict) == 1, 1),
            terms="answers accepted, verdicts",
        )
