"""Letting a study's stored failures be tried again."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from judgeaudit.calls.served import breaks_requirement
from judgeaudit.calls.store import forgetting
from judgeaudit.calls.store.calls import CallStore
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.errors import InputError, suggest
from judgeaudit.core.statuses import Status
from judgeaudit.study.load import Study
from judgeaudit.study.models import Called, OpenAIModel
from judgeaudit.workflow.graph import Graph
from judgeaudit.workflow.jobs import count_calls
from judgeaudit.workflow.launch import lock
from judgeaudit.workflow.workspace import Workspace

FORGETTABLE: dict[str, Callable[[Called, Reply], bool]] = {
    "refused": lambda _, reply: reply.status == Status.REFUSED,
    "error": lambda _, reply: reply.status == Status.ERROR,
    "truncated": lambda _, reply: reply.status == Status.TRUNCATED,
    "empty": lambda spec, reply: (
        isinstance(spec, OpenAIModel) and reply.status == Status.OK and not reply.text.strip()
    ),
    "other_model": lambda spec, reply: breaks_requirement(spec, reply.version),
}


class Forgotten(NamedTuple):
    calls: Counter[tuple[str, str]]
    """By endpoint and status."""
    archive: Path
    """Where they are now."""
    pinned: int
    """Failures that stay, because they come from an archive that the study names."""


def forget(
    study: Study, work: Workspace, statuses: Sequence[str], judges: Sequence[str]
) -> Forgotten:
    for status in (status for status in statuses if status not in FORGETTABLE):
        raise InputError(
            f"--status {status}: only failures can be forgotten ({', '.join(FORGETTABLE)}). An "
            "unparsed reply is a good one, which another parser can read."
        )
    for judge in (judge for judge in judges if judge not in study.config.judges):
        raise InputError(f"--judge {judge}: no such judge. {suggest(judge, study.config.judges)}")
    accounts = {f"judges.{judge}" for judge in judges}
    with lock(study.name):
        tally = count_calls(study, work)
        endpoints = {k: e for k, e in tally.keys.items() if not judges or e.account in accounts}

        def status_of(key: str, reply: Reply) -> str:
            return next((s for s in statuses if FORGETTABLE[s](endpoints[key].spec, reply)), "")

        def failures(keys: list[str]) -> dict[str, str]:
            with CallStore.of(study, work.cache) as store:
                return {k: s for k in keys if (r := store.reply(k)) and (s := status_of(k, r))}

        if not (failed := failures(list(endpoints))):
            return Forgotten(Counter(), Path(), 0)
        # First, so that results cannot stay current once their calls are gone.
        for step in Graph(study, work).steps:
            if step.stage in ("generate", "perturb", "judge"):
                work.stamp(step).unlink(missing_ok=True)
        gone, archive = forgetting.forget(work.cache, list(failed), lambda *c: bool(status_of(*c)))
        calls = Counter((endpoints[key].name, failed[key]) for key in gone)
        return Forgotten(calls, archive, len(failures(list(failed))))
