"""Systems' Bradley–Terry strengths, which allow for whom each one met."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd
import scipy

from judgeaudit.core import limits
from judgeaudit.metrics.definitions.systems import judges_and_people
from judgeaudit.metrics.model import Metric, Selection, by_system
from judgeaudit.metrics.slices import Slice
from judgeaudit.stages.dataset.model import ABSENT
from judgeaudit.stats import bradley_terry
from judgeaudit.stats.arrays import Array, divide
from judgeaudit.stats.bradley_terry import NoStrengthsError, Obstacle
from judgeaudit.stats.intervals import Estimate, Resampler
from judgeaudit.study.config import StudyConfig
from judgeaudit.tables.evidence import Evidence

_OBSTACLES = {
    Obstacle.NEVER_MET: "{} never met any other system",
    Obstacle.NEVER_LOST: "{} never lost to any other system, nor tied",
    Obstacle.NEVER_WON: "{} never beat any other system, nor tied",
    Obstacle.COVARIATE: "length cannot be told apart from strength, or alone decides the verdicts",
}
_NAMES_SHOWN = 5
_BATTLES_KEPT = 1_100_000


@dataclass
class Ranking:
    """One judge's fit on some items."""

    evidence: Evidence
    item: Array
    """Each battle's."""
    fit: bradley_terry.Fit | None = None
    why_not: str = ""
    _resampled: tuple[Resampler, Array, Array] | None = None

    def _summed(self, index: Array, rows: int, weights: Array) -> "scipy.sparse.csr_array":
        assert self.fit
        places = index, np.arange(len(index))
        return scipy.sparse.csr_array((weights, places), (rows, len(index))) @ self.fit.gradients

    @cached_property
    def _by_item(self) -> tuple["scipy.sparse.csr_array", Array]:
        rows = len(self.evidence.items)
        gradients = self._summed(self.item, rows, np.ones(len(self.item)))
        return gradients, np.bincount(self.item, minlength=rows)

    def pseudo_values(self, systems: list[int]) -> tuple[Array, Array]:
        """For each item and system, its battles' sum and number. Their mean is the strength."""
        if self.fit is None:
            return (np.zeros((len(self.evidence.items), len(systems))),) * 2
        (gradients, battles), strengths = self._by_item, self.fit.strengths[systems]
        counts = np.outer(battles, ~np.isnan(strengths))
        influence = gradients @ (self.fit.response[systems].T * len(self.item))
        # The gradients are from before the fit's last step, so they do not quite sum to 0.
        remainder = influence.sum(axis=0) / len(self.item)
        return counts * (np.nan_to_num(strengths) - remainder) + influence, counts

    def estimate(self, system: int, piece: Slice, own_items: Array) -> Estimate:
        """Each resample moves the strengths by one Newton step, all systems' at once."""
        resampler = piece.resampler
        own = own_items[np.isin(own_items, piece.items, kind="table")]
        clusters = resampler.clusters_among(np.searchsorted(piece.items, own))
        value = np.nan if self.fit is None else float(self.fit.strengths[system])
        if self.fit is None or np.isnan(value) or clusters < limits.MIN_CLUSTERS:
            return Estimate(value, clusters)
        if self._resampled is None or self._resampled[0] is not resampler:
            unit = resampler.unit[np.searchsorted(piece.items, self.item)]
            # A fit follows its own battles, so their residuals are too small by this much.
            unshrunk = 1 / np.sqrt(np.maximum(1 - self.fit.leverage, 0.01))
            gradients = self._summed(unit, resampler.units, unshrunk)
            moves = self.fit.response @ (gradients.T @ resampler.weights)
            self._resampled = resampler, moves, gradients
        _, moves, gradients = self._resampled
        influence = gradients @ self.fit.response[system]
        return Estimate(value, clusters, value + moves[system].round(9), influence.round(12))


class _RecentFits:
    """A fit takes about 100 bytes a battle, so a large study cannot keep every judge's."""

    def __init__(self) -> None:
        self._fits, self._battles = OrderedDict[Hashable, Ranking](), 0

    def get(self, key: Hashable, compute: Callable[[], Ranking]) -> Ranking:
        if key not in self._fits:
            while self._battles > _BATTLES_KEPT:
                self._battles -= len(self._fits.popitem(last=False)[1].item)
            self._fits[key] = compute()
            self._battles += len(self._fits[key].item)
        self._fits.move_to_end(key)
        return self._fits[key]


def _lengths(evidence: Evidence) -> Array:
    """For each trial, the difference in characters over their sum; NaN where a text is absent."""
    return evidence.remember("lengths", partial(_compare_lengths, evidence))


def _compare_lengths(evidence: Evidence) -> Array:
    answers = evidence.tables.answers
    sizes = answers["answer"].str.len().mask(answers["answer"] == ABSENT).to_numpy(float)
    known = pd.MultiIndex.from_frame(answers[["item", "system"]])
    first, second = (
        sizes[known.get_indexer(pd.MultiIndex.from_frame(evidence.trials[["item", side]]))]
        for side in ("first", "second")
    )
    return np.where(first + second == 0, 0, divide(first - second, first + second))


