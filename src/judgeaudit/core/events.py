"""How a job tells the launcher what it is doing: JSON lines in a file that the launcher follows."""

import contextlib
import json
import os
from pathlib import Path
from typing import Literal, NamedTuple

EVENTS_VARIABLE = "JUDGEAUDIT_EVENTS"


class Event(NamedTuple):
    kind: Literal["waiting", "planned", "started", "finished", "calls", "noted", "failed"]
    study: str
    label: str = ""
    """The stage or, once it has finished, the rule."""
    message: str = ""
    done: int = 0
    total: int = 0
    exit_status: int = 0
    final: bool = True

    def emit(self) -> None:
        if path := os.environ.get(EVENTS_VARIABLE):
            # A full disk must not hide the error that is being reported.
            with contextlib.suppress(OSError), Path(path).open("a", encoding="utf-8") as stream:
                stream.write(json.dumps(self) + "\n")
