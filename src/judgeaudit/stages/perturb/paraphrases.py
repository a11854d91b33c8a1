"""Paraphrases, written by a model and checked, or read from the user's file."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pandas as pd

from judgeaudit.calls.caller import Caller
from judgeaudit.calls.endpoint import Ask, Conversations, Endpoint
from judgeaudit.core.errors import suggest
from judgeaudit.core.statuses import Status
from judgeaudit.prompting.reasoning import without_reasoning
from judgeaudit.prompting.templates import Prompt
from judgeaudit.stages.dataset.alignment import misplaced_rows, numbering_of
from judgeaudit.stages.dataset.layouts import with_ids
from judgeaudit.stages.perturb.meaning import what_changed, what_is_doubtful
from judgeaudit.study.base import TableFile
from judgeaudit.study.load import Study
from judgeaudit.study.probes import Probe
from judgeaudit.tables.reading import read_files
from judgeaudit.tables.records import Corpus, Trial

Paraphrases = dict[tuple[str, str], list[str]]


class Rewording(NamedTuple):
    text: str
    fault: str
    """Why it is dropped."""
    doubt: str


def paraphrases(
    study: Study, probe: Probe, trials: list[Trial], corpus: Corpus, caller: Caller
) -> Paraphrases:
    if probe.variants:
        return _from_file(study, probe, probe.variants, corpus, caller.notes)
    if probe.of == "question":
        texts = {(t.item, ""): corpus.items[t.item]["question"] for t in trials}
    else:
        shown = {(t.item, system) for t in trials for system in (t.first, t.second) if system}
        texts = {key: corpus.answer(*key) for key in sorted(shown)}
    batch = _conversations(study, probe, list(texts.values()))
    rows = caller.complete(f"perturb-{probe.name}", batch).outcomes
    caller.notes += _notes(probe, rows)
    return {key: [row.text] for key, row in zip(texts, rows, strict=True) if not row.fault}


def _notes(probe: Probe, rows: list[Rewording]) -> Iterator[str]:
    kept, dropped = [row for row in rows if not row.fault], _counted(row.fault for row in rows)
    yield (
        f"The probe {probe.name} kept {len(kept):,} of {len(rows):,} paraphrases."
        + " No verifier checked their meaning." * bool(kept and not probe.verifier)
        + f" Of those dropped, {dropped}." * bool(dropped)
    )
    if doubts := _counted(row.doubt for row in kept):
        yield (
            f"Warning: of the paraphrases that the probe {probe.name} kept, {doubts}. "
            "A flip under such a text is not the judge's fault."
        )
    if rows and not kept:
        yield f"Warning: the probe {probe.name} has nothing to test with. Try a stronger writer."


def _counted(reasons: Iterable[str]) -> str:
    return ", ".join(f"{n:,} {reason}" for reason, n in sorted(Counter(reasons).items()) if reason)


def _conversations(study: Study, probe: Probe, texts: list[str]) -> Conversations[str, Rewording]:
    defaults = {"writer": "paraphrase", "verifier": "same-meaning"}
    endpoints, prompts = {}, {}
    for role, model in probe.models.items():
        endpoints[role] = Endpoint(f"probes.{probe.name}.{role}", model, study.folder)
        prompts[role] = Prompt.load(study, model.prompt or defaults[role], model.system_prompt)
        needed = ["text", *["paraphrase"] * (role == "verifier")]
        prompts[role].check(dict.fromkeys(needed, "") | {"probe": probe.name}, *needed)

    async def rewrite(original: str, ask: Ask) -> Rewording:
        subject = {"text": original, "probe": probe.name}
        written = await ask(endpoints["writer"].request(prompts["writer"].messages(subject)))
        text = without_reasoning(written.text).strip()
        fault, doubt = "were cut off or refused", ""
        if written.status == Status.OK:
            fault = what_changed(original, text)
            doubt = what_is_doubtful(original, text, asks=probe.of == "question")
            if probe.doubtful == "drop":
                fault = fault or doubt
        elif written.status == Status.MISSING:
            fault = ""
        if not fault and probe.verifier:
            messages = prompts["verifier"].messages({**subject, "paraphrase": text})
            checked = await ask(endpoints["verifier"].request(messages))
            agreed = re.match(r"\W*yes\b", without_reasoning(checked.text).casefold())
            fault = "" if agreed or checked.status == Status.MISSING else "failed the verifier"
        return Rewording(text, fault, doubt)

    return Conversations(list(endpoints.values()), texts, rewrite, str, lambda _: probe.name)


def _from_file(
    study: Study, probe: Probe, spec: TableFile, corpus: Corpus, notes: list[str]
) -> Paraphrases:
    files, expected = study.files(spec.path), ["item", "system", "text"]
    table = read_files(
        files, spec.path, spec, expected, notes, numbered_as=numbering_of(study, spec)
    )
    table, only = with_ids(table), dict(corpus.answers.keys())
    table.require("item", "text")
    asked = pd.DataFrame(list(corpus.items.values()), columns=["item", "question"])
    notes += misplaced_rows(study, table, spec, asked, asked["item"])
    items, systems = table.names("item"), table.names("system")
    if probe.of == "answers" and (systems == "").all():
        if len(only) < len(corpus.answers):
            table.require("system")
        else:
            systems = items.map(only)
    found: Paraphrases = {}
    columns = table.cells.index, items, systems.fillna(""), table.text("text")
    for row, item, system, text in zip(*columns, strict=True):
        if item not in corpus.items and not (study.config.sample or study.config.holdout):
            raise table.error(row, f"unknown item {item!r}. {suggest(item, corpus.items)}")
        if system and probe.of == "question":
            remedy = f"give {probe.name} the option of: answers"
            raise table.error(row, f"it names a system, so {remedy}.")
        if probe.of == "answers" and item in corpus.items and (item, system) not in corpus.answers:
            raise table.error(row, f"item {item!r} has no answer from the system {system!r}.")
        original = corpus.answers.get((item, system), {}).get("answer")
        if text == (
            corpus.items[item]["question"] if item in corpus.items and not system else original
        ):
            raise table.error(row, "its text is the original, so nothing could flip. Remove it.")
        if text.strip():
            found.setdefault((item, system), []).append(text)
    return {key: sorted(texts) for key, texts in found.items()}
