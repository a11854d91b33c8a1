"""What a reader should know of the verdicts before reading their cells."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from judgeaudit.core.cells import BASELINE, OVERALL
from judgeaudit.core.errors import count, listed
from judgeaudit.metrics.definitions.accuracy import against_labels, pearson_tally
from judgeaudit.metrics.definitions.systems import judges_and_people
from judgeaudit.metrics.label_sampling import FALSE_ALARMS, sampling_notes
from judgeaudit.metrics.model import Selection
from judgeaudit.metrics.partial_matches import texts_in_parts
from judgeaudit.metrics.slices import Slice
from judgeaudit.stats import intervals
from judgeaudit.stats.arrays import Array, divide, sum_by
from judgeaudit.stats.reductions import difference_of_ratios, pearson
from judgeaudit.study.judges import RecordedJudge
from judgeaudit.tables.evidence import Evidence

_NEARLY_ALL = 0.9
_REVERSED = -0.3
"""A correlation with the labels. On LLMBar, which is made to mislead, judges fall to -0.22."""


def notes_on(evidence: Evidence, slices: list[Slice]) -> Iterator[str]:
    checks = _copies_of_the_labels, _uneven_trials, _no_baseline, _off_the_scale, _unnamed_raters
    for notes in checks:
        yield from notes(evidence)
    yield from texts_in_parts(evidence)
    yield from sampling_notes(evidence)
    yield from _thinly_labelled(evidence, slices)
    yield from _uneven_systems(evidence, slices[0])
    yield from _reversed_judges(evidence, slices[0])
    yield from _swaps_undone(evidence, slices[0])


def _unnamed_raters(evidence: Evidence) -> Iterator[str]:
    if evidence.config.raters and set(evidence.votes["rater"].unique()) == {""}:
        yield (
            f"Warning: the study lists raters, but no vote{evidence.for_criterion} names one, so "
            "their agreement and the judges' calibration are empty. Name the labels' column of "
            "raters, as in columns: {rater: NAME}, or remove raters."
        )


def _judged(evidence: Evidence, judge: str) -> Array:
    """One trial for each answer or pair that it was given; with labels, of those that have one."""
    trial = evidence.labelled(judge)[0] if len(evidence.votes) else evidence.asked(judge)
    if evidence.config.task.compares_pairs:
        return np.unique(evidence.either_order(trial))
    return trial


def _uneven_trials(evidence: Evidence) -> Iterator[str]:
    """An absent row is no trial, so coverage does not show this."""
    asked = (judge for judge in evidence.full_judges if len(evidence.asked(judge)))
    judged = {judge: _judged(evidence, judge) for judge in asked}
    labelled = evidence.votes["trial"].nunique()
    total = labelled or len(np.unique(np.concatenate([[], *judged.values()])))
    partly = [f"{j} saw {len(t):,}" for j, t in judged.items() if len(t) < _NEARLY_ALL * total]
    if partly:
        what = "pairs" if evidence.config.task.compares_pairs else "answers"
        what = f"labelled {what}" if labelled else f"{what} that were judged"
        on = evidence.for_criterion
        yield (
            f"Warning: of the {total:,} {what}{on}, {listed(partly)}. Figures from a part of them "
            "may not hold for the rest, or compare with another judge's."
        )


def _uneven_systems(evidence: Evidence, overall: Slice) -> Iterator[str]:
    """As when a system, or its judge, gave up on the hard questions."""
    config = evidence.config
    if config.task.compares_pairs or config.task.is_nominal:
        return
    is_random = config.label_sampling == "random"
    scorers = (own for own in judges_and_people(evidence) if is_random or not own.uses_labels)
    tests = [test for own in scorers for test in _ease_of_items(own, overall)]
    found: dict[str, str] = {}
    for system, in_words, p_value in tests:
        if p_value < FALSE_ALARMS / len(tests):
            found.setdefault(system, f"{system} ({in_words})")
    if found:
        yield (
            f"Warning: the systems' scores{evidence.for_criterion} are from different items, which "
            f"can put them in the wrong order. See {listed(found.values())}. To compare them, keep "
            "only the items on which all have a verdict."
        )


def _ease_of_items(selection: Selection, overall: Slice) -> Iterator[tuple[str, str, float]]:
    """For each system that lacks many items, a test of whether the others do as well on those."""
    evidence, judge = selection.evidence, selection.judge
    trial, values = selection.trial[selection.used], selection.verdict[selection.used]
    item, system, items = evidence.item[trial], evidence.shown[0][trial], len(evidence.items)
    totals, sizes = sum_by(system, len(evidence.all_systems), values, 1).T
    # Less each system's own mean, since it is not the same systems that have every item.
    above = values - divide(totals, sizes)[system]
    every = sum_by(item, items, above, 1)
    judged = np.count_nonzero(every[:, 1])
    for place in np.flatnonzero((sizes > 0) & (sizes < _NEARLY_ALL * judged)):
        if (name := evidence.all_systems[place]) in evidence.systems:
            own = sum_by(item[system == place], items, above[system == place], 1)
            sides = [(every - own) * (own[:, 1:] == has) for has in (1, 0)]
            # The smaller side says how much evidence there is.
            used = min((side[:, 1] > 0 for side in sides), key=np.count_nonzero)
            tally = np.stack(sides, axis=-1).reshape(items, -1)
            gap = overall.estimate(tally, difference_of_ratios, used)
            ease = f"{'easier' if gap.value > 0 else 'harder'} than the rest"
            in_words = f"{sizes[place]:,.0f} of {judged:,} items under {judge}, {ease}"
            yield name, in_words, intervals.p_value(gap)


def _no_baseline(evidence: Evidence) -> Iterator[str]:
    """As when a file calls its unedited trials `original` or `none`."""
    for judge in (judge for judge in evidence.model_judges if not len(evidence.asked(judge))):
        if probes := [probe for probe in evidence.probes if len(evidence.asked(judge, probe))]:
            yield (
                f"Warning: every verdict of {judge}{evidence.for_criterion} is under a probe "
                f"({listed(probes)}), so most of its cells are undefined. In the rows of unedited "
                f"trials, leave the column probe empty or write {BASELINE}."
            )


def _thinly_labelled(evidence: Evidence, slices: list[Slice]) -> Iterator[str]:
    """As when people label the first rows of a file that is sorted by category."""
    if evidence.config.label_sampling != "random" or not len(evidence.votes):
        return
    trial = evidence.probes[BASELINE]
    terms = sum_by(evidence.item[trial], len(evidence.items), evidence.has_votes(trial), 1)

    def labelled_and_all(piece: Slice) -> list[int]:
        """A group's items may have been drawn together, so it counts once."""
        return [piece.resampler.clusters_among(column > 0) for column in terms[piece.items].T]

    counts = {piece.name: labelled_and_all(piece) for piece in slices if not piece.parts}
    share, risk = divide(*counts[OVERALL]), FALSE_ALARMS / len(counts)
    thin = [
        f"{name} ({labelled:,} of {total:,})"
        for name, (labelled, total) in counts.items()
        if labelled < share * total / 2 and scipy.special.bdtr(labelled, total, share) < risk
    ]
    if thin:
        on = evidence.for_criterion
        yield (
            f"Warning: the labels{on} are taken to be a random sample, and far too few of them are "
            f"in {listed(thin)}. Overall figures against the labels, and the estimates, may not "
            "hold there. Label more of those."
        )


