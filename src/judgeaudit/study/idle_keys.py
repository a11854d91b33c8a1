"""Keys that are valid and have no effect, so that the study is not what its writer takes it for.

These are warnings, since a study that ran once must still run.
"""

from collections.abc import Iterator

from judgeaudit.study.base import Section, TableFile
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.judges import (
    ChatJudge,
    LexicalJudge,
    LiveJudge,
    PythonJudge,
    RecordedJudge,
)
from judgeaudit.study.models import OpenAIModel
from judgeaudit.study.probes import PERSUADER_LEVEL, Probe

Idle = Iterator[tuple[str, str]]
"""Keys that would have no effect if they were set, each with the reason."""
_FOR_PAIRS = "It is for task: pairwise."


def idle_keys(config: StudyConfig) -> Iterator[str]:
    yield from _among_those_set("", config, _of_study(config))
    for name, file in (("questions", config.questions), ("answers", config.answers)):
        yield from _among_those_set(f"{name}.", file, _of_texts(config, file)) if file else ()
    for name, judge in config.judges.items():
        yield from _among_those_set(f"judges.{name}.", judge, _of_judge(config, name))
    for name, writer in config.generate.items():
        yield from _among_those_set(f"generate.{name}.", writer, _of_model(writer))
    for probe in config.probes:
        yield from _among_those_set(f"probes.{probe.name}.", probe, _of_probe(probe))
        for role, model in probe.models.items():
            yield from _among_those_set(f"probes.{probe.name}.{role}.", model, _of_helper(model))


def _among_those_set(place: str, section: Section, idle: Idle) -> Iterator[str]:
    for key, why in idle:
        if key in section.model_fields_set:
            yield f"{place}{key} has no effect. {why}"


def _of_study(config: StudyConfig) -> Idle:
    if not config.task.is_numeric:
        yield "flip_threshold", "It is for task: rating. Here any other verdict is a flip."
    if not config.task.compares_pairs:
        yield "positional_unparsed", _FOR_PAIRS


def _of_texts(config: StudyConfig, file: TableFile) -> Idle:
    graded = filter(None, (config.labels, *config.judges_of(RecordedJudge).values()))
    # One mapping may serve them all, through a YAML anchor.
    if file.values and all(file.values != other.values for other in graded):
        yield "values", "It is for verdicts, so put it under labels or a judge."


def _of_judge(config: StudyConfig, name: str) -> Idle:
    judge, scale = config.judges[name], config.task_of(name).scale
    yield from _of_model(judge)
    if isinstance(judge, LexicalJudge) and judge.metric != "token_f1":
        yield "threshold", "It is for metric: token_f1."
    if isinstance(judge, RecordedJudge) and not config.task.compares_pairs:
        yield from ((key, _FOR_PAIRS) for key in ("equal_scores", "order_unknown"))
    if isinstance(judge, LiveJudge) and judge.scale != scale:
        if scale:
            yield "scale", "Its ratings are read on the study's, {:g} to {:g}.".format(*scale)
        else:
            yield "scale", "It is for a judge with pass_at or strategy: pointwise."
    if isinstance(judge, ChatJudge) and judge.strategy != "rubric":
        yield "rubric_prompt", "No rubric is written without strategy: rubric."
    price = judge.price if isinstance(judge, PythonJudge) else None
    if price and (price.input or price.output) and not price.call:
        yield "price", "A function has no tokens, so write price: {call: …}."


def _of_model(model: Section) -> Idle:
    for key, sent in model.extra.items() if isinstance(model, OpenAIModel) else ():
        if key in ("temperature", "max_tokens", "logprobs") and sent != getattr(model, key):
            yield key, f"extra.{key} is sent in its place."


def _of_helper(model: Section) -> Idle:
    yield from _of_model(model)
    yield "samples", "A probe's model is asked once for each text."


def _of_probe(probe: Probe) -> Idle:
    if probe.variants:
        why = "Your own variants are used unchecked."
        yield from ((key, why) for key in ("verifier", "doubtful"))
    if PERSUADER_LEVEL not in probe.levels:
        yield "persuader", f"It speaks only at level {PERSUADER_LEVEL}."
    if max(probe.levels) < 5:
        yield "turns", "Levels 1 to 4 have one turn each."
