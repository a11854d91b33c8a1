"""judgeaudit.audit, on a frame."""

import numpy as np
import pandas as pd
import pytest
from helpers import column, of_traces, traces

import judgeaudit


def test_it_equals_the_workflow_and_writes_no_file(project, tmp_path, monkeypatch):
    table, keys = traces(120), {"holdout": {"share": 0.3, "reveal": True}, "seed": 3}
    table["human"] = table["human"].where(table.index % 3 > 0)
    scores = {"scale": [0, 10], "pass_at": "best"}
    of_traces(project, table, strong=column("strong"), s=column("points", **scores)).run_jobs(
        **keys
    )
    (empty := tmp_path / "empty").mkdir()
    monkeypatch.chdir(empty)
    judges = {"strong": "strong", "s": {"column": "points", **scores}}
    found = judgeaudit.audit(table, task="correctness", judges=judges, labels="human", **keys)
    pd.testing.assert_frame_equal(found.metrics, judgeaudit.load(project.work.results).metrics)
    wrong = table["human"].notna() & (table["human"] != table["strong"])
    assert set(found.errors.query("judge == 'strong'")["item"]) == set(table["item"][wrong])
    assert "ROC AUC" in found._repr_html_() and not any(empty.iterdir())


@pytest.mark.parametrize(
    "given",
    [
        [True, False, None, True],
        pd.array([1, 0, pd.NA, 1], "Int64"),
        [1.0, 0.0, np.nan, 1.0],
        pd.Categorical(["Correct", "incorrect", None, "correct"]),
        [np.True_, np.False_, None, np.True_],
    ],
    ids=range(5),
)
def test_verdicts_in_any_dtype_need_no_ids_or_texts(given):
    frame = pd.DataFrame({"<b>My judge": given, "verdict": [1, 1, 1, 1]}, index=[7, 7, 8, 9])
    found = judgeaudit.audit(frame, task="correctness", judges="<b>My judge", labels="verdict")
    values = found.metrics.set_index("metric")["value"]
    assert (values["accuracy"], values["coverage"]) == (pytest.approx(2 / 3), 0.75)
    assert "<b>" not in found._repr_html_()


def test_pairs_in_both_orders_several_raters_and_other_names():
    frame = pd.DataFrame({"id": [1, 1, 2, 2], "a": list("xyxy"), "b": list("yxyx")})
    frame = frame.assign(
        j=["first", "first", "first", "second"],
        r1=["x", None, "y", None],
        r2=["x", None, "y", None],
    )
    columns = {"item": "id", "first": "a", "second": "b"}
    found = judgeaudit.audit(
        frame, task="pairwise", judges=["j"], labels=["r1", "r2"], columns=columns
    )
    values = found.metrics.set_index("cell")["value"]
    assert (values["j/ipi/overall"], values["j/accuracy/overall"]) == (0.5, 0.25)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"judges": "strnog"}, "Did you mean 'strong'"),
        ({"labels": "humans"}, "Did you mean 'human'"),
        ({"judges": "points"}, "the frame, row 1.*scale"),
        ({"judges": {"j": {"kind": "openai", "model": "m"}}}, "needs a study file"),
        ({"probes": ["repeat"]}, "needs a study file"),
    ],
    ids=range(5),
)
def test_mistakes_are_named(keys, cause):
    with pytest.raises(judgeaudit.InputError, match=cause):
        judgeaudit.audit(traces(12), task="correctness", **{"judges": "strong"} | keys)
