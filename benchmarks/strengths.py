"""What Bradley–Terry strengths add to a run of 100 systems and 20,000 simulated battles."""

import json
import shutil
import statistics
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import JUDGEAUDIT, timed

SYSTEMS, BATTLES, AIM_SECONDS, TRIES = 100, 20_000, 5, 3


def prepare(folder):
    draw = np.random.default_rng(0)
    strengths, first = draw.normal(size=SYSTEMS), draw.integers(SYSTEMS, size=BATTLES)
    second = (first + draw.integers(1, SYSTEMS, size=BATTLES)) % SYSTEMS
    battles = {"item": np.arange(BATTLES), "question": "Why?", "first": first, "second": second}
    for side in ("first", "second"):
        battles[f"{side}_answer"] = ["x" * n for n in draw.integers(20, 200, size=BATTLES)]
    for name in ("people", "judge"):
        lead = strengths[first] - strengths[second] + draw.logistic(size=BATTLES)
        battles[name] = np.where(lead > 0, "first", "second")
    pd.DataFrame(battles).to_csv(folder / "battles.csv", index=False)
    people, judge = (
        {"path": "battles.csv", "columns": {"verdict": c}} for c in ("people", "judge")
    )
    study = {"task": "pairwise", "answers": "battles.csv", "labels": people}
    study["judges"] = {"judge": {"kind": "recorded", **judge}}
    (folder / "with.yaml").write_text(json.dumps(study))
    skipped = {"skip_metrics": ["bradley_terry", "system_kendall"]}
    (folder / "without.yaml").write_text(json.dumps(study | skipped))


def seconds(folder, study):
    for made in ("work", "results"):
        shutil.rmtree(folder / made, ignore_errors=True)
    return timed([*JUDGEAUDIT, "run", f"{study}.yaml", "--cores", "2"], folder).seconds


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        prepare(folder := Path(temporary))
        runs = [(seconds(folder, "without"), seconds(folder, "with")) for _ in range(TRIES)]
    without, added = (
        statistics.median(v) for v in zip(*((a, b - a) for a, b in runs), strict=True)
    )
    print(f"They add {added:.1f} s to {without:.1f} s: {added / AIM_SECONDS:.2f} of the aim.")
