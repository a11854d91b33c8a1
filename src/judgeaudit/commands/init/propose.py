"""A study, proposed from a file's names and values. A doubt that matters is raised, not guessed."""

from itertools import chain, islice
from pathlib import Path

from judgeaudit.commands.init.choices import Choices, Keys, Proposal
from judgeaudit.commands.init.columns import (
    Column,
    columns_of,
    filtered,
    frame_of,
)
from judgeaudit.commands.init.documents import path_to_rows, unread_failures
from judgeaudit.commands.init.tables import from_table
from judgeaudit.commands.init.tools import from_tool
from judgeaudit.core.errors import count
from judgeaudit.stages.dataset.readers import tool_of
from judgeaudit.study.base import TableOptions
from judgeaudit.study.expressions import literal
from judgeaudit.tables import formats, vocabulary
from judgeaudit.tables.packed import unpacked
from judgeaudit.tables.paths import ROW_NUMBER
from judgeaudit.tables.reading import JSON_FORMATS


def propose(path: Path, written: str, choices: Choices) -> Proposal:
    if path.suffix == ".eval":
        return from_tool("inspect", path, written, choices)
    options = choices.options
    with unpacked(path, written) as plain:
        kind = options.format or plain.suffix.casefold().removeprefix(".")
        if (
            kind not in (*JSON_FORMATS, "csv", "tsv")
            and not options.format
            and formats.looks_like_json(plain)
        ):
            options.format = kind = "json"
        is_open = kind in JSON_FORMATS and not options.records
        opening = (
            list(islice(formats.json_rows(plain, written, options.encoding), 2)) if is_open else []
        )
    if opening and (tool := tool_of(opening[0][1])):
        return from_tool(tool, path, written, choices)
    remarks: list[str] = []
    if len(opening) == 1:
        options.records = path_to_rows(opening[0][1], written)
        remarks += chain(*(unread_failures(opening[0][1], rows) for rows in options.records))
    file: Keys = {"path": written, **options.model_dump(exclude_defaults=True)}
    file |= {"records": options.records[0]} if len(options.records) == 1 else {}
    flagged = chain(
        *choices.columns.values(),
        *map(choices.all, ("label", "judge", "ignore", "criterion", "yes-fails")),
    )
    named = [name for name in flagged if name != ROW_NUMBER]

    def read() -> list[Column]:
        keys = {key: value for key, value in file.items() if key != "path"}
        return columns_of(path, written, TableOptions.model_validate(keys), named)

    columns = read()
    if mark := _mark_of_empty_cells(columns):
        file["missing"] = mark
        columns = read()
        remarks.append(f"{mark} is taken for an empty cell, in every column. See missing.")
    if found := _summary_rows(columns):
        condition, rows = found
        file = filtered(file, condition)
        columns = read()
        remarks.append(f"Left out {count(rows, 'row')} that sums up the others. See records.")
    proposal = from_table(columns, file, choices)
    proposal.remarks += remarks
    return proposal


def _mark_of_empty_cells(columns: list[Column]) -> str | None:
    """One that stands among verdicts, and is no model's answer. Its writer leaves no cell empty."""
    if any((column.cells == "").any() for column in columns):
        return None
    answers = [column for column in columns if column.ending in vocabulary.OF_TEXTS["answer"]]
    others = (column for column in columns if column.last_name not in vocabulary.NAMES["reference"])
    typed = [column for column in others if column.numbers or column.is_yes_no]
    marks = (m for m in vocabulary.PROGRAMS_MISSING if any(m in c.filled for c in typed))
    return next((mark for mark in marks if not any(mark in c.filled for c in answers)), None)


def _summary_rows(columns: list[Column]) -> tuple[str, int] | None:
    """A last row of averages has no texts. Returns what keeps the others, and how many go."""
    texts = [c for c in columns if c.filled and not c.numbers and not c.is_path]
    if not texts or len(columns[0].cells) < 3:
        return None
    cells = frame_of(texts)
    titled = columns[0].cells.str.fullmatch(vocabulary.SUMMARY_ROW.pattern)
    is_last = titled.iloc[-1] and titled.sum() <= 3 and (cells[titled] != "").sum(axis=1).max() <= 1
    if is_last:
        words = columns[0].cells[titled].unique()
        return " && ".join(f"{columns[0].path} != {literal(w)}" for w in words), int(titled.sum())
    bare = (cells == "").all(axis=1)
    always = [c for n, c in enumerate(texts) if ((cells[n] != "") | bare).all()]
    if bare.iloc[-1] and bare.sum() == 1 and always and (columns[0].cells.iloc[-1] == ""):
        return f"{always[0].path} != ''", 1
    return None
