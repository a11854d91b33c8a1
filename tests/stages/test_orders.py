"""Files whose verdict on a pair may mean a system, or a place."""

import re

import numpy as np
import pytest
import yaml
from helpers import ROOT, answers, pairs

ITEMS, BY_NAME, UNDONE = 120, "is read as the name of the system", "may have undone the swap"


def better(item):
    return item % 2


def chosen(item, order):
    """Right but for one trial in ten."""
    return better(item) ^ (item % 10 == order)


def run(project, systems, rows, **keys):
    votes = pairs(lambda item, *_: ("first", "second")[better(item)], ITEMS, systems, False)
    return project.values(
        task="pairwise",
        answers=project.write("answers.csv", answers(ITEMS, systems)),
        labels=project.write("labels.csv", votes),
        judges={"j": project.recorded("j", rows, **keys)},
    )["j/accuracy/overall"]


def in_both_orders(systems, word):
    """`word` gets the winner's number among the systems, and its place."""

    def verdict(item, first, _):
        order = systems.index(first)
        return word(chosen(item, order), chosen(item, order) ^ order)

    return pairs(verdict, ITEMS, systems)


@pytest.mark.parametrize("means_place", [True, False])
@pytest.mark.parametrize("systems", ["AB", "12", "01", ("model_a", "model_b")], ids=str)
def test_either_remedy_settles_systems_that_are_named_like_places(project, systems, means_place):
    rows = in_both_orders(systems, lambda winner, place: systems[place if means_place else winner])
    assert run(project, systems, rows) == pytest.approx(0.5 if means_place else 0.9)
    as_place, as_name = map(yaml.safe_load, re.findall(r"add values: ({.*?})", project.notes))
    values = as_place if means_place else as_name
    assert run(project, systems, rows, values=values) == pytest.approx(0.9)
    assert not project.notes


def test_labels_get_that_warning_too(project):
    rows = in_both_orders("AB", lambda winner, _: "AB"[winner])
    given = project.write("answers.csv", answers(ITEMS, "AB"))
    project.run(task="pairwise", answers=given, labels=project.write("labels.csv", rows[1::2]))
    assert f"in labels.csv, a verdict such as 'A' {BY_NAME}" in project.notes


@pytest.mark.parametrize(("systems", "ordered"), [("AB", False), ("ABC", True), ("xy", True)])
def test_names_that_cannot_be_misread_get_no_warning(project, systems, ordered):
    rows = pairs(lambda item, *pair: sorted(pair)[item % 2], 12, systems, ordered)
    given = project.write("answers.csv", answers(12, systems))
    project.run(task="pairwise", answers=given, judges={"j": project.recorded("j", rows)})
    assert not project.notes


def test_a_swap_that_was_undone_is_named_until_the_letters_are_systems(project):
    rows = in_both_orders("xy", lambda winner, _: "AB"[winner])
    assert run(project, "xy", rows, values={"A": "first", "B": "second"}) == pytest.approx(0.5)
    # The orders truly differ on a fifth of the items, and 2 × 0.2 − 1 is −0.6.
    assert "opposite winners for j (r = -0.60)" in project.notes
    assert run(project, "xy", rows, values={"A": "x", "B": "y"}) == pytest.approx(0.9)
    assert not project.notes


def test_the_manuals_mapping_for_it_gives_the_true_accuracy(project):
    section = (ROOT / "docs" / "mapping.md").read_text().partition("### Verdicts in both")[2]
    keys = yaml.safe_load(section.split("```")[1].removeprefix("yaml"))
    rows = [
        {"item": f"q{item:03}", "model_a": "x", "model_b": "y"}
        | {f"game_{order + 1}": "AB"[chosen(item, order)] for order in (0, 1)}
        for item in range(ITEMS)
    ]
    assert run(project, "xy", rows, **keys) == pytest.approx(0.9)


@pytest.mark.parametrize("first_rate", [0.5, 0.8, 0.97, 1])
def test_a_judge_that_guesses_or_favours_a_place_is_not_taken_for_that(project, first_rate):
    draw = np.random.default_rng(0)
    run(
        project,
        "xy",
        pairs(lambda *_: "first" if draw.random() < first_rate else "second", ITEMS, "xy"),
    )
    assert UNDONE not in project.notes
