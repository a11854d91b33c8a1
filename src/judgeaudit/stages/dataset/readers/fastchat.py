"""FastChat's MT-Bench judgments, pairwise or single, with its question and answer files if given.

Each turn of a question is an item, and the question its group.
"""

from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from judgeaudit.core.statuses import Status
from judgeaudit.stages.dataset.model import ABSENT, Dataset, Row, Source, origin
from judgeaudit.tables.formats import json_objects

KNOWN_BY = "judge[0] && (g1_winner || (user_prompt && score != `null`))"
CALL_FAILED = "$ERROR$"


def read(sources: list[Source]) -> Dataset:
    questions, written, judgments = {}, {}, []
    for source in sources:
        for row, entry in json_objects(source.path, source.name):
            if "judge" in entry:
                judgments.append((entry, origin(source, row)))
            elif "choices" in entry:
                # FastChat knows a model by its answer file's name.
                model = PurePath(source.name).stem
                written[entry["question_id"], model] = entry["choices"][0]["turns"]
            else:
                questions[entry["question_id"]] = entry["turns"], entry.get("category")
    # The prompts ask for 1 to 10, but FastChat takes any number, and judges do give 0.
    lowest = 0 if any(entry.get("score") == 0 for entry, _ in judgments) else 1
    dataset, items, answers = Dataset(appends_reruns=True, scale=(lowest, 10)), {}, {}
    for entry, where in judgments:
        number, turn = entry["question_id"], entry.get("turn", 1)
        item, (turns, category) = f"{number}-turn-{turn}", questions.get(number, ([ABSENT], ""))
        items[item] = {"item": item, "group": number, "category": category}
        items[item]["question"] = "\n\n".join(turns[:turn])
        for system in (entry[key] for key in ("model", "model_1", "model_2") if key in entry):
            text = "\n\n".join(written.get((number, system), [ABSENT])[:turn])
            answers[item, system] = {"item": item, "system": system, "answer": text, **where}
            dataset.has_texts &= number in questions and (number, system) in written
        rows = dataset.verdicts.setdefault(str(entry["judge"][0]), [])
        rows += [{"item": item, **verdict, **where} for verdict in _verdicts(entry)]
    dataset.items, dataset.answers = list(items.values()), list(answers.values())
    return dataset


def _outcome(verdict: Any, reply: str) -> Row:
    if verdict is None:
        return {"status": Status.ERROR if reply == CALL_FAILED else Status.UNPARSED, "reply": reply}
    return {"verdict": verdict, "reply": reply}


def _verdicts(entry: Row) -> Iterator[Row]:
    if "score" in entry:
        rating = None if entry["score"] == -1 else entry["score"]
        yield {"system": entry["model"], **_outcome(rating, entry["judgment"])}
        return
    # Game 2 shows model_2 first. Both games name the winner by model, with the swap undone.
    games = {"g1": ("model_1", "model_2"), "g2": ("model_2", "model_1")}
    if "m1_score" in entry:
        del games["g2"]  # The winner comes from two scores, and is only copied to game 2.
    for game, (first, second) in games.items():
        verdict = {first: "first", second: "second", "tie": "tie"}.get(entry[f"{game}_winner"])
        verdict = None if -1 in (entry.get("m1_score"), entry.get("m2_score")) else verdict
        shown = {"first": entry[first], "second": entry[second]}
        yield shown | _outcome(verdict, entry[f"{game}_judgment"])
