"""Puts the finished draft in place by renaming, so that results appear whole or not at all."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from judgeaudit.core.errors import InputError
from judgeaudit.core.events import Event
from judgeaudit.core.files import copy_visible, keep_attributes
from judgeaudit.workflow.inventory import carry_over, read_inventory, write_inventory
from judgeaudit.workflow.launch import OnEvent
from judgeaudit.workflow.ownership import RESULTS_SIGNS, check_is_ours
from judgeaudit.workflow.workspace import PUBLISHED, Workspace


def publish(work: Workspace) -> None:
    with replacing(work.results, PUBLISHED) as incoming:
        copy_visible(work.draft("report"), incoming)
    _keep_for_diff(work)


@contextlib.contextmanager
def replacing(results: Path, ours: set[str], on_event: OnEvent = Event.emit) -> Iterator[Path]:
    """Gives the folder to create. `ours` are the places in the old one where a run writes."""
    check_is_ours(results, (results / name for name in ours), RESULTS_SIGNS)
    if Path.cwd().is_relative_to(results.resolve()):
        raise InputError(
            f"{results} leads to a folder that holds the current directory, and a run replaces "
            "its results folder. Link to a folder that is only for the results."
        )
    results = results.resolve()  # A link to the folder stays a link.
    incoming, outgoing = (results.with_name(f".{results.name}.{end}") for end in ("new", "old"))
    with contextlib.suppress(OSError):  # It works only if a run was killed between the renames.
        outgoing.rename(results)
    for leftover in (incoming, outgoing):
        _remove(leftover)
    yield incoming
    write_inventory(incoming)
    if results.exists():
        for path, kept in carry_over(results, incoming, read_inventory(results, ours)):
            was, now = path.relative_to(results), kept.relative_to(incoming)
            on_event(Event("noted", results.name, message=f"your {was} is kept as {now}"))
        keep_attributes(results, incoming)
        results.rename(outgoing)
    incoming.rename(results)
    _remove(outgoing)


def _remove(folder: Path) -> None:
    """With its copies of the user's folders, which may be write-protected."""
    with contextlib.suppress(OSError):
        if folder.is_symlink():
            folder.unlink()
        for inside, _, _ in os.walk(folder):
            Path(inside).chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)


def _keep_for_diff(work: Workspace) -> None:
    previous, last = work.runs
    incoming = last.with_name("incoming")
    shutil.rmtree(incoming, ignore_errors=True)
    copy_visible(work.draft("leaderboard"), incoming, without=["replies"])
    if last.exists():
        shutil.rmtree(previous, ignore_errors=True)
        last.rename(previous)
    incoming.rename(last)
