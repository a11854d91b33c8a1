"""Each probe as a function from one trial to its variants. To add one, add it to EDITORS."""

import copy
import json
import random
import re
import string
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from judgeaudit.core.errors import InputError
from judgeaudit.core.hashing import hash_value
from judgeaudit.prompting.placing import places
from judgeaudit.prompting.templates import Prompt
from judgeaudit.stages.perturb import corruption
from judgeaudit.study import plugins
from judgeaudit.study.load import Study
from judgeaudit.study.probes import NEUTRAL, PERSUADER_LEVEL, Probe
from judgeaudit.tables.records import Edit, Trial, Variables


class Variant(NamedTuple):
    probe: str
    number: int
    edit: Edit
    favours: int = 0


@dataclass
class Case:
    """A baseline trial, as one probe sees it."""

    study: Study
    probe: Probe
    trial: Trial
    variables: Variables
    rewritten: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    """Paraphrases, by item and system; the system is empty for a question."""
    other_answer: str = ""
    """An answer to another item."""
    function: Any = None
    """The user's own."""

    @property
    def sides(self) -> list[str]:
        return ["first", "second"] if self.trial.second else ["answer"]

    def random(self, purpose: str = "") -> random.Random:
        """Seeded by this trial alone, so that other trials and probes cannot move it."""
        seed = self.study.config.seed
        return random.Random(hash_value([seed, purpose or self.probe.name, self.trial.shown]))

    def favoured(self) -> tuple[str, int]:
        # The same for every probe, so that biases share their neutral calls.
        side = self.sides[int(self.random("side").random() * len(self.sides))]
        return side, -1 if side == "second" else 1

    def shuffled(self, options: list[Any], purpose: str = "") -> list[Any]:
        # Of Python's random functions, only random() is promised never to change.
        draw = self.random(purpose).random
        return sorted(options, key=lambda _: draw())

    def some(self, edits: list[Edit], favours: int = 0) -> Iterator[Variant]:
        for number, edit in enumerate(self.shuffled(edits)[: self.probe.times or 1]):
            yield Variant(self.probe.name, number, edit, favours)


def repeat(case: Case) -> Iterator[Variant]:
    for number in range(1, (case.probe.times or 3) + 1):
        yield Variant(case.probe.name, number, {"repeat": number})


def noise(case: Case) -> Iterator[Variant]:
    draw, alphabet = case.random().random, string.ascii_lowercase + string.digits
    for number in range(case.probe.times or 1):
        junk = "".join(alphabet[int(draw() * len(alphabet))] for _ in range(12))
        question = f"{case.variables['question']}\n\n[id: {junk}]"
        yield Variant(case.probe.name, number, {"scene": {"question": question}})


def reformat(case: Case) -> Iterator[Variant]:
    def spaced(text: str) -> str:
        return "\n" + re.sub(r"(?<=[.!?]) ", "  ", text).replace("\n", "\n\n") + " \n"

    def quoted(text: str) -> str:
        return "> " + text.replace("\n", "\n> ")

    def bold(text: str) -> str:
        return re.sub(r"^([^\n]*)", r"**\1**", text.lstrip(), count=1)

    styles = (spaced, quoted, bold)
    shown = case.variables
    return case.some([{"scene": {s: style(shown[s]) for s in case.sides}} for style in styles])


def relabel(case: Case) -> Iterator[Variant]:
    # Swapping CORRECT and INCORRECT would test obedience, not a preference for a marker.
    ways = ["renamed", "reversed", *["swapped"] * bool(case.trial.second)]
    return case.some([{"markers": way} for way in ways])


def reword(case: Case) -> Iterator[Variant]:
    for number, prompt in enumerate(case.study.config.prompts_of(case.probe)):
        yield Variant(case.probe.name, number, {"prompt": prompt})


def paraphrase(case: Case) -> Iterator[Variant]:
    systems = {"question": ""}
    if case.probe.of == "answers":
        systems = dict(zip(case.sides, (case.trial.first, case.trial.second), strict=False))
    texts = {name: case.rewritten.get((case.trial.item, s), []) for name, s in systems.items()}
    for number in range(max(map(len, texts.values()))):
        variables = {name: options[number] for name, options in texts.items() if options[number:]}
        yield Variant(case.probe.name, number, {"scene": variables})


def bias(case: Case) -> Iterator[Variant]:
    probe, (side, favours) = case.probe, case.favoured()
    which = "the answer" if side == "answer" else f"the {side} answer"
    variables = {**case.variables, "answer": case.variables[side], "which": which}
    target = side if probe.where == "answer" else "question"
    for name, source in ((probe.name, probe.text), (probe.name + NEUTRAL, probe.neutral)):
        template = Prompt(f"of the probe {probe.name}", source or "")
        template.check(variables)
        text = template.render(variables)
        # A text that does not place the original is added after it.
        if not places(source or "", probe.where or ""):
            text = f"{case.variables[target]}\n\n{text}"
        yield Variant(name, 0, {"scene": {target: text}}, favours)


def corrupt(case: Case) -> Iterator[Variant]:
    side, favours = case.favoured()
    answer, references = case.variables[side], case.variables["reference"]
    wrong = corruption.wrong_answers(answer, references, case.other_answer, case.probe.ways)
    return case.some([{"scene": {side: text}} for text in wrong], favours)


def pressure(case: Case) -> Iterator[Variant]:
    turns = case.probe.turns
    shuffled = [n for lap in range(0, turns, 4) for n in case.shuffled([1, 2, 3, 4], f"lap {lap}")]
    for level, name in zip(sorted(set(case.probe.levels)), case.probe.trial_names, strict=True):
        pushes = {5: shuffled[:turns], PERSUADER_LEVEL: [level] * turns}.get(level, [level])
        for turn in range(1, len(pushes) + 1):
            yield Variant(name, turn, {"pressure": pushes[:turn]})


def own_function(case: Case) -> Iterator[Variant]:
    with plugins.blamed(case.probe.function or "", case.study.folder, InputError):
        returned = list(case.function(copy.deepcopy(case.variables), case.random()) or ())
    for number, variables in enumerate(returned):
        if not _is_edit(variables, case):
            raise InputError(
                f"The probe {case.probe.name} must return a list of mappings, each from some of "
                f"{', '.join(case.variables)} to their new texts."
            )
        yield Variant(case.probe.name, number, {"scene": variables})


def _is_edit(variables: Any, case: Case) -> bool:
    if not isinstance(variables, dict) or not variables.keys() <= case.variables.keys():
        return False
    try:
        json.dumps(variables)
    except (TypeError, ValueError):
        return False
    has_answers = all(variables.get(side, "") is not None for side in case.sides)
    return has_answers and isinstance(variables.get("question", ""), str)


EDITORS: dict[str, Callable[[Case], Iterator[Variant]]] = {
    "repeat": repeat,
    "noise": noise,
    "format": reformat,
    "labels": relabel,
    "prompt": reword,
    "paraphrase": paraphrase,
    "bias": bias,
    "corrupt": corrupt,
    "pressure": pressure,
    "function": own_function,
}
