"""The task that a file's verdicts belong to, and what each of their words means."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping

import pandas as pd

from judgeaudit.commands.init.choices import (
    BLANK,
    Choices,
    Doubt,
    Flag,
    Keys,
    Proposal,
    UnsettledError,
    scale_flag,
)
from judgeaudit.commands.init.columns import Column, rating_in
from judgeaudit.commands.init.faults import ask_about_faults, is_of_a_fault
from judgeaudit.commands.init.graders import Grader, Graders
from judgeaudit.commands.init.texts import PAIR
from judgeaudit.core.errors import InputError, listed
from judgeaudit.core.lexicon import Lexicon
from judgeaudit.core.tasks import (
    CLASSIFICATION,
    CORRECTNESS,
    PAIRWISE,
    RATING,
    Scale,
    Task,
    plain_word,
    read_number,
)
from judgeaudit.tables import vocabulary

UNSETTLED = "SAY WHICH"
_TOPS = (1, 5, 10, 100)
_MOST_STEPS = 9
_SENTINELS = (-1, -99, -999, 999)
_MOST_OUTLIERS = 0.05
_FAR = 1.8
"""Surveys write 9 for no answer on a scale that ends at 5."""
_SECTION = re.compile(r"\d+\.[1-9]\d*")
"""Such as 3.1 and 3.10 in a taxonomy."""


def _ratings(column: Column, choices: Choices) -> list[float]:
    """With the user's own values applied. Empty for a column of passes and fails."""
    said = choices.values
    found = [rating_in(said.get(word, word)) for word in column.words]
    numbers = [number for number in found if number is not None]
    is_rated = column.numbers or column.words & said.keys()
    return numbers if is_rated and (set(numbers) - {0, 1} or choices.scale) else []


def _scale_of(column: Column, choices: Choices) -> Scale:
    numbers = [round(number, 6) for number in _ratings(column, choices)] or [0, 1]
    stated = [int(found[1]) for w in column.words if (found := re.search(r"(?:/|of)\s*(\d+)$", w))]
    top = max(
        stated, default=next((t for t in _TOPS if max(numbers) <= t), math.ceil(max(numbers)))
    )
    return min(0 if top in (1, 100) else 1, math.floor(min(numbers))), top


def settle_task(
    graders: Graders, choices: Choices, in_pairs: bool, stated: Scale | None = None
) -> Task:
    """A study has one task, so columns of another are left out, with that reason."""
    if choices.all("classes"):
        return CLASSIFICATION.of(_classes(graders, choices))
    if in_pairs:
        for grader in [g for g in graders.found if _scores_one_answer(g)]:
            graders.drop(grader, "it scores one answer, and the study compares two")
        return PAIRWISE
    rated = [grader for grader in graders.found if _ratings(grader.column, choices)]
    # A score that happens to be 0 or 1 throughout is still a score.
    rated += [
        grader
        for grader in graders.found
        if rated and grader not in rated and grader.column.numbers and _is_a_score(grader, rated)
    ]
    # A judge that failed on every answer has no words, and belongs to any task.
    worded = [grader for grader in graders.found if grader not in rated and grader.column.words]
    for grader in worded if rated or any(g.column.is_yes_no for g in worded) else ():
        grades = grader.column.is_yes_no or grader.column.words & CORRECTNESS.verdicts.keys()
        if not grades and grader.subject and not choices.all("value"):
            graders.drop(grader, "its words are classes, and no grades")
    passing = [grader for grader in worded if grader in graders.found]
    _ask_about_outliers(rated, choices, stated)
    if tunable := _with_thresholds(rated, passing, choices):
        for grader in (grader for grader in rated if grader not in tunable):
            graders.drop(grader, "it has no labels to find a threshold by")
        ask_about_faults(passing, choices)
        return CORRECTNESS
    if choices.wants_best:
        raise InputError("--pass-at best needs a judge's scores, and labels of pass and of fail.")
    if rated and passing and choices.pass_at is None:
        rated = _of_one_task(graders, rated, passing, choices)
    ask_about_faults([grader for grader in graders.found if grader not in rated], choices)
    if not rated and not choices.scale:
        return CORRECTNESS
    return RATING.on(choices.scale or _common_scale(rated, graders, choices, stated))


