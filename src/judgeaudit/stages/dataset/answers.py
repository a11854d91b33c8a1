"""A table of answers, split into items and answers."""

import json
from collections.abc import Callable

import pandas as pd

from judgeaudit.core.errors import listed, suggest
from judgeaudit.stages.dataset.chats import as_json, chat_of, transcript
from judgeaudit.stages.dataset.model import Row
from judgeaudit.stages.dataset.remedies import as_system
from judgeaudit.study.base import ABOUT_VERDICTS, OF_ANSWERS, OF_ITEMS
from judgeaudit.tables.layouts import among, records
from judgeaudit.tables.nested import nested
from judgeaudit.tables.user_table import ORIGIN_COLUMNS, Table, refuse_other_case

ONLY_SYSTEM = "system"
"""The system's name where a file has one answer per item and names none."""
OR_LAST = "If later rows replace earlier ones, set repeated: last."
_KNOWN = {*OF_ANSWERS, *ORIGIN_COLUMNS}
_NO_NAMES = {*OF_ANSWERS, *ABOUT_VERDICTS, "status", "score"} - {"rater"}
"""Columns that cannot say which system, judge or run a row is of."""


def texts(cell: str) -> list[str]:
    """`context` or `reference`: one text, or a list of them."""
    entries = nested(cell)
    # "[1, 2]" may be the answer itself, so only a list with text in it is taken as a list.
    if entries is None or (entries and not any(isinstance(e, str | dict) for e in entries)):
        entries = [cell]
    entries = [e if isinstance(e, str) else as_json(e) for e in entries if e is not None]
    return [entry for entry in entries if entry.strip()]


def _question(cell: str) -> tuple[str, str]:
    """The question as text and, if it is a chat, as a JSON list of its messages."""
    if chat := chat_of(cell):
        return transcript(chat), as_json(chat)
    return cell, ""


def origins(table: Table) -> Row:
    """Where each row is from: the file itself, unless a reader has said otherwise."""
    if "_source" not in table:
        return {"source": table.shown, "row": table.cells.index.to_numpy()}
    rows = table.text("_row")
    rows = rows.where(rows.str.fullmatch("[0-9]{1,18}"), "0").astype(int)
    return {"source": table.text("_source").to_numpy(), "row": rows.to_numpy()}


def filled_names(table: Table, column: str) -> pd.Series:
    table.require(column)
    names = table.names(column)
    if (names == "").any():
        remedy = "Fill it in on every row (in CSV, merged cells leave it empty), or remove the row."
        raise table.error((names == "").idxmax(), f"{column} is empty. {remedy}")
    return names


def refuse_duplicates(
    table: Table, keys: pd.DataFrame, remedy: str, apart: Callable[[str], str] | None = None
) -> None:
    """`apart` says how to use a column of the file's own that may tell the rows apart."""
    repeated = keys.duplicated().to_numpy()
    if repeated.any():
        key = keys.iloc[repeated.argmax()]
        places = [int((keys == key).all(axis=1).argmax()), int(repeated.argmax())]
        file, row = table.place(keys.index[places[0]])
        earlier = f"{row}" if file == table.place(key.name)[0] else f"{row} of {file}"
        named = key if key.get("second") else key.rename({"first": "system"})
        what = ", ".join(f"{n} {v!r}" for n, v in named.items() if v and v != ONLY_SYSTEM)
        differing = _differing(table.cells, keys, places)
        but = f", with another {listed(differing, 4)}" if differing else ""
        if apart and (column := _naming(table.cells[differing])):
            remedy = f"{apart(column)} {remedy}"
        raise table.error(key.name, f"it repeats row {earlier} ({what}){but}. {remedy}")


def _differing(cells: pd.DataFrame, keys: pd.DataFrame, places: list[int]) -> list[str]:
    """Rows that `stack` or `records` made of one share its number, so that cannot find them."""
    two = cells.iloc[places] if len(keys) == len(cells) else cells.loc[keys.index[places]]
    names = two.columns[two.iloc[0] != two.iloc[1]] if len(two) == 2 else ()
    return [name for name in map(str, names) if name[:1] != "_"]


