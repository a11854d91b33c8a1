"""The keys of each kind of judge."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from judgeaudit.core.tasks import read_number
from judgeaudit.study.base import (
    AnyCase,
    Section,
    TableOptions,
    Texts,
    VerdictWords,
    fold_kind,
    unless_given,
)
from judgeaudit.study.models import Called, LocalModel, OpenAIModel, Price, Prompted

SCORES = ("first_score", "second_score")
BEST = "best"
CASCADE_RISK = 0.05
"""The most that a cascade may risk missing its target."""


def _check_pass_at(given: Any) -> Any:
    is_best = str(given).strip().casefold() == BEST
    if not is_best and read_number(str(given)) is None:
        raise ValueError("give the lowest score that passes, or best.")
    return BEST if is_best else read_number(str(given))


class Scoring(Section):
    pass_at: Annotated[float | Literal["best"], BeforeValidator(_check_pass_at)] | None = Field(
        None, exclude_if=lambda pass_at: pass_at is None
    )
    """In a correctness study: it gives scores on its scale, and passes from this one up."""


class Parser(Section):
    """How a verdict is read from a reply. With neither regex nor json_field, by its markers."""

    regex: str | None = None
    """A regular expression whose first group, or whole match, is the verdict."""
    json_field: str | None = None
    """A field of the JSON object in the reply; a dot reaches into nested objects."""
    values: VerdictWords = Field(default_factory=dict)
    """The reply's word for a verdict, then ours."""
    take: Annotated[Literal["first", "last", "only"] | None, AnyCase] = Field(
        None, exclude_if=lambda take: take is None
    )
    """Which of several markers holds. By default the last, if it is plainly the conclusion."""

    @property
    def replaces_markers(self) -> bool:
        return self.regex is not None or self.json_field is not None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.regex is not None and self.json_field is not None:
            raise ValueError("give either regex or json_field.")
        try:
            re.compile(self.regex or "")
        except re.error as error:
            raise ValueError(f"the regex is not valid: {error}.") from error
        return self


class RecordedJudge(TableOptions, Scoring):
    """Verdicts or replies that already exist."""

    kind: Literal["recorded"]
    path: str | None = None
    """Leave it out where the study's dataset reader brings this judge's verdicts."""
    probability_of: Annotated[str, AnyCase] = "verdict"
    """What the probability column is the probability of: by default, the row's own verdict."""
    equal_scores: Annotated[Literal["tie", "first", "second"] | None, AnyCase] = unless_given(
        default=None
    )
    """The verdict where first_score equals second_score. By default a tie."""
    order_unknown: bool = unless_given(default=False)
    """True where first and second name the answers, but not the order that the judge saw."""
    parser: Parser | None = None
    scale: tuple[float, float] | None = unless_given(default=None)
    """The lowest and the highest score, under pass_at."""
    price: Price | None = unless_given(default=None)
    """What one of its verdicts cost, as call."""

    @property
    def score_columns(self) -> list[str]:
        """Those of the file that hold its scores, or that the mapping names as two answers'."""
        if self.scale and "verdict" not in self.columns:
            return self.names_of("score")
        layers = (self.columns, *self.stack)
        return [name for layer in layers for ours in SCORES for name in layer.get(ours, ())]


class LexicalJudge(Section):
    """A rule on the text alone."""

    kind: Literal["lexical"]
    metric: Annotated[Literal["exact_match", "token_f1", "contains", "longer"], AnyCase]
    threshold: float = Field(0.5, ge=0, le=1)
    """The token F1 from which an answer is correct."""


class Jury(Section):
    """Other judges of the study, who vote."""

    members: Texts = Field(min_length=2)
    split: Annotated[Literal["unparsed", "tie"], AnyCase] = "unparsed"
    """What it says of a pair when no verdict has a majority."""


class PanelJudge(Jury):
    """A vote among other judges of the study."""

    kind: Literal["panel"]
    rule: Annotated[Literal["majority", "mean", "peer_weighted"] | None, AnyCase] = None
    """By default `mean` for ratings, and `majority` otherwise."""


class DebateJudge(Jury):
    """Other judges of the study read one another's reasons, answer again, and then vote."""

    kind: Literal["debate"]
    rounds: int = Field(1, ge=1, le=10)
    """How often each member reads the others and answers again, after its own first reply."""
    rule: Annotated[Literal["majority", "mean"] | None, AnyCase] = None
    """By default `mean` for ratings, and `majority` otherwise."""


class CascadeJudge(Section):
    """Asks other judges of the study in turn, and keeps the first verdict that is safe enough."""

    kind: Literal["cascade"]
    members: Texts = Field(min_length=1)
    target_accuracy: float = Field(0.9, gt=0, lt=1)
    """What the kept verdicts are to reach on new items, with 95% confidence."""


class LiveJudge(Called, Scoring):
    """A judge that is called."""

    parser: Parser | None = None
    strategy: Annotated[Literal["direct", "rubric", "pointwise"], AnyCase] = "direct"
    """rubric: it first writes one for each question. pointwise: it rates each answer alone."""
    scale: tuple[float, float] = (1, 10)
    """The scale of a pointwise judge, or of one with pass_at."""
    bypass: bool = False
    """Make no call for an exact match (correct) or an empty answer (incorrect)."""


class ChatJudge(LiveJudge, Prompted):
    rubric_prompt: str = "rubric"
    markers: VerdictWords = Field(default_factory=dict)
    """What it is to write for each verdict, in place of the default markers."""


class OpenAIJudge(ChatJudge, OpenAIModel):
    """Any server that speaks chat completions."""

    structured: bool = unless_given(default=False)
    """Ask for the verdict by JSON schema, with the reason first."""

    @model_validator(mode="after")
    def _check_structured(self) -> Self:
        if self.structured and "response_format" in self.extra:
            raise ValueError("give either structured or extra.response_format.")
        if self.structured and self.parser and self.parser.replaces_markers:
            raise ValueError(
                "a structured reply needs no regex or json_field. Set markers to the words that "
                "your prompt asks for."
            )
        return self


class LocalJudge(ChatJudge, LocalModel):
    """A Hugging Face model, run in this process."""

    mode: Annotated[Literal["generate", "score"], AnyCase] = "generate"
    """score: take the likeliest marker, in place of writing a reply."""


class PythonJudge(LiveJudge):
    """Your own function."""

    kind: Literal["python"]
    function: str = Field(pattern=".:.")
    """module:function"""
    concurrency: int = Field(1, ge=1, le=1024)


CALLED = (LiveJudge, DebateJudge)
DERIVED = (PanelJudge, CascadeJudge)
"""They have no replies, since their verdicts are made from other judges'."""
Judge = Annotated[
    RecordedJudge
    | LexicalJudge
    | PanelJudge
    | DebateJudge
    | CascadeJudge
    | OpenAIJudge
    | LocalJudge
    | PythonJudge,
    Field(discriminator="kind"),
    BeforeValidator(fold_kind),
]
