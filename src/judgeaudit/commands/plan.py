"""What the next run would do, and what it would cost."""

import contextlib
import datetime
from typing import Any

from judgeaudit.calls.prices import list_name
from judgeaudit.calls.replay import CallTally, Usage
from judgeaudit.calls.retired import retirements
from judgeaudit.core.errors import InputError
from judgeaudit.lineage.changes import (
    cells_that_can_move,
    changes_between,
    provenance,
    worth_telling,
)
from judgeaudit.results.folder import Results, warnings_among
from judgeaudit.study.deciding import spoiled_holdout
from judgeaudit.study.load import Study
from judgeaudit.workflow.graph import Graph
from judgeaudit.workflow.jobs import count_calls
from judgeaudit.workflow.workspace import Workspace

_FIGURES = ("calls_new", "calls_cached", "input_tokens", "output_tokens", "cost")
Plan = dict[str, Any]
"""What `plan --json` prints. It has a key for each section of the study that names a model."""


def plan(study: Study, work: Workspace) -> Plan:
    graph, last, changes, warnings = Graph(study, work), None, [], []
    now = provenance(graph.steps)
    with contextlib.suppress(InputError):  # There has been none, or its record is damaged.
        changes = changes_between((found := Results(work.runs[1])).manifest, now)
        last = found
        warnings = spoiled_holdout(last.config, study.config)
    notes: list[str] = []
    tally = count_calls(study, work, check=True, notes=notes)
    return {
        "study": study.name,
        "first_run": last is None,
        "changes": [change.as_json() for change in worth_telling(changes)],
        "stages": list(dict.fromkeys(step.stage for step in graph.stale)),
        "steps": [step._asdict() for step in graph.stale],
        "cells": cells_that_can_move(changes, study.config, last) if last else [],
        **_calls(study, tally, [*warnings_among(notes), *warnings]),
    }


def _summed(parts: list[Usage]) -> Plan:
    row = {key: sum(getattr(part, key) or 0 for part in parts) for key in _FIGURES}
    unpriced = any(part.cost is None for part in parts) and not row["cost"]
    return row | ({"cost": None} if unpriced else {})


def _calls(study: Study, tally: CallTally, warnings: list[str]) -> Plan:
    usage = {f"judges.{name}": list[Usage]() for name in study.config.judges} | tally.by_account
    each = {name: _summed(parts) for name, parts in usage.items()}
    each |= {name: row | {"cost": 0.0} for name, row in each.items() if row["cost"] == 0}
    found: Plan = {key: sum(row[key] or 0 for row in each.values()) for key in _FIGURES}
    for row in (found, *each.values()):
        row["tokens"] = row["input_tokens"] + row["output_tokens"]
    found["unpriced"] = [n for n, parts in usage.items() if any(p.cost is None for p in parts)]
    # With no price at all, a cost of 0 would read as free.
    if found["unpriced"] and not found["cost"]:
        found["cost"] = None
    writing = any(row["calls_new"] for name, row in each.items() if not name.startswith("judges."))
    found["upper_bound"] = tally.upper_bound or writing
    for name, row in each.items():
        section, _, key = name.partition(".")
        found.setdefault(section, {})[key] = row
    due = {u.endpoint.name: u.endpoint for u in tally.usage.values() if u.calls_new}
    listed = [
        name for name, endpoint in due.items() if endpoint.tariff and endpoint.tariff.is_listed
    ]
    found["list_priced"], found["price_list"] = listed, list_name() if listed else None
    found["in_batches"] = [name for name, endpoint in due.items() if endpoint.in_batches]
    models = {usage.endpoint.name: usage.endpoint.spec for usage in tally.usage.values()}
    found["warnings"] = [*study.warnings, *warnings, *retirements(models, datetime.date.today())]
    found["by_probe"] = {}
    for probe in study.config.probes:
        names = (probe.name, *probe.trial_names)
        parts = [usage for (name, _), usage in tally.by_probe.items() if name in names]
        found["by_probe"][probe.name] = _summed(parts)
    return found
