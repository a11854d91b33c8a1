"""The records of `check --fresh`. They hold clock times and new calls, so they are in no result."""

import contextlib
import datetime
import glob
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from judgeaudit.lineage.documents import Row
from judgeaudit.lineage.run_record import RunRecord

_FOLDER = "fresh"


@dataclass
class Drift:
    judge: str
    time: str
    signs: dict[str, float]
    """Each sign of a change that chance cannot account for, with its p-value."""
    stored_versions: list[str]
    fresh_versions: list[str]
    differing: list[Row]
    """The trials whose fresh verdict is not the stored one, with both replies and their calls."""
    asked: list[list[str]]
    """The stored calls of each trial that was asked anew."""

    @property
    def remarks(self) -> str:
        said = [f"{sign.capitalize()} (p = {p:.2g})." for sign, p in self.signs.items()]
        if set(self.fresh_versions) - set(self.stored_versions):
            then, now = ", ".join(self.stored_versions) or "unknown", ", ".join(self.fresh_versions)
            said.append(f"Its served version has changed, from {then} to {now}.")
        return " ".join(said)


def keep_record(found: list[Drift], cache: Path, study: str) -> Path:
    now = datetime.datetime.now(datetime.UTC)
    path = cache / _FOLDER / f"{study}-{now:%Y%m%d-%H%M%S-%f}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(list(map(asdict, found)), indent=1), encoding="utf-8")
    return path


def latest_check(record: RunRecord, cache: Path, judge: str, item: str | None) -> Row | None:
    """Of the replies that the judge has now: one from before an edit to its prompt says nothing."""
    name = glob.escape(record.results.manifest["study"])
    paths = sorted((cache / _FOLDER).glob(f"{name}-*.json"), key=lambda path: path.name[-27:])
    if not paths or judge not in record.config.called_judges:
        return None
    current = set(record.replies(judge)["calls"])
    for path in reversed(paths):
        with contextlib.suppress(OSError, ValueError, TypeError):  # A killed check leaves half.
            for found in (Drift(**given) for given in json.loads(path.read_bytes())):
                if found.judge == judge and current.issuperset(map(json.dumps, found.asked)):
                    return asdict(found) | {
                        "asked": len(found.asked),
                        "differ": len(found.differing),
                        "differing": [r for r in found.differing if item in (None, r["item"])],
                        "remarks": found.remarks,
                        "record": str(path),
                    }
    return None
