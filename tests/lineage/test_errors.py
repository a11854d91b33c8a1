import json

import pytest
from helpers import alphabetical, answers, pairs, read_csv, singles

WORDS = ("incorrect", "correct")


def test_errors_are_the_verdicts_that_differ_from_their_labels(project):
    wrong = {"j": {1, 2, 3}, "k": {3, 4}}
    judges = {}
    for name, items in wrong.items():
        rows = singles(lambda i, _, items=items: WORDS[i % 2 != (i in items)] * (i < 11), 12, "a")
        judges[name] = project.recorded(name, [row | {"reply": "=Why\x1b[2J"} for row in rows])
    project.run_jobs(
        task="correctness",
        answers=project.write("a.csv", answers(12, "a")),
        labels=project.write("l.csv", singles(lambda i, _: WORDS[i % 2], 12, "a")),
        judges=judges,
    )
    project.cli("errors", "study.yaml", "--csv", "errors.csv")
    rows = read_csv(project.folder / "errors.csv")
    assert [(row["judge"], int(row["item"][1:])) for row in rows] == [
        (name, item) for name, items in wrong.items() for item in sorted(items)
    ]
    expected = {"system": "a", "label": "correct", "verdict": "incorrect", "answer": "a says 1"}
    assert rows[0].items() >= expected.items() and rows[0]["reply"].startswith("'=Why")
    assert {row["item"] for row in rows if row["disputed"] == "yes"} == {"q003"}
    shown = project.cli("errors", "study.yaml", "--judge", "k").stdout
    assert "Question 4?" in shown and "Question 1?" not in shown and "\x1b" not in shown
    assert shown.endswith("check them.\n  q003, a: the label is correct\n")
    assert "Did you mean" in project.cli("errors", "study.yaml", "--judge", "K", status=2).stderr

    project.run_jobs(unparsed="wrong")
    *_, last = json.loads(project.cli("errors", "study.yaml", "--json").stdout)
    assert (last["item"], last["verdict"], last["status"]) == ("q011", None, "unparsed")


def test_a_pairs_label_is_turned_to_the_order_shown(project):
    judges = {"j": project.recorded("j", pairs(lambda *_: "first", 1))}
    project.run_jobs(task="pairwise", answers=project.write("a.csv", answers(1)), judges=judges)
    assert "no labels" in project.cli("errors", "study.yaml", status=2).stderr
    project.run_jobs(labels=project.write("l.csv", pairs(alphabetical, 1, ordered=False)))
    (row,) = json.loads(project.cli("errors", "study.yaml", "--json").stdout)
    assert [row[key] for key in ("first", "second", "label", "verdict", "first_answer")] == [
        *("b", "a", "second", "first", "b says 0")
    ]


@pytest.mark.parametrize("step", [1, 0.37], ids=["whole", "continuous"])
def test_the_farthest_rating_comes_first(project, step):
    project.run_jobs(
        task="rating",
        scale=[1, 5],
        answers=project.write("a.csv", answers(4, "a")),
        labels=project.write("l.csv", singles(lambda *_: 1, 4, "a")),
        judges={"j": project.recorded("j", singles(lambda i, _: 1 + step * i, 4, "a"))},
    )
    found = json.loads(project.cli("errors", "study.yaml", "--json").stdout)
    assert [row["item"] for row in found] == ["q003", "q002", "q001"]
