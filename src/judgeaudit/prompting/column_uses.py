"""Where a prompt takes a column for more than text, which Jinja would let pass."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

import jinja2
from jinja2 import nodes

from judgeaudit.tables.cell_types import parsed, truth_in

_OF_LISTS = {"batch", "first", "items", "join", "last", "list", "map", "max", "min", "sort", "sum"}
_OF_LISTS |= {"dictsort", "reject", "rejectattr", "select", "selectattr", "unique"}
_FROM_THE_STUDY = {"classes", "markers", "messages", "scale"}
"""These hide a column of the same name."""


class TypedUse(NamedTuple):
    taken_for: str
    misreads: Callable[[str], bool]
    """Whether that goes wrong on a cell."""


_LIST = TypedUse("a list or an object", lambda cell: isinstance(parsed(cell), list | dict))
_NUMBER = TypedUse("a number, true or false", lambda cell: isinstance(parsed(cell), int | float))
_SWITCH = TypedUse("true or false", lambda cell: truth_in(cell) is False)


@lru_cache(256)
def typed_uses(*sources: str) -> list[tuple[str, TypedUse]]:
    """Each variable that is used as no text can be. Those that are no columns are left out."""
    tree = nodes.Template([jinja2.Environment().parse(source) for source in sources])
    names = list(tree.find_all(nodes.Name))
    own = _FROM_THE_STUDY | {name.name for name in names if name.ctx != "load"}
    called = {id(call.node) for call in tree.find_all(nodes.Call)}
    found = [use for node in tree.find_all(nodes.Node) for use in _uses(node, id(node) in called)]
    uses = [(node.name, use) for node, use in found if isinstance(node, nodes.Name)]
    # One that is also shown, as in {% if gold %}{{ gold }}, is only asked whether it is there.
    asked = {id(node) for node, use in found if use is _SWITCH}
    asked |= {id(test.node) for test in tree.find_all(nodes.Test) if test.name == "defined"}
    shown = {name.name for name in names if id(name) not in asked}
    return [(n, use) for n, use in uses if n not in own and not (use is _SWITCH and n in shown)]


def _uses(node: nodes.Node, is_called: bool) -> Iterator[tuple[nodes.Node | None, TypedUse]]:
    match node:
        case nodes.For(iter=nodes.Getitem(node=whole, arg=nodes.Slice())) | nodes.For(iter=whole):
            yield whole, _LIST
        case nodes.Getitem() if not isinstance(node.arg, nodes.Slice):
            yield node.node, _LIST
        case nodes.Getattr() if not (is_called and hasattr(str, node.attr)):
            yield node.node, _LIST
        case nodes.Filter() if node.name in _OF_LISTS:
            yield node.node, _LIST
        case nodes.Test() if node.name in ("true", "false"):
            yield node.node, _NUMBER
        case nodes.Compare():
            yield from _beside_a_number(node.expr, *(operand.expr for operand in node.ops))
        case nodes.Add() | nodes.Sub() | nodes.Mul() | nodes.Div():
            yield from _beside_a_number(node.left, node.right)
        case nodes.If() | nodes.CondExpr():
            yield from ((part, _SWITCH) for part in _conditions(node.test))


def _beside_a_number(*sides: nodes.Node) -> Iterator[tuple[nodes.Node, TypedUse]]:
    if any(map(_is_number, sides)):
        yield from ((side, _NUMBER) for side in sides)


def _is_number(node: nodes.Node) -> bool:
    if isinstance(node, nodes.List | nodes.Tuple):
        return any(map(_is_number, node.items))
    return isinstance(node, nodes.Const) and isinstance(node.value, int | float)


def _conditions(test: nodes.Node) -> list[nodes.Node]:
    if isinstance(test, nodes.And | nodes.Or | nodes.Not):
        return [part for child in test.iter_child_nodes() for part in _conditions(child)]
    return [test]
