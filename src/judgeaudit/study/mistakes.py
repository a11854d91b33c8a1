"""What is wrong with a study's keys, in its writer's terms."""

import re
from collections.abc import Iterator
from typing import Any, get_args

from pydantic import ValidationError

from judgeaudit.core.errors import InputError, suggest
from judgeaudit.study.base import Section, TableFile, UnknownKeyError
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.judges import Judge

_MAPPING = "should be a mapping of keys to values."
_SCALE = "should be the lowest and the highest, as in [1, 5]."
_HOMES: dict[str, type[Section]] = {
    "at the top of the study, not indented": StudyConfig,
    "in a file's mapping, as in labels: {path: labels.csv, …}": TableFile,
}
_BY_TYPE = {
    "union_tag_not_found": "the key 'kind' is missing.",
    **dict.fromkeys(("model_type", "model_attributes_type", "dict_type"), _MAPPING),
    **dict.fromkeys(("tuple_type", "too_long"), _SCALE),
    "list_type": "should be a list, as in [a, b].",
    "string_type": "should be text. Put it in quotes.",
    "float_parsing": "should be a valid number, such as 0.8, with no unit, comma or %.",
    "int_parsing": "should be a valid integer, such as 1000, with no unit or comma.",
}


def invalid(error: ValidationError, document: dict[str, Any], given: str) -> InputError:
    lines = []
    for problem in error.errors():
        place, message = ".".join(_place(problem, document)), _message(problem)
        lines.append(": ".join(filter(None, [given, place, message])))
    return InputError("\n".join(dict.fromkeys(lines)))


def _message(problem: Any) -> str:
    match problem["type"]:
        case "missing":
            key = problem["loc"][-1]
            return _SCALE if isinstance(key, int) else f"the key {key!r} is missing."
        case "union_tag_invalid":
            kinds = re.findall(r"'(\w+)'", problem["ctx"]["expected_tags"])
            tag = problem["ctx"]["tag"]
            return f"unknown kind {tag!r}. {suggest(tag, kinds)}"
        case "value_error" if isinstance(error := problem["ctx"]["error"], UnknownKeyError):
            return f"{error}{_elsewhere(error.key)}"
        case "value_error":
            return str(problem["ctx"]["error"])
    return _BY_TYPE.get(problem["type"], problem["msg"].removeprefix("Input ") + ".")


def _elsewhere(key: str) -> str:
    """For a key that is spelled rightly, and stands on the wrong level."""
    kinds = [
        get_args(judge.model_fields["kind"].annotation)[0]
        for judge in get_args(get_args(Judge)[0])
        if key in judge.model_fields
    ]
    homes = [home for home, section in _HOMES.items() if key in section.model_fields]
    homes += [f"under a judge of kind {' or '.join(kinds)}"] * bool(kinds)
    return f" A key of that name belongs {', or '.join(homes)}." * bool(homes)


def _place(problem: Any, document: dict[str, Any]) -> list[str]:
    """Pydantic's location names the members of unions, and the long form of a shorthand."""
    keys: list[str] = []
    node: Any = document
    for part in problem["loc"]:
        # It also has 1 for the key true.
        if written := [key for key, _ in _entries(node) if key == part]:
            keys.append(str(written[0]))
            node = node[part]
    wanted = problem["loc"][-1] if problem["loc"] else None
    return keys + next(_ways_to(wanted, problem["input"], node), [])


def _entries(node: Any) -> Any:
    return node.items() if isinstance(node, dict) else enumerate(node) if type(node) is list else ()


def _ways_to(key: Any, value: Any, node: Any) -> Iterator[list[str]]:
    for name, child in _entries(node):
        if name == key and child is value:
            yield [str(name)]
        yield from ([str(name), *rest] for rest in _ways_to(key, value, child))
