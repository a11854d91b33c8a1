"""Extractive QA (Ho et al., arXiv 2504.11972): data sets' own files, and the authors' results."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

from judgeaudit.core.errors import InputError
from judgeaudit.core.statuses import Status
from judgeaudit.stages.dataset.model import Dataset, Row, Source, origin
from judgeaudit.stages.dataset.readers.qa_formats import native_items
from judgeaudit.stats import squad
from judgeaudit.tables.formats import as_text, json_values

VERDICTS = dict.fromkeys(("correct", "1", "1.0", "true", "yes"), "correct")
VERDICTS |= dict.fromkeys(("incorrect", "0", "0.0", "false", "no"), "incorrect")


def read(
    sources: list[Source], context: str = "all", labelled_systems: Sequence[str] = ()
) -> Dataset:
    """`labelled_systems` names the QA models of human_label_1, human_label_2, … in order."""
    if context not in ("all", "supporting"):
        raise InputError(f"dataset.options.context is {context!r}. It can be all or supporting.")
    files = _Files(context == "supporting", labelled_systems)
    for source in sources:
        values = [value for _, value in json_values(source.path, source.name)]
        try:
            files.add(source, values[0] if len(values) == 1 and "_id" not in values[0] else values)
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            raise InputError(
                f"{source.name} is in no format that the extractive-qa reader knows ({error!r}). "
                "It reads SQuAD, Quoref, DROP, HotpotQA and 2WikiMultiHopQA, with their answers."
            ) from error
    return files.dataset()


class _Files:
    def __init__(self, supporting_only: bool, labelled_systems: Sequence[str]) -> None:
        self.supporting_only, self.labelled_systems = supporting_only, labelled_systems
        self.items: dict[str, Row] = {}
        self.judged_items: dict[str, Row] = {}
        self.answers: dict[tuple[str, str], Row] = {}
        self.results = Dataset()
        self.left_out: Counter[str] = Counter()
        self.yes_or_no: set[str] = set()

    def add(self, source: Source, document: Any) -> None:
        keys = document[0].keys() if isinstance(document, list) else ()
        if "LLM-judge" in keys or "LLM-judge-generated" in keys:
            self._add_verdicts(source, document)
        elif "human_label_1" in keys:
            self._add_labels(source, document)
        else:
            for item in native_items(document, source.path.stem, self.supporting_only):
                self._add_item(source, item)

    def _add_item(self, source: Source, item: Row) -> None:
        if not item["reference"]:
            self.left_out["questions with no answer"] += 1
        elif squad.normalise(item["reference"][0]) in ("yes", "no"):
            self.left_out["yes/no questions"] += 1
            self.yes_or_no.add(item["item"])
        elif self.items.setdefault(item["item"], item) is not item:
            raise InputError(f"{source.name}: the id {item['item']!r} is used twice. Remove one.")

    def _add_verdicts(self, source: Source, entries: list[Row]) -> None:
        system, _, dataset = source.path.stem.rpartition("_")
        rows = self.results.verdicts.setdefault(PurePath(source.name).parent.name, [])
        for row, entry in enumerate(entries, 1):
            item, gold = entry["_id"], entry["gold_ans"]
            asked = {"item": item, "question": entry["question"], "category": dataset}
            asked |= {"reference": gold, "answer_type": entry.get("answer_type", "")}
            self.judged_items.setdefault(item, asked)
            about = {"item": item, "system": system, **origin(source, row)}
            answer = about | {"answer": as_text(entry["pred_answer"])}
            if self.answers.setdefault((item, system), answer)["answer"] != answer["answer"]:
                raise InputError(
                    f"{source.name}, row {row}: pred_answer differs from that in "
                    f"{self.answers[item, system]['source']}, so the judges saw different answers."
                )
            verdict = VERDICTS.get(as_text(entry.get("LLM-judge")).strip().casefold())
            # Some files have only the reply, which is then parsed.
            without = {"status": Status.UNPARSED} if "LLM-judge" in entry else {}
            read = {"verdict": verdict} if verdict else without
            rows.append(about | read | {"reply": entry.get("LLM-judge-generated", "")})

    def _add_labels(self, source: Source, entries: list[Row]) -> None:
        columns = sum(key.startswith("human_label_") for key in entries[0])
        if len(self.labelled_systems) != columns:
            raise InputError(
                f"{source.name} does not say whose answers its {columns} label columns are about. "
                f"List those {columns} QA models, in order, as dataset.options.labelled_systems."
            )
        for row, entry in enumerate(entries, 1):
            for number, system in enumerate(self.labelled_systems, 1):
                word = as_text(entry.get(f"human_label_{number}")).strip().casefold()
                about = {"item": entry["_id"], "system": system, **origin(source, row)}
                self.results.labels.append(about | {"verdict": VERDICTS.get(word, word)})

    def dataset(self) -> Dataset:
        def kept(rows: Any) -> list[Row]:
            return [row for row in rows if row["item"] not in self.yes_or_no]

        return Dataset(
            kept((self.judged_items | self.items).values()),
            kept(self.answers.values()),
            kept(self.results.labels),
            {judge: kept(rows) for judge, rows in self.results.verdicts.items()},
            [f"Left out of the data: {what} ({n:,})." for what, n in sorted(self.left_out.items())],
        )