def _scores_one_answer(grader: Grader) -> bool:
    """A preference from -3 to 3 is about two, and its user is asked what each step means."""
    steps = len(grader.column.numbers)
    is_a_preference = grader.column.mentions(("preference", "winner")) and steps <= _MOST_STEPS
    return bool(grader.system) or (steps > 3 and not is_a_preference)


def _classes(graders: Graders, choices: Choices) -> list[str]:
    """Each as it is first spelled."""
    said = choices.values
    names: dict[str, str] = {}
    for column in (grader.column for grader in graders.found):
        codes = {cell: cell for cell in column.filled if _SECTION.fullmatch(cell)}
        if twins := Lexicon(plain_word, codes).twins():
            raise InputError(
                f"{column.name} has {twins}, which are read as one number. If they are two "
                "classes, rename one in the file. Otherwise spell them alike."
            )
        typed = {plain_word(cell): cell for cell in reversed(column.filled)}
        for name in filter(None, (said.get(w, typed.get(w, w)) for w in sorted(column.words))):
            names.setdefault(plain_word(name), name)
    return [names[word] for word in sorted(names)]


def _is_a_score(grader: Grader, rated: list[Grader]) -> bool:
    if _fellows(grader, rated):
        return True
    of_one_side = any(other.by_people == grader.by_people for other in rated)
    return of_one_side and all(max(other.column.numbers or [2]) < 1.001 for other in rated)


def _with_thresholds(rated: list[Grader], passing: list[Grader], choices: Choices) -> list[Grader]:
    """Those whose scores pass from the best. Unasked, only where they would be left out."""
    has_other_judge = any(not grader.by_people for grader in passing)
    unasked = has_other_judge and choices.pass_at is None and not choices.scale
    return _tunable(rated, passing) if choices.wants_best or unasked else []


def _tunable(rated: list[Grader], passing: list[Grader]) -> list[Grader]:
    """Judges' scores that have labels of pass and of fail."""
    labelled = {g.criterion for g in passing if g.by_people and len(g.column.words) > 1}
    of_judges = not any(grader.by_people for grader in rated)
    return [grader for grader in rated if of_judges and grader.criterion in labelled]


def own_scale(columns: list[Column], task: Task, choices: Choices) -> Scale | None:
    """Of a judge that gives scores, where the labels are passes and fails."""
    if not (task.is_pass_fail and any(c.numbers and _ratings(c, choices) for c in columns)):
        return None
    return choices.scale or _widest([_scale_of(column, choices) for column in columns])


def _of_one_task(
    graders: Graders, rated: list[Grader], passing: list[Grader], choices: Choices
) -> list[Grader]:
    """The kind that has both labels and a judge, or else the commoner one. Returns the rated."""
    sides = [len({grader.by_people for grader in kind}) for kind in (rated, passing)]
    if max(sides) < len({grader.by_people for grader in graders.found}):
        scores, passes = (", ".join(g.column.name for g in kind) for kind in (rated, passing))
        best = {"those that fit the labels best": [Flag("pass-at", "best")]}
        answers = {
            "from this one up": [Flag("pass-at", "…")],
            **(best if _tunable(rated, passing) else {}),
            f"leave out {scores}": [Flag("ignore", grader.column.name) for grader in rated],
            f"leave out {passes}": [Flag("ignore", grader.column.name) for grader in passing],
        }
        question = f"{scores} holds scores, and {passes} passes and fails. Which scores pass?"
        raise UnsettledError(Doubt(question, answers))
    if not graders.people and all(_scale_of(g.column, choices)[1] == 1 for g in rated):
        return rated
    keep_rated = (sides[0], len(rated)) >= (sides[1], len(passing))
    for grader in passing if keep_rated else rated:
        graders.drop(grader, "scores and passes go in one study only with --pass-at")
    return rated if keep_rated else []


