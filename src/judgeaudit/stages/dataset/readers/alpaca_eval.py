"""AlpacaEval's annotations.json. Each annotator is a judge.

AlpacaEval shuffles the two outputs and undoes that before it writes `preference`, so `first` here
means output_1, and not what the judge saw first.
"""

from judgeaudit.core.hashing import hash_value
from judgeaudit.core.statuses import Status
from judgeaudit.core.tasks import read_number
from judgeaudit.stages.dataset.model import Dataset, Row, Source, origin
from judgeaudit.tables.formats import as_text, json_objects

KNOWN_BY = "annotator && contains(keys(@), 'output_1') && contains(keys(@), 'preference')"


def read(sources: list[Source]) -> Dataset:
    dataset, items = Dataset(has_order=False), {}
    answers: dict[tuple[str, ...], Row] = {}
    for source in sources:
        for row, entry in json_objects(source.path, source.name):
            # The files have no ids, and their order is not fixed.
            item, where = hash_value(entry["instruction"])[:10], origin(source, row)
            asked = {"question": entry["instruction"], "category": entry.get("dataset")}
            items[item] = {"item": item, **asked}
            systems = [entry.get(f"generator_{n}") or f"output_{n}" for n in (1, 2)]
            for system, text in zip(systems, (entry["output_1"], entry["output_2"]), strict=True):
                answer = {"item": item, "system": system, "answer": text, **where}
                answers.setdefault((item, system, as_text(text)), answer)
            shown = {"item": item, "first": systems[0], "second": systems[1], **where}
            reply = {"reply": entry.get("raw_completion") or entry.get("preference_raw_completion")}
            rows = dataset.verdicts.setdefault(entry["annotator"], [])
            rows.append(shown | reply | _verdict(entry))
    dataset.items, dataset.answers = list(items.values()), list(answers.values())
    dataset.notes.append(
        "AlpacaEval does not record the order that its judge saw, so there is no first rate. Win "
        "rates count verdicts, and are neither its weighted nor its length-controlled ones."
    )
    return dataset


def _verdict(entry: Row) -> Row:
    """1 is output_1 and 2 is output_2; between them lies 1 plus the probability of output_2."""
    preference = read_number(as_text(entry["preference"]))
    if preference in (0, 1.5):  # Older versions write a tie as 0.
        return {"verdict": "tie"}
    if preference is None or not 1 <= preference <= 2:
        return {"status": Status.UNPARSED}
    verdict = "first" if preference < 1.5 else "second"
    return {"verdict": verdict, "probability": f"{max(preference - 1, 2 - preference):.6f}"}
