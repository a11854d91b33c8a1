"""Rows that are matched by their order go to their own items, or are warned of."""

import pytest
from helpers import cli
from sklearn.metrics import accuracy_score

WORDS = ("incorrect", "correct")
ROWS = [
    {
        "question": f"What is thing {n}?",
        "answer": f"It is {n}.",
        "judge": ("gpt-4o", "claude-3")[n % 2],
        "verdict": WORDS[(n % 3 == 0) ^ (n % 7 == 0)],
        "human": WORDS[n % 3 == 0],
    }
    for n in range(40)
]
FIRST = "[?judge == 'gpt-4o']"


def accuracy(rows):
    return accuracy_score([row["human"] for row in rows], [row["verdict"] for row in rows])


def by_place(path, records=(), **columns):
    return {"path": path, "records": list(records), "columns": {"item": "row_number", **columns}}


def run(project, answers, labels, judge):
    judges = {"j": {"kind": "recorded", **judge}}
    cells = project.run(task="correctness", answers=answers, labels=labels, judges=judges)
    return cells["j/accuracy/overall"]["value"]


@pytest.mark.parametrize(
    ("name", "content", "every", "some"),
    [
        ("t.csv", ROWS, [], FIRST),
        ("t.csv", [*ROWS[:5], {}, *ROWS[5:]], [], FIRST),
        ("t.jsonl", [*ROWS[:5], {"judge": None}, *ROWS[5:]], [], FIRST),
        ("t.json", ROWS, [], FIRST),
        ("t.json", {"rows": ROWS}, ["rows"], f"rows{FIRST}"),
        ("t.jsonl", [{"rows": ROWS[:9]}, {"rows": ROWS[9:]}], ["rows"], f"rows | {FIRST}"),
        ("t.csv", [{"judge": "all"}, *ROWS], ["[?answer != '']"], FIRST),
    ],
)
def test_some_of_the_answers_own_rows_keep_their_numbers(project, name, content, every, some):
    path = project.write(name, content)
    files = by_place(path, every), by_place(path, every, verdict="human"), by_place(path, [some])
    assert run(project, *files) == pytest.approx(accuracy(ROWS[::2]))
    assert "row_number" not in project.notes


def test_so_do_those_whose_number_is_part_of_the_id(project):
    project.write("dev.csv", ROWS[:15])
    project.write("test.csv", ROWS[15:])
    path, item = "{part}.csv", ["part", "row_number"]
    answers, labels = by_place(path, item=item), by_place(path, item=item, verdict="human")
    found = run(project, answers, labels, by_place(path, [FIRST], item=item))
    assert found == pytest.approx(accuracy(ROWS[::2]))


def test_other_rows_of_the_file_are_still_matched_in_their_order(project):
    twice = [*({**row, "judge": "gpt-4o"} for row in ROWS), *({**r, "judge": "b"} for r in ROWS)]
    path = project.write("t.csv", twice)
    answers, labels = by_place(path, [FIRST]), by_place(path, [FIRST], verdict="human")
    found = run(project, answers, labels, by_place(path, ["[?judge == 'b']"]))
    assert found == pytest.approx(accuracy(ROWS)) and "row_number" not in project.notes


def test_other_rows_of_the_file_are_warned_of_where_one_is_missing(project):
    rows = [{k: v for k, v in row.items() if k != "question"} for row in ROWS[:-1]]
    path = project.write("t.csv", rows)
    answers, labels = by_place(path, [FIRST]), by_place(path, [FIRST], verdict="human")
    answers["columns"]["question"] = None
    run(project, answers, labels, by_place(path, ["[?judge == 'claude-3']"]))
    assert "matched to 20 items by its order, and has only 19" in project.notes


def test_init_on_several_judges_with_no_ids(project):
    project.write("t.csv", [{k: row[k] for k in ("judge", "verdict", "human")} for row in ROWS])
    cli(project.folder, "init", "t.csv")
    assert "row_number" in project.path.read_text()
    cells = project.run()
    for judge, rows in (("gpt-4o", ROWS[::2]), ("claude-3", ROWS[1::2])):
        assert cells[f"{judge}/accuracy/overall"]["value"] == pytest.approx(accuracy(rows))


