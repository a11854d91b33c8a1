"""Runs that share a store: a reply that one has used is the one that every later run finds."""

import asyncio
import contextlib
import itertools
import json
import os
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pandas as pd
import pytest
from helpers import JUDGE_STAGE, answers, live, stored
from scripted_server import failure

from judgeaudit.calls.sender import Sender
from judgeaudit.calls.store import database
from judgeaudit.calls.store.calls import CallStore, files_in, merge
from judgeaudit.calls.store.database import Call
from judgeaudit.calls.store.repair import repair
from judgeaudit.calls.store.reply import Reply
from judgeaudit.calls.store_thread import StoreThread
from judgeaudit.core.errors import JudgeauditError
from judgeaudit.workflow.workspace import Workspace


def twins(project, server, items):
    """Two studies with the same calls, and a server that never gives the same reply twice."""
    server.script = lambda body: time.sleep(0.02) or f"Reply {time.time_ns()}\n[[A]]"
    live(project, server, items).write("twin.yaml", project.path.read_text())


def identical_requests(project, server, items, **keys):
    """All items have the same two, and another run's file has each looked up before it is sent."""
    rows = [row | {"question": "Same?", "answer": row["system"]} for row in answers(items)]
    live(project, server, **keys).write("answers.csv", rows)
    database.create(project.work.cache / "calls" / "writer-other.sqlite")


def replies_of_twin(project):
    return pd.read_parquet(Workspace("twin", project.folder).table("replies", "j"))


def call(time, text):
    return Call.of("key", time, Reply(text).as_json(), "{}")


def test_two_runs_share_a_store(project, server):
    twins(project, server, 100)
    runs = [
        subprocess.Popen([*JUDGE_STAGE, s], cwd=project.folder) for s in ("study.yaml", "twin.yaml")
    ]
    assert [run.wait(120) for run in runs] == [0, 0]
    first, made = project.stored("replies", "j"), len(server.requests)
    assert project.run_jobs("judge").read("replies", "j").equals(first)
    assert replies_of_twin(project).equals(first)
    assert (len(stored(project)), len(server.requests)) == (200, made)


def test_a_reply_that_is_slow_to_reach_the_disk_displaces_none(project, server, monkeypatch):
    twins(project, server, 1)
    add, twin = CallStore.add, []

    def slow_add(store, calls):
        if server.requests and not twin:
            twin.append(subprocess.run([*JUDGE_STAGE, "twin.yaml"], cwd=project.folder, check=True))
        add(store, calls)

    monkeypatch.setattr(CallStore, "add", slow_add)
    replies = project.run_jobs("judge").read("replies", "j")
    assert len(server.requests) == 4
    assert replies.equals(replies_of_twin(project))


def test_a_conversation_goes_on_from_the_reply_that_was_stored_first(project, server, monkeypatch):
    judges = {"a": server.judge(), "b": server.judge(model="b")}
    judges["j"] = {"kind": "debate", "members": ["a", "b"], "rounds": 3}
    live(project, server, 1).set(judges=judges)
    server.script, call_server = lambda body: "Ours. [[A]]", Sender.call

    async def outrun(sender, request):
        other.add([Call.of(request.key, "0", Reply("Theirs. [[B]]").as_json(), request.text)])
        return await call_server(sender, request)

    monkeypatch.setattr(Sender, "call", outrun)
    with CallStore(project.work.cache) as other:
        other.add([])
        project.run_jobs("judge")
    sent = json.dumps(server.requests)
    assert "Theirs." in sent and "Ours." not in sent


def test_the_event_loop_goes_on_while_a_look_up_waits_for_a_lock(tmp_path):
    path = tmp_path / "calls" / "writer-other.sqlite"
    database.create(path, [call("1", "theirs")])

    async def look_up_and_unlock(disk, other):
        other.execute("BEGIN EXCLUSIVE")
        reply = asyncio.create_task(disk.reply("key"))
        await asyncio.sleep(0.1)
        assert not reply.done()
        other.commit()
        return await reply

    with CallStore(tmp_path) as store, contextlib.closing(database.connect(path)) as other:
        assert asyncio.run(look_up_and_unlock(StoreThread(store), other)).text == "theirs"


@pytest.mark.parametrize("delay", [0, 0.2], ids=["in flight", "stored"])
def test_a_request_that_is_sent_during_its_look_up_is_made_once(
    project, server, monkeypatch, delay
):
    identical_requests(project, server, 12)
    reply, delays = StoreThread.reply, itertools.cycle([0, 0, 0, delay])

    async def late_reply(disk, key):
        return await asyncio.sleep(next(delays), await reply(disk, key))

    monkeypatch.setattr(StoreThread, "reply", late_reply)
    assert project.values()["j/coverage/overall"] == 1
    assert len(server.requests) == 2


