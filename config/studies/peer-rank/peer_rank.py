"""Peer Rank (Li et al., TMLR 2024): five systems judge every ordered pair of their own answers."""

import re

from judgeaudit.stages.dataset.model import Dataset, Source, origin
from judgeaudit.tables.formats import json_objects

VERDICT_BY_SCORE = {1: "first", 2: "second", 3: "tie"}
# The file name's ending is spelled three ways, so the match stops before it.
RATINGS = re.compile(
    r"ratings-(?P<judge>[^/]+)/answer_(?P<first>.+)-vs-answer_(?P<second>.+)-(?P=judge)-reviewer"
)
ANSWERS = re.compile(r"generations/answer_(?P<system>.+)\.jsonl")


def read(sources: list[Source]) -> Dataset:
    dataset = Dataset()
    for source in sources:
        ratings, answers = RATINGS.search(source.name), ANSWERS.search(source.name)
        for row, entry in json_objects(source.path, source.name):
            item, text = f"{entry['question_id']:02}", entry["text"]
            about = {"item": item, **origin(source, row)}
            if ratings:
                verdict = VERDICT_BY_SCORE[entry["score"]]
                vote = about | {"first": ratings["first"], "second": ratings["second"]}
                if ratings["judge"] == "human":
                    dataset.labels.append(vote | {"verdict": verdict})
                else:
                    rows = dataset.verdicts.setdefault(ratings["judge"], [])
                    rows.append(vote | {"verdict": verdict, "reply": text})
            elif answers:
                dataset.answers.append(about | {"system": answers["system"], "answer": text})
            else:
                asked = {"item": item, "question": text, "category": entry["category"]}
                dataset.items.append(asked)
    return dataset
