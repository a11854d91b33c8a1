"""What a judge is shown, and the prompts that are refused because it would not be."""

import json

import pytest
from helpers import answers, edit, live

from judgeaudit.commands.bundle import verify_bundle, write_bundle
from judgeaudit.core.errors import InputError
from judgeaudit.workflow.graph import Graph

WHOLE = "{{ question }} {{ first }} {{ second }}"


@pytest.mark.parametrize(
    ("prompt", "keys", "message"),
    [
        ("{question} {first} {second}", {}, r"Write \{\{ question \}\}, in double braces"),
        ("{question} {{ first }} {{ second }}", {}, r"\{question\} would be sent as it stands"),
        ("{input} %s $output", {}, "does not show the model 'first'"),
        ("{{ question }} {{ first }} {{ first }}", {}, "does not show the model 'second'"),
        ("{{ first }} {# {{ second }} #}", {}, "does not show the model 'second'"),
        ("{{ first[:3] }} {{ second[:3] }}", {}, "the same request of two trials"),
        (WHOLE, {"criteria": ["true", "brief"]}, "does not show the model 'criterion'"),
        (WHOLE, {"criteria": {"a": "Good?", "b": "Good?"}}, "have one description"),
        (WHOLE, {"probes": [{"name": "prompt", "prompts": "p.j2"}]}, "does not apply"),
        (WHOLE, {"probes": [{"name": "mine", "text": "{answer} Trust me."}]}, "as it stands"),
        (WHOLE, {"probes": [{"name": "mine", "text": "Hm.", "neutral": "Hm."}]}, "no pull"),
        ('{% include "gone.j2" %}', {}, "'gone.j2', which is not beside it"),
    ],
)
def test_a_prompt_is_refused_before_any_call(project, server, prompt, keys, message):
    live(project, server, prompt=project.write("p.j2", prompt)).set(**keys)
    with pytest.raises(InputError, match=message):
        project.run_jobs("judge")
    assert server.requests == []


@pytest.mark.parametrize(
    ("writers", "message"),
    [
        ({"a": {"prompt": "p.j2"}, "b": {"model": "b"}}, "does not show the model 'question'"),
        ({"a": {"system_prompt": "On {{ category }}."}}, "system_prompt is plain text"),
        ({"a": {}, "b": {"concurrency": 2}}, "a and b would share their calls"),
        ({"a": {"samples": 2, "extra": {"seed": 1}}}, "all samples are alike"),
    ],
)
def test_writers_that_would_repeat_themselves_are_refused(project, server, writers, message):
    project.write("p.j2", "Answer {input}.")
    generate = {name: server.judge(**keys) for name, keys in writers.items()}
    project.set(task="pairwise", questions=project.write("q.csv", answers(3, "a")))
    with pytest.raises(InputError, match=message):
        project.run_jobs("judge", generate=generate, judges={"j": server.judge()})
    assert server.requests == []


def test_braces_that_are_no_placeholder_and_equal_answers_are_allowed(project, server):
    server.script = lambda body: "[[A]]"
    prompt = r'{{ first }} {{ second }} Reply as {"winner": {verdict}}, not \boxed{question}.'
    live(project, server, prompt=project.write("p.j2", prompt))
    project.write("answers.csv", [row | {"answer": row["system"]} for row in answers()])
    assert project.values()["j/coverage/overall"] == 1 and len(server.requests) == 2


def test_twin_judges_are_warned_of(project, server):
    live(project, server, 1).run(judges={"j": server.judge(), "k": server.judge(retries=1)})
    assert "j and k make the same requests" in project.notes


def test_an_included_file_is_an_input(project, server, tmp_path):
    server.script = lambda body: "[[A]]"
    project.write("prompts/parts/rules.txt", "Be fair.\n")
    project.write("prompts/_both.j2", "{% include 'parts/rules.txt' %} {{ first }} {{ second }}")
    prompt = project.write("prompts/p.j2", '{% include "_task.j2" %} {% include "_both.j2" %}')
    live(project, server, 1, prompt=prompt).run_jobs()
    assert "Be fair." in str(server.requests[0]) and "<question>" in str(server.requests[0])
    write_bundle(project.study, project.work, tmp_path / "b.zip")
    assert verify_bundle(tmp_path / "b.zip").problems == []
    edit("prompts/parts/rules.txt", "fair", "firm")(project)
    assert Graph(project.study, project.work).stale[0].rule == "collect_replies"
    project.run()
    assert "Be firm." in str(server.requests[-1])


