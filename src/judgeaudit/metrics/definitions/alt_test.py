"""Could a judge take a rater's place? Each is held against the other raters."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from judgeaudit.core import limits
from judgeaudit.metrics.definitions.accuracy import NO_LABEL, labelled
from judgeaudit.metrics.model import Counted, Metric, Selection, keep
from judgeaudit.stats import alt_test
from judgeaudit.stats.arrays import Array, sum_by
from judgeaudit.study.config import StudyConfig
from judgeaudit.tables.evidence import Evidence


def _shared_votes(evidence: Evidence, trial: Array) -> pd.DataFrame:
    """The votes on these trials that have another beside them, with their trial's `place`."""
    row, votes = evidence.votes_on(trial)
    return votes[np.bincount(row)[row] > 1]


def tested_raters(evidence: Evidence) -> list[str]:
    """Those who are named, and share enough answers with others."""

    def find() -> list[str]:
        shared = _shared_votes(evidence, evidence.asked(evidence.config.labeller))
        sizes = shared.loc[shared["rater"] != "", "rater"].value_counts()
        names = sorted(sizes.index[sizes >= alt_test.LEAST_ANSWERS])
        if len(names) > limits.TESTED_RATERS:
            evidence.notes.append(
                f"The alternative annotator test takes at most {limits.TESTED_RATERS} raters. "
                "Pick some with raters:."
            )
            return []
        return names

    return evidence.remember("tested raters", find)


def _judges(evidence: Evidence) -> Iterable[Selection]:
    if len(evidence.votes) and tested_raters(evidence):
        for selection in labelled(evidence, as_numbers=evidence.config.class_task.is_numeric):
            votes, length = _shared_votes(evidence, selection.trial), len(selection.trial)
            tested = votes.loc[votes["rater"].isin(tested_raters(evidence)), "place"]
            # The others' votes count one by one, so they need no majority.
            left_out = {why: mask for why, mask in selection.left_out.items() if why != NO_LABEL}
            alone = np.bincount(tested, minlength=length) == 0
            left_out["no tested rater shares it with another"] = alone
            yield keep(selection, np.arange(length), left_out=left_out)


def _leads(selection: Selection) -> pd.DataFrame:
    """For each vote: +1 where it is nearer to the other votes than the verdict is, -1 or 0."""
    evidence = selection.evidence
    votes = _shared_votes(evidence, selection.trial)
    votes = votes[selection.used[votes["place"]]]
    row, own = votes["place"].to_numpy(), evidence.as_classes(votes["value"].to_numpy())
    verdict = selection.verdict[row]
    if evidence.config.class_task.is_numeric:
        # The root mean square distance from the others grows with the distance from their mean.
        others, total = np.bincount(row)[row] - 1, np.bincount(row, own)[row] - own
        lead = np.abs(others * verdict - total) - np.abs(others * own - total)
    else:
        alike = pd.Series(own).groupby([row, own + 0.0]).transform("size").to_numpy() - 1
        lead = alike - (np.bincount(row, own == verdict)[row] - (own == verdict))
    return votes.assign(lead=np.sign(np.round(lead, 9)), item=selection.item[row])


def _tally(selection: Selection) -> Array:
    names, items = tested_raters(selection.evidence), len(selection.evidence.items)
    leads = _leads(selection)
    rater = pd.Index(names).get_indexer(pd.Index(leads["rater"]))
    leads = leads.assign(rater=rater, level=leads["lead"] < 1)
    # A pair's two orders are one observation, and so are averaged.
    by_answer = leads[leads["rater"] >= 0].groupby(["item", "rater", "trial"], as_index=False)
    found = by_answer[["level", "lead"]].mean()
    place, lead = (found["item"] * len(names) + found["rater"]).to_numpy(int), found["lead"]
    sums = sum_by(place, items * len(names), found["level"], lead, lead * lead, 1)
    return sums.reshape(items, len(names), 4).transpose(0, 2, 1).reshape(items, -1)


def _behind_raters(selection: Selection) -> Array:
    leads = _leads(selection)
    ahead = (leads["lead"] > 0) & leads["rater"].isin(tested_raters(selection.evidence))
    return np.bincount(leads["place"], ahead, len(selection.trial))


def metrics(config: StudyConfig) -> Iterator[Metric]:
    advantage = Metric(
        "advantage_probability",
        "Advantage probability",
        "The share of a rater's answers on which the judge is at least as near to the other "
        f"raters, averaged over the raters who share {alt_test.LEAST_ANSWERS} answers or more.",
        _judges,
        _tally,
        alt_test.advantage_probability,
        better="higher",
        terms="for each rater, answers where the judge is as near; then Σd; Σd²; the answers",
        counted=Counted("Verdicts that a rater's vote beats", _behind_raters),
    )
    yield advantage
    yield advantage.like(
        "alt_test_winning_rate",
        "Winning rate",
        "The share of those raters whose lead over the judge is shown to be under "
        f"{config.alt_test_margin:g}, by t-tests with the Benjamini–Yekutieli correction. From 0.5 "
        "up, the judge passes the alternative annotator test. More answers can raise it, "
        "and its interval is too narrow at 0 and at 1.",
        reduce=partial(alt_test.winning_rate, config.alt_test_margin),
    )
