import itertools
import math
import statistics

import numpy as np
import pytest
from helpers import answers, singles
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from judgeaudit.lineage.explain import explain
from judgeaudit.lineage.run_record import RunRecord
from judgeaudit.report.cards import cards_of
from judgeaudit.report.tables import tables_of
from judgeaudit.results.folder import Results
from judgeaudit.stats import intervals, ranks, reductions, voting

RANKED = {
    "spearman": (ranks.spearman_values, stats.spearmanr),
    "kendall": (ranks.kendall_values, stats.kendalltau),
}


def rated(project, scores, votes, scale=(1, 5), **columns):
    """Each judge's scores and each rater's votes, as a value for each item."""
    items = len(next(iter(votes.values())))

    def rows(values, **more):
        return [row | more for row in singles(lambda i, _: values[i], items, "a")]

    labels = [row for rater, values in votes.items() for row in rows(values, rater=rater)]
    return project.set(
        task="rating",
        scale=scale,
        answers=project.write("a.csv", answers(items, "a", **columns)),
        labels=project.write("labels.csv", labels),
        judges={name: project.recorded(name, rows(values)) for name, values in scores.items()},
    )


def test_a_majority_is_of_passes_and_fails_under_pass_at(project):
    three = {"x": [4, 1, 4], "y": [5, 2, 4], "z": [2, 5, 5]}
    rated(project, three, {f"rater {name}": votes for name, votes in three.items()})
    project.keys["judges"]["p"] = {"kind": "panel", "members": list(three), "rule": "majority"}
    found = project.values(pass_at=4, label_rule="majority")
    assert project.table("verdicts", judge="p")["value"].tolist() == [4.5, 1.5, 4]
    assert (found["p/accuracy/overall"], found["p/pass_rate/overall"]) == (1, pytest.approx(2 / 3))
    assert found["z/accuracy/overall"] == pytest.approx(1 / 3)
    assert project.values(pass_at=None)["p/coverage/overall"] == pytest.approx(1 / 3)


@given(st.lists(st.lists(st.integers(1, 5), min_size=1, max_size=6), min_size=1), st.booleans())
def test_majorities_by_brute_force(rows, by_passing):
    mark = 3 if by_passing else None

    def majority(votes):
        sides = itertools.groupby(sorted(votes), (lambda v: v >= 3) if by_passing else None)
        winners = [side for side in (list(s) for _, s in sides) if 2 * len(side) > len(votes)]
        return statistics.median(winners[0]) if winners else math.nan

    row = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    votes = np.concatenate(rows).astype(float)
    others = [majority(r[:n] + r[n + 1 :]) for r in rows for n in range(len(r))]
    classes = voting.passing(votes, mark)
    np.testing.assert_equal(
        voting.majority_by(row, len(rows), votes, classes), list(map(majority, rows))
    )
    np.testing.assert_equal(voting.majority_of_others(row, votes, classes), others)


def test_ratings_lead_with_correlations_and_say_what_exact_match_is(project):
    truth = [1, 2, 3, 4] * 4
    rated(project, {"j": truth}, {"x": truth, "y": [t + 1 for t in truth]}).run_jobs()
    results = Results(project.work.results)
    assert results.cells["j/accuracy/overall"]["value"] == 0
    leading = tables_of(results, "leaderboard", "slices")
    assert leading[0].header[1].startswith("Pearson")
    assert not any("accuracy" in entry.cell for t in leading for row in t.rows for entry in row)
    claims = cards_of(results)[0].claims
    assert "accuracy" not in str(claims) and "Pearson" in str(claims["Where it holds"])
    assert "unrounded mean" in (results.folder / "leaderboard.md").read_text()


@pytest.mark.parametrize("name", RANKED)
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 40)), min_size=1, max_size=40))
@pytest.mark.filterwarnings("ignore")
def test_pseudo_values_average_to_the_correlation(name, pairs):
    ours, scipys = RANKED[name]
    x, y = np.array(pairs, float).T
    assert ours(x, y).mean() == pytest.approx(scipys(x, y).statistic, abs=1e-12, nan_ok=True)


@pytest.mark.parametrize("name", RANKED)
@pytest.mark.parametrize("steps", [2, 1000])
def test_their_interval_covers(name, steps):
    draw, items, ours = np.random.default_rng(0), 200, RANKED[name][0]

    def sample(size):
        x = draw.normal(size=size)
        return x, np.floor(stats.norm.cdf(x + draw.normal(size=size)) * steps)

    truth, resampler = (
        RANKED[name][1](*sample(200_000)).statistic,
        intervals.Resampler(0, ["a"] * items),
    )
    covered = []
    for _ in range(400):
        tally = np.stack([ours(*sample(items)), np.ones(items)], axis=1)
        found = intervals.estimate(tally, reductions.ratio, resampler, np.ones(items, bool))
        low, high = intervals.interval(found, (-1, 1))
        covered.append(low <= truth <= high)
    assert 0.92 <= np.mean(covered) <= 0.98


