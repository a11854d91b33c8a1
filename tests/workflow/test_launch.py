"""The launcher and Snakemake, as a user runs them."""

import json
import re
import subprocess
import sys
import threading

import pandas as pd
import pytest
from helpers import ROOT, answers, live, pairs, read_csv, small_study, stages_run
from scripted_server import ScriptedServer

from judgeaudit.fingerprints.steps import STAGES

NASTY = "=1+1 <script>alert(1)</script> $x_1$ \\input{a} [bold] | & %"


def test_a_study_from_first_run_to_failed_run(project):
    done = small_study(project, NASTY).cli("run", "study.yaml", env={})
    results = project.work.results
    assert set(stages_run(done)) == set(STAGES) - {"judge"}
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


def test_the_launcher_shows_results_without_importing_pandas(again):
    """Every command would pay for that import, which is most of the time that it takes to start."""
    done = again.cli("run", "study.yaml", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "IPI" in done.stdout and "typer" in imported
    assert not imported & {"pandas", "numpy", "snakemake"}


def test_list(project):
    listed = project.cli("list").stdout
    assert "peer-rank" in listed and "fleiss_kappa" in listed


def test_two_servers_are_called_at_once_even_on_one_core(project, server):
    meeting = threading.Barrier(2, timeout=60)
    with ScriptedServer() as other:
        server.script = other.script = lambda body: f"Number {meeting.wait()}. [[A]]"
        live(project, server, 1).set(
            judges={"j": server.judge(concurrency=1), "k": other.judge(concurrency=1)}
        )
        project.cli("run", "study.yaml", "--cores", "1", "--", "--until", "collect_replies")
    assert len(server.requests) == len(other.requests) == 2 and not meeting.broken


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"kind": "recorded", "path": "bad.csv"}, "bad.csv, row 2"),
        ({"kind": "openai", "model": "m", "prompt": "bad.j2"}, "'gone' is undefined"),
    ],
    ids=["a file", "a prompt"],
)
def test_one_judges_mistake_is_found_before_another_is_paid(project, server, other, message):
    project.write("bad.csv", pairs(lambda *_: "maybe"))
    project.write("bad.j2", "{{ first }} {{ gone }}")
    other = other | {"base_url": server.url} if "model" in other else other
    live(project, server).set(judges={"a": server.judge(), "z": other})
    assert message in project.cli("run", "study.yaml", status=2).stderr
    assert server.requests == []


def test_two_studies_modules_of_one_name_stay_apart(project):
    for name, verdict in (("yes", True), ("no", False)):
        project.write(f"{name}/helper.py", f"VERDICT = {verdict}")
        project.write(
            f"{name}/mine.py",
            f"def grade(trial):  # {name}\n import helper\n return helper.VERDICT",
        )
        judges = {"j": {"kind": "python", "function": "mine:grade"}}
        keys = {"task": "correctness", "answers": "../a{1}.csv", "judges": judges}
        project.write(f"{name}/{name}.yaml", json.dumps(keys))
    project.write("a{1}.csv", answers())
    project.cli("run", "yes/yes.yaml", "no/no.yaml", "--", "--until", "combine_verdicts")
    for name, value in (("yes", 1), ("no", 0)):
        assert set(
            pd.read_parquet(project.folder / "work" / name / "verdicts.parquet")["value"]
        ) == {value}


def test_the_leaderboard_comes_before_the_report(project):
    small_study(project)
    done = project.cli("run", "study.yaml", "--", "--until", "write_leaderboard")
    assert (
        "IPI" in done.stdout
        and "stopped before" in done.stdout
        and "report.html" not in done.stdout
    )


def test_plain_snakemake_must_be_as_new_as_the_package_asks():
    (least,) = re.findall(r'"snakemake>=([\d.]+)', (ROOT / "pyproject.toml").read_text())
    assert f'min_version("{least}")' in (ROOT / "Snakefile").read_text()
