"""Which samples Inspect AI's logs hold, where an eval may have stopped and been retried."""

import json
import sys
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

from judgeaudit.core.errors import InputError, count
from judgeaudit.stages.dataset.model import Row, Source
from judgeaudit.tables.formats import as_text, json_values
from judgeaudit.tables.packed import check_unpacked

_LISTINGS = ("logs.json", "eval-set.json", "listing.json")
"""Inspect writes these beside its logs, where a wildcard finds them too."""


@dataclass
class Log:
    source: Source
    header: Row
    samples: dict[int, Row]
    """By the row that lineage shows."""

    @property
    def task_id(self) -> str:
        """A retry keeps it."""
        return str(self.header.get("task_id") or self.source.name)

    @property
    def run(self) -> tuple[str, str]:
        """Its task and model, which a retry, a rerun and a second scoring all share."""
        return self.header["task"], self.header["model"]

    @property
    def created(self) -> str:
        """A retry's is later, and that of a log which was only scored again is the same."""
        return as_text(self.header.get("created"))


def open_logs(sources: list[Source]) -> list[Log]:
    if not (logs := list(filter(None, map(_open_log, sources)))):
        raise InputError(
            f"{sources[0].name} only lists Inspect's logs. Name a log beside it or, in a study's "
            f"files, all of them: '{PurePath(sources[0].name).with_name('*').as_posix()}'."
        )
    begun = {log.task_id for log in logs if log.samples}
    if empty := next((log for log in logs if log.task_id not in begun), None):
        raise InputError(
            f"{empty.source.name} holds no samples. Was it written with log_samples off, or did "
            "its eval stop at once?"
        )
    return logs


def _open_log(source: Source) -> Log | None:
    if source.path.suffix != ".eval":
        ((_, log),) = json_values(source.path, source.name)
        if source.path.name in _LISTINGS and "eval" not in log:
            return None
        header, samples = log["eval"], log.get("samples") or []
    else:
        if sys.version_info < (3, 14):
            import zipfile_zstd  # noqa: F401  (it teaches zipfile the compression that Inspect uses)
        with zipfile.ZipFile(source.path) as archive:
            check_unpacked(sum(entry.file_size for entry in archive.infolist()), source.name)
            names = dict.fromkeys(archive.namelist())
            start = "header.json" if "header.json" in names else "_journal/start.json"
            header = json.loads(archive.read(start))["eval"]
            samples = [json.loads(archive.read(n)) for n in names if n.startswith("samples/")]
    samples.sort(key=lambda sample: (str(sample["id"]), sample["epoch"]))
    return Log(source, header, dict(enumerate(samples, 1)))


def set_aside_retried(logs: list[Log], notes: list[str]) -> set[str]:
    """Drop each failed or invalid sample that a later log has run again. Gives those tasks' ids."""
    samples = [
        ((log.task_id, as_text(sample["id"]), sample["epoch"]), log, row)
        for log in sorted(logs, key=lambda log: log.created)
        for row, sample in log.samples.items()
    ]
    latest, dropped = {key: log.created for key, log, _ in samples}, set()
    for key, log, row in samples:
        failed = log.samples[row].get("error") or log.samples[row].get("invalidation")
        if failed and log.created < latest[key]:
            dropped.add(key)
            del log.samples[row]
    if dropped:
        notes.append(
            f"Inspect ran {count(len(dropped), 'sample')} again, after a failure or a mark as "
            "invalid. Only the last attempt at each is read."
        )
    return {task_id for task_id, *_ in dropped}


def unfinished(logs: list[Log]) -> Iterator[str]:
    """A sample that never began is in no log, so it lowers no coverage."""
    runs: dict[tuple[str, str, str], list[Log]] = {}
    for log in logs:
        run = *log.run, as_text(log.header.get("task_args"))
        runs.setdefault(run, []).append(log)
    for (task, model, _), own in runs.items():
        epochs = {
            as_text(sample): (log.header.get("config") or {}).get("epochs") or 1
            for log in own
            for sample in (log.header.get("dataset") or {}).get("sample_ids") or ()
        }
        held = {(as_text(s["id"]), s["epoch"]) for log in own for s in log.samples.values()}
        planned = sum(epochs.values())
        if missing := planned - sum(epoch <= epochs.get(sample, 0) for sample, epoch in held):
            yield (
                f"Warning: the logs lack {missing:,} of the {count(planned, 'sample')} that "
                f"Inspect was to run for {model} in {task}, and no figure counts those, not even "
                "coverage. If the eval stopped, retry it there, and add its new log to the files."
            )
