"""NQ301 (Kamalloo et al., ACL 2023).

People and judges rated a pool of candidate answers, not each system's output. The candidates
become the systems `candidate-01`, `candidate-02`, … beside the twelve real ones.
"""

import csv
import json
from collections import Counter
from typing import Any

from judgeaudit.core.statuses import Status
from judgeaudit.stages.dataset.model import Dataset, Row, Source, named, origin
from judgeaudit.tables.formats import json_objects

VERDICTS = {"Yes": "correct", "No": "incorrect"}
RATERS = ("annotator1", "annotator2", "annotator3")
REPLY_COLUMNS = {"BEM": "BEM probs per gold answer"} | {j: j for j in ("gpt-4", "text-davinci-003")}


def read(sources: list[Source]) -> Dataset:
    dataset = Dataset()
    gold = named(sources, "NQ_DPR.jsonl")
    references = {e["question"]: e["answer"] for _, e in json_objects(gold.path, gold.name)}
    items: dict[str, str] = {}
    candidates = []
    seen: Counter[str] = Counter()
    human = named(sources, "NQ301_human.tsv")
    for row, entry in _rows(human):
        item = items[entry["Question"]] = f"{int(entry['id']):03}"
        seen[item] += 1
        candidate = {"item": item, "system": f"candidate-{seen[item]:02}"}
        candidates.append(candidate)
        about = candidate | origin(human, row)
        dataset.answers.append(about | {"answer": entry["Model answer"]})
        voted = (rater for rater in RATERS if entry[rater])
        dataset.labels += [about | {"rater": r, "verdict": VERDICTS[entry[r]]} for r in voted]
    dataset.items = [
        {"item": i, "question": q, "reference": references[q]} for q, i in items.items()
    ]
    for judge, reply_column in REPLY_COLUMNS.items():
        source = named(sources, f"NQ301_{judge}.tsv")
        # The files' ids disagree with each other, and their order does not.
        dataset.verdicts[judge] = [
            candidate | _verdict(entry, reply_column) | origin(source, row)
            for candidate, (row, entry) in zip(candidates, _rows(source), strict=True)
        ]
    for source in sources:
        if source.name.endswith(".jsonl"):
            dataset.answers += _predictions(source, items)
    return dataset


def _rows(source: Source) -> list[tuple[int, dict[str, str]]]:
    # Only the BEM file is quoted. In the others a leading quotation mark is part of the answer.
    quoted = source.name.endswith("BEM.tsv")
    with source.path.open(encoding="utf-8", newline="") as stream:
        quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
        rows = csv.DictReader(stream, delimiter="\t", quoting=quoting)
        return list(enumerate(rows, 2))


def _verdict(entry: dict[str, str], reply_column: str) -> dict[str, str]:
    word = entry["Acceptable?"]
    read: dict[str, str] = {"verdict": VERDICTS[word]} if word else {"status": Status.UNPARSED}
    if reply_column == REPLY_COLUMNS["BEM"]:
        # A pair of probabilities for each gold answer. It accepts an answer that matches any.
        accepts = max(same for _, same in json.loads(entry[reply_column]))
        read["probability"] = f"{accepts if word == 'Yes' else 1 - accepts:.6f}"
    return read | {"reply": entry[reply_column]}


def _predictions(source: Source, items: dict[str, str]) -> list[Row]:
    answers = []
    for row, entry in json_objects(source.path, source.name):
        if entry["question"] in items:
            prediction = entry["prediction"]
            answer = prediction[0] if isinstance(prediction, list) else prediction
            about = {"item": items[entry["question"]], "system": source.path.stem}
            answers.append(about | {"answer": answer} | origin(source, row))
    return answers
