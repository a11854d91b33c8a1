"""kind: python. A user's function takes one mapping, and returns a verdict or a reply."""

import asyncio
import contextlib
import copy
import enum
import inspect
import numbers
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from judgeaudit.calls.backends import CallFailed
from judgeaudit.calls.endpoint import Request
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.errors import InputError
from judgeaudit.study import plugins
from judgeaudit.study.judges import PythonJudge
from judgeaudit.tables.formats import as_text

_KEYS = ("verdict", "reply", "probabilities")
_LONGEST_VERDICT = 300
"""A longer text is a reply, and need not be stored twice."""


class Function:
    def __init__(self, name: str, spec: PythonJudge, folder: Path) -> None:
        self.name, self.concurrency = name, spec.concurrency
        self._function = plugins.load_function(spec.function, folder, "the trial")
        self._blamed = partial(plugins.blamed, spec.function, folder, CallFailed)
        self._threads = ThreadPoolExecutor(spec.concurrency)

    async def close(self) -> None:
        self._threads.shutdown(wait=False)

    async def send(self, request: Request) -> Reply:
        argument, loop = copy.deepcopy(request.payload.render()), asyncio.get_running_loop()
        result = await loop.run_in_executor(self._threads, self._call, argument)
        if inspect.isawaitable(result):
            with self._blamed():
                result = await result
        return self._as_reply(result)

    def _call(self, argument: Any) -> Any:
        # In the thread, since a future that is handed a StopIteration never finishes.
        with self._blamed():
            return self._function(argument)

    def _as_reply(self, result: Any) -> Reply:
        if not isinstance(result, Mapping):
            text = self._as_word(result)
            return Reply(text, verdict=text if len(text) <= _LONGEST_VERDICT else "")
        for key in result:
            if key not in _KEYS:
                raise self._refusal(f"a mapping with the key {key!r}")
        reply = self._as_reply(result.get("verdict"))
        reply.text = as_text(result.get("reply", reply.text))
        given: Any = result.get("probabilities")
        try:
            pairs = given.items() if hasattr(given, "items") or given else ()
            reply.probabilities = {str(_plain(verdict)): float(p) for verdict, p in pairs}
        except (AttributeError, TypeError, ValueError) as error:
            raise self._refusal("probabilities that do not map verdicts to numbers") from error
        return reply

    def _as_word(self, result: Any) -> str:
        result = _plain(result)
        if isinstance(result, bool):
            return "correct" if result else "incorrect"
        if not (result is None or isinstance(result, str | numbers.Number)):
            raise self._refusal(f"a value of the type {type(result).__name__}")
        return as_text(result)

    def _refusal(self, what: str) -> InputError:
        return InputError(
            f"{self.name} returned {what}. It must return a verdict, a reply to parse, None, or a "
            "mapping with some of verdict, reply and probabilities."
        )


def _plain(value: Any) -> Any:
    """Python's own value for an enum's member, or a scalar of NumPy, torch or pandas."""
    if isinstance(value, enum.Enum):
        return value.value
    if hasattr(value, "item"):
        with contextlib.suppress(ValueError, RuntimeError):  # It holds several.
            return value.item()
    return None if value is pd.NA else value
