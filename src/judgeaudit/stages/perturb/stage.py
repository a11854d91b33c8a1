"""Lists the trials that judges are to be asked: the baseline, and each probe's variants of it."""

import itertools
from collections.abc import Iterator

import pandas as pd

from judgeaudit.calls.caller import Caller
from judgeaudit.core import limits
from judgeaudit.core.cells import BASELINE
from judgeaudit.core.errors import InputError, count
from judgeaudit.stages.perturb.probing import probe_trials
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.load import Study
from judgeaudit.tables.layouts import as_table
from judgeaudit.tables.records import Corpus, Trial


def list_trials(
    study: Study, items: pd.DataFrame, answers: pd.DataFrame, caller: Caller
) -> pd.DataFrame:
    """The planned trials. Recorded judges bring their own."""
    config = study.config
    if not config.judges_every_answer:
        return as_table("planned")
    caller.notes += _empty_answers(answers)
    trials = every_trial(answers, config, config.task.compares_pairs)
    if config.probes:
        varied = probe_trials(study, Corpus.of(items, answers), Trial.all_in(trials), caller)
        probed = list(itertools.islice(varied, limits.TRIALS + 1))
        trials = as_table("planned", pd.concat([trials, pd.DataFrame(probed)]))
    check_count(len(trials))
    return trials


def _empty_answers(answers: pd.DataFrame) -> Iterator[str]:
    """Tools save a crash as an answer of nothing. Only the user knows whose fault that was."""
    empty = answers[answers["answer"].str.strip() == ""]
    for first in empty.head(1).to_dict("records"):
        yield (
            f"Warning: the text is empty in {len(empty):,} of {count(len(answers), 'answer')}, "
            f"first in the item {first['item']!r}, from {first['system']}. An empty answer is "
            "judged like any other, so fill in or remove any that a failed call left."
        )


def check_count(trials: int) -> None:
    if trials > limits.TRIALS:
        raise InputError(
            f"The study has {trials:,} trials or more, over the limit of {limits.TRIALS:,}. "
            "Use fewer items, answers per item or probes, or split it into several studies."
        )


def every_trial(answers: pd.DataFrame, config: StudyConfig, in_pairs: bool) -> pd.DataFrame:
    """Every answer, or every ordered pair of an item's answers, under every criterion."""
    criteria = pd.DataFrame({"criterion": config.each_criterion})
    shown = answers[["item", "system"]].rename(columns={"system": "first"})
    if in_pairs:
        sizes = answers["item"].value_counts()
        check_count(int((sizes * (sizes - 1)).sum()) * len(criteria))
        shown = shown.merge(shown.rename(columns={"first": "second"}), on="item")
        shown = shown[shown["first"] != shown["second"]]
        if shown.empty:
            needs = "needs two or more answers to an item, and none has"
            raise InputError(f"task: {config.task} {needs}.")
    else:
        shown = shown.assign(second="")
    return as_table("planned", shown.merge(criteria, how="cross").assign(probe=BASELINE))
