"""Whether a server has silently cut prompts. Only its count of their tokens can show that."""

from collections import Counter
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple, cast

from judgeaudit.calls.endpoint import Request
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.errors import count
from judgeaudit.tables.records import Messages

_SMALLEST_WINDOW = 256
"""A server that never counts as many gives a placeholder, or has had no long prompt."""
_FEWEST_LENGTHS = 3
_LEAST_SPREAD = 25
"""Prompts of so many lengths, so many tokens apart, hardly ever have the same count by chance."""


class _Size(NamedTuple):
    """A prompt's tokens, by its bytes and by the server."""

    estimate: int
    counted: int


class PromptCounts:
    """Of one server's distinct calls."""

    def __init__(self) -> None:
        self._calls = Counter[_Size]()
        self._under_words = 0

    def add(self, request: Request, reply: Reply) -> None:
        if reply.input_tokens:
            estimate, counted = request.input_tokens, reply.input_tokens
            self._calls[_Size(estimate, counted)] += 1
            # Prose has fewer words than this, so few whole prompts are rendered again.
            if counted < 0.75 * estimate:
                self._under_words += counted < _word_count(cast(Messages, request.payload.render()))

    def warning(self, name: str) -> str:
        if not (sign := self._sign_of_cuts()):
            return ""
        return (
            f"Warning: the server of {name} seems to have cut long prompts, since {sign}. Those "
            "replies are about a part of the text. Raise its context window (for Ollama, "
            "OLLAMA_CONTEXT_LENGTH), and then set a new version: on it to start afresh."
        )

    def _sign_of_cuts(self) -> str:
        """In words; empty where there is none."""
        if all(counted < _SMALLEST_WINDOW for _, counted in self._calls):
            return ""
        # Some cut a prompt to the window, which is then the highest count, and some to half of it.
        for order in (("counted", "estimate"), ("estimate", "counted")):
            longest = sorted(self._calls, key=attrgetter(*order), reverse=True)
            if _is_a_limit(alike := list(next(groupby(longest, attrgetter("counted")))[1])):
                calls = sum(self._calls[size] for size in alike)
                return f"it counted {alike[0].counted:,} tokens in each of the {calls:,} longest"
        if self._under_words:
            return f"it counted fewer tokens than words in {count(self._under_words, 'prompt')}"
        return ""


def _is_a_limit(alike: list[_Size]) -> bool:
    """They have one count, and the longest comes first."""
    (longest, counted), shortest = alike[0], alike[-1].estimate
    differ = len(alike) >= _FEWEST_LENGTHS and longest - shortest >= _LEAST_SPREAD
    return differ and _SMALLEST_WINDOW <= counted < 2 * longest


def _word_count(messages: Messages) -> int:
    # A chat template may drop the reasoning from earlier replies.
    return sum(len(m["content"].rpartition("</think>")[2].split()) for m in messages)
