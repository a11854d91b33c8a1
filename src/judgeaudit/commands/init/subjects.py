"""Which system and which criterion each column grades, and what its grader is called."""

from judgeaudit.commands.init.choices import Choices
from judgeaudit.commands.init.graders import Grader, Graders
from judgeaudit.commands.init.texts import Roles
from judgeaudit.tables import vocabulary as v


def find_systems(graders: Graders, roles: Roles) -> None:
    for grader in graders.found:
        named = [s for s in roles.systems if f"_{s}_" in f"_{grader.column.plain_name}_"]
        grader.system = max(named, key=len, default="")


def find_criteria(graders: Graders, choices: Choices) -> None:
    """Without labels, each column is a judge. With them, columns are matched by what they grade."""
    of_judges = {grader.subject for grader in graders.judges}

    def is_a_criterion(grader: Grader) -> bool:
        in_both = grader.by_people and grader.subject in of_judges
        said = choices.names("criterion", grader.column.name)
        return bool(grader.subject) and (
            said or in_both or v.mentions(grader.subject, v.OF_CRITERIA)
        )

    labelled = {grader.subject for grader in graders.people if is_a_criterion(grader)}
    if labelled and len(labelled | {g.subject for g in graders.judges if is_a_criterion(g)}) > 1:
        for grader in graders.found:
            is_known = grader.by_people or grader.subject in labelled
            own = grader.subject if is_known else _same_stem(grader.subject, labelled)
            grader.criterion = own or "all"


def _same_stem(subject: str, labelled: set[str]) -> str:
    """human_relevant and answer_relevancy grade the same thing."""
    own, stems = v.stems_of(subject), {name: v.stems_of(name) for name in sorted(labelled)}
    if inside := [name for name, stem in stems.items() if f"_{stem}_" in f"_{own}_"]:
        return min(inside, key=len)
    alike = [name for name, stem in stems.items() if own.startswith(stem) or stem.startswith(own)]
    return alike[0] if subject and len(alike) == 1 else subject


def call_by_entries(graders: Graders) -> None:
    def place(grader: Grader) -> tuple[str, bool, str, str]:
        entry = grader.column.entry
        name = (entry.who or ("" if grader.criterion else entry.what)) if entry else ""
        return name or grader.name, grader.by_people, grader.criterion, grader.system

    places = [place(grader) for grader in graders.found]
    for grader, own in zip(graders.found, places, strict=True):
        if grader.column.entry and places.count(own) == 1:
            grader.called = own[0]
