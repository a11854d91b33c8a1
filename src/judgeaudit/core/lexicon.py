"""Words with their meanings, to be found however they are spelled."""

from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

Meaning = TypeVar("Meaning")


class Lexicon(Generic[Meaning]):
    """Where words such as P and p have one form and two meanings, their spelling decides."""

    def __init__(self, form: Callable[[str], str], *layers: Mapping[str, Meaning]) -> None:
        """A later layer overrides all that the earlier ones say of a form."""
        self._form = form
        self.by_form: dict[str, dict[str, Meaning]] = {}
        for layer in layers:
            own: dict[str, dict[str, Meaning]] = {}
            for word, meaning in layer.items():
                own.setdefault(form(word), {})[word] = meaning
            self.by_form |= own

    def meanings(self, typed: str) -> set[Meaning]:
        """Of the words that are nearest to it. With several, it is ambiguous."""
        alike = self.by_form.get(self._form(typed), {})
        for spelled in (str.strip, _in_any_case) if len(alike) > 1 else ():
            if found := {alike[word] for word in alike if spelled(word) == spelled(typed)}:
                return found
        return set(alike.values())

    def get(self, typed: str, default: Meaning) -> Meaning:
        found = self.meanings(typed)
        return found.pop() if len(found) == 1 else default

    def twins(self) -> str:
        """For a message: the first words that have one form and mean different things."""
        differing = (alike for alike in self.by_form.values() if len({*alike.values()}) > 1)
        return " and ".join(map(repr, next(differing, ())))


def _in_any_case(word: str) -> str:
    return word.strip().casefold()
