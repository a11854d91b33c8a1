import io
import json
import random
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from judgeaudit.core import limits
from judgeaudit.core.errors import InputError
from judgeaudit.stages.dataset.stage import build_dataset
from judgeaudit.study.load import study_from

ANSWERS = 'item,question,answer\n007,"Who, then?",NA\nNA,Why?,None\n7,"Two\nlines",é\n'
VERDICTS = "item,verdict\n007,4.5\nNA,\n7,2\n"


def run(project, answers=ANSWERS, verdicts=VERDICTS, name="v.csv", **keys):
    project.write("a.csv", answers)
    judge = {"kind": "recorded", "path": project.write(name, verdicts), **keys}
    project.run(task="rating", scale=[1, 5], answers="a.csv", judges={"j": judge})
    rows = project.table("verdicts").merge(project.table("trials"), on="trial").fillna(-1)
    return dict(zip(rows["item"], rows["value"], strict=True))


def workbook(*sheets, merged=()):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"page {number}")
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(saved)
    return saved.getvalue()


ROWS = [["Our verdicts"], [], ["Item", "Verdict"], ["007", 4.5], ["NA", None], [], [7, 2]]
OBJECTS = [
    {"item": "007", "verdict": 4.5},
    {"item": "NA", "verdict": None},
    {"item": "7", "verdict": 2},
]


def test_ids_and_answers_stay_as_typed(project):
    run(project)
    rows = project.table("answers")
    assert dict(zip(rows["item"], rows["answer"], strict=True)) == {
        "007": "NA",
        "NA": "None",
        "7": "é",
    }


@pytest.mark.parametrize(
    ("name", "content", "keys"),
    [
        ("v.csv", VERDICTS, {}),
        ("v.csv", "\ufeffsep=;\r\n ITEM ;Verdict;\r\n007;4,5;\r\n;;\r\nNA;;\r\n7 ; 2;\r\n", {}),
        (
            "v.csv",
            "Verdicts, by item\n\nitem\tverdict\n007\t4.5\nNA\t\nitem\tverdict\n7\t2.0\n",
            {},
        ),
        ("v.csv", ",item,verdict\n0,007,4.5\n1,NA,\n2,7,2\n", {}),
        ("v.csv", VERDICTS.encode("utf-16"), {"encoding": "utf-16"}),
        ("v.csv", "item,reply\n007,[[4.5]]\nNA,no idea\n7,[[2]]\n", {}),
        ("v.csv", "item,verdict,reply\n007,4.5,[[1]]\nNA,,\n7,2,[[1]]\n", {}),
        (
            "v.csv",
            "Row ID,grade\n007,Great\nNA,n/a\n7,2\n",
            {
                "columns": {"item": "row id", "verdict": "Grade"},
                "values": {"great": 4.5, "N/A": None},
            },
        ),
        ("v.jsonl", OBJECTS, {}),
        ("v.json", json.dumps(OBJECTS, indent=2).replace('"7"', "7"), {}),
        ("v.parquet", pd.DataFrame(OBJECTS).to_parquet(), {}),
        ("v.xlsx", workbook(ROWS), {}),
        ("v.xlsx", workbook([["notes"]], ROWS), {}),
        ("v.xlsx", workbook(ROWS[:4], ROWS), {"sheet": "page 1"}),
        ("v.csv", "item,verdict\n007,４.５\nNA,\n7,2.\n", {}),
        ("v.csv", '\ufeffitem,verdict\n007,4.5\n\ufeff"item","verdict"\nNA,\n7,2\n', {}),
        ("v.json", pd.DataFrame(OBJECTS).to_json(orient="split"), {}),
        ("v.parquet", pd.DataFrame(OBJECTS).astype({"item": bytes}).to_parquet(), {}),
        ("v.xlsx", workbook(ROWS, merged=["A1:B2", "A5:A6", "B5:B6"]), {}),
        ("v.xlsx", workbook([["item", "verdict", "x"], *([*r, "=1"] for r in ROWS[3:] if r)]), {}),
    ],
    ids=range(20),
)
def test_files_as_people_save_them_read_alike(project, name, content, keys):
    assert run(project, verdicts=content, name=name, **keys) == {"007": 4.5, "NA": -1, "7": 2}


