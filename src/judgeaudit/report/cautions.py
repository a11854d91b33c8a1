"""When a good consistency score does not mean a good judge."""

from judgeaudit.results.folder import View
from judgeaudit.study.judges import LexicalJudge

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
    if isinstance(keys, LexicalJudge) or view.config.task_of(judge) != view.config.task:
        reasons.append("consistent by construction")
    return ", ".join(reasons)


def caution(view: View, judge: str) -> str:
    first, tie = view.value(judge, "first_rate"), view.value(judge, "tie_rate")
    sides = {"first": first, "second": 1 - first - tie}
    one_sided = [f"picks the {side} answer" for side, share in sides.items() if share >= ONE_SIDED]
    return ", ".join(filter(None, [flattered(view, judge), *one_sided]))
