"""Stores that cannot be written, and stores that are damaged."""

import contextlib
import ctypes
import os
import random
import sqlite3
import subprocess

import pytest
from helpers import live

from judgeaudit.calls.store import database
from judgeaudit.calls.store.calls import CallStore
from judgeaudit.calls.store.repair import repair
from judgeaudit.commands.archive import export_calls
from judgeaudit.core.errors import JudgeauditError

PAGE = 4096


@contextlib.contextmanager
def read_only(folder):
    """Even for root, whose thread gives up its capabilities meanwhile."""
    header, held, libc = (
        (ctypes.c_uint32 * 2)(0x20080522, 0),
        (ctypes.c_uint32 * 6)(),
        ctypes.CDLL(None),
    )
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    if root := not os.geteuid():
        libc.capget(header, held)
        assert libc.capset(header, (ctypes.c_uint32 * 6)(0, *held[1:])) == 0
    try:
        yield
    finally:
        assert not root or libc.capset(header, held) == 0
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)


def test_a_read_only_cache_serves_its_calls_and_pays_for_none(project, server):
    live(project, server, 2).run()
    export_calls(project.study, project.work, project.folder / "calls.jsonl.gz")
    live(project, server, 3).run()
    with read_only(project.work.cache):
        project.offline = True
        assert len(project.run_jobs("parse", archives="calls.jsonl.gz").read("parsed", "j")) == 6
        project.offline = False
        with pytest.raises(JudgeauditError, match="Cannot write to the call store"):
            live(project, server, 9).run()
    assert len(server.requests) == 6


def overwritten(place, data):
    return lambda whole: whole[:place] + data + whole[place + len(data) :]


DAMAGE = {
    "cut short": (lambda whole: whole[: len(whole) * 2 // 3 + 7], 30),
    "emptied": (lambda whole: b"", 0),
    "its header": (overwritten(0, bytes(200)), 60),
    "its version": (overwritten(60, b"\xff\xff\x00\x07"), 60),
    "the table's root": (overwritten(PAGE, b"\x07" * PAGE), 60),
    "its index": (overwritten(2 * PAGE, bytes(PAGE)), 60),
    "a page of rows": (overwritten(5 * PAGE, b"\x0d" + b"\xff" * 999), 50),
    # The last, since some builds of SQLite leave stale copies of the first rows behind.
    "a reply": (lambda whole: b'"text"!'.join(whole.rsplit(b'"text":', 1)), 59),
}


@pytest.mark.parametrize(("damage", "least"), DAMAGE.values(), ids=DAMAGE)
def test_repair_saves_what_can_be_read(project, server, damage, least):
    cells = live(project, server, 30).run()
    path = project.work.cache / "calls" / "calls.sqlite"
    path.write_bytes(damaged := damage(path.read_bytes()))
    with pytest.raises(JudgeauditError, match=r"calls\.sqlite: .*`judgeaudit cache repair`"):
        project.run()
    assert len(server.requests) == 60
    saved = int(project.cli("cache", "repair").stdout.split()[1])
    assert saved >= least and str(project.run()) == str(cells)
    assert len(server.requests) == 120 - saved and path.read_bytes() == damaged
    assert "sound" in project.cli("cache", "repair").stdout


def test_a_damaged_index_hides_no_call_in_silence(project, server):
    live(project, server).run()
    path = project.work.cache / "calls" / "calls.sqlite"
    with CallStore(project.work.cache) as store:
        key = store.keys()[0].encode()
    whole = path.read_bytes()
    path.write_bytes(overwritten(whole.index(key, 2 * PAGE) + 63, b"z")(whole))
    with pytest.raises(JudgeauditError, match="integrity check"):
        project.run()
    assert repair(project.work.cache) == {path: 24} and len(server.requests) == 24
    path.write_bytes(whole)
    with CallStore(project.work.cache) as store:
        assert len(store._files) == 2, "a copy that is restored is read again"


def test_a_later_format_is_not_called_damage(project):
    database.create(path := project.work.cache / "calls" / "calls.sqlite")
    sqlite3.connect(path).execute("PRAGMA user_version = 2").connection.close()
    assert "Upgrade" in project.cli("cache", "repair", status=1).stderr


@pytest.mark.parametrize("seed", range(5))
def test_repair_survives_noise(project, server, seed):
    server.script = lambda body: f"{'Long. ' * 1500}[[A]]"
    live(project, server).run()
    path, draw = project.work.cache / "calls" / "calls.sqlite", random.Random(seed)
    data = bytearray(path.read_bytes())
    for page in draw.sample(range(len(data) // PAGE), 6):
        data[page * PAGE + 1 : page * PAGE + 40] = draw.randbytes(39)
    path.write_bytes(data)
    assert 0 < repair(project.work.cache)[path] < 24
    assert project.values()["j/coverage/overall"] == 1
