"""A user's program, which uses every public name. It prints what they give, as JSON."""

import json
from pathlib import Path

import judgeaudit
from judgeaudit import (
    Dataset,
    InputError,
    JudgeauditError,
    Metric,
    each_judge,
    labelled,
    measures,
)

run = judgeaudit.run("rated.yaml", offline=True, cores=1)
loaded = judgeaudit.load(Path(run.folder))
why = judgeaudit.explain("rated.yaml", "function generous")
one = judgeaudit.explain(Path("rated.yaml"), "function/generous/overall", item="r01")
try:
    judgeaudit.load("no such study")
except JudgeauditError as error:
    refused = isinstance(error, InputError)

said, meant = [1, 0, 1, 1, float("nan"), 0], [1, 0, 0, 1, 1, 1]
matrices = [[[0, 1, 1], [1, 0, -1], [-1, 1, 0]]]
votes = [[1, 1, 2], [2, 2, 2], [3, 1, float("nan")]]
frames = {name: getattr(loaded, name) for name in ("metrics", "comparison", "verdicts", "labels")}
frames |= {"why.verdicts": why.verdicts, "why.labels": why.labels}
found = {
    "frames": {name: json.loads(frame.to_json(orient="records")) for name, frame in frames.items()},
    "columns": {name: dict.fromkeys(frame.columns) for name, frame in frames.items()},
    "manifest": {key: judgeaudit.load("rated.yaml").manifest[key] for key in ("study", "config")},
    "manifest keys": dict.fromkeys(run.manifest),
    "explain": [why.cell, why.value, one.details["item_value"]],
    "details": {key: value for key, value in why.details.items() if key != "chain"},
    "refused": refused,
    "parts": [
        Dataset([], [], [], {}).verdicts,
        Metric("m", "M", "", each_judge, len).name,
        callable(labelled),
    ],
    "measures": [
        measures.ipi(matrices),
        measures.tov(verdicts=matrices),
        measures.accuracy(verdicts=said, labels=meant),
        measures.macro_f1(verdicts=said, labels=meant),
        measures.pearson(verdicts=said, labels=meant),
        measures.cohen_kappa(one=said, other=meant),
        measures.fleiss_kappa(votes=votes),
        measures.krippendorff_alpha(votes=votes, ordinal=True),
        measures.js_distance(judge=[[1, 2]], raters=[[2, 2]]),
        measures.mean_interval(values=said * 4, items=range(24), bounds=(0, 1), seed=1),
    ],
}
print(json.dumps(found))
