"""Runs Snakemake out of sight, and turns what its jobs report into events or one error."""

import contextlib
import fcntl
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import IO, Any

from judgeaudit.errors import InputError, JudgeauditError
from judgeaudit.events import EVENTS_VARIABLE
from judgeaudit.paths import BUNDLED
from judgeaudit.study.load import Study
from judgeaudit.workflow.job import LAUNCHER_VARIABLE, OFFLINE_VARIABLE, STUDIES_VARIABLE
from judgeaudit.workflow.stages import dependencies, stale_stages
from judgeaudit.workflow.workspace import Workspace

Event = dict[str, Any]


def launch(
    studies: Sequence[Study],
    cores: int | None = None,
    flags: Sequence[str] = (),
    offline: bool = False,
    on_event: Callable[[Event], None] = lambda event: None,
) -> str:
    """Bring the studies' results up to date, and return what Snakemake printed."""
    with contextlib.ExitStack() as held:
        in_order = sorted(studies, key=lambda study: study.name)
        locks = [held.enter_context(study_lock(study, on_event)) for study in in_order]
        stale = {s.name: stale_stages(dependencies(s), Workspace(s.name)) for s in studies}
        for name, stages in stale.items():
            on_event({"kind": "planned", "study": name, "stages": stages})
        if not flags and not any(stale.values()):
            return ""
        if not is_dry_run(flags):
            # Snakemake forgets its params if .snakemake is deleted. A missing output it never does.
            for name, stages in stale.items():
                for stage in stages:
                    Workspace(name).stamp(stage).unlink(missing_ok=True)
        flags = ["--cores", str(cores or "all"), *flags]
        return _snakemake(studies, flags, offline, on_event, locks)


def is_dry_run(flags: Sequence[str]) -> bool:
    """Whether the flags only ask Snakemake to print something."""
    asking = "-n --dry-run --dryrun --dag --rulegraph --filegraph --summary -S --lint --list -l"
    return any(flag in asking.split() or flag in ("-np", "-pn") for flag in flags)


@contextlib.contextmanager
def study_lock(
    study: Study, on_event: Callable[[Event], None] = lambda event: None
) -> Iterator[int]:
    """The system frees this lock when its holders end, so a killed run needs no unlocking."""
    folder = Workspace(study.name).folder
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            on_event({"kind": "waiting", "study": study.name})
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield lock.fileno()


def _snakemake(
    studies: Sequence[Study],
    flags: Sequence[str],
    offline: bool,
    on_event: Callable[[Event], None],
    locks: list[int],
) -> str:
    logs = Workspace(studies[0].name).folder / "logs"
    logs.mkdir(exist_ok=True)
    log_path, events_path = logs / "snakemake.log", logs / "events.jsonl"
    command = [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(BUNDLED / "Snakefile")]
    command += ["--nolock", "--rerun-incomplete", *flags]
    environment = os.environ | {
        STUDIES_VARIABLE: json.dumps([str(study.path) for study in studies]),
        EVENTS_VARIABLE: str(events_path.absolute()),
        LAUNCHER_VARIABLE: f"{os.uname().nodename}:{os.getpid()}",
    }
    if offline:
        environment[OFFLINE_VARIABLE] = "1"
    failures = []
    events_path.write_text("")
    with log_path.open("w") as log, events_path.open(encoding="utf-8") as events:
        # Snakemake inherits the locks, so a new run waits until it has finished clearing up.
        process = subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=locks,
        )
        try:
            for event in _follow(events, process):
                on_event(event)
                if event["kind"] == "failed":
                    failures.append(event)
        except KeyboardInterrupt:
            # The jobs end with us, so Snakemake has nothing to wait for.
            process.terminate()
            raise
    printed = log_path.read_text(errors="replace")
    if failures:
        kind = InputError if any(f["status"] == 2 for f in failures) else JudgeauditError
        raise kind("\n".join(dict.fromkeys(failure["message"] for failure in failures)))
    if process.returncode:
        ending = "\n".join(printed.strip().splitlines()[-1 if process.returncode == 2 else -12 :])
        kind = InputError if process.returncode == 2 else JudgeauditError
        raise kind(f"Snakemake stopped; its log is {log_path}. It ends:\n{ending}")
    return printed


def _follow(events: IO[str], process: subprocess.Popen[bytes]) -> Iterator[Event]:
    pending, running = "", True
    while running:
        time.sleep(0.05)
        running = process.poll() is None
        *lines, pending = (pending + events.read()).split("\n")
        for line in lines:
            with contextlib.suppress(json.JSONDecodeError):
                yield json.loads(line)
