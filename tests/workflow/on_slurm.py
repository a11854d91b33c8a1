"""Run by test_cluster.py inside scripts/with-slurm, where it can reach only its own server."""

import subprocess
import sys
import threading
from pathlib import Path

from helpers import Project, answers
from scripted_server import ScriptedServer, prefers_earlier_letter

# The one-node Slurm keeps no accounts, and need not be spared frequent questions.
ON_SLURM = ["--profile", "slurm", "--", "--slurm-status-command", "squeue"]
ON_SLURM += [
    "--slurm-init-seconds-before-status-checks",
    "1",
    "--seconds-between-status-checks",
    "1",
]


def study(folder, server, questions, **keys):
    project = Project(folder)
    project.write(
        "q.csv", [{k: row[k] for k in ("item", "question")} for row in answers(questions, "a")]
    )
    writers = {name: server.judge(model=name) for name in "ab"}
    judges = {"j": server.judge(concurrency=6)}
    return project.set(task="pairwise", questions="q.csv", generate=writers, judges=judges, **keys)


def main(folder):
    with ScriptedServer() as server:
        armed = threading.Event()

        def script(body):
            if body["model"] != "scripted":
                return f"{body['model']} answers"
            if armed.is_set() and sum(b["model"] == "scripted" for b in server.requests) >= 20:
                armed.clear()
                subprocess.run(
                    ["scancel", "--signal=KILL", "--full", "--state=RUNNING", "--me"], check=False
                )
            return prefers_earlier_letter(body)

        server.script = script
        cluster = study(folder / "cluster", server, 30, shards=3)
        armed.set()
        cluster.cli("run", "study.yaml", *ON_SLURM, status=1, env={})
        assert not armed.is_set(), "it failed before a shard was killed"
        cluster.set(shards=2).cli("run", "study.yaml", *ON_SLURM, env={})
        assert server.distinct == 120 and len(server.requests) <= 120 + 6, len(server.requests)
        jobs = subprocess.check_output(["squeue", "--noheader", "--states=COMPLETED"], text=True)
        assert len(jobs.splitlines()) >= 10, jobs

        local = study(folder / "local", server, 30, shards=2)
        local.cli("run", "study.yaml", env={})
        for path in local.work.results.rglob("[!.]*.*"):
            twin = cluster.work.results / path.relative_to(local.work.results)
            assert path.read_bytes() == twin.read_bytes(), path


if __name__ == "__main__":
    main(Path(sys.argv[1]))
