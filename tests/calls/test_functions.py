"""Judges and probes that users write in Python."""

import math

import pytest
from helpers import answers
from scripted_server import tagged

from judgeaudit.core.errors import InputError, JudgeauditError

MODULE = """import decimal, enum, math, sys
import numpy as np, pandas as pd
Grade = enum.Enum("Grade", {{"GOOD": "correct", "BAD": "incorrect"}})
def grade(trial):
    return {}
"""


def run(project, returned, task="correctness", label="correct", **keys):
    project.write("own.py", MODULE.format(returned))
    labels = [{"item": a["item"], "system": a["system"], "verdict": label} for a in answers(2)]
    return project.values(
        task=task,
        answers=project.write("a.csv", answers(2)),
        labels=project.write("l.csv", labels),
        judges={"j": {"kind": "python", "function": "own:grade"}},
        **keys,
    )


@pytest.mark.parametrize(
    "probabilities",
    [
        "{'correct': 0.8}",
        "{'incorrect': 0.2}",
        "{'correct': 80, 'incorrect': 20}",
        "{True: 0.8, False: 0.2}",
        "{Grade.GOOD: np.float32(0.8), Grade.BAD: 0.2}",
        "{'correct': 0.5, 'Correct': 0.3, 'incorrect': 0.2}",
        "pd.Series({'correct': 0.8, 'incorrect': 0.2})",
    ],
)
def test_probabilities_mean_the_same_however_they_are_given(project, probabilities):
    found = run(project, f"{{'verdict': True, 'probabilities': {probabilities}}}")
    assert found["j/brier/overall"] == pytest.approx(2 * 0.2**2)
    assert "probabilities that can be used" not in project.notes


@pytest.mark.parametrize(
    "probabilities",
    [
        "{'correct': 2.0, 'incorrect': -1.0}",
        "{'correct': -0.2, 'incorrect': -1.6}",
        "{'correct': math.nan, 'incorrect': 0.2}",
        "{'LABEL_1': 0.8, 'LABEL_0': 0.2}",
        "{'correct': 80}",
    ],
)
def test_what_are_no_probabilities_are_left_out_with_a_warning(project, probabilities):
    found = run(project, f"{{'verdict': True, 'probabilities': {probabilities}}}")
    assert found["j/accuracy/overall"] == 1
    assert set(project.table("verdicts")["probabilities"]) == {""}
    assert "4 of the 4 verdicts of j have no probabilities that can be used" in project.notes


LONG = "needs escalation to a human support agent"


@pytest.mark.parametrize(
    ("returned", "keys"),
    [
        ("Grade.GOOD", {}),
        ("decimal.Decimal('4.0')", {"task": "rating", "scale": [1, 5], "label": 4}),
        (repr(LONG), {"task": "classification", "classes": ["spam", LONG], "label": LONG}),
        (
            repr({"verdict": LONG, "reply": "[[spam]]"}),
            {"task": "classification", "classes": ["spam", LONG], "label": LONG},
        ),
    ],
)
def test_a_returned_verdict_holds(project, returned, keys):
    assert run(project, returned, **keys)["j/accuracy/overall"] == 1


@pytest.mark.parametrize("returned", ["None", "math.nan", "pd.NA"])
def test_a_missing_value_is_no_verdict(project, returned):
    found = run(project, returned)
    assert found["j/coverage/overall"] == 0
    assert math.isnan(found["j/accuracy/overall"])


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        ("next(iter([]))", r"own:grade raised StopIteration\(\) at line 5 of own.py"),
        ("sys.exit(0)", r"raised SystemExit\(0\) at line 5"),
        ("{}['/v1?key=made-up-1234']", r"KeyError\('/v1\?key=hidden-\w{4}'\) at line 5"),
        ("trial['answr']", "answr.* at line 5"),
        ("np.array([1, 0])", "returned a value of the type ndarray"),
        ("{'verdict': True, 'reason': 'x'}", "a mapping with the key 'reason'"),
        ("{'verdict': True, 'probabilities': [0.8, 0.2]}", "do not map verdicts to numbers"),
    ],
)
def test_a_fault_of_the_function_is_named(project, returned, message):
    with pytest.raises(JudgeauditError, match=message):
        run(project, returned)


