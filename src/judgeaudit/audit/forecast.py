"""The calls that a study needs, found by running its stages against the store alone."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from judgeaudit.calls.replay import Survey
from judgeaudit.store.archive import write_archive
from judgeaudit.store.calls import CallStore
from judgeaudit.study.load import Study
from judgeaudit.workflow.job import run_in_process
from judgeaudit.workflow.workspace import Workspace


@contextlib.contextmanager
def scratch_workspace(work: Workspace, survey: Survey | None = None) -> Iterator[Workspace]:
    """An empty, offline workspace that shares another's downloads and calls."""
    with tempfile.TemporaryDirectory() as scratch:
        yield Workspace(work.name, Path(scratch), work.cache, offline=True, survey=survey)


def survey_calls(study: Study, work: Workspace) -> Survey:
    survey = Survey()
    with scratch_workspace(work, survey) as scratch:
        run_in_process(study, scratch, until="judge")
    return survey


def export_calls(study: Study, work: Workspace, archive: Path) -> tuple[int, int]:
    """Write the calls that the study uses. Returns how many were written, and are missing."""
    survey = survey_calls(study, work)
    with CallStore.of(study, work.cache) as store:
        calls = (store.call(key.hex()) for key in sorted(survey.keys))
        return write_archive(archive, filter(None, calls)), survey.calls_new
