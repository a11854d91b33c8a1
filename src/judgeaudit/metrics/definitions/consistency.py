"""Whether a pairwise judge agrees with itself: across the two orders, and with one ranking."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from judgeaudit.core import limits
from judgeaudit.metrics.model import NO_VERDICT, Counted, Metric, Selection, each_judge
from judgeaudit.stats import rankings
from judgeaudit.stats.arrays import Array, divide, sum_by
from judgeaudit.stats.intervals import Bounds
from judgeaudit.study.config import StudyConfig
from judgeaudit.tables.evidence import Evidence

_BY_ORDER = "Verdicts that change with the order"


def _both_orders(evidence: Evidence, keep_missing: bool = False) -> Iterable[Selection]:
    for own in each_judge(evidence):
        verdicts, reverse = evidence.verdicts(own.judge), evidence.reverse[own.trial]
        left_out = {"the pair was judged in one order only": ~verdicts.asked[reverse]}
        if not keep_missing:
            left_out[NO_VERDICT] = np.isnan(own.verdict)
            left_out["the other order has no verdict"] = np.isnan(verdicts.value[reverse])
        yield replace(own, against=verdicts.value[reverse], left_out=left_out, versus="other order")


def _disagree(selection: Selection) -> Array:
    return np.abs(selection.verdict + selection.other) > 0


def _agree(selection: Selection) -> Array:
    return selection.verdict + selection.other == 0


def _share_of_pairs(which: Callable[[Selection], Array]) -> Callable[[Selection], Array]:
    def tally(selection: Selection) -> Array:
        counted, pairs = selection.per_item(which(selection), 1).T
        return np.stack([np.nan_to_num(divide(counted, pairs)), pairs > 0], axis=1)

    return tally


def _alike(selection: Selection) -> Array:
    return _agree(selection) | (np.isnan(selection.verdict) & np.isnan(selection.other))


def with_few_answers(evidence: Evidence) -> Iterable[Selection]:
    """Each judge's verdicts, unless an item has too many answers for an exact TOV."""
    for own in each_judge(evidence):
        sizes = _answers(own)[0]
        if sizes.max() <= limits.TOV_ANSWERS:
            yield own
        else:
            item = evidence.items["item"][int(sizes.argmax())]
            evidence.notes.append(
                f"There is no TOV where it would not be exact: the limit is {limits.TOV_ANSWERS} "
                f"answers, and item {item!r} has {sizes.max()}."
            )


def _rankable(evidence: Evidence, keep_missing: bool = False) -> Iterable[Selection]:
    for own in with_few_answers(evidence):
        # One verdict always fits a ranking, which would pass for perfect consistency.
        alone = np.bincount(own.item)[own.item] < 2
        left_out = {"the item has only this one trial": alone}
        yield replace(own, left_out=left_out if keep_missing else own.left_out | left_out)


def _answers(selection: Selection) -> tuple[Array, Array]:
    """How many each item has; and the places among them of each trial's first and second."""
    key = "answers", selection.judge
    return selection.evidence.remember(key, partial(_count_answers, selection))


