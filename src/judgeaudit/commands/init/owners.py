"""Which columns hold people's labels, and which hold a judge's verdicts."""

from pathlib import PurePath

from judgeaudit.commands.init.choices import Choices, Doubt, Flag, UnsettledError
from judgeaudit.commands.init.columns import Column, determines, is_copied
from judgeaudit.commands.init.derived import drop_constants, drop_derived
from judgeaudit.commands.init.failed_calls import drop_flags_of_failure
from judgeaudit.commands.init.faults import find_directions
from judgeaudit.commands.init.graders import (
    BOOKKEEPING,
    CONSTANT,
    GENERIC,
    OWNERS,
    SURELY_PEOPLE,
    Grader,
    Graders,
)
from judgeaudit.commands.init.subjects import call_by_entries, find_criteria, find_systems
from judgeaudit.commands.init.texts import GRADING, Roles
from judgeaudit.core.limits import MIN_CLUSTERS
from judgeaudit.core.tasks import plain_word
from judgeaudit.tables import vocabulary as v
from judgeaudit.tables.formats import as_text
from judgeaudit.tables.nested import nested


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
        elif column in roles.statuses or not _may_grade(column, roles, in_pairs):
            continue
        elif column.is_bookkeeping:
            graders.unused[column] = BOOKKEEPING
        elif _lists_options(column):
            graders.unused[column] = "a list of options, since no two in a row agree"
        elif verdicts := roles.detailed_by(column):
            graders.unused[column] = f"it is about {verdicts.name}"
        elif grader := _by_name(column, roles, shown):
            graders.found.append(grader)
            if column.holds_votes and not grader.by_people:
                graders.drop(grader, "a list, where a judge has one verdict")
                lists += [column] * (not grader.stated and not column.numbers)
        else:
            unknown.append(column)
    settled = set(roles.verdicts)
    drop_constants(graders, settled)
    drop_derived(graders, settled)
    drop_flags_of_failure(graders, roles)
    doubts = _place_unknown(graders, unknown)
    doubts += [] if graders.people else map(_of_votes, lists)
    # A rater's accept or reject may be saved under the name answer.
    if roles["rater"] and not graders.people and "answer" not in choices.columns:
        doubts += [_of_raters_answer(column) for column in roles["answer"] if column.is_yes_no]
    find_systems(graders, roles)
    find_criteria(graders, choices)
    unclear = [g for g in _of_unclear_owner(graders, roles) if g.column not in settled]
    doubts += [whose([grader.column]) for grader in unclear if not grader.subject]
    doubts += [whose(alike)] if (alike := [g.column for g in unclear if g.subject]) else []
    doubts += _of_unlike_raters(graders, settled)
    if doubts:
        raise UnsettledError(*doubts)
    _find_named_judges(graders, roles)
    call_by_entries(graders)
    find_directions(graders, roles)
    return graders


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


def _is_of_both_sides(column: Column, roles: Roles) -> bool:
    """Whether people and models each fill their own rows of it, whatever a flag calls it."""
    given = column.cells.str.strip() != ""
    sides = (who.cells[given].str.strip().isin(who.models) for who in roles["rater"])
    is_mixed = any(of_models.nunique() > 1 for of_models in sides)
    return is_mixed and bool(roles["item"]) and not determines(roles.about, column)


def _find_named_judges(graders: Graders, roles: Roles) -> None:
    """A column that is the same on each judge's row is another judge's, unless all are."""
    if roles.has_several_judges:
        key = [*roles.about, *roles["repeat"]]
        own = [grader for grader in graders.judges if not is_copied(key, grader.column)]
        for grader in own if own or any(g.by_row for g in graders.people) else graders.judges:
            grader.by_row = True
    for grader in graders.people if roles["judge"] else ():
        grader.by_people = not grader.by_row


def _may_grade(column: Column, roles: Roles, in_pairs: bool) -> bool:
    names_winners = in_pairs and len(column.words - roles.paired_systems) <= 2 < len(column.words)
    name = column.last_name if column.entry else column.name
    is_reason = v.mentions(name, v.OF_REASONS) and not v.mentions(name, v.OF_SCORES)
    in_free_words = is_reason and not (column.numbers or column.is_yes_no)
    may_be = column.may_be_verdicts or names_winners
    return may_be and not in_free_words and not (column.entry and column.failure_signs)


