"""Agreement beyond chance: with the label, between judges, and between raters."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from judgeaudit.errors import InputError, suggest
from judgeaudit.metrics.definitions.accuracy import (
    CLASS_TERMS,
    WRONG,
    class_tally,
    in_classes,
    labelled,
)
from judgeaudit.metrics.evidence import MAX_CLASSES, Evidence
from judgeaudit.metrics.model import NO_VERDICT, Metric, Selection, between, keep
from judgeaudit.stats import reductions
from judgeaudit.stats.arrays import Array
from judgeaudit.study.config import StudyConfig
from judgeaudit.tasks import ALL_JUDGES, BASELINE

MAX_RATERS = 20
"""A crowd of more raters is compared pair by pair only where `raters:` picks some."""


def raters(evidence: Evidence) -> list[str]:
    named = sorted(filter(None, evidence.votes["rater"].unique()))
    for rater in named:
        if rater in (*evidence.config.judges, evidence.config.labeller, ALL_JUDGES):
            # One unnamed voice of "human" is the label itself, not a rater to compare.
            if named == [evidence.config.labeller]:
                return []
            raise InputError(f"{rater!r} names both a rater and a judge. Rename one of them.")
    for rater in evidence.config.raters or ():
        if named and rater not in named:
            raise InputError(f"raters: nobody named {rater!r} voted. {suggest(rater, named)}")
    if evidence.config.raters is not None:
        return evidence.config.raters
    return named if len(named) <= MAX_RATERS else []


def _pairs(evidence: Evidence, names: list[str]) -> Iterable[Selection]:
    for one, other in itertools.combinations(names, 2):
        if not evidence.wants(one, other):
            continue
        trial = evidence.asked(one)
        trial = trial[evidence.verdicts(other).asked[trial]]
        ours, theirs = (
            evidence.as_classes(evidence.verdicts(n).value[trial]) for n in (one, other)
        )
        left_out = {NO_VERDICT: np.isnan(ours), "the other judge gave no verdict": np.isnan(theirs)}
        if len(trial):
            related = [(other, trial)]
            yield Selection(evidence, one, trial, ours, left_out, theirs, other, related=related)


def _cohen_selections(evidence: Evidence) -> Iterable[Selection]:
    with_people = (
        replace(selection, subject=evidence.config.labeller) for selection in labelled(evidence)
    )
    among = (_pairs(evidence, names) for names in (list(evidence.config.judges), raters(evidence)))
    return in_classes(itertools.chain(with_people, *among))


def all_judges(evidence: Evidence, judge: str, voters: list[str]) -> Selection:
    """Several judges' verdicts on the trials that any of them was asked."""
    trial = evidence.probes[BASELINE]
    asked = np.stack([evidence.verdicts(voter).asked[trial] for voter in voters], axis=1)
    verdict = np.stack([evidence.verdicts(voter).value[trial] for voter in voters], axis=1)
    left_out = {NO_VERDICT: np.isnan(verdict)}
    selection = Selection(evidence, judge, trial, verdict, left_out, voters=voters, asked=asked)
    return keep(selection, asked.sum(axis=1) > 0)


def among_judges(evidence: Evidence) -> Iterable[Selection]:
    """The model judges' verdicts, as classes, where at least two can be compared."""
    if len(evidence.model_judges) > 1 and evidence.wants(ALL_JUDGES):
        selection = all_judges(evidence, ALL_JUDGES, evidence.model_judges)
        alone = (selection.used.sum(axis=1) < 2)[:, None] & selection.used
        left_out = selection.left_out | {"no other judge gave a verdict": alone}
        verdict = evidence.as_classes(selection.verdict)
        if 0 < len(evidence.classes(verdict)) <= MAX_CLASSES:
            yield replace(selection, verdict=verdict, left_out=left_out)


def _fleiss_tally(selection: Selection) -> Array:
    votes = selection.verdict
    if selection.against is not None:
        votes = np.stack([votes, selection.against], axis=1)
    classes = np.append(selection.evidence.classes(votes), WRONG)
    return selection.per_item(*reductions.fleiss_terms(reductions.class_counts(votes, classes)))


def metrics(config: StudyConfig) -> Iterator[Metric]:
    yield Metric(
        "cohen_kappa",
        "Cohen's κ",
        "Agreement with the subject (the label, or another judge or rater) beyond chance.",
        _cohen_selections,
        class_tally,
        reductions.cohen_kappa,
        better="higher",
        bounds=between(-1, 1),
        terms=CLASS_TERMS,
    )
    yield Metric(
        "fleiss_kappa",
        "Fleiss' κ",
        "Agreement beyond chance with pooled class shares: of a judge with the label or, "
        "for 'all judges', among the judges.",
        lambda evidence: itertools.chain(in_classes(labelled(evidence)), among_judges(evidence)),
        _fleiss_tally,
        reductions.fleiss_kappa,
        better="higher",
        bounds=between(-1, 1),
        terms="the trials' shares of agreeing pairs of votes, trials, then votes in each class",
    )
