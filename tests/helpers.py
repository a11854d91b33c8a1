import contextlib
import csv
import io
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
import warm_start

from judgeaudit.calls.caller import Caller
from judgeaudit.calls.store.calls import CallStore
from judgeaudit.cli.app import main
from judgeaudit.commands.audit import through_stages
from judgeaudit.commands.init.choices import Choices, Flag
from judgeaudit.commands.init.write import propose_study, write_study
from judgeaudit.fingerprints.steps import STAGES, Step
from judgeaudit.results.folder import Results
from judgeaudit.stages.compare import compare_published
from judgeaudit.study.load import load_study
from judgeaudit.workflow import launch
from judgeaudit.workflow.graph import Graph
from judgeaudit.workflow.jobs import Run
from judgeaudit.workflow.workspace import Workspace

ROOT = Path(__file__).parents[1]
IN_CI = bool(os.environ.get("JUDGEAUDIT_NO_SKIPS"))
"""There, simulations are longer and samples whole."""
COMMAND = [sys.executable, "-m", "judgeaudit"]
JUDGE_STAGE = [
    *(sys.executable, "-c"),
    "import sys; from judgeaudit.study.load import load_study; "
    "from judgeaudit.workflow.jobs import Graph, Run; "
    "Run(Graph(load_study(sys.argv[1]))).until('judge')",
]


def _in_this_process(folder, arguments):
    """The command, without the seconds that it takes to start Python and import pandas."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with (
        contextlib.chdir(folder),
        mock.patch.multiple(sys, argv=["judgeaudit", *arguments], stdout=out, stderr=err),
        mock.patch.object(launch, "subprocess", warm_start),
        pytest.raises(SystemExit) as ended,
    ):
        main()
    printed = (stream.buffer.getvalue().decode() for stream in (out, err))
    return subprocess.CompletedProcess(arguments, ended.value.code, *printed)


def cli(folder, *arguments, status=0, env=None):
    """With `env`, even an empty one, it runs in a process of its own."""
    arguments = list(map(str, arguments))
    if env is None:
        done = _in_this_process(folder, arguments)
    else:
        options = {"cwd": folder, "env": os.environ | env, "capture_output": True, "text": True}
        done = subprocess.run([*COMMAND, *arguments], **options)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


def without_figures():
    """They take most of a small study's time."""
    return mock.patch("judgeaudit.report.figures.charts_of", lambda results: [])


def said(statements):
    return " ".join(statement.text for statement in statements)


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
        self.keys, self.offline = {}, False

    def copy(self, folder):
        copied = Project(folder)
        shutil.copytree(self.folder, folder, dirs_exist_ok=True)
        copied.keys = json.loads(copied.path.read_text())
        return copied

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
        if self.keys:
            self.path.write_text(json.dumps(self.keys))
        return self

    def recorded(self, name, rows, **keys):
        return {"kind": "recorded", "path": self.write(f"{name}.csv", rows), **keys}

    @property
    def study(self):
        return load_study(self.path)

    def run(self, **keys):
        """Call the stages directly, and return the cells by id."""
        study = self.set(**keys).study
        found = through_stages(study, Caller(study, self.work.cache, self.offline))
        self.tables, self.notes = (
            vars(found.tables) | found.measured._asdict(),
            " ".join(found.notes),
        )
        self.tables["comparison"] = compare_published(study, found.measured.metrics)[0]
        each = [rows.assign(judge=name) for name, rows in sorted(found.replies.items())]
        self.tables["replies"] = pd.concat(each) if each else None
        return self.table("metrics").set_index("cell").to_dict("index")

    def run_jobs(self, until="publish", draw=False, **keys):
        """Do the workflow's jobs in this process, with its files and without Snakemake."""
        run = Run(Graph(self.set(**keys).study, self.work), self.offline)
        with contextlib.nullcontext() if draw else without_figures():
            run.until(until)
        return run

    def leaderboard(self, **keys):
        """The jobs as far as the leaderboard. The rest of a report takes most of its time."""
        self.run_jobs("compare", **keys).do(Step("write_leaderboard"))
        return Results(self.work.draft("leaderboard"))

    def values(self, **keys):
        return {cell: row["value"] for cell, row in self.run(**keys).items()}

    def table(self, name, **wanted):
        table = self.tables[name]
        for column, value in wanted.items():
            table = table[table[column] == value]
        return table.reset_index(drop=True)

    def stored(self, name, judge=""):
        """A table that a job has written."""
        return pd.read_parquet(self.work.table(name, judge))

    def files_with(self, text):
        """Their names. `run` writes no files, so use `run_jobs` first."""

        def content(path):
            unpacked = pd.read_parquet(path).to_csv() if path.suffix == ".parquet" else ""
            return path.read_bytes() + unpacked.encode()

        files = (path for path in self.folder.rglob("*") if path.is_file())
        return {path.name for path in files if text.encode() in content(path)}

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


def traces(items=400, seed=0):
    """Simulated answers with labels, two judges' verdicts, and a third's scores."""
    draw = np.random.default_rng(seed)
    good, sure = draw.random(items) < 0.7, draw.uniform(0.5, 1, items).round(2)
    table = pd.DataFrame({"item": [f"t{n:04}" for n in range(items)], "human": good})
    return table.assign(
        question="Question " + table["item"],
        answer="Answer " + table["item"],
        category=draw.choice(["x", "y"], items),
        cheap=good ^ (draw.random(items) > sure),
        sure=sure,
        strong=good ^ (draw.random(items) < 0.04),
        points=(10 * draw.beta(2 + 3 * good, 4 - 2 * good)).round(1),
    )


def column(name, **keys):
    """A judge whose verdicts are a column of traces.csv."""
    columns = {"verdict": name, **keys.pop("columns", {})}
    return {"kind": "recorded", "path": "traces.csv", "columns": columns, **keys}


def of_traces(project, table, **judges):
    project.write("traces.csv", table.to_csv(index=False))
    labels = {"path": "traces.csv", "columns": {"verdict": "human"}}
    return project.set(task="correctness", answers="traces.csv", labels=labels, judges=judges)


def alphabetical(item, first, second):
    return "first" if first < second else "second"


def live(project, server, items=12, **keys):
    project.write("answers.csv", answers(items))
    return project.set(task="pairwise", answers="answers.csv", judges={"j": server.judge(**keys)})


def stored(project):
    """The text of each reply in its call store."""
    with CallStore(project.work.cache) as store:
        return [store.reply(key).text for key in store.keys()]  # noqa: SIM118


def stages_run(done):
    return [s for s in re.findall(r"^study: (\w+)$", done.stderr, re.MULTILINE) if s in STAGES]


def start_and_run(project, file, *flags):
    """`flags` are pairs, such as ("judge", "score")."""
    choices = Choices(tuple(Flag(*flag) for flag in flags))
    proposal = propose_study(project.path, project.folder / file, choices)
    write_study(project.path, proposal)
    project.run()
    return proposal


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


def small_study(project, judge="j"):
    project.write("answers.csv", answers())
    judges = {
        judge: project.recorded("good", pairs(alphabetical)),
        "lazy": project.recorded("lazy", pairs(lambda *_: "tie")),
    }
    labels = project.write("labels.csv", pairs(alphabetical, ordered=False))
    return project.set(task="pairwise", answers="answers.csv", labels=labels, judges=judges)


def retitled(project, title, status=0):
    return project.set(title=title).cli("run", "study.yaml", status=status)
