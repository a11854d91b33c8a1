"""The sets of items over which cells are computed."""

import json
import re
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from judgeaudit.core import limits
from judgeaudit.core.cells import HOLDOUT, OVERALL
from judgeaudit.core.errors import InputError, suggest
from judgeaudit.metrics.answer_types import answer_type
from judgeaudit.stats.arrays import Array, Reduction
from judgeaudit.stats.estimates import Reweighted
from judgeaudit.stats.intervals import Estimate, Resampler, estimate
from judgeaudit.stats.reductions import MeanOf, pearson, rounded
from judgeaudit.study.config import StudyConfig
from judgeaudit.tables.evidence import clusters_of, in_holdout
from judgeaudit.tables.user_table import clean_name, column_name, refuse_other_case

UNSORTED = "(none)"


@dataclass
class Slice:
    name: str
    items: Array
    """Rows of the items table."""
    resampler: Resampler
    parts: dict[str, Array] | None = None
    """For an average: a mask over `items` for each slice that it is the mean of."""
    decimals: int | None = None
    """To which the parts' values are rounded."""
    is_holdout: bool = False

    def within(self, places: Array, resampler: Resampler) -> "Slice":
        """With only some of its items."""
        parts = self.parts and {name: mask[places] for name, mask in self.parts.items()}
        return replace(self, items=self.items[places], resampler=resampler, parts=parts)

    def values_of_parts(self, sums: Array, reduce: Reduction) -> Array:
        values = reduce(sums.reshape(*sums.shape[:-1], len(self.parts or ()), -1))
        # A mean of rounded values is not rounded again.
        return values if isinstance(reduce, MeanOf) else rounded(values, self.decimals)

    def prepare(self, tally: Array, reduce: Reduction) -> tuple[Array, Reduction]:
        """The statistics of this slice's items, and what reduces their sums to its value."""
        tally = tally[self.items]
        if not self.parts:
            return tally, reduce

        def mean_of_parts(sums: Array) -> Array:
            return self.values_of_parts(sums, reduce).mean(axis=-1)

        return np.hstack([tally * mask[:, None] for mask in self.parts.values()]), mean_of_parts

    def estimate(self, tally: Array, reduce: Reduction, used: Array) -> Estimate:
        plain = reduce.plain if isinstance(reduce, Reweighted) else reduce
        # A mean of rounded values leaps, and a leap would be taken for the grid's doing.
        finely = plain is pearson and not (self.parts and self.decimals is not None)
        return estimate(*self.prepare(tally, reduce), self.resampler, used[self.items], finely)


def _partitions(config: StudyConfig, items: pd.DataFrame) -> list[pd.Series]:
    """Each gives every item one slice. Two columns also give one for each pair of their values."""
    columns = list(dict.fromkeys(map(column_name, config.slice_columns)))
    values = [_values_of(column, items) for column in columns]
    values = _gathered(values, config.slices) if config.slices else values
    if not columns[1:]:
        return [column.replace("", UNSORTED) for column in values if (column != "").any()]
    named = [f"{c}=" + v.replace("", UNSORTED) for c, v in zip(columns, values, strict=True)]
    return named + ([named[0] + ", " + named[1]] if len(named) == 2 else [])


def _gathered(values: list[pd.Series], slices: dict[str, list[str]]) -> list[pd.Series]:
    """Each value that a slice lists takes that slice's name. The others keep their own."""
    names: dict[str, str] = {}
    for value in sorted({value for column in values for value in column.unique()}):
        fits = [name for name, listed in slices.items() if any(_fits(p, value) for p in listed)]
        if fits[1:]:
            raise InputError(f"slices: {value!r} is in both {fits[0]} and {fits[1]}. Keep one.")
        names[value] = fits[0] if fits else value
    return [column.map(names).astype("str") for column in values]


def _fits(pattern: str, value: str) -> bool:
    starred = re.sub(r"[?[]", r"[\g<0>]", pattern)
    return fnmatchcase(value.casefold(), starred.casefold())


