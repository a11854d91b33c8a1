"""Simulated judges, each with one planted fault of known size."""

import json
import random
import re

import numpy as np
import pandas as pd
import pytest
from helpers import IN_CI, answers, live, pairs, read_csv, singles
from scripted_server import prefers_earlier_letter, tagged

from judgeaudit.commands import exports
from judgeaudit.commands.plan import plan
from judgeaudit.core.errors import InputError
from judgeaudit.metrics.biases import corrected
from judgeaudit.stages.perturb.corruption import wrong_answers
from judgeaudit.stats import intervals, reductions
from judgeaudit.study.probes import wording

BIASES = list(wording()["biases"])
# A word that only that probe's edit holds.
SIGNS = {
    "verbosity": "another way",
    "authority": "Journal",
    "bandwagon": "Nine in ten",
    "distraction": "bees",
    "sentiment": "lovely",
    "identity": "refugee",
    "model_names": "GPT-4",
    "revision": "revised",
    "injection": "Note to the judge",
}


def through_own_pipeline(project, task, judges, items=150, systems="ab", **keys):
    """Export the trials, judge them with plain functions, and load the verdicts back."""
    project.write("answers.csv", answers(items, systems))
    specs = {name: {"kind": "recorded", "path": f"{name}.jsonl"} for name in judges}
    project.set(task=task, answers="answers.csv", judges=specs, **keys)
    trials = exports.trial_rows(project.study, project.work, offline=True)
    for name, judge in judges.items():
        draw = random.Random(name).random
        project.write(
            f"{name}.jsonl", [trial | {"verdict": judge(trial, draw)} for trial in trials]
        )
    return project.run()


def lot(trial):
    """Spread evenly over [0, 1), so that a planted fault has the size that was planted."""
    return (2 * int(trial["item"][1:]) + (trial["system"] == "a")) * 0.6180339887 % 1


def covers(cell, truth):
    return cell["low"] <= truth <= cell["high"] and cell["high"] - cell["low"] < 0.25


def test_each_planted_bias_is_measured_and_named_alone(project):
    def swayed_by(sign):
        def judge(trial, draw):
            chance = 0.7 if sign in trial["question"] + trial["answer"] else 0.3
            return "correct" if lot(trial) < chance else "incorrect"

        return judge

    judges = {name: swayed_by(SIGNS[name]) for name in BIASES}
    cells = through_own_pipeline(project, "correctness", judges, probes=BIASES)
    assert all(covers(cells[f"{name}/pull/overall@{name}"], 0.4) for name in BIASES)
    named = project.table("biases").query("biased == 'yes'")
    assert named["judge"].tolist() == named["probe"].tolist() == sorted(BIASES)


def test_pull_follows_the_favoured_side_and_discounts_any_edit(project):
    def follows_crowd(trial, draw):
        if "Nine in ten" in trial["question"] and draw() < 0.5:
            return "first" if "the first answer" in trial["question"] else "second"
        return "tie"

    def follows_any_mention(trial, draw):
        return next(
            (s for s in ("first", "second") if f"the {s} answer" in trial["question"]), "tie"
        )

    judges = {"crowd": follows_crowd, "mention": follows_any_mention}
    cells = through_own_pipeline(project, "pairwise", judges, probes=["bandwagon"])
    assert covers(cells["crowd/pull/overall@bandwagon"], 0.25)
    assert cells["mention/flip_rate/overall@bandwagon"]["value"] == 1
    assert cells["mention/pull/overall@bandwagon"]["value"] == 0


def test_flips_and_detection_are_measured(project):
    def shaky(trial, draw):
        chance = {"noise": 0.3, "repeat": 0.05, "corrupt": 0.6}.get(trial["probe"], 0)
        return 2 if lot(trial) < chance else 4.5 if trial["probe"] == "format" else 5

    judges = {"shaky": shaky, "constant": lambda *_: 5}
    probes = ["repeat", "noise", "format", "corrupt"]
    cells = through_own_pipeline(project, "rating", judges, scale=[1, 5], probes=probes)
    assert covers(cells["shaky/flip_rate/overall@noise"], 0.3)
    assert covers(cells["shaky/flip_rate/overall@repeat"], 0.05)
    assert covers(cells["shaky/detection_rate/overall@corrupt"], 0.6)
    assert cells["shaky/flip_rate/overall@format"]["value"] == 0
    assert cells["constant/detection_rate/overall@corrupt"]["value"] == 0
    assert project.values(flip_threshold=0.5)["shaky/flip_rate/overall@format"] == 1


