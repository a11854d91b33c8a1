"""batch: true, against a server that bills whatever it is given."""

import contextlib
import json
import multiprocessing
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest
from batch_server import BatchServer
from helpers import answers, live, stored
from scripted_server import DROP, completion, failure, prefers_earlier_letter, tagged

from judgeaudit.calls.batch_api import queue
from judgeaudit.calls.batch_api.journal import Journal
from judgeaudit.calls.caller import Caller
from judgeaudit.calls.store.calls import CallStore
from judgeaudit.commands.audit import through_stages
from judgeaudit.commands.plan import plan
from judgeaudit.core.errors import JudgeauditError


@pytest.fixture
def server():
    with BatchServer() as running:
        yield running


def paid_once(server, calls=24):
    return len(server.requests) == server.distinct == calls


def test_a_call_made_either_way_is_never_made_again(project, server):
    server.script = lambda body: "A line\u2028apart.\n" + prefers_earlier_letter(body)
    live(project, server, 5).run()
    in_batch = live(project, server, batch=True).values()
    assert server.sizes == [14] and in_batch["j/win_rate/a/overall"] == 1
    assert live(project, server).values() == pytest.approx(in_batch, nan_ok=True)
    assert paid_once(server)


def test_plan_halves_the_price_and_the_run_shows_its_batch(project, server):
    price = {"input": 1000, "output": 2000}
    whole = plan(live(project, server, price=price).study, project.work)["cost"]
    half = plan(live(project, server, price=price, batch=True).study, project.work)["cost"]
    assert half == pytest.approx(whole / 2) and whole > 0
    said = project.cli("run", "study.yaml", "--", "--until", "collect_replies").stderr
    assert "batch_0, a batch of 24 calls" in said and "1.44 spent" in said


def _run_until_killed(project, method, when):
    real = getattr(*method) if method else None

    def dying(*arguments, **options):
        if when == "after":
            real(*arguments, **options)
        os.kill(os.getpid(), signal.SIGKILL)

    with mock.patch.object(*method, dying) if method else contextlib.nullcontext():
        project.run()


STEPS = dict.fromkeys(("list", "upload", "create", "poll", "download"))
STEPS |= {"begin": (Journal, "begin"), "store": (CallStore, "add"), "end": (Journal, "end")}


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("step", STEPS)
def test_a_run_killed_at_each_step_pays_for_nothing_twice(project, server, step, when):
    def kill(reached):
        if reached == step:
            os.kill(run.pid, signal.SIGKILL)

    live(project, server, batch=True)
    setattr(server, when, kill)
    run = multiprocessing.get_context("fork").Process(
        target=_run_until_killed, args=(project, STEPS[step], when)
    )
    run.start()
    run.join(60)
    assert run.exitcode == -signal.SIGKILL
    setattr(server, when, lambda step: None)
    # Others' batches have pushed ours off the list's first pages.
    server.batches |= {f"x{n}": [{"id": f"x{n}", "status": "completed"}] for n in range(250)}
    assert project.values()["j/coverage/overall"] == 1
    assert paid_once(server) and server.sizes == [24]


@pytest.mark.parametrize(
    "then", [{"items": 14, "batch": True}, {"items": 14}, {"items": 3}], ids=str
)
def test_a_batch_is_collected_whatever_becomes_of_the_study(project, server, then):
    server.before = lambda step: step == "poll" and failure(401, "The key has expired")
    with pytest.raises(JudgeauditError, match="API key"):
        live(project, server, batch=True).run()
    server.before = lambda step: None
    live(project, server, **then).run()
    assert paid_once(server, calls := 2 * max(then["items"], 12)) and len(stored(project)) == calls


@pytest.mark.parametrize("step", ["upload", "create", "poll", "download"])
@pytest.mark.parametrize("fault", [DROP, failure(503, "Busy")], ids=["dropped", "503"])
def test_a_lost_answer_is_asked_for_again_and_makes_no_second_batch(project, server, step, fault):
    faults = [fault]
    server.after = lambda reached: reached == step and faults and faults.pop()
    live(project, server, batch=True).run()
    assert paid_once(server) and not faults


@pytest.mark.parametrize("status", ["expired", "cancelled"])
def test_what_an_unfinished_batch_did_is_kept_and_the_rest_resubmitted(project, server, status):
    server.ending = lambda lines: (status, 10) if len(lines) > 10 else ("completed", len(lines))
    assert live(project, server, batch=True).values()["j/coverage/overall"] == 1
    assert paid_once(server) and server.sizes == [24, 14, 4]


