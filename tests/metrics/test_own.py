import numpy as np
import pytest
from helpers import answers, column, of_traces, singles, traces
from scipy import stats

from judgeaudit.core.errors import InputError

ITEMS = 200
GAPS = np.repeat([-2, -1, 0, 1, 2], [20, 44, 66, 50, 20])


def own_cell(project, keys, select="judgeaudit.labelled", words="'own', 'Own', ''"):
    metric = f"judgeaudit.Metric({words}, {select}, {keys})"
    project.write("mine.py", f"import judgeaudit, numpy\nown = {metric}\n")
    return project.run(
        task="rating",
        scale=[1, 5],
        answers=project.write("a.csv", answers(ITEMS, "a")),
        labels=project.write("l.csv", singles(lambda *_: 3, ITEMS, "a")),
        judges={"j": project.recorded("j", singles(lambda i, _: 3 + GAPS[i], ITEMS, "a"))},
        metrics=["mine:own"],
    )["j/own/overall"]


@pytest.mark.parametrize(
    "more",
    [
        "",
        "bounds=None",
        "bounds=(-4, 4)",
        "bounds=(-4, float('inf'))",
        "bounds=(None, 4)",
        "bounds=(0.5, 1)",
        "bounds=(4, -4)",
        "reduce=None, reducer=lambda s: lambda sums: sums[..., 0] / sums[..., 1]",
        "reduce=lambda sums: sums[0] / sums[1]",
        "reduce=lambda sums: sums[..., 0] / sums[..., 1], bounds=lambda sums: (-4, 4)",
    ],
)
def test_a_signed_mean_has_students_interval_however_it_is_written(project, more):
    cell = own_cell(project, f"lambda s: s.per_item(s.verdict - s.against, 1), {more}")
    interval = stats.ttest_1samp(GAPS, 0).confidence_interval()
    assert interval.low < 0 < GAPS.mean()
    assert cell["value"] == pytest.approx(GAPS.mean())
    assert (cell["low"], cell["high"]) == pytest.approx(interval, abs=0.012)


def test_a_count_is_not_taken_for_a_share(project):
    keys = "lambda s: s.per_item(s.item < {}, 1), lambda sums: sums[0]"
    cell = own_cell(project, keys.format(70))
    interval = stats.binom(ITEMS, 70 / ITEMS).interval(0.95)
    assert cell["value"] == 70 and (cell["low"], cell["high"]) == pytest.approx(interval, abs=1)
    cell = own_cell(project, keys.format(1))
    assert cell["value"] == 1 and cell["high"] > 2
    cell = own_cell(project, keys.format(0))
    assert cell["value"] == 0 and np.isnan(cell["high"])


def test_an_interval_stops_at_a_metrics_only_bound(project):
    cell = own_cell(project, "lambda s: s.per_item(s.verdict - s.against, 1), bounds=(0, 1e999)")
    interval = stats.ttest_1samp(GAPS, 0).confidence_interval()
    assert (cell["low"], cell["high"]) == (0, pytest.approx(interval.high, abs=0.012))


def test_an_infinite_value_reaches_the_report(project):
    keys = "lambda s: s.per_item(-1, s.verdict > 5), lambda sums: sums[0] / sums[1]"
    cell = own_cell(project, keys)
    assert cell["value"] == -np.inf and np.isnan([cell["low"], cell["high"]]).all()
    project.run_jobs()
    assert "| j | -inf |" in (project.work.results / "leaderboard.md").read_text()
    assert '"-Infinity"' in (project.work.results / "evidence" / "cells.js").read_text()


