"""Which items a study uses: a seeded sample, less a holdout that is not revealed yet."""

import itertools

import pandas as pd

from judgeaudit.core.cells import grouped_by
from judgeaudit.core.errors import InputError, count
from judgeaudit.core.hashing import hash_value
from judgeaudit.stages.dataset.model import Row
from judgeaudit.study.config import Sample, StudyConfig
from judgeaudit.tables.evidence import in_holdout


def sample_items(items: list[Row], sample: Sample | None) -> list[Row]:
    """Categories take turns, so a larger sample holds the smaller one and repeats no call."""
    if sample is None:
        return items
    shuffled = sorted(items, key=lambda item: hash_value([sample.seed, item["item"]]))
    queues = grouped_by("category", shuffled)
    rounds = itertools.zip_longest(*(queues[category] for category in sorted(queues)))
    return [item for turn in rounds for item in turn if item][: sample.size]


def without_hidden(config: StudyConfig, items: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    if not config.holdout:
        return items
    held = in_holdout(config, items)
    if held.all() or not held.any():
        raise InputError(
            f"holdout: with so few items or groups, a share of {config.holdout.share:g} sets "
            f"{'all' if held.any() else 'none'} of them aside. Change it, or add items."
        )
    size = f"The holdout has {held.sum():,} of the {count(len(items), 'item')}"
    if config.holdout.reveal:
        notes.append(f"{size}. They form the slice holdout, and are in no other, not even overall.")
        return items
    notes.append(f"{size}. They are left out of everything until you set reveal: true.")
    return items[~held].reset_index(drop=True)
