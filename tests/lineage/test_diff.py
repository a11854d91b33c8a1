import json
import shutil

import pandas as pd
import pytest
from helpers import (
    alphabetical,
    answers,
    column,
    judge_keys,
    of_traces,
    pairs,
    singles,
    traces,
)

import judgeaudit
from judgeaudit.commands.plan import plan
from judgeaudit.lineage.changes import Change, cells_that_can_move
from judgeaudit.lineage.diff import diff
from judgeaudit.lineage.pairing import same


def test_diff_pairs_the_items_and_lists_flips_and_ranks(again):
    judge_keys(temperature=0.5)(again)
    assert "k/ipi/overall" not in plan(again.set().study, again.work)["cells"]
    again.run_jobs()
    found = json.loads(again.cli("diff", "study.yaml", "--json").stdout)
    (accuracy,) = (row for row in found["moved"] if row["cell"] == "j/accuracy/overall")
    assert (
        same(accuracy["shared_difference"], -0.5) and accuracy["low"] < -0.5 < accuracy["high"] < 0
    )
    assert [(row["first"], row["old"], row["new"]) for row in found["flipped"]] == [
        ("b", "second", "first")
    ] * 12
    assert {"judge": "j", "metric": "ipi", "slice": "overall", "old": 1, "new": 2} in found["ranks"]
    brief = again.cli("diff", *again.work.runs).stdout.strip().splitlines()
    assert brief[1].startswith("  j/accuracy/overall: 1 → 0.5") and len(brief) < 22
    assert "j/ipi/overall: 0 → 1" in brief[2]
    assert "item q011" in again.cli("diff", "study.yaml", "--all").stdout
    assert diff(*again.work.runs)["added"] == []
    assert "temperature" in again.cli("diff", "study.yaml").stdout


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("sheet.csv", ["j/ipi", "k/ipi", "k/accuracy"]),
        ("votes.csv", ["j/ipi", "k/accuracy"]),
    ],
)
def test_a_file_with_several_uses_moves_the_cells_of_each(project, file, expected):
    votes = pairs(alphabetical, ordered=False)
    sheet = [row | {"question": "Q", "first_answer": "x", "second_answer": "y"} for row in votes]
    project.write("sheet.csv", sheet)
    judges = {"j": project.recorded("votes", votes), "k": project.recorded("k", votes)}
    project.set(task="pairwise", answers="sheet.csv", labels=file, judges=judges)
    change, last = Change("input", file, "dataset", "old", "new"), project.leaderboard()
    moving = cells_that_can_move([change], project.study.config, last)
    assert [c for c in ("j/ipi", "k/ipi", "k/accuracy") if f"{c}/overall" in moving] == expected


def classified(project, classes, verdict):
    project.write("answers.csv", answers(systems="a"))
    judges = {"j": project.recorded("j", singles(lambda i, _: verdict(i), systems="a"))}
    project.run_jobs(task="classification", classes=classes, answers="answers.csv", judges=judges)


@pytest.mark.parametrize("classes", [["ham", "spam"], ["Spam", "HAM"], ["eggs", "spam", "ham"]])
def test_a_class_is_compared_by_its_name_and_not_its_place(project, classes):
    classified(project, ["spam", "ham"], lambda item: "spam")
    classified(project, classes, lambda item: "ham" if item == 3 else "spam")
    (flip,) = diff(*project.work.runs)["flipped"]
    assert (flip["item"], flip["old"], flip["new"].lower()) == ("q003", "spam", "ham")


def test_a_pointwise_judges_ratings_are_not_read_as_preferences(project):
    project.write("answers.csv", answers())
    for a, b in ((1, 2), (0, 1)):
        rate = f"def rate(trial): return '[[{a}]]' if trial['answer'][0] == 'a' else '[[{b}]]'"
        project.write(f"rates_{a}.py", rate)
        keys = {"function": f"rates_{a}:rate", "strategy": "pointwise", "scale": [0, 5]}
        judges = {"j": {"kind": "python", **keys}}
        project.run_jobs(task="pairwise", answers="answers.csv", judges=judges)
    flips = {(row["first"], row["old"], row["new"]) for row in diff(*project.work.runs)["flipped"]}
    assert flips == {("a", 1, 0), ("b", 2, 1)}
    verdicts = judgeaudit.load(project.work.results).verdicts
    said = set(zip(verdicts["first"] + verdicts["second"], verdicts["verdict"], strict=True))
    assert said == {("a", "0"), ("b", "1"), ("ab", "second"), ("ba", "first")}


def test_a_flip_names_its_criterion_and_repeat(project):
    project.write("answers.csv", answers())
    rows = [
        row | {"criterion": criterion, "repeat": repeat}
        for row in singles(lambda *_: "correct")
        for criterion in ("true", "kind")
        for repeat in (0, 1)
    ]
    for verdict in ("correct", ""):
        rows[3]["verdict"] = verdict
        judges = {"j": project.recorded("j", rows)}
        project.set(task="correctness", answers="answers.csv", criteria=["true", "kind"])
        project.run_jobs(judges=judges)
    listed = project.cli("diff", "study.yaml", "--all").stdout
    assert "j, item q000, a, kind, repeat, repeat 1: correct → unparsed" in listed


def test_ids_that_passed_to_other_questions_are_warned_of(project):
    table = traces(30)
    of_traces(project, table, j=column("cheap")).run_jobs()
    of_traces(project, table.assign(cheap=table["strong"]), j=column("cheap")).run_jobs()
    assert diff(*project.work.runs)["warnings"] == []
    renumbered = table.drop(index=20).assign(item=table["item"][:29].tolist())
    of_traces(project, renumbered, j=column("cheap")).run_jobs()
    (warning,) = diff(*project.work.runs)["warnings"]
    assert "differs in 9 of the 29 pairs, such as item 't0020'" in warning


