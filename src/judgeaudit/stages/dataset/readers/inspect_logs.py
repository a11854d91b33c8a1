"""Inspect AI logs, .eval or .json. Each scorer is a judge, and each evaluated model a system."""

import math
from collections.abc import Iterator
from itertools import chain
from operator import itemgetter

from judgeaudit.core.errors import count
from judgeaudit.core.statuses import Status
from judgeaudit.stages.dataset.model import Dataset, Row, Source, origin
from judgeaudit.stages.dataset.readers.graders import split_by_grader
from judgeaudit.stages.dataset.readers.inspect_files import (
    Log,
    open_logs,
    set_aside_retried,
    unfinished,
)
from judgeaudit.stages.dataset.readers.inspect_scorers import (
    credit_appended,
    graders_of,
    scores_of,
    stopped_scorers,
    without_scores,
)
from judgeaudit.stages.dataset.readers.item_ids import Place, item_ids
from judgeaudit.tables.formats import as_text

KNOWN_BY = "eval.task && eval.model"
GRADES = dict.fromkeys(("C", "true"), "correct") | dict.fromkeys(("I", "N", "false"), "incorrect")
"""N is a model that gave no answer. P, partial credit, is left for `values:` to settle."""
NO_GRADE = "Grade not found in model output"
SCORER_FAILED = ("grader_failed", "scoring_failed")
EDITED = " (edited)"
_trial = itemgetter("item", "system")


def read(sources: list[Source]) -> Dataset:
    logs, dataset, items = open_logs(sources), Dataset(), {}
    appended = {log.source.name for log in logs if credit_appended(log, dataset.notes)}
    retried = set_aside_retried(logs, dataset.notes)
    several_tasks = len({log.header["task"] for log in logs}) > 1
    every = [(log, sample) for log in logs for sample in log.samples.values()]

    def place(log: Log, sample: Row) -> Place:
        return log.source.name, f"{log.header['task']}-" * several_tasks + as_text(sample["id"])

    ids = item_ids({place(log, sample): sample["input"] for log, sample in every}, dataset.notes)
    edited = {n for _, s in every for n, now in scores_of(s).items() if _original(now) is not now}
    dataset.notes += _changes([sample for _, sample in every], edited)
    dataset.notes += [*without_scores(logs), *unfinished(logs)]
    with_epochs = {log.task_id for log, sample in every if sample["epoch"] > 1}
    judges_of: dict[str, set[str]] = {}
    failures: list[tuple[str, Row]] = []
    for log in logs:
        found = {row: list(_scores(sample, edited)) for row, sample in log.samples.items()}
        scores = list(chain.from_iterable(found.values()))
        scorer_of = {judge: scorer for scorer, judge, _ in scores}
        with_verdicts = {scorer for scorer, _, verdict in scores if "verdict" in verdict}
        idle = sorted({*stopped_scorers(log), *scorer_of.values()} - with_verdicts)
        for judge, scorer in scorer_of.items():
            judges_of.setdefault(scorer.removesuffix(EDITED), set()).add(judge)
        verdicts: dict[str, list[Row]] = {judge: [] for judge in sorted(scorer_of)}
        for row, sample in log.samples.items():
            item, metadata = ids[place(log, sample)], sample.get("metadata") or {}
            category = log.header["task"] if several_tasks else metadata.get("category")
            items[item] = {"item": item, "question": sample["input"], "category": category}
            items[item]["reference"] = sample["target"]
            # Each epoch writes a new answer, so it is no repeat of one verdict.
            epoch = f" (epoch {sample['epoch']})" * (log.task_id in with_epochs)
            about = {"item": item, "system": log.header["model"] + epoch, **origin(log.source, row)}
            dataset.answers.append(about | {"answer": _answer(sample)})
            given = {judge: verdict for _, judge, verdict in found[row]}
            failure = {
                "status": Status.ERROR,
                "reply": (sample.get("error") or {}).get("message", ""),
            }
            for judge, rows in verdicts.items():
                # A scorer that gives several values leaves them all unscored at once.
                whole = given.get(scorer_of[judge], {})
                rows.append(about | given.get(judge, whole if "status" in whole else failure))
            for scorer in idle:
                if scorer in given or sample.get("error"):
                    failures.append((scorer, about | given.get(scorer, failure)))
        # Released studies may name such a log's scorer as a judge of its own.
        also_apart = log.task_id in retried or (log.source.name in appended and len(logs) > 1)
        for judge, rows in verdicts.items():
            _add_verdicts(dataset, judge, rows, log.source, also_apart)
    _add_failures(dataset, failures, judges_of)
    _name_graders(dataset, logs, judges_of)
    split_by_grader(dataset)
    dataset.items = list(items.values())
    return dataset


