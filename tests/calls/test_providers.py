"""Whose fault a provider's reply is, and what is stored of it."""

import itertools
import json
import threading
import time

import pytest
from helpers import live, stored
from scripted_server import completion, failure, prefers_earlier_letter, tagged

from judgeaudit.calls import pacing
from judgeaudit.calls.backends import Retry
from judgeaudit.calls.backends.responses import interpret
from judgeaudit.calls.served import same_model
from judgeaudit.core.errors import JudgeauditError
from judgeaudit.lineage.diff import diff

REFUSAL = failure(400, "Content Exists Risk")


def outcome(status, body, headers):
    text = body if isinstance(body, str) else json.dumps(body)
    try:
        reply = interpret(status, headers, text)
    except Retry:
        return "retry"
    except JudgeauditError:
        return "stop"
    if reply.status == "ok" and not same_model("judge-1", reply.version):
        return "other_model"
    assert reply.status != "ok" or "[[A]]" in reply.text
    return "too_long" if reply.status == "error" else reply.status


def test_the_collected_replies_of_providers(mirror):
    lines = (mirror.parent / "cases" / "provider-replies.jsonl").read_text().splitlines()
    cases = {case["name"]: case for case in map(json.loads, lines)}
    found = {name: outcome(c["status"], c["body"], c["headers"]) for name, c in cases.items()}
    assert found == {name: case["expect"] for name, case in cases.items()} and len(found) >= 40


def ending(reason, **choice):
    return 200, completion("[[A]]", reason, "judge-1", **choice), {}


def through_litellm(reason):
    return ending("stop", provider_specific_fields={"native_finish_reason": reason})


def geminis_quota_through_litellm(quota):
    details = [{"violations": [{"quotaId": quota}]}, {"retryDelay": "12s"}]
    status, body, headers = failure(429, "GeminiException - You exceeded your current quota", "429")
    body["error"]["provider_specific_fields"] = {"status": "RESOURCE_EXHAUSTED", "details": details}
    return status, body, headers


def wrapped(raw):
    error = {
        "code": 400,
        "message": "Provider returned error",
        "metadata": {"raw": json.dumps(raw)},
    }
    return 400, {"error": error}, {}


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        (ending("STOP"), "ok"),
        (ending("something_new"), "retry"),
        (ending("error"), "retry"),
        (ending("abort"), "retry"),
        (ending("stop", native_finish_reason="MAX_TOKENS"), "truncated"),
        (ending("stop", native_finish_reason="error"), "retry"),
        (ending("stop", native_finish_reason="completed"), "ok"),
        (through_litellm("STOP"), "ok"),
        (through_litellm("model_length"), "truncated"),
        (through_litellm("abort"), "retry"),
        (through_litellm("network_error"), "retry"),
        (through_litellm("insufficient_system_resource"), "retry"),
        (geminis_quota_through_litellm("GenerateRequestsPerMinutePerProject"), "retry"),
        (geminis_quota_through_litellm("GenerateRequestsPerDayPerProject"), "stop"),
        (ending("repetition"), "truncated"),
        (ending("SAFETY"), "refused"),
        (failure(500, 'Invalid response: {"promptFeedback":{"blockReason":"OTHER"}}'), "refused"),
        (failure(500, 'Invalid response: {"usageMetadata":{}}'), "retry"),
        (wrapped(failure(400, "prompt is too long: 9 tokens > 8 maximum")[1]), "too_long"),
        (wrapped(failure(400, "No.", "content_filter")[1]), "refused"),
        (failure(400, "Your quota, says the prompt", "context_length_exceeded"), "too_long"),
        (failure(400, "Unknown parameter: 'content_filter'"), "stop"),
        (failure(403, "Your account has been suspended under our content policy"), "stop"),
        (failure(429, "Too many tokens per minute"), "retry"),
        (failure(418, "Something new"), "stop"),
        (failure(500, "[{'type': 'literal_error', 'loc': ('body', 'response_format')}]"), "stop"),
        ((502, "<html><title>Bad gateway</title>content policy</html>", {}), "retry"),
        ((200, "<html>Sign in to the network</html>", {}), "retry"),
    ],
)
def test_other_replies_of_the_same_kinds(response, expected):
    assert outcome(*response) == expected


def test_a_delay_in_the_body_is_obeyed():
    with pytest.raises(Retry) as raised:
        interpret(429, {}, json.dumps([{"error": {"details": [{"retryDelay": "37.5s"}]}}]))
    assert raised.value.wait == 37.5


@pytest.mark.parametrize(
    "arguments", ['{"why": "A \\"fact\\".", "verdict": "[[B]]"}', {"v": "[[B]]"}]
)
def test_a_verdict_in_a_tool_call_is_read(project, server, arguments):
    called = {"content": None, "tool_calls": [{"function": {"name": "f", "arguments": arguments}}]}
    server.script = lambda body: completion(None, "tool_calls", message=called)
    live(project, server, 1).run()
    assert project.table("verdicts")["value"].tolist() == [-1, -1]


