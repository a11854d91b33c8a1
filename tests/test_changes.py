"""Each kind of change: what reruns, what it costs, what plan foretold, and what diff then says."""

import json
import os
import shutil
import sqlite3
import zipfile

import pytest
from helpers import ROOT, Project, alphabetical, answers, cli, pairs, read_csv
from scripted_server import ScriptedServer, prefers_earlier_letter
from test_workflow import stages_run

from judgeaudit.audit.bundle import verify_bundle, write_bundle
from judgeaudit.audit.changes import Change, cells_that_can_move
from judgeaudit.audit.diff import diff, same
from judgeaudit.audit.plan import plan
from judgeaudit.audit.verify import verify
from judgeaudit.errors import InputError
from judgeaudit.paths import PROMPTS
from judgeaudit.report.results import Results
from judgeaudit.workflow.job import run_in_process
from judgeaudit.workflow.stages import STAGES
from judgeaudit.workflow.workspace import Workspace

pytestmark = pytest.mark.xdist_group("changes")
OWN_METRIC = """
import judgeaudit
firsts = judgeaudit.Metric(
    "firsts", "Firsts", "", judgeaudit.each_judge, lambda s: s.per_item(s.verdict == 1, 1)
)
"""


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    with ScriptedServer() as server:
        server.script = lambda body: (
            "[[A]]" if body.get("temperature") else prefers_earlier_letter(body)
        )
        project = Project(tmp_path_factory.mktemp("changes") / "first")
        project.write("prompt.j2", (PROMPTS / "pairwise.j2").read_text())
        project.set(
            task="pairwise",
            answers=project.write("answers.csv", answers()),
            labels=project.write("labels.csv", pairs(alphabetical, ordered=False)),
            judges={"j": server.judge(prompt="prompt.j2"), "k": server.judge(model="other")},
        )
        project.cli("run", "study.yaml")
        yield project, server


@pytest.fixture
def again(first_run, tmp_path):
    """A copy of that run's folder."""
    project = Project(tmp_path / "copy")
    shutil.copytree(first_run[0].folder, project.folder, dirs_exist_ok=True)
    project.keys = json.loads(project.path.read_text())
    return project


def judge_keys(**keys):
    return lambda project: project.keys["judges"]["j"].update(keys)


def edit(name, old, new, count=1):
    def change(project):
        path = project.folder / name
        before = path.stat()
        path.write_text(path.read_text().replace(old, new, count))
        # As a restored backup would, it keeps its time: only the content can tell.
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    return change


def add_judge(project):
    project.keys["judges"]["new"] = project.keys["judges"]["k"] | {"model": "third"}


def rename_judge(project):
    project.keys["judges"]["renamed"] = project.keys["judges"].pop("j")


def edit_metric_code(project):
    """A copy of the whole package, in which ties are miscounted."""
    copy = project.folder / "package"
    for part in ("src", "config", "data", "envs", "notebooks", "profiles", "rules"):
        shutil.copytree(ROOT / part, copy / part)
    shutil.copy(ROOT / "Snakefile", copy)
    edit("package/src/judgeaudit/metrics/definitions/rates.py", "verdict == 0", "verdict != 0")(
        project
    )
    return {"PYTHONPATH": str(copy / "src")}


CHANGES = {
    "a judge added": (add_judge, "judge", 24, "judges.new was added"),
    "a judge renamed": (rename_judge, "judge", 0, "judges.j was removed"),
    "a judge removed": (
        lambda p: p.keys["judges"].pop("k") and None,
        "judge",
        0,
        "judges.k was removed",
    ),
    "a prompt edited": (
        edit("prompt.j2", "briefly", "at length"),
        "judge",
        24,
        "prompt.j2 changed",
    ),
    "the temperature": (judge_keys(temperature=0.5), "judge", 24, "temperature: unset → 0.5"),
    "the parser": (judge_keys(parser={"regex": r"\[\[(A)\]\]"}), "parse", 0, "judges.j.parser"),
    "concurrency": (judge_keys(concurrency=2), "report", 0, "concurrency: 8 → 2"),
    "one label": (edit("labels.csv", "a,b,first", "a,b,tie"), "dataset", 0, "labels.csv changed"),
    "one question": (
        edit("answers.csv", "Question 3?", "Question 3!", 2),
        "dataset",
        4,
        "answers.csv changed",
    ),
    "the seed": (lambda p: p.keys.update(seed=1), "metrics", 0, "seed: 0 → 1"),
    "a metric's code": (edit_metric_code, "metrics", 0, "code of the metrics stage"),
}


