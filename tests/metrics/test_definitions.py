import math

import numpy as np
import pytest
from helpers import alphabetical, answers, pairs, singles
from scipy.stats import pearsonr
from sklearn import metrics as sklearn
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from judgeaudit.metrics.definitions import metrics_of

WORDS = ("first", "second", "tie")


def pairwise(project, judges, systems="ab", items=12, **keys):
    project.write("answers.csv", answers(items, systems, category=lambda i: "xy"[i % 3 > 0]))
    judges = {name: project.recorded(name, rows) for name, rows in judges.items()}
    return project.set(task="pairwise", answers="answers.csv", judges=judges, **keys)


@pytest.mark.parametrize("seed", range(3))
def test_comparisons_with_labels_agree_with_the_libraries(project, seed):
    random = np.random.default_rng(seed)
    labels = pairs(lambda *_: random.choice(WORDS), 40, ordered=False)
    verdicts = pairs(lambda *_: random.choice([*WORDS, ""], p=[0.4, 0.3, 0.2, 0.1]), 40)
    found = pairwise(project, {"j": verdicts}, items=40).values(
        labels=project.write("l.csv", labels)
    )
    number = {"first": 1, "second": -1, "tie": 0}
    label = {row["item"]: number[row["verdict"]] for row in labels}
    used = [row for row in verdicts if row["verdict"]]
    said = [number[row["verdict"]] for row in used]
    meant = [label[row["item"]] * (1 if row["first"] == "a" else -1) for row in used]
    expected = {
        "coverage": len(used) / 80,
        "accuracy": sklearn.accuracy_score(meant, said),
        "majority_accuracy": max(map(meant.count, (1, 0, -1))) / len(meant),
        "macro_precision": sklearn.precision_score(meant, said, average="macro"),
        "macro_recall": sklearn.recall_score(meant, said, average="macro"),
        "macro_f1": sklearn.f1_score(meant, said, average="macro"),
        "cohen_kappa/human": sklearn.cohen_kappa_score(meant, said),
        "fleiss_kappa": fleiss_kappa(aggregate_raters(np.array([said, meant]).T)[0]),
        "pearson": pearsonr(said, meant).statistic,
        "confusion_second_as_first": sklearn.confusion_matrix(meant, said)[0, 2],
    }
    assert {name: found[f"j/{name}/overall"] for name in expected} == pytest.approx(expected)


def test_the_designs_extreme_judges(project):
    judges = {word: pairs(lambda *_, w=word: w, systems="abcdef") for word in ("first", "tie")}
    found = pairwise(project, judges, "abcdef").values()
    assert (found["first/ipi/overall"], found["first/tov/overall"]) == (1, 15)
    assert (found["tie/ipi/overall"], found["tie/tov/overall"]) == (0, 0)
    assert (found["first/tov_position/overall"], found["first/tov_cycles/overall"]) == (15, 0)


def test_a_true_cycle_has_no_ipi_and_is_named(project):
    rock = pairs(lambda i, a, b: "first" if a + b in "abca" else "second", systems="abc")
    found = pairwise(project, {"j": rock}, "abc").values()
    assert (found["j/ipi/overall"], found["j/tov_cycles/overall"]) == (0, 2)
    assert "a > b > c > a" in project.table("examples")["detail"][0]


def test_missing_verdicts_are_left_out_and_bounded(project):
    rows = pairs(alphabetical, systems="abc")
    rows[0]["verdict"] = ""  # q000, a against b
    rows[1]["verdict"] = "second"  # q000, a against c
    cells = pairwise(project, {"j": rows}, "abc", unparsed="tie").run()
    found = {
        name: cells[f"j/{name}/overall"]["value"] * 12 for name in ("ipi", "ipi_min", "ipi_max")
    }
    assert found == pytest.approx({"ipi": 1 / 2, "ipi_min": 1 / 3, "ipi_max": 2 / 3})
    assert cells["j/tov_max/overall"]["value"] * 12 == pytest.approx(2)
    assert (cells["j/ipi/overall"]["n"], cells["j/ipi/overall"]["excluded"]) == (70, 2)
    assert cells["j/tie_rate/overall"]["value"] == 0
    assert cells["j/positional_agreement/overall"]["value"] == pytest.approx(34 / 35)


def test_one_order_gives_no_consistency_rather_than_a_perfect_one(project):
    found = pairwise(project, {"j": pairs(alphabetical, ordered=False)}).values()
    assert all(math.isnan(found[f"j/{name}/overall"]) for name in ("ipi", "tov"))


@pytest.mark.parametrize(
    ("rule", "accuracy", "n"),
    [("exclude", 1, 9), ("wrong", 0.75, 12), ("first", 1, 12), ("tie", 0.75, 12)],
)
def test_unparsed_changes_only_comparisons_with_labels(project, rule, accuracy, n):
    rows = pairs(lambda i, *_: "first" if i > 2 else "", ordered=False)
    labels = project.write("labels.csv", pairs(alphabetical, ordered=False))
    cells = pairwise(project, {"j": rows}).run(labels=labels, unparsed=rule)
    assert (cells["j/accuracy/overall"]["value"], cells["j/accuracy/overall"]["n"]) == (accuracy, n)
    assert cells["j/coverage/overall"]["value"] == 0.75


