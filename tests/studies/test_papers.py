import json
import subprocess
import sys
from collections import Counter

import pytest
from conftest import PAPERS
from helpers import ROOT, cli, read_csv
from recompute import wrong_cells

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


@pytest.mark.parametrize("study", PAPERS)
def test_a_sample_of_cells_comes_back_from_what_explain_lists(papers, study):
    assert wrong_cells(papers, study, sample=3) == []


def test_explain_leads_from_a_published_difference_to_the_authors_file(papers):
    shown = cli(papers, "explain", "llmbar", "LLaMA2:Vanilla_NoRules accuracy GPTInst").stdout
    assert "46 / 184 = 0.25" in shown and "Published: 25.5" in shown
    assert "LLaMA2/Vanilla_NoRules/result.json" in shown
    average = json.loads(
        cli(papers, "explain", "llmbar", "GPT-4:CoT/accuracy/Average", "--json").stdout
    )
    assert len(average["derived_from"]) == 5 and len(average["verdicts"]) == 838
    assert all(verdict["reply"] for verdict in average["verdicts"] if verdict["status"] == "ok")
    assert "gpt35/ipi/overall" in cli(papers, "explain", "peer-rank", "ipi", status=2).stderr


def test_the_readmes_case(papers):
    rows = read_csv(papers / "results" / "peer-rank" / "differences.csv")
    gaps = {
        r["metric"]: r
        for r in rows
        if (r["judge"], r["other"], r["slice"]) == ("gpt35", "claude", "overall")
    }
    assert float(gaps["accuracy"]["low"]) < 0 < float(gaps["positional_agreement"]["low"])


def test_a_wheel_runs_outside_the_checkout(mirror, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT], check=True
    )
    (wheel,) = tmp_path.glob("*.whl")
    target, empty = tmp_path / "site packages", tmp_path / "empty"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", target, wheel],
        check=True,
    )
    empty.mkdir()
    installed = {"PYTHONPATH": str(target)}
    assert str(target) in cli(empty, "verify", "pandalm", env=installed).stdout
    cli(empty, "run", "qa-mini", env=installed)
    assert str(target) in (empty / ".snakemake" / "judgeaudit" / "qa-mini.log").read_text()
    committed = ROOT / "results" / "reference" / "qa-mini" / "metrics.csv"
    assert read_csv(empty / "results" / "qa-mini" / "metrics.csv") == read_csv(committed)