def _count_answers(selection: Selection) -> tuple[Array, Array]:
    evidence, item = selection.evidence, selection.item
    systems = len(evidence.all_systems)
    shown = np.stack([item * systems + side[selection.trial] for side in evidence.shown])
    answers, answer = np.unique(shown, return_inverse=True)
    sizes = np.bincount(answers // systems, minlength=len(evidence.items))
    return sizes, answer.reshape(shown.shape) - (np.cumsum(sizes) - sizes)[item]


def verdict_matrices(selection: Selection) -> Iterator[tuple[Array, Array]]:
    """For each number of answers, the items that have so many, and their verdicts as matrices."""
    item, (sizes, (first, second)) = selection.item, _answers(selection)
    for size in np.unique(sizes[sizes > 0]):
        items, rows = np.flatnonzero(sizes == size), sizes[item] == size
        matrices = np.full((len(items), size, size), np.nan, dtype=np.float32)
        place = np.searchsorted(items, item[rows])
        matrices[place, first[rows], second[rows]] = selection.verdict[rows]
        yield items, matrices


def violations(selection: Selection) -> dict[str, Array]:
    def compute() -> dict[str, Array]:
        length = len(selection.evidence.items)
        tov, position = np.zeros(length), np.zeros(length)
        for items, matrices in verdict_matrices(selection):
            tov[items] = rankings.fewest_changes(matrices)
            position[items] = rankings.inconsistent_pairs(matrices)
        missing, trials = sum_by(selection.item, length, np.isnan(selection.verdict), 1).T
        parts = {"position": position, "cycles": tov - position}
        return {"tov": tov, **parts, "worst": tov + missing, "missing": missing, "trials": trials}

    return selection.evidence.remember(("tov", selection.judge), compute)


def _mean_violations(part: str) -> Callable[[Selection], Array]:
    def tally(selection: Selection) -> Array:
        found = violations(selection)
        # All ties, a strict ranking or its reverse always fits a third of the verdicts.
        most = 2 / 3 * found["trials"] + (found["missing"] / 3 if part == "worst" else 0)
        counted = selection.per_item(1) > 0
        return np.stack([found[part], np.ones(len(most)), most], axis=1) * counted

    return tally


def _up_to_most(sums: Array) -> Bounds:
    return 0.0, float(divide(sums[2], sums[1]))


def metrics(config: StudyConfig) -> Iterator[Metric]:
    if not config.task.compares_pairs:
        return
    ipi = Metric(
        "ipi",
        "IPI",
        "The share of an item's pairs whose verdict changes with the order; the mean over items.",
        _both_orders,
        _share_of_pairs(_disagree),
        better="lower",
        terms="the items' shares, items",
        counted=Counted(_BY_ORDER, _disagree),
        rewards_not_deciding=True,
        needs_labels=False,
    )
    tov = Metric(
        "tov",
        "TOV",
        "The fewest of an item's verdicts that must change for all to fit one ranking with ties; "
        "the mean over items.",
        _rankable,
        _mean_violations("tov"),
        better="lower",
        bounds=_up_to_most,
        terms="verdicts to change, items, the most that could have to change",
        needs_labels=False,
        fits_ranking=True,
        rewards_not_deciding=True,
        counted=Counted("Items whose verdicts must change to fit a ranking"),
    )
    for metric in (replace(ipi, names_leader=True), tov):
        yield replace(metric, bounded_by=(f"{metric.name}_min", f"{metric.name}_max"))
    yield Metric(
        "positional_agreement",
        "Positional agreement",
        "The share of pairs whose two orders agree, pooled over items.",
        lambda evidence: _both_orders(evidence, config.positional_unparsed == "as_verdict"),
        lambda s: s.per_item(_alike(s), 1) / 2,
        better="higher",
        terms="pairs that agree, pairs",
        counted=Counted(_BY_ORDER, lambda s: ~_alike(s)),
        needs_labels=False,
    )
    for part, title, what in (
        ("position", "TOV from order", "one for each pair whose orders disagree"),
        ("cycles", "TOV from cycles", "what remains once every pair's orders agree"),
    ):
        yield tov.variant(part, title, f"A part of TOV: {what}.", tally=_mean_violations(part))
    may_change = Counted("Verdicts that may change with the order", lambda s: ~_agree(s))
    for base, select, most, at_most in (
        (ipi, _both_orders, _share_of_pairs(lambda s: ~_agree(s)), may_change),
        (tov, _rankable, _mean_violations("worst"), tov.counted),
    ):
        ends = ("min", "least", base.tally, base.counted), ("max", "most", most, at_most)
        for suffix, word, tally, counted in ends:
            title = f"{base.title} at {word}"
            definition = f"{base.title} is at {word} this, whatever the missing verdicts were."
            changes = {"select": partial(select, keep_missing=True), "tally": tally}
            yield base.variant(suffix, title, definition, better="", counted=counted, **changes)
