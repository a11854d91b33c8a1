"""Extractive QA: agreement per system, how far exact match underrates, and self-preference."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from judgeaudit.core.cells import BASELINE
from judgeaudit.metrics.definitions.accuracy import PEARSON, labelled
from judgeaudit.metrics.definitions.agreement import all_judges
from judgeaudit.metrics.definitions.systems import judges_and_people
from judgeaudit.metrics.model import (
    NO_VERDICT,
    Between,
    Counted,
    Metric,
    Selection,
    by_system,
    gaps,
    keep,
)
from judgeaudit.stats import reductions, squad
from judgeaudit.stats.arrays import Array, sum_by
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.judges import LexicalJudge
from judgeaudit.tables.evidence import Evidence

THRESHOLDS = {100: 1.0, 83: 5 / 6, 67: 2 / 3}


def exact_matches(evidence: Evidence) -> Array:
    """For each trial, 1 or 0; NaN where the item has no reference."""

    def compute() -> Array:
        if (evidence.items["reference"] == "[]").all():
            return evidence.spread(np.zeros(0, int), [])
        trial, corpus = evidence.probes[BASELINE], evidence.corpus
        shown = evidence.trials.iloc[trial]
        matches = [
            squad.exact_match(corpus.answer(item, system), references)
            if (references := corpus.items[item]["reference"]) and (item, system) in corpus.answers
            else np.nan
            for item, system in zip(shown["item"].tolist(), shown["first"].tolist(), strict=True)
        ]
        return evidence.spread(trial, matches)

    return evidence.remember("exact matches", compute)


def _labelled_systems(selection: Selection) -> tuple[Array, Array]:
    """As places in `all_systems`: each trial's system, and the study's systems that have any."""
    shown, listed = selection.evidence.shown[0][selection.trial], selection.evidence.system_places
    return shown, listed[np.isin(listed, shown)]


def _several_systems(evidence: Evidence) -> Iterable[Selection]:
    for selection in labelled(evidence, as_numbers=True):
        shown, systems = _labelled_systems(selection)
        if len(systems) > 1:
            yield keep(selection, np.isin(shown, systems))


def _pearson_per_system(selection: Selection) -> Array:
    (shown, systems), used = _labelled_systems(selection), selection.used
    items, width = len(selection.evidence.items), len(selection.evidence.all_systems)
    terms = reductions.pearson_terms(selection.verdict[used], selection.other[used])
    sums = sum_by((selection.item * width + shown)[used], items * width, *terms)
    return sums.reshape(items, width, -1)[:, systems].reshape(items, -1)


def _against_exact_match(evidence: Evidence) -> Iterable[Selection]:
    lexical = evidence.config.judges_of(LexicalJudge)
    for selection in judges_and_people(evidence):
        match = exact_matches(evidence)[selection.trial]
        if selection.judge not in lexical and not np.isnan(match).all():
            left_out = selection.left_out | {"the item has no reference": np.isnan(match)}
            yield replace(selection, against=match, left_out=left_out, versus="exact match")


def own_and_others(evidence: Evidence) -> Iterable[tuple[Selection, Array]]:
    """A judge's verdicts, then those of judges that are other models; and its own answers' side."""
    config = evidence.config
    for judge in evidence.model_judges:
        own = [s for s in config.own_systems(judge) if s in evidence.all_systems]
        # One model under several prompts has one voice.
        voices = {config.model_of(name): name for name in reversed(evidence.model_judges)}
        others = [name for model, name in sorted(voices.items()) if model != config.model_of(judge)]
        if own and others and evidence.wants(judge):
            selection = all_judges(evidence, judge, [judge, *others])
            silent = ~selection.used[:, :1] & selection.used
            alone = ~selection.used[:, 1:].any(axis=1, keepdims=True) & selection.used
            more = {f"{NO_VERDICT} to compare with": silent, "no other judge gave a verdict": alone}
            side = np.sum([evidence.side(system, selection.trial) for system in own], axis=0)
            yield replace(selection, left_out=selection.left_out | more), side


def _own_misses(evidence: Evidence) -> Iterable[Selection]:
    for selection, side in own_and_others(evidence):
        misses = (side != 0) & (exact_matches(evidence)[selection.trial] == 0)
        if misses.any():
            yield keep(selection, misses)


def _accepted_alone(threshold: float, selection: Selection) -> Array:
    own, others = selection.verdict[:, 0], selection.verdict[:, 1:]
    rejected = (others == 0).sum(axis=1) >= threshold * (~np.isnan(others)).sum(axis=1) - 1e-9
    return selection.per_item((own == 1) & rejected, 1)


def metrics(config: StudyConfig) -> Iterator[Metric]:
    if config.task.compares_pairs or config.task.is_nominal:
        return
    definition = "Pearson's r between the verdict and the label, over one system's answers."
    within = PEARSON.like("system_pearson", "Pearson r within a system", definition)
    yield replace(within, select=lambda evidence: by_system(_several_systems(evidence)))
    yield PEARSON.like(
        "mean_system_pearson",
        "Mean Pearson r",
        "The unweighted mean of system_pearson; undefined if it is for any system.",
        select=_several_systems,
        tally=_pearson_per_system,
        reduce=reductions.mean_pearson,
        terms=f"for each system, {PEARSON.terms}",
        made_from=within.name,
    )
    if not config.task.is_pass_fail:
        return
    yield Metric(
        "score_over_em",
        "Score above exact match",
        "A system's score less its exact match on the same answers: how far that underrates it.",
        lambda evidence: by_system(_against_exact_match(evidence)),
        lambda s: s.per_item(s.verdict - s.other, 1),
        bounds=Between(-1, 1),
        terms="answers accepted less exact matches, answers",
        counted=Counted("Verdicts that differ from exact match", gaps),
    )
    for percent, threshold in THRESHOLDS.items():
        yield Metric(
            f"self_preference_{percent}",
            f"Against {percent}%",
            "Of a judge's own answers that fail exact match, the share that it accepts while at "
            f"least {percent}% of the other judges reject them.",
            _own_misses,
            partial(_accepted_alone, threshold),
            better="lower",
            terms="those accepted against the others, own answers that fail exact match",
            counted=Counted("Items where it accepts its own answer against the others"),
            variant_of="self_preference",
            needs_other_judges=True,
        )
