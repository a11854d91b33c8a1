"""The items that the report names, because a number alone does not show what went wrong."""

import itertools
from collections.abc import Iterator

import numpy as np

from judgeaudit.core.cells import systems_shown
from judgeaudit.core.errors import ending
from judgeaudit.metrics.definitions import probes
from judgeaudit.metrics.definitions.agreement import among_judges, class_counts
from judgeaudit.metrics.definitions.consistency import violations, with_few_answers
from judgeaudit.metrics.model import Selection
from judgeaudit.stats import reductions
from judgeaudit.stats.arrays import Array
from judgeaudit.tables.evidence import Evidence
from judgeaudit.tables.records import read_edit

PER_JUDGE, SPLITS = 3, 10
Example = dict[str, str]


def clipped(text: str, length: int = 160) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length - 1]}…"


def example(evidence: Evidence, kind: str, place: int, detail: str, **about: str) -> Example:
    item = evidence.items["item"][place]
    question = clipped(evidence.items["question"][place])
    fixed = {"kind": kind, "criterion": evidence.criterion, "item": item, "question": question}
    return {**fixed, "detail": detail, **about}


def examples_of(evidence: Evidence, with_cycles: bool) -> Iterator[Example]:
    if with_cycles:
        yield from _worst_cycles(evidence)
    yield from _splits(evidence)
    for selection in probes.flips(evidence):
        yield from _probed(selection, "flip", probes.flipped(selection))
    for selection in probes.made_wrong(evidence):
        yield from _probed(selection, "missed", probes.undetected(selection))


def _probed(selection: Selection, kind: str, shows_it: Array) -> Iterator[Example]:
    evidence, task = selection.evidence, selection.evidence.config.task
    for row in np.flatnonzero(selection.used & shows_it)[: 1 if kind == "flip" else PER_JUDGE]:
        trial = evidence.trials.iloc[selection.trial[row]]
        before, after = (task.word(v[row]) for v in (selection.other, selection.verdict))
        shown = systems_shown(trial["first"], trial["second"])
        detail = f"{shown}: " + (
            f"{before}, then {after}." if kind == "flip" else f"still {after}."
        )
        for name, text in read_edit(trial["edit"]).get("scene", {}).items():
            detail += f" The edited {name}: {ending(str(text), 200)}"
        about = {"judge": selection.judge, "probe": selection.probe}
        yield example(evidence, kind, int(selection.item[row]), detail, **about)


def _splits(evidence: Evidence) -> Iterator[Example]:
    for selection in among_judges(evidence):
        agreeing = reductions.fleiss_terms(class_counts(selection))[0]
        disagreement = 1 - reductions.ratio(selection.per_item(agreeing, 1))
        for place in np.argsort(-disagreement, kind="stable")[:SPLITS].tolist():
            if disagreement[place] > 0:
                detail = f"Two judges disagree on {disagreement[place]:.0%} of its verdicts"
                yield example(evidence, "split", place, detail)


def _worst_cycles(evidence: Evidence) -> Iterator[Example]:
    for selection in with_few_answers(evidence):
        found = violations(selection)
        for place in np.lexsort((-found["tov"], -found["cycles"]))[:PER_JUDGE].tolist():
            if found["cycles"][place] > 0:
                tov, cycles = found["tov"][place], found["cycles"][place]
                detail = f"TOV {tov:g}, of which {cycles:g} from cycles"
                cycle = _a_cycle(selection, place)
                detail += f". In both orders: {cycle}" if cycle else ""
                yield example(evidence, "cycle", place, detail, judge=selection.judge)


def _a_cycle(selection: Selection, place: int) -> str:
    """Three answers that no ranking fits, even though each pair's two orders agree."""
    rows = selection.item == place
    shown = selection.evidence.trials.iloc[selection.trial[rows]]
    pairs = zip(shown["first"], shown["second"], strict=True)
    said = dict(zip(pairs, selection.verdict[rows], strict=True))
    firm = {(a, b): v for (a, b), v in said.items() if v >= 0 and said.get((b, a)) == -v}
    for a, b, c in itertools.permutations(sorted(set(shown["first"])), 3):
        steps = [firm.get(pair) for pair in ((a, b), (b, c), (c, a))]
        if None not in steps and steps[0]:
            second, third = (">" if step else "=" for step in steps[1:])
            return f"{a} > {b} {second} {c} {third} {a}"
    return ""
