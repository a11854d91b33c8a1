"""An archive of the calls that a study uses."""

from pathlib import Path

from judgeaudit.calls.store.archive import write_archive
from judgeaudit.calls.store.calls import CallStore
from judgeaudit.study.load import Study
from judgeaudit.workflow.jobs import count_calls
from judgeaudit.workflow.workspace import Workspace


def export_calls(study: Study, work: Workspace, archive: Path) -> tuple[int, int]:
    """Write the calls that the study uses. Returns how many were written, and are missing."""
    tally = count_calls(study, work)
    with CallStore.of(study, work.cache) as store:
        calls = map(store.call, sorted(tally.keys))
        return write_archive(archive, filter(None, calls)), tally.calls_new
