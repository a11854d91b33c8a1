"""What a user's function returned, where its parser does not treat that as the user may think."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from judgeaudit.core.errors import count
from judgeaudit.core.statuses import Status
from judgeaudit.core.tasks import BOOLEAN_WORDS, Task, plain_word
from judgeaudit.study.config import StudyConfig


def unconverted(config: StudyConfig, judge: str, replies: pd.DataFrame) -> Iterator[str]:
    """Verdicts that `values` would change, had they come as replies. They hold all the same."""
    task, parser = config.task_of(judge), config.parser_of(judge)
    called = replies["calls"] != "[]"
    returned = Counter(replies["value"][called & (replies["status"] == Status.OK)].tolist())
    for theirs, ours in parser.values.items() if parser else ():
        verdict = task.read(theirs)
        if verdict is None:
            verdict = task.read(BOOLEAN_WORDS.get(plain_word(theirs), ""))
        if verdict is not None and returned[verdict] and verdict != task.read(ours or ""):
            is_shared = parser is config.parser
            yield (
                f"Warning: parser.values turns {theirs!r} into {ours or 'no verdict'} only in a "
                f"reply. As a verdict that the function of {judge} returns, it counts as "
                f"{task.word(verdict)}, which it does in {count(returned[verdict], 'trial')}. "
                "Have the function return the verdict that is meant, and "
                + (f"set judges.{judge}.parser: {{}}." if is_shared else "remove that entry.")
            )
            return


def why_parsed(task: Task, unparsed: pd.Series) -> str:
    """The example of an unparsed reply may not be what the function gave as its verdict."""
    said = f" They were parsed because the function's own verdict is not {task.choices}."
    has_bools = not task.is_pass_fail and unparsed.isin(BOOLEAN_WORDS.values()).any()
    return said + " True is kept as 'correct', and False as 'incorrect'." * bool(has_bools)
