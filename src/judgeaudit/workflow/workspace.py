"""Where one study's tables, stamps and results are."""

import contextlib
import json
import os
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NotRequired, Self, TypedDict

from judgeaudit.core.errors import InputError
from judgeaudit.core.files import visible
from judgeaudit.core.hashing import hash_file
from judgeaudit.fingerprints.steps import RULES, Step
from judgeaudit.results.contents import CASCADES, FILES, FOLDERS, SUITE_INDEX
from judgeaudit.study.load import BUNDLED_PREFIX, Study, bundled_studies
from judgeaudit.tables.escape import slug
from judgeaudit.workflow.inventory import read_inventory

OWNER = ".study"
"""In a results folder: the path of the study file that it belongs to."""
PUBLISHED = {*FILES, *FOLDERS, CASCADES, SUITE_INDEX}
"""Where a run writes there."""
_TAIL = 8192


class Stamp(TypedDict):
    """What a step leaves once it has finished."""

    fingerprint: str
    """Of all that it depends on, and of the stamps of the steps that it reads from."""
    tables: dict[str, str]
    notes: list[str]
    files: dict[str, str]
    """The marks of the files that it wrote."""
    parser: NotRequired[str]
    """Its hash, where it told which verdict each of a judge's probabilities is of."""


def stem(name: str, judge: str) -> str:
    """A rule's pattern has the wildcard in place of a judge."""
    return f"{name}/{judge if judge == '{judge}' else slug(judge)}" if judge else name


def check_writable(path: Path, remedy: str = "Change that, or run in another directory.") -> None:
    """Of a path that need not exist yet."""
    nearest = next(filter(os.path.lexists, (path, *path.parents)))
    if nearest != path and not nearest.is_dir():
        raise InputError(f"Cannot write {path}, since {nearest} is not a folder. {remedy}")
    if nearest.exists() and not os.access(nearest, os.W_OK):
        raise InputError(f"Cannot write {path}, since {nearest.absolute()} is read-only. {remedy}")


@dataclass(frozen=True)
class Workspace:
    name: str
    root: Path = Path()
    shared_cache: Path | None = None
    """Another folder's cache, for a rebuild in a scratch folder."""

    @classmethod
    def of(cls, study: Study) -> Self:
        """In the current directory, unless another study of that name has its results there."""
        work = cls(study.name)
        with contextlib.suppress(OSError, ValueError):
            owner = work._owner.read_text(encoding="utf-8")
            if owner and not work._locate(owner).samefile(study.path):
                raise InputError(
                    f"{work.results} holds the results of {owner}, and not those of "
                    f"{work._as_owner(study)}. Rename one of the studies, or remove that folder."
                )
        return work

    def claim(self, study: Study) -> None:
        self._owner.write_text(self._as_owner(study), encoding="utf-8")

    @property
    def _owner(self) -> Path:
        return self.results / OWNER

    def _as_owner(self, study: Study) -> str:
        return (
            BUNDLED_PREFIX + study.name
            if study.is_bundled
            else os.path.relpath(study.path, self.root)
        )

    def _locate(self, owner: str) -> Path:
        bundled = {BUNDLED_PREFIX + name: path for name, path in bundled_studies().items()}
        return bundled.get(owner, self.root / owner)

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
    def drawings(self) -> Path:
        return self.folder / "drawings"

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

    def replaced(self, steps: Iterable[Step]) -> set[Path]:
        """All that a run of these steps may delete or write over."""
        written = {path for step in steps for path in self.outputs(step)}
        published = {self.results / name for name in PUBLISHED}
        return written | published | {self.ledger, self.drawings, *self.runs}

    def stamp(self, step: Step) -> Path:
        return self.folder / "stamps" / f"{stem(*step)}.json"

    def read_stamp(self, step: Step) -> Stamp | None:
        try:
            stamp = json.loads(self.stamp(step).read_text(encoding="utf-8"))
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return None
        is_whole = isinstance(stamp, dict) and stamp.keys() >= Stamp.__required_keys__
        return stamp if is_whole else None

    def marks(self, step: Step) -> dict[str, str]:
        """What will tell whether a step's files are still whole. The notebook is for editing."""
        paths = (p for path in self.outputs(step)[1:] for p in (path, *visible(path, "**/*")))
        files: Iterable[Path] = (p for p in paths if p.is_file() and p.suffix != ".ipynb")
        if step.stage == "publish":  # The user's own files lie among them.
            files = filter(read_inventory(self.results, PUBLISHED).__contains__, files)
        return {str(path.relative_to(self.root)): _mark(path) for path in files}

    def is_intact(self, stamp: Stamp) -> bool:
        paths = {self.root / name: mark for name, mark in stamp["files"].items()}
        return all(path.is_file() and _mark(path) == mark for path, mark in paths.items())


def _mark(path: Path) -> str:
    """Evidence and copies of tables are large, so they go by their size and by their last bytes.

    Those hold the hash of the table, or the edition of the report.
    """
    copied = path.parent.name == "tables" or path.parent.parent.name == "tables"
    if path.suffix != ".js" and not (path.suffix == ".parquet" and copied):
        return hash_file(path)
    with path.open("rb") as stream:
        stream.seek(max(0, (size := path.stat().st_size) - _TAIL))
        return f"{size} {zlib.crc32(stream.read())}"
