"""Bradley–Terry strengths and the order of systems, against statsmodels and scipy."""

import itertools
import math
import random
import weakref

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from helpers import IN_CI, answers, pairs, singles
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kendalltau

from judgeaudit.commands.explain import explain
from judgeaudit.lineage.pairing import same
from judgeaudit.lineage.run_record import RunRecord
from judgeaudit.lineage.summary import summarise
from judgeaudit.metrics.definitions import built_in_metrics
from judgeaudit.metrics.slices import slices_of
from judgeaudit.report.systems import systems
from judgeaudit.stats import association, bradley_terry, intervals
from judgeaudit.tables.evidence import Evidence
from judgeaudit.tables.layouts import StudyTables

WORDS = {1: "first", 0: "tie", -1: "second"}
TRUE = np.array([1.5, 1.0, 0.5, -0.5, -1.0, -1.5])


def arena(seed, battles=900, by_length=0.0):
    """Systems mostly meet their neighbours, so the third loses to its betters all day."""
    draw = np.random.default_rng(seed)
    meetings = [(0, 1), (0, 2), (1, 2), (3, 4), (3, 5), (4, 5)] * 3 + [(2, 3), (3, 2)]
    one, other = np.array(meetings)[draw.integers(len(meetings), size=battles)].T
    sizes = draw.integers(5, 60, size=(2, battles)) + 10 * np.stack([one, other])
    longer = (sizes[0] - sizes[1]) / sizes.sum(axis=0)
    frame = {"item": range(battles), "question": "Q", "first": one, "second": other}
    frame |= {"first_answer": ["é" * n for n in sizes[0]], "longer": longer}
    frame |= {"second_answer": ["é" * n for n in sizes[1]]}
    frame["category"] = draw.choice(["x", "y"], battles)
    for who in ("people", "j"):
        lead = TRUE[one] - TRUE[other] + by_length * longer + draw.logistic(size=battles)
        frame[who] = [WORDS[v] for v in np.sign(lead) * (np.abs(lead) > 0.2)]
    return pd.DataFrame(frame)


def study_of(project, frame):
    path = project.write("battles.csv", frame.to_csv(index=False))
    judge = {"kind": "recorded", "path": path, "columns": {"verdict": "j"}}
    labels = {"path": path, "columns": {"verdict": "people"}}
    return project.set(task="pairwise", answers=path, labels=labels, judges={"j": judge})


def regression(frame, who, by_length=False):
    design = (np.eye(6)[frame["first"]] - np.eye(6)[frame["second"]])[:, 1:]
    design = np.column_stack([design, frame["longer"]]) if by_length else design
    points = frame[who].map({"first": 1, "tie": 0.5, "second": 0}).to_numpy()
    found = sm.GLM(points, design, sm.families.Binomial()).fit(tol=1e-12).params
    return np.append(0, found[:5]) - found[:5].sum() / 6


def test_strengths_are_those_of_a_logistic_regression_in_each_slice(project):
    frame = arena(0, by_length=2)
    found = study_of(project, frame).values()
    parts = {"overall": frame, "x": frame[frame["category"] == "x"]}
    for (part, rows), (judge, who) in itertools.product(
        parts.items(), {"j": "j", "human": "people"}.items()
    ):
        for metric in ("bradley_terry", "bradley_terry_length_controlled"):
            ours = [found[f"{judge}/{metric}/{system}/{part}"] for system in range(6)]
            assert ours == pytest.approx(regression(rows, who, "length" in metric), abs=1e-7)
        tau = kendalltau(regression(rows, "j"), regression(rows, "people")).statistic
        assert found[f"j/system_kendall/{part}"] == pytest.approx(tau)


@pytest.mark.parametrize("metric", ["bradley_terry", "bradley_terry_length_controlled"])
def test_intervals_are_those_of_a_sandwich_corrected_for_leverage(project, metric):
    """That is HC2, from statsmodels' residuals and hat matrix."""
    frame = arena(0, 200)
    design = (np.eye(6)[frame["first"]] - np.eye(6)[frame["second"]])[:, 1:]
    design = np.column_stack([design, frame["longer"]]) if "length" in metric else design
    points = frame["j"].map({"first": 1, "tie": 0.5, "second": 0}).to_numpy()
    fit = sm.GLM(points, design, sm.families.Binomial()).fit(tol=1e-12)
    residuals = fit.resid_response / np.sqrt(1 - fit.get_influence().hat_matrix_diag)
    moves = (design * residuals[:, None]) @ fit.normalized_cov_params[:, :5]
    errors = np.linalg.norm(moves @ (np.eye(6)[1:] - 1 / 6), axis=0)
    study_of(project, frame).run()
    config, tables = project.study.config, project.tables
    kept = (tables[name] for name in ("items", "answers", "labels", "trials", "verdicts"))
    evidence, overall = Evidence(config, StudyTables(*kept)), slices_of(config, tables["items"])[0]
    strength = built_in_metrics(config)[metric]
    for system, error in enumerate(errors):
        evidence.only = "j", str(system), "baseline"
        found = strength.estimator(*strength.select(evidence), overall)
        assert np.linalg.norm(found.influence) == pytest.approx(error, rel=1e-5)
        assert found.draws.std() == pytest.approx(error, rel=0.08)


