"""Which columns hold the texts, and which say whose they are."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from judgeaudit.commands.init.choices import Choices, Keys
from judgeaudit.commands.init.columns import Column, distinct, spans_text, unwrapped
from judgeaudit.core.statuses import Status
from judgeaudit.core.tasks import plain_word
from judgeaudit.stages.dataset.layouts import SIDES, UNNAMED_PAIR
from judgeaudit.study.expressions import literal
from judgeaudit.tables import vocabulary
from judgeaudit.tables.paths import ROW_NUMBER
from judgeaudit.tables.user_table import column_name
from judgeaudit.tables.vocabulary import NAMES, OF_TEXTS, PASS_WORDS

PAIR = ("first_answer", "second_answer")
WHOSE = ("system", *SIDES)
ABOUT = ("item", *WHOSE, "criterion")
WHO_GRADES_WHAT = ("rater", "judge", "criterion")
WHO_SAYS = (*WHO_GRADES_WHAT, "repeat")
_NAMING = (*WHOSE, *WHO_SAYS, "category", "group")
GRADING = (*vocabulary.OF_SCORES, *vocabulary.OF_LABELS, *vocabulary.OF_CRITERIA)
_ABOUT_GRADES = (*vocabulary.OF_REASONS, *vocabulary.JUDGE_NOUNS, "correctness")
_OF_GRADES = (*GRADING, *vocabulary.OF_PEOPLE, *_ABOUT_GRADES)
_OF_SCORERS = ("score", *vocabulary.JUDGE_NOUNS, *vocabulary.OF_CRITERIA)
_OF_ANY_TEXT = (*OF_TEXTS["answer"], *OF_TEXTS["context"], "truth", "reference")


@dataclass
class Roles:
    columns: list[Column]
    found: dict[str, list[Column]] = field(default_factory=dict)
    """By our column's name. Empty where the user says that there is none."""
    systems: dict[str, Column] = field(default_factory=dict)
    """Where each system has a column of answers."""
    verdicts: list[Column] = field(default_factory=list)
    """Those that the user calls labels or verdicts."""
    statuses: list[Column] = field(default_factory=list)
    """Those that the user says tell of failed calls. One that says more may be a reply too."""

    def __getitem__(self, ours: str) -> list[Column]:
        return self.found.get(ours, [])

    def of(self, *names: str) -> list[Column]:
        return [column for ours in names for column in self[ours]]

    @property
    def free(self) -> list[Column]:
        """Those with no role, and inside no column that has one unless they are verdicts."""
        taken = [*(c for columns in self.found.values() for c in columns), *self.systems.values()]
        taken += [column for column in self.statuses if column.spellings <= {*Status}]
        inside = tuple(prefix for column in taken for prefix in column.inner_prefixes)
        untaken = (c for c in self.columns if c not in taken)
        return [c for c in untaken if c in self.verdicts or not c.name.startswith(inside)]

    @property
    def about(self) -> list[Column]:
        """Those that say what a verdict is about."""
        return self.of(*ABOUT)

    @property
    def paired_systems(self) -> set[str]:
        """Those that `first` and `second` name, as a verdict's words are looked up."""
        return {plain_word(name) for side in SIDES for c in self[side] for name in c.filled}

    @property
    def has_several_judges(self) -> bool:
        return bool(self["judge"]) and distinct(self["judge"]) > 1

    @property
    def has_answers(self) -> bool:
        return bool(self.systems or self["answer"] or self["messages"] or self[PAIR[0]])

    def mapping(self, wanted: Sequence[str], reserved: Sequence[str]) -> Keys:
        """The key `columns`. One that only happens to have a `reserved` name is left out."""
        found: Keys = {}
        for ours in wanted:
            names = [column.name for column in self[ours]] or [ROW_NUMBER] * (ours == "item")
            # A mapping takes a column away from its own name, unless that is one of these two.
            in_the_id = ours not in ("item", "question") and {*self[ours]} & {*self["item"]}
            if names and (names != [ours] or in_the_id):
                found[ours] = names if names[1:] else names[0]
        kept = {column.name for ours in wanted for column in self[ours]} | found.keys()
        return found | {c.name: None for c in self.columns if c.name in {*reserved} - kept}

    def unnamed_sides(self) -> Keys:
        """The systems of a pair, where no column names them."""
        names = map(literal, self.systems or UNNAMED_PAIR.values())
        return {} if self["first"] else dict(zip(SIDES, names, strict=True))

    def named(self, name: str) -> Column:
        return next(c for c in self.columns if c.name in (name, column_name(name)))

    def detailed_by(self, column: Column) -> Column | None:
        """The verdicts that it says more of, as tone.votes.users does of tone.votes."""
        holders = (c for c in self.columns if c.name == column.holder) if column.holder else ()
        return next((holder for holder in holders if holder.may_be_verdicts), None)

    def is_parent(self, column: Column) -> bool:
        return any(map(column.holds, self.columns))


