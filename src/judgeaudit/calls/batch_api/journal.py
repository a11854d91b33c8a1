"""What is written down before a batch is submitted, so that a killed run can take it up again.

A batch goes by the hash of its keys. HASH.jsonl.gz holds its requests until their results are in
the store. HASH.log holds the ids that the server has given to batches of those very requests.
"""

import contextlib
import fcntl
import gzip
import json
import os
import zlib
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from judgeaudit.calls.endpoint import Endpoint, Request
from judgeaudit.calls.stopping import Stop
from judgeaudit.core.errors import JudgeauditError
from judgeaudit.core.files import visible
from judgeaudit.core.hashing import hash_value

_FOLDER, _SUFFIX = "batches", ".jsonl.gz"


@dataclass(frozen=True)
class Journal:
    path: Path

    @classmethod
    def of(cls, store_folder: Path, requests: Sequence[Request]) -> Self:
        digest = hash_value(sorted(request.key for request in requests))
        return cls(store_folder / _FOLDER / f"{digest}{_SUFFIX}")

    @property
    def digest(self) -> str:
        return self.path.name.removesuffix(_SUFFIX)

    @property
    def _log(self) -> Path:
        return self.path.with_name(f"{self.digest}.log")

    def _lines(self) -> Iterator[Any]:
        try:
            with contextlib.suppress(FileNotFoundError), gzip.open(self.path) as stream:
                yield from map(json.loads, stream)
        except (gzip.BadGzipFile, EOFError, ValueError, zlib.error) as error:
            raise JudgeauditError(
                f"{self.path}, the record of a batch, is damaged. Delete it and run the same study "
                "again, which finds the batch at its server."
            ) from error

    def keys(self) -> set[str]:
        return set(next(self._lines(), ()))

    def requests(self, endpoint: Endpoint) -> list[Request]:
        """All of them, since the study may have changed and each is paid for."""
        lines = list(self._lines())[1:]
        return [endpoint.request(chat, repeat, tuple(labels)) for chat, repeat, labels in lines]

    @contextlib.asynccontextmanager
    async def owned(self, stop: Stop) -> AsyncIterator[None]:
        """One run at a time follows a batch. The system frees the lock if that run is killed."""
        self.path.parent.mkdir(exist_ok=True)
        with self._log.open("a") as log:
            while True:
                with contextlib.suppress(BlockingIOError):
                    fcntl.flock(log, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                await stop.sleep(0.5)
            yield

    def begin(self, requests: Sequence[Request]) -> bool:
        """False where another run has just begun a batch with some of these."""
        keys, partial = [request.key for request in requests], self.path.with_suffix(".partial")
        with partial.open("wb") as raw:
            with gzip.open(raw, "wt", compresslevel=1) as stream:
                stream.write(json.dumps(keys) + "\n")
                for r in requests:
                    stream.write(f"[{r.payload.json},{r.repeat},{json.dumps(r.labels)}]\n")
            raw.flush()
            os.fsync(raw.fileno())
        with self.path.with_name(".lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if pending_keys(self.path.parents[1]).isdisjoint(keys):
                self.note("begun")
                partial.replace(self.path)
                return True
        partial.unlink()
        return False

    def note(self, event: str, batch_id: str = "") -> None:
        with self._log.open("a") as log:
            # The line before may have been cut short.
            log.write("\n" + json.dumps([event, batch_id]))
            log.flush()
            os.fsync(log.fileno())

    def _events(self) -> Iterator[list[str]]:
        for line in self._log.read_text(errors="replace").splitlines():
            with contextlib.suppress(ValueError):
                yield json.loads(line)

    @property
    def batch_id(self) -> str:
        """Empty where the run that began it did not live to learn one."""
        return ["", *(batch_id for _, batch_id in self._events())][-1]

    @property
    def collected(self) -> set[str]:
        return {batch_id for event, batch_id in self._events() if event == "collected"}

    def end(self, batch_id: str = "") -> None:
        self.note("collected", batch_id)
        self.path.unlink()


def pending(store_folder: Path) -> list[Journal]:
    return [Journal(path) for path in visible(store_folder / _FOLDER, f"*{_SUFFIX}")]


def pending_keys(store_folder: Path) -> set[str]:
    return set[str]().union(*(journal.keys() for journal in pending(store_folder)))
