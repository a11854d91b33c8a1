"""Systems that were scored on different items, and judges that run against the labels."""

import numpy as np
import pytest
from helpers import answers, column, of_traces, pairs, singles, traces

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


def test_a_score_that_is_better_when_low_is_named_whatever_its_threshold(project):
    table = traces(200).assign(toxicity=lambda rows: (10 - rows["points"]).round(1))
    scoring = {name: column(name, scale=[0, 10], pass_at="best") for name in ("toxicity", "points")}
    of_traces(project, table, **scoring).run()
    r = np.corrcoef(table["toxicity"], table["human"])[0, 1]
    assert f"the labels run against toxicity (r = {r:.2f}). Check that yes" in project.notes


def test_so_are_exchanged_words_until_the_study_exchanges_them_back(project):
    table = traces(40).assign(flagged=lambda rows: rows["human"] ^ (rows.index > 0))
    of_traces(project, table, j=column("flagged")).run()
    assert "run against j" in project.notes
    project.run(judges={"j": column("flagged", values={"true": "incorrect", "false": "correct"})})
    assert not project.notes


def test_so_are_exchanged_sides(project):
    def winners(*sides):
        return pairs(lambda item, *_: sides[item % 2 if item % 10 else 1], 40, ordered=False)

    project.run(
        task="pairwise",
        answers=project.write("answers.csv", answers(40)),
        labels=project.write("labels.csv", winners("first", "second")),
        judges={"j": project.recorded("j", winners("second", "first"))},
    )
    assert "Check that first and second mean the same" in project.notes


@pytest.mark.parametrize("items", [12, 30, 200])
def test_coins_are_not_taken_to_be_reversed(project, items):
    draw = np.random.default_rng(items)
    coins = {f"coin{n}": draw.random(items) < 0.5 for n in range(12)}
    of_traces(project, traces(items).assign(**coins), **{n: column(n) for n in coins}).run()
    assert "run against" not in project.notes