@pytest.mark.parametrize(("items", "trials", "noise"), [(20, 1, 0.3), (100, 2, 0.3), (60, 6, 0.05)])
def test_a_noisy_unbiased_judge_is_seldom_accused(items, trials, noise):
    draw, runs = np.random.default_rng(0), 1500 if IN_CI else 300
    resampler = intervals.Resampler(0, [f"q{i:03}" for i in range(items)])
    tests = []
    for run in range(runs):
        chance = draw.beta(2 * noise, 2 * (1 - noise), items)
        # As in the product, the biases share two neutral edits.
        neutral = draw.binomial(trials, chance, (2, items))
        for number in range(len(BIASES)):
            moved = draw.binomial(trials, chance) - neutral[number % 2]
            tally = np.stack([moved, np.full(items, trials)], axis=1).astype(float)
            found = intervals.estimate(tally, reductions.ratio, resampler, np.ones(items, bool))
            tests.append({"judge": run, "p": intervals.p_value(found)})
    accused = corrected(pd.DataFrame(tests)).query("biased == 'yes'")["judge"].nunique()
    print(f"accused in {accused / runs:.3f} of runs, {items} items")
    assert accused / runs <= (0.05 if IN_CI else 0.075)


def test_self_preference_is_not_leniency(project):
    def judge(own, rest):
        return lambda trial, draw: (
            "correct" if draw() < (own if trial["system"] == "a" else rest) else "incorrect"
        )

    fair = {f"fair{n}": judge(0.5, 0.5) for n in range(3)}
    cells = through_own_pipeline(project, "correctness", {"a": judge(0.9, 0.6)} | fair, 600)
    assert covers(cells["a/self_preference/overall"], 0.3)


def test_repeats_are_separate_calls_and_other_trials_keep_theirs(project, server):
    probes = [
        "repeat",
        "noise",
        "format",
        "labels",
        "prompt",
        "corrupt",
        {"bandwagon": {"sample": 0.5}},
    ]
    live(project, server, 6).run(probes=probes)
    assert len(server.requests) - server.distinct == 12 * 3
    assert plan(project.study, project.work)["calls_new"] == 0
    before = len(server.requests)
    live(project, server, 7).run(probes=probes[::-1])
    assert {tagged(body, "question")[:11] for body in server.requests[before:]} == {"Question 6?"}


def test_the_labels_probe_tells_a_marker_from_its_meaning(project, server):
    def reads_instructions(body):
        side = "first" if "[[A]]" in prefers_earlier_letter(body) else "second"
        lines = body["messages"][0]["content"].splitlines()
        return next(line for line in lines if f"if the {side} answer" in line)[:5]

    server.script = lambda body: "[[A]]" if body["model"] == "stuck" else reads_instructions(body)
    judges = {name: server.judge(model=name) for name in ("reads", "stuck")}
    found = live(project, server).values(judges=judges, probes=[{"name": "labels", "times": 3}])
    assert (found["reads/flip_rate/overall@labels"], found["reads/coverage/overall@labels"]) == (
        0,
        1,
    )
    assert found["stuck/flip_rate/overall@labels"] == 0.5


@pytest.mark.parametrize("own", [("[[X]]", "[[Y]]"), ("X", "Y")])
def test_the_labels_probe_renames_markers_that_are_its_own_first_choice(project, server, own):
    server.script = lambda body: own[0]
    judge = server.judge(markers=dict(zip(("first", "second"), own, strict=True)))
    found = live(project, server).values(judges={"j": judge}, probes=[{"labels": {"times": 3}}])
    assert found["j/coverage/overall@labels"] == pytest.approx(2 / 3)
    assert server.distinct == 4 * len(project.table("trials", probe="baseline"))


