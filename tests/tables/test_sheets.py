"""A labelling sheet shows its raters the texts as they are."""

import re

import openpyxl
import pytest
from helpers import answers
from ruamel.yaml import YAML

from judgeaudit.core.errors import InputError
from judgeaudit.study.base import TableOptions
from judgeaudit.study.load import load_study
from judgeaudit.tables.reading import read_file
from judgeaudit.tables.sheets import may_be_converted, write_workbook

CONVERTED = ["007", "1/2", "1e5", "1,000", "3.10", "(5)", "10:30", "Jan 5", "12345678901234567890"]
KEPT = ["7", "-5", "1969", "3.14", "Paris", "May", "3 apples", "The answer is 1/2."]
TEXTS = [*CONVERTED, *KEPT, "=SUM(1,2)", "'=A1", "#N/A", "true", "two\nlines", "日本"]


def test_which_texts_a_spreadsheet_may_convert():
    assert [text for text in TEXTS if may_be_converted(text)] == CONVERTED


@pytest.fixture
def written(project, server):
    server.script = lambda body: TEXTS[int(body["messages"][0]["content"].split("#")[1])]
    rows = [{"item": n, "question": f"#{n}#"} for n in range(len(TEXTS))]
    keys = {"questions": project.write("q.csv", rows), "generate": {"w": server.judge()}}
    judges = {"j": server.judge(prompt=project.write("p.j2", "{{ question }} {{ answer }}"))}
    return project.set(task="correctness", judges=judges, **keys)


def test_a_workbook_keeps_every_text_and_is_read_back(written):
    assert "Warning" not in written.cli("label", "export", "study.yaml", "sheet.xlsx").stdout
    book = openpyxl.load_workbook(written.folder / "sheet.xlsx")
    columns = {header.value: cells for header, *cells in book.active.columns}
    assert sorted(cell.value for cell in columns["answer"]) == sorted(TEXTS)
    assert {cell.data_type for cell in columns["answer"]} == {"s"}
    for cell in columns["verdict"]:
        cell.value = "correct"
    book.save(written.folder / "sheet.xlsx")
    written.run_jobs("combine", labels="sheet.xlsx")
    assert len(written.stored("labels")) == len(TEXTS)


def test_a_csv_that_would_be_converted_is_warned_of(written):
    said = " ".join(written.cli("label", "export", "study.yaml", "sheet.csv").stdout.split())
    assert f"may show {len(CONVERTED)} texts" in said and "export sheet.xlsx" in said


def test_a_respelt_number_keeps_its_label_and_another_one_does_not(written):
    def label(**quoted):
        rows = [
            {"item": TEXTS.index(text), "system": "w", "answer": shown, "verdict": "correct"}
            for text, shown in quoted.items()
        ]
        written.run_jobs("combine", labels=written.write("l.csv", rows))

    label(**{"007": "7", "1e5": "1.00E+05", "3.10": "3.1", "1,000": "1000", "true": "TRUE"})
    assert len(written.stored("labels")) == 5
    label(**{"two\nlines": "two_x000D_\nlines"})
    for changed in ({"007": "8"}, {"1/2": "01/02/27"}, {"true": "FALSE"}):
        with pytest.raises(InputError, match="If a spreadsheet changed the text"):
            label(**changed)


@pytest.mark.parametrize("text", ["\x1b[1mbold", "long " * 7000], ids=["control", "long"])
def test_a_text_that_a_workbook_cannot_hold_is_refused(tmp_path, text):
    with pytest.raises(InputError, match=r"cannot hold the answer.*Use \.csv"):
        write_workbook(tmp_path / "s.xlsx", ["answer"], [{"answer": text}])
    assert not (tmp_path / "s.xlsx").exists()


def test_a_stored_control_character_is_read_as_itself(tmp_path):
    stored = ["two_x000D_\nlines", "a_x000B_b", "Field_x0020_Name"]
    write_workbook(tmp_path / "t.xlsx", ["answer"], [{"answer": text} for text in stored])
    table = read_file(tmp_path / "t.xlsx", "t.xlsx", TableOptions(), ["answer"])
    assert list(table.text("answer")) == ["two\nlines", "a\vb", stored[2]]


@pytest.mark.parametrize(
    ("command", "setting"),
    [("label", r"\n  labels: (.*)"), ("trials", r"path: (.*)\}")],
)
def test_a_sheet_is_named_as_a_study_in_another_folder_must_name_it(project, command, setting):
    project.write("studies/a.csv", [row | {"reference": "a"} for row in answers()])
    judges = "judges: {em: {kind: lexical, metric: exact_match}}"
    study = project.write("studies/s.yaml", f"task: correctness\nanswers: a.csv\n{judges}")
    said = project.cli(command, "export", study, "round #2, final.csv").stdout
    named = YAML(typ="safe").load(re.search(setting, said)[1])
    assert (
        load_study(project.folder / study)
        .file(named)
        .samefile(project.folder / "round #2, final.csv")
    )
