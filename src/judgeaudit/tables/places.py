"""Whether a path that takes a list's entry by its place gets the same score in every row."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from judgeaudit.study.expressions import field, literal
from judgeaudit.tables import vocabulary as v


@lru_cache(maxsize=256)
def _naming_key(keys: tuple[str, ...]) -> str | None:
    """None unless these are the keys of a score."""
    if not any(v.mentions(key, v.OF_VALUES) for key in keys):
        return None
    return next((key for key in keys if v.is_called(key, (*v.ENTRY_NAMES, *v.JUDGE_NAMES))), None)


class Places:
    def __init__(self) -> None:
        self._taken: dict[tuple[int, str], set[str]] = defaultdict(set)
        self._passed_over: dict[tuple[int, str], set[str]] = defaultdict(set)

    def note(self, step: int, taken: dict[str, Any], entries: list[Any]) -> None:
        """`step` tells apart the places that one path names."""
        if key := _naming_key(tuple(taken)):
            names = {str(entry.get(key)) for entry in entries if isinstance(entry, dict)}
            self._taken[step, key].add(str(taken[key]))
            self._passed_over[step, key] |= names - {str(taken[key])}

    def doubts(self) -> Iterator[tuple[str, str]]:
        """Each with the key that names the entries."""
        for (step, key), taken in self._taken.items():
            if moved := taken & self._passed_over[step, key]:
                one = min(moved)
                other = min(taken - {one})
                doubt = (
                    f"takes an entry by its place, and so gets {one!r} in some rows and {other!r} "
                    f"in others. Go by its name, as in [?{field(key)} == {literal(one)}] | [0]."
                )
                yield key, doubt
