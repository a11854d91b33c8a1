"""Live judges over real HTTP: what is sent, what is paid for, and what is never paid for twice."""

import gzip
import json
import math
import time

import pytest
from helpers import ROOT, Project, answers, live
from scripted_server import completion, prefers_earlier_letter, tagged

from judgeaudit.calls.store.calls import CallStore
from judgeaudit.calls.store.sharing import import_archive
from judgeaudit.commands.archive import export_calls
from judgeaudit.commands.plan import plan
from judgeaudit.core.errors import InputError, JudgeauditError
from judgeaudit.core.hashing import hash_value
from judgeaudit.core.paths import PROMPTS


def test_a_request_holds_only_what_was_set_and_no_strangers_key(project, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-only-for-openai")
    found = live(project, server, extra={"max_completion_tokens": 9}).values()
    assert found["j/win_rate/a/overall"] == 1
    assert len(server.requests) == server.distinct == 24
    assert server.requests[0].keys() == {"model", "messages", "max_completion_tokens"}
    assert set(server.keys) == {None}


def test_identical_requests_are_made_once(project, server):
    rows = [row | {"question": "Same?", "answer": row["system"]} for row in answers()]
    live(project, server).write("answers.csv", rows)
    project.run(judges={"one": server.judge(), "two": server.judge(concurrency=3)})
    assert len(server.requests) == 2


def test_served_as_survives_a_change_of_port(project, server):
    live(project, server, served_as="ours").run()
    project.offline = True
    moved = server.judge(served_as="ours", base_url=server.url + "/moved")
    assert project.values(judges={"j": moved})["j/coverage/overall"] == 1


def test_call_keys_and_default_prompts_never_change(project, server):
    live(project, server, 1, served_as="pinned", temperature=0).run()
    with CallStore(project.work.cache) as store:
        assert store.keys()[0] == "5a9160ecbcd23975869b850470cc0c3c80ef21d0eb84381f194b2544e776fd95"
    prompts = {path.stem: hash_value(path.read_text())[:12] for path in PROMPTS.iterdir()}
    released = json.loads((ROOT / "tests" / "data" / "prompts.json").read_text())
    assert prompts.items() >= released.items()


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{{ frist }}", "'frist' is undefined. Did you mean 'first'"),
        (
            "{% if '11' in question %}{{ gone }}{% endif %}{{ first + second }}",
            "'gone' is undefined",
        ),
        ("{{ first.__class__.__mro__ }}", "unsafe"),
        ("a\n{% if %}", "line 2"),
    ],
)
def test_a_bad_prompt_fails_before_any_call(project, server, template, message):
    live(project, server, prompt=project.write("mine.j2", template))
    with pytest.raises(InputError, match=message):
        project.run()
    assert server.requests == []


def test_an_answer_stays_text(project, server):
    text = "{{ 7 * 7 }} {% raw %} [[B]]"
    live(project, server).write("answers.csv", [row | {"answer": text} for row in answers(1)])
    server.script = lambda body: "No verdict."
    assert project.values()["j/coverage/overall"] == 0
    assert tagged(server.requests[0], "first_answer") == text


def test_plan_prices_the_calls_and_offline_counts_them(project, server):
    live(project, server, price={"input": 1, "output": 10}, max_tokens=50, api_key_env="UNSET")
    found = json.loads(project.cli("plan", "study.yaml", "--json").stdout)
    assert (found["calls_new"], found["calls_cached"], found["output_tokens"]) == (24, 0, 1200)
    assert found["cost"] == pytest.approx(found["input_tokens"] / 1e6 + 0.012)
    assert found["judges"]["j"]["calls_new"] == 24
    assert "missing 24 calls" in project.cli("run", "study.yaml", "--offline", status=1).stderr
    assert server.requests == []


@pytest.mark.parametrize("budget", [{"calls": 10}, {"cost": 10.5}])
def test_a_budget_stops_a_run_and_the_next_goes_on(project, server, budget):
    live(project, server, price={"input": 10_000}, concurrency=16)
    project.write("short.j2", "{{first}}{{second}}{{question}}")
    server.script = lambda body: "[[A]]"
    project.keys["judges"]["j"]["prompt"] = "short.j2"
    for made in (10, 20):
        with pytest.raises(JudgeauditError, match=rf"(?s)budget.*{24 - made} calls still to make"):
            project.run(budget=budget)
        assert len(server.requests) == made
    assert project.values()["j/coverage/overall"] == 1
    assert len(server.requests) == 24


def test_concurrency_and_the_rate_limit_hold(project, server):
    server.script = lambda body: time.sleep(0.05) or "[[A]]"
    live(project, server, concurrency=3).run()
    assert server.most_in_flight <= 3
    start = time.monotonic()
    live(project, server, 3, requests_per_minute=600, version="2").run()
    assert server.times[-1] - start >= 0.5


