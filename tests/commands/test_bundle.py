import shutil
import zipfile

import pytest
from helpers import answers, cli, read_csv

from judgeaudit.commands.bundle import verify_bundle, write_bundle
from judgeaudit.core.errors import InputError
from judgeaudit.results.folder import Results

OWN_METRIC = """
import judgeaudit
firsts = judgeaudit.Metric(
    "firsts", "Firsts", "", judgeaudit.each_judge, lambda s: s.per_item(s.verdict == 1, 1)
)
"""


def rewritten(bundle, name, change):
    with zipfile.ZipFile(bundle) as old, zipfile.ZipFile(bundle.with_name("other.zip"), "w") as new:
        members = {member: old.read(member) for member in old.namelist()}
        for member, data in (members | {name: change(members.get(name, b""))}).items():
            if data is not None:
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
        again.run_jobs(metrics=metrics)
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


OWN_READER = """
import judgeaudit
def read(sources, words, most):
    rows = [dict(item=n, question=f"Q{n}", answer=words[n % 2]) for n in range(min(4, most))]
    return judgeaudit.Dataset(items=rows, answers=rows)
"""
UNLIKE_JSON = {
    "token ids": "task: correctness\nanswers: a.csv",
    "classes": "task: classification\nanswers: a.csv\nclasses: {true: It holds, false: It fails}",
    "criteria": "task: correctness\nanswers: a.csv\ncriteria: {true: Is it?, null: Is it void?}",
    "a list as a key": "task: correctness\nanswers: a.csv\nparser: {values: {[Y]: correct}}",
    "a reader's options": "task: correctness\ndataset:\n  reader: mine:read\n  files: [a.csv]\n"
    "  options: {words: {0: '007', 1: 2026-01-01}, most: .inf}",
}


@pytest.mark.parametrize("keys", UNLIKE_JSON.values(), ids=UNLIKE_JSON)
def test_yaml_that_json_cannot_hold_is_reported_and_bundled(project, server, tmp_path, keys):
    server.script = lambda body: "[[True]] <ans>CORRECT</ans>"
    project.write("a.csv", answers(4, "a"))
    project.write("mine.py", OWN_READER)
    bias = "extra: {logit_bias: {32: 5, 1234: -100}}"
    judge = f"{{kind: openai, model: m, base_url: '{server.url}', {bias}}}"
    project.write("base.yaml", f"{keys}\njudges: {{z: {judge}}}")
    project.write("study.yaml", f"extends: base.yaml\njudges: {{a: {judge}}}")
    project.run_jobs()
    write_bundle(project.study, project.work, tmp_path / "b.zip")
    assert "Verified" in cli(tmp_path, "verify", "b.zip", "--run-python").stdout
    stored, written = Results(project.work.results).config, project.study.config
    assert (stored.classes, stored.criteria) == (written.classes, written.criteria)


@pytest.mark.parametrize(
    "extra", ["logit_bias: {32: 5, 1234: -100}", "logit_bias: {'32': 5, '1234': -100}", "k: .inf"]
)
def test_a_first_release_bundle_has_its_keys_from_its_study_file(project, server, tmp_path, extra):
    server.script = lambda body: "<ans>CORRECT</ans>"
    project.write("a.csv", answers(4, "a"))
    judge = f"{{kind: openai, model: m, base_url: '{server.url}', extra: {{{extra}}}}}"
    project.write("base.yaml", "task: correctness\nanswers: a.csv")
    project.write("study.yaml", f"extends: base.yaml\njudges: {{j: {judge}}}")
    project.run_jobs()
    write_bundle(project.study, project.work, tmp_path / "b.zip")
    earlier = rewritten(tmp_path / "b.zip", "config.yaml", lambda _: None)
    assert verify_bundle(earlier).problems == []
