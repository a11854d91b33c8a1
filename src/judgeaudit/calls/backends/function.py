"""kind: python. A user's function takes one mapping, and returns a verdict or a reply."""

import asyncio
import copy
import inspect
import numbers
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from judgeaudit.calls.backends import CallFailed
from judgeaudit.calls.endpoint import Request
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.errors import InputError
from judgeaudit.study import plugins
from judgeaudit.study.judges import PythonJudge
from judgeaudit.tables.formats import as_text


class Function:
    def __init__(self, name: str, spec: PythonJudge, folder: Path) -> None:
        self.name, self.concurrency = name, spec.concurrency
        self._function = plugins.load(spec.function, folder)
        try:
            inspect.signature(self._function).bind({})
        except TypeError as error:
            raise InputError(
                f"{name}: {spec.function} must take one argument: the trial, as a mapping."
            ) from error
        self._threads = ThreadPoolExecutor(spec.concurrency)

    async def close(self) -> None:
        self._threads.shutdown(wait=False)

    async def send(self, request: Request) -> Reply:
        argument = copy.deepcopy(request.payload.render())
        try:
            loop = asyncio.get_running_loop()
            result = await loop.run_in_executor(self._threads, self._function, argument)
            return self._as_reply(await result if inspect.isawaitable(result) else result)
        except InputError:
            raise
        except Exception as error:
            raise CallFailed(f"{self.name} raised {error!r}") from error

    def _as_reply(self, result: Any) -> Reply:
        if isinstance(result, dict) and result.keys() <= {"verdict", "reply", "probabilities"}:
            reply = self._as_reply(result.get("verdict"))
            reply.text = as_text(result.get("reply", reply.text))
            given = result.get("probabilities") or {}
            reply.probabilities = {str(verdict): float(p) for verdict, p in given.items()}
            return reply
        # NumPy and torch scalars.
        result = result.item() if hasattr(result, "item") else result
        if isinstance(result, bool):
            result = "correct" if result else "incorrect"
        if not (result is None or isinstance(result, str | numbers.Real)):
            raise InputError(
                f"{self.name} returned a {type(result).__name__}. It must return a verdict, a "
                "reply to parse, None, or a mapping with verdict, reply and probabilities."
            )
        text = as_text(result)
        return Reply(text, verdict=text if len(text) <= 30 else "")
