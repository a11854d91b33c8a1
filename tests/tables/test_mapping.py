"""The general mapping: wildcards, formats, paths, compression, and their limits."""

import bz2
import gzip
import io
import json
import lzma
import zipfile

import pyarrow
import pytest
from helpers import answers, singles
from hypothesis import given, settings
from hypothesis import strategies as st

from judgeaudit.core import limits
from judgeaudit.core.errors import InputError
from judgeaudit.tables.nested import nested

CONTAINS = {"c": {"kind": "lexical", "metric": "contains"}}


def runs(project):
    for system, passes in (("a", 3), ("b", 1)):
        for part in ("dev", "test_x"):
            rows = [
                {"id": n, "Q": {"text": f"{part} {n}?"}, "out": system, "ok": n < passes}
                | {"grading": [{"text": f"<ans>{'' if n < passes else 'IN'}CORRECT</ans>"}]}
                for n in range(4)
            ]
            project.write(f"runs/{system}/{part}_eval.txt", json.dumps({"results": {"rows": rows}}))
    file = {"path": "runs/{system}/{part}_eval.txt", "format": "json", "records": "results.rows"}
    item = {"item": ["part", "id"]}
    judge = {"kind": "recorded", **file, "columns": item | {"reply": "grading[0].text"}}
    return project.set(
        task="correctness",
        answers=file | {"columns": item | {"question": "q.text", "answer": "out"}},
        labels=file | {"columns": item | {"verdict": "ok"}},
        judges={"j": judge},
    )


def test_wildcards_become_columns_and_paths_reach_into_rows(project):
    found = runs(project).values()
    assert (found["j/score/a/overall"], found["j/score/b/overall"]) == (0.75, 0.25)
    assert found["j/accuracy/overall"] == 1
    (answer,) = project.table("answers", item="test_x-2", system="b").to_dict("records")
    assert (answer["source"], answer["row"]) == ("runs/b/test_x_eval.txt", 3)
    assert "CORRECT" not in answer["fields"] + "".join(project.table("items")["fields"])


def test_a_new_file_under_a_wildcard_is_seen_and_a_bundle_holds_them_all(project):
    runs(project).run_jobs()
    project.write("runs/c/dev_eval.txt", (project.folder / "runs/b/dev_eval.txt").read_text())
    project.cli("run", "study.yaml")
    assert "j/score/c/overall" in (project.folder / "results/study/metrics.csv").read_text()
    project.cli("bundle", "study.yaml", "study.zip")
    (project.folder / "runs").rename(project.folder / "elsewhere")
    project.cli("verify", "study.zip")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"records": "result.rows"}, r"finds no rows. The file holds \{\"results\": \{\"rows\""),
        ({"records": "rows["}, r"judges.j.records: it is not valid JMESPath"),
        (
            {"columns": {"reply": "grading[0].txt"}},
            r"finds nothing.*first row.*\"grading\": \[\{\"text",
        ),
        ({"columns": {"reply": "gradng"}}, r"Did you mean 'grading'\?"),
        ({"columns": {"reply": "nope(id)"}}, r"Unknown function"),
        ({"columns": {"reply": "id" + " | [@, @]" * 40}}, r"could copy a row over 200 times"),
        ({"columns": {"reply": "(" * 900 + "a.b" + ")" * 900}}, r"nested too deeply"),
        ({"format": None}, r"looks like JSON.*format: json"),
        ({"path": "runs/{part}_eval.txt"}, r"none fits.*holds no /"),
        ({"path": "runs/a/{part}_{kind}.txt"}, r"test_x_eval.txt fits .* in two ways"),
        ({"path": "runs/a/{id}_eval.txt"}, r"has a column 'id', which differs"),
        ({"columns": {"item": "id", "verdict": "ok"}}, r"runs/a/dev_eval.txt, row 1: unknown item"),
    ],
)
def test_a_mapping_that_does_not_fit_says_why(project, change, message):
    runs(project).keys["judges"]["j"] |= change
    with pytest.raises(InputError, match=message):
        project.run()


def test_a_file_whose_name_has_braces_is_found_by_it(project):
    project.write("other.csv", answers(3))
    project.run(
        task="correctness",
        labels=project.write("l.csv", singles(lambda *_: 1, 2)),
        answers=project.write("{x}.csv", answers(2)),
    )
    assert len(project.table("items")) == 2


def test_too_many_files_are_refused(project, monkeypatch):
    monkeypatch.setattr(limits, "WILDCARD_FILES", 3)
    with pytest.raises(InputError, match="over the limit of 3 files"):
        runs(project).run()


def test_labels_may_be_in_only_some_files_and_answers_may_not(project):
    project.write("a.csv", "item,question,answer,verdict\n1,Q,x,TRUE\n2,R,x,0.0\n3,S,x,\n")
    project.write("b.csv", "item,question,answer\n1,Q,y\n")
    cells = project.run(task="correctness", answers="{system}.csv", labels="{system}.csv")
    assert [cells["human/score/a/overall"][key] for key in ("value", "n")] == [0.5, 2]
    project.write("c.csv", "item,question,output\n1,Q,z\n")
    with pytest.raises(InputError, match=r"c\.csv has no column 'answer'"):
        project.run()


