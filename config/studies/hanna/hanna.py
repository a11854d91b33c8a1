"""HANNA (Chhun et al., TACL 2024).

The file has a row for each system, and each cell lists its ratings for the 96 writing prompts. The
paper averages over criteria, so each criterion is a category, and a writing prompt is a group.
"""

import json

from judgeaudit.stages.dataset.model import ABSENT, Dataset, Source, origin
from judgeaudit.study.base import TableOptions
from judgeaudit.tables.layouts import records
from judgeaudit.tables.reading import read_file
from judgeaudit.tables.user_table import column_name

CRITERIA = ("RE", "CH", "EM", "SU", "EG", "CX")
MODELS = ("Beluga-13B", "Llama-13B", "Mistral-7B", "ChatGPT")


def read(sources: list[Source]) -> Dataset:
    (source,), dataset = sources, Dataset(has_texts=False)
    cells = read_file(source.path, source.name, TableOptions(), ["model"]).cells
    cells = cells[cells["model"] != "Human"]
    for row, entry in zip(cells.index, records(cells), strict=True):
        for criterion in CRITERIA:
            raters = {f"Human {n}": f"Human {n} {criterion}" for n in "123"}
            judges = {f"{m}:{n}": f"{m} {criterion} {n}" for m in MODELS for n in "1234"}
            lists = {n: json.loads(entry[column_name(c)]) for n, c in (raters | judges).items()}
            for prompt, ratings in enumerate(zip(*lists.values(), strict=True), 1):
                about = {"item": f"{prompt:02}-{criterion}", "system": entry["model"]}
                about |= origin(source, row)
                placed = {"category": criterion, "group": prompt}
                dataset.answers.append(about | placed | {"question": ABSENT, "answer": ABSENT})
                for name, rating in zip(lists, ratings, strict=True):
                    if name in raters:
                        dataset.labels.append(about | {"rater": name, "verdict": rating})
                    else:
                        dataset.verdicts.setdefault(name, []).append(about | {"verdict": rating})
    return dataset
