"""Numbers the trials, and adds the verdicts that are made from others. Each names its parents."""

import json
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from judgeaudit.core.cells import BASELINE
from judgeaudit.core.statuses import Status
from judgeaudit.stages.combine.cascade import cascade_verdicts, tiers_of
from judgeaudit.stages.combine.panel import panel_verdicts
from judgeaudit.stages.combine.scores import passes_and_fails
from judgeaudit.stages.perturb.stage import check_count
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.judges import CascadeJudge, PanelJudge
from judgeaudit.tables.evidence import Evidence
from judgeaudit.tables.layouts import SHOWN, TRIAL_KEY, StudyTables, as_table

ByJudge = Mapping[str, pd.DataFrame]


def combine_verdicts(
    config: StudyConfig,
    items: pd.DataFrame,
    labels: pd.DataFrame,
    planned: pd.DataFrame,
    parsed: ByJudge,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tables of trials and of verdicts. `parsed` has a table for each judge with replies."""
    voted_on = labels[SHOWN].assign(probe=BASELINE, repeat=0)
    # Most judges have the same trials, which are then looked up only once.
    keys: list[pd.DataFrame] = []
    for table in (rows[TRIAL_KEY] for rows in parsed.values()):
        keys += [table] * (not any(map(table.equals, keys)))
    trials = _numbered(planned, [voted_on, *keys])
    numbers = [table.merge(trials, on=TRIAL_KEY)["trial"].to_numpy() for table in keys]
    verdicts = {}
    for name, rows in parsed.items():
        number = numbers[list(map(rows[TRIAL_KEY].equals, keys)).index(True)]
        own = rows.drop(columns=TRIAL_KEY).assign(judge=name, trial=number)
        if config.is_pointwise(name):
            own = pd.concat([own, _pairs_from_scores(own, trials)])
        own = own.assign(score=own["value"]) if name in config.score_judges else own
        verdicts[name] = as_table("verdicts", own)

    def evidences(judges: Iterable[str], of_holdout: bool = False) -> list[Evidence]:
        """Of some judges' verdicts, for each criterion."""
        tables = StudyTables(items, as_table("answers"), labels, trials, _joined(verdicts, judges))
        return [Evidence(config, tables, c, of_holdout) for c in config.each_criterion]

    for name in config.score_judges:
        verdicts[name] = passes_and_fails(verdicts[name], evidences([name]), name)
    for name, panel in config.judges_of(PanelJudge).items():
        members = pd.concat([verdicts[member] for member in panel.members])
        verdicts[name] = as_table("verdicts", panel_verdicts(name, members, evidences([])))
    for name in config.judges_of(CascadeJudge):
        outside = evidences(verdicts)
        held = evidences(verdicts, True) if config.is_revealed else []
        tiers = {evidence.criterion: tiers_of(evidence, name) for evidence in outside}
        parts = [cascade_verdicts(e, name, tiers[e.criterion]) for e in (*outside, *held)]
        verdicts[name] = as_table("verdicts", pd.concat(parts))
    return trials, _joined(verdicts, verdicts)


def _joined(verdicts: ByJudge, judges: Iterable[str]) -> pd.DataFrame:
    in_order = [verdicts[name] for name in sorted(judges)]
    return pd.concat(in_order or [as_table("verdicts")], ignore_index=True)


def _numbered(planned: pd.DataFrame, others: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Every trial once, in sorted order, with its own number and its baseline's."""
    # The planned ones go first, so that a recorded verdict joins the trial that has the edit.
    trials = pd.concat([planned, *others]).drop_duplicates(TRIAL_KEY)
    baselines = trials[SHOWN].assign(probe=BASELINE, repeat=0)
    trials = pd.concat([trials, baselines]).drop_duplicates(TRIAL_KEY)
    check_count(len(trials))
    trials = as_table("planned", trials).reset_index(names="trial")
    plain = trials.loc[trials["probe"] == BASELINE, [*SHOWN, "trial"]]
    return as_table("trials", trials.merge(plain.rename(columns={"trial": "baseline"}), on=SHOWN))


def _pairs_from_scores(scores: pd.DataFrame, trials: pd.DataFrame) -> pd.DataFrame:
    """The higher score wins. A pair takes the failure of either of its scores."""
    judge, same = str(scores["judge"].iloc[0]), ["item", "criterion"]
    taken = ["status", "value", "cost"]
    alone = scores[["trial", *taken]].merge(trials[["trial", "first", *same]])
    pairs = trials[(trials["second"] != "") & (trials["probe"] == BASELINE)]
    for side in ("first", "second"):
        names = {"first": side} | {c: f"{side}_{c}" for c in ("trial", *taken)}
        pairs = pairs.merge(alone.rename(columns=names), on=[side, *same])
    sources = zip(pairs["first_trial"].tolist(), pairs["second_trial"].tolist(), strict=True)
    status = pairs["first_status"]
    # A score serves all the pairs that its answer is in.
    uses = pd.concat([pairs["first_trial"], pairs["second_trial"]]).value_counts()
    shares = [pairs[f"{s}_cost"] / pairs[f"{s}_trial"].map(uses) for s in ("first", "second")]
    return pairs[["trial"]].assign(
        judge=judge,
        cost=sum(shares),
        value=np.sign(pairs["first_value"] - pairs["second_value"]),
        status=status.mask(status == Status.OK, pairs["second_status"]),
        parents=[json.dumps([(judge, trial) for trial in both]) for both in sources],
    )
