"""Each formula, worked out as it is printed, gives its cell's value."""

import math
import random
import re

import pytest
from helpers import answers, column, of_traces, singles, traces

from judgeaudit.lineage.run_record import RunRecord
from judgeaudit.lineage.summary import summarise
from judgeaudit.results.folder import Results
from judgeaudit.study.load import default_studies

SIGNS = str.maketrans({"×": "*", "−": "-", "²": "**2", "√": "sqrt"})


def worked_out(folder):
    """The metrics whose cells have no formula, or not all of them."""
    record, without = RunRecord(Results(folder), None), set()
    for cell in record.results.cells.values():
        text = summarise(record, cell)["arithmetic"]
        # The value comes after its formula, or before it where words follow.
        found = re.match(r"(.*?) = ", text) or re.match(r"\S+: ([\d(][^a-z]*)\. [A-Z]", text)
        if math.isnan(cell["value"]) or record.results.about(cell["metric"]).is_count:
            continue
        if not found:
            without.add(cell["metric"])
            continue
        code = re.sub(r"\|(.*?)\|", r"abs(\1)", found[1].translate(SIGNS))
        value = eval(re.sub(r"\b0 / 0\b(?!\.)", "0", code), {"sqrt": math.sqrt})
        assert value == pytest.approx(cell["value"], abs=2e-4), (cell["cell"], text)
    return without


@pytest.mark.xdist_group("default studies")
@pytest.mark.parametrize("study", default_studies())
def test_in_the_bundled_studies(minis, study):
    fitted = {"bradley_terry", "bradley_terry_length_controlled"}
    assert worked_out(minis / "results" / study) <= fitted


@pytest.mark.parametrize("sampling", ["random", "by_verdict"])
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
