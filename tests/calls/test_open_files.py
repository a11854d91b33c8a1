"""More calls in flight than the system's limit on open files."""

import contextlib
import json
import os
import subprocess
import threading

import pytest
from helpers import JUDGE_STAGE, live, stored

from judgeaudit.core.events import EVENTS_VARIABLE


@pytest.mark.parametrize(("flag", "at_once"), [("-Sn", 200), ("-n", 40)], ids=["soft", "hard"])
def test_the_limit_is_raised_or_else_fewer_calls_are_made_at_once(project, server, flag, at_once):
    full = threading.Barrier(at_once)

    def when_full(body):
        with contextlib.suppress(threading.BrokenBarrierError):
            full.wait(60)
        return "[[A]]"

    server.script = when_full
    judges = {name: server.judge(model=name, concurrency=100) for name in "jk"}
    live(project, server, items=50).set(judges=judges)
    limited = ["sh", "-c", f'ulimit {flag} 160; exec "$@"', "sh", *JUDGE_STAGE, project.path]
    events = project.folder / "events"
    environment = os.environ | {EVENTS_VARIABLE: str(events)}
    subprocess.run(limited, cwd=project.folder, env=environment, check=True)
    assert server.most_in_flight == at_once
    assert len(stored(project)) == len(server.requests) == 200
    notes = [e[3] for e in map(json.loads, events.read_text().splitlines()) if e[0] == "noted"]
    assert any("160 open files" in note and "about 40 calls" in note for note in notes) == (
        flag == "-n"
    )
