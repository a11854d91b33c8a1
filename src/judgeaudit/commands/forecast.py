"""The calls that a study needs, found by running its stages against the store alone."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from judgeaudit.calls.replay import CallTally
from judgeaudit.calls.store.archive import write_archive
from judgeaudit.calls.store.calls import CallStore
from judgeaudit.study.load import Study
from judgeaudit.workflow.graph import Graph
from judgeaudit.workflow.jobs import Run
from judgeaudit.workflow.workspace import Workspace


@contextlib.contextmanager
def scratch_run(study: Study, work: Workspace, offline: bool = True) -> Iterator[Run]:
    """A run in an empty folder, which shares another's downloads and calls."""
    with tempfile.TemporaryDirectory() as scratch:
        yield Run(Graph(study, Workspace(work.name, Path(scratch), work.cache)), offline)


def count_calls(study: Study, work: Workspace) -> CallTally:
    with scratch_run(study, work) as run:
        run.tally = CallTally()
        run.until("judge")
        return run.tally


def export_calls(study: Study, work: Workspace, archive: Path) -> tuple[int, int]:
    """Write the calls that the study uses. Returns how many were written, and are missing."""
    tally = count_calls(study, work)
    with CallStore.of(study, work.cache) as store:
        calls = map(store.call, sorted(tally.keys))
        return write_archive(archive, filter(None, calls)), tally.calls_new
