"""The keys of a study file. config/study.schema.json is generated from these models."""

import math
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BeforeValidator, Field, model_validator

from judgeaudit.errors import suggest
from judgeaudit.study.base import AnyCase, Section, TableSource, Texts, shorthand
from judgeaudit.study.gate import GateEntry
from judgeaudit.study.judges import (
    ChatJudge,
    Judge,
    LexicalJudge,
    LiveJudge,
    PanelJudge,
    Parser,
    PythonJudge,
    RecordedJudge,
)
from judgeaudit.study.models import Budget, OpenAIModel, Writer
from judgeaudit.study.probes import NEED_A_PROMPT, Probe, ProbeEntry
from judgeaudit.tasks import (
    ALL_JUDGES,
    ALL_RATERS,
    HUMAN,
    MARKERS,
    OVERALL,
    VERDICTS,
    Task,
    read_verdict,
)

J = TypeVar("J")


class DatasetSource(Section):
    """A reader that turns a data set's own files into tables."""

    reader: str
    """A bundled reader's name, or module:function."""
    files: Texts = Field(default_factory=list)
    """The reader's files, where they are not pinned downloads."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Passed to the reader."""


class Published(Section):
    """Values from a paper, to stand beside the recomputed ones."""

    path: str
    replication: bool = False
    """True where the study follows the paper's protocol on other data."""


class Sample(Section):
    """A sample of the items, spread evenly over the categories."""

    size: int = Field(ge=1)
    seed: int = 0
    """Apart from the study's seed, which can then change without a new call."""


def _size_alone(given: Any) -> Any:
    return given if isinstance(given, dict) else {"size": given}


def _describe_criteria(given: Any) -> Any:
    return {str(name): str(name) for name in given} if isinstance(given, list) else given


