"""What a run says of a live judge's failures, and of what a user's function returns."""

import pytest
from helpers import answers, singles
from scripted_server import completion, failure

from judgeaudit.core.errors import JudgeauditError

TURNED = {"values": {"true": "incorrect", "false": "correct"}}
RATING = {"task": "rating", "scale": [1, 5]}


def run(project, judge, label="correct", **keys):
    labels = project.write("l.csv", singles(lambda item, system: label, 4))
    files = {"answers": project.write("a.csv", answers(4, reference=str)), "labels": labels}
    return project.values(**{"task": "correctness", **files, **keys}, judges={"j": judge})


def function(project, returned, **keys):
    project.write("own.py", f"def grade(trial):\n    return {returned}\n")
    return {"kind": "python", "function": "own:grade", **keys}


def failing_on_b(response):
    return lambda body: response if "b says" in str(body) else "<ans>CORRECT</ans>"


def test_replies_that_ran_out_of_tokens_are_counted(project, server):
    server.script = failing_on_b(completion("Let me think about", "length"))
    assert run(project, server.judge())["j/coverage/overall"] == 0.5
    assert "j: 4 of 8 trials ran out of tokens" in project.notes
    assert "'Let me think about'. Raise max_tokens" in project.notes
    server.script = lambda body: "<ans>CORRECT</ans>"
    assert run(project, server.judge(max_tokens=9000))["j/coverage/overall"] == 1
    assert "no verdict" not in project.notes


@pytest.mark.parametrize(
    ("response", "said"),
    [
        (completion("", "content_filter"), "met a refusal, with no verdict. To try"),
        (
            failure(400, "The prompt has 9001 tokens.", "context_length_exceeded"),
            "ended in an error, with no verdict. For example:",
        ),
    ],
)
def test_other_failures_are_tried_again_as_their_note_says(project, server, response, said):
    server.script = failing_on_b(response)
    run(project, server.judge())
    assert f"j: 4 of 8 trials {said}" in project.notes
    project.cli(*project.notes.split("`")[1].replace("STUDY", "study.yaml").split()[1:])
    server.script = lambda body: "<ans>CORRECT</ans>"
    assert run(project, server.judge())["j/coverage/overall"] == 1


@pytest.mark.parametrize("named", ["scripted-2026-01-01", "cheaper"])
def test_a_gateways_fallback_is_another_model_whatever_it_names(project, server, named):
    body = completion("<ans>CORRECT</ans>", model=named)
    server.script = failing_on_b((200, body, {"x-litellm-attempted-fallbacks": "1"}))
    run(project, server.judge())
    assert f"4 of the 8 replies of judges.j come from {named} (after a fallback)" in project.notes
    with pytest.raises(JudgeauditError, match="--status other_model"):
        run(project, server.judge(require_model=True))
    server.script = lambda _: (200, completion("[[A]]"), {"x-litellm-attempted-fallbacks": "0"})
    run(project, server.judge(version="2"))
    assert "come from" not in project.notes


@pytest.mark.parametrize(
    ("returned", "values", "keys", "said"),
    [
        ("False", TURNED["values"], {}, "'false' into correct"),
        ("True", {"TRUE": None}, {}, "'TRUE' into no verdict"),
        ("1", {"1.0": "5"}, RATING | {"label": 5}, "'1.0' into 5"),
        (
            "'true'",
            {"true": "false"},
            {"task": "classification", "classes": ["true", "false"], "label": "false"},
            "'true' into false",
        ),
    ],
)
def test_values_that_would_change_a_returned_verdict(project, returned, values, keys, said):
    run(project, function(project, returned, parser={"values": values}), **keys)
    assert f"Warning: parser.values turns {said} only in a reply" in project.notes
    assert "in 8 trials" in project.notes and "remove that entry" in project.notes


def test_a_function_can_be_kept_from_the_studys_parser(project):
    returned = "{'verdict': True, 'probabilities': {True: 0.8, False: 0.2}}"
    run(project, function(project, returned), parser=TURNED)
    assert "set judges.j.parser: {}." in project.notes and "favour another" in project.notes
    found = run(project, function(project, returned, parser={}))
    assert found["j/brier/overall"] == pytest.approx(2 * 0.2**2)
    assert "only in a reply" not in project.notes and "favour another" not in project.notes


@pytest.mark.parametrize(
    ("returned", "keys"),
    [
        ("'false'", {"parser": TURNED | {"regex": ".+"}}),
        ("True", {"parser": {"values": {"true": "correct", "PASS": "correct"}}}),
        ("True", {"parser": {"values": {"false": "correct"}}}),
    ],
)
def test_values_that_change_no_returned_verdict(project, returned, keys):
    assert run(project, function(project, returned, **keys))["j/accuracy/overall"] == 1
    assert "only in a reply" not in project.notes


def test_a_bypassed_trial_is_no_returned_verdict(project):
    rows = answers(4, reference=lambda item: f"a says {item}")
    judge = function(project, "'false'", bypass=True, parser=TURNED | {"regex": ".+"})
    assert run(project, judge, answers=project.write("b.csv", rows))["j/accuracy/overall"] == 1
    assert "only in a reply" not in project.notes


@pytest.mark.parametrize(
    ("returned", "coverage", "is_warned_of"),
    [
        ("{'verdict': 'unsure', 'reply': '<ans>CORRECT</ans>'}", 1, True),
        ("{'verdict': 'unsure', 'reply': 'Who can say?'}", 0, True),
        ("{'verdict': True, 'reply': '<ans>INCORRECT</ans>'}", 1, False),
        ("{'reply': '<ans>CORRECT</ans>'}", 1, False),
        ("'<ans>CORRECT</ans>'", 1, False),
        ("None", 0, False),
    ],
)
def test_an_unknown_verdict_that_gives_way_to_its_reply(project, returned, coverage, is_warned_of):
    assert run(project, function(project, returned))["j/coverage/overall"] == coverage
    assert ("in 8 trials, j returned a verdict such as" in project.notes) == is_warned_of


def test_a_bool_is_explained_where_the_task_has_none(project):
    classes = {"task": "classification", "classes": ["toxic", "safe"], "label": "toxic"}
    run(project, function(project, "True"), **classes)
    assert "own verdict is not one of toxic, safe. True is kept as 'correct'" in project.notes
    run(project, function(project, "{'verdict': 'rude', 'reply': 'It insults.'}"), **classes)
    assert "own verdict is not one of toxic, safe." in project.notes
    assert "True is kept" not in project.notes


@pytest.mark.parametrize(
    ("verdict", "chances", "keys", "is_warned_of"),
    [
        ("True", "{True: 0.2, False: 0.8}", {}, True),
        ("True", "{False: 1}", {}, True),
        ("True", "{True: 0.5, False: 0.5}", {}, False),
        ("trial['answer'][0] == 'a'", "{True: 0.8}", {}, False),
        ("3", "{2: 0.5, 4: 0.5}", RATING | {"label": 3}, False),
    ],
)
def test_probabilities_against_the_verdict(project, verdict, chances, keys, is_warned_of):
    run(project, function(project, f"{{'verdict': {verdict}, 'probabilities': {chances}}}"), **keys)
    assert ("favour another verdict" in project.notes) == is_warned_of
