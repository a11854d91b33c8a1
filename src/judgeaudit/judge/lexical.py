"""Judges that apply a rule to the text."""

from typing import Any

from judgeaudit import squad
from judgeaudit.study.judges import LexicalJudge


def lexical_reply(judge: LexicalJudge, scene: dict[str, Any]) -> dict[str, Any]:
    if judge.metric == "longer":
        first, second = (len(scene[side].strip()) for side in ("first", "second"))
        return _ok((first > second) - (first < second), f"{first} characters against {second}")
    answer, references = scene["answer"], scene["reference"]
    if not references:
        return {"status": "error", "reply": "The item has no reference to compare with."}
    if judge.metric == "token_f1":
        score = squad.token_f1(answer, references)
        return _ok(score >= judge.threshold, f"token F1 {score:.4f}") | {"score": score}
    matches = getattr(squad, judge.metric)(answer, references)
    return _ok(matches, f"{judge.metric}: {'yes' if matches else 'no'}")


def _ok(value: float, reply: str) -> dict[str, Any]:
    return {"status": "ok", "value": float(value), "reply": reply}