def _add_failures(
    dataset: Dataset, failures: list[tuple[str, Row]], judges_of: dict[str, set[str]]
) -> None:
    """Where a scorer failed throughout a log, only the other logs tell which judges it makes."""
    failed = {judge for scorer, _ in failures for judge in judges_of.get(scorer, ())}
    held = {(judge, *_trial(row)) for judge in failed for row in dataset.verdicts[judge]}
    for scorer, row in failures:
        for judge in judges_of.get(scorer, ()):
            if (trial := (judge, *_trial(row))) not in held:
                held.add(trial)
                dataset.verdicts[judge].append(row)


def _name_graders(dataset: Dataset, logs: list[Log], judges_of: dict[str, set[str]]) -> None:
    graders = {log.source.name: graders_of(log) for log in logs}
    for scorer, judges in judges_of.items():
        for row in chain.from_iterable(dataset.verdicts[judge] for judge in judges):
            row["grader"] = graders[row["source"]].get(scorer)


def _add_verdicts(
    dataset: Dataset, scorer: str, rows: list[Row], source: Source, also_apart: bool
) -> None:
    """A retry copies an earlier log's scores. Others for the same answers are another judge's."""
    held = dataset.verdicts.setdefault(scorer, [])
    earlier, here = {_trial(row): row for row in held}, origin(source, 0)
    agrees = all(earlier.get(_trial(row), row) | here == row | here for row in rows)
    judge = f"{scorer} in {source.name}"
    if also_apart or not agrees:
        dataset.verdicts[judge] = rows
    if agrees:
        held += [row for row in rows if _trial(row) not in earlier]
    else:
        dataset.notes.append(
            f"{scorer} scored the same answers otherwise in two logs, so the later one's judge is "
            f"named {judge}."
        )


def _answer(sample: Row) -> str | list[Row]:
    """The last reply or, where there is more to it than text, all that followed the input."""
    messages, output = sample.get("messages") or [], sample["output"]
    given = len(sample["input"]) if isinstance(sample["input"], list) else 1
    given += len(messages) > given and messages[given]["role"] != "assistant"
    parts = (p for m in messages[given:] if isinstance(m["content"], list) for p in m["content"])
    if any(m.get("tool_calls") for m in messages[given:]) or any(
        part["type"] not in ("text", "reasoning") for part in parts
    ):
        return [{k: v for k, v in m.items() if k not in ("id", "model")} for m in messages[given:]]
    content = next((choice["message"]["content"] for choice in output.get("choices") or []), "")
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if part["type"] == "text")
    return str(content)


def _original(score: Row) -> Row:
    """As its scorer gave it. A score that was added by an edit has no scorer."""
    first: Row = (score.get("history") or [score])[0]
    is_edit = first.get("provenance") or first.get("metadata") == "UNCHANGED"
    return score if is_edit else first


def _changes(samples: list[Row], edited: set[str]) -> Iterator[str]:
    for scorer in sorted(edited):
        yield (
            f"Some scores of {scorer} were edited afterwards. That judge has those that it gave, "
            f"and the judge {scorer}{EDITED} has them as they are now."
        )
    if invalid := sum(bool(sample.get("invalidation")) for sample in samples):
        yield (
            f"Warning: the figures include {count(invalid, 'sample')} marked as invalid in "
            "Inspect. Retry the eval there, and read its new log."
        )


def _scores(sample: Row, edited: set[str]) -> Iterator[tuple[str, str, Row]]:
    """Each value's scorer, judge and verdict."""
    scores = {name: _original(score) for name, score in scores_of(sample).items()}
    scores |= {name + EDITED: score for name, score in scores_of(sample).items() if name in edited}
    for scorer, score in scores.items():
        reply, value = score.get("explanation") or "", score.get("value")
        parts = {scorer: value}
        if isinstance(value, dict):
            parts = {f"{scorer}.{key}": part for key, part in value.items()}
        for name, part in parts.items():
            unscored = part in (None, "NaN") or (isinstance(part, float) and math.isnan(part))
            # Older versions record a grader that gave no grade as I.
            if unscored or reply.startswith(NO_GRADE) or score.get("reason") in SCORER_FAILED:
                yield scorer, name, {"status": Status.UNPARSED, "reply": reply}
            else:
                yield scorer, name, {"verdict": GRADES.get(as_text(part), part), "reply": reply}
