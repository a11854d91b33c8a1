"""How a process of our own starts and ends. A program that imports us is left as it is."""

import atexit
import contextlib
import gc
import os
import sys
import threading
from collections.abc import Iterator

GRACE_SECONDS = 10


def collect_seldom() -> None:
    """Imports and rows are millions of objects that never die, so looking through them is waste."""
    gc.set_threshold(200_000, 50, 100)
    atexit.register(gc.freeze)


@contextlib.contextmanager
def own_process() -> Iterator[None]:
    """Around a whole command, with its imports."""
    collect_seldom()
    status = 1
    try:
        yield
        status = 0
    except SystemExit as ending:
        status = ending.code if isinstance(ending.code, int) else int(ending.code is not None)
        raise
    finally:
        _end_soon(status)


def _end_soon(status: int) -> None:
    """Python waits for every thread, and one that a user's module started may never finish."""

    def end() -> None:
        with contextlib.suppress(OSError, ValueError):
            sys.stdout.flush()
        os._exit(status)

    timer = threading.Timer(GRACE_SECONDS, end)
    timer.daemon = True
    timer.start()
    # Exit handlers run once the threads have ended, this one first. The rest may take their time.
    atexit.register(timer.cancel)
