"""init on files as users have them, and the raters' sheet."""

import pytest
from helpers import answers, read_csv, start_and_run

from judgeaudit.commands import exports
from judgeaudit.core.errors import InputError


def values(project):
    return project.table("metrics").set_index("cell")["value"]


def test_init_without_a_file_runs_and_overwrites_nothing(project):
    project.cli("init")
    assert (
        "Agreement with model labels"
        in (project.leaderboard().folder / "leaderboard.md").read_text()
    )
    assert "exists" in project.cli("init", status=2).stderr


def test_a_messy_spreadsheet_with_a_column_per_rater(project):
    project.write(
        "sheet.csv",
        "\ufeffSupport review;;;;;;;;\r\n\r\n"
        "Case ID;Prompt;Response;Gold 1;Gold 2;GPT verdict;Rater 1;Rater 2;Rater 3\r\n"
        "01;Capital?;Paris;paris;City of Light;PASS;Yes;yes;no\r\n;;;;;;;;\r\n"
        "02;Largest?;City of Light;Paris;City of Light;fail;yes;Yes ;\r\n"
        "03;Smallest?;Rome;Paris;;N/A;no;no;no\r\n",
    )
    start_and_run(project, "sheet.csv")
    found = values(project)
    assert found["gpt_verdict/accuracy/overall"] == 0.5
    assert (
        found["exact-match/accuracy/overall"] == found["rater_1/cohen_kappa/rater_2/overall"] == 1
    )
    assert set(project.table("items")["fields"]) == {"{}"}, "no label reaches a judge"


def test_a_pair_per_row_as_in_chatbot_arena(project):
    def chat(text):
        return [{"role": "user", "content": "Hi?"}, {"role": "assistant", "content": text}]

    votes = [("x", "yy", "model_b"), ("yy", "x", "model_a"), ("x", "zzz", "tie (bothbad)")]
    rows = [
        {
            "question_id": 7,
            "turn": 1,
            "model_a": a,
            "model_b": b,
            "winner": winner,
            "judge": f"user{n}",
        }
        | {"conversation_a": chat(a), "conversation_b": chat(b)}
        for n, (a, b, winner) in enumerate(votes)
    ]
    start_and_run(project, project.write("arena.jsonl", rows))
    assert project.table("items")[["item", "question"]].to_numpy().tolist() == [["7-1", "Hi?"]]
    assert project.table("answers")["answer"].tolist() == ["x", "yy", "zzz"]
    assert values(project)["human/win_rate/x/overall"] == 0.25
    assert values(project)["longer-wins/accuracy/overall"] == 0.5


def test_a_zero_in_a_pair_is_not_guessed_at(project):
    rows = [{"prompt": f"Q{n}", "response_a": "a", "response_b": "b", "label": n} for n in range(3)]
    with pytest.raises(InputError, match=r"row 2: values: turns '0' into 'SAY WHICH'"):
        start_and_run(project, project.write("pairs.csv", rows))
    text = project.path.read_text()
    for meaning in ("tie", "first", "second"):
        text = text.replace("SAY WHICH", meaning, 1)
    project.write("study.yaml", text)
    project.run()
    assert values(project)["human/win_rate/first answer/overall"] == 0.5


def test_classes_are_not_offered_for_the_verdicts_of_pairs(project):
    rows = [{"prompt": f"Q{n}", "response_a": "a", "response_b": "b", "label": n} for n in range(3)]
    said = project.cli("init", project.write("pairs.csv", rows)).stdout
    assert "--value 0=tie" in said and "--classes" not in said


def test_a_column_per_system_and_a_winner_by_name(project):
    project.write("a.csv", "item,question,Old,New\n1,Q,x,y\n")
    spec = {"path": "a.csv", "columns": {"answer": ["Old", "New"]}}
    judge = project.recorded("j", [{"item": 1, "first": "old", "second": "new", "verdict": "new"}])
    assert (
        project.values(task="pairwise", answers=spec, judges={"j": judge})["j/win_rate/new/overall"]
        == 1
    )


def test_the_raters_sheet_is_blind_and_loads_back(project):
    rows = [
        r | {"answer": "=good" if r["system"] == "ours" else "bad"}
        for r in answers(60, ["ours", "theirs"])
    ]
    longer = {"longer": {"kind": "lexical", "metric": "longer"}}
    project.set(
        task="pairwise", answers=project.write("a.csv", rows), judges=longer, labels="sheet.csv"
    )
    exports.write_sheet(
        project.folder / "sheet.csv", exports.label_rows(project.study, project.work, True, 30)
    )
    text = (project.folder / "sheet.csv").read_text(encoding="utf-8-sig")
    assert "ours" not in text and ",=" not in text
    sheet = read_csv(project.folder / project.write("sheet.csv", text))
    assert len(sheet) == 30 and 5 < sum("good" in row["first_answer"] for row in sheet) < 25
    project.write(
        "sheet.csv",
        [r | {"verdict": "first" if "good" in r["first_answer"] else "second"} for r in sheet],
    )
    cells = project.run()
    assert (
        cells["human/win_rate/ours/overall"]["value"],
        cells["human/win_rate/ours/overall"]["n"],
    ) == (1, 30)
    assert cells["longer/corrected_win_rate/ours/overall"]["value"] == 1
