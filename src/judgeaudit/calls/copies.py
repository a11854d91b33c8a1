"""Whether a server that was asked to sample gave the same reply every time."""

from collections import Counter

from judgeaudit.calls.endpoint import Endpoint, Request
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.statuses import WRITTEN
from judgeaudit.study.models import Writing

_LOWEST_TEMPERATURE = 0.5
_FEWEST_CHARACTERS = 150
"""A model that samples may well write a shorter reply twice."""
_FEWEST_REPEATS = 5
_NEARLY_ALL = 0.9


class Samples:
    """Of one server's distinct calls."""

    def __init__(self, endpoint: Endpoint) -> None:
        asked = endpoint.identity["parameters"]
        # With no temperature, a judge may be meant to be greedy, and a writer's samples may not.
        temperature = asked.get("temperature", int(isinstance(endpoint.spec, Writing)))
        is_high = isinstance(temperature, int | float) and temperature >= _LOWEST_TEMPERATURE
        self._should_differ = is_high and "seed" not in asked
        self._texts = Counter[int]()
        self._repeats: list[int] = []

    def add(self, request: Request, reply: Reply) -> None:
        if (
            self._should_differ
            and len(reply.text) >= _FEWEST_CHARACTERS
            and reply.status in WRITTEN
        ):
            # With its prompt's length, since a stock reply to several prompts is no copy.
            self._texts[text := hash((request.input_tokens, reply.text))] += 1
            self._repeats += [text] * (request.repeat > 0)

    def warning(self, name: str) -> str:
        copies = sum(self._texts[text] > 1 for text in self._repeats)
        if copies < max(_FEWEST_REPEATS, _NEARLY_ALL * len(self._repeats)):
            return ""
        return (
            f"Warning: {name} asks for samples, but {copies:,} of its {len(self._repeats):,} long "
            "repeats are the same word for word, so it seems steadier than it is. Its server may "
            "ignore temperature, fix the seed or keep a cache. Mend that, and then set a new "
            "version: on it to start afresh."
        )
