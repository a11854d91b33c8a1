import json

import pytest
from helpers import alphabetical, answers, column, of_traces, pairs, singles, traces

from judgeaudit.core.errors import InputError
from judgeaudit.tables.evidence import in_holdout

CASCADE = {"kind": "cascade", "members": ["cheap", "strong"], "target_accuracy": 0.85}


def two_members(project, table, **more):
    cheap = column("cheap", columns={"probability": "sure"}, price={"call": 0.001})
    of_traces(project, table, cheap=cheap, strong=column("strong", price={"call": 0.01}), **more)
    return project.set(holdout={"share": 0.3, "reveal": True})


def test_its_file_gives_its_verdicts_shares_and_cost_and_the_report_tells_them(project):
    table = traces(1200)
    table["strong"] = table["strong"].where(table.index % 10 > 0)
    two_members(project, table, c=CASCADE, s=column("points", scale=[0, 10], pass_at="best"))
    project.run_jobs(
        draw=True, unparsed="wrong", gate={"accuracy": {"min": 0.7}, "min_coverage": 0.8}
    )
    folder, found = project.work.results, project.values()
    rule = json.loads((folder / "cascades" / "c.json").read_text())
    assert [step["judge"] for step in rule["steps"]] == ["cheap", "strong"]
    first = table["sure"] >= rule["steps"][0]["min_confidence"]
    expected = table["cheap"].where(first, table["strong"]).astype(float)
    verdicts = project.table("verdicts", judge="c")
    assert verdicts["value"].equals(expected.rename("value"))
    assert set(verdicts["status"][expected.isna()]) == {"abstained"}

    def whole(name):
        cells = (
            project.table("metrics", cell=f"c/{name}/{s}").iloc[0] for s in ("overall", "holdout")
        )
        return sum(cell["value"] * cell["n"] for cell in cells)

    assert whole("cascade_share/cheap") == pytest.approx(first.sum())
    assert whole("cost_per_1000") == pytest.approx(1200 + 10 * (~first).sum())
    assert whole("accuracy") == pytest.approx((expected == table["human"]).sum())
    assert found["c/accuracy/holdout"] > 0.85
    # The answers that it keeps are no sample of a system's.
    assert not [cell for cell in found if cell.startswith("c/score")]
    page = (folder / "report.html").read_text()
    assert (
        "Otherwise ask strong" in page
        and "The cheapest judge that passes the gate is cheap" in page
    )
    assert {"errors.svg", "cost.svg"} <= {path.name for path in (folder / "figures").iterdir()}
    said = project.cli("explain", "study.yaml", "c/cascade_threshold/cheap/overall").stdout
    assert "shown to reach 0.85" in said
    kept = table[first & ~in_holdout(project.study.config, project.table("items"))]
    right = (kept["cheap"] == kept["human"]).sum()
    assert f"risk of 0.025. Of the {len(kept):,} labelled ones that it keeps, {right:,} are" in (
        " ".join(said.split())
    )


@pytest.mark.parametrize(("label", "kept"), [("tie", 300), ("first", 200)])
def test_its_file_says_whether_ties_are_kept_at_the_least_confidence(project, label, kept):
    """Every verdict is equally sure, and a third are ties, which people agree with or do not."""
    said = pairs(lambda i, *_: "first" if i % 3 else "tie", 300, ordered=False)
    labels = pairs(lambda i, *_: "first" if i % 3 else label, 300, ordered=False)
    judge = project.recorded("j", [row | {"probability": 0.9} for row in said])
    results = project.leaderboard(
        task="pairwise",
        answers=project.write("a.csv", answers(300)),
        labels=project.write("l.csv", labels),
        judges={"j": judge, "c": CASCADE | {"members": ["j"]}},
        holdout={"share": 0.3, "reveal": True},
    )
    (step,) = json.loads((results.folder / "cascades" / "c.json").read_text())["steps"]
    assert (step["min_confidence"], step["ties_need_more"]) == (0.9, label != "tie")
    assert (project.stored("verdicts").query("judge == 'c'")["status"] == "ok").sum() == kept


def test_its_members_share_the_risk(project):
    """21 right of 21 show the target at a risk of 5%, and it takes 23 at half of that."""
    assert 0.85**23 < 0.025 < 0.85**21 < 0.05
    table = traces(100).assign(human=True, strong=True, cheap=False)
    of_traces(project, table, strong=column("strong")).run(holdout=0.3)
    outside = project.table("items")["item"]

    def coverage(items, *members):
        judges = {name: column(name) for name in members} | {"c": CASCADE | {"members": members}}
        kept = table[~table["item"].isin(outside[items:])]
        return of_traces(project, kept, **judges).values()["c/coverage/overall"]

    assert coverage(21, "strong") == 1
    assert coverage(21, "cheap", "strong") == 0
    assert coverage(23, "cheap", "strong") == 1


