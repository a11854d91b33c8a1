"""A judge's agreement on all answers, from labels that were drawn by verdict."""

import hashlib
import math

import numpy as np
import pandas as pd
import pytest
from helpers import alphabetical, answers, column, of_traces, pairs, said, singles
from sklearn import metrics
from statsmodels.stats.weightstats import DescrStatsW

import judgeaudit
from judgeaudit.lineage.pairing import Pairing
from judgeaudit.lineage.run_record import RunRecord
from judgeaudit.report.answer import answer_of
from judgeaudit.report.gate import checks_of
from judgeaudit.results.folder import Results

BY_VERDICT = {"label_sampling": "by_verdict", "sampled_by": "lenient"}


def lenient(items=2000, each=100):
    """About half of the bad answers get past it. `other` is wrong on one answer in ten."""
    draw = np.random.default_rng(0)
    passed = draw.random(items) < 0.9
    good = draw.random(items) > np.where(passed, 0.08, 0.85)
    table = pd.DataFrame({"item": [f"t{n}" for n in range(items)], "lenient": passed})
    table = table.assign(question="?", answer=table["item"], truth=good)
    table["other"] = good ^ (draw.random(items) < 0.1)
    return table.assign(human=table["truth"].where(table.groupby("lenient").cumcount() < each))


def weighted(table):
    """The labelled rows, each with the number of rows that it stands for."""
    strata = table.groupby("lenient", dropna=False)["human"]
    rows = table.assign(weight=strata.transform("size") / strata.transform("count"))
    return rows[rows["human"].notna()]


def test_every_judges_rates_are_scikit_learns_with_weights(project):
    table = lenient()
    table["lenient"] = table["lenient"].mask(table.index % 9 == 0)
    rows = weighted(table)
    # A costly judge may have seen only the labelled answers.
    costly = project.recorded(
        "costly", [{"item": r.item, "verdict": r.other} for r in rows.itertuples()]
    )
    of_traces(project, table, lenient=column("lenient"), other=column("other"), costly=costly)
    found = project.values(**BY_VERDICT)
    for judge, name in (("lenient", "lenient"), ("other", "other"), ("costly", "other")):
        own = rows[rows[name].notna()]
        given = own["human"].astype(bool), own[name].astype(bool)
        counts = metrics.confusion_matrix(*given, sample_weight=own["weight"])
        expected = {
            "accuracy": np.trace(counts) / counts.sum(),
            "majority_accuracy": counts.sum(axis=1).max() / counts.sum(),
            "false_pass_rate": counts[0, 1] / counts[0].sum(),
            "false_fail_rate": counts[1, 0] / counts[1].sum(),
        }
        own_cells = {metric: found[f"{judge}/estimated_{metric}/overall"] for metric in expected}
        assert own_cells == pytest.approx(expected)


@pytest.mark.parametrize("keys", [{"scale": [1, 3]}, {"classes": ["1", "2", "3"]}], ids=str)
def test_ratings_and_classes(keys):
    draw = np.random.default_rng(0)
    table = pd.DataFrame({"lenient": draw.choice([1, 2, 3], 600, p=[0.1, 0.2, 0.7])})
    human = (table["lenient"] + draw.choice([-1, 0, 0], 600)).clip(1).astype("Int64")
    table["human"] = human.where(table.groupby("lenient").cumcount() < 30)
    task, rows = "rating" if "scale" in keys else "classification", weighted(table)
    audit = judgeaudit.audit(
        table, task=task, judges="lenient", labels="human", **keys | BY_VERDICT
    )
    found = audit.metrics.set_index("metric")["value"]
    both = DescrStatsW(rows[["lenient", "human"]].to_numpy(float), rows["weight"])
    if task == "rating":
        assert found["estimated_pearson"] == pytest.approx(both.corrcoef[0, 1])
        assert found["estimated_mean_offset"] == pytest.approx(both.mean[0] - both.mean[1])
    else:
        right = np.average(rows["lenient"] == rows["human"], weights=rows["weight"])
        assert found["estimated_accuracy"] == pytest.approx(right)
    assert audit.table.columns[0].startswith("Estimated") and "by verdict" in str(audit.notes)


def test_a_pair_counts_once_whether_it_was_judged_in_one_order_or_both(project):
    """It rightly has a win 180 times, and is wrong about the 20 ties. Ten of each have labels."""

    def verdict(item, first, _):
        return "tie" if item >= 180 else "first" if first == "a" else "second"

    rows = [row for row in pairs(verdict, 200) if row["first"] == "b" or row["item"] < "q090"]
    labels = pairs(lambda *_: "first", 200, ordered=False)
    project.set(task="pairwise", answers=project.write("a.csv", answers(200)), **BY_VERDICT)
    project.set(labels=project.write("l.csv", labels[170:190]))
    found = project.values(judges={"lenient": project.recorded("j", rows)})
    assert found["lenient/accuracy/overall"] == 0.5
    assert found["lenient/estimated_accuracy/overall"] == pytest.approx(0.9)


def test_the_report_and_the_gate_are_not_misled(project):
    table = lenient(4000, 200)
    truth = table["lenient"][~table["truth"]].mean()
    of_traces(project, table, lenient=column("lenient")).set(**BY_VERDICT)
    names = "false_pass_rate", "estimated_false_pass_rate", "false_fail_rate"
    results = project.leaderboard(gate={name: {"max": 0.2} for name in names})
    plain, estimated, harmless = checks_of(results)
    assert plain.cell["high"] < 0.2 < estimated.cell["low"] < truth < estimated.cell["high"]
    assert [c.outcome for c in (plain, estimated, harmless)] == ["inconclusive", "fail", "pass"]
    assert "Bound estimated_false_pass_rate" in plain.note
    answer = answer_of(project.leaderboard(gate=None, skip_metrics=["majority_accuracy"]))
    assert "an estimated accuracy" in said(answer.trust) and "label gets 0.8" in said(answer.trust)
    assert said(answer.faults).startswith("lenient's estimated false pass rate is")