@pytest.mark.parametrize(
    ("values", "cells", "expected"),
    [
        ({"P": 5, "p": 3, "F": 1}, ("P", "p", "f"), [5, 3, 1]),
        ({"Ok.": 5, "ok": 3, "ok...": 2}, ("OK.", "OK", "ok…"), [5, 3, 2]),
        ({"Good": 4, "good": "4.0"}, ("GOOD", "good .", "good.."), [4, 4, 4]),
        ({".": 5, "F": 1}, (".", "", "F"), [5, -1, 1]),
        ({"": 1}, (".", "", "2"), [1, 1, 2]),
    ],
)
def test_words_that_values_tells_apart_stay_apart(project, values, cells, expected):
    found = run(
        project, verdicts="item,verdict\n007,{}\nNA,{}\n7,{}\n".format(*cells), values=values
    )
    assert [found[item] for item in ("007", "NA", "7")] == expected


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"verdicts": VERDICTS + "\n007,1\n"}, r"v.csv, row 6: it repeats row 2"),
        ({"verdicts": "item,verdict\n007,1\n007,1\n"}, r"repeats row 2 \(item '007'\)\. Remove"),
        (
            {"verdicts": VERDICTS + "0007,1\n"},
            r"row 5: unknown item '0007'. Did you mean '007'. Ids are text",
        ),
        (
            {"verdicts": "item,system,verdict\n7,gpt,1\n"},
            r"row 2: .* no answer from the system 'gpt'",
        ),
        ({"verdicts": "item,verdict\n7,6\n"}, r"row 2: .*not a rating from 1 to 5.*values"),
        (
            {"verdicts": "item,verdict\n7,Ok\n", "values": {"OK": 5, "ok": 3}},
            r"row 2: the verdict 'Ok' could mean '3' or '5'",
        ),
        ({"verdicts": "item,verdict\n7,4,5\n"}, r"row 2: it has 3 cells"),
        ({"verdicts": 'item,verdict\n7,"4\nNA,1\n'}, r"row 2: its quotation marks"),
        ({"verdicts": "item,verdit\n7,4\n"}, r"no column 'verdict'. Did you mean 'verdit'"),
        ({"verdicts": "item,Verdict,verdict\n7,4,4\n"}, r"two columns are named 'verdict'"),
        ({"verdicts": "item,verdict\n"}, r"no rows"),
        (
            {"verdicts": '{"item": 7}\n{"item"', "name": "v.jsonl"},
            r"line 2: this is not valid JSON",
        ),
        ({"verdicts": "[" * 100_000, "name": "v.json"}, r"nested too deeply"),
        ({"verdicts": workbook(ROWS, ROWS), "name": "v.xlsx"}, r"Choose one with the key sheet"),
        ({"verdicts": workbook([*ROWS, [8, "=B7"]]), "name": "v.xlsx"}, r"row 8: .*calculated"),
        ({"verdicts": VERDICTS + "verdict,item\n"}, r"row 5: it is the header again"),
        ({"verdicts": json.dumps({"data": OBJECTS}), "name": "v.json"}, r"in 'data'.*records"),
        ({"answers": "version https://git-lfs.github.com/spec/v1\nsize 1\n"}, r"Git LFS"),
        ({"answers": ANSWERS.encode("cp1252")}, r"a.csv is not utf-8 text.*encoding: cp1252"),
        ({"answers": ANSWERS + "NA,Why?,again\n"}, r"row 5: it repeats row 3.*system column"),
        (
            {"answers": "item,system,question,answer\n1,a,Q,x\n1,b,R,y\n"},
            r"row 3: .*another question",
        ),
        ({"answers": "item,question,answer,category\n1,Q,x,Math\n2,R,y,math\n"}, r"letter case"),
        (
            {"answers": ANSWERS + f"8,Q,{'x' * (limits.CELL_CHARACTERS + 1)}\n"},
            r"row 5: .*1,000,000",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_get_their_row_and_a_remedy(project, files, message):
    with pytest.raises(InputError, match=message):
        run(project, **files)


def test_merged_cells_hold_for_each_of_their_rows(project):
    rows = [["item", "system", "question", "answer", "category", "verdict"]]
    rows += [[n // 2, "ab"[n % 2], f"Q{n // 2}", "x", "Math", 1 + n // 2] for n in range(4)]
    rows += [[2, "a", "Q2", "x", None, 5]]
    merged = ["A2:A3", "A4:A5", "C2:C3", "C4:C5", "E2:E5", "F4:F5"]
    path = project.write("a.xlsx", workbook(rows, merged=merged))
    project.run(
        task="rating", scale=[1, 5], answers=path, judges={"j": {"kind": "recorded", "path": path}}
    )
    assert project.table("items")["category"].tolist().count("Math") == 2
    assert project.table("verdicts")["value"].tolist() == [1, 1, 2, 2, 5]


def test_a_folder_is_not_called_missing(project):
    (project.folder / "parts.parquet").mkdir()
    with pytest.raises(InputError, match=r"is a folder.*parts.parquet/\{part\}.parquet"):
        project.run(
            task="correctness",
            answers="parts.parquet",
            judges={"j": {"kind": "lexical", "metric": "exact_match"}},
        )


def test_chats_passages_and_other_columns_reach_the_prompt(project, server):
    chat = [{"role": "user", "content": "Hi"}, {"role": "user", "content": [{"text": "Why?"}]}]
    rows = [
        {
            "item": 1,
            "system": system,
            "question": chat,
            "answer": "So.",
            "context": passages,
            "Tone": "dry",
        }
        for system, passages in (("a", ["P1", "P2"]), ("b", ["P3"]))
    ]
    project.write(
        "mine.j2", "{{ messages[-1].content }}|{{ context | join('+') }}|{{ tone }}|{{ answer }}"
    )
    server.script = lambda body: "<ans>CORRECT</ans>"
    judges = {"j": server.judge(prompt="mine.j2")}
    found = project.values(
        task="correctness", answers=project.write("a.jsonl", rows), judges=judges, slice_by="tone"
    )
    sent = sorted(body["messages"][0]["content"] for body in server.requests)
    assert sent == ["Why?|P1+P2|dry|So.", "Why?|P3|dry|So."]
    assert found["j/pass_rate/dry"] == 1


PIECES = [b"item", b"question", b"answer", b",", b";", b"\t", b"\n", b"\r", b'"', b"\0", b"\xff"]
PIECES += [b"{", b"}", b"[", b"]", b":", b"1", b"null", b'"item":', b"\xef\xbb\xbf", b"\\ud800"]
PIECES += [b"item,question,answer\n", b"1,q,a\n", b'{"item":1,"question":', b',"answer":2}']
PIECES += [b'[{"role":1,"content":', b"}]", b"1e999", b"PAR1", b"PK\x03\x04"]


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(PIECES) | st.binary(max_size=2), max_size=14).map(b"".join),
    st.sampled_from(["csv", "csv", "jsonl", "jsonl", "xlsx", "parquet"]),
    st.booleans(),
)
@example(b"a,b\n1,2\n", "csv", True)
def test_any_bytes_give_a_table_or_a_plain_error(tmp_path_factory, data, suffix, labelled):
    read_or_refuse(tmp_path_factory.getbasetemp() / f"fuzzed.{suffix}", data, labelled)


def with_damaged_part(data, damage):
    saved = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as whole, zipfile.ZipFile(saved, "w") as damaged:
        for name in whole.namelist():
            damaged.writestr(
                name, damage(whole.read(name)) if "sheet2" in name else whole.read(name)
            )
    return saved.getvalue()


@pytest.mark.parametrize("kind", ["xlsx", "sheet", "parquet"])
def test_a_damaged_file_gives_a_table_or_a_plain_error(tmp_path, kind):
    rows, rng = [["item", "question", "answer"], ["1", "Why?", "So."]], random.Random(0)

    def damage(data):
        place = rng.randrange(len(data))
        return data[:place] + rng.randbytes(1) + data[place + 1 :]

    whole = (
        pd.DataFrame(rows[1:], columns=rows[0]).to_parquet()
        if kind == "parquet"
        else workbook(rows)
    )
    for _ in range(60):
        data = with_damaged_part(whole, damage) if kind == "sheet" else damage(whole)
        read_or_refuse(tmp_path / f"a.{kind.replace('sheet', 'xlsx')}", data, False)


def read_or_refuse(path, data, labelled):
    path.write_bytes(data)
    keys = {
        "task": "correctness",
        "answers": path.name,
        "labels": path.name if labelled else None,
        "judges": {"j": {"kind": "local", "model": "m"}},
    }
    try:
        assert len(build_dataset(study_from(keys, path.with_name("s.yaml"), "s"))[0].given)
    except InputError as error:
        assert path.name in str(error)


KEYS = st.sampled_from(["role", "content", "type", "text", "source", "tool_calls", "image", 1])
LEAVES = st.sampled_from(
    ["user", "assistant", "tool", "text", "image", "\ud800", "", None, 1, {2}, b"x"]
)
VALUES = st.recursive(
    LEAVES, lambda v: st.lists(v, max_size=3) | st.dictionaries(KEYS, v), max_leaves=6
)
CHATS = st.lists(
    st.fixed_dictionaries({"role": LEAVES, "content": VALUES}, optional={"tool_calls": VALUES}),
    max_size=3,
)


@settings(max_examples=100)
@given(CHATS | VALUES, st.sampled_from(["question", "first_answer", "context"]))
def test_any_nested_cell_gives_a_table_or_a_plain_error(tmp_path_factory, value, column):
    path = tmp_path_factory.getbasetemp() / "nested.jsonl"
    row = {"item": 1, "question": "Q?", "first_answer": "A", "second_answer": "B"}
    path.write_text(json.dumps(row | {column: repr(value)}))
    keys = {
        "task": "pairwise",
        "answers": path.name,
        "judges": {"j": {"kind": "local", "model": "m"}},
    }
    try:
        assert len(build_dataset(study_from(keys, path.with_name("s.yaml"), "s"))[0].given) == 2
    except InputError as error:
        assert "nested.jsonl, row 1" in str(error)


@pytest.mark.parametrize("encoding", ["utf-9", "base64", "utf\0"])
def test_a_name_that_is_no_encoding_is_refused(project, encoding):
    with pytest.raises(InputError, match="is not a text encoding"):
        run(project, verdicts=VERDICTS, name="v.csv", encoding=encoding)
