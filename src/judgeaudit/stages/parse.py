"""Reads each of one judge's replies that does not already come with a verdict or a failure."""

import numpy as np
import pandas as pd

from judgeaudit.core.statuses import Status
from judgeaudit.prompting.advice import advice, echoes
from judgeaudit.prompting.reading import reader_for
from judgeaudit.stages.misparsed import misparsed
from judgeaudit.stages.returned import unconverted, why_parsed
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.judges import PythonJudge, RecordedJudge
from judgeaudit.tables.layouts import TRIAL_KEY, as_table
from judgeaudit.tables.records import read_edit


def parse_replies(
    config: StudyConfig, judge: str, replies: pd.DataFrame, planned: pd.DataFrame | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """The table, and notes. `planned` is needed only where a probe has changed the markers."""
    edits = np.full(len(replies), "", object)
    if planned is not None:
        relabelled = planned[planned["edit"].str.startswith('{"markers"')]
        edits = replies[TRIAL_KEY].merge(relabelled, "left")["edit"].fillna("").to_numpy()
    unread = (replies["status"] == Status.UNREAD).to_numpy()
    values, reasons = replies["value"].to_numpy(copy=True), np.full(len(replies), "", object)
    for edit in set(edits[unread]):
        read, rows = reader_for(config, judge, read_edit(edit)), unread & (edits == edit)
        which, texts = pd.factorize(replies["reply"][rows])
        readings = list(map(read, texts.tolist()))
        values[rows] = np.array([reading.value for reading in readings], float)[which]
        reasons[rows] = np.array([str(r.doubt or "") for r in readings], object)[which]
    doubtful = reasons != ""
    status = replies["status"].mask(unread, Status.OK).mask(doubtful, Status.UNPARSED)
    parsed = as_table("parsed", replies.assign(value=values, status=status, reason=reasons))
    notes = list(echoes(judge, replies["reply"][unread]))
    is_recorded = judge in config.judges_of(RecordedJudge)
    is_function = judge in config.judges_of(PythonJudge)
    if doubtful.any():
        parsed_here = replies["reply"][unread].groupby(reasons[unread])
        by_reason = {str(reason): texts.tolist() for reason, texts in parsed_here}
        is_mixed = is_recorded and bool((replies["status"] == Status.OK).any())
        of = "replies" + " with no recorded verdict" * is_mixed
        why = why_parsed(config.task_of(judge), replies["reply"][doubtful]) if is_function else ""
        notes.append(advice(judge, by_reason, reader_for(config, judge, {}), of) + why)
    if is_recorded:
        notes += misparsed(config, judge, replies)
    if is_function:
        notes += unconverted(config, judge, replies)
    return parsed, notes
