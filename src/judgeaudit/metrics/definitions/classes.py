"""A classification, class by class."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from judgeaudit.metrics.definitions.accuracy import labelled
from judgeaudit.metrics.definitions.systems import judges_and_people
from judgeaudit.metrics.model import ERRORS, Counted, Metric, Selection, keep
from judgeaudit.stats.arrays import Array
from judgeaudit.study.config import StudyConfig
from judgeaudit.tables.evidence import Evidence


def _by_class(selections: Iterable[Selection]) -> Iterable[Selection]:
    for selection in selections:
        wanted = (
            c for c in selection.task.verdicts if selection.evidence.wants(selection.judge, c)
        )
        yield from (replace(selection, subject=name) for name in wanted)


def _is_subject(selection: Selection, values: Array | None = None) -> Array:
    given = selection.verdict if values is None else values
    return given == selection.task.verdicts[selection.subject]


def _where(evidence: Evidence, said: bool, meant: bool) -> Iterable[Selection]:
    """For each class, the verdicts that say it, those whose label is it, or both kinds."""
    for s in _by_class(labelled(evidence)):
        yield keep(s, (said & _is_subject(s)) | (meant & _is_subject(s, s.other)))


def _hits(selection: Selection) -> Array:
    return selection.per_item(selection.verdict == selection.other, 1)


def _f1_tally(selection: Selection) -> Array:
    hit = selection.verdict == selection.other
    return selection.per_item(2 * hit, 1 + hit)


def metrics(config: StudyConfig) -> Iterator[Metric]:
    if not config.task.is_nominal:
        return
    yield Metric(
        "class_rate",
        "Share",
        "The share of verdicts, or of labels, that are this class.",
        lambda evidence: _by_class(judges_and_people(evidence)),
        lambda s: s.per_item(_is_subject(s), 1),
        terms="those in the class, all",
        counted=Counted("Those in the class", _is_subject),
        is_safeguard=True,
    )
    precision = Metric(
        "precision",
        "Precision",
        "Of the verdicts that say this class, the share whose label is it.",
        partial(_where, said=True, meant=False),
        _hits,
        better="higher",
        terms="hits, verdicts that say the class",
        counted=ERRORS,
    )
    yield precision
    yield precision.like(
        "recall",
        "Recall",
        "Of the verdicts whose label is this class, the share that say it.",
        select=partial(_where, said=False, meant=True),
        terms="hits, verdicts whose label is the class",
    )
    yield precision.like(
        "f1",
        "F1",
        "The harmonic mean of this class's precision and recall.",
        select=partial(_where, said=True, meant=True),
        tally=_f1_tally,
        terms="twice the hits, verdicts that say the class plus labels that do",
    )
