"""Exact match and token F1, with the normalisation of the SQuAD evaluation."""

import re
import string
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(?:a|an|the)\b")


@lru_cache(maxsize=4096)
def normalise(text: str) -> str:
    """Lower case, without punctuation, articles or extra spaces."""
    return " ".join(_ARTICLES.sub(" ", text.lower().translate(_PUNCTUATION)).split())


def _words(text: str) -> list[str]:
    return text.lower().translate(_PUNCTUATION).split() or text.split()


def _comparable(answer: str, reference: str) -> tuple[list[str], list[str]]:
    # A reference such as the option "A" normalises to nothing, and would match an empty answer.
    if not normalise(reference):
        return _words(answer), _words(reference)
    return normalise(answer).split(), normalise(reference).split()


def exact_match(answer: str, references: Iterable[str]) -> bool:
    return any(ours == theirs for ours, theirs in (_comparable(answer, r) for r in references))


def token_f1(answer: str, references: Iterable[str]) -> float:
    """The best F1 over the references."""
    best = 0.0
    for ours, theirs in (_comparable(answer, reference) for reference in references):
        shared = (Counter(ours) & Counter(theirs)).total()
        # One division, so that an F1 of exactly a half is never 0.4999….
        best = max(best, 2 * shared / (len(ours) + len(theirs)) if shared else 0.0)
    return best


def contains(answer: str, references: Iterable[str]) -> bool:
    """Whether a reference stands in the answer as whole words."""
    pairs = (_comparable(answer, reference) for reference in references)
    return any(f" {' '.join(theirs)} " in f" {' '.join(ours)} " for ours, theirs in pairs)
