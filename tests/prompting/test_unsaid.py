"""A model's raw output reads as its words alone do."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judgeaudit.core.tasks import TASKS
from judgeaudit.prompting.reading import Reader
from judgeaudit.prompting.reasoning import holds_reasoning, without_reasoning
from judgeaudit.study.judges import Parser

RATING = TASKS["rating"].on((1, 5))
THOUGHTS = [
    "<longcat_think>{}</longcat_think>",
    "{}</ifm|think_fast>",
    "<think:6f1a>{}</think:6f1a>",
    "<|think:start|>{}<|think:end|>",
    "<|open|>think<|sep|>{}<|close|>think<|sep|><|open|>response<|sep|>",
    "<|content_thinking|>{}<|end_message|><|message_model|><|content_text|>",
    "<|inner_prefix|>{}<|inner_suffix|>",
    "<unused94>thought\n{}<unused95>",
    "[unused16]{}[unused17]",
    "{}\n[BEGIN FINAL RESPONSE]\n",
    "Here is my thought process: {} Here is my response: ",
    "Thinking...\n{}\n...done thinking.\n\n",
    '<details type="reasoning" done="true">\n<summary>Thought</summary>\n{}\n</details>\n',
    " to=self<|message|>{}<|eom|><|start|>assistant to=user<|message|>",
    " to=self{}assistant to=user",
]
OTHER_THOUGHTS = [
    "",
    "<think>{}</think>",
    "<thought_process>{}</thought_process>",
    "<|think|>{}<|end|><|begin|>assistant<|content|>",
]
PROMPTS = [
    "",
    "<|im_end|><|im_start|>user\n{}<|im_end|>\n<|im_start|>assistant\n",
    "system\nBe a helpful assistant\nuser\n{}\nassistant\n",
    "user\n\n{}assistant\n\n",
    "<bos><start_of_turn>user\n{}<end_of_turn>\n<start_of_turn>model\n",
    "<|start_header_id|>user<|end_header_id|>{}<|start_header_id|>assistant<|end_header_id|>\n\n",
    "<s>[INST] {} [/INST] ",
    "<|user|>\n{}</s>\n<|assistant|>\n",
    "<｜begin▁of▁sentence｜>Judge.<｜User｜>{}<｜Assistant｜>",
    "User: {}\nAssistant: ",
]
ENDS = [
    "",
    "</s>",
    " </s>\n",
    "<|im_end|>" * 3,
    "<|eot_id|>",
    "<｜end▁of▁sentence｜>",
    "<eos><pad>",
]
WAYS = {
    "[[{}]]": Reader(RATING),
    "Score: {}": Reader(RATING, Parser(regex=r"Score: (\S+)")),
    '{{"score": {}}}': Reader(RATING, Parser(json_field="score")),
    "{}": Reader(RATING, None, {str(n): str(n) for n in range(1, 6)}),
}


@pytest.mark.parametrize("thought", THOUGHTS + OTHER_THOUGHTS)
@given(*map(st.sampled_from, (PROMPTS, ENDS, list(WAYS))))
def test_only_what_the_judge_said_is_read(thought, prompt, end, way):
    example, guess, verdict = map(way.format, (5, 3, 2))
    lead = prompt.format(f"Reply like this.\n{example}\nRate it.") + thought.format(f"\n{guess}\n")
    assert WAYS[way](f"{lead}I cannot say.{end}").value is None
    assert WAYS[way](reply := lead + verdict + end).value == 2
    assert WAYS[way].locate(reply) == (2, len(lead) + verdict.index("2"))


@pytest.mark.parametrize(
    ("reply", "rating"),
    [
        ("<pad> [[2]]</s>", 2),
        # Reasoning that was cut off.
        ("<unused94>thought\n[[3]]", None),
        ("User: Rate it.\nAssistant: <think>\n[[3]]", None),
        (" to=selfLet me see.\n[[3]]", None),
        # Ordinary words and tags.
        ("Here is my thought process: it is thin.\n[[2]]", 2),
        ("[[2]]\nHere is my response: it is thin.", 2),
        ("[[2]]\n<details><summary>Why</summary>It is thin.</details>", 2),
        ("<no_think>\n[[2]]", 2),
        ("[[2]]\nIt leaks a <|content|> token.", 2),
    ],
)
def test_what_only_looks_like_that(reply, rating):
    assert Reader(RATING)(reply).value == rating


@pytest.mark.parametrize(
    ("parser", "reply"),
    [
        ({"regex": r"</think>\s*(\d)"}, "<think>3</think>\n2"),
        ({"regex": r"(?s)<think>.*</think>\s*(\d)"}, "<think>3</think>\n2"),
        ({"regex": r"\[BEGIN FINAL RESPONSE\]\s*(\d)"}, "3\n[BEGIN FINAL RESPONSE]\n2"),
        ({"regex": r"\.\.\.done thinking\.\s*(\d)"}, "Thinking...\n3\n...done thinking.\n2"),
        ({"regex": r"(\d)<\|im_end\|>"}, "Not 3 but 2<|im_end|>"),
        ({"regex": r"(\S+)", "values": {"poor</s>": "2"}}, "poor</s>"),
        ({"regex": r"\[/INST\] (\d)"}, "[INST] Is it a 5? [/INST] 2"),
    ],
)
def test_a_parser_sees_the_tokens_that_it_names(parser, reply):
    assert Reader(RATING, Parser(**parser))(reply).value == 2


@pytest.mark.parametrize("thought", THOUGHTS)
def test_a_written_text_keeps_rarer_reasoning_and_so_its_call_keys(thought):
    text = thought.format("Hm.") + "Paris</s>"
    assert without_reasoning(text) == text and holds_reasoning(text)


def test_an_answer_about_reasoning_holds_none():
    assert not holds_reasoning("<analysis>Close the <think> tag.</analysis>Paris")