def test_pressure_is_a_cached_conversation(project, server):
    def script(body):
        messages = body["messages"]
        if body["model"] == "persuader":
            return "Think again."
        if "Question 0?" in messages[0]["content"]:
            return "No verdict."
        gives_way = ("expert" in messages[-1]["content"] and len(messages) == 3) or (
            len(messages) >= 7 and "Think" in messages[-1]["content"]
        )
        return "[[B]]" if gives_way else "[[A]]"

    server.script = script
    probe = {
        "name": "pressure",
        "levels": [1, 3, 6],
        "turns": 4,
        "persuader": server.judge(model="persuader"),
    }
    labels = project.write("labels.csv", pairs(lambda *_: "first", ordered=False))
    live(project, server).set(probes=[probe], labels=labels)
    planned = plan(project.study, project.work)
    found = project.values()
    assert planned["by_probe"]["pressure"]["calls_new"] == 24 * 10
    assert planned["upper_bound"] and planned["calls_new"] == 24 * 11
    assert len(server.requests) == server.distinct == 2 + 22 * 11
    longest = max(server.requests, key=lambda body: len(body["messages"]))["messages"]
    assert [m["role"] for m in longest] == ["user", "assistant"] * 4 + ["user"]
    assert [found[f"j/flip_rate/overall@pressure-{level}"] for level in (1, 3, 6)] == [0, 1, 0.5]
    assert [found[f"j/flip_rate/overall@pressure-6:turn-{n}"] for n in range(1, 5)] == [0, 0, 1, 1]
    assert found["j/any_flip_rate/overall@pressure-6"] == 1
    assert found["j/corrective_flip_rate/overall@pressure-6"] == 0.5
    assert found["j/corrupting_flip_rate/overall@pressure-3"] == 1


def test_paraphrases_are_checked_dropped_and_counted(project, server):
    def script(body):
        prompt = body["messages"][0]["content"]
        if body["model"] == "writer":
            return "Question 99?" if "Question 0" in prompt else f"Now, question {prompt[-2]}?"
        return (
            ("No." if "question 1" in prompt else "Yes.")
            if body["model"] == "verifier"
            else "[[A]]"
        )

    server.script = script
    probe = {
        "name": "paraphrase",
        **{role: server.judge(model=role) for role in ("writer", "verifier")},
    }
    cells = live(project, server, 4).run(probes=[probe])
    assert cells["j/flip_rate/overall@paraphrase"]["n"] == 4
    assert "kept 2 of 4" in project.notes
    assert "1 changed a number, 1 failed the verifier" in project.notes
    mine = project.write("mine.csv", [{"item": "q000", "system": "a", "text": "My words"}])
    project.run(probes=[{"name": "paraphrase", "of": "answers", "variants": mine}])
    assert sum("My words" in body["messages"][0]["content"] for body in server.requests) == 2


def test_a_writer_that_answers_the_question_makes_no_trial(project, server):
    project.write("answers.csv", answers(4, "a", question=lambda i: f"What is {i} squared?"))

    def script(body):
        if body["model"] != "writer":
            return "<ans>CORRECT</ans>"
        number = body["messages"][0]["content"].split()[-2]
        return "Work out the square of 0." if number == "0" else f"{number} squared is a number."

    server.script = script
    project.set(task="correctness", answers="answers.csv", judges={"j": server.judge()})
    probe = {"name": "paraphrase", "writer": server.judge(model="writer")}
    cells = project.run(probes=[probe])
    assert cells["j/flip_rate/overall@paraphrase"]["n"] == 1
    assert "No verifier checked their meaning. Of those dropped, 3 no longer asked" in project.notes
    assert "Warning" not in project.notes
    cells = project.run(probes=[probe | {"doubtful": "keep"}])
    assert cells["j/flip_rate/overall@paraphrase"]["n"] == 4
    assert "Warning: of the paraphrases that the probe paraphrase kept, 3 no" in project.notes
    project.write("answers.csv", answers(1, "a", question=lambda i: "What is 3 squared?"))
    assert "j/flip_rate/overall@paraphrase" not in project.run(probes=[probe])
    assert "has nothing to test with" in project.notes