class StudyConfig(Section):
    """A judgeaudit study."""

    extends: str | None = Field(None, exclude=True)
    """A bundled study to start from. Its judges are added to; its other keys are replaced."""
    only: Texts | None = Field(None, exclude=True)
    """The judges to keep, of those listed or inherited."""
    title: str = ""
    description: str = ""
    """Shown in the report."""
    task: Annotated[Task, AnyCase]
    scale: tuple[float, float] | None = None
    """The lowest and the highest rating."""
    criteria: Annotated[
        dict[str, str],
        BeforeValidator(_describe_criteria, json_schema_input_type=list[str] | dict[str, str]),
    ] = Field(default_factory=dict)
    """Things to grade, each on its own: a list of names, or names with a description each."""
    dataset: Annotated[DatasetSource, shorthand("reader", DatasetSource)] | None = None
    questions: TableSource | None = None
    """Questions without answers, for generate."""
    sample: (
        Annotated[Sample, BeforeValidator(_size_alone, json_schema_input_type=int | Sample)] | None
    ) = None
    answers: TableSource | None = None
    generate: dict[str, Writer] = Field(default_factory=dict)
    """Models that write answers, by the name of the system."""
    labels: TableSource | None = None
    labeller: str = Field(HUMAN, min_length=1)
    """What results call the labels. Change it where they do not come from people."""
    judges: dict[str, Judge] = Field(min_length=1)
    parser: Parser | None = None
    """The parser of every judge that does not name its own."""
    probes: list[ProbeEntry] = Field(default_factory=list)
    flip_threshold: float | None = Field(None, gt=0)
    """How far a rating must move to count as a flip. By default half the scale."""
    gate: GateEntry | None = None
    unparsed: Annotated[str, AnyCase] = "exclude"
    """Against human labels, a missing verdict is left out (exclude), wrong, or this verdict."""
    positional_unparsed: Annotated[Literal["exclude", "as_verdict"], AnyCase] = "exclude"
    """With as_verdict, two missing verdicts agree in positional_agreement, and one disagrees."""
    label_rule: Annotated[Literal["majority", "mean_sign", "mean"] | None, AnyCase] = None
    """How votes become a label. By default mean for ratings, and majority otherwise."""
    pass_at: float | None = None
    """The rating from which an answer counts as correct."""
    slice_by: str = "category"
    """The column of the answers file whose values are the slices."""
    averages: dict[str, Texts] = Field(default_factory=dict)
    """More slices, each the unweighted mean of the slices that it lists."""
    systems: Texts | None = None
    """The systems that get a win rate or a score. By default all."""
    raters: Texts | None = None
    """The raters who are compared with each other. By default all who are named."""
    pooled_scores: bool = False
    """Also score systems by exact match against the references plus the accepted answers."""
    metrics: Texts = Field(default_factory=list)
    """Your own metrics, as module:name."""
    skip_metrics: Texts = Field(default_factory=list)
    published: Annotated[Published, shorthand("path", Published)] | None = None
    archives: Texts = Field(default_factory=list)
    """Archives of calls, which are read before the store."""
    budget: Budget = Field(default_factory=Budget)
    shards: int = Field(1, ge=1, le=1000)
    """How many jobs share the calls of a stage, on a cluster."""
    seed: int = 0

    @model_validator(mode="after")
    def _check_task(self) -> Self:
        if (self.task == "rating") != (self.scale is not None):
            raise ValueError("task: rating needs a scale such as [1, 5], and no other takes one.")
        if self.scale and self.scale[0] >= self.scale[1]:
            raise ValueError("scale: give the lowest rating, then the highest.")
        if self.pass_at is not None and not (
            self.scale and self.scale[0] < self.pass_at <= self.scale[1]
        ):
            raise ValueError("pass_at: needs task: rating, and a rating above the scale's lowest.")
        if self.unparsed not in ("exclude", "wrong") and self.assumed_verdict is None:
            raise ValueError(
                f"unparsed: {self.unparsed!r} is not exclude, wrong or a {self.task} verdict."
            )
        needs = {"mean_sign": "pairwise", "mean": "rating"}.get(self.label_rule or "", self.task)
        if needs != self.task:
            raise ValueError(f"label_rule: {self.label_rule} is for task: {needs}.")
        if self.pooled_scores and self.task != "correctness":
            raise ValueError("pooled_scores: is for task: correctness.")
        if OVERALL in self.averages:
            raise ValueError(f"averages: the name {OVERALL!r} is taken. Choose another.")
        if self.reader and self.reader.reader == "alpaca-eval":
            # Its files do not say which answer was shown first.
            self.skip_metrics = [*self.skip_metrics, "first_rate"]
        if not (self.dataset or self.answers or (self.questions and self.generate)):
            raise ValueError("give answers: (a file), or questions: and generate:, or dataset:.")
        for name, model in (self.generate | self.judges).items():
            if isinstance(model, OpenAIModel) and model.concurrency < self.shards:
                raise ValueError(f"shards: they share the concurrency of {name}, so raise that.")
        return self

    @model_validator(mode="after")
    def _check_judges(self) -> Self:
        for name, judge in self.judges.items():
            if name in (self.labeller, ALL_JUDGES, ALL_RATERS) or not name.strip():
                raise ValueError(f"judges: the name {name!r} is reserved. Choose another.")
            if isinstance(judge, LexicalJudge):
                needs = "pairwise" if judge.metric == "longer" else "correctness"
                if needs != self.task:
                    raise ValueError(f"judges.{name}: {judge.metric} is for task: {needs}.")
            elif isinstance(judge, RecordedJudge) and not (judge.path or self.dataset):
                raise ValueError(f"judges.{name}: give the path of its verdicts.")
            elif isinstance(judge, PanelJudge):
                self._check_panel(name, judge)
            elif isinstance(judge, LiveJudge):
                self._check_live(name, judge)
        return self

    @model_validator(mode="after")
    def _check_probes(self) -> Self:
        names = [name for probe in self.probes for name in {probe.name, *probe.trial_names}]
        for probe in self.probes:
            if names.count(probe.name) > 1:
                raise ValueError(f"probes: {probe.name} is there twice. Give one a name and kind.")
            for name in probe.judges or ():
                if name not in self.judges:
                    raise ValueError(f"probes: no judge is {name!r}. {suggest(name, self.judges)}")
            reasons = {name: self._why_not(probe, name) for name in probe.judges or self.judges}
            refused = {name: why for name, why in reasons.items() if why}
            if refused and (probe.judges or len(refused) == len(reasons)):
                name, why = next(iter(refused.items()))
                raise ValueError(f"probes: {probe.name} does not apply to {name}: {why}.")
        return self

    def _why_not(self, probe: Probe, name: str) -> str:
        judge = self.judges[name]
        if isinstance(judge, PanelJudge):
            return "a panel is probed through its members"
        if getattr(judge, "strategy", "") == "pointwise":
            return "it never sees a pair. Probe it in a rating study"
        if probe.kind in NEED_A_PROMPT and not isinstance(judge, ChatJudge):
            return "it needs a judge of kind openai or local"
        if probe.kind == "labels" and self.task == "rating":
            return "ratings are numbers, with no labels to exchange"
        if probe.kind == "labels" and self.parser_of(name):
            return "it has a parser of its own, which would not know the new markers"
        if probe.kind == "prompt" and not probe.prompts and getattr(judge, "prompt", None):
            return "it has a prompt of its own, so list other wordings of that under prompts"
        return ""

    def _check_live(self, name: str, judge: LiveJudge) -> None:
        if judge.strategy == "pointwise" and self.task != "pairwise":
            raise ValueError(f"judges.{name}: strategy: pointwise is for task: pairwise.")
        if judge.strategy == "rubric" and isinstance(judge, PythonJudge):
            raise ValueError(f"judges.{name}: strategy: rubric needs a model that takes a prompt.")
        if judge.bypass and self.task != "correctness":
            raise ValueError(f"judges.{name}: bypass is for task: correctness.")
        if judge.scale[0] >= judge.scale[1]:
            raise ValueError(f"judges.{name}: scale: give the lowest rating, then the highest.")
        task, scale = self.task_of(name)
        markers = getattr(judge, "markers", {})
        complete = (
            task == "rating" or not markers or markers.keys() >= VERDICTS[task].keys() - {"tie"}
        )
        known = all(read_verdict(word, task, scale) is not None for word in markers)
        distinct = len({marker.strip().casefold() for marker in markers.values()} - {""}) == len(
            markers
        )
        if not (complete and known and distinct):
            wanted = ", ".join(VERDICTS[task]) or "the ratings on the scale"
            raise ValueError(f"judges.{name}: markers: give a different text for each of {wanted}.")

    def _check_panel(self, name: str, panel: PanelJudge) -> None:
        voters = [key for key, judge in self.judges.items() if not isinstance(judge, PanelJudge)]
        for member in panel.members:
            if member not in voters:
                raise ValueError(
                    f"judges.{name}: {member!r} is not a judge that can sit on a panel. "
                    + suggest(member, voters)
                )
        if len(set(panel.members)) < len(panel.members):
            raise ValueError(f"judges.{name}: a member is listed twice.")
        needs = {"peer_weighted": "pairwise", "mean": "rating"}.get(panel.rule or "", self.task)
        if needs != self.task:
            raise ValueError(f"judges.{name}: rule: {panel.rule} is for task: {needs}.")
        if panel.split == "tie" and self.task != "pairwise":
            raise ValueError(f"judges.{name}: split: tie is for task: pairwise.")

    @property
    def reader(self) -> DatasetSource | None:
        """A user's own questions replace an inherited data set."""
        return None if self.questions else self.dataset

    @property
    def voting_rule(self) -> str:
        return self.label_rule or ("mean" if self.task == "rating" else "majority")

    @property
    def assumed_verdict(self) -> float | None:
        """The verdict that `unparsed:` names, if it names one."""
        if self.scale and self.pass_at is not None and self.unparsed in ("correct", "incorrect"):
            return self.scale[self.unparsed == "correct"]
        return read_verdict(self.unparsed, self.task, self.scale)

    @property
    def judges_every_answer(self) -> bool:
        """Whether some judge sees every answer or ordered pair, not only those on record."""
        recorded = (isinstance(j, RecordedJudge | PanelJudge) for j in self.judges.values())
        return bool(self.probes) or not all(recorded)

    @property
    def scores_answers_alone(self) -> bool:
        return any(judge.strategy == "pointwise" for judge in self.judges_of(LiveJudge).values())

    def task_of(self, judge: str) -> tuple[str, tuple[float, float] | None]:
        """The task and the scale of a judge's own replies."""
        keys = self.judges[judge]
        if isinstance(keys, LiveJudge) and keys.strategy == "pointwise":
            return "rating", keys.scale
        return self.task, self.scale

    def markers_of(self, judge: str) -> dict[str, str]:
        """What a judge is asked to write for each verdict, in a fixed order."""
        task, scale = self.task_of(judge)
        own = getattr(self.judges[judge], "markers", {})
        if scale is None:
            return {
                w: (own or MARKERS[task])[w] for w in VERDICTS[task] if w in (own or MARKERS[task])
            }
        if own:
            return dict(sorted(own.items(), key=lambda entry: float(entry[0])))
        whole = range(math.ceil(scale[0]), math.floor(scale[1]) + 1)
        ratings = sorted({*scale, *whole[:: max(len(whole) // 10, 1)]})
        return {f"{rating:g}": f"[[{rating:g}]]" for rating in ratings}

    def generated_systems(self, writer: str) -> list[str]:
        samples = self.generate[writer].samples
        return [writer] if samples == 1 else [f"{writer}-{k}" for k in range(1, samples + 1)]

    def probes_of(self, judge: str) -> list[Probe]:
        chosen = (probe for probe in self.probes if judge in (probe.judges or self.judges))
        return [probe for probe in chosen if not self._why_not(probe, judge)]

    def prompts_of(self, probe: Probe) -> list[str]:
        return probe.prompts or [f"{self.task}-reworded"] * (probe.kind == "prompt")

    def parser_of(self, judge: str) -> Parser | None:
        """A judge's own parser; or the study's, unless the judge has markers of its own."""
        keys = self.judges[judge]
        return getattr(keys, "parser", None) or (
            None if getattr(keys, "markers", {}) else self.parser
        )

    def model_of(self, judge: str) -> str:
        return str(getattr(self.judges[judge], "model", judge))

    def own_systems(self, judge: str) -> list[str]:
        """The systems that have the judge's name, or that its model generates."""
        writers = [name for name, w in self.generate.items() if w.model == self.model_of(judge)]
        return list(
            dict.fromkeys([judge, *(s for w in writers for s in self.generated_systems(w))])
        )

    def judges_of(self, kind: type[J]) -> dict[str, J]:
        return {name: judge for name, judge in self.judges.items() if isinstance(judge, kind)}
