import re

import pytest
from helpers import answers
from ruamel.yaml import YAML


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ('```json\n{"why": "It is the capital.", "is_right": true}\n```', "holds no marker"),
        ("It is the capital.\n**Final grade:** Correct", "holds no marker"),
        ("<grade>correct</grade>", "holds no marker"),
        ("Yes", "holds no marker"),
        ("<ans>RIGHT</ans>", "is no verdict"),
        ("Facts: <ans>INCORRECT</ans>\nTone: <ans>CORRECT</ans>", "markers that differ"),
    ],
)
def test_the_key_that_a_run_advises_reads_the_replies(project, reply, reason):
    rows = [{"item": f"q{i:03}", "reply": reply if i else "<think>So"} for i in range(4)]
    project.set(task="correctness", answers=project.write("a.csv", answers(4, "a")))
    project.run(judges={"j": project.recorded("j", rows)})
    assert "j: 4 of 4 replies are unparsed" in project.notes and f"{reason}" in project.notes
    assert "is all reasoning (1)" in project.notes and reply.split()[-1] in project.notes
    assert reason in project.table("verdicts")["reason"][1]
    advised = re.search(r"judges\.j\.parser: (\{.*?\})(, w| \()", project.notes)[1]
    parser = YAML(typ="safe").load(advised.replace("VERDICT", "correct"))
    found = project.values(judges={"j": project.recorded("j", rows, parser=parser)})
    assert (found["j/coverage/overall"], found["j/pass_rate/overall"]) == (0.75, 1)


@pytest.mark.parametrize(("odd", "keeps"), [("**Score:** 4/5", True), ('{"score": 4}', False)])
def test_advice_keeps_the_replies_that_are_read_or_says_that_it_does_not(project, odd, keeps):
    rows = [{"item": f"q{i:03}", "reply": odd if i else "Poor.\n[[2]]"} for i in range(2)]
    project.set(task="rating", scale=[1, 5], answers=project.write("a.csv", answers(2, "a")))
    project.run(judges={"j": project.recorded("j", rows)})
    assert ("does not read the judge's other replies" in project.notes) != keeps
    parser = YAML(typ="safe").load(re.search(r"parser: (\{.*\})", project.notes)[1])
    found = project.values(judges={"j": project.recorded("j", rows, parser=parser)})
    assert found["j/score/a/overall"] == (3 if keeps else 4)


@pytest.mark.parametrize(
    ("form", "warned"), [("{}\n{}", True), ("[INST] {} [/INST] {}</s>", False), ("{1}", False)]
)
def test_a_prompt_in_the_replies_is_skipped_or_warned_of(project, form, warned):
    prompt = "Rate the answer below for how well it serves the person who asked. " * 2
    replies = [form.format(f"{prompt}\nRating: [[5]]", f"Fault {i}.\n[[2]]") for i in range(10)]
    rows = [{"item": f"q{i:03}", "reply": reply} for i, reply in enumerate(replies)]
    project.set(task="rating", scale=[1, 5], answers=project.write("a.csv", answers(10, "a")))
    assert project.values(judges={"j": project.recorded("j", rows)})["j/score/a/overall"] == 2
    assert ("every reply of j begins with the same text" in project.notes) == warned


def test_a_judge_that_rates_on_another_scale_is_told_of(project):
    rows = [{"item": f"q{i:03}", "reply": '{"score": 4, "max_score": 5}'} for i in range(2)]
    project.set(task="rating", answers=project.write("a.csv", answers(2, "a")))
    project.set(judges={"j": project.recorded("j", rows, parser={"json_field": "score"})})
    assert project.values(scale=[1, 10])["j/coverage/overall"] == 0
    assert "names another scale" in project.notes and "set scale" in project.notes
    assert project.values(scale=[1, 5])["j/score/a/overall"] == 4


def test_advice_keeps_a_marker_after_the_same_label_and_says_what_it_leaves(project):
    replies = ["Poor.\nRating: [[2]]", "Good.\nRating: 4", "I cannot say."]
    rows = [{"item": f"q{i:03}", "reply": reply} for i, reply in enumerate(replies)]
    project.set(task="rating", scale=[1, 5], answers=project.write("a.csv", answers(3, "a")))
    project.run(judges={"j": project.recorded("j", rows)})
    assert "It reads 1 of 2 such replies." in project.notes and "does not read" not in project.notes
    parser = YAML(typ="safe").load(re.search(r"parser: (\{.*\})", project.notes)[1])
    found = project.values(judges={"j": project.recorded("j", rows, parser=parser)})
    assert found["j/score/a/overall"] == 3


@pytest.mark.parametrize(
    ("words", "is_offered"), [("125 Paris Cunning 16", False), ("fine poor fine fine", True)]
)
def test_a_quoted_answer_is_not_offered_as_a_verdict(project, words, is_offered):
    rows = [
        {"item": f"q{i:03}", "reply": f"<answer>{word}</answer>\nI have read it."}
        for i, word in enumerate(words.split())
    ]
    project.set(task="correctness", answers=project.write("a.csv", answers(4, "a")))
    project.run(judges={"j": project.recorded("j", rows)})
    assert ("values: {" in project.notes) == ("{fine: VERDICT}" in project.notes) == is_offered


def test_every_word_that_recurs_is_offered_at_once_and_a_tag_never(project):
    meanings = {"A>>B": "first", "A>B": "first", "A=B": "tie", "A<B": "second", "B>>A": "second"}
    words = [*meanings, *meanings, *["<verdict>"] * 3, "unsure"]
    rows = [
        {"item": f"q{i:03}", "first": "a", "second": "b", "reply": f"My verdict is: [[{word}]]"}
        for i, word in enumerate(words)
    ]
    project.set(task="pairwise", answers=project.write("a.csv", answers(len(words))))
    project.run(judges={"j": project.recorded("j", rows)})
    advised = YAML(typ="safe").load(re.search(r"parser: (\{.*\})", project.notes)[1])
    assert advised == {"values": dict.fromkeys(meanings, "VERDICT")}
    found = project.values(judges={"j": project.recorded("j", rows, parser={"values": meanings})})
    assert found["j/coverage/overall"] == pytest.approx(10 / 14)


def test_unparsed_replies_are_counted_among_those_that_came_without_a_verdict(project):
    rows = [{"item": f"q{i:03}", "verdict": "correct" * (i > 1), "reply": "Hm."} for i in range(9)]
    project.set(task="correctness", answers=project.write("a.csv", answers(9, "a")))
    found = project.values(judges={"j": project.recorded("j", rows)})
    assert found["j/coverage/overall"] == pytest.approx(7 / 9)
    assert "j: 2 of 2 replies with no recorded verdict are unparsed" in project.notes
