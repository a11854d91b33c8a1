"""What Snakemake does that would harm a study, and has no setting."""

import _thread
import getpass
import os
import threading
from typing import Any

from snakemake.dag import DAG
from snakemake.workflow import JobScheduler


def accept_any_date() -> None:
    """It fails a job whose input is dated later than its output, even an ancient one.

    A file that was zipped in another time zone can be. Stamps go by contents, so no date matters.
    """

    async def accept(*_: object) -> None: ...

    DAG.check_output_mtime = accept


def accept_any_name() -> None:
    """It takes a name that ends in twenty repeats, such as zeros, for a rule that feeds itself."""
    DAG.check_periodic_wildcards = lambda *_: None


def accept_any_user() -> None:
    """It logs the user's name, and fails where there is none, as under `docker run --user`."""
    try:
        getpass.getuser()
    except (KeyError, OSError):
        os.environ["USER"] = str(os.getuid())


def stop_without_hanging() -> None:
    """Its handler of SIGTERM takes a lock, which the code that the signal interrupts may hold.

    It would then hang, with the study locked. A bare thread can be started without any lock.
    """
    stop = JobScheduler.exit_gracefully
    JobScheduler.exit_gracefully = lambda *arguments: _thread.start_new_thread(stop, arguments)


def keep_no_backups(persistence: Any) -> None:
    """It copies an output that is marked `update`, and puts the copy back if the job fails.

    A full disk would spoil that copy. Results are replaced by renaming, and need none.
    """
    persistence.backup_output = lambda path: None
    persistence.restore_output = lambda path: True


def keep_one_timer() -> None:
    """Each pass of its scheduler sets a timer for another, so every job adds a pass a second.

    Hundreds would compete with the jobs, and Python would wait for the last timers.
    """
    is_set = threading.Lock()

    def set_timer(scheduler: JobScheduler, delay: float) -> None:
        def ring() -> None:
            is_set.release()
            scheduler._open_jobs.release()

        if is_set.acquire(blocking=False):
            timer = threading.Timer(delay, ring)
            timer.daemon = True
            timer.start()

    JobScheduler._schedule_reevalutation = set_timer
