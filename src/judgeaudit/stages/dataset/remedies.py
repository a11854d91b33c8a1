"""What to add to a study whose table is refused or doubted. It works as it is pasted."""

from judgeaudit.core.errors import count
from judgeaudit.core.tasks import Task, read_number
from judgeaudit.study import wildcards
from judgeaudit.study.expressions import field, root_fields
from judgeaudit.study.judges import RecordedJudge
from judgeaudit.study.yaml_text import as_setting
from judgeaudit.tables.user_table import column_name, if_missing

MOST_COUNTED = 200
"""Of the texts that are no verdict. A column of replies has as many as it has rows."""
_LONGEST_SETTING = 400


def not_a_verdict(cells: list[str], word: str, task: Task, column: str) -> str:
    """`cells` are the texts that are none, and `values` turns the first into `word`.

    `column` is the file's name for them, if they are a judge's and so may be replies.
    """
    cell = cells[0]
    if word != cell:
        return f"values: turns {cell!r} into {word!r}, which is not {task.choices}."
    # No meaning is proposed, since a wrong one would be pasted in too.
    setting = as_setting(dict.fromkeys(cells, "VERDICT"))
    if advice := if_missing(cell):
        remedy = (
            f"{advice.strip()} Otherwise say what it means under values, where null is no verdict."
        )
    elif task.scale and read_number(cell) is not None:
        remedy = (
            "If it is a rating, widen the scale or set the study's off_scale: keep. If it marks a "
            f"failure, count it as no verdict with values: {{{cell!r}: null}}."
        )
    elif task.is_pass_fail and read_number(cell) is not None:
        remedy = (
            "If it is a judge's score, give that judge a scale and a pass_at, such as best. "
            "Otherwise say what it means with the key values."
        )
    elif len(setting) <= _LONGEST_SETTING:
        remedy = f"Say what it means with values: {setting}, where null is no verdict."
    else:
        as_replies = (
            "If the column holds the judge's replies, read it as reply in place of verdict, with "
            f"columns: {as_setting({'reply': column})}. "
        )
        many = f"over {MOST_COUNTED} such texts"
        texts = many if len(cells) > MOST_COUNTED else count(len(cells), "such text")
        remedy = (
            f"{as_replies * bool(column)}If such cells mark failures, empty them. Otherwise say "
            f"under values what each means. The file has {texts}."
        )
    return f"the verdict {cell[:80]!r} is not {task.choices}. {remedy}"


def as_system(column: str) -> str:
    return f"If {column} names systems, add columns: {as_setting({'system': column})}."


def as_repeat_or_judge(judge: RecordedJudge, column: str) -> str:
    return (
        f"If {column} numbers repeats, add columns: {as_setting({'repeat': column})}. If it names "
        f"judges, give each its own {own_rows(judge, column)}."
    )


def own_rows(judge: RecordedJudge, column: str) -> str:
    """The setting that keeps the rows whose `column` is NAME."""
    (theirs, *_), path = judge.names_of(column) or [column], judge.path or ""
    # A filter sees the file's own columns, and no wildcard.
    for wildcard in wildcards.names_in(path):
        if column_name(wildcard) == column_name(theirs):
            return f"path: {as_setting(path.replace(f'{{{wildcard}}}', 'NAME'))}"
    if any(column in entry for entry in judge.stack):
        return "stack, with only the entries that are about it"
    # Nor does it see a parent, so it goes with the step that finds that.
    steps, place = ["", *judge.records], len(judge.records)
    is_a_path = theirs != column and root_fields(theirs)
    while place and theirs.startswith("parent."):
        theirs, place = theirs.removeprefix("parent."), place - 1
    if theirs == "key" and place:
        return "records, with a path that leads only to its rows"
    test = f"[?{theirs if is_a_path else field(theirs)} == 'NAME']"
    steps[place] = f"{steps[place]} | {test}" if place else test
    first, *later = filter(None, steps)
    return f"records: {as_setting([first, *later] if later else first)}"
