"""The answer says why a thing is not measured, and a card does not ask for what was done."""

import pytest
from helpers import alphabetical, answers, pairs, said, singles

from judgeaudit.report.answer import answer_of
from judgeaudit.report.cards import cards_of

WORDS = ("incorrect", "correct")
ITEMS = 60


def rows(says, **columns):
    return [row | columns for row in singles(lambda i, _: says(i), ITEMS, "a")]


def right(item):
    return WORDS[item % 3 > 0]


def mute(item):
    return ""


def told(project, labels, task="correctness", **verdicts):
    """The answer, and the first judge's next steps."""
    systems = "ab" if task == "pairwise" else "a"
    results = project.leaderboard(
        task=task,
        answers=project.write("a.csv", answers(ITEMS, systems)),
        labels=labels and project.write("l.csv", labels),
        judges={name: project.recorded(name, given) for name, given in verdicts.items()},
    )
    return answer_of(results), said(cards_of(results)[0].next_steps)


SPLIT = [*rows(lambda _: "correct", rater="x"), *rows(lambda _: "incorrect", rater="y")]


@pytest.mark.parametrize(
    ("labels", "verdicts", "cause", "step"),
    [
        (None, rows(right), "There are no labels,", "Label about 100"),
        (rows(right)[:30], rows(right)[30:], "No verdict has a label,", "Label about 100"),
        (rows(right), rows(mute), "No labelled trial has a verdict,", "another parser"),
        (SPLIT, rows(right), "The raters have no majority", "Add a rater"),
        (SPLIT, rows(lambda i: "correct" * (i % 2)), "a verdict and a majority", "another parser"),
    ],
)
def test_the_cause_of_having_no_accuracy_is_named(project, labels, verdicts, cause, step):
    answer, steps = told(project, labels, j=verdicts)
    assert cause in said(answer.unknown) and step in steps
    assert ("Label about 100" in steps) == (step == "Label about 100")


@pytest.mark.parametrize(("errs_in_ten", "is_a_fault"), [(0, False), (1, False), (8, True)])
def test_a_judge_is_not_blamed_for_labels_that_are_all_the_same(project, errs_in_ten, is_a_fault):
    verdicts = rows(lambda i: WORDS[i % 10 < errs_in_ten])
    answer, steps = told(project, rows(lambda _: "incorrect"), j=verdicts)
    assert "not shown to be trustworthy" in said(answer.trust)
    assert "Every label is the same" in said(answer.unknown) and "another label" in steps
    assert ("j's accuracy is" in said(answer.faults)) == is_a_fault
    assert ("try another prompt" in steps) == is_a_fault


@pytest.mark.parametrize("was_asked", [True, False])
def test_an_order_that_gave_no_verdict_is_not_asked_for_again(project, was_asked):
    verdicts = pairs(lambda i, a, b: "first" * (a < b), ITEMS, ordered=was_asked)
    answer, steps = told(project, pairs(alphabetical, ITEMS), "pairwise", j=verdicts)
    assert "No pair has a verdict in both orders" in said(answer.unknown)
    assert ("judge each pair in both orders" in steps) != was_asked


@pytest.mark.parametrize(("other", "whom"), [(mute, "the judges"), (right, "j")])
def test_a_probe_that_gave_no_verdict_is_not_said_to_be_missing(project, other, whom):
    judges = {
        "j": [*rows(right, probe="baseline"), *rows(mute, probe="noise")],
        "k": [*rows(lambda i: right(i + (i < 9)), probe="baseline"), *rows(other, probe="noise")],
    }
    answer, steps = told(project, rows(right), **judges)
    assert f"The probes gave {whom} no verdicts" in said(answer.unknown)
    assert "no probe" not in said(answer.unknown).lower() and "Add probes" not in steps


def test_judges_with_no_figure_are_named(project):
    judges = {"j": rows(right), "mute": rows(mute), "elsewhere": rows(right)[30:]}
    answer, _ = told(project, rows(right)[:30], **judges)
    names = "mute (many missing verdicts) and elsewhere"
    assert f"The ranking leaves out {names}, for want of an accuracy." in said(answer.unknown)


def test_without_labels_no_judge_is_called_trustworthy(project):
    judges = {"j": pairs(alphabetical, ITEMS), "k": pairs(lambda *_: "first", ITEMS)}
    answer, _ = told(project, None, "pairwise", **judges)
    assert said(answer.trust).startswith("j is the most consistent judge here, with an IPI")


@pytest.mark.parametrize(("labelled", "is_told"), [(6, True), (30, False)])
def test_an_estimate_with_no_interval_is_said_to_have_none(project, labelled, is_told):
    answer, _ = told(project, rows(right)[:labelled], j=rows(lambda i: right(i + (i % 9 == 0))))
    assert "true score" in said(answer.deciding)
    assert ("has no interval" in said(answer.deciding)) == is_told


def rated(item):
    return 1 + item % 5


def nearly_constant(item):
    return 5 - (item == 0)


RATING = {"task": "rating", "scale": [1, 5]}
DRAWN = RATING | {"label_sampling": "by_verdict"}
ONE_FIVE = [row for row in rows(rated) if row["verdict"] < 5 or row["item"] == "q004"]


@pytest.mark.parametrize(
    ("labels", "verdicts", "groups", "keys", "cause"),
    [
        (rows(right)[:6], rows(right), ITEMS, {}, "on 6 items, and an interval needs ten"),
        (rows(right), rows(lambda i: right(i) * (i < 9)), ITEMS, {}, "on 9 items, and an interval"),
        (rows(right), rows(right), 9, {}, "on 60 items in under ten groups"),
        (rows(right)[:10], rows(right), 9, {}, "on 10 items in under ten groups"),
        (rows(rated), rows(rated), 9, RATING, "they are in under ten groups"),
        (rows(rated), rows(nearly_constant), ITEMS, RATING, "nearly all its ratings"),
        (rows(nearly_constant), rows(rated), ITEMS, RATING, "or the labels are the same."),
        (ONE_FIVE, rows(rated), ITEMS, DRAWN, "were drawn by has very few"),
    ],
)
def test_the_cause_of_having_no_interval_is_named(project, labels, verdicts, groups, keys, cause):
    results = project.leaderboard(
        **{"task": "correctness", **keys},
        answers=project.write("a.csv", answers(ITEMS, "a", group=lambda i: f"g{i % groups}")),
        labels=project.write("l.csv", labels),
        judges={"j": project.recorded("j", verdicts)},
    )
    answer = answer_of(results)
    assert cause in said(answer.unknown) and "to trust or rank a judge" in said(answer.trust)
    assert ("too few items" in said(answer.trust)) == ("groups" not in said(answer.unknown))
