"""A setting that a message proposes is pasted into the study, which must then be right."""

import re

import pytest
from helpers import answers, singles
from ruamel.yaml import YAML

from judgeaudit.core.errors import InputError

LABELS = singles(lambda item, system: "correct" if system == "a" else "incorrect")
OPPOSITE = singles(lambda item, system: "incorrect" if system == "a" else "correct")


@pytest.fixture
def graded(project):
    files = {"answers": answers(), "labels": LABELS}
    written = {key: project.write(f"{key}.csv", rows) for key, rows in files.items()}
    return project.set(task="correctness", **written)


def accuracy(project, **judge):
    cell = project.run(judges={"j": {"kind": "recorded", **judge}})["j/accuracy/overall"]
    return cell["value"], cell["n"]


def refusal(project, **judge):
    with pytest.raises(InputError) as refused:
        accuracy(project, **judge)
    return str(refused.value)


def pasted(pattern, message):
    return YAML(typ="safe", pure=True).load(re.search(pattern, message)[1])


@pytest.mark.parametrize(
    "failure",
    [
        "n/a\nretry",
        "no\tidea",
        "C:\\error",
        'can\'t "tell"',
        "{status: 500} # late",
        "The judge gave no answer, because the service said that it was overloaded. " * 2 + "529",
    ],
)
def test_one_setting_covers_every_unknown_verdict(graded, failure):
    words = {"correct": "supported", "incorrect": "refuted"}
    rows = [row | {"verdict": words[row["verdict"]]} for row in LABELS]
    rows[5]["verdict"] = failure
    path = graded.write("v.csv", rows)
    values = pasted(r"with values: (\{.*\}), where", refusal(graded, path=path))
    assert values == dict.fromkeys(["supported", "refuted", failure], "VERDICT")
    assert "into 'VERDICT', which is not" in refusal(graded, path=path, values=values)
    meant = dict(zip(values, ["correct", "incorrect", None], strict=True))
    assert accuracy(graded, path=path, values=meant) == (1, 23)


@pytest.mark.parametrize("header", ["verdict", "Judge's output"])
def test_replies_in_the_column_of_verdicts(graded, header):
    said = "I checked {item} against what I know of it. <ans>{verdict}</ans>"
    rows = [{"item": r["item"], "system": r["system"], header: said.format(**r)} for r in LABELS]
    message = refusal(graded, path=graded.write("v.csv", rows), columns={"verdict": header})
    assert len(message) < 500
    assert accuracy(graded, path="v.csv", **pasted(r"(columns: \{.*?\})\.", message)) == (1, 24)


def test_labels_are_not_taken_for_replies(graded):
    graded.write("labels.csv", [r | {"verdict": f"{r} was looked at"} for r in LABELS])
    message = refusal(graded, path=graded.write("v.csv", LABELS))
    assert "24 such texts" in message and "reply" not in message


def test_a_column_of_replies_is_refused_without_reading_them_all(graded):
    graded.write("answers.csv", answers(150))
    path = graded.write("v.csv", singles(lambda item, system: f"{system} got {item} right", 150))
    assert "over 200 such texts" in refusal(graded, path=path)


def by(column, name, rows):
    return [row | {column: name} for row in rows]


def both(column):
    return by(column, "good", LABELS) + by(column, "bad", OPPOSITE)


NESTED = [
    row | {"by": {"model": name}}
    for name, rows in (("good", LABELS), ("bad", OPPOSITE))
    for row in rows
]
RUNS = [{"by": "good", "rows": LABELS}, {"by": "bad", "rows": OPPOSITE}]
OF_THE_PARENT = {"columns": {"judge": "parent.by"}}


@pytest.mark.parametrize(
    ("files", "keys"),
    [
        ({"v.csv": both("Grader Model")}, {"path": "v.csv"}),
        ({"v.csv": both("llm")}, {"path": "v.csv"}),
        ({"v.csv": both("llm")}, {"path": "v.csv", "records": "[?item != 'none']"}),
        ({"v.json": {"out": {"rows": both("llm")}}}, {"path": "v.json", "records": "out.rows"}),
        (
            {"v.json": {"runs": [{"rows": both("llm")}]}},
            {"path": "v.json", "records": ["runs", "rows"]},
        ),
        ({"v.jsonl": NESTED}, {"path": "v.jsonl", "columns": {"judge": "by.model"}}),
        ({"v.jsonl": RUNS}, {"path": "v.jsonl", "records": "rows", **OF_THE_PARENT}),
        (
            {"v.json": {"runs": RUNS}},
            {"path": "v.json", "records": ["runs", "rows"], **OF_THE_PARENT},
        ),
        ({"r/good.csv": LABELS, "r/bad.csv": OPPOSITE}, {"path": "r/{Model}.csv"}),
    ],
)
def test_two_judges_in_one_table_are_told_how_to_part(graded, files, keys):
    for name, rows in files.items():
        graded.write(name, rows)
    message = refusal(graded, **keys)
    for name, expected in (("good", 1), ("bad", 0)):
        setting = pasted(r"its own (.*)\. Remove", message.replace("NAME", name))
        assert accuracy(graded, **keys | setting) == (expected, 24)


