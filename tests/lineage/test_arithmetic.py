"""Each formula, worked out as it is printed, gives its cell's value."""

import math
import random
import re

import pytest
from helpers import answers, column, of_traces, pairs, singles, traces

from judgeaudit.lineage.run_record import RunRecord
from judgeaudit.lineage.summary import summarise
from judgeaudit.metrics.definitions import built_in_metrics
from judgeaudit.results.folder import Results
from judgeaudit.study.load import default_studies

SIGNS = str.maketrans({"×": "*", "−": "-", "²": "**2", "√": "sqrt"})
FITTED = {"bradley_terry", "bradley_terry_length_controlled"}


def worked_out(folder):
    """The metrics whose cells have no formula, or not all of them."""
    record, without = RunRecord(Results(folder), None), set()
    for cell in record.results.cells.values():
        text = summarise(record, cell)["arithmetic"]
        kept = re.search(r", kept within (\S+) and (\S+)(?=\. )", text)
        text = text.replace(kept[0], "") if kept else text
        # The value comes after its formula, or before it where words follow.
        found = re.match(r"(.*?) = ", text) or re.match(r"\S+: ([-\d(][^a-z]*)\. [A-Z]", text)
        if math.isnan(cell["value"]) or record.results.about(cell["metric"]).is_count:
            continue
        if not found:
            without.add(cell["metric"])
            continue
        code = re.sub(r"\|(.*?)\|", r"abs(\1)", found[1].translate(SIGNS))
        value = eval(re.sub(r"\b0 / 0\b(?!\.)", "0", code), {"sqrt": math.sqrt})
        value = min(max(value, float(kept[1])), float(kept[2])) if kept else value
        assert value == pytest.approx(cell["value"], abs=2e-4), (cell["cell"], text)
    return without


@pytest.mark.xdist_group("default studies")
@pytest.mark.parametrize("study", default_studies())
def test_in_the_bundled_studies(minis, study):
    assert worked_out(minis / "results" / study) <= FITTED


@pytest.mark.parametrize("sampling", ["random", "by_verdict", "by_label"])
def test_of_scores_and_estimates(project, sampling):
    table = traces(120)
    table["human"] = table["human"].astype(str).mask(table.index >= 60, "")
    of_traces(project, table, j=column("points", scale=[0, 10], pass_at=5))
    results = project.leaderboard(label_sampling=sampling)
    assert results.rows("roc_auc") and results.rows("estimated_score")
    assert bool(results.rows("estimated_accuracy")) is (sampling == "by_verdict")
    assert worked_out(results.folder) == {"threshold"}


def test_of_ratings(project):
    draw = random.Random(0)

    def ratings():
        return singles(lambda i, _: min(i % 5 + draw.randint(1, 2), 5), 20)

    labels = [row | {"rater": rater} for rater in "xyz" for row in ratings()]
    project.run_jobs(
        task="rating",
        scale=[1, 5],
        answers=project.write("a.csv", answers(20)),
        labels=project.write("l.csv", labels),
        judges={name: project.recorded(name, ratings()) for name in "jk"},
    )
    assert worked_out(project.work.results) == set()


def on_request(project):
    return [name for name, m in built_in_metrics(project.study.config).items() if m.on_request]


@pytest.mark.parametrize(("lowest", "sampling"), [(1, "random"), (-2, "by_verdict")])
def test_of_estimated_ratings_and_what_they_give_on_request(project, lowest, sampling):
    draw = random.Random(0)

    def ratings(items):
        return singles(lambda i, _: lowest + min(i % 5 + draw.randint(0, 1), 4), items)

    labels = [row | {"rater": rater} for rater in "xyz" for row in ratings(20)]
    project.set(
        task="rating",
        scale=[lowest, lowest + 4],
        answers=project.write("a.csv", answers(30)),
        labels=project.write("l.csv", labels),
        judges={name: project.recorded(name, ratings(30)) for name in "jk"},
        label_sampling=sampling,
        sampled_by="j" if sampling == "by_verdict" else None,
    )
    results = project.leaderboard(metrics=on_request(project))
    assert results.cells["j/estimated_score/a/overall"]["value"] > lowest + 1
    assert worked_out(results.folder) == {"votes_per_rater"}


def test_of_an_estimate_that_is_kept_on_the_scale(project):
    """The judge gives the top to every answer with no label, and understates the others."""
    verdicts = singles(lambda i, _: 5 if i >= 12 else 2 + i % 2, 60, "a")
    results = project.leaderboard(
        task="rating",
        scale=[1, 5],
        answers=project.write("a.csv", answers(60, "a")),
        labels=project.write("l.csv", singles(lambda i, _: 4 + i % 2, 12, "a")),
        judges={"j": project.recorded("j", verdicts)},
    )
    assert results.cells["j/estimated_score/a/overall"]["value"] == 5
    assert worked_out(results.folder) == set()


def test_of_what_pairs_give_on_request(project):
    verdicts = pairs(lambda i, a, b: ("first", "second", "tie")[(i + (a < b) * (i % 2)) % 3])
    rows = [row | {"probability": 0.6 + n % 4 / 10} for n, row in enumerate(verdicts)]
    judges = {"j": project.recorded("j", rows)}
    project.set(task="pairwise", answers=project.write("a.csv", answers()), judges=judges)
    results = project.leaderboard(metrics=on_request(project))
    assert results.rows("expected_win_rate_standard_error")
    assert worked_out(results.folder) <= FITTED
