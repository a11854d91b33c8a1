import os
import shutil
import subprocess
import sys
import time

import pytest
from helpers import ROOT, answers, live

UNTIL_JUDGED = ("run", "study.yaml", "--cores", "3", "--", "--until", "collect_replies")


def test_shards_share_the_budget_and_concurrency_and_repeat_no_call(project, server):
    server.script = lambda body: time.sleep(0.05) or "[[A]]"
    live(project, server, 30, concurrency=3).set(shards=3, budget={"calls": 20})
    assert "budget" in project.cli(*UNTIL_JUDGED, status=1).stderr
    assert len(server.requests) == 20
    project.set(shards=2, budget={}).cli(*UNTIL_JUDGED)
    assert len(server.requests) == server.distinct == len(project.stored("replies", "j")) == 60
    assert server.most_in_flight <= 3


def test_only_the_jobs_that_run_a_local_model_ask_for_a_gpu_and_threads(project):
    judges = {"j": {"kind": "local", "model": "any"}}
    project.set(task="pairwise", answers=project.write("a.csv", answers()), judges=judges, shards=2)
    dry_run = ("run", "study.yaml", "--cores", "4", "--", "--dry-run")
    jobs = project.cli(*dry_run, env={"OMP_NUM_THREADS": "3"}).stdout.split("rule ")
    for asked in ("gpu=1", "threads: 3"):
        assert [job.partition(":")[0] for job in jobs if asked in job] == ["ask_judges"] * 2


@pytest.mark.xdist_group("slurm")
def test_a_real_slurm_gives_the_same_bytes(tmp_path):
    if os.geteuid() or not shutil.which("slurmctld"):
        pytest.skip("needs root, and Debian's slurm-wlm, munge and iproute2")
    pytest.importorskip("snakemake_executor_plugin_slurm", reason="needs the slurm extra")
    command = [
        ROOT / "scripts" / "with-slurm",
        sys.executable,
        ROOT / "tests" / "workflow" / "on_slurm.py",
        tmp_path,
    ]
    subprocess.run(
        command, check=True, timeout=900, env=os.environ | {"PYTHONPATH": str(ROOT / "tests")}
    )
