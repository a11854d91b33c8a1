"""The studies that `make run` regenerates from archived calls, and their reports in a browser."""

import json
import shutil

import nbformat
import papermill
import pytest
from helpers import IN_CI, ROOT, cli, read_csv
from recompute import wrong_cells

from judgeaudit.study.load import default_studies
from judgeaudit.study.probes import built_in_probes

pytestmark = pytest.mark.xdist_group("default studies")


@pytest.mark.parametrize("study", default_studies())
def test_results_equal_the_reference(minis, study):
    for name in ("metrics.csv", "comparison.csv"):
        committed = ROOT / "results" / "reference" / study / name
        assert read_csv(minis / "results" / study / name) == read_csv(committed)


@pytest.mark.parametrize("study", default_studies())
def test_every_cell_comes_back_from_what_explain_lists(minis, study):
    """Or, outside CI, three of each metric."""
    sample = None if IN_CI else 3
    assert wrong_cells(minis, study, sample) == []


def test_they_are_what_they_are_said_to_be(minis):
    probed = {
        row["probe"] for row in read_csv(minis / "results" / "reliability-mini" / "metrics.csv")
    }
    assert probed >= built_in_probes().keys()
    assert (
        len({row["slice"] for row in read_csv(minis / "results" / "qa-mini" / "metrics.csv")}) == 8
    )
    assert sum(path.stat().st_size for path in (ROOT / "data" / "calls").iterdir()) < 2_000_000


def test_an_item_shows_its_calls_and_the_verdicts_that_break_its_ranking(minis):
    arguments = "explain", "sage-mini", "flan-t5-base tov", "--item", "math-1"
    found = json.loads(cli(minis, *arguments, "--json").stdout)
    assert len(found["broken_by"]) == found["item_value"] > 0
    (call,) = found["verdicts"][0]["calls"]
    assert "17 times 6" in call["request"]["messages"][0]["content"] and call["model_version"]
    shown = cli(minis, *arguments).stdout
    assert call["key"] in shown and "nearest consistent ranking" in shown
    panel = cli(minis, "explain", "sage-mini", "panel ipi", "--item", "math-1").stdout
    assert "Parent: SmolLM2-360M" in panel


def test_verify_falls_back_on_the_committed_reference(tmp_path):
    assert "results/reference/qa-mini" in cli(tmp_path, "verify", "qa-mini").stdout


def test_the_example_notebook(minis, tmp_path):
    shutil.copy(ROOT / "notebooks" / "example.ipynb", tmp_path)
    done = papermill.execute_notebook(
        tmp_path / "example.ipynb", None, cwd=minis, progress_bar=False
    )
    assert "flan-t5-base" in nbformat.writes(done)


def test_a_terminal_that_has_only_ascii(tmp_path):
    shown = cli(tmp_path, "list", "metrics", env={"PYTHONIOENCODING": "ascii"}).stdout
    assert "Cohen's \\u03ba" in shown
    assert "cost_per_1000" in shown and "cascade_share" in shown