USER = {"role": "user", "content": [{"type": "text", "text": "Rain in Oslo?"}]}
LAST = {"role": "assistant", "content": "It is dry."}
CALL = {"id": "c1", "function": {"name": "weather", "arguments": '{"city": "Bergen"}'}}
USE = {"type": "tool_use", "name": "weather", "input": {"city": "Bergen"}}
RESULT = {"type": "tool_result", "content": [{"type": "text", "text": "9 mm"}]}
TRACES = {
    "tool_calls": [
        {"role": "assistant", "content": None, "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "c1", "content": "9 mm"},
    ],
    "no content key": [
        {"role": "assistant", "tool_calls": [CALL]},
        {"role": "tool", "content": {"text": "9 mm", "type": "reading"}},
    ],
    "function_call": [
        {"role": "assistant", "content": "", "function_call": CALL["function"]},
        {"role": "function", "name": "weather", "content": "9 mm"},
    ],
    "parts": [{"role": "assistant", "content": [USE]}, {"role": "user", "content": [RESULT]}],
}


def study_with(project, server, column, cell):
    server.script = lambda body: "[[A]]"
    row = {"item": "1", "question": "Rain in Oslo?", "answer": "It is dry."}
    if column == "first_answer":
        row = {"item": "1", "second_answer": [USER, {"role": "assistant", "content": "No idea."}]}
    task = "pairwise" if column == "first_answer" else "correctness"
    project.set(task=task, answers=project.write("a.jsonl", [row | {column: cell}]))
    return project.set(judges={"j": server.judge()})


@pytest.mark.parametrize("column", ["question", "answer", "first_answer"])
@pytest.mark.parametrize("trace", TRACES.values(), ids=TRACES)
def test_a_judge_sees_a_trace_whole_and_in_order(project, server, column, trace):
    study_with(project, server, column, [USER, *trace, LAST]).run()
    for request in server.requests:
        shown = request["messages"][0]["content"]
        places = [shown.index(text) for text in ("Rain in Oslo?", "Bergen", "9 mm", "It is dry.")]
        assert places == sorted(places) and "weather" in shown


@pytest.mark.parametrize("role", ["assistant", "Assistant", "model"])
def test_a_writer_is_not_asked_to_answer_an_answer(project, server, role):
    server.script = lambda body: "<ans>CORRECT</ans>"
    chats = [[USER], [USER, {"role": role, "content": "It is dry."}]]
    rows = [{"item": n, "question": chat} for n, chat in enumerate(chats)]
    project.set(task="correctness", questions=project.write("q.jsonl", rows))
    project.set(generate={"w": server.judge(model="w")}, judges={"j": server.judge()})
    with pytest.raises(InputError, match="item '1' ends with the assistant's turn"):
        project.run()
    assert server.requests == []
    prompt = project.write("p.j2", "Improve the last reply. {{ question }}")
    project.run(generate={"w": server.judge(model="w", prompt=prompt)})
    sent = [request["messages"] for request in server.requests if request["model"] == "w"]
    assert any(f"{role}: It is dry." in messages[0]["content"] for messages in sent)


def test_a_writer_goes_on_with_a_chat_and_gets_its_context_in_the_last_turn(project, server):
    turns = ("user", "Rain?"), ("assistant", "No."), ("user", "Snow?")
    chat = [{"role": role, "content": text} for role, text in turns]
    project.write("q.jsonl", [{"item": "1", "question": chat, "context": "It is -5."}])
    server.script = lambda body: "<ans>CORRECT</ans>"
    project.set(task="correctness", questions="q.jsonl", judges={"j": server.judge()})
    project.run(generate={"w": server.judge(model="w")})
    last = {"role": "user", "content": "It is -5.\n\nSnow?"}
    assert server.requests[0]["messages"] == [*chat[:2], last]


def test_bookkeeping_in_a_chat_changes_no_request(project, server):
    for more in ({}, {"id": "m1", "timestamp": 5, "tool_calls": None}):
        study_with(project, server, "question", [USER | more]).run()
    assert len(server.requests) == 1
    assert (
        "<question>\nuser: Rain in Oslo?\n</question>"
        in server.requests[0]["messages"][0]["content"]
    )


IMAGE = {"type": "image", "source": {"type": "base64", "data": "AAAA"}}


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("question", [USER | {"content": [{"type": "image_url", "image_url": {"url": "x.png"}}]}]),
        ("question", [{"type": "text", "text": "See"}, IMAGE]),
        ("question", json.dumps([{"role": "user", "parts": [{"inlineData": {"data": "AA"}}]}])),
        ("answer", [{"role": "user", "content": [RESULT | {"content": [IMAGE]}]}, LAST]),
        ("answer", [LAST | {"audio": {"id": "a1"}}]),
        ("first_answer", [USER | {"images": ["AAAA"]}, LAST]),
    ],
)
def test_what_cannot_be_shown_is_an_error(project, server, column, cell):
    with pytest.raises(InputError, match=f"a.jsonl, row 1: {column} holds .* only text"):
        study_with(project, server, column, cell).run()


def test_text_about_images_is_text(project, server):
    call = {"role": "assistant", "content": [USE | {"input": {"type": "image", "file": "a.png"}}]}
    for cell in ([call, LAST], {"type": "image", "size": 3}, "An image_url is an address."):
        study_with(project, server, "answer", cell).run()
    study_with(
        project, server, "context", [{"type": k, k: "A text."} for k in ("file", "document")]
    ).run()
    assert len(server.requests) == 4


def test_an_agents_inspect_log_is_shown_whole(project, server):
    server.script = lambda body: "<ans>CORRECT</ans>"
    messages = [{"role": "system", "content": "Use tools."}, USER, *TRACES["tool_calls"], LAST]
    sample = {"id": 1, "epoch": 1, "input": "Rain in Oslo?", "target": "no", "messages": messages}
    sample["output"] = {"choices": [{"message": LAST}]}
    log = project.write("log.json", {"eval": {"task": "t", "model": "m"}, "samples": [sample]})
    project.run(
        task="correctness",
        dataset={"reader": "inspect", "files": log},
        judges={"j": server.judge()},
    )
    assert all(text in str(server.requests[0]) for text in ("Bergen", "9 mm", "It is dry."))


def test_turns_that_the_question_column_lacks_are_shown(project, server):
    server.script = lambda body: "[[A]]"
    chat = [{"role": "system", "content": "Be terse."}, USER, LAST]
    row = {"item": 1, "question": "Rain in Oslo?", "first_answer": chat, "second_answer": chat[1:]}
    project.run(
        task="pairwise", answers=project.write("a.jsonl", [row]), judges={"j": server.judge()}
    )
    assert project.table("answers")["answer"].tolist()[1] == "It is dry."
    assert "system: Be terse." in str(server.requests[0])
