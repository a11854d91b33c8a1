"""A judge's probability for each verdict, from label scores or from its tokens' alternatives."""

import math
from collections.abc import Mapping

from judgeaudit.calls.endpoint import shared_length
from judgeaudit.calls.store.reply import Reply


def verdict_probabilities(reply: Reply, markers: Mapping[str, str]) -> dict[str, float]:
    """By verdict word; empty where the reply does not give them."""
    if reply.probabilities:
        words = {marker: word for word, marker in markers.items()}
        found = {words.get(label, label): p for label, p in reply.probabilities.items()}
    else:
        found = _from_tokens(reply, markers) if reply.tokens else {}
    total = sum(found.values())
    return {word: p / total for word, p in found.items()} if total > 0 else {}


def _from_tokens(reply: Reply, markers: Mapping[str, str]) -> dict[str, float]:
    """The alternatives at the token where the reply's last marker parts from the others."""
    start = max(reply.text.rfind(marker) for marker in markers.values())
    parting = shared_length(markers.values())
    earlier = [token for token in reply.tokens if token[0] <= start + parting]
    if start < 0 or not earlier:
        return {}
    offset, alternatives = earlier[-1]
    found: dict[str, float] = {}
    for token, logprob in alternatives.items():
        # What the marker would have begun with, had the model chosen this token.
        begun = (reply.text[start:offset] + token).lstrip()
        begun = begun.removeprefix(reply.text[offset:start].lstrip())
        fitting = [w for w, m in markers.items() if m.startswith(begun) or begun.startswith(m)]
        if len(begun) > parting and len(fitting) > 1:
            # "1" begins both [[1]] and [[10]], and one token cannot say which.
            return {}
        if len(begun) > parting and fitting:
            found[fitting[0]] = found.get(fitting[0], 0.0) + math.exp(logprob)
    return found
