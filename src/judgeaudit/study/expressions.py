"""The JMESPath expressions by which a mapping reaches into a file."""

import json
import math
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import jmespath

from judgeaudit.core import limits

Node = dict[str, Any]
_CHAINS = ("subexpression", "index_expression", "pipe")
_PROJECTIONS = ("projection", "value_projection", "filter_projection")
_CHOICES = ("or_expression", "and_expression")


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
        raise ValueError(f"it is not valid JMESPath ({str(error).splitlines()[0]})") from None
    if copies > limits.EXPRESSION_COPIES:
        raise ValueError(f"it could copy a row over {limits.EXPRESSION_COPIES} times")
    return expression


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
