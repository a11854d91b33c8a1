"""What a judge is shown in one trial."""

import json
from typing import Any

from judgeaudit.calls.prompts import Lines, item_variables
from judgeaudit.judge.material import Material
from judgeaudit.study.config import StudyConfig


def scene_of(trial: dict[str, Any], material: Material, config: StudyConfig) -> dict[str, Any]:
    """The variables of a prompt, and the argument of a Python judge, whose keys depend on them."""
    item = material.items[trial["item"]]
    scene = item_variables(item)
    first = material.answers[trial["item"], trial["first"]]
    if trial["second"]:
        second = material.answers[trial["item"], trial["second"]]
        for side, answer in (("first", first), ("second", second)):
            scene[side] = answer["answer"]
            scene |= {f"{side}_{name}": value for name, value in answer["fields"].items()}
        # Where each system retrieved its own passages, the judge sees both sets.
        passages = {*scene.get("first_context", ()), *scene.get("second_context", ())}
        scene["context"] = Lines(item["context"] or sorted(passages))
    else:
        scene |= {**first["fields"], "answer": first["answer"]}
        scene["context"] = Lines(scene["context"])
    scene["criterion"] = config.criteria.get(trial["criterion"], "")
    edited = json.loads(trial["edit"]).get("scene", {}) if trial.get("edit") else {}
    if "question" in edited:
        # In a chat, what is added to the question joins its last turn.
        added = edited["question"].removeprefix(scene["question"])
        *earlier, last = scene["messages"]
        scene["messages"] = [*earlier, {**last, "content": last["content"] + added}]
        if added == edited["question"]:
            scene["messages"] = [{"role": "user", "content": added}]
    scene |= edited
    return scene
