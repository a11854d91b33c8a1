"""What users' own readers return, as Python programs really hold their data."""

import pytest

from judgeaudit.core.errors import InputError

MODULE = """\
import enum, judgeaudit, numpy as np, pandas as pd
Word = enum.Enum("Word", {"yes": "correct", "no": "incorrect"})
Text = enum.Enum("Text", {"yes": "correct", "no": "incorrect"}, type=str)

def each(rows, **changes):
    return [row | {name: change(row.get(name)) for name, change in changes.items()} for row in rows]

def read(sources):
    items = [
        {"item": n, "question": f"Q{n}", "category": "ab"[n %% 2], "reference": ["x", "y", "z"]}
        for n in range(12)
    ]
    answers = [{"item": n, "answer": "xyzw"[n %% 4]} for n in range(12)]
    labels = [{"item": n, "verdict": "correct" if n %% 3 else "incorrect"} for n in range(12)]
    judged = [{"item": n, "verdict": "correct" if n %% 6 else "incorrect"} for n in range(12)]
    verdicts, notes = {"j": judged}, []
    %s
    return judgeaudit.Dataset(items, answers, labels, verdicts, notes)
"""


def run(project, change):
    project.write("mine.py", MODULE % change)
    judges = {"j": {"kind": "recorded"}, "em": {"kind": "lexical", "metric": "exact_match"}}
    return project.values(task="correctness", dataset="mine:read", judges=judges)


@pytest.mark.parametrize(
    "change",
    [
        "items, labels, verdicts['j'] = map(pd.DataFrame, (items, labels, judged))",
        "answers = pd.DataFrame(answers).set_index('item')",
        "labels = (row for _, row in pd.DataFrame(labels).iterrows())",
        "for rows in items, judged: rows[:] = [{k.title(): r[k] for k in r} for r in rows]",
        "labels = each(labels, item=np.float64, verdict=Word)",
        "labels = each(labels, verdict=Text) + each(labels, verdict=lambda _: pd.NA)",
        "items = each(items, reference=tuple)",
        "items = each(items, reference=set)",
        "verdicts['j'] = each(judged, position=lambda _: 1, source=str, row=lambda _: 'top')",
    ],
)
def test_other_ways_to_hold_the_rows_give_the_same_cells(project, change):
    cells = run(project, change)
    assert cells["em/pass_rate/overall"] == 9 / 12
    assert cells["j/accuracy/overall"] == pytest.approx(10 / 12)
    assert cells["j/accuracy/b"] == pytest.approx(4 / 6)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("return", "mine:read: its result is None. It must be a Dataset"),
        ("return {'items': items}", "its result is of the type dict"),
        ("verdicts = judged", "verdicts is of the type list. It must be a mapping from each judge"),
        ("labels = {'item': [1]}", "labels is of the type dict. It must be a list of mappings"),
        ("labels[1] = (1, 'correct')", "row 2 of labels is of the type tuple"),
        ("open('absent.txt')", "mine:read raised FileNotFoundError.* at line 17 of mine.py"),
        ("labels = (row['vote'] for row in labels)", r"raised KeyError\('vote'\) at line 17"),
    ],
)
def test_a_mistake_names_the_part_or_the_line(project, change, message):
    with pytest.raises(InputError, match=message):
        run(project, change)


def test_verdicts_under_another_name_get_a_warning_and_one_note_is_whole(project):
    run(project, "verdicts['j'], notes = [{'item': 0, 'grade': 1}], 'Made up.'")
    assert "Made up. Warning: mine:read gives j no verdict or reply" in project.notes
    assert "has item and grade" in project.notes


def test_a_readers_judge_can_take_its_later_rows(project):
    with pytest.raises(InputError, match="set repeated: last"):
        run(project, "judged += labels")
    found = project.values(judges={"j": {"kind": "recorded", "repeated": "last"}})
    assert found["j/accuracy/overall"] == 1


@pytest.mark.parametrize(
    "keys", [{"records": "[?item == '1']"}, {"columns": {"verdict": "v"}}, {"stack": [{"a": "b"}]}]
)
def test_a_mapping_that_has_no_file_gets_a_warning(project, keys):
    run(project, "")
    assert "has no path" not in project.notes
    project.run(judges={"j": {"kind": "recorded"} | keys})
    assert f"j has no path, so it is read without its {next(iter(keys))}." in project.notes
