"""What differs between two runs' keys, inputs and code, and which cells that can move."""

from dataclasses import dataclass
from typing import Any

from judgeaudit.hashing import canonical_json
from judgeaudit.report.results import Row
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.judges import PanelJudge
from judgeaudit.study.load import Study
from judgeaudit.tasks import ALL_JUDGES
from judgeaudit.workflow.stages import dependencies

_ACROSS_JUDGES = ("self_preference", "narrow_flip", "clear_flip")
_WITHOUT_LABELS = ("coverage", "first_rate", "tie_rate", "pass_rate", "ipi", "tov", "positional_")
_AFTER_METRICS = ("compare", "report", "publish")


@dataclass(frozen=True)
class Change:
    kind: str
    """key, input or code."""
    name: str
    stage: str
    """The first that it reruns."""
    old: Any = None
    new: Any = None

    def __str__(self) -> str:
        if self.kind == "code":
            return f"the code of the {self.stage} stage changed"
        if self.kind == "input":
            fate = (
                "changed"
                if self.old and self.new
                else "is new"
                if self.new
                else "is no longer read"
            )
            return f"the input {self.name} {fate}"
        old, new = (
            canonical_json(v)[:120] if v is not None else "unset" for v in (self.old, self.new)
        )
        if self.name.endswith(".kind") and None in (self.old, self.new):
            return f"{self.name.removesuffix('.kind')} was {'removed' if self.old else 'added'}"
        return f"{self.name}: {old} → {new}"


def as_manifest(study: Study) -> dict[str, Any]:
    """The part of its manifest that a study already has, before it is run."""
    stages = {name: vars(found) for name, found in dependencies(study).items() if name != "publish"}
    return {
        "stages": stages,
        "inputs": {k: v for s in stages.values() for k, v in s["inputs"].items()},
    }


def changes_between(old: dict[str, Any], new: dict[str, Any]) -> list[Change]:
    found: dict[tuple[str, str], Change] = {}
    settings = [
        {k: v for s in run["stages"].values() for k, v in s["settings"].items()}
        for run in (old, new)
    ]
    for stage, now in new["stages"].items():
        before = old["stages"].get(stage, {"code": "", "settings": {}, "inputs": []})
        for kind, section, (was, is_now) in (
            ("key", "settings", settings),
            ("input", "inputs", (old["inputs"], new["inputs"])),
        ):
            for name in (*before[section], *now[section]):
                if was.get(name) != is_now.get(name):
                    found.setdefault(
                        (kind, name), Change(kind, name, stage, was.get(name), is_now.get(name))
                    )
        if before["code"] != now["code"]:
            found["code", stage] = Change("code", stage, stage)
    # A judge that came or went is one change, not one for each of its keys.
    whole = tuple(
        c.name.removesuffix("kind")
        for c in found.values()
        if c.name.endswith(".kind") and None in (c.old, c.new)
    )
    return [c for c in found.values() if c.name.endswith(".kind") or not c.name.startswith(whole)]


def worth_telling(changes: list[Change]) -> list[Change]:
    """Without the settings that only follow from keys, whose names are phrases."""
    told = [c for c in changes if not (c.kind == "key" and " " in c.name.partition(".")[0])]
    return told or changes


def cells_that_can_move(changes: list[Change], config: StudyConfig, cells: list[Row]) -> list[str]:
    """Those of the last run. It errs towards listing a cell."""
    judges: set[str] = set()
    labels = False
    for change in worth_telling(changes):
        if change.stage in _AFTER_METRICS:
            continue
        owners = _owners(change, config)
        if owners is None:
            return [cell["cell"] for cell in cells]
        judges |= owners - {config.labeller}
        labels |= config.labeller in owners
    judges |= {name for name, p in config.judges_of(PanelJudge).items() if judges & set(p.members)}

    def can_move(cell: Row) -> bool:
        across = cell["judge"] == ALL_JUDGES or cell["metric"].startswith(_ACROSS_JUDGES)
        pair = cell["metric"] == "cohen_kappa" and cell["subject"] != config.labeller
        if cell["judge"] in judges or (across and judges) or (pair and cell["subject"] in judges):
            return True
        return labels and not cell["metric"].startswith(_WITHOUT_LABELS)

    return [cell["cell"] for cell in cells if can_move(cell)]


def _owners(change: Change, config: StudyConfig) -> set[str] | None:
    """The judges that a change belongs to, and the labeller; None if it may touch everything."""
    if change.kind == "key" and change.name.startswith("judges."):
        return {change.name.removeprefix("judges.").rpartition(".")[0]}
    if change.kind != "input" or change.stage not in ("dataset", "judge"):
        return None
    # One file can hold the answers, the labels and several judges' verdicts.
    shared = [table.path for table in (config.questions, config.answers) if table]
    if change.name in shared + [prompt for probe in config.probes for prompt in probe.prompts]:
        return None
    keys = ("path", "prompt", "rubric_prompt", "function")
    users: dict[str, Any] = {**config.judges, config.labeller: config.labels}
    return {
        n for n, user in users.items() if change.name in (getattr(user, k, None) for k in keys)
    } or None
