"""An archive of the calls that a study uses."""

import contextlib
from pathlib import Path

from judgeaudit.calls.store.archive import read_archive, write_archive
from judgeaudit.calls.store.calls import CallStore
from judgeaudit.core.errors import InputError, count
from judgeaudit.study.load import Study
from judgeaudit.workflow.jobs import count_calls
from judgeaudit.workflow.workspace import Workspace


def export_calls(study: Study, work: Workspace, archive: Path) -> tuple[int, int]:
    """Write the calls that the study uses. Returns how many were written, and are missing."""
    tally = count_calls(study, work)
    with CallStore.of(study, work.cache) as store:
        if tally.calls_new and archive.exists():
            _check_nothing_is_lost(archive, store)
        calls = map(store.call, sorted(tally.keys))
        return write_archive(archive, filter(None, calls)), tally.calls_new


def _check_nothing_is_lost(archive: Path, store: CallStore) -> None:
    """Where the cache is gone, an export would put an empty archive in a backup's place."""
    keys = []
    with contextlib.suppress(InputError):  # A damaged one cannot be imported, and may be replaced.
        keys = [call.key for call in read_archive(archive)]
    if only_there := set(keys) - store.replies(keys).keys():
        raise InputError(
            f"{archive} holds {count(len(only_there), 'call')} that the store lacks, and the "
            "export would be incomplete. Import that archive first, or choose another name."
        )
