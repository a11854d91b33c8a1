"""The conventions of papers that any study can take up."""

import math

import pytest
from helpers import answers, pairs, singles

from judgeaudit.core.errors import InputError
from judgeaudit.stages.compare import matches


@pytest.mark.parametrize(("equal", "value"), [(None, 0), ("second", -1)])
def test_a_verdict_from_two_scores(project, equal, value):
    scores = [("2", "-1,5"), ("9", "10"), ("0", "0.0"), ("", "1"), ("NaN", "1")]
    rows = [
        {"item": f"q{n:03}", "first": "a", "second": "b", "first_score": x, "second_score": y}
        for n, (x, y) in enumerate(scores)
    ]
    judges = {"j": project.recorded("j", rows, equal_scores=equal)}
    project.run(task="pairwise", answers=project.write("a.csv", answers(5)), judges=judges)
    verdicts = project.table("verdicts")
    assert verdicts["value"].tolist()[:3] == [1, -1, value]
    assert verdicts["status"].tolist()[3:] == ["unparsed"] * 2
    project.write("j.csv", [rows[0] | {"first_score": "high"}])
    with pytest.raises(InputError, match=r"row 2.*'high' is not a number"):
        project.run()


@pytest.mark.parametrize(("unparsed", "expected"), [("exclude", 3 / 6), ("wrong", 3 / 7)])
def test_the_net_verdict_of_both_orders(project, unparsed, expected):
    orders = ["first second", "first tie", " second", "first first", "tie tie", "second ", " "]
    rows = pairs(lambda i, a, b: orders[i].split(" ")[a > b], 7)
    found = project.values(
        task="pairwise",
        answers=project.write("a.csv", answers(7)),
        labels=project.write("l.csv", pairs(lambda *_: "first", 7, ordered=False)),
        judges={"j": project.recorded("j", rows)},
        unparsed=unparsed,
    )
    assert found["j/accuracy_net/overall"] == pytest.approx(expected)


def test_slices_gather_values(project):
    given = answers(8, category=lambda i: ["MMLU-law", "mmlu-art", "math[1]", "code"][i % 4])
    project.set(task="correctness", answers=project.write("a.csv", given))
    project.set(labels=project.write("l.csv", singles(lambda i, _: i % 4 == 0, 8)))
    found = project.values(slices={"knowledge": "mmlu-*", "sums": ["math[1]"]})
    assert set(project.table("metrics")["slice"]) == {"overall", "knowledge", "sums", "code"}
    assert found["human/score/a/knowledge"] == 0.5
    with pytest.raises(InputError, match="in both one and other"):
        project.run(slices={"one": "mmlu-*", "other": "*law"})
    with pytest.raises(InputError, match="Did you mean 'code'"):
        project.run(slices={"one": "cods"})


def test_ratings_off_the_scale_are_kept_only_on_request(project):
    rows = singles(lambda i, _: [-1, 0.5][i % 2], systems="a")
    rows[1] |= {"verdict": "", "reply": "[[0]]"}
    project.set(task="rating", scale=[1, 5], answers=project.write("a.csv", answers(12, "a")))
    with pytest.raises(InputError, match="off_scale: keep"):
        project.run(judges={"j": project.recorded("j", rows)})
    cell = project.run(off_scale="keep")["j/score/a/overall"]
    assert cell["low"] < cell["value"] == pytest.approx(-3.5 / 12) and cell["value"] < cell["high"]
    assert "Kept 12 ratings" in project.notes


def test_a_win_rate_from_probabilities(project):
    chances = [0.9, 0.6, 0.2, ""]
    rows = pairs(lambda i, *_: "first" if i != 2 else "second", 4, ordered=False)
    rows = [row | {"probability": chance} for row, chance in zip(rows, chances, strict=True)]
    judges = {"j": project.recorded("j", rows, probability_of="first", order_unknown=True)}
    project.set(task="pairwise", answers=project.write("a.csv", answers(4)), judges=judges)
    found = project.run()
    assert found["j/expected_win_rate/b/overall"]["value"] == pytest.approx(1.3 / 3)
    assert found["j/expected_win_rate/b/overall"]["excluded"] == 1
    assert "j/wins/a/overall" not in found and "j/first_rate/overall" not in found
    assert project.values(metrics=["wins"])["j/wins/a/overall"] == 3
    with pytest.raises(InputError, match="Did you mean 'wins'"):
        project.run(metrics=["win"])


def test_no_more_than_ten_digits_are_compared():
    assert matches(repr(math.pi), 3.141592654) and not matches(repr(math.pi), 3.141592653)
