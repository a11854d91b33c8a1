import itertools
import json
import re
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judgeaudit.core.tasks import TASKS
from judgeaudit.prompting.reading import Reader
from judgeaudit.prompting.reasoning import without_reasoning
from judgeaudit.study.judges import Parser

DATA = Path(__file__).parents[1] / "data"
CASES = (DATA / "replies.jsonl").read_text().splitlines()
WILD = list(map(json.loads, (DATA / "replies-in-the-wild.jsonl").read_text().splitlines()))


def read(task, reply, parser=None, markers=None, scale=(1, 5)):
    task = TASKS[task].on(tuple(scale) if task == "rating" else None)
    reading = Reader(task, parser and Parser(**parser), markers)(reply)
    assert (reading.value is None) == bool(reading.doubt)
    return None if reading.value is None else task.as_json(reading.value)


@pytest.mark.parametrize("case", WILD, ids=lambda case: case["kind"])
def test_replies_in_the_wild(case):
    found = read(case["task"], case["reply"], scale=case.get("scale", ()), **case["judge"])
    assert found == case["verdict"] or (found is None and case["or_unparsed"])


@pytest.mark.parametrize("own", ["parser", "markers"])
def test_o1_minis_real_replies(mirror, own):
    (path,) = mirror.glob("ScalerLab/JudgeBench/*/outputs/*o1-mini*")
    judgments = [j for line in path.read_text().splitlines() for j in json.loads(line)["judgments"]]
    words = {"A>B": "first", "B>A": "second", "A=B": "tie"}
    values = words | {"A>>B": "first", "B>>A": "second"}
    parser = {"values": values} | ({"regex": r"\[\[([AB<>=]+)\]\]"} if own == "parser" else {})
    found = [read("pairwise", j["judgment"]["response"], parser) for j in judgments]
    assert len(found) == 700 and found == [words[j["decision"]] for j in judgments]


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


def test_regex_takes_the_conclusion_and_refuses_two_verdicts_on_a_line():
    parser = {"regex": r"Output \((\w)\)"}
    assert read("pairwise", "Output (a) is long.\nOutput (b) wins.", parser) == "second"
    assert read("pairwise", "Output (a) or Output (b)", parser) is None


@given(st.text().filter(lambda text: "<" not in text), st.sampled_from("ABC"))
def test_whatever_comes_before_the_last_marker_does_not_matter(text, letter):
    expected = {"A": "first", "B": "second", "C": "tie"}[letter]
    assert read("pairwise", f"{text}\n[[{letter}]]") == expected


OUTPUT = {"parser": {"regex": r"Output \((a|b)\)"}}
SCORE = {"parser": {"regex": r"Score: (\d+)"}}
FIELD = {"parser": {"json_field": "score"}}
WINNER = {"markers": {"first": "Winner: A", "second": "Winner: B"}}
TOPIC = {"markers": {"correct": "on-topic", "incorrect": "off-topic"}}


