"""A paired change is about the judge, and not about what else one of the runs holds."""

import itertools
import shutil

import numpy as np
import pandas as pd
import pytest
from helpers import Project, answers, pairs, singles
from sklearn.metrics import roc_auc_score

from judgeaudit.commands.against import against
from judgeaudit.lineage.pairing import Pairing
from judgeaudit.lineage.run_record import RunRecord
from judgeaudit.study.gate import Bound

ITEMS, SYSTEMS = 120, "abc"
SHOWN = ["system", "first", "second"]


def simulated(task, error=0.3):
    """The later items and system c are the hard ones. A higher `error` only adds mistakes."""
    draw = np.random.default_rng(0)
    rows, words = (pairs, "first second") if task == "pairwise" else (singles, "correct incorrect")
    trials = pd.DataFrame(rows(lambda *_: "", ITEMS, SYSTEMS))
    good = draw.random(len(trials)) < 0.6
    is_hard = is_late(trials) | has_system(trials, "c")
    wrong = draw.random(len(trials)) < np.where(is_hard, error, 0.03)
    labels, verdicts = (
        trials.assign(verdict=np.where(said, *words.split())) for said in (good, good ^ wrong)
    )
    given = pd.DataFrame(answers(ITEMS, SYSTEMS, category=lambda item: "xy"[item % 2]))
    return {"answers": given, "labels": labels[in_order(labels)], "j": verdicts}


def is_late(rows):
    return rows["item"] >= f"q{ITEMS // 2:03}"


def has_system(rows, name):
    return (rows.filter(SHOWN) == name).any(axis=1)


def in_order(rows):
    return rows["first"] < rows["second"] if "first" in rows else rows["item"] != ""


def only(tables, keep, *names):
    return tables | {name: tables[name][keep(tables[name])] for name in names or tables}


def recategorised(tables):
    rows = tables["answers"]
    return tables | {
        "answers": rows.assign(category=rows["category"].mask(rows["item"] > "q09", "x"))
    }


EARLIER = {
    "labels were added": lambda t: only(t, is_late, "labels"),
    "a pilot was finished": lambda t: only(t, is_late, "j"),
    "items were added": lambda t: only(t, is_late),
    "a system was added": lambda t: only(t, lambda rows: ~has_system(rows, "a")),
    "the other order was added": lambda t: only(t, in_order, "j"),
    "categories were corrected": recategorised,
}


def set_up(project, tables, **keys):
    for name, rows in tables.items():
        project.write(f"{name}.csv", rows.to_csv(index=False))
    task = "pairwise" if "first" in tables["j"] else "correctness"
    judges = {"j": {"kind": "recorded", "path": "j.csv", **keys.pop("judge", {})}}
    return project.set(task=task, answers="answers.csv", labels="labels.csv", judges=judges, **keys)


@pytest.fixture
def record(tmp_path):
    folders = (tmp_path / str(n) for n in itertools.count())
    return lambda *tables, **keys: RunRecord(
        set_up(Project(next(folders)), *tables, **keys).leaderboard()
    )


def change(old, new, cell="j/accuracy/overall"):
    return Pairing(old, new).on_shared_items(old.results.cells[cell], new.results.cells[cell])


@pytest.mark.parametrize("name", EARLIER)
def test_no_measure_of_an_unchanged_judge_has_a_paired_change(record, name):
    tables, averages = simulated("pairwise"), {"mean": ["x", "y"]}
    old, new = (record(t, averages=averages) for t in (EARLIER[name](tables), tables))
    pairing, cells = Pairing(old, new), (old.results.cells, new.results.cells)
    both = [(cells[0][cell], cells[1][cell]) for cell in sorted(cells[0].keys() & cells[1])]
    moved = [
        (a, b) for a, b in both if abs(a["value"] - b["value"]) > 1e-6 and b["low"] < b["high"]
    ]
    assert len(moved) > 10
    for before, after in moved:
        found = pairing.on_shared_items(before, after)
        assert found["shared_difference"] == pytest.approx(0, abs=1e-9), after["cell"]


@pytest.mark.parametrize("name", list(EARLIER)[:4])
def test_the_change_is_that_of_the_labelled_verdicts_in_both_runs(record, name):
    then, now = EARLIER[name](simulated("correctness")), simulated("correctness", error=0.45)
    votes, before, after = (
        rows.set_index(["item", "system"])["verdict"]
        for rows in (then["labels"], then["j"], now["j"])
    )
    both = pd.concat([votes, before, after], axis=1, join="inner", keys=["label", "old", "new"])
    right = both[["old", "new"]].eq(both["label"], axis=0).mean()
    for sign, runs in ((1, (old := record(then), new := record(now))), (-1, (new, old))):
        found = change(*runs)
        assert found["shared_difference"] == pytest.approx(sign * (right["new"] - right["old"]))
        assert found["shared_items"] == both.index.get_level_values("item").nunique()
        assert found["unpaired_verdicts"] == (ITEMS if name == "a system was added" else 0)


