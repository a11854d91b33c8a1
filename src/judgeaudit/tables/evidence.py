"""A study's verdicts and human labels, as arrays with one entry per trial."""

import copy
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from judgeaudit.core.cells import BASELINE
from judgeaudit.stats import voting
from judgeaudit.stats.arrays import Array, divide, sum_by
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.deciding import held_out
from judgeaudit.study.judges import CascadeJudge, Jury, LexicalJudge
from judgeaudit.study.probes import kind_of
from judgeaudit.tables.layouts import StudyTables, among
from judgeaudit.tables.records import Corpus

T = TypeVar("T")
MAX_CLASSES = 25
"""Ratings with more distinct values than this are numbers, not classes."""


def clusters_of(items: pd.DataFrame) -> Array:
    """A number for each item's group. An item with no group is a group of its own."""
    keys = ("group " + items["group"]).where(items["group"] != "", "item " + items["item"])
    return pd.factorize(keys)[0]


def in_holdout(config: StudyConfig, items: pd.DataFrame) -> Array:
    if not config.holdout:
        return np.zeros(len(items), bool)
    return np.array(held_out(config, items["item"].tolist(), items["group"].tolist()), bool)


@dataclass(frozen=True)
class Verdicts:
    asked: Array
    value: Array
    """NaN where the judge was not asked, or gave no verdict."""
    score: Array
    cost: Array


