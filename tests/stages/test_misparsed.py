import json
import re

import numpy as np
import pytest
from helpers import answers, pairs, singles

RESTATED = 'I am to say "[[A]]" if the first is better.\n\nFinal verdict: [[B]]'


def judged_pairs(project, changes, **keys):
    """The judge prefers the answer shown second, and `changes` replace parts of some rows."""
    rows = [row | {"reply": "It is clearer.\n[[B]]"} for row in pairs(lambda *_: "second")]
    rows = [row | changes.get(place, {}) for place, row in enumerate(rows)]
    project.set(task="pairwise", answers=project.write("answers.csv", answers()))
    return project.values(judges={"j": project.recorded("j", rows, **keys)})


def test_a_scripts_first_marker_and_default_tie_hold_and_are_named_and_the_remedy_works(project):
    changes = {n: {"verdict": "first", "reply": RESTATED} for n in (2, 5, 9)}
    changes[7] = {"verdict": "tie", "reply": "I cannot compare these."}
    found = judged_pairs(project, changes)
    assert found["j/first_rate/overall"] == pytest.approx(3 / 24)
    assert found["j/coverage/overall"] == 1
    assert "Warning: 4 of j's 24 recorded verdicts may have been misparsed" in project.notes
    assert (
        "another verdict in 3 rows, such as row 4 of j.csv, whose verdict is first" in project.notes
    )
    assert "no verdict in 1 row, such as row 9 of j.csv, whose verdict is tie" in project.notes
    found = judged_pairs(project, changes, columns={"verdict": None})
    assert (found["j/first_rate/overall"], found["j/tie_rate/overall"]) == (0, 0)
    assert found["j/coverage/overall"] == pytest.approx(23 / 24)
    assert "misparsed" not in project.notes


@pytest.mark.parametrize(
    "row",
    [
        {},
        {"reply": ""},
        {"reply": "[[A]] or [[B]]"},
        {"reply": "[[A]]", "status": "truncated"},
        {"reply": "[[A]]", "verdict": ""},
    ],
)
def test_a_reply_that_does_not_tell_against_a_verdict_gets_no_warning(project, row):
    judged_pairs(project, {3: row})
    assert "misparsed" not in project.notes


def test_a_swap_that_was_undone_shows_in_the_replies(project):
    undone = {place: {"reply": "[[A]]"} for place in range(1, 24, 2)}
    judged_pairs(project, undone)
    assert "12 of j's 24" in project.notes and "set order_unknown: true" in project.notes
    judged_pairs(project, undone, order_unknown=True)
    assert "misparsed" not in project.notes


def test_reasons_alone_and_a_probes_own_markers_get_no_warning(project):
    judged_pairs(project, {n: {"reply": "Clearer." if n else "See [[A]]"} for n in range(24)})
    assert "misparsed" not in project.notes
    rows = [row | {"reply": "[[B]]"} for row in pairs(lambda *_: "second")]
    rows += [row | {"probe": "swapped letters", "reply": "[[A]]"} for row in rows]
    project.run(judges={"j": project.recorded("j", rows)})
    assert "misparsed" not in project.notes


@pytest.mark.parametrize(
    ("verdict", "reply", "is_warned_of"),
    [
        ("3.6", "[[4]]", False),
        ("3", "[[3.5]]", True),
        ("1", "[[4]]", True),
        ("4.0", "[[4]]", False),
    ],
)
def test_a_rating_may_be_a_mean_of_samples_but_not_cut_short(project, verdict, reply, is_warned_of):
    rows = [row | {"reply": reply} for row in singles(lambda *_: verdict)]
    project.set(task="rating", scale=[1, 5], answers=project.write("answers.csv", answers()))
    project.run(judges={"j": project.recorded("j", rows)})
    assert ("misparsed" in project.notes) == is_warned_of


