"""kind: local. Gathers waiting requests into batches for a model in this process."""

import asyncio
import importlib.util
from pathlib import Path
from typing import Any

from judgeaudit.calls.endpoint import Request
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.errors import InputError, JudgeauditError
from judgeaudit.study.models import LocalModel

_GATHER_SECONDS = 0.03


class Batches:
    def __init__(self, name: str, spec: LocalModel, folder: Path) -> None:
        if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
            raise InputError(
                f"{name} has new calls to make, which needs torch and transformers. Install the "
                "extra called local: in a checkout, .venv/bin/pip install -e '.[local]'."
            )
        self.name, self.concurrency = name, spec.batch_size
        self._spec, self._folder, self._shown = spec, folder, f"{name} ({spec.model})"
        self._model: Any = None
        self._waiting: list[tuple[Request, asyncio.Future[Reply]]] = []
        self._worker: asyncio.Task[None] | None = None

    async def close(self) -> None:
        self._model = None

    async def send(self, request: Request) -> Reply:
        reply = asyncio.get_running_loop().create_future()
        self._waiting.append((request, reply))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return await reply

    async def _work(self) -> None:
        while self._waiting:
            await asyncio.sleep(_GATHER_SECONDS)
            batch, self._waiting = self._waiting, []
            try:
                replies = await asyncio.to_thread(self._answer, [request for request, _ in batch])
            except Exception as error:
                for _, future in batch:
                    future.set_exception(JudgeauditError(f"{self._shown}: {error}"))
            else:
                for (_, future), reply in zip(batch, replies, strict=True):
                    future.set_result(reply)

    def _answer(self, requests: list[Request]) -> list[Reply]:
        from judgeaudit.calls.backends.hugging_face import Model

        self._model = self._model or Model(self._spec, self._folder)
        return list(self._model.answer(requests))
