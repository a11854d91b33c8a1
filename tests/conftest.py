import os
from pathlib import Path
from unittest import mock

import pytest
from helpers import IN_CI, Project, alphabetical, answers, cli, pairs, retitled, small_study
from hypothesis import settings
from scripted_server import ScriptedServer, prefers_earlier_letter

from judgeaudit.core.paths import PROMPTS
from judgeaudit.core.process import collect_seldom

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")
collect_seldom()

PAPERS = ("llmbar", "peer-rank", "nq301", "pandalm")
SLOW_FILES = [
    *("test_cluster", "test_papers", "test_real_models", "test_default_studies"),
    *("test_more_papers", "test_browser", "test_releases", "test_launch", "test_recipes"),
    *("test_api", "test_faults", "test_invariance", "test_reruns"),
]


def pytest_xdist_auto_num_workers():
    """Each repeats the imports and fixtures, so only CI, which waits for Slurm, has a spare one."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores + IN_CI


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The longest start first, so that no worker is left alone with one at the end."""
    for item in items:
        if "first_run" in item.fixturenames:  # Each worker would make that run anew.
            item.add_marker(pytest.mark.xdist_group("first run"))
    items.sort(key=lambda item: [*SLOW_FILES, item.path.stem].index(item.path.stem))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and IN_CI:
        report.outcome, report.longrepr = "failed", f"No test may skip here: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def mirror():
    if not os.environ.get("JUDGEAUDIT_MIRROR"):
        pytest.skip("needs the papers' files: set JUDGEAUDIT_MIRROR")
    return Path(os.environ["JUDGEAUDIT_MIRROR"])


@pytest.fixture(scope="session")
def real_models():
    for package in ("torch", "transformers"):
        pytest.importorskip(package, reason="needs the local extra, and downloads small models")


@pytest.fixture(autouse=True)
def quick_waits(monkeypatch):
    monkeypatch.setattr("judgeaudit.calls.pacing.FIRST_BACKOFF", 0.01)
    monkeypatch.setattr("judgeaudit.calls.batch_api.queue.FIRST_POLL", 0.005)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "a folder with spaces")


@pytest.fixture
def server():
    with ScriptedServer() as running:
        yield running


@pytest.fixture(scope="session")
def papers(mirror, tmp_path_factory):
    """A folder in which the four papers have been run."""
    folder = tmp_path_factory.mktemp("papers")
    cli(folder, "run", *PAPERS, "--cores", "2", env={"PYTHONHASHSEED": "1"})
    return folder


@pytest.fixture(scope="session")
def minis(tmp_path_factory):
    """A folder in which the default studies have been run, with no mirror and no call.

    Only CI waits for their figures.
    """
    folder = tmp_path_factory.mktemp("minis")
    with mock.patch.dict(os.environ, JUDGEAUDIT_MIRROR=""):
        cli(folder, "run", "--offline", env={} if IN_CI else None)
    return folder


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    with ScriptedServer() as server:
        server.script = lambda body: (
            "[[A]]"
            if body.get("temperature") or "Rate" in str(body)
            else prefers_earlier_letter(body)
        )
        project = Project(tmp_path_factory.mktemp("changes") / "first")
        project.write("prompt.j2", (PROMPTS / "pairwise.j2").read_text())
        project.set(
            task="pairwise",
            answers=project.write("answers.csv", answers()),
            labels=project.write("labels.csv", pairs(alphabetical, ordered=False)),
            judges={"j": server.judge(prompt="prompt.j2"), "k": server.judge(model="other")},
        )
        project.run_jobs(draw=True)
        yield project, server


@pytest.fixture
def again(first_run, tmp_path):
    """A copy of that run's folder."""
    return first_run[0].copy(tmp_path / "copy")


@pytest.fixture(scope="session")
def _published(tmp_path_factory):
    project = small_study(Project(tmp_path_factory.mktemp("published") / "first"))
    retitled(project, "First")
    return project


@pytest.fixture
def published(_published, tmp_path):
    """The small study, after Snakemake has run it with the title First."""
    return _published.copy(tmp_path / "a folder with spaces")
