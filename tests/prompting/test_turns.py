"""Of a chat's turns, only the judge's own is read."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judgeaudit.core.tasks import TASKS
from judgeaudit.prompting.advice import advice
from judgeaudit.prompting.conclusion import Doubt
from judgeaudit.prompting.reading import Reader
from judgeaudit.prompting.unsaid import is_raw_output
from judgeaudit.study.judges import Parser

RATING = TASKS["rating"].on((1, 5))
ASKED = "Reply like this.\n[[3]]\nRate it."
# The user's turn up to the model's first word, and what ends the model's turn.
TEMPLATES = [
    ("<|im_start|>user\n{}<|im_end|>\n<|im_start|>assistant\n", "<|im_end|>\n"),
    ("user\n{}\nassistant\n", "\n"),
    ("user\r\n{}\r\nassistant\r\n", "\r\n"),
    ("<start_of_turn>user\n{}<end_of_turn>\n<start_of_turn>model\n", "<end_of_turn>\n"),
    ("<s>[INST] {} [/INST] ", " </s>"),
    ("<｜User｜>{}<｜Assistant｜></think>", "<｜end▁of▁sentence｜>"),
    ("<|user|>{}<|assistant|>", ""),
    ("<|start|>user<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>", "<|end|>"),
    ("Human: {}\nAssistant: ", "<|endoftext|>"),
]
REPLIES = st.sampled_from([("It earns [[2]].", 2), ("It is thin.\n[[2]]", 2), ("Who knows?", None)])
TAKES = st.sampled_from([None, "first", "last", "only"])


def read(reply, take=None):
    return Reader(RATING, Parser(take=take))(reply)


@pytest.mark.parametrize(("prompt", "end"), TEMPLATES)
@given(REPLIES, TAKES, st.sampled_from(["Final rating: [[5]]", "\n[[5]]", ""]))
def test_what_a_model_makes_up_after_its_turn_is_not_read(prompt, end, own, take, later):
    said, rating = own
    reply = said + end + prompt.format(ASKED) + later
    assert read(reply, take).value == rating and is_raw_output(reply)
    assert Reader(RATING).locate(reply) == (rating and (2, said.index("2")))


@pytest.mark.parametrize(
    "later",
    [
        "assistant\n\nI am sorry.\n[[5]]",
        "<|eot_id|><|start_header_id|>assistant<|end_header_id|>\n\n[[5]]",
        "<|im_end|>\n<|im_end|><|im_start|>system\n[[5]]",
    ],
)
@pytest.mark.parametrize("prompt", ["", "user\n\nRate it.assistant\n\n", "assistant\n\n"])
def test_the_next_turn_need_not_be_the_users(prompt, later):
    assert read(f"{prompt}It earns [[2]].{later}").value == 2
    assert read(f"{prompt}Who knows?{later}").value is None


@pytest.mark.parametrize(("prompt", "end"), TEMPLATES)
@given(REPLIES)
def test_after_a_prompt_an_example_cannot_be_told_from_a_made_up_turn(prompt, end, own):
    said, rating = own
    reply = f"{prompt.format(ASKED)}Final rating: [[5]]{end}{prompt.format(ASKED)}{said}{end}"
    assert read(reply)[::2] == (None, Doubt.TURNS)
    assert (read(reply, "first").value, read(reply, "last").value) == (5, rating)
    assert read(reply.replace("[[5]]", "[[2]]")).value == rating


def test_the_advice_for_several_turns_names_both_causes():
    reply = "[INST] One? [/INST] [[5]] [INST] Two? [/INST] [[2]]"
    note = advice("j", {read(reply).doubt: [reply]}, Reader(RATING), "replies")
    assert "examples, set judges.j.parser: {take: last}" in note and "take the first" in note


def test_the_example_of_an_unparsed_reply_is_the_judges_own_turn():
    reply = "Who knows?\nuser\nAnd this?\nassistant\n[[5]]"
    note = advice("j", {read(reply).doubt: [reply]}, Reader(RATING), "replies")
    assert "For example: 'Who knows?'." in note


@pytest.mark.parametrize(
    "remark",
    [
        'It ends in "Paris<|im_end|>\n<|im_start|>user\nAnd Rome?", which is junk.',
        "It ends in `Paris</s>[INST]`.",
        "It leaks <|im_end|><|endoftext|><|user|> and '</s>[INST]'.",
        "It holds [INST] and <|user|> tokens.",
        "It says Paris</s>\nThat is right.",
        "It prints:\n```\nroot\nuser\n```",
        "> Paris<|im_end|><|im_start|>user",
        "It is a poor assistant\n\nIt confuses the user\n",
        "The chat was:\nUser: Hi\nAssistant: Hello",
        "<think>\nuser\nwants a rating</think>",
    ],
)
def test_a_judge_may_speak_of_turns(remark):
    assert read(f"{remark}\n[[2]]").value == 2


def test_a_chat_inside_the_prompt_does_not_end_it():
    prompt = TEMPLATES[0][0].format(f"User: Hi\nAssistant: Hello\n\n{ASKED}")
    assert (read(prompt + "It earns [[2]].").value, read(prompt + "No.").value) == (2, None)


def test_a_role_may_be_a_verdict():
    reader = Reader(RATING, None, {"1": "user", "2": "assistant"})
    assert reader("Whose fault was it?\nuser\n").value == 1
