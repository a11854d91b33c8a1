"""Changes that must move no cell, and reruns that must equal a run from scratch.

Set JUDGEAUDIT_SEEDS to try more than one seed.
"""

import os
import random
import tempfile
from pathlib import Path

import pytest
from helpers import IN_CI, Project, answers, pairs, singles

from judgeaudit.results.folder import Results
from judgeaudit.workflow.graph import Graph
from judgeaudit.workflow.jobs import Run
from judgeaudit.workflow.workspace import Workspace

WORDS = {
    "pairwise": ["first", "second", "tie"],
    "correctness": ["correct", "incorrect"],
    "rating": [1, 2, 3, 4, 5],
}
SEEDS = range(int(os.environ.get("JUDGEAUDIT_SEEDS", "1")))
OPPOSITE = {"first": "second", "second": "first"}


def random_files(task, draw):
    def verdicts(gaps, **keys):
        def said(*_):
            return "" if draw.random() < gaps else draw.choice(WORDS[task])

        return pairs(said, 11, "abc", **keys) if task == "pairwise" else singles(said, 11, "abc")

    votes = [row | {"rater": r} for r in "xyz" for row in verdicts(0.3, ordered=False)]
    rows = answers(11, "abc", category=lambda i: "uv"[i % 2], reference=lambda i: f"a says {i}")
    return {"answers": rows, "labels": votes, **{name: verdicts(0.1) for name in "jk"}}


def study_of(folder, task, files):
    project = Project(Path(tempfile.mkdtemp(dir=folder), "study"))
    paths = {name: project.write(f"{name}.csv", rows) for name, rows in files.items()}
    project.set(task=task, answers=paths.pop("answers"), labels=paths.pop("labels"))
    judges = {name: {"kind": "recorded", "path": path} for name, path in paths.items()}
    judges["panel"] = {"kind": "panel", "members": ["j", "k"]}
    return project.set(judges=judges, scale=[1, 5] if task == "rating" else None)


def renamed(files, names, *columns):
    return {
        name: [row | {c: names[row[c]] for c in columns if c in row} for row in rows]
        for name, rows in files.items()
    }


def swapped(row):
    verdict = OPPOSITE.get(row["verdict"], row["verdict"])
    return row | {"first": row["second"], "second": row["first"], "verdict": verdict}


@pytest.mark.parametrize("task", WORDS)
@pytest.mark.parametrize("seed", SEEDS)
def test_what_should_not_matter_moves_no_cell(tmp_path, task, seed):
    folder, draw = tmp_path, random.Random(seed)
    files = random_files(task, draw)
    before = study_of(folder, task, files).run()

    def moved(files, columns=("value", "low", "high", "n"), subjects=None):
        after, found = study_of(folder, task, files).run(), set()
        for name, cell in before.items():
            subject = cell["subject"]
            now = after[name.replace(f"/{subject}/", f"/{(subjects or {}).get(subject, subject)}/")]
            if [now[c] for c in columns] != pytest.approx(
                [cell[c] for c in columns], abs=1e-7, nan_ok=True
            ):
                found.add((cell["judge"], cell["metric"]))
        return found

    assert not moved({name: draw.sample(rows, len(rows)) for name, rows in files.items()})
    systems = dict(zip("abc", draw.sample(["Z", "é", "01"], 3), strict=True))
    by_name = moved(renamed(files, systems, "system", "first", "second"), subjects=systems)
    # Those that are defined on the order of the names each have a form that is not.
    kept = {(cell["judge"], cell["metric"]) for cell in before.values()} - by_name
    assert all((judge, f"{metric}_both_orders") in kept for judge, metric in by_name)
    # The resamples follow the ids, so other ids give another interval.
    items = {row["item"]: str(draw.random()) for row in files["answers"]}
    assert not moved(renamed(files, items, "item"), ("value", "n"))
    other = random_files(task, draw)["j"]
    assert {judge for judge, _ in moved(files | {"added": other})} <= {"all judges"}
    if task == "pairwise":
        assert not moved(files | {"labels": list(map(swapped, files["labels"]))})
        every = files | {name: list(map(swapped, files[name])) for name in ("labels", "j", "k")}
        # These say which side a verdict is on.
        sided = {m for _, m in moved(every) if not m.startswith("confusion")}
        assert sided <= {"first_rate"}


def toggle(key, value):
    return lambda project, draw: project.keys.update(
        {key: None if project.keys.get(key) else value}
    )


def rewrite(name):
    return lambda project, draw: project.write(f"{name}.csv", random_files("rating", draw)[name])


def toggle_panel_rule(project, draw):
    panel = project.keys["judges"]["panel"]
    panel["rule"] = None if panel.get("rule") else "majority"


def reorder_judges(project, draw):
    project.keys["judges"] = dict(reversed(project.keys["judges"].items()))


def damage_a_table(project, draw):
    path = draw.choice(sorted(project.work.folder.rglob("*.parquet")))
    path.write_bytes(path.read_bytes()[:50])


KEYS = {"pass_at": 3, "seed": 1, "sample": 10, "unparsed": "wrong", "label_rule": "majority"}
KEYS |= {"raters": ["x", "y"], "systems": ["a"], "title": "T", "skip_metrics": ["kendall"]}
KEYS |= {"averages": {"both": ["u", "v"]}, "parser": {"take": "first"}, "labeller": "people"}
EDITS = [toggle(*entry) for entry in KEYS.items()]
EDITS += [rewrite("j"), rewrite("labels"), toggle_panel_rule, reorder_judges, damage_a_table]


def up_to_the_leaderboard(project, work):
    run = Run(Graph(project.set().study, work))
    for step in run.graph.stale:
        if step.rule not in ("write_report", "publish_results"):
            run.do(step)
    folder = work.draft("leaderboard")
    return Results(folder).manifest, (folder / "leaderboard.md").read_text()


def test_a_new_gate_brings_back_the_coverage_that_was_skipped(tmp_path):
    project = study_of(tmp_path, "rating", random_files("rating", random.Random(0)))
    before, _ = up_to_the_leaderboard(project.set(skip_metrics=["coverage"]), project.work)
    project.set(gate={"pearson": {"min": 0}})
    scratch = up_to_the_leaderboard(project, Workspace("study", tmp_path / "scratch"))
    assert up_to_the_leaderboard(project, project.work) == scratch
    assert scratch[0]["tables"]["metrics"] != before["tables"]["metrics"]


@pytest.mark.parametrize("seed", SEEDS)
def test_after_any_edits_a_rerun_equals_a_run_from_scratch(tmp_path, seed):
    draw = random.Random(seed)
    project = study_of(tmp_path, "rating", random_files("rating", draw))
    toggle_panel_rule(project, draw)
    up_to_the_leaderboard(project, project.work)
    for number in range(6 if IN_CI else 2):
        for change in draw.sample(EDITS, 2):
            change(project, draw)
        scratch = up_to_the_leaderboard(project, Workspace("study", tmp_path / str(number)))
        assert up_to_the_leaderboard(project, project.work) == scratch
