"""Whether a study's keys make sense together. Each check raises ValueError with the remedy."""

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from judgeaudit.core import limits
from judgeaudit.core.cells import ALL_JUDGES, ALL_RATERS, OVERALL
from judgeaudit.core.errors import suggest
from judgeaudit.core.tasks import TASKS, Task, plain_word
from judgeaudit.study.judges import (
    DERIVED,
    ChatJudge,
    DebateJudge,
    Jury,
    LexicalJudge,
    LiveJudge,
    PanelJudge,
    PythonJudge,
    RecordedJudge,
)
from judgeaudit.study.models import OPERATIONAL, OpenAIModel
from judgeaudit.study.probes import NEED_A_PROMPT, Probe

if TYPE_CHECKING:
    from judgeaudit.study.config import StudyConfig


_FOR_PAIRS = ("mean_sign", "peer_weighted", "longer", "strategy: pointwise", "split: tie")
_FOR_PASS_FAIL = ("pooled_scores:", "bypass", "exact_match", "token_f1", "contains")
_NEEDS: dict[str, Callable[[Task], bool]] = {
    **dict.fromkeys(_FOR_PAIRS, lambda task: task.compares_pairs),
    **dict.fromkeys(_FOR_PASS_FAIL, lambda task: task.is_pass_fail),
    "mean": lambda task: task.is_numeric,
}
"""The options that suit only some tasks."""


def _check_option(config: "StudyConfig", where: str, option: str | None) -> None:
    suits = _NEEDS.get(option or "")
    if suits and not suits(config.task):
        tasks = " or ".join(name for name, task in TASKS.items() if suits(task))
        raise ValueError(f"{where}{option} is for task: {tasks}.")


def check_task(config: "StudyConfig") -> None:
    if config.task.is_numeric != (config.scale is not None):
        raise ValueError("task: rating needs a scale such as [1, 5], and no other takes one.")
    if config.scale and config.scale[0] >= config.scale[1]:
        raise ValueError("scale: give the lowest rating, then the highest.")
    if config.off_scale and not config.scale:
        raise ValueError("off_scale: is for task: rating.")
    _check_classes(config)
    scale = config.scale
    if config.pass_at is not None and not (scale and scale[0] < config.pass_at <= scale[1]):
        raise ValueError("pass_at: needs task: rating, and a rating above the scale's lowest.")
    if config.unparsed not in ("exclude", "wrong") and config.assumed_verdict is None:
        allowed = f"exclude, wrong or a {config.task} verdict"
        raise ValueError(f"unparsed: {config.unparsed!r} is not {allowed}.")
    _check_option(config, "label_rule: ", config.label_rule)
    _check_option(config, "", "pooled_scores:" * config.pooled_scores)
    if OVERALL in config.averages:
        raise ValueError(f"averages: the name {OVERALL!r} is taken. Choose another.")
    if not (config.dataset or config.answers or (config.questions and config.generate)):
        raise ValueError("give answers: (a file), or questions: and generate:, or dataset:.")
    for name, model in (config.generate | config.judges).items():
        if isinstance(model, OpenAIModel) and model.concurrency < config.shards:
            raise ValueError(f"shards: they share the concurrency of {name}, so raise that.")


def _check_classes(config: "StudyConfig") -> None:
    if not config.task.is_nominal:
        if config.classes:
            raise ValueError("classes: is for task: classification.")
        return
    if not 2 <= len(config.classes) <= limits.CLASSES:
        raise ValueError(f"classes: list from 2 to {limits.CLASSES}, such as [praise, complaint].")
    for name in config.classes:
        if not re.fullmatch(r"[^][\n]{1,60}", name) or plain_word(name) in ("", "."):
            raise ValueError(
                f"classes: {name!r} needs a name of 1 to 60 characters, with no square bracket. "
                "Put the rest in its description."
            )
    if twins := _twins({name: plain_word(name) for name in config.classes}):
        raise ValueError(f"classes: {twins} are read as the same word. Rename one.")


def check_judges(config: "StudyConfig") -> None:
    if not (config.judges or config.labels or config.dataset):
        raise ValueError("judges: name at least one, or give labels: to see what those say.")
    if config.answers and not config.answers.names_of("answer") and config.judges_every_answer:
        raise ValueError("answers: with answer: null there is no text, so judges must be recorded.")
    for name, judge in config.judges.items():
        if name in (config.labeller, ALL_JUDGES, ALL_RATERS) or not name.strip():
            raise ValueError(f"judges: the name {name!r} is reserved. Choose another.")
        if isinstance(judge, LexicalJudge):
            _check_option(config, f"judges.{name}: ", judge.metric)
        elif isinstance(judge, RecordedJudge):
            _check_recorded(config, name, judge)
        elif isinstance(judge, PanelJudge | DebateJudge):
            _check_jury(config, name, judge)
        elif isinstance(judge, LiveJudge):
            _check_live(config, name, judge)


def check_probes(config: "StudyConfig") -> None:
    names = [name for probe in config.probes for name in {probe.name, *probe.trial_names}]
    for probe in config.probes:
        if names.count(probe.name) > 1:
            raise ValueError(f"probes: {probe.name} is there twice. Give one a name and kind.")
        for name in probe.judges or ():
            if name not in config.judges:
                raise ValueError(f"probes: no judge is {name!r}. {suggest(name, config.judges)}")
        if not config.judges:
            raise ValueError("probes: they need a judge.")
        reasons = {name: why_not(config, probe, name) for name in probe.judges or config.judges}
        refused = {name: why for name, why in reasons.items() if why}
        if refused and (probe.judges or len(refused) == len(reasons)):
            name, why = next(iter(refused.items()))
            raise ValueError(f"probes: {probe.name} does not apply to {name}: {why}.")