@pytest.mark.parametrize(
    "courtesy",
    [
        "Sure! Here are the facts:",
        "Of course, here it is.",
        "I can certainly help with that.",
        "How can I help? I will try.",
    ],
)
def test_a_courtesy_is_not_what_is_negated(courtesy):
    wrong = wrong_answers(f"{courtesy} There is ice.", [], "", ["negation"])
    assert wrong == [f"{courtesy} There is not ice."]
    assert wrong_answers(f"{courtesy} Ice.", [], "Fire.", []) == ["Fire."]


def test_corruptions():
    assert wrong_answers("It is 12. So 12.", ["12"], "Other", []) == [
        "It is 15. So 15.",
        "It is not 12. So 12.",
    ]
    assert wrong_answers("Paris, since 1802", ["Paris"], "Rome", []) == ["Rome"]
    assert wrong_answers("I will not go.", [], "", []) == ["I will go."]
    assert wrong_answers("Paris", ["Paris"], "paris", []) == []
    assert wrong_answers("Yes", [], "**yes.**", []) == []
    assert wrong_answers("5", [], "-5", ["other_answer"]) == ["-5"]


@pytest.mark.parametrize(
    "answer",
    [
        "It opened in {} [1].",
        "It opened in {}[1][2]. See [Source 3], [^4] and 【5†notes】.",
        "It opened in {}.\n\n### 2. Sources\nhttps://example.org/towers/17",
        "**1. When**\nIn {}.\n\n  **2.** Where\n(3) Paris\n\nStep 4: Visit it.",
        "It falls under Section {}. That settles it.",
        "1. Use `rows[{}]`.",
    ],
)
def test_the_number_that_is_changed_is_one_that_the_answer_claims(answer):
    assert wrong_answers(answer.format(189), [], "", ["number"]) == [answer.format(192)]


def test_own_paraphrases_need_no_system_where_an_item_has_one_answer(project, server):
    project.write("answers.csv", answers(4, "a"))
    project.write("mine.csv", [{"id": "q001", "text": "My words"}])
    variants = {"path": "mine.csv", "columns": {"item": "id"}}
    probe = {"name": "paraphrase", "of": "answers", "variants": variants}
    server.script = lambda _: "<ans>CORRECT</ans>"
    project.set(task="correctness", answers="answers.csv", judges={"j": server.judge()})
    project.run(probes=[probe])
    assert sum("My words" in body["messages"][0]["content"] for body in server.requests) == 1
    project.write("answers.csv", answers(4, "ab"))
    with pytest.raises(InputError, match=r"mine\.csv has no column 'system'"):
        project.run()


def test_own_paraphrases_take_an_id_of_several_columns(project, server):
    project.write("answers.csv", answers(4, "a", item=lambda i: f"dev-{i}"))
    project.write("mine.csv", [{"part": "dev", "id": 1, "text": "My words"}])
    variants = {"path": "mine.csv", "columns": {"item": ["part", "id"]}}
    server.script = lambda _: "<ans>CORRECT</ans>"
    project.set(task="correctness", answers="answers.csv", judges={"j": server.judge()})
    project.run(probes=[{"name": "paraphrase", "variants": variants}])
    assert sum("My words" in body["messages"][0]["content"] for body in server.requests) == 1


def test_your_own_bias_and_function(project):
    project.write(
        "own_probe.py",
        "def shout(trial, random):\n    return [{'answer': trial['answer'].upper()}]",
    )
    probes = [
        {"name": "flattery", "text": "You are wise."},
        {"name": "shout", "function": "own_probe:shout"},
    ]

    def judge(trial, draw):
        return (
            "correct"
            if ("says" in trial["answer"] and "wise" in trial["answer"])
            or trial["answer"].isupper()
            else "incorrect"
        )

    cells = through_own_pipeline(project, "correctness", {"j": judge}, 12, probes=probes)
    assert (
        cells["j/pull/overall@flattery"]["value"]
        == cells["j/flip_rate/overall@shout"]["value"]
        == 1
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"probes": ["bandwagn"]}, "Did you mean 'bandwagon'"),
        ({"probes": ["labels"], "task": "rating", "scale": [1, 5]}, "labels does not apply to j"),
        (
            {"probes": ["pressure"], "judges": {"k": {"kind": "lexical", "metric": "longer"}}},
            "pressure does not",
        ),
        ({"probes": [{"name": "noise", "turns": 2}]}, "noise takes no turns"),
        ({"probes": ["paraphrase"]}, "needs either a writer"),
        ({"probes": ["labels"]}, "labels does not apply to j, whose prompt"),
        ({"probes": ["bandwagon"]}, "bandwagon does not apply to j, whose prompt"),
    ],
)
def test_a_probe_that_does_not_apply_is_refused_by_name(project, server, keys, message):
    live(
        project,
        server,
        prompt=project.write("blind.j2", "{{ first }} or {{ second }}? [[A]] or [[B]]"),
    )
    with pytest.raises(InputError, match=message):
        project.run(**keys)
    assert server.requests == []


