"""The keys, files and code that each step depends on, beyond the steps before it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import JsonValue

from judgeaudit.core.files import visible
from judgeaudit.core.hashing import hash_file, hash_value
from judgeaudit.core.paths import FORMATS, NOTEBOOK_TEMPLATE, PACKAGE, PROMPTS
from judgeaudit.fingerprints.code import code_hash
from judgeaudit.fingerprints.steps import Step, steps_of
from judgeaudit.study import plugins
from judgeaudit.study.base import EXACT, TableFile
from judgeaudit.study.downloads import downloads_of, paper_readers
from judgeaudit.study.judges import DERIVED, ChatJudge, PythonJudge, RecordedJudge
from judgeaudit.study.load import DOWNLOAD_PREFIX, Study
from judgeaudit.study.models import OPERATIONAL
from judgeaudit.study.probes import WORDING

DATASET, GENERATE, PERTURB = Step("build_dataset"), Step("generate_answers"), Step("list_trials")
METRICS, COMPARE = Step("compute_metrics"), Step("compare_published")
LABELS, COMBINE, REPORT = Step("read_labels"), Step("combine_verdicts"), Step("write_leaderboard")

# The first step to use each key. One that is not listed belongs to the dataset, which is safe.
_FIRST_USER = {
    "labels": LABELS,
    "archives": GENERATE,
    "published": COMPARE,
    **dict.fromkeys(("budget", "shards", "gate", "title", "description"), REPORT),
    **dict.fromkeys(("flip_threshold", "labeller", "label_rule", "pass_at", "seed"), METRICS),
    **dict.fromkeys(("unparsed", "positional_unparsed", "slice_by", "averages"), METRICS),
    **dict.fromkeys(("systems", "raters", "pooled_scores", "metrics", "skip_metrics"), METRICS),
    **dict.fromkeys(("slices", "round_before_averaging", "alt_test_margin"), METRICS),
    **dict.fromkeys(("label_sampling", "sampled_by"), METRICS),
}
_MODULES = {
    **{stage: f"stages.{stage}" for stage in ("fetch", "generate", "parse", "compare")},
    **{stage: f"stages.{stage}.stage" for stage in ("dataset", "perturb", "judge", "combine")},
    **{stage: f"{stage}.stage" for stage in ("metrics", "report")},
    "publish": "workflow.publish",
}


@dataclass
class Dependencies:
    """One step's. Its files and code are hashed only when that is asked for."""

    modules: tuple[str | Path, ...]
    assets: tuple[Path, ...]
    settings: dict[str, JsonValue] = field(default_factory=dict)
    files: dict[str, Path] = field(default_factory=dict)
    """The user's, by their names as written."""
    downloads: dict[str, str] = field(default_factory=dict)

    @property
    def code(self) -> str:
        return code_hash(self.modules, self.assets)

    @cached_property
    def inputs(self) -> dict[str, str]:
        """The SHA-256 of each file, by its path as written or its address."""
        return {name: hash_file(path) for name, path in self.files.items()} | self.downloads

    @cached_property
    def fingerprint(self) -> str:
        return hash_value([self.code, self.settings, self.inputs])


def dependencies(study: Study) -> dict[Step, Dependencies]:
    reader = paper_readers().get(study.config.reader.reader) if study.config.reader else None
    more_modules: dict[str, list[str | Path]]
    more_modules = {"dataset": [reader] if reader else [], "report": ["workflow.manifest"]}
    writing = [PROMPTS / f"{name}.j2" for name in ("paraphrase", "same-meaning", "persuade")]
    shown = [NOTEBOOK_TEMPLATE, *visible(PACKAGE, "report/templates/*")]
    assets = {"generate": sorted(PROMPTS.glob("_*.j2")), "perturb": [WORDING, *writing]}
    assets["dataset"] = visible(FORMATS, "*.yaml")
    assets["report"] = [PACKAGE / "api.py", *shown]
    found = {
        step: Dependencies(
            (_MODULES[step.stage], "tables.parquet", *more_modules.get(step.stage, ())),
            (PACKAGE / "workflow" / "jobs.py", *assets.get(step.stage, ())),
        )
        for step in steps_of(study.config)
    }
    both_ways = zip(_settings(study), _settings(study, EXACT), strict=True)
    for (step, key, value), (*_, exact) in both_ways:
        settings = found.get(step, found[REPORT]).settings
        settings[key] = value
        if exact != value:
            settings[f"types in {key}"] = exact
    for step, name, path in input_files(study):
        found[step].files[name] = path
    found[Step("fetch_files")].downloads = {d.url: d.sha256 for d in downloads_of(study.config)}
    return found


def _model_settings(prefix: str, keys: Any, step: Step) -> Iterator[tuple[Step, str, Any]]:
    for key, value in (keys or {}).items():
        # The manifest shows these, so they rerun the report alone.
        operational = key in OPERATIONAL or (key == "base_url" and keys["served_as"])
        user = REPORT if operational else step
        later = {"parser": Step("parse_replies", step.judge), "pass_at": COMBINE, "price": step}
        yield later.get(key, user) if step.judge else user, f"{prefix}.{key}", value