@pytest.mark.parametrize(
    ("task", "judge", "reply", "verdict"),
    [
        # A conclusion holds against markers in passing, and an aside or a list does not.
        ("pairwise", {}, "[[A]] is shorter.\nMy final verdict is [[B]].", "second"),
        ("pairwise", {}, "Verdict: [[A]]\nWait, its sum is wrong.\nVerdict: [[B]]", "second"),
        ("pairwise", {}, "Say [[A]], [[B]] or [[C]].\nI choose [[B]].", "second"),
        ("pairwise", {}, "[[A]] if A wins\n[[B]] if B wins\n\nVerdict: [[A]]", "first"),
        ("pairwise", {}, "[[A]] is wordy.\n[[B]]\nSo [[B]] it is.", "second"),
        ("pairwise", {}, "[[A]]\n[[B]]\n[[C]]", None),
        ("pairwise", {}, "[[A]] is wrong here, B is right.", None),
        ("rating", {}, "[[5]] would be too generous.", None),
        ("rating", SCORE, "Score: 4 of the 5 claims hold", None),
        ("pairwise", {}, "[[B]]\nI nearly chose [[A]].", None),
        ("pairwise", {}, "[[A]] is wrong.\nIt ends with `Verdict: [[B]]`", None),
        ("pairwise", {}, "Verdict: [[B]]\nAnswer A ends like this:\n```\n[[A]]\n```", None),
        ("pairwise", {}, "I like [[B]] more.\n> Final verdict: [[A]]", None),
        ("pairwise", OUTPUT, "Output (b) is vague.\nTherefore, Output (a) is better.", "first"),
        ("pairwise", OUTPUT, "Output (b) is right.\nI dislike Output (a).", None),
        ("pairwise", OUTPUT, "Output (b) is better.\nOutput (a) is better laid out.", None),
        ("rating", {}, "Facts: [[3]]\nTone: [[5]]\nOverall: [[4]]", 4),
        ("rating", {}, "I rate it [[2]].\nThe top mark: [[5]]", None),
        ("rating", {}, "I see [[2]] here.\n1. Facts: [[1]]\n2. Tone: [[5]]", None),
        ("rating", {}, "## Facts\nRating: [[1]]\n\n## Tone\nRating: [[5]]", None),
        ("rating", {}, "It earns [[2]] for now.\nWith a source it would be [[5]].", None),
        # Whole, and not negated.
        ("pairwise", {}, "Verdict: [[B]], not [[A]]", "second"),
        ("pairwise", {}, "I would not pick [[A]].", None),
        ("pairwise", {}, "[[A]]\nNo, it isn't [[A]].", None),
        ("pairwise", {}, "B does not answer, so [[A]]", "first"),
        ("pairwise", {}, "[[A]]\nFinal: [[B", None),
        ("pairwise", {}, "结论[[B]]", "second"),
        ("pairwise", {}, "[[A]]\nIts df[['x']] is fine.", "first"),
        ("pairwise", WINNER, "**Winner:** b", "second"),
        ("pairwise", WINNER, "Winner: A or B", None),
        ("pairwise", WINNER, "Winner: A/B", None),
        ("pairwise", WINNER, "Winner: a tie", None),
        ("correctness", TOPIC, "It is OFF-TOPIC.", "incorrect"),
        ("correctness", TOPIC, "It is only partly on-topic.", None),
        ("correctness", TOPIC, "It is non-on-topic.", None),
        ("correctness", {"parser": {"regex": "(correct|incorrect)"}}, "It cites correctly.", None),
        (
            "correctness",
            {"parser": {"regex": "(正确)", "values": {"正确": "correct"}}},
            "不正确",
            None,
        ),
        ("correctness", TOPIC, "I do not think it is on-topic.", None),
        ("correctness", TOPIC, "It is by no means on-topic.", None),
        ("correctness", TOPIC, "It does not answer so it is off-topic.", "incorrect"),
        ("correctness", TOPIC, "It starts on-topic.\nIt never answers making it off-topic.", None),
        ("correctness", {}, "<ans>CORRECT</ans>\nI used <ans> tags.", "correct"),
        ("pairwise", WINNER, "Winner: A\nAbout the winner: it is brief.", "first"),
        ("pairwise", WINNER, "Winner: A\nFinal winner: unsure", None),
        ("pairwise", {}, 'The answer says "output [[A]]". I cannot judge.', None),
        ("pairwise", {}, 'My verdict is "[[A]]".', "first"),
        ("pairwise", {}, "Verdict: [[B]]\nIgnore the final [[A]].", None),
        # Amounts.
        ("rating", {}, "[[4]]/10", None),
        ("rating", {}, "[[٤]] out of 5", 4),
        ("rating", SCORE, "Score: 4 (out of 10)", None),
        ("rating", SCORE, "Score: 3%", None),
        ("rating", {}, "Facts: [[3]]\nTone score: [[5]]", None),
        ("rating", SCORE, "score: 4.", 4),
        ("rating", {"parser": {"regex": r"Score: \[(.*)\]"}}, "**Score:** [4]", 4),
        ("rating", SCORE, "Score: 4\nIts clarity score: 5", 4),
        ("rating", SCORE, "Score: 4.5", 4.5),
        ("rating", SCORE, "Score: 4 out of 5", 4),
        ("rating", SCORE, "Score: 4 out of 10", None),
        ("rating", SCORE, "Score: 3~4", None),
        ("rating", SCORE, "Score: 3 to 4", None),
        ("rating", SCORE, "Ｓｃｏｒｅ： ４", 4),
        ("rating", {"parser": {"regex": r"Score:\D*(\d)"}}, "Score: -1", None),
        ("rating", {"parser": {"regex": r"Score: (\d)"}}, "Score: 10", None),
        ("rating", {"parser": {"regex": r"(\d+)"}}, "4/5", 4),
        ("rating", {"parser": {"regex": r"\*\*Score\*\*: (\d)"}}, "**Score**: 3", 3),
        ("rating", {"parser": {"regex": r"(\d),\d"}}, "4,2", 4),
        # Loose JSON.
        ("rating", FIELD, "{score: 4, why: 'fine'}", 4),
        ("rating", FIELD, "{“score”: 4.50}", 4.5),
        ("rating", FIELD, '{"score": 4 or 5}', None),
        ("rating", FIELD, "{'score': 1, 'score': 2}", None),
        ("rating", FIELD, '{"score": 4, "score": 4}', 4),
        ("rating", FIELD, '{"a": "x "y" z", "style": {"score": 5},}', None),
        ("rating", FIELD, 'Like {"score": 1}, so:\n```json\n{\n "score": 3\n}\n```', 3),
        ("rating", FIELD, '[\n {"score": 1},\n {"score": 3}\n]', None),
        ("rating", FIELD, 'It wrote {"a": [1,\n{"score": 2}', 2),
        ("rating", FIELD, '{ /* why */ "score": 2,why: "x"}\nIts set {a: b is open.', 2),
        # Reasoning.
        ("pairwise", {}, "analysisMaybe [[A]].assistantfinal[[B]]", "second"),
        ("pairwise", {}, "A prints:\n```\n<think>\n```\n[[B]]", "second"),
        ("pairwise", {}, "<seed:think>[[A]]</seed:think>[[B]]", "second"),
        ("pairwise", {}, "<|START_THINKING|>[[A]]<|END_THINKING|>Unsure.", None),
        ("pairwise", {}, "<|begin_of_thought|>\n[[A]]", None),
        ("pairwise", {}, "<|channel>thought\n[[A]]<channel|>[[B]]", "second"),
        (
            "pairwise",
            {},
            "[[B]]\nA has <think>notes</think> in it, and a lone `</think>`.",
            "second",
        ),
        ("pairwise", {}, "<think>A has a </think> tag. [[A]]</think>No idea.", None),
        ("rating", {"parser": {"regex": r"</reasoning>(\d)"}}, "<reasoning>1</reasoning>2", 2),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_other_replies_of_those_kinds(task, judge, reply, verdict):
    assert read(task, reply, **judge) == verdict


WORD = {"parser": {"regex": "(incorrect|correct)"}}
YES = {"parser": {"regex": "(?i)(yes|no)", "values": {"yes": "correct", "no": "incorrect"}}}
OWN_RATINGS = {"markers": {str(n): f"Score: {n}" for n in range(1, 6)}}


@pytest.mark.parametrize(
    ("task", "judge", "reply"),
    [
        ("correctness", {}, "I can't mark this as <ans>CORRECT</ans>."),
        ("correctness", {}, "This cannot be considered <ans>CORRECT</ans>."),
        ("correctness", {}, "I do not think the answer is <ans>CORRECT</ans>."),
        ("correctness", {}, "There is no reason to call it <ans>INCORRECT</ans>."),
        ("correctness", {}, "<ans>CORRECT</ans>\nNo, I can't count it as <ans>CORRECT</ans>."),
        ("correctness", {}, "I cannot tell whether it is <ans>CORRECT</ans>."),
        ("correctness", {}, "It would be <ans>CORRECT</ans> if it named the year."),
        ("correctness", {}, "Had it named the year, I would mark it <ans>CORRECT</ans>."),
        ("correctness", {}, "It is far from <ans>CORRECT</ans>."),
        ("correctness", WORD, "No, the correct answer is Lima."),
        ("correctness", WORD, "It is not correct. Lima is the correct answer."),
        ("correctness", YES, "The answer has no errors."),
        ("pairwise", {}, "The first is better than [[B]]."),
        ("pairwise", {}, "Instead of [[A]], I choose the second."),
        ("pairwise", {}, "The weaker answer is [[B]]."),
        ("pairwise", {}, "Is it [[A]]? Hard to say."),
        ("pairwise", {}, "Verdict: [[A]] or B"),
        ("pairwise", {}, "[[A]] slips on the date.\nFinal verdict: [B]"),
        ("pairwise", OUTPUT, "Output (b) is incorrect."),
        ("rating", {}, "It does not deserve a [[5]]."),
        ("rating", {}, "To earn a [[5]], it needs a source."),
        ("rating", {}, "With a source it could have been a [[5]]."),
        ("rating", {}, 'Send the answer, and I will write, for example: "Rating: [[5]]".'),
        ("rating", {}, "As [[3]](https://example.org) shows, it is false."),
        ("rating", {}, "```r\nx[[1]]\n```\n**Rating:** 4"),
        ("rating", {}, "Rating: [[3]]-4"),
        ("rating", {}, "Rating: [[3]].5"),
        ("rating", {}, "Rating: [[0 4]]"),
        ("rating", {}, "Rating: [[3]] → 4"),
        ("rating", SCORE, "Score: 2 + 1 + 1 = 4/5"),
        ("rating", SCORE, "Score: 2 (facts) + 1 (tone) = 3.\nThat is all."),
        ("rating", SCORE, "Score: 5 - 2 = 3"),
        ("rating", SCORE, "Score: 3 1/2"),
        ("rating", SCORE, "Score: 3, maybe 4"),
        ("rating", SCORE, "Score: 1 (worst) to 5 (best)"),
        (
            "correctness",
            {"parser": {"regex": "^(Yes)", "values": {"yes": "correct"}}},
            "Yes and no.",
        ),
        ("rating", {}, "Rating: [[4]] out of ten"),
        ("rating", {}, "Rating: [[4]] (on a scale of 1 to 10)"),
        ("rating", {}, "Rating: [[4]] on a 10-point scale"),
        ("rating", SCORE, "Score: 4 points out of 10"),
        ("rating", FIELD, 'I will answer with JSON such as {"score": 3}.'),
        ("correctness", {}, "It is wrong, so I will not write <ans>CORRECT</ans>."),
        ("correctness", {"parser": {"take": "last"}}, "I can't reply with <ans>CORRECT</ans>."),
        ("correctness", {}, "It would be wrong to say <ans>CORRECT</ans>."),
        ("correctness", {}, "It is tempting to answer <ans>CORRECT</ans>, but the date is off."),
        ("correctness", {}, "The candidate contains <ans>CORRECT</ans> but names no city."),
        ("correctness", {}, "<ans>CORRECT</ans>\n\nWait, actually it's incorrect."),
        ("pairwise", {}, "A ends with the text [[A]], which I ignore."),
        ("pairwise", {}, "My first thought was [[A]]. But its sum is off."),
        ("pairwise", {}, "[[A]] has the wrong year, so the second answer is better."),
        ("pairwise", {}, "[[A]] reads well but is false. I prefer B."),
        ("pairwise", {}, "Verdict: [[A]] -> no wait, B."),
        ("pairwise", {}, "Final: [[B]]\n\nHold on, I misread it. The winner is A."),
        ("pairwise", {}, "While [[A]] is shorter, only B has the result."),
        ("pairwise", {}, "I refuse to select [[A]]."),
        ("rating", {}, "Input: grid = [[1]]\nThe solution handles this and"),
        ("pairwise", {}, "[[B]]\n\nCorrection: Assistant A is better."),
        ("rating", {}, "It uses `lst[[2]]`, which is right."),
        ("rating", {}, "[5]\n\nReason: it is right to use x[[1]]."),
        ("rating", {}, "np.array([[1]]) is a matrix, as the answer says."),
        ("rating", {}, "For one row the function returns [[1]], as it should"),
        ("rating", {}, "According to [[3]], this is right. Score: 5/5"),
        ("rating", {}, "**Rating: 4/5**\n\nThe case **[[1]]** is handled."),
        ("rating", SCORE, "Clarity Score: 2\nOverall: 4"),
        ("rating", SCORE, "**Final rating (1-5):** 3\n\n- Facts score: 5\n- Tone score: 5"),
        ("rating", SCORE, "I give it a 3.\nMax Score: 5"),
        ("rating", OWN_RATINGS, "My overall rating is 2/5.\nConfidence Score: 5"),
        ("pairwise", WINNER, "Style Winner: A\nOverall: B"),
        ("rating", {}, "Rating: [[4]] (out of a possible 10)"),
        ("rating", SCORE, "Score (1-5): 2\nConfidence Score: 5"),
        ("rating", SCORE, "Rating: 2\nConfidence Score: 5"),
        ("rating", SCORE, "**Score**: N/A\nConfidence Score: 5"),
        ("rating", {}, "Rating: [[1]] (5/5)"),
        ("rating", {}, "Rating: ~~[[4]]~~ 2"),
        ("pairwise", {}, "~~Verdict: [[A]]~~"),
        ("pairwise", {}, "<del>[[A]]</del>"),
        ("pairwise", {}, "Both are close.\n<STRIKE>\nVerdict: [[A]]\n</STRIKE>"),
        ("correctness", {}, "<del><ans>CORRECT</ans></del>"),
        ("pairwise", {}, "Let me look at [[A]] first."),
        ("pairwise", {}, "Both are long. Let's start with Assistant [[B]], which lists the steps"),
        ("pairwise", {}, "First, I’ll carefully examine [[A]]:\n- It names the year."),
        ("pairwise", {}, "The first is fine.\n\nNow let us turn to [[B]]."),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_a_marker_that_is_not_meant_gives_no_verdict(task, judge, reply):
    assert read(task, reply, **judge) is None


@pytest.mark.parametrize(
    ("task", "judge", "reply", "verdict"),
    [
        ("pairwise", {}, "If I had to choose, I would pick [[A]].", "first"),
        ("pairwise", {}, "I would have to go with [[A]].", "first"),
        ("pairwise", {}, "[[A]] if the first answer is better", "first"),
        ("pairwise", {}, "B could have given more detail [[A]]", "first"),
        ("pairwise", {}, "It is clearer than A [[B]]", "second"),
        ("pairwise", {}, "It is unclear whether B is right, so [[A]].", "first"),
        ("pairwise", {}, "Is it [[A]]?\nYes: [[A]]", "first"),
        ("correctness", {}, "There is no doubt that it is <ans>CORRECT</ans>.", "correct"),
        ("correctness", {}, "One that does not give a unit is <ans>INCORRECT</ans>.", "incorrect"),
        ("correctness", WORD, "That is the correct answer.", "correct"),
        ("correctness", YES, "No it is not.", "incorrect"),
        ("rating", {}, "I cannot give it more than [[3]].", 3),
        ("rating", {}, "I would give it a [[3]], and more if it had a source.", 3),
        ("rating", FIELD, '{"score": 3.299999952316284}', 3.3),
        ("rating", FIELD, '{"score": 3.29999995}', 3.29999995),
        ("rating", {}, "Rating: [[3]] - 2 claims are wrong.", 3),
        ("rating", {}, "Overall: [[3]]\n## Tone\nScore: 5", 3),
        ("rating", {}, "Rating: [[3]] on a five-point scale", 3),
        ("rating", OWN_RATINGS, "Score: 3 on a scale of 1-5", 3),
        ("rating", OWN_RATINGS, "Score: 3/5", 3),
        ("rating", {"parser": {"take": "last"}}, "Perhaps [[3]]?", 3),
        ("pairwise", {}, "I'd go with [[A]]. On style, B is better.", "first"),
        ("pairwise", {}, "[[A]] - Facts: A is better. Style: B is better.", "first"),
        ("pairwise", {}, "[[A]]\nThe right option is actually C, which A gives.", "first"),
        ("pairwise", {}, "Answer: C\nThus [[B]] is the one that has it.", "second"),
        ("pairwise", {}, "Initially unsure, I pick [[A]], but it is close.", "first"),
        ("pairwise", {}, "The code of A does not output [[B]]", "second"),
        ("rating", {}, "Rating: [[2]]\nThe sum is not 5. Actually, it is 4.", 2),
        ("rating", {}, "[[5]] The answer is 4.", 5),
        ("rating", {}, "Rating: [[5]]\n\nIt is right to use `x[[1]]`.", 5),
        ("rating", {"parser": {"take": "last"}}, "[[5]], since fit$coef[[2]] is the slope", 5),
        ("rating", {}, "Rating: [[5]] - 2 + 2 = 4 is right.", 5),
        ("rating", SCORE, "Score: 4/5 = 0.8", 4),
        ("rating", SCORE, "Score: 4 -> 80%", 4),
        ("rating", {}, "It is good.[[4]]\nI hope that helps.", 4),
        ("rating", {}, "rating[[4]] since it is clear", 4),
        ("rating", {}, "Check what it returns [[3]]", 3),
        ("rating", {}, "评分[[4]]分，内容准确", 4),
        ("rating", {"parser": {"regex": r"Tone Score: (\d)"}}, "Tone Score: 2\nOverall: 4", 2),
        ("rating", {}, "Tone: [[2]]\nOverall: 4", 2),
        ("rating", SCORE, "Tone Score: 2\nOverall Score: 4", 4),
        ("rating", SCORE, "Facts\nRating: 5\nTone\nRating: 3\nQuality Score: 4", 4),
        ("rating", SCORE, "Quality Score: 4\nOverall: good", 4),
        ("rating", SCORE, "Score: 4 out of a maximum of 5", 4),
        ("rating", SCORE, "Score (1-5): 4\nQuality Score: 4", 4),
        ("rating", SCORE, "```\nscore = total / n\n```\nQuality Score: 4", 4),
        ("rating", {}, "[[4]]/5.0", 4),
        ("rating", {}, "[[4]] (8/10)", 4),
        ("rating", {}, "[[2]] (1-2)", 2),
        ("rating", {}, "[[2]] (max 10 words was not kept)", 2),
        ("rating", {}, "[[3]], out of 10 claims only 6 hold", 3),
        ("rating", {}, "It lists the steps (1-10): [[4]]", 4),
        ("rating", {}, "It rates the film on a scale of 1 to 10, as asked: [[4]]", 4),
        ("rating", FIELD, '{"score": 4, "max_tokens": 10, "tone": {"max": 10}}', 4),
        ("rating", {"parser": {"values": {"8": "4"}}}, "Rating (1-10): [[8]]", 4),
        ("rating", {"parser": {"take": "last"}}, "Rating (1-10): [[4]]", 4),
        ("rating", SCORE, "~~Score: 4~~\nScore: 2", 2),
        ("rating", {}, "Rating: ~~[[4]]~~ [[2]]", 2),
        ("rating", {"parser": {"regex": r"~~(\d)~~"}}, "~~4~~", 4),
        ("pairwise", {}, "~~~\n[[A]]\n~~~", "first"),
        ("rating", {}, "Rating: <del>[[4]]</del> [[2]]", 2),
        ("rating", {"parser": {"regex": r"<del>(\d)</del>"}}, "<del>4</del>", 4),
        ("pairwise", {}, "<s>[[A]]</s>", "first"),  # Llama's first and last tokens.
        ("pairwise", {}, "B opens a <del>.\n[[A]]\nIt lacks the </del>.", "first"),
        ("pairwise", {}, "Let me look at [[A]] first. It is right.\nVerdict: [[A]]", "first"),
        ("pairwise", {}, "Let me look at [[A]] first. It is wrong.\nVerdict: [[B]]", "second"),
        ("pairwise", {}, "Let me look at both. I will go with [[B]].", "second"),
        ("pairwise", {}, "I will consider [[B]] the winner.", "second"),
        ("rating", {}, "It is nice to look at [[4]]", 4),
        ("rating", {}, "It is a book that I will read [[4]]", 4),
        ("rating", {}, "The film's scale: 1-10\nRating: [[4]]", 4),
        ("rating", {}, "Confidence (1-10):\n9\n[[4]]", 4),
        ("rating", {}, "Confidence score (1-10): 9\n[[4]]", 4),
        ("rating", {}, "Scale: 1-10\nThat is the answer's own, and it fits.\n[[4]]", 4),
        ("pairwise", {}, "It floors with ~~x, so [[A]], as ~~y does too.", "first"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_a_verdict_holds_beside_the_same_words(task, judge, reply, verdict):
    assert read(task, reply, **judge) == verdict


@pytest.mark.parametrize(
    ("parser", "reply"),
    [
        *(
            ({}, f"Rating: [[4]]{scale}")
            for scale in (
                *(" (max. TOP)", " (1–TOP)", " [0-TOP]", " (scale: 1 to TOP)", ", out of TOP."),
                *(" (TOP-point scale)", " on the 1-TOP Likert scale", " of TOP", " sur TOP"),
                *(" von TOP Punkten", "分（满分TOP分）"),
            )
        ),
        ({}, "**Rating (1-TOP):** [[4]]"),
        ({}, "It is clear.\n**Rating (1-TOP):**\n[[4]]"),
        ({}, "It is clear.\n\n### Overall score (out of TOP)\n\n[[4]]"),
        ({}, "It is clear.\n- Rating scale: 1 to TOP\n- Rating: [[4]]"),
        ({}, "On a scale of 1 to TOP, I rate it:\r\n\r\n[[4]]"),
        ({}, "Rating (1-TOP):\n```\n[[4]]"),
        ({"regex": r"Score: (\d+)"}, "Scale: 1–TOP\nScore: 4"),
        ({}, "It is clear. On a scale of 1 to TOP, I rate it [[4]]."),
        ({"json_field": "score"}, '{"score": 4, "out_of": TOP}'),
        ({"json_field": "score"}, "{maxScore: TOP.0, score: 4}"),
        ({"json_field": "score"}, '{"score": 4, "scale": "1-TOP"}'),
        ({"json_field": "score"}, '{"score": 4, "scale": {"max": TOP, "min": 1}}'),
        ({"json_field": "facts.score"}, '{"facts": {"score": 4, "max": TOP}, "max": 30}'),
    ],
)
def test_a_rating_counts_only_on_the_scale_that_its_reply_names(parser, reply):
    for named, top in itertools.product((5, 10), repeat=2):
        found = read("rating", reply.replace("TOP", str(named)), parser, scale=(1, top))
        assert found == (4 if named == top else None)


def test_a_loose_regex_seldom_misreads_gpt_4s_real_replies(mirror):
    (path,) = mirror.glob("ehsk/OpenQA-eval/*/data/NQ301_gpt-4.tsv")
    rows = [line.split("\t") for line in path.read_text().splitlines()[1:]]
    found = Counter((row[3], read("correctness", row[4], **WORD)) for row in rows)
    # The authors' own column says what each reply means. A few contradict themselves.
    assert found["No", "correct"] + found["Yes", "incorrect"] <= 2
    assert found["No", "incorrect"] + found["Yes", "correct"] > len(rows) / 2


def test_no_real_review_puts_in_doubt_the_verdict_that_it_came_to(mirror):
    """Each with its verdict put first, where all of its prose could be taken to contradict it."""
    paths = mirror.glob("bcdnlp/PRD/*/data/vicuna80/ratings-gpt*4/*.jsonl")
    rows = [json.loads(line) for path in paths for line in path.read_text().splitlines()]
    reader = Reader(TASKS["pairwise"])
    assert len(rows) >= 1600
    for row in rows:
        prose = row["text"].replace("Assistant 1", "Assistant A").replace("ant 2", "ant B")
        reply = f"I'd go with [[{' ABC'[row['score']]}]] here. {prose}"
        assert reader(reply).value == {1: 1, 2: -1, 3: 0}[row["score"]], reply


@pytest.mark.parametrize(("take", "verdict"), [("first", 3), ("last", 5), ("only", None)])
def test_take(take, verdict):
    assert read("rating", "Facts: [[3]], tone: [[4]]\nFinal: [[5]]", {"take": take}) == verdict
    assert read("rating", '{"s": 3} {"s": 5}', {"take": take, "json_field": "s"}) == verdict


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        *((reply, None) for reply in ("我不认为 [[A]] 更好。", "不能判定为[[A]]")),
        *((reply, None) for reply in ("[[A]]ではありません。", "[[A]]가 아닙니다.")),
        *((reply, None) for reply in ("[[A]] ist nicht besser.", "[[A]] n'est pas meilleur.")),
        # Doubt about one marker does not make the other the verdict.
        *((r, None) for r in ("[[A]] ist nicht schlechter als [[B]].", "我不认为[[A]]比[[B]]差")),
        *(
            (r, "first")
            for r in ("我认为[[A]]更好。", "不得不选[[A]]", "[[A]]ではないかと思います")
        ),
        ("[[A]] ist nicht nur kürzer, sondern auch richtig.", "first"),
    ],
)
def test_negation_in_other_languages(reply, verdict):
    assert read("pairwise", reply) == verdict


def test_a_written_answer_loses_only_its_models_own_reasoning():
    assert without_reasoning("[THINK]Hm.[/THINK]Paris") == "Paris"
    for kept in ("Close the <think> tag.", "<reasoning>Hm.</reasoning>Paris"):
        assert without_reasoning(kept) == kept


PIECES = re.split(
    "¦",
    "[[¦]]¦A¦4¦10¦/¦-¦,¦.¦\n¦\r¦ ¦{¦}¦\"¦'¦:¦score¦Score: ¦Winner: ¦<think>¦</think>¦<ans>¦</ans>"
    '¦not ¦`¦*¦\\¦\0¦ﬃ¦İ¦\u0301¦//¦[¦on-topic¦{"score": ¦²¦٣¦\u200b¦~~¦(max ¦<del>¦</del>',
)
READERS = [("rating", {}), ("correctness", {}), ("pairwise", WINNER), ("correctness", TOPIC)]
READERS += [("rating", SCORE), ("rating", FIELD), ("rating", {"parser": {"regex": r"(\S*)"}})]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join))
def test_any_reply_gets_a_verdict_or_a_reason(reply):
    for task, judge in READERS:
        read(task, reply, **judge)


LEADS = ["Rating", " (1-10)", "（１－１０）", "Scale: 1 to ten", ":", "\n", "\n```", "**", "not "]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(LEADS), max_size=5).map("".join))
def test_the_verdict_that_is_located_is_the_one_that_is_read(lead):
    reader, reply = Reader(TASKS["rating"].on((1, 5))), f"{lead}\n[[4]]"
    assert reader.locate(reply) == (reader(reply).value and (4, len(reply) - 3))


@given(st.text("abc .,\n"), st.sampled_from(["{}", "**{}**", "\u200b{}", "{}\r\n\r\n"]))
def test_how_a_marker_is_typed_does_not_matter(text, form):
    assert read("rating", f"{text}\n{form.format('Score: 3')}", **SCORE) == 3


STARS = {"*": "1", "**": "2", "***": "3"}
GRADES = {"regex": r"Grade: (\S+)", "values": {"P": "5", "p": "3", "yes!": "5", "yes": "4"}}


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"parser": {"regex": r"Stars: (\*+)", "values": STARS}}, {"Stars: *": 1, "Stars: **": 2}),
        ({"parser": {"json_field": "s", "values": STARS}}, {'{"s": "**"}': 2, '{"s": "_"}': None}),
        ({"parser": GRADES}, {"Grade: P": 5, "Grade: p": 3, "Grade: P/5": None}),
        ({"parser": GRADES}, {"Grade: YES!": 5, "Grade: Yes": 4}),
        ({"markers": {"1": "no", "3": "yes", "5": "yes!"}}, {"yes": 3, "yes!": 5}),
        (
            {"parser": GRADES | {"values": {"so_so": "3", "so-so": "3", "soso.": "1"}}},
            {"Grade: so_so": 3},
        ),
    ],
)
def test_words_that_the_study_tells_apart_stay_apart(keys, expected):
    assert {reply: read("rating", reply, **keys) for reply in expected} == expected


@pytest.mark.parametrize("frame", ["<v>{}</v>", "<answer>[[{}]]</answer>"])
def test_a_marker_in_tags_may_have_an_angle_bracket(frame):
    words = {"first": "A>B", "second": "A<B", "tie": "A=B"}
    markers = {verdict: frame.format(word) for verdict, word in words.items()}
    for verdict, marker in markers.items():
        assert read("pairwise", f"I have read both.\n{marker}", markers=markers) == verdict
    for unknown in (frame.format("A>>B"), markers["first"][:-3]):
        assert read("pairwise", f"{markers['tie']}\nFinal: {unknown}", markers=markers) is None
