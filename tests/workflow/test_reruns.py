"""Each kind of change: what reruns, what it costs, what plan planned, and what diff then says."""

import json
import math
import shutil
import subprocess
import sys

import pytest
from helpers import (
    IN_CI,
    ROOT,
    edit,
    judge_keys,
    of_traces,
    stages_run,
    traces,
)
from scripted_server import completion

from judgeaudit.commands.plan import plan
from judgeaudit.fingerprints.steps import Step
from judgeaudit.lineage.pairing import same
from judgeaudit.report import notebook
from judgeaudit.results.folder import Results
from judgeaudit.workflow.graph import Graph
from judgeaudit.workflow.jobs import Run
from judgeaudit.workflow.workspace import Workspace


def add_judge(project):
    project.keys["judges"]["new"] = project.keys["judges"]["k"] | {"model": "third"}


def remove_judge(project):
    del project.keys["judges"]["k"]


def study_keys(**keys):
    return lambda project: project.keys.update(keys)


def rename_judge(project):
    project.keys["judges"]["renamed"] = project.keys["judges"].pop("j")


def edit_metric_code(project):
    """A copy of the whole package, in which ties are miscounted."""
    copy = project.folder / "package"
    for part in ("src", "config", "data", "envs", "notebooks", "profiles", "rules"):
        shutil.copytree(ROOT / part, copy / part)
    shutil.copy(ROOT / "Snakefile", copy)
    # Of another length, or Python would take the old bytecode for it.
    rates = "package/src/judgeaudit/metrics/definitions/rates.py"
    edit(rates, "verdict == 0", "verdict**2 == 1")(project)
    return {"PYTHONPATH": str(copy / "src")}


BOTH = {"j", "k"}
CHANGES = {
    "a judge added": (add_judge, "judge", {"new"}, 24, "judges.new was added"),
    "a judge renamed": (rename_judge, "judge", {"renamed"}, 0, "judges.j was removed"),
    "a judge removed": (remove_judge, "combine", set(), 0, "judges.k was removed"),
    "a prompt": (
        edit("prompt.j2", "briefly", "at length"),
        "judge",
        {"j"},
        24,
        "prompt.j2 changed",
    ),
    "the temperature": (judge_keys(temperature=0.5), "judge", {"j"}, 24, "unset → 0.5"),
    "the strategy": (
        judge_keys(strategy="pointwise", prompt=None),
        "judge",
        {"j"},
        24,
        "pointwise",
    ),
    "the parser": (
        judge_keys(parser={"regex": r"\[\[(A)\]\]"}),
        "parse",
        {"j"},
        0,
        "judges.j.parser",
    ),
    "the study's parser": (study_keys(parser={"regex": "(A)"}), "parse", BOTH, 0, "parser: unset"),
    "concurrency": (judge_keys(concurrency=2), "report", set(), 0, "concurrency: 8 → 2"),
    "one label": (
        edit("labels.csv", "a,b,first", "a,b,tie"),
        "dataset",
        set(),
        0,
        "labels.csv changed",
    ),
    "one question": (
        edit("answers.csv", "Question 3?", "Question 3!", 2),
        "dataset",
        BOTH,
        4,
        "answers.csv changed",
    ),
    "a probe": (
        study_keys(probes=[{"name": "noise", "sample": 2}]),
        "perturb",
        BOTH,
        4,
        "probes.noise",
    ),
    "the seed": (study_keys(seed=1), "metrics", set(), 0, "seed: 0 → 1"),
}


@pytest.mark.parametrize(
    ("change", "stage", "judges", "calls", "cause"), CHANGES.values(), ids=CHANGES
)
def test_a_change(first_run, again, tmp_path, change, stage, judges, calls, cause):
    server = first_run[1]
    change(again)
    planned, made = plan(again.set().study, again.work), len(server.requests)
    assert (planned["stages"][0], planned["calls_new"]) == (stage, calls)
    assert {step["judge"] for step in planned["steps"]} - {""} == judges
    assert cause in str([entry["text"] for entry in planned["changes"]])

    run = Run(Graph(again.study, again.work))
    for step in run.graph.stale[:-2]:
        run.do(step)
    assert len(server.requests) - made == calls
    before, after = Results(first_run[0].work.results), Results(again.work.draft("leaderboard"))
    moved = {
        name
        for name, cell in before.cells.items()
        if name not in after.cells or not same(cell["value"], after.cells[name]["value"])
    }
    assert moved <= set(planned["cells"])

    if not IN_CI:  # test_invariance.py holds a rerun to a run from scratch too.
        return
    clean = Run(Graph(again.study, Workspace("study", tmp_path / "clean", again.work.cache)))
    clean.until("compare")
    clean.do(Step("write_leaderboard"))
    assert Results(clean.graph.work.draft("leaderboard")).manifest == after.manifest


def test_a_metrics_code(again):
    env = edit_metric_code(again)
    planned = json.loads(again.cli("plan", "study.yaml", "--json", env=env).stdout)
    assert "code of the metrics stage" in str(planned["changes"])
    done = again.cli("run", "study.yaml", "--", "--until", "compute_metrics", env=env)
    assert stages_run(done) == planned["stages"][:1] == ["metrics"]
    assert again.stored("metrics").set_index("cell")["value"]["j/tie_rate/overall"] == 1


def stamp_times(project):
    stamps = project.work.folder / "stamps"
    return {str(p.relative_to(stamps)): p.stat().st_mtime_ns for p in stamps.rglob("*.json")}


def contents(folder):
    files = (p for p in folder.rglob("*") if p.is_file() and ".snakemake" not in p.parts)
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in files}


