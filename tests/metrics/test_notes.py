"""Systems that were scored on different items."""

import numpy as np
import pytest
from helpers import answers, singles

ITEMS, SYSTEMS, WARNING = 160, "abc", "are from different items"


def scored(project, a_has, lacking="row", as_labels=False, **keys):
    """The later half of the items are hard, and a is the worst system on every one of them."""
    draw = np.random.default_rng(0).random((ITEMS, len(SYSTEMS)))

    def verdict(item, system):
        if system == "a" and not a_has(item):
            return ""
        rate = (0.75 if item < ITEMS / 2 else 0.15) + 0.1 * SYSTEMS.index(system)
        return "correct" if draw[item, SYSTEMS.index(system)] < rate else "incorrect"

    rows = [row for row in singles(verdict, ITEMS, SYSTEMS) if row["verdict"] or lacking != "row"]
    source = project.recorded("j", rows)
    keys |= {"labels": source["path"]} if as_labels else {"judges": {"j": source}}
    given = project.write("answers.csv", answers(ITEMS, SYSTEMS))
    return project.values(task="correctness", answers=given, **keys)


@pytest.mark.parametrize(("lacking", "judge"), [("row", "j"), ("verdict", "j"), ("row", "human")])
def test_a_weak_system_that_leads_by_its_easy_items_is_named(project, lacking, judge):
    values = scored(project, lambda item: item < 80, lacking, as_labels=judge == "human")
    assert values[f"{judge}/score/a/overall"] > values[f"{judge}/score/c/overall"]
    assert f"See a (80 of 160 items under {judge}, easier than the rest)." in project.notes


def test_so_is_one_that_had_the_hard_items_unless_it_is_not_shown(project):
    scored(project, lambda item: item >= 60)
    assert "See a (100 of 160 items under j, harder than the rest)." in project.notes
    scored(project, lambda item: item >= 60, systems=["b", "c"])
    assert WARNING not in project.notes


@pytest.mark.parametrize("share", [0.1, 0.5, 0.85, 1])
def test_items_that_are_missing_at_random_get_no_warning(project, share):
    has = np.random.default_rng(1).random(ITEMS) < share
    scored(project, has.__getitem__)
    assert WARNING not in project.notes
