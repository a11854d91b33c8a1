"""OpenAI Evals' logs, with an eval's samples if given. The last completion function judges."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from pathlib import PurePath
from typing import NamedTuple

from judgeaudit.core.errors import InputError, count
from judgeaudit.core.statuses import Status
from judgeaudit.stages.dataset.answers import ONLY_SYSTEM
from judgeaudit.stages.dataset.model import ABSENT, Dataset, Row, Source, origin
from judgeaudit.tables.formats import as_text, json_objects
from judgeaudit.tables.paths import search

KNOWN_BY = "spec.completion_fns"
NO_CHOICE = "__invalid__"
"""The log gives it the lowest score."""
_CHOICES = re.compile(r'"(\w[\w ]*(?:" or "\w[\w ]*)+)"')
_Rows = list[tuple[int, Row]]
_Vote = tuple[str, str, Row]
"""An item, a person's choice, and where that is read."""


@dataclass
class _Sample:
    where: Row
    events: dict[str, list[Row]] = field(default_factory=dict)
    """By type."""
    given: Row = field(default_factory=dict)
    """Its row of the samples file."""
    given_where: Row = field(default_factory=dict)

    @cached_property
    def grade(self) -> Row:
        return next((event for event in self.events.get("metrics", []) if "choice" in event), {})

    @property
    def judged(self) -> Row:
        """The judge's call."""
        return self.events.get("sampling", [{}])[-1] if self.grade else {}

    @cached_property
    def written(self) -> list[Row]:
        """The calls that wrote the answer."""
        calls = self.events.get("sampling", [])[: -1 if self.grade else None]
        match self.judged.get("prompt"):
            case [*_, {"role": "assistant"}]:  # The judge reasoned first, in calls of its own.
                return [c for c in calls if not _prompt(self.judged).startswith(_prompt(c))]
        return calls

    @property
    def answer(self) -> str:
        """A model that reasons first takes several calls, and the judge is shown the last."""
        texts = list(map(_sampled, self.written)) or [""]
        shown = (text for text in texts if text.strip() in _prompt(self.judged))
        return next(shown, texts[0]) if self.grade else texts[-1]

    @property
    def offered(self) -> set[str]:
        """OpenAI Evals can end the judge's prompt with its choices."""
        lists = [set(found.split('" or "')) for found in _CHOICES.findall(_prompt(self.judged))]
        return next((words for words in reversed(lists) if self.grade["choice"] in words), set())

    @property
    def outcome(self) -> Row:
        if not self.grade:
            said = (as_text(e.get("message") or e.get("msg")) for e in self.events.get("error", []))
            return {"status": Status.ERROR, "reply": next(said, "")}
        reply = {"reply": _sampled(self.judged)}
        if self.grade["choice"] == NO_CHOICE:
            return reply | {"status": Status.UNPARSED}
        return reply | {"verdict": _verdict(self.grade)}


class _Run(NamedTuple):
    log: str
    models: list[str]
    arguments: Row
    samples: dict[str, _Sample]
    is_finished: bool

    @property
    def kind(self) -> str:
        """The name of the judge's prompt and choices, each of which has its own scores."""
        return as_text(self.arguments.get("modelgraded_spec"))


def read(sources: list[Source]) -> Dataset:
    runs = _runs(sources)
    grades = [(run.kind, s.grade) for run in runs for s in run.samples.values() if s.grade]
    verdicts = {(kind, grade["choice"]): _verdict(grade) for kind, grade in grades}
    dataset, items, labels = Dataset(), {}, {}
    for run in runs:
        graded = [sample for sample in run.samples.values() if sample.grade]
        dataset.notes += [*_several_answers(run), *_unfinished(run)]
        # Where the samples came with their answers, no model of the run wrote those.
        writes = not graded or any(sample.written for sample in graded)
        system = run.models[0] if writes else ONLY_SYSTEM
        for item, sample in run.samples.items():
            asked = sample.written[0] if writes and sample.written else sample.judged
            match, given = sample.events.get("match", [{}])[-1], sample.given
            items[item] = {"item": item, "reference": match.get("expected", given.get("ideal"))}
            items[item]["question"] = given.get("input") or asked.get("prompt") or ABSENT
            dataset.has_texts &= writes or "completion" in given
            about = {"item": item, "system": system, **sample.where}
            answer = sample.answer if writes else given.get("completion", ABSENT)
            dataset.answers.append(about | {"answer": answer})
            if graded:
                dataset.verdicts.setdefault(run.models[-1], []).append(about | sample.outcome)
            if match:
                dataset.checks.add("match")
                checked = about | {"verdict": match["correct"]}
                dataset.verdicts.setdefault("match", []).append(checked)
        for item, choice, where in _peoples_choices(run, dataset.notes):
            verdict = verdicts.get((run.kind, choice), choice)
            vote = {"item": item, "system": system, "verdict": verdict}
            labels[item, system, choice] = vote | where  # Each judge's log tells of the same vote.
    dataset.items, dataset.labels = list(items.values()), list(labels.values())
    return dataset