def zipped(data, names=("__MACOSX/._a.jsonl", "in/a.jsonl")):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, data)
    return buffer.getvalue()


PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda data: pyarrow.compress(data, "zstd", asbytes=True),
    "zip": zipped,
}


@pytest.mark.parametrize("suffix", PACKERS)
def test_compressed_files_whole_cut_off_and_too_large(project, suffix, monkeypatch):
    rows = answers(40, reference=lambda i: "a says")
    plain = project.values(
        task="correctness", answers=project.write("a.jsonl", rows), judges=CONTAINS
    )
    packed = PACKERS[suffix]((project.folder / "a.jsonl").read_bytes())
    found = project.values(answers=project.write(f"a.jsonl.{suffix}", packed))
    assert found == pytest.approx(plain, nan_ok=True)
    project.write(f"a.jsonl.{suffix}", packed[:-30])
    with pytest.raises(InputError, match="cannot be unpacked"):
        project.run()
    monkeypatch.setattr(limits, "PACKED_FREE_BYTES", 10_000)
    project.write(f"a.jsonl.{suffix}", PACKERS[suffix](b" " * 3_000_000))
    with pytest.raises(InputError, match="200 times its size"):
        project.run()


@pytest.mark.parametrize(("depth", "fits"), [(199, True), (200, False), (100_000, False)])
def test_the_limit_of_nesting(project, depth, fits):
    deep = "[" * depth + "]" * depth
    row = f'{{"item": 1, "question": "Q", "answer": "A", "reference": "A", "deep": {deep}}}'
    project.set(task="correctness", answers=project.write("a.jsonl", row), judges=CONTAINS)
    if fits:
        assert project.values()["c/pass_rate/overall"] == 1
    else:
        with pytest.raises(InputError, match="The limit is 200 levels"):
            project.run()


@settings(derandomize=True, max_examples=200)
@given(st.lists(st.text(st.characters(codec="utf-8"))))
def test_a_list_as_python_and_numpy_write_it(texts):
    assert nested(repr(texts)) == texts
    assert nested("[{}]".format("\n ".join(map(repr, texts)))) == texts


def test_paths_and_filters_work_on_a_csv_with_python_values(project):
    rows = [
        row
        | {"Split": "test" if n < 4 else "dev", "Judge Output": {"pass": n < 3, "p": float("nan")}}
        for n, row in enumerate(answers(6, "a"))
    ]
    file = {"path": project.write("a.csv", rows), "records": "[?split == 'test']"}
    judge = {"kind": "recorded", **file, "columns": {"verdict": "judge_output.pass"}}
    cell = project.run(task="correctness", answers=file, judges={"j": judge})["j/pass_rate/overall"]
    assert (cell["value"], cell["n"]) == (0.75, 4)


def test_records_in_steps_with_keys_and_parents(project):
    project.write("a.csv", answers(2, "a"))
    project.write("v.json", {"ann": {"q000": 1, "q001": 0}, "bo": {"q000": 1, "q001": 1}})
    columns = {"rater": "parent.key", "item": "key", "verdict": "value"}
    labels = {"path": "v.json", "records": ["value", "value"], "columns": columns}
    project.run(task="correctness", answers="a.csv", labels=labels)
    assert project.table("labels", item="q001")[["rater", "value"]].to_numpy().tolist() == [
        ["ann", 0],
        ["bo", 1],
    ]


def test_a_file_of_two_judges_is_refused_with_the_mapping_that_parts_them(project):
    verdicts = {"lenient": "true", "harsh": "false"}
    rows = [
        {"item": f"q{item:03}", "judge": judge, "verdict": verdict}
        for item in range(3)
        for judge, verdict in verdicts.items()
    ]
    project.set(task="correctness", answers=project.write("a.csv", answers(3, "a")))
    with pytest.raises(InputError, match="with another judge and verdict") as raised:
        project.run(judges={"j": project.recorded("j", rows)})
    offered = str(raised.value).split('"')[1]
    found = project.values(
        judges={
            j: project.recorded("j", rows, records=offered.replace("NAME", j)) for j in verdicts
        }
    )
    assert (found["lenient/pass_rate/overall"], found["harsh/pass_rate/overall"]) == (1, 0)


def test_a_later_row_replaces_an_earlier_one_on_request(project):
    rows = singles(lambda *_: "false", 3, "a") + singles(lambda *_: "true", 2, "a")
    project.set(task="correctness", answers=project.write("a.csv", answers(3, "a")))
    with pytest.raises(InputError, match="repeated: last"):
        project.run(judges={"j": project.recorded("j", rows)})
    found = project.values(judges={"j": project.recorded("j", rows, repeated="last")})
    assert found["j/pass_rate/overall"] == pytest.approx(2 / 3)
    assert "Set aside 2 rows of j.csv for the judge j," in project.notes


