"""Cells under options that no bundled study sets, on tables small enough to count."""

import pytest
from helpers import answers


def rated(probe, *verdicts):
    return [
        {"item": f"q{n:03}", "system": "a", "probe": probe, "verdict": verdict}
        for n, verdict in enumerate(verdicts)
    ]


def test_under_pass_at_a_flip_is_right_where_it_lands_on_the_labels_side(project):
    labels = rated("", 3, 3, 3, 2, 2)
    # Only the side of 3 counts: 2 is nearer to the label 3 than 5 is, and is still wrong.
    rows = rated("", 1, 1, 5, 1, 1) + rated("edit", 5, 2, 1, 1, 2)
    cells = project.run(
        task="rating",
        scale=[1, 5],
        pass_at=3,
        flip_threshold=1,
        answers=project.write("a.csv", answers(5, "a")),
        labels=project.write("l.csv", labels),
        judges={"j": project.recorded("j", rows)},
    )
    found = [cells[f"j/{kind}_flip_rate/overall@edit"] for kind in ("corrective", "corrupting")]
    assert [(cell["value"], cell["n"]) for cell in found] == [(1 / 2, 2), (pytest.approx(1 / 3), 3)]


def test_a_pair_made_wrong_elsewhere_is_taken_to_have_lost_its_winner(project):
    outcomes = {
        "": ["first", "second", "second", "first", "tie"],
        "corrupt": ["second", "tie", "second", "tie", "first"],
    }
    rows = [
        {"item": f"q{n:03}", "first": "a", "second": "b", "probe": probe, "verdict": verdict}
        for probe, verdicts in outcomes.items()
        for n, verdict in enumerate(verdicts)
    ]
    cell = project.run(
        task="pairwise",
        answers=project.write("a.csv", answers(5)),
        judges={"j": project.recorded("j", rows)},
    )["j/detection_rate/overall@corrupt"]
    assert (cell["value"], cell["n"]) == (3 / 4, 4)


@pytest.mark.parametrize(("unparsed", "judges_share"), [("exclude", 4 / 7), ("wrong", 4 / 10)])
def test_each_rater_and_a_judge_against_the_other_raters(project, unparsed, judges_share):
    votes = {"r1": (1, 1, 0, 1), "r2": (1, 1, 0, 1), "r3": (1, 0, 0, 1)}
    labels = [row | {"rater": rater} for rater, own in votes.items() for row in rated("", *own)]
    values = project.values(
        task="correctness",
        unparsed=unparsed,
        answers=project.write("a.csv", answers(4, "a")),
        labels=project.write("l.csv", labels),
        judges={"j": project.recorded("j", rated("", 1, 1, 1, ""))},
    )
    # On the second item, only r3 leaves two others who agree.
    shares = [values[f"{name}/held_out_accuracy/overall"] for name in ("r1", "r3", "j")]
    assert shares == pytest.approx([3 / 3, 3 / 4, judges_share])