def slices_by_item(config: StudyConfig, items: pd.DataFrame) -> list[list[str]]:
    """The slices that each item is in, other than overall and the averages."""
    partitions = [names.tolist() for names in _partitions(config, items)]
    held = enumerate(in_holdout(config, items))
    return [[HOLDOUT] if is_held else [names[n] for names in partitions] for n, is_held in held]


def _values_of(column: str, items: pd.DataFrame) -> pd.Series:
    if column in ("category", "group"):
        return items[column]
    fields = [json.loads(text) for text in items["fields"]]
    if column == "answer_type":
        asked = zip(items["question"], items["reference"], fields, strict=True)
        for question, golds, shared in asked:
            by_rule = [answer_type(question, gold) for gold in json.loads(golds)[:1]]
            shared[column] = shared.get(column, "").strip().casefold() or "".join(by_rule)
    for item, shared in zip(items["item"], fields, strict=True):
        if column not in shared:
            raise InputError(
                f"slice_by: {column!r} cannot place item {item!r}. Name category, group, or an "
                "extra column of the answers that has one value on all of an item's rows. "
                + suggest(column, ["category", "group", *shared])
            )
    values = pd.Series([clean_name(shared[column]) for shared in fields], items.index, "str")
    refuse_other_case(values, column, lambda row, message: InputError(f"slice_by: {message}"))
    return values


def _check_gathered(config: StudyConfig, items: pd.DataFrame) -> None:
    """A sample may well lack a value."""
    if not config.slices or config.sample or config.holdout:
        return
    columns = map(column_name, config.slice_columns)
    values = sorted({value for column in columns for value in _values_of(column, items).unique()})
    for name, listed in config.slices.items():
        for pattern in (p for p in listed if not any(_fits(p, value) for value in values)):
            raise InputError(f"slices.{name}: no item has {pattern!r}. {suggest(pattern, values)}")


def slices_of(config: StudyConfig, items: pd.DataFrame) -> list[Slice]:
    """A holdout's items are in the last slice, and in no other."""
    held = in_holdout(config, items)
    slices = _slices_within(config, items[~held])
    for piece in slices:
        piece.items = np.flatnonzero(~held)[piece.items]
        if config.holdout and piece.name == HOLDOUT:
            raise InputError(f"With a holdout, no other slice can be named {HOLDOUT}. Rename it.")
    if held.any():
        ids, groups = items["item"][held].tolist(), clusters_of(items[held])
        resampler = Resampler(config.seed, ids, groups)
        slices.append(Slice(HOLDOUT, np.flatnonzero(held), resampler, is_holdout=True))
    return slices


def _slices_within(config: StudyConfig, items: pd.DataFrame) -> list[Slice]:
    partitions, by = _partitions(config, items), " and ".join(config.slice_columns)
    if (total := sum(values.nunique() for values in partitions)) > limits.SLICES:
        raise InputError(
            f"{by} has {total:,} values, over the limit of {limits.SLICES:,} "
            "slices. Point slice_by at a coarser column."
        )
    _check_gathered(config, items)
    masks: dict[str, Array] = {}
    for values in partitions:
        names = sorted(values.unique())
        place = pd.Index(names).get_indexer(pd.Index(values))
        masks |= {name: place == number for number, name in enumerate(names)}
    for taken in {OVERALL, *config.averages}.intersection(masks):
        raise InputError(f"{taken!r} cannot also be a value of {by}. Rename it.")
    clusters, ids = clusters_of(items), items["item"].to_numpy()

    def make(name: str, mask: Array, parts: list[str] | None = None) -> Slice:
        groups = pd.factorize(clusters[mask])[0]
        resampler = Resampler(config.seed, ids[mask].tolist(), groups)
        part_masks = {part: masks[part][mask] for part in parts} if parts else None
        return Slice(
            name, np.flatnonzero(mask), resampler, part_masks, config.round_before_averaging
        )

    slices = [make(OVERALL, np.ones(len(items), bool)), *(make(n, masks[n]) for n in masks)]
    for name, parts in config.averages.items():
        for part in parts or [""]:
            if part not in masks:
                raise InputError(f"averages.{name}: no slice is {part!r}. {suggest(part, masks)}")
        slices.append(make(name, np.any([masks[part] for part in parts], axis=0), parts))
    return slices
