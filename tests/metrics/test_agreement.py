"""Agreement, calibration and corrected scores, against independent libraries."""

from unittest import mock

import krippendorff
import numpy as np
import pytest
from helpers import answers, pairs, singles
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import jensenshannon
from sklearn.metrics import brier_score_loss, cohen_kappa_score, f1_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa
from statsmodels.stats.multitest import multipletests

from judgeaudit import measures
from judgeaudit.stats import intervals, reductions
from judgeaudit.stats.association import holm

WORDS = ("incorrect", "correct")


def with_gaps(random, shape, classes=5, gaps=0.25):
    return np.where(random.random(shape) < gaps, np.nan, random.integers(1, classes + 1, shape))


@given(st.integers(0, 2**31), st.integers(2, 5))
def test_array_measures(seed, classes):
    random = np.random.default_rng(seed)
    table, whole = with_gaps(random, (40, 4), classes), with_gaps(random, (40, 4), classes, 0)
    for level in ("nominal", "ordinal"):
        expected = krippendorff.alpha(table.T, level_of_measurement=level)
        assert measures.krippendorff_alpha(table, ordinal=level == "ordinal") == pytest.approx(
            expected
        )
    assert measures.fleiss_kappa(whole) == pytest.approx(fleiss_kappa(aggregate_raters(whole)[0]))
    one, other = table[~np.isnan(table[:, :2]).any(axis=1), :2].T
    assert measures.cohen_kappa(*table.T[:2]) == pytest.approx(cohen_kappa_score(one, other))
    assert measures.macro_f1(*table.T[:2]) == pytest.approx(f1_score(other, one, average="macro"))
    distances = jensenshannon(whole[:20], whole[20:], base=2, axis=1)
    assert measures.js_distance(whole[:20], whole[20:]) == pytest.approx(
        np.nan_to_num(distances).mean(), abs=1e-7
    )


@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
def test_holm(p_values):
    with mock.patch("gc.collect"):  # statsmodels calls it each time.
        assert holm(np.array(p_values)) == pytest.approx(multipletests(p_values, method="holm")[1])


@pytest.mark.parametrize("seed", range(2))
def test_ratings_with_gaps(project, seed):
    random = np.random.default_rng(seed)
    table, votes = with_gaps(random, (60, 3)), with_gaps(random, (60, 2), gaps=0)

    def rows(column, **more):
        return [
            row | more
            for row in singles(lambda i, s: "" if np.isnan(column[i]) else column[i], 60, "a")
        ]

    project.set(task="rating", scale=[1, 5], answers=project.write("a.csv", answers(60, "a")))
    judges = {f"j{n}": project.recorded(f"j{n}", rows(table[:, n])) for n in range(3)}
    project.write("labels.csv", rows(votes[:, 0], rater="x") + rows(votes[:, 1], rater="y"))
    found = project.values(judges=judges, labels="labels.csv")
    rated = ~np.isnan(table[:, 0])
    said, meant = table[rated, 0], votes[rated].mean(axis=1)
    halves = [(2 * values).astype(int) for values in (said, meant)]
    expected = {
        "j0/spearman": stats.spearmanr(said, meant).statistic,
        "j0/kendall": stats.kendalltau(said, meant).statistic,
        "j0/weighted_kappa": cohen_kappa_score(*halves, labels=range(2, 11), weights="quadratic"),
        "j0/mean_offset": (said - meant).mean(),
        "j0/held_out_error": np.abs(said[:, None] - votes[rated]).mean(),
        "human/held_out_error": np.abs(votes[:, 0] - votes[:, 1]).mean(),
        "all judges/krippendorff_alpha": krippendorff.alpha(
            table.T, level_of_measurement="nominal"
        ),
        "all raters/krippendorff_alpha_ordinal": krippendorff.alpha(
            votes.T, level_of_measurement="ordinal"
        ),
    }
    assert {name: found[f"{name}/overall"] for name in expected} == pytest.approx(expected)


