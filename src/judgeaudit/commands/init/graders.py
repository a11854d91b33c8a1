"""Which columns hold people's labels, which hold a judge's verdicts, and what each grades."""

import itertools
from dataclasses import dataclass, field
from pathlib import PurePath

import pandas as pd

from judgeaudit.commands.init.choices import Choices, Doubt, Flag, UnsettledError
from judgeaudit.commands.init.columns import Column, determines, is_copied, rating_in
from judgeaudit.commands.init.texts import Roles
from judgeaudit.core.tasks import plain_word
from judgeaudit.tables import vocabulary as v

BOOKKEEPING, CONSTANT = "bookkeeping", "the same on every row"
_RATERS = ("rater", "annotator", "reviewer", "expert", "labeler", "labeller")
_SURELY_PEOPLE = (*_RATERS, "human", "manual", "annotation")
_GENERIC = (
    *v.OF_LABELS,
    *v.OF_SCORES,
    *v.OF_OUTCOMES,
    *v.LISTS_OF_GRADES,
    "is",
    "value",
    "stringvalue",
    "0",
)
_OWNERS = (*v.OF_PEOPLE, *v.OF_JUDGES)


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
        own = [p for p in self._parts() if p not in self.criterion.split("_") and p not in _GENERIC]
        return "_".join(own) or ("" if self.by_people else "judge")

    @property
    def subject(self) -> str:
        """What is left of its name without whose it is: clarity, of human_2_clarity_score."""
        own = (p for p in self._parts() if not v.mentions(p, _OWNERS) and p not in _GENERIC)
        return "_".join(p for p in own if not p[0].isdigit() and len(p) > 1)


@dataclass
class Graders:
    found: list[Grader] = field(default_factory=list)
    unused: dict[Column, str] = field(default_factory=dict)
    """Columns that look like verdicts, with why each is not taken."""

    @property
    def people(self) -> list[Grader]:
        return [grader for grader in self.found if grader.by_people]

    @property
    def judges(self) -> list[Grader]:
        return [grader for grader in self.found if not grader.by_people]

    def drop(self, grader: Grader, why: str) -> None:
        self.found.remove(grader)
        self.unused[grader.column] = why


def whose(columns: list[Column], question: str = "") -> Doubt:
    meanings = {"people's labels": "label", "a judge's verdicts": "judge", "neither": "ignore"}
    answers = {said: [Flag(flag, c.name) for c in columns] for said, flag in meanings.items()}
    names, values = ", ".join(c.name for c in columns), ", ".join(sorted(columns[0].words)[:4])
    return Doubt(question or f"What is in {names} ({values})?", answers)


def _of_votes(column: Column) -> Doubt:
    answers = {"yes": [Flag("label", column.name)], "no": [Flag("ignore", column.name)]}
    return Doubt(f"Is {column.name} a list of people's votes ({column.example})?", answers)


def _of_raters_answer(column: Column) -> Doubt:
    answers = {"the raters'": [Flag("label", column.name)]}
    answers["a system's, to be judged"] = [Flag("column", f"answer={column.name}")]
    return Doubt(f"Whose words are in {column.name} ({column.example})?", answers)


def graders_of(roles: Roles, choices: Choices, shown: str, in_pairs: bool) -> Graders:
    graders, unknown, lists = Graders(), [], []
    for column in roles.free + roles["verdict"]:
        flags = (flag for flag in ("label", "judge", "ignore") if choices.names(flag, column.name))
        if (flag := next(flags, "")) == "ignore":
            graders.unused[column] = "as you said"
        elif flag:
            by_row = _is_of_both_sides(column, roles)
            graders.found.append(Grader(column, by_row or flag == "label", True, by_row))
        elif column in roles["verdict"] or choices.names("criterion", column.name):
            graders.found.append(_by_name(column, roles, shown) or Grader(column, False))
        elif not _may_grade(column, roles, in_pairs):
            continue
        elif column.is_bookkeeping:
            graders.unused[column] = BOOKKEEPING
        elif verdicts := roles.detailed_by(column):
            graders.unused[column] = f"it is about {verdicts.name}"
        elif grader := _by_name(column, roles, shown):
            graders.found.append(grader)
            if column.holds_votes and not grader.by_people:
                graders.drop(grader, "a list, where a judge has one verdict")
                lists += [column] * (not grader.stated and not column.numbers)
        else:
            unknown.append(column)
    settled = {g.column for g in graders.found if _is_settled(g, choices)}
    _drop_constants(graders, settled)
    _drop_derived(graders, settled)
    doubts = _place_unknown(graders, unknown)
    doubts += [] if graders.people else map(_of_votes, lists)
    # A rater's accept or reject may be saved under the name answer.
    if roles["rater"] and not graders.people and "answer" not in choices.columns:
        doubts += [_of_raters_answer(column) for column in roles["answer"] if column.is_yes_no]
    _find_systems(graders, roles)
    _find_criteria(graders, choices)
    unclear = [g for g in _of_unclear_owner(graders) if g.column not in settled]
    doubts += [whose([grader.column]) for grader in unclear if not grader.subject]
    doubts += [whose(alike)] if (alike := [g.column for g in unclear if g.subject]) else []
    doubts += _of_unlike_raters(graders, settled)
    if doubts:
        raise UnsettledError(*doubts)
    _find_named_judges(graders, roles)
    _call_by_entries(graders)
    return graders


