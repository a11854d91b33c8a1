"""Questions in the native files of SQuAD, Quoref, DROP, HotpotQA and 2WikiMultiHopQA."""

from collections.abc import Iterator
from typing import Any

from judgeaudit.stages.dataset.model import Row
from judgeaudit.tables.formats import as_text


def native_items(document: Any, file_stem: str, supporting_only: bool) -> Iterator[Row]:
    """The format is known by its shape. An unanswerable question has no reference."""
    if isinstance(document, list):
        return (_multi_hop(entry, file_stem, supporting_only) for entry in document)
    return _squad(document["data"]) if "data" in document else _drop(document)


def _item(item: str, category: str, question: str, context: Any, references: list[str]) -> Row:
    golds = list(dict.fromkeys(filter(None, map(str.strip, references))))
    about = {"item": item, "category": category, "question": question}
    return about | {"context": context, "reference": golds}


def _squad(articles: list[Any]) -> Iterator[Row]:
    for paragraph in (p for article in articles for p in article["paragraphs"]):
        for asked in paragraph["qas"]:
            spans = [answer["text"] for answer in asked["answers"]]
            # SQuAD lists other people's answers; Quoref, the parts of one answer.
            quoref = "context_id" in paragraph
            name, golds = ("Quoref", [", ".join(spans)]) if quoref else ("SQuAD", spans)
            item = _item(asked["id"], name, asked["question"], [paragraph["context"]], golds)
            yield item | {"group": paragraph["qas"][0]["id"]}


def _drop(passages: Row) -> Iterator[Row]:
    for name, passage in passages.items():
        for asked in passage["qa_pairs"]:
            golds = map(_drop_answer, [asked["answer"], *(asked.get("validated_answers") or [])])
            context = [passage["passage"]]
            item = _item(asked["query_id"], "DROP", asked["question"], context, list(golds))
            yield item | {"group": name}


def _drop_answer(answer: Row) -> str:
    date = answer.get("date") or {}
    when = " ".join(filter(None, (date.get(part) for part in ("day", "month", "year"))))
    return as_text(answer.get("number")) or ", ".join(answer.get("spans") or []) or when


def _multi_hop(entry: Row, file_stem: str, supporting_only: bool) -> Row:
    context, gold = entry["context"], entry["answer"]
    name = file_stem
    if "supporting_facts" in entry:
        name = "2WikiMultiHopQA" if "evidences" in entry else "HotpotQA"
    if isinstance(context, list) and all(isinstance(paragraph, list) for paragraph in context):
        needed = {title for title, _ in entry.get("supporting_facts", context)}
        context = [
            f"{title}: {' '.join(map(str.strip, sentences))}"
            for title, sentences in context
            if title in needed or not supporting_only
        ]
    golds = list(map(as_text, gold if isinstance(gold, list) else [gold]))
    item = _item(entry["_id"], name, entry["question"], context, golds)
    return item | {"answer_type": entry.get("answer_type", "")}
