"""How a run's time and memory grow with its systems, judges and studies. Verdicts are simulated."""

import json
import random
import tempfile
from pathlib import Path

from common import JUDGEAUDIT, timed, write_csv


def measure(systems=2, judges=2, studies=1):
    """The run's usage, and its number of cells."""
    draw, trials = random.Random(0), [(i, f"s{s}") for i in range(20) for s in range(systems)]
    with tempfile.TemporaryDirectory() as temporary:
        folder, names = Path(temporary), [f"judge-{n}" for n in range(judges)]
        answers = ((*trial, f"Question {trial[0]}", "An answer") for trial in trials)
        write_csv(folder / "answers.csv", "item system question answer", answers)
        for name in ("labels", *names):
            said = ((*trial, draw.choice(("correct", "incorrect"))) for trial in trials)
            write_csv(folder / f"{name}.csv", "item system verdict", said)
        study = {"task": "correctness", "answers": "answers.csv", "labels": "labels.csv"}
        study["judges"] = {name: {"kind": "recorded", "path": f"{name}.csv"} for name in names}
        files = [f"study-{n}.yaml" for n in range(studies)]
        for file in files:
            (folder / file).write_text(json.dumps(study))
        usage = timed([*JUDGEAUDIT, "run", *files, "--cores", "2"], folder)
        tables = folder.glob("results/*/metrics.csv")
        return usage, sum(len(table.read_text().splitlines()) - 1 for table in tables)


if __name__ == "__main__":
    for what, few in (("systems", 200), ("judges", 25), ("studies", 10)):
        (before, few_cells), (after, cells) = (measure(**{what: n}) for n in (few, 4 * few))
        print(
            f"{few} to {4 * few} {what}: {cells / few_cells:.1f} times the cells, "
            f"{after.cpu / before.cpu:.1f} times the CPU time ({after.cpu:.0f} s), "
            f"{after.gib / before.gib:.1f} times the memory ({after.gib:.2f} GiB)"
        )
