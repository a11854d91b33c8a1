"""Numbers the trials, and adds the verdicts that are made from others. Each names its parents."""

import json
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from judgeaudit.core.cells import BASELINE
from judgeaudit.core.errors import InputError
from judgeaudit.core.statuses import Status
from judgeaudit.stages.perturb.stage import check_count
from judgeaudit.stats import voting
from judgeaudit.stats.arrays import Array
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.judges import DebateJudge, PanelJudge
from judgeaudit.tables.layouts import SHOWN, TRIAL_KEY, as_table

ByJudge = Mapping[str, pd.DataFrame]


def combine_verdicts(
    config: StudyConfig, labels: pd.DataFrame, planned: pd.DataFrame, parsed: ByJudge
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tables of trials and of verdicts. `parsed` has a table for each judge but the panels."""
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
        pointwise = config.task_of(name) != config.task
        verdicts[name] = pd.concat([own, _pairs_from_scores(own, trials)]) if pointwise else own
    for name, panel in config.judges_of(PanelJudge).items():
        members = pd.concat([verdicts[member] for member in panel.members])
        if config.task.compares_pairs:
            members = members[(trials["second"] != "").to_numpy()[members["trial"]]]
        verdicts[name] = _panel(name, panel, members, trials, config)
    in_order = [as_table("verdicts", verdicts[name]) for name in sorted(verdicts)]
    return trials, pd.concat(in_order or [as_table("verdicts")], ignore_index=True)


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
    alone = scores[["trial", "status", "value"]].merge(trials[["trial", "first", *same]])
    pairs = trials[(trials["second"] != "") & (trials["probe"] == BASELINE)]
    for side in ("first", "second"):
        names = {"first": side} | {c: f"{side}_{c}" for c in ("trial", "status", "value")}
        pairs = pairs.merge(alone.rename(columns=names), on=[side, *same])
    sources = zip(pairs["first_trial"].tolist(), pairs["second_trial"].tolist(), strict=True)
    status = pairs["first_status"]
    return pairs[["trial"]].assign(
        judge=judge,
        value=np.sign(pairs["first_value"] - pairs["second_value"]),
        status=status.mask(status == Status.OK, pairs["second_status"]),
        parents=[json.dumps([(judge, trial) for trial in both]) for both in sources],
    )


def vote(votes: Array, jury: PanelJudge | DebateJudge, config: StudyConfig) -> Array:
    """A verdict for each row of members' verdicts; NaN where they give none."""
    if (jury.rule or config.task.voting_rule) == "mean":
        return voting.weighted_mean(votes)
    values = voting.majority(votes, voting.passing(votes, config.pass_at))
    if jury.split == "tie":
        values[np.isnan(values) & ~np.isnan(votes).all(axis=1)] = 0
    return values


def _panel(
    name: str, panel: PanelJudge, members: pd.DataFrame, trials: pd.DataFrame, config: StudyConfig
) -> pd.DataFrame:
    # Under a probe that only some members take, the panel would flip by changing its members.
    asked = members.groupby("trial")["trial"].transform("size").to_numpy()
    plain = (trials["probe"] == BASELINE).to_numpy()[members["trial"]]
    members = members[plain | (asked == len(panel.members))]
    wide = members.pivot(index="trial", columns="judge", values="value")
    wide = wide.reindex(columns=panel.members)
    votes = wide.to_numpy(float)
    if panel.rule != "peer_weighted":
        values = vote(votes, panel, config)
    else:
        values = np.full(len(votes), np.nan)
        shown = trials.iloc[wide.index.to_numpy()]
        for criterion in config.each_criterion:
            here = (shown["criterion"] == criterion).to_numpy()
            rates = _own_win_rates(name, panel.members, votes[here], shown[here])
            mean = voting.weighted_mean(votes[here], voting.peer_weights(rates))
            values[here] = voting.sign_with_ties(mean)
    parents: dict[int, list[tuple[str, int]]] = {trial: [] for trial in wide.index.tolist()}
    for member, trial in zip(members["judge"].tolist(), members["trial"].tolist(), strict=True):
        parents[trial].append((member, trial))
    status = np.where(np.isnan(values), Status.UNPARSED, Status.OK)
    columns = {"trial": wide.index, "value": values, "status": status}
    columns["order_unknown"] = members.groupby("trial")["order_unknown"].max().to_numpy()
    return pd.DataFrame(columns).assign(judge=name, parents=list(map(json.dumps, parents.values())))


def _own_win_rates(name: str, members: list[str], votes: Array, shown: pd.DataFrame) -> Array:
    rates = []
    for system in members:
        first, second = ((shown[c] == system).to_numpy(float) for c in ("first", "second"))
        side: Array = first - second
        played = (side != 0) & (shown["probe"] == BASELINE).to_numpy()
        rates.append(voting.weighted_mean(((votes[played].T * side[played]) + 1) / 2))
        if np.isnan(rates[-1]).any():
            raise InputError(
                f"judges.{name}: peer_weighted weighs each member by its own answers' win rate, so "
                f"every member must have judged answers from a system named {system!r}."
            )
    return np.array(rates).T
