"""What a rerun takes, beside the release in the same run. The judges are simulated."""

import argparse
import json
import multiprocessing
import random
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from common import (
    CATEGORIES,
    JUDGEAUDIT,
    RELEASE,
    prose,
    simulated_verdict,
    timed,
    versions,
    write_csv,
)

from judgeaudit.calls.store import database
from judgeaudit.calls.store.reply import Reply
from judgeaudit.stages.judge.stage import conversations
from judgeaudit.study.load import load_study
from judgeaudit.workflow.graph import Graph
from judgeaudit.workflow.jobs import Run
from judgeaudit.workflow.workspace import Workspace

JUDGES, SYSTEMS, QUESTIONS = [f"judge-{n:02}" for n in range(13)], "abcdef", 650
REASONS = prose(0, 300)
RUN = [*JUDGEAUDIT, "run", "study.yaml", "--cores", "2", "--offline"]


def clear(folder):
    for made in ("work", "results", ".snakemake"):
        shutil.rmtree(folder / made, ignore_errors=True)


def show(work, figure, unit):
    then, now = figure[RELEASE], figure["now"]
    print(f"{work}: {now:.1f} {unit} against {then:.1f}, a ratio of {now / then:.2f}")


def write_small_study(folder, title=0, label=0, verdict=0):
    """150 labelled answers, and three judges' replies. Each argument changes one thing."""
    words, draw = ("incorrect", "correct"), random.Random(0).random
    truth = [draw() < 0.6 for _ in range(150)]
    rows = ((n, CATEGORIES[n % 3], prose(n, 200), prose(-n, 400)) for n in range(150))
    write_csv(folder / "answers.csv", "item category question answer", rows)
    labels = ((n, words[right != (n < label)]) for n, right in enumerate(truth))
    write_csv(folder / "labels.csv", "item verdict", labels)
    for judge, flipped in (("a", verdict), ("b", 0), ("c", 0)):
        said = (words[right ^ (draw() < 0.2) ^ (n < flipped)] for n, right in enumerate(truth))
        replies = ((n, f"{REASONS}\n<ans>{word}</ans>") for n, word in enumerate(said))
        write_csv(folder / f"{judge}.csv", "item reply", replies)
    study = {"title": f"Take {title}", "task": "correctness", "answers": "answers.csv"}
    judges = {judge: {"kind": "recorded", "path": f"{judge}.csv"} for judge in "abc"}
    (folder / "study.yaml").write_text(
        json.dumps(study | {"labels": "labels.csv", "judges": judges})
    )


def small(scratch, environments):
    state = {}
    for name, environment in environments.items():
        (scratch / name).mkdir()
        write_small_study(scratch / name)
        timed(RUN, scratch / name, **environment)
    for edit in ("title", "label", "verdict"):
        times = {name: [] for name in environments}
        for state[edit] in (1, 2, 3):
            for name, environment in environments.items():
                write_small_study(scratch / name, **state)
                times[name].append(timed(RUN, scratch / name, **environment).cpu)
        medians = {name: statistics.median(found) for name, found in times.items()}
        show(f"150 items, one {edit} edited", medians, "CPU s")


def ratings(scratch, environments, items=5000):
    """Scores to one decimal against the mean of three raters: many distinct pairs to rank."""
    draw = random.Random(0)
    truth = [draw.uniform(1, 10) for _ in range(items)]

    def rated(decimals):
        return enumerate(min(max(round(draw.gauss(t, 1.5), decimals), 1), 10) for t in truth)

    rows = ((n, CATEGORIES[n % 5], prose(n, 200), prose(-n, 400)) for n in range(items))
    write_csv(scratch / "answers.csv", "item category question answer", rows)
    votes = ((rater, *vote) for rater in "xyz" for vote in rated(0))
    write_csv(scratch / "labels.csv", "rater item verdict", votes)
    judges = {judge: {"kind": "recorded", "path": f"{judge}.csv"} for judge in "abcd"}
    for judge in judges:
        write_csv(scratch / f"{judge}.csv", "item verdict", rated(1))
    study = {"task": "rating", "scale": [1, 10], "answers": "answers.csv", "labels": "labels.csv"}
    (scratch / "study.yaml").write_text(json.dumps(study | {"judges": judges}))
    times = {name: [] for name in environments}
    for name, environment in [*environments.items()] * 3:
        clear(scratch)
        times[name].append(timed(RUN, scratch, **environment).seconds)
    show(f"{items:,} ratings", {n: statistics.median(found) for n, found in times.items()}, "s")


