import csv
import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

from judgeaudit.study.load import load_study
from judgeaudit.tables import read_table
from judgeaudit.workflow.job import run_in_process
from judgeaudit.workflow.workspace import Workspace

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "judgeaudit"]


def cli(folder, *arguments, status=0, env=None, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        cwd=folder,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        **options,
    )
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


def read_csv(path):
    with Path(path).open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


class Project:
    """A folder with a study in it."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True)
        self.path = folder / "study.yaml"
        self.work = Workspace("study", folder)
        self.keys = {}

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str | bytes):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        elif path.suffix == ".jsonl":
            path.write_text("".join(json.dumps(row) + "\n" for row in content))
        elif path.suffix == ".json":
            path.write_text(json.dumps(content))
        else:
            with path.open("w", newline="", encoding="utf-8") as stream:
                writer = csv.DictWriter(stream, list(dict.fromkeys(k for r in content for k in r)))
                writer.writeheader()
                writer.writerows(content)
        return name

    def set(self, **keys):
        self.keys |= keys
        self.path.write_text(json.dumps(self.keys))
        return self

    def recorded(self, name, rows, **keys):
        return {"kind": "recorded", "path": self.write(f"{name}.csv", rows), **keys}

    @property
    def study(self):
        return load_study(self.path)

    def run(self, until="compare", **keys):
        """Run the stages in this process, and return the cells by id."""
        run_in_process(self.set(**keys).study, self.work, until)
        if not self.work.read_stamp("metrics"):
            return None
        return self.table("metrics").set_index("cell").to_dict("index")

    def values(self, **keys):
        return {cell: row["value"] for cell, row in self.run(**keys).items()}

    def table(self, name, **wanted):
        return read_table(self.work, name, **wanted)

    def notes(self, stage):
        return " ".join(self.work.read_stamp(stage)["notes"])

    def cli(self, *arguments, **options):
        return cli(self.folder, *arguments, **options)


def answers(items=12, systems="ab", **columns):
    return [
        {"item": f"q{i:03}", "question": f"Question {i}?", "system": s, "answer": f"{s} says {i}"}
        | {name: value(i) for name, value in columns.items()}
        for i in range(items)
        for s in systems
    ]


def pairs(verdict, items=12, systems="ab", ordered=True):
    choose = itertools.permutations if ordered else itertools.combinations
    return [
        {"item": f"q{i:03}", "first": a, "second": b, "verdict": verdict(i, a, b)}
        for i in range(items)
        for a, b in choose(systems, 2)
    ]


def singles(verdict, items=12, systems="ab"):
    return [
        {"item": f"q{i:03}", "system": s, "verdict": verdict(i, s)}
        for i in range(items)
        for s in systems
    ]


def alphabetical(item, first, second):
    return "first" if first < second else "second"
