"""A system's pairs by their outcome, and its win rate from a judge's probabilities."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from judgeaudit.metrics.definitions.systems import judges_and_people
from judgeaudit.metrics.model import Counted, Metric, Selection, by_system, own_verdicts, points
from judgeaudit.stages.combine.distributions import probabilities_of
from judgeaudit.stats import reductions
from judgeaudit.stats.arrays import Array
from judgeaudit.study.config import StudyConfig
from judgeaudit.tables.evidence import Evidence


def _chances(evidence: Evidence, judge: str) -> Array:
    """For every trial: the probabilities of second, tie and first; NaN where there are none."""

    def load() -> Array:
        chances = np.full((len(evidence.trials), 3), np.nan)
        for trial, text in probabilities_of(evidence, judge).items():
            given = dict(json.loads(text))
            chances[trial] = [given.get(verdict, 0) for verdict in (-1, 0, 1)]
        return chances

    return evidence.remember(("chances", judge), load)


def _with_probabilities(evidence: Evidence) -> Iterable[Selection]:
    for judge in evidence.full_judges:
        selection = own_verdicts(evidence, judge)
        lacking = np.isnan(_chances(evidence, selection.judge)[selection.trial, 0])
        if not lacking.all():
            left_out = selection.left_out | {"it has no probabilities": lacking}
            yield from by_system([replace(selection, left_out=left_out)])


def _expected_points(selection: Selection) -> Array:
    evidence = selection.evidence
    second, tie, first = _chances(evidence, selection.judge)[selection.trial].T
    return np.where(evidence.side(selection.subject, selection.trial) > 0, first, second) + tie / 2


def _spread_tally(selection: Selection) -> Array:
    expected = _expected_points(selection)
    return selection.per_item(expected, expected * expected, 1)


def _earns(outcomes: tuple[float, ...], selection: Selection) -> Array:
    return np.isin(points(selection, selection.verdict, selection.subject), outcomes)


def _count_tally(outcomes: tuple[float, ...], selection: Selection) -> Array:
    return selection.per_item(_earns(outcomes, selection), 1)


def metrics(config: StudyConfig) -> Iterator[Metric]:
    if not config.task.compares_pairs:
        return
    expected = Metric(
        "expected_win_rate",
        "Expected win rate",
        "The mean of the judge's probability that a system wins, plus half that of a tie.",
        _with_probabilities,
        lambda s: s.per_item(_expected_points(s), 1),
        terms="the probabilities of a win, verdicts",
    )
    yield expected
    yield expected.variant(
        "standard_error",
        "Standard error",
        "That of the expected win rate, as if all verdicts were independent.",
        tally=_spread_tally,
        reduce=reductions.standard_error,
        bounds=lambda sums: None,
        averaged=False,
        terms="Σp, Σp², n",
        on_request=True,
    )
    counts = {"wins": (1.0,), "losses": (0.0,), "ties": (0.5,), "battles": (0.0, 0.5, 1.0)}
    for name, outcomes in counts.items():
        yield Metric(
            name,
            name.capitalize(),
            f"The number of a system's {name}. A battle is one verdict on a pair.",
            lambda evidence: by_system(judges_and_people(evidence)),
            partial(_count_tally, outcomes),
            reductions.count,
            bounds=lambda sums: (0, sums[1]),
            terms=f"{name}, battles",
            counted=Counted(name.capitalize(), partial(_earns, outcomes)),
            averaged=False,
            is_count=True,
            on_request=True,
            is_sampled=name != "battles",
        )