@pytest.mark.parametrize("fault", [REFUSAL, completion("", "length")], ids=["refused", "empty"])
def test_first_calls_that_all_fail_alike_stop_the_run_and_are_not_stored(project, server, fault):
    server.script = lambda body: fault
    with pytest.raises(JudgeauditError, match="points to the set-up"):
        live(project, server, 200).run()
    assert stored(project) == [] and len(server.requests) < 100


def slow_at_first(first, later):
    """The first call is still under way when all the others could have been made."""
    order = itertools.count()
    return lambda body: later if next(order) else time.sleep(1) or first


@pytest.mark.parametrize(("concurrency", "calls"), [(2, 20), (8, 20), (50, 50)])
def test_a_slow_first_failure_lets_no_more_calls_be_paid_for(project, server, concurrency, calls):
    server.script = slow_at_first(REFUSAL, REFUSAL)
    with pytest.raises(JudgeauditError, match="points to the set-up"):
        live(project, server, 100, concurrency=concurrency).run_jobs("judge")
    assert stored(project) == [] and len(server.requests) <= calls


def test_a_slow_first_answer_shows_that_the_prompts_are_at_fault(project, server):
    server.script = slow_at_first("[[A]]", REFUSAL)
    live(project, server, 30).run_jobs("judge")
    assert len(stored(project)) == len(server.requests) == 60


def test_a_slow_first_fault_ends_the_trials_that_wait_for_it(project, server):
    server.script = slow_at_first(failure(401, "No"), REFUSAL)
    with pytest.raises(JudgeauditError, match="refused the API key"):
        live(project, server, 30).run_jobs("judge")
    assert len(server.requests) <= 20


def test_a_slow_first_call_holds_up_nothing_once_another_is_answered(project, server):
    order, all_asked, waited = itertools.count(1), threading.Event(), []

    def script(body):
        if (place := next(order)) == 1:
            waited.append(all_asked.wait(20))
        elif place == 60:
            all_asked.set()
        return "[[A]]"

    server.script = script
    live(project, server, 30).run_jobs("judge")
    assert waited == [True]


def test_refusals_at_the_start_of_a_file_or_among_new_items_are_stored(project, server):
    def refusing(items):
        return lambda body: REFUSAL if int(tagged(body, "question")[9:-1]) in items else "[[A]]"

    server.script = refusing([*range(30), *range(60, 70)])
    assert live(project, server, 60).values()["j/coverage/overall"] == 0.5
    live(project, server, 70).run()
    assert len(stored(project)) == 140 and len(server.requests) == 141
    server.script = refusing(range(80))
    with pytest.raises(JudgeauditError, match="a prompt that it has answered before"):
        live(project, server, 80).run()
    assert len(stored(project)) == 140


def test_forgetting_lets_failures_be_tried_again_and_can_be_undone(project, server):
    faults = {"a says 0": REFUSAL, "a says 1": completion("So", "length"), "a says 2": "No idea."}
    server.script = lambda body: faults.get(tagged(body, "first_answer"), "[[A]]")
    live(project, server, 3).run_jobs("parse")
    for good in ("ok", "unparsed"):
        refused = project.cli("cache", "forget", "study.yaml", "--status", good, status=2)
        assert "only failures" in refused.stderr
    said = project.cli("cache", "forget", "study.yaml", "--status", "Refused,error").stdout
    assert "judges.j: forgot 1 call with the status refused" in said and len(stored(project)) == 5
    project.cli("cache", "import", said.split()[-1])
    assert len(stored(project)) == 6
    project.cli("cache", "forget", "study.yaml", "--status", "refused", "truncated")
    server.script = prefers_earlier_letter
    project.cli("run", "study.yaml", "--", "--until", "collect_replies")
    assert set(project.stored("replies", "j")["status"]) == {""} and len(server.requests) == 8
    assert "No idea." in stored(project)


@pytest.mark.parametrize(
    ("asked", "served", "same"),
    [
        ("gpt-4o", "gpt-4o-2024-08-06", True),
        ("gpt-4", "gpt-4-0613", True),
        ("openai/gpt-4o", "GPT-4o", True),
        ("claude-3-5-sonnet-latest", "claude-3-5-sonnet-20241022", True),
        ("mistral-large-latest", "mistral-large-2411", True),
        ("gemini-2.0-flash", "models/gemini-2.0-flash-001", True),
        ("llama3", "llama3:latest", True),
        ("gpt-4o", "gpt-4o-mini-2024-07-18", False),
        ("gpt-4o-2024-05-13", "gpt-4o-2024-08-06", False),
        ("gpt-4", "gpt-4.1", False),
        ("gpt-4", "gpt-4-32k", False),
        ("llama3:8b", "llama3:70b", False),
        ("one/model", "another/model", False),
    ],
)
def test_a_snapshot_is_the_same_model(asked, served, same):
    assert same_model(asked, served) == same


