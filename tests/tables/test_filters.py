"""A path's tests keep the same rows in every format, and those that mislead are warned of."""

import json
import operator
from itertools import product

import jmespath
import pandas as pd
import pytest
from helpers import cli
from hypothesis import given, settings
from hypothesis import strategies as st

import judgeaudit
from judgeaudit.core.errors import InputError
from judgeaudit.study.base import TableOptions
from judgeaudit.study.load import FoundFile
from judgeaudit.tables.cell_types import truth_in
from judgeaudit.tables.paths import search
from judgeaudit.tables.reading import read_files

ROWS = [
    {
        "item": f"q{n}",
        "split": ("test", "train", "dev")[n % 3],
        "turn": None if n == 5 else n % 2 + 1,
        "score": None if n == 4 else n + 0.5,
        "other": 6,
        "keep": n % 4 > 0,
        "skip": int(n % 4 == 0),
        "note": "too long" if n % 5 == 0 else None,
    }
    for n in range(12)
]
SAVED = {
    "t.csv": lambda frame, path: frame.to_csv(path, index=False),
    "commas.csv": lambda frame, path: frame.to_csv(path, index=False, sep=";", decimal=","),
    "postgres.csv": lambda frame, path: frame.assign(
        keep=frame["keep"].map({True: "t", False: "f"})
    ).to_csv(path, index=False),
    "t.xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "t.parquet": lambda frame, path: frame.to_parquet(path),
    "t.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("formats")
    for name, save in SAVED.items():
        save(pd.DataFrame(ROWS), made / name)
    return made


def read(path, **keys):
    notes, files = [], [FoundFile(path.name, path, {})]
    return read_files(files, path.name, TableOptions(**keys), ["item"], notes).cells, notes


@pytest.mark.parametrize(
    ("test", "kept"),
    [
        ("turn != `2`", lambda row: row["turn"] != 2),
        ("`2` == turn", lambda row: row["turn"] == 2),
        ("other != '6' || score == `0.5`", lambda row: row["score"] == 0.5),
        ("other == `6` && item != '6'", lambda row: True),
        ("score > `3`", lambda row: (row["score"] or 0) > 3),
        ("to_number(score) < `3`", lambda row: (row["score"] or 9) < 3),
        ("score < other", lambda row: (row["score"] or 9) < 6),
        ("keep != `false`", lambda row: row["keep"]),
        ("skip == `false`", lambda row: not row["skip"]),
        ("note == `null`", lambda row: not row["note"]),
        ("note != null", lambda row: row["note"]),
        ("note != ''", lambda row: row["note"]),
        ("note", lambda row: row["note"]),
        ("!contains(note, 'long')", lambda row: not row["note"]),
        ("!contains(`[2, 3]`, turn)", lambda row: row["turn"] != 2),
        ("contains(['dev', 'test'], split)", lambda row: row["split"] != "train"),
        ("split != 'broken' && !error", lambda row: True),
        ("(error || '') != 'timeout'", lambda row: True),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_filter_keeps_the_same_rows_in_every_format(folder, test, kept):
    for name in SAVED:
        cells, notes = read(folder / name, records=f"[?{test}]")
        assert (list(cells["item"]), notes) == ([r["item"] for r in ROWS if kept(r)], []), name


@pytest.mark.parametrize("name", SAVED)
def test_not_null_skips_an_empty_cell(folder, name):
    cells, _ = read(folder / name, columns={"reply": "not_null(note, split)"})
    assert list(cells["reply"]) == [row["note"] or row["split"] for row in ROWS]


@pytest.mark.parametrize(
    ("test", "cause"),
    [
        ('split != "train"', "column 'train', which no row has. Put a text in single quotes"),
        ("keep != false", "column 'false', which no row has"),
        ("splt != 'train'", "Did you mean 'split'?"),
        ("!notes", "Did you mean 'note'?"),
        ("!contains(remark, 'long')", "column 'remark'"),
        ("split != 'Train'", "does not take 'train' for 'Train'"),
        ("split == 'test' || split == 'deve'", "'deve', which no row has. Did you mean 'dev'?"),
        ("score > '3'", "compares numbers as texts"),
        ("keep", "takes 'False' for true"),
        ("split == 'test' || 'dev'", "'dev' for a condition"),
        ("split != ['dev', 'test']", "contains(["),
    ],
)
def test_a_test_that_misleads_is_warned_of(folder, test, cause):
    (note,) = read(folder / "t.csv", records=f"[?{test}]")[1]
    assert note.startswith(f"Warning: in t.csv, the path [?{test}] ") and cause in note


@pytest.mark.parametrize("name", SAVED)
def test_a_column_that_makes_a_verdict_of_an_empty_cell_is_warned_of(folder, name):
    (note,) = read(folder / name, columns={"verdict": "turn == `2`"})[1]
    assert "even where a row has no value" in note
    for sound in ("split == 'test'", "note == ''", "note != null", "score > `3`"):
        assert read(folder / name, columns={"verdict": sound})[1] == []


TRUTHS = (True, False, None)
CHECKS = [{"item": n, "a": a, "b": b} for n, (a, b) in enumerate(product(TRUTHS, TRUTHS))]
BOTH = "a != '' && b != '' && [a == `true` && b == `true`] | [0]"


@pytest.fixture(scope="module")
def checks(tmp_path_factory):
    made, frame = tmp_path_factory.mktemp("checks"), pd.DataFrame(CHECKS)
    for name in ("t.csv", "t.xlsx", "t.parquet", "t.jsonl"):
        SAVED[name](frame, made / name)
    frame.astype("float").astype("Int64").to_json(made / "ones.json", orient="records")
    (made / "nan.json").write_text(json.dumps(CHECKS).replace("null", "NaN"))
    sparse = [{key: value for key, value in row.items() if value is not None} for row in CHECKS]
    (made / "sparse.json").write_text(json.dumps(sparse))
    return sorted(made.iterdir())


SOUND = (
    "note || split",
    "note && 'error' || 'ok'",
    "keep == `true` && item || split",
    "match(note, '.+') || 'none'",
    "[note, split][?@ == 'dev'] | [0]",
    "score > `3` && 'correct' || score <= `3` && 'incorrect'",
)


def both(a, b):
    return None if None in (a, b) else a and b


def first_there(a, b):
    return b if a is None else a


@pytest.mark.parametrize(
    ("path", "meant", "is_advised"),
    [
        ("a || ''", lambda a, b: a, False),
        ("a || b", first_there, False),
        ("a || b", lambda a, b: None if None in (a, b) else a or b, False),
        ("a && b", lambda a, b: a and b, False),
        ("!a", lambda a, b: None if a is None else not a, False),
        ("a == `true` && b == `true`", both, False),
        ("!(a == `true`)", lambda a, b: None if a is None else not a, False),
        ("not_null(a, '')", lambda a, b: a, True),
        ("not_null(a, b)", first_there, True),
        (BOTH, both, True),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_verdict_made_of_checks_is_what_was_meant_or_is_warned_of(
    checks, path, meant, is_advised
):
    for file in checks:
        cells, notes = read(file, columns={"verdict": path})
        is_right = list(map(truth_in, cells["verdict"])) == [meant(r["a"], r["b"]) for r in CHECKS]
        assert (is_right and not notes) if is_advised else (is_right or notes), file.name


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize(
    ("path", "tested"),
    [
        ("score >= `4` && 'correct' || 'incorrect'", "score"),
        ("score > other && 'first' || other > score && 'second' || 'tie'", "score"),
        ("turn == `1` && `1` || `0`", "turn"),
        ("contains(note, 'long') && 'incorrect' || 'correct'", "note"),
        ("match(note, 'long') && 'incorrect' || 'correct'", "note"),
    ],
)
def test_a_verdict_of_no_value_is_warned_of_with_a_remedy(folder, name, path, tested):
    made, (note,) = read(folder / name, columns={"verdict": path})
    remedy = note.partition(" write a ")[2].partition(",")[0].replace("PATH", path)
    cells, notes = read(folder / name, columns={"verdict": f"{tested} {remedy}"})
    expected = [v * (r[tested] is not None) for v, r in zip(made["verdict"], ROWS, strict=True)]
    assert (list(cells["verdict"]), notes) == (expected, [])


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl"])
@pytest.mark.parametrize("mark", ["n/a", "#DIV/0!", "error"])
@pytest.mark.parametrize("test", ["score > `3`", "other < score"])
def test_a_score_that_is_no_number_is_warned_of_until_it_is_missing(tmp_path, name, mark, test):
    SAVED[name](pd.DataFrame([ROWS[9], ROWS[1] | {"score": mark}]), tmp_path / name)
    columns = {"verdict": f"score != '' && [{test} && 'correct' || 'incorrect'] | [0]"}
    (note,) = read(tmp_path / name, columns=columns)[1]
    assert f"compares {mark!r} with a number" in note
    cells, notes = read(tmp_path / name, columns=columns, missing=mark)
    assert (list(cells["verdict"]), notes) == (["correct", ""], [])


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_the_least_of_numbers_that_are_texts_is_warned_of(folder, name):
    (note,) = read(folder / name, columns={"verdict": "min([score, other])"})[1]
    assert "Write to_number(score)" in note
    cells, notes = read(folder / name, columns={"verdict": "min([to_number(score), `6`])"})
    assert (cells["verdict"].iloc[-1], notes) == ("6", [])


def test_a_fallback_that_does_what_it_seems_to_is_not_warned_of(folder):
    for name in SAVED:
        for sound in SOUND:
            assert read(folder / name, columns={"verdict": sound})[1] == []
    assert read(folder / "t.csv", columns={"verdict": "keep || ''"})[1] == []


def test_nan_is_an_empty_cell_to_a_filter(checks):
    for file in checks:
        cells, _ = read(file, records="[?a == `false` || !a]")
        assert list(cells["item"]) == [str(r["item"]) for r in CHECKS if not r["a"]], file.name


def test_a_path_that_finds_nothing_gives_the_likely_cause(folder):
    with pytest.raises(InputError, match=r"finds no rows.*single quotes"):
        read(folder / "t.csv", records='[?split == "test"]')
    with pytest.raises(InputError, match=r"finds no rows.*starts_with\(\) the value 6"):
        read(folder / "t.jsonl", records="[?starts_with(other, '6')]")
    with pytest.raises(InputError, match=r"finds nothing.*Did you mean 'score'"):
        read(folder / "t.csv", columns={"verdict": "scroe > `3`"})


@pytest.mark.parametrize(
    "path", ["split == 'test'", "[split == 'test']", "[?split = 'test']", "[?score > 3]"]
)
def test_a_filter_that_is_none_is_refused_with_an_example(path):
    with pytest.raises(ValueError, match="A filter is written as in"):
        TableOptions(records=path)


def test_names_that_are_one_number_stay_apart(project):
    """Earlier versions of init wrote each name both as a text and as a number."""
    rows = [{"item": "a", "judge": "1.1"}, {"item": "b", "judge": "1.10"}]
    path = project.folder / project.write("v.csv", rows)
    cells, _ = read(path, records="[?(judge == '1.10' || judge == `1.10`)]")
    assert list(cells["item"]) == ["b"]


def test_a_study_warns_once_of_a_file_that_it_reads_twice(project):
    rows = [row | {"question": row["item"], "answer": "a", "verdict": "correct"} for row in ROWS]
    file = {"path": project.write("t.csv", rows), "records": '[?split != "train"]'}
    judges = {"j": {"kind": "recorded", **file}}
    project.set(task="correctness", answers=file, labels=file, judges=judges)
    assert cli(project.folder, "plan", "study.yaml").stdout.count("tests a column") == 1
    project.run_jobs()
    notes = judgeaudit.load(project.work.results).manifest["notes"]
    assert sum("which no row has" in note for note in notes) == 1


def test_audit_filters_a_frame_by_its_numbers():
    frame = pd.DataFrame(ROWS).assign(says=lambda rows: rows["keep"], human=True)
    judges = {"j": {"column": "says", "records": "[?turn != `2`]"}}
    found = judgeaudit.audit(frame, task="correctness", judges=judges, labels="human")
    value = found.metrics.set_index("cell").loc["j/accuracy/overall", "value"]
    assert value == pytest.approx(frame.loc[frame["turn"] != 2, "keep"].mean())


ORDERS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, ">=": operator.ge}
NUMBERS = st.integers(-20, 20) | st.integers(-40, 40).map(lambda n: n / 4) | st.just(10**20 + 1)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(NUMBERS, max_size=8), st.sampled_from(sorted(ORDERS)), NUMBERS)
def test_numbers_compare_as_in_python_whether_typed_or_not(numbers, sign, bound):
    path, wanted = f"[?x {sign} `{bound}`].x", [n for n in numbers if ORDERS[sign](n, bound)]
    assert search(path, [{"x": n} for n in numbers]) == wanted
    assert search(path, [{"x": str(n)} for n in numbers]) == list(map(str, wanted))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(st.text("ab1 ", min_size=1, max_size=3), max_size=8),
    st.sampled_from(sorted(ORDERS)),
    st.text("ab1 ", max_size=3),
)
def test_texts_compare_as_in_plain_jmespath(texts, sign, bound):
    path, rows = f"[?x {sign} '{bound}']", [{"x": text} for text in texts]
    assert search(path, rows) == jmespath.search(path, rows)


def test_a_filter_is_told_that_it_does_not_see_a_wildcard(tmp_path):
    for system in "ab":
        pd.DataFrame(ROWS).to_csv(tmp_path / f"{system}.csv", index=False)
    files = [FoundFile(f"{s}.csv", tmp_path / f"{s}.csv", {"system": s}) for s in "ab"]

    def notes_on(records):
        notes, options = [], TableOptions(records=records, columns={"own": "system == 'a'"})
        read_files(files, "{system}.csv", options, ["item"], notes)
        return " ".join(notes)

    assert "'system', which no row has. A filter does not see wild" in notes_on("[?system != 'b']")
    with pytest.raises(InputError, match="does not see wildcards"):
        notes_on("[?system == 'a']")
    assert "Put a text in single quotes" in notes_on("[?item != zzz]")
    assert notes_on("[?split != 'dev']") == ""
