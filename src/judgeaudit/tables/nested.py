"""Lists and objects inside a cell, as JSON, Python or NumPy write them."""

import ast
import contextlib
import json
import re
import warnings
from typing import Any

from judgeaudit.tables.formats import as_text, is_too_deep

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ENTRY = rf"{QUOTED}|[-+.\w]++"
_WITHOUT_COMMAS = re.compile(rf"\[\s*+(?:(?:{_ENTRY})\s++)++(?:{_ENTRY})?\]")
_NOT_A_NUMBER = re.compile(rf"({QUOTED})|\bnan\b")


def _from_python(text: str) -> Any:
    # NumPy writes ['a' 'b'], which Python would read as the one text 'ab'.
    if _WITHOUT_COMMAS.fullmatch(text):
        text = f"[{','.join(re.findall(_ENTRY, text))}]"
    text = _NOT_A_NUMBER.sub(lambda found: found[1] or "None", text)
    with warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(text)


def nested(cell: str, opening: str | tuple[str, ...] = "[") -> Any:
    """The list (or, by `opening`, the object) that a cell holds; else None."""
    if cell.lstrip().startswith(opening):
        for read in (json.loads, _from_python):
            with contextlib.suppress(
                ValueError, TypeError, SyntaxError, RecursionError, MemoryError
            ):
                value = read(cell.strip())
                if not isinstance(value, list | dict) or is_too_deep(value):
                    return None
                # Python's own values, and halves of surrogate pairs, become what a table can hold.
                return json.loads(as_text(value))
    return None


def opened(value: Any) -> Any:
    """A text as the list or object that it holds, or else None. Any other value as it is."""
    return nested(value, ("[", "{")) if isinstance(value, str) else value
