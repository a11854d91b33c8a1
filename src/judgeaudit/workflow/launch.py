"""Runs Snakemake out of sight, and turns what its jobs report into events or one error."""

import contextlib
import fcntl
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from subprocess import DEVNULL
from typing import IO

from judgeaudit.core.errors import InputError, JudgeauditError
from judgeaudit.core.events import EVENTS_VARIABLE, Event
from judgeaudit.core.paths import BUNDLED
from judgeaudit.study.load import Study
from judgeaudit.workflow.graph import Graph
from judgeaudit.workflow.workspace import check_writable

LAUNCHER_VARIABLE = "JUDGEAUDIT_LAUNCHER"
STUDIES_VARIABLE = "JUDGEAUDIT_STUDIES"
OFFLINE_VARIABLE = "JUDGEAUDIT_OFFLINE"
STATE = Path(".snakemake", "judgeaudit")
"""The launcher's locks and logs. They are not under work/, which a dry run leaves as it is."""
_SNAKEMAKE = """from judgeaudit.core.process import own_process
with own_process():
    from snakemake.cli import main
    main()"""
OnEvent = Callable[[Event], None]


def launch(
    studies: Sequence[Study],
    cores: int | None = None,
    flags: Sequence[str] = (),
    offline: bool = False,
    on_event: OnEvent = lambda event: None,
) -> str:
    """Bring the studies' results up to date, and return what Snakemake printed."""
    with contextlib.ExitStack() as held:
        locks = [held.enter_context(lock(n, on_event)) for n in sorted(s.name for s in studies)]
        graphs = list(map(Graph, studies))
        for graph in graphs:
            graph.check_writable()
            for warning in graph.study.warnings:
                on_event(Event("noted", graph.study.name, message=f"Warning: {warning}"))
            on_event(Event("planned", graph.study.name, total=len(graph.stale)))
        if not flags and not any(graph.stale for graph in graphs):
            return ""
        if (profile := os.environ.get("SNAKEMAKE_PROFILE")) and "--profile" not in flags:
            note = f"using the profile {profile}. Unset SNAKEMAKE_PROFILE to run without it."
            on_event(Event("noted", studies[0].name, message=note))
        flags = ["--cores", str(cores or "all"), *flags]
        return _snakemake(studies, flags, offline, on_event, locks)


@contextlib.contextmanager
def lock(study: str, on_event: OnEvent = lambda event: None) -> Iterator[int]:
    """The system frees this lock when its holders end, so a killed run needs no unlocking."""
    check_writable(STATE)
    STATE.mkdir(parents=True, exist_ok=True)
    with (STATE / f"{study}.lock").open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            on_event(Event("waiting", study))
            fcntl.flock(file, fcntl.LOCK_EX)
        except OSError as error:
            raise InputError(
                f"Files cannot be locked in {Path.cwd()} ({error.strerror}). Run in a directory "
                "on another drive. The study and its files can stay where they are."
            ) from error
        yield file.fileno()


@contextlib.contextmanager
def ending_with_launcher() -> Iterator[None]:
    """A job that outlived a killed or interrupted launcher would go on spending, unseen."""
    host, _, process = os.environ.get(LAUNCHER_VARIABLE, "").rpartition(":")
    finished = threading.Event()

    def watch() -> None:
        try:
            while host == os.uname().nodename and not finished.wait(0.1):
                os.kill(int(process), 0)
                Path(os.environ[EVENTS_VARIABLE]).stat()
        except (ProcessLookupError, FileNotFoundError):
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def _snakemake(
    studies: Sequence[Study], flags: list[str], offline: bool, on_event: OnEvent, locks: list[int]
) -> str:
    import platformdirs

    try:
        own_cache, _ = platformdirs.user_cache_path("snakemake"), platformdirs.user_config_path()
    except RuntimeError as error:
        raise InputError("Snakemake needs a home folder. Set HOME to one of yours.") from error
    check_writable(own_cache, "Snakemake needs it: set XDG_CACHE_HOME to another folder.")
    log_path, events_path = (STATE / f"{studies[0].name}.{end}" for end in ("log", "events"))
    command = [sys.executable, "-c", _SNAKEMAKE, "--snakefile", str(BUNDLED / "Snakefile")]
    # Left to search, it would take another workflow's profile from the current directory.
    command += ["--workflow-profile", str(BUNDLED / "profiles" / "default")]
    # It fails where it cannot set the mode of its own records. Stamps need none of those.
    command += ["--drop-metadata"] * (not _allows_modes(STATE))
    command += ["--nolock", "--rerun-incomplete", *flags]
    environment = os.environ | {
        STUDIES_VARIABLE: json.dumps([str(study.path) for study in studies]),
        EVENTS_VARIABLE: str(events_path.absolute()),
        LAUNCHER_VARIABLE: f"{os.uname().nodename}:{os.getpid()}",
        # Keeps a user's random.py, say, from shadowing a library.
        "PYTHONSAFEPATH": "1",
        # No figure is shown, and a notebook's own back end may not be installed here.
        "MPLBACKEND": "agg",
        # Our matrices are small, and more threads would only spin.
        "OPENBLAS_NUM_THREADS": os.environ.get("OPENBLAS_NUM_THREADS", "1"),
        # Jobs take turns on several threads, and glibc would keep each one's freed memory apart.
        "MALLOC_ARENA_MAX": os.environ.get("MALLOC_ARENA_MAX", "1"),
        **({OFFLINE_VARIABLE: "1"} if offline else {}),
    }
    failures = []
    with log_path.open("w") as log, events_path.open("w+", encoding="utf-8") as events:
        # Snakemake inherits the locks, so a new run waits until it has finished clearing up.
        process = subprocess.Popen(
            command, env=environment, stdin=DEVNULL, stdout=log, stderr=log, pass_fds=locks
        )
        try:
            for event in _follow(events, process):
                on_event(event)
                failures += [event] * (event.kind == "failed")
        finally:
            process.terminate()
            events_path.unlink()
    printed = log_path.read_text(errors="replace")
    for held in locks:  # A server that a plug-in left running may have inherited them too.
        fcntl.flock(held, fcntl.LOCK_UN)
    if failures:
        kind = InputError if any(f.exit_status == 2 for f in failures) else JudgeauditError
        raise kind("\n".join(dict.fromkeys(failure.message for failure in failures)))
    if process.returncode < 0:
        number = -process.returncode
        cause = " The system does that when memory runs out." * (number == signal.SIGKILL)
        raise JudgeauditError(
            f"The run was ended by a signal ({signal.strsignal(number)}).{cause} "
            "Stored replies are kept, and the same command resumes."
        )
    if process.returncode:
        ending = "\n".join(printed.strip().splitlines()[-1 if process.returncode == 2 else -12 :])
        kind = InputError if process.returncode == 2 else JudgeauditError
        raise kind(f"Snakemake stopped; its log is {log_path}. It ends:\n{ending}")
    return printed


def _allows_modes(folder: Path) -> bool:
    """A share that is mounted for all users gives every file to root."""
    with tempfile.NamedTemporaryFile(dir=folder) as file, contextlib.suppress(OSError):
        Path(file.name).chmod(0o660)
        return True
    return False


def _follow(events: IO[str], process: subprocess.Popen[bytes]) -> Iterator[Event]:
    pending, running = "", True
    while running:
        time.sleep(0.05)
        running = process.poll() is None
        *lines, pending = (pending + events.read()).split("\n")
        for line in lines:
            with contextlib.suppress(json.JSONDecodeError):
                yield Event(*json.loads(line))