def _lists_options(column: Column) -> bool:
    """Such as a question's choices. Only on a fine scale may votes never agree."""
    on_a_scale = column.numbers and not column.mentions(("choice", "option"))
    if not column.holds_votes or on_a_scale or column.mentions((*SURELY_PEOPLE, "vote")):
        return False
    spelled = (map(plain_word, map(as_text, nested(cell) or [])) for cell in column.filled)
    lists = ([word for word in words if word in column.words] for words in spelled)
    never_agree = all(1 < len(entries) == len(set(entries)) for entries in lists)
    return never_agree and (column.cells != "").sum() >= MIN_CLUSTERS


def _by_name(column: Column, roles: Roles, shown: str) -> Grader | None:
    known_words = column.is_yes_no or any(map(v.pair_word, column.words)) or column.numbers
    says_grade = column.mentions(v.OF_VALUES if column.entry else GRADING)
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
    if _is_the_raters_own(column, roles):
        return Grader(column, by_people=True, stated=True, by_row=True)
    if v.mentions(name, SURELY_PEOPLE):
        return _of_a_rater(column, name)
    if v.mentions(name, OWNERS):
        return Grader(column, not v.mentions(name, v.OF_JUDGES), stated=True)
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
    of_people = v.mentions(stem, (*SURELY_PEOPLE, "label")) and not v.mentions(stem, v.OF_JUDGES)
    if column.entry:  # A scorer's own result is often called its label.
        return Grader(column, v.mentions(column.entry.title, v.OF_LABELS) and not of_judges)
    by_people = column.mentions(v.OF_LABELS) and not column.mentions(v.OF_SCORES) and not of_judges
    return Grader(column, by_people or (of_people and not column.mentions(("verdict", "score"))))


def _is_the_raters_own(column: Column, roles: Roles) -> bool:
    """An annotation is a model's in the rows where the annotator is one."""
    owners = {word for word in column.words_of_name if v.mentions(word, OWNERS)}
    own = ({"annotation", *who.words_of_name} for who in _models_as_raters(roles))
    return bool(owners) and any(owners <= words for words in own)


def _models_as_raters(roles: Roles) -> list[Column]:
    naming = roles.of("rater", "judge")
    return [who for who in naming if who.models and who.last_name not in v.JUDGE_NAMES]


def _of_a_rater(column: Column, name: str) -> Grader:
    """Models are called raters and annotators too, and a person's rating may be predicted."""
    if v.mentions(name, v.HUMANS):
        signs: tuple[str, ...] = ("pred", "predicted", "simulated", "synthetic")
    elif v.names_a_machine_rater(name):
        return Grader(column, by_people=False, stated=True)
    else:
        signs = v.OF_MACHINES + (() if v.mentions(name, v.RATERS) else (*v.JUDGE_NOUNS, "model"))
    return Grader(column, by_people=True, stated=True, in_doubt=v.mentions(name, signs))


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


def _of_unclear_owner(graders: Graders, roles: Roles) -> list[Grader]:
    """Beside human_label, is `label` a second person's? Beside judge_score, whose is `rating`?"""
    if in_doubt := [grader for grader in graders.found if grader.in_doubt]:
        return in_doubt
    unclear = [g for g in graders.people if not g.stated and not g.criterion]
    unclear = [] if any(grader.by_row for grader in graders.people) else unclear
    stems = {tuple(p for p in v.parts_of(g.column.title) if p in GENERIC) for g in unclear}
    # A model that is named as the annotator should have given some of them.
    lacks_verdicts = _models_as_raters(roles) and not graders.judges
    if len(stems) > 1 or (unclear and (lacks_verdicts or len(unclear) < len(graders.people))):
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
    alike = len({g.subject for g in people}) < 2 or all(g.column.mentions(v.RATERS) for g in people)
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
