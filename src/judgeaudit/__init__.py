"""Tells whether an LLM judge can be trusted, and where each number came from.

The names in `__all__`, and `judgeaudit.measures`, are the public API: see docs/python.md.
"""

import importlib
from typing import Any

# Imported on first use, since every job and command starts by importing this package.
_HOMES = {
    **dict.fromkeys(("audit", "load", "run", "explain"), "api"),
    **dict.fromkeys(("JudgeauditError", "InputError"), "core.errors"),
    **dict.fromkeys(("Metric", "each_judge"), "metrics.model"),
    "Dataset": "stages.dataset.model",
    "labelled": "metrics.definitions.accuracy",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "measures":
        return importlib.import_module(f"{__name__}.measures")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
