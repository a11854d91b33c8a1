"""The papers that are checked through their tables. Their reports would take minutes more."""

import csv
import json
import re
from collections import Counter

import numpy as np
import pytest
from helpers import ROOT, read_csv
from scipy.stats import kendalltau

from judgeaudit.fingerprints.steps import Step
from judgeaudit.study.downloads import downloads_of
from judgeaudit.study.load import load_study
from judgeaudit.study.suites import load_studies
from judgeaudit.workflow.graph import Graph
from judgeaudit.workflow.jobs import Run
from judgeaudit.workflow.workspace import Workspace

COUNTS = {
    "judgebench": {"match": 30},
    "alt-test": {"match": 157, "differs": 1},
    "hanna": {"match": 213, "differs": 25},
    "alpaca-eval": {"match": 56, "not_run": 8},
}


def regenerated(study, folder):
    run = Run(Graph(study, Workspace(study.name, folder)), offline=True)
    run.until("compare")
    run.do(Step("write_leaderboard"))
    return run


@pytest.mark.parametrize("name", COUNTS)
def test_published_values_and_the_committed_results(mirror, tmp_path, name):
    rows = []
    for study in load_studies(name)[0].values():
        fresh = regenerated(study, tmp_path).graph.work.draft("leaderboard")
        for table in ("metrics.csv", "comparison.csv"):
            committed = ROOT / "results" / "reference" / study.name / table
            assert read_csv(fresh / table) == read_csv(committed)
        rows += read_csv(fresh / "comparison.csv")
    assert Counter(row["status"] for row in rows) == COUNTS[name]
    causes = [row["note"] for row in rows if row["status"] != "match"]
    assert all(cause and "No cause" not in cause for cause in causes)


def test_judgebenchs_verdicts_are_the_decisions_on_record(mirror, tmp_path):
    run = regenerated(study := load_study("judgebench"), tmp_path)
    verdicts = run.read("verdicts").merge(run.read("trials"))
    ours = verdicts.set_index(["judge", "item", "first"])["value"].to_dict()
    assert len(ours) == 4200
    for download in downloads_of(study.config):
        judge = download.path.rpartition("=")[2].removesuffix(".jsonl")
        for row in map(json.loads, (mirror / download.location).read_bytes().splitlines()):
            for first, game in zip("AB", row["judgments"], strict=True):
                decision = {"A>B": 1, "A=B": 0, "B>A": -1}[game["decision"]]
                assert ours[judge, row["pair_id"], first] == decision


def test_hannas_differences_have_the_cause_that_their_notes_give(mirror):
    (download,) = downloads_of(load_study("hanna").config)
    with (mirror / download.location).open(encoding="utf-8", newline="") as stream:
        systems = [row for row in csv.DictReader(stream) if row["Model"] != "Human"]
    names = ("Relevance", "Coherence", "Empathy", "Surprise", "Engagement", "Complexity")
    labels = dict(zip(("RE", "CH", "EM", "SU", "EG", "CX"), names, strict=True))

    def tau(judge, criterion, decimals):
        if criterion == "Avg":
            return np.mean([round(tau(judge, each, decimals)) for each in labels])
        columns = judge.replace(":", f" {criterion} "), labels[criterion]
        means = (np.array([np.mean(json.loads(row[c])) for row in systems]) for c in columns)
        return 100 * abs(kendalltau(*(m.round(decimals) if decimals else m for m in means))[0])

    for row in read_csv(ROOT / "results" / "reference" / "hanna" / "comparison.csv"):
        if row["status"] == "differs":
            judge, _, criterion = row["cell"].split("/")
            noisy, stated = tau(judge, criterion, None), re.search(r"give (.*)\.", row["note"])
            assert abs(noisy - int(row["published"])) <= 0.5 and stated[1] == f"{noisy:.1f}"
            assert tau(judge, criterion, 9) == pytest.approx(float(row["recomputed"]))
