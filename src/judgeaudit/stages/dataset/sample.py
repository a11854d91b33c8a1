"""A seeded sample of items, stratified by category."""

import itertools

from judgeaudit.core.hashing import hash_value
from judgeaudit.stages.dataset.model import Row
from judgeaudit.study.config import Sample


def sample_items(items: list[Row], sample: Sample | None) -> list[Row]:
    """Categories take turns, so a larger sample holds the smaller one and repeats no call."""
    if sample is None:
        return items
    queues: dict[str, list[Row]] = {}
    for item in sorted(items, key=lambda item: hash_value([sample.seed, item["item"]])):
        queues.setdefault(item["category"], []).append(item)
    rounds = itertools.zip_longest(*(queues[category] for category in sorted(queues)))
    return [item for turn in rounds for item in turn if item][: sample.size]
