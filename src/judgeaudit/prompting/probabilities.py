"""A judge's probability for each verdict, from label scores or from its tokens' alternatives."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from judgeaudit.calls.store.reply import Reply
from judgeaudit.prompting.reading import Reader
from judgeaudit.prompting.spelling import folded


def verdict_probabilities(
    reply: Reply, markers: Mapping[str, str], reader: Reader
) -> dict[float, float]:
    """By verdict; empty where the reply does not give them."""
    found: Mapping[Any, float]
    if reply.probabilities:
        found = _from_labels(reply.probabilities, markers, reader)
    else:
        found = _from_tokens(reply, reader) if reply.tokens else {}
    total = sum(found.values())
    return {value: p / total for value, p in found.items() if value is not None and total > 0}


def _from_labels(
    chances: Mapping[str, float], markers: Mapping[str, str], reader: Reader
) -> Mapping[Any, float]:
    task, words = reader.task, {marker: word for word, marker in markers.items()}
    if not all(0 <= chance < math.inf for chance in chances.values()):
        return {}
    found = defaultdict[float | None, float](float)
    for label, chance in chances.items():
        own = task.read(words.get(label, label))
        found[_by_other_word(label, reader) if own is None else own] += chance
    if len(chances) > 1 or 1 in chances.values():
        return found
    # Scaled to a sum of one, a lone probability would be certainty.
    ((verdict, chance),) = found.items()
    return {} if verdict is None or chance > 1 or task.is_numeric else task.spread(verdict, chance)


def _by_other_word(word: str, reader: Reader) -> float | None:
    booleans = {"true": 1.0, "false": 0.0} if reader.task.is_pass_fail else {}
    return reader.words.get(word, booleans.get(folded(word)))


def _from_tokens(reply: Reply, reader: Reader) -> Mapping[float | None, float]:
    """The alternatives to each token of the marker that was read, until one verdict is left."""
    if not (located := reader.locate(text := reply.text)):
        return {}
    verdict, start = located
    tokens = dict(reply.tokens)
    offset = max((offset for offset in tokens if offset <= start), default=-1)
    found = defaultdict[float | None, float](float)
    reached = 1.0
    while offset in tokens:
        written = [token for token in tokens[offset] if token and text.startswith(token, offset)]
        chosen = max(written, key=lambda t: (offset + len(t) in tokens, len(t)), default="")
        if offset + len(chosen) <= max(start, offset):
            break
        fits = {token: _fitting(reader, text, start, offset, token) for token in tokens[offset]}
        chances = {token: reached * math.exp(min(p, 0)) for token, p in tokens[offset].items()}
        # "1" begins both [[1]] and [[10]], and a token that was not chosen cannot say which.
        if any(len(values) > 1 and values != fits[chosen] for values in fits.values()):
            break
        for token, values in fits.items():
            if len(values) == 1:
                found[next(iter(values))] += chances[token]
        if len(fits[chosen]) < 2:
            return found if fits[chosen] == {verdict} else {}
        reached = sum(chances[token] for token, values in fits.items() if values == fits[chosen])
        offset += len(chosen)
    return {}


def _fitting(reader: Reader, text: str, start: int, offset: int, token: str) -> set[float | None]:
    """The verdicts that the marker could have become, had the model chosen this token."""
    lead, spelled = text[offset:start].strip(), (text[start:offset] + token).lstrip()
    begun = folded(spelled.removeprefix(lead))
    if not begun or not spelled.startswith(lead):
        return set()
    return {
        value
        for word, alike in reader.words.by_form.items()
        if word.startswith(begun) or (begun.startswith(word) and not begun[len(word)].isalnum())
        for value in alike.values()
    }