@pytest.mark.parametrize(("change", "first_stage", "calls", "cause"), CHANGES.values(), ids=CHANGES)
def test_a_change(first_run, again, tmp_path, change, first_stage, calls, cause):
    server, env = first_run[1], change(again)
    again.set()
    stages = list(STAGES)[list(STAGES).index(first_stage) :]
    made = len(server.requests)
    foretold = (
        json.loads(again.cli("plan", "study.yaml", "--json", env=env).stdout)
        if env
        else plan(again.study, again.work)
    )
    assert (foretold["stages"], foretold["calls_new"]) == (stages, calls)
    assert cause in str([entry["text"] for entry in foretold["changes"]])

    # The report always follows, and is slow, so it is left off unless it is all that reruns.
    until = [] if first_stage == "report" else ["--", "--until", "compare_published"]
    done = again.cli("run", "study.yaml", *until, env=env)
    assert stages_run(done) == (stages[:-2] if until else stages)
    assert len(server.requests) - made == calls
    before = Results(first_run[0].work.results).cells
    after = again.table("metrics").set_index("cell")["value"]
    moved = {c for c in before if c not in after or not same(before[c]["value"], after[c])}
    assert moved <= set(foretold["cells"])

    clean = Workspace("study", tmp_path / "clean")
    if env:
        clean.root.mkdir()
        cli(clean.root, "run", again.path, "--", "--until", "compute_metrics", env=env)
    else:
        run_in_process(again.study, clean, "metrics")
    assert clean.read_stamp("metrics")["tables"] == again.work.read_stamp("metrics")["tables"]


def test_diff_pairs_the_items_and_lists_flips_and_ranks(again):
    judge_keys(temperature=0.5)(again)
    assert "k/ipi/overall" not in plan(again.set().study, again.work)["cells"]
    again.run("publish")
    found = json.loads(again.cli("diff", "study.yaml", "--json").stdout)
    (accuracy,) = (row for row in found["moved"] if row["cell"] == "j/accuracy/overall")
    assert (
        same(accuracy["shared_difference"], -0.5) and accuracy["low"] < -0.5 < accuracy["high"] < 0
    )
    assert [(row["first"], row["old"], row["new"]) for row in found["flipped"]] == [
        ("b", "second", "first")
    ] * 12
    assert {"judge": "j", "metric": "ipi", "slice": "overall", "old": 1, "new": 2} in found["ranks"]
    assert "j/ipi/overall: 0 → 1" in again.cli("diff", *again.work.runs).stdout
    assert diff(*again.work.runs)["added"] == []
    assert "temperature" in again.cli("diff", "study.yaml").stdout


def edit_a_reply(project):
    with sqlite3.connect(project.work.cache / "calls" / "calls.sqlite") as store:
        store.execute(
            "UPDATE calls SET reply = replace(reply, 'Reasons', 'Raisins') WHERE rowid = 1"
        )


@pytest.mark.parametrize(
    ("tamper", "stage", "named"),
    [
        (
            edit(
                "results/study/metrics.csv",
                "j,ipi,,overall,baseline,0,",
                "j,ipi,,overall,baseline,0.1,",
            ),
            "metrics",
            "j/ipi/overall has value '0.1'",
        ),
        (edit("results/study/leaderboard.md", "1.000", "0.999"), "report", "leaderboard.md"),
        (edit("labels.csv", "a,b,first", "a,b,tie"), "dataset", "labels.csv changed"),
        (edit("answers.csv", "a says 1", "a said 1"), "dataset", "answers.csv changed"),
        (edit_a_reply, "judge", "is now 'Raisins"),
    ],
    ids=["a number", "a leaderboard", "a label", "an answer", "a cached reply"],
)
def test_verify_names_what_was_edited(again, tamper, stage, named):
    assert verify(again.study, again.work, again.work.results).problems == []
    tamper(again)
    found = verify(again.study, again.work, again.work.results)
    assert found.first_stage == stage and named in " ".join(found.problems)


