"""PandaLM (Wang et al., ICLR 2024).

One system's answer to one question can differ between pairs, so a pair is an item, and the
question is its group.
"""

from judgeaudit.core.statuses import Status
from judgeaudit.stages.dataset.model import Dataset, Source, named, origin
from judgeaudit.tables.formats import as_text, json_objects

VERDICTS = {"1": "first", "2": "second", "0": "tie", "Tie": "tie"}
RATERS = ("annotator1", "annotator2", "annotator3")
JUDGES = {
    "gpt-3.5-turbo": ("gpt-3.5-turbo-testset-v1.json", "gpt"),
    "PandaLM-7B": ("pandalm-7b-testset-v1.json", "pandalm"),
}


def read(sources: list[Source]) -> Dataset:
    dataset = Dataset()
    pairs, groups = {}, dict[str, str]()
    source = named(sources, "/testset-v1.json")
    for row, entry in json_objects(source.path, source.name):
        item, where = f"{entry['idx']:03}", origin(source, row)
        question = "\n\n".join(filter(None, (entry["instruction"], entry["input"])))
        group = groups.setdefault(question, item)
        dataset.items.append({"item": item, "question": question, "group": group})
        first, second = entry["cmp_key"].split("_")
        pairs[entry["idx"]] = pair = {"item": item, "first": first, "second": second}
        for system, key in ((first, "response1"), (second, "response2")):
            answer = {"item": item, "system": system, "answer": as_text(entry[key])}
            dataset.answers.append(answer | where)
        votes = ({"rater": rater, "verdict": VERDICTS[str(entry[rater])]} for rater in RATERS)
        dataset.labels += [pair | vote | where for vote in votes]
    for judge, (file_name, prefix) in JUDGES.items():
        source = named(sources, file_name)
        rows = dataset.verdicts[judge] = []
        for row, entry in json_objects(source.path, source.name):
            result = str(entry[f"{prefix}_result"])
            read = (
                {"status": Status.UNPARSED}
                if result == "garbage"
                else {"verdict": VERDICTS[result]}
            )
            reply = {"reply": entry[f"{prefix}_reason"]}
            rows.append(pairs[entry["idx"]] | read | reply | origin(source, row))
    return dataset
