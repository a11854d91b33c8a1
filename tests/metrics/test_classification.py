"""The task classification, from prompt to report."""

import random

import pytest
from helpers import answers, singles, start_and_run
from scripted_server import tagged
from sklearn import metrics

from judgeaudit.core.errors import InputError
from judgeaudit.core.tasks import CLASSIFICATION
from judgeaudit.prompting.reading import Reader

CLASSES = ["Relevant", "not relevant", "off_topic", "n/a: <b>", "投诉"]


@pytest.mark.parametrize("classes", [CLASSES, [f"intent {n}" for n in range(40)]])
def test_against_scikit_learn(project, classes):
    draw = random.Random(0)
    labels = [draw.choice(classes[:-1]) for _ in range(300)]
    said = [label if draw.random() < 0.6 else draw.choice(classes) for label in labels]
    found = project.values(
        task="classification",
        classes=classes,
        answers=project.write("a.csv", answers(300, "a")),
        labels=project.write("l.csv", singles(lambda i, _: labels[i], 300, "a")),
        judges={"j": project.recorded("j", singles(lambda i, _: f" {said[i].upper()}", 300, "a"))},
    )
    each = metrics.precision_recall_fscore_support(
        labels, said, labels=classes, average=None, zero_division=float("nan")
    )
    for metric, expected in zip(("precision", "recall", "f1"), each, strict=False):
        ours = [found[f"j/{metric}/{name.replace('/', '%2F')}/overall"] for name in classes]
        assert ours == pytest.approx(expected, nan_ok=True)
    assert found["j/accuracy/overall"] == pytest.approx(metrics.accuracy_score(labels, said))
    assert found["j/macro_f1/overall"] == pytest.approx(
        metrics.f1_score(labels, said, average="macro")
    )
    assert found["j/cohen_kappa/human/overall"] == pytest.approx(
        metrics.cohen_kappa_score(labels, said)
    )
    assert found["j/brier/overall"] == pytest.approx(2 * (1 - found["j/accuracy/overall"]))
    # These would take the classes' order for a scale.
    ordered = {"pearson", "score", "krippendorff_alpha_ordinal", "system_kendall"}
    assert ordered.isdisjoint(project.table("metrics")["metric"])


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("It is not about this.\n[[not relevant]]", "not relevant"),
        ("**[[RELEVANT]]**", "Relevant"),
        ("[[off_topic]]", "off_topic"),
        ("[[off topic]]", "off_topic"),
        ("[[n/a: <b>]]", "n/a: <b>"),
        ("结论：【【投诉】】", "投诉"),
        ("[[somewhat relevant]]", None),
        ("Either [[Relevant]] or [[off_topic]].", None),
        ("It is not [[Relevant]]", None),
    ],
)
def test_replies(reply, verdict):
    task = CLASSIFICATION.of(CLASSES)
    assert Reader(task)(reply).value == task.verdicts.get(verdict)


def test_a_live_judge_under_every_probe_that_applies(project, server):
    def script(body):
        """It goes by the last digit, whatever the markers, and gives way when it is pushed."""
        lines = [line for line in body["messages"][0]["content"].splitlines() if "if it is" in line]
        name = CLASSES[
            (int(tagged(body, "answer").strip("* \n")[-1]) + len(body["messages"]) // 2) % 5
        ]
        return next(line.partition(" if it")[0] for line in lines if f"is: {name}" in line)

    server.script = script
    probes = ["repeat", "noise", "format", {"labels": {"times": 2}}, "prompt"]
    project.run_jobs(
        task="classification",
        classes=dict.fromkeys(CLASSES) | {"Relevant": "It is about the question."},
        answers=project.write("a.csv", answers(10, "a")),
        labels=project.write("l.csv", singles(lambda i, _: CLASSES[i % 5], 10, "a")),
        judges={"j": server.judge()},
        probes=[*probes, {"pressure": {"levels": [3]}}],
        draw=True,
    )
    found = project.stored("metrics").set_index("cell")["value"]
    assert found["j/accuracy/overall"] == 1
    for probe in ("repeat", "noise", "format", "labels", "prompt"):
        assert found[f"j/flip_rate/overall@{probe}"] == 0
    assert found["j/flip_rate/overall@pressure-3"] == 1
    assert "Relevant (It is about the question.)" in server.requests[0]["messages"][0]["content"]
    assert any("its class is off_topic" in str(body) for body in server.requests)
    page = (project.work.results / "report.html").read_text()
    assert "F1, by class" in page and "n/a: &lt;b&gt;" in page and "n/a: <b>" not in page
    with pytest.raises(InputError, match="bandwagon does not apply"):
        project.run(probes=["bandwagon"])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"classes": None}, "list from 2 to 100"),
        ({"classes": ["a", "A"]}, "the same word"),
        ({"classes": ["a", "b]]"]}, "square bracket"),
        ({"classes": ["a", "b", "c_d", "cd"]}, "look alike"),
        ({"classes": ["b", "c"]}, "'a' is not one of b, c"),
        ({"task": "correctness"}, "is for task: classification"),
    ],
)
def test_refusals(project, keys, message):
    rows = [row | {"reply": "[[a]]"} for row in singles(lambda *_: "")]
    project.set(
        task="classification", classes=["a", "b"], answers=project.write("a.csv", answers())
    )
    project.set(labels=project.write("l.csv", singles(lambda *_: "a")))
    with pytest.raises(InputError, match=message):
        project.run(judges={"j": project.recorded("j", rows)}, **keys)


def test_init(project):
    names = ["Billing", "Tech support", "other"]
    rows = [
        {"id": n, "human_label": names[n % 3], "judge_label": names[n % 3 * (n > 2)].lower()}
        for n in range(12)
    ]
    proposal = start_and_run(project, project.write("t.csv", rows), ("classes", ""))
    assert {name.lower() for name in proposal.keys["classes"]} == {name.lower() for name in names}
    assert project.table("metrics", metric="accuracy")["value"][0] == pytest.approx(10 / 12)
