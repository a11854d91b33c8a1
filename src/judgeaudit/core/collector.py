"""Python's garbage collector, set for a process of our own."""

import atexit
import gc


def collect_seldom() -> None:
    """Imports and rows are millions of objects that never die, so looking through them is waste."""
    gc.set_threshold(200_000, 50, 100)
    atexit.register(gc.freeze)
