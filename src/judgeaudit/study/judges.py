"""The keys of each kind of judge."""

import re
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from judgeaudit.study.base import AnyCase, Section, TableOptions, Texts, VerdictWords, fold_kind
from judgeaudit.study.models import Called, LocalModel, OpenAIModel, Prompted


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


class RecordedJudge(TableOptions):
    """Verdicts or replies that already exist."""

    kind: Literal["recorded"]
    path: str | None = None
    """Leave it out where the study's dataset reader brings this judge's verdicts."""
    probability_of: Annotated[
        Literal["verdict", "first", "second", "correct", "incorrect"], AnyCase
    ] = "verdict"
    """What the probability column is the probability of: by default, the row's own verdict."""
    parser: Parser | None = None


class LexicalJudge(Section):
    """A rule on the text alone."""

    kind: Literal["lexical"]
    metric: Annotated[Literal["exact_match", "token_f1", "contains", "longer"], AnyCase]
    threshold: float = Field(0.5, ge=0, le=1)
    """The token F1 from which an answer is correct."""


class PanelJudge(Section):
    """A vote among other judges of the study."""

    kind: Literal["panel"]
    members: Texts = Field(min_length=2)
    rule: Annotated[Literal["majority", "mean", "peer_weighted"] | None, AnyCase] = None
    """By default `mean` for ratings, and `majority` otherwise."""
    split: Annotated[Literal["unparsed", "tie"], AnyCase] = "unparsed"
    """What a pairwise panel says when no verdict has a majority."""


class LiveJudge(Called):
    """A judge that is called."""

    parser: Parser | None = None
    strategy: Annotated[Literal["direct", "rubric", "pointwise"], AnyCase] = "direct"
    """rubric: it first writes one for each question. pointwise: it rates each answer alone."""
    scale: tuple[float, float] = (1, 10)
    """The scale of a pointwise judge."""
    bypass: bool = False
    """Make no call for an exact match (correct) or an empty answer (incorrect)."""


class ChatJudge(LiveJudge, Prompted):
    rubric_prompt: str = "rubric"
    markers: VerdictWords = Field(default_factory=dict)
    """What it is to write for each verdict, in place of the default markers."""


class OpenAIJudge(ChatJudge, OpenAIModel):
    """Any server that speaks chat completions."""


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


Judge = Annotated[
    RecordedJudge | LexicalJudge | PanelJudge | OpenAIJudge | LocalJudge | PythonJudge,
    Field(discriminator="kind"),
    BeforeValidator(fold_kind),
]
