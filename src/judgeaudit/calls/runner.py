"""Completing a stage's conversations: see what is missing, call for it, and read it all back."""

import asyncio
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from typing import Any

from judgeaudit.calls.budget import Wallet
from judgeaudit.calls.endpoint import Job
from judgeaudit.calls.live import Caller
from judgeaudit.calls.replay import Survey, replay
from judgeaudit.errors import InputError, JudgeauditError, count
from judgeaudit.hashing import seed_from
from judgeaudit.store.calls import CallStore, merge
from judgeaudit.study.load import Study
from judgeaudit.study.models import OpenAIModel
from judgeaudit.workflow.workspace import Workspace

Rows = list[dict[str, Any]]


class CallsMissing(JudgeauditError):
    """An offline run needs calls that are not stored."""


def complete(
    study: Study, work: Workspace, stage: str, jobs: Sequence[Job]
) -> Generator[Rows, None, None]:
    """Each job's rows, in order. They always come from the store, as a rerun would find them."""
    if not jobs:
        return
    with CallStore.of(study, work.cache) as store:
        survey = work.survey or Survey()
        for place, job in enumerate(jobs):
            rows, incomplete = replay(job, store, survey)
            if incomplete and not work.survey:
                # All that the later jobs lack is called for now too, side by side.
                lacking = [_narrowed(job, incomplete), *_lacking(jobs[place + 1 :], store, survey)]
                if work.offline:
                    raise CallsMissing(_missing_message(study, survey))
                _call(study, work, stage, lacking, store, survey)
                survey = Survey()
                rows, incomplete = replay(job, store, survey)
                if incomplete:
                    raise JudgeauditError("Another run stored other replies meanwhile. Run again.")
            work.notes += _warnings(job, survey)
            yield rows
    if not work.survey:
        merge(work.cache)


def fill_shard(study: Study, work: Workspace, stage: str, jobs: Sequence[Job]) -> None:
    """Make one shard's calls. The stage then finds them in the store."""
    shard, shards = work.shard or (0, 1)
    # By the question's text, so that items which ask the same thing share a shard and their calls.
    mine = [
        replace(
            job, subjects=[s for s in job.subjects if seed_from(s["question"]) % shards == shard]
        )
        for job in jobs
    ]
    with CallStore.of(study, work.cache) as store:
        survey = Survey()
        lacking = _lacking(mine, store, survey)
        if lacking and not work.offline:
            _call(study, work, stage, lacking, store, survey)


def _narrowed(job: Job, places: list[int]) -> Job:
    return replace(job, subjects=[job.subjects[place] for place in places])


def _lacking(jobs: Sequence[Job], store: CallStore, survey: Survey) -> list[Job]:
    narrowed = (_narrowed(job, replay(job, store, survey)[1]) for job in jobs)
    return [job for job in narrowed if job.subjects]


def _missing_message(study: Study, survey: Survey) -> str:
    each = ", ".join(f"{name}: {u.calls_new:,}" for name, u in survey.usage.items() if u.calls_new)
    return (
        f"{study.name} is missing {'up to ' * survey.upper_bound}{count(survey.calls_new, 'call')} "
        f"({each}), and this run is offline. Run it without --offline, or import an archive of "
        "its calls."
    )


def _call(
    study: Study, work: Workspace, stage: str, jobs: list[Job], store: CallStore, survey: Survey
) -> None:
    budget = study.config.budget
    for endpoint in (endpoint for job in jobs for endpoint in job.endpoints):
        spec = endpoint.spec
        if budget.cost is not None and isinstance(spec, OpenAIModel) and spec.price is None:
            raise InputError(
                f"{study.path.name}: budget.cost needs a price for {endpoint.name}, as in "
                "price: {input: 0.15, output: 0.60} per million tokens. A free one is price: {}."
            )
    wallet = Wallet(budget, work, stage)
    label = stage + (f" {work.shard[0] + 1}/{work.shard[1]}" if work.shard else "")
    progress = {"study": study.name, "stage": label, "total": survey.calls_new}
    caller = Caller(store, wallet, progress | {"cached": survey.calls_cached})
    asyncio.run(caller.run(jobs, work.shard or (0, 1)))
    store.refresh()
    if caller.stopped_by or caller.failures:
        left = Survey()
        _lacking(jobs, store, left)
        remain = f"{count(left.calls_new, 'call')} {'at most ' * left.upper_bound}still to make"
        ending = (
            f"{study.name}: {count(wallet.calls, 'call')} made, and {remain}. Stored replies are "
            "kept, and the same command goes on from here."
        )
        failed = f"{count(len(caller.failures), 'call')} failed, the last with: "
        cause = caller.stopped_by or failed + caller.failures[-1]
        raise type(caller.stopped_by or JudgeauditError())(f"{cause}\n{ending}")
    wallet.record()


def _warnings(job: Job, survey: Survey) -> Iterator[str]:
    for endpoint in job.endpoints[:1]:
        usage = survey.usage.get(endpoint.name)
        if usage is None:
            continue
        if len(usage.versions) > 1:
            versions = ", ".join(sorted(usage.versions))
            yield (
                f"Warning: the replies of {endpoint.name} come from several model versions: "
                f"{versions}. Set version: on it to start afresh."
            )
        asked = isinstance(endpoint.spec, OpenAIModel) and endpoint.identity["parameters"].get(
            "logprobs"
        )
        if asked and usage.lacks_probabilities:
            yield (
                f"Warning: {endpoint.name} asks for logprobs, and its server ignored that, so "
                "some or all of its verdicts have no probabilities."
            )
