"""Commands that read results which have fallen behind their study, or were saved over."""

import json

import pytest
from helpers import small_study

READERS = ("explain", "study.yaml", "j/accuracy/overall"), ("errors", "study.yaml")
EDITS = {
    "a key": lambda project: project.set(unparsed="wrong"),
    "a file": lambda project: project.write("labels.csv", "item,first,second,verdict\n"),
    "a file that is gone": lambda project: (project.folder / "labels.csv").unlink(),
}


@pytest.mark.parametrize("edit", EDITS)
def test_results_from_before_an_edit_are_said_to_be(project, edit):
    small_study(project).run_jobs()
    project.write("study.yaml", "# A comment is no edit.\n" + project.path.read_text())
    before = [project.cli(*command) for command in READERS]
    EDITS[edit](project)
    for command, then in zip(READERS, before, strict=True):
        now = project.cli(*command)
        assert then.stderr == "" and "has changed since" in now.stderr
        assert now.stdout == then.stdout
    for given, outdated in (("study.yaml", True), ("results/study", False)):
        found = json.loads(project.cli("explain", given, "j/accuracy/overall", "--json").stdout)
        assert found["outdated"] is outdated


@pytest.mark.parametrize("name", ["metrics.csv", "comparison.csv", "manifest.json"])
def test_a_file_that_another_program_saved_is_named(project, name):
    small_study(project).run_jobs()
    path = project.work.results / name
    semicolons = path.read_text().replace(",", ";")
    for text in ("", semicolons, "epoch,loss\n1,0.3\n", '{"name": "app"}', "7", "x" * 200_000):
        path.write_text(text)
        refused = project.cli("explain", "results/study", "j/accuracy/overall", status=2).stderr
        assert f"results/study/{name}: " in refused
