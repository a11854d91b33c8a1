"""A paper of two data sets, from pinned downloads to one checked table, with no Python."""

import hashlib
import json
import shutil

import pytest
from helpers import read_csv

import judgeaudit
from judgeaudit.core.errors import InputError, JudgeauditError
from judgeaudit.study.load import load_study

COMMIT = "ab" * 20


@pytest.fixture
def paper(project, monkeypatch):
    monkeypatch.setenv("JUDGEAUDIT_MIRROR", str(project.folder / "mirror"))
    path = "download:{set}/rows.jsonl"
    shared = {"task": "correctness", "answers": path, "labels": {"path": path}}
    shared["judges"] = {"j": {"kind": "recorded", "path": path, "columns": {"verdict": "said"}}}
    project.write("_shared.yaml", json.dumps(shared))
    for name, wrong in (("easy", 1), ("hard", 6)):
        rows = [
            {
                "item": n,
                "question": "Q",
                "answer": "A",
                "verdict": n % 2,
                "said": (n + (n < wrong)) % 2,
            }
            for n in range(12)
        ]
        file = project.folder / project.write(f"mirror/o/r/{COMMIT}/{name}/rows.jsonl", rows)
        files = {f"{name}/rows.jsonl": hashlib.sha256(file.read_bytes()).hexdigest()}
        keys = {
            "extends": "_shared.yaml",
            "downloads": {"repo": "o/r", "commit": COMMIT, "files": files},
        }
        keys["published"] = {"path": "table.csv", "records": f"[?data == '{name}']"}
        project.write(f"{name}.yaml", json.dumps(keys))
    project.write(
        "table.csv",
        "data,judge,metric,published,source\n"
        "easy,j,accuracy,91.7%,Table 1\nhard,j,accuracy,55%,Table 1",
    )
    project.write("paper.yaml", "title: <b>Two sets\nstudies: [easy.yaml, hard.yaml]")
    return project


def test_one_name_gives_one_comparison_and_one_front_page(paper, monkeypatch):
    assert "1 of 2 published values reproduce" in paper.cli("run", "paper.yaml").stdout
    folder = paper.folder / "results" / "paper"
    rows = read_csv(folder / "comparison.csv")
    assert [(row["study"], row["status"]) for row in rows] == [
        ("easy", "match"),
        ("hard", "differs"),
    ]
    page = (folder / "report.html").read_text()
    assert 'href="hard/report.html#cell=' in page and "55 ✗" in page and "<b>Two" not in page
    assert (folder / "hard" / "report.html").is_file()
    for given in ("paper.yaml", folder):
        assert "6 / 12 = 0.5" in paper.cli("explain", given, rows[1]["cell"]).stdout
    assert "takes one" in paper.cli("errors", "paper.yaml", status=2).stderr
    paper.cli("verify", "paper.yaml")
    paper.cli("bundle", "hard.yaml")
    paper.cli("verify", "hard.zip")

    (folder / "notes.txt").write_text("Mine.")
    table = folder / "comparison.csv"
    table.write_text(table.read_text().replace("differs", "match"))
    assert "comparison.csv" in paper.cli("verify", "paper.yaml", status=1).stdout
    monkeypatch.chdir(paper.folder)
    assert judgeaudit.run("paper.yaml").comparison["status"].tolist() == ["match", "differs"]
    assert (folder / "notes.txt").read_text() == "Mine."


def test_a_download_is_checked_against_its_hash(paper):
    shutil.copy(paper.folder / "easy.yaml", paper.path)
    (paper.folder / f"mirror/o/r/{COMMIT}/easy/rows.jsonl").write_text("{}")
    with pytest.raises(JudgeauditError, match="wrong checksum"):
        paper.run_jobs("dataset")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("easy/rows.jsonl", "../rows.jsonl", "no plain path"),
        ('"o/r"', '"../r"', "downloads.repo"),
        ("_shared.yaml", "easy.yaml", "circle"),
        ("_shared.yaml", "../other.yaml", "no file in this study's folder"),
    ],
)
def test_refusals(paper, old, new, message):
    path = paper.folder / "easy.yaml"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        load_study(path)
