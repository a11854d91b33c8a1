"""Time and peak memory of each stage, at Sage's size and ten times it. Judges are simulated."""

import argparse
import csv
import itertools
import json
import multiprocessing
import sys
import tempfile
from pathlib import Path

from common import CATEGORIES, JUDGEAUDIT, prose, simulated_verdict, timed
from judgeaudit.workflow.job import run_in_process

from judgeaudit.calls.store import database
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.hashing import seed_from
from judgeaudit.fingerprints.dependencies import STAGES
from judgeaudit.stages.judge.stage import jobs
from judgeaudit.study.load import load_study
from judgeaudit.workflow.workspace import Workspace

JUDGES, SYSTEMS, QUESTIONS = [f"judge-{n:02}" for n in range(13)], "abcdef", 650
REASONS = prose(0, 300)


def write_csv(path, header, rows):
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows(itertools.chain([header.split()], rows))


def fill_store(folder):
    """Store a reply to every call, as if an earlier run had made them."""
    study, work = load_study(folder / "study.yaml"), Workspace("study", folder)
    run_in_process(study, work, until="perturb")

    def calls():
        asked = []

        async def ask(request):
            asked.append(request)
            return Reply()

        for job in jobs(study, work):
            for subject in job.subjects:
                next(job.talk(subject, ask).__await__(), None)
                request = asked.pop()
                reply = Reply(
                    f"{request.key} {REASONS}\n{simulated_verdict(int(request.key[:8], 16))}"
                )
                # No stage reads a stored request back, and leaving them out saves gigabytes.
                yield database.Call(request.key, "2026", reply.as_json(), "{}")

    database.create(work.cache / "calls" / "calls.sqlite", calls())


def prepare(folder, questions, cached):
    answers = (
        (f"q{q:05}", CATEGORIES[q % 5], prose(q, 250), system, prose(f"{q}{system}", 600))
        for q in range(questions)
        for system in SYSTEMS
    )
    write_csv(folder / "answers.csv", "item category question system answer", answers)
    judges = {}
    for name in JUDGES:
        judges[name] = {"kind": "openai", "model": name, "base_url": "http://127.0.0.1/v1"}
        if not cached:
            judges[name] = {"kind": "recorded", "path": f"{name}.csv"}
            trials = itertools.product(range(questions), itertools.permutations(SYSTEMS, 2))
            rows = (
                (f"q{q:05}", *pair, f"{n} {REASONS}\n{simulated_verdict(seed_from(name, n))}")
                for n, (q, pair) in enumerate(trials)
            )
            write_csv(folder / f"{name}.csv", "item first second reply", rows)
    study = {"task": "pairwise", "answers": "answers.csv", "judges": judges}
    (folder / "study.yaml").write_text(json.dumps(study))
    if cached:
        fill_store(folder)


def measure(times, cached):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # In a process of its own, whose memory the stages do not inherit.
        preparing = multiprocessing.Process(
            target=prepare, args=(folder, QUESTIONS * times, cached)
        )
        preparing.start()
        preparing.join()
        job = [sys.executable, "-m", "judgeaudit.workflow.job"]
        used = {s: timed([*job, s, "study.yaml"], folder, JUDGEAUDIT_OFFLINE="1") for s in STAGES}
        print(f"\n{'cached calls' if cached else 'recorded'}, {times} x Sage")
        for stage, usage in used.items():
            print(f"  {stage:9} {usage.seconds:6.1f} s {usage.cpu:6.1f} s CPU {usage.gib:5.2f} GiB")
        total = sum(usage.seconds for usage in used.values())
        idle = timed([*JUDGEAUDIT, "run", "study.yaml", "--offline"], folder)
        explain = timed(
            [*JUDGEAUDIT, "explain", "study.yaml", "judge-00/tov/overall", "--json"], folder
        )
        print(
            f"  all {total:.1f} s; nothing to do {idle.seconds:.1f} s; explain --json "
            f"{explain.seconds:.1f} s"
        )
        return total


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--only", choices=["recorded", "cached"])
    arguments = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    for source in [arguments.only] if arguments.only else ["recorded", "cached"]:
        totals = [measure(times, source == "cached") for times in arguments.times]
        print(f"  the largest took {totals[-1] / totals[0]:.1f} times as long as the smallest")
