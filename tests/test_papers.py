from collections import Counter

import pytest
from conftest import PAPERS
from helpers import ROOT, cli, read_csv

from judgeaudit.compare.stage import matches

pytestmark = pytest.mark.xdist_group("papers")


@pytest.mark.parametrize(
    ("study", "match", "differs"),
    [("llmbar", 312, 24), ("peer-rank", 33, 0), ("nq301", 23, 2), ("pandalm", 11, 0)],
)
def test_published_values(papers, study, match, differs):
    rows = read_csv(papers / "results" / study / "comparison.csv")
    assert Counter(row["status"] for row in rows) == Counter(match=match, differs=differs)
    assert not any("No cause" in row["note"] for row in rows)


def test_reference_values(papers):
    for row in read_csv(ROOT / "tests" / "data" / "reference-values.csv"):
        cells = {r["cell"]: r for r in read_csv(papers / "results" / row["study"] / "metrics.csv")}
        found = cells[f"{row['judge']}/{row['metric']}/overall"]["value"]
        assert float(found) == pytest.approx(float(row["value"]), abs=5e-7)


@pytest.mark.parametrize("study", PAPERS)
@pytest.mark.parametrize("name", ["metrics.csv", "comparison.csv"])
def test_the_committed_results_regenerate(papers, study, name):
    committed = ROOT / "results" / "reference" / study / name
    assert read_csv(papers / "results" / study / name) == read_csv(committed)


def test_pandalm_reports_both_accuracies(papers):
    report = (papers / "results" / "pandalm" / "report.html").read_text()
    assert "71.07%" in report and "69.77%" in report


def test_another_directory_core_count_and_hash_seed_give_the_same_bytes(papers, tmp_path):
    cli(tmp_path, "run", "peer-rank", "--cores", "1", env={"PYTHONHASHSEED": "2"})
    one, other = (folder / "results" / "peer-rank" for folder in (papers, tmp_path))
    files = [path.relative_to(one) for path in one.rglob("[!.]*") if path.is_file()]
    assert len(files) > 12
    assert [f for f in files if (one / f).read_bytes() != (other / f).read_bytes()] == []


@pytest.mark.parametrize(
    ("published", "value", "expected"),
    [("25.0", 25.05, True), ("25.0", 25.051, False), ("25", 25.4, True), ("0.41", 0.405, True)],
)
def test_a_match_is_within_half_a_unit_inclusive(published, value, expected):
    assert matches(published, value) == expected
