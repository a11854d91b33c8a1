"""The true rate, from a judge and some labels. tests/stats has the simulations."""

import math
import re

import numpy as np
import pytest
from helpers import alphabetical, answers, column, of_traces, pairs, read_csv, traces
from scipy import optimize, stats

CELL = "strong/estimated_score/system/overall"


def labelled(table, by, each=60):
    chosen = table.groupby(table[by] if by else np.zeros(len(table))).head(each).index
    return table.assign(human=table["human"].where(table.index.isin(chosen)))


def test_random_labels_agree_with_ppi_python_and_raise_no_warning(project):
    ppi = pytest.importorskip("ppi_py", reason="needs the ci extra")
    table = labelled(traces(1000), None, 200)
    cell = of_traces(project, table, strong=column("strong")).run()[CELL]
    has, said = table["human"].notna(), table["strong"].to_numpy(float)
    given = table["human"][has].to_numpy(float), said[has], said[~has]
    assert cell["value"] == pytest.approx(ppi.ppi_mean_pointestimate(*given)[0], abs=0.003)
    assert [cell["low"], cell["high"]] == pytest.approx(
        np.ravel(ppi.ppi_mean_ci(*given, alpha=0.05)), abs=0.006
    )
    assert "Warning" not in project.notes


def test_labels_drawn_by_verdict_are_stratified_by_the_judge_that_drew_them(project):
    table = labelled(traces(1000), "strong")
    of_traces(project, table, cheap=column("cheap"), strong=column("strong")).run()
    assert "plainly are not" in project.notes
    found = project.values(label_sampling="by_verdict")
    means = table["human"].astype(float).groupby(table["strong"]).transform("mean")
    assert found[CELL] == pytest.approx(means.mean())
    assert CELL.replace("strong", "cheap") not in found and "verdicts of strong" in project.notes


def test_labels_rich_in_failures_need_a_judge_that_tells_them_apart(project):
    table = labelled(whole := traces(1000).assign(coin=np.arange(1000) % 2), "human")
    of_traces(project, table, strong=column("strong"), coin=column("coin")).run()
    assert "plainly are not" in project.notes
    found, rates = project.run(label_sampling="by_label"), table.groupby("human")["strong"].mean()
    expected = (table["strong"].mean() - rates[False]) / (rates[True] - rates[False])
    assert found[CELL]["value"] == pytest.approx(expected)
    assert found[CELL]["low"] < whole["human"].mean() < found[CELL]["high"]
    assert math.isnan(found[CELL.replace("strong", "coin")]["value"])


@pytest.mark.parametrize(("false_fails", "false_passes"), [(0, 0), (1, 6), (9, 0)])
def test_rogan_gladens_interval_is_fiellers_with_half_a_label_of_each_kind(
    project, false_fails, false_passes
):
    """Solved numerically, with three binomial rates. They share few answers, so it is close."""
    good, bad, size, number = 60, 40, 4000, np.arange(4000)
    human = np.where(number < good, 1, np.where(number < good + bad, 0, np.nan))
    said = np.where(number < good + bad, number < good + false_passes, number % 5 < 3)
    said[:false_fails] = False
    table = traces(size).assign(human=human, strong=said, category="x")
    cell = of_traces(project, table, strong=column("strong")).run(label_sampling="by_label")[CELL]

    sizes = np.array([size, good + 1, bad + 1])
    rates = np.array([said.sum(), good - false_fails + 0.5, false_passes + 0.5]) / sizes

    def errors_away(true, beyond):
        weights = np.array([1, -true, true - 1])
        return weights @ rates / math.sqrt(weights**2 @ (rates * (1 - rates) / sizes)) - beyond

    t = stats.t.ppf(0.975, good + bad - 1)
    ends = [optimize.brentq(errors_away, 0, 1, (beyond,)) for beyond in (t, -t)]
    assert [cell["low"], cell["high"]] == pytest.approx(ends, abs=0.002)


