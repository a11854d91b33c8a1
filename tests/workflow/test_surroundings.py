"""A run among the dates, links, permissions, profiles, pipes and scripts of a real machine."""

import fcntl
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from helpers import COMMAND, ROOT, answers, cli, live, pairs, retitled, small_study

from judgeaudit.workflow.launch import STATE


def with_python_judge(project, on_import, on_call="pass"):
    project.write("mine.py", f"import os\n{on_import}\ndef grade(trial):\n {on_call}\n return True")
    judges = {"j": {"kind": "python", "function": "mine:grade"}}
    given = project.write("answers.csv", answers())
    return project.set(task="correctness", answers=given, judges=judges)


def test_files_that_are_dated_in_the_future_are_like_any_others(project):
    small_study(project)
    tomorrow = time.time() + 86_400
    for title in ("The user's files", "Ours too"):
        for path in project.folder.rglob("*"):
            os.utime(path, (tomorrow, tomorrow))
        retitled(project, title)
        assert title.split()[-1] in (project.work.results / "leaderboard.md").read_text()


def test_another_workflows_profile_in_the_same_directory_is_not_used(project):
    small_study(project).write("profiles/default/config.yaml", "configfile: not-ours.yaml")
    project.cli("run", "study.yaml", "--", "--until", "read_labels")
    assert project.work.table("labels").is_file()


def test_a_profile_from_the_environment_is_named_and_gives_way_to_the_flag(project):
    small_study(project).write("theirs/config.yaml", "executor: not-installed")
    project.write("mine/config.yaml", "until: [read_labels]")
    env = {"SNAKEMAKE_PROFILE": "theirs"}
    failed = cli(project.folder, "run", "study.yaml", env=env, status=2)
    assert "the profile theirs. Unset SNAKEMAKE_PROFILE" in failed.stderr
    done = cli(project.folder, "run", "study.yaml", "--profile", "mine", env=env)
    assert "theirs" not in done.stderr and project.work.table("labels").is_file()


@pytest.mark.parametrize("name", ["-x", "Ann's study"])
def test_the_commands_that_are_suggested_can_be_pasted(project, name):
    small_study(project).path.rename(project.folder / f"{name}.yaml")
    for command, *more in (["run"], ["bundle", f"./{name}.zip"]):
        said = project.cli(command, f"./{name}.yaml", *more).stdout
        project.cli(*shlex.split(said.rpartition(": judgeaudit ")[2]))


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS stores no such name")
@pytest.mark.parametrize("whose", ["study", "folder", "directory", "wildcard"])
def test_a_name_that_is_not_utf8_is_named_before_any_work(project, whose):
    name, folder = os.fsdecode("\xe9t\xe9".encode("latin-1")), small_study(project).folder
    shutil.copytree(folder, folder / name)
    shutil.copy(project.path, folder / f"{name}.yaml")
    if whose == "wildcard":
        project.set(labels="{batch}/labels.csv")
    study = {"study": f"{name}.yaml", "folder": f"{name}/study.yaml"}.get(whose, "study.yaml")
    refused = cli(folder / name if whose == "directory" else folder, "run", study, status=2)
    assert "\ufffdt\ufffd" in refused.stderr and "is not UTF-8" in refused.stderr
    assert not list(folder.rglob("work"))


def test_a_tilde_is_the_home_folder_only_where_there_is_one(project, monkeypatch):
    folder = small_study(project).folder
    monkeypatch.setenv("HOME", str(folder))
    (folder / "labels.csv").rename(folder / "~labels.csv")
    project.run_jobs(answers="~/answers.csv", labels="~labels.csv")
    project.cli("errors", "study.yaml", "--csv", "~errors.csv")
    assert (folder / "~errors.csv").is_file()


def test_a_wildcard_is_looked_for_in_the_home_folder_too(project, monkeypatch, tmp_path):
    home = tmp_path / "home [1]"
    monkeypatch.setenv("HOME", str(home))
    (home / "runs").mkdir(parents=True)
    (small_study(project).folder / "answers.csv").rename(home / "runs" / "dev.csv")
    project.run(answers="~/runs/{part}.csv")
    assert {*project.table("answers")["source"]} == {"~/runs/dev.csv"}


@pytest.mark.parametrize("name", ["results", "work", ".snakemake"])
@pytest.mark.parametrize("is_link", [False, True], ids=["a file", "a broken link"])
def test_what_stands_in_a_folders_place_is_named_before_any_call(project, server, name, is_link):
    in_the_way = live(project, server).folder / name
    in_the_way.symlink_to("gone") if is_link else in_the_way.write_text("mine")
    assert f"since {name} is not a folder" in project.cli("run", "study.yaml", status=2).stderr
    assert server.requests == []


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("results", "results is read-only"),
        ("home", "set XDG_CACHE_HOME"),
        ("answers.csv", "You may not read answers.csv"),
    ],
)
def test_a_permission_that_is_lacking_is_named(project, server, monkeypatch, name, message):
    for folder in ("results", "home"):
        (live(project, server).folder / folder).mkdir()
    for variable in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(project.folder / "home"))
    # No file's mode would stop root, who often runs the tests.
    monkeypatch.setattr(os, "access", lambda path, mode: Path(path).name != name)
    assert message in project.cli("run", "study.yaml", status=2).stderr
    assert server.requests == []


def test_a_command_runs_with_its_output_closed(project):
    closed = ["sh", "-c", '"$@" >&-', "sh", *COMMAND, "plan", "study.yaml", "--json"]
    assert subprocess.run(closed, cwd=small_study(project).folder).returncode == 0


