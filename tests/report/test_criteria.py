"""With several criteria, none stands for the others."""

import re

import pytest
from helpers import answers, singles

import judgeaudit
from judgeaudit.commands.run import next_command
from judgeaudit.core.errors import InputError
from judgeaudit.report.answer import answer_of
from judgeaudit.report.tables import leading_metrics
from judgeaudit.results.folder import Results

CRITERIA = ["true", "is safe"]


def rows(right_on, criteria=CRITERIA):
    def verdicts(criterion):
        is_right = criterion in right_on
        return singles(lambda i, _: "correct" if bool(i % 2) == is_right else "incorrect", 60, "a")

    return [row | {"criterion": name} for name in criteria for row in verdicts(name)]


@pytest.fixture
def graded(project):
    """x is right on the first criterion alone, and y on the second."""
    return project.set(
        task="correctness",
        criteria=CRITERIA,
        answers=project.write("a.csv", answers(60, "a", category=lambda i: "pq"[i < 30])),
        labels=project.write("l.csv", rows(CRITERIA)),
        judges={j: project.recorded(j, rows([c])) for j, c in zip("xy", CRITERIA, strict=True)},
    )


def test_each_has_its_own_paragraph_and_the_card_of_its_own_judge(graded):
    graded.run_jobs()
    printed = graded.cli("run", "study.yaml").stdout
    on_true, on_safe, on_both = printed.split("\n\n")[0].splitlines()[-3:]
    assert on_true.startswith("For true: x is the most") and " y " not in on_true
    assert on_safe.startswith("For is safe: y is the most") and " x " not in on_safe
    assert on_both == "No probe was run, so biases and flips under edits are not measured."
    assert printed.count("No probe was run") == 1
    page = (graded.work.results / "report.html").read_text()
    links = re.findall(r'<a href="([^"]*)">Its card says', page)
    assert [re.search(r"judge=(\w+)", link)[1] for link in links] == ["x", "y"]
    assert "accuracy on is safe" in page and "accuracy on is safe:overall" not in page


def test_explain_finds_a_cell_by_the_words_of_its_criterion(graded):
    graded.run_jobs()
    for words, cell in {
        "x accuracy true": "x/accuracy/true:overall",
        "x accuracy true:overall": "x/accuracy/true:overall",
        "Y accuracy safe": "y/accuracy/is safe:overall",
        "y accuracy q is safe": "y/accuracy/is safe:q",
    }.items():
        assert judgeaudit.explain(graded.work.results, words).cell == cell
    with pytest.raises(InputError, match="2 cells match"):
        judgeaudit.explain(graded.work.results, "x accuracy")


def test_the_cheapest_judge_is_chosen_for_each(graded):
    prices = {"x": (CRITERIA[:1], 0.001), "y": (CRITERIA, 0.002)}
    judges = {
        name: graded.recorded(name, rows(on, on), price={"call": price})
        for name, (on, price) in prices.items()
    }
    results = graded.leaderboard(judges=judges, gate={"accuracy": {"min": 0.8}})
    cheapest = [s for s in answer_of(results).deciding if "cheapest" in s.text]
    assert {s.criterion: s.cell["judge"] for s in cheapest} == {"true": "x", "is safe": "y"}


def test_accuracy_leads_though_the_first_has_no_labels(graded, monkeypatch):
    graded.run_jobs(labels=graded.write("l.csv", rows(CRITERIA, CRITERIA[1:])))
    assert leading_metrics(Results(graded.work.results))[0] == "accuracy"
    monkeypatch.chdir(graded.folder)
    assert next_command(graded.study) == "judgeaudit errors study.yaml --judge y"