@pytest.mark.parametrize(("seed", "systems"), [(5, "abc"), (7, "abcde"), (10, "abcd")])
def test_a_strength_is_retraced_to_its_last_digit(project, seed, systems):
    draw = random.Random(seed)
    own = {"category": lambda i: "uv"[i % 2], "answer": lambda i: "x" * draw.randint(1, 50)}
    project.write("answers.csv", answers(36, systems, **own))
    said = (pairs(lambda *_: draw.choice(["first", "second", "tie"]), 36, systems) for _ in "jk")
    judges = {name: project.recorded(name, next(said)) for name in "jk"}
    record = RunRecord(project.leaderboard(task="pairwise", answers="answers.csv", judges=judges))
    cells = [cell for name, cell in record.results.cells.items() if "bradley_terry" in name]
    assert cells and all(same(summarise(record, cell)["value"], cell["value"]) for cell in cells)


def test_a_large_study_keeps_few_fits_and_gives_the_same_cells(project, monkeypatch):
    whole = study_of(project, arena(0, 300)).run()
    made, most, fit = [], [], bradley_terry.fit

    def watched(*arguments):
        most.append(sum(earlier() is not None for earlier in made))
        made.append(weakref.ref(found := fit(*arguments)))
        return found

    monkeypatch.setattr(bradley_terry, "fit", watched)
    monkeypatch.setattr("judgeaudit.metrics.definitions.strengths._BATTLES_KEPT", 300)
    assert str(project.run()) == str(whole)
    assert len(made) > 12 and max(most) <= 2
    assert not any(earlier() for earlier in made)


def test_uneven_pairings_lead_with_strengths_which_win_rates_get_wrong(project):
    study_of(project, arena(1, 1500)).run_jobs()
    results = project.leaderboard()
    view = results.views()[0]
    assert view.value("human", "win_rate", "3") > view.value("human", "win_rate", "2")
    assert [row[0].text for row in systems(view)[0].rows] == list("012345")
    assert "read strengths and not win rates" in (project.work.results / "report.html").read_text()
    lineage = explain(project.work.results, "j/bradley_terry/2/x", None)
    assert lineage["value"] == pytest.approx(lineage["stored_value"], abs=1e-9)
    assert len(lineage["compared_with"]) > len(lineage["verdicts"]) == lineage["n"]


def test_a_round_robin_leads_with_win_rates(project):
    rows = pairs(lambda i, a, b: WORDS[(i + ord(a) * ord(b)) % 3 - 1], systems="abc")
    given, judges = project.write("a.csv", answers(12, "abc")), {"j": project.recorded("j", rows)}
    view = project.leaderboard(task="pairwise", answers=given, judges=judges).views()[0]
    assert systems(view)[0].groups[1] == "Win rate"


@pytest.mark.parametrize(
    ("battles", "cause"),
    [
        ("ab1 ac1 bc1 bc-1", "a never lost"),
        ("ab0 ac1 bc1", "c never beat"),
        ("ab0 cd0 de0", "the group of a, b never met"),
        ("ab0 cd0 de0 ac1", "the group of a, b never lost"),
    ],
)
def test_where_no_strength_is_finite_there_is_no_number(project, battles, cause):
    rows = [
        {"item": n, "question": "Q", "first": b[0], "second": b[1], "j": WORDS[int(b[2:])]}
        | {"first_answer": "x" * (n % 7), "second_answer": "yy", "people": "tie"}
        for n, b in enumerate(battles.split() * 12)
    ]
    found = study_of(project, pd.DataFrame(rows)).run()
    ours = [row for row in found.values() if row["judge"] == "j" and "bradley" in row["metric"]]
    assert ours and all(math.isnan(row["value"]) and math.isnan(row["low"]) for row in ours)
    assert math.isnan(found["j/system_kendall/overall"]["value"])
    assert f"Under j, no Bradley–Terry strength is finite: {cause}" in project.notes


