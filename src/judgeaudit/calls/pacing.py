"""When a server may be sent its next request, and when to give up on it."""

import math
import random
import time

from judgeaudit.calls.backends import Retry
from judgeaudit.calls.endpoint import Request
from judgeaudit.calls.stopping import Stop
from judgeaudit.core.errors import JudgeauditError, count
from judgeaudit.study.models import OpenAIModel

LONGEST_WAIT = 600
FIRST_BACKOFF, LONGEST_BACKOFF = 0.5, 30
PATIENCE = 120
"""Seconds for which a server may answer nothing."""
_FEWEST_ATTEMPTS, _FEWEST_CALLS = 3, 10
"""One bad prompt must not pass for a dead server."""


class Pacing:
    def __init__(self, name: str, spec: OpenAIModel, slots: int, shards: int, stop: Stop) -> None:
        self._name, self._spec, self._slots, self._shards = name, spec, slots, shards
        self._stop = stop
        self._next_start = self._paused_until = self._quiet_since = 0.0
        self._failed_in_a_row = 0
        self._failing: set[str] = set()
        self.cause = ""
        """Of the last attempt, if that failed."""

    async def wait_turn(self, request: Request) -> None:
        """Space requests evenly, and hold all of them back while the server has asked for it."""
        spec = self._spec
        while (pause := self._paused_until - time.monotonic()) > 0:
            await self._stop.sleep(pause)
        if spec.requests_per_minute or spec.tokens_per_minute:
            tokens = request.input_tokens + (request.endpoint.reply_limit or request.output_tokens)
            by_count = 1 / (spec.requests_per_minute or math.inf)
            minutes = max(by_count, tokens / (spec.tokens_per_minute or math.inf))
            start = max(self._next_start, time.monotonic())
            self._next_start = start + 60 * minutes * self._shards
            await self._stop.sleep(start - time.monotonic())

    def answered(self) -> None:
        self._failed_in_a_row, self._quiet_since, self.cause = 0, time.monotonic(), ""
        self._failing.clear()

    def failed(self, retry: Retry, key: str, attempt: int, started: float) -> float:
        """The seconds to wait. Raises where trying each remaining call in turn would be futile."""
        now, self.cause = time.monotonic(), f"{self._name}: {retry}"
        if not self._failed_in_a_row:
            self._quiet_since = max(self._quiet_since, started)
        rounds, quiet = self._failed_in_a_row // self._slots, now - self._quiet_since
        self._failed_in_a_row += 1
        self._failing.add(key)
        if (retry.wait or 0) > LONGEST_WAIT:
            raise JudgeauditError(f"{self.cause} It asks for a wait of {retry.wait:,.0f} s.")
        # Two rounds more than a call has, so that by default a limit per minute is waited out.
        often = rounds >= self._spec.retries + 2 and len(self._failing) >= _FEWEST_CALLS
        if often or (quiet >= PATIENCE and self._failed_in_a_row >= _FEWEST_ATTEMPTS):
            tried = (
                f"{count(self._failed_in_a_row, 'attempt')} in a row failed, over {quiet:,.0f} s"
            )
            raise JudgeauditError(f"{self._name}: {tried}, the last with: {retry}")
        self._paused_until = max(self._paused_until, now + (retry.wait or 0))
        doublings = max(attempt, min(rounds, self._spec.retries + 1))
        backoff = min(FIRST_BACKOFF * 2 ** min(doublings, 20), LONGEST_BACKOFF)
        return max(retry.wait or 0, backoff * random.uniform(1, 1.25))
