"""Lists every trial once, and numbers them in sorted order."""

import itertools

import pandas as pd

from judgeaudit import limits
from judgeaudit.errors import InputError
from judgeaudit.perturb.probing import probe_trials
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.judges import RecordedJudge
from judgeaudit.study.load import Study
from judgeaudit.tables import SHOWN, TRIAL_KEY, read_table, records, write_table
from judgeaudit.tasks import BASELINE
from judgeaudit.workflow.workspace import Workspace


def run(study: Study, work: Workspace) -> None:
    config = study.config
    answers = read_table(work, "answers", ["item", "system"])
    trials = read_table(work, "labels", SHOWN).assign(probe=BASELINE, repeat=0)
    if config.judges_every_answer:
        plain = every_trial(answers, config, config.task == "pairwise")
        trials = pd.concat([trials, plain])
    if config.probes:
        probed = list(
            itertools.islice(probe_trials(study, work, records(plain)), limits.TRIALS + 1)
        )
        check_count(len(probed))
        # They go first, so that a recorded verdict joins the trial that has the edit.
        trials = pd.concat([pd.DataFrame(probed), trials])
    if config.scores_answers_alone:
        trials = pd.concat([trials, every_trial(answers, config, in_pairs=False)])
    for judge in config.judges_of(RecordedJudge):
        recorded = read_table(work, "recorded", TRIAL_KEY, judge=judge)
        trials = pd.concat([trials, recorded]).drop_duplicates(TRIAL_KEY)
    write_table(work, "trials", number(trials))


def check_count(trials: int) -> None:
    if trials > limits.TRIALS:
        raise InputError(
            f"The study has {trials:,} trials or more, over the limit of {limits.TRIALS:,}. "
            "Use fewer items, answers per item or probes, or split it into several studies."
        )


def every_trial(answers: pd.DataFrame, config: StudyConfig, in_pairs: bool) -> pd.DataFrame:
    """Every answer, or every ordered pair of an item's answers, under every criterion."""
    criteria = pd.DataFrame({"criterion": list(config.criteria) or [""]})
    shown = answers[["item", "system"]].rename(columns={"system": "first"})
    if in_pairs:
        sizes = answers["item"].value_counts()
        check_count(int((sizes * (sizes - 1)).sum()) * len(criteria))
        shown = shown.merge(shown.rename(columns={"first": "second"}), on="item")
        shown = shown[shown["first"] != shown["second"]]
        if shown.empty:
            raise InputError("task: pairwise needs two or more answers to an item, and none has.")
    else:
        shown = shown.assign(second="")
    return shown.merge(criteria, how="cross").assign(probe=BASELINE, repeat=0)


def number(trials: pd.DataFrame) -> pd.DataFrame:
    """Give each trial its number, and that of the baseline trial which it varies."""
    baselines = trials[SHOWN].assign(probe=BASELINE, repeat=0)
    trials = pd.concat([trials, baselines]).drop_duplicates(TRIAL_KEY)
    check_count(len(trials))
    trials = trials.sort_values(TRIAL_KEY, ignore_index=True)
    trials["trial"] = trials.index
    plain = trials.loc[trials["probe"] == BASELINE, [*SHOWN, "trial"]]
    return trials.merge(plain.rename(columns={"trial": "baseline"}), on=SHOWN)
