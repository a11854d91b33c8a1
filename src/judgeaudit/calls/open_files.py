"""Each call in flight to a server holds a connection, which counts as an open file."""

import contextlib
import resource
from collections.abc import Collection
from dataclasses import replace

from judgeaudit.calls.endpoint import Endpoint
from judgeaudit.core.events import Event
from judgeaudit.study.models import OpenAIModel

_SPARE = 128
"""For the store, the tables and the logs. Without one, a reply that was paid for could be lost."""
_USUAL = 10_240
"""It leaves room for other studies in the same process. macOS may refuse more."""


def within_limit(endpoints: Collection[Endpoint], shards: int, study: str) -> list[Endpoint]:
    """The same, but with less concurrency if the system will not allow that many open files."""
    wanted = sum(e.spec.concurrency for e in endpoints if isinstance(e.spec, OpenAIModel)) // shards
    limit = _raised_limit(wanted + _SPARE)
    room = max(limit - _SPARE, limit // 4)
    if wanted <= room:
        return list(endpoints)
    note = (
        f"the system allows {limit:,} open files (ulimit -n), so about {room:,} calls are made at "
        f"once, and not the {wanted:,} that concurrency asks for."
    )
    Event("noted", study, message=note).emit()
    return [_slowed(endpoint, room / wanted, shards) for endpoint in endpoints]


def _raised_limit(needed: int) -> int:
    """It starts at 256 on macOS, and often at 1,024 on Linux."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for limit in (min(_USUAL, hard), min(needed, hard)):
        if limit > soft:
            with contextlib.suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
                soft = limit
    return soft


def _slowed(endpoint: Endpoint, share: float, shards: int) -> Endpoint:
    if not isinstance(spec := endpoint.spec, OpenAIModel):
        return endpoint
    concurrency = max(int(spec.concurrency * share), shards)
    return replace(endpoint, spec=spec.model_copy(update={"concurrency": concurrency}))
