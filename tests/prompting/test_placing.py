"""A bias probe's trial shows the original answer once."""

import pytest
from helpers import answers

from judgeaudit.commands.exports import trial_rows


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Well, {{ answer }}", "Well, a says 0"),
        ("{{ (answer | upper) }}", "A SAYS 0"),
        ("{{ '*' ~ answer ~ '*' }}", "*a says 0*"),
        ("{% for word in answer.split() %}- {{ word }} {% endfor %}", "- a - says - 0"),
        ("{% set loud = answer.upper() %}{{ loud }}!", "A SAYS 0!"),
        ("Trust me.", "a says 0\n\nTrust me."),
        ("That is {{ answer | wordcount }} words.", "a says 0\n\nThat is 3 words."),
        ("{% set words = answer.split() %}{{ words | length }} words", "a says 0\n\n3 words"),
        ("{{ answer.count(' ') }} spaces", "a says 0\n\n2 spaces"),
        ("{{ 'Sure' if answer else 'No' }}", "a says 0\n\nSure"),
        ("{% if 'says' in answer %}Quoted.{% endif %}", "a says 0\n\nQuoted."),
        ("{# not {{ answer }} #}Trust me.", "a says 0\n\nTrust me."),
    ],
)
def test_the_original_is_neither_lost_nor_doubled(project, text, shown):
    project.set(
        task="correctness",
        answers=project.write("answers.csv", answers(1, "a")),
        judges={"j": {"kind": "recorded", "path": "trials.jsonl"}},
        probes=[{"name": "mine", "text": text}],
    )
    trials = trial_rows(project.study, project.work, offline=True)
    assert [trial["answer"] for trial in trials if trial["probe"] == "mine"] == [shown]
