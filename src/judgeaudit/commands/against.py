"""Whether a gated number is clearly worse than in an earlier run."""

import math
from operator import itemgetter

from judgeaudit.core.cells import CELL_KEY, Cell, either_way, id_of
from judgeaudit.core.errors import InputError
from judgeaudit.lineage.documents import less_unpaired
from judgeaudit.lineage.pairing import Pairing
from judgeaudit.lineage.run_record import RunRecord
from judgeaudit.report import gate
from judgeaudit.report.gate import FAIL, INCONCLUSIVE, PASS, Decision
from judgeaudit.report.table import Entry, ReportTable, cell_name, entry, number
from judgeaudit.results.folder import Results
from judgeaudit.study.gate import Bound

_CAPTION = (
    "A cell fails when the 95% interval of its paired change is wholly on the worse side. The "
    "change leaves out what only one of the runs has judged or labelled."
)
_Finding = tuple[str, str, str]
"""The change in words, the items that it is measured on, and the outcome."""


def against(title: str, old: RunRecord, new: RunRecord, bounds: list[Bound]) -> Decision:
    gated = [(b, new.results.cells[name]) for b in bounds for name in gate.covered(new.results, b)]
    pairing, earlier = Pairing(old, new), [_counterpart(old.results, cell) for _, cell in gated]
    if not any(earlier):
        raise InputError("--against: those results have no gated cell under the same judge's name.")
    rows = []
    for (bound, cell), before in zip(gated, earlier, strict=True):
        found = _paired(pairing, bound, before, cell) if before else _unmatched(old, new, cell)
        about = Entry(cell_name(new.results, cell)), entry(before), entry(cell)
        rows.append([*about, *map(Entry, found)])
    outcome = gate.worst(row[-1].text for row in rows)
    header = ["Cell", "Then", "Now", "Change", "Shared items", "Outcome"]
    caption = " ".join([_CAPTION, *pairing.warnings])
    return Decision(outcome, ReportTable(f"{title}: {outcome}", caption, header, rows))


def _counterpart(results: Results, cell: Cell) -> Cell | None:
    """Of another run's cell, where the judges may have been listed in another order."""
    names = either_way(cell, results.about(cell["metric"]).compares_judges)
    return next(filter(None, (results.cells.get(id_of(name)) for name in names)), None)


def _paired(pairing: Pairing, bound: Bound, before: Cell, cell: Cell) -> _Finding:
    if not (paired := pairing.on_shared_items(before, cell)):
        return "the earlier tables do not give that value", "0", INCONCLUSIVE
    gap, low, high, shared = itemgetter("shared_difference", "low", "high", "shared_items")(paired)
    items = f"{shared:,}" + f" of {cell['n_items']:,}" * (0 < shared < cell["n_items"])
    items += less_unpaired(paired)
    if math.isnan(low):
        if shared and before["value"] == cell["value"]:
            return "none", items, PASS
        return "too few to pair", items, INCONCLUSIVE
    # Between two bounds, worse is farther from the middle.
    middle = ((bound.min or 0) + (bound.max or 0)) / 2
    further = abs(paired["shared_old"] + gap - middle) > abs(paired["shared_old"] - middle)
    fell, rose = high < 0 and bound.min is not None, low > 0 and bound.max is not None
    is_worse = (fell or rose) and (further or None in (bound.min, bound.max))
    return f"{number(gap)} [{number(low)}, {number(high)}]", items, FAIL if is_worse else PASS


def _unmatched(old: RunRecord, new: RunRecord, cell: Cell) -> _Finding:
    """An added judge cannot be worse than it was, but one that has only a new name can."""
    for gone in old.results.cells.values():
        if gone["metric"] == cell["metric"] and not _counterpart(new.results, gone):
            for named in either_way(cell, new.results.about(cell["metric"]).compares_judges):
                renamed = [key for key in CELL_KEY if gone.get(key) != named[key]]
                if len(renamed) == 1:
                    return f"new, and {gone.get(renamed[0])} is gone", "0", INCONCLUSIVE
    return "new", "0", PASS
