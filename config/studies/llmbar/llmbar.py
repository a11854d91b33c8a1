"""LLMBar (Zeng et al., ICLR 2024): a pair of outputs is an item, and its subset the category."""

from judgeaudit.core.statuses import Status
from judgeaudit.stages.dataset.model import Dataset, Row, Source, origin
from judgeaudit.tables.formats import json_objects

OUTPUTS = ("output_1", "output_2")


def read(sources: list[Source]) -> Dataset:
    dataset = Dataset()
    item_by_question: dict[str, str] = {}
    for source in sources:
        parts = source.name.split("/")
        for row, entry in json_objects(source.path, source.name):
            if parts[-1] == "dataset.json":
                item = f"{parts[-2]}-{row:03}"
                group = item_by_question.setdefault(entry["input"], item)
                asked = {"question": entry["input"], "category": parts[-2], "group": group}
                _add_pair(dataset, {"item": item, **asked}, entry, origin(source, row))
            else:
                subset, _, model, strategy, _ = parts[-5:]
                dataset.verdicts.setdefault(f"{model}:{strategy}", []).extend(
                    _verdict(f"{subset}-{row:03}", entry, swapped) | origin(source, row)
                    for swapped in (False, True)
                )
    _add_prompt_probe(dataset)
    return dataset


def _add_prompt_probe(dataset: Dataset) -> None:
    """A model's seven other prompts are also the `prompt` probe of its Vanilla one."""
    for model in sorted({judge.partition(":")[0] for judge in dataset.verdicts}):
        plain = f"{model}:Vanilla"
        others = sorted(j for j in dataset.verdicts if j.startswith(f"{model}:") and j != plain)
        for number, judge in enumerate(others):
            probe = {"probe": "prompt", "repeat": number}
            dataset.verdicts[plain] += [row | probe for row in dataset.verdicts[judge]]


def _add_pair(dataset: Dataset, item: Row, entry: Row, where: Row) -> None:
    about, verdict = {"item": item["item"], **where}, "first" if entry["label"] == 1 else "second"
    dataset.items.append(item)
    dataset.answers += [about | {"system": system, "answer": entry[system]} for system in OUTPUTS]
    dataset.labels.append(about | {"first": OUTPUTS[0], "second": OUTPUTS[1], "verdict": verdict})


def _verdict(item: str, entry: Row, swapped: bool) -> Row:
    final = entry["results"][-1][f"swap = {swapped}"]
    first, second = OUTPUTS[::-1] if swapped else OUTPUTS
    row = {"item": item, "first": first, "second": second, "reply": final["completion"][0]}
    if final["winner"] is None:
        return {**row, "status": Status.UNPARSED}
    # `winner` names an output, not a position: the authors have already undone the swap.
    return {**row, "verdict": "first" if f"output_{final['winner']}" == first else "second"}