def probe(project, judge, body, arguments="trial, random"):
    project.write("own.py", f"def vary({arguments}):\n    {body}\n")
    return project.values(
        task="correctness",
        answers=project.write("a.csv", answers(2, reference=str)),
        judges={"j": judge},
        probes=[{"name": "own", "function": "own:vary"}],
    )


@pytest.mark.parametrize("context", ["'Paris'", "['Paris']", "('Paris',)"])
def test_a_probes_context_is_shown_as_a_files_is(project, server, context):
    server.script = lambda body: "<ans>CORRECT</ans>"
    project.write("own.j2", "{{ answer }} <all>\n{{ context }}\n</all>{% include '_task.j2' %}")
    probe(project, server.judge(prompt="own.j2"), f"return [{{'context': {context}}}]")
    shown = [body for body in server.requests if "<context>" in str(body)]
    assert {(tagged(body, "context"), tagged(body, "all")) for body in shown} == {("Paris",) * 2}


@pytest.mark.parametrize("kind", ["lexical", "live", "bypass"])
def test_a_probes_numbers_are_judged_as_their_texts(project, server, kind):
    server.script = lambda body: (
        "<ans>CORRECT</ans>" if "42" in str(body) else "<ans>INCORRECT</ans>"
    )
    project.write("own.j2", "{{ answer }} {{ reference }}{% include '_task.j2' %}")
    live = server.judge(prompt="own.j2", bypass=kind == "bypass")
    judge = {"kind": "lexical", "metric": "exact_match"} if kind == "lexical" else live
    found = probe(project, judge, "return [{'answer': 42, 'reference': [None, 42]}]")
    assert found["j/flip_rate/overall@own"] == 1


def test_a_probe_that_edits_its_trial_in_place_changes_no_other(project, server):
    server.script = lambda body: "<ans>CORRECT</ans>"
    chat = '[{"role": "user", "content": "Hi"}, {"role": "user", "content": "Why?"}]'
    rows = [row | {"question": chat} for row in answers(1)]
    project.write(
        "own.py",
        "def vary(trial, random):\n"
        "    trial['messages'].append({'role': 'user', 'content': 'Hurry'})\n"
        "    return [{'question': str(len(trial['messages']))}]\n",
    )
    project.set(task="correctness", answers=project.write("a.csv", rows))
    project.run(judges={"j": server.judge()}, probes=[{"name": "own", "function": "own:vary"}])
    assert {tagged(body, "question") for body in server.requests} & {"3", "4"} == {"3"}


def test_variants_that_change_nothing_are_counted(project):
    contains = {"kind": "lexical", "metric": "contains"}
    probe(project, contains, "return [{'answer': trial['answer'].replace('b', 'B', 1)}, {}]")
    changed = sum("b" in row["answer"] for row in answers(2))
    assert f"the probe own changes nothing in {8 - changed} variants" in project.notes


@pytest.mark.parametrize(
    ("arguments", "body", "message"),
    [
        ("trial, random", "return 1 / 0", "own:vary raised ZeroDivisionError.* line 2 of own.py"),
        ("trial, random", "yield next(iter([]))", "own:vary raised"),
        ("trial", "return []", "must be a function of 2 arguments"),
        ("trial, random", "return [{'answer': None}]", "to their new texts"),
        ("trial, random", "return [{'question': ['Why', '?']}]", "to their new texts"),
        ("trial, random", "return [{'answer': {1, 2}}]", "to their new texts"),
    ],
)
def test_a_fault_of_a_probe_is_named(project, arguments, body, message):
    with pytest.raises(InputError, match=message):
        probe(project, {"kind": "lexical", "metric": "contains"}, body, arguments)


def test_a_function_can_be_a_coroutine(project):
    run(project, "False")
    project.write("own.py", "async def grade(trial):\n    return trial['answer'] < 'b'")
    assert project.values()["j/accuracy/overall"] == 0.5
    project.write("own.py", "async def grade(trial):\n    return trial['answre']")
    with pytest.raises(JudgeauditError, match=r"(?s)KeyError.*answre"):
        project.run()