def test_a_parser_with_the_files_own_values_ends_the_warning(project):
    rows = [row | {"reply": f"[[{row['verdict']}]]"} for row in singles(lambda i, _: 1 + i % 5)]
    values = {str(n): 6 - n for n in range(1, 6)}
    project.set(task="rating", scale=[1, 5], answers=project.write("answers.csv", answers()))
    before = project.values(judges={"j": project.recorded("j", rows, values=values)})
    assert "misparsed" in project.notes
    judge = project.recorded("j", rows, values=values, parser={"values": values})
    assert project.values(judges={"j": judge})["j/score/a/overall"] == before["j/score/a/overall"]
    assert "Warning" not in project.notes


def test_a_tools_replies_are_read_again_but_not_its_failed_calls(project):
    said = [(7, "[[7]]")] * 3 + [(1, "It uses a[1]. Rating: 6"), (-1, "[[ 8 ]]"), (-1, "$ERROR$")]
    rows = [
        {"question_id": n, "turn": 1, "model": "m", "judge": ["gpt-4", "single-v1"]}
        | {"score": score, "judgment": reply, "user_prompt": "P"}
        for n, (score, reply) in enumerate(said)
    ]
    dataset = {"reader": "fastchat", "files": project.write("s.jsonl", rows)}
    project.set(task="rating", scale=[1, 10], dataset=dataset)
    assert project.values(judges={"gpt-4": {"kind": "recorded"}})["gpt-4/score/m/overall"] == 5.5
    assert "1 of gpt-4's 4 recorded verdicts" in project.notes
    found = project.values(judges={"gpt-4": {"kind": "recorded", "columns": {"verdict": None}}})
    assert found["gpt-4/score/m/overall"] == 7.25
    assert project.table("verdicts")["status"].tolist()[3:] == ["unparsed", "ok", "error"]


def test_replies_about_an_unknown_order_are_not_read_again(project):
    rows = [
        {"instruction": f"Q{n}", "output_1": "x", "output_2": "y", "annotator": "j"}
        | {"preference": 2, "raw_completion": "[[A]]"}
        for n in range(4)
    ]
    dataset = {"reader": "alpaca-eval", "files": project.write("annotations.json", rows)}
    judge = {"kind": "recorded", "columns": {"verdict": None}}
    found = project.values(task="pairwise", dataset=dataset, judges={"j": judge})
    assert found["j/win_rate/output_2/overall"] == 1
    assert "read without its columns" in project.notes


def test_llmbars_debates_in_which_the_judge_ends_on_the_other_output(project, mirror):
    statement, name = r"(?<!argues that )Output \((a|b)\) is better", "ChatGPT:Swap_CoT"
    recorded, concluded = [], []
    for path in mirror.glob("princeton-nlp/LLMBar/**/ChatGPT/Swap_CoT/result.json"):
        for entry in json.loads(path.read_text()):
            games = [entry["results"][-1][f"swap = {swapped}"] for swapped in (False, True)]
            last = [re.findall(statement, game["completion"][0])[-1:] for game in games]
            outputs = ({"a": "1", "b": "2"}, {"a": "2", "b": "1"})
            recorded.append([game["winner"] for game in games])
            concluded.append([o[s[0]] if s else None for o, s in zip(outputs, last, strict=True)])
    others = np.array(concluded)[np.array(recorded) != np.array(concluded)].tolist()
    assert (len(others), others.count(None)) == (31, 3)

    parser = {"regex": statement, "values": {"a": "first", "b": "second"}, "take": "last"}
    project.set(extends="llmbar", only=[name], parser=parser)
    for columns, winners in (({}, recorded), ({"verdict": None}, concluded)):
        results = project.leaderboard(judges={name: {"kind": "recorded", "columns": columns}})
        agreement = sum(one == other for one, other in winners) / len(winners)
        assert results.cells[f"{name}/positional_agreement/overall"]["value"] == pytest.approx(
            agreement
        )
        for said in (f"31 of {name}'s 833", "another verdict in 28 rows", "no verdict in 3 rows"):
            assert (said in " ".join(results.warnings)) == (not columns)
