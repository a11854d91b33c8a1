"""What differs between two runs' keys, inputs and code, and which cells that can move."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from judgeaudit.core.cells import ALL_JUDGES, Cell
from judgeaudit.core.errors import InputError, listed
from judgeaudit.core.sequences import shared_length
from judgeaudit.fingerprints.dependencies import Dependencies, dependencies
from judgeaudit.fingerprints.steps import STAGES, Step
from judgeaudit.lineage.documents import Row
from judgeaudit.results.contents import Manifest, Provenance, StageRecord
from judgeaudit.results.folder import Results
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.load import load_study
from judgeaudit.study.wildcards import matching

_AFTER_METRICS = ("compare", "report", "publish")
_SHOWN, _LEAD_IN = 120, 30
"""The characters shown of a value, and how many of those come before its first difference."""
_UNSET = object()
_as_text = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(",", ":")).encode


@dataclass(frozen=True)
class Change:
    kind: str
    """key, input or code."""
    name: str
    stage: str
    """The first that it reruns."""
    old: Any = None
    new: Any = None

    @property
    def is_reordering(self) -> bool:
        return _is_reordering(self.old, self.new)

    def as_json(self) -> dict[str, object]:
        return asdict(self) | {"text": str(self)}

    def __str__(self) -> str:
        if self.kind == "code":
            return _code_changed([self.stage])
        if self.kind == "input":
            fate = "changed" if self.old else "is new"
            return f"the input {self.name} {fate if self.new else 'is no longer read'}"
        # A judge has a setting for each of its keys, and a probe one for them all.
        is_whole = self.name.endswith(".kind") or self.name.rpartition(".")[0] == "probes"
        if is_whole and None in (self.old, self.new):
            return f"{self.name.removesuffix('.kind')} was {'removed' if self.old else 'added'}"
        old, new = (_UNSET if value is None else value for value in (self.old, self.new))
        return listed(_edits(self.name, old, new))


def _code_changed(stages: list[str]) -> str:
    noun = "stages" if stages[1:] else "stage"
    return f"the code of the {listed(stages, len(STAGES))} {noun} changed"


def _edits(name: str, old: Any, new: Any) -> Iterator[str]:
    """Only the parts that differ, since a long value is cut."""
    if all(isinstance(v, list) and v and isinstance(v[0], dict) for v in (old, new)):
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            if (was := old.get(key, _UNSET)) != (now := new.get(key, _UNSET)):
                yield from _edits(f"{name}.{key}", was, now)
        return
    texts = ["unset" if value is _UNSET else _as_text(value) for value in (old, new)]
    start = max(shared_length(texts) - _LEAD_IN, 0) if max(map(len, texts)) > _SHOWN else 0
    end = start + _SHOWN
    shown = ("…" * (start > 0) + text[start:end] + "…" * (len(text) > end) for text in texts)
    yield f"{name}: {' → '.join(shown)}"


def _is_reordering(old: object, new: object) -> bool:
    if not (isinstance(old, list) and isinstance(new, list)):
        return False
    return old != new and sorted(map(str, old)) == sorted(map(str, new))


def _settings_of(run: Provenance) -> dict[str, Any]:
    return {k: v for stage in run["stages"].values() for k, v in stage["settings"].items()}


def _inputs_of(steps: Iterable[Dependencies]) -> dict[str, str]:
    return {name: digest for step in steps for name, digest in step.inputs.items()}


def provenance(steps: Mapping[Step, Dependencies]) -> Provenance:
    """What a manifest says of each stage, as far as that is known before a run."""
    found = Provenance(stages={}, inputs={}, tables={})
    for stage in STAGES[:-1]:
        parts = [depends_on for step, depends_on in steps.items() if step.stage == stage]
        inputs = _inputs_of(parts)
        settings = {key: value for part in parts for key, value in part.settings.items()}
        code = parts[0].code if parts else ""
        record = StageRecord(code=code, settings=settings, inputs=list(inputs), tables=[])
        found["stages"][stage] = record
        found["inputs"] |= inputs
    return found


def edited_since(path: Path, results: Results) -> bool:
    """Whether a study file, or one that it names, is no longer what the results were made from."""
    try:
        now = load_study(path)
        inputs = _inputs_of(steps := dependencies(now).values())
    except (InputError, OSError):
        return True
    was = _settings_of(results.manifest)
    settings = (setting for step in steps for setting in step.settings.items())
    if any(_is_reordering(was.get(key), value) for key, value in settings):
        return True
    if now.config.denies_replication != results.config.denies_replication:
        return True
    # An earlier release stored fewer keys, so its study is also read as today's would be.
    stored = results.manifest["config"], results.config.model_dump(mode="json")
    return inputs != results.manifest["inputs"] or now.config.model_dump(mode="json") not in stored


def changes_between(old: Provenance, new: Provenance) -> list[Change]:
    found: dict[tuple[str, str], Change] = {}
    settings = _settings_of(old), _settings_of(new)
    for stage, now in new["stages"].items():
        before = old["stages"][stage]
        for kind, names, (was, is_now) in (
            ("key", [*before["settings"], *now["settings"]], settings),
            ("input", [*before["inputs"], *now["inputs"]], (old["inputs"], new["inputs"])),
        ):
            for name in names:
                if was.get(name) != is_now.get(name):
                    change = Change(kind, name, stage, was.get(name), is_now.get(name))
                    found.setdefault((kind, name), change)
        if before["code"] and now["code"] not in ("", before["code"]):
            found["code", stage] = Change("code", stage, stage)
    # A judge that came or went is one change, not one for each of its keys.
    came_or_went = (c.name for c in found.values() if None in (c.old, c.new))
    whole = {name.removesuffix(".kind") for name in came_or_went if name.endswith(".kind")}
    return [
        change
        for change in found.values()
        if change.kind != "key"
        or change.name.endswith(".kind")
        or change.name.rpartition(".")[0] not in whole
    ]


def versions_changed(old: Manifest, new: Manifest) -> list[str]:
    return [
        f"{package} went from {before} to {version}"
        for package, version in new["versions"].items()
        if (before := old["versions"].get(package)) != version
    ]


def judge_of(key: str) -> str | None:
    """Of a setting such as judges.gpt-4.1.model, which is not gpt-4's."""
    section, _, rest = key.partition(".")
    return rest.rpartition(".")[0] if section == "judges" else None


