"""Agreement beyond chance: with the label, between judges, and between raters."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from judgeaudit.core.cells import ALL_JUDGES, ALL_RATERS, BASELINE
from judgeaudit.core.errors import InputError, suggest
from judgeaudit.metrics.definitions.accuracy import (
    CLASS_TERMS,
    WRONG,
    class_tally,
    in_classes,
    labelled,
)
from judgeaudit.metrics.model import NO_VERDICT, Between, Counted, Metric, Selection, gaps, keep
from judgeaudit.stats import association, reductions
from judgeaudit.stats.arrays import Array, sum_by
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.judges import PanelJudge
from judgeaudit.tables.evidence import MAX_CLASSES, Evidence

MAX_RATERS = 20
"""A crowd of more raters is compared pair by pair only where `raters:` picks some."""


def raters(evidence: Evidence) -> list[str]:
    named = sorted(filter(None, evidence.votes["rater"].unique()))
    for rater in named:
        if rater in (*evidence.config.judges, evidence.config.labeller, ALL_JUDGES, ALL_RATERS):
            # One unnamed voice of "human" is the label itself, not a rater to compare.
            if named == [evidence.config.labeller]:
                return []
            if rater in evidence.config.judges:
                raise InputError(f"{rater!r} names both a rater and a judge. Rename one of them.")
            remedy = " or set labeller" * (rater == evidence.config.labeller)
            raise InputError(
                f"labels: a rater is named {rater!r}, which the results use for a whole group. "
                f"Rename that rater{remedy}."
            )
    for rater in evidence.config.raters or ():
        if named and rater not in named:
            raise InputError(f"raters: nobody named {rater!r} voted. {suggest(rater, named)}")
    if evidence.config.raters is not None:
        return evidence.config.raters
    return named if len(named) <= MAX_RATERS else []


def _pairs(evidence: Evidence, names: list[str]) -> Iterable[Selection]:
    # To trace one cell, only its own judge's pairs are gone through.
    pairs = ((a, b) for n, a in enumerate(names, 1) if evidence.wants(a) for b in names[n:])
    for one, other in pairs:
        if not evidence.wants(one, other):
            continue
        trial = evidence.asked(one)
        trial = trial[evidence.verdicts(other).asked[trial]]
        ours, theirs = (
            evidence.as_classes(evidence.verdicts(n).value[trial]) for n in (one, other)
        )
        left_out = {NO_VERDICT: np.isnan(ours), "the other judge gave no verdict": np.isnan(theirs)}
        if len(trial):
            selection = Selection(evidence, one, trial, ours, left_out, theirs, other)
            yield replace(selection, related=[(other, trial)], versus=other, in_classes=True)


def pairs_of_raters(evidence: Evidence) -> Iterable[Selection]:
    return in_classes(_pairs(evidence, raters(evidence)))


def _cohen_selections(evidence: Evidence) -> Iterable[Selection]:
    with_people = (replace(s, subject=evidence.config.labeller) for s in labelled(evidence))
    yield from in_classes(with_people)
    yield from in_classes(_pairs(evidence, list(evidence.config.judges)))
    yield from pairs_of_raters(evidence)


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
        if evidence.in_few_classes(verdict):
            yield replace(selection, verdict=verdict, left_out=left_out)


def among_raters(evidence: Evidence) -> Iterable[Selection]:
    if evidence.wants(ALL_RATERS) and evidence.votes["trial"].duplicated().any():
        trial = evidence.asked(evidence.config.labeller)
        row, votes = evidence.votes_on(trial)
        alone = {"it has only one vote": np.bincount(row, minlength=len(trial)) < 2}
        if evidence.in_few_classes(votes["value"].to_numpy()):
            # In a verdict's place: 1 takes the votes as they are stored, and -1 in the other order.
            yield Selection(
                evidence, ALL_RATERS, trial, np.ones(len(trial)), alone, uses_labels=True
            )


def _everyone(evidence: Evidence) -> Iterable[Selection]:
    return itertools.chain(among_judges(evidence), among_raters(evidence))


def class_counts(selection: Selection) -> Array:
    """For each trial, the votes in each class, in the classes' order."""
    evidence, votes = selection.evidence, selection.verdict
    if selection.judge == ALL_RATERS:
        row, cast = evidence.votes_on(selection.trial)
        votes = evidence.as_classes(cast["value"].to_numpy() * selection.verdict[row])
        in_class = (votes == c for c in np.sort(evidence.classes(votes)))
        return sum_by(row, len(selection.trial), *in_class)
    if selection.against is not None:
        votes = np.stack([votes, selection.against], axis=1)
    return reductions.class_counts(votes, np.append(np.sort(evidence.classes(votes)), WRONG))


