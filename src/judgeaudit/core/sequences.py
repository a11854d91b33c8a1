"""What texts, or lists of messages or tokens, have in common."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any


def shared_length(sequences: Iterable[Sequence[Any]]) -> int:
    """How many leading elements all the sequences have in common."""
    columns = zip(*sequences, strict=False)
    return sum(1 for _ in itertools.takewhile(lambda column: len(set(column)) == 1, columns))
