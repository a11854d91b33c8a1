"""A vote among judges."""

import json

import numpy as np
import pandas as pd

from judgeaudit.core.cells import BASELINE
from judgeaudit.core.errors import InputError
from judgeaudit.core.statuses import Status
from judgeaudit.stats import voting
from judgeaudit.stats.arrays import Array
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.judges import DebateJudge, PanelJudge
from judgeaudit.tables.evidence import Evidence


def vote(votes: Array, jury: PanelJudge | DebateJudge, config: StudyConfig) -> Array:
    """A verdict for each row of members' verdicts; NaN where they give none."""
    if (jury.rule or config.task.voting_rule) == "mean":
        return voting.weighted_mean(votes)
    values = voting.majority(votes, voting.passing(votes, config.pass_at))
    if jury.split == "tie":
        values[np.isnan(values) & ~np.isnan(votes).all(axis=1)] = 0
    return values


def panel_verdicts(name: str, members: pd.DataFrame, evidences: list[Evidence]) -> pd.DataFrame:
    """`members` are their verdicts, and there is an evidence for each criterion."""
    config, trials = evidences[0].config, evidences[0].trials
    panel = config.judges_of(PanelJudge)[name]
    if config.task.compares_pairs:
        members = members[(trials["second"] != "").to_numpy()[members["trial"]]]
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
        for evidence in evidences:
            here = (shown["criterion"] == evidence.criterion).to_numpy()
            # A holdout has no say in the weights.
            plain = wide.index.isin(evidence.probes[BASELINE])
            rates = _own_win_rates(name, panel.members, votes[plain], shown[plain])
            mean = voting.weighted_mean(votes[here], voting.peer_weights(rates))
            values[here] = voting.sign_with_ties(mean)
    parents: dict[int, list[tuple[str, int]]] = {trial: [] for trial in wide.index.tolist()}
    for member, trial in zip(members["judge"].tolist(), members["trial"].tolist(), strict=True):
        parents[trial].append((member, trial))
    status = np.where(np.isnan(values), Status.UNPARSED, Status.OK)
    columns = {"trial": wide.index, "value": values, "status": status}
    columns["order_unknown"] = members.groupby("trial")["order_unknown"].max().to_numpy()
    columns["cost"] = members.groupby("trial")["cost"].sum(skipna=False).to_numpy()
    return pd.DataFrame(columns).assign(judge=name, parents=list(map(json.dumps, parents.values())))


def _own_win_rates(name: str, members: list[str], votes: Array, shown: pd.DataFrame) -> Array:
    rates = []
    for system in members:
        first, second = ((shown[c] == system).to_numpy(float) for c in ("first", "second"))
        side: Array = first - second
        played = side != 0
        rates.append(voting.weighted_mean(((votes[played].T * side[played]) + 1) / 2))
        if np.isnan(rates[-1]).any():
            raise InputError(
                f"judges.{name}: peer_weighted weighs each member by its own answers' win rate, so "
                f"every member must have judged answers from a system named {system!r}."
            )
    return np.array(rates).T