def test_calibration_from_probabilities(project):
    random = np.random.default_rng(0)
    chance = (random.random(80) * 0.99).round(3) + 0.0004
    votes = random.random((80, 3)) < chance[:, None] ** 2
    rows = [
        row | {"probability": chance[n]}
        for n, row in enumerate(singles(lambda i, s: WORDS[int(chance[i] > 0.5)], 80, "a"))
    ]
    labels = [
        row for k in range(3) for row in singles(lambda i, s, k=k: WORDS[int(votes[i, k])], 80, "a")
    ]
    project.set(task="correctness", answers=project.write("a.csv", answers(80, "a")))
    with pytest.raises(Exception, match="probability_of"):
        project.run(judges={"j": project.recorded("j", rows)})
    judge = project.recorded("j", rows, probability_of="correct")
    found = project.values(judges={"j": judge}, labels=project.write("l.csv", labels))
    share, said = votes.mean(axis=1), chance > 0.5
    confidence, agreeing = np.maximum(chance, 1 - chance), np.where(said, share, 1 - share)
    gaps = np.bincount((confidence * 10 + 1e-9).astype(int).clip(max=9), confidence - agreeing)
    split = (share > 0) & (share < 1)
    others = [np.delete(votes, k, axis=1) for k in range(3)]
    held_out = [(k, rest[:, 0], rest[:, 0] == rest[:, 1]) for k, rest in enumerate(others)]
    expected = {
        "j/brier": 2 * brier_score_loss(votes.ravel(), chance.repeat(3)),
        "j/js_distance": jensenshannon([chance, 1 - chance], [share, 1 - share], base=2).mean(),
        "j/ece": np.abs(gaps).sum() / 80,
        "j/accuracy_split": (said == (share > 0.5))[split].mean(),
        "j/accuracy_unanimous": (said == (share > 0.5))[~split].mean(),
        "j/held_out_accuracy": np.concatenate(
            [(said == label)[ok] for _, label, ok in held_out]
        ).mean(),
        "human/held_out_accuracy": np.concatenate(
            [(votes[:, k] == label)[ok] for k, label, ok in held_out]
        ).mean(),
    }
    assert {name: found[f"{name}/overall"] for name in expected} == pytest.approx(expected)
    assert set(project.table("reliability")["source"]) == {"label probabilities"}


def test_two_orders_and_repeats_make_distributions(project):
    always_first = pairs(lambda *_: "first")
    wavering = [
        r | {"repeat": n}
        for n, w in enumerate(("first", "second"))
        for r in pairs(lambda *_, w=w: w)
    ]
    judges = {
        "orders": project.recorded("o", always_first),
        "repeats": project.recorded("r", wavering),
    }
    found = project.values(
        task="pairwise",
        answers=project.write("a.csv", answers()),
        labels=project.write("l.csv", always_first),
        judges=judges,
    )
    assert found["orders/js_distance/overall"] == found["repeats/js_distance/overall"] == 0
    assert project.table("reliability")["source"].tolist() == ["its two orders", "repeats"]


def test_a_narrow_majority_and_a_panels_voters(project):
    def verdicts(baseline, noise):
        return singles(baseline) + [row | {"probe": "noise"} for row in singles(noise)]

    judges = {
        "x": project.recorded("x", verdicts(lambda *_: "correct", lambda i, s: WORDS[i >= 3])),
        "y": project.recorded("y", singles(lambda i, s: WORDS[i >= 4])),
        "z": project.recorded("z", singles(lambda i, s: "correct" if i < 11 else "")),
        "panel": {"kind": "panel", "members": ["x", "y", "z"]},
    }
    found = project.values(
        task="correctness", answers=project.write("a.csv", answers()), judges=judges
    )
    assert found["x/narrow_flip_rate/overall@all probes"] == 0.75
    assert found["x/clear_flip_rate/overall@all probes"] == 0
    assert found["panel/panel_voters_2/overall"] == pytest.approx(1 / 12)
    assert set(project.table("examples", kind="split")["item"]) == {"q000", "q001", "q002", "q003"}


def test_a_corrected_score_equals_ppi_pythons(project):
    ppi = pytest.importorskip("ppi_py", reason="needs ppi-python, from the ci extra")
    random = np.random.default_rng(0)
    truth = random.random(1000) < 0.5
    said = np.where(truth, random.random(1000) < 0.95, random.random(1000) < 0.35)
    cells = project.run(
        task="correctness",
        answers=project.write("a.csv", answers(1000, "a")),
        labels=project.write("l.csv", singles(lambda i, s: WORDS[int(truth[i])], 200, "a")),
        judges={"j": project.recorded("j", singles(lambda i, s: WORDS[int(said[i])], 1000, "a"))},
    )
    data = [values.astype(float) for values in (truth[:200], said[:200], said[200:])]
    cell = cells["j/corrected_score/a/overall"]
    assert cell["value"] == pytest.approx(ppi.ppi_mean_pointestimate(*data, lam=0.8)[0])
    theirs = np.ravel(ppi.ppi_mean_ci(*data, alpha=0.05, lam=0.8))
    assert [cell["low"], cell["high"]] == pytest.approx(theirs, abs=0.006)
    assert cells["j/score/a/overall"]["low"] > 0.5 > cell["low"]


@pytest.mark.parametrize(("labelled", "false_pass"), [(20, 0.1), (20, 0.4), (100, 0.1)])
def test_a_corrected_scores_interval_covers(labelled, false_pass):
    random, resampler = np.random.default_rng(0), intervals.Resampler(0, list(map(str, range(400))))
    known, covered = np.arange(400) < labelled, 0
    for _ in range(1000):
        truth = random.random(400) < 0.5
        said = (truth | (random.random(400) < false_pass)).astype(float)
        tally = np.stack([said, (truth - said) * known, np.ones(400), known], axis=1)
        found = intervals.estimate(
            tally, lambda s: reductions.ratios(s).sum(axis=-1), resampler, known
        )
        low, high = intervals.sparse_interval(found, (0, 1))
        covered += low <= 0.5 <= high
    assert covered >= 930
