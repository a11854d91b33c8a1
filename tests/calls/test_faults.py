"""Each thing that can go wrong with a server, a process or a disk."""

import email.utils
import os
import resource
import signal
import subprocess
import threading
import time

import pytest
from helpers import COMMAND, IN_CI, JUDGE_STAGE, live, stored
from scripted_server import DROP, completion, failure, prefers_earlier_letter, tagged

from judgeaudit.calls.backends.failures import retry_after
from judgeaudit.core.errors import JudgeauditError

UNTIL_JUDGED = [*COMMAND, "run", "study.yaml", "--", "--until", "collect_replies"]


@pytest.mark.parametrize(
    "fault",
    [
        failure(429, "Slow down"),
        failure(429, "You exceeded your current quota. Please retry in 2s."),
        failure(503, "Busy"),
        (500, {"detail": "Oops"}, {}),
        {"choices": []},
        {"error": {"code": 502, "message": "The provider is down"}},
        DROP,
        "time-out",
    ],
    ids=range(8),
)
def test_passing_faults_are_retried(project, server, fault):
    def script(body):
        if len(server.requests) > 2:
            return prefers_earlier_letter(body)
        return time.sleep(2) or "[[C]]" if fault == "time-out" else fault

    server.script = script
    found = live(project, server, 1, concurrency=1, timeout=1.5).values()
    assert (found["j/coverage/overall"], found["j/tie_rate/overall"]) == (1, 0)
    assert len(server.requests) == 4


def test_retry_after_is_obeyed(project, server):
    server.script = lambda body: (
        "[[A]]" if server.requests[1:] else failure(429, "Wait", retry_after=1)
    )
    live(project, server, 1, concurrency=1).run()
    assert server.times[1] - server.times[0] >= 1
    date = email.utils.formatdate(time.time() + 60, usegmt=True)
    assert retry_after({"retry-after": date}) == pytest.approx(60, abs=5)


def test_when_retries_run_out_only_those_calls_are_tried_again(project, server):
    server.script = lambda b: (
        failure(500, "Oops") if tagged(b, "question") == "Question 3?" else "[[A]]"
    )
    done = live(project, server, retries=1).cli("run", "study.yaml", status=1)
    assert "2 calls failed" in done.stderr and "22/24 made" in done.stderr
    assert len(server.requests) == 22 + 2 * 2
    assert not project.work.results.exists()
    server.script = prefers_earlier_letter
    assert project.values()["j/coverage/overall"] == 1
    assert len(server.requests) == 28


def test_a_server_that_is_down_is_given_up_on(project, server):
    live(project, server, 500, retries=1, concurrency=2)
    server.shutdown()
    server.server_close()
    with pytest.raises(JudgeauditError, match="Is the server running"):
        project.run()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (failure(401, "Incorrect API key provided: sk-very-secret"), "refused the API key"),
        (failure(404, "The model `x` does not exist", "model_not_found"), "not know this model"),
        (failure(429, "You exceeded your current quota", "insufficient_quota"), "quota"),
        (failure(402, "Payment required"), "credit is used up"),
        (failure(400, "Unsupported parameter: 'max_tokens'"), "max_completion_tokens"),
        ((422, {"detail": "Unexpected fields"}, {}), "Unexpected fields"),
    ],
    ids=range(6),
)
def test_hopeless_faults_stop_at_once(project, server, monkeypatch, fault, cause):
    monkeypatch.setenv("MY_KEY", "sk-very-secret")
    server.script = lambda body: fault
    with pytest.raises(JudgeauditError, match=cause) as raised:
        live(project, server, concurrency=2, api_key_env="MY_KEY").run()
    assert "very-secret" not in str(raised.value)
    assert server.keys[0] == "Bearer sk-very-secret"
    assert len(server.requests) <= 2 and stored(project) == []


@pytest.mark.parametrize(
    ("outcome", "status"),
    [
        (failure(400, "Too long for sk-very-secret", "context_length_exceeded"), "error"),
        (failure(400, "the request exceeds the available context size"), "error"),
        (completion("[[A]] but then", "length"), "truncated"),
        (completion(None, "length"), "truncated"),
        (completion("[[A]]", "content_filter"), "refused"),
        ({"choices": [{"message": {"content": None, "refusal": "No. [[A]]"}}]}, "refused"),
        (failure(403, "Your input was flagged"), "refused"),
    ],
    ids=range(7),
)
def test_outcomes_without_a_verdict_are_stored(project, server, monkeypatch, outcome, status):
    monkeypatch.setenv("MY_KEY", "sk-very-secret")
    server.script = lambda body: outcome if tagged(body, "first_answer") == "a says 0" else "[[A]]"
    for _ in range(2):
        live(project, server, 2, api_key_env="MY_KEY").run()
    verdicts = project.table("verdicts")
    assert verdicts["status"].tolist() == [status, "ok", "ok", "ok"]
    assert verdicts["value"].isna().tolist() == [True, False, False, False]
    assert len(server.requests) == 4
    assert "very-secret" not in str(stored(project))


KILLS = {"ctrl-c": (os.killpg, signal.SIGINT), "kill -9 the launcher": (os.kill, signal.SIGKILL)}
KILLS |= {"kill -9 all": (os.killpg, signal.SIGKILL)} if IN_CI else {}


@pytest.mark.parametrize(("kill", "how"), KILLS.values(), ids=KILLS)
def test_a_killed_run_resumes(project, server, kill, how):
    halfway, killed = threading.Event(), threading.Event()

    def script(body):
        if len(server.requests) > 30 and not killed.is_set():
            halfway.set()
            killed.wait(60)
        return "[[A]]"

    server.script = script
    live(project, server, 30, concurrency=4)
    run = subprocess.Popen(
        UNTIL_JUDGED,
        cwd=project.folder,
        start_new_session=True,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert halfway.wait(120)
    kill(run.pid, how)
    said = run.communicate(timeout=60)[1].decode()
    assert run.returncode and ("the same command resumes" in said) == (how == signal.SIGINT)
    time.sleep(0.5)
    killed.set()
    project.cli(*UNTIL_JUDGED[len(COMMAND) :])
    assert len(project.stored("replies", "j")) == server.distinct == 60
    assert len(server.requests) <= 60 + 4


def test_a_full_disk_loses_no_stored_reply(project, server):
    live(project, server, 100, concurrency=4)
    done = subprocess.run(
        [*JUDGE_STAGE, "study.yaml"],
        cwd=project.folder,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "Is the disk full" in done.stderr
    assert 0 < len(server.requests) - 4 <= len(stored(project)) < 200
    assert project.values()["j/coverage/overall"] == 1
    assert len(server.requests) <= 204
