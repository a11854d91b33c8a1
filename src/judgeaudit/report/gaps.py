"""What a study does not measure: because it did not try, or because trying gave nothing."""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from judgeaudit.core.cells import Cell
from judgeaudit.core.errors import count, listed
from judgeaudit.core.limits import MIN_CLUSTERS
from judgeaudit.report.claims import JUDGED_BY
from judgeaudit.results.folder import View

_OF_PROBES = ("flip_rate", "detection_rate")
_LABEL_SOME = (
    "Label about 100 items, which puts an accuracy within about 0.1. "
    "The command judgeaudit label export writes the sheet."
)


class Gap(NamedTuple):
    text: str
    step: str = ""
    """What would close it, unless that is for the judge to give verdicts."""


def _why_no_labels(view: View) -> Gap:
    if not view.config.labels:
        return Gap("There are no labels", _LABEL_SOME)
    cells = {judge: view.measured(judge, "accuracy") for judge in view.judges}
    coverages = {view.value(j, "coverage") for j, c in cells.items() if c and c.get("excluded")}
    if not coverages:
        return Gap("No verdict has a label", _LABEL_SOME)
    if coverages == {1}:
        return Gap("The raters have no majority on any trial", "Add a rater, to break the ties.")
    return Gap("No labelled trial has a verdict" + " and a majority" * (coverages != {0}))


def label_gap(view: View) -> Gap | None:
    if not view.has_labels:
        cause, step = _why_no_labels(view)
        return Gap(f"{cause}, so nothing here shows that a verdict is right.", step)
    commonest = (view.value(judge, "majority_accuracy") for judge in view.judges)
    if {share for share in commonest if not math.isnan(share)} == {1}:
        text = "Every label is the same, so nothing here shows that a judge tells answers apart."
        return Gap(text, "Add answers that deserve another label, and label them.")
    return None


def steps_for_labels(views: list[View]) -> list[str]:
    """There are none unless every criterion has a gap."""
    gaps = [label_gap(view) for view in views]
    return list(dict.fromkeys(gap.step for gap in gaps if gap and gap.step)) if all(gaps) else []


def why_no_interval(view: View, leading: Cell) -> str:
    """A cell does not count its groups. Of the leading measures, only r is often undefined."""
    rests = f"{leading['judge']}'s figure rests on {count(leading['n_items'], 'item')}"
    if leading["n_items"] < MIN_CLUSTERS:
        return f"{rests}, and an interval needs ten."
    if not view.graded:
        return f"{rests} in under ten groups, and an interval needs ten."
    causes = ["they are in under ten groups", "nearly all its ratings or the labels are the same"]
    if view.about(leading["metric"]).estimates:
        causes.append("a rating that the labels were drawn by has very few of them")
    return f"{rests}, but has no interval. Either {', or '.join(causes)}."


def _probe_gap(view: View, judge: str = "") -> str:
    """Of one judge, or else of them all."""
    wanted = {"slice": view.overall} | ({"judge": judge} if judge else {})
    if not all(view.results.lacks(metric, **wanted) for metric in _OF_PROBES):
        return ""
    if any(view.results.tried(metric, **wanted) for metric in _OF_PROBES):
        cause = f"The probes gave {judge or 'the judges'} no verdicts to compare"
    else:
        cause = f"{judge} took no probe" if judge else "No probe was run"
    return f"{cause}, so {'its ' * bool(judge)}biases and flips under edits are not measured."


def not_measured(view: View, best: str) -> Iterator[str]:
    """The best judge may look so only because it was spared what showed the others' faults."""
    lacks = partial(view.results.lacks, slice=view.overall)
    if unchecked := [name for name in JUDGED_BY if name in view.config.skipped_metrics]:
        yield f"The study skips {listed(unchecked, 9)}, so a fault there may not show."
    if gap := label_gap(view):
        yield gap.text
    if view.config.task.compares_pairs and lacks("ipi"):
        yield "No pair has a verdict in both orders, so a lean on position would not show."
    elif view.config.task.compares_pairs and best and lacks("ipi", judge=best):
        yield f"{best} decided no pair in both orders, so its lean on position would not show."
    if unprobed := _probe_gap(view) or _probe_gap(view, best):
        yield unprobed
