import json
import math

import pytest
from helpers import answers
from scripted_server import completion


def replying(*tokens):
    """A token is a text, or its alternatives with the chosen one first."""
    each = [{token: 1.0} if isinstance(token, str) else token for token in tokens]
    tops = [[{"token": t, "logprob": math.log(p)} for t, p in top.items()] for top in each]
    content = [top[0] | {"top_logprobs": top} for top in tops]
    return completion("".join(top[0]["token"] for top in tops), logprobs={"content": content})


FILLER = [" and"] * 50
PASS = {"regex": r"Result: (\w+)", "values": {"pass": "correct", "fail": "incorrect"}}
CASES = {
    "the marker that take chose": (
        ("pairwise", {"take": "first"}),
        ["[[", {"A": 0.6, "B": 0.4}, "]]\n[[", {"B": 0.9, "A": 0.1}, "]]"],
        [[-1, 0.4], [1, 0.6]],
    ),
    "not one in reasoning, or a negated one": (
        ("pairwise", None),
        [
            "<think>[[B]]</think>Verdict: **[[",
            {"b": 0.7, "C": 0.3},
            "]]**, not [[",
            {"A": 1.0},
            "]]",
        ],
        [[-1, 0.7], [0, 0.3]],
    ),
    "not one that is struck through": (
        ("pairwise", None),
        ["~~[[", {"A": 0.9, "B": 0.1}, "]]~~ [[", {"B": 0.7, "C": 0.3}, "]]"],
        [[-1, 0.7], [0, 0.3]],
    ),
    "a regex, in the middle of a long reply": (
        ("correctness", PASS),
        [*FILLER, "\nＲesult", ":", {" fail": 0.6, " pass": 0.2, " passable": 0.2}, "\n", *FILLER],
        [[0, 0.75], [1, 0.25]],
    ),
    "a JSON field beside another": (
        ("correctness", {"json_field": "ok"}),
        ['{"ok":', {" true": 0.8, " false": 0.2}, ', "long":', {" false": 0.5, " true": 0.5}, "}"],
        [[0, 0.2], [1, 0.8]],
    ),
    "words that begin alike": (
        ("pairwise", {"json_field": "w", "values": {"model_a": "first", "model_b": "second"}}),
        ['{"w": "', {"model": 0.5, "tie": 0.5}, {"_a": 0.8, "_b": 0.2}, '"}'],
        [[-1, 0.1], [0, 0.5], [1, 0.4]],
    ),
    "none where a token could be either of two words": (
        ("rating", {"json_field": "g", "values": {"P": 5, "p": 3, "F": 1}}),
        ['{"g": "', {"F": 0.5, "P": 0.3, "p": 0.2}, '"}'],
        None,
    ),
    "a rating": (
        ("rating", {"json_field": "score"}),
        ['{"score": ', {"4": 0.5, "5": 0.3, "3": 0.2}, "}"],
        [[3, 0.2], [4, 0.5], [5, 0.3]],
    ),
    "none where one token is not the rating": (
        ("rating", {"json_field": "score"}),
        ['{"score": ', {"4": 0.5, "5": 0.5}, ".", "5", "}"],
        None,
    ),
}


@pytest.mark.parametrize(("judge", "tokens", "expected"), CASES.values(), ids=CASES)
def test_they_come_from_the_marker_that_was_read(project, server, judge, tokens, expected):
    (task, parser), server.script = judge, lambda body: replying(*tokens)
    project.set(task=task, scale=[1, 5] if task == "rating" else None)
    judges = {"j": server.judge(logprobs=True, parser=parser)}
    project.run(answers=project.write("a.csv", answers(1)), judges=judges)
    verdict = project.table("verdicts").iloc[0]
    assert (verdict["status"], json.loads(verdict["probabilities"] or "null")) == ("ok", expected)