def _naming(cells: pd.DataFrame) -> str:
    """The column that may name runs. One with a value for each row is an id or a time."""
    plain = (c for c in cells if c not in _NO_NAMES and not cells[c].str.match(r"[\[{]").any())
    sizes = cells[list(plain)].nunique()
    sizes = sizes[sizes <= max(len(cells) / 2, 2)]
    return str(sizes.idxmin()) if len(sizes) else ""


def _fields(table: Table) -> list[Row]:
    """Each row's context and its other columns, which reach the prompt."""
    others = [c for c in map(str, table.cells) if not (c in _KNOWN or c.startswith("reference:"))]
    rows = records(table.cells[others]) if others else [{} for _ in range(len(table.cells))]
    for row in rows:
        passages = [row.pop(c) for c in others if c.partition(":")[0] == "context"]
        row["context"] = [text for cell in passages for text in texts(cell)]
    return rows


def read_items(table: Table) -> list[Row]:
    """One row per item. What belongs to the item may be left empty on all but one of its rows."""
    table.require("item", "question")
    refuse_other_case(table.names("category"), "category", table.error)
    reference_columns = [c for c in map(str, table.cells) if c.partition(":")[0] == "reference"]
    references = zip(*(table.text(c).tolist() for c in reference_columns or [""]), strict=True)
    items: dict[str, Row] = {}
    ids, questions = list(filled_names(table, "item")), list(table.text("question").str.strip())
    categories, groups = table.names("category").tolist(), table.names("group").tolist()
    columns = table.cells.index, ids, questions, categories, groups, references, _fields(table)
    for row, item, question, category, group, cells, fields in zip(*columns, strict=True):
        reference = [text for cell in cells for text in texts(cell)]
        found = items.setdefault(item, {"item": item, "row": row, "fields": {}, "varying": set()})
        for column, value in zip(OF_ITEMS, (question, category, group, reference), strict=True):
            if value and str(found.setdefault(column, value)).split() != str(value).split():
                raise table.error(
                    row,
                    f"item {item!r} has another {column} here than on an earlier row. "
                    "Make them the same, or give this row an item of its own.",
                )
        for name, value in fields.items():
            if not found["fields"].get(name):
                found["fields"][name] = value
            elif value and found["fields"][name] != value:
                found["varying"].add(name)
    return [_finish_item(table, found) for found in items.values()]


def _finish_item(table: Table, found: Row) -> Row:
    if "question" not in found:
        raise table.error(found["row"], f"item {found['item']!r} has no question.")
    question, chat = _question(found["question"])
    shared = {k: v for k, v in found["fields"].items() if k not in found["varying"]}
    return {
        "item": found["item"],
        "question": question,
        "chat": chat,
        "category": found.get("category", ""),
        "group": found.get("group", ""),
        "context": as_json(shared.pop("context", [])),
        "reference": as_json(found.get("reference", [])),
        "fields": as_json(shared),
    }


def read_answers(table: Table, items: list[Row], or_else: str) -> pd.DataFrame:
    """`or_else` is what to do about a repeated answer, other than to remove it."""
    table.require("answer")
    keys = pd.DataFrame({"item": filled_names(table, "item"), "system": ONLY_SYSTEM})
    if (table.names("system") != "").any():
        keys["system"] = filled_names(table, "system")
        refuse_other_case(keys["system"], "system", table.error)
        refuse_duplicates(table, keys, f"Remove one of them. {or_else}")
    else:
        remedy = f"Remove one, or add a system column to tell an item's answers apart. {or_else}"
        refuse_duplicates(table, keys[["item"]], remedy, as_system)
    shared = {
        item["item"]: {**json.loads(item["fields"]), "context": json.loads(item["context"])}
        for item in items
    }
    unknown = pd.Series(~among(keys["item"], list(shared)), keys.index)
    if unknown.any():
        item = keys["item"][unknown].iloc[0]
        raise table.error(unknown.idxmax(), f"unknown item {item!r}. {suggest(item, shared)}")
    # An answer keeps only what its item does not: one system's retrieved passages, say.
    own = []
    for item, fields in zip(keys["item"].tolist(), _fields(table), strict=True):
        given = {name: value for name, value in fields.items() if value or name != "context"}
        own.append(as_json({k: v for k, v in given.items() if not shared[item].get(k)}))
    return keys.assign(answer=table.text("answer"), fields=own, **origins(table))
