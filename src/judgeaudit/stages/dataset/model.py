"""What a dataset reader is given, and what it returns."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ABSENT = "(This text is not in the files.)"
Row = dict[str, Any]
"""Any columns of a user's own file."""


@dataclass(frozen=True)
class Source:
    path: Path
    name: str
    """How lineage shows it: its address, or its path as written in the study."""


@dataclass
class Dataset:
    """Rows as mappings, with the columns of users' own files plus `source` and `row`."""

    items: list[Row] = field(default_factory=list)
    """item, question, and optionally category, group, context, reference and any others."""
    answers: list[Row] = field(default_factory=list)
    """item, system, answer."""
    labels: list[Row] = field(default_factory=list)
    """item; first and second, or system; verdict; optionally rater and criterion."""
    verdicts: dict[str, list[Row]] = field(default_factory=dict)
    """For each judge's name, rows like labels, with verdict or reply."""
    notes: list[str] = field(default_factory=list)
    """Things about the data that the report should say."""
    has_texts: bool = True
    """False where the files hold verdicts, but not all that was judged."""
    has_order: bool = True
    """False where the files do not say which of two answers a judge saw first."""
    appends_reruns: bool = False
    """True where a judge's later verdict on an answer replaces its earlier one."""
    scale: tuple[float, float] | None = None
    """Of the ratings, where the files or their tool state it. `init` proposes it."""
    checks: set[str] = field(default_factory=set)
    """The judges that are plain checks, such as a substring. `init` prefers the others."""


def origin(source: Source, row: int) -> Row:
    return {"source": source.name, "row": row}


def named(sources: list[Source], ending: str) -> Source:
    return next(source for source in sources if source.name.endswith(ending))
