"""Results describe the inputs that made them, and derived files rebuild themselves."""

import json
import shutil
from dataclasses import replace

import pytest
from helpers import alphabetical, answers, edit, judge_keys, live, pairs, without_figures

from judgeaudit.calls.endpoint import Endpoint
from judgeaudit.commands.bundle import verify_bundle, write_bundle
from judgeaudit.commands.plan import plan
from judgeaudit.commands.verify import verify
from judgeaudit.core.errors import JudgeauditError
from judgeaudit.core.hashing import hash_file
from judgeaudit.fingerprints.steps import Step
from judgeaudit.results.folder import Results
from judgeaudit.workflow.graph import Graph
from judgeaudit.workflow.jobs import Run


def rerun(project):
    run = Run(Graph(project.set().study, project.work))
    run.start()
    for step in run.graph.stale:
        run.do(step)
    return Results(project.work.results)


def test_edits_while_calls_are_made_are_not_in_the_manifest(project, server):
    def script(body):
        edit("labels.csv", "first\n", "tie\n")(project)
        project.set(judges={"j": server.judge(model="never called")})
        return "[[A]]"

    server.script, labels = (
        script,
        project.write("labels.csv", pairs(alphabetical, 1, ordered=False)),
    )
    before = hash_file(project.folder / labels)
    done = live(project, server, 1, concurrency=1).set(labels=labels).cli("run", "study.yaml")
    results = Results(project.work.results)
    assert results.manifest["config"]["judges"]["j"]["model"] == "scripted"
    assert results.manifest["inputs"][labels] == before != hash_file(project.folder / labels)
    assert results.cells["j/accuracy/overall"]["value"] == 0.5
    assert "edited during the run" in done.stdout


def test_a_prompt_that_is_edited_during_its_calls_stops_the_run(project, server):
    prompt = project.write("p.j2", "{{ first }} {{ second }}")
    server.script = lambda body: project.write(prompt, "{{ second }} {{ first }}?") and "[[A]]"
    with pytest.raises(JudgeauditError, match=r"p\.j2 changed during the run"):
        live(project, server, 1, prompt=prompt).run_jobs()


def test_a_later_job_that_finds_another_study_writes_no_manifest(again):
    """As on a cluster, where each job reads the study anew."""
    judge_keys(model="never called")(again)
    with pytest.raises(JudgeauditError, match="the judge stage depends on changed during the run"):
        Run(Graph(again.set().study, again.work)).do(Step("write_leaderboard"))


def test_another_study_of_the_same_name_is_refused(again):
    shutil.copytree(
        again.folder, again.folder / "x", ignore=shutil.ignore_patterns("work", "results")
    )
    for arguments in (["run"], ["plan"], ["verify"], ["explain", "j ipi"]):
        done = again.cli(arguments[0], "x/study.yaml", *arguments[1:], status=2)
        assert "holds the results of study.yaml, and not those of x/study.yaml" in done.stderr
    again.cli("explain", "x/../study.yaml", "j ipi")
    again.path.unlink()
    assert "up to date" in again.cli("run", "x/study.yaml").stderr


def test_damaged_derived_files_rebuild_themselves(first_run, again):
    made, work = len(first_run[1].requests), again.work
    whole = {path: path.read_bytes() for path in work.results.rglob("*.*")}
    paths = [
        work.table("replies", "j"),
        work.stamp(Step("read_labels")),
        work.runs[1] / "manifest.json",
    ]
    paths += [*work.folder.glob("drawings/*"), work.results / "metrics.csv"]
    for path in paths:
        path.write_bytes(path.read_bytes()[:100])
    work.table("parsed", "k").write_bytes(bytes(work.table("parsed", "k").stat().st_size))
    assert plan(again.study, work)["calls_new"] == 0
    rerun(again)
    assert {path: path.read_bytes() for path in whole} == whole
    assert len(first_run[1].requests) == made