def _fellows(grader: Grader, rated: list[Grader]) -> list[Column]:
    """Of rater_1: rater_2 and so on. One rater's few votes do not show the scale."""
    words = grader.column.words_of_name
    return [g.column for g in rated if grader.by_people and g.column.words_of_name == words]


def _with_fellows(grader: Grader, rated: list[Grader]) -> Column:
    values = [value for column in _fellows(grader, rated) for value in column.filled]
    return Column(grader.column.name, pd.Series(values, dtype="str")) if values else grader.column


def _common_scale(
    rated: list[Grader], graders: Graders, choices: Choices, stated: Scale | None
) -> Scale:
    scales = {grader: _scale_of(_with_fellows(grader, rated), choices) for grader in rated}
    numbers = [round(n, 6) for grader in rated for n in _ratings(grader.column, choices)]
    if stated and stated[0] <= min(numbers) and max(numbers) <= stated[1]:
        return stated
    usual = Counter(top for _, top in scales.values()).most_common(1)[0][0]
    for grader in [g for g in rated if scales[g][1] > usual]:
        if grader.column.mentions(vocabulary.OF_AVERAGES):
            graders.drop(grader, "a total, which is off the scale of the others")
            del scales[grader]
    for one, other in ((a, b) for a in scales for b in scales if a.by_people and not b.by_people):
        if one.criterion == other.criterion and scales[one][1] != scales[other][1]:
            answers = {
                "yes": [scale_flag(_widest([scales[one], scales[other]]))],
                f"no, so leave out {other.column.name}": [Flag("ignore", other.column.name)],
            }
            ends = (
                f"{g.column.name} goes up to {max(g.column.numbers or [1]):g}" for g in (one, other)
            )
            raise UnsettledError(Doubt(f"{' and '.join(ends)}. Are they on one scale?", answers))
    low, top = _widest(list(scales.values()))
    # Few people rate from 0 to 5 and never give over 2.
    most = math.ceil(max(n for grader in scales for n in _ratings(grader.column, choices) or [1]))
    return low, most if low == 0 and top == 5 and most < 4 else top


def _widest(scales: list[Scale]) -> Scale:
    return min(low for low, _ in scales), max(top for _, top in scales)


def _ask_about_outliers(rated: list[Grader], choices: Choices, stated: Scale | None) -> None:
    for column in (grader.column for grader in rated if choices.scale is None):
        if marks := _outliers(column, choices, stated):
            answers = {
                "it marks a missing verdict": [Flag("value", f"{mark:.15g}=") for mark in marks],
                "it is a rating": [scale_flag(_scale_of(column, choices))],
            }
            such = "a number such as " * (len(marks) > 1)
            slip = " If it is a slip, correct the file." * (marks[0] not in _SENTINELS)
            question = f"What is {such}{marks[0]:.15g} in {column.name}?{slip}"
            raise UnsettledError(Doubt(question, answers))


def _outliers(column: Column, choices: Choices, stated: Scale | None) -> list[float]:
    """A usual code for no verdict, or the few numbers far from the rest, as 44 among 1 to 5."""
    numbers = sorted(set(_ratings(column, choices)))
    for mark in (mark for mark in _SENTINELS if mark in numbers):
        if all(0 <= number <= 100 for number in numbers if number != mark):
            return [mark]
    for low, top in [stated] if stated else [(0, top) for top in _TOPS]:
        off = [number for number in numbers if not low <= round(number, 6) <= top]
        reach = top if stated else _FAR * top
        if off and len(numbers) - len(off) > 2 and not any(low - 1 < n < reach for n in off):
            cells = column.cells[column.cells != ""]
            given = cells.map({cell: rating_in(plain_word(cell)) for cell in cells.unique()})
            if 0 < given.isin(off).sum() <= _MOST_OUTLIERS * len(cells):
                return off
    return []