def test_a_share_that_never_varies_keeps_an_interval(project):
    cell = own_cell(project, "lambda s: s.per_item(s.verdict > 5, 1)")
    wilson = stats.binomtest(0, ITEMS).proportion_ci(method="wilson")
    assert (cell["low"], cell["high"]) == pytest.approx(wilson)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("lambda s: s.verdicts", "mine:own raised AttributeError.* at line 2 of mine.py"),
        ("lambda s: s.verdict.mean()", "must give each item's sums"),
        ("lambda s: s.per_item(s.verdict)", "by default two of them"),
        ("lambda s: s.per_item(1, 1), lambda sums: sums[2]", "mine:own raised IndexError"),
        ("lambda s: s.per_item(1, 1), better='high'", "better is 'high'. Write 'higher', 'lower'"),
        ("lambda s: s.per_item(1, 1), reduce='mean'", "reduce is 'mean'. It must be a function"),
        ("lambda s: s.per_item(1, 1), bounds=100", "bounds is 100. Give the lowest and"),
        ("lambda s: s.per_item(1, 1), bounds=(0, 1, 2)", r"bounds is \(0, 1, 2\). Give"),
        ("lambda s: s.per_item(1, 1), bounds=lambda: (0, 1)", "mine:own raised TypeError"),
    ],
)
def test_a_fault_of_the_metric_is_named(project, keys, message):
    with pytest.raises(InputError, match=message):
        own_cell(project, keys)


def test_a_fault_of_its_selection_is_named(project):
    with pytest.raises(InputError, match=r"mine:own raised AttributeError.* at line 2 of mine.py"):
        own_cell(project, "len", select="lambda evidence: evidence.nothing")


@pytest.mark.parametrize(
    "counted", ["s.verdict == s.against", "s.against != s.verdict", "s.against == 3"]
)
def test_labels_that_were_not_selected_do_not_pass_for_disagreement(project, counted):
    with pytest.raises(InputError, match=r"uses s.against.*select=judgeaudit.labelled"):
        own_cell(project, f"lambda s: s.per_item({counted}, 1)", "judgeaudit.each_judge")


def test_a_tally_may_allow_for_having_no_labels(project):
    keys = "lambda s: s.per_item(s.verdict > (4 if s.against is None else s.against), 1)"
    assert own_cell(project, keys, "judgeaudit.each_judge")["value"] == (GAPS > 1).mean()


@pytest.mark.parametrize(
    "counted",
    [
        "s.verdict == 'correct'",
        "'correct' != s.against",
        "s.verdict[:] == 'correct'",
        "numpy.isin(s.verdict, ['correct', 'incorrect'])",
    ],
)
def test_a_verdict_is_not_compared_with_a_word(project, counted):
    metric = f"Metric('m', 'M', '', labelled, lambda s: s.per_item({counted}, 1))"
    project.write("mine.py", f"import numpy\nfrom judgeaudit import *\nm = {metric}\n")
    with pytest.raises(InputError, match=r"mine:m: .*'correct'.* 1 for correct, 0 for incorrect"):
        of_traces(project, traces(20), j=column("strong")).run(metrics=["mine:m"])


@pytest.mark.parametrize(
    "counted",
    [
        "s.verdict == 5",
        "numpy.isin(s.verdict, [5, 6])",
        "s.verdict.astype(str) == '5.0'",
        "[{s.verdict.max(): 1}.get(v, 0) for v in s.verdict]",
        "numpy.subtract(s.verdict, 1, out=s.verdict) == 4",
    ],
)
def test_verdicts_are_numbers_that_a_tally_may_change(project, counted):
    cell = own_cell(project, f"lambda s: s.per_item({counted}, 1)", "judgeaudit.each_judge")
    assert cell["value"] == (GAPS == 2).mean()


def test_parts_that_are_none_count_as_left_out(project):
    keys = "lambda s: s.per_item(s.verdict > 4, 1), better=None, terms=None"
    own_cell(project, keys, words="'own', None, None")
    project.run_jobs()
    shown = project.cli("explain", "study.yaml", "j/own/overall").stdout
    assert "20 / 200 = 0.1" in shown and "None" not in shown


def test_a_metric_needs_a_name(project):
    with pytest.raises(InputError, match=r"mine:own: name is None\. It must be a text"):
        own_cell(project, "len", words="None, 'Own', ''")
