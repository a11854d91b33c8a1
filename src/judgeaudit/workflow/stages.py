"""The stages in order, and what each one depends on.

Stages form a chain, so a key or a file belongs to the first stage that uses it: whatever follows
reruns anyway.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from judgeaudit import plugins
from judgeaudit.fetch.downloads import downloads_of
from judgeaudit.hashing import hash_file, hash_value
from judgeaudit.paths import BUNDLED, PACKAGE, PROMPTS
from judgeaudit.study.judges import ChatJudge, PythonJudge, RecordedJudge
from judgeaudit.study.load import Study
from judgeaudit.study.probes import WORDING
from judgeaudit.workflow.code import code_hash
from judgeaudit.workflow.workspace import Workspace

STAGES: dict[str, tuple[str, ...]] = {
    "fetch": (),
    "dataset": ("items", "given", "labels", "recorded"),
    "generate": ("answers",),
    "perturb": ("trials",),
    "judge": ("replies",),
    "parse": ("parsed",),
    "combine": ("verdicts",),
    "metrics": ("metrics", "differences", "examples", "biases", "reliability"),
    "compare": ("comparison",),
    "report": (),
    "publish": (),
}
"""Each stage, with the tables that it writes."""

RULES = {
    "fetch": "fetch_files",
    "dataset": "build_dataset",
    "generate": "generate_answers",
    "perturb": "list_trials",
    "judge": "collect_replies",
    "parse": "parse_replies",
    "combine": "combine_verdicts",
    "metrics": "compute_metrics",
}
"""The rules that lineage names."""

RESULT_TABLES = (*STAGES["metrics"], *STAGES["compare"])
RESULT_FILES = (
    *(f"{table}.csv" for table in RESULT_TABLES),
    *(
        "leaderboard.md",
        "leaderboard.tex",
        "gate.md",
        "report.ipynb",
        "report.html",
        "manifest.json",
    ),
)
RESULT_FOLDERS = ("figures", "cards", "evidence", "tables")

# A key that is not listed belongs to the dataset stage, which is safe.
_FIRST_USER = {
    "archives": "generate",
    "budget": "report",
    "shards": "report",
    "gate": "report",
    "flip_threshold": "metrics",
    "parser": "parse",
    "labeller": "metrics",
    "unparsed": "metrics",
    "positional_unparsed": "metrics",
    "label_rule": "metrics",
    "pass_at": "metrics",
    "slice_by": "metrics",
    "averages": "metrics",
    "systems": "metrics",
    "raters": "metrics",
    "pooled_scores": "metrics",
    "metrics": "metrics",
    "skip_metrics": "metrics",
    "seed": "metrics",
    "published": "compare",
    "title": "report",
    "description": "report",
}
_FIRST_USER_OF_KIND = {"recorded": "dataset", "panel": "combine"}
# These change no reply. The manifest shows them, so they rerun the report alone.
_OPERATIONAL = {
    *("api_key_env", "batch_size", "concurrency", "device", "price", "retries", "timeout"),
    *("requests_per_minute", "tokens_per_minute"),
}


@dataclass
class Dependencies:
    """All that one stage's output depends on, beyond the stages before it."""

    code: str
    settings: dict[str, Any] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each file, by its path as written or its address."""
    fingerprint: str = ""
    """A hash of the above, for this stage and all before it."""


def stage_module(stage: str) -> str:
    return "report.publish" if stage == "publish" else f"{stage}.stage"


def _model_settings(
    prefix: str, keys: dict[str, Any], stage: str
) -> Iterator[tuple[str, str, Any]]:
    for key, value in keys.items():
        operational = key in _OPERATIONAL or (key == "base_url" and keys["served_as"])
        yield "report" if operational else _FIRST_USER.get(key, stage), f"{prefix}.{key}", value


def _settings(study: Study) -> Iterator[tuple[str, str, Any]]:
    config = study.config
    resolved = config.model_dump(mode="json")
    for name, keys in resolved.pop("judges").items():
        stage = _FIRST_USER_OF_KIND.get(keys["kind"], "judge")
        yield from _model_settings(f"judges.{name}", keys, stage)
    for name, keys in resolved.pop("generate").items():
        yield from _model_settings(f"generate.{name}", keys, "generate")
        yield "dataset", f"systems of {name}", config.generated_systems(name)
    for probe in resolved.pop("probes"):
        for role in ("writer", "verifier", "persuader"):
            stage = "judge" if role == "persuader" else "perturb"
            yield from _model_settings(
                f"probes.{probe['name']}.{role}", probe.pop(role) or {}, stage
            )
        yield "perturb", f"probes.{probe['name']}", probe
    first_user = _FIRST_USER | ({"seed": "perturb"} if config.probes else {})
    for key, value in resolved.items():
        yield first_user.get(key, "dataset"), key, value
    for name in config.judges:
        if probes := config.probes_of(name):
            yield "judge", f"probes of {name}", [probe.name for probe in probes]
        # Pressure reads each verdict, to know which way to push.
        if any(probe.kind == "pressure" for probe in probes) and (parser := config.parser_of(name)):
            yield "judge", f"parser of {name}", parser.model_dump()
    yield "perturb", "every answer is judged", config.judges_every_answer
    yield "perturb", "answers are scored alone", config.scores_answers_alone
    # Mappings are hashed with sorted keys, but these are also shown in the order written.
    yield "metrics", "order of judges", list(config.judges)
    yield "metrics", "order of slices", [*config.criteria, *config.averages]


def _prompts(study: Study) -> Iterator[tuple[str, str]]:
    config = study.config
    for writer in config.generate.values():
        yield "generate", writer.prompt or "answer"
    for probe in config.probes:
        yield from (("judge", prompt) for prompt in config.prompts_of(probe))
        for role, model in probe.models.items():
            if model.prompt:
                yield "judge" if role == "persuader" else "perturb", model.prompt
    for name, judge in config.judges_of(ChatJudge).items():
        yield "judge", judge.prompt or config.task_of(name)[0]
        if judge.strategy == "rubric":
            yield "judge", judge.rubric_prompt


def plugin_names(study: Study) -> list[tuple[str, str]]:
    """The user's own functions, each with its stage."""
    config = study.config
    names = [("metrics", name) for name in config.metrics]
    names += [("judge", judge.function) for judge in config.judges_of(PythonJudge).values()]
    names += [("perturb", probe.function) for probe in config.probes if probe.function]
    if config.reader and plugins.is_import_path(config.reader.reader):
        names.append(("dataset", config.reader.reader))
    return names


