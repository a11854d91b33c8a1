"""Which scorer gave each score in Inspect AI's logs, and which scorers gave none."""

import textwrap
from collections.abc import Iterator
from datetime import datetime

from judgeaudit.core.credentials import without_keys
from judgeaudit.core.errors import count, listed
from judgeaudit.stages.dataset.model import Row
from judgeaudit.stages.dataset.readers.inspect_files import Log


def scores_of(sample: Row) -> dict[str, Row]:
    return sample.get("scores") or {}


def _scorers(log: Log) -> dict[str, str]:
    """Each scorer's function, by the name that its scores go under. Older logs do not say."""
    header = log.header.get("scorers") or ()
    chosen, named = {scorer.get("score_name") for scorer in header}, dict[str, str]()
    for scorer in header:
        numbered = (f"{scorer['name']}{n or ''}" for n in range(len(header)))
        free = (name for name in numbered if name not in chosen and name not in named)
        named[scorer.get("score_name") or next(free)] = scorer["name"]
    return named


def stopped_scorers(log: Log) -> list[str]:
    """Its scorers, if every sample failed. Otherwise, one without scores was never run."""
    return list(_scorers(log)) if _errors(log) else []


def _errors(log: Log) -> list[str]:
    """Their messages, if every sample failed."""
    errors = [sample.get("error") for sample in log.samples.values()]
    return [error.get("message", "") for error in errors if error] if all(errors) else []


def credit_appended(log: Log, notes: list[str]) -> int:
    """Give each score the name of the scorer that gave it, and count those that had another.

    `inspect score` takes the first name that is free on each sample. Where a scorer gave no
    score, the next one with the same function gets its name.
    """
    used = {name for sample in log.samples.values() for name in scores_of(sample)}
    alike: dict[str, list[str]] = {}
    for name, function in _scorers(log).items():
        if name in used:
            alike.setdefault(function, []).append(name)
    moved = 0
    for names in (names for names in alike.values() if len(names) > 1):
        for sample in log.samples.values():
            spans = [span for span in _run_last(sample) if span["name"] in names]
            if len(spans) > len(names):  # The header does not list them all.
                continue
            right, scores = {}, scores_of(sample)
            for span, name in zip(spans, names[len(names) - len(spans) :], strict=True):
                right[span["name"]] = name
                span["name"] = name
            moved += sum(right.get(name, name) != name for name in scores)
            sample["scores"] = {right.get(name, name): score for name, score in scores.items()}
    if moved:
        notes.append(
            f"{log.source.name} has {count(moved, 'score')} under another scorer's name, as "
            "inspect score leaves them where that scorer gave none. Each counts for its own scorer."
        )
    return moved


def _run_last(sample: Row) -> list[Row]:
    """Spans of the scorers that ran after any failure, and so are the header's last ones."""
    events = sorted(
        (e for e in sample.get("events") or () if e["event"] in ("error", "span_begin")),
        key=lambda event: datetime.fromisoformat(event["timestamp"]),
    )
    spans: list[Row] = []
    for event in events:
        if event["event"] == "error":
            spans.clear()
        elif _is_scorer(event):
            spans.append(event)
    return spans


def _is_scorer(event: Row) -> bool:
    return bool(event["event"] == "span_begin" and event.get("type") == "scorer")


def graders_of(log: Log) -> dict[str, str]:
    """The models that answered each scorer or, if none did, those that it called."""
    called: dict[str, set[str]] = {}
    answered: dict[str, set[str]] = {}
    for sample in log.samples.values():
        events = sample.get("events") or ()
        scorer_of = {event["id"]: event["name"] for event in filter(_is_scorer, events)}
        for call in (event for event in events if event["event"] == "model"):
            if scorer := scorer_of.get(call.get("span_id")):
                models = called if call.get("error") else answered
                models.setdefault(scorer, set()).add(call["model"])
    return {scorer: " with ".join(sorted(own)) for scorer, own in (called | answered).items()}


def without_scores(logs: list[Log]) -> Iterator[str]:
    """Of each log in which a scorer scored nothing, unless another log has made that good."""
    scored = {
        (*log.run, name)
        for log in logs
        for sample in log.samples.values()
        for name in scores_of(sample)
    }
    runs = {(task, model) for task, model, _ in scored}
    for log in logs:
        run, name = log.run, log.source.name
        idle = [scorer for scorer in stopped_scorers(log) if (*run, scorer) not in scored]
        if (errors := _errors(log)) and (idle or run not in runs):
            # One failure cancels the samples that are under way.
            cause = min(errors, key=lambda message: message.startswith("CancelledError"))
            yield (
                f"Warning: {name} holds no score{f' of {listed(idle)}' * bool(idle)}, and "
                f"{count(len(errors), 'sample')} failed there, as with "
                f"{textwrap.shorten(without_keys(cause), 160, placeholder='…')}. Mend that, and "
                "give the log of a new run in its place."
            )
        elif log.samples and run not in runs:
            yield (
                f"Warning: {name} holds no scores, so its answers count in no scorer's figures, "
                "not even coverage. If it was run with --no-score, use inspect score."
            )
