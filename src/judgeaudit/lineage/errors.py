"""The verdicts that differ from their labels, and the labels that every judge disputes."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from judgeaudit.core.errors import InputError, suggest
from judgeaudit.lineage.documents import Row
from judgeaudit.lineage.listing import Listing
from judgeaudit.lineage.run_record import Computation, Record
from judgeaudit.metrics.definitions.accuracy import ACCURACY, CONTINUOUS, against_labels
from judgeaudit.metrics.definitions.probes import misses_label
from judgeaudit.metrics.model import Counted, own_verdicts
from judgeaudit.study.base import LISTS_OF_TEXTS
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.judges import Jury
from judgeaudit.tables.evidence import Evidence


def errors_of(evidence: Evidence, judge: str) -> Computation:
    """What `accuracy` holds against a judge. A continuous score has no accuracy, and has errors."""
    selection = against_labels(evidence, judge)
    left_out = {why: mask for why, mask in selection.left_out.items() if why != CONTINUOUS}
    return Computation.of(ACCURACY, replace(selection, left_out=left_out))


def disputed_labels(evidence: Evidence) -> Computation:
    """Those that two judges or more gave a verdict on, and none of them ever the label's."""
    config, length = evidence.config, len(evidence.trials)
    disputing, agreed = np.zeros(length), np.zeros(length, bool)
    for judge in set(config.full_judges) - config.judges_of(Jury).keys():
        selection = against_labels(evidence, judge, unparsed="exclude", as_numbers=True)
        misses = misses_label(selection, selection.verdict)[0][selection.used]
        voted = evidence.voted_on(selection.trial[selection.used])[0]
        disputing[np.unique(voted[misses])] += 1
        agreed[voted[~misses]] = True
    disputed = (disputing > 1) & ~agreed
    counted = Counted("Labels that every judge disputes", lambda s: disputed[s.trial])
    labels = replace(own_verdicts(evidence, config.labeller), uses_labels=True)
    metric = replace(ACCURACY, counted=counted, tally=lambda s: s.per_item(disputed[s.trial], 1))
    return Computation.of(metric, labels)


def columns_of(config: StudyConfig) -> list[str]:
    pairwise = config.task.compares_pairs
    shown, answers = (
        ("first second", "first_answer second_answer") if pairwise else ("system", "answer")
    )
    criterion = "criterion" * bool(config.criteria)
    criterion += " holdout" * config.is_revealed
    texts = f"question context reference {answers} reply"
    return f"judge item {shown} {criterion} label verdict status disputed {texts}".split()


def list_errors(record: Record, judge: str | None) -> list[Row]:
    """By judge and item; of ratings, the farthest from the label first."""
    config = record.config
    if judge is not None and judge not in config.judges:
        raise InputError(
            f"--judge: the study has no judge {judge!r}. {suggest(judge, config.judges)}"
        )
    if record.tables.labels.empty:
        raise InputError("The study has no labels, so no verdict can differ from one.")
    listing, columns = Listing(record), columns_of(config)
    found = (_errors(evidence, listing, judge) for evidence in record.evidences())
    return [{column: row[column] for column in columns} for rows in found for row in rows]


def _errors(evidence: Evidence, listing: Listing, only: str | None) -> Iterator[Row]:
    if evidence.votes.empty:
        return
    disputes = disputed_labels(evidence)
    disputed = evidence.spread(disputes.selection.trial, disputes.amounts > 0, False)
    for judge in [only] if only else evidence.config.judges:
        errors = errors_of(evidence, judge)
        order = np.argsort(-errors.amounts, kind="stable")[: np.count_nonzero(errors.amounts)]
        trials = errors.selection.trial[order]
        about = evidence.label_of(trials), disputed[evidence.voted_on(trials)[0]]
        for trial, label, is_disputed in zip(trials.tolist(), *about, strict=True):
            row = listing.verdicts(judge)[trial]
            item = listing.items[row["item"]]
            first, second = (item["answers"].get(row[side], "") for side in ("first", "second"))
            yield row | {
                "label": evidence.config.task.as_json(label),
                "disputed": "yes" if is_disputed else "no",
                "holdout": "yes" if evidence.of_holdout else "no",
                "question": item["question"],
                **{name: "\n".join(item[name]) for name in LISTS_OF_TEXTS},
                **{"answer": first, "first_answer": first, "second_answer": second},
            }
