"""Which answers to have labelled, and how many."""

import itertools
import math
from functools import partial

import numpy as np

from judgeaudit.commands.exports import SheetKey, sheet_key
from judgeaudit.core.errors import InputError, suggest
from judgeaudit.core.hashing import seed_from
from judgeaudit.lineage.run_record import RunRecord
from judgeaudit.metrics.label_sampling import (
    Answers,
    answers_of,
    draw_check,
    strata_to_draw,
    with_labels,
)
from judgeaudit.results.folder import Results
from judgeaudit.stats.arrays import sum_by
from judgeaudit.stats.intervals import Z
from judgeaudit.study.load import Study
from judgeaudit.tables.records import Trial
from judgeaudit.workflow.graph import Graph
from judgeaudit.workflow.workspace import Workspace

_MOST_VARIANCE = 0.25


def current_record(study: Study, work: Workspace) -> RunRecord | None:
    is_current = (work.results / "manifest.json").exists() and not Graph(study, work).stale
    return RunRecord(Results(work.results), study) if is_current else None


def sampler_of(study: Study, named: str | None, is_needed: bool) -> str:
    """The judge whose verdicts guide the draw."""
    judges = study.config.full_judges
    judge = named or study.config.sampled_by or (judges[0] if len(judges) == 1 else "")
    if (judge or is_needed) and judge not in judges:
        problem = f"no judge is {judge!r}." if judge else "name the judge to draw by."
        raise InputError(f"--judge: {problem} {suggest(judge, judges)}")
    return judge


def draw_by_verdict(record: RunRecord, judge: str, size: int) -> dict[SheetKey, str]:
    """The verdicts take turns, so each gets the same number while it has answers left."""
    strata: dict[tuple[str, int], set[SheetKey]] = {}
    stratum_of: dict[SheetKey, int] = {}
    for evidence in record.evidences():
        trial = evidence.asked(judge)
        keys = map(sheet_key, Trial.all_in(evidence.trials.iloc[trial]))
        for key, number in zip(keys, strata_to_draw(evidence, judge, trial), strict=True):
            strata.setdefault((evidence.criterion, number), set()).add(key)
            stratum_of[key] = number
    lot = partial(seed_from, record.config.seed, "raters")
    turns = itertools.zip_longest(*(sorted(sorted(strata[key]), key=lot) for key in sorted(strata)))
    drawn = itertools.islice(filter(None, itertools.chain.from_iterable(turns)), size)
    return {key: draw_check(key, stratum_of[key]) for key in drawn}


def labels_needed(
    study: Study, record: RunRecord | None, judge: str, by_verdict: bool, width: float
) -> float:
    """For each system, for a 95% interval of this width; infinite where all answers are too few."""
    variance = (width / (study.config.task.span if study.config.scale else 1) / 2 / Z) ** 2
    needs = []
    if record and judge:
        for evidence in map(record.evidence, study.config.each_criterion):
            for answers in map(answers_of, with_labels(evidence, [judge])):
                if study.config.label_sampling == "by_label":  # They say nothing of the rest.
                    answers = answers._replace(meant=answers.meant * np.nan)
                needs.append(_needed(answers, by_verdict, variance))
    return max(needs, default=math.ceil(_MOST_VARIANCE / variance))


def _needed(answers: Answers, equal_strata: bool, variance: float) -> float:
    stratum, meant = np.unique(answers.stratum, return_inverse=True)[1], answers.meant
    terms = np.ones(len(meant)), ~np.isnan(meant), np.nan_to_num(meant), np.nan_to_num(meant**2)
    sizes, labels, total, squares = sum_by(
        stratum, stratum.max() + 1, *(answers.weight * t for t in terms)
    ).T
    # Half a label at each end, so that a verdict with no label has the most variance.
    mean, share = (total + 0.5) / (labels + 1), sizes / sizes.sum()
    within = (squares + 0.5) / (labels + 1) - mean**2
    room = variance - share @ (mean - share @ mean) ** 2 / sizes.sum()
    per_label = len(share) * share**2 @ within if equal_strata else share @ within
    is_reachable = room > 0 and share @ within / room <= sizes.sum()
    return min(math.ceil(per_label / room), math.ceil(sizes.sum())) if is_reachable else math.inf