def test_cells_from_another_run_are_warned_of(project):
    for name in ("cheap", "strong"):
        of_traces(project, traces(60), **{'=j,"é': column(name)}).run_jobs()
    old, new = project.work.runs
    path = new / "metrics.csv"
    path.write_text("\ufeff" + path.read_text(), newline="\r\n")
    assert diff(old, new)["warnings"] == []
    shutil.copy(old / "metrics.csv", new)
    (warning,) = diff(old, new)["warnings"]
    assert warning.startswith(f"{path} has been edited, or is from another run")
    assert "Name a second one" in project.cli("diff", old, status=2).stderr


def test_a_bundled_study_is_not_taken_for_a_folder_of_its_name(project):
    project.write("qa-mini/metrics.csv", "cell\n")
    assert "has not been run twice" in project.cli("diff", "qa-mini", status=2).stderr


def test_a_judge_is_not_taken_for_one_whose_name_it_starts_with(project):
    judges = {"gpt-4": column("cheap"), "gpt-4.1": column("cheap", price={"call": 1})}
    of_traces(project, traces(30), **judges).run_jobs()
    assert "gpt-4.1" not in project.cli("explain", "study.yaml", "gpt-4/accuracy/overall").stdout
    planned = plan(project.set(judges={"gpt-4.1": column("strong")}).study, project.work)
    assert "judges.gpt-4.1.columns" in [change["name"] for change in planned["changes"]]
    assert "gpt-4.1/accuracy/overall" in planned["cells"]


def test_a_new_order_is_told_beside_other_changes(project):
    classified(project, ["spam", "ham"], lambda item: "spam")
    planned = plan(project.set(classes=["ham", "spam"], title="New").study, project.work)
    assert {change["name"] for change in planned["changes"]} == {"order of classes", "title"}


def test_new_labels_can_move_a_judge_whose_threshold_is_chosen_on_them(project):
    table, best = traces(80), column("points", scale=[0, 10], pass_at="best")
    panel = {"kind": "panel", "members": ["best", "plain"]}
    of_traces(project, table, best=best, plain=column("cheap"), panel=panel)
    labels = table[["item"]].assign(verdict=table["human"])
    project.run_jobs(labels=project.write("labels.csv", labels.to_csv(index=False)))
    project.write("labels.csv", labels.assign(verdict=table["points"] > 8).to_csv(index=False))
    planned = plan(project.study, project.work)["cells"]
    project.run_jobs()
    moved = {row["cell"] for row in diff(*project.work.runs)["moved"]}
    assert {"best/pass_rate/overall", "panel/coverage/overall"} <= moved <= set(planned)
    assert "plain/pass_rate/overall" not in planned


def test_an_interval_that_moves_at_one_end_is_counted(project):
    project.set(task="correctness", answers=project.write("answers.csv", answers(30)))
    judges = {"j": project.recorded("j", singles(lambda *_: "incorrect", 30))}
    for size in (20, 30):
        project.run_jobs(judges=judges, sample=size)
    then, now = (pd.read_csv(run / "metrics.csv") for run in project.work.runs)
    assert then["value"].equals(now["value"]) and (then["value"] == 0).any()
    ends = then[["low", "high"]].compare(now[["low", "high"]])
    assert diff(*project.work.runs)["intervals_moved"] == len(ends)


def test_an_upgrade_takes_one_line_and_hides_no_edit(project):
    of_traces(project, traces(30), j=column("cheap")).run_jobs()
    path = project.work.runs[1] / "manifest.json"
    manifest = json.loads(path.read_text())
    for stage in manifest["stages"].values():
        stage["code"] = "earlier"
    path.write_text(json.dumps(manifest))
    planned = project.set(title="New", seed=5).cli("plan", "study.yaml").stdout
    project.run_jobs()
    for printed in (planned, project.cli("diff", "study.yaml").stdout):
        assert printed.index("seed: 0 → 5") < printed.index("title:") < printed.index("the code")
        assert printed.count("the code") == 1 and "compare and report stages changed" in printed
    assert [cause["kind"] for cause in diff(*project.work.runs)["causes"]].count("code") == 9


LONG = {f"word {n}": "correct" for n in range(30)}


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        (LONG, LONG | {"word 29": "incorrect"}, 'key.word 29: "correct" → "incorrect"'),
        ({"values": LONG}, {"values": LONG | {"n/a": None}}, "key.values.n/a: unset → null"),
        ({"a": 1, "b": 2}, {"b": 3}, "key.a: 1 → unset and key.b: 2 → 3"),
        ("x" * 200 + "a", "x" * 200 + "b", f'key: …{"x" * 30}a" → …{"x" * 30}b"'),
        (None, "x" * 200, f'key: unset → "{"x" * 119}…'),
        ("Qualität", "质量", 'key: "Qualität" → "质量"'),
        ([{"min": 0.8, **LONG}], [{"min": 0.7, **LONG}], "key.0.min: 0.8 → 0.7"),
        ([1, 2], [1, 3], "key: [1,2] → [1,3]"),
    ],
)
def test_a_changed_key_shows_the_part_that_differs(old, new, told):
    assert str(Change("key", "key", "dataset", old, new)) == told


def test_a_probe_that_comes_or_goes_is_only_named(again):
    again.run_jobs(probes=["repeat"])
    planned = plan(again.set(probes=["format"]).study, again.work)
    told = {change["text"] for change in planned["changes"]}
    assert told == {"probes.repeat was removed", "probes.format was added"}