def test_label_probabilities_are_kept_and_their_absence_noticed(project, server):
    def token(text, **others):
        top = [{"token": t, "logprob": math.log(p)} for t, p in others.items()]
        return {"token": text, "logprob": math.log(others.get(text, 1)), "top_logprobs": top}

    tokens = [token("So"), token(" [["), token("A", A=0.6, B=0.15, x=0.25), token("]]")]
    server.script = lambda body: completion("So [[A]]", logprobs={"content": tokens})
    live(project, server, 1, logprobs=True).run()
    assert json.loads(project.table("verdicts")["probabilities"][0]) == [[-1, 0.2], [1, 0.8]]
    assert project.notes == ""
    server.script = prefers_earlier_letter
    live(project, server, 1, logprobs=True, version="2").run()
    assert "ignored" in project.notes


def test_several_model_versions_are_warned_of(project, server):
    live(project, server, 1).run()
    server.script = lambda body: completion("[[A]]", model="scripted-2026-02-02")
    live(project, server, 2).run()
    assert "scripted-2026-01-01, scripted-2026-02-02" in project.notes


def test_an_archive_regenerates_a_study_and_overwrites_nothing(project, server, tmp_path):
    expected = live(project, server).run()
    archive = tmp_path / "calls.jsonl.gz"
    assert export_calls(project.study, project.work, archive) == (24, 0)
    keys = [json.loads(line)["key"] for line in gzip.decompress(archive.read_bytes()).splitlines()]
    assert keys == sorted(keys)

    reader = live(Project(tmp_path / "reader"), server, 2)
    server.script = lambda body: "[[C]]"
    reader.run()
    imported = import_archive(archive, reader.work.cache)
    assert (imported.added, len(imported.conflicts)) == (20, 4)
    reader.offline = True
    assert live(reader, server).values()["j/tie_rate/overall"] == pytest.approx(4 / 24)
    assert str(reader.run(archives=[str(archive)])) == str(expected)
    assert plan(reader.study, reader.work)["calls_cached"] == 24


@pytest.mark.parametrize(("tokens", "order"), [("{32: 5, 1234: 5}", list), ("{'32': 5}", reversed)])
def test_an_archive_opens_whatever_the_order_of_a_requests_keys(project, server, tokens, order):
    live(project, server, extra={"logit_bias": "TOKENS"})
    project.write("study.yaml", project.path.read_text().replace('"TOKENS"', tokens))
    project.keys.clear()
    project.run()
    export_calls(project.study, project.work, archive := project.folder / "calls.jsonl.gz")
    calls = list(map(json.loads, gzip.decompress(archive.read_bytes()).splitlines()))
    lines = (json.dumps(c | {"request": dict(order(c["request"].items()))}) for c in calls)
    archive.write_bytes(gzip.compress("\n".join(lines).encode()))
    assert import_archive(archive, project.folder / "other").added == 24
    with CallStore(project.folder / "other") as store:
        assert all(store.call(call["key"]).is_whole for call in calls)


def test_a_damaged_archive_adds_nothing(project, server, tmp_path):
    live(project, server).run()
    project.cli("cache", "export", "study.yaml", "calls.jsonl.gz")
    archive = project.folder / "calls.jsonl.gz"
    lines = gzip.decompress(archive.read_bytes()).splitlines(keepends=True)
    archive.write_bytes(gzip.compress(b"".join([*lines[:-1], lines[-1].replace(b"says", b"said")])))
    with pytest.raises(InputError, match=r"line 24.*no longer matches its key"):
        import_archive(archive, tmp_path / "cache")
    with CallStore(tmp_path / "cache") as store:
        assert store.keys() == []


def test_a_python_judge_is_cached_until_its_source_changes(project):
    source = (
        "import pathlib\n"
        "def grade(trial):\n"
        "    with pathlib.Path(__file__).with_name('calls').open('a') as log:\n"
        "        log.write('x')\n"
        "    return trial['answer'].startswith('a')\n"
    )
    project.write("cached_grader.py", source)
    judges = {"j": {"kind": "python", "function": "cached_grader:grade"}}
    project.set(task="correctness", answers=project.write("a.csv", answers()), judges=judges)
    for _ in range(2):
        assert project.values()["j/pass_rate/overall"] == 0.5
    assert len((project.folder / "calls").read_text()) == 24
    project.write("cached_grader.py", source + "# edited\n")
    assert plan(project.study, project.work)["calls_new"] == 24


def test_a_rubric_is_written_once_per_question_and_scores_make_pairs(project, server):
    def script(body):
        prompt = body["messages"][0]["content"]
        if "Do not answer it" in prompt:
            return "Be brief."
        if "<answer>" in prompt:
            return {"a": "[[9]]", "b": "[[2]]", "c": "no score"}[tagged(body, "answer")[0]]
        return "[[A]]" if tagged(body, "rubric") == "Be brief." else ""

    server.script = script
    judges = {s: server.judge(strategy=s) for s in ("rubric", "pointwise")}
    project.set(task="pairwise", answers=project.write("a.csv", answers(2, "abc")), judges=judges)
    assert plan(project.study, project.work)["calls_new"] == 2 * (1 + 6 + 3)
    found = project.values()
    assert len(server.requests) == 20
    assert found["rubric/first_rate/overall"] == found["pointwise/win_rate/a/overall"] == 1
    assert found["pointwise/coverage/overall"] == pytest.approx(1 / 3)
