"""Brings each pinned file from the cache, the mirror or the network, and checks its hash."""

import contextlib
import os
from pathlib import Path

from judgeaudit.core.errors import JudgeauditError
from judgeaudit.core.hashing import hash_file
from judgeaudit.stages.dataset.model import Source
from judgeaudit.study.downloads import Download, downloads_of
from judgeaudit.study.load import Study

MIRROR_VARIABLE = "JUDGEAUDIT_MIRROR"
RETRIES = 3


def fetch_files(study: Study, cache: Path) -> list[Source]:
    """The study then knows where they are."""
    downloads = downloads_of(study.config)
    study.fetched.update({d.url: fetch(d, cache) for d in downloads if d.url not in study.fetched})
    return [Source(study.fetched[download.url], download.url) for download in downloads]


def fetch(download: Download, cache: Path) -> Path:
    mirror = os.environ.get(MIRROR_VARIABLE)
    return _from_mirror(download, Path(mirror)) if mirror else _from_network(download, cache)


def _from_mirror(download: Download, mirror: Path) -> Path:
    path = mirror / download.location
    if not path.is_file():
        remedy = f"Add it to the mirror, or unset {MIRROR_VARIABLE} to download it."
        raise JudgeauditError(f"{path} is missing. {remedy}")
    if hash_file(path) != download.sha256:
        raise JudgeauditError(
            f"{path} has the wrong checksum: its SHA-256 should be {download.sha256}. "
            f"Replace it with {download.url}."
        )
    return path


def _from_network(download: Download, cache: Path) -> Path:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    path = cache / "downloads" / download.location
    files = {path.name: f"sha256:{download.sha256}"}
    source = pooch.Pooch(path.parent, "", files, {path.name: download.url}, retry_if_failed=RETRIES)
    try:
        source.fetch(path.name)
    except OSError as error:
        raise JudgeauditError(
            f"Could not download {download.url} ({type(error).__name__}). Check the network, or "
            f"set {MIRROR_VARIABLE} to a folder that holds {download.location}."
        ) from error
    except ValueError as error:
        raise JudgeauditError(
            f"{download.url} arrived with the wrong checksum and was not kept: its SHA-256 should "
            f"be {download.sha256}. Try again; a proxy may have changed it."
        ) from error
    # It was written as a temporary file, which only its owner can read.
    with contextlib.suppress(OSError):
        path.chmod(path.parent.stat().st_mode & 0o666)
    return path