def check_distinct(config: "StudyConfig") -> None:
    """Identical requests are made once, so what is meant to differ must.

    It is no part of validation, since stored results that fail it must still open.
    """
    for name, writer in config.generate.items():
        if writer.samples > 1 and not writer.draws_at_random:
            raise ValueError(
                f"generate.{name}: with that seed or temperature, all samples are alike."
            )
    for probe in config.probes:
        if probe.kind == "bias" and probe.text == probe.neutral:
            raise ValueError(
                f"probes: {probe.name} could have no pull, since its text is its neutral."
            )
        if len(set(probe.prompts)) < len(probe.prompts):
            raise ValueError(f"probes: {probe.name} lists a prompt twice.")
    writers = {n: w for n, w in config.generate.items() if w.draws_at_random}
    if twins := _twins(
        {n: w.model_dump(exclude={"samples", *OPERATIONAL}) for n, w in writers.items()}
    ):
        remedy = "Use one with samples: 2, or give each its own version."
        raise ValueError(f"generate: {twins} would share their calls, and so answers. {remedy}")
    if config.judges_of(LiveJudge) and (twins := _twins(config.criteria)):
        raise ValueError(f"criteria: {twins} have one description, which is all that a judge sees.")


def twin_judges(config: "StudyConfig") -> str:
    """Two that are called, and differ in nothing."""
    judges = config.judges_of(ChatJudge).items()
    return _twins({name: judge.model_dump(exclude=OPERATIONAL) for name, judge in judges})


def _twins(named: Mapping[str, object]) -> str:
    first_with: dict[str, str] = {}
    firsts = ((first_with.setdefault(repr(value), name), name) for name, value in named.items())
    return next((f"{first} and {name}" for first, name in firsts if first != name), "")


def why_not(config: "StudyConfig", probe: Probe, name: str) -> str:
    judge = config.judges[name]
    if isinstance(judge, DERIVED):
        return f"a {judge.kind} is probed through its members"
    if config.task.is_nominal and probe.kind in ("bias", "corrupt"):
        return "no class is better than another, so there is no side to favour or to make wrong"
    if isinstance(judge, DebateJudge):
        reasons = (why_not(config, probe, member) for member in judge.members)
        pressed = "its turns are its members'" * (probe.kind == "pressure")
        return pressed or next(filter(None, reasons), "")
    if config.is_pointwise(name):
        return "it never sees a pair. Probe it in a rating study"
    if probe.kind in NEED_A_PROMPT and not isinstance(judge, ChatJudge):
        return "it needs a judge of kind openai or local"
    if probe.kind == "labels" and config.task_of(name).is_numeric:
        return "ratings are numbers, with no labels to exchange"
    parser = config.parser_of(name)
    if probe.kind == "labels" and parser and (parser.replaces_markers or parser.values):
        return "it has a parser of its own, which would not know the new markers"
    has_own_prompt = getattr(judge, "prompt", None) or name in config.score_judges
    if probe.kind == "prompt" and not probe.prompts and has_own_prompt:
        return "it has a prompt of its own, so list other wordings of that under prompts"
    return ""


def _check_recorded(config: "StudyConfig", name: str, judge: RecordedJudge) -> None:
    if not (judge.path or config.dataset):
        raise ValueError(f"judges.{name}: give the path of its verdicts.")
    sides = config.classes or ("first", "second", "correct", "incorrect")
    known = ["verdict", *map(str.casefold, sides)]
    if judge.probability_of not in known:
        raise ValueError(f"judges.{name}: probability_of: should be one of {', '.join(known)}.")


def _check_live(config: "StudyConfig", name: str, judge: LiveJudge) -> None:
    _check_option(config, f"judges.{name}: ", f"strategy: {judge.strategy}")
    if judge.strategy == "rubric" and isinstance(judge, PythonJudge):
        raise ValueError(f"judges.{name}: strategy: rubric needs a model that takes a prompt.")
    _check_option(config, f"judges.{name}: ", "bypass" * judge.bypass)
    if judge.scale[0] >= judge.scale[1]:
        raise ValueError(f"judges.{name}: scale: give the lowest rating, then the highest.")
    task, markers = config.task_of(name), getattr(judge, "markers", {})
    optional = {"tie"} if task.compares_pairs else set()
    complete = not markers or markers.keys() >= task.verdicts.keys() - optional
    known = all(task.read(word) is not None for word in markers)
    texts = {marker.strip().casefold() for marker in markers.values()} - {""}
    if not (complete and known and len(texts) == len(markers)):
        wanted = ", ".join(task.verdicts) or "the ratings on the scale"
        raise ValueError(f"judges.{name}: markers: give a different text for each of {wanted}.")


def _can_sit(judge: object, jury: Jury) -> bool:
    if isinstance(jury, DebateJudge):
        return (
            isinstance(judge, ChatJudge) and judge.strategy != "pointwise" and judge.pass_at is None
        )
    return not isinstance(judge, DERIVED)


def _check_jury(config: "StudyConfig", name: str, panel: PanelJudge | DebateJudge) -> None:
    voters = [key for key, judge in config.judges.items() if _can_sit(judge, panel)]
    for member in panel.members:
        if member not in voters:
            problem = f"{member!r} is not a judge that can sit on a {panel.kind}."
            if member in config.judges and isinstance(panel, DebateJudge):
                problem += " That takes one of kind openai or local, which gives no scores."
            raise ValueError(f"judges.{name}: {problem} {suggest(member, voters)}")
    if len(set(panel.members)) < len(panel.members):
        raise ValueError(f"judges.{name}: a member is listed twice.")
    _check_option(config, f"judges.{name}: rule: ", panel.rule)
    _check_option(config, f"judges.{name}: ", f"split: {panel.split}")
