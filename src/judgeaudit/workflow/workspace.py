"""Where one study's tables, stamps and results are."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from judgeaudit.fingerprints.steps import RULES, Step
from judgeaudit.results.contents import FILES, FOLDERS
from judgeaudit.tables.escape import slug


class Stamp(TypedDict):
    """What a step leaves once it has finished."""

    fingerprint: str
    """Of all that it depends on, and of the stamps of the steps that it reads from."""
    tables: dict[str, str]
    notes: list[str]


def stem(name: str, judge: str) -> str:
    """A rule's pattern has the wildcard in place of a judge."""
    return f"{name}/{judge if judge == '{judge}' else slug(judge)}" if judge else name


@dataclass(frozen=True)
class Workspace:
    name: str
    root: Path = Path()
    shared_cache: Path | None = None
    """Another folder's cache, for a rebuild in a scratch folder."""

    @property
    def folder(self) -> Path:
        return self.root / "work" / self.name

    @property
    def results(self) -> Path:
        return self.root / "results" / self.name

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

    def table(self, name: str, judge: str = "") -> Path:
        return self.folder / f"{stem(name, judge)}.parquet"

    def draft(self, name: str) -> Path:
        """The results as far as the leaderboard, or as far as the report."""
        return self.folder / name

    def paths(self, name: str, judge: str = "") -> list[Path]:
        """Of anything that a rule writes. Downloads are in the cache, which no rule may delete."""
        if name == "results":
            return [self.results / entry for entry in (*FILES, *FOLDERS)]
        others = {"downloads": [], "leaderboard": [self.draft(name)], "report": [self.draft(name)]}
        return others.get(name, [self.table(name, judge)])

    def outputs(self, step: Step) -> list[Path]:
        written = (self.paths(name, step.judge) for name in RULES[step.rule].writes.split())
        return [self.stamp(step), *(path for paths in written for path in paths)]

    def stamp(self, step: Step) -> Path:
        return self.folder / "stamps" / f"{stem(*step)}.json"

    def read_stamp(self, step: Step) -> Stamp | None:
        try:
            return json.loads(self.stamp(step).read_text(encoding="utf-8"))
        except (FileNotFoundError, json.JSONDecodeError):
            return None
