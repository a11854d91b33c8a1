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


ROWS = np.arange(60)
# The three answers to a question are graded rightly or wrongly together.
CLUSTERED = pd.DataFrame({"j": (ROWS // 3 % 4 > 0) == (ROWS % 2 > 0), "human": ROWS % 2 > 0})


def accuracy(frame, **keys):
    keys = {"task": "correctness", "judges": "j", "labels": "human"} | keys
    found = judgeaudit.audit(frame, **keys)
    cell = found.metrics.query("metric == 'accuracy' and slice == 'overall'").iloc[0]
    return cell[["value", "low", "high", "n_items"]].tolist(), found.notes


@pytest.mark.parametrize("index", ["item", ["item", "system"], "system"])
def test_a_named_index_is_a_column(index):
    frame = CLUSTERED.assign(item=ROWS // 3, system=ROWS % 3)
    indexed = frame.set_index(index)
    assert accuracy(indexed) == accuracy(frame) and accuracy(frame)[0][3] == 20
    assert list(indexed.columns) == list(frame.set_index(index).columns)


def test_rows_that_repeat_a_question_get_a_warning_whose_advice_works():
    frame, columns = CLUSTERED.assign(prompt=ROWS // 3), {"question": "prompt"}
    (_, narrow, *_), (note,) = accuracy(frame, columns=columns)
    assert "60 items have only 20 different questions" in note and "{'group': 'prompt'}" in note
    (_, wide, *_), notes = accuracy(frame, columns=columns | {"group": "prompt"})
    assert wide < narrow and not notes and not accuracy(CLUSTERED)[1]


@pytest.mark.parametrize("joined", ["rater", "repeat"])
def test_the_advice_for_a_joined_frame_works(joined):
    frame = pd.DataFrame({"item": range(12), "a": [1, 0] * 6, "b": [1, 0, 0] * 4, "j": 1})
    copies = pd.concat([frame.assign(**{joined: number}) for number in (1, 2)])
    keys = {"task": "correctness", "judges": "j", "labels": ["a", "b"]}
    if joined == "rater":
        copies, keys["labels"] = copies.assign(a=[*frame["a"], *frame["b"]]), "a"
    with pytest.raises(judgeaudit.InputError, match="set repeated: last"):
        judgeaudit.audit(copies, **keys)
    found = judgeaudit.audit(copies, repeated="last", **keys).metrics.set_index("cell")
    plain = judgeaudit.audit(frame, **keys | {"labels": ["a", "b"]}).metrics.set_index("cell")
    cells = ["j/accuracy/overall", "all raters/fleiss_kappa/overall"]
    pd.testing.assert_frame_equal(found.loc[cells], plain.loc[cells])


def test_a_judge_reads_only_the_rows_that_its_records_select():
    human, sloppy = [1, 1, 0, 0], [1, 0, 0, 1]
    frame = pd.DataFrame(
        {
            "item": [*range(4)] * 2,
            "judge": list("aaaabbbb"),
            "says": human + sloppy,
            "human": human * 2,
        }
    )
    judges = {name: {"column": "says", "records": f"[?judge == '{name}']"} for name in "ab"}
    found = judgeaudit.audit(frame, task="correctness", judges=judges, labels="human")
    values = found.metrics.set_index("cell")["value"]
    assert (values["a/accuracy/overall"], values["b/accuracy/overall"]) == (1, 0.5)


def test_numbered_columns_own_words_and_an_array_of_classes():
    words = CLUSTERED.map({True: "good", False: "bad"}.get).set_axis([0, 1], axis="columns")
    for keys in (
        {"values": {"good": "correct", "bad": "incorrect"}},
        {"task": "classification", "classes": words[1].unique()},
    ):
        assert accuracy(words, judges=0, labels=1, **keys)[0][0] == 0.75


@pytest.mark.parametrize("widened", [False, True])
def test_a_score_in_32_bits_passes_at_its_own_value(widened):
    scores = np.where(CLUSTERED["j"], 0.7, 0.3).astype("float32")
    frame = CLUSTERED.assign(j=scores.astype(float) if widened else scores)
    assert accuracy(frame, judges={"j": {"scale": [0, 1], "pass_at": 0.7}})[0][0] == 0.75


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"judges": "strnog"}, "Did you mean 'strong'"),
        ({"labels": "humans"}, "Did you mean 'human'"),
        ({"judges": "points"}, "the frame, row 1.*scale"),
        ({"judges": {"j": {"kind": "openai", "model": "m"}}}, "needs a study file"),
        ({"labels": traces(12)["human"]}, "not their values"),
        ({"judges": {"j": np.ones(12)}}, "not their values"),
        ({"probes": ["repeat"]}, "needs a study file"),
    ],
    ids=range(7),
)
def test_mistakes_are_named(keys, cause):
    with pytest.raises(judgeaudit.InputError, match=cause):
        judgeaudit.audit(traces(12), task="correctness", **{"judges": "strong"} | keys)


@pytest.mark.parametrize("holder", [list, tuple, set, np.array])
def test_references_in_any_collection_are_several(holder):
    gold = [holder(["Paris", "City of Light"]) for _ in range(12)]
    frame = pd.DataFrame({"Gold": gold, "answer": ["Paris", "City of Light", "Rome"] * 4})
    judges = {"em": {"kind": "lexical", "metric": "exact_match"}}
    found = judgeaudit.audit(
        frame, task="correctness", judges=judges, columns={"reference": "gold"}
    ).metrics
    assert found.query("metric == 'pass_rate'")["value"].tolist() == pytest.approx([2 / 3])


@pytest.mark.parametrize(("name", "columns"), [("Status", {}), ("call", {"status": "call"})])
def test_a_status_that_no_judge_reads_is_warned_of(name, columns):
    frame = pd.DataFrame({"j": [False, True, False] * 4, name: ["error", "ok", "ok"] * 4})

    def audited(**own):
        judges = {"j": {"columns": own}}
        found = judgeaudit.audit(frame, task="correctness", judges=judges, columns=columns)
        return found.metrics.query("metric == 'coverage'")["value"].item(), " ".join(found.notes)

    source = name.casefold()
    coverage, notes = audited()
    assert coverage == 1 and f"add status: {source} to j's columns" in notes
    assert audited(status=source) == (pytest.approx(2 / 3), "")
    assert audited(frame_status=None) == (1, "")