def test_no_filter_is_proposed_for_a_name_that_no_filter_sees(graded):
    rows = [row | {"other": "incorrect"} for row in LABELS]
    stack = [{"judge": "'good'"}, {"judge": "'bad'", "verdict": "other"}]
    assert "its own stack, with" in refusal(graded, path=graded.write("v.csv", rows), stack=stack)
    assert accuracy(graded, path="v.csv", stack=stack[:1]) == (1, 24)
    path = graded.write("v.json", {"runs": {"good": LABELS, "bad": OPPOSITE}})
    keyed = {"records": ["runs", "value"], "columns": {"judge": "parent.key"}}
    assert "its own records, with" in refusal(graded, path=path, **keyed)
    assert accuracy(graded, path=path, records="runs.good") == (1, 24)


def test_a_column_that_numbers_repeats(graded):
    rows = by("run", 1, LABELS) + by("run", 2, OPPOSITE)
    rows = [{"request": f"r{n}", **row} for n, row in enumerate(rows)]
    message = refusal(graded, path=graded.write("v.csv", rows))
    assert accuracy(graded, path="v.csv", **pasted(r"add (columns: \{.*?\})", message)) == (1, 24)


def test_no_filter_is_proposed_where_no_column_could_serve(graded):
    assert "records" not in refusal(graded, path=graded.write("v.csv", LABELS + OPPOSITE))


def test_a_file_of_answers_for_each_system(graded):
    for system in "ab":
        own = [row for row in answers() if row.pop("system") == system]
        graded.write(f"runs/{system}.csv", own)
    message = refusal(graded.set(answers="runs/{part}.csv"), path=graded.write("v.csv", LABELS))
    graded.set(answers={"path": "runs/{part}.csv", **pasted(r"add (columns: \{.*?\})", message)})
    assert accuracy(graded, path="v.csv") == (1, 24)


@pytest.mark.parametrize("path", ["r/{system}, final.csv", "r/*.csv"])
def test_an_encoding_is_named_for_all_the_parts(graded, path):
    for system in "ab":
        lines = [f"{r['item']},{system},{r['verdict']},é" for r in LABELS if r["system"] == system]
        text = "\n".join(["item,system,verdict,note", *lines])
        graded.write(f"r/{system}, final.csv", text.encode("cp1252"))
    assert accuracy(graded, **pasted(r"as in (\{.*\})", refusal(graded, path=path))) == (1, 24)


def test_a_prompt_is_not_told_to_name_its_encoding(graded, server):
    prompt = graded.write("p.j2", "Jugé: {{ question }} {{ answer }}".encode("cp1252"))
    with pytest.raises(InputError, match=r"p\.j2 is not UTF-8 text\. Save it as UTF-8\.$"):
        graded.run(judges={"j": server.judge(prompt=prompt)})


@pytest.mark.parametrize(("header", "hint"), [("id", "Did you mean 'id'?"), ("case", "Known: ")])
def test_a_missing_column_is_not_taken_for_another_of_ours(graded, header, hint):
    rows = [{header: r["item"], "system": r["system"], "verdict": r["verdict"]} for r in LABELS]
    assert f"no column 'item'. {hint}" in refusal(graded, path=graded.write("v.csv", rows))


def test_rows_that_lie_deep_in_a_document(graded):
    path = graded.write("v.json", {"version": 1, "results": {"rows": LABELS}})
    assert "If its rows are in 'results', give their path" in refusal(graded, path=path)


def test_values_beside_a_file_of_replies_is_warned_of(graded):
    rows = [{**r, "verdict": "", "reply": f"<ans>{r['verdict']}</ans>"} for r in OPPOSITE]
    path, exchanged = graded.write("v.csv", rows), {"correct": "incorrect", "incorrect": "correct"}
    assert accuracy(graded, path=path, values=exchanged) == (0, 24)
    assert "judges.j.values has no effect" in graded.notes and "j.parser.values" in graded.notes
    assert accuracy(graded, path=path, parser={"values": exchanged}) == (1, 24)
    assert accuracy(graded, path=graded.write("v.csv", OPPOSITE), values=exchanged) == (1, 24)
    assert "has no effect" not in graded.notes


