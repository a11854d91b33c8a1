import functools
import hashlib
import os
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler
from unittest import mock

import pytest

from judgeaudit.core.errors import JudgeauditError
from judgeaudit.stages.fetch import fetch
from judgeaudit.study import downloads

PINNED = downloads.Download("owner/repo", "abc", "data.json", hashlib.sha256(b"right").hexdigest())


@pytest.fixture
def host(tmp_path, monkeypatch):
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    (tmp_path / PINNED.location).parent.mkdir(parents=True)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(downloads, "RAW_FILES", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.delenv("JUDGEAUDIT_MIRROR", raising=False)
        monkeypatch.setattr("pooch.core.time", mock.Mock())
        yield server
        server.shutdown()


def test_a_download_is_kept_and_an_unreachable_one_named(host, tmp_path):
    (tmp_path / PINNED.location).write_bytes(b"right")
    fetch(PINNED, tmp_path / "cache")
    host.shutdown()
    host.server_close()
    assert fetch(PINNED, tmp_path / "cache").read_bytes() == b"right"
    with pytest.raises(JudgeauditError, match=r"Could not download .*data\.json.*network"):
        fetch(PINNED, tmp_path / "another cache")


def test_a_download_is_retried_and_the_group_can_read_it(host, tmp_path, monkeypatch):
    appears = mock.Mock(sleep=lambda _: (tmp_path / PINNED.location).write_bytes(b"right"))
    monkeypatch.setattr("pooch.core.time", appears)
    usual = os.umask(0o007)
    try:
        assert fetch(PINNED, tmp_path / "cache").stat().st_mode & 0o777 == 0o660
    finally:
        os.umask(usual)


@pytest.mark.parametrize("from_mirror", [False, True])
def test_a_wrong_checksum_names_the_file(host, tmp_path, monkeypatch, from_mirror):
    (tmp_path / PINNED.location).write_bytes(b"wrong")
    if from_mirror:
        monkeypatch.setenv("JUDGEAUDIT_MIRROR", str(tmp_path))
    with pytest.raises(JudgeauditError, match=r"data\.json .*wrong checksum"):
        fetch(PINNED, tmp_path / "cache")
    assert not (tmp_path / "cache" / "downloads" / PINNED.location).exists()
