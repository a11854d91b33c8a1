"""Asking a study's live judges again, to see whether they still answer as they did."""

import datetime
import itertools
import json
import random
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from judgeaudit.calls.caller import Caller
from judgeaudit.calls.store.calls import CallStore
from judgeaudit.core.cells import BASELINE
from judgeaudit.core.errors import InputError
from judgeaudit.lineage.documents import Row
from judgeaudit.lineage.fresh_checks import Drift
from judgeaudit.lineage.run_record import RunRecord
from judgeaudit.stages.combine.distributions import REPEATS, other_trials
from judgeaudit.stages.judge.stage import TrialSet, conversations, replies_of
from judgeaudit.stages.parse import parse_replies
from judgeaudit.stats import drift
from judgeaudit.stats.arrays import Array
from judgeaudit.study.judges import LiveJudge, OpenAIJudge
from judgeaudit.study.load import Study
from judgeaudit.tables.escape import slug
from judgeaudit.tables.layouts import SHOWN, TRIAL_KEY, records
from judgeaudit.tables.records import Trial
from judgeaudit.workflow.workspace import Workspace

RISK = 0.05
"""Of failing a check in which no judge has changed."""


def check_drift(study: Study, record: RunRecord, work: Workspace, size: int) -> list[Drift]:
    """The fresh calls are stored under repeat numbers that no study uses."""
    # Nobody waits a day for a check.
    at_once = study.config.judges_of(OpenAIJudge).items()
    direct = {name: judge.model_copy(update={"batch": False}) for name, judge in at_once}
    config = study.config.model_copy(update={"judges": study.config.judges | direct})
    judges = list(config.judges_of(LiveJudge))
    with tempfile.TemporaryDirectory() as ledger:
        caller = Caller(replace(study, config=config), work.cache, ledger=Path(ledger))
        return [_Retest(caller, record, name).drift(size, RISK / len(judges)) for name in judges]


def check_has_live_judge(study: Study) -> None:
    if not study.config.judges_of(LiveJudge):
        raise InputError(f"--fresh: {study.path.name} has no judge that can be called again.")


class _Retest:
    def __init__(self, caller: Caller, record: RunRecord, judge: str) -> None:
        self._caller, self._record, self._judge = caller, record, judge
        self._config, self._task = caller.study.config, caller.study.config.task_of(judge)
        self._versions, self._rounds = set[str](), itertools.count(1)

    def _sample(self, size: int) -> pd.DataFrame:
        """Of its stored replies, with their verdicts. Trials that share a call count once."""
        replies = self._record.replies(self._judge)
        replies = replies[(replies["probe"] == BASELINE) & (replies["calls"] != "[]")]
        replies = replies.drop_duplicates("calls")
        chosen = sorted(random.sample(range(len(replies)), min(size, len(replies))))
        return self._parsed(replies.iloc[chosen].reset_index(drop=True))

    def _parsed(self, replies: pd.DataFrame) -> pd.DataFrame:
        parsed = parse_replies(self._config, self._judge, replies)[0]
        return parsed.merge(replies[[*TRIAL_KEY, "reply", "calls"]])

    def _ask_again(self, rows: pd.DataFrame) -> pd.DataFrame:
        edit, tables = json.dumps({"repeat": time.time_ns() // 1000}), self._record.tables
        planned = rows[TRIAL_KEY].assign(edit=edit, favours=0)
        trials, asked = Trial.all_in(planned), TrialSet(tables.items, tables.answers, planned)
        group = replace(conversations(self._caller.study, self._judge, asked), subjects=trials)
        found = self._caller.complete(f"fresh-{slug(self._judge)}-{next(self._rounds)}", group)
        self._versions |= self._versions_of(found.keys)
        return self._parsed(replies_of(planned, found))

    def _versions_of(self, calls: list[list[str]]) -> set[str]:
        with CallStore.of(self._caller.study, self._caller.cache) as store:
            return {r.version for r in store.replies([keys[-1] for keys in calls]).values()} - {""}

    def _on_record(self, rows: pd.DataFrame) -> tuple[Array, Array]:
        """Each trial's label, on the judge's own scale, and its verdict in a stored repeat."""
        trial = rows[TRIAL_KEY].merge(self._record.tables.trials, "left")["trial"].to_numpy()
        label, repeated = np.full((2, len(rows)), np.nan)
        gives_scores = self._judge in self._config.score_judges
        for evidence in self._record.evidences():
            here = np.flatnonzero(np.isin(trial, evidence.probes[BASELINE]))
            label[here] = evidence.label_of(trial[here])
            again, row = other_trials(evidence, self._judge, trial[here], REPEATS)
            verdicts = evidence.verdicts(self._judge)
            repeated[here[row]] = (verdicts.score if gives_scores else verdicts.value)[again]
        if gives_scores and self._task.scale:
            label = self._task.scale[0] + self._task.span * label
        return label, repeated

    def drift(self, size: int, risk: float) -> Drift:
        stored = self._sample(size)
        fresh = self._ask_again(stored) if len(stored) else stored
        then, now = stored["value"].to_numpy(), fresh["value"].to_numpy()
        differs = drift.distance(then, now) > 0
        # A third reply shows which of two that differ was the odd one.
        third = self._ask_again(stored[differs]) if differs.any() else stored[differs]
        again = now.copy()
        again[differs] = third["value"]
        replies = drift.Replies(then, now, again, *self._on_record(stored))
        signs = drift.signs_of_change(replies, self._task.is_nominal, risk)
        asked = list(map(json.loads, stored["calls"]))
        each = zip(*map(records, (stored[differs], fresh[differs], third)), strict=True)
        differing = [
            {key: rows[0][key] for key in SHOWN}
            | dict(zip(("stored", "fresh", "again"), map(self._said, rows), strict=True))
            for rows in each
        ]
        before, after = sorted(self._versions_of(asked)), sorted(self._versions)
        today = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
        return Drift(self._judge, today, signs, before, after, differing, asked)

    def _said(self, row: Row) -> Row:
        verdict = self._task.word(row["value"]) or row["status"]
        return {"verdict": verdict, "reply": row["reply"], "calls": json.loads(row["calls"])}
