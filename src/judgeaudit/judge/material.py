"""The texts behind trials."""

import json
from dataclasses import dataclass
from typing import Any

from judgeaudit.tables import read_table, records
from judgeaudit.workflow.workspace import Workspace


@dataclass(frozen=True)
class Material:
    items: dict[str, dict[str, Any]]
    answers: dict[tuple[str, str], dict[str, Any]]
    """By item and system."""

    def has_answers(self, trial: dict[str, Any]) -> bool:
        systems = filter(None, (trial["first"], trial["second"]))
        return all((trial["item"], system) in self.answers for system in systems)

    def answer(self, item: str, system: str) -> str:
        return str(self.answers[item, system]["answer"])


def load_material(work: Workspace, answers: str | None = "answers", **wanted: Any) -> Material:
    items = records(read_table(work, "items", **wanted))
    for item in items:
        for column in ("chat", "context", "reference", "fields"):
            item[column] = json.loads(item[column] or "[]")
    rows = records(read_table(work, answers, **wanted)) if answers else []
    for row in rows:
        row["fields"] = json.loads(row["fields"] or "{}")
    return Material({i["item"]: i for i in items}, {(r["item"], r["system"]): r for r in rows})
