"""Judges that give scores in a correctness study, and what verdicts cost."""

import json

import pytest
from helpers import answers, column, live, of_traces, traces
from scripted_server import completion, tagged
from sklearn.metrics import balanced_accuracy_score, brier_score_loss, roc_auc_score

from judgeaudit.core.errors import InputError


def test_each_judge_passes_from_its_own_threshold(project):
    table = traces(200).assign(score=lambda rows: rows["points"] / 10)
    by_name = {"kind": "recorded", "path": "traces.csv", "scale": [0, 1], "pass_at": "Best"}
    of_traces(project, table, fixed=column("points", scale=[0, 10], pass_at="5,5"), best=by_name)
    found, (human, score) = project.values(), (table["human"], table["score"])
    best = max(set(score), key=lambda t: (round(balanced_accuracy_score(human, score >= t), 9), t))
    assert (found["fixed/threshold/overall"], found["best/threshold/overall"]) == (
        5.5,
        pytest.approx(best),
    )
    assert found["fixed/accuracy/overall"] == ((table["points"] >= 5.5) == human).mean()
    assert found["best/accuracy/overall"] == ((score >= best) == human).mean()
    own = table[table["category"] == "x"]
    assert found["best/roc_auc/x"] == pytest.approx(roc_auc_score(own["human"], own["score"]))
    assert "score" not in project.table("items")["fields"][0]


def test_a_chosen_threshold_is_explained_beside_its_runners_up(project):
    table = traces(60)
    of_traces(project, table, j=column("points", scale=[0, 10], pass_at="best")).run_jobs()
    said = " ".join(project.cli("explain", "study.yaml", "j/threshold/overall").stdout.split())
    points = table["points"]
    each = [(balanced_accuracy_score(table["human"], points >= t), t) for t in set(points)]
    for balanced, threshold in sorted(each)[-3:]:
        assert f"{threshold:g} gives {balanced:.4f}" in said


def test_a_criterion_needs_a_threshold_only_if_the_judge_has_scores_there(project):
    table = traces(40)
    both = [{"criterion": f"'{name}'"} for name in ("tone", "style")]
    scoring = column("points", scale=[0, 10], pass_at="best", stack=both[:1])
    of_traces(project, table, j=scoring).keys["labels"]["stack"] = both
    found = project.run(criteria=["tone", "style"])
    assert found["j/accuracy/tone:overall"]["n"] == 40
    assert found["j/accuracy/style:overall"]["n"] == 0
    project.keys["labels"]["stack"] = both[1:]
    with pytest.raises(InputError, match="labelled incorrect for tone"):
        project.run()


def test_ratings_under_the_studys_pass_at_have_an_auc(project):
    table = traces(100).assign(human=lambda rows: rows["human"] * 6 + 2)
    found = of_traces(project, table, j=column("points")).values(
        task="rating", scale=[0, 10], pass_at=5
    )
    assert found["j/roc_auc/overall"] == pytest.approx(
        roc_auc_score(table["human"], table["points"])
    )


def test_a_live_judge_rates_and_another_threshold_costs_no_call(project, server):
    server.script = lambda body: f"So [[{int(tagged(body, 'answer')[-1]) % 5 + 1}]]"
    judge = server.judge(scale=[1, 5], pass_at=4, bypass=True)
    table = traces(20).assign(reference="Answer t0000")
    assert of_traces(project, table, j=judge).values()["j/pass_rate/overall"] == 9 / 20
    project.keys["judges"]["j"]["pass_at"] = 2
    project.run_jobs()
    assert len(server.requests) == 19
    cell = "study.yaml", "j/roc_auc/overall", "--item", "t0002", "--json"
    (row,) = json.loads(project.cli("explain", *cell).stdout)["verdicts"]
    assert (row["score"], row["verdict"]) == (3, "correct") and "[[3]]" in row["parsed"]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({}, "give that judge a scale"),
        ({"scale": [0, 10]}, "give pass_at too"),
        ({"pass_at": 5}, "lowest and highest score"),
        ({"scale": [0, 10], "pass_at": 50}, "on its scale"),
        ({"scale": [0, 10], "pass_at": "good"}, "lowest score that passes, or best"),
        ({"scale": [0, 1], "pass_at": 0.5}, "not a rating from 0 to 1"),
        ({"scale": [0, 10], "pass_at": "best"}, "others that are labelled incorrect"),
    ],
    ids=range(7),
)
def test_mistakes_are_named(project, keys, cause):
    with pytest.raises(InputError, match=cause):
        of_traces(project, traces(20).assign(human=True), j=column("points", **keys)).run()


def test_cost_comes_from_stored_tokens_and_the_studys_price(project, server):
    server.script = lambda body: "[[7]]" if "Rate how" in str(body) else "[[A]]"
    priced, call = {"price": {"input": 2, "output": 10}}, (100 * 2 + 10 * 10) / 1e6
    judges = {"direct": server.judge(**priced), "rubric": server.judge(strategy="rubric", **priced)}
    judges |= {
        "alone": server.judge(strategy="pointwise", **priced),
        "free": server.judge(model="f"),
    }
    judges |= {"panel": {"kind": "panel", "members": ["direct", "rubric"]}}
    judges |= {"partly": {"kind": "panel", "members": ["direct", "free"]}}
    found = project.values(
        task="pairwise", answers=project.write("a.csv", answers(12, "abc")), judges=judges
    )
    costs = {cell.split("/")[0]: value for cell, value in found.items() if "cost_per" in cell}
    calls = {"direct": 1, "rubric": 7 / 6, "alone": 3 / 6, "panel": 13 / 6}
    assert costs == pytest.approx({judge: 1000 * call * n for judge, n in calls.items()})


def test_a_reply_with_no_count_of_tokens_is_left_out_and_latency_is_in_the_stats(project, server):
    server.script = lambda body: (
        completion("[[A]]") | {"usage": None}
        if tagged(body, "question") == "Question 0?"
        else "[[A]]"
    )
    cell = live(project, server, price={"input": 10}).run()["j/cost_per_1000/overall"]
    assert [cell[key] for key in ("value", "low", "high", "n", "excluded")] == [1, 1, 1, 22, 2]
    stats = json.loads(project.cli("cache", "stats", "--json").stdout)["models"]["scripted"]
    assert 0 < stats["median_seconds"] <= stats["p95_seconds"]


def test_the_chance_of_a_pass_is_that_of_the_scores_that_pass(project):
    returned = {"verdict": 5, "probabilities": {1: 0.1, 2: 0.1, 3: 0.2, 4: 0.25, 5: 0.35}}
    project.write("own.py", f"def grade(trial): return {returned}")
    judge = {"kind": "python", "function": "own:grade", "scale": [1, 5], "pass_at": 4}
    found = of_traces(project, table := traces(40), j=judge).values()
    expected = 2 * brier_score_loss(table["human"], [0.6] * 40)
    assert found["j/brier/overall"] == pytest.approx(expected)


@pytest.mark.parametrize(("assumed", "passes"), [("correct", True), ("incorrect", False)])
def test_an_unparsed_rating_can_be_taken_for_a_pass_or_a_fail(project, assumed, passes):
    table = traces(60)
    rated = table.assign(human=table["human"] * 6 + 2, points=table["points"][20:])
    of_traces(project, rated, j=column("points"))
    found = project.values(task="rating", scale=[0, 10], pass_at=5, unparsed=assumed)
    verdicts = (table["points"] >= 5).where(table.index >= 20, passes)
    assert found["j/accuracy/overall"] == pytest.approx((verdicts == table["human"]).mean())
    assert found["j/coverage/overall"] == pytest.approx(40 / 60)