@pytest.mark.parametrize("sampling", ["random", "by_verdict"])
def test_answers_with_no_verdict_still_count(project, sampling):
    """The judge fails on most bad answers, so the rest would give too high a rate."""
    table = traces(1000)
    table["strong"] = table["strong"].where(table["human"] | (table.index % 5 == 0))
    of_traces(project, labelled(table, None, 300), strong=column("strong"))
    found = project.values(label_sampling=sampling)
    assert found[CELL] == pytest.approx(table["human"].mean(), abs=0.04)
    assert found["strong/score/system/overall"] > 0.85


@pytest.mark.parametrize("sampling", ["random", "by_verdict", "by_label"])
def test_a_perfect_judge_of_pairs_gives_the_true_win_rate(project, sampling):
    def winner(item, first, second):
        return alphabetical(
            item, *((second, first) if item % 4 == 0 or item < 20 else (first, second))
        )

    project.write("labels.csv", pairs(winner, 60, ordered=False))
    judges = {"j": project.recorded("j", pairs(winner, 200))}
    project.set(task="pairwise", answers=project.write("a.csv", answers(200)), labels="labels.csv")
    found = project.values(judges=judges, label_sampling=sampling)
    assert found["j/estimated_win_rate/a/overall"] == pytest.approx(found["j/win_rate/a/overall"])


def test_a_sheet_drawn_by_verdict_comes_back_as_an_estimate_of_the_stated_width(project):
    table = traces(1500)
    of_traces(project, table.drop(columns="human"), strong=column("strong")).set(labels=None)
    export = (
        "label",
        "export",
        "study.yaml",
        "sheet.csv",
        "--sampling",
        "by_verdict",
        "--items",
        200,
    )
    assert "Run study.yaml first" in project.cli(*export, status=2).stderr
    project.run_jobs()
    assert "sampled_by: strong" in project.cli(*export).stdout
    rows, truth = read_csv(project.folder / "sheet.csv"), table.set_index("answer")
    assert truth["strong"][[row["answer"] for row in rows]].sum() == 100 == len(rows) / 2
    filled = [{"code": r["\ufeffcode"], "verdict": truth["human"][r["answer"]]} for r in rows]
    project.run_jobs(labels=project.write("sheet.csv", filled), label_sampling="by_verdict")
    cell = project.stored("metrics").set_index("cell").loc[CELL]
    assert cell["low"] < table["human"].mean() < cell["high"]
    assert "puts the true score at" in (project.work.results / "report.html").read_text()
    said = project.cli(*export[:3], "more.csv", "--width", cell["high"] - cell["low"]).stdout
    assert int(re.search(r"About (\d+) labels", said)[1]) == pytest.approx(200, rel=0.2)


def test_labels_on_the_first_rows_of_a_sorted_file_are_warned_of(project):
    table = traces(400).assign(group=np.arange(400) // 20)
    for order, is_warned in ((table, False), (table.sort_values("category"), True)):
        rows = labelled(order, None, 100).drop(columns="group")
        of_traces(project, rows, strong=column("strong")).run(averages={"both": ["x", "y"]})
        assert ("too few of them are in y (0 of" in project.notes) is is_warned
    # Three groups of twenty can well all be in one half.
    by_group = labelled(table.assign(category=np.where(table["group"] < 10, "x", "y")), None, 60)
    of_traces(project, by_group, strong=column("strong")).run()
    assert "too few" not in project.notes


@pytest.mark.parametrize("unlabelled", [[], ["c0"]])
def test_thin_labels_are_counted_in_items_where_many_are_resampled_in_bundles(
    project, monkeypatch, unlabelled
):
    monkeypatch.setattr("judgeaudit.stats.intervals._MAX_UNITS", 100)
    table = traces(1000).assign(category=[f"c{n % 5}" for n in range(1000)])
    rows = labelled(table, None, 100)
    rows["human"] = rows["human"].mask(rows["category"].isin(unlabelled))
    of_traces(project, rows, strong=column("strong")).run()
    thin = re.findall(r"too few of them are in (.*?)\. ", project.notes)
    assert thin == [f"{name} (0 of 200)" for name in unlabelled]
