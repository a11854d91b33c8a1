"""The verdicts, votes and texts behind a cell or an item, as plain rows."""

import json
import math
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from judgeaudit.audit.run_record import RunRecord, Workings
from judgeaudit.audit.summary import reasons
from judgeaudit.judge.material import Material, load_material
from judgeaudit.metrics.slices import Slice, slice_values
from judgeaudit.stats.arrays import Array
from judgeaudit.tables import SHOWN, read_table, records
from judgeaudit.tasks import verdict_word

Row = dict[str, Any]


def in_words(value: float, task: str) -> str | float | None:
    if math.isnan(value):
        return None
    return value if task == "rating" else verdict_word(value, task)


class Listing:
    """With `items`, it reads the tables for those items alone."""

    def __init__(self, record: RunRecord, items: list[str] | None = None) -> None:
        self.record, self.config, self.work = record, record.study.config, record.work
        self._wanted: dict[str, Any] = {} if items is None else {"item": items}
        self._judges: dict[str, dict[int, Row]] = {}

    @cached_property
    def material(self) -> Material:
        return load_material(self.work, **self._wanted)

    @cached_property
    def trials(self) -> Any:
        return read_table(self.work, "trials", **self._wanted)

    def verdicts(self, judge: str) -> dict[int, Row]:
        """By trial. A pointwise judge's scores of single answers are among them."""
        if judge not in self._judges:
            self._judges[judge] = self._load(judge)
        return self._judges[judge]

    def _load(self, judge: str) -> dict[int, Row]:
        wanted = {"judge": judge} | (
            {"trial": self.trials["trial"].tolist()} if self._wanted else {}
        )
        own_task, task = self.config.task_of(judge)[0], self.config.task
        found = read_table(self.work, "verdicts", **wanted)
        said = ["trial", "reply", "calls", "source", "row"]
        replies = read_table(self.work, "replies", said, **wanted)
        found = found.merge(replies, how="left", on="trial").merge(self.trials, on="trial")
        rows = records(found.fillna({"reply": "", "calls": "", "source": "", "row": 0}))
        for row in rows:
            row["verdict"] = in_words(row["value"], task if row["second"] else own_task)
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
        rows = records(read_table(self.work, "labels", **self._wanted).drop(columns="answer"))
        return [row | {"verdict": in_words(row["value"], self.config.task)} for row in rows]

    @cached_property
    def items(self) -> dict[str, Row]:
        table = read_table(self.work, "items", **self._wanted)
        slices = dict(zip(table["item"], slice_values(self.config, table), strict=True))
        found = {
            k: {**item, "slice": slices[k], "answers": {}}
            for k, item in self.material.items.items()
        }
        for (item, system), answer in self.material.answers.items():
            found[item]["answers"][system] = answer["answer"]
        return found

    def _lookup(self, judge: str, trials: Iterable[int]) -> list[Row]:
        known = self.verdicts(judge) if judge in self.config.judges else {}
        return [known[trial] for trial in dict.fromkeys(trials) if trial in known]

    def behind(self, workings: Workings, piece: Slice) -> dict[str, Any]:
        """All that a cell's value is made from."""
        selection = workings.selection
        evidence, inside = selection.evidence, np.isin(selection.item, piece.items)
        trial, voters = selection.trial[inside], selection.voters or [selection.judge]
        why = reasons(workings)[inside].reshape(len(trial), len(voters))
        labels = evidence.label_of(trial) if selection.uses_labels else np.full(len(trial), np.nan)
        verdicts: list[Row] = []
        for column, judge in enumerate(voters):
            known = self.verdicts(judge) if judge in self.config.judges else {}
            verdicts += [
                known[t]
                | {
                    "used": not reason,
                    "left_out": reason,
                    "label": in_words(label, self.config.task),
                }
                for t, reason, label in zip(
                    trial.tolist(), why[:, column], labels.tolist(), strict=True
                )
                if t in known
            ]
        related = [
            row
            for judge, trials in selection.related
            for row in self._lookup(judge, self._in_slice(evidence.item, trials, piece))
        ]
        parents = dict.fromkeys(
            tuple(p) for row in verdicts + related for p in row["parents"] or ()
        )
        ids = set(evidence.items["item"].to_numpy()[np.unique(selection.item[inside])])
        votes = []
        if selection.uses_labels or selection.judge not in self.config.judges:
            shown = evidence.trials.iloc[evidence.voted_on(trial)[0]]
            keys = set(zip(*(shown[c].tolist() for c in SHOWN), strict=True))
            votes = [vote for vote in self.votes if tuple(vote[c] for c in SHOWN) in keys]
        return {
            "verdicts": verdicts,
            "compared_with": related,
            "parents": [self.verdicts(judge)[t] for judge, t in parents],
            "labels": votes,
            "items": {name: item for name, item in self.items.items() if name in ids},
        }

    @staticmethod
    def _in_slice(item: Array, trials: Array, piece: Slice) -> list[int]:
        return trials[(trials >= 0) & np.isin(item[trials], piece.items)].tolist()
