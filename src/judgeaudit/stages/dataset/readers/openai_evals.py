"""OpenAI Evals' logs. The last completion function judges the first one's answers."""

from judgeaudit.core.statuses import Status
from judgeaudit.stages.dataset.model import ABSENT, Dataset, Row, Source, origin
from judgeaudit.tables.formats import as_text, json_objects

KNOWN_BY = "spec.completion_fns"
NO_CHOICE = "__invalid__"
"""The log gives it the lowest score."""
_Events = dict[str, list[Row]]
"""One sample's, by type."""


def read(sources: list[Source]) -> Dataset:
    dataset, items = Dataset(), {}
    for source in sources:
        models, samples = _log(source)
        grades = [e for events, _ in samples.values() for e in events.get("metrics", [])]
        choices = {e["choice"]: e.get("score") for e in grades if "choice" in e}
        choices.pop(NO_CHOICE, None)
        is_graded = any("choice" in event for event in grades)
        for item, (events, where) in samples.items():
            calls = events.get("sampling", [])
            grade = next((e for e in events.get("metrics", []) if "choice" in e), None)
            reply, calls = (calls[-1], calls[:-1]) if grade and calls else ({}, calls)
            # An eval of the judge itself gives the answer only inside the judge's prompt.
            dataset.has_texts &= bool(calls) or not grade
            asked = (calls or [reply])[0].get("prompt")
            expected = next((match.get("expected") for match in events.get("match", [])), None)
            items[item] = {"item": item, "question": asked or ABSENT, "reference": expected}
            about = {"item": item, "system": models[0], **where}
            answer = _sampled(calls[0]) if calls else ABSENT if grade else ""
            dataset.answers.append(about | {"answer": answer})
            if is_graded:
                outcome = {"reply": _sampled(reply), **_outcome(grade, events)}
                dataset.verdicts.setdefault(models[-1], []).append(about | outcome)
                dataset.labels += [about | vote for vote in _label(grade or {}, choices)]
            for match in events.get("match", [])[-1:]:
                dataset.checks.add("match")
                dataset.verdicts.setdefault("match", []).append(
                    about | {"verdict": match["correct"]}
                )
    dataset.items = list(items.values())
    return dataset


def _log(source: Source) -> tuple[list[str], dict[str, tuple[_Events, Row]]]:
    """Samples run at once, so their events interleave."""
    entries = list(json_objects(source.path, source.name))
    specs = [entry["spec"] for _, entry in entries if "spec" in entry]
    if len(specs) != 1:
        raise ValueError(f"it finds {len(specs)} runs in one log")
    samples: dict[str, tuple[_Events, Row]] = {}
    events = [(row, entry) for row, entry in entries if entry.get("sample_id")]
    for row, event in sorted(events, key=lambda numbered: numbered[1]["event_id"]):
        by_type, _ = samples.setdefault(event["sample_id"], ({}, origin(source, row)))
        by_type.setdefault(event["type"], []).append(event["data"])
    return specs[0]["completion_fns"], samples


def _sampled(call: Row) -> str:
    sampled = call.get("sampled")
    return "\n\n".join(map(as_text, sampled)) if isinstance(sampled, list) else as_text(sampled)


def _outcome(grade: Row | None, events: _Events) -> Row:
    if grade is None:
        said = (as_text(e.get("message") or e.get("msg")) for e in events.get("error", []))
        return {"status": Status.ERROR, "reply": next(said, "")}
    if grade["choice"] == NO_CHOICE:
        return {"status": Status.UNPARSED}
    return {"verdict": _verdict(grade["choice"], grade.get("score"))}


def _verdict(choice: str, score: float | None) -> str | float:
    return choice if score is None else score


def _label(grade: Row, choices: dict[str, float | None]) -> list[Row]:
    """`metascore` says whether the choice equals a person's, which settles it between two."""
    if "metascore" not in grade or grade["choice"] == NO_CHOICE or len(choices) != 2:
        return []
    chosen = (c for c in choices if (c == grade["choice"]) == bool(grade["metascore"]))
    return [{"verdict": _verdict(choice, choices[choice])} for choice in chosen]
