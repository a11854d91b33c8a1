"""A server's first failures are stored only once it is clear that the prompts are at fault."""

import random
from collections.abc import Sequence
from typing import TypeVar

from judgeaudit.calls.endpoint import Request
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.errors import JudgeauditError
from judgeaudit.core.statuses import Status

OPENING = 20
FEWEST_ALIKE = 5
"""Fewer failures than this tell nothing of the set-up."""
Subject = TypeVar("Subject")
Answered = tuple[Request, Reply]


def opening_first(subjects: Sequence[Subject]) -> list[Subject]:
    """Start with some from all over the study, since neighbours are often refused together.

    Each run takes others, so that an unlucky choice stops a study only once.
    """
    step = max(len(subjects) // OPENING, 1)
    places = range(random.randrange(step), len(subjects), step)[:OPENING]
    rest = (subject for place, subject in enumerate(subjects) if place not in places)
    return [*(subjects[place] for place in places), *rest]


def is_answer(reply: Reply) -> bool:
    """Whether the model itself wrote something."""
    wrote = reply.status == Status.TRUNCATED and reply.text and reply.version
    return reply.status == Status.OK or bool(wrote)


class FirstCalls:
    def __init__(self, name: str, control: Request | None) -> None:
        """`control` is a request that this endpoint has answered in an earlier run."""
        self._name, self.control = name, control
        self.held: dict[str, Answered] = {}
        self.cleared = False
        """Whether the set-up is known to work, so that no failure is held any more."""

    def admit(self, request: Request, reply: Reply) -> list[Answered]:
        """What may be stored, now that this has come."""
        if self.cleared:
            return [(request, reply)]
        _, first = next(iter(self.held.values()), (request, reply))
        self.held[request.key] = request, reply
        return self.release() if is_answer(reply) or reply.status != first.status else []

    def release(self) -> list[Answered]:
        released, self.held, self.cleared = list(self.held.values()), {}, True
        return released

    def fault(self) -> JudgeauditError:
        _, reply = next(iter(self.held.values()))
        also = ", and so did a prompt that it has answered before" * bool(self.control)
        said = " ".join(reply.text.split())[:500] or "The reply was empty. Is max_tokens too low?"
        return JudgeauditError(
            f"{self._name}: its first {len(self.held):,} calls all ended as {reply.status}{also}. "
            f"That points to the set-up and not to the prompts, so none was stored. {said}"
        )
