"""For every cell, its arithmetic and how it uses each trial. A selection's slices share a list."""

import itertools
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from judgeaudit.core.cells import ALL_RATERS, CELL_KEY, Cell
from judgeaudit.lineage.documents import Row
from judgeaudit.lineage.errors import disputed_labels, errors_of
from judgeaudit.lineage.run_record import Computation, RunRecord
from judgeaudit.lineage.summary import computation_of, summarise
from judgeaudit.metrics.definitions.accuracy import WRONG
from judgeaudit.metrics.model import Selection
from judgeaudit.report.evidence.scripts import Scripts, packed_numbers
from judgeaudit.stats.arrays import Array

_FILE_BYTES, _SUMMARY_BYTES = 300_000, 500
_IN_WORDS = {np.inf: "Infinity", -np.inf: "-Infinity"}
"""JSON has no such numbers, and the page reads these as they are."""
_SUMMARY = (
    "arithmetic",
    "n",
    "n_items",
    "excluded",
    "left_out",
    "bounds",
    "published",
    "derived_from",
)


class Lists:
    """Writes them into files of about one size."""

    def __init__(self, record: RunRecord, scripts: Scripts) -> None:
        self.record, self.scripts = record, scripts
        self.faults = np.zeros(len(record.tables.items))
        """For each item, how many lists hold it against a judge."""
        self._file, self._size, self._held = 0, 0, list[Row]()

    def add(self, computation: Computation, summaries: Row | None = None) -> tuple[int, int]:
        """Returns its file, and its place there."""
        metric, selection = computation.metric, computation.selection
        if metric.better and not (metric.compares_judges or selection.voters):
            self.faults[selection.item[computation.amounts > 0]] += 1
        listed: Row = _listed(computation) | {"summaries": summaries}
        place = self._file, len(self._held)
        self._held.append(listed)
        self._size += len(listed["trials"]) + _SUMMARY_BYTES * len(summaries or ())
        self._size += 30 * len(listed["uses"]) + 300 * len(listed["workings"])
        if self._size > _FILE_BYTES:
            self.flush()
        return place

    def flush(self) -> None:
        self.scripts.write(f"lists-{self._file}", self._held)
        self._file, self._size, self._held = self._file + 1, 0, []

    def add_cells(self) -> list[list[Any]]:
        """Returns a row for each cell, with where its list is."""
        record, rows = self.record, []
        shown = itemgetter("cell", *CELL_KEY, "value", "low", "high")
        places = {item: place for place, item in enumerate(record.tables.items["item"])}

        def selection_of(cell: Cell) -> tuple[object, ...]:
            criterion, piece = record.slices[cell["slice"]]
            return (
                cell["judge"],
                cell["metric"],
                cell["subject"],
                cell["probe"],
                criterion,
                piece.is_holdout,
            )

        for _, group in itertools.groupby(record.results.cells.values(), selection_of):
            cells, summaries = list(group), {}
            for cell in cells:
                found: Any = summarise(record, cell)
                movers = [(places[m["item"]], m["moves_it_by"]) for m in found["movers"]]
                summaries[cell["cell"]] = {key: found[key] for key in _SUMMARY} | {"movers": movers}
            place = self.add(computation_of(record, cells[0])[0], summaries)
            rows += [[*(_IN_WORDS.get(x, x) for x in shown(cell)), place] for cell in cells]
        return rows

    def add_errors(self) -> list[Row]:
        """For each criterion that has labels: those that are disputed, and each judge's errors."""
        found = []
        for evidence in self.record.evidences():
            about = {"criterion": evidence.criterion, "holdout": evidence.of_holdout}
            for judge in ["", *evidence.config.judges] if len(evidence.votes) else ():
                listed = errors_of(evidence, judge) if judge else disputed_labels(evidence)
                found.append({"judge": judge, **about, "list": self.add(listed)})
        return found


def _listed(computation: Computation) -> Row:
    metric, selection = computation.metric, computation.selection
    uses, use = _uses(selection, computation.amounts)
    judges = [selection.judge, *selection.voters, *(judge for judge, _ in selection.related)]
    return {
        "counted": metric.counted.name if metric.counted else "",
        "by_item": bool(metric.counted and not metric.counted.of_verdicts),
        "graded": selection.task.is_numeric,
        "versus": selection.versus,
        "judges": list(dict.fromkeys(judges)),
        "uses": uses,
        "trials": packed_numbers(selection.evidence.spread(selection.trial, use + 1, 0)[:-1]),
        "workings": metric.workings(selection) if metric.workings else {},
    }


def _uses(selection: Selection, amounts: Array) -> tuple[list[Any], Array]:
    """The distinct ways in which trials are used, and which of them each trial is.

    A way is: why it is left out; the verdict; what that is compared with; whether the verdict is
    assumed; and how much it counts.
    """
    evidence, nothing = selection.evidence, np.full(len(selection.trial), np.nan)
    reason = np.zeros(len(selection.trial))
    for number, mask in reversed(list(enumerate(selection.left_out.values(), 1))):
        reason[(mask if mask.ndim == 1 else mask.any(axis=1)) & ~selection.trial_used] = number
    given = (
        nothing if selection.voters else evidence.verdicts(selection.judge).value[selection.trial]
    )
    has_verdicts = not selection.voters and selection.judge != ALL_RATERS
    verdict = selection.verdict if has_verdicts else nothing
    against = selection.other if selection.versus else nothing
    columns = [reason, verdict, against, np.isnan(given) & ~np.isnan(verdict), amounts]
    use = np.zeros(len(reason), int)
    for column in (column for column in columns if column is not nothing and column.any()):
        codes, distinct = pd.factorize(column)
        use = pd.factorize(use * (len(distinct) + 1) + codes)[0]
    example = np.zeros(use.max(initial=-1) + 1, int)
    example[use] = np.arange(len(use))
    reasons = ["", *selection.left_out]

    def word(value: float) -> str:
        return "no verdict" if value == WRONG else selection.task.word(value)

    ways = zip(*(column[example].tolist() for column in columns), strict=True)
    return [(reasons[int(r)], word(v), word(a), assumed, n) for r, v, a, assumed, n in ways], use
