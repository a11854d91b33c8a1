"""When a good score does not mean a good judge."""

import math
from collections.abc import Iterator

from judgeaudit.core.cells import Cell
from judgeaudit.core.errors import listed
from judgeaudit.report.table import percent
from judgeaudit.results.folder import Results, View
from judgeaudit.study.judges import LexicalJudge
from judgeaudit.study.probes import ALL_PROBES

MOSTLY_TIES = 0.5
LOW_COVERAGE = 0.9
ONE_SIDED = 0.9


def flattered(view: View, judge: str) -> str:
    """Why a judge's IPI and TOV may be low without its deciding well; empty if they are not."""
    keys = view.config.judges[judge]
    reasons = []
    if view.value(judge, "tie_rate") >= MOSTLY_TIES:
        reasons.append("mostly ties")
    if view.value(judge, "coverage") < LOW_COVERAGE:
        reasons.append("many missing verdicts")
    scores_each = isinstance(keys, LexicalJudge) or view.config.is_pointwise(judge)
    scores_each |= bool(getattr(keys, "score_columns", ()))
    if scores_each and view.config.task.compares_pairs:
        reasons.append("consistent by construction")
    return ", ".join(reasons)


def _has_no_correlation(view: View, judge: str) -> bool:
    row, varies = view.measured(judge, "pearson"), view.value(judge, "majority_accuracy") < 1
    varies |= any(not math.isnan(view.value(other, "pearson")) for other in view.judges)
    return bool(row and row["n"] > 1 and math.isnan(view.value(judge, "pearson")) and varies)


def is_constant(view: View, judge: str) -> bool:
    """Whether it gives one verdict to everything, where the labels do not."""
    if view.value(judge, "majority_accuracy") == 1:
        return False
    if view.graded:
        return _has_no_correlation(view, judge)
    if any(view.value(judge, "class_rate", name) == 1 for name in view.config.classes or ()):
        return True
    first, tie = view.value(judge, "first_rate"), view.value(judge, "tie_rate")
    return 1 in (first, tie) or first + tie == 0 or view.value(judge, "pass_rate") in (0, 1)


def silenced(view: View, judge: str) -> list[Cell]:
    """Its coverage under the probes that cost it verdicts. A flip rate leaves those trials out."""
    plain = view.cell(judge, "coverage")
    rows = view.rows("coverage", judge=judge)
    return [row for row in rows if plain and row["high"] < min(plain["low"], LOW_COVERAGE)]


def pools(results: Results, probe: str, other: str) -> bool:
    """Whether a cell under `probe` counts the trials under `other`, as pressure does its levels."""
    name = results.turns.get(probe, probe)
    levels = (level for p in results.config.probes if p.name == name for level in p.trial_names)
    return name == ALL_PROBES or other in (name, *levels)


def incomplete(view: View, judge: str) -> str:
    """Why its agreement with the labels may be on the easier trials alone; empty if it is not."""
    if judge in view.judges and judge not in view.full_judges:
        return "only on the trials that it keeps"
    share = view.value(judge, "coverage")
    if view.config.unparsed == "exclude" and share < LOW_COVERAGE:
        return f"only on the {percent(share)} of trials with a verdict"
    return ""


def unclear_leads(results: Results, cells: list[Cell], subject: str) -> Iterator[str]:
    """A sentence on the judges that the first is level with, and one on those it leads in doubt."""
    best, *rest = cells
    rivals = [cell for cell in rest if not results.differ(best, cell)]
    reasons = {False: "", True: ", since its lead may come only from which trials count for each"}
    for in_doubt, reason in reasons.items():
        if names := [c["judge"] for c in rivals if results.is_doubtful(best, c) == in_doubt]:
            yield f"{subject} cannot be told apart from {listed(names)}{reason}."


def caution(view: View, judge: str) -> str:
    if judge not in view.full_judges:
        return incomplete(view, judge)
    first, tie = view.value(judge, "first_rate"), view.value(judge, "tie_rate")
    sides = {"first": first, "second": 1 - first - tie}
    one_sided = [f"picks the {side} answer" for side, share in sides.items() if share >= ONE_SIDED]
    constant = ["always gives one verdict"] * is_constant(view, judge)
    return ", ".join(filter(None, [flattered(view, judge), *(one_sided or constant)]))
