"""Commands that read results which have fallen behind their study, or were saved over."""

import json

import pandas as pd
import pytest
from helpers import retitled

READERS = ("explain", "study.yaml", "j/accuracy/overall"), ("errors", "study.yaml")
EDITS = {
    "a key": lambda project: project.set(unparsed="wrong"),
    "an order": lambda project: project.set(judges=dict(reversed(project.keys["judges"].items()))),
    "a file": lambda project: project.write("labels.csv", "item,first,second,verdict\n"),
    "a file that is gone": lambda project: (project.folder / "labels.csv").unlink(),
}


@pytest.mark.parametrize("edit", EDITS)
def test_results_from_before_an_edit_are_said_to_be(published, edit):
    published.write("study.yaml", "# A comment is no edit.\n" + published.path.read_text())
    before = [published.cli(*command) for command in READERS]
    EDITS[edit](published)
    for command, then in zip(READERS, before, strict=True):
        now = published.cli(*command)
        assert then.stderr == "" and "has changed since" in now.stderr
        assert now.stdout == then.stdout
    for given, outdated in (("study.yaml", True), ("results/study", False)):
        found = json.loads(published.cli("explain", given, "j/accuracy/overall", "--json").stdout)
        assert found["outdated"] is outdated


def test_saying_that_it_is_no_replication_is_an_edit(published):
    values = published.write("values.csv", "judge,metric,published\nj,coverage,1\n")
    published.set(published={"path": values}).run_jobs()
    assert published.cli(*READERS[0]).stderr == ""
    published.set(published={"path": values, "replication": False})
    assert "has changed since" in published.cli(*READERS[0]).stderr


@pytest.mark.parametrize("name", ["metrics.csv", "comparison.csv", "manifest.json"])
def test_a_file_that_another_program_saved_is_named(published, name):
    path = published.work.results / name
    semicolons = path.read_text().replace(",", ";")
    for text in ("", semicolons, "epoch,loss\n1,0.3\n", '{"name": "app"}', "7", "x" * 200_000):
        path.write_text(text)
        refused = published.cli("explain", "results/study", "j/accuracy/overall", status=2).stderr
        assert f"results/study/{name}: " in refused


def test_a_table_from_another_run_is_refused_until_a_run_restores_it(published):
    tables = published.work.results / "tables"
    earlier = {path: path.read_bytes() for path in tables.rglob("*.parquet")}
    for path in published.folder.glob("*.csv"):  # Other items, with names of the same length.
        rows = pd.read_csv(path, dtype=str)
        rows.assign(item=rows["item"].str.upper()).to_csv(path, index=False)
    retitled(published, "First")
    listed = published.cli("errors", "study.yaml").stdout
    for path in (tables / f"{name}.parquet" for name in ("items", "labels", "replies/lazy")):
        path.write_bytes(earlier[path])
        refused = published.cli("errors", "study.yaml", status=2).stderr
        assert f"{path.name}: it is not from the same run" in refused
        retitled(published, "First")
        assert published.cli("errors", "study.yaml").stdout == listed


def test_a_table_that_pandas_saved_again_still_serves(published):
    listed = published.cli("errors", "study.yaml").stdout
    for path in published.work.results.rglob("*.parquet"):
        pd.read_parquet(path).to_parquet(path)
    assert published.cli("errors", "study.yaml").stdout == listed


def test_results_of_a_later_release_open_or_say_to_upgrade(published):
    paths = [
        folder / "manifest.json" for folder in (published.work.results, published.work.runs[1])
    ]
    manifest = json.loads(paths[0].read_text())
    commands = (*READERS, ("diff", "results/study", "results/study"))
    before = [published.cli(*command).stdout for command in commands]
    manifest["metrics"]["accuracy"]["a_later_trait"] = True
    paths[0].write_text(json.dumps(manifest))
    assert [published.cli(*command).stdout for command in commands] == before
    manifest["study_file"]["a_later_key"] = True
    for path in paths:
        path.write_text(json.dumps(manifest))
    for command in commands:
        refused = published.cli(*command, status=2).stderr
        assert "manifest.json: unknown key 'a_later_key'" in refused and "upgrade" in refused
    assert "not been run" not in published.cli("plan", "study.yaml").stdout