def test_another_model_is_warned_of_in_the_run_the_report_and_diff(project, server):
    live(project, server, 1).run_jobs()
    server.script = lambda body: completion("[[A]]", model="cheaper")
    run = live(project, server, 2).cli("run", "study.yaml")
    warning = "2 of the 4 replies of judges.j come from cheaper"
    assert warning in " ".join((run.stdout + run.stderr).split())
    assert warning in (project.work.results / "report.html").read_text()
    assert warning in diff(*project.work.runs)["warnings"][0]
    live(project, server, 2, expected_model="cheaper").run()
    assert "come from cheaper" not in project.notes and len(server.requests) == 4


def test_a_judge_can_insist_on_its_model(project, server):
    server.script = lambda body: completion("[[A]]", model="cheaper")
    with pytest.raises(JudgeauditError, match="cheaper answered in place"):
        live(project, server, require_model=True).run()
    assert stored(project) == []
    live(project, server).run()
    with pytest.raises(JudgeauditError, match="--status other_model"):
        live(project, server, require_model=True).run()
    project.cli("cache", "forget", "study.yaml", "--status", "other_model")
    assert stored(project) == []


def test_an_expected_snapshot_holds_although_the_alias_fits_every_one(project, server):
    server.script = lambda body: completion("[[A]]", model="scripted-2026-06-01")
    live(project, server, 2, expected_model="scripted-2026-01-01").run()
    assert "from scripted-2026-06-01, and not from scripted-2026-01-01." in project.notes
    with pytest.raises(JudgeauditError, match="--status other_model"):
        live(project, server, 2, expected_model="scripted-2026-01-01", require_model=True).run()
    for name in ("scripted-2026-06-01", "scripted"):
        live(project, server, 2, expected_model=name, require_model=True).run()
        assert "come from" not in project.notes
    live(project, server, 2, expected_model="behind-the-alias-2026-01-01", require_model=True).run()


def test_failures_in_an_archive_are_tried_again_as_forget_says(project, server):
    server.script = lambda body: completion("[[A]]", model="cheaper")
    live(project, server, 2).run()
    project.cli("cache", "export", "study.yaml", "calls.jsonl.gz")
    live(project, server, 2, require_model=True).set(archives=["calls.jsonl.gz"])
    forget = "cache", "forget", "study.yaml", "--status", "other_model"
    said = " ".join(project.cli(*forget).stdout.split())
    assert "4 failures will still be read" in said and "with cache import, remove" in said
    assert "The next run makes them" not in said
    project.cli("cache", "import", "calls.jsonl.gz")
    assert "The next run makes them" in project.set(archives=[]).cli(*forget).stdout
    server.script = prefers_earlier_letter
    project.run()
    assert len(server.requests) == 8 and "come from" not in project.notes


def test_servers_that_never_answer_end_the_run_and_each_is_named(project, server, monkeypatch):
    monkeypatch.setattr(pacing, "PATIENCE", 0.5)
    faults = {"busy": failure(503, "Overloaded"), "limited": failure(429, "Slow down")}
    server.script = lambda body: faults.get(body["model"]) or time.sleep(2) or "[[A]]"
    judges = {name: server.judge(model=name, timeout=0.1) for name in ("hung", *faults)}
    live(project, server, 500).set(judges=judges)
    with pytest.raises(JudgeauditError) as raised:
        project.run_jobs("judge")
    for name, cause in {"hung": "no reply within", "busy": "503", "limited": "429"}.items():
        assert any(name in line and cause in line for line in str(raised.value).splitlines())
    assert len(server.requests) < 300


@pytest.mark.parametrize(
    ("fault", "billed"), [(completion("So", "error"), True), (failure(429, "Wait"), False)]
)
def test_failed_attempts_that_may_be_billed_count(project, server, fault, billed):
    server.script = lambda body: fault if len(server.requests) % 2 else "[[A]]"
    live(project, server, concurrency=1, price={"call": 1}).set(budget={"cost": 6})
    with pytest.raises(JudgeauditError, match="budget"):
        project.run()
    assert len(stored(project)) == (3 if billed else 6)


def test_one_shards_fault_stops_the_others(project, server):
    def script(body):
        return failure(401, "No") if len(server.requests) == 30 else time.sleep(0.05) or "[[A]]"

    server.script = script
    live(project, server, 300, concurrency=3).set(shards=3)
    said = project.cli("run", "study.yaml", "--cores", "3", "--", "--keep-going", status=1).stderr
    assert "refused the API key" in said and len(server.requests) < 100
    server.script = prefers_earlier_letter
    project.cli("run", "study.yaml", "--", "--until", "collect_replies")
    assert len(server.requests) == 601
