"""A user's regular expression must not find its verdict in a part of a word or number."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judgeaudit.core.tasks import TASKS
from judgeaudit.prompting.reading import Reader
from judgeaudit.study.judges import Parser

WORDS = {
    "pairwise": {"A": "first", "B": "second"},
    "correctness": {"pass": "correct", "fail": "incorrect", "4": "correct"},
    "rating": {},
}


def read(name, regex, reply):
    task = TASKS[name].on((1, 10) if name == "rating" else None)
    value = Reader(task, Parser(regex=regex, values=WORDS[name]))(reply).value
    return None if value is None else task.as_json(value)


@pytest.mark.parametrize(
    ("task", "regex", "reply", "verdict"),
    [
        ("correctness", r".*(correct|incorrect)", "Verdict: incorrect", "incorrect"),
        ("correctness", r"Verdict:[\w\s]*(correct|incorrect)", "Verdict: incorrect", "incorrect"),
        ("correctness", r"(?s).*(pass|fail)", "It is a clever bypass", None),
        ("correctness", r".*(correct|incorrect).*", "I cannot say it is correct", None),
        ("correctness", r".*(correct|incorrect).*", "The correct answer is Paris.", None),
        ("pairwise", r"Winner: (A|B).*", "Winner: Both", None),
        ("pairwise", r"Winner: (A|B)[^\n]*", "Winner: A or B", None),
        ("rating", r"Score:.*(\d+)", "Score: 8/10", 8),
        ("rating", r"Score:.*\b(\d+)", "Score: 7.5", 7.5),
        ("rating", r"Score:.*\s(\d+)", "Score: 3 out of 5", None),
        ("rating", r"Score: (\d).*", "Score: 10", 10),
        ("rating", r"Score: (\d+).*", "Score: 4 (max 5)", None),
        ("rating", r"Score: (\d+)\.", "Score: 7.5", 7.5),
        ("rating", r"Score: (\d+)(\.\d+)?", "Score: 8.5", 8.5),
        ("rating", r"(\d+)/10", "8/100", None),
        ("rating", r"Score: (\d+).*", "Score: 3,5 (max 5)", None),
    ],
)
def test_a_wildcard_does_not_cut_a_word_or_a_number(task, regex, reply, verdict):
    assert read(task, regex, reply) == verdict


@pytest.mark.parametrize(
    ("task", "regex", "reply", "verdict"),
    [
        ("pairwise", r"Winner:.*([AB])", "Winner: ModelB", "second"),
        ("pairwise", r"Winner:.*([AB])", "Winner: model_B", "second"),
        ("correctness", r"(PASS|FAIL).*", "FAILED, as it errs", "incorrect"),
        ("correctness", r"Result: (pass|fail)\w*", "Result: failure", "incorrect"),
        ("correctness", r"Score:.*?(\d)(?:/5)?", "Score: 4/5", "correct"),
        ("rating", r"Criterion.*- (\d+)", "Criterion 1 - 8", 8),
        ("rating", r"Score: (\d+) - .*", "Score: 8 - 2 slips", 8),
        ("rating", r"Scores: (\d+),\d+.*", "Scores: 7,8", 7),
    ],
)
def test_what_a_regex_spells_out_still_frames_its_word(task, regex, reply, verdict):
    assert read(task, regex, reply) == verdict


@settings(derandomize=True, max_examples=200)
@given(
    st.sampled_from(["", "Score: ", "I would not give it ", "It is better than "]),
    st.sampled_from(["7", "10", "7.5", "7,5", "8/10", "4/5", "8 out of 10", "6-7", "80%", "-3"]),
    st.sampled_from(["", ".", "?", " because it is clear", " if it had a source"]),
    st.sampled_from(["{}.*", ".*{}", ".*{}.*", r"(?s)\A.*{}.*\Z"]),
)
def test_wildcards_around_a_regex_change_no_reading(before, rating, after, wrapped):
    reply = before + rating + after
    plain, found = (read("rating", form.format(r"(\d+)"), reply) for form in ("{}", wrapped))
    assert found == plain


@pytest.mark.parametrize(
    ("said", "verdict"),
    [
        *((both, None) for both in ("A = B", "A<B", "A & B", "A and B are equally good")),
        *((tie, None) for tie in ("A tie.", "A draw", "A close call", "B (tie)")),
        *((one, "first") for one in ("A > B", "A clearly wins", "A and B is wrong", "A")),
    ],
)
def test_a_letter_beside_the_other_or_as_an_article_is_no_winner(said, verdict):
    assert read("pairwise", r"Winner: (A|B)", f"Winner: {said}") == verdict
