"""Empty cells, true and false, and a table's parts, as R and databases write them."""

import pickle
import re

import pandas as pd
import pytest
from helpers import start_and_run

import judgeaudit
from judgeaudit.core.errors import InputError
from judgeaudit.study.yaml_text import read_yaml

ROWS = [
    {
        "item": f"q{n}",
        "question": f"Where is {n}?",
        "answer": f"town {n}" if n % 3 else "elsewhere",
        "reference": f"town {n}" if n % 4 else "",
        "group": f"g{n // 2}" if n < 24 else "",
        "human": str(bool(n % 3)).upper() if n % 5 else "",
        "gpt": str(bool(n % 6)).upper() if n % 7 else "",
        "error": "" if n % 7 else "timeout",
    }
    for n in range(48)
]


def marked(mark, rows=ROWS):
    return [{name: cell or mark for name, cell in row.items()} for row in rows]


def cells(project, rows, name="t.csv", records=(), **keys):
    file = {"path": project.write(name, rows), **keys}
    gpt = {"kind": "recorded", "columns": {"verdict": "gpt"}, "records": list(records)}
    project.run(
        task="correctness",
        answers=file,
        labels=file | {"columns": {"verdict": "human"}},
        judges={"gpt": file | gpt, "em": {"kind": "lexical", "metric": "exact_match"}},
    )
    return project.table("metrics")


@pytest.mark.parametrize(
    ("mark", "name"),
    [("NA", "t.csv"), ("NULL", "t.csv"), ("\\N", "t.csv"), ("nan", "t.jsonl"), (-999, "t.csv")],
)
def test_a_marked_file_gives_the_cells_of_a_clean_one(project, mark, name):
    clean = cells(project, ROWS)
    rows = marked(mark, [*ROWS, dict.fromkeys(ROWS[0])] if name == "t.csv" else ROWS)
    assert cells(project, rows, name, missing=mark).equals(clean)
    assert "Warning" not in project.notes


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl"])
@pytest.mark.parametrize("test", ["[?error == `null`]", "[?call.error == `null`]"])
def test_a_filter_finds_a_marked_cell_empty(project, name, test):
    clean = cells(project, ROWS, records=["[?error == `null`]"])
    rows = [row | {"call": {"error": row["error"]}} for row in marked("NA")]
    assert cells(project, rows, name, records=[test], missing="NA").equals(clean)


@pytest.mark.parametrize("mark", ["NA", "NULL", "\\N", "<NA>"])
def test_the_error_at_a_marked_verdict_gives_the_key_as_it_is_typed(project, mark):
    with pytest.raises(InputError, match="row 2: the verdict") as refusal:
        cells(project, marked(mark))
    advice = str(refusal.value).partition(" add ")[2].partition(" beside")[0]
    assert read_yaml(project.folder / project.write("k.yaml", advice), "") == {"missing": mark}


@pytest.mark.parametrize(("column", "rows"), [("reference", 12), ("group", 24)])
@pytest.mark.parametrize("mark", ["NA", "None", "{}"])
def test_a_mark_that_counts_as_text_is_warned_of(project, mark, column, rows):
    table = [row | {column: row[column] or mark} for row in ROWS]
    as_text = cells(project, table)
    assert f"t.csv has the {column} '{mark}' in {rows} rows" in project.notes
    assert cells(project, table, missing="").equals(as_text) and mark not in project.notes
    assert not cells(project, table, missing=mark).equals(as_text)


def test_beside_empty_cells_it_is_a_text(project):
    cells(project, [ROWS[0] | {"reference": "None"}, *ROWS[1:]])
    assert "None" not in project.notes


@pytest.mark.parametrize("column", ["rater", "probe"])
def test_a_marked_rater_or_probe_is_warned_of(project, column):
    cells(project, [row | {column: "NA" if n % 2 else "x"} for n, row in enumerate(ROWS)])
    assert f"t.csv has the {column} 'NA' in 24 rows, first in row 3" in project.notes


@pytest.mark.parametrize("mark", ["NA", "NULL", "\\N"])
def test_init_sees_the_mark(project, mark):
    start_and_run(project, project.write("t.csv", ROWS))
    clean = project.table("metrics")
    project.path.unlink()
    proposal = start_and_run(project, project.write("t.csv", marked(mark)))
    assert project.table("metrics").equals(clean)
    assert f"{mark} is taken for an empty cell" in " ".join(proposal.remarks)


@pytest.mark.parametrize(
    ("filler", "change"),
    [("", {"human": "NA"}), ("1", {"human": "NA", "answer": "NA"}), ("1", {})],
    ids=["beside empty cells", "a model says it too", "only among the references"],
)
def test_init_keeps_a_text_that_may_be_meant(project, filler, change):
    rows = marked(filler, [row | {"reference": f"{n}0"} for n, row in enumerate(ROWS)])
    rows[0] |= {"reference": "NA", **change}
    start_and_run(project, project.write("t.csv", rows))
    assert project.table("items", item="q0")["reference"].item() == '["NA"]'


def test_a_frame_may_have_marks_too():
    keys = {"task": "correctness", "judges": "gpt", "labels": "human"}
    found = judgeaudit.audit(pd.DataFrame(marked("NA")), missing="NA", **keys)
    assert found.metrics.equals(judgeaudit.audit(pd.DataFrame(ROWS), **keys).metrics)


