"""A metric is a selection of verdicts, per-item statistics, and a reduction of their sums."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from judgeaudit.core.cells import BASELINE, OVERALL
from judgeaudit.core.tasks import Task
from judgeaudit.metrics.slices import Slice
from judgeaudit.metrics.traits import OWN, Traits
from judgeaudit.stats import reductions
from judgeaudit.stats.arrays import Array, Reduction, sum_by
from judgeaudit.stats.intervals import Bounds, Estimate
from judgeaudit.study.probes import NEUTRAL
from judgeaudit.tables.evidence import Evidence

NO_VERDICT = "the judge gave no verdict"


@dataclass
class Selection:
    """The verdicts behind one metric of one judge, subject and probe, in every slice."""

    evidence: Evidence
    judge: str
    trial: Array
    verdict: Array
    """One per trial or, for a metric of several judges, a row with one for each of `voters`."""
    left_out: dict[str, Array] = field(default_factory=dict)
    """For each reason, a mask of the verdicts that it excludes."""
    against: Array | None = None
    """What each verdict is compared with: a label, another judge, the other order."""
    subject: str = ""
    probe: str = BASELINE
    voters: Sequence[str] = ()
    related: Sequence[tuple[str, Array]] = ()
    """The judges and trials whose verdicts `against` comes from, for the audit."""
    uses_labels: bool = False
    asked: Array | None = None
    """With several voters, which of them each trial was put to."""
    by_slice: bool = False
    """Its statistics are pseudo-values, which depend on the slice's other items."""
    versus: str = ""
    """What `against` is, in a word or two, where it holds verdicts."""
    in_classes: bool = False
    """Under `pass_at`, its ratings have been turned into passes and fails."""

    @property
    def task(self) -> Task:
        """Whose words its verdicts take."""
        return self.evidence.config.class_task if self.in_classes else self.evidence.config.task

    @cached_property
    def used(self) -> Array:
        used = np.ones(self.verdict.shape, bool)
        for mask in self.left_out.values():
            used &= ~mask
        return used

    @property
    def trial_used(self) -> Array:
        return self.used if self.used.ndim == 1 else np.any(self.used, axis=1)

    @cached_property
    def item(self) -> Array:
        return self.evidence.item[self.trial]

    @property
    def other(self) -> Array:
        assert self.against is not None
        return self.against

    def per_item(self, *terms: Any) -> Array:
        """Each item's sum of each term, over the trials that are used."""
        used = self.trial_used
        columns = (np.broadcast_to(term, used.shape)[used] for term in terms)
        return sum_by(self.item[used], len(self.evidence.items), *columns)

    def counts(self) -> Array:
        """Each item's number of verdicts used, and left out."""
        used = self.used if self.used.ndim == 2 else self.used[:, None]
        excluded = ~used if self.asked is None else ~used & self.asked
        return sum_by(self.item, len(self.evidence.items), used.sum(axis=1), excluded.sum(axis=1))


class Counted(NamedTuple):
    """What a reader should look at behind a cell: most often, what it holds against the judge."""

    name: str
    of_verdicts: Callable[[Selection], Array] | None = None
    """How much each trial counts, or whether it does."""
    of_items: Callable[[Array], Array] = lambda tally: tally[:, 0]
    """Where only whole items count: how much each does, from the tally."""


def gaps(selection: Selection) -> Array:
    """Whether each verdict differs from what it is compared with; for ratings, by how much."""
    gap = np.abs(selection.verdict - selection.other)
    return np.minimum(gap, selection.task.span) if selection.task.is_numeric else gap > 0


ERRORS = Counted("Verdicts that differ from the label", gaps)


@dataclass(frozen=True)
class Between:
    """Bounds that are the same whatever the sums."""

    low: float
    high: float

    def __call__(self, sums: Array) -> Bounds:
        return self.low, self.high


SHARE = Between(0, 1)


Better = Literal["higher", "lower", "nearer 0", ""]


