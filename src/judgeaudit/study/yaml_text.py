"""YAML 1.2, where `no` stays a word and a repeated key is an error, within stated limits."""

import copy
import io
import json
import re
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML, YAMLError, events
from ruamel.yaml.constructor import ConstructorError, DuplicateKeyError, SafeConstructor
from ruamel.yaml.representer import SafeRepresenter

from judgeaudit.core import limits
from judgeaudit.core.errors import InputError
from judgeaudit.study.slips import slips

_REMEDIES = {
    "\\t": "Indent with spaces, not tabs.",
    "escape": "Put a regex or a path with backslashes in single quotes.",
    "another document": "A file holds one study, so remove the --- between its parts.",
    "expected ':'": "Write a key, a colon and a space, and then its value.",
    "end of stream": "A quote is not closed.",
    "duplicate key": "Keep one of the two.",
    "a constructor": "A study holds only texts, numbers, lists and mappings, so remove that tag. "
    "Put a text that starts with ! in quotes.",
    "is no key": "Put a marker in quotes, as in '[[A]]'.",
    "mapping values": "Check the indentation, and put quotes round a text that holds ': '. A file "
    "that has more keys is named under path, as in labels: {path: labels.csv, sheet: Votes}.",
    "": "Check the indentation, and put quotes round a text that holds ': ' or ' #', or that "
    "starts with a sign such as { [ * or %.",
}
"""By a part of the parser's message."""
_BARE = re.compile(r"(?!(null|true|false)$)[a-z_][\w./-]*", re.ASCII | re.IGNORECASE)


class Document(NamedTuple):
    content: Any
    warnings: tuple[str, ...]


class _AsTyped(SafeConstructor):
    """Dates and numbers such as 007 are names more often than not, so they stay text."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        for key, _ in node.value if node.id == "mapping" else ():
            if key.id == "sequence" and any(part.id != "scalar" for part in key.value):
                problem = "brackets make a list, which is no key"
                raise ConstructorError(problem=problem, problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)

    def construct_whole_number(self, node: Any) -> Any:
        number = self.construct_yaml_int(node)
        return number if str(number) == node.value else node.value

    def construct_list(self, node: Any) -> list[Any]:
        """Python's YAML writers tag a tuple or a set. A set keeps the order that it has there."""
        is_set = node.id == "mapping"
        return list((self.construct_mapping if is_set else self.construct_sequence)(node, True))

    def construct_text(self, node: Any) -> str:
        """JSON, which is YAML too, writes an emoji as two escapes."""
        return str(
            self.construct_yaml_str(node).encode("utf-16", "surrogatepass"), "utf-16", "replace"
        )


_CONSTRUCTORS = {
    # The last two are a bare = and <<.
    **dict.fromkeys(("str", "timestamp", "value", "merge"), _AsTyped.construct_text),
    **dict.fromkeys(("set", "python/tuple"), _AsTyped.construct_list),
    "int": _AsTyped.construct_whole_number,
    "binary": _AsTyped.construct_undefined,
}
for _tag, _constructor in _CONSTRUCTORS.items():
    _AsTyped.add_constructor(f"tag:yaml.org,2002:{_tag}", _constructor)


class _Unmistakable(SafeRepresenter):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> Any:
        """The library leaves some texts bare that it cannot read back, such as :) and ??."""
        is_safe = text.isprintable() and not text.startswith((":", "?"))
        return self.represent_scalar("tag:yaml.org,2002:str", text, None if is_safe else '"')


_Unmistakable.add_representer(str, _Unmistakable.represent_text)


def read_yaml(path: Path, shown: str) -> Any:
    return read_document(path, shown).content


def read_document(path: Path, shown: str) -> Document:
    if path.stat().st_size > limits.STUDY_BYTES:
        raise InputError(f"{shown} is over the limit of {limits.STUDY_BYTES:,} bytes for a study.")
    try:
        return copy.deepcopy(_parsed(path.read_text(encoding="utf-8-sig"), shown))
    except UnicodeDecodeError as error:
        raise InputError(f"{shown} is not UTF-8 text. Save it as UTF-8.") from error
    # The library lets the others through where a value does not fit its tag, as in !!bool maybe.
    except (YAMLError, ValueError, LookupError, TypeError, AssertionError) as error:
        # The library's own message quotes the line, which might hold a key.
        is_unfinished = re.search("quoted scalar|simple key", str(getattr(error, "context", "")))
        mark = getattr(error, "context_mark" if is_unfinished else "problem_mark", None)
        where = f", line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or getattr(error, "reason", "it is not YAML")
        if isinstance(error, DuplicateKeyError):
            problem = str(problem).partition(" with value")[0]
        remedy = next(remedy for part, remedy in _REMEDIES.items() if part in str(problem))
        problem = str(problem).removeprefix("but ")
        raise InputError(f"{shown}{where}: {problem}. {remedy}") from None


def as_yaml(content: Any, *, compact: bool = False) -> str:
    """Never folded, which can change a text. `compact` puts each innermost part on one line."""
    yaml: Any = YAML(typ="safe", pure=True)
    yaml.Representer, yaml.width = _Unmistakable, limits.STUDY_BYTES
    yaml.default_flow_style = None if compact else False
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump(content, text := io.StringIO())
    return text.getvalue()


def as_setting(value: Any) -> str:
    """For a message, from which it is pasted into a study. Python's quoting is not YAML's."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_setting(k)}: {as_setting(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_setting, value)) + "]"
    text = str(value)
    if _BARE.fullmatch(text):
        return text
    if "'" in text or not text.isprintable():
        return json.dumps(text, ensure_ascii=not text.isprintable())
    return f"'{text}'"


def with_text_keys(content: Any) -> Any:
    """For JSON, which would spell the key true otherwise than the name that a study makes of it."""
    if isinstance(content, dict):
        return {str(key): with_text_keys(value) for key, value in content.items()}
    return list(map(with_text_keys, content)) if isinstance(content, list) else content


@lru_cache(64)
def _parsed(text: str, shown: str) -> Document:
    """One command reads its study several times, and the parser is slow."""
    _check_size(text, shown)
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _AsTyped
    if (root := yaml.compose(text)) is None:
        return Document(None, ())
    found = sorted(set(slips(root, text)))
    warnings = tuple(f"{shown}, line {line + 1}: {slip}" for line, slip in found)
    return Document(yaml.constructor.construct_document(root), warnings)


def _check_size(text: str, shown: str) -> None:
    """Measure the document as it would be with its aliases expanded, without expanding them."""
    open_nodes: list[tuple[str | None, int]] = []
    anchored: dict[str | None, int] = {}
    values = aliases = 0
    for event in YAML(typ="safe", pure=True).parse(text):
        if isinstance(event, events.AliasEvent):
            aliases += 1
            inside_itself = any(anchor == event.anchor for anchor, _ in open_nodes)
            values += limits.STUDY_VALUES if inside_itself else anchored.get(event.anchor, 1)
        elif isinstance(event, events.CollectionStartEvent):
            open_nodes.append((event.anchor, values))
            values += 1
        elif isinstance(event, events.CollectionEndEvent):
            anchor, before = open_nodes.pop()
            anchored[anchor] = values - before
        elif isinstance(event, events.ScalarEvent):
            values += 1
        for found, limit, what in (
            (len(open_nodes), limits.STUDY_DEPTH, "levels of nesting"),
            (aliases, limits.STUDY_ALIASES, "aliases"),
            (values, limits.STUDY_VALUES, "values, with its aliases expanded"),
        ):
            if found > limit:
                raise InputError(f"{shown} is over the limit of {limit:,} {what}.")
