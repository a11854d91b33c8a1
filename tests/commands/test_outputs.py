"""Files that the user asks a command to write."""

import gzip
import shutil
import zipfile

import pytest
from helpers import live, small_study

COMMANDS = {
    "errors.csv": ("errors", "study.yaml", "--csv"),
    "gate.md": ("check", "study.yaml", "--markdown"),
    "study.zip": ("bundle", "study.yaml"),
    "calls.jsonl.gz": ("cache", "export", "study.yaml"),
    "trials.csv": ("trials", "export", "study.yaml"),
    "sheet.csv": ("label", "export", "study.yaml"),
}


@pytest.fixture
def finished(project):
    small_study(project).write(
        "good.csv.gz", gzip.compress((project.folder / "good.csv").read_bytes())
    )
    with zipfile.ZipFile(project.folder / "answers.zip", "w") as packed:
        packed.write(project.folder / "answers.csv", "answers.csv")
    judges = {"j": {"kind": "recorded", "path": "good.csv.gz"}}
    project.run_jobs(answers="answers.zip", judges=judges, gate={"accuracy": {"min": 0.5}})
    return project


def test_no_command_replaces_a_file_that_the_study_reads(finished):
    (finished.folder / "link.csv").symlink_to("labels.csv")
    for *command, name in [
        (*COMMANDS["errors.csv"], "labels.csv"),
        (*COMMANDS["errors.csv"], "link.csv"),
        ("errors", "results/study", "--csv", "labels.csv"),
        (*COMMANDS["gate.md"], "study.yaml"),
        (*COMMANDS["study.zip"], "answers.zip"),
        (*COMMANDS["calls.jsonl.gz"], "good.csv.gz"),
    ]:
        before = (finished.folder / name).read_bytes()
        assert "the study's own files" in finished.cli(*command, name, status=2).stderr
        assert (finished.folder / name).read_bytes() == before


def test_an_archive_that_the_study_names_can_be_written_again(finished):
    export = *COMMANDS["calls.jsonl.gz"], "calls.jsonl.gz"
    finished.cli(*export)
    assert "Wrote" in finished.set(archives=["calls.jsonl.gz"]).cli(*export).stdout


def test_a_folder_is_made_for_the_file_and_never_taken_for_it(finished, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name, command in COMMANDS.items():
        finished.cli(*command, f"~/{name}/new/{name}")
        assert (tmp_path / name / "new" / name).is_file()
        assert "is a folder" in finished.cli(*command, tmp_path / name, status=2).stderr


def test_an_incomplete_export_does_not_replace_the_only_copy_of_some_calls(project, server):
    live(project, server).run_jobs("judge")
    export, archive = ("cache", "export", "study.yaml"), project.folder / "study.jsonl.xz"
    project.cli(*export)
    before = archive.read_bytes()
    shutil.rmtree(project.work.cache)
    refused = project.cli(*export, status=2).stderr
    assert f"holds {len(server.requests)} calls" in refused and archive.read_bytes() == before
    project.cli("cache", "import", archive)
    # Now they are in the store, so an edit may leave them out of the archive.
    (judge,) = project.keys["judges"].values()
    project.set(judges={"edited": judge | {"version": "2"}})
    assert "Wrote 0 calls" in project.cli(*export).stdout