def test_a_dry_run_changes_nothing_and_names_the_users_files(again):
    edit("prompt.j2", "briefly", "at length")(again)
    before = contents(again.folder)
    again.cli("run", "study.yaml", "--", "-nq")
    listed = again.cli("run", "study.yaml", "--", "-n").stdout
    assert "judge=j" in listed and "judge=k" not in listed
    assert str(again.folder / "prompt.j2") in listed
    assert contents(again.folder) == before


def test_plain_snakemake_sees_edits_without_its_own_records(first_run, again):
    """One edit keeps its file's date, and the other is to a key."""
    edit("labels.csv", "a,b,first", "a,b,tie")(again)
    judge_keys(temperature=0.5)(again)
    before = stamp_times(again.set())
    command = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "--cores", "2"]
    command += ["--until", "write_leaderboard"]
    subprocess.run([*command, "--config", "studies=study.yaml"], cwd=again.folder, check=True)
    cells = Results(again.work.draft("leaderboard")).cells
    assert cells["j/ipi/overall"]["value"] == 1
    assert cells["k/accuracy/overall"]["value"] == pytest.approx(11 / 12)
    rerun = {name for name, time in stamp_times(again).items() if time != before[name]}
    assert {name for name in rerun if "/" in name} == {
        "collect_replies/j.json",
        "parse_replies/j.json",
    }
    assert "build_dataset.json" not in rerun


def test_figures_are_drawn_again_only_when_their_data_changes(again, monkeypatch):
    drawn, draw = [], notebook.run_notebook
    monkeypatch.setattr(notebook, "run_notebook", lambda *paths: drawn.append(draw(*paths)))
    figure = again.work.results / "figures" / "accuracy.svg"
    before = figure.read_bytes()
    again.run_jobs(draw=True, title="Another")
    assert not drawn and figure.read_bytes() == before
    assert "Another" in (again.work.results / "report.html").read_text()
    edit("labels.csv", "a,b,first", "a,b,tie")(again)
    again.run_jobs(draw=True)
    assert drawn and figure.read_bytes() != before


@pytest.mark.parametrize("asked", ["of a function", "with logprobs", "not at all"])
def test_probabilities_follow_an_edit_to_the_parsers_words(project, server, asked):
    chances = {"yay": 0.75, "nay": 0.25}
    top = [{"token": word, "logprob": math.log(p)} for word, p in chances.items()]
    server.script = lambda body: completion(
        "yay", logprobs={"content": [top[0] | {"top_logprobs": top}]}
    )
    project.write("own.py", f"f = lambda trial: dict(reply='yay', probabilities={chances})")
    own = {"kind": "python", "function": "own:f"}
    judge = own if asked == "of a function" else server.judge(logprobs=asked == "with logprobs")
    of_traces(project, traces(4).assign(human=True), j=judge)
    for yay, nay, brier in (("correct", "incorrect", 0.125), ("incorrect", "correct", 1.125)):
        parser = {"regex": "(yay|nay)", "values": {"yay": yay, "nay": nay}}
        run = Run(Graph(project.set(parser=parser).study, project.work))
        for step in run.graph.stale[:-3]:
            run.do(step)
        cells = project.stored("metrics").set_index("cell")["value"]
        assert cells["j/brier/overall"] == pytest.approx(brier)
        assert not Graph(project.study, project.work).is_stale(Step("compute_metrics"))


def test_an_edit_to_the_parser_replays_no_judge_whose_replies_are_text_alone(project, server):
    server.script = lambda body: "yay"
    project.write("own.py", "f = lambda trial: dict(reply='yay')")
    judges = {"j": server.judge(extra={"top_k": 1}), "k": {"kind": "python", "function": "own:f"}}
    of_traces(project, traces(4), **judges)
    Run(Graph(project.set().study, project.work)).until("parse")
    project.set(parser={"regex": "(yay)", "values": {"yay": "correct"}})
    stale = Graph(project.study, project.work).stale
    assert stale[:2] == [Step("parse_replies", name) for name in judges]


def test_a_new_order_of_different_judges_probes_reruns_the_report_alone(again):
    probes = [{"name": "noise", "judges": ["j"]}, {"name": "format", "judges": ["k"]}]
    again.run_jobs(probes=probes)
    planned = plan(again.set(probes=probes[::-1]).study, again.work)
    assert planned["stages"][:1] == ["report"]
    assert "order of probes" in str(planned["changes"])


@pytest.mark.parametrize("edited", ["{'1': 5}", "{true: 5}", "{1: .inf}", "{1: null}"])
def test_an_edit_that_json_would_not_show_reruns_what_it_is_passed_to(project, edited):
    def fingerprints(options, extra):
        project.write(
            "study.yaml",
            "task: correctness\n"
            f"dataset: {{reader: 'own:read', files: [own.py], options: {{x: {options}}}}}\n"
            f"judges: {{j: {{kind: openai, model: m, extra: {{x: {extra}}}}}}}",
        )
        return {
            (step, own.fingerprint)
            for step, own in Graph(project.study, project.work).steps.items()
        }

    project.write("own.py", "")
    first = "{1: 5}" if "5" in edited else "{1: -.inf}"
    before = fingerprints(first, first)
    assert dict(fingerprints(edited, first) - before).keys() == {Step("build_dataset")}
    assert dict(fingerprints(first, edited) - before).keys() == {Step("collect_replies", "j")}


def test_numbers_for_keys_are_recorded_as_the_first_release_did(project):
    """Or an upgrade would pass for an edit to the judge."""
    judge = "{kind: openai, model: m, extra: {logit_bias: {32: 5}}}"
    project.write("a.csv", "item\n")
    project.write("study.yaml", f"task: correctness\nanswers: a.csv\njudges: {{j: {judge}}}")
    settings = Graph(project.study, project.work).steps[Step("collect_replies", "j")].settings
    assert settings["judges.j.extra"] == {"logit_bias": {"32": 5}}
