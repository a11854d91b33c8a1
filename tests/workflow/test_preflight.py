"""What would be refused after the calls is refused before them."""

import math

import pytest
from helpers import alphabetical, answers, live, pairs

from judgeaudit.commands.plan import plan
from judgeaudit.core.errors import InputError
from judgeaudit.report.gate import checks_of, outcome_of
from judgeaudit.report.tables import tables_of


def gate(metric, **keys):
    return {"gate": [{"metric": metric, "min": 0.5, **keys}]}


MISTAKES = {
    "Did you mean 'accuracy'": gate("acuracy"),
    "judge 'k'": gate("ipi", judge="k"),
    "slice 'maths'": gate("ipi", slice="maths"),
    "lacks, such as labels or a probe": gate("flip_rate"),
    "names both a rater and a judge": {"labels": "by-j.csv"},
    "Rename that rater or set labeller": {"labels": "by-j.csv", "labeller": "crowd"},
    "no answer is from 'c'": {"systems": ["c"]},
    "'topic' cannot place item": {"slice_by": "topic"},
    "no slice is 'x'": {"averages": {"mean": ["x"]}},
    "no metric 'tvo'": {"skip_metrics": ["tvo"]},
    "Cannot import": {"metrics": ["mine:gone"]},
    "no pairwise verdict": {"parser": {"regex": "(A)", "values": {"A": "best"}}},
    r"'a\*' and 'a' look alike": {
        "parser": {"regex": r"Best: (\S+)", "values": {"A*": "first", "a": "tie"}}
    },
    "not a number": {"published": "published.csv"},
}


@pytest.mark.parametrize("written", [False, True], ids=["given", "generated"])
@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_costs_no_call(project, server, message, written):
    votes = pairs(alphabetical, ordered=False)
    project.write("by-j.csv", [row | {"rater": name} for row in votes for name in ("j", "crowd")])
    project.write("published.csv", "judge,metric,published\nj,ipi,low\n")
    project.write("mine.py", "")
    live(project, server).set(**MISTAKES[message])
    if written:
        writers = {name: server.judge(model=name) for name in "ab"}
        project.set(
            answers=None, questions=project.write("q.csv", answers(12, "a")), generate=writers
        )
    with pytest.raises(InputError, match=message):
        plan(project.study, project.work) if written else project.run_jobs()
    if written and message in ("judge 'k'", "no answer is from 'c'"):
        with pytest.raises(InputError, match=message):
            project.run_jobs()
    assert server.requests == []


def test_300_categories_are_slices_and_2001_are_refused_first(project, server):
    live(project, server).write("answers.csv", answers(2001, category=str))
    with pytest.raises(InputError, match="over the limit of 2,000 slices"):
        project.run_jobs()
    assert server.requests == []
    project.write("answers.csv", answers(300, category=str))
    results = project.leaderboard(judges={"j": {"kind": "lexical", "metric": "longer"}})
    assert len(tables_of(results, "slices")[0].rows) == 301


def test_too_many_answers_cost_only_tov(project):
    project.set(task="pairwise", answers=project.write("a.csv", answers(2, "abcdefghijklm")))
    found = project.values(judges={"j": {"kind": "lexical", "metric": "longer"}})
    assert found["j/ipi/overall"] == 0 and math.isnan(found.get("j/tov/overall", math.nan))
    assert "the limit is 12 answers, and item 'q000' has 13" in project.notes


def test_skipping_coverage_leaves_the_gates_check_on(project):
    rows = pairs(lambda i, a, b: "tie" if i % 2 else "", 40)
    project.set(task="pairwise", answers=project.write("a.csv", answers(40)))
    project.set(judges={"j": project.recorded("j", rows)}, skip_metrics=["coverage"])
    assert outcome_of(checks_of(project.leaderboard(gate={"ipi": {"max": 0.5}}))) == "fail"
    assert "j/coverage/overall" not in project.run(gate=None)


def test_markers_that_differ_only_in_markdown_need_a_regex_that_names_it(project, server):
    server.script = lambda body: "[[*]]"
    markers = {"first": "[[*]]", "second": "[[**]]"}
    with pytest.raises(InputError, match=r"judges.j.markers: .* look alike"):
        live(project, server, 1, markers=markers).run_jobs()
    parser = {"regex": r"\[\[(\*+)\]\]", "values": {"*": "first", "**": "second"}}
    live(project, server, 1, markers=markers, parser=parser).run()
    assert set(project.table("verdicts")["value"]) == {1}
