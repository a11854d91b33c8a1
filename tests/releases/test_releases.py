"""What users stored with a release, and the programs that they wrote against it, keep working."""

import json
import re
import shutil
import subprocess
import sys
import tarfile

import papermill
import pytest
from helpers import ROOT, cli, read_csv, without_figures

import judgeaudit
from judgeaudit.fingerprints.steps import Step
from judgeaudit.study.load import load_study
from judgeaudit.workflow.graph import Graph
from judgeaudit.workflow.jobs import Run
from judgeaudit.workflow.workspace import Workspace

RELEASE = ROOT / "tests" / "releases" / "ff6da77"
STUDIES = ("pairs", "written", "rated", "extended")
pytestmark = pytest.mark.xdist_group("releases")


def unpack(folder):
    shutil.copytree(RELEASE / "studies", folder, dirs_exist_ok=True)
    with tarfile.open(RELEASE / "stored.tar.xz") as stored:
        stored.extractall(folder, filter="data")
    return folder


@pytest.fixture
def stored(tmp_path):
    return unpack(tmp_path)


@pytest.fixture(scope="module")
def rerun(tmp_path_factory):
    """Offline, so that a call whose key has changed is a failure."""
    folder = unpack(tmp_path_factory.mktemp("release"))
    for name in STUDIES:
        run = Run(Graph(load_study(folder / f"{name}.yaml"), Workspace(name, folder)), offline=True)
        with without_figures():
            run.until("publish" if name == "pairs" else "compare")
        if name != "pairs":
            run.do(Step("write_leaderboard"))
    return folder


def lost(then, now, path=""):
    """Where `now` lacks or changes something that `then` has. It may add keys."""
    if isinstance(then, dict) and isinstance(now, dict):
        missing = [f"{path}/{key}" for key in then if key not in now]
        shared = (key for key in then if key in now)
        return missing + [p for key in shared for p in lost(then[key], now[key], f"{path}/{key}")]
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [p for n, entry in enumerate(then) for p in lost(entry, now[n], f"{path}/{n}")]
    return [] if str(then) == str(now) else [f"{path}: {then!r:.80} became {now!r:.80}"]


def expected(folder, name):
    return json.loads((folder / "expected" / f"{name}.json").read_text())


def test_the_studies_use_every_key_and_kind(stored):
    schema = json.loads((stored / "study.schema.json").read_text())
    text = "".join(path.read_text() for path in stored.glob("*.yaml"))
    for section in (schema, *schema["$defs"].values()):
        keys = section["properties"]
        assert [key for key in keys if f"{key}:" not in text] == []
        assert f"kind: {keys.get('kind', {}).get('const', '')}" in text


def released(rows, then):
    """The rows of the metrics that the release had. Later versions may add others."""
    known = {row.get("metric") for row in then}
    return [row for row in rows if row.get("metric") in known] if then else rows


@pytest.mark.parametrize("study", STUDIES)
def test_the_store_serves_every_call_and_the_cells_are_the_same(rerun, study):
    tables = sorted((rerun / "expected" / study).glob("*.csv"))
    assert len(tables) == 6
    for table in tables:
        regenerated = Workspace(study, rerun).draft("leaderboard") / table.name
        assert released(read_csv(regenerated), then := read_csv(table)) == then, table.name


def test_a_program_that_uses_every_public_name(rerun):
    printed = subprocess.check_output([sys.executable, RELEASE / "public_names.py"], cwd=rerun)
    then, now = expected(rerun, "public"), json.loads(printed)
    now["frames"]["metrics"] = released(now["frames"]["metrics"], then["frames"]["metrics"])
    assert lost(then, now) == []


def test_plan_gives_what_it_gave(rerun):
    found = json.loads(cli(rerun, "plan", "pairs.yaml", "--json").stdout)
    assert lost(expected(rerun, "plan"), found) == []


@pytest.mark.parametrize("folder", ["stored", "rerun"])
@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("explain", ["majority/accuracy/overall"]),
        ("explain-item", ["a/tov/overall", "--item", "q001"]),
    ],
)
def test_explain_gives_what_it_gave(request, folder, name, arguments):
    folder = request.getfixturevalue(folder)
    found = json.loads(cli(folder, "explain", "pairs.yaml", *arguments, "--json").stdout)
    then = expected(folder, name)
    assert then.pop("chain").keys() <= found["chain"].keys()
    assert lost(then, found) == []


def test_the_archive_serves_every_call(stored):
    shutil.rmtree(stored / "cache")
    cli(stored, "cache", "import", "written.jsonl.xz")
    found = json.loads(cli(stored, "plan", "written.yaml", "--json").stdout)
    assert found["calls_new"] == 0 < found["calls_cached"]


def test_the_bundle_verifies(stored):
    assert "Verified" in cli(stored, "verify", "rated.zip", "--run-python").stdout


def test_the_results_verify_load_and_compare(stored, rerun):
    assert "Verified" in cli(stored, "verify", "pairs.yaml").stdout
    then, now = (folder / "results" / "pairs" for folder in (stored, rerun))
    found = json.loads(cli(stored, "diff", then, now, "--json").stdout)
    assert not any(found[key] for key in ("removed", "moved", "ranks", "flipped"))
    assert "metrics.csv" not in str(found["warnings"])
    known = set(judgeaudit.load(then).metrics["metric"])
    assert known.isdisjoint(cell.split("/")[1] for cell in found["added"])
    assert {cause["kind"] for cause in found["causes"]} <= {"code", "version"}
    for frame in ("metrics", "comparison", "verdicts", "labels"):
        old, new = (getattr(judgeaudit.load(folder), frame) for folder in (then, now))
        new = new[~new["cell"].isin(found["added"])] if frame == "metrics" else new
        assert old.equals(new.reset_index(drop=True))


def test_the_results_notebook_still_runs(stored):
    folder = stored / "results" / "pairs"
    done = papermill.execute_notebook(folder / "report.ipynb", None, cwd=folder, progress_bar=False)
    page = (folder / "report.html").read_text()
    shown = [output.data["text/html"] for cell in done.cells for output in cell.get("outputs", [])]
    then, now = (set(re.findall('data-cell="[^"]+"', html)) for html in (page, "".join(shown)))
    assert len(shown) == 13 and len(then) > 100 and then <= now
