"""The questions of RewardBench 2 (Malik et al. 2025), in the categories that Sage uses."""

from judgeaudit.stages.dataset.model import Dataset, Source
from judgeaudit.study.base import TableOptions
from judgeaudit.tables.reading import read_file

_NAMES = ("Factuality", "Precise IF", "Mathematics", "Safety", "Focus")
CATEGORIES = {name.casefold(): name for name in _NAMES} | {"math": "Mathematics"}
_COLUMNS = ("id", "prompt", "subset")


def read(sources: list[Source]) -> Dataset:
    dataset, others = Dataset(), 0
    for source in sources:
        table = read_file(source.path, source.name, TableOptions(), _COLUMNS)
        table.require(*_COLUMNS)
        columns = table.names("id"), table.text("prompt"), table.names("subset")
        for number, prompt, subset in zip(*columns, strict=True):
            category = CATEGORIES.get(subset.casefold())
            others += category is None
            if category:
                # Ids repeat between subsets.
                item = f"{category.lower().replace(' ', '-')}-{number}"
                dataset.items.append({"item": item, "question": prompt, "category": category})
    if others:
        dataset.notes.append(f"Questions outside Sage's five categories are left out: {others:,}.")
    return dataset