@dataclass(frozen=True)
class Metric(Traits):
    name: str
    title: str
    definition: str
    select: Callable[[Evidence], Iterable[Selection]]
    tally: Callable[[Selection], Array]
    """A row of statistics for each item."""
    reduce: Reduction = reductions.ratio
    """The value, from statistics summed over items; they are on the last axis."""
    better: Better = ""
    bounds: Callable[[Array], Bounds | None] = SHARE
    """The values that it can take, given the sums."""
    terms: str = "verdicts that count, verdicts used"
    """What the sums are, in words."""
    averaged: bool = True
    """Whether a mean over slices makes sense."""
    reducer: Callable[[Selection], Reduction] | None = None
    """Makes the reduction, where what the sums mean depends on the selection."""
    rests_on: Reduction | None = None
    """Marks the items of a tally that the value hangs on, where those are only a few of them."""
    counted: Counted | None = None
    workings: Callable[[Selection], dict[int, dict[str, list[str]]]] | None = None
    """For each item, the named lists of texts that its statistics were made from."""

    tally_among: Callable[[Selection, Array], Array] | None = None
    """For a selection that is `by_slice`, and rests on more than its own verdicts: the tally
    within some items."""
    estimator: Callable[[Selection, Slice], Estimate] | None = None
    """In place of resampling the tally: where many cells can share the work."""
    interval: Callable[[Estimate, Selection, Slice], Bounds] | None = None
    """In place of the usual one."""
    in_words: Callable[[Selection, Slice], str] | None = None
    """How the value comes about, where no formula of its sums would show that."""
    is_sampled: bool = True
    """False where it describes the study itself, and so has no interval."""
    is_sliced: bool = True
    """False where it has one value for the study, which is then the overall cell."""
    extends_labels: bool = False
    """It is an estimate for all answers, whichever sample of them has labels."""
    names_leader: bool = False
    """The report picks a judge by it, so a lead must hold on the trials that count for both."""
    on_request: bool = False
    """It is computed only where the study lists it under `metrics`."""

    @property
    def highest(self) -> float | None:
        return self.bounds.high if isinstance(self.bounds, Between) else None

    def bounds_of(self, tally: Array, sums: Array, reduce: Reduction) -> Bounds | None:
        """A user's metric is taken for a share only while no value shows otherwise."""
        if self.family == OWN and self.bounds is SHARE:
            # A count stays under 1 for each item, but grows with the study, even from 0.
            total = tally.sum(axis=0)
            grown = 2 * (total + (reduce(total) == 0))
            each = reduce(np.vstack([tally[tally.any(axis=1)], sums, grown]))
            if (np.abs(each - 0.5) > 0.5 + 1e-9).any():
                return None
        return self.bounds(sums)

    def like(self, name: str, title: str, definition: str, **changes: Any) -> "Metric":
        return replace(self, name=name, title=title, definition=definition, **changes)

    def variant(self, suffix: str, title: str, definition: str, **changes: Any) -> "Metric":
        changes["variant_of"] = self.variant_of or self.name
        return self.like(f"{self.name}_{suffix}", title, definition, **changes)

    def ranks(self, selection: Selection) -> bool:
        """Whether its cells are compared with other judges'."""
        config = selection.evidence.config
        return (
            self.better in ("higher", "lower")
            and (selection.judge in config.judges or self.ranks_raters)
            and selection.subject in ("", self.own_subject(config.labeller))
            and selection.probe == BASELINE
        )

    def has_cell_in(self, piece: Slice) -> bool:
        return piece.name == OVERALL or (self.is_sliced and (self.averaged or not piece.parts))

    def tally_within(self, selection: Selection, piece: Slice) -> Array:
        """For a selection that is `by_slice`."""
        parts = [piece.items[mask] for mask in (piece.parts or {}).values()] or [piece.items]
        if self.tally_among:
            return np.sum([self.tally_among(selection, items) for items in parts], axis=0)
        narrowed = (keep(selection, np.isin(selection.item, items)) for items in parts)
        return np.sum(list(map(self.tally, narrowed)), axis=0)

    def reduction(self, selection: Selection) -> Reduction:
        return self.reducer(selection) if self.reducer else self.reduce


def setting(
    name: str,
    title: str,
    definition: str,
    select: Callable[[Evidence], Iterable[Selection]],
    value_of: Callable[[Selection], float],
    in_words: Callable[[Selection, Slice], str],
) -> Metric:
    """A number that a judge is given, or that is chosen for it from all of its verdicts."""

    def reducer(selection: Selection) -> Reduction:
        value = value_of(selection)
        return lambda sums: np.full(sums.shape[:-1], value)

    return Metric(
        name,
        title,
        definition,
        select,
        lambda selection: selection.per_item(1),
        reducer=reducer,
        bounds=lambda sums: None,
        terms="verdicts",
        in_words=in_words,
        is_sampled=False,
        is_sliced=False,
    )


def own_verdicts(evidence: Evidence, judge: str, probe: str = BASELINE) -> Selection:
    trial = evidence.asked(judge, probe)
    verdict = evidence.verdicts(judge).value[trial]
    return Selection(evidence, judge, trial, verdict, {NO_VERDICT: np.isnan(verdict)}, probe=probe)


def each_judge(evidence: Evidence) -> Iterable[Selection]:
    return (own_verdicts(evidence, judge) for judge in evidence.judges)


def judges_and_probes(evidence: Evidence) -> Iterable[tuple[str, str]]:
    for judge in evidence.judges:
        for probe in (p for p in evidence.probes if evidence.kind_of(p) != NEUTRAL):
            wanted = evidence.wants(judge, probe=probe)
            if wanted and (probe == BASELINE or len(evidence.asked(judge, probe))):
                yield judge, probe


def keep(selection: Selection, rows: Array, **changes: Any) -> Selection:
    """The same selection, narrowed to some of its trials."""
    narrowed = {
        "trial": selection.trial[rows],
        "verdict": selection.verdict[rows],
        "left_out": {why: mask[rows] for why, mask in selection.left_out.items()},
        "against": None if selection.against is None else selection.against[rows],
        "asked": None if selection.asked is None else selection.asked[rows],
        "related": [(judge, trial[rows]) for judge, trial in selection.related],
    }
    return replace(selection, **{**narrowed, **changes})


def by_system(selections: Iterable[Selection]) -> Iterable[Selection]:
    """Each selection, split by the systems whose answers it shows."""
    for selection in selections:
        evidence = selection.evidence
        for system in evidence.systems:
            if evidence.wants(selection.judge, system):
                shown = evidence.side(system, selection.trial) != 0
                if shown.any():
                    yield keep(selection, shown, subject=system)


def points(selection: Selection, verdict: Array, system: str) -> Array:
    """What verdicts give a system: a win 1 and a tie a half, or the verdict itself."""
    if not selection.evidence.config.task.compares_pairs:
        return verdict
    return (verdict.T * selection.evidence.side(system, selection.trial) + 1).T / 2