_SPLITS = Counted("Disagreements", lambda s: (class_counts(s) > 0).sum(axis=1) > 1)


def _panels(evidence: Evidence, least_members: int = 0) -> Iterable[Selection]:
    for name, panel in evidence.config.judges_of(PanelJudge).items():
        if evidence.wants(name) and len(panel.members) >= least_members:
            trial = evidence.asked(name)
            voted = sum(~np.isnan(evidence.verdicts(m).value[trial]) for m in panel.members)
            verdict = evidence.verdicts(name).value[trial]
            members = [(member, trial) for member in panel.members]
            yield Selection(evidence, name, trial, verdict, {}, np.array(voted), related=members)


def _has_voters(voters: int, selection: Selection) -> Array:
    return selection.other == voters


def _with_voters(voters: int, selection: Selection) -> Array:
    return selection.per_item(_has_voters(voters, selection), 1)


def _in_both_orders(metric: Metric, select: Callable[[Evidence], Iterable[Selection]]) -> Metric:
    def among_many_systems(evidence: Evidence) -> Iterable[Selection]:
        # With two systems, first and second stand for those two, whatever their names.
        return select(evidence) if len(evidence.all_systems) > 2 else ()

    def tally(selection: Selection) -> Array:
        against = None if selection.against is None else -selection.against
        swapped = replace(selection, verdict=-selection.verdict, against=against)
        return (metric.tally(selection) + metric.tally(swapped)) / 2

    definition = (
        f"{metric.title} among raters, with each vote counted half in each order, so that the "
        "systems' names cannot move it."
    )
    changes = {"select": among_many_systems, "tally": tally}
    return metric.variant("both_orders", f"{metric.title}, both orders", definition, **changes)


def metrics(config: StudyConfig) -> Iterator[Metric]:
    for metric in _coefficients(config):
        yield metric
        if config.task.compares_pairs:
            yield _in_both_orders(
                metric, pairs_of_raters if metric.compares_judges else among_raters
            )
    yield from _panel_sizes(config)


def _coefficients(config: StudyConfig) -> Iterator[Metric]:
    yield Metric(
        "cohen_kappa",
        "Cohen's κ",
        "Agreement with the subject (the label, or another judge or rater) beyond chance.",
        _cohen_selections,
        class_tally,
        reductions.cohen_kappa,
        better="higher",
        bounds=Between(-1, 1),
        terms=CLASS_TERMS,
        compares_judges=True,
        counted=Counted("Disagreements", gaps),
    )
    yield Metric(
        "fleiss_kappa",
        "Fleiss' κ",
        "Agreement beyond chance with pooled class shares: of a judge with the label or, "
        "for 'all judges' and 'all raters', among those.",
        lambda evidence: itertools.chain(in_classes(labelled(evidence)), _everyone(evidence)),
        lambda s: s.per_item(*reductions.fleiss_terms(class_counts(s))),
        reductions.fleiss_kappa,
        better="higher",
        bounds=Between(-1, 1),
        terms="the trials' shares of agreeing pairs of votes, trials, then votes in each class",
        counted=_SPLITS,
    )
    alphas = {"nominal": association.nominal_alpha}
    alphas |= {} if config.task.is_nominal else {"ordinal": association.ordinal_alpha}
    # The matrix of coincidences grows as the square of the classes.
    alphas = {} if len(config.classes) > MAX_CLASSES else alphas
    for suffix, (level, reduce) in zip(("", "_ordinal"), alphas.items(), strict=False):
        yield Metric(
            f"krippendorff_alpha{suffix}",
            f"Krippendorff's α, {level}",
            f"Agreement among all judges, or all raters, at the {level} level, with gaps allowed.",
            _everyone,
            lambda s: s.per_item(*association.coincidence_terms(class_counts(s))),
            reduce,
            better="higher",
            bounds=Between(-1, 1),
            terms="the matrix of coincidences",
            variant_of="krippendorff_alpha" if suffix else "",
            counted=_SPLITS,
        )


def _panel_sizes(config: StudyConfig) -> Iterator[Metric]:
    sizes = [len(panel.members) for panel in config.judges_of(PanelJudge).values()]
    for voters in range(max(sizes, default=-1), -1, -1):
        yield Metric(
            f"panel_voters_{voters}",
            f"{voters} voted",
            f"The share of a panel's trials on which exactly {voters} members gave a verdict.",
            partial(_panels, least_members=voters),
            partial(_with_voters, voters),
            terms="such trials, trials",
            family="panel voters",
            counted=Counted("Such trials", partial(_has_voters, voters)),
        )