def _battles(evidence: Evidence, judge: str) -> Array:
    def find() -> Array:
        trial = evidence.asked(judge)
        return trial[~np.isnan(evidence.verdicts(judge).value[trial])]

    return evidence.remember(("battles", judge), find)


def ranking(evidence: Evidence, judge: str, by_length: bool, items: Array | None = None) -> Ranking:
    """Of all the items, unless some are given."""
    whole = items is None or len(items) == len(evidence.items)

    def compute() -> Ranking:
        trial = _battles(evidence, judge)
        trial = trial if items is None else trial[np.isin(evidence.item[trial], items)]
        found = Ranking(evidence, evidence.item[trial], why_not="there are no verdicts")
        if not len(trial):
            return found
        points = (evidence.verdicts(judge).value[trial] + 1) / 2
        lengths = _lengths(evidence) if by_length else None
        first, second = (side[trial] for side in evidence.shown)
        covariate = None if lengths is None else lengths[trial]
        try:
            fit = bradley_terry.fit(first, second, points, len(evidence.all_systems), covariate)
        except NoStrengthsError as error:
            names = [evidence.all_systems[place] for place in error.players]
            named = ", ".join(names[:_NAMES_SHOWN]) + ", …" * (len(names) > _NAMES_SHOWN)
            group = f"the group of {named}" if names[1:] else named
            return replace(found, why_not=_OBSTACLES[error.obstacle].format(group))
        return replace(found, fit=fit, why_not="")

    where = None if whole or items is None else items.tobytes()
    key, fits = (judge, by_length, where), evidence.remember("fits", _RecentFits)
    return fits.get(key, compute)


def can_be_ranked(evidence: Evidence) -> bool:
    if len(evidence.all_systems) > limits.RANKED_SYSTEMS and evidence.systems:
        evidence.notes.append(
            f"With over {limits.RANKED_SYSTEMS} systems there are no strengths or system_kendall."
        )
    return 1 < len(evidence.all_systems) <= limits.RANKED_SYSTEMS and bool(evidence.systems)


def _ranked(by_length: bool, evidence: Evidence) -> list[Selection]:
    found = []
    for selection in judges_and_people(evidence) if can_be_ranked(evidence) else ():
        judge, battles = selection.judge, _battles(evidence, selection.judge)
        if by_length and np.isnan(_lengths(evidence)[battles]).any():
            continue
        plain, own = (ranking(evidence, judge, which).why_not for which in (False, by_length))
        if own and len(battles) and not (by_length and plain):
            which = "length-controlled" if by_length else "Bradley–Terry"
            on = evidence.for_criterion
            evidence.notes.append(f"Under {judge}, no {which} strength is finite{on}: {own}.")
        found.append(replace(selection, by_slice=True))
    return found


def _each_system(by_length: bool, evidence: Evidence) -> Iterable[Selection]:
    key = "ranked", by_length, evidence.only and evidence.only[0]
    for own in by_system(evidence.remember(key, partial(_ranked, by_length, evidence))):
        yield replace(own, related=[(own.judge, _battles(evidence, own.judge))])


def _tally(by_length: bool, selection: Selection, items: Array | None = None) -> Array:
    evidence = selection.evidence
    found = ranking(evidence, selection.judge, by_length, items)
    return np.hstack(found.pseudo_values([evidence.all_systems.index(selection.subject)]))


def _estimate(by_length: bool, selection: Selection, piece: Slice) -> Estimate:
    evidence, judge = selection.evidence, selection.judge
    found = ranking(evidence, judge, by_length, piece.items)
    if found.why_not and len(found.item) and not ranking(evidence, judge, by_length).why_not:
        evidence.notes.append("Some slices have no finite strengths. Each such cell says why.")
    own_items = selection.item[selection.used]
    return found.estimate(evidence.all_systems.index(selection.subject), piece, own_items)


def _in_words(by_length: bool, selection: Selection, piece: Slice) -> str:
    found = ranking(selection.evidence, selection.judge, by_length, piece.items)
    if found.fit is None:
        return f"no strength is finite, since {found.why_not}"
    systems = np.count_nonzero(~np.isnan(found.fit.strengths))
    return (
        f"the maximum-likelihood fit to {len(found.item):,} verdicts among {systems} systems. At "
        "these strengths, each system's expected points equal the points that it earned"
    )


def _form(by_length: bool, name: str, title: str, definition: str) -> Metric:
    return Metric(
        name,
        title,
        definition,
        partial(_each_system, by_length),
        partial(_tally, by_length),
        bounds=lambda sums: None,
        terms="the pseudo-values of all systems' verdicts, those verdicts",
        averaged=False,
        tally_among=partial(_tally, by_length),
        estimator=partial(_estimate, by_length),
        in_words=partial(_in_words, by_length),
        variant_of="bradley_terry" * by_length,
    )


def metrics(config: StudyConfig) -> Iterator[Metric]:
    if config.task.compares_pairs:
        yield _form(
            False,
            "bradley_terry",
            "Strength",
            "A system's Bradley–Terry strength, in natural log-odds and centred on 0. A tie is "
            "half a win for each. Unlike a win rate, it allows for whom the system met.",
        )
        yield _form(
            True,
            "bradley_terry_length_controlled",
            "Strength at equal length",
            "The same, with one more term: the answers' difference in characters over their sum.",
        )
