"""Which of a study's cells a paper's table means, and why some are not there."""

from collections.abc import Collection, Iterable, Iterator

import pandas as pd

from judgeaudit.core.cells import CELL_KEY, either_way, id_of
from judgeaudit.core.errors import count, suggest
from judgeaudit.core.lexicon import Lexicon
from judgeaudit.tables.user_table import column_name

Key = dict[str, str]
_CAUSES_SHOWN = 5


class CellFinder:
    def __init__(self, metrics: pd.DataFrame, unordered: Collection[str], keys: list[Key]) -> None:
        """The `unordered` metrics are of two judges, in either order. `keys` are the table's."""
        self.values = dict(zip(metrics["cell"], metrics["value"], strict=True))
        self._metrics, self._unordered, self._in_table = metrics, unordered, set(map(id_of, keys))
        self._names = {part: metrics[part].unique().tolist() for part in CELL_KEY}
        self._spellings = {
            part: Lexicon(column_name, {name: name for name in names})
            for part, names in self._names.items()
        }

    def find(self, key: Key) -> Key | None:
        for typed in either_way(key, self._respelled(key)["metric"] in self._unordered):
            ours = self._respelled(typed)
            # A table that has the same cell for Base and for base means two judges.
            is_renamed = any(ours[part] != typed[part] for part in ("judge", "subject"))
            if id_of(ours) in self.values and not (is_renamed and id_of(ours) in self._in_table):
                return ours
        return None

    def why_not_found(self, rows: Iterable[tuple[str, Key]]) -> Iterator[str]:
        """A note on each cause, at the first of these places that has it."""
        by_cause: dict[tuple[str, str], list[tuple[str, Key]]] = {}
        for place, key in rows:
            ours = self._respelled(key)
            unknown = ((p, key[p]) for p in CELL_KEY if key[p] and ours[p] not in self._names[p])
            by_cause.setdefault(next(unknown, ("cell", id_of(key))), []).append((place, ours))
        causes = list(by_cause.items())
        for (part, name), alike in causes[:_CAUSES_SHOWN]:
            place, ours = alike[0]
            yield (
                f"{place}: the results have no {part} {name!r}, so "
                f"{count(len(alike), 'published value')} cannot be compared. "
                + self._hint(part, name, ours)
            )
        if rest := sum(len(alike) for _, alike in causes[_CAUSES_SHOWN:]):
            yield f"The same goes for {rest:,} more, which comparison.csv marks as not_run."

    def _respelled(self, key: Key) -> Key:
        return {part: self._spellings[part].get(key[part], key[part]) for part in CELL_KEY}

    def _hint(self, part: str, name: str, ours: Key) -> str:
        if part != "cell":
            on_request = " Some are computed only if the study lists them under metrics."
            return suggest(name, filter(None, self._names[part])) + on_request * (part == "metric")
        cells = self._metrics
        for same in ("metric", "judge", "slice"):
            cells = narrowed if len(narrowed := cells[cells[same] == ours[same]]) else cells
        return suggest(name, cells["cell"])
