"""A judge is neither passed nor failed by an interval that is known to be too narrow."""

import itertools
import math

import numpy as np
import pytest
from helpers import answers, column, of_traces, pairs, singles, traces
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kendalltau

from judgeaudit.report import gate
from judgeaudit.report.ranges import wider_range
from judgeaudit.report.tables import tables_of
from judgeaudit.stats import association, calibration, intervals, ranges

FAR = {"a": 10, "b": 50, "c": 90}


def scored(project, labels, judge, least, items=100, **keys):
    """`labels` and `judge` say how many of each system's answers in 100 are correct."""

    def verdicts(correct):
        def said(i, system):
            return "correct" if (i * 37 + ord(system) * 41) % 100 < correct[system] else "incorrect"

        return singles(said, items, correct)

    rows = answers(items, labels, category=lambda i: "xy"[i // 100])
    return project.leaderboard(
        task="correctness",
        answers=project.write("answers.csv", rows),
        labels=project.write("labels.csv", verdicts(labels)),
        judges={"j": project.recorded("j", verdicts(judge))},
        **{"gate": {"system_kendall": {"min": least}}} | keys,
    )


@pytest.mark.parametrize(
    ("labels", "judge", "least", "outcome", "note"),
    [
        (FAR, {"a": 20, "b": 55, "c": 85}, 0.9, "pass", ""),
        (FAR, {"a": 90, "b": 50, "c": 10}, 0, "fail", ""),
        # A few answers make the orders agree, or differ.
        ({"a": 50, "b": 60}, {"a": 50, "b": 62}, 0.9, "inconclusive", "from -1.000 to 1.000"),
        ({"a": 50, "b": 60}, {"a": 62, "b": 50}, 0.9, "inconclusive", "from -1.000 to 1.000"),
        (FAR, {"a": 50, "b": 51, "c": 52}, 0.7, "inconclusive", "from -1.000 to 1.000"),
        (FAR, {"a": 10, "b": 71, "c": 70}, 0.95, "inconclusive", " to 1.000, since"),
        (FAR, {"a": 10, "b": 70, "c": 71}, 0.3, "pass", ""),
        (FAR, {"a": 90, "b": 31, "c": 30}, 0, "fail", ""),
    ],
)
def test_a_gate_decides_only_by_pairs_whose_order_is_clear(
    project, labels, judge, least, outcome, note
):
    (check,) = gate.checks_of(results := scored(project, labels, judge, least))
    assert check.outcome == outcome and note in check.note and bool(note) == bool(check.note)
    assert check.cell == results.cells["j/system_kendall/overall"]


@pytest.mark.parametrize(("wins", "outcome"), [(51, "inconclusive"), (80, "pass")])
def test_pairs_go_by_strengths_under_each_criterion(project, wins, outcome):
    def verdicts(wins):
        said = pairs(lambda i, a, b: "first" if i < wins else "second", 100, ordered=False)
        return [row | {"criterion": "tone"} for row in said]

    results = project.leaderboard(
        task="pairwise",
        criteria={"tone": "Is it polite?"},
        answers=project.write("answers.csv", answers(100)),
        labels=project.write("labels.csv", verdicts(90)),
        judges={"j": project.recorded("j", verdicts(wins))},
        gate={"system_kendall": {"min": 0.9}},
    )
    assert [check.outcome for check in gate.checks_of(results)] == [outcome]


def test_an_average_goes_by_its_slices(project):
    """Over both slices together, 42 and 58 in 100 would be told apart."""
    bounds = [{"metric": "system_kendall", "min": 0.5, "slice": s} for s in ("overall", "both")]
    correct, keys = {"a": 42, "b": 58}, {"gate": bounds, "averages": {"both": ["x", "y"]}}
    results = scored(project, correct, correct, 0, items=200, **keys)
    assert [check.outcome for check in gate.checks_of(results)] == ["pass", "inconclusive"]


def test_skipping_the_scores_does_not_let_a_judge_pass(project):
    (check,) = gate.checks_of(scored(project, FAR, FAR, 0.9, skip_metrics=["score"]))
    assert check.outcome == "inconclusive" and "skip_metrics" in check.note


@pytest.mark.parametrize(
    ("judge", "caution"),
    [(FAR, []), ({"a": 10, "b": 70, "c": 71}, ["could be anywhere from 0.333 to 1.000"])],
)
def test_the_leaderboard_says_what_it_could_be(project, judge, caution):
    (table,) = (t for t in tables_of(scored(project, FAR, judge, 0)) if "rank the" in t.title)
    assert [entry.text for entry in table.rows[0][2:]] == caution


_ENDS = st.tuples(st.integers(0, 5), st.integers(0, 2)).map(lambda x: (x[0], sum(x)))


@given(st.lists(st.tuples(_ENDS, _ENDS), min_size=2, max_size=3))
def test_no_figures_inside_the_intervals_give_a_value_outside_the_range(systems):
    ends = np.array(systems, float)
    low, high = ranges.kendall_range(systems)
    one, other = (itertools.product(*ends[:, side]) for side in (0, 1))
    for x, y in itertools.islice(itertools.product(one, other), 0, None, 3):
        tau = kendalltau(x, y).statistic
        assert math.isnan(tau) or low - 1e-9 <= tau <= high + 1e-9


@pytest.mark.parametrize(("systems", "items"), [(2, 100), (4, 30), (4, 300), (12, 100)])
@pytest.mark.parametrize("gap", [0.02, 0.4, -0.4])
def test_the_range_covers_the_true_order(systems, items, gap):
    """The judge follows three in five labels. Its true rates span `gap`, and the labels' 0.4."""
    draw, found = np.random.default_rng(systems), []
    resampler = intervals.Resampler(0, [str(n) for n in range(items)])
    places = np.linspace(-0.5, 0.5, systems)
    for _ in range(200):
        luck = draw.random((3, items, systems))
        labels = luck[0] < 0.5 + 0.4 * places
        said = np.where(luck[1] < 0.6, luck[0], luck[2]) < 0.5 + gap * places
        tally = np.hstack([said, labels, np.ones((items, 2 * systems))])
        tau = intervals.estimate(tally, association.system_kendall, resampler, np.arange(items))
        rates = zip(said.mean(axis=0).tolist(), labels.mean(axis=0).tolist(), strict=True)
        ends = [(intervals.wilson(x, items), intervals.wilson(y, items)) for x, y in rates]
        both = intervals.interval(tau, (-1, 1)), ranges.kendall_range(ends)
        found.append([low <= np.sign(gap) <= high for low, high in both])
    by_interval, by_range = np.mean(found, axis=0)
    print(f"The interval covers {by_interval:.1%}, and the range {by_range:.1%}.")
    assert by_range >= 0.95


@pytest.mark.parametrize(
    ("items", "judge", "most", "outcome"),
    [
        (40, "cheap", 0.03, "inconclusive"),
        (1500, "cheap", 0.08, "pass"),
        (400, "strong", 0.05, "fail"),
    ],
)
def test_chance_does_not_fail_a_calibrated_judge(project, items, judge, most, outcome):
    """`cheap` is right as often as it says, and `strong` far more often."""
    of_traces(project, traces(items), j=column(judge, columns={"probability": "sure"}))
    (check,) = gate.checks_of(project.leaderboard(gate={"ece": {"max": most}}))
    assert check.outcome == outcome
    if outcome == "inconclusive":
        assert check.cell["low"] > most and "chance" in check.note


def test_a_judge_with_one_confidence_gets_no_allowance(project):
    results = of_traces(project, traces(40), j=column("cheap")).leaderboard()
    cell = results.cells["j/ece/overall"]
    assert cell["low"] > 0 and wider_range(results, cell) is None


@pytest.mark.parametrize("items", [30, 100, 1000])
@pytest.mark.parametrize("error", [0, 0.04])
@pytest.mark.parametrize("classes", [2, 5])
def test_the_range_covers_the_true_calibration_error(classes, error, items):
    draw, found = np.random.default_rng(items), []
    resampler = intervals.Resampler(0, [str(n) for n in range(items)])
    for _ in range(200):
        sure = draw.uniform(1 / classes, 1, items)
        said = np.column_stack([sure, *[(1 - sure) / (classes - 1)] * (classes - 1)])
        votes = np.eye(classes)[1 * (draw.random(items) > sure - error)]
        tally = np.column_stack(calibration.reliability_terms(said, votes))
        ece = intervals.estimate(tally, calibration.calibration_error, resampler, np.arange(items))
        low, high = intervals.interval(ece, (0, 1))
        bins = np.count_nonzero(tally.sum(axis=0)[-calibration.BINS :])
        lows = low, low - ranges.calibration_error_by_chance(bins, items)
        found.append([ece.value, *(least <= error <= high for least in lows)])
    mean, by_interval, by_range = np.mean(found, axis=0)
    print(f"It is {mean:.3f}. The interval covers {by_interval:.1%}, and the range {by_range:.1%}.")
    assert by_range >= 0.95