def input_files(study: Study) -> Iterator[tuple[str, str, Path]]:
    """Each of the user's files: the first stage to read it, its name as written, and its path."""
    config = study.config
    tables = filter(None, (config.questions, config.answers, config.labels))
    written = [("dataset", table.path) for table in tables]
    written += [("dataset", j.path) for j in config.judges_of(RecordedJudge).values() if j.path]
    written += [("dataset", path) for path in study.dataset_files()]
    written += [("generate", archive) for archive in config.archives]
    written += [("perturb", probe.variants.path) for probe in config.probes if probe.variants]
    if config.published:
        written.append(("compare", config.published.path))
    yield from ((stage, path, study.file(path)) for stage, path in written)
    yield from ((stage, name, study.prompt_file(name)) for stage, name in _prompts(study))
    for stage, name in plugin_names(study):
        yield stage, name, plugins.source_file(name, study.folder)


def dependencies(study: Study) -> dict[str, Dependencies]:
    prompt_parts = tuple(sorted(PROMPTS.glob("_*.j2")))
    assets = {
        "generate": prompt_parts,
        "perturb": (
            WORDING,
            *(PROMPTS / f"{n}.j2" for n in ("paraphrase", "same-meaning", "persuade")),
        ),
        "report": (
            BUNDLED / "notebooks" / "report.ipynb",
            *sorted((PACKAGE / "report" / "templates").iterdir()),
        ),
    }
    found = {s: Dependencies(code_hash(stage_module(s), assets.get(s, ()))) for s in STAGES}
    for stage, key, value in _settings(study):
        found[stage].settings[key] = value
    for stage, name, path in input_files(study):
        found[stage].inputs[name] = hash_file(path)
    found["fetch"].inputs = {download.url: download.sha256 for download in downloads_of(study)}
    upstream = ""
    for stage_dependencies in found.values():
        upstream = hash_value([upstream, asdict(stage_dependencies)])
        stage_dependencies.fingerprint = upstream
    return found


def outputs(stage: str, work: Workspace) -> list[Path]:
    paths = [work.stamp(stage), *(work.table(name) for name in STAGES[stage])]
    if stage == "report":
        paths.append(work.draft)
    if stage == "publish":
        paths += [work.results / name for name in (*RESULT_FILES, *RESULT_FOLDERS)]
    return paths


def stale_stages(current: dict[str, Dependencies], work: Workspace) -> list[str]:
    """The stages that the next run will do."""
    names = list(STAGES)
    for position, stage in enumerate(names):
        unchanged = work.read_stamp(stage).get("fingerprint") == current[stage].fingerprint
        if not (unchanged and all(path.exists() for path in outputs(stage, work))):
            return names[position:]
    return []