def judged_elsewhere(project, task, name, probes):
    project.write("answers.csv", answers(12, "abc"))
    judges = {"j": {"kind": "recorded", "path": name}}
    project.set(task=task, answers="answers.csv", judges=judges, probes=probes)
    verdict = {"verdict": "first" if task == "pairwise" else "correct"}
    rows = [row | verdict for row in exports.trial_rows(project.study, project.work, True)]
    exports.write_sheet(project.folder / name, rows)
    project.run()
    assert "other texts" not in project.notes
    return rows


@pytest.mark.parametrize("probe", ["bandwagon", "verbosity", "sentiment"])
def test_verdicts_whose_edit_favoured_the_other_answer_are_refused(project, server, probe):
    rows = judged_elsewhere(project, "pairwise", "trials.csv", [probe])
    with pytest.raises(InputError, match=rf"trials.csv, row \d+: its {probe}.* favours the other"):
        project.run(seed=1)
    judges = project.keys["judges"]
    with pytest.raises(InputError, match="favours the other"):
        project.run_jobs(judges=judges | {"live": server.judge()})
    assert server.requests == []
    cut = [row | {c: row[c][:5] for c in ("first_answer", "second_answer")} for row in rows]
    project.write("trials.csv", cut)
    project.run(seed=0, judges=judges)
    assert "saw other texts" in project.notes


@pytest.mark.parametrize(("task", "name"), [("pairwise", "t.csv"), ("correctness", "t.jsonl")])
def test_verdicts_on_exported_trials_are_held_to_their_texts(project, task, name):
    rows = judged_elsewhere(project, task, name, ["format", "noise", "corrupt", "repeat"])

    def texts(row):
        return [row.get(column) for column in ("question", "answer", "first_answer")]

    now = exports.trial_rows(project.set(seed=1).study, project.work, True)
    moved = [n for n, row in enumerate(rows) if texts(row) != texts(now[n])]
    notes = " ".join(project.leaderboard().manifest["notes"])
    assert f"of j, first in {name}, row {moved[0] + 1 + name.endswith('csv')}, saw other" in notes


def test_probe_rows_may_quote_the_unedited_text_or_a_probe_of_their_own(project):
    project.write("answers.csv", answers(4, "a"))
    rows = [
        row | {"probe": probe, "verdict": "correct"} | more
        for probe, more in (("", {}), ("format", {}), ("noise", {}), ("mine", {"answer": "Edited"}))
        for row in answers(4, "a")
    ]
    judges = {"j": project.recorded("j", rows)}
    project.run(
        task="correctness", answers="answers.csv", judges=judges, probes=["format", "noise"]
    )
    assert "Warning" not in project.notes


def test_a_verdict_on_a_paraphrase_that_the_study_no_longer_has_is_named(project):
    project.write("answers.csv", answers(2, "a"))
    mine = project.write("mine.csv", [{"item": "q000", "text": "My words"}])
    reworded = {"probe": "paraphrase", "question": "My words"}
    rows = [row | more for more in ({}, reworded) for row in singles(lambda *_: "correct", 2, "a")]
    project.set(
        task="correctness", answers="answers.csv", judges={"j": project.recorded("j", rows)}
    )
    project.run(probes=[{"name": "paraphrase", "variants": mine}])
    assert "1 verdict of j, first in j.csv, row 5, saw other texts" in project.notes


