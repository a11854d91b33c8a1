"""What the parts of a study file have in common."""

import os
from typing import Annotated, Any, ClassVar, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SerializationInfo,
    SerializerFunctionWrapHandler,
    WrapSerializer,
    field_validator,
    model_validator,
)

from judgeaudit.core.errors import suggest
from judgeaudit.core.tasks import read_number
from judgeaudit.study.expressions import check_records

ABOUT_VERDICTS = ("verdict", "reply", "rater", "probability")
"""The columns of a file that no judge may see."""
OF_ITEMS = ("question", "category", "group", "reference")
LISTS_OF_TEXTS = ("context", "reference")
OF_ANSWERS = ("item", "system", "answer", *OF_ITEMS)


class UnknownKeyError(ValueError):
    def __init__(self, key: str, known: list[str]) -> None:
        super().__init__(f"unknown key {key!r}. {suggest(key, known)}")
        self.key = key


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        coerce_numbers_to_str=True,
        # Finding them takes as long as all other imports, and only the schema shows them.
        use_attribute_docstrings="JUDGEAUDIT_SCHEMA" in os.environ,
        allow_inf_nan=False,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        given = {str(key).strip(): value for key, value in given.items()}
        for key in given:
            if key == "api_key":
                raise ValueError(
                    "a key never goes in a file. Put it in an environment variable, and give "
                    "that variable's name as api_key_env."
                )
            if key not in cls.model_fields:
                raise UnknownKeyError(key, list(cls.model_fields))
        # A key that is typed with nothing after it keeps its default.
        return {key: value for key, value in given.items() if value is not None}


def _fold(value: Any) -> Any:
    return value.strip().casefold() if isinstance(value, str) else value


def fold_kind(section: Any) -> Any:
    if isinstance(section, dict) and "kind" in section:
        return {**section, "kind": _fold(section["kind"])}
    return section


def _as_list(value: Any) -> Any:
    return [] if value is None else [value] if isinstance(value, str | int | float) else value


def _words_as_text(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {str(word): "" if verdict is None else str(verdict) for word, verdict in value.items()}


def _none_if_whole_share(sample: Any) -> Any:
    """1.0 is all of them, and 1 is one."""
    return None if read_number(str(sample)) == 1 and "." in str(sample) else sample


ALL_IF_WHOLE_SHARE = BeforeValidator(_none_if_whole_share)
AnyCase = BeforeValidator(_fold)
_WORDS = BeforeValidator(_words_as_text, json_schema_input_type=dict[str, str | float | None])
VerdictWords = Annotated[dict[str, str], _WORDS]


def shorthand(key: str, section: type[Section]) -> BeforeValidator:
    """Lets a section be written as its main value alone."""
    return BeforeValidator(
        lambda value: {key: value} if isinstance(value, str) else value,
        json_schema_input_type=str | section,
    )


def one_or_more(alone: Any, listed: Any = None) -> BeforeValidator:
    """Lets a list of one word or number be written without its brackets."""
    return BeforeValidator(_as_list, json_schema_input_type=alone | list[listed or alone])  # type: ignore[misc]


def unless_given(**options: Any) -> Any:
    """A key that is stored only where it is set, so that results made without it stay current."""
    return Field(exclude_if=lambda value: not value, **options)


def _as_json(value: Any, serialise: SerializerFunctionWrapHandler, info: SerializationInfo) -> Any:
    plain = serialise(value)
    return repr(value) if info.context == EXACT and plain != value else plain


EXACT = "exact"
"""The context of a dump that tells apart what JSON makes alike, such as the keys 1 and '1'."""
PassedOn = Annotated[dict[str, Any], WrapSerializer(_as_json, when_used="json")]
Texts = Annotated[list[str], one_or_more(str)]
Columns = dict[str, Texts]
Format = Literal["csv", "tsv", "json", "jsonl", "ndjson", "parquet", "xlsx"]


class TableOptions(Section):
    # Whether a workbook's numbers keep those that it shows. In an answer, they would change keys.
    final_zeros: ClassVar[bool] = False

    format: Annotated[Format | None, AnyCase] = unless_given(default=None)
    """Where the file's suffix does not tell."""
    records: Texts = unless_given(default_factory=list)
    """JMESPath to the list of rows. In a list of paths, each reaches into the last one's rows."""
    columns: Columns = Field(default_factory=dict)
    """Our column's name, then the file's name for it or a JMESPath. Null: the file has none."""
    stack: list[Columns] = unless_given(default_factory=list)
    """More columns. Each entry makes a row of its own from each of the file's rows."""
    repeated: Annotated[Literal["last"] | None, AnyCase] = unless_given(default=None)
    """With last, a later row about the same thing replaces an earlier one."""
    values: VerdictWords = Field(default_factory=dict)
    """The file's word for a verdict, then ours. An empty value means no verdict."""
    missing: Texts = unless_given(default_factory=list)
    """What the file writes for an empty cell, such as NA, in any column."""
    encoding: str = "utf-8"
    """The text encoding, such as cp1252 or utf-16."""
    sheet: str | None = None
    """The sheet of an xlsx file that has several."""

    @field_validator("records")
    @classmethod
    def _check_records(cls, paths: list[str]) -> list[str]:
        for path in paths:
            check_records(path)
        return paths

    def names_of(self, ours: str) -> list[str]:
        """The file's columns or paths that one of our columns is read from."""
        shared = self.columns.get(ours, [ours])
        return [name for more in self.stack or [{}] for name in more.get(ours, shared)]


class TableFile(TableOptions):
    path: str
    """Relative to the study file. A {name} in it fits many files, and becomes a column."""


TableSource = Annotated[TableFile, shorthand("path", TableFile)]
