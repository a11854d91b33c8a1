"""Signs that a file is not what its maker takes it for."""

import re
from collections.abc import Collection, Iterator

import pandas as pd

from judgeaudit.core.cells import BASELINE
from judgeaudit.core.errors import count, listed
from judgeaudit.core.limits import MIN_CLUSTERS
from judgeaudit.core.tasks import plain_word, read_number
from judgeaudit.stages.dataset.layouts import SIDES
from judgeaudit.stages.dataset.model import ABSENT
from judgeaudit.stages.dataset.remedies import own_rows
from judgeaudit.study.base import TableOptions
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.judges import RecordedJudge
from judgeaudit.tables.escape import from_spreadsheet_text
from judgeaudit.tables.layouts import SHOWN
from judgeaudit.tables.user_table import Table, column_name, if_missing, in_other_case
from judgeaudit.tables.vocabulary import JUDGE_NOUNS, MISSING, is_verdict_word, pair_word

QUOTES = {"answer": "first", "first_answer": "first", "second_answer": "second"}
_CHAT = re.compile(r"\s*\[\s*\{")
_PLAIN_BREAK = r"(?:^|[^\\])\n"
_ESCAPED_BREAK = r"(?:^|[^\\])\\(?:\n|n\\n|n[A-Z0-9*#<\[-])"  # Not LaTeX's \nu or \\.
_JSON_OR_CODE = r"^\s*(?:`|\[?\s*\{|\[\s*[\"'])"
_IN_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_NAMES_A_JUDGE = re.compile(rf"(llm_?)?({'|'.join(JUDGE_NOUNS)})([_.]?(model|name|id|version))*")
_LONGEST_CELL = 15_000
"""Well within what a spreadsheet keeps of a cell."""
_MOST_REPEATS = 1.2
"""How often an item's question is asked, on average. More can widen an interval by a tenth."""


def quoting(table: Table) -> list[str]:
    # A column named answer may hold the rater's or the judge's own.
    own = table.text("verdict"), table.text("reply")
    return [c for c in QUOTES if c in table and not any(map(table.text(c).equals, own))]


def other_answers(table: Table, shown: pd.DataFrame, given: pd.DataFrame) -> Iterator[str]:
    """`shown` has the item and the systems of each of the table's rows."""
    differing = set[int]()
    unedited = table.names("probe").str.casefold().isin(["", BASELINE])
    for column in quoting(table):
        about = pd.DataFrame({"item": shown["item"], "system": shown[QUOTES[column]]})
        held = about.merge(given[["item", "system", "answer"]], "left")["answer"].fillna("")
        both = zip(table.text(column).where(unedited, "").tolist(), held.tolist(), strict=True)
        differing.update(place for place, texts in enumerate(both) if texts[1] and differs(*texts))
    if differing:
        yield (
            f"Warning: {table.shown} quotes another answer than the study has in "
            f"{count(len(differing), 'row')}, first in "
            f"{table.where(table.cells.index[min(differing)])}. If the answers have changed, or a "
            "column was sorted by itself, those verdicts are about other texts."
        )


def differs(quoted: str, held: str) -> bool:
    # A chat is quoted whole, and only its last turn is the answer.
    if held in (quoted, ABSENT) or not quoted.strip() or _CHAT.match(quoted):
        return False
    return as_kept(quoted) != as_kept(held)


def as_kept(text: str) -> str:
    """Without what a spreadsheet changes."""
    text = " ".join(words_in(text))[:_LONGEST_CELL]
    return plain_word(text.replace(",", "") if _IN_THOUSANDS.fullmatch(text) else text)


def words_in(cell: str) -> list[str]:
    """A table that was converted from a workbook may still spell a carriage return out."""
    return from_spreadsheet_text(cell).replace("_x000D_", "\r").split()


def repeated_questions(config: StudyConfig, items: pd.DataFrame) -> Iterator[str]:
    """As in a log, where each answer has an id of its own. Any group shows that it was seen to."""
    sizes = items[items["question"] != ABSENT].value_counts(["question", "context"])
    repeats = (sizes * (sizes - 1)).sum() / len(items) + 1
    if len(sizes) > 1 and repeats > _MOST_REPEATS and (items["group"] == "").all():
        spec, how = config.questions or (None if config.dataset else config.answers), ""
        if spec and (items["chat"] == "").all():
            how = f", by adding { {'group': spec.names_of('question')[0]} } to columns"
        leak = ", and the holdout may share questions with the rest" * bool(config.holdout)
        yield (
            f"Warning: {sizes.sum():,} items have only {len(sizes):,} different questions, so the "
            f"intervals may be too narrow{leak}. Put each question's items in one group{how}."
        )


