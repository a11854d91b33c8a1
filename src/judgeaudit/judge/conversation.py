"""How a live judge is asked: directly, after writing itself a rubric, or one answer at a time."""

import json
from typing import Any

from judgeaudit import squad
from judgeaudit.calls.endpoint import MISSING, Ask, Endpoint, Messages
from judgeaudit.calls.prompts import Prompt, item_variables
from judgeaudit.judge.material import Material
from judgeaudit.judge.probabilities import verdict_probabilities
from judgeaudit.judge.scene import scene_of
from judgeaudit.parse.reader import without_reasoning
from judgeaudit.store.reply import Reply
from judgeaudit.study.judges import ChatJudge, LiveJudge, PythonJudge
from judgeaudit.study.load import Study
from judgeaudit.tasks import read_verdict

Row = dict[str, Any]


class Conversation:
    def __init__(self, study: Study, name: str, judge: LiveJudge, material: Material) -> None:
        self.study, self.judge, self.material = study, judge, material
        self.endpoint = Endpoint(f"judges.{name}", judge, study.folder)  # type: ignore[arg-type]
        self.task, self.scale = study.config.task_of(name)
        self.markers = study.config.markers_of(name)
        if isinstance(judge, ChatJudge):
            self.prompt = Prompt.load(study, judge.prompt or self.task, judge.system_prompt)
            self.rubric_prompt = Prompt.load(study, judge.rubric_prompt)

    async def __call__(self, trial: Row, ask: Ask) -> Row:
        scene = scene_of(trial, self.material, self.study.config)
        if self.judge.bypass and (decided := _bypass(scene)):
            return decided
        if isinstance(self.judge, PythonJudge):
            return self._row(await ask(self.endpoint.apply(scene, trial["repeat"])), {})
        if self.judge.strategy == "rubric":
            about = item_variables(self.material.items[trial["item"]])
            messages = self.rubric_prompt.messages(about | {"criterion": scene["criterion"]})
            rubric = await ask(self.endpoint.chat(messages))
            # A rubric that was cut short is still the one that the judge goes by.
            if rubric.status not in ("ok", "truncated", MISSING):
                return {"status": rubric.status, "reply": rubric.text}
            scene["rubric"] = without_reasoning(rubric.text).strip()
        messages = self.messages(self.prompt, scene, self.markers)
        return self._row(
            await self.verdict(messages, self.markers, trial["repeat"], ask), self.markers
        )

    def messages(self, prompt: Prompt, scene: Row, markers: dict[str, str]) -> Messages:
        ends = [f"{end:g}" for end in self.scale or ()]
        return prompt.messages({**scene, "markers": markers, "scale": ends})

    async def verdict(
        self, messages: Messages, markers: dict[str, str], repeat: int, ask: Ask
    ) -> Reply:
        scored = getattr(self.judge, "mode", "") == "score"
        return await ask(self.endpoint.chat(messages, repeat, list(markers.values()) * scored))

    def _row(self, reply: Reply, markers: dict[str, str]) -> Row:
        if reply.status != "ok":
            return {
                "status": "error" if reply.status == MISSING else reply.status,
                "reply": reply.text,
            }
        row: Row = {"status": "", "reply": reply.text}
        given = reply.verdict
        if reply.probabilities and markers:
            given = next(word for word, marker in markers.items() if marker == reply.text)
        value = read_verdict(given, self.task, self.scale)
        if value is not None:
            row |= {"status": "ok", "value": value}
        chances = verdict_probabilities(reply, markers)
        known = sorted(
            (number, round(chance, 6))
            for word, chance in chances.items()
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
        (item["item"], name): {"answer": name, "fields": {}} for name in ("a", "b")
    }
    material = Material({item["item"]: item}, answers)
    for name, judge in study.config.judges_of(ChatJudge).items():
        talk = Conversation(study, name, judge, material)
        second = "b" if talk.task == "pairwise" else ""
        trial = {"item": item["item"], "first": "a", "second": second, "criterion": "", "edit": ""}
        scene = scene_of(trial, material, study.config)
        talk.messages(
            talk.prompt,
            scene | ({"rubric": ""} if judge.strategy == "rubric" else {}),
            talk.markers,
        )
