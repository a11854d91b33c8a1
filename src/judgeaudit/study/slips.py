"""Valid YAML that is not what its writer meant.

These are warnings, and what is read stays as it is, since call keys can depend on it.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

_LISTS = {
    *("only", "members", "judges", "systems", "raters", "classes", "criteria"),
    *("probes", "metrics", "skip_metrics"),
}
"""Keys that take several names."""
_NAMES = {
    *("judge", "sampled_by", "subject", "slice", "name", "sheet"),
    *("model", "served_as", "revision", "version"),
}
_GATHERING = {"slices", "averages"}
_WORDS = {"markers", "values"}
_PATHS = {"path", "files", "questions", "answers", "labels", "variants", "published"}
_PASSED_ON = {"extra", "options"}
_COMMENT = re.compile(r" +#[\d(\\]")
_FILE = re.compile(r"\S+\.(txt|md|j2|jinja2?)")
_COLON = re.compile(" *:")
Keys = tuple[str, ...]


def slips(node: Node, text: str, keys: Keys = ()) -> Iterator[tuple[int, str]]:
    """Each with its line, from 0. `keys` lead to the node."""
    if isinstance(node, ScalarNode):
        yield from ((node.start_mark.line, slip) for slip in _of_value(node, text, keys))
    elif isinstance(node, SequenceNode):
        yield from (slip for entry in node.value for slip in slips(entry, text, keys))
    elif isinstance(node, MappingNode):
        for key, value in node.value:
            yield from ((key.start_mark.line, slip) for slip in _of_entry(key, value, keys))
            yield from slips(value, text, (*keys, str(key.value)))
        for (_, before), (key, value) in pairwise(node.value):
            has_no_colon = not value.value and not _COLON.match(text, key.end_mark.index)
            if has_no_colon and _is_plain(key) and _is_plain(before) and before.value:
                remedy = "Put a text in quotes, and write a number like 0.8 or 1000."
                yield key.start_mark.line, f"inside braces, a comma ends a value. {remedy}"


def _is_plain(node: Node) -> bool:
    return isinstance(node, ScalarNode) and not node.style


def _of_entry(key: Node, value: Node, keys: Keys) -> Iterator[str]:
    if _PASSED_ON.intersection(keys):
        return
    if _is_plain(key) and key.value in ("null", "Null", "NULL"):
        yield f"{key.value} is read as the name None. To keep it as typed, put it in quotes."
    if _WORDS.intersection(keys[-1:]):
        if SequenceNode in (type(key), type(value)):
            yield "brackets make a list. Put the marker in quotes, as in '[[A]]'."
    elif _is_plain(key):
        yield from _of_name(key.value)
        if key.value[:1].isspace():
            yield "it is indented with special spaces, which do not count. Type them again."
        if key.value in _LISTS and _is_plain(value) and "," in value.value:
            yield "without brackets, this is one name. Write a list as [a, b]."


def _of_value(node: ScalarNode, text: str, keys: Keys) -> Iterator[str]:
    if node.style == '"' and "\b" in node.value:
        yield r"in double quotes, \b is a backspace. Use single quotes."
    if keys[-1:] == ("system_prompt",) and _FILE.fullmatch(node.value):
        yield "system_prompt is sent as it stands, and is no file's name. Paste the text."
    if _PATHS.intersection(keys[-1:]) and "**/" in node.value:
        yield "** stands for one folder, as * does, so files at any other depth are not read."
    if node.style or not keys:
        return
    if _COMMENT.match(text, node.end_mark.index) and str(node.tag).endswith(":str"):
        yield "all from the # on is a comment. To keep it, put the whole text in quotes."
    if _PASSED_ON.intersection(keys):
        if node.value.casefold() in ("yes", "no", "on", "off"):
            yield f"{node.value} is passed on as text. Write true or false, or put it in quotes."
    elif keys[-1] in _NAMES | _LISTS or keys[0] in _GATHERING:
        yield from _of_name(node.value)


def _of_name(typed: str) -> Iterator[str]:
    if re.fullmatch(r"[0-9]+[.e][0-9]+", typed) and str(float(typed)) != typed:
        yield f"{typed} is read as the name {float(typed)}. To keep it as typed, put it in quotes."