def test_slices_by_several_columns(project):
    rows = answers(12, "a", language=lambda i: "en" if i < 8 else "fr", hard=lambda i: i % 2)
    judge = project.recorded("j", singles(lambda i, _: i < 5, 12, "a"))
    keys = {"answers": project.write("a.csv", rows), "judges": {"j": judge}}
    found = project.values(task="correctness", slice_by=["Language", "hard"], **keys)
    assert found["j/pass_rate/language=en"] == 5 / 8
    assert found["j/pass_rate/hard=0"] == 3 / 6
    assert found["j/pass_rate/language=en, hard=1"] == 2 / 4


def test_whole_chats_part_where_the_systems_differ(project):
    opening = [{"from": "system", "value": "Be kind."}, {"from": "human", "value": "Hi?"}]
    call = {"role": "assistant", "tool_calls": [{"function": {"name": "wave"}}]}
    chats = {
        "a": [{"from": "gpt", "value": "Hello"}],
        "b": [call, {"role": "assistant", "content": "Yo"}],
    }
    rows = [{"item": 1, "system": s, "messages": opening + rest} for s, rest in chats.items()]
    longer = {"l": {"kind": "lexical", "metric": "longer"}}
    project.run(task="pairwise", answers=project.write("a.jsonl", rows), judges=longer)
    assert project.table("items")["question"].tolist() == ["system: Be kind.\n\nuser: Hi?"]
    plain, traced = project.table("answers")["answer"]
    assert plain == "Hello" and "wave" in traced and traced.endswith("assistant: Yo")
    with pytest.raises(InputError, match="row 1: messages has no assistant message"):
        project.run(answers=project.write("a.jsonl", [rows[0] | {"messages": opening}]))


def test_a_published_table_as_the_paper_laid_it_out(project):
    judge = project.recorded("j", singles(lambda i, s: i < 3 and s == "a", 4))
    project.write("table 2.csv", "Table 2\nJudge;A;B\nOur Judge;75,0;10\nTheirs;–;\n")
    stack = [{"subject": f"'{system}'", "published": system} for system in "ab"]
    published = {"path": "table 2.csv", "columns": {"metric": "'score'", "unit": "'percent'"}}
    published |= {"stack": stack, "values": {"Our Judge": "j", "–": None}}
    keys = {"answers": project.write("a.csv", answers(4)), "judges": {"j": judge}}
    project.run(task="correctness", published=published, **keys)
    compared = project.table("comparison")[["cell", "status"]].to_numpy().tolist()
    assert compared == [["j/score/a/overall", "match"], ["j/score/b/overall", "differs"]]


def test_a_yaml_file_is_not_taken_for_csv(project):
    path = project.write("results.yaml", 'results:\n  - "output": "Paris, I think"\n')
    with pytest.raises(InputError, match=r"\.yaml files cannot be read.*JSON"):
        project.run(task="correctness", answers=path, labels=path)


def test_published_names_that_differ_in_letter_case_stay_apart(project):
    project.write("paper.csv", "judge,metric,published\nj,C,1\nj,c,1\n")
    published = {"path": "paper.csv", "values": {"C": "coverage", "c": "accuracy"}}
    judges = {"j": project.recorded("j", singles(lambda i, s: i < 3, 4))}
    keys = {"answers": project.write("a.csv", answers(4)), "judges": judges}
    project.run(task="correctness", published=published, **keys)
    assert set(project.table("comparison")["cell"]) == {"j/coverage/overall", "j/accuracy/overall"}


@pytest.mark.parametrize("ours", ["category", "group", "answer"])
def test_a_column_of_labels_may_have_the_name_that_another_is_mapped_to(project, ours):
    rows = [
        {"item": n, "question": "Why?", "answer": "So.", "mine": f"own {n % 2}", ours: "correct"}
        for n in range(4)
    ]
    path = project.write("t.csv", rows)
    labels = {"path": path, "columns": {"answer": None, "verdict": ours}}
    project.run(
        task="correctness",
        answers={"path": path, "columns": {ours: "mine"}},
        labels=labels,
        judges={"j": labels | {"kind": "recorded"}},
    )
    found = project.table("answers" if ours == "answer" else "items")[ours]
    assert list(found) == ["own 0", "own 1"] * 2


def test_a_survey_has_a_column_for_each_item_and_more_rows_of_headers(project):
    survey = [("Response ID", "How good?", "And this?"), ['{"ImportId":"x"}'] * 3]
    survey += [("R_1", 4, 2), ("R_2", 5, "")]
    path = project.write("s.csv", [dict(zip(["Id", "Q1", "Q2"], r, strict=True)) for r in survey])
    stack = [{"item": f"'q{n}'", "verdict": f"Q{n}"} for n in (1, 2)]
    answers = [{"item": f"q{n}", "question": "Why?", "answer": "So."} for n in (1, 2)]
    project.run(
        task="rating",
        scale=[1, 5],
        answers=project.write("a.csv", answers),
        labels={"path": path, "records": "[2:]", "columns": {"rater": "Id"}, "stack": stack},
    )
    votes = project.table("labels")[["item", "rater", "value"]].to_numpy().tolist()
    assert sorted(votes) == [["q1", "R_1", 4], ["q1", "R_2", 5], ["q2", "R_1", 2]]