def _is_of_both_sides(column: Column, roles: Roles) -> bool:
    """Whether people and models each fill their own rows of it, whatever a flag calls it."""
    given = column.cells.str.strip() != ""
    sides = (who.cells[given].str.strip().isin(who.models) for who in roles["rater"])
    is_mixed = any(of_models.nunique() > 1 for of_models in sides)
    return is_mixed and bool(roles["item"]) and not determines(roles.about, column)


def _call_by_entries(graders: Graders) -> None:
    def place(grader: Grader) -> tuple[str, bool, str, str]:
        entry = grader.column.entry
        name = (entry.who or ("" if grader.criterion else entry.what)) if entry else ""
        return name or grader.name, grader.by_people, grader.criterion, grader.system

    places = [place(grader) for grader in graders.found]
    for grader, own in zip(graders.found, places, strict=True):
        grader.called = own[0] if places.count(own) == 1 else ""


def _find_named_judges(graders: Graders, roles: Roles) -> None:
    """A column that is the same on each judge's row is another judge's, unless all are."""
    if roles.has_several_judges:
        key = [*roles.about, *roles["repeat"]]
        own = [grader for grader in graders.judges if not is_copied(key, grader.column)]
        for grader in own if own or any(g.by_row for g in graders.people) else graders.judges:
            grader.by_row = True
    for grader in graders.people if roles["judge"] else ():
        grader.by_people = not grader.by_row


def _is_settled(grader: Grader, choices: Choices) -> bool:
    return any(choices.names(flag, grader.column.name) for flag in ("label", "judge"))


def _may_grade(column: Column, roles: Roles, in_pairs: bool) -> bool:
    names_winners = in_pairs and len(column.words - roles.paired_systems) <= 2 < len(column.words)
    name = column.last_name if column.entry else column.name
    is_reason = v.mentions(name, v.OF_REASONS) and not v.mentions(name, v.OF_SCORES)
    in_free_words = is_reason and not (column.numbers or column.is_yes_no)
    may_be = column.may_be_verdicts or names_winners
    return may_be and not in_free_words and not (column.entry and column.tells_of_failures)


