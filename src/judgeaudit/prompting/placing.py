"""Whether a template shows a variable's text, or only asks about it."""

from functools import lru_cache

import jinja2
from jinja2 import nodes

_MEASURES = {"count", "length", "wordcount", "find", "index", "startswith", "endswith"}


@lru_cache(256)
def places(source: str, variable: str) -> bool:
    """It does in a loop over its lines, and does not in {{ answer | wordcount }}."""
    tree, holders = jinja2.Environment().parse(source), {variable}

    def carries(node: nodes.Node) -> bool:
        match node:
            case nodes.Name():
                return node.name in holders
            case nodes.Filter(name=name) | nodes.Getattr(attr=name) if name in _MEASURES:
                return False
            case nodes.Compare() | nodes.Test():
                return False
        return any(map(carries, node.iter_child_nodes(exclude=("test",))))

    for node in tree.find_all(nodes.Node):
        match node:
            case nodes.For(target=target, iter=value) | nodes.Assign(target=target, node=value):
                if carries(value):
                    names = (target, *target.find_all(nodes.Name))
                    holders |= {name.name for name in names if isinstance(name, nodes.Name)}
    return any(map(carries, tree.find_all(nodes.Output)))
