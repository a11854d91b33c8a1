"""The keys of a study file. config/study.schema.json is generated from these models."""

import re
from collections.abc import Collection, Mapping, Set
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import (
    BeforeValidator,
    Field,
    GetPydanticSchema,
    PlainSerializer,
    field_validator,
    model_validator,
)
from pydantic_core import core_schema

from judgeaudit.core.cells import HUMAN
from judgeaudit.core.tasks import CORRECTNESS, RATING, TASKS, Task
from judgeaudit.study import checks
from judgeaudit.study.base import (
    ALL_IF_WHOLE_SHARE,
    AnyCase,
    Columns,
    PassedOn,
    Section,
    TableFile,
    TableSource,
    Texts,
    VerdictWords,
    one_or_more,
    shorthand,
    unless_given,
)
from judgeaudit.study.deciding import HoldoutEntry, check_deciding
from judgeaudit.study.gate import GateEntry
from judgeaudit.study.judges import (
    BEST,
    CALLED,
    DERIVED,
    CascadeJudge,
    ChatJudge,
    DebateJudge,
    Judge,
    PanelJudge,
    Parser,
    RecordedJudge,
    Scoring,
)
from judgeaudit.study.models import Budget, Writer
from judgeaudit.study.probes import Probe, ProbeEntry

J = TypeVar("J")
_NAMES = core_schema.literal_schema(list(TASKS))
_BY_NAME = GetPydanticSchema(
    lambda *_: core_schema.no_info_after_validator_function(TASKS.__getitem__, _NAMES)
)


class DatasetSource(Section):
    """A reader that turns a data set's own files into tables."""

    reader: str
    """A bundled reader's name, or module:function."""
    files: Texts = Field(default_factory=list)
    """The reader's files, where they are not pinned downloads."""
    options: PassedOn = Field(default_factory=dict)
    """Passed to the reader."""
    values: VerdictWords = unless_given(default_factory=dict)
    """The files' word for a label or verdict, then ours. An empty value means none."""


class Published(TableFile):
    """Values from a paper, to stand beside the recomputed ones."""

    final_zeros: ClassVar[bool] = True

    columns: Columns = unless_given(default_factory=dict)
    values: VerdictWords = unless_given(default_factory=dict)
    """The file's name for a judge, metric, subject, slice or probe, then the study's."""
    encoding: str = Field("utf-8", exclude_if=lambda encoding: encoding == "utf-8")
    sheet: str | None = unless_given(default=None)
    replication: bool = False
    """True where the study follows the paper's protocol on other data."""

    @property
    def denies_replication(self) -> bool:
        """Only a false that is written holds against a sample or a holdout."""
        return "replication" in self.model_fields_set and not self.replication


_IN_A_PATH = r"[^/\\?#%\x00-\x1f]+"


class Downloads(Section):
    """Files of a GitHub repository or a Hugging Face data set. Name one as download:PATH."""

    repo: str = Field(pattern=r"^(datasets/)?\w[\w.-]*/\w[\w.-]*$")
    """owner/name, or datasets/owner/name for Hugging Face."""
    commit: Annotated[str, AnyCase] = Field(pattern=r"^[0-9a-f]{40}$")
    files: dict[str, Annotated[str, AnyCase, Field(pattern=r"^[0-9a-f]{64}$")]]
    """Each file's path in the repository, and its SHA-256."""

    @field_validator("files")
    @classmethod
    def _check_paths(cls, files: dict[str, str]) -> dict[str, str]:
        for path in files:
            if not all(re.fullmatch(_IN_A_PATH, p) and p.strip(".") for p in path.split("/")):
                raise ValueError(f"{path!r} is no plain path inside a repository.")
        return files


class Sample(Section):
    """A sample of the items, spread evenly over the categories."""

    size: int = Field(ge=1)
    seed: int = 0
    """Apart from the study's seed, which can then change without a new call."""

    @field_validator("size", mode="before")
    @classmethod
    def _check_size(cls, size: Any) -> Any:
        if isinstance(size, bool) or (isinstance(size, float) and size <= 1):
            raise ValueError(
                "give a number of items, such as 100, or leave it out for all of them."
            )
        return size