@pytest.mark.parametrize(
    ("rows", "columns", "warning"),
    [
        (ROWS, ["human"], None),
        (ROWS[:20], ["human", "question"], None),
        (ROWS[:20], ["human", "answer"], None),
        (ROWS[:3] + ROWS[4:], ["human"], "matched to 40 items by its order, and has only 39"),
        (
            ROWS[:3] + ROWS[4:],
            ["human", "question"],
            "question of another in 36 rows, first in row 5",
        ),
        (ROWS[::-1], ["human", "question"], "question of another in 40 rows"),
    ],
)
def test_labels_in_another_file(project, rows, columns, warning):
    path = project.write("t.csv", ROWS)
    labels = project.write("l.csv", [{c: row[c] for c in columns} for row in rows])
    run(project, by_place(path), by_place(labels, verdict="human"), by_place(path))
    assert warning in project.notes if warning else "row_number" not in project.notes


@pytest.mark.parametrize(("shift", "is_warned"), [(0, False), (1, True)])
def test_ids_that_are_off_by_one_are_found_by_the_questions(project, shift, is_warned):
    answers = [{"item": n, "prompt": r["question"], "answer": "a"} for n, r in enumerate(ROWS)]
    said = [
        {"item": n + shift, "prompt": row["question"], "question": "Good?", "verdict": "correct"}
        for n, row in enumerate(ROWS[:-1])
    ]
    file = {"path": project.write("a.csv", answers), "columns": {"question": "prompt"}}
    project.run(task="correctness", answers=file, judges={"j": project.recorded("v", said)})
    assert ("the question of another" in project.notes) == is_warned


@pytest.mark.parametrize("missing", [None, 3])
@pytest.mark.parametrize(("quotes", "warning"), [(True, "question of another"), (False, "only 39")])
def test_answers_that_are_matched_to_their_questions_by_order(project, missing, quotes, warning):
    asked = [{"question": row["question"], "reference": row["answer"]} for row in ROWS]
    rows = [
        {"old": r["answer"], "new": r["answer"], "question": r["question"] * quotes} for r in ROWS
    ]
    project.write("runs/1.csv", [row for n, row in enumerate(rows) if n != missing])
    values = project.values(
        task="correctness",
        questions=by_place(project.write("questions.csv", asked)),
        answers=by_place("runs/{part}.csv", answer=["old", "new"]),
        judges={"j": {"kind": "lexical", "metric": "exact_match"}},
    )
    assert values["j/score/new/overall"] == pytest.approx(3 / 39 if missing else 1)
    assert warning in project.notes if missing else "Warning" not in project.notes


def paraphrased(project, variants):
    """By a judge that flips only where it is given another item's question."""
    rows = [row | {"text": f"Tell me of thing {n}?"} for n, row in enumerate(ROWS)]
    project.write("mine.csv", [{"text": row["text"]} for row in rows[1:]])
    same_number = "def grade(t): return t['answer'][5:-1] + '?' in t['question']"
    project.write("numbers_agree.py", same_number)
    return project.values(
        task="correctness",
        answers=by_place(project.write("t.csv", rows)),
        judges={"j": {"kind": "python", "function": "numbers_agree:grade"}},
        probes=[{"name": "paraphrase", "variants": variants}],
    )["j/flip_rate/overall@paraphrase"]


def test_paraphrases_among_the_answers_own_rows_keep_their_numbers(project):
    assert paraphrased(project, by_place("t.csv", [FIRST])) == 0
    assert "row_number" not in project.notes


def test_too_few_paraphrases_in_another_file_are_warned_of(project):
    assert paraphrased(project, by_place("mine.csv")) == 1
    assert "mine.csv is matched to 40 items by its order, and has only 39" in project.notes
