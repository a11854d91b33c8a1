"""JMESPath whose tests have one outcome in every format, though a CSV file's cells have no type."""

import math
import re
from collections.abc import Sequence
from typing import Any

from jmespath import Options, ast, functions
from jmespath.exceptions import JMESPathTypeError
from jmespath.visitor import TreeInterpreter

from judgeaudit.core.hashing import hash_value
from judgeaudit.core.tasks import plain_word
from judgeaudit.study.expressions import Node, Use, compiled, is_constant, uses
from judgeaudit.tables.cell_types import EMPTY_CELL, as_boolean, is_missing, number_in
from judgeaudit.tables.formats import as_text
from judgeaudit.tables.nested import opened
from judgeaudit.tables.path_doubts import AN_OPERAND, AS_TEXTS, MOST_NAMES, PathDoubts
from judgeaudit.tables.places import Places

_ABSENT = object()
_TESTS_OF_TEXT = ("contains", "starts_with", "ends_with")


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
        filled = (value for value in values if not is_missing(value))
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
        self.doubts = PathDoubts(self._texts, Use.PRESENCE in self._uses.values())

    def search(self, within: Any) -> Any:
        self.doubts.empty_in_row = set()
        found = self.visit(self._tree, within)
        self.doubts.note_result(found)
        return found

    def visit_literal(self, node: Node, row: Any) -> Any:
        if node["value"] and self._uses[id(node)] is Use.CONDITION:
            self.doubts.found["constant"] = (
                f"has {node['value']!r} for a condition, which is always true. Name the column "
                "in each test, as in split == 'dev' || split == 'test'."
            )
        return node["value"]

    def visit_index(self, node: Node, row: Any) -> Any:
        entry = super().visit_index(node, entries := opened(row))
        if isinstance(entry, dict) and len(entries) <= MOST_NAMES:
            self.places.note(id(node), entry, entries)
        return entry

    def visit_filter_projection(self, node: Node, row: Any) -> Any:
        base, *rest = node["children"]
        of_itself = node | {"children": [ast.identity(), *rest]}
        entries = opened(self.visit(base, row))
        outside, self.doubts.empty_in_row = self.doubts.empty_in_row, set()
        kept = super().visit_filter_projection(of_itself, entries)
        self.doubts.empty_in_row = outside  # An entry with no value is only left out.
        self.doubts.note_entries(entries)
        return kept

    def visit_field(self, node: Node, row: Any) -> Any:
        name, use = node["value"], self._uses[id(node)]
        # Logs keep JSON as text at any depth.
        value = row.get(name, _ABSENT) if isinstance(row := opened(row), dict) else None
        if value is _ABSENT:
            if use.is_in_a_test:
                self.doubts.lacking.setdefault((name, use), row)
            value = None
        elif isinstance(row, dict):
            self.doubts.names.add(name)
        if self._missing and isinstance(value, str | int | float):
            value = EMPTY_CELL if as_text(value).strip() in self._missing else value
        if use is Use.VALUE:
            return value
        if isinstance(value, float) and math.isnan(value):  # As Python writes an empty cell.
            value = EMPTY_CELL if use is not Use.ORDER else None
        self.doubts.note_field(name, use, value)
        return value

    def visit_comparator(self, node: Node, row: Any) -> bool | None:
        left, right = (self.visit(child, row) for child in node["children"])
        left_typed, right_typed = (id(child) in self._constants for child in node["children"])
        if lacks_one := is_missing(left) or is_missing(right):
            self.doubts.empty_in_row.add(AN_OPERAND)
        if node["value"] in ("eq", "ne"):
            return self._equal(left, right, left_typed, right_typed) == (node["value"] == "eq")
        if lacks_one:
            return None
        compare, numbers = self.COMPARATOR_FUNC[node["value"]], (number_in(left), number_in(right))
        # In quotes, it may be the start of a date or a hash, which has the order of a text.
        in_quotes = isinstance(left, str) and isinstance(right, str) and left_typed | right_typed
        if numbers.count(None) == 1 and not in_quotes:
            self.doubts.note_no_number(as_text((left, right)[numbers.index(None)]))
        if None not in numbers:
            if not in_quotes:
                return compare(*numbers)
            self.doubts.found["order"] = (
                f"{AS_TEXTS} Put the number in backticks, and not in quotes."
            )
        elif any(isinstance(side, int | float | list | dict) for side in (left, right)):
            return None
        return compare(as_text(left), as_text(right))

    def visit_function_expression(self, node: Node, row: Any) -> Any:
        name, given = node["value"], [self.visit(child, row) for child in node["children"]]
        is_test = name in _TESTS_OF_TEXT or (name, self._uses[id(node)]) == ("match", Use.CONDITION)
        if is_test and any(map(is_missing, given)):
            self.doubts.empty_in_row.add(AN_OPERAND)
        if name == "contains" and len(given) == 2 and isinstance(given[0], list):
            typed = [id(child) in self._constants for child in node["children"]]
            return any(self._equal(entry, given[1], *typed) for entry in given[0])
        try:
            return self._functions.call_function(name, given)
        except JMESPathTypeError as error:
            # Else one row's missing value would take all the other rows with it.
            if is_missing(error.current_value):
                return None
            if self._uses[id(node)].is_in_a_test:
                self.doubts.found["type"] = (
                    f"gives {name}() the value {as_text(error.current_value)[:40]}, which is of a "
                    "type that it does not take. Use to_string() or to_number()."
                )
            raise

    def _equal(self, value: Any, wanted: Any, value_typed: bool, typed: bool) -> bool:
        """A file's value is read as the type of what the path has, or else of the other value."""
        if value_typed or (not typed and isinstance(wanted, str)):
            value, wanted, typed = wanted, value, value_typed
        if isinstance(wanted, list | dict):
            if typed and wanted and isinstance(value, str | int | float) and not is_missing(value):
                self.doubts.found["list"] = (
                    "compares one value with a list, which it never equals. To test for any of "
                    "several, write contains(['dev', 'test'], split)."
                )
            return value == wanted
        if isinstance(wanted, str):
            return self._spells(value, wanted) if typed else value == wanted
        if is_missing(wanted):
            return is_missing(value)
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
        is_equal = text == (wanted.casefold() if isinstance(value, bool) else wanted)
        self.doubts.note_text(text, wanted, is_equal)
        return is_equal
