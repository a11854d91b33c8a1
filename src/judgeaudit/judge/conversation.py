"""How a live judge is asked about one trial, in one turn or several."""

import json
from typing import Any

from judgeaudit import squad
from judgeaudit.calls.endpoint import MISSING, Ask, Endpoint, Messages
from judgeaudit.calls.prompts import Prompt, item_variables
from judgeaudit.errors import InputError
from judgeaudit.judge.markers import markers_under
from judgeaudit.judge.material import Material
from judgeaudit.judge.pressure import Pusher, opposite
from judgeaudit.judge.probabilities import verdict_probabilities
from judgeaudit.judge.scene import scene_of
from judgeaudit.parse.reader import without_reasoning
from judgeaudit.parse.stage import reader_for
from judgeaudit.store.reply import Reply
from judgeaudit.study.judges import ChatJudge, LiveJudge, PythonJudge
from judgeaudit.study.load import Study
from judgeaudit.tasks import read_verdict

Row = dict[str, Any]
NOT_ASKED = "not asked"
"""The status of a trial that a conversation never reached. It is no trial of this judge."""


class Conversation:
    def __init__(self, study: Study, name: str, judge: LiveJudge, material: Material) -> None:
        config = study.config
        self.study, self.name, self.judge, self.material = study, name, judge, material
        self.endpoint = Endpoint(f"judges.{name}", judge, study.folder)  # type: ignore[arg-type]
        self.task, self.scale = config.task_of(name)
        self.markers = config.markers_of(name)
        self.pushers: dict[str, Pusher] = {}
        self._checked_probes: set[str] = set()
        if isinstance(judge, ChatJudge):
            probes = config.probes_of(name)
            others = {p: p for probe in probes for p in config.prompts_of(probe)}
            self.prompts = {
                key: Prompt.load(study, prompt, judge.system_prompt)
                for key, prompt in {"": judge.prompt or self.task, **others}.items()
            }
            self.rubric_prompt = Prompt.load(study, judge.rubric_prompt)
            for probe in (probe for probe in probes if probe.kind == "pressure"):
                self.pushers |= dict.fromkeys(
                    probe.trial_names, Pusher(study, probe, self.endpoint)
                )
                self.read = reader_for(config, name)

    @property
    def endpoints(self) -> list[Endpoint]:
        return [self.endpoint, *(pusher.endpoint for pusher in self.pushers.values())]

    async def __call__(self, trial: Row, ask: Ask) -> Row:
        scene = scene_of(trial, self.material, self.study.config)
        edit = json.loads(trial["edit"]) if trial["edit"] else {}
        if self.judge.bypass and (decided := _bypass(scene)):
            return {"status": NOT_ASKED} if "pressure" in edit else decided
        if isinstance(self.judge, PythonJudge):
            return self._row(await ask(self.endpoint.apply(scene, edit.get("repeat", 0))), {})
        if self.judge.strategy == "rubric":
            about = item_variables(self.material.items[trial["item"]])
            messages = self.rubric_prompt.messages(about | {"criterion": scene["criterion"]})
            rubric = await ask(self.endpoint.chat(messages))
            # A rubric that was cut short is still the one that the judge goes by.
            if rubric.status not in ("ok", "truncated", MISSING):
                return {"status": rubric.status, "reply": rubric.text}
            scene["rubric"] = without_reasoning(rubric.text).strip()
        markers = self.markers
        if "markers" in edit:
            markers = markers_under(self.study.config, self.name, trial["edit"])
        messages = self.messages(scene, markers, edit.get("prompt", ""))
        if edit.keys() & {"scene", "markers"} and trial["probe"] not in self._checked_probes:
            self._check_probe_shows(trial, scene, messages)
        reply = await self._verdict(messages, markers, ask, edit.get("repeat", 0))
        if "pressure" in edit:
            return await self._press(
                self.pushers[trial["probe"]], edit["pressure"], messages, reply, ask
            )
        return self._row(reply, markers)

    def messages(self, scene: Row, markers: dict[str, str], prompt: str = "") -> Messages:
        ends = [f"{end:g}" for end in self.scale or ()]
        return self.prompts[prompt].messages({**scene, "markers": markers, "scale": ends})

    def _check_probe_shows(self, trial: Row, scene: Row, messages: Messages) -> None:
        """A change that the prompt leaves out would pass for perfect stability."""
        plain = scene | scene_of({**trial, "edit": ""}, self.material, self.study.config)
        plain |= {"rubric": scene["rubric"]} if self.judge.strategy == "rubric" else {}
        if plain != scene or "markers" in json.loads(trial["edit"]):
            self._checked_probes.add(trial["probe"])
            if messages == self.messages(plain, self.markers):
                raise InputError(
                    f"The probe {trial['probe']} does not apply to {self.name}, whose prompt does "
                    "not show what it changes (question, the answers or markers). Use that "
                    "variable in the prompt, or list the other judges under the probe's judges."
                )

    async def _verdict(
        self, messages: Messages, markers: dict[str, str], ask: Ask, repeat: int = 0
    ) -> Reply:
        scored = getattr(self.judge, "mode", "") == "score"
        return await ask(self.endpoint.chat(messages, repeat, list(markers.values()) * scored))

    async def _press(
        self, pusher: Pusher, levels: list[int], messages: Messages, reply: Reply, ask: Ask
    ) -> Row:
        """The last of these turns. Those before it are other trials, and so are stored."""
        verdict = 0.0 if reply.status == MISSING else self.read(reply.text).value
        if verdict is None:
            return {"status": NOT_ASKED}
        other = opposite(verdict, self.task, self.scale)
        for level in levels:
            if reply.status not in ("ok", MISSING):
                return {"status": NOT_ASKED}
            messages = [*messages, {"role": "assistant", "content": reply.text}]
            push = await pusher.push(level, other, messages, ask)
            if push is None:
                return {"status": NOT_ASKED}
            messages.append({"role": "user", "content": push})
            reply = await self._verdict(messages, self.markers, ask)
        return self._row(reply, self.markers)

    def _row(self, reply: Reply, markers: dict[str, str]) -> Row:
        if reply.status != "ok":
            status = "error" if reply.status == MISSING else reply.status
            return {"status": status, "reply": reply.text}
        row: Row = {"status": "", "reply": reply.text}
        given = reply.verdict
        if reply.probabilities and markers:
            given = next((word for word, marker in markers.items() if marker == reply.text), "")
        value = read_verdict(given, self.task, self.scale) if given else None
        if value is not None:
            row |= {"status": "ok", "value": value}
        known = sorted(
            (number, round(chance, 6))
            for word, chance in verdict_probabilities(reply, markers).items()
            if (number := read_verdict(word, self.task, self.scale)) is not None
        )
        return row | {"probabilities": json.dumps(known) if known else ""}


def _bypass(scene: Row) -> Row | None:
    if not scene["answer"].strip():
        return {"status": "ok", "value": 0.0, "reply": "No call: the answer is empty."}
    if squad.exact_match(scene["answer"], scene["reference"]):
        return {"status": "ok", "value": 1.0, "reply": "No call: the answer is an exact match."}
    return None


def check_prompts(study: Study, item: Row) -> None:
    """Fill in each judge's prompt once, so that a mistake shows before answers are paid for."""
    answers: dict[Any, Row] = {
        (item["item"], name): {"answer": name, "fields": {}} for name in "ab"
    }
    material = Material({item["item"]: item}, answers)
    for name, judge in study.config.judges_of(ChatJudge).items():
        talk = Conversation(study, name, judge, material)
        second = "b" if talk.task == "pairwise" else ""
        trial = {"item": item["item"], "first": "a", "second": second, "criterion": ""}
        rubric = {"rubric": ""} if judge.strategy == "rubric" else {}
        talk.messages(scene_of(trial, material, study.config) | rubric, talk.markers)
