import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judgeaudit.core.tasks import TASKS
from judgeaudit.prompting.reading import make_reader
from judgeaudit.study.judges import Parser

CASES = (Path(__file__).parents[1] / "data" / "replies.jsonl").read_text().splitlines()


def read(task, reply, parser=None, markers=None):
    value = make_reader(
        TASKS[task].on((1, 5) if task == "rating" else None), parser and Parser(**parser), markers
    )(reply).value
    return {number: word for word, number in TASKS[task].verdicts.items()}.get(value, value)


@pytest.mark.parametrize("case", [json.loads(case) for case in CASES], ids=lambda case: case["why"])
def test_reference_cases(case):
    assert read(case["task"], case["reply"]) == case["verdict"]


@pytest.mark.parametrize(
    ("task", "reply", "verdict"),
    [
        ("pairwise", "［［Ｂ］］", "second"),
        ("pairwise", "[[\u0412]]", "second"),
        ("pairwise", "[[**A**]]", "first"),
        ("pairwise", r"\[\[C\]\]", "tie"),
        ("pairwise", "Maybe [[A]].</think>\nNo idea.", None),
        ("pairwise", "[[A]] and again [[a]]", "first"),
        ("pairwise", "[[A]]\nOn reflection: [[D]]", None),
        ("pairwise", "[[B]]\nThe code gives [[1]].", "second"),
        ("correctness", "<ANS>\n**Correct**\n</ANS>", "correct"),
        ("correctness", "<ans>CORRECT</ans>\n<ans>UNSURE</ans>", None),
        ("rating", "[[4,5]]", 4.5),
        ("rating", "[[4/5]]", 4),
        ("rating", "[[4/10]]", None),
        ("rating", "[[3]]\nNo: [[7]]", None),
        ("rating", "[[4]] or [[4.0]]", 4),
    ],
)
def test_markers_as_models_type_them(task, reply, verdict):
    assert read(task, reply) == verdict


def test_a_bare_word_counts_only_on_its_own_line():
    markers = {"first": "A", "second": "B"}
    assert read("pairwise", "A fine answer.\n**b.**", markers=markers) == "second"
    assert read("pairwise", "A fine answer.", markers=markers) is None


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ('{"result": {"winner": "model_b"}}', "second"),
        ('So {x}:\n```json\n{"why": "a } b", "result": {"Winner": "tie"}}\n```', "tie"),
        ('{"result": {}}', None),
        ('{"result": {"winner": "both"}}', None),
        ('<think>{"result": {"winner": "first"}}</think>', None),
        ('{"result": {"winner": "first"', None),
        ('{"a":' * 5000, None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_json_field(reply, verdict):
    parser = {"json_field": "result.winner", "values": {"Model_B": "second"}}
    assert read("pairwise", reply, parser) == verdict


def test_json_false_is_a_verdict_and_null_is_none():
    assert read("correctness", '{"ok": false}', {"json_field": "ok"}) == "incorrect"
    assert read("correctness", '{"ok": null}', {"json_field": "ok"}) is None


def test_regex_takes_the_last_line_and_refuses_two_verdicts_on_it():
    parser = {"regex": r"Output \((\w)\)"}
    assert read("pairwise", "Output (a) is long.\nOutput (b) wins.", parser) == "second"
    assert read("pairwise", "Output (a) or Output (b)", parser) is None


@given(st.text().filter(lambda text: "<" not in text), st.sampled_from("ABC"))
def test_whatever_comes_before_the_last_marker_does_not_matter(text, letter):
    expected = {"A": "first", "B": "second", "C": "tie"}[letter]
    assert read("pairwise", f"{text}\n[[{letter}]]") == expected
