import decimal

import pandas as pd
import pytest
from helpers import column, of_traces, traces

from judgeaudit.fingerprints.steps import Step
from judgeaudit.stages.compare import compare_published, matches
from judgeaudit.study.load import load_study
from judgeaudit.tables.layouts import as_table
from judgeaudit.workflow.graph import Graph

EVERYONE = object()


@pytest.mark.parametrize(
    ("published", "value", "expected"),
    [("25.0", 25.05, True), ("25.0", 25.051, False), ("25", 25.4, True), ("0.41", 0.405, True)],
)
def test_a_match_is_within_half_a_unit_inclusive(published, value, expected):
    with decimal.localcontext(prec=1):  # As a notebook may have set it.
        assert matches(published, value) == expected


@pytest.mark.parametrize(
    ("keys", "replicated"),
    [
        ({"title": "Mine", "seed": 3, "unparsed": "wrong"}, set()),
        ({"sample": 1.0}, set()),
        ({"sample": 20}, EVERYONE),
        ({"labels": "more.csv"}, EVERYONE),
        ({"dataset": {"reader": "peer-rank", "files": "mine.jsonl"}}, EVERYONE),
        ({"judges": {"new": {"kind": "lexical", "metric": "longer"}}}, {"all judges"}),
        (
            {"judges": {"gpt4": {"kind": "openai", "model": "m"}}},
            {"gpt4", "all judges", "peer-weighted"},
        ),
    ],
)
def test_other_data_makes_a_replication(project, keys, replicated):
    cells = compare_published(load_study("peer-rank"), as_table("metrics"))["cell"]
    metrics = pd.DataFrame({"cell": cells, "value": 9.0})
    rows = compare_published(project.set(extends="peer-rank", **keys).study, metrics)
    judges = rows["cell"].str.partition("/")[0]
    same = ~judges.isin(judges if replicated is EVERYONE else replicated)
    assert replicated is EVERYONE or replicated <= set(judges)
    assert rows["status"].tolist() == ["differs" if s else "replication" for s in same]
    assert ("changes unparsed" in rows["note"][0]) == ("unparsed" in keys)


def test_saying_that_a_sample_is_no_replication_reruns_the_comparison(project):
    values = project.write("values.csv", [{"judge": "cheap", "metric": "coverage", "published": 1}])
    of_traces(project, traces(12), cheap=column("cheap")).set(sample=10)
    for said, status in (({}, "replication"), ({"replication": False}, "match")) * 2:
        graph = Graph(project.set(published={"path": values, **said}).study, project.work)
        assert Step("compare_published") in graph.stale
        project.run_jobs("compare")
        assert project.stored("comparison")["status"].tolist() == [status]
