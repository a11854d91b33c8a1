"""Judges that apply a rule to the text."""

from typing import Any

from judgeaudit import squad
from judgeaudit.judge.material import Material
from judgeaudit.study.judges import LexicalJudge


def lexical_reply(judge: LexicalJudge, trial: dict[str, Any], material: Material) -> dict[str, Any]:
    answer = material.answer(trial["item"], trial["first"])
    if judge.metric == "longer":
        lengths = len(answer.strip()), len(material.answer(trial["item"], trial["second"]).strip())
        value = (lengths[0] > lengths[1]) - (lengths[0] < lengths[1])
        return _ok(value, "{} characters against {}".format(*lengths))
    references = material.items[trial["item"]]["reference"]
    if not references:
        return {"status": "error", "reply": "The item has no reference to compare with."}
    if judge.metric == "token_f1":
        score = squad.token_f1(answer, references)
        return _ok(score >= judge.threshold, f"token F1 {score:.4f}") | {"score": score}
    matches = getattr(squad, judge.metric)(answer, references)
    return _ok(matches, f"{judge.metric}: {'yes' if matches else 'no'}")


def _ok(value: float, reply: str) -> dict[str, Any]:
    return {"status": "ok", "value": float(value), "reply": reply}