@pytest.mark.parametrize("letters", ["ft", "FT"])
def test_postgresql_and_r_write_a_verdict_as_one_letter(project, letters):
    short = dict(zip(["FALSE", "TRUE"], letters, strict=True))
    rows = [{name: short.get(cell, cell) for name, cell in row.items()} for row in ROWS]
    assert cells(project, rows).equals(cells(project, ROWS))


def write_parts(project, name, column=None):
    """Each part has whole items, and a folder as Spark leaves it."""
    frame = pd.DataFrame(ROWS).assign(split=lambda rows: rows.index // 16)
    for split, rows in frame.groupby("split"):
        path = project.folder / name.format(split)
        path.parent.mkdir(parents=True, exist_ok=True)
        rows.drop(columns=column or []).to_parquet(path, index=False)
        for other in ("_SUCCESS", f".{path.name}.crc"):
            (path.parent / other).touch()


def advised_path(message):
    return re.findall(r"'([^']*\{part\}[^']*)'", str(message))[-1]


def cells_at(project, path, **keys):
    file = {"path": path, **keys}
    gpt = file | {"kind": "recorded", "columns": {"verdict": "gpt"}}
    labels = file | {"columns": {"verdict": "human"}}
    project.run(task="correctness", answers=file, labels=labels, judges={"gpt": gpt})
    return project.table("metrics")


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("t/part-0000{}-7f3a-c000.snappy.parquet", None),
        ("t/split={}/data_0.parquet", "split"),
        ("t/data/train-0000{}-of-00003.parquet", None),
    ],
)
def test_the_path_that_is_advised_for_a_folder_reads_all_of_its_parts(project, name, column):
    whole = cells_at(project, project.write("whole.csv", ROWS))
    write_parts(project, name, column)
    with pytest.raises(InputError, match="is a folder") as in_a_study:
        cells_at(project, "t")
    project.path.unlink()
    with pytest.raises(InputError, match=r"is a folder.*only that part") as in_init:
        start_and_run(project, "t")
    assert advised_path(in_init.value) == advised_path(in_a_study.value)
    assert cells_at(project, advised_path(in_init.value)).equals(whole)


@pytest.mark.parametrize(
    "name", ["t/part-0000{}-7f3a-c000.parquet", "part.{}.parquet", "test-0000{}-of-00003.parquet"]
)
def test_init_says_where_its_file_is_one_part_of_several(project, name):
    write_parts(project, name)
    (remark,) = (r for r in start_and_run(project, name.format(0)).remarks if "parts" in r)
    assert "one of 3 parts" in remark
    study = project.path.read_text()
    project.path.write_text(study.replace(name.format(0), repr(advised_path(remark))))
    project.run()
    assert len(project.table("items")) == len(ROWS)


def test_a_filter_need_not_keep_a_row_of_every_part(project):
    kept = cells_at(project, project.write("kept.csv", ROWS[16:]))
    write_parts(project, "t/{}.parquet")
    assert cells_at(project, "t/{part}.parquet", records="[?split > `0`]").equals(kept)
    assert "keeps no row of t/0.parquet" in project.notes
    with pytest.raises(InputError, match=r"no rows of data that records keeps.*mean 'split'"):
        cells_at(project, "t/{part}.parquet", records="[?splt > `0`]")


@pytest.mark.parametrize(
    ("text", "is_escaped"),
    [
        (r"It is so.\n\nbecause", True),
        (r"Steps:\n1. Add", True),
        ("It is so.\\\nbecause", True),
        ("Type a\\nB, as in\nthis line", False),
        (r"$\nu \neq 1$, and C:\\New\\nA", False),
        (r'print("done\n")', False),
        (r'{"reason": "So.\n\nYes."}', False),
    ],
)
def test_line_breaks_that_an_export_escaped_are_warned_of(project, text, is_escaped):
    cells(project, [row | {"answer": text, "reply": text} for row in ROWS])
    for column in ("answer", "reply"):
        assert (f"with a backslash in the {column} of 48 rows" in project.notes) == is_escaped
    assert set(project.table("answers")["answer"]) == {text}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("spark.csv", b'item,question,answer\n1,Why?,"It is \\"so\\", then"\n', "backslashes"),
        ("mysql.tsv", b"item\tanswer\tquestion\n1\tSo\\\nit is\tWhy?\n", "backslashes"),
        ("sqlite.tsv", b'item\tquestion\tanswer\n1\tWhy?\t"So" it is\n', "no quotation marks"),
        ("t.arrow", b"ARROW1\0\0\xff\xff\xff\xff", "such as Arrow"),
        ("t.pkl", pickle.dumps(ROWS), "a pickle"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_an_export_that_cannot_be_read_is_told_which_can(project, name, content, cause):
    (project.folder / name).write_bytes(content)
    with pytest.raises(InputError, match=rf"{cause}.*Parquet"):
        cells_at(project, name)


@pytest.mark.parametrize("name", ["t.csv", "T.CSV"])
def test_text_in_another_encoding_is_not_taken_for_a_binary_file(project, name):
    (project.folder / name).write_bytes("item,question,answer\n1,Où?,Là\n".encode("cp1252"))
    with pytest.raises(InputError, match=r"takes it as --encoding\.$"):
        cells_at(project, name)
