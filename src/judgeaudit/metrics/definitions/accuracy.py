"""A judge against the label."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from judgeaudit.core.cells import BASELINE
from judgeaudit.metrics.model import (
    ERRORS,
    NO_VERDICT,
    Between,
    Counted,
    Metric,
    Selection,
    gaps,
    judges_and_probes,
    keep,
)
from judgeaudit.stats import reductions
from judgeaudit.stats.arrays import Array
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.judges import CascadeJudge
from judgeaudit.tables.evidence import Evidence

NO_LABEL = "the raters have no majority"
CONTINUOUS = "a continuous score equals a label only by chance"
WRONG = np.inf
"""Stands for a missing verdict that counts as wrong: it equals no label."""
CLASS_TERMS = "for each class, both chose it; then the judge did; then the other side did"


def against_labels(
    evidence: Evidence,
    judge: str,
    probe: str = BASELINE,
    unparsed: str | None = None,
    as_numbers: bool = False,
) -> Selection:
    config = evidence.config
    abstains = judge in config.judges_of(CascadeJudge)  # What goes to a person is not its error.
    rule = "exclude" if abstains else unparsed or config.unparsed
    trial, label = evidence.labelled(judge, probe)
    verdict = evidence.verdicts(judge).value[trial]
    if rule not in ("exclude", "wrong"):
        verdict = np.where(np.isnan(verdict), config.assumed_verdict or 0.0, verdict)
    if not as_numbers:
        verdict, label = evidence.as_classes(verdict), evidence.as_classes(label)
    if rule == "wrong":
        two_classes = (config.task if as_numbers else config.class_task).is_pass_fail
        wrong = 1 - label if two_classes else np.nan if as_numbers else WRONG
        verdict = np.where(np.isnan(verdict), wrong, verdict)
    left_out = {NO_LABEL: np.isnan(label), NO_VERDICT: np.isnan(verdict)}
    if not as_numbers and evidence.is_continuous(judge):
        left_out[CONTINUOUS] = np.ones(len(trial), bool)
    selection = Selection(evidence, judge, trial, verdict, left_out, label, probe=probe)
    return replace(selection, uses_labels=True, versus="label", in_classes=not as_numbers)


def labelled(evidence: Evidence, as_numbers: bool = False) -> Iterable[Selection]:
    if len(evidence.votes):
        for judge in evidence.judges:
            yield against_labels(evidence, judge, as_numbers=as_numbers)


def classes_of(selection: Selection) -> Array:
    return selection.evidence.classes(selection.verdict, selection.other)


def in_classes(selections: Iterable[Selection]) -> Iterable[Selection]:
    return (s for s in selections if s.evidence.in_few_classes(s.verdict, s.other))


def class_tally(selection: Selection) -> Array:
    terms = reductions.class_terms(selection.verdict, selection.other, classes_of(selection))
    return selection.per_item(*terms)


def pearson_tally(selection: Selection) -> Array:
    return selection.per_item(*reductions.pearson_terms(selection.verdict, selection.other))


def _under_each_probe(evidence: Evidence) -> Iterable[Selection]:
    if len(evidence.votes):
        for judge, probe in judges_and_probes(evidence):
            # An answer that was made wrong is no longer the one that was labelled.
            if evidence.kind_of(probe) != "corrupt":
                yield against_labels(evidence, judge, probe)


def _under_another_rule(evidence: Evidence, unparsed: str) -> Iterable[Selection]:
    if len(evidence.votes):
        for judge in evidence.judges:
            yield against_labels(evidence, judge, unparsed=unparsed)


def _net_verdicts(evidence: Evidence) -> Iterable[Selection]:
    for selection in labelled(evidence):
        verdicts, reverse = evidence.verdicts(selection.judge), evidence.reverse[selection.trial]
        paired = verdicts.asked[reverse] & (selection.trial < reverse)
        if paired.any():
            one, other = verdicts.value[selection.trial], -verdicts.value[reverse]
            net = np.sign(np.nan_to_num(one) + np.nan_to_num(other)) + 0.0
            # With neither, the study's rule for a missing verdict holds.
            net = np.where(np.isnan(one) & np.isnan(other), selection.verdict, net)
            left_out = selection.left_out | {NO_VERDICT: np.isnan(net)}
            related = [(selection.judge, reverse)]
            yield keep(replace(selection, verdict=net, left_out=left_out, related=related), paired)


def _with_label(label: float) -> Callable[[Evidence], Iterable[Selection]]:
    return lambda evidence: (keep(s, s.other == label) for s in labelled(evidence))


ACCURACY = Metric(
    "accuracy",
    "Accuracy",
    "The share of verdicts equal to the label.",
    _under_each_probe,
    lambda s: s.per_item(s.verdict == s.other, 1),
    better="higher",
    terms="verdicts equal to the label, verdicts",
    counted=ERRORS,
)
_EXACT_MATCH = ACCURACY.like(
    ACCURACY.name,
    "Exact match",
    "The share of ratings exactly equal to the label, which is by default the raters' unrounded "
    "mean. A good judge may seldom give that, so read the correlations first, or set pass_at.",
)
PEARSON = Metric(
    "pearson",
    "Pearson r",
    "Pearson's r between the verdict and the label.",
    partial(labelled, as_numbers=True),
    pearson_tally,
    reductions.pearson,
    better="higher",
    bounds=Between(-1, 1),
    terms="n, Σx, Σy, Σx², Σy², Σxy",
    counted=ERRORS,
)


def accuracy_of(config: StudyConfig) -> Metric:
    return _EXACT_MATCH if config.class_task.is_numeric else ACCURACY


def metrics(config: StudyConfig) -> Iterator[Metric]:
    accuracy, graded = accuracy_of(config), config.class_task.is_numeric
    yield replace(accuracy, trivial_baseline="majority_accuracy", names_leader=not graded)
    yield Metric(
        "majority_accuracy",
        "Commonest label",
        "The accuracy of always giving the commonest label, on the same trials.",
        lambda evidence: in_classes(labelled(evidence)),
        lambda s: s.per_item(*(s.other == c for c in classes_of(s))),
        reductions.commonest_share,
        terms="labels in each class",
        is_safeguard=True,
    )
    for rule, word in (("exclude", "excluded"), ("wrong", "wrong")):
        title = f"{accuracy.title}, missing {word}"
        definition = f"Accuracy with unparsed: {rule}, whatever the study sets."
        select = partial(_under_another_rule, unparsed=rule)
        yield ACCURACY.variant(f"unparsed_{word}", title, definition, select=select)
    if config.class_task.is_pass_fail:
        errors = (
            ("pass", "passes", 0, "failed", "passed"),
            ("fail", "fails", 1, "passed", "failed"),
        )
        for name, plural, label, theirs, ours in errors:
            yield Metric(
                f"false_{name}_rate",
                f"False {name} rate",
                f"Of the answers that the label {theirs}, the share that the judge {ours}.",
                _with_label(label),
                lambda s: s.per_item(s.verdict != s.other, 1),
                better="lower",
                terms=f"those that the judge {ours}, answers that the label {theirs}",
                counted=Counted(f"False {plural}", gaps),
            )
    for name, reduce in (
        ("precision", reductions.macro_precision),
        ("recall", reductions.macro_recall),
        ("F1", reductions.macro_f1),
    ):
        yield Metric(
            f"macro_{name.lower()}",
            f"Macro {name}",
            f"The unweighted mean of each class's {name} against the label. A class that the judge "
            "gives and no label uses counts too, and scores 0.",
            lambda evidence: in_classes(labelled(evidence)),
            class_tally,
            reduce,
            better="higher",
            terms=CLASS_TERMS,
            counted=ERRORS,
        )
    if config.task.compares_pairs:
        yield ACCURACY.variant(
            "net",
            "Net accuracy",
            "The share of pairs whose net verdict equals the label. The two orders' verdicts are "
            "added up: opposite ones make a tie, and a tie or a missing one yields to the other.",
            select=_net_verdicts,
            terms="net verdicts equal to the label, pairs",
        )
    if not config.task.is_nominal:
        yield replace(PEARSON, is_safeguard=True, names_leader=graded)
        yield from _confusion(config)


def _confusion(config: StudyConfig) -> Iterator[Metric]:
    labels = dict(config.class_task.verdicts)
    verdicts = labels | ({"none": WRONG} if config.unparsed == "wrong" and "tie" in labels else {})
    for theirs, label in labels.items():
        for ours, verdict in verdicts.items():
            yield Metric(
                f"confusion_{theirs}_as_{ours}",
                f"Label: {theirs}; judge: {ours}",
                f"How many verdicts are {ours!r} where the label is {theirs!r}.",
                labelled,
                partial(_confusion_tally, label, verdict),
                reductions.count,
                bounds=lambda sums: (0, sums[1]),
                averaged=False,
                family="confusion",
                is_count=True,
                terms="such verdicts, verdicts",
                counted=Counted("Such verdicts", partial(_confused, label, verdict)),
            )


def _confused(label: float, verdict: float, selection: Selection) -> Array:
    return (selection.other == label) & (selection.verdict == verdict)


def _confusion_tally(label: float, verdict: float, selection: Selection) -> Array:
    return selection.per_item(_confused(label, verdict, selection), 1)