def _copies_of_the_labels(evidence: Evidence) -> Iterator[str]:
    for judge in evidence.model_judges if len(evidence.votes) else ():
        trial, label = evidence.labelled(judge)
        verdict = evidence.verdicts(judge).value[trial]
        both = ~np.isnan(verdict + label)
        if both.any() and (verdict[both] == label[both]).all():
            on = evidence.for_criterion
            yield (
                f"Warning: {judge} equals the labels{on} on every item that has both "
                f"({count(int(both.sum()), 'verdict')}). Check that neither was copied from the "
                "other, and that they are not read from the same column."
            )


def _reversed_judges(evidence: Evidence, overall: Slice) -> Iterator[str]:
    """As with a score of toxicity, which under pass_at: best would merely seem useless."""
    task, found = evidence.config.task, list[str]()
    has_order = not task.is_nominal or len(task.verdicts) == 2
    for judge in evidence.model_judges if has_order and len(evidence.votes) else ():
        own = against_labels(evidence, judge, unparsed="exclude", as_numbers=True)
        if judge in evidence.config.score_judges:
            own = replace(own, verdict=evidence.scores(judge)[own.trial])
        found += _if_reversed(own, overall)
    if found:
        remedy = "that first and second mean the same in both"
        if not task.compares_pairs:
            remedy = (
                "that yes, or a high score, means the same in both. If not, exchange the words "
                "under values (for replies, under parser.values), or reverse the scores"
            )
        on = evidence.for_criterion
        yield f"Warning: the labels{on} run against {listed(found)}. Check {remedy}."


def _swaps_undone(evidence: Evidence, overall: Slice) -> Iterator[str]:
    """Weak judges can look the same: flan-t5 favours one place or the other by the question."""
    recorded, found = evidence.config.judges_of(RecordedJudge), list[str]()
    for judge in evidence.judges if evidence.config.task.compares_pairs else ():
        if judge in recorded:
            value, trial = evidence.verdicts(judge).value, evidence.asked(judge)
            other = -value[evidence.reverse[trial]]
            both = ~np.isnan(value[trial] + other)
            own = Selection(evidence, judge, trial[both], value[trial][both], against=other[both])
            found += _if_reversed(own, overall)
    if found:
        yield (
            f"Warning: the two orders{evidence.for_criterion} mostly give opposite winners for "
            f"{listed(found)}. A weak judge can do that. But the file may have undone the swap, "
            "whereas first means the answer that was shown first. Check how it was written, and "
            "if it has, give the system that won as the verdict: values: {A: NAME, B: OTHER}."
        )


def _if_reversed(selection: Selection, overall: Slice) -> Iterator[str]:
    """Its judge, where the verdicts plainly run against what they are compared with."""
    tally = pearson_tally(selection)
    if pearson(tally.sum(axis=0)) < _REVERSED:
        r = overall.estimate(tally, pearson, tally[:, 0] > 0)
        if intervals.interval(r, (-1, 1))[1] < _REVERSED:
            yield f"{selection.judge} (r = {r.value:.2f})"


def _off_the_scale(evidence: Evidence) -> Iterator[str]:
    if evidence.config.task.keeps_off_scale and (scale := evidence.config.scale):
        values = pd.concat([evidence.tables.verdicts["value"], evidence.tables.labels["value"]])
        if off := int(((values < scale[0]) | (values > scale[1])).sum()):
            yield f"Kept {count(off, 'rating')} from beyond the scale, as off_scale: keep asks."