def test_labels_on_one_verdict_alone_give_no_estimate_and_no_trust(project):
    rows = singles(lambda i, _: "incorrect" if i < 30 else "correct", 100, "a")
    project.set(task="correctness", answers=project.write("a.csv", answers(100, "a")), **BY_VERDICT)
    project.set(labels=project.write("l.csv", rows[:30]))
    results = project.leaderboard(judges={"lenient": project.recorded("j", rows)})
    assert math.isnan(results.cells["lenient/estimated_accuracy/overall"]["value"])
    assert "70 of the 100" in str(results.warnings)
    assert said(answer_of(results).trust) == "Nothing here shows that a judge can be trusted."


def test_a_change_to_the_judge_that_the_labels_were_drawn_by_is_warned_of(project):
    def run(table):
        of_traces(project, table, lenient=column("lenient"), other=column("other"))
        results = project.leaderboard(**BY_VERDICT)
        results.hold()
        return RunRecord(results)

    first = run(table := lenient(300, 20))
    assert Pairing(first, run(table.assign(other=True))).warnings == []
    (warning,) = Pairing(first, run(table.assign(lenient=True))).warnings
    assert "verdicts of lenient, which now differ in 20 of 40" in warning


def drawn_and_labelled(project, label):
    """The sheet as `label export` writes it, filled in."""
    project.run_jobs()
    drawing = "--sampling", "by_verdict", "--judge", "lenient"
    project.cli("label", "export", "study.yaml", "sheet.csv", *drawing)
    sheet = pd.read_csv(project.folder / "sheet.csv")
    project.write("sheet.csv", sheet.assign(verdict=sheet.apply(label, axis=1)).to_csv(index=False))
    project.set(labels="sheet.csv", **BY_VERDICT)
    return sheet


def test_one_run_tells_that_the_judge_has_changed_since_the_sheet_was_drawn(project):
    def estimates(**keys):
        found = project.values(**keys)
        return {cell: value for cell, value in found.items() if "/estimated_" in cell}

    table = lenient(1000)
    of_traces(project, table, lenient=column("lenient"), other=column("other")).set(labels=None)
    truth = table.set_index("answer")["truth"]
    sheet = drawn_and_labelled(project, lambda row: truth[row["answer"]])
    assert sheet["draw_check"].is_unique  # Equal ones would show which verdicts are equal.
    # Users keep their sheets, so the hash can never change.
    row = sheet.iloc[0]
    hashed = f'[["","","system","{row["answer"]}"],{int(table["lenient"][int(row["answer"][1:])])}]'
    assert row["draw_check"] == "d" + hashlib.sha256(hashed.encode()).hexdigest()[:6]
    before = estimates()
    assert not np.isnan(list(before.values())).any() and "draw_check" not in project.notes

    judges = {"lenient": column("other")}
    assert np.isnan(list(estimates(judges=judges).values())).all()
    assert "other verdicts than lenient now gives" in project.notes
    project.run_jobs(gate={"false_fail_rate": {"max": 0.9}})
    shown = project.cli("explain", "study.yaml", "lenient/estimated_accuracy/overall").stdout
    assert "= undefined" in shown and "draw_check" in shown and "move it most" not in shown
    (check,) = checks_of(Results(project.work.results))
    assert check.outcome == "inconclusive" and "may be far from this" in check.note

    estimates(judges=judges | {"old": column("lenient")}, gate=None)
    assert "Name old as sampled_by." in project.notes
    for sampler in ("old", None):
        after = estimates(sampled_by=sampler)
        assert (
            after["lenient/estimated_accuracy/overall"]
            == before["other/estimated_accuracy/overall"]
        )
        assert (
            after["old/estimated_score/system/overall"]
            == before["lenient/estimated_score/system/overall"]
        )


def test_a_sheet_drawn_by_verdict_is_not_taken_for_random_however_slight_the_skew(project):
    table = lenient(300).assign(lenient=lambda rows: rows.index < 170)
    of_traces(project, table, lenient=column("lenient")).set(labels=None)
    sheet = drawn_and_labelled(project, lambda _: True)
    project.run(label_sampling="random", sampled_by=None)
    assert "depends on the verdict of lenient" in project.notes
    project.write("sheet.csv", sheet[["code"]].assign(verdict=True).to_csv(index=False))
    project.run()
    assert "depends on the verdict" not in project.notes


def test_a_sheet_of_pairs_outlives_all_that_leaves_its_strata_alone(project):
    def run(verdict, items=200, **keys):
        project.write("a.csv", answers(items))
        judges = {"lenient": project.recorded("j", pairs(verdict, items))}
        return project.values(judges=judges, **keys).get("lenient/estimated_accuracy/overall")

    def mostly(winner):
        return lambda i, a, _: "tie" if i % 3 == 0 else "first" if a == winner else "second"

    run(mostly("a"), task="pairwise", answers="a.csv")
    drawn_and_labelled(project, lambda row: "first" if row["first_answer"][0] == "a" else "second")
    assert run(mostly("a")) == pytest.approx(133 / 200)
    assert run(mostly("b")) == 0
    assert run(mostly("a"), 300, seed=1) == pytest.approx(2 / 3)
    assert run(mostly("a"), holdout={"share": 0.3, "reveal": True}) > 0.5
    assert math.isnan(run(alphabetical))
    assert math.isnan(project.values()["lenient/estimated_accuracy/holdout"])
