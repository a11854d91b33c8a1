"""The launcher and Snakemake, as a user runs them."""

import ast
import re
import subprocess
import sys

import pytest
from helpers import ROOT, alphabetical, answers, pairs, read_csv

from judgeaudit.paths import PACKAGE
from judgeaudit.workflow.code import sources_of
from judgeaudit.workflow.stages import STAGES, stage_module

NASTY = "=1+1 <script>alert(1)</script> $x_1$ \\input{a} [bold] | & %"


def small_study(project, judge="j"):
    project.write("answers.csv", answers())
    judges = {
        judge: project.recorded("good", pairs(alphabetical)),
        "lazy": project.recorded("lazy", pairs(lambda *_: "tie")),
    }
    labels = project.write("labels.csv", pairs(alphabetical, ordered=False))
    return project.set(task="pairwise", answers="answers.csv", labels=labels, judges=judges)


def stages_run(done):
    return [s for s in re.findall(r"^study: (\w+)$", done.stderr, re.MULTILINE) if s in STAGES]


def test_a_study_from_first_run_to_failed_run(project):
    done = small_study(project, NASTY).cli("run", "study.yaml")
    results = project.work.results
    assert stages_run(done) == list(STAGES)
    assert "IPI" in done.stdout and "[bold]" in done.stdout and "report.html" in done.stdout
    assert "Building DAG" not in done.stdout + done.stderr

    header = "cell,judge,metric,subject,slice,probe,value,low,high,n,n_items,excluded\n"
    assert (results / "metrics.csv").read_text().startswith(header)
    assert {row["judge"] for row in read_csv(results / "metrics.csv")} >= {"'" + NASTY, "lazy"}
    report = (results / "report.html").read_text()
    assert "<script>alert" not in report and "&lt;script&gt;alert" in report
    assert "mostly ties" in report and "import Report" not in report
    assert not re.search(r"""(src|href)=["']?(https?:)?//""", report)
    assert r"\input" not in (results / "leaderboard.tex").read_text()
    assert r"\<script\>" in (results / "leaderboard.md").read_text()
    assert (results / "figures" / "consistency.pdf").read_bytes().startswith(b"%PDF")

    before = (results / "metrics.csv").stat().st_mtime_ns
    assert stages_run(project.cli("run", "study.yaml")) == []
    plain = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "--cores", "1"]
    asked = subprocess.run(
        [*plain, "--config", "studies=study.yaml"],
        cwd=project.folder,
        capture_output=True,
        text=True,
    )
    assert "Nothing to be done" in asked.stdout + asked.stderr
    assert (results / "metrics.csv").stat().st_mtime_ns == before

    project.write("results/study/my notes.txt", "mine")
    project.set(seed=1)
    assert stages_run(project.cli("run", "study.yaml")) == [
        "metrics",
        "compare",
        "report",
        "publish",
    ]
    assert (results / "my notes.txt").read_text() == "mine"

    whole = {path.name: path.read_bytes() for path in results.glob("*.*")}
    project.write("lazy.csv", pairs(lambda *_: "maybe"))
    failed = project.cli("run", "study.yaml", status=2)
    assert "lazy.csv, row 2: the verdict 'maybe'" in failed.stderr
    assert {path.name: path.read_bytes() for path in results.glob("*.*")} == whole


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["run", "peer-rnak"], "Did you mean 'peer-rank'"), (["run", "study.yaml"], "'gone.csv'")],
)
def test_bad_usage_exits_with_2(project, arguments, message):
    small_study(project).set(labels="gone.csv")
    assert message in project.cli(*arguments, status=2).stderr


def test_list(project):
    listed = project.cli("list").stdout
    assert "peer-rank" in listed and "fleiss_kappa" in listed


@pytest.mark.parametrize("stage", STAGES)
def test_a_stages_code_hash_covers_all_that_it_imports(stage):
    covered = sources_of(stage_module(stage))
    for node in (node for source in covered for node in ast.walk(ast.parse(source.read_text()))):
        if isinstance(node, ast.Import):
            assert not any(name.name.startswith("judgeaudit") for name in node.names)
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0
            for name in (node.module, *(f"{node.module}.{n.name}" for n in node.names)):
                path = PACKAGE.parent.joinpath(*name.split(".")).with_suffix(".py")
                assert path in covered or not path.exists()
    assert (PACKAGE / "stats" / "rankings.py" in covered) == (stage in ("metrics", "report"))
