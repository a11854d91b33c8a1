"""Reads each reply that does not already come with a verdict or a failure."""

from collections.abc import Iterator

import pandas as pd

from judgeaudit.errors import InputError
from judgeaudit.parse.reader import Reader, make_reader
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.load import Study
from judgeaudit.tables import read_table, write_parts
from judgeaudit.tasks import read_verdict
from judgeaudit.workflow.workspace import Workspace


def run(study: Study, work: Workspace) -> None:
    write_parts(work, "parsed", _parsed(study.config, work))


def reader_for(config: StudyConfig, judge: str, markers: dict[str, str] | None = None) -> Reader:
    keys, (task, scale) = config.judges[judge], config.task_of(judge)
    markers = markers or getattr(keys, "markers", None)
    parser = getattr(keys, "parser", None) or (None if markers else config.parser)
    for theirs, ours in parser.values.items() if parser else ():
        if ours and read_verdict(ours, task, scale) is None:
            raise InputError(f"parser.values: turns {theirs!r} into {ours!r}, no {task} verdict.")
    return make_reader(task, scale, parser, markers)


def _parsed(config: StudyConfig, work: Workspace) -> Iterator[pd.DataFrame]:
    for judge in sorted(config.judges):
        replies = read_table(work, "replies", judge=judge)
        unread = replies["status"] == ""
        read = reader_for(config, judge)
        texts = replies.loc[unread, "reply"]
        values = texts.map({text: read(text).value for text in texts.unique()}).astype(float)
        replies.loc[unread, "value"] = values
        replies.loc[unread, "status"] = values.notna().map({True: "ok", False: "unparsed"})
        yield replies
