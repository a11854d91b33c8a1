"""Each rater against the others, and each judge against the same others."""

from collections.abc import Iterable, Iterator

import numpy as np

from judgeaudit.metrics.definitions.accuracy import CONTINUOUS, labelled
from judgeaudit.metrics.definitions.agreement import raters
from judgeaudit.metrics.model import (
    NO_VERDICT,
    Between,
    Counted,
    Metric,
    Selection,
    keep,
    own_verdicts,
)
from judgeaudit.stats import voting
from judgeaudit.stats.arrays import Array, divide
from judgeaudit.study.config import StudyConfig
from judgeaudit.tables.evidence import Evidence


def _held_out(selection: Selection) -> tuple[Array, Array, Array]:
    """For each vote that is held out: its row, the verdict to score, and the others' label."""
    evidence, config = selection.evidence, selection.evidence.config
    row, votes = evidence.votes_on(selection.trial)
    value = votes["value"].to_numpy()
    others = np.bincount(row)[row] - 1
    if config.voting_rule == "majority":
        label = voting.majority_of_others(row, value, evidence.as_classes(value))
    else:
        label = divide(np.bincount(row, value)[row] - value, others)
        label = np.sign(label) if config.voting_rule == "mean_sign" else label
    counts = ~np.isnan(label)
    if selection.judge in config.judges:
        value = selection.verdict[row]
    elif selection.judge != config.labeller:
        counts &= (votes["rater"] == selection.judge).to_numpy()
    return row[counts], value[counts], label[counts]


def _scored(evidence: Evidence, as_numbers: bool) -> Iterable[Selection]:
    if not evidence.votes["trial"].duplicated().any():
        return
    names = [name for name in (evidence.config.labeller, *raters(evidence)) if evidence.wants(name)]
    people = [own_verdicts(evidence, name) for name in names]
    for selection in (*people, *labelled(evidence, as_numbers)):
        scored = np.bincount(_held_out(selection)[0], minlength=len(selection.trial)) > 0
        missing = np.isnan(selection.verdict) & (selection.judge in evidence.config.judges)
        left_out = {"the other raters give no label": ~scored, NO_VERDICT: missing}
        if not as_numbers and evidence.is_continuous(selection.judge):
            left_out[CONTINUOUS] = scored
        yield keep(selection, np.arange(len(scored)), left_out=left_out, uses_labels=True)


def _tally(selection: Selection, as_numbers: bool) -> Array:
    evidence, (row, value, label) = selection.evidence, _held_out(selection)
    if as_numbers:
        score = np.abs(value - label)
    else:
        is_judge = selection.judge in evidence.config.judges
        score = (value if is_judge else evidence.as_classes(value)) == evidence.as_classes(label)
        if is_judge and evidence.config.unparsed == "wrong":
            score &= ~np.isnan(evidence.verdicts(selection.judge).value[selection.trial[row]])
    length = len(selection.trial)
    return selection.per_item(np.bincount(row, score, length), np.bincount(row, minlength=length))


def metrics(config: StudyConfig) -> Iterator[Metric]:
    yield Metric(
        "held_out_accuracy",
        "Against the other raters",
        "Each vote is held out in turn, and the other votes make the label. This is the share that "
        "the held-out vote matches or, for a judge, that its verdict matches.",
        lambda evidence: _scored(evidence, as_numbers=False),
        lambda selection: _tally(selection, as_numbers=False),
        better="higher",
        terms="matches, held-out votes",
        counted=Counted("Items with a miss", of_items=lambda tally: tally[:, 1] - tally[:, 0]),
        ranks_raters=True,
    )
    if config.scale:
        yield Metric(
            "held_out_error",
            "Distance from the other raters",
            "As held_out_accuracy, but the mean distance from the other votes' label.",
            lambda evidence: _scored(evidence, as_numbers=True),
            lambda selection: _tally(selection, as_numbers=True),
            better="lower",
            bounds=Between(0, config.scale[1] - config.scale[0]),
            terms="distances, held-out votes",
            counted=Counted("Items with a distance"),
            ranks_raters=True,
        )