@pytest.mark.parametrize(("verdict", "status"), [("tie", 0), ("maybe", 2)])
def test_a_run_ends_with_its_last_job_whatever_the_limit_on_starting_jobs(project, verdict, status):
    small_study(project).write("lazy.csv", pairs(lambda *_: verdict))
    flags = "--until", "read_recorded", "--max-jobs-per-timespan", "1000/1h"
    run = [*COMMAND, "run", "study.yaml", "--", *flags]
    assert subprocess.run(run, cwd=project.folder, timeout=300).returncode == status


def test_the_scheduler_keeps_one_timer_and_goes_on_past_the_limit_on_starting_jobs(project):
    count = "sum(isinstance(thread, threading.Timer) for thread in threading.enumerate())"
    with_python_judge(project, "import threading", f"print({count}, file=open('timers', 'a'))")
    flags = "--until", "collect_replies", "--max-jobs-per-timespan", "4/1s"
    project.cli("run", "study.yaml", "--", *flags)
    # One that has rung may not have ended yet.
    assert max(map(int, (project.folder / "timers").read_text().split())) <= 2


def test_a_reader_that_leaves_changes_neither_the_results_nor_the_exit_status(again):
    def into_closed_pipe(*arguments):
        reading, writing = os.pipe()
        os.close(reading)
        with os.fdopen(writing) as pipe:
            streams = {"stdout": pipe, "stderr": pipe}
            return subprocess.run([*COMMAND, *arguments], cwd=again.folder, **streams).returncode

    again.set(title="Unread", gate=[{"metric": "accuracy", "judge": "j", "min": 0.5}])
    assert into_closed_pipe("run", "study.yaml") == 0
    assert "Unread" in (again.work.results / "report.html").read_text()
    assert into_closed_pipe("check", "study.yaml") == 0
    assert into_closed_pipe("explain", "study.yaml", "j/ipi/overall", "--json") == 0
    assert into_closed_pipe("explain", "study.yaml", "no such cell") == 2


def test_a_run_that_is_told_to_stop_while_it_schedules_does_not_hang(project):
    """Snakemake logs a job's end while it holds its scheduler's lock."""
    stops = """
import logging, signal

def stop(record):
    if "Finished job" in record.getMessage():
        signal.raise_signal(signal.SIGTERM)
    return True
"""
    with_python_judge(project, stops, "logging.getLogger('snakemake.logging').addFilter(stop)")
    plain = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "--cores", "1"]
    options = {"cwd": project.folder, "capture_output": True, "text": True, "timeout": 120}
    stopped = subprocess.run([*plain, "--config", "studies=study.yaml"], **options)
    assert "Will exit after finishing" in stopped.stderr and not project.work.results.exists()


def test_a_module_that_changes_directory_on_import_moves_nothing_of_ours(project):
    (elsewhere := project.folder / "elsewhere").mkdir()
    retitled(with_python_judge(project, "os.chdir('elsewhere')"), "First")
    assert (project.work.results / "metrics.csv").is_file() and not list(elsewhere.iterdir())


def test_a_module_that_is_a_script_is_named(project):
    with_python_judge(project, "import argparse; argparse.ArgumentParser().parse_args(['-x'])")
    assert "'mine:grade': the module exits" in retitled(project, "First", status=2).stderr


def test_a_run_that_the_system_kills_says_so(project):
    with_python_judge(project, "", "os.kill(os.getpid(), 9)")
    assert "when memory runs out" in retitled(project, "First", status=1).stderr


def test_a_server_that_a_module_leaves_running_does_not_keep_the_study_locked(project):
    with_python_judge(project, "os.system('sleep 600 & echo $! >> started')")
    try:
        project.cli("run", "study.yaml", "--", "--until", "collect_replies", env={})
        with (project.folder / STATE / "study.lock").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)  # It raises if the lock is held.
    finally:
        for process in (project.folder / "started").read_text().split():
            os.kill(int(process), signal.SIGKILL)


@pytest.mark.parametrize(("returned", "status"), [("True", 0), ("[]", 2)])
def test_a_thread_that_a_module_leaves_running_does_not_hold_up_the_end(project, returned, status):
    lingers = """
import threading, judgeaudit.core.process
judgeaudit.core.process.GRACE_SECONDS = 0.1
threading.Thread(target=threading.Event().wait, args=[300], daemon=False).start()
"""
    with_python_judge(project, lingers, f"return {returned}")
    run = [*COMMAND, "run", "study.yaml", "--", "--until", "collect_replies"]
    assert subprocess.run(run, cwd=project.folder, timeout=120).returncode == status


def test_an_exit_handler_may_take_longer_than_a_thread():
    code = """
import atexit, time
from judgeaudit.core import process
process.GRACE_SECONDS = 0.5
with process.own_process():
    atexit.register(lambda: (time.sleep(1), print("flushed")))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "flushed\n"


def test_the_notebook_is_whole_whatever_the_terminal_and_matplotlibs_back_end(project):
    environment = {"MPLBACKEND": "not-installed", "COLUMNS": "5"}
    small_study(project).cli("run", "study.yaml", env=environment)
    notebook = (project.work.results / "report.ipynb").read_text()
    assert "image/svg+xml" in notebook and "<th>...</th>" not in notebook


def test_a_name_may_end_in_a_long_repeat(project):
    name = "checkpoint-" + "0" * 40
    small_study(project).set(judges={name: project.keys["judges"]["j"]}).cli("run", "study.yaml")
    assert name in (project.work.results / "metrics.csv").read_text()
