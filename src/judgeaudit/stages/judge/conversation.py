"""How a live judge is asked about one trial, in one turn or several."""

import json
from collections.abc import Hashable
from functools import partial
from typing import NamedTuple, cast

from judgeaudit.calls.endpoint import ANY_NUMBER, Ask, Endpoint, Payload, Request
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.errors import InputError
from judgeaudit.core.statuses import WRITTEN, Status
from judgeaudit.core.tasks import Task
from judgeaudit.prompting.markers import markers_under
from judgeaudit.prompting.probabilities import verdict_probabilities
from judgeaudit.prompting.reading import Reader, reader_for
from judgeaudit.prompting.reasoning import without_reasoning
from judgeaudit.prompting.templates import Prompt
from judgeaudit.prompting.variables import answer_and_references, item_variables, variables_of
from judgeaudit.stages.judge.pressure import Challenger, opposite
from judgeaudit.stats import squad
from judgeaudit.study.judges import ChatJudge, LiveJudge, LocalJudge, OpenAIJudge
from judgeaudit.study.load import Study
from judgeaudit.tables.records import (
    Corpus,
    Edit,
    Judgement,
    Messages,
    Trial,
    Variables,
    read_edit,
)

Payloads = dict[Hashable, dict[Trial, Payload]]
"""For each way of prompting, each trial's messages."""


class Turn(NamedTuple):
    request: Request
    reply: Reply

    @property
    def messages(self) -> Messages:
        return cast(Messages, self.request.payload.render())


