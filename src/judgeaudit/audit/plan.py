"""What the next run would do, and what it would cost."""

from dataclasses import asdict
from typing import Any

from judgeaudit.audit.changes import (
    as_manifest,
    cells_that_can_move,
    changes_between,
    worth_telling,
)
from judgeaudit.audit.forecast import survey_calls
from judgeaudit.calls.replay import Survey, Usage
from judgeaudit.report.results import Results
from judgeaudit.study.load import Study
from judgeaudit.workflow.stages import dependencies, stale_stages
from judgeaudit.workflow.workspace import Workspace

_FIGURES = ("calls_new", "calls_cached", "input_tokens", "output_tokens", "cost")


def plan(study: Study, work: Workspace) -> dict[str, Any]:
    last = Results(work.runs[1]) if work.runs[1].exists() else None
    changes = changes_between(last.manifest, as_manifest(study)) if last else []
    cells = list(last.cells.values()) if last else []
    return {
        "study": study.name,
        "first_run": last is None,
        "changes": [asdict(change) | {"text": str(change)} for change in worth_telling(changes)],
        "stages": stale_stages(dependencies(study), work),
        "cells": cells_that_can_move(changes, study.config, cells),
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
    found["by_probe"] = {}
    for probe in study.config.probes:
        parts = [
            u
            for (name, _), u in survey.by_probe.items()
            if name in (probe.name, *probe.trial_names)
        ]
        row = {key: sum(getattr(part, key) or 0 for part in parts) for key in _FIGURES}
        unpriced = any(part.cost is None for part in parts) and not row["cost"]
        found["by_probe"][probe.name] = row | ({"cost": None} if unpriced else {})
    return found
