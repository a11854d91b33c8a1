"""The items that the report names, because a number alone does not show what went wrong."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from judgeaudit.metrics.definitions.consistency import violations
from judgeaudit.metrics.evidence import Evidence
from judgeaudit.metrics.model import Selection, each_judge

PER_JUDGE = 3
Example = dict[str, Any]


def clipped(text: str, length: int = 160) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length - 1]}…"


def example(evidence: Evidence, kind: str, place: int, detail: str, **about: str) -> Example:
    item = evidence.items["item"][place]
    question = clipped(evidence.items["question"][place])
    fixed = {"kind": kind, "criterion": evidence.criterion, "item": item, "question": question}
    return {**fixed, "detail": detail, **about}


def worst_cycles(evidence: Evidence) -> Iterator[Example]:
    for selection in each_judge(evidence):
        found = violations(selection)
        for place in np.lexsort((-found["tov"], -found["cycles"]))[:PER_JUDGE].tolist():
            if found["cycles"][place] > 0:
                detail = (
                    f"TOV {found['tov'][place]:g}, of which {found['cycles'][place]:g} from cycles"
                )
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
