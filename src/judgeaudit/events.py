"""How a job tells the launcher what it is doing: JSON lines in a file that the launcher follows."""

import contextlib
import json
import os
from pathlib import Path
from typing import Any

EVENTS_VARIABLE = "JUDGEAUDIT_EVENTS"


def emit(kind: str, **fields: Any) -> None:
    path = os.environ.get(EVENTS_VARIABLE)
    if not path:
        return
    # A full disk must not hide the error that is being reported.
    with contextlib.suppress(OSError), Path(path).open("a", encoding="utf-8") as stream:
        stream.write(json.dumps({"kind": kind, **fields}) + "\n")