def write_sage_study(folder, edited=False):
    model = {"kind": "openai", "base_url": "http://127.0.0.1:1/v1"}
    judges = {name: model | {"model": name} for name in JUDGES}
    judges[JUDGES[0]] |= {"temperature": 0} if edited else {}
    study = {"task": "pairwise", "answers": "answers.csv", "judges": judges}
    (folder / "study.yaml").write_text(json.dumps(study))
    return load_study(folder / "study.yaml")


def prepare_sage(folder, questions):
    """Store a reply to every call, as if earlier runs had made them: the edited judge's too."""
    answers = (
        (f"q{q:05}", CATEGORIES[q % 5], prose(q, 250), system, prose(f"{q}{system}", 600))
        for q in range(questions)
        for system in SYSTEMS
    )
    write_csv(folder / "answers.csv", "item category question system answer", answers)
    edited, study = write_sage_study(folder, edited=True), write_sage_study(folder)
    run = Run(Graph(study, Workspace("study", folder)))
    run.until("perturb")

    def calls():
        asked = []

        async def ask(request):
            asked.append(request)
            return Reply()

        for version, judge in [*((study, name) for name in JUDGES), (edited, JUDGES[0])]:
            batch = conversations(version, judge, run.trials)
            for trial in batch.subjects:
                next(batch.converse(trial, ask).__await__(), None)
                key = (request := asked.pop()).key
                reply = Reply(f"{key} {REASONS}\n{simulated_verdict(int(key[:8], 16))}")
                # The report reads the prompts that all share from the first judge's calls.
                # Leaving out the others' saves gigabytes.
                sent = request.text if judge == JUDGES[0] else "{}"
                yield database.Call.of(key, "2026", reply.as_json(), sent)

    database.create(folder / "cache" / "calls" / "calls.sqlite", calls())


def at_sage_size(folder, environments, times, rounds=1):
    # In a process of its own, whose memory the runs do not inherit.
    preparing = multiprocessing.Process(target=prepare_sage, args=(folder, QUESTIONS * times))
    preparing.start()
    preparing.join()
    explain = [*JUDGEAUDIT, "explain", "study.yaml", "judge-00/tov/overall", "--json"]
    for name, environment in [*environments.items()] * rounds:
        clear(folder)
        write_sage_study(folder)
        whole = timed(RUN, folder, **environment)
        write_sage_study(folder, edited=True)
        edited = timed(RUN, folder, **environment)
        explained = statistics.median(timed(explain, folder, **environment).seconds for _ in "123")
        yield name, whole, edited, explained


def sage(scratch, environments):
    times = {name: [] for name in environments}
    for name, whole, edited, explained in at_sage_size(scratch, environments, 1, rounds=3):
        times[name].append((whole.seconds, edited.seconds, explained))
    works = ("Sage's size, from cached calls", "the same after one judge's edit", "explain --json")
    for place, work in enumerate(works):
        medians = {name: statistics.median(t[place] for t in times[name]) for name in times}
        show(work, medians, "s")


def tenfold(scratch, environments):
    ((_, whole, edited, _),) = at_sage_size(scratch, {"now": environments["now"]}, 10)
    print(f"ten times Sage: {whole.seconds:.0f} s, in {max(whole.gib, edited.gib):.2f} GiB")


if __name__ == "__main__":
    parts = {"small": small, "ratings": ratings, "sage": sage, "tenfold": tenfold}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    for part in [arguments.only] if arguments.only else parts:
        with versions() as both, tempfile.TemporaryDirectory() as temporary:
            parts[part](Path(temporary), both)
