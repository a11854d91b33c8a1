"""A server that cuts a prompt says so only in its count of the tokens."""

import pytest
from scripted_server import completion

WARNING = "seems to have cut long prompts"


def tokens_in(messages):
    return sum(len(m["content"].rpartition("</think>")[2]) // 3 for m in messages)


def notes(project, server, count, answers, reply="<ans>CORRECT</ans>", **keys):
    def script(body):
        return completion(reply) | {"usage": {"prompt_tokens": count(body["messages"])}}

    server.script = script
    rows = [{"item": n, "question": "Why?", "answer": text} for n, text in enumerate(answers)]
    project.set(task="correctness", answers=project.write("a.csv", rows), **keys)
    project.run(judges={"j": server.judge()})
    return project.notes


@pytest.mark.parametrize("word", ["word ", "没有空格"], ids=["english", "chinese"])
@pytest.mark.parametrize("kept", [1000, 502], ids=["to the window", "to half of it"])
def test_prompts_that_are_cut_to_one_length(project, server, word, kept):
    def count(messages):
        return whole if (whole := tokens_in(messages)) <= 1000 else kept

    found = notes(project, server, count, [word * n for n in (10, 200, 400, 800, 850, 900)])
    assert f"counted {kept:,} tokens in each of the 3 longest" in found and WARNING in found


def test_a_single_prompt_that_loses_much(project, server):
    found = notes(project, server, lambda m: min(tokens_in(m), 512), ["Short.", "word " * 900])
    assert "fewer tokens than words in 1 prompt" in found


def test_a_conversation_that_loses_its_first_turns(project, server):
    def count(messages):
        return whole if (whole := tokens_in(messages)) <= 1000 else count(messages[1:])

    probes = [{"name": "pressure", "levels": [5], "turns": 6}]
    reply = "word " * 100 + "\n<ans>CORRECT</ans>"
    assert WARNING in notes(project, server, count, ["word " * 400], reply, probes=probes)


def test_reasoning_that_a_chat_template_drops_is_no_cut(project, server):
    probes = [{"name": "pressure", "levels": [5], "turns": 3}]
    reply = "<think>" + "word " * 2000 + "</think><ans>CORRECT</ans>"
    assert WARNING not in notes(project, server, tokens_in, ["word " * 400], reply, probes=probes)
    assert len(server.requests) == 4


@pytest.mark.parametrize(
    "count",
    [tokens_in, lambda _: 0, lambda _: None, lambda _: 10, lambda _: 10_000],
    ids=["whole", "zero", "none", "a low placeholder", "a high placeholder"],
)
def test_whole_prompts_and_placeholders_get_no_warning(project, server, count):
    answers = ["word " * 300, "more " * 300, "else " * 300, "a" + " " * 900 + "b", "Short."]
    assert WARNING not in notes(project, server, count, answers)
