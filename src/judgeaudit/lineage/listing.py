"""The verdicts, votes and texts behind a cell or an item, as plain rows."""

import json
from collections.abc import Callable
from functools import cache, cached_property
from typing import TypeVar

import numpy as np
import pandas as pd

from judgeaudit.core.tasks import Task
from judgeaudit.lineage.documents import Grounds, Row
from judgeaudit.lineage.run_record import Computation, Record
from judgeaudit.lineage.summary import reasons
from judgeaudit.metrics.slices import UNSORTED, Slice, slices_by_item
from judgeaudit.study.config import StudyConfig
from judgeaudit.tables.layouts import SHOWN, TRIAL_KEY, records
from judgeaudit.tables.records import Corpus

Said = TypeVar("Said")


def spelled(
    config: StudyConfig, judge: str, rows: pd.DataFrame, spell: Callable[[Task, float], Said]
) -> list[Said]:
    """A judge's verdicts. If it is pointwise, 1 is "first" on a pair and a rating on one answer."""
    tasks = config.task_alone(judge), config.task
    said = cache(lambda is_pair, value: spell(tasks[is_pair], value))
    return list(map(said, (rows["second"] != "").tolist(), rows["value"].tolist()))


class Listing:
    """With `items`, it lists those items alone."""

    def __init__(self, record: Record, items: list[str] | None = None) -> None:
        self.record, self.config, self.tables = record, record.config, record.tables
        self._items = items
        self._judges: dict[str, dict[int, Row]] = {}

    def _wanted(self, table: pd.DataFrame) -> pd.DataFrame:
        return table if self._items is None else table[table["item"].isin(self._items)]

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus.of(self._wanted(self.tables.items), self._wanted(self.tables.answers))

    def verdicts(self, judge: str) -> dict[int, Row]:
        """By trial. A pointwise judge's scores of single answers are among them."""
        if judge not in self._judges:
            self._judges[judge] = self._load(judge) if judge in self.config.judges else {}
        return self._judges[judge]

    def _load(self, judge: str) -> dict[int, Row]:
        found = self.tables.verdicts_of(judge).merge(self._wanted(self.tables.trials), on="trial")
        replies = self.record.replies(judge, self._items)
        said = replies[[*TRIAL_KEY, "reply", "calls", "source", "row"]]
        found = found.merge(said, "left", TRIAL_KEY)
        rows = records(found.fillna({"reply": "", "calls": "", "source": "", "row": 0}))
        for row, verdict in zip(
            rows, spelled(self.config, judge, found, Task.as_json), strict=True
        ):
            row["verdict"] = verdict
            row["row"] = int(row["row"]) or None
            for column in ("calls", "parents", "probabilities", "edit"):
                row[column] = json.loads(row[column]) if row[column] else None
            if not row["second"]:
                row["system"] = row["first"]
        by_trial = {row["trial"]: row for row in rows}
        self._judges[judge] = by_trial
        for row in rows:
            if row["parents"]:
                parents = (self.verdicts(name)[trial] for name, trial in row["parents"])
                row["reply"] = "Made from " + "; ".join(
                    f"{p['judge'] if p['judge'] != judge else p['first']}: "
                    f"{p['status'] if p['verdict'] is None else p['verdict']}"
                    for p in parents
                )
        return by_trial

    @cached_property
    def votes(self) -> list[Row]:
        rows = records(self._wanted(self.tables.labels).drop(columns=["answer", "draw_check"]))
        return [row | {"verdict": self.config.task.as_json(row["value"])} for row in rows]

    @cached_property
    def items(self) -> dict[str, Row]:
        table = self._wanted(self.tables.items)
        own = (s[: len(self.config.slice_columns)] for s in slices_by_item(self.config, table))
        named = (", ".join(name for name in names if name != UNSORTED) for names in own)
        slices = dict(zip(table["item"], named, strict=True))
        items = self.corpus.items.items()
        found: dict[str, Row] = {
            k: {**item, "slice": slices[k], "answers": {}} for k, item in items
        }
        for (item, system), answer in self.corpus.answers.items():
            found[item]["answers"][system] = answer["answer"]
        return found

    def behind(self, computation: Computation, piece: Slice) -> Grounds:
        """All that a cell's value is made from."""
        selection = computation.selection
        evidence, inside = selection.evidence, np.isin(selection.item, piece.items)
        trial, voters = selection.trial[inside], selection.voters or [selection.judge]
        why = reasons(computation)[inside].reshape(len(trial), len(voters))
        values = evidence.label_of(trial) if selection.uses_labels else np.full(len(trial), np.nan)
        labels = list(map(self.config.task.as_json, values.tolist()))
        verdicts: list[Row] = []
        for column, judge in enumerate(voters):
            known = self.verdicts(judge)
            for t, reason, label in zip(trial.tolist(), why[:, column], labels, strict=True):
                if t in known:
                    use = {"used": not reason, "left_out": reason, "label": label}
                    verdicts.append(known[t] | use)
        related: list[Row] = []
        reached, voted = [trial], [trial]
        for judge, trials in selection.related:
            trials = trials[(trials >= 0) & np.isin(evidence.item[trials], piece.items)]
            known = self.verdicts(judge)
            reached.append(trials)
            voted += [trials] * (judge == self.config.labeller)
            related += [known[t] for t in dict.fromkeys(trials.tolist()) if t in known]
        parents = dict.fromkeys(tuple(p) for r in verdicts + related for p in r["parents"] or ())
        ids = set(evidence.items["item"].to_numpy()[np.unique(evidence.item[np.hstack(reached)])])
        votes = []
        if selection.uses_labels or selection.judge not in self.config.judges:
            shown = evidence.trials.iloc[evidence.voted_on(np.hstack(voted))[0]]
            keys = set(zip(*(shown[c].tolist() for c in SHOWN), strict=True))
            votes = [vote for vote in self.votes if tuple(vote[c] for c in SHOWN) in keys]
        return {
            "verdicts": verdicts,
            "compared_with": related,
            "parents": [self.verdicts(judge)[t] for judge, t in parents],
            "labels": votes,
            "items": {name: item for name, item in self.items.items() if name in ids},
        }
