"""structured: true"""

import json
import math

import pytest
from helpers import answers, live
from scripted_server import completion, failure

from judgeaudit.calls.endpoint import Endpoint
from judgeaudit.core.errors import JudgeauditError
from judgeaudit.study.judges import OpenAIJudge


def schema_of(body):
    return body["response_format"]["json_schema"]["schema"]


def choosing(place):
    def script(body):
        choices = schema_of(body)["properties"]["verdict"].get("enum", [0.25, 62.5])
        return json.dumps({"reason": "Not [[A]] or [[1]]; CORRECT?", "verdict": choices[place]})

    return script


@pytest.mark.parametrize(
    ("keys", "verdict"),
    [
        ({"task": "pairwise"}, "second"),
        ({"task": "correctness"}, "incorrect"),
        ({"task": "rating", "scale": [1, 5]}, "2"),
        ({"task": "rating", "scale": [0, 100]}, "62.5"),
        ({"task": "classification", "classes": ["bug", "no bug"]}, "no bug"),
    ],
    ids=str,
)
def test_each_task_asks_for_the_reason_and_then_one_of_its_verdicts(project, server, keys, verdict):
    server.script = choosing(1)
    rows = project.write("a.csv", answers(2, reference=lambda item: "Yes"))
    project.run(answers=rows, judges={"j": server.judge(structured=True)}, **keys)
    assert set(map(project.study.config.task.word, project.table("verdicts")["value"])) == {verdict}
    schema = schema_of(server.requests[0])
    assert list(schema["properties"]) == schema["required"] == ["reason", "verdict"]
    assert schema["additionalProperties"] is False


def test_a_probe_that_changes_the_markers_changes_the_schema(project, server):
    server.script = choosing(0)
    live(project, server, 1, structured=True).run(probes=["labels"])
    assert set(project.table("verdicts")["status"]) == {"ok"}
    assert len({str(schema_of(body)) for body in server.requests}) > 1


def test_only_the_verdict_is_structured_and_not_the_rubric(project, server):
    server.script = lambda body: choosing(0)(body) if "response_format" in body else "Be right."
    live(project, server, 1, structured=True, strategy="rubric").run()
    assert ["response_format" in body for body in server.requests] == [False, True, True]


def test_probabilities_come_from_the_verdicts_field(project, server):
    def token(text, **top):
        others = [{"token": t, "logprob": math.log(p)} for t, p in top.items()]
        return {"token": text, "logprob": math.log(top.get(text, 1)), "top_logprobs": others}

    tokens = [token('{"reason": "[['), token("B", A=0.1, B=0.9), token(']]?", "verdict": "[[')]
    tokens += [token("A", A=0.75, B=0.25), token(']]"}')]
    text = "".join(token["token"] for token in tokens)
    server.script = lambda body: completion(text, logprobs={"content": tokens})
    live(project, server, 1, structured=True, logprobs=True).run()
    assert json.loads(project.table("verdicts")["probabilities"][0]) == [[-1, 0.25], [1, 0.75]]


def test_a_server_that_ignores_or_rejects_the_schema(project, server):
    assert live(project, server, structured=True).values()["j/win_rate/a/overall"] == 1
    server.script = lambda body: failure(400, "This response_format type is unavailable now")
    with pytest.raises(JudgeauditError, match="may not take structured: true"):
        live(project, server, 13, structured=True).run()


def test_its_key_is_fixed_and_openrouter_must_honour_it(tmp_path):
    spec = OpenAIJudge(kind="openai", model="m", base_url="https://openrouter.ai/api/v1")
    endpoint, labels = Endpoint("j", spec, tmp_path), ("[[A]]", "[[B]]")
    assert endpoint.parameters(labels)["provider"] == {"require_parameters": True}
    assert (
        endpoint.request([{"role": "user", "content": "?"}], 0, labels).key[:12] == "ede5e3fd4ea5"
    )
