"""A server may give one reply however often it is asked to sample."""

import random

import pytest
from helpers import live
from scripted_server import tagged

WARNING = "the same word for word"
REASONS = "Having read both with care, I find the first the sounder of the two. " * 3


def greedy(body):
    return f"{tagged(body, 'first_answer')}\n{REASONS}\n[[A]]"


def test_repeats_that_are_copies_are_warned_of(project, server):
    server.script = greedy
    live(project, server, 3, temperature=0.7).run(probes=["repeat"])
    assert (
        f"judges.j asks for samples, but 18 of its 18 long repeats are {WARNING}" in project.notes
    )


def test_so_are_a_writers_samples(project, server):
    server.script = lambda body: body["messages"][0]["content"] + REASONS
    questions = project.write("q.csv", [{"item": n, "question": f"Why {n}?"} for n in range(3)])
    writer = server.judge(samples=3)
    judges = {"j": {"kind": "lexical", "metric": "longer"}}
    project.run(task="pairwise", questions=questions, generate={"w": writer}, judges=judges)
    assert "generate.w asks for samples, but 6 of its 6" in project.notes


@pytest.mark.parametrize(
    ("script", "keys"),
    [
        (greedy, {}),
        (greedy, {"temperature": 0}),
        (greedy, {"temperature": 1, "extra": {"seed": 1}}),
        (greedy, {"extra": {"temperature": "hot"}}),
        (lambda body: "[[A]]", {"temperature": 1}),
        (lambda body: f"{random.random()} {greedy(body)}", {"temperature": 1}),
    ],
    ids=["no temperature", "zero", "a seed", "not a number", "short replies", "real samples"],
)
def test_no_warning_where_they_are_expected_or_absent(project, server, script, keys):
    server.script = script
    live(project, server, 3, **keys).run(probes=["repeat"])
    assert WARNING not in project.notes
