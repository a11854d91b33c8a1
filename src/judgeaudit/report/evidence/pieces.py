"""The items' texts, votes, replies and prompts, in pieces that are quick to load."""

import json
import math
from collections.abc import Hashable, Iterator
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from judgeaudit.calls.store.calls import CallStore
from judgeaudit.core.tasks import Task
from judgeaudit.lineage.documents import Row
from judgeaudit.lineage.errors import errors_of
from judgeaudit.lineage.item import has_replies, part_read
from judgeaudit.lineage.listing import Listing, spelled
from judgeaudit.lineage.run_record import RunRecord
from judgeaudit.metrics.definitions.probes import differ
from judgeaudit.prompting.reading import reader_for
from judgeaudit.report.evidence.scripts import Scripts, packed
from judgeaudit.stats.arrays import Array
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.judges import ChatJudge
from judgeaudit.tables.layouts import TRIAL_KEY
from judgeaudit.tables.records import read_edit

MAX_VERDICTS = 400_000
_PIECE_BYTES, _TRIAL_BYTES = 600_000, 1_000
_REPLY = {"reply": "", "calls": "", "source": "", "row": 0}
_VOTE = ("first", "second", "criterion", "rater", "verdict")


class Pieces:
    def __init__(self, record: RunRecord, faults: Array, scripts: Scripts) -> None:
        """Where not all items fit, those with the most `faults` are kept."""
        self.record, self.config, self.scripts = record, record.config, scripts
        tables = record.tables
        self.evidence = record.evidence(self.config.each_criterion[0])
        item, length = self.evidence.item, len(tables.items)
        verdicts = np.bincount(item[tables.verdicts["trial"]], minlength=length)
        order = np.argsort(-faults, kind="stable")
        kept = np.zeros(length, bool)
        kept[order] = np.cumsum(verdicts[order]) - verdicts[order] < MAX_VERDICTS
        answers = tables.answers["answer"].str.len().groupby(tables.answers["item"]).sum()
        size = answers.reindex(tables.items["item"], fill_value=0).to_numpy()
        size = size + sum(tables.items[c].str.len().to_numpy() for c in ("question", "context"))
        size = (size + _TRIAL_BYTES * np.bincount(item, minlength=length)) * kept
        self.of_item = np.where(kept, (np.cumsum(size) - size) // _PIECE_BYTES, -1)
        """Each item's piece; -1 where it is in none."""
        self.ids = None if kept.all() else tables.items["item"][kept].tolist()
        self.trials = tables.trials.assign(piece=self.of_item[item])[kept[item]]
        self.numbers: list[int] = np.unique(self.of_item[kept]).tolist()

    def _split(self, pieces: Any) -> Iterator[tuple[int, slice]]:
        """Every piece, with its share of some rows that are in order."""
        ends = np.searchsorted(pieces, self.numbers, "right").tolist()
        return zip(self.numbers, map(slice, [0, *ends], ends), strict=True)

    def write_items(self) -> None:
        listing = Listing(self.record, self.ids)
        items: dict[str, Row] = {
            name: item | {"votes": [], "labels": {}, "edits": {}}
            for name, item in listing.items.items()
        }
        for vote in listing.votes:
            items[vote["item"]]["votes"].append({key: vote[key] for key in _VOTE})
        for evidence in self.record.evidences() if listing.votes else ():
            own = self.trials[self.trials["trial"].isin(np.hstack([*evidence.probes.values()]))]
            labels = evidence.label_of(own["trial"].to_numpy()).tolist()
            for name, trial, label in zip(
                own["item"].tolist(), own["trial"].tolist(), labels, strict=True
            ):
                items[name]["labels"][trial] = self.config.task.word(label)
        edited = self.trials[self.trials["edit"] != ""]
        for name, trial, edit in zip(
            *(edited[c].tolist() for c in ("item", "trial", "edit")), strict=True
        ):
            items[name]["edits"][trial] = read_edit(edit)
        rows = list(items.values())
        for piece, part in self._split(self.of_item[self.of_item >= 0]):
            self.scripts.write(f"items-{piece}", {row["item"]: row for row in rows[part]})

    def write_judges(self, store: CallStore | None) -> list[Row]:
        """Returns each one's name, kind and files, and which judge's pieces hold its prompts."""
        prompted: dict[Hashable, int] = {}
        found = []
        for number, (judge, keys) in enumerate(self.config.judges.items()):
            rows = self.record.tables.verdicts_of(judge).merge(self.trials, on="trial")
            said = self.record.replies(judge, self.ids)[[*TRIAL_KEY, *_REPLY]]
            rows = rows.merge(said, "left", TRIAL_KEY).fillna(_REPLY)
            rows["source"], files = pd.factorize(rows["source"])
            columns, pieces = self._columns(judge, rows), list(self._split(rows["piece"]))
            for piece, part in pieces:
                given = {n: v[part] for n, v in columns.items() if n == "trial" or any(v[part])}
                self.scripts.write(f"replies-{number}-{piece}", given)
            holder = None
            if judge in self.config.called_judges:
                holder = prompted.setdefault(_prompting(self.config, judge), number)
            for piece, part in pieces if holder == number else ():
                self.scripts.write(f"prompts-{number}-{piece}", _requests(rows.iloc[part], store))
            found.append(
                {"name": judge, "kind": keys.kind, "prompts": holder, "files": files.tolist()}
            )
        return found

    def _columns(self, judge: str, rows: pd.DataFrame) -> dict[str, list[Any]]:
        config, trial, value = self.config, rows["trial"].to_numpy(), rows["value"].to_numpy()
        names = ("trial", "status", "reason", "reply", "parents", "probabilities")
        columns = {name: rows[name].tolist() for name in names}
        columns["verdict"] = spelled(config, judge, rows, Task.word)
        columns["source"] = rows["source"].tolist()
        columns["row"] = rows["row"].astype(int).tolist()
        for name in ("score", "cost"):
            columns[name] = [f"{n:.6g}" if math.isfinite(n) else "" for n in rows[name].tolist()]
        every = self.evidence.verdicts(judge).value
        wrong, swapped = np.zeros(len(every)), np.zeros(len(every), bool)
        for evidence in self.record.evidences():
            if len(evidence.votes):
                errors = errors_of(evidence, judge)
                wrong[errors.selection.trial] = errors.amounts
            if config.task.compares_pairs:
                swapped[:-1] |= np.abs(every[:-1] + every[evidence.reverse]) > 0
        columns["wrong"] = wrong[trial].tolist()
        columns["swapped"] = swapped[trial].astype(int).tolist()
        columns["flip"] = differ(config, value, every[rows["baseline"]]).astype(int).tolist()
        if has_replies(config, judge):
            reader = cache(lambda way: reader_for(config, judge, {"markers": way}))
            markers = cache(lambda edit: read_edit(edit).get("markers", ""))
            read = lru_cache(1024)(part_read)
            said = rows["score"] if judge in config.score_judges else value
            given = rows["edit"].tolist(), columns["reply"], said.tolist(), columns["status"]
            columns["read"] = [
                r and read(reader(markers(e)), r, v, s) for e, r, v, s in zip(*given, strict=True)
            ]
        return columns


def _prompting(config: StudyConfig, judge: str) -> Hashable:
    """The same for judges that are sent the same messages in every trial."""
    keys, probes = config.judges[judge], config.probes_of(judge)
    converses = any(probe.kind == "pressure" for probe in probes)
    if not isinstance(keys, ChatJudge) or keys.strategy == "rubric" or converses:
        return judge
    return config.prompting_of(judge), keys.bypass, *(probe.name for probe in probes)


def _requests(rows: pd.DataFrame, store: CallStore | None) -> str:
    """By trial. Its last call holds the turns before it."""
    calls = zip(rows["trial"].tolist(), rows["calls"].tolist(), strict=True)
    last = {trial: keys[-1] for trial, text in calls if (keys := json.loads(text or "[]"))}
    stored = store.requests(list(last.values())) if store else {}
    entries = (b'"%d":%b' % (trial, stored.get(key, b"null")) for trial, key in last.items())
    return packed(b"{%b}" % b",".join(entries))
