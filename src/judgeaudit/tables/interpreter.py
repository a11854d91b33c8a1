"""JMESPath whose tests have one outcome in every format, and that notes where they may mislead.

A cell of a CSV file has lost its type, and a test that is mistyped is still valid JMESPath.
"""

import difflib
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from jmespath import Options, ast, functions
from jmespath.exceptions import JMESPathTypeError
from jmespath.visitor import TreeInterpreter

from judgeaudit.core.hashing import hash_value
from judgeaudit.core.tasks import plain_word
from judgeaudit.study.expressions import Node, Use, compiled, is_constant, tests_in, uses
from judgeaudit.tables.cell_types import as_boolean, number_in
from judgeaudit.tables.formats import as_text
from judgeaudit.tables.nested import opened
from judgeaudit.tables.places import Places

_ABSENT = object()
_MOST_NAMES, _LONGEST_NAME = 200, 100
"""Of the values that are looked at for a path's doubts."""
_QUOTING = "Put a text in single quotes, as in 'test', and a number, true or false in backticks."


class _EmptyCell(str):
    """Both '' and null, since a table of text cannot tell them apart."""


# JMESPath's functions know an argument's type by this name.
_EmptyCell.__name__ = "str"
EMPTY_CELL = _EmptyCell()


def _is_missing(value: Any) -> bool:
    return value is None or value is EMPTY_CELL or value != value  # NaN differs from itself.


def _near(word: str, known: Iterable[str]) -> list[str]:
    return difflib.get_close_matches(word, known, n=1, cutoff=0.7)


class _Functions(functions.Functions):
    @functions.signature({"types": []}, {"types": ["string"]})
    def _func_match(self, text: Any, pattern: str) -> str | None:
        found = re.search(pattern, as_text(text), re.DOTALL)
        return found[found.lastindex or 0] if found else None

    @functions.signature({"types": []}, {"types": ["string"]})
    def _func_split(self, text: Any, separator: str) -> list[Any] | None:
        if text is None or isinstance(text, list):
            return text
        return list(filter(None, map(str.strip, as_text(text).split(separator))))

    @functions.signature({"types": []})
    def _func_hash(self, value: Any) -> str | None:
        return None if value is None else hash_value(value)[:10]

    @functions.signature({"types": []})
    def _func_to_number(self, value: Any) -> float | None:
        return value if isinstance(value, float) else number_in(value)

    @functions.signature({"types": [], "variadic": True})
    def _func_not_null(self, *values: Any) -> Any:
        filled = (value for value in values if not _is_missing(value))
        return next(filled, next((value for value in values if value is not None), None))