def _runs(sources: list[Source]) -> list[_Run]:
    files = {source: list(json_objects(source.path, source.name)) for source in sources}
    logs = [file for file, rows in files.items() if any(search(KNOWN_BY, r) for _, r in rows)]
    if not (runs := [_run(source, files.pop(source)) for source in logs]):
        raise ValueError("it finds no log of a run")
    stated = [PurePath(run.arguments.get("samples_jsonl", "")).parts for run in runs]
    for source, rows in files.items():
        fits = [len({*stated}) == 1 or source.path.parts[-len(end) :] == end for end in stated]
        if not any(fits):
            raise InputError(
                f"{source.name} is no log, and no log names it as its samples. Keep each samples "
                f"file under the path that its log gives, such as {'/'.join(stated[0])}."
            )
        for run in compress(runs, fits):
            _add_given(run, source, rows)
    return runs


def _run(source: Source, entries: _Rows) -> _Run:
    """Samples run at once, so their events interleave."""
    specs = [entry["spec"] for _, entry in entries if "spec" in entry]
    if len(specs) != 1:
        raise ValueError(f"it finds {len(specs)} runs in one log")
    samples: dict[str, _Sample] = {}
    events = [(row, entry) for row, entry in entries if entry.get("sample_id")]
    for row, event in sorted(events, key=lambda numbered: numbered[1]["event_id"]):
        sample = samples.setdefault(event["sample_id"], _Sample(origin(source, row)))
        sample.events.setdefault(event["type"], []).append(event["data"])
    arguments = search("run_config.eval_spec.args", specs[0]) or {}
    is_finished = any("final_report" in entry for _, entry in entries)
    return _Run(source.name, specs[0]["completion_fns"], arguments, samples, is_finished)


def _add_given(run: _Run, source: Source, rows: _Rows) -> None:
    """A sample's id ends in its place in the file."""
    for item, sample in run.samples.items():
        place = int(item.rpartition(".")[2])
        row, given = rows[place] if place < len(rows) else (0, {})
        agrees, answer = sample.grade.get("choice") == given.get("choice"), given.get("completion")
        unseen = sample.judged and isinstance(answer, str) and answer not in _prompt(sample.judged)
        if not given or unseen or sample.grade.get("metascore", agrees) != agrees:
            raise InputError(
                f"{source.name} does not fit {item} of {run.log}. Give the samples file as it "
                "was when that eval ran."
            )
        sample.given, sample.given_where = given, origin(source, row)


def _sampled(call: Row) -> str:
    sampled = call.get("sampled")
    return "\n\n".join(map(as_text, sampled)) if isinstance(sampled, list) else as_text(sampled)


def _prompt(call: Row) -> str:
    prompt = call.get("prompt")
    messages = prompt if isinstance(prompt, list) else [{"content": prompt}]
    return "\n".join(as_text(message.get("content")) for message in messages)


def _verdict(grade: Row) -> str | float:
    verdict: str | float = grade["choice"] if grade.get("score") is None else grade["score"]
    return verdict


def _several_answers(run: _Run) -> Iterator[str]:
    if run.kind == "best":
        raise InputError(
            f"In {run.log} the judge chose the best of several answers, so its numbers are places "
            "and not grades. The reader openai-evals reads only evals that grade an answer."
        )
    if run.kind == "battle" or run.arguments.get("multicomp_n", 1) != 1:
        yield (
            f"Warning: in {run.log} the judge saw several answers at once, so its verdicts are no "
            "grades of one answer. Only the first answer is shown."
        )


def _unfinished(run: _Run) -> Iterator[str]:
    """A log does not say how many samples there were to be."""
    if not run.is_finished:
        held = sum(bool(s.grade or "match" in s.events) for s in run.samples.values())
        yield (
            f"Warning: {run.log} has no final report, so its eval stopped or is still running. It "
            f"holds verdicts for {count(held, 'sample')}, and even coverage can leave out the "
            "rest. Give the log of a finished run in its place."
        )


def _peoples_choices(run: _Run, notes: list[str]) -> Iterator[_Vote]:
    if not (checked := {item: s for item, s in run.samples.items() if "metascore" in s.grade}):
        return
    if all(sample.given for sample in run.samples.values()):
        for item, sample in run.samples.items():
            yield item, as_text(sample.given.get("choice")), sample.given_where
    else:
        yield from _implied_choices(run, checked, notes)


def _implied_choices(run: _Run, checked: dict[str, _Sample], notes: list[str]) -> Iterator[_Vote]:
    """The log says only whether the judge chose as a person did. That settles it between two."""
    chosen = {item: s for item, s in checked.items() if s.grade["choice"] != NO_CHOICE}
    choices = {sample.grade["choice"] for sample in chosen.values()}
    remedy = "To read people's own choices, add the eval's samples file to dataset.files."
    if len(choices) != 2 or any(sample.offered - choices for sample in chosen.values()):
        notes.append(
            f"Warning: {run.log} says only whether the judge chose as people did. That gives "
            f"labels only where there are two choices, and the judge made both. {remedy}"
        )
        return
    unknown = len(run.samples) - len(chosen)
    notes.append(
        f"The labels of {run.log} follow from whether the judge chose as people did, with "
        f"{' and '.join(sorted(choices))} taken for the only choices. "
        + f"That leaves {count(unknown, 'sample')} with no verdict and no label. " * bool(unknown)
        + remedy
    )
    for item, sample in chosen.items():
        (other,) = choices - {sample.grade["choice"]}
        yield item, sample.grade["choice"] if sample.grade["metascore"] else other, sample.where
