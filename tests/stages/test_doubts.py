"""Sheets as they come back from raters and from users' own pipelines."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from helpers import alphabetical, answers, column, of_traces, pairs, singles, traces

import judgeaudit
from judgeaudit.commands.exports import label_rows, trial_rows


def sheet(project, task="correctness", rows=None):
    project.write("a.csv", rows or answers())
    project.set(task=task, answers="a.csv", labels="l.csv")
    verdict = "first" if task == "pairwise" else "correct"
    return [row | {"verdict": verdict} for row in label_rows(project.study, project.work, True, 12)]


def test_each_raters_copy_is_named_by_its_file(project):
    rows = sheet(project)
    project.write("sheets/one.csv", rows)
    project.write("sheets/two.csv", [rows[0] | {"rater": "two"}, *rows[1:]])
    project.run(labels="sheets/{rater}.csv")
    assert project.table("labels")["rater"].value_counts().to_dict() == {"one": 24, "two": 24}
    assert not project.notes


@pytest.mark.parametrize("task", ["correctness", "pairwise"])
def test_labels_of_answers_that_have_since_changed_are_warned_of(project, task):
    project.write("l.csv", rows := sheet(project, task))
    project.run()
    assert "quotes another" not in project.notes
    project.write("a.csv", [answers()[0] | {"answer": "Better now"}, *answers()[1:]])
    project.run()
    row = next(n for n, row in enumerate(rows, 2) if "a says 0" in row.values())
    assert f"l.csv quotes another answer than the study has in 1 row, first in row {row}." in (
        project.notes
    )


@pytest.mark.parametrize(
    ("answer", "saved"),
    [
        ("one\r\ntwo ", "one\ntwo"),
        ("- a point", "'- a point"),
        ("1.50", "1.5"),
        ("true", "TRUE"),
        ("long " * 8000, ("long " * 8000)[:32767]),
        ("Paris", ""),
    ],
    ids=lambda text: text[:9],
)
def test_what_a_spreadsheet_changes_is_no_other_answer(project, answer, saved):
    rows = sheet(project, rows=[row | {"answer": answer} for row in answers()])
    project.write("l.csv", [row | {"answer": saved} for row in rows])
    project.run()
    assert not project.notes


def test_a_raters_own_answer_is_no_quotation(project):
    sheet(project)
    votes = [{"answer": row.pop("verdict"), **row} for row in singles(lambda *_: "correct")]
    project.run(labels={"path": project.write("l.csv", votes), "columns": {"verdict": "answer"}})
    assert not project.notes


def test_recorded_verdicts_are_held_to_the_answers_of_their_baseline(project):
    project.set(task="pairwise", answers=project.write("a.csv", answers()), probes=["format"])
    project.set(judges={"j": {"kind": "recorded", "path": "v.jsonl"}})
    trials = trial_rows(project.study, project.work, True)
    project.write("v.jsonl", [row | {"verdict": "tie"} for row in trials])
    project.run()
    assert "quotes another" not in project.notes
    project.write("a.csv", [answers()[0] | {"answer": "Better now"}, *answers()[1:]])
    project.run()
    assert "v.jsonl quotes another answer than the study has in 2 rows" in project.notes


@pytest.mark.parametrize(
    ("raters", "warning"),
    [
        (["one"] + [""] * 11, "11 of the 12 votes in l.csv name no rater"),
        (["one", "One"] * 6, "'one' and 'One' count as two raters"),
    ],
)
def test_raters_who_are_not_named_alike_are_warned_of(project, raters, warning):
    sheet(project, "pairwise")
    votes = pairs(lambda *_: "tie", ordered=False)
    project.write("l.csv", [v | {"rater": r} for v, r in zip(votes, raters, strict=True)])
    project.run()
    assert warning in project.notes


@pytest.mark.parametrize("kind", ["lexical", "bypass"])
def test_an_exact_match_that_takes_one_number_for_another(project, server, kind):
    server.script = lambda _: "<ans>INCORRECT</ans>"
    same = [("1,000", "1000"), ("$5.", "5"), ("U-2", "U2"), ("No. 5", "no 5"), ("7", '["-7", "7"]')]
    other = [("-5", "5"), ("3.5", "35"), ("12", "1/2"), (".5", "5"), ("3,5", "35")]
    judges = {
        "lexical": {"kind": "lexical", "metric": "exact_match"},
        "bypass": server.judge(bypass=True),
    }

    def run(both):
        rows = [
            {"item": n, "question": f"Q{n}", "answer": answer, "reference": reference}
            for n, (answer, reference) in enumerate(both)
        ]
        keys = {"answers": project.write("answers.csv", rows), "judges": {"j": judges[kind]}}
        return project.values(task="correctness", **keys)["j/pass_rate/overall"]

    assert run(same) == 1 and "another number" not in project.notes
    assert run(same + other) == 1
    assert "j takes 5 answers with another number" in project.notes
    assert "'-5' for '5' in item '5'" in project.notes


@pytest.mark.parametrize("metric", ["contains", "token_f1"])
def test_a_reference_that_no_spaces_set_apart(project, metric):
    fine = [("東京", "東京"), ("大阪です", "東京"), ("Parisian", "Paris"), ("是 北京", "北京")]
    missed = [("首都は東京です", "東京"), ("答案是42。", "42"), ("서울입니다", "서울")]

    def passed(both):
        rows = [
            {"item": n, "question": f"Q{n}", "answer": answer, "reference": reference}
            for n, (answer, reference) in enumerate(both)
        ]
        project.set(task="correctness", answers=project.write("answers.csv", rows))
        judges = {"j": {"kind": "lexical", "metric": metric}}
        return project.values(judges=judges)["j/pass_rate/overall"] * len(both)

    assert passed(fine) == 2 and "misses" not in project.notes
    assert passed(fine + missed) == pytest.approx(2)
    assert "j misses the reference in 3 answers, such as '東京' in item '4'" in project.notes


@pytest.mark.parametrize(
    ("answer", "warned"),
    [
        ("Paris</s>", True),
        ("<think>Is it Paris ?</think>Lyon", True),
        ("user\nParis or Lyon?\nassistant\nLyon", True),
        ("Paris, where </s> closes a tag", False),
    ],
)
def test_a_lexical_judge_warns_of_raw_output_in_the_answers(project, answer, warned):
    rows = [
        {"item": 1, "system": system, "question": "Q", "answer": text, "reference": "Paris"}
        for system, text in (("clean", "Paris"), ("raw", answer))
    ]
    project.set(task="correctness", answers=project.write("answers.csv", rows))
    found = project.values(judges={"j": {"kind": "lexical", "metric": "exact_match"}})
    assert (found["j/score/clean/overall"], found["j/score/raw/overall"]) == (1, 0)
    assert ("in 1 answer of raw, first in item '1'" in project.notes) == warned


def logged(project, question, **columns):
    table = traces(120).assign(question=[question(n) for n in range(120)], **columns)
    return of_traces(project, table, j=column("cheap"))


def test_a_log_that_repeats_its_questions_gets_a_warning_whose_advice_works(project):
    wrong = np.arange(120) // 6 % 4 == 0
    logged(project, lambda n: f"Why {n // 6}?", cheap=lambda rows: rows["human"] ^ wrong)
    narrow = project.run()["j/accuracy/overall"]
    assert "120 items have only 20 different questions" in project.notes
    assert "{'group': 'question'}" in project.notes and "holdout" not in project.notes
    project.run(holdout={"share": 0.4})
    assert "the holdout may share questions" in project.notes
    grouped = {"path": "traces.csv", "columns": {"group": "question"}}
    wide = project.run(answers=grouped, holdout=None)["j/accuracy/overall"]
    assert wide["high"] - wide["low"] > 2 * (narrow["high"] - narrow["low"]) and not project.notes


@pytest.mark.parametrize(
    ("question", "columns"),
    [
        (lambda n: "Is this polite?", {}),
        (lambda n: f"Why {n % 115}?", {}),
        (lambda n: f"Sum up in {n % 3} lines.", {"context": [f"Text {n}" for n in range(120)]}),
        (lambda n: f"Sum up in {n % 3} lines.", {"group": range(120)}),
    ],
    ids=["one instruction", "a few repeats", "other passages", "groups of one"],
)
def test_questions_that_only_seem_to_repeat_get_none(project, question, columns):
    logged(project, question, **columns).run()
    assert not project.notes


@pytest.mark.parametrize("copies", ["order", "repeat", "probe"])
def test_a_label_on_every_row_is_warned_of_and_the_remedy_makes_it_one_vote(project, copies):
    rows = pairs(lambda i, a, b: alphabetical(i, *(a, b)[:: 1 if i % 3 else -1]))
    if copies != "order":
        each = {"repeat": (0, 1), "probe": ("", "typos")}[copies]
        rows = [row | {copies: value} for row in rows[::2] for value in each]
    project.set(task="pairwise", answers=project.write("a.csv", answers()))
    found = project.values(labels=project.write("l.csv", rows))
    assert found["all raters/fleiss_kappa/overall"] == 1
    assert "l.csv gives 12 labels on several rows each" in project.notes
    once = project.values(labels={"path": "l.csv", "repeated": "last"})
    assert len(project.table("labels")) == 12 and "Warning" not in project.notes
    assert "all raters/fleiss_kappa/overall" not in once
    assert once["human/win_rate/a/overall"] == found["human/win_rate/a/overall"]


@pytest.mark.parametrize(
    ("one", "other", "votes"),
    [("first", "", 12), ("first", "n/a", 12), ("first", "['second', 'second']", 24)],
)
def test_the_other_order_replaces_a_vote_only_with_its_own(project, one, other, votes):
    rows = pairs(lambda _, a, b: one if a < b else other)
    labels = {"path": project.write("l.csv", rows), "repeated": "last", "values": {"n/a": None}}
    project.run(task="pairwise", answers=project.write("a.csv", answers()), labels=labels)
    assert project.table("labels")["value"].tolist() == [1] * votes


def test_votes_that_differ_have_names_or_are_lists_are_no_copies(project):
    rows = singles(lambda i, _: ["correct", "incorrect"][i % 2], systems="a")
    project.set(task="correctness", answers=project.write("a.csv", answers(systems="a")))
    for votes in (
        [*rows, *rows[1:], rows[0] | {"verdict": "incorrect"}],
        [row | {"rater": rater} for row in rows for rater in "xy"],
        [row | {"verdict": str([row["verdict"]] * 2)} for row in rows],
    ):
        project.run(labels=project.write("l.csv", votes))
        assert len(project.table("labels")) == 24 and not project.notes


def log_of(column, values):
    """Each row has an id of its own, so nothing is refused as a duplicate."""
    rows = [(value, n) for value in values for n in range(12)]
    said = [{column: value, "verdict": ("incorrect", "correct")[n % 2]} for value, n in rows]
    return pd.DataFrame(said).assign(human="correct")


def audited(frame, **keys):
    judges = {"j": {"column": "verdict", **keys}}
    found = judgeaudit.audit(frame, task="correctness", judges=judges, labels="human")
    return found.metrics.set_index("cell").loc["j/accuracy/overall", "n"], " ".join(found.notes)


@pytest.mark.parametrize(
    ("column", "names"),
    [
        ("judge", ["big", "small"]),
        ("Grader Model", ["big", "small"]),
        ("judge.model", ["big", "small"]),
        ("judgeVersion", [1, 2]),
    ],
)
def test_several_judges_measured_as_one_are_warned_of_with_two_ways_out(column, names):
    frame = log_of(column, names)
    _, notes = audited(frame)
    assert f"names '{names[0]}' and '{names[1]}'" in notes
    records, unmapped = re.search(r'records: (".*")\..* add (\S+): null', notes).groups()
    records = json.loads(records)
    for keys, used in (
        ({"records": records.replace("NAME", str(names[0]))}, 12),
        ({"columns": {unmapped: None}}, 24),
    ):
        n, notes = audited(frame, **keys)
        assert n == used and "as one judge" not in notes


@pytest.mark.parametrize(
    "values", [["Pass", "Fail"], [True, False], [0.2, 0.7], ["[[A]]", "[[B]]"], ["one", ""]]
)
def test_a_column_of_verdicts_or_of_one_name_is_not_taken_for_several_judges(values):
    assert "as one judge" not in audited(log_of("judge", values))[1]


def test_raters_are_not_taken_for_judges(project):
    log = log_of("evaluator", ["one", "two"]).assign(item=range(24), question="Q", answer="A")
    path = project.write("log.csv", log.to_csv(index=False))
    project.set(task="correctness", answers=path, judges={"j": {"kind": "recorded", "path": path}})
    for columns, is_warned_of in (({}, True), ({"rater": "evaluator"}, False)):
        project.run(labels={"path": path, "columns": {"verdict": "human", **columns}})
        assert ("as one judge" in project.notes) == is_warned_of


def test_items_can_be_their_own_groups(project):
    alone = logged(project, lambda n: f"Why {n // 6}?").run()
    assert "different questions" in project.notes
    grouped = project.run(answers={"path": "traces.csv", "columns": {"group": "item"}})
    assert not project.notes
    assert grouped["j/accuracy/overall"]["n_items"] == alone["j/accuracy/overall"]["n_items"] == 120


def matched(project, references, metric="exact_match", answer="Lyon", **columns):
    rows = [
        {"item": n, "question": f"Q{n}", "answer": answer, "gold": gold}
        for n, gold in enumerate(references)
    ]
    file = {"path": project.write("a.csv", rows), "columns": {"reference": "gold"} | columns}
    judges = {"j": {"kind": "lexical", "metric": metric}}
    return project.values(task="correctness", answers=file, judges=judges)["j/pass_rate/overall"]


@pytest.mark.parametrize("joint", ["|", "; ", " | ", "\n"])
@pytest.mark.parametrize(("metric", "answer"), [("exact_match", "Lyon"), ("contains", "In Lyon.")])
def test_joined_references_get_a_warning_whose_advice_works(project, joint, metric, answer):
    references = [f"Paris{joint}Lyon", f"Lyon{joint}Nice{joint}", "Lyon", f"Nice{joint}Metz"]
    assert matched(project, references, metric, answer) == 0.25
    assert "Only a part of theirs fits 2 answers" in project.notes
    path = json.loads(re.search(r'"split.*\)"', project.notes)[0]).replace("NAME", "gold")
    assert matched(project, references, metric, answer, reference=path) == 0.75
    assert "Only a part" not in project.notes


@pytest.mark.parametrize("written", ["[Paris, Lyon]", '{"New York",Lyon}', 'c("Paris", "Lyon")'])
def test_a_list_as_a_database_or_r_writes_it(project, written):
    assert matched(project, [written, "Lyon"]) == 0.5
    assert "fits 1 answer, such as 'Lyon' in item '0'" in project.notes
    assert "JSON list" in project.notes


@pytest.mark.parametrize(
    ("written", "path"),
    [
        ('{"text": ["Nice", "Lyon"], "answer_start": [3, 9]}', "gold.text"),
        ("{'text': 'Lyon'}", "gold.text"),
        ('[{"text": "Nice"}, {"text": "Lyon"}]', "gold[*].text"),
        ("{'text': array(['Lyon'], dtype=object), 'answer_start': array([3])}", None),
    ],
)
def test_a_reference_inside_an_object(project, written, path):
    assert matched(project, [written, written.replace("Lyon", "Metz")]) == 0
    assert "fits 1 answer, such as 'Lyon' in item '0'" in project.notes
    if path:
        assert path.replace("gold", "NAME") in project.notes
        assert matched(project, [written, written.replace("Lyon", "Metz")], reference=path) == 0.5
        assert "Only a part" not in project.notes


def test_an_answer_inside_an_object(project):
    wrapped = '{"text": "Lyon", "score": 0.9}'
    assert matched(project, ["Lyon", "Nice", "score", wrapped], answer=wrapped) == 0.25
    assert "In 1 answer, a text inside is an exact match" in project.notes


@pytest.mark.parametrize("answer", ["city", '{"town": "Lyon"}'])
def test_neither_a_key_nor_another_object_is_a_missed_answer(project, answer):
    assert matched(project, ['{"city": "Lyon"}'], "contains", answer) == 0
    assert "Only a part" not in project.notes


@pytest.mark.parametrize(
    "references",
    [["Lyon, France"], ["Paris; Nice"], ["Lyon;"], ["[Lyon]"], ["Paris; Lyon", '["Nice", "Metz"]']],
)
def test_references_that_are_no_lists_get_no_warning(project, references):
    matched(project, references)
    assert "Only a part" not in project.notes
