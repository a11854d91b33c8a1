"""The JMESPath expressions by which a mapping reaches into a file."""

import json
import math
import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import Any

import jmespath

from judgeaudit.core import limits

Node = dict[str, Any]
_CHAINS = ("subexpression", "index_expression", "pipe")
_PROJECTIONS = ("projection", "value_projection", "filter_projection")
_CHOICES = ("or_expression", "and_expression")
_ORDERINGS = ("min", "max", "sort")
_A_FILTER = "A filter is written as in \"[?split == 'test' && score > `3`]\""


@lru_cache(maxsize=1024)
def compiled(text: str) -> Any:
    """Raises ValueError with the cause."""
    if len(text) > limits.EXPRESSION_CHARACTERS:
        raise ValueError(f"it is over the limit of {limits.EXPRESSION_CHARACTERS:,} characters")
    try:
        expression = jmespath.compile(text)
        copies = _copies(expression.parsed)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    except jmespath.exceptions.JMESPathError as error:
        cause = re.sub(r"(, for expression)?:$", "", str(error).splitlines()[0])
        example = f". {_A_FILTER}" * ("[?" in text)
        raise ValueError(f"it is not valid JMESPath ({cause}){example}") from None
    if copies > limits.EXPRESSION_COPIES:
        raise ValueError(f"it could copy a row over {limits.EXPRESSION_COPIES} times")
    return expression


def check_records(text: str) -> None:
    """Raises ValueError where the expression cannot give rows."""
    if _is_test(compiled(text).parsed):
        raise ValueError(f"it gives true or false, and no rows. {_A_FILTER}")


def _is_test(node: Node) -> bool:
    joins = node["type"] in (*_CHOICES, "not_expression", "multi_select_list")
    return all(map(_is_test, _children(node))) if joins else node["type"] == "comparator"


def _children(node: Node) -> list[Node]:
    return [child for child in node["children"] if isinstance(child, dict)]


def _copies(node: Node) -> int:
    """A bound on how much larger than its input the result is: `[@, @] | [@, @]` doubles twice."""
    parts = list(map(_copies, _children(node)))
    if node["type"] in (*_CHAINS, *_PROJECTIONS) or node.get("value") == "map":
        return math.prod(parts)
    return max(parts) if node["type"] in _CHOICES else max(sum(parts), 1)


def field(name: str) -> str:
    """A name as JMESPath writes it."""
    return name if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) else json.dumps(name)


def literal(text: str) -> str:
    """A text as JMESPath writes it."""
    plain = not re.search(r"['\\]", text)
    return f"'{text}'" if plain else "`{}`".format(json.dumps(text).replace("`", "\\u0060"))


def root_fields(text: str) -> set[str]:
    """The row's own columns that an expression reads; none if it is no expression."""
    try:
        return set(_roots(compiled(text).parsed))
    except ValueError:
        return set()


def _roots(node: Node) -> Iterator[str]:
    if node["type"] == "field":
        yield node["value"]
    children = _children(node)
    for child in children[:1] if node["type"] in (*_CHAINS, *_PROJECTIONS) else children:
        yield from _roots(child)


class Use(Enum):
    """What an expression does with one of its parts."""

    VALUE = auto()
    CHOICE = auto()
    """It is the value, unless it is false or empty: then what follows its || is."""
    CONDITION = auto()
    """A filter, ! or && asks whether it is true."""
    PRESENCE = auto()
    """It is compared with null."""
    OPERAND = auto()
    """It is compared with something else, or is given to a function in a test."""
    ORDER = auto()
    """It is sorted, or the greatest or least of its kind is taken."""

    @property
    def is_in_a_test(self) -> bool:
        return self in (Use.CONDITION, Use.PRESENCE, Use.OPERAND)


def uses(node: Node, use: Use = Use.VALUE) -> Iterator[tuple[Node, Use]]:
    """Every part of an expression. One that has a fallback is only a value."""
    yield node, use
    kind, children = node["type"], _children(node)
    inner = [use] * len(children)
    if kind == "filter_projection":
        inner = [Use.VALUE, Use.VALUE, Use.CONDITION]
    elif kind == "comparator":
        inner = [Use.PRESENCE if any(map(_is_null, children)) else Use.OPERAND] * 2
    elif kind in ("not_expression", "and_expression"):
        inner[0] = Use.CONDITION
    elif kind == "or_expression" and not use.is_in_a_test:
        inner[0] = Use.CHOICE
    elif kind == "or_expression" and (
        use is not Use.CONDITION or not children[1].get("value", True)
    ):
        inner = [Use.VALUE] * 2
    elif kind == "function_expression":
        is_tested = use.is_in_a_test and node["value"] != "not_null"
        otherwise = Use.ORDER if node["value"].removesuffix("_by") in _ORDERINGS else Use.VALUE
        inner = [Use.OPERAND if is_tested else otherwise] * len(children)
    for child, each in zip(children, inner, strict=True):
        yield from uses(child, each)


def _is_null(node: Node) -> bool:
    return (node["type"], node.get("value")) in (("literal", None), ("field", "null"))


def is_constant(node: Node) -> bool:
    is_list = node["type"] == "multi_select_list"
    return all(map(is_constant, _children(node))) if is_list else node["type"] == "literal"