def _settings(study: Study, context: str = "") -> Iterator[tuple[Step, str, Any]]:
    """A name with a space in it is no key, but something that follows from several."""
    config = study.config
    resolved = config.model_dump(mode="json", context=context)
    probes = {probe["name"]: probe for probe in resolved.pop("probes")}
    parser = resolved.pop("parser")
    persuaders = {name: probe.pop("persuader") for name, probe in probes.items()}
    judges = resolved.pop("judges")
    for name, keys in judges.items():
        rule = "read_recorded" if keys["kind"] == "recorded" else "collect_replies"
        step = COMBINE if isinstance(config.judges[name], DERIVED) else Step(rule, name)
        if name in config.score_judges:
            yield step, f"whether {name} gives scores", True
        yield from _model_settings(f"judges.{name}", keys, step)
        if config.parser_of(name) is config.parser:
            yield Step("parse_replies", name), "parser", parser
        for probe in config.probes_of(name):
            yield step, f"probes of {name}", [taken.name for taken in config.probes_of(name)]
            role = f"probes.{probe.name}.persuader"
            yield from _model_settings(role, persuaders[probe.name], step)
        for member in keys["members"] if keys["kind"] == "debate" else ():
            own = config.parser_of(member)
            asked = [(k, v) for by, k, v in _model_settings("", judges[member], step) if by == step]
            yield (
                step,
                f"keys of {member} in {name}",
                [dict(asked), own and own.model_dump(), config.pass_at],
            )
        # The parser tells pressure which way to push.
        pressed = any(probe.kind == "pressure" for probe in config.probes_of(name))
        if pressed and (own := config.parser_of(name)):
            yield step, f"parser of {name}", own.model_dump()
    for name, keys in resolved.pop("generate").items():
        yield from _model_settings(f"generate.{name}", keys, GENERATE)
        yield DATASET, f"systems of {name}", config.generated_systems(name)
    for name, probe in probes.items():
        for role in ("writer", "verifier"):
            yield from _model_settings(f"probes.{name}.{role}", probe.pop(role), PERTURB)
        yield PERTURB, f"probes.{name}", probe
    first_user = _FIRST_USER | ({"seed": PERTURB} if config.probes else {})
    first_user |= {"seed": DATASET} if config.holdout else {}
    if config.score_judges or any(isinstance(j, DERIVED) for j in config.judges.values()):
        first_user |= dict.fromkeys(("pass_at", "label_rule"), COMBINE)
    for key, value in resolved.items():
        yield first_user.get(key, DATASET), key, value
    yield DATASET, "columns of verdicts", study.verdict_columns()
    yield DATASET, "models are called", config.calls_models or None
    # A reader may lack the texts, which is an error only if some judge needs them.
    first = DATASET if config.reader else PERTURB
    yield first, "every answer is judged", config.judges_every_answer
    # Mappings are hashed with sorted keys, but these are also shown in the order written.
    yield METRICS, "order of judges", list(config.judges)
    yield METRICS, "order of slices", [*config.criteria, *config.averages]
    if len(probes) > 1:
        yield REPORT, "order of probes", list(probes)
    if config.skipped_metrics != config.skip_metrics:
        yield METRICS, "metrics skipped under a gate", list(config.skipped_metrics)
    if config.classes:
        yield DATASET, "order of classes", list(config.classes)
    if config.denies_replication:
        yield COMPARE, "replication is set to false", True
    yield REPORT, "parser", parser


def _prompts(study: Study) -> Iterator[tuple[Step, str]]:
    config = study.config
    yield from ((GENERATE, writer.prompt or "answer") for writer in config.generate.values())
    for probe in config.probes:
        yield from ((PERTURB, m.prompt) for m in (probe.writer, probe.verifier) if m and m.prompt)
    chatting = config.judges_of(ChatJudge)
    speakers = ((name, s) for name in config.judges for s in config.speakers_of(name))
    for name, judge in ((name, chatting[s]) for name, s in speakers if s in chatting):
        prompts = [judge.prompt or config.task_of(name).name]
        prompts += [judge.rubric_prompt] * (judge.strategy == "rubric")
        prompts += ["debate"] * (name not in chatting)
        for probe in config.probes_of(name):
            prompts += config.prompts_of(probe)
            prompts += [m.prompt for m in [probe.persuader] if m and m.prompt]
        yield from ((Step("collect_replies", name), prompt) for prompt in prompts)


def plugin_names(study: Study) -> list[tuple[Step, str]]:
    """The user's own functions, each with its step."""
    config = study.config
    names = [(METRICS, name) for name in config.metrics if plugins.is_import_path(name)]
    functions = config.judges_of(PythonJudge).items()
    names += [(Step("collect_replies", name), judge.function) for name, judge in functions]
    names += [(PERTURB, probe.function) for probe in config.probes if probe.function]
    if config.reader and plugins.is_import_path(config.reader.reader):
        names.append((DATASET, config.reader.reader))
    return names


def input_files(study: Study) -> Iterator[tuple[Step, str, Path]]:
    """Each of the user's files: a step that reads it, its name as written, and its path."""
    config = study.config
    tables: list[tuple[Step, TableFile | RecordedJudge | None]] = [
        *((DATASET, config.questions), (DATASET, config.answers), (LABELS, config.labels)),
        *((PERTURB, probe.variants) for probe in config.probes),
        *((Step("read_recorded", n), j) for n, j in config.judges_of(RecordedJudge).items()),
        (COMPARE, config.published),
    ]
    for step, table in tables:
        # A download goes by its pinned hash.
        if table and table.path and not table.path.startswith(DOWNLOAD_PREFIX):
            yield from ((step, file.name, file.path) for file in study.files(table.path))
    written = [(DATASET, path) for path in study.dataset_files()]
    written += [(GENERATE, archive) for archive in config.archives]
    yield from ((step, path, study.file(path)) for step, path in written)
    for step, name in _prompts(study):
        yield step, name, study.prompt_file(name)
        yield from ((step, path, study.file(path)) for path in study.included_files(name).values())
    for step, name in plugin_names(study):
        yield step, name, plugins.source_file(name, study.folder)
        yield from ((step, *entry) for entry in plugins.neighbours(name, study.folder).items())
