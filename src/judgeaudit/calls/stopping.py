"""Why a run makes no more calls. Its shards tell one another through a file."""

import asyncio
import contextlib
import threading
import uuid
from collections.abc import Iterator
from pathlib import Path

from judgeaudit.calls.budget import BudgetSpent
from judgeaudit.core.errors import JudgeauditError

INTERRUPTED = threading.Event()
"""Set it on Ctrl-C, which only the main thread hears. No further call is then started."""


class Stopped(JudgeauditError):
    """Ends the work that is under way, for a cause that is known already."""


class Stop:
    def __init__(self, notice: Path | None) -> None:
        """`notice` is the file that the run's shards share, if it has several."""
        self.causes: dict[str, JudgeauditError] = {}
        """By endpoint, and under "" what concerns them all."""
        self.interrupted = False
        self._notice, self._stopped = notice, asyncio.Event()

    def __bool__(self) -> bool:
        if self.interrupted or INTERRUPTED.is_set():
            self._record("", JudgeauditError("It was interrupted."))
        return bool(self.causes)

    def _record(self, name: str, cause: JudgeauditError) -> None:
        # Several endpoints can meet one fault, such as a full disk.
        if str(cause) not in map(str, self.causes.values()):
            self.causes.setdefault(name, cause)
        self._stopped.set()

    @contextlib.contextmanager
    def on_error(self, name: str = "") -> Iterator[None]:
        """An error inside stops the run, and leaves as Stopped."""
        try:
            yield
        except Stopped:
            raise
        except BudgetSpent as error:  # The other shards have their own shares.
            self._record("", error)
            raise Stopped from None
        except JudgeauditError as error:
            self._record(name, error)
            self._tell_others(error)
            raise Stopped from None

    def _tell_others(self, cause: JudgeauditError) -> None:
        if self._notice and not self._notice.exists():
            with contextlib.suppress(OSError):
                self._notice.parent.mkdir(parents=True, exist_ok=True)
                partial = self._notice.with_name(uuid.uuid4().hex)
                partial.write_text(str(cause), encoding="utf-8")
                partial.replace(self._notice)

    def listen(self) -> None:
        if not self and self._notice and self._notice.exists():
            cause = self._notice.read_text(encoding="utf-8")
            self._record("", JudgeauditError(f"Another shard has stopped: {cause}"))

    def check(self) -> None:
        if self:
            raise Stopped

    async def sleep(self, seconds: float) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._stopped.wait(), max(seconds, 0))
        self.check()
