"""The keys of each kind of judge."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from judgeaudit.study.base import AnyCase, Section, TableOptions, Texts, VerdictWords


class Parser(Section):
    """How a verdict is read from a reply, in place of the default markers."""

    regex: str | None = None
    """A regular expression whose first group, or whole match, is the verdict."""
    json_field: str | None = None
    """A field of the JSON object in the reply; a dot reaches into nested objects."""
    values: VerdictWords = Field(default_factory=dict)
    """The reply's word for a verdict, then ours."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.regex is None) == (self.json_field is None):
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


def _fold_kind(judge: Any) -> Any:
    if isinstance(judge, dict) and isinstance(judge.get("kind"), str):
        return {**judge, "kind": judge["kind"].strip().casefold()}
    return judge


Judge = Annotated[
    RecordedJudge | LexicalJudge | PanelJudge,
    Field(discriminator="kind"),
    BeforeValidator(_fold_kind),
]
