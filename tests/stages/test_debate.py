import json
import re

import pytest
from helpers import answers
from scripted_server import completion

from judgeaudit.core.errors import InputError


def script(body):
    """`sure` always says correct. The others say incorrect, until they have read its reasons."""
    *_, last = body["messages"]
    convinced = body["model"] == "sure" or "Reasons of sure" in last["content"]
    verdict = "CORRECT" if convinced else "INCORRECT"
    return f"<think>Private.</think>Reasons of {body['model']}.\n<ans>{verdict}</ans>"


@pytest.fixture
def debate(project, server):
    server.script = script
    price = {"input": 1, "output": 1}
    judges = {name: server.judge(model=name, price=price) for name in ("sure", "meek", "mild")}
    judges["panel"] = {"kind": "panel", "members": list(judges)}
    judges["a debate"] = {"kind": "debate", "members": ["sure", "meek", "mild"], "rounds": 2}
    return project.set(
        task="correctness", answers=project.write("a.csv", answers(2)), judges=judges
    )


def planned(project):
    found = json.loads(project.cli("plan", "study.yaml", "--json").stdout)
    return {name: row["calls_new"] for name, row in found["judges"].items() if row["calls_new"]}


def test_members_read_one_another_and_then_vote(debate, server):
    found = debate.values()
    assert (found["panel/pass_rate/overall"], found["a debate/pass_rate/overall"]) == (0, 1)
    assert len(server.requests) == server.distinct == 4 * 3 * 3
    last = next(b for b in server.requests if b["model"] == "meek" and len(b["messages"]) == 5)
    assert re.findall(r"Reasons of (\w+)", last["messages"][-1]["content"]) == ["sure", "mild"]
    assert "Private" not in json.dumps(last)


def test_its_cost_is_rounded_once_as_every_python_does_it(debate):
    for name in ("sure", "meek", "mild"):
        debate.keys["judges"][name]["price"] = {"call": 0.1}
    costs = debate.set().run_jobs("judge").read("replies", "a debate")["cost"]
    assert set(costs) == {0.9}


def test_it_is_planned_cached_and_traced(debate, server):
    debate.keys["judges"] = dict(reversed(debate.keys["judges"].items()))
    debate.set().run_jobs()
    assert planned(debate) == {}
    arguments = "explain", "study.yaml", "a debate/pass_rate/overall", "--item", "q000", "--json"
    verdict = json.loads(debate.cli(*arguments).stdout)["verdicts"][0]
    assert [len(call["request"]["messages"]) for call in verdict["calls"]] == [1] * 3 + [3] * 3 + [
        5
    ] * 3
    assert verdict["reply"].endswith("sure: correct; meek: correct; mild: correct")
    assert all(call["cost"] for call in verdict["calls"])

    debate.keys["judges"]["a debate"]["rounds"] = 3
    assert planned(debate.set()) == {"a debate": 4 * 3}
    debate.run_jobs()
    assert len(server.requests) == 4 * 3 * 4
    debate.cli("verify", "study.yaml")


def test_the_first_calls_count_as_the_members(debate):
    assert planned(debate) == {"sure": 4, "meek": 4, "mild": 4, "a debate": 4 * 3 * 2}


@pytest.mark.parametrize("key", [{"model": "other"}, {"parser": {"take": "first"}}])
def test_editing_a_member_reruns_the_debate(debate, key):
    debate.run_jobs("combine")
    debate.keys["judges"]["meek"] |= key
    stale = {(step.rule, step.judge) for step in debate.set().run_jobs("fetch").graph.stale}
    assert ("collect_replies", "a debate") in stale and ("collect_replies", "mild") not in stale


@pytest.mark.parametrize(("cut", "status"), [(["mild"], "ok"), (["meek", "mild"], "error")])
def test_a_member_that_fails_has_no_voice_and_no_vote(debate, server, cut, status):
    server.script = lambda b: completion("So", "length") if b["model"] in cut else script(b)
    debate.run()
    assert set(debate.table("verdicts", judge="a debate")["status"]) == {status}
    assert all(len(b["messages"]) == 1 for b in server.requests if b["model"] in cut)


def test_a_split_vote_is_no_verdict(debate, server):
    server.script = lambda body: f"<ans>{'IN' * (body['model'] != 'sure')}CORRECT</ans>"
    debate.keys["judges"]["a debate"]["members"] = ["sure", "meek"]
    assert debate.values()["a debate/coverage/overall"] == 0


def test_only_models_that_are_prompted_can_debate(debate):
    debate.keys["judges"]["mild"] = {"kind": "lexical", "metric": "contains"}
    with pytest.raises(InputError, match="kind openai or local"):
        debate.run()