def test_a_member_is_tested_only_on_what_reaches_it(project):
    """The second is right on nine in ten, but only on two in three where the first is unsure."""
    table = traces(1000).assign(human=True)
    is_sure = table.index % 10 > 2
    table = table.assign(sure=0.55 + 0.4 * is_sure, cheap=is_sure, strong=table.index % 10 > 0)
    found = two_members(project, table, c=CASCADE).values()
    assert found["c/accuracy/overall"] == 1
    assert found["c/coverage/overall"] == found["cheap/accuracy/overall"]


def test_a_panels_confidence_is_its_share_of_the_vote(project):
    table = traces(600).assign(human=True, one=True)
    agree = table.index % 3 > 0
    judges = {"a": column("one"), "b": column("two"), "d": column("two")}
    judges |= {"p": {"kind": "panel", "members": [*judges]}, "c": CASCADE | {"members": ["p"]}}
    found = of_traces(project, table.assign(two=agree), **judges).values(holdout=0.3)
    assert found["c/accuracy/overall"] == found["c/cascade_threshold/p/overall"] == 1
    assert found["c/coverage/overall"] == found["p/accuracy/overall"]


def test_the_repeats_that_give_a_confidence_are_paid_for(project):
    rows = singles(lambda *_: "correct", 100, "a")
    repeats = [row | {"repeat": repeat} for row in rows for repeat in range(3)]
    judge = project.recorded("j", repeats, price={"call": 0.001})
    found = project.values(
        task="correctness",
        answers=project.write("a.csv", answers(100, "a")),
        labels=project.write("l.csv", rows),
        judges={"j": judge, "c": CASCADE | {"members": ["j"]}},
        holdout=0.3,
    )
    assert [found[f"{name}/cost_per_1000/overall"] for name in "jc"] == pytest.approx([1, 3])


def test_where_no_threshold_will_do_it_keeps_nothing_and_says_so(project):
    two_members(project, traces(200), c=CASCADE | {"target_accuracy": 0.99}).run_jobs()
    assert project.values()["c/coverage/overall"] == 0
    assert "The cascade c keeps nothing" in (project.work.results / "report.html").read_text()


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"holdout": None}, "needs a holdout"),
        ({"labels": None}, "needs labels"),
        ({"label_sampling": "by_label"}, "only under label_sampling: random"),
        ({"judges": {"c": CASCADE}}, "'cheap' is no judge that it can ask"),
    ],
    ids=range(4),
)
def test_what_it_needs_is_named(project, keys, cause):
    with pytest.raises(InputError, match=cause):
        two_members(project, traces(20), c=CASCADE).run(**keys)


def test_on_real_verdicts_agreeing_with_oneself_is_not_enough(project, mirror):
    """ChatGPT:Swap_CoT is mostly wrong where its two orders agree, and GPT-4 mostly right."""
    cascades = {
        name: {"kind": "cascade", "members": [member], "target_accuracy": 0.7}
        for name, member in (("weak", "ChatGPT:Swap_CoT"), ("good", "GPT-4:Metrics"))
    }
    only = [*cascades, "ChatGPT:Swap_CoT", "GPT-4:Metrics"]
    project.set(
        extends="llmbar", judges=cascades, only=only, holdout={"share": 0.4, "reveal": True}
    )
    project.run_jobs("metrics")
    found = project.stored("metrics").set_index("cell")["value"]
    assert found["weak/coverage/overall"] == 0
    assert found["good/coverage/holdout"] > 0.8 and found["good/accuracy/holdout"] > 0.7


def test_ties_that_are_often_wrong_go_to_a_person(project):
    def said(item, first, second):
        return "tie" if item % 3 == 0 else alphabetical(item, first, second)

    judges = {"j": project.recorded("j", pairs(said, 200)), "c": CASCADE | {"members": ["j"]}}
    labels = project.write("labels.csv", pairs(alphabetical, 200, ordered=False))
    rows = project.write("answers.csv", answers(200))
    found = project.values(task="pairwise", answers=rows, labels=labels, judges=judges, holdout=0.3)
    assert found["c/accuracy/overall"] == found["c/cascade_threshold/j/overall"] == 1
    assert found["c/coverage/overall"] == pytest.approx(1 - found["j/tie_rate/overall"])
