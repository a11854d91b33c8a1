"""Gathers a suite's results into one folder, which holds a copy of each study's."""

import contextlib
import json

from judgeaudit.core.errors import InputError
from judgeaudit.core.events import Event
from judgeaudit.core.files import copy_visible
from judgeaudit.core.hashing import hash_file
from judgeaudit.results.contents import FILES, SUITE_INDEX
from judgeaudit.results.folder import Results, members_of
from judgeaudit.study.suites import Suite
from judgeaudit.workflow.graph import Graph
from judgeaudit.workflow.launch import OnEvent, lock
from judgeaudit.workflow.publish import replacing
from judgeaudit.workflow.workspace import PUBLISHED, Workspace


def gather(suite: Suite, on_event: OnEvent = Event.emit) -> bool:
    """False, with nothing written, while some study's results are out of date."""
    from judgeaudit.report import suite as report

    studies, work = suite.members, Workspace(suite.name)
    if any(Graph(study).stale for study in studies):
        return False
    if (work.results / "manifest.json").exists():
        problem = (
            f"{work.results} holds the results of a study, and not those of {suite.path.name}."
        )
        raise InputError(f"{problem} Rename the suite, or remove that folder.")
    members = {study.name: Results(Workspace(study.name).results) for study in studies}
    index = {name: hash_file(own.folder / "manifest.json") for name, own in members.items()}
    with lock(suite.name):
        earlier = []
        with contextlib.suppress(InputError):  # Its index is damaged, and is written again.
            earlier = [own.folder.name for own in members_of(work.results).values()]
        copies = (f"{name}/{entry}" for name in (*earlier, *members) for entry in PUBLISHED)
        with replacing(work.results, {*FILES, SUITE_INDEX, *copies}, on_event) as incoming:
            for name in members:
                copy_visible(Workspace(name).draft("report"), incoming / name)
            report.write_tables(incoming, members)
            report.write_front_page(incoming, suite, members)
            (incoming / SUITE_INDEX).write_text(json.dumps(index, indent=1), encoding="utf-8")
    return True