def is_derived(key: str) -> bool:
    """A setting that follows from keys has a phrase for its name."""
    return " " in key.partition(".")[0]


def worth_telling(changes: list[Change]) -> list[Change]:
    """Without the derived settings, but for a new order, which no key's change would show."""
    told = [c for c in changes if c.kind != "key" or not is_derived(c.name) or c.is_reordering]
    return told or changes


def in_words(changes: list[Row]) -> list[str]:
    """An upgrade changes every stage's code. That takes one line, after what the user changed."""
    stages = [change["stage"] for change in changes if change["kind"] == "code"]
    told = [change["text"] for change in changes if change["kind"] != "code"]
    return [*told, _code_changed(stages)] if stages else told


def cells_that_can_move(changes: list[Change], config: StudyConfig, last: Results) -> list[str]:
    """Those of the last run. It errs towards listing a cell."""
    judges: set[str] = set()
    labels = False
    for change in worth_telling(changes):
        if change.stage in _AFTER_METRICS:
            continue
        owners = _owners(change, config)
        if owners is None:
            return list(last.cells)
        judges |= owners - {config.labeller}
        labels |= config.labeller in owners
    judges = config.with_panels(judges | config.tuned_judges if labels else judges)

    def can_move(cell: Cell) -> bool:
        metric = last.about(cell["metric"])
        across = cell["judge"] == ALL_JUDGES or metric.needs_other_judges
        pair = metric.compares_judges and cell["subject"] != config.labeller
        if cell["judge"] in judges or (across and judges) or (pair and cell["subject"] in judges):
            return True
        return labels and metric.needs_labels

    return [name for name, cell in last.cells.items() if can_move(cell)]


def _owners(change: Change, config: StudyConfig) -> set[str] | None:
    """The judges that a change belongs to, and the labeller; None if it may touch everything."""
    if change.kind == "key" and (judge := judge_of(change.name)):
        return {judge}
    if change.kind != "input" or change.stage not in ("dataset", "judge"):
        return None

    def names_it(written: str | None) -> bool:
        return written == change.name or bool(written and matching(written, [change.name]))

    # One file can hold the answers, the labels and several judges' verdicts.
    shared = [table.path for table in (config.questions, config.answers) if table]
    if any(map(names_it, shared + [prompt for probe in config.probes for prompt in probe.prompts])):
        return None
    keys = ("path", "prompt", "rubric_prompt", "function")
    users: dict[str, Any] = {**config.judges, config.labeller: config.labels}
    owners = {n for n, user in users.items() if any(names_it(getattr(user, k, "")) for k in keys)}
    return owners or None
