"""Puts the finished draft in place by renaming, so that results appear whole or not at all."""

import shutil

from judgeaudit.results.contents import FILES, FOLDERS
from judgeaudit.workflow.workspace import Workspace


def publish(work: Workspace) -> None:
    incoming, outgoing = (work.results.with_name(f".{work.name}.{end}") for end in ("new", "old"))
    for leftover in (incoming, outgoing):
        shutil.rmtree(leftover, ignore_errors=True)
    shutil.copytree(work.draft("report"), incoming, copy_function=shutil.copyfile)
    if work.results.exists():
        # What the user has put among the results is theirs, and stays.
        ours = {*FILES, *FOLDERS}
        shutil.copytree(
            work.results,
            incoming,
            symlinks=True,
            ignore=lambda folder, names: ours if folder == str(work.results) else (),
            dirs_exist_ok=True,
        )
        work.results.rename(outgoing)
    incoming.rename(work.results)
    shutil.rmtree(outgoing, ignore_errors=True)
    _keep_for_diff(work)


def _keep_for_diff(work: Workspace) -> None:
    previous, last = work.runs
    incoming = last.with_name("incoming")
    shutil.rmtree(incoming, ignore_errors=True)
    shutil.copytree(work.draft("leaderboard"), incoming, ignore=shutil.ignore_patterns("replies"))
    if last.exists():
        shutil.rmtree(previous, ignore_errors=True)
        last.rename(previous)
    incoming.rename(last)
