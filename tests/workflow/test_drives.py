"""A run in a container, on a share, and on a drive that a Mac has written to."""

import errno
import fcntl
import os
import shutil
import subprocess
import sys

import platformdirs
import pytest
from helpers import ROOT, cli, live, retitled, stored

from judgeaudit.calls.budget import Spending
from judgeaudit.calls.store import database
from judgeaudit.calls.store.repair import repair
from judgeaudit.core.files import copy_visible, written_whole
from judgeaudit.study.models import Budget

APPLE_DOUBLE = b"\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X        \x00\x02\xb0\xff"
NAMELESS_ON_A_SHARE = """
import os, pwd

def forbidden(change):
    def tried(path, setting=None, **options):
        if os.path.abspath(path).startswith(os.getcwd()) and (setting or "ns" in options):
            raise PermissionError(1, "Operation not permitted", path)
        return change(path, setting, **options)
    return tried

def link(*paths, **options):
    raise OSError(95, "Operation not supported")

os.chmod, os.utime, os.link, pwd.getpwuid = forbidden(os.chmod), forbidden(os.utime), link, {}.pop
for name in ("LOGNAME", "USER", "LNAME", "USERNAME"):
    os.environ.pop(name, None)
"""


def as_a_mac_leaves_it(folder):
    for path in list(folder.rglob("*")):
        path.with_name(f"._{path.name}").write_bytes(APPLE_DOUBLE)
        (path.parent / ".DS_Store").write_bytes(b"\x00\x00\x00\x01Bud1\xff")


def test_macos_hidden_files_are_no_calls_no_results_and_none_of_the_users(again):
    again.write("cache/calls/batches/batch.jsonl.gz", "")
    as_a_mac_leaves_it(again.folder)
    (again.work.cache / "calls/batches/batch.jsonl.gz").unlink()
    calls = len(stored(again))
    assert repair(again.work.cache) == {}
    again.keys["judges"]["k"]["model"] = "a third"
    done = retitled(again, "From a Mac")
    assert len(stored(again)) == calls + 24 and "is kept" not in done.stderr
    assert [path.name for path in again.work.results.rglob("._*")] == ["._.study"]


def test_macos_hidden_files_are_no_part_of_the_budget(tmp_path):
    (tmp_path / "generate.0.json").write_text('{"calls": 2, "cost": 0}')
    as_a_mac_leaves_it(tmp_path)
    assert Spending(Budget(calls=5), tmp_path, "judge", (0, 1))._calls_allowed == 3


def test_a_checkout_from_a_mac_has_the_same_studies_and_code(published, tmp_path):
    for name in ("src", "config", "notebooks"):
        shutil.copytree(
            ROOT / name, tmp_path / "checkout" / name, ignore=lambda *_: ["__pycache__"]
        )
    as_a_mac_leaves_it(tmp_path / "checkout")
    copied = {"PYTHONPATH": str(tmp_path / "checkout" / "src")}
    assert cli(tmp_path, "list", env=copied).stdout == cli(tmp_path, "list").stdout
    assert "up to date" in published.cli("run", "study.yaml", env=copied).stderr


def test_a_user_with_no_name_on_a_share_that_forbids_modes_dates_and_links(published, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(NAMELESS_ON_A_SHARE)
    shutil.rmtree(published.folder / ".snakemake")
    before = (published.work.results / "metrics.csv").read_bytes()
    published.write("results/study/mine/notes.txt", "Mine")
    environment = {"PYTHONPATH": str(tmp_path), "HOME": str(tmp_path)}
    refusal = subprocess.run(
        [sys.executable, "-c", "import os; os.chmod('study.yaml', 0o600)"],
        cwd=published.folder,
        env=os.environ | environment,
        capture_output=True,
    )
    assert b"PermissionError" in refusal.stderr
    published.set(title="Shared").cli("run", "study.yaml", env=environment)
    assert "Shared" in (published.work.results / "report.html").read_text()
    assert (published.work.results / "metrics.csv").read_bytes() == before
    assert (published.work.results / "mine/notes.txt").read_text() == "Mine"


@pytest.mark.parametrize(
    ("module", "function", "error", "message"),
    [
        (fcntl, "flock", OSError(errno.ENOSYS, "Function not implemented"), "cannot be locked in"),
        (fcntl, "flock", OSError(errno.ENOLCK, "No locks available"), "cannot be locked in"),
        (platformdirs, "user_config_path", RuntimeError("no home directory"), "Set HOME"),
    ],
)
def test_what_a_run_cannot_do_without_is_named_before_any_call(
    project, server, monkeypatch, module, function, error, message
):
    def fail(*_):
        raise error

    monkeypatch.setattr(module, function, fail)
    assert message in live(project, server).cli("run", "study.yaml", status=2).stderr
    assert server.requests == []


@pytest.mark.parametrize("command", ["plan study.yaml", "cache stats", "cache repair"])
def test_a_store_whose_lock_server_is_gone_is_refused_at_once(
    project, server, monkeypatch, command
):
    def fail(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    database.create(live(project, server).work.cache / "calls/calls.sqlite")
    monkeypatch.setattr(fcntl, "flock", fail)
    assert "Move the cache" in project.cli(*command.split(), status=1).stderr


def test_a_copy_stops_at_its_first_error(published, tmp_path, monkeypatch):
    tried = []

    def full(source, target):
        tried.append(source)
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shutil, "copyfile", full)
    with pytest.raises(OSError, match=r"^\[Errno 28\] No space left on device$"):
        copy_visible(published.work.results, tmp_path / "copy")
    assert len(tried) == 1
    with pytest.raises(FileNotFoundError):
        copy_visible(tmp_path / "gone", tmp_path / "another copy")


def test_a_file_stays_as_it_was_until_the_new_one_is_whole(tmp_path):
    (path := tmp_path / "study.zip").write_text("Old")
    with pytest.raises(KeyboardInterrupt), written_whole(path) as new:
        new.write_text("Ne")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "Old"


def test_a_partial_file_is_cleared_away_only_if_it_is_ours_and_abandoned(tmp_path):
    abandoned, in_use, theirs = (tmp_path / f".{n}.partial" for n in ("a" * 32, "b" * 32, "notes"))
    for path in (abandoned, in_use, theirs):
        path.touch()
        os.utime(path, None if path == in_use else (0, 0))
    with written_whole(new := tmp_path / "study.zip"):
        pass
    assert set(tmp_path.iterdir()) == {in_use, theirs, new}
