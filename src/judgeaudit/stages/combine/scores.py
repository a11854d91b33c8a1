"""Turns a judge's scores into passes and fails."""

import json

import numpy as np
import pandas as pd

from judgeaudit.core.errors import InputError
from judgeaudit.stats import voting
from judgeaudit.stats.thresholds import ErrorCurve, error_curve
from judgeaudit.tables.evidence import Evidence


def curve_of(evidence: Evidence, judge: str) -> ErrorCurve:
    trial, label = evidence.labelled(judge)
    score, label = evidence.scores(judge)[trial], evidence.as_classes(label)
    both = ~np.isnan(score + label)
    return error_curve(score[both], label[both])


def threshold_of(evidence: Evidence, judge: str) -> float:
    """`evidence` is from outside the holdout. NaN where the judge gave no score at all."""
    stated = evidence.config.score_judges[judge]
    if not isinstance(stated, str):
        return stated
    best = curve_of(evidence, judge).best
    one_sided = not {0, 1} <= set(evidence.labelled(judge)[1])
    # A recorded judge may grade only some of the criteria.
    trial = np.flatnonzero(evidence.trials["criterion"] == evidence.criterion)
    scores = evidence.scores(judge)[trial][evidence.verdicts(judge).asked[trial]]
    if np.isnan(best) and len(scores) and (one_sided or np.isfinite(scores).any()):
        where = evidence.for_criterion
        where += ", outside the holdout" * bool(evidence.config.holdout)
        raise InputError(
            f"judges.{judge}: pass_at: best needs scores of answers that are labelled correct, and "
            f"of others that are labelled incorrect{where}. Add labels, or give a number."
        )
    return best


def passes_and_fails(rows: pd.DataFrame, evidences: list[Evidence], judge: str) -> pd.DataFrame:
    """`rows` are its verdicts, and there is an evidence for each criterion."""
    thresholds = {evidence.criterion: threshold_of(evidence, judge) for evidence in evidences}
    marks = evidences[0].trials["criterion"].map(thresholds).to_numpy(float)[rows["trial"]]
    chances = map(_of_passing, rows["probabilities"].tolist(), marks.tolist())
    value = voting.passing(rows["score"].to_numpy(), marks)
    return rows.assign(value=value, probabilities=list(chances))


def _of_passing(probabilities: str, mark: float) -> str:
    if not probabilities:
        return ""
    scores, chances = np.array(json.loads(probabilities)).T
    passes = round(float(voting.passing(scores, mark) @ chances / chances.sum()), 6)
    return json.dumps([[0.0, round(1 - passes, 6)], [1.0, passes]])