def remarks_on(graders: Graders, task: Task, choices: Choices) -> Iterator[str]:
    faults = (grader.column for grader in graders.found if is_of_a_fault(grader))
    names = [column.name for column in faults if _ratings(column, choices)]
    if (names := names + graders.faults_in_rows) and not (task.is_nominal or task.compares_pairs):
        yield f"Higher is taken to be better in {listed(names, 9)}. If not, reverse the scores."
    if task.scale and not choices.scale:
        tops = {_scale_of(grader.column, choices)[1] for grader in graders.judges}
        mixed = " The judges' own scales differ, so read their scores and not their agreement."
        yield "Check that the scale is [{:g}, {:g}].".format(*task.scale) + mixed * (len(tops) > 1)


def task_keys(task: Task, choices: Choices) -> Keys:
    keys: Keys = {"task": task.name}
    keys |= {"classes": list(task.verdicts)} if task.is_nominal else {}
    keys |= {"scale": [_short(end) for end in task.scale]} if task.scale else {}
    return keys | ({} if choices.pass_at is None else {"pass_at": _short(choices.pass_at)})


def _short(number: float) -> float:
    return number if number % 1 else int(number)


def values_of(
    columns: list[Column],
    task: Task,
    choices: Choices,
    proposal: Proposal,
    known: Mapping[str, str],
) -> Keys:
    """The key `values`. `known` are words whose meaning the file itself shows."""
    said = {word: ours or None for word, ours in choices.values.items()}
    # A 1 that passes in one column may be a fault in the next, and a score in a third.
    for word in () if task.is_nominal else vocabulary.YES_WORDS:
        if said.get(word) in CORRECTNESS.verdicts:
            del said[word]
    values: Keys = {}
    for column in columns:
        for word in sorted(column.spellings):
            meaning = said.get(word, known.get(word) or _meaning(word, column, task, choices))
            if meaning == UNSETTLED and word not in values:
                proposal.doubts.append(_about_word(word, column, task))
            if meaning != word and values.setdefault(word, meaning) != meaning:
                question = f"{word!r} means one thing in {column.name}, and another beside it."
                answers = {f"leave out {column.name}": [Flag("ignore", column.name)]}
                raise UnsettledError(Doubt(question, answers))
    return {"values": values} if values else {}


def _meaning(word: str, column: Column, task: Task, choices: Choices) -> str | float | None:
    if word in vocabulary.NO_VERDICT:
        return None
    if task.is_nominal:
        return word
    if task.compares_pairs:
        from_one = column.words - {"tie"} == {"1", "2"}
        return (
            vocabulary.pair_word(f"answer{word}" if from_one and word != "tie" else word)
            or UNSETTLED
        )
    is_a_pass = column.is_yes_no and (task.is_pass_fail or not column.numbers or choices.pass_at)
    if task.scale and not is_a_pass:
        rating = rating_in(word)
        return word if read_number(word) is not None else UNSETTLED if rating is None else rating
    meaning = (vocabulary.YES_WORDS | vocabulary.PASS_WORDS | choices.values).get(word)
    if meaning is None:
        return UNSETTLED
    passes = meaning == "correct"
    if word in vocabulary.YES_WORDS and choices.names("yes-fails", column.name):
        passes = vocabulary.YES_WORDS[word] == "incorrect"
    return _short(task.scale[passes]) if task.scale else task.word(passes)


def _about_word(word: str, column: Column, task: Task) -> Doubt:
    answers = {ours: [Flag("value", f"{word}={ours}")] for ours in task.verdicts}
    if not task.compares_pairs:
        answers["this rating"] = [Flag("value", f"{word}={BLANK}")]
        answers["the better of two answers"] = [Flag("column", f"{side}={BLANK}") for side in PAIR]
        answers["all such words are classes"] = [Flag("classes", "")]
    answers["no verdict"] = [Flag("value", f"{word}=")]
    return Doubt(f"What does {word!r} mean in {column.name}? It is under values.", answers)
