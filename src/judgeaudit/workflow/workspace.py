"""Where one study's tables, stamps and results are."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

KEPT_TABLES = ("items", "answers", "labels", "trials", "verdicts")
"""What results keep, so that any of their cells can be computed again."""


@dataclass
class Workspace:
    name: str
    root: Path = Path()
    shared_cache: Path | None = None
    """Another folder's cache, for a rebuild in a scratch folder."""
    offline: bool = False
    survey: Any = None
    """Where it is set, missing calls are counted in it, and neither made nor an error."""
    shard: tuple[int, int] | None = None
    """This job's number, from 0, and how many there are."""
    kept_tables: Path | None = None
    """A results folder's own copies of tables, to read in place of those under work/."""
    written: dict[str, str] = field(default_factory=dict)
    """The hash of each table that the running stage has written."""
    notes: list[str] = field(default_factory=list)
    """What the running stage wants the reader of the report to know."""

    @property
    def folder(self) -> Path:
        return self.root / "work" / self.name

    @property
    def results(self) -> Path:
        return self.root / "results" / self.name

    @property
    def draft(self) -> Path:
        """The results, before they are complete."""
        return self.folder / "report"

    @property
    def cache(self) -> Path:
        return self.shared_cache or self.root / "cache"

    @property
    def ledger(self) -> Path:
        """What this run has spent so far."""
        return self.folder / "spent"

    @property
    def runs(self) -> tuple[Path, Path]:
        """What `diff` needs of the previous run and of the last one."""
        return self.folder / "runs" / "previous", self.folder / "runs" / "last"

    def table(self, name: str) -> Path:
        kept = self.kept_tables if name in KEPT_TABLES else None
        return (kept or self.folder) / f"{name}.parquet"

    def stamp(self, stage: str) -> Path:
        return self.folder / "stamps" / f"{stage}.json"

    def read_stamp(self, stage: str) -> dict[str, Any]:
        """What a stage last ran with, and what it wrote; empty if it has not finished."""
        try:
            return json.loads(self.stamp(stage).read_text(encoding="utf-8"))
        except (FileNotFoundError, json.JSONDecodeError):
            return {}