TURNED = {"true": "incorrect", "false": "correct"}


def flagged(yes, no):
    """Yes marks the answers that people failed."""
    return [row | {"verdict": no if row["verdict"] == "correct" else yes} for row in LABELS]


@pytest.mark.parametrize(
    ("values", "cells"),
    [
        (TURNED, ("t", "f")),
        (TURNED, ("1.0", "0.0")),
        ({"Yes": "incorrect", "No": "correct"}, ("TRUE", "FALSE")),
        ({"1": "0", "0": "1"}, ("True", "False")),
        ({"true": "incorrect"}, ("true", "false")),
    ],
)
def test_another_spelling_of_a_yes_that_fails_is_warned_of(graded, values, cells):
    path = graded.write("v.csv", flagged(*cells))
    assert accuracy(graded, path=path, values=values)[0] < 1
    more = pasted(r"add (\{.*?\}) to values", graded.notes)
    assert accuracy(graded, path=path, values=values | more) == (1, 24)
    assert "says nothing" not in graded.notes

    accuracy(graded.set(labels={"path": path, "values": values}), path="labels.csv")
    assert "says nothing of" in graded.notes and "in v.csv" in graded.notes


@pytest.mark.parametrize(
    ("values", "cells"),
    [
        ({"1": "incorrect", "2": "correct"}, ("0", "2")),
        ({"yes": "correct", "no": "incorrect"}, ("f", "t")),
        ({"0": None}, ("false", "true")),
        (TURNED, ("incorrect", "correct")),
        (TURNED | {"t": "correct", "f": "incorrect"}, ("F", "T")),
    ],
)
def test_values_that_leave_no_doubt_about_true(graded, values, cells):
    assert accuracy(graded, path=graded.write("v.csv", flagged(*cells)), values=values) == (1, 24)
    assert "says nothing" not in graded.notes


def replying(graded, rows, form):
    replies = [row | {"verdict": "", "reply": form % row["verdict"]} for row in rows]
    return graded.write("v.csv", replies)


@pytest.mark.parametrize(
    ("finder", "form"),
    [
        ({"regex": r"Invented: (\w+)"}, "Invented: %s"),
        ({"json_field": "invented"}, '{"invented": "%s"}'),
    ],
)
def test_true_is_in_doubt_where_a_parser_takes_yes_for_a_fault(graded, finder, form):
    path = replying(graded, flagged("yes", "no")[:16] + flagged("true", "false")[16:], form)
    parser = finder | {"values": {"yes": "incorrect", "no": "correct"}}
    assert accuracy(graded, path=path, parser=parser) == (1, 16)
    offered = pasted(r"parser: (\{.*\}), with", graded.notes)
    assert offered["values"] == parser["values"] | dict.fromkeys(TURNED, "VERDICT")
    offered["values"] |= TURNED
    assert accuracy(graded, path=path, parser=offered) == (1, 24)
    usual = finder | {"values": {"yes": "correct", "no": "incorrect"}}
    assert accuracy(graded, path=path, parser=usual) == (0, 24)


def test_a_proposed_parser_says_how_it_reads_true(graded):
    path = replying(graded, flagged("true", "false"), '{"invented": %s}')
    accuracy(graded, path=path)
    parser = pasted(r"read with judges.j.parser: (\{.*?\})", graded.notes)
    parser |= pasted(r"marks a fault, give it (values: \{.*?\})", graded.notes)
    assert accuracy(graded, path=path, parser=parser) == (1, 24)
    accuracy(graded, path=replying(graded, LABELS, '{"grade": "%s"}'))
    assert "can be read with" in graded.notes and "marks a fault" not in graded.notes


def test_a_class_named_true_is_not_said_to_be_taken_for_correct(graded):
    rows = flagged("true", "false")
    graded.set(task="classification", classes=["true", "false"], labels=graded.write("l.csv", rows))
    path = replying(graded, rows, '{"claim": %s}')
    accuracy(graded, path=path)
    assert "marks a fault" not in graded.notes
    parser = pasted(r"read with judges.j.parser: (\{.*?\})", graded.notes)
    assert accuracy(graded, path=path, parser=parser) == (1, 24)
