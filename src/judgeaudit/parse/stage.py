"""Reads each reply that does not already come with a verdict or a failure."""

from collections.abc import Iterator

import pandas as pd

from judgeaudit.errors import InputError
from judgeaudit.judge.markers import markers_under
from judgeaudit.parse.reader import Reader, make_reader
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.load import Study
from judgeaudit.tables import read_table, write_parts
from judgeaudit.tasks import read_verdict
from judgeaudit.workflow.workspace import Workspace


def run(study: Study, work: Workspace) -> None:
    write_parts(work, "parsed", _parsed(study.config, work))


def reader_for(config: StudyConfig, judge: str, edit: str = "") -> Reader:
    """`edit` is the trial's, which may have changed the markers."""
    parser, (task, scale) = config.parser_of(judge), config.task_of(judge)
    for theirs, ours in parser.values.items() if parser else ():
        if ours and read_verdict(ours, task, scale) is None:
            raise InputError(f"parser.values: turns {theirs!r} into {ours!r}, no {task} verdict.")
    any_number = task == "rating" and not getattr(config.judges[judge], "markers", None)
    return make_reader(
        task, scale, parser, None if any_number else markers_under(config, judge, edit)
    )


def _parsed(config: StudyConfig, work: Workspace) -> Iterator[pd.DataFrame]:
    every_edit = read_table(work, "trials", ["edit"])["edit"]
    edits = every_edit.where(every_edit.str.startswith('{"markers"'), "").to_numpy()
    for judge in sorted(config.judges):
        replies = read_table(work, "replies", judge=judge)
        unread = replies[replies["status"] == ""]
        for edit, texts in unread["reply"].groupby(edits[unread["trial"]]):
            read = reader_for(config, judge, str(edit))
            values = texts.map({text: read(text).value for text in texts.unique()}).astype(float)
            replies.loc[texts.index, "value"] = values
            replies.loc[texts.index, "status"] = values.notna().map({True: "ok", False: "unparsed"})
        yield replies