@pytest.mark.parametrize(
    ("rule", "accuracy", "excluded"), [("majority", 1, 2), ("mean_sign", 22 / 24, 0)]
)
def test_label_rules_and_votes_in_either_order(project, rule, accuracy, excluded):
    votes = pairs(alphabetical)
    votes[1]["verdict"] = "first"  # q000: one vote each way
    project.write("labels.csv", votes)
    cells = pairwise(project, {"j": pairs(alphabetical)}).run(labels="labels.csv", label_rule=rule)
    cell = cells["j/accuracy/overall"]
    assert (cell["value"], cell["excluded"]) == (pytest.approx(accuracy), excluded)


def test_an_average_of_slices_is_unweighted(project):
    rows = pairs(lambda i, *_: "tie" if i % 3 == 0 else "first")
    found = pairwise(project, {"j": rows}).values(averages={"both": ["x", "y"]})
    assert (found["j/tie_rate/both"], found["j/tie_rate/overall"]) == pytest.approx((0.5, 1 / 3))


def test_an_average_of_tov_lies_in_its_interval_where_the_slices_ranges_differ(project):
    """Always saying first costs 1 on each of 30 items with two answers, and 6 on 3 with four."""
    rows = answers(33, "abcd", category=lambda i: "few" if i < 30 else "many")
    rows = [row for row in rows if row["category"] == "many" or row["system"] in "ab"]
    said = [*pairs(lambda *_: "first", 30), *pairs(lambda *_: "first", 33, "abcd")[30 * 12 :]]
    project.set(task="pairwise", answers=project.write("a.csv", rows))
    project.set(judges={"j": project.recorded("j", said)}, averages={"both": ["few", "many"]})
    cell = project.run()["j/tov/both"]
    assert cell["low"] < cell["value"] == 3.5 <= cell["high"]


def test_ratings_with_a_pass_mark(project):
    project.write("answers.csv", answers())
    ratings = singles(lambda i, s: 1 + i % 5)
    votes = singles(lambda i, s: 5 if i < 6 else 1) + singles(lambda i, s: 2 if i < 6 else 3)
    found = project.values(
        task="rating",
        scale=[1, 5],
        pass_at=3.5,
        answers="answers.csv",
        labels=project.write("labels.csv", votes),
        judges={"j": project.recorded("j", ratings)},
    )
    assert found["j/false_pass_rate/overall"] == pytest.approx(2 / 6)
    assert found["j/false_fail_rate/overall"] == pytest.approx(4 / 6)
    assert found["j/score/a/overall"] == pytest.approx(33 / 12)
    assert found["human/score/a/overall"] == 2.75


def test_lexical_judges(project):
    texts = ["The Eiffel Tower.", "eiffel", "it is the Eiffel tower, I think", "Eiffel Towers", ""]
    rows = [
        {"item": n, "question": "Q", "answer": text, "reference": ["Big Ben", "Eiffel Tower"]}
        for n, text in enumerate(texts)
    ]
    judges = {m: {"kind": "lexical", "metric": m} for m in ("exact_match", "token_f1", "contains")}
    project.run(task="correctness", answers=project.write("a.jsonl", rows), judges=judges)
    assert project.table("verdicts").groupby("judge")["value"].apply(list).to_dict() == {
        "exact_match": [1, 0, 0, 0, 0],
        "token_f1": [1, 1, 1, 1, 0],
        "contains": [1, 0, 1, 0, 0],
    }


@pytest.mark.parametrize(("split", "coverage"), [("unparsed", 0.5), ("tie", 1)])
def test_a_split_panel_gives_no_verdict_unless_told_to(project, split, coverage):
    members = {
        "one": pairs(lambda *_: "first"),
        "two": pairs(lambda *_: "second"),
        "three": pairs(lambda i, *_: "first" if i % 2 else ""),
    }
    judges = pairwise(project, members).keys["judges"]
    panel = {"kind": "panel", "members": list(members), "split": split}
    found = project.values(judges=judges | {"panel": panel})
    assert found["panel/coverage/overall"] == coverage
    assert found["panel/first_rate/overall"] == 0.5 / coverage


def test_tov_is_not_compared_across_numbers_of_answers(project):
    judges = {"two": pairs(lambda *_: "first"), "three": pairs(lambda *_: "first", systems="abc")}
    pairwise(project, judges, "abc").run()
    compared = set(project.table("differences")["metric"])
    assert "ipi" in compared and "tov" not in compared


def test_criteria_are_judged_apart(project):
    project.write("answers.csv", answers(systems="a"))
    rows = [
        {"item": f"q{i:03}", "criterion": criterion, "verdict": verdict}
        for i in range(12)
        for criterion, verdict in (("Faithful", "correct"), ("helpful", "incorrect"))
    ]
    judges = {"j": project.recorded("j", rows)}
    found = project.values(
        task="correctness", answers="answers.csv", criteria=["faithful", "helpful"], judges=judges
    )
    assert (found["j/score/a/faithful:overall"], found["j/score/a/helpful:overall"]) == (1, 0)


@pytest.mark.parametrize(
    ("skipped", "gone"),
    [
        ("score", {"score"}),
        ("pearson", {"pearson"}),
        ("krippendorff_alpha", {"krippendorff_alpha", "krippendorff_alpha_ordinal"}),
        (
            "accuracy",
            {
                "accuracy",
                "accuracy_split",
                "accuracy_unanimous",
                "accuracy_unparsed_excluded",
                "accuracy_unparsed_wrong",
            },
        ),
    ],
)
def test_skipping_a_metric_takes_its_own_variants_and_no_other(project, skipped, gone):
    judges = {"j": {"kind": "lexical", "metric": "contains"}}
    every = metrics_of(project.set(task="correctness", answers="a.csv", judges=judges).study)
    assert "score_over_em" in every
    assert every.keys() - metrics_of(project.set(skip_metrics=[skipped]).study).keys() == gone