@dataclass
class Evidence:
    """What the metrics of one criterion select from, either in the holdout or outside it."""

    config: StudyConfig
    tables: StudyTables
    criterion: str = ""
    of_holdout: bool = False
    only: tuple[str, str, str] | None = None
    """One cell's judge, subject and probe, so that the others need not be selected."""
    notes: list[str] = field(default_factory=list)
    """What the reader of the report should know."""
    _remembered: dict[Hashable, Any] = field(default_factory=dict)

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._remembered:
            self._remembered[key] = compute()
        return self._remembered[key]

    def afresh(self) -> "Evidence":
        """The same with nothing remembered, for selections other than the judges' whole ones."""
        fresh = copy.copy(self)
        fresh._remembered, fresh.notes = {}, []
        return fresh

    def forget(self) -> None:
        """What it remembers refers back to it, and would wait for the garbage collector."""
        self._remembered.clear()

    def wants(self, judge: str, subject: str | None = None, probe: str | None = None) -> bool:
        if not (only := self.only):
            return True
        return judge == only[0] and subject in (None, only[1]) and probe in (None, only[2])

    @property
    def for_criterion(self) -> str:
        """The words that name it in a message, where the study has criteria."""
        return f" for {self.criterion}" * bool(self.criterion)

    @property
    def judges(self) -> list[str]:
        return [name for name in self.config.judges if self.wants(name)]

    @property
    def full_judges(self) -> list[str]:
        return [name for name in self.config.full_judges if self.wants(name)]

    @property
    def model_judges(self) -> list[str]:
        """The judges that are neither a rule on the text nor a vote among the others."""
        judges = self.config.judges.items()
        others = LexicalJudge | Jury | CascadeJudge
        return [name for name, judge in judges if not isinstance(judge, others)]

    @property
    def items(self) -> pd.DataFrame:
        return self.tables.items

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus.of(self.items, self.tables.answers)

    @property
    def trials(self) -> pd.DataFrame:
        return self.tables.trials

    @cached_property
    def item(self) -> Array:
        """Each trial's row in `items`."""
        return pd.Index(self.items["item"]).get_indexer(pd.Index(self.trials["item"]))

    @cached_property
    def cluster(self) -> Array:
        """Each trial's."""
        return clusters_of(self.items)[self.item]

    def _own(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Those under this criterion, and on this side of the holdout."""
        rows = rows[rows["criterion"] == self.criterion]
        if not self.config.is_revealed:
            return rows
        held = self.remember("held", lambda: in_holdout(self.config, self.items))
        return rows[among(rows["item"], self.items["item"][held == self.of_holdout])]

    @cached_property
    def baseline(self) -> Array:
        return self.trials["baseline"].to_numpy()

    @cached_property
    def all_systems(self) -> list[str]:
        return sorted(self.tables.answers["system"].unique())

    @property
    def systems(self) -> list[str]:
        return self.all_systems if self.config.systems is None else self.config.systems

    @cached_property
    def system_places(self) -> Array:
        """Those of `systems` in `all_systems`."""
        return pd.Index(self.all_systems).get_indexer(pd.Index(self.systems))

    @cached_property
    def shown(self) -> tuple[Array, Array]:
        """The places in `all_systems` of each trial's first and second system; -1 for none."""
        systems = pd.Index(self.all_systems)
        first, second = (systems.get_indexer(pd.Index(self.trials[c])) for c in ("first", "second"))
        return first, second

    def side(self, system: str, trial: Array) -> Array:
        """+1 where the system's answer is shown first or alone, -1 where second, else 0."""
        place = self.all_systems.index(system) if system in self.all_systems else -2
        return (self.shown[0][trial] == place).astype(float) - (self.shown[1][trial] == place)

    @cached_property
    def probes(self) -> dict[str, Array]:
        """Each probe's trials under this criterion, the baseline first."""
        trials = self._own(self.trials)
        if self.config.task.compares_pairs:
            trials = trials[trials["second"] != ""]
        found = {str(probe): rows.index.to_numpy() for probe, rows in trials.groupby("probe")}
        return {BASELINE: found.pop(BASELINE, np.zeros(0, int)), **found}

    def kind_of(self, probe: str) -> str:
        return kind_of(probe, self.config.probes, self.probes)

    def find(self, shown: pd.DataFrame) -> Array:
        """The baseline trials with these rows' item, first and second; -1 where there is none."""
        columns, trials = ["item", "first", "second"], self.probes[BASELINE]
        known = self.trials.iloc[trials][columns].assign(trial=trials)
        found = shown[columns].merge(known, how="left", on=columns)["trial"]
        return found.fillna(-1).to_numpy(int)

    @cached_property
    def reverse(self) -> Array:
        """Each baseline trial's counterpart in the other order; -1 where there is none."""
        trials = self.probes[BASELINE]
        swapped = self.trials.iloc[trials].rename(columns={"first": "second", "second": "first"})
        reverse = np.full(len(self.trials), -1)
        reverse[trials] = self.find(swapped)
        return reverse

    def either_order(self, trial: Array) -> Array:
        """One of each pair's two trials stands for both."""
        return np.maximum(trial, self.reverse[trial])

    def knows_order(self, judge: str) -> bool:
        """Whether `first` is the answer that it was shown first."""
        return not self.tables.verdicts_of(judge)["order_unknown"].any()

    def spread(self, trial: Array, values: Any, otherwise: Any = np.nan) -> Array:
        """An array over all trials. Its extra last entry is what the trial -1 looks up."""
        spread = np.full(len(self.trials) + 1, otherwise)
        spread[trial] = values
        return spread

    def verdicts(self, judge: str) -> Verdicts:
        return self.remember(("verdicts", judge), lambda: self._load_verdicts(judge))

    def _load_verdicts(self, judge: str) -> Verdicts:
        columns = ["value", "score", "cost"]
        if judge in self.config.judges:
            rows = self.tables.verdicts_of(judge)
        elif judge == self.config.labeller:
            rows = self._labels
        else:
            rows = self.votes[self.votes["rater"] == judge]
        trial = rows["trial"].to_numpy()
        nothing = np.broadcast_to(np.nan, len(self.trials) + 1)
        given = (column for column in columns if column in rows and rows[column].notna().any())
        arrays = {column: self.spread(trial, rows[column]) for column in given}
        return Verdicts(self.spread(trial, True, False), *(arrays.get(c, nothing) for c in columns))

    def scores(self, judge: str) -> Array:
        """The numbers that its passes and fails come from, if any."""
        verdicts = self.verdicts(judge)
        return verdicts.value if self.config.task.is_numeric else verdicts.score

    def asked(self, judge: str, probe: str = BASELINE) -> Array:
        """The trials of a probe that were put to a judge."""
        trials = self.probes[probe]
        return trials[self.verdicts(judge).asked[trials]]

    @cached_property
    def votes(self) -> pd.DataFrame:
        votes = self._own(self.tables.labels).reset_index(drop=True)
        return votes.assign(trial=self.find(votes) if len(votes) else 0)

    @cached_property
    def _labels(self) -> pd.DataFrame:
        """One label for each answer or pair that has votes; NaN where there is no majority."""
        voted, row = np.unique(self.votes["trial"], return_inverse=True)
        values = self.votes["value"].to_numpy()
        rule = self.config.voting_rule
        if rule == "majority":
            labels = voting.majority_by(row, len(voted), values, self.as_classes(values))
        else:
            mean = divide(*sum_by(row, len(voted), values, 1).T)
            labels = np.sign(mean) if rule == "mean_sign" else mean
        return pd.DataFrame({"trial": voted, "value": labels})

    def voted_on(self, trial: Array) -> tuple[Array, Array]:
        """The trial that holds these trials' votes, and -1 where it shows the other order."""
        plain = self.baseline[trial]
        if not self.config.task.compares_pairs:
            return plain, np.ones(len(plain))
        as_voted = self.verdicts(self.config.labeller).asked[plain]
        return np.where(as_voted, plain, self.reverse[plain]), np.where(as_voted, 1.0, -1.0)

    def has_votes(self, trial: Array) -> Array:
        return self.verdicts(self.config.labeller).asked[self.voted_on(trial)[0]]

    def label_of(self, trial: Array) -> Array:
        """In the order shown; NaN where there is none."""
        voted, sign = self.voted_on(trial)
        return sign * self.verdicts(self.config.labeller).value[voted] + 0.0

    def labelled(self, judge: str, probe: str = BASELINE) -> tuple[Array, Array]:
        """A judge's trials that have votes, and their labels."""
        trial = self.asked(judge, probe)
        trial = trial[self.has_votes(trial)]
        return trial, self.label_of(trial)

    def votes_on(self, trial: Array) -> tuple[Array, pd.DataFrame]:
        """The votes of the study's `raters` on these trials, in the order shown, and whose row."""
        return self.remember(("votes", trial.tobytes()), lambda: self._votes_on(trial))

    def _votes_on(self, trial: Array) -> tuple[Array, pd.DataFrame]:
        voted, sign = self.voted_on(trial)
        votes = self.votes[["trial", "rater", "value"]]
        if self.config.raters is not None:
            votes = votes[votes["rater"].isin(self.config.raters)]
        found = pd.DataFrame({"trial": voted, "place": np.arange(len(trial))}).merge(votes)
        row = found["place"].to_numpy()
        return row, found.assign(value=found["value"] * sign[row] + 0.0)

    def as_classes(self, values: Array) -> Array:
        """Verdicts as they are compared for equality: ratings pass or fail under `pass_at`."""
        return voting.passing(values, self.config.pass_at)

    def is_continuous(self, judge: str) -> bool:
        """Whether it gives scores, such as 0.8371, and not the steps of a scale."""
        if not self.config.class_task.is_numeric:
            return False
        values = self.classes(self.verdicts(judge).value)
        return len(values) > MAX_CLASSES and bool((values % 1).any())

    def in_few_classes(self, *values: Array) -> bool:
        return self.config.task.is_nominal or 0 < len(self.classes(*values)) <= MAX_CLASSES

    def classes(self, *values: Array) -> Array:
        if self.config.class_task.is_numeric:
            found = np.unique(np.concatenate([v.ravel() for v in values]))
            return found[np.isfinite(found)]
        return np.array(list(self.config.class_task.verdicts.values()))