@pytest.mark.parametrize("kind", ["longer wins", "fixed lengths", "no texts"])
def test_length_is_controlled_only_where_it_can_be(project, kind):
    frame = arena(2, 400)
    if kind == "longer wins":
        frame["j"] = np.sign(frame["longer"]).map(WORDS)
    else:
        frame = frame[frame["first"] + frame["second"] == 1]
        texts = (
            ("a", "bbb") if kind == "fixed lengths" else ["(This text is not in the files.)"] * 2
        )
        frame = frame.assign(first_answer=texts[0], second_answer=texts[1])
    found = study_of(project, frame).values()
    assert math.isfinite(found["j/bradley_terry/0/overall"])
    assert math.isnan(found.get("j/bradley_terry_length_controlled/0/overall", math.nan))


@given(st.lists(st.tuples(*[st.integers(0, 4)] * 2, st.sampled_from([0, 0.5, 1])), max_size=60))
def test_each_player_is_expected_to_earn_what_it_earned(battles):
    battles = [(0, 1, 0.5), *(battle for battle in battles if battle[0] != battle[1])]
    first, second, points = map(np.array, zip(*battles, strict=True))
    present = sorted({*first, *second})
    reach = np.eye(5)
    reach[first[points > 0], second[points > 0]] = reach[second[points < 1], first[points < 1]] = 1
    if not np.linalg.matrix_power(reach, 5)[np.ix_(present, present)].all():
        with pytest.raises(bradley_terry.NoStrengthsError):
            bradley_terry.fit(first, second, points, 5)
        return
    strengths = bradley_terry.fit(first, second, points, 5).strengths
    excess = points - 1 / (1 + np.exp(strengths[second] - strengths[first]))
    assert np.bincount(first, excess, 5) == pytest.approx(np.bincount(second, excess, 5), abs=1e-6)
    assert np.nansum(strengths) == pytest.approx(0, abs=1e-8)


@given(st.lists(st.lists(st.integers(0, 5), min_size=12, max_size=12), min_size=1, max_size=4))
def test_the_order_of_systems_is_scipys_tau_b(rows):
    sums = np.hstack([rows, np.ones((len(rows), 12))])
    expected = [kendalltau(row[:6], row[6:]).statistic for row in rows]
    assert association.system_kendall(sums) == pytest.approx(expected, nan_ok=True)


def test_tied_scores_stay_tied_in_any_order_of_rows(project):
    given = {"a": [0.1, 0.2, 0.3], "b": [0.3, 0.2, 0.1], "c": [0.9, 0.9, 0.9]}
    assert np.sum(given["a"]) != np.sum(given["b"])
    labels = singles(lambda i, s: "abc".index(s) / 2, 3, "abc")
    found = project.values(
        task="rating",
        scale=[0, 1],
        answers=project.write("a.csv", answers(3, "abc")),
        labels=project.write("l.csv", labels),
        judges={"j": project.recorded("j", singles(lambda i, s: given[s][i], 3, "abc"))},
    )
    assert found["j/system_kendall/overall"] == pytest.approx(2 / math.sqrt(2 * 3))


@pytest.mark.parametrize(("items", "repeats"), [(150, 1), (60, 4)])
def test_the_intervals_cover(project, items, repeats):
    """A group's repeats all end alike, so intervals that ignored groups would be too short."""
    draw, true = np.random.default_rng(0), np.array([0.6, 0.3, 0.1, -0.1, -0.3, -0.6])
    one = draw.integers(6, size=items)
    other = (one + draw.choice([1, 1, 2, 3], items)) % 6
    frame = pd.DataFrame({"first": one, "second": other, "group": range(items)})
    frame = frame.loc[frame.index.repeat(repeats)].assign(item=range(items * repeats), question="Q")
    frame = frame.assign(first_answer="a", second_answer="b", j="tie", people="tie")
    study_of(project, frame).run()
    config, tables = project.study.config, project.tables
    metric, (piece,) = built_in_metrics(config)["bradley_terry"], slices_of(config, tables["items"])
    group = tables["trials"]["item"].astype(int).to_numpy()[tables["verdicts"]["trial"]] // repeats
    covered = []
    for _ in range(400 if IN_CI else 150):
        won = np.sign(true[one] - true[other] + draw.logistic(size=items))
        kept = [tables[name] for name in ("items", "answers", "labels", "trials")]
        evidence = Evidence(config, StudyTables(*kept, tables["verdicts"].assign(value=won[group])))
        for system, strength in enumerate(true):
            evidence.only = "j", str(system), "baseline"
            (selection,) = metric.select(evidence)
            low, high = intervals.interval(metric.estimator(selection, piece), None)
            covered += [low <= strength <= high] * (not math.isnan(low))
    assert 0.93 <= np.mean(covered) <= 0.985