PARTS = """
import judgeaudit
from lib import rules

def read(sources):
    return judgeaudit.Dataset(
        [{"item": "1", "question": "Q?"}], [{"item": "1", "system": "a", "answer": rules.WORD}]
    )

def grade(trial):
    import lib.rules
    return lib.rules.WORD == "yes"

def vary(trial, random):
    return [{"answer": rules.WORD}]

said = judgeaudit.Metric(
    "said", "Said", "", judgeaudit.each_judge, lambda s: s.per_item(rules.WORD == "yes", 1)
)
"""
BY_RULE = {"j": {"kind": "lexical", "metric": "exact_match"}}
ROLES = {
    "judge": ({"judges": {"j": {"kind": "python", "function": "mine:grade"}}}, "pass_rate"),
    "reader": ({"dataset": "mine:read", "answers": None}, "pass_rate"),
    "probe": ({"probes": [{"name": "vary", "function": "mine:vary"}]}, "flip_rate"),
    "metric": ({"metrics": ["mine:said"]}, "said"),
}


def with_modules(project, role):
    project.write("mine.py", PARTS.replace('"Q?"', '"Q?", "reference": "yes"'))
    project.write("lib/rules.py", "from .words import WORD")
    project.write("lib/words.py", "WORD = 'yes'")
    rows = project.write("a.csv", answers(1, "a", reference=lambda i: "yes"))
    return project.set(task="correctness", answers=rows, judges=BY_RULE).set(**ROLES[role][0])


@pytest.mark.parametrize("role", ROLES)
def test_an_imported_module_is_an_input(project, role, tmp_path):
    with without_figures():
        assert rerun(with_modules(project, role)).rows(ROLES[role][1])[0]["value"] == 1
        edit("lib/words.py", "yes", "not")(project)
        assert rerun(project).rows(ROLES[role][1])[0]["value"] == 0
    write_bundle(project.study, project.work, tmp_path / "b.zip")
    assert verify_bundle(tmp_path / "b.zip", run_python=True).problems == []


def test_a_judges_replies_under_the_first_releases_keys_serve_until_an_edit(project, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(
            "judgeaudit.stages.judge.conversation.Endpoint",
            lambda *parts: replace(Endpoint(*parts), with_imports=False),
        )
        with_modules(project, "judge").run()
    project.offline = True
    assert project.values()["j/pass_rate/overall"] == 1 and "no record of" in project.notes
    edit("lib/words.py", "yes", "not")(project)
    project.offline = False
    assert project.values()["j/pass_rate/overall"] == 0 and not project.notes


def test_verify_admits_that_other_code_hides_the_first_stage(again):
    edit("results/study/metrics.csv", "j,ipi,,overall,baseline,0,", "j,ipi,,overall,baseline,1,")(
        again
    )
    assert "earlier stage" not in str(verify(again.study, again.work, again.work.results).notes)
    path = again.work.results / "manifest.json"
    manifest = json.loads(path.read_text())
    manifest["stages"]["parse"]["code"] = "of another version"
    path.write_text(json.dumps(manifest))
    assert "earlier stage" in str(verify(again.study, again.work, again.work.results).notes)


def test_verify_and_explain_name_the_corrections_only_for_older_results(again):
    edit("results/study/metrics.csv", "j,ipi,,overall,baseline,0,", "j,ipi,,overall,baseline,1,")(
        again
    )
    assert "Upgrading" not in str(verify(again.study, again.work, again.work.results).notes)
    assert "Upgrading" not in again.cli("explain", "study.yaml", "j ipi", status=1).stdout
    path = again.work.results / "manifest.json"
    path.write_text(
        json.dumps({k: v for k, v in json.loads(path.read_text()).items() if k != "corrections"})
    )
    assert "Upgrading" in str(verify(again.study, again.work, again.work.results).notes)
    assert "Upgrading" in again.cli("explain", "study.yaml", "j ipi", status=1).stdout
    assert "Upgrading" not in again.cli("explain", "study.yaml", "k ipi").stdout
