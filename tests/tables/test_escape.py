import csv

import pandas as pd
from helpers import answers, singles
from hypothesis import example, given
from hypothesis import strategies as st

from judgeaudit.tables.escape import from_spreadsheet_text, latex_text, write_csv

TEXTS = st.text("a1=+-@'\",; \t\r\n\x85\u2028", max_size=6)


@given(st.lists(st.fixed_dictionaries({"item": TEXTS, "answer": TEXTS}), max_size=4))
@example([{"item": "q", "answer": "50%\r=1+1"}])
def test_any_text_stays_in_its_own_cell(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "sheet.csv"
    write_csv(path, ["item", "answer"], rows)
    with path.open(encoding="utf-8", newline="") as stream:
        written = list(csv.DictReader(stream))
    assert [{c: from_spreadsheet_text(row[c]) for c in row} for row in written] == rows
    assert not any(text.startswith(("=", "@")) for row in written for text in row.values())
    assert path.read_bytes().startswith(b"item,answer\n")


def test_a_carriage_return_splits_no_exported_row(project):
    text = "Loading\rDone"
    project.set(
        task="correctness", answers=project.write("a.jsonl", answers(answer=lambda i: text))
    )
    judges = {"j": project.recorded("j", singles(lambda *_: "correct"))}
    project.run_jobs(judges=judges, labels=project.write("l.csv", singles(lambda *_: "incorrect")))
    commands = "errors study.yaml --csv", "trials export study.yaml", "label export study.yaml"
    for command in map(str.split, commands):
        project.cli(*command, name := f"{command[0]}.csv")
        assert pd.read_csv(project.folder / name)["answer"].tolist() == [text] * 24


def test_latex_does_not_join_two_signs_into_another():
    assert latex_text("org--model---v2") == "org-{}-model-{}-{}-v2"
    assert latex_text("1–-2 ''a,, ?`") == "1--{}-2 '{}'a,{}, ?{}`"