def marks_taken_for_text(table: Table, options: TableOptions, *columns: str) -> Iterator[str]:
    """A file that marks its empty cells, as R does with NA, leaves none of them empty."""
    for column in () if options.missing else map(str, table.cells):
        if column.partition(":")[0] not in columns:
            continue
        cells = table.text(column).str.strip()
        marked = cells[cells.isin(MISSING)]
        if len(marked) and (cells != "").all():
            mark = marked.iloc[0]
            yield (
                f"Warning: {table.shown} has the {column.partition(':')[0]} '{mark}' in "
                f"{count(int((marked == mark).sum()), 'row')}, first in "
                f"{table.where(marked.index[0])}, and it counts like any other.{if_missing(mark)} "
                "If it is meant as text, add missing: ''."
            )


def escaped_line_breaks(table: Table, *columns: str) -> Iterator[str]:
    """As MySQL and PostgreSQL's COPY write texts, none of which then has a plain line break."""
    for column in (c for c in map(str, table.cells) if c.partition(":")[0] in columns):
        texts = table.text(column)
        escaped = texts[texts.str.contains(_ESCAPED_BREAK)]
        escaped = escaped[~escaped.str.contains(_JSON_OR_CODE)]
        if len(escaped) > 1 and not texts.str.contains(_PLAIN_BREAK).any():
            yield (
                f"Warning: {table.shown} spells line breaks with a backslash in the {column} of "
                f"{count(len(escaped), 'row')}, first in {table.where(escaped.index[0])}. "
                "They are read as typed. If the export did that, export the table as JSON."
            )


def pooled_judges(
    table: Table, judge: str, keys: RecordedJudge, graded: Collection[str]
) -> Iterator[str]:
    """As in a log whose rows have ids of their own. `graded` are others' verdicts and raters."""
    for column in table.cells.columns:
        if not _NAMES_A_JUDGE.fullmatch(column) or column in map(column_name, graded):
            continue
        names = sorted(filter(None, table.names(column).unique()))
        if not 1 < len(names) <= len(table.cells) / MIN_CLUSTERS:
            continue
        # Where each judge has a column, the one named "judge" holds verdicts.
        if column.endswith(JUDGE_NOUNS) and _are_verdicts(names, table):
            continue
        yield (
            f"Warning: {judge} is measured as one judge, but the column {column} of {table.shown} "
            f"names {listed(repr(name[:40]) for name in names)}. Give each its own judge, with "
            f"{own_rows(keys, column)}. If they are not different judges, add {column}: null to "
            f"{judge}'s columns."
        )


def _are_verdicts(words: list[str], table: Table) -> bool:
    own = set(table.names("verdict").unique())
    return any(w in own or read_number(w) is not None or is_verdict_word(w) for w in words)


def systems_named_like_places(table: Table, values: Collection[str]) -> Iterator[str]:
    """Where the system B is shown first, the verdict A may mean either answer."""
    cells, settled = table.names("verdict"), {*SIDES, *map(plain_word, values)}
    wins = {side: set(cells[(cells == table.names(side)) & (cells != "")]) for side in SIDES}
    names = sorted(name for name in set.union(*wins.values()) if plain_word(name) not in settled)
    numbers = dict(zip("01" if "0" in names else "12", SIDES, strict=True))
    places = {name: numbers.get(name) or pair_word(name.casefold()) for name in names}
    if {*places.values()} <= {*SIDES} and any(
        places.get(name, side) != side for side in SIDES for name in wins[side]
    ):
        yield (
            f"Warning: in {table.shown}, a verdict such as {names[0]!r} is read as the name of the "
            "system that won, wherever that was shown. If it means the answer's place, add "
            f"values: {places}. If it is the name, add values: { {name: name for name in names} }."
        )


def unclear_raters(votes: pd.DataFrame, shown: str) -> Iterator[str]:
    named = votes.loc[votes["rater"] != "", "rater"]
    if 0 < len(named) < len(votes):
        yield (
            f"Warning: {len(votes) - len(named):,} of the {len(votes):,} votes in {shown} name no "
            "rater. They count towards the labels, but not where raters are told apart."
        )
    if found := in_other_case(named):
        _, rater, earlier = found
        yield f"Warning: in {shown}, {earlier!r} and {rater!r} count as two raters."


def copied_votes(votes: pd.DataFrame, shown: str) -> Iterator[str]:
    """As in a file with a row for each order, repeat or judge, and the label on all of them."""
    distinct = votes[votes["rater"] == ""].groupby(SHOWN)[["row", "value"]].nunique()
    values = distinct.loc[distinct["row"] > 1, "value"]
    if len(values) >= MIN_CLUSTERS and (values == 1).all():
        yield (
            f"Warning: {shown} gives {len(values):,} labels on several rows each, which name no "
            "rater and never differ. If those are copies, the raters' agreement means nothing: "
            "leave each label on one row, or set repeated: last for the labels."
        )