def _by_name(column: Column, roles: Roles, shown: str) -> Grader | None:
    known_words = column.is_yes_no or any(map(v.pair_word, column.words)) or column.numbers
    signs = v.OF_VALUES if column.entry else (*v.OF_LABELS, *v.OF_SCORES, *v.OF_CRITERIA)
    says_grade = column.mentions(signs)
    says_pass = column.mentions(v.OF_OUTCOMES) and len(column.words & {*v.PASS_WORDS}) > 1
    says_winner = sum(v.pair_word(word) in ("first", "second") for word in column.words) > 1
    says_pass |= column.mentions(v.OF_OUTCOMES) and says_winner
    # An intent or a topic may be labelled and predicted too, and is no grade.
    of_a_class = not known_words and bool(Grader(column, True).subject)
    if (of_a_class and not says_grade) or (
        column.mentions(("success", "status")) and not says_pass
    ):
        return None
    if column.entry and column.entry.by_people is not None:
        return Grader(column, column.entry.by_people, stated=True)
    name = column.plain_name
    for system in roles.systems:
        name = f"_{name}_".replace(f"_{system}_", "_", 1)
    surely_people = v.mentions(name, _SURELY_PEOPLE)
    if surely_people or v.mentions(name, _OWNERS):
        by_people = surely_people or not v.mentions(name, v.OF_JUDGES)
        return Grader(column, by_people, stated=True)
    if not (says_grade or says_pass):
        return None
    if roles["rater"] and roles["judge"]:
        return Grader(column, determines([*roles.about, *roles["rater"]], column), stated=True)
    if roles.of("rater", "judge"):
        # Beside the name of the judge, a label is what the judge is held against.
        is_the_truth = bool(roles["judge"]) and column.mentions(("label",))
        return Grader(column, by_people=True, stated=not is_the_truth, by_row=not is_the_truth)
    stem = PurePath(shown).name
    of_judges = v.mentions(stem, ("judge", *v.OF_MODELS)) and not column.mentions(("label",))
    of_people = v.mentions(stem, (*_SURELY_PEOPLE, "label")) and not v.mentions(stem, v.OF_JUDGES)
    if column.entry:  # A scorer's own result is often called its label.
        return Grader(column, v.mentions(column.entry.title, v.OF_LABELS) and not of_judges)
    by_people = column.mentions(v.OF_LABELS) and not column.mentions(v.OF_SCORES) and not of_judges
    return Grader(column, by_people or (of_people and not column.mentions(("verdict", "score"))))


def _drop_constants(graders: Graders, settled: set[Column]) -> None:
    varied = [grader for grader in graders.found if not grader.column.is_constant]

    def is_one_of_several(own: Grader) -> bool:
        """A criterion may have got full marks throughout, and a rater may have passed all."""
        if entry := own.column.entry:
            return not any(other.column.entry == entry for other in varied)
        kin = [g for g in varied if g.by_people and own.column.words < g.column.words]
        return (
            own.column.mentions(_SURELY_PEOPLE) and own.subject in (g.subject for g in kin)
        ) or (
            own.column.mentions(v.OF_CRITERIA)
            and any(other.column.mentions(v.OF_CRITERIA) for other in varied)
        )

    for grader in [g for g in graders.found if g not in varied and g.column not in settled]:
        if not is_one_of_several(grader):
            graders.drop(grader, CONSTANT)


def _as_numbers(column: Column) -> pd.Series:
    meanings = v.YES_WORDS | v.PASS_WORDS

    def number(cell: str) -> float | None:
        word = plain_word(cell)
        return float(meanings[word] == "correct") if word in meanings else rating_in(word)

    return column.cells.map({cell: number(cell) for cell in column.cells.unique()}).astype(float)


def _drop_derived(graders: Graders, settled: set[Column]) -> None:
    """Those that are computed from other columns would count as one more opinion."""
    for grader in [grader for grader in graders.found if grader.column not in settled]:
        column, others = grader.column, [g for g in graders.found if g is not grader]
        compares = column.mentions(v.OF_COMPARISONS) and not column.mentions(("exact",))
        if len({other.by_people for other in others}) > 1 and (
            compares or _is_a_match(grader, others)
        ):
            graders.drop(grader, "it compares a verdict with a label")
        elif column.mentions(v.OF_AVERAGES) and grader.by_people and graders.people[2:]:
            graders.drop(grader, "it is made from the other votes")
        elif twin := next((other for other in others if _repeats(grader, other)), None):
            graders.drop(grader, f"it says the same as {twin.column.name}")


def _repeats(grader: Grader, other: Grader) -> bool:
    """A tool may save one judge's verdict as a label and as a score."""
    names = [{*v.parts_of(g.column.title)} - {*_GENERIC} for g in (grader, other)]
    entry, of_judges = grader.column.entry, not (grader.by_people or other.by_people)
    if entry != other.column.entry or not (entry or of_judges) or names[0] != names[1]:
        return False
    own = _as_numbers(grader.column)
    return own.nunique() > 1 and own.equals(_as_numbers(other.column))


def _is_a_match(grader: Grader, others: list[Grader]) -> bool:
    """Such as is_correct, where that says whether the judge was right."""
    if not (grader.column.is_yes_no and grader.column.mentions(("correct", "accura"))):
        return False
    own = _as_numbers(grader.column)
    for one, other in itertools.combinations([g for g in others if g.column.words][:12], 2):
        a, b = (g.column.cells.str.strip().str.casefold() for g in (one, other))
        alike = (a == b) | (_as_numbers(one.column) == _as_numbers(other.column))
        if one.by_people != other.by_people and (alike == own)[own.notna()].all():
            return True
    return False


