"""A file's columns, nested ones too, and what kind of values each holds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd

from judgeaudit.commands.init.choices import Keys
from judgeaudit.commands.init.entries import Entry, Objects, entries_in, tells_of_a_grade
from judgeaudit.core import limits
from judgeaudit.core.errors import InputError
from judgeaudit.core.tasks import plain_word, read_number
from judgeaudit.metrics.examples import clipped
from judgeaudit.stages.dataset.conversations import conversation_in
from judgeaudit.stages.dataset.fallbacks import ANY_ERROR, Failures, failures_in
from judgeaudit.study.base import TableOptions
from judgeaudit.study.expressions import field, literal
from judgeaudit.tables import vocabulary
from judgeaudit.tables.formats import as_text
from judgeaudit.tables.mapping import Rows
from judgeaudit.tables.nested import nested, opened
from judgeaudit.tables.paths import Paths
from judgeaudit.tables.reading import open_rows
from judgeaudit.tables.user_table import clean_name, column_name

DEPTH, MOST_KEYS, _SAMPLE = 3, 50, 200
_OUT_OF = re.compile(r"([\d.,]+)\s*(?:(?:/|out of)\s*\d+|%|stars?|[-:–(]\s*[^\W\d].*)")
_PLACES = ("start", "end", "offset")
_KNOWN_NAMES = (*chain(*vocabulary.NAMES.values()), *vocabulary.IDS)


def filtered(file: Keys, condition: str) -> Keys:
    """The file, with only the rows that meet a JMESPath condition."""
    steps = file.get("records", [])
    steps = [steps] if isinstance(steps, str) else steps
    last = " | ".join([*steps[-1:], f"[?{condition}]"])
    return file | {"records": [*steps[:-1], last] if steps[1:] else last}


def rating_in(word: str) -> float | None:
    """Of 4, and of 4/5, 80% or "4 - good"."""
    spelled = _OUT_OF.fullmatch(word)
    return read_number(spelled[1] if spelled else word)


@dataclass(eq=False)
class Column:
    name: str
    """As `columns:` names it: by itself, or by a path."""
    cells: pd.Series
    is_path: bool = False
    entry: Entry | None = None
    """Of a list, where it is inside one."""

    @property
    def title(self) -> str:
        """Its name without the signs of a filter. These are the words that say what it is."""
        entry = self.entry
        return entry.title + self.name.removeprefix(entry.path) if entry else self.name

    @property
    def path(self) -> str:
        return self.name if self.is_path else field(self.name)

    @property
    def plain_name(self) -> str:
        return "_".join(re.findall(r"[^\W_]+", self.title.casefold()))

    @cached_property
    def holder(self) -> str:
        """What it is nested in, or was before its table was flattened."""
        return self.name.rpartition(".")[0]

    @cached_property
    def last_name(self) -> str:
        """A table that was flattened, with Input.question, has the same as one that is nested."""
        # judge.model is no system's model.
        if self.plain_name in vocabulary.NAMES["judge"]:
            return self.plain_name
        last = column_name(self.name.rpartition(".")[2].strip('"'))
        return vocabulary.is_called(last, _KNOWN_NAMES) or last

    @property
    def words_of_name(self) -> list[str]:
        return [part for part in vocabulary.parts_of(self.title) if not part.isdigit()]

    @property
    def ending(self) -> str:
        """The last word of its name, which says what it is: human_rating_time is a time."""
        return "".join(self.words_of_name[-1:])

    def holds(self, other: "Column") -> bool:
        return other.name.startswith(self.inner_prefixes)

    @cached_property
    def inner_prefixes(self) -> tuple[str, str]:
        """How the names of the columns inside it begin."""
        return f"{self.path}.", f"{self.path}["

    def mentions(self, signs: tuple[str, ...]) -> bool:
        return vocabulary.mentions(self.title, signs)

    def equals(self, value: str) -> str:
        """As a JMESPath condition: however it is padded."""
        typed = [literal(cell) for cell in self.cells.unique() if clean_name(cell) == value]
        either = " || ".join(f"{self.path} == {each}" for each in typed)
        return f"({either})" if typed[1:] else either

    @cached_property
    def filled(self) -> list[str]:
        """Its distinct values. It has none where every list in it is empty."""
        values = list(dict.fromkeys(filter(None, map(clean_name, self.cells.unique().tolist()))))
        return [] if values == ["[]"] else values

    @cached_property
    def models(self) -> list[str]:
        """Of a column that says who graded: the values that name no person."""
        of_judges = self.mentions(vocabulary.OF_JUDGES)
        return [name for name in self.filled if vocabulary.names_a_model(name, of_judges)]

    @property
    def names_models(self) -> bool:
        return self.models == self.filled

    @cached_property
    def holds_votes(self) -> bool:
        lists = (nested(cell) for cell in self.filled[:_SAMPLE])
        return all(v is not None and not any(isinstance(e, list | dict) for e in v) for v in lists)

    @cached_property
    def spellings(self) -> set[str]:
        """Its values as `values:` looks them up."""
        lists = (nested(cell) or [] for cell in self.filled)
        cells = map(as_text, chain(*lists)) if self.holds_votes else self.filled
        return {plain_word(cell) for cell in cells} - {""}

    @cached_property
    def words(self) -> set[str]:
        return self.spellings - {*vocabulary.NO_VERDICT}

    @cached_property
    def numbers(self) -> list[float]:
        """Empty unless all its words but a stray one or two are ratings."""
        found = [number for word in self.words if (number := rating_in(word)) is not None]
        return found if len(self.words) - len(found) <= min(2, len(found) - 1) else []

    @cached_property
    def is_yes_no(self) -> bool:
        known = self.words & {*vocabulary.YES_WORDS, *vocabulary.PASS_WORDS}
        in_words = any(read_number(word) is None for word in known)
        return bool(known) and len(self.words - known) <= 2 * (in_words and len(known) > 1)

    @cached_property
    def may_be_verdicts(self) -> bool:
        if not self.filled or max(map(len, self.filled)) > (500 if self.holds_votes else 60):
            return False
        few = len(self.words) <= 8 and all(len(w) <= 30 and w[0] not in "{" for w in self.words)
        return bool(self.words) and (bool(self.numbers) or few) and not self.lists_objects

    @property
    def is_bookkeeping(self) -> bool:
        parts = vocabulary.parts_of(self.title)
        is_a_score = self.mentions(vocabulary.OF_CRITERIA) and self.ending in ("k", "level")
        by_ending = self.ending in ("", *vocabulary.BOOKKEEPING_ENDINGS) and not is_a_score
        by_part = self.mentions(vocabulary.BOOKKEEPING) or parts[:1] == ("has",)
        by_ending |= bool(vocabulary.DIRECTION.search(self.plain_name))
        return by_ending or (
            by_part and not vocabulary.mentions(self.ending, vocabulary.OF_CRITERIA)
        )

    @cached_property
    def failures(self) -> Failures | None:
        return failures_in(self.title, self.path, self.cells)

    @property
    def failure_signs(self) -> str:
        """In an entry, what a cell matches where the scorer failed. `failed` may be the verdict."""
        if self.last_name == "status" and self.spellings & {"error", "timeout"}:
            return "^(error|timeout)$"
        is_a_flag = self.last_name.endswith("_failed")
        return ANY_ERROR if is_a_flag or self.ending in vocabulary.OF_FAILURES else ""

    @property
    def is_constant(self) -> bool:
        return len(self.words) == 1 and len(self.cells) > 1

    @cached_property
    def is_text(self) -> bool:
        """Whether its values are sentences, and so no names or verdicts."""
        in_words = any(" " in cell or not cell.isascii() for cell in self.filled[:_SAMPLE])
        return in_words and sum(map(len, self.filled)) > 30 * len(self.filled)

    @cached_property
    def holds_chats(self) -> bool:
        return bool(self.filled) and all(map(conversation_in, self.filled[:_SAMPLE]))

    @cached_property
    def _lists_of_objects(self) -> list[str]:
        return [cell for cell in self.filled[:_SAMPLE] if cell.startswith("[{")]

    @property
    def lists_objects(self) -> bool:
        return bool(self._lists_of_objects)

    @property
    def entry_keys(self) -> list[str]:
        """Of the objects in its lists, with those one level further in, as feedback.value."""
        lists = (nested(cell) or [] for cell in self._lists_of_objects)
        keys = []
        for key, held in chain(*(e.items() for e in chain(*lists) if isinstance(e, dict))):
            keys += [f"{key}.{inner}" for inner in held] if isinstance(held, dict) else [key]
        return list(dict.fromkeys(keys))

    @property
    def example(self) -> str:
        return shortened(next(iter(self.filled), ""))

    def as_name(self, value: str) -> str:
        """A bare 0.7 or true says nothing without its column, and a whole prompt is too long."""
        if self.is_text:
            return f"{self.name} {self.filled.index(value) + 1}"
        return f"{self.name} {value}" if self.numbers or self.is_yes_no else value


def shortened(cell: str) -> str:
    return clipped(cell[:200], 40)


def frame_of(columns: list[Column]) -> pd.DataFrame:
    return pd.DataFrame({n: column.cells.str.strip() for n, column in enumerate(columns)})


def distinct(columns: list[Column], rows: pd.Series | None = None) -> int:
    frame = frame_of(columns)
    return len((frame if rows is None else frame[rows]).drop_duplicates())


def determines(key: list[Column], column: Column) -> bool:
    given = column.cells.str.strip() != ""
    return distinct([*key, column], given) == distinct(key, given)


def is_copied(key: list[Column], column: Column) -> bool:
    """Whether all the rows of a key have the same cell, an empty one included."""
    return distinct([*key, column]) == distinct(key)


def columns_of(path: Path, shown: str, options: TableOptions, more: list[str]) -> list[Column]:
    """`more` are names or paths that the user gave, each of which must find something."""
    paths = Paths(options.missing)
    with open_rows(path, shown, options, [*_KNOWN_NAMES, *map(column_name, more)], paths) as rows:
        if not len(rows.cells):
            raise InputError(f"{shown} has no rows of data.")
        cells = rows.cells.reset_index(drop=True)
        top = [Column(str(name), cells[name]) for name in cells]
        each = (inner for column in top for inner in chain([column], _inside(column, DEPTH)))
        found = {column.name: column for column in islice(each, limits.INIT_COLUMNS + 1)}
        if len(found) > limits.INIT_COLUMNS:
            raise InputError(
                f"{shown} has over the {limits.INIT_COLUMNS} columns that init looks at. Say where "
                f"its rows are with --records, or write the mapping by hand. It holds {rows.first}"
            )
        for name in more:
            if name not in found and column_name(name) not in found:
                values = rows.column("a flag", name, paths, lenient=False).reset_index(drop=True)
                found[name] = Column(name, values, is_path=True)
    return list(found.values())


def _inside(column: Column, depth: int) -> Iterator[Column]:
    """The keys of the objects that a column holds: alone, in a list of one, or of grades."""
    if not depth or not any(cell.startswith(("{", "[{")) for cell in column.filled[:_SAMPLE]):
        return
    values = [opened(cell) for cell in column.cells]
    entries = [] if column.entry else list(entries_in(column.path, values))
    for entry, rows in entries:
        inner = _keys_of(rows, entry.path, entry, depth)
        yield from (
            each for each in inner if tells_of_a_grade(each.last_name) or each.failure_signs
        )
    listed = [value for value in values if isinstance(value, list)]
    if not (entries or any(value[1:] for value in listed) or column.holds_chats):
        values = [next(iter(v), None) if isinstance(v, list) else v for v in values]
        rows = [[value] if isinstance(value, dict) else [] for value in values]
        yield from _keys_of(rows, column.path + "[0]" * bool(listed), column.entry, depth)


def _keys_of(rows: list[Objects], path: str, entry: Entry | None, depth: int) -> Iterator[Column]:
    keys = list(dict.fromkeys(chain(*chain(*rows))))
    for key in keys if len(keys) <= MOST_KEYS else ():
        found = ([each[key] for each in row if each.get(key) is not None] for row in rows)
        if entry and entry.is_several:
            cells = [as_text(values or None) for values in found]
        else:
            cells = [as_text(next(iter(values), None)) for values in found]
        inner = Column(f"{path}.{field(key)}", pd.Series(cells, dtype="str"), True, entry)
        yield inner
        yield from _inside(inner, depth - 1)


def unwrapped(column: Column) -> Column:
    """The text itself, where each cell is a list of that one sample, or what an API returned."""

    def opening(cell: str) -> tuple[str, Any]:
        match opened(cell):
            case [str() | list() | {"role": "assistant"} | {"generated_text": _} as sample]:
                return "[0]", sample
            case {"choices": [{"message": message}]}:
                return ".choices[0].message", message
            case {"generated_text": str() as text}:
                return ".generated_text", text
            case {"role": "assistant", "content": str() as text, **rest}:
                return "" if rest.get("tool_calls") else ".content", text
        return "", None

    found = {cell: opening(cell) for cell in column.cells.unique() if cell.strip()}
    steps = {step for step, _ in found.values()}
    if len(steps) != 1 or "" in steps:
        return column
    cells = column.cells.map(lambda cell: as_text(found.get(cell, ("", None))[1]))
    inner = Column(column.path + steps.pop(), cells, is_path=True)
    return unwrapped(inner) if inner.filled else column


def spans_text(column: Column) -> Column:
    """The texts themselves, where objects hold nothing else but their places, as SQuAD's do."""
    values = {cell: opened(cell) for cell in column.cells.unique() if cell.strip()}
    is_listed = any(isinstance(value, list) for value in values.values())
    spans = list(chain(*(v if isinstance(v, list) else [v] for v in values.values())))
    if not all(isinstance(span, dict) for span in spans):
        return column
    keys = [key for key in dict.fromkeys(chain(*spans)) if not vocabulary.mentions(key, _PLACES)]
    if len(keys) != 1 or any(isinstance(v, dict) == is_listed for v in values.values()):
        return column
    (key,) = keys
    texts = {c: [s.get(key) for s in v] if is_listed else v.get(key) for c, v in values.items()}
    cells = column.cells.map(lambda cell: as_text(texts.get(cell)))
    return Column(f"{column.path}{'[*]' * is_listed}.{field(key)}", cells, is_path=True)


def columns_in(objects: list[dict[str, Any]]) -> list[Column]:
    rows = Rows.of_objects(lambda: enumerate(objects, 1), "")
    names = {column_name(key): key for key in chain(*objects)}
    return [Column(field(names[str(c)]), rows.cells[c], is_path=True) for c in rows.cells]