def roles_of(columns: list[Column], choices: Choices) -> Roles:
    said = [c for c in columns if choices.names("label", c.name) or choices.names("judge", c.name)]
    roles = Roles(columns, verdicts=said)
    for ours, names in choices.columns.items():
        given = [name for name in names if name != ROW_NUMBER]
        roles.found[ours] = list(map(roles.named, given))
    roles.statuses = roles.found.pop("status", [])
    if roles["rater"] and not roles["judge"] and all(c.names_models for c in roles["rater"]):
        roles.found["judge"] = roles.found.pop("rater")

    def open_columns() -> list[Column]:
        flags = ("label", "judge", "ignore", "criterion")
        free = (c for c in roles.free if c.filled and not _is_a_detail(c, roles))
        free = (c for c in free if c not in roles.statuses and not any(map(c.holds, said)))
        return [c for c in free if not any(choices.names(flag, c.name) for flag in flags)]

    for ours, usual in NAMES.items():
        if ours not in roles.found and _is_wanted(ours, roles):
            fitting = [c for c in open_columns() if c.last_name in usual and _fits(ours, c, roles)]
            # `output.answer` before `output`, but `model` before `settings.model`.
            # And beside an answer, a prediction that says pass or fail is a verdict on it.
            rank = {c: (roles.is_parent(c), c.is_yes_no, bool(c.holder)) for c in fitting}
            fitting.sort(key=lambda c: (rank[c], usual.index(c.last_name), c.name.count(".")))
            if ours == "category":  # One value and some gaps say less than several values.
                fitting.sort(key=lambda c: c.last_name != "category" and not c.filled[1:])
            if fitting and not (ours == "answer" and _are_rivals(fitting)):
                roles.found[ours] = fitting[:1]
    # Beside the raters, one judge's name says nothing of which columns are its own.
    if roles["rater"] and "judge" not in choices.columns and not roles.has_several_judges:
        roles.found.pop("judge", None)
    if len(roles[PAIR[0]]) != len(roles[PAIR[1]]):
        roles.found = {ours: found for ours, found in roles.found.items() if ours not in PAIR}
    _numbered_references(roles, open_columns(), choices)
    _by_parts_of_names(roles, open_columns(), choices)
    _take_inner_texts(roles, "answer", unwrapped, choices)
    if not any(column.example.startswith(("{", "[{")) for column in roles["answer"]):
        _take_inner_texts(roles, "reference", spans_text, choices)
    return roles


def _take_inner_texts(
    roles: Roles, ours: str, inner: Callable[[Column], Column], choices: Choices
) -> None:
    """What else a wrapper holds, such as a role or a time, stays out of view unless it grades."""
    if roles[ours] and ours not in choices.columns:
        in_view = {*roles.free, *roles[ours]}
        texts = roles.found[ours] = list(map(inner, roles[ours]))
        laid_open = {*roles.free} - in_view
        hidden = {c for c in laid_open if not vocabulary.mentions(c.last_name, _OF_GRADES)}
        kept = (column for column in roles.columns if column not in hidden)
        roles.columns = list({column.name: column for column in (*kept, *texts)}.values())


def _is_a_detail(column: Column, roles: Roles) -> bool:
    """Of a verdict or of a call. usage.output is a number of tokens, and no answer."""
    counts = re.search("usage|token|cost", column.holder.casefold()) and column.numbers
    return bool(counts or column.entry or roles.detailed_by(column))


def _are_rivals(answers: list[Column]) -> bool:
    """old.response and new.response are two systems', unless one is a copy."""
    best, depth = answers[0], answers[0].name.count(".")
    alike = (c for c in answers if (c.last_name, c.name.count(".")) == (best.last_name, depth))
    return depth > 0 and any(not column.cells.equals(best.cells) for column in alike)


def _is_wanted(ours: str, roles: Roles) -> bool:
    if ours == "messages":
        return not roles["answer"]
    return ours not in ("answer", "system") or not roles[PAIR[1]]


