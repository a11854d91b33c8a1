"""What `judgeaudit.audit` takes on 1,000 rows, once imported. The judges are simulated."""

import statistics
import timeit

import numpy as np
import pandas as pd

from judgeaudit import audit

ROWS = 1000


def seconds(frame):
    def run():
        return audit(frame, task="correctness", judges=["one", "other"], labels="human")

    return statistics.median(timeit.repeat(run, number=1, repeat=7))


if __name__ == "__main__":
    draw = np.random.default_rng(0).random
    truth = draw(ROWS) < 0.7
    verdicts = {"one": truth ^ (draw(ROWS) < 0.1), "other": truth ^ (draw(ROWS) < 0.2)}
    plain = pd.DataFrame({"human": np.where(draw(ROWS) < 0.3, truth, None), **verdicts})
    sliced = plain.assign(category=[f"kind {row % 3}" for row in range(ROWS)])
    for name, frame in (("no slices", plain), ("three slices", sliced)):
        taken = seconds(frame)
        print(f"two judges, {name}: {taken:.2f} s, against an aim of 1 s")