def test_trials_that_wait_for_one_request_give_up_when_the_run_stops(project, server, monkeypatch):
    identical_requests(project, server, 100, concurrency=50)
    server.script = lambda body: failure(401, "No")
    reply, keys = StoreThread.reply, []
    monkeypatch.setattr(
        StoreThread, "reply", lambda disk, key: keys.append(key) or reply(disk, key)
    )
    with pytest.raises(JudgeauditError, match="API key"):
        project.run_jobs("judge")
    assert len(keys) <= 2 * 200


def test_a_reader_waits_for_the_commit_under_way(tmp_path):
    begun, may_end = threading.Event(), threading.Event()

    def slowly():
        begun.set()
        yield call("1", "older")
        may_end.wait(0.3)

    with CallStore(tmp_path) as slow, CallStore(tmp_path) as quick, ThreadPoolExecutor() as threads:
        threads.submit(slow.add, slowly())
        assert begun.wait(60)
        quick.add([call("2", "newer")])
        with CallStore(tmp_path) as reader:
            found = reader.replies(["key"])
        may_end.set()
    assert found["key"].text == "older"


def test_a_reader_sees_a_writer_that_began_after_it(tmp_path):
    with CallStore(tmp_path) as early, CallStore(tmp_path) as late:
        early.add([])
        with CallStore(tmp_path) as reader:
            late.add([call("1", "older")])
            early.add([call("2", "newer")])
            assert reader.replies(["key"])["key"].text == "older"


@pytest.mark.parametrize("opens_first", [True, False])
def test_a_file_that_stays_locked_is_not_called_damaged(tmp_path, monkeypatch, opens_first):
    path = tmp_path / "calls" / "writer-suspended.sqlite"
    database.create(path)
    with contextlib.closing(database.connect(path)) as writer, contextlib.ExitStack() as held:
        reader = opens_first and held.enter_context(CallStore(tmp_path))
        writer.execute("BEGIN EXCLUSIVE")
        monkeypatch.setattr(database, "WAIT_SECONDS", 0.01)
        with pytest.raises(JudgeauditError, match="Another process has kept") as raised:
            (reader or CallStore(tmp_path)).reply("key")
    assert "repair" not in str(raised.value)


def add_call(cache, key):
    with CallStore(cache) as store:
        store.add([Call.of(key, "", Reply(key).as_json(), "{}")])
    merge(cache)


@pytest.mark.parametrize(("umask", "mode"), [(0o002, 0o664), (0o077, 0o600)])
def test_the_umask_says_who_may_write_to_the_store(tmp_path, umask, mode):
    usual = os.umask(umask)
    try:
        add_call(tmp_path, "key")
    finally:
        os.umask(usual)
    assert (tmp_path / "calls" / "calls.sqlite").stat().st_mode & 0o777 == mode


def test_calls_are_merged_beside_a_file_that_only_its_owner_can_write(tmp_path, monkeypatch):
    add_call(tmp_path, "theirs")
    before = (theirs := tmp_path / "calls" / "calls.sqlite").read_bytes()
    monkeypatch.setattr(os, "access", lambda path, mode: path != theirs)  # No mode stops root.
    for key in ("mine", "mine too"):
        add_call(tmp_path, key)
    assert [path.name for path in files_in(theirs.parent)] == ["calls-2.sqlite", "calls.sqlite"]
    with CallStore(tmp_path) as store:
        assert store.keys() == ["mine", "mine too", "theirs"] and theirs.read_bytes() == before


KILLED_WHILE_WRITING = """
import os, sqlite3, sys
file = sqlite3.connect(sys.argv[1], isolation_level=None)
file.executescript("PRAGMA cache_size = 1; BEGIN; DELETE FROM calls")
file.executemany("INSERT INTO calls VALUES (?, '', ?, '')", [(n, "x" * 3000) for n in range(99)])
os._exit(0)
"""


@pytest.mark.parametrize(
    ("ours", "forbidden", "cause"),
    [("mode=rw", "mode=ro", "Ask its owner"), (".sqlite", ".gone", "that you may read it")],
)
def test_a_sound_file_that_is_forbidden_is_not_repaired(tmp_path, ours, forbidden, cause):
    add_call(tmp_path, "paid for")
    subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, tmp_path / "calls/calls.sqlite"])
    connect = sqlite3.connect

    def as_another_user(address, **options):
        return connect(str(address).replace(ours, forbidden), **options)

    for command in (CallStore, repair):
        with (
            mock.patch("sqlite3.connect", as_another_user),
            pytest.raises(JudgeauditError, match=cause) as raised,
        ):
            command(tmp_path)
        assert "`judgeaudit cache repair`" not in str(raised.value)
    with CallStore(tmp_path) as store:
        assert store.keys() == ["paid for"]