def _fits(ours: str, column: Column, roles: Roles) -> bool:
    if ours == "messages":
        return column.holds_chats
    if ours in _NAMING:
        if ours == "judge" and not column.names_models:
            return False
        # One name, and none where a call failed, is a grader's too.
        has_gaps = not column.filled[1:] and (column.cells == "").any()
        if ours == "system" and (has_gaps or _is_inside_a_score(column)):
            return False
        # Such as type: chat. It would only repeat the overall figures, and hide a real category.
        if ours == "category" and column.last_name != ours and column.cells.nunique() == 1:
            return False
        holds_verdicts = ours in ("rater", "judge") and _holds_verdicts(column, roles)
        whole = ours != "repeat" or all(word.isdigit() for word in column.words)
        short = sum(map(len, column.filled)) <= 60 * len(column.filled)
        return short and whole and not holds_verdicts and not roles.is_parent(column)
    if ours == "answer":
        is_expected = vocabulary.mentions(column.holder, OF_TEXTS["reference"])
        return not (is_expected or _is_inside_a_score(column))
    if ours == "context" and any(column.cells.equals(c.cells) for c in roles["question"]):
        return False
    # "gold" and "expected" hold labels where they say pass or fail, and the answers do not.
    answers_do = any(answer.is_yes_no for answer in roles["answer"])
    return ours != "reference" or answers_do or not (column.is_yes_no and len(column.words) < 3)


def _is_inside_a_score(column: Column) -> bool:
    """There, a model or an output is the grader's. But ground_truth is no groundedness."""
    is_a_text = vocabulary.mentions("".join(vocabulary.parts_of(column.holder)[-1:]), _OF_ANY_TEXT)
    return not is_a_text and vocabulary.mentions(column.holder, _OF_SCORERS)


def _holds_verdicts(column: Column, roles: Roles) -> bool:
    """Under a name such as `judge`. 1, A or a model's name is a rater only if each has a row."""
    winners = column.words & roles.paired_systems | set(filter(vocabulary.pair_word, column.words))
    if not (column.may_be_verdicts and column.numbers) and len(winners) <= len(column.words) / 2:
        return column.may_be_verdicts and column.is_yes_no
    answers = roles["answer"] + roles[PAIR[0]]
    # Short answers, such as a choice of four, repeat whoever graded them.
    asked = (c for c in roles.free if c.mentions(OF_TEXTS["question"]) and not c.may_be_verdicts)
    about = (*(roles["question"] or asked), *roles.of(*WHOSE))
    rows = set(zip(*(c.cells for c in (*about, *answers)), strict=True))
    return len(rows) > len(column.cells) / 2 if answers else bool(column.numbers)


def _numbered_references(roles: Roles, free: list[Column], choices: Choices) -> None:
    names = NAMES["reference"][:-1]
    numbered = [c for c in free if c.name.rstrip("_0123456789") in names and c.name not in names]
    if numbered and "reference" not in choices.columns:
        roles.found["reference"] = roles["reference"] + numbered


def _by_parts_of_names(roles: Roles, free: list[Column], choices: Choices) -> None:
    kinds: dict[str, list[Column]] = {ours: [] for ours in OF_TEXTS}
    for column in free:
        says_pass = column.is_yes_no and (roles.has_answers or column.words & {*PASS_WORDS})
        is_number = column.numbers and column.ending not in OF_TEXTS["answer"]
        is_grade = column.may_be_verdicts and (column.mentions(GRADING) or says_pass or is_number)
        is_setting = column.mentions(("system",)) and column.ending not in OF_TEXTS["answer"]
        is_reason = is_setting or column.mentions(_ABOUT_GRADES) or _is_inside_a_score(column)
        if not (is_grade or is_reason or column.is_bookkeeping or roles.is_parent(column)):
            kind = next((k for k, signs in OF_TEXTS.items() if column.mentions(signs)), None)
            kinds.get(kind or "", []).append(column)
    answers = kinds.pop("answer")
    for ours, columns in kinds.items():
        is_in_chat = ours == "question" and roles["messages"]
        if columns and ours not in roles.found and not is_in_chat:
            roles.found[ours] = columns[:1]
    # A winner's values may be the names of the columns that hold the answers.
    winners = (c for c in free if c.mentions(GRADING) and c.may_be_verdicts)
    words = {column_name(word) for column in winners for word in column.words}
    named = [c for c in free if c.name in words and (c.is_text or not c.may_be_verdicts)]
    if not roles.has_answers and named:
        told = [*answers, *roles.of(*OF_TEXTS)]
        texts = (c for c in free if c.is_text or c in named)
        plain = (c for c in texts if not c.mentions(vocabulary.OF_REASONS))
        answers += [column for column in plain if column not in told]
    if "answer" in choices.columns or roles[PAIR[0]] or roles["messages"]:
        return
    if answers and [c.name for c in roles["answer"]] == ["answer"] and not roles["reference"]:
        roles.found["reference"] = roles.found.pop("answer")
    are_copies = all(column.cells.equals(answers[0].cells) for column in answers)
    if not roles["answer"] and not are_copies and not roles["system"]:
        roles.systems = {_system_of(column): column for column in answers}
    elif not roles["answer"] and answers:
        roles.found["answer"] = answers[:1]


def _system_of(column: Column) -> str:
    parts = column.plain_name.split("_")
    own = [part for part in parts if not vocabulary.mentions(part, OF_TEXTS["answer"])]
    return "_".join(own or parts)