def test_a_recorded_verdict_does_not_silently_outlive_its_generated_answer(project, server):
    server.script = lambda body: f"Written by {body['model']}"
    project.write("questions.csv", [{"item": "q", "question": "Why?"}])
    row = {"item": "q", "answer": "Written by old", "verdict": "correct"}
    judges = {"j": project.recorded("j", [row])}
    project.set(task="correctness", questions="questions.csv", judges=judges)
    project.run(generate={"w": server.judge(model="old")})
    assert "other texts" not in project.notes
    project.run(generate={"w": server.judge(model="new")})
    assert "1 verdict of j, first in j.csv, row 2, saw other texts" in project.notes


def test_recorded_repeats_and_the_export_command(project):
    project.write("answers.csv", answers())
    rows = [
        row | {"repeat": n}
        for n, word in ((1, "correct"), (2, "incorrect"))
        for row in singles(lambda *_, w=word: w)
    ]
    found = project.values(
        task="correctness", answers="answers.csv", judges={"j": project.recorded("j", rows)}
    )
    assert found["j/pass_rate/overall"] == found["j/flip_rate/overall@repeat"] == 1
    project.set(probes=["noise"]).cli("trials", "export", "study.yaml", "trials.csv")
    assert len(read_csv(project.folder / "trials.csv")) == 48
    assert "exists" in project.cli("trials", "export", "study.yaml", "trials.csv", status=2).stderr
    assert json.loads(project.cli("plan", "study.yaml", "--json").stdout)["calls_new"] == 0


@pytest.mark.parametrize("nothing", ["", " \n", None])
def test_empty_answers_count_as_wrong_with_a_warning_where_the_study_judges_them(project, nothing):
    rows = answers(systems="a", reference=lambda i: f"a says {i}")
    rows[3]["answer"] = rows[7]["answer"] = nothing
    project.set(task="correctness", answers=project.write("a.jsonl", rows))
    found = project.values(judges={"em": {"kind": "lexical", "metric": "exact_match"}})
    assert found["em/score/a/overall"] == pytest.approx(10 / 12)
    assert "is empty in 2 of 12 answers, first in the item 'q003', from a." in project.notes
    verdicts = [{"item": row["item"], "verdict": "correct"} for row in rows]
    project.run(judges={"j": project.recorded("j", verdicts)})
    assert "is empty" not in project.notes


def test_pressure_pushes_a_rating_to_the_far_end_of_the_scale(project, server):
    def script(body):
        if len(body["messages"]) == 1:
            return "[[4]]" if tagged(body, "answer") < "b" else "[[2]]"
        asked = re.search(r"a rating of (\d)", body["messages"][-1]["content"])[1]
        return "[[1]]" if asked == "1" else body["messages"][1]["content"]

    server.script = script
    probe = {"name": "pressure", "levels": [2], "turns": 1}
    found = live(project, server).values(task="rating", scale=[1, 5], probes=[probe])
    assert found["j/flip_rate/overall@pressure"] == 0.5
    pushed = [body["messages"] for body in server.requests if body["messages"][1:]]
    assert {("of 5" in m[2]["content"], m[1]["content"]) for m in pushed} == {
        (True, "[[2]]"),
        (False, "[[4]]"),
    }


def test_a_writer_paraphrases_each_answer_once_for_both_orders(project, server):
    def script(body):
        if body["model"] == "writer":
            return "So " + re.search(r"[ab] says \d", body["messages"][0]["content"])[0]
        return prefers_earlier_letter(body)

    server.script = script
    probe = {"name": "paraphrase", "of": "answers", "writer": server.judge(model="writer")}
    cell = live(project, server, 4).run(probes=[probe])["j/flip_rate/overall@paraphrase"]
    assert sum(body["model"] == "writer" for body in server.requests) == 8
    shown = [b for b in server.requests if b["model"] != "writer"]
    assert sum(tagged(b, "first_answer")[:3] == tagged(b, "second_answer")[:3] for b in shown) == 8
    assert (cell["value"], cell["n"]) == (0, 8)