def test_explain_notices_an_edited_number(again):
    edit("results/study/metrics.csv", "j,ipi,,overall,baseline,0,", "j,ipi,,overall,baseline,0.1,")(
        again
    )
    assert "does not give" in again.cli("explain", "study.yaml", "j ipi", status=1).stdout
    assert "metrics.csv" in again.cli("verify", "study.yaml", status=1).stdout


def rewritten(bundle, name, change):
    with zipfile.ZipFile(bundle) as old, zipfile.ZipFile(bundle.with_name("other.zip"), "w") as new:
        members = {member: old.read(member) for member in old.namelist()}
        for member, data in (members | {name: change(members.get(name, b""))}).items():
            new.writestr(member, data)
    return bundle.with_name("other.zip")


def test_a_bundle_regenerates_elsewhere_and_is_only_data(first_run, again, tmp_path):
    again.cli("bundle", "study.yaml", tmp_path / "study.zip")
    bundle, made = tmp_path / "study.zip", len(first_run[1].requests)
    shutil.rmtree(again.folder)
    assert "Verified" in cli(tmp_path, "verify", "study.zip").stdout
    assert [path.name for path in tmp_path.iterdir()] == ["study.zip"]
    assert len(first_run[1].requests) == made
    edited = rewritten(
        bundle, "inputs/1/labels.csv", lambda data: data.replace(b"b,first", b"b,tie")
    )
    assert "labels.csv changed" in verify_bundle(edited).problems[0]
    with pytest.raises(InputError, match="outside its folder"):
        verify_bundle(rewritten(bundle, "../escaped", lambda _: b"x"))
    (tmp_path / "private.csv").write_text("item,question,answer\n")

    def reaching(data):
        return data.replace(
            b'"answers": "answers.csv"', f'"answers": "{tmp_path}/private.csv"'.encode()
        )

    with pytest.raises(InputError, match="lacks the file"):
        verify_bundle(rewritten(bundle, "bundle.json", reaching))


def test_a_bundles_python_runs_only_when_asked(again, tmp_path):
    ran = tmp_path / "ran"
    again.write(
        "bundled_code.py",
        f"open({str(ran)!r}, 'w').close()\n{OWN_METRIC}\ndef grade(trial): return 'tie'\n",
    )
    again.keys["judges"]["mine"] = {"kind": "python", "function": "bundled_code:grade"}
    for metrics in ([], ["bundled_code:firsts"]):
        again.run("publish", metrics=metrics)
        write_bundle(again.study, again.work, tmp_path / "b.zip")
        ran.unlink(missing_ok=True)
        done = cli(tmp_path, "verify", "b.zip", status=2 if metrics else 0)
        assert not ran.exists()
    assert "--run-python" in done.stderr
    cli(tmp_path, "verify", "b.zip", "--run-python")
    assert ran.exists()
    assert any(
        row["cell"] == "j/firsts/overall" for row in read_csv(again.work.results / "metrics.csv")
    )


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("sheet.csv", ["j/ipi", "k/ipi", "k/accuracy"]),
        ("votes.csv", ["j/ipi", "k/accuracy"]),
    ],
)
def test_a_file_with_several_uses_moves_the_cells_of_each(project, file, expected):
    judges = {
        name: {"kind": "recorded", "path": path}
        for name, path in (("j", "votes.csv"), ("k", "k.csv"))
    }
    project.set(task="pairwise", answers="sheet.csv", labels=file, judges=judges)
    cells = [
        {"cell": name, "judge": name[0], "metric": name[2:], "subject": ""}
        for name in ("j/ipi", "k/ipi", "k/accuracy")
    ]
    change = Change("input", file, "dataset", "old", "new")
    assert cells_that_can_move([change], project.study.config, cells) == expected
