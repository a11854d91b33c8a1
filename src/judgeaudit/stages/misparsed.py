"""Recorded verdicts that their own replies do not bear out. The verdicts hold all the same."""

from collections.abc import Iterator
from functools import cache

import pandas as pd

from judgeaudit.core.cells import BASELINE
from judgeaudit.core.errors import count, ending
from judgeaudit.core.statuses import Status
from judgeaudit.core.tasks import Task
from judgeaudit.prompting.conclusion import Doubt
from judgeaudit.prompting.reading import Reader, Reading, reader_for
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.judges import RecordedJudge

_TRIED_ON = 100
_WITHOUT_VERDICT = (Doubt.EMPTY, Doubt.NO_MARKER, Doubt.NO_VERDICT)
"""Under any other doubt, the marker that the verdict was taken from may be the right one."""


def misparsed(config: StudyConfig, judge: str, recorded: pd.DataFrame) -> Iterator[str]:
    """As where a script takes the first marker that it finds, or a tie where it finds none."""
    keys = config.judges_of(RecordedJudge)[judge]
    # A user's own probe may have changed what the markers mean, as may an unknown order.
    plain = (recorded["probe"] == BASELINE) & (recorded["order_unknown"] == 0)
    rows = recorded[plain & (recorded["status"] == Status.OK) & (recorded["reply"] != "")]
    replies = rows["reply"].tolist()
    if replies and (readings := _if_marked(replies, reader_for(config, judge, {}))):
        yield from _disagreements(judge, keys, config.task_of(judge), rows, readings)
    elif keys.parser and not (recorded["status"] == Status.UNREAD).any():
        yield (
            f"Warning: judges.{judge}.parser has no effect. It reads a reply only where the "
            "row has no verdict. To have it read them all, set columns: {verdict: null"
            + ", reply: NAME" * bool(keys.path)
            + "}."
        )
    statuses = set(recorded["status"].unique())
    if any(keys.values.values()) and Status.UNREAD in statuses and Status.OK not in statuses:
        yield (
            f"Warning: judges.{judge}.values has no effect, since its rows have replies and no "
            f"verdicts. For the words in a reply, set judges.{judge}.parser.values."
        )


def _disagreements(
    judge: str, keys: RecordedJudge, task: Task, rows: pd.DataFrame, readings: list[Reading]
) -> Iterator[str]:
    said = pd.Series([reading.value for reading in readings], rows.index, float)
    is_a_mean = (rows["value"] % 1 != 0) & (said % 1 == 0)
    other = rows[said.notna() & (said != rows["value"]) & ~is_a_mean]
    none = rows[[reading.doubt in _WITHOUT_VERDICT for reading in readings]]
    found = [
        f"The reply gives {what} verdict in {count(len(own), 'row')}, such as row {first['row']} "
        f"of {first['source']}, whose verdict is {task.word(first['value'])} and whose reply is "
        f"{ending(first['reply'])!r}."
        for what, own in (("another", other), ("no", none))
        for first in own.head(1).to_dict("records")
    ]
    if found:
        unswapped = " If first and second are not the order that it saw, set order_unknown: true."
        yield (
            f"Warning: {len(other) + len(none):,} of {judge}'s "
            f"{count(len(rows), 'recorded verdict')} may have been misparsed, and they count as "
            f"recorded. {' '.join(found)} To go by the replies, set verdict: null in the judge's "
            f"columns.{unswapped * bool(task.compares_pairs and keys.path and len(other))}"
        )


def _if_marked(replies: list[str], reader: Reader) -> list[Reading]:
    """Empty unless most of them give a verdict, since many tools keep only a judge's reasons."""
    read, tried = cache(reader), replies[:: len(replies) // _TRIED_ON + 1]
    is_marked = 2 * sum(read(reply).value is not None for reply in tried) > len(tried)
    return list(map(read, replies)) if is_marked else []
