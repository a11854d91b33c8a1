import os
from pathlib import Path

import pytest
from helpers import Project, cli
from hypothesis import settings
from scripted_server import ScriptedServer

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")
# The tests already run one to a core.
os.environ.setdefault("OMP_NUM_THREADS", "1")

PAPERS = ("llmbar", "peer-rank", "nq301", "pandalm")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("JUDGEAUDIT_NO_SKIPS"):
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
    """A folder in which the default studies have been run, with no mirror and no call."""
    folder = tmp_path_factory.mktemp("minis")
    cli(folder, "run", "--offline", env={"JUDGEAUDIT_MIRROR": ""})
    return folder