def _place_unknown(graders: Graders, unknown: list[Column]) -> list[Doubt]:
    """A column whose name says nothing is judged by its values, beside those that were taken."""
    doubts, taken = [], list(graders.found)
    numbers = [number for grader in taken for number in grader.column.numbers]
    top = next((end for end in (1, 5, 10, 100) if numbers and max(numbers) <= end), 10)
    in_a_row_of_metrics = (
        any(g.column.mentions(v.OF_CRITERIA) for g in taken) and not graders.people
    )
    for column in unknown:
        scored = bool(column.numbers) and min(column.numbers) >= 0 and max(column.numbers) <= top
        counts_rows = 5 < len(column.numbers) == len(column.cells) and not any(
            n % 1 for n in column.numbers
        )
        in_words = sum(word in v.PASS_WORDS or bool(v.pair_word(word)) for word in column.words) > 1
        flag = column.is_yes_no and not in_words
        if (
            column.is_constant
            or column.holds_votes
            or counts_rows
            or not (scored or in_words or flag)
        ):
            continue
        labelled = any(g.subject == column.plain_name for g in graders.people)
        if (
            scored
            and (in_a_row_of_metrics or labelled)
            and (not flag or (top == 1 and "." in column.example))
        ):
            graders.found.append(Grader(column, by_people=False))
        elif (
            not taken or in_words or (scored and not flag and any(n > 1 or n % 1 for n in numbers))
        ):
            doubts.append(whose([column]))
        else:
            graders.unused[column] = "its name does not say that it grades"
    if not (taken or doubts):
        constant = (c for c, why in graders.unused.items() if why == CONSTANT)
        doubts += [whose([c], f"{c.name} is the same on every row. What is it?") for c in constant]
    return doubts


def _find_systems(graders: Graders, roles: Roles) -> None:
    for grader in graders.found:
        named = [s for s in roles.systems if f"_{s}_" in f"_{grader.column.plain_name}_"]
        grader.system = max(named, key=len, default="")


def _find_criteria(graders: Graders, choices: Choices) -> None:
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


def _of_unclear_owner(graders: Graders) -> list[Grader]:
    """Beside human_label, is `label` a second person's? Beside judge_score, whose is `rating`?"""
    unclear = [g for g in graders.people if not g.stated and not g.criterion]
    unclear = [] if any(grader.by_row for grader in graders.people) else unclear
    stems = {tuple(p for p in v.parts_of(g.column.title) if p in _GENERIC) for g in unclear}
    if len(stems) > 1 or (unclear and len(unclear) < len(graders.people)):
        return unclear
    if graders.people or not any(grader.stated for grader in graders.judges):
        return []
    subjects = {"", "correct", *(grader.subject for grader in graders.judges if grader.stated)}
    bare = (g for g in graders.judges if not g.stated and g.subject in subjects)
    stated = [grader.column for grader in graders.judges if grader.stated]
    return [g for g in bare if g.subject or any(c.is_yes_no == g.column.is_yes_no for c in stated)]


def _of_unlike_raters(graders: Graders, settled: set[Column]) -> list[Doubt]:
    """Columns are pooled as raters only if their names differ as raters' names do."""
    people = [grader for grader in graders.people if not grader.criterion]
    alike = len({g.subject for g in people}) < 2 or all(g.column.mentions(_RATERS) for g in people)
    rulings = [g for g in people if g.column.mentions((*v.OF_RULINGS, "gold", "truth", "expected"))]
    if not people[1:] or all(g.column in settled for g in people) or (alike and not rulings):
        return []
    names = [grader.column.name for grader in people]
    answers = {"each is one rater's vote": [Flag("label", name) for name in names]}
    if all(grader.subject for grader in people):
        answers["each grades something else"] = [Flag("criterion", name) for name in names]
    for grader in rulings or people[:4]:
        rest = [Flag("ignore", name) for name in names if name != grader.column.name]
        answers[f"only {grader.column.name} counts"] = rest
    return [Doubt(f"How do the labels in {', '.join(names)} belong together?", answers)]
