"""Skipping a metric removes its cells, and makes no judge look better."""

import json
import math

import pytest
from helpers import alphabetical, answers, column, of_traces, pairs, said, singles, traces

from judgeaudit.metrics.definitions import metrics_of
from judgeaudit.report.answer import answer_of
from judgeaudit.report.cards import cards_of
from judgeaudit.report.cautions import caution
from judgeaudit.results.folder import Results

ITEMS = 30
TASKS = {
    "correctness": ({}, ["incorrect", "correct"]),
    "rating": ({"scale": [1, 5]}, ["1", "3", "5"]),
    "classification": ({"classes": ["x", "y", "z"]}, ["x", "y", "z"]),
}


def with_idle_judges(project, task):
    """By the leading measure, `fair` is behind a judge that seldom decides, or never does."""
    if task == "pairwise":
        rows, true, idle, keys = pairs, alphabetical, "tie", {}
    else:
        (keys, words), rows = TASKS[task], singles
        true, idle = (lambda i, s: words[min(i % 7, len(words) - 1)]), words[-1]
        keys = keys | {"labels": project.write("l.csv", singles(true, ITEMS))}
    slip = "first" if task == "pairwise" else words[0]
    judges = {
        "idle": lambda *trial: idle,
        "mute": lambda i, *shown: "" if i % 3 else true(i, *shown),
        "fair": lambda i, *shown: true(i, *shown) if i % 2 else slip,
    }
    recorded = {name: project.recorded(name, rows(says, ITEMS)) for name, says in judges.items()}
    project.set(task=task, answers=project.write("a.csv", answers(ITEMS)), judges=recorded, **keys)


@pytest.mark.parametrize("task", ["pairwise", *TASKS])
def test_the_same_judge_is_chosen_and_the_same_are_flagged(project, task):
    with_idle_judges(project, task)
    (whole,) = project.leaderboard().views()
    trust, flags = answer_of(whole.results).trust, [caution(whole, j) for j in whole.judges]
    assert "The best is fair" in said(trust) and flags[0]
    metrics = metrics_of(project.study).values()
    skipped = [m.name for m in metrics if m.is_safeguard and m.name != whole.agreement]

    (view,) = project.leaderboard(skip_metrics=skipped).views()
    assert not {cell["metric"] for cell in view.results.cells.values()} & set(skipped)
    assert said(answer_of(view.results).trust) == said(trust)
    assert [caution(view, judge) for judge in view.judges] == flags
    for name, kept in view.results.manifest["skipped_safeguards"].items():
        cell = whole.results.cells[name]
        assert kept == {
            "value": None if math.isnan(cell["value"]) else cell["value"],
            "n": cell["n"],
        }


@pytest.mark.parametrize("task", ["pairwise", "rating"])
def test_what_is_skipped_is_not_taken_for_missing_data(project, task):
    with_idle_judges(project, task)
    results = project.leaderboard(skip_metrics=list(metrics_of(project.study)))
    steps = (step for card in cards_of(results) for step in card.next_steps)
    text = said([*answer_of(results).unknown, *steps])
    assert "both orders" not in text
    assert ("no labels" in text) == (task == "pairwise")


def test_the_answer_says_which_checks_were_skipped(project):
    with_idle_judges(project, "correctness")
    answer = answer_of(project.leaderboard(skip_metrics=["false_fail_rate", "macro_f1"]))
    assert "The study skips false_fail_rate, so a fault there may not show." in said(answer.unknown)


def test_a_cascades_rule_keeps_its_members_threshold(project):
    scored = column("points", scale=[0, 10], pass_at=5)
    cascade = {"kind": "cascade", "members": ["s"], "target_accuracy": 0.6}
    of_traces(project, traces(400), s=scored, c=cascade)
    results = project.leaderboard(holdout={"share": 0.3}, skip_metrics=["threshold"])
    (step,) = json.loads((results.folder / "cascades" / "c.json").read_text())["steps"]
    assert step["pass_at"] == 5


def test_results_that_lack_a_later_trait_get_it(project):
    with_idle_judges(project, "correctness")
    path = project.leaderboard().folder / "manifest.json"
    manifest = json.loads(path.read_text())
    del manifest["skipped_safeguards"]
    for about in manifest["metrics"].values():
        del about["trivial_baseline"]
    path.write_text(json.dumps(manifest))
    assert "where always giving the commonest" in said(answer_of(Results(path.parent)).trust)