def test_scores_are_ranked_among_the_shared_items_alone(record):
    tables, noise = simulated("correctness"), np.random.default_rng(1).random(ITEMS * len(SYSTEMS))
    good = tables["labels"]["verdict"] == "correct"
    tables["j"]["verdict"] = scores = (noise + 0.4 * good + is_late(tables["j"])).round(3)
    judge, late = {"scale": [0, 3], "pass_at": 1}, is_late(tables["j"])
    runs = [record(t, judge=judge) for t in (tables, only(tables, is_late))]
    found = change(*runs, "j/roc_auc/overall")
    assert found["shared_old"] == pytest.approx(roc_auc_score(good[late], scores[late]))


def test_renamed_systems_and_redrawn_orders_are_still_paired(record):
    tables = only(simulated("pairwise"), in_order, "j")
    renamed = {name: rows.replace({s: s * 2 for s in SYSTEMS}) for name, rows in tables.items()}
    swapped = tables["j"].rename(columns={"first": "second", "second": "first"})
    swapped["verdict"] = swapped["verdict"].map({"first": "second", "second": "first"})
    old = record(tables)
    for other in (renamed, tables | {"j": swapped}):
        found = change(old, record(other))
        assert (found["shared_items"], found["shared_difference"]) == (ITEMS, 0)


@pytest.mark.parametrize(
    ("then", "keys", "swapped"),
    [
        pytest.param(in_order, {}, 180, id="half were swapped"),
        pytest.param(in_order, {"order_unknown": True}, 0, id="the order is not known"),
        pytest.param(lambda rows: rows["item"] != "", {}, 0, id="it saw both orders"),
        pytest.param(lambda rows: in_order(rows) ^ is_late(rows), {}, 0, id="none was swapped"),
    ],
)
def test_pairs_that_were_shown_in_the_other_order_are_counted(record, then, keys, swapped):
    tables = simulated("pairwise")
    old = record(only(tables, then, "j"), judge=keys)
    new = record(only(tables, lambda rows: in_order(rows) ^ is_late(rows), "j"))
    for runs in (old, new), (new, old):
        caption = against("", *runs, [Bound(metric="accuracy", min=0)]).table.caption
        assert f"in {swapped} pairs for j" in caption if swapped else "places" not in caption


def test_labels_on_other_answers_compare_estimates_and_not_accuracy(record):
    tables = simulated("correctness")
    odd = [lambda rows, n=n: rows.index // len(SYSTEMS) % 2 == n for n in (0, 1)]
    old, new = (record(only(tables, keep, "labels")) for keep in odd)
    bounds = [Bound(metric="accuracy", min=0.5), Bound(metric="estimated_score", min=0)]
    outcomes = [row[-1].text for row in against("", old, new, bounds).table.rows]
    assert outcomes == ["inconclusive", "pass", "pass", "pass"]


def test_easy_labels_do_not_hide_a_worse_judge(project):
    set_up(project, EARLIER["labels were added"](simulated("correctness")))
    project.run_jobs(gate={"accuracy": {"min": 0.5}})
    shutil.copytree(project.work.results, project.folder / "earlier")
    set_up(project, simulated("correctness", error=0.38)).run_jobs()
    said = project.cli("check", "study.yaml", "--against", "earlier", status=1).stdout
    assert "Gate: pass" in said and "60 of 120" in said
    assert "on 60 shared items)" in project.cli("diff", "study.yaml").stdout


def test_a_new_system_does_not_fail_an_unchanged_judge(project):
    tables = simulated("correctness", error=0.6)
    set_up(project, only(tables, lambda rows: ~has_system(rows, "c")))
    project.run_jobs(gate={"accuracy": {"min": 0.4}})
    shutil.copytree(project.work.results, project.folder / "earlier")
    set_up(project, tables).run_jobs()
    for command in (("check", "study.yaml", "--against", "earlier"), ("diff", "study.yaml")):
        assert ", less 120 unpaired verdicts" in project.cli(*command).stdout


def test_between_two_bounds_the_shared_items_say_which_way_is_worse(record):
    def passing(*items):
        said = singles(lambda i, _: "correct" if i in items else "incorrect", ITEMS, SYSTEMS)
        return simulated("correctness") | {"j": pd.DataFrame(said)}

    # From 60% to 90% of the later items, and to 50% of all.
    old, new = only(passing(*range(84, 120)), is_late), passing(*range(6), *range(66, 120))
    bounds = [Bound(metric="pass_rate", min=0.3, max=0.7)]
    assert against("", record(old), record(new), bounds).outcome == "fail"
