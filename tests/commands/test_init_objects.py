"""init on references and answers that are objects. Two of the four answers are right."""

import json

import pytest
from helpers import start_and_run


def matched(project, reference, answer=str):
    rows = [
        {"id": n, "question": f"Q{n}?", "prediction": answer(f"w{n % 2 * n}x")}
        | reference(f"w{n}x")
        for n in range(1, 5)
    ]
    start_and_run(project, project.write("data.jsonl", rows))
    return project.table("metrics").query("metric == 'pass_rate'")["value"].item()


SPANS = {
    "SQuAD in datasets": lambda text: {"answers": {"text": ["v", text], "answer_start": [1, 3]}},
    "SQuAD": lambda text: {"answers": [{"text": t, "answer_start": 3} for t in ("v", text)]},
    "one span": lambda text: {"answer": {"span": text, "start": 3, "end": 5}},
    "one key": lambda text: {"reference": {"text": text}},
}


@pytest.mark.parametrize("shape", SPANS)
def test_the_texts_of_spans_are_the_references(project, shape):
    assert matched(project, SPANS[shape]) == 0.5 and "Only a part" not in project.notes


RETURNED = {
    "OpenAI": lambda text: {
        "object": "chat.completion",
        "created": 1_799_041_340 + int(text[1]),
        "choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}],
    },
    "transformers": lambda text: [{"generated_text": text}],
}


@pytest.mark.parametrize("api", RETURNED)
def test_the_text_that_an_api_returned_is_the_answer(project, api):
    assert matched(project, lambda text: {"target": text}, RETURNED[api]) == 0.5


def test_options_of_which_some_are_wrong_are_not_taken_for_references(project):
    def options(text):
        return {"references": [{"text": t, "is_right": t == text} for t in (text, "w0x")]}

    assert matched(project, options) == 0 and "Only a part" in project.notes


def test_an_object_stays_whole_where_the_answers_are_objects(project):
    whole = matched(
        project, lambda t: {"reference": {"city": t}}, lambda t: json.dumps({"city": t})
    )
    assert whole == 0.5


@pytest.mark.parametrize(
    ("saved", "flags", "answer"),
    [
        (lambda v: {"prediction": [v]}, [("judge", "prediction[0]")], None),
        (lambda v: {"output": {"text": "Hi", "g": v}}, [("judge", "output.g")], "Hi"),
        (lambda v: {"out": {"g": v}}, [("judge", "out.g"), ("column", "answer=out")], '"g"'),
    ],
    ids=["OpenCompass", "beside the text", "inside a named answer"],
)
def test_a_flag_holds_for_a_path_inside_what_looks_like_the_answer(project, saved, flags, answer):
    rows = [{"question": f"Q{n}?"} | saved("pass" if n else "fail") for n in range(4)]
    start_and_run(project, project.write("data.jsonl", rows), *flags)
    assert project.table("metrics").query("metric == 'pass_rate'")["value"].tolist() == [0.75]
    assert not answer or project.table("answers")["answer"].str.contains(answer).all()


def test_a_and_b_are_no_sides_of_a_pair_where_the_user_says_that_they_are_grades(project):
    rows = [{"question": f"Q{n}?", "prediction": "A" if n else "B"} for n in range(4)]
    flags = ("judge", "prediction"), ("value", "A=correct"), ("value", "B=incorrect")
    start_and_run(project, project.write("data.jsonl", rows), *flags)
    assert project.table("metrics").query("metric == 'pass_rate'")["value"].tolist() == [0.75]