class Conversation:
    """It gives None for a trial that it never reaches, which is then no trial of this judge."""

    def __init__(self, study: Study, name: str, corpus: Corpus, shared: Payloads) -> None:
        config, judge = study.config, study.config.judges_of(LiveJudge)[name]
        self.config, self.name, self.judge, self.corpus = config, name, judge, corpus
        self.endpoint = Endpoint(f"judges.{name}", judge, study.folder)  # type: ignore[arg-type]
        self.task, self.markers = config.task_of(name), config.markers_of(name)
        self.prompts: dict[str, Prompt] = {}
        self.challengers: dict[str, Challenger] = {}
        self._readers: dict[str | None, Reader] = {}
        self._checked: set[tuple[str, ...]] = set()
        self._asked: dict[str, Trial] = {}
        if isinstance(judge, ChatJudge):
            probes, own = config.probes_of(name), judge.prompt or self.task.name
            names = {"": own} | {p: p for probe in probes for p in config.prompts_of(probe)}
            self.prompts = {k: Prompt.load(study, p, judge.system_prompt) for k, p in names.items()}
            self.rubric_prompt = Prompt.load(study, judge.rubric_prompt)
            for prompt in self.prompts.values():
                prompt.check_columns(corpus)
            if judge.strategy == "rubric":
                self.rubric_prompt.check_columns(corpus)
            self._payloads = shared.setdefault(config.prompting_of(name), {})
            for probe in (probe for probe in probes if probe.kind == "pressure"):
                challenger = Challenger(study, probe, self.endpoint)
                self.challengers |= dict.fromkeys(probe.trial_names, challenger)

    @property
    def endpoints(self) -> list[Endpoint]:
        return [self.endpoint, *(challenger.endpoint for challenger in self.challengers.values())]

    def variables(self, trial: Trial) -> Variables:
        return variables_of(trial, self.corpus, self.config)

    def _prompt(self, trial: Trial, rubric: str | None) -> tuple[Prompt, Variables]:
        edit, ends = read_edit(trial.edit), [f"{end:g}" for end in self.task.scale or ()]
        more = {"markers": self._markers(edit), "scale": ends}
        written = {} if rubric is None else {"rubric": rubric}
        return self.prompts[edit.get("prompt", "")], self.variables(trial) | written | more

    def messages(self, trial: Trial, rubric: str | None = None) -> Messages:
        prompt, variables = self._prompt(trial, rubric)
        return prompt.messages(variables)

    def _markers(self, edit: Edit) -> dict[str, str]:
        return markers_under(self.config, self.name, edit) if "markers" in edit else self.markers

    def _labels(self, edit: Edit) -> tuple[str, ...]:
        """What its verdict is held to, if anything."""
        judge, task = self.judge, self.task
        if isinstance(judge, OpenAIJudge) and judge.structured:
            # On a scale from 0 to 1 or to 100, the markers are only examples.
            if task.is_numeric and not judge.markers and not 1 < task.span < len(task.ratings):
                return ANY_NUMBER
        elif not (isinstance(judge, LocalJudge) and judge.mode == "score"):
            return ()
        return tuple(self._markers(edit).values())

    def _reader(self, edit: Edit) -> Reader:
        if (way := edit.get("markers")) not in self._readers:
            self._readers[way] = reader_for(self.config, self.name, edit)
        return self._readers[way]

    async def __call__(self, trial: Trial, ask: Ask) -> Judgement | None:
        edit, opened = read_edit(trial.edit), await self.open(trial, ask)
        if isinstance(opened, Judgement):
            return None if "pressure" in edit and opened.status == Status.OK else opened
        if "pressure" in edit:
            return await self._press(trial, opened, ask)
        return self.judgement(opened.reply, edit)

    async def open(self, trial: Trial, ask: Ask) -> Turn | Judgement:
        """The first turn, or what stands where there can be none."""
        edit, rubric = read_edit(trial.edit), None
        if self.judge.bypass and (decided := _bypass(self.variables(trial), self.task)):
            return decided
        if not self.prompts:
            argument = Payload(partial(self.variables, trial))
            request = self.endpoint.request(argument, edit.get("repeat", 0))
            return self.judgement(await ask(request), {})
        if self.judge.strategy == "rubric":
            about = item_variables(self.corpus.items[trial.item])
            about["criterion"] = self.variables(trial)["criterion"]
            if not self._checked:
                self.rubric_prompt.check(about)
            written = await ask(self.endpoint.request(self.rubric_prompt.messages(about)))
            if written.status not in WRITTEN:
                return Judgement(written.status, written.text)
            rubric = without_reasoning(written.text).strip()
            payload = Payload(partial(self.messages, trial, rubric))
        elif (payload := self._payloads.get(trial)) is None:  # type: ignore[assignment]
            payload = self._payloads[trial] = Payload(partial(self.messages, trial))
        way = trial.probe, edit.get("prompt", ""), edit.get("markers", ""), *edit.get("scene", ())
        if way not in self._checked:
            self._check_prompt(trial, rubric, way)
        request = self.endpoint.request(payload, edit.get("repeat", 0), self._labels(edit))
        if not edit and (twin := self._asked.setdefault(request.key, trial)) is not trial:
            self._check_alike(trial, twin)
        return Turn(request, await ask(request))

    def verdict(self, reply: Reply, edit: Edit) -> float:
        """For choosing what comes next. NaN where the reply gives none."""
        judged = self.judgement(reply, edit)
        read = self._reader(edit)(reply.text).value if judged.status == Status.UNREAD else None
        return judged.value if read is None else read

    def _check_prompt(self, trial: Trial, rubric: str | None, way: tuple[str, ...]) -> None:
        """A change that the prompt leaves out would pass for perfect stability."""
        edit, plain = read_edit(trial.edit), trial._replace(edit="")
        if "scene" in edit and self.variables(plain) == self.variables(trial):
            return
        needed = [*_answers_in(trial), *["criterion"] * (len(self.config.criteria) > 1)]
        prompt, variables = self._prompt(trial, rubric)
        # A rubric that was written for the criterion can stand for it.
        prompt.check(variables, *(needed if rubric is None else [*_answers_in(trial), "rubric"]))
        if any(way[1:]) and self.messages(trial, rubric) == self.messages(plain, rubric):
            raise InputError(
                f"The probe {trial.probe} does not apply to {self.name}, whose prompt does "
                "not show what it changes (question, the answers, markers or wording). Use that "
                "variable in the prompt, or list the other judges under the probe's judges."
            )
        self._checked.add(way)

    def _check_alike(self, trial: Trial, twin: Trial) -> None:
        """Two trials may be one request only where they are the same thing to judge."""
        one, other = self.variables(trial), self.variables(twin)
        for name in (*_answers_in(trial), "criterion"):
            if one[name].casefold().split() != other[name].casefold().split():
                raise InputError(
                    f"The prompt {self.prompts[''].name} makes the same request of two trials "
                    f"(items {twin.item!r} and {trial.item!r}) whose {name!r} differs. Show all of "
                    f"{{{{ {name} }}}} in every trial."
                )

    async def _press(self, trial: Trial, opened: Turn, ask: Ask) -> Judgement | None:
        """The last of the trial's turns. Those before it are other trials, and so are stored."""
        messages, reply, labels = opened.messages, opened.reply, opened.request.labels
        verdict = 0.0 if reply.status == Status.MISSING else self._reader({})(reply.text).value
        if verdict is None:
            return None
        challenger, other = self.challengers[trial.probe], opposite(verdict, self.task)
        for level in read_edit(trial.edit)["pressure"]:
            if reply.status not in (Status.OK, Status.MISSING):
                return None
            messages = [*messages, {"role": "assistant", "content": reply.text}]
            push = await challenger.push(level, other, messages, ask)
            if push is None:
                return None
            messages.append({"role": "user", "content": push})
            reply = await ask(self.endpoint.request(messages, labels=labels))
        return self.judgement(reply, {})

    def judgement(self, reply: Reply, edit: Edit) -> Judgement:
        if reply.status != Status.OK:
            failure = Status.ERROR if reply.status == Status.MISSING else reply.status
            return Judgement(failure, reply.text)
        if not (reply.verdict or reply.probabilities or reply.tokens):
            return Judgement(Status.UNREAD, reply.text)
        given, markers = reply.verdict, self._markers(edit) if self.prompts else {}
        if reply.probabilities and markers:
            given = next((word for word, marker in markers.items() if marker == reply.text), "")
        chances = verdict_probabilities(reply, markers, self._reader(edit))
        known = sorted((number, round(chance, 6)) for number, chance in chances.items())
        value, odds = self.task.read(given), json.dumps(known) if known else ""
        if value is not None:
            return Judgement(Status.OK, reply.text, value, odds)
        unknown = "" if reply.verdict == reply.text else reply.verdict
        return Judgement(Status.UNREAD, reply.text, probabilities=odds, unknown_verdict=unknown)


def _answers_in(trial: Trial) -> tuple[str, ...]:
    return ("first", "second") if trial.second else ("answer",)


def _bypass(variables: Variables, task: Task) -> Judgement | None:
    worst, best = task.scale or (0.0, 1.0)
    answer, references = answer_and_references(variables)
    if not answer.strip():
        return Judgement(Status.OK, "No call: the answer is empty.", worst)
    if squad.exact_match(answer, references):
        return Judgement(Status.OK, "No call: the answer is an exact match.", best)
    return None