class Interpreter(TreeInterpreter):
    """One path, for all the rows of a table."""

    def __init__(self, path: str, missing: Sequence[str] = ()) -> None:
        super().__init__(Options(custom_functions=_Functions()))
        self.places = Places()
        self._missing = set(filter(None, missing))
        self._tree = compiled(path).parsed
        parts = list(uses(self._tree))
        self._uses = {id(node): use for node, use in parts}
        self._constants = {id(node) for node, _ in parts if is_constant(node)}
        literals = (node["value"] for node, _ in parts if node["type"] == "literal")
        self._texts = {value for value in literals if isinstance(value, str)}
        self._words = set(map(plain_word, self._texts))
        minds_missing = "" in self._texts or Use.PRESENCE in self._uses.values()
        self._outcomes = set() if minds_missing else set(map(id, tests_in(self._tree)))
        self._found = {"null"}  # Without its backticks it is a name, whose value is null too.
        self._lacking: dict[tuple[str, Use], dict[str, Any]] = {}
        self._met: set[str] = set()
        self._beside: dict[str, set[str]] = defaultdict(set)
        self._doubts: dict[str, str] = {}

    def search(self, within: Any) -> Any:
        return self.visit(self._tree, within)

    def reads(self, name: str) -> bool:
        return name in self._found

    def doubts(self) -> Iterator[str]:
        """Each goes on from the path, as in "… tests 'splt', which no row has"."""
        for (name, use), row in self._lacking.items():
            near = _near(name, row)
            if name not in self._found and (near or use is Use.OPERAND):
                remedy = f"Did you mean {near[0]!r}?" if near else _QUOTING
                yield f"tests a column {name!r}, which no row has. {remedy}"
        for text in sorted(self._texts - self._met):
            for other in _near(text, self._beside[text]):
                yield f"tests for {text!r}, which no row has. Did you mean {other!r}?"
        yield from self._doubts.values()

    def visit_literal(self, node: Node, row: Any) -> Any:
        if node["value"] and self._uses[id(node)] is Use.CONDITION:
            self._doubts["constant"] = (
                f"has {node['value']!r} for a condition, which is always true. Name the column "
                "in each test, as in split == 'dev' || split == 'test'."
            )
        return node["value"]

    def visit_index(self, node: Node, row: Any) -> Any:
        entry = super().visit_index(node, entries := opened(row))
        if isinstance(entry, dict) and len(entries) <= _MOST_NAMES:
            self.places.note(id(node), entry, entries)
        return entry

    def visit_filter_projection(self, node: Node, row: Any) -> Any:
        base, *rest = node["children"]
        of_itself = node | {"children": [ast.identity(), *rest]}
        return super().visit_filter_projection(of_itself, opened(self.visit(base, row)))

    def visit_field(self, node: Node, row: Any) -> Any:
        if not isinstance(row := opened(row), dict):  # Logs keep JSON as text at any depth.
            return None
        name, use = node["value"], self._uses[id(node)]
        value = row.get(name, _ABSENT)
        if value is _ABSENT:
            if use.is_in_a_test:
                self._lacking.setdefault((name, use), row)
            return None
        self._found.add(name)
        if use is not Use.VALUE and isinstance(value, float) and math.isnan(value):
            return EMPTY_CELL  # As Python writes one.
        if self._missing and isinstance(value, str | int | float):
            value = EMPTY_CELL if as_text(value).strip() in self._missing else value
        if use is Use.CONDITION and value is not False and as_boolean(value) is False:
            self._doubts["truth"] = (
                f"takes {value!r} for true, since its cell is not empty. Compare {name} with "
                "`true`, or with '' to ask whether it is empty."
            )
        # In a table of text, `x || ''` does what it seems to.
        if use is Use.CHOICE and as_boolean(value) is False and (value is False or not self._texts):
            self._doubts["choice"] = (
                f"has {as_text(value)} in {name} before a ||, which takes JSON's false for empty "
                "and any text or number for true. For the first that is there, write "
                "not_null(a, b). For either of two checks, compare each with `true`."
            )
        return value

    def visit_not_expression(self, node: Node, row: Any) -> bool:
        value = self.visit(node["children"][0], row)
        self._doubt_if_missing(node, value)
        return super().visit_not_expression(node | {"children": [ast.identity()]}, value)

    def _doubt_if_missing(self, test: Node, *values: Any) -> None:
        if id(test) in self._outcomes and any(map(_is_missing, values)):
            self._doubts["lacking"] = (
                "gives true or false even where a row has no value. To leave those rows empty, "
                "name the column by itself, and list its words under values. For a test of two "
                "columns, write a != '' && b != '' && [TEST] | [0]."
            )

    def visit_comparator(self, node: Node, row: Any) -> bool | None:
        left, right = (self.visit(child, row) for child in node["children"])
        left_typed, right_typed = (id(child) in self._constants for child in node["children"])
        if node["value"] in ("eq", "ne"):
            self._doubt_if_missing(node, left, right)
            return self._equal(left, right, left_typed, right_typed) == (node["value"] == "eq")
        if _is_missing(left) or _is_missing(right):
            return None
        compare, numbers = self.COMPARATOR_FUNC[node["value"]], (number_in(left), number_in(right))
        if None not in numbers:
            # In quotes, it may be the start of a date or a hash, which has the order of a text.
            if not (isinstance(left, str) and isinstance(right, str) and left_typed | right_typed):
                return compare(*numbers)
            self._doubts["order"] = (
                "compares numbers as texts, in which '10' comes before '9'. Put the number in "
                "backticks, and not in quotes."
            )
        elif any(isinstance(side, int | float | list | dict) for side in (left, right)):
            return None
        return compare(as_text(left), as_text(right))

    def visit_function_expression(self, node: Node, row: Any) -> Any:
        name, given = node["value"], [self.visit(child, row) for child in node["children"]]
        if name == "contains" and len(given) == 2 and isinstance(given[0], list):
            typed = [id(child) in self._constants for child in node["children"]]
            return any(self._equal(entry, given[1], *typed) for entry in given[0])
        try:
            return self._functions.call_function(name, given)
        except JMESPathTypeError as error:
            # Else one row's missing value would take all the other rows with it.
            if _is_missing(error.current_value):
                return None
            if self._uses[id(node)].is_in_a_test:
                self._doubts["type"] = (
                    f"gives {name}() the value {as_text(error.current_value)[:40]}, which is of a "
                    "type that it does not take. Use to_string() or to_number()."
                )
            raise

    def _equal(self, value: Any, wanted: Any, value_typed: bool, typed: bool) -> bool:
        """A file's value is read as the type of what the path has, or else of the other value."""
        if value_typed or (not typed and isinstance(wanted, str)):
            value, wanted, typed = wanted, value, value_typed
        if isinstance(wanted, list | dict):
            if typed and wanted and isinstance(value, str | int | float) and not _is_missing(value):
                self._doubts["list"] = (
                    "compares one value with a list, which it never equals. To test for any of "
                    "several, write contains(['dev', 'test'], split)."
                )
            return value == wanted
        if isinstance(wanted, str):
            return self._spells(value, wanted) if typed else value == wanted
        if _is_missing(wanted):
            return _is_missing(value)
        may_be_spelled = typed and self._words and isinstance(value, str)
        if (
            may_be_spelled
            and value not in self._texts
            and plain_word(as_text(wanted)) in self._words
        ):
            return False  # The path also has it as a text, and '1.1' is not '1.10'.
        return (as_boolean(value) if isinstance(wanted, bool) else number_in(value)) == wanted

    def _spells(self, value: Any, wanted: str) -> bool:
        text = as_text(value)
        if text == (wanted.casefold() if isinstance(value, bool) else wanted):
            self._met.add(wanted)
            return True
        seen = self._beside[wanted]
        if text in seen or len(text) > _LONGEST_NAME or text in self._texts:
            return False
        if plain_word(text) == plain_word(wanted):
            self._met.add(wanted)
            self._doubts["spelling"] = (
                f"does not take {text!r} for {wanted!r}. If they mean the same, test for both."
            )
        elif len(seen) < _MOST_NAMES:
            seen.add(text)
        return False