def test_continuous_scores(project):
    draw = np.random.default_rng(0)
    label = draw.integers(0, 5, 3000) / 4
    score = np.clip(label + draw.normal(0, 0.2, 3000), 0, 1)
    rated(project, {"j": score}, {"x": label}, (0, 1), category=lambda i: "ab"[i % 2])
    results = project.leaderboard(averages={"mean": ["a", "b"]})
    assert math.isnan(results.cells["j/accuracy/overall"]["value"])
    assert "Spearman" in str(tables_of(results, "leaderboard")[0].header)
    for name, (_, scipys) in RANKED.items():
        a, b = (scipys(score[n::2], label[n::2]).statistic for n in (0, 1))
        for part, value in {
            "overall": scipys(score, label).statistic,
            "b": b,
            "mean": (a + b) / 2,
        }.items():
            cell = results.cells[f"j/{name}/{part}"]
            assert (
                cell["low"] < cell["value"] == pytest.approx(value, abs=1e-9)
                and cell["high"] > value
            )
            assert (
                explain(RunRecord(results), cell["cell"], None, False, None)["value"]
                == cell["value"]
            )


@pytest.mark.parametrize("voted", ["ab", "a"])
def test_unsigned_kendall_has_a_cell_for_the_raters_only_where_they_voted(project, voted):
    ratings = [1, 2, 2, 4, 5, 3]
    rows = [r | {"criterion": c} for c in "ab" for r in singles(lambda i, _: ratings[i], 6, "a")]
    votes = [r | {"rater": "ann", "verdict": 6 - r["verdict"]} for r in rows]
    found = project.values(
        task="rating",
        scale=[1, 5],
        criteria=["a", "b"],
        answers=project.write("a.csv", answers(6, "a")),
        labels=project.write("l.csv", [vote for vote in votes if vote["criterion"] in voted]),
        raters=["ann"],
        judges={"j": project.recorded("j", rows)},
        metrics=["kendall_absolute"],
    )
    assert found["j/kendall/a:overall"] == -1 == -found["j/kendall_absolute/a:overall"]
    assert found["all raters/kendall_absolute/a:overall"] == 1
    assert ("all raters/kendall_absolute/b:overall" in found) == ("b" in voted)


@pytest.mark.parametrize("sampling", [{}, {"label_sampling": "by_verdict", "sampled_by": "wide"}])
def test_scores_that_lie_close_together_correlate_as_surely_as_any(project, sampling):
    random = np.random.default_rng(0)
    labels = random.integers(1, 6, 200)
    scores = np.clip(labels + random.integers(-1, 2, 200), 1, 5)
    given = {"wide": scores, "close": 1 + scores / 1e4}
    judges = {
        name: project.recorded(name, singles(lambda i, _, values=values: values[i], 200, "a"))
        for name, values in given.items()
    }
    project.set(task="rating", scale=[1, 5], answers=project.write("a.csv", answers(200, "a")))
    labelled = project.write("l.csv", singles(lambda i, _: labels[i], 150, "a"))
    cells = project.run(judges=judges, labels=labelled, **sampling)
    metric = "estimated_pearson" if sampling else "pearson"
    wide, close = (cells[f"{judge}/{metric}/overall"] for judge in given)
    for column in ("value", "low", "high"):
        assert close[column] == pytest.approx(wide[column], abs=1e-5)


def test_the_mean_over_systems_takes_those_that_are_listed_and_labelled(project):
    draw = np.random.default_rng(0)
    said, meant = draw.integers(1, 6, (2, 30, 5))
    place = "abcde".index
    verdicts = singles(lambda i, s: said[i, place(s)] if i > place(s) else "", 30, "abcde")
    labels = singles(lambda i, s: meant[i, place(s)], 30, "abce")
    found = project.values(
        task="rating",
        scale=[1, 5],
        answers=project.write("a.csv", answers(30, "abcde")),
        labels=project.write("l.csv", labels),
        judges={"j": project.recorded("j", verdicts)},
        systems=["e", "d", "b"],
    )
    each = [stats.pearsonr(said[n + 1 :, n], meant[n + 1 :, n])[0] for n in (4, 1)]
    assert found["j/system_pearson/e/overall"] == pytest.approx(each[0])
    assert found["j/mean_system_pearson/overall"] == pytest.approx(np.mean(each))
