"""kind: local. Gathers waiting requests into batches for a model in this process."""

import asyncio
import importlib.util
from pathlib import Path
from typing import Any

from judgeaudit.calls.batching import Batcher
from judgeaudit.calls.endpoint import Request
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.errors import InputError, JudgeauditError
from judgeaudit.study.models import LocalModel


class Local:
    def __init__(self, name: str, spec: LocalModel, folder: Path) -> None:
        if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
            raise InputError(
                f"{name} has new calls to make, which needs torch and transformers. Install the "
                "extra called local: in a checkout, .venv/bin/pip install -e '.[local]'."
            )
        self.name, self.concurrency = name, spec.batch_size
        self._spec, self._folder = spec, folder
        self._model: Any = None
        self._batches = Batcher[Request, Reply](
            lambda batch: asyncio.to_thread(self._answer, batch), spec.batch_size
        )

    async def close(self) -> None:
        self._model = None

    async def send(self, request: Request) -> Reply:
        try:
            return await self._batches.submit(request)
        except Exception as error:
            raise JudgeauditError(f"{self.name} ({self._spec.model}): {error}") from error

    def _answer(self, requests: list[Request]) -> list[Reply]:
        from judgeaudit.calls.backends.hugging_face import Model

        self._model = self._model or Model(self._spec, self._folder)
        return list(self._model.answer(requests))
