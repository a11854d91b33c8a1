"""A judge's scores against labels of pass and fail."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from judgeaudit.metrics.definitions.accuracy import against_labels
from judgeaudit.metrics.model import ERRORS, Metric, Selection, own_verdicts, setting
from judgeaudit.metrics.slices import Slice
from judgeaudit.stages.combine.scores import curve_of, threshold_of
from judgeaudit.stats import ranks
from judgeaudit.stats.arrays import Array
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.judges import BEST
from judgeaudit.tables.evidence import Evidence


def _scored(evidence: Evidence) -> Iterable[Selection]:
    for judge in evidence.judges if len(evidence.votes) else ():
        if np.isfinite(evidence.scores(judge)).any():
            yield replace(against_labels(evidence, judge, unparsed="exclude"), by_slice=True)


def _scores(selection: Selection) -> Array:
    return selection.evidence.scores(selection.judge)[selection.trial]


def _tally(selection: Selection) -> Array:
    values, used = np.full(len(selection.trial), np.nan), selection.used
    if used.any():
        values[used] = ranks.auc_values(_scores(selection)[used], selection.other[used])
    return selection.per_item(np.nan_to_num(values), ~np.isnan(values))


def _auc_in_words(selection: Selection, piece: Slice) -> str:
    inside = selection.used & np.isin(selection.item, piece.items)
    scores, labels = _scores(selection)[inside], selection.other[inside]
    good, bad = scores[labels == 1], np.sort(scores[labels == 0])
    above, not_below = (int(np.searchsorted(bad, good, side).sum()) for side in ("left", "right"))
    return (
        f"({above} + {not_below - above} / 2) / ({len(good)} × {len(bad)}). Of the pairs of a "
        "correct and an incorrect answer, those are the ones in which the correct one scores "
        "higher, and the ones with equal scores."
    )


def _with_threshold(evidence: Evidence) -> Iterable[Selection]:
    for judge in filter(evidence.wants, evidence.config.score_judges):
        is_chosen = evidence.config.score_judges[judge] == BEST
        yield (
            against_labels(evidence, judge, unparsed="exclude")
            if is_chosen
            else own_verdicts(evidence, judge)
        )


def _threshold_in_words(selection: Selection, piece: Slice) -> str:
    if not selection.uses_labels:
        return "the study sets it, as the judge's pass_at."
    if not selection.used.any():
        return "it has no score of a labelled answer."
    curve = curve_of(selection.evidence, selection.judge)
    balanced = 1 - (curve.false_pass_rate + curve.false_fail_rate) / 2
    best = np.argsort(-balanced.round(12), kind="stable")[:3]
    each = ", ".join(f"{curve.thresholds[n]:g} gives {balanced[n]:.4f}" for n in best)
    return f"of its {len(balanced):,} distinct scores, the best for balanced accuracy. {each}."


def metrics(config: StudyConfig) -> Iterator[Metric]:
    if not config.class_task.is_pass_fail:
        return
    yield Metric(
        "roc_auc",
        "ROC AUC",
        "The chance that the judge scores a correct answer above an incorrect one, with equal "
        "scores counting half. It depends on no threshold.",
        _scored,
        _tally,
        better="higher",
        in_words=_auc_in_words,
        counted=ERRORS,
    )
    threshold = setting(
        "threshold",
        "Threshold",
        "The lowest score that passes. Under pass_at: best, it is the score that gives the highest "
        "balanced accuracy outside the holdout.",
        _with_threshold,
        lambda s: threshold_of(s.evidence, s.judge),
        _threshold_in_words,
    )
    yield replace(threshold, is_safeguard=True)
