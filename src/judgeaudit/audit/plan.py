"""What the next run would do, and what it would cost."""

from typing import Any

from judgeaudit.audit.forecast import survey_calls
from judgeaudit.calls.replay import Survey, Usage
from judgeaudit.study.load import Study
from judgeaudit.workflow.stages import dependencies, stale_stages
from judgeaudit.workflow.workspace import Workspace

_FIGURES = ("calls_new", "calls_cached", "input_tokens", "output_tokens", "cost")


def plan(study: Study, work: Workspace) -> dict[str, Any]:
    return {
        "study": study.name,
        "stages": stale_stages(dependencies(study), work),
        **_calls(study, survey_calls(study, work)),
    }


def _calls(study: Study, survey: Survey) -> dict[str, Any]:
    usage = {f"judges.{name}": Usage(None) for name in study.config.judges} | survey.usage
    each = {name: {key: getattr(used, key) for key in _FIGURES} for name, used in usage.items()}
    found: dict[str, Any] = {key: sum(row[key] or 0 for row in each.values()) for key in _FIGURES}
    for row in (found, *each.values()):
        row["tokens"] = row["input_tokens"] + row["output_tokens"]
    found["unpriced"] = [name for name, row in each.items() if row["cost"] is None]
    # With no price at all, a cost of 0 would read as free.
    if found["unpriced"] and not found["cost"]:
        found["cost"] = None
    writing = any(row["calls_new"] for name, row in each.items() if not name.startswith("judges."))
    found["upper_bound"] = survey.upper_bound or writing
    for name, row in each.items():
        section, _, key = name.partition(".")
        found.setdefault(section, {})[key] = row
    return found