def _size_alone(given: Any) -> Any:
    return given if isinstance(given, dict) else {"size": given}


def _with_description(entry: Any) -> tuple[str, Any]:
    if not isinstance(entry, Mapping):
        return str(entry), None
    if "name" in entry and entry.keys() <= {"name", "description"}:
        return str(entry["name"]), entry.get("description")
    if len(entry) != 1:
        raise ValueError("write each entry as a name, or as name: its description.")
    return next(iter(entry.items()))


def _described(given: Any) -> Any:
    """A name with no description is its own."""
    is_listed = isinstance(given, Collection) and not isinstance(given, str | bytes | Mapping | Set)
    if is_listed:
        given = dict(map(_with_description, given))
    if not isinstance(given, dict):
        return given
    return {str(name): str(name) if about is None else about for name, about in given.items()}


_DESCRIBED = BeforeValidator(
    _described, json_schema_input_type=list[str | dict[str, str]] | dict[str, str]
)
_SIZE_ALONE = BeforeValidator(_size_alone, json_schema_input_type=int | Sample)


class StudyConfig(Section):
    """A judgeaudit study."""

    extends: str | None = Field(None, exclude=True)
    """A bundled study, or a file beside this one. Judges are added to; other keys replaced."""
    only: Texts | None = Field(None, exclude=True)
    """The judges to keep, of those listed or inherited."""
    title: str = ""
    description: str = ""
    """Shown in the report."""
    task: Annotated[Task, _BY_NAME, AnyCase, PlainSerializer(str)]
    scale: tuple[float, float] | None = None
    """The lowest and the highest rating."""
    off_scale: Annotated[Literal["refuse", "keep"] | None, AnyCase] = unless_given(default=None)
    """With keep, a rating beyond the scale counts as it stands."""
    classes: Annotated[dict[str, str], _DESCRIBED] = unless_given(default_factory=dict)
    """Those of a classification: a list of names, or names with a description each."""
    downloads: Downloads | None = unless_given(default=None)
    criteria: Annotated[dict[str, str], _DESCRIBED] = Field(default_factory=dict)
    """Things to grade, each on its own: a list of names, or names with a description each."""
    dataset: Annotated[DatasetSource, shorthand("reader", DatasetSource)] | None = None
    questions: TableSource | None = None
    """Questions without answers, for generate."""
    sample: Annotated[Annotated[Sample, _SIZE_ALONE] | None, ALL_IF_WHOLE_SHARE] = None
    answers: TableSource | None = None
    generate: dict[str, Writer] = Field(default_factory=dict)
    """Models that write answers, by the name of the system."""
    labels: TableSource | None = None
    labeller: str = Field(HUMAN, min_length=1)
    """What results call the labels. Change it where they do not come from people."""
    label_sampling: Annotated[Literal["random", "by_verdict", "by_label"], AnyCase] = Field(
        "random", exclude_if=lambda sampling: sampling == "random"
    )
    """How the labelled answers were chosen. The estimates depend on it."""
    sampled_by: str | None = unless_given(default=None)
    """Under by_verdict, the judge within whose verdicts they were drawn."""
    holdout: HoldoutEntry | None = unless_given(default=None)
    judges: dict[str, Judge] = Field(default_factory=dict)
    """Without any, the study reports what its labels say."""
    parser: Parser | None = None
    """The parser of every judge that does not name its own."""
    probes: Annotated[list[ProbeEntry], one_or_more(str, ProbeEntry)] = Field(default_factory=list)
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
    slice_by: str | Annotated[list[str], Field(min_length=1)] = "category"
    """The column of the answers file whose values are the slices, or a list of such columns."""
    slices: dict[str, Texts] = unless_given(default_factory=dict)
    """Slices that each gather some of slice_by's values. A * in a value fits any text."""
    averages: dict[str, Texts] = Field(default_factory=dict)
    """More slices, each the unweighted mean of the slices that it lists."""
    round_before_averaging: int | None = Field(None, ge=0, le=9, exclude_if=lambda n: n is None)
    """The decimals to which values are rounded before slices' or raters' are averaged."""
    systems: Texts | None = None
    """The systems that get a win rate or a score. By default all."""
    raters: Texts | None = None
    """The raters who are compared with each other. By default all who are named."""
    alt_test_margin: float = Field(0.1, ge=0, lt=1, exclude_if=lambda margin: margin == 0.1)
    """The ε of the alternative annotator test: how far a rater may lead and still be replaced."""
    pooled_scores: bool = False
    """Also score systems by exact match against the references plus the accepted answers."""
    metrics: Texts = Field(default_factory=list)
    """Metrics that are computed only on request, and your own as module:name."""
    skip_metrics: Texts = Field(default_factory=list)
    published: Annotated[Published, shorthand("path", Published)] | None = None
    archives: Texts = Field(default_factory=list)
    """Archives of calls, which are read before the store."""
    budget: Budget = Field(default_factory=Budget)
    shards: int = Field(1, ge=1, le=1000)
    """How many jobs share the calls of a stage, on a cluster."""
    seed: int = 0

    @model_validator(mode="after")
    def _check(self) -> Self:
        task = self.task.of(self.classes) if self.task.is_nominal else self.task
        self.task = replace(task, scale=self.scale, keeps_off_scale=self.off_scale == "keep")
        checks.check_task(self)
        checks.check_judges(self)
        check_deciding(self)
        checks.check_probes(self)
        return self

    @property
    def reader(self) -> DatasetSource | None:
        """A user's own questions replace an inherited data set."""
        return None if self.questions else self.dataset

    @property
    def voting_rule(self) -> str:
        return self.label_rule or self.task.voting_rule

    @property
    def class_task(self) -> Task:
        """The task by which verdicts are equal or not: ratings pass or fail under `pass_at`."""
        return self.task if self.pass_at is None else CORRECTNESS

    @property
    def each_criterion(self) -> list[str]:
        """A study that names none has one, whose name is empty."""
        return list(self.criteria) or [""]

    @property
    def skipped_metrics(self) -> list[str]:
        """Those of `skip_metrics` that it can do without: a gate holds cells to their coverage."""
        return [name for name in self.skip_metrics if not (self.gate and name == "coverage")]

    @property
    def slice_columns(self) -> list[str]:
        return [self.slice_by] if isinstance(self.slice_by, str) else self.slice_by

    @property
    def assumed_verdict(self) -> float | None:
        """The verdict that `unparsed:` names, if it names one."""
        if self.scale and self.unparsed in self.class_task.verdicts:
            return self.scale[int(self.class_task.verdicts[self.unparsed])]
        return self.task.read(self.unparsed)

    @property
    def judges_every_answer(self) -> bool:
        """Whether some judge sees every answer or ordered pair, not only those on record."""
        recorded = (isinstance(j, (RecordedJudge, *DERIVED)) for j in self.judges.values())
        return bool(self.probes) or not all(recorded)

    @property
    def calls_models(self) -> bool:
        return bool(self.generate or self.judges_of(ChatJudge))

    @property
    def called_judges(self) -> list[str]:
        """Debates come last, since their first calls are their members'."""
        return [name for kind in CALLED for name in sorted(self.judges_of(kind))]

    @property
    def full_judges(self) -> list[str]:
        """Not the cascades, whose figures are on the trials that they choose to keep."""
        return [name for name, judge in self.judges.items() if not isinstance(judge, CascadeJudge)]

    @property
    def is_revealed(self) -> bool:
        return bool(self.holdout and self.holdout.reveal)

    @property
    def score_judges(self) -> dict[str, float | str]:
        """Those whose scores become passes and fails, each with its `pass_at`."""
        scoring = self.judges_of(Scoring).items()
        return {name: judge.pass_at for name, judge in scoring if judge.pass_at is not None}

    @property
    def tuned_judges(self) -> set[str]:
        """Those whose thresholds, and so their verdicts, are chosen on the labels."""
        best = (name for name, mark in self.score_judges.items() if mark == BEST)
        return {*best, *self.judges_of(CascadeJudge)}

    @property
    def denies_replication(self) -> bool:
        return bool(self.published and self.published.denies_replication)

    def is_pointwise(self, judge: str) -> bool:
        return getattr(self.judges[judge], "strategy", "") == "pointwise"

    def task_of(self, judge: str) -> Task:
        """The task of a judge's own replies."""
        keys: Any = self.judges[judge]
        rates = self.is_pointwise(judge) or getattr(keys, "pass_at", None) is not None
        return RATING.on(keys.scale) if rates else self.task

    def task_alone(self, judge: str) -> Task:
        """The task of its verdicts on single answers, as the table of verdicts holds them."""
        return self.task_of(judge) if self.is_pointwise(judge) else self.task

    def markers_of(self, judge: str) -> dict[str, str]:
        """What a judge is asked to write for each verdict, in a fixed order."""
        task, own = self.task_of(judge), getattr(self.judges[judge], "markers", {})
        if not task.scale:
            markers = own or task.markers
            return {word: markers[word] for word in task.verdicts if word in markers}
        if own:
            return dict(sorted(own.items(), key=lambda entry: float(entry[0])))
        return dict(task.usual_markers)

    def prompting_of(self, judge: str) -> tuple[object, ...]:
        """Chat judges that agree in this open a trial with the same messages."""
        keys, task = self.judges_of(ChatJudge)[judge], self.task_of(judge)
        markers = self.markers_of(judge).items()
        return keys.prompt or task.name, keys.system_prompt, task.scale, *markers

    def generated_systems(self, writer: str) -> list[str]:
        samples = self.generate[writer].samples
        return [writer] if samples == 1 else [f"{writer}-{k}" for k in range(1, samples + 1)]

    def probes_of(self, judge: str) -> list[Probe]:
        chosen = (probe for probe in self.probes if judge in (probe.judges or self.judges))
        return [probe for probe in chosen if not checks.why_not(self, probe, judge)]

    def prompts_of(self, probe: Probe) -> list[str]:
        return probe.prompts or [f"{self.task}-reworded"] * (probe.kind == "prompt")

    def parser_of(self, judge: str) -> Parser | None:
        """A judge's own parser; or the study's, unless that would replace the judge's markers."""
        keys = self.judges[judge]
        by_markers = getattr(keys, "markers", {}) or getattr(keys, "structured", False)
        displaced = by_markers and self.parser and self.parser.replaces_markers
        return getattr(keys, "parser", None) or (None if displaced else self.parser)

    def model_of(self, judge: str) -> str:
        return str(getattr(self.judges[judge], "model", judge))

    def own_systems(self, judge: str) -> list[str]:
        """The systems that have the judge's name, or that its model generates."""
        writers = [name for name, w in self.generate.items() if w.model == self.model_of(judge)]
        written = (system for writer in writers for system in self.generated_systems(writer))
        return list(dict.fromkeys([judge, *written]))

    def with_panels(self, judges: set[str]) -> set[str]:
        """These judges, and the debates, panels and cascades that any of them takes part in."""
        for kind in (DebateJudge, PanelJudge, CascadeJudge):
            juries: Any = self.judges_of(kind).items()
            judges = judges | {name for name, jury in juries if judges & set(jury.members)}
        return judges

    def speakers_of(self, judge: str) -> list[str]:
        """The judges whose keys make its calls: a debate's members, or else itself."""
        keys = self.judges[judge]
        return keys.members if isinstance(keys, DebateJudge) else [judge]

    def judges_of(self, kind: type[J]) -> dict[str, J]:
        return {name: judge for name, judge in self.judges.items() if isinstance(judge, kind)}
