"""One of each kind of plug-in. A Python judge's call keys hash this file, so never edit it."""

import numpy as np

import judgeaudit


def read(sources, category="none"):
    dataset = judgeaudit.Dataset(notes=["The data is made up."], has_texts=True)
    for row, line in enumerate(sources[0].path.read_text().splitlines(), 1):
        item, origin = f"r{row:02}", {"source": sources[0].name, "row": row}
        dataset.items.append({"item": item, "question": line, "category": category})
        for place, system in enumerate(("plain", "ornate")):
            about = {"item": item, "system": system, **origin}
            dataset.answers.append(about | {"answer": f"{system} is {row * 7 % 11}"})
            dataset.labels += [
                about | {"rater": rater, "verdict": 1 + (row + place + shift) % 5}
                for shift, rater in enumerate(("x", "y"))
            ]
            verdict = {"verdict": 1 + (2 * row + place) % 5, "reply": "As recorded."}
            dataset.verdicts.setdefault("from-reader", []).append(about | verdict)
    return dataset


def grade(trial):
    rating = 1 + len(trial["question"] + trial["answer"]) % 5
    return {"verdict": rating, "reply": "By length.", "probabilities": {rating: 1.0}}


async def grade_later(trial):
    return f"[[{1 + len(trial['answer']) % 5}]]"


def shout(trial, random):
    return [{"question": trial["question"].upper() + "!" * int(random.random() * 4)}]


generous = judgeaudit.Metric(
    "generous",
    "Above the label",
    "The share of verdicts above the label.",
    select=judgeaudit.labelled,
    tally=lambda s: s.per_item(s.verdict > s.against, 1),
    better="lower",
)
root_mean_square = judgeaudit.Metric(
    name="root_mean_square",
    title="Root mean square",
    definition="Of the ratings.",
    select=judgeaudit.each_judge,
    tally=lambda s: s.per_item(s.verdict**2, 1),
    reduce=lambda sums: np.sqrt(sums[..., 0] / np.maximum(sums[..., 1], 1)),
    bounds=lambda sums: (1, 5),
)
