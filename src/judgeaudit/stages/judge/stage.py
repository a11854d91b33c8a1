"""One judge's raw reply to each of its trials. A live one is called for what is not stored."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from judgeaudit.calls.caller import Caller
from judgeaudit.calls.endpoint import Conversations
from judgeaudit.calls.replay import Replay
from judgeaudit.core.cells import BASELINE
from judgeaudit.prompting.variables import variables_of
from judgeaudit.stages.judge.conversation import Conversation, Payloads
from judgeaudit.stages.judge.debate import Debate
from judgeaudit.stages.judge.lexical import check_references, lexical_reply, misreadings
from judgeaudit.stages.judge.outcomes import doubtful_probabilities, failures, unknown_verdicts
from judgeaudit.stages.perturb.stage import every_trial
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.judges import DebateJudge, LexicalJudge, LiveJudge, PythonJudge
from judgeaudit.study.load import Study
from judgeaudit.tables.escape import slug
from judgeaudit.tables.layouts import as_table
from judgeaudit.tables.records import Corpus, Judgement, Trial


class TrialSet:
    """The planned trials with their texts. Judges that are given the same one share its prompts."""

    def __init__(self, items: pd.DataFrame, answers: pd.DataFrame, planned: pd.DataFrame) -> None:
        self.answers, self.corpus = answers, Corpus.of(items, answers)
        # Turn by turn, so that a conversation's later turns find the earlier ones stored.
        self.table = planned.sort_values(["repeat", "probe"], kind="stable")
        self.payloads: Payloads = {}

    @cached_property
    def trials(self) -> list[Trial]:
        return Trial.all_in(self.table)

    def of(self, config: StudyConfig, judge: str) -> tuple[pd.DataFrame, list[Trial]]:
        """Those that are put to a judge, as a table and as a list."""
        if config.is_pointwise(judge):
            alone = every_trial(self.answers, config, in_pairs=False)
            return alone, Trial.all_in(alone)
        probes = {BASELINE, *(n for probe in config.probes_of(judge) for n in probe.trial_names)}
        table = self.table[self.table["probe"].isin(probes)]
        return table, [trial for trial in self.trials if trial.probe in probes]


def conversations(
    study: Study, name: str, asked: TrialSet
) -> Conversations[Trial, Judgement | None]:
    kind = Debate if name in study.config.judges_of(DebateJudge) else Conversation
    conversation = kind(study, name, asked.corpus, asked.payloads)
    return Conversations(
        conversation.endpoints,
        asked.of(study.config, name)[1],
        conversation.__call__,
        question_of=lambda trial: asked.corpus.items[trial.item]["question"],
        probe_of=lambda trial: trial.probe,
    )


def collect_replies(study: Study, name: str, asked: TrialSet, caller: Caller) -> pd.DataFrame:
    config, judge = study.config, study.config.judges[name]
    table, trials = asked.of(config, name)
    caller.notes += misreadings(name, judge, asked.corpus)
    if isinstance(judge, LexicalJudge):
        check_references(study, asked.corpus)
        outcomes = [lexical_reply(judge, variables_of(t, asked.corpus, config)) for t in trials]
        return _replies(table.assign(cost=0.0), outcomes)
    found = caller.complete(f"judge-{slug(name)}", conversations(study, name, asked))
    if all(config.judges_of(LiveJudge)[speaker].price for speaker in config.speakers_of(name)):
        table = table.assign(cost=_costs(trials, found))
    reached = list(filter(None, found.outcomes))
    caller.notes += failures(name, reached)
    if isinstance(judge, PythonJudge):
        caller.notes += unknown_verdicts(name, config.task_of(name), reached)
        if found.has_probabilities:
            caller.notes += doubtful_probabilities(name, config.task_of(name), reached)
    return replies_of(table, found)


def replies_of(trials: pd.DataFrame, found: Replay[Judgement | None]) -> pd.DataFrame:
    calls = ['["' + '", "'.join(keys) + '"]' if keys else "[]" for keys in found.keys]
    return _replies(trials.assign(calls=calls), found.outcomes)


def _replies(trials: pd.DataFrame, outcomes: Sequence[Judgement | None]) -> pd.DataFrame:
    reached = trials[[outcome is not None for outcome in outcomes]].reset_index(drop=True)
    said = pd.DataFrame.from_records(list(filter(None, outcomes)), columns=Judgement._fields)
    return as_table("replies", reached.join(said))


def _costs(trials: list[Trial], found: Replay[Judgement | None]) -> list[float]:
    """Trials of one item share the price of a call that they share, such as a rubric's."""
    calls = [
        [(trial.item, trial.probe, key) for key in keys]
        for trial, keys in zip(trials, found.keys, strict=True)
    ]
    uses = Counter(call for own in calls for call in own)
    # Not sum, whose last digit differs between versions of Python.
    return [math.fsum(found.costs.get(c[2], math.nan) / uses[c] for c in own) for own in calls]