def test_batches_that_get_nothing_done_are_given_up_on(project, server):
    server.ending = lambda lines: ("expired", 0)
    with pytest.raises(JudgeauditError, match="is expired, and has no result"):
        live(project, server, batch=True, retries=1).run()
    assert server.sizes == [24, 24]


@pytest.mark.parametrize("limit", ["MOST_REQUESTS", "MOST_BYTES"])
def test_batches_are_split_at_the_limits(project, server, monkeypatch, limit):
    monkeypatch.setattr(queue, limit, 10 if limit == "MOST_REQUESTS" else 5000)
    live(project, server, batch=True).run()
    inputs = [content for content in server.files.values() if b'"method"' in content]
    assert paid_once(server) and len(inputs) > 2
    assert max(server.sizes) <= queue.MOST_REQUESTS and max(map(len, inputs)) <= queue.MOST_BYTES


def test_a_full_queue_gets_smaller_batches_and_another_failure_stops(project, server):
    server.ending = lambda lines: ("failed", 0) if len(lines) > 7 else ("completed", len(lines))
    live(project, server, batch=True).run()
    assert paid_once(server) and server.sizes == [24, 12, 6, 6, 6, 6]
    server.error = {"code": "model_not_found", "message": "Not a model of the Batch API"}
    with pytest.raises(JudgeauditError, match="Not a model of the Batch API"):
        live(project, server, batch=True, version="2").run()


def test_each_line_is_classed_as_a_call_would_be(project, server):
    faults = {"a says 0": failure(400, "Content Exists Risk"), "a says 1": failure(500, "Oops")}
    faults["a says 2"] = completion("[[A]] but", "length")
    server.script = lambda body: faults.pop(tagged(body, "first_answer"), "[[A]]")
    live(project, server, batch=True).run()
    statuses = project.table("replies", first="a")["status"].tolist()
    assert statuses[:4] == ["refused", "", "truncated", ""] and server.sizes == [24, 1]


@pytest.mark.parametrize("said", ["Content Exists Risk", "Unknown parameter: 'x'"])
def test_a_batch_that_fails_throughout_stores_nothing(project, server, said):
    server.script = lambda body: failure(400, said)
    with pytest.raises(JudgeauditError, match=said):
        live(project, server, batch=True).run()
    assert stored(project) == []
    server.script = prefers_earlier_letter
    assert project.values()["j/coverage/overall"] == 1


def test_a_judge_with_several_turns_takes_a_batch_for_each(project, server):
    server.script = lambda body: "[[A]]"
    live(project, server, 2, batch=True, strategy="rubric").run(probes=["pressure"])
    assert server.sizes[:2] == [2, 4] and len(server.sizes) > 2
    assert paid_once(server, sum(server.sizes))


def test_writers_and_two_judges_have_their_own_batches(project, server):
    server.script = lambda body: f"[[A]] from {body['model']} {len(server.requests)}"
    project.write(
        "q.csv", [{"item": r["item"], "question": r["question"]} for r in answers(3, "a")]
    )
    models = {name: server.judge(model=name, batch=True) for name in "wxjk"}
    writers, judges = ({name: models[name] for name in names} for names in ("wx", "jk"))
    project.run(task="pairwise", questions="q.csv", generate=writers, judges=judges)
    assert server.sizes == [3, 3, 6, 6] and paid_once(server, 18)


@pytest.mark.parametrize("budget", [{"calls": 10}, {"cost": 10}], ids=str)
def test_a_batch_holds_no_more_than_the_budget(project, server, budget):
    live(project, server, batch=True, price={"call": 1}).set(budget=budget)
    with pytest.raises(JudgeauditError, match="budget"):
        project.run()
    assert paid_once(server, 10)


def test_two_runs_at_once_share_one_batch(project, server):
    study = live(project, server, batch=True).study
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: through_stages(study, Caller(study, project.work.cache)), "ab"))
    assert paid_once(server)


def test_a_server_with_no_batches_is_named(project, server):
    server.before = lambda step: (404, json.dumps("Not found").encode(), {})
    with pytest.raises(JudgeauditError, match="no Batch API"):
        live(project, server, batch=True).run()
    assert live(project, server).values()["j/coverage/overall"] == 1
