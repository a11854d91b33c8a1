"""A holdout reaches nothing until it is revealed, and then moves nothing."""

import json
import re

import pandas as pd
import pytest
from helpers import alphabetical, answers, column, of_traces, pairs, read_csv, traces

from judgeaudit.core.errors import InputError
from judgeaudit.tables.evidence import in_holdout

HIDDEN, REVEALED = {"share": 0.4}, {"share": 0.4, "reveal": True}


def held_ids(project, table):
    items = table if "group" in table else table.assign(group="")
    return set(table["item"][in_holdout(project.study.config, items)])


def test_nothing_of_it_is_called_or_written_until_it_is_revealed(project, server):
    server.script = lambda body: "<ans>CORRECT</ans>"
    of_traces(project, table := traces(40), strong=column("strong"), live=server.judge())
    project.set(holdout=HIDDEN, probes=["corrupt"]).run_jobs()
    held = held_ids(project, table)
    for export in (("label", "export"), ("trials", "export"), ("cache", "export")):
        name = "calls.jsonl.gz" if "cache" in export else f"{export[0]}.csv"
        project.cli(*export, "study.yaml", name)
    texts = [project.cli("errors", "study.yaml", "--json").stdout, json.dumps(server.requests)]
    texts.append(project.cli("explain", "study.yaml", "live/accuracy/overall", "--json").stdout)
    texts += [(project.folder / f"{name}.csv").read_text() for name in ("label", "trials")]
    for path in (path for path in project.work.results.rglob("*") if path.is_file()):
        texts.append(
            pd.read_parquet(path).to_csv() if path.suffix == ".parquet" else path.read_text()
        )
    assert set(re.findall(r"\bt0\d{3}\b", " ".join(texts))) == set(table["item"]) - held
    project.cli("explain", "study.yaml", "live/accuracy/overall", "--item", min(held), status=2)
    assert "holdout" in project.cli("bundle", "study.yaml", status=2).stderr

    made = len(server.requests)
    project.set(holdout=REVEALED).run_jobs()
    assert len(server.requests) == server.distinct == made + 2 * len(held)
    found = json.loads(
        project.cli("explain", "study.yaml", "live/accuracy/holdout", "--json").stdout
    )
    assert {row["item"] for row in found["verdicts"]} == held
    project.cli("errors", "study.yaml", "--judge", "live", "--csv", "errors.csv")
    errors = read_csv(project.folder / "errors.csv")
    assert {row["item"] for row in errors if row["holdout"] == "yes"} == held & set(
        table["item"][~table["human"]]
    )


def test_paraphrases_of_both_sides_are_read_and_kept(project, server):
    def reply(body):
        text = body["messages"][-1]["content"]
        return f"Put in another way: {text}" if body["model"] == "writer" else "<ans>CORRECT</ans>"

    server.script = reply
    of_traces(project, table := traces(12), live=server.judge())
    mine = project.write("mine.csv", [{"item": i, "text": f"Of {i}?"} for i in table["item"]])
    project.run(holdout=HIDDEN, probes=[{"name": "paraphrase", "variants": mine}])
    assert project.values()["live/flip_rate/overall@paraphrase"] == 0

    writer = server.judge() | {"model": "writer"}
    project.run(holdout=REVEALED, probes=[{"name": "paraphrase", "writer": writer}])
    assert re.findall(r"of (\d+) paraphrases", project.notes) == ["12"]


def _scores_and_cascade(project):
    scores = column("points", scale=[0, 10], pass_at="best")
    cascade = {"kind": "cascade", "members": ["cheap"], "target_accuracy": 0.8}
    cheap, table = column("cheap", columns={"probability": "sure"}), traces()
    table["human"] = table["human"].where(table.index % 4 > 0)
    of_traces(project, table, scores=scores, cheap=cheap, cascade=cascade)


def _peer_weights(project):
    def leaning(name):
        return pairs(
            lambda i, a, b: "first" if (i * ord(name) + ord(a)) % 5 < 3 else "second", 40, "abc"
        )

    judges = {name: project.recorded(name, leaning(name)) for name in "abc"}
    judges["panel"] = {"kind": "panel", "members": list("abc"), "rule": "peer_weighted"}
    labels = project.write("labels.csv", pairs(alphabetical, 40, "abc", ordered=False))
    rows = project.write("answers.csv", answers(40, "abc"))
    project.set(task="pairwise", answers=rows, labels=labels, judges=judges)


@pytest.mark.parametrize("prepare", [_scores_and_cascade, _peer_weights])
def test_revealing_it_adds_a_slice_and_moves_no_cell(project, prepare):
    prepare(project)
    project.run(holdout=HIDDEN)
    before = project.table("metrics").drop(columns="position")
    project.run(holdout=REVEALED)
    after = project.table("metrics").drop(columns="position")
    pd.testing.assert_frame_equal(after[after["slice"] != "holdout"], before)
    assert len(after) > len(before)


def test_groups_stay_together_and_more_items_move_none(project):
    table = traces(600).assign(group=lambda rows: [f"g{n // 3}" for n in rows.index])
    of_traces(project, table, j=column("strong")).set(holdout=0.3)
    held = held_ids(project, table)
    assert held_ids(project, table[:90]) == held & set(table["item"][:90])
    assert set(table["item"].isin(held).groupby(table["group"]).sum()) == {0, 3}
    # Another choice would put items that were tuned on into a user's holdout.
    assert (len(held), min(held)) == (207, "t0009")


def test_a_holdout_of_nothing_and_a_slice_of_its_name_are_refused(project):
    of_traces(project, traces(30).assign(category="holdout"), j=column("strong"))
    with pytest.raises(InputError, match="sets none of them aside"):
        project.run(holdout=0.0001)
    with pytest.raises(InputError, match="no other slice can be named holdout"):
        project.run(holdout=HIDDEN)


def test_an_edit_that_sets_aside_items_already_seen_is_warned_of(project):
    def is_warned(command):
        shown = json.loads(project.cli(command, "study.yaml", "--json").stdout)
        return "That run had seed: 0 and share: 0.4." in str(shown["warnings"])

    of_traces(project, traces(60), cheap=column("cheap")).run_jobs(holdout=0.4)
    assert "not in the sheet" in project.cli("label", "export", "study.yaml").stdout
    edits = {(0, 0.4): False, (0, 0.3): False, (0, 0.5): True, (1, 0.4): True}
    for (seed, share), spoils in edits.items():
        project.set(seed=seed, holdout={"share": share, "reveal": True})
        assert is_warned("plan") is spoils
    project.run_jobs()
    assert is_warned("diff")
