"""Adds the panels' verdicts to the parsed ones. Each names its parents."""

import json
from collections.abc import Iterator

import numpy as np
import pandas as pd

from judgeaudit.combine.pointwise import pairs_from_scores
from judgeaudit.errors import InputError
from judgeaudit.stats import voting
from judgeaudit.stats.arrays import Array
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.judges import PanelJudge
from judgeaudit.study.load import Study
from judgeaudit.tables import read_table, write_parts
from judgeaudit.tasks import BASELINE
from judgeaudit.workflow.workspace import Workspace


def run(study: Study, work: Workspace) -> None:
    write_parts(work, "verdicts", _verdicts(study.config, work))


def _verdicts(config: StudyConfig, work: Workspace) -> Iterator[pd.DataFrame]:
    trials = read_table(work, "trials")

    def own(name: str) -> pd.DataFrame:
        parsed = read_table(work, "parsed", judge=name)
        if config.task_of(name)[0] == config.task:
            return parsed
        return pd.concat([parsed, pairs_from_scores(parsed, trials)])

    for name, judge in sorted(config.judges.items()):
        if isinstance(judge, PanelJudge):
            members = pd.concat(map(own, judge.members))
            if config.task == "pairwise":
                members = members[(trials["second"] != "").to_numpy()[members["trial"]]]
            yield _panel(name, judge, members, trials, config)
        else:
            yield own(name)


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
    cast = ~np.isnan(votes)
    rule = panel.rule or ("mean" if config.task == "rating" else "majority")
    if rule == "mean":
        values = voting.weighted_mean(votes)
    elif rule == "majority":
        values = voting.majority(votes)
        if panel.split == "tie":
            values[np.isnan(values) & cast.any(axis=1)] = 0
    else:
        values = np.full(len(votes), np.nan)
        shown = trials.iloc[wide.index.to_numpy()]
        for criterion in config.criteria or [""]:
            here = (shown["criterion"] == criterion).to_numpy()
            rates = _own_win_rates(name, panel.members, votes[here], shown[here])
            mean = voting.weighted_mean(votes[here], voting.peer_weights(rates))
            values[here] = voting.sign_with_ties(mean)
    parents: dict[int, list[tuple[str, int]]] = {trial: [] for trial in wide.index.tolist()}
    for member, trial in zip(members["judge"].tolist(), members["trial"].tolist(), strict=True):
        parents[trial].append((member, trial))
    status = np.where(np.isnan(values), "unparsed", "ok")
    columns = {"trial": wide.index, "value": values, "status": status}
    return pd.DataFrame(
        {"judge": name, **columns, "parents": list(map(json.dumps, parents.values()))}
    )


def _own_win_rates(name: str, members: list[str], votes: Array, shown: pd.DataFrame) -> Array:
    rates = []
    for system in members:
        side: Array = (shown["first"] == system).to_numpy(float) - (
            shown["second"] == system
        ).to_numpy()
        played = (side != 0) & (shown["probe"] == BASELINE).to_numpy()
        rates.append(voting.weighted_mean(((votes[played].T * side[played]) + 1) / 2))
        if np.isnan(rates[-1]).any():
            raise InputError(
                f"judges.{name}: peer_weighted weighs each member by its own answers' win rate, so "
                f"every member must have judged answers from a system named {system!r}."
            )
    return np.array(rates).T
