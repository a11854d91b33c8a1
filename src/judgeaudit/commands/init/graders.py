"""The columns that hold people's labels or a judge's verdicts."""

from dataclasses import dataclass, field

from judgeaudit.commands.init.columns import Column
from judgeaudit.tables import vocabulary as v

BOOKKEEPING, CONSTANT = "bookkeeping", "the same on every row"
SURELY_PEOPLE = (*v.RATERS, *v.HUMANS, "annotation")
"""Unless a model is named beside them."""
GENERIC = (
    *v.OF_LABELS,
    *v.OF_SCORES,
    *v.OF_OUTCOMES,
    *v.LISTS_OF_GRADES,
    "is",
    "value",
    "stringvalue",
    "0",
)
OWNERS = (*v.OF_PEOPLE, *v.OF_JUDGES)


@dataclass(eq=False)
class Grader:
    column: Column
    by_people: bool
    stated: bool = False
    """Whether its name or the user says whose it is."""
    by_row: bool = False
    """Whether the column `rater` or `judge` says, row by row, which person or model gave it."""
    system: str = ""
    """Whose answers it grades, where each system has its own columns."""
    criterion: str = ""
    called: str = ""
    """Its entry's name in a list, where that is enough to tell it from the others."""
    in_doubt: bool = False
    """Whether its name could be a person's as well as a model's."""
    better_low: bool = False
    """Whether the file says so."""

    def _parts(self) -> list[str]:
        name = f"_{self.column.plain_name}_".replace(f"_{self.system}_", "_", 1)
        return list(filter(None, name.split("_")))

    @property
    def name(self) -> str:
        """Of the judge or the rater, which the columns of several criteria or systems share."""
        if self.called:
            return self.called
        if not self.criterion:
            who = self.column.entry.who if self.column.entry else ""
            return "_".join(self._parts()) if self.system else f"{who} {self.column.title}".strip()
        own = [p for p in self._parts() if p not in self.criterion.split("_") and p not in GENERIC]
        return "_".join(own) or ("" if self.by_people else "judge")

    @property
    def subject(self) -> str:
        """What is left of its name without whose it is: clarity, of human_2_clarity_score."""
        own = (p for p in self._parts() if not v.mentions(p, OWNERS) and p not in GENERIC)
        return "_".join(p for p in own if not p[0].isdigit() and len(p) > 1)


@dataclass
class Graders:
    found: list[Grader] = field(default_factory=list)
    unused: dict[Column, str] = field(default_factory=dict)
    """Columns that look like verdicts, with why each is not taken."""
    faults_in_rows: list[str] = field(default_factory=list)
    """Criteria and judges that may be better when low, where a column names each row's."""

    @property
    def people(self) -> list[Grader]:
        return [grader for grader in self.found if grader.by_people]

    @property
    def judges(self) -> list[Grader]:
        return [grader for grader in self.found if not grader.by_people]

    def drop(self, grader: Grader, why: str) -> None:
        self.found.remove(grader)
        self.unused[grader.column] = why
