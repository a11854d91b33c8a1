"""Reads each of one judge's replies that does not already come with a verdict or a failure."""

import numpy as np
import pandas as pd

from judgeaudit.core.statuses import Status
from judgeaudit.prompting.reading import reader_for
from judgeaudit.study.config import StudyConfig
from judgeaudit.tables.layouts import TRIAL_KEY, as_table
from judgeaudit.tables.records import read_edit


def parse_replies(
    config: StudyConfig, judge: str, replies: pd.DataFrame, planned: pd.DataFrame | None = None
) -> pd.DataFrame:
    """`planned` is needed only where a probe has changed some trials' markers."""
    edits = np.full(len(replies), "", object)
    if planned is not None:
        relabelled = planned[planned["edit"].str.startswith('{"markers"')]
        edits = replies[TRIAL_KEY].merge(relabelled, "left")["edit"].fillna("").to_numpy()
    unread = (replies["status"] == Status.UNREAD).to_numpy()
    values = replies["value"].to_numpy(copy=True)
    for edit in set(edits[unread]):
        read, rows = reader_for(config, judge, read_edit(edit)), unread & (edits == edit)
        values[rows] = [read(text).value for text in replies["reply"][rows].tolist()]
    status = replies["status"].mask(unread, Status.OK)
    status = status.mask(unread & np.isnan(values), Status.UNPARSED)
    return as_table("parsed", replies.assign(value=values, status=status))
