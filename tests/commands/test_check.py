"""check --fresh and --against"""

import itertools
import json
import re
import shutil

import pandas as pd
import pytest
from helpers import Project, answers, column, of_traces, traces
from scripted_server import completion, tagged

from judgeaudit.commands.against import against
from judgeaudit.commands.drift import check_drift
from judgeaudit.lineage.pairing import Pairing
from judgeaudit.lineage.run_record import RunRecord
from judgeaudit.results.folder import Results

SAYS = ("<ans>INCORRECT</ans>", "<ans>CORRECT</ans>")


def following(table, name, model="scripted-2026-01-01"):
    said = table.set_index("answer")[name]
    return lambda body: completion(SAYS[int(said[tagged(body, "answer")])], model=model)


def test_fresh_replies_catch_a_changed_judge_and_change_no_result(project, server):
    table = traces(60).assign(opposite=lambda rows: ~rows["strong"])
    server.script = following(table, "strong")
    of_traces(project, table, j=server.judge()).run_jobs(gate={"accuracy": {"min": 0.7}})
    before = (project.work.results / "metrics.csv").read_bytes()
    server.script = following(table, "strong", "scripted-2026-09-09")
    said = project.cli("check", "study.yaml", "--fresh", 20).stdout
    assert "scripted-2026-09-09" in said and len(server.requests) == 80
    server.script = following(table, "opposite")
    project.cli("check", "study.yaml", "--fresh", 20, "--markdown", "gate.md", status=1)
    assert "20 of 20 trials" in (project.folder / "gate.md").read_text()
    (kept,) = json.loads(max((project.work.cache / "fresh").iterdir()).read_text())
    assert {kept["differing"][0][when]["reply"] for when in ("stored", "fresh")} == set(SAYS)
    assert json.loads(project.cli("cache", "stats", "--json").stdout)["calls"] == 120
    project.run_jobs()
    assert (project.work.results / "metrics.csv").read_bytes() == before
    assert (
        "--offline"
        in project.cli("check", "study.yaml", "--fresh", 5, "--offline", status=2).stderr
    )


def test_explain_shows_the_latest_fresh_check_of_the_replies_that_the_judge_has(project, server):
    table = traces(30).assign(opposite=lambda rows: ~rows["strong"])
    server.script = following(table, "strong")
    of_traces(project, table, j=server.judge(), k=column("cheap")).run_jobs()
    for page in ("report.html", "cards/j.html"):
        assert "check --fresh" in (project.work.results / page).read_text()

    def explained(*words):
        return json.loads(project.cli("explain", "study.yaml", *words, "--json").stdout)

    assert "fresh_check" not in explained("j accuracy")
    project.cli("check", "study.yaml", "--fresh", 30)
    assert explained("j accuracy")["fresh_check"]["differ"] == 0
    server.script = following(table, "opposite")
    project.cli("check", "study.yaml", "--fresh", 30, status=1)
    project.write("cache/fresh/study-99999999-999999-999999.json", '[{"judge": "j", "ti')
    check = explained("j accuracy", "--item", "t0003")["fresh_check"]
    (row,) = check["differing"]
    assert (check["asked"], check["differ"], row["item"]) == (30, 30, "t0003")
    assert row["fresh"]["reply"] == SAYS[int(table["opposite"][3])]
    said = project.cli("explain", "study.yaml", "j accuracy", "--item", "t0003").stdout
    assert "j had changed" in said and all(reply in said for reply in SAYS)
    assert "fresh_check" not in explained("k accuracy")
    of_traces(project, table, j=server.judge(version="2")).run_jobs()
    assert "fresh_check" not in explained("j accuracy")


@pytest.mark.parametrize(
    ("replies", "sign"),
    [
        ([SAYS[0], SAYS[1], SAYS[1], SAYS[0], SAYS[0]], "farther from the labels"),
        (["Hm."], "no verdict"),
    ],
)
def test_a_judge_that_turns_noisy_or_unreadable_is_caught(project, server, replies, sign):
    server.script = following(table := traces(80), "human")
    results = of_traces(project, table, j=server.judge()).leaderboard()
    turns = itertools.cycle(replies)
    server.script = lambda body: next(turns)
    (found,) = check_drift(project.study, RunRecord(results), project.work, 500)
    assert len(found.asked) == 80 and any(sign in text for text in found.signs)


def test_a_judge_that_changes_some_verdicts_each_way_is_caught_without_labels(project, server):
    table = traces(60).assign(strong=lambda rows: rows.index % 2 == 0)
    table["changed"] = table["strong"] ^ (table.index < 12)
    server.script = following(table, "strong")
    results = of_traces(project, table, j=server.judge()).leaderboard(
        labels=None, probes=["repeat"]
    )
    server.script = following(table, "changed")
    (found,) = check_drift(project.study, RunRecord(results), project.work, 500)
    assert (len(found.asked), len(found.differing)) == (60, 12)
    assert list(found.signs.values()) == [0.5**12] * 2


def test_a_judge_of_scores_is_held_to_the_labels_on_its_own_scale(project, server):
    """Half of its scores rise and half fall, towards the labels or away from them."""
    table = traces(60).assign(human=lambda rows: rows.index % 2 == 0)
    good = table.set_index("answer")["human"]

    def scoring(bad_answer, good_answer):
        return lambda body: f"[[{good_answer if good[tagged(body, 'answer')] else bad_answer}]]"

    server.script = scoring(3, 8)
    results = of_traces(project, table, j=server.judge(scale=[1, 10], pass_at=6)).leaderboard()
    for scores, is_worse in ((2, 9), False), ((4, 7), True):
        server.script = scoring(*scores)
        (found,) = check_drift(project.study, RunRecord(results), project.work, 60)
        assert ("it is farther from the labels" in found.signs) == is_worse


def test_against_fails_only_where_a_gated_number_is_clearly_worse(project):
    table = traces(300)
    of_traces(project, table, j=column("strong")).run_jobs(gate={"accuracy": {"min": 0.6}})
    shutil.copytree(project.work.results, project.folder / "good")
    assert (
        "no judge that can be called"
        in project.cli("check", "study.yaml", "--fresh", 5, status=2).stderr
    )
    slightly = table["strong"] ^ (table.index < 2)
    of_traces(project, table.assign(strong=slightly), j=column("strong")).run_jobs()
    project.cli("check", "study.yaml", "--against", "good")
    of_traces(project, table, j=column("cheap")).set()
    said = project.cli("check", "study.yaml", "--against", "results/study", status=1).stdout
    assert "Gate: pass" in said and "Against results/study: fail" in said
    shutil.copytree(project.work.results, project.folder / "bad")
    of_traces(project, table, j=column("strong")).run_jobs()
    project.cli("check", "study.yaml", "--against", "bad")
    of_traces(project, table, k=column("strong")).run_jobs()
    assert (
        "same judge's name"
        in project.cli("check", "study.yaml", "--against", "good", status=2).stderr
    )


@pytest.mark.parametrize(
    ("bound", "passed", "outcome"),
    [
        ({"max": 0.9}, 60, "fail"),
        ({"max": 0.9}, 20, "pass"),
        ({"min": 0.1}, 60, "pass"),
        ({"min": 0.3, "max": 0.9}, 60, "pass"),
        ({"min": 0.3, "max": 0.9}, 85, "fail"),
        ({"min": 0.3, "max": 0.9}, 20, "fail"),
        ({"min": 0.1, "max": 0.4}, 20, "pass"),
        ({"min": 0.1, "max": 0.4}, 41, "pass"),
    ],
)
def test_worse_is_towards_a_bound_or_away_from_the_middle_of_two(project, bound, passed, outcome):
    def record(passed):
        table = traces(100).assign(strong=lambda rows: rows.index < passed)
        return RunRecord(of_traces(project, table, j=STRONG).leaderboard())

    project.set(gate={"score": bound})
    earlier = shutil.copytree(record(40).results.folder, project.folder / "earlier")
    runs = RunRecord(Results(earlier)), record(passed)
    assert against("Against", *runs, project.study.config.gate.bounds).outcome == outcome


def other_ids(table):
    return table.assign(item=table["item"].str.upper())


STRONG, CHEAP = column("strong"), column("cheap")
NOT_COMPARED = {
    "an added judge": ({"j": STRONG, "k": STRONG, "more": CHEAP}, None, 0, "new  +0  +pass"),
    "a renamed judge": ({"j2": CHEAP, "k": STRONG}, None, 3, "new, and j is gone"),
    "other items, with the same value": ({"j": STRONG}, other_ids, 3, "too few to pair"),
    "more items": ({"j": STRONG}, lambda t: pd.concat([t, other_ids(t)]), 0, "100 of 200"),
    "other questions": ({"j": STRONG}, lambda t: t.assign(question="?"), 0, "differs in 100 of"),
}


@pytest.fixture(scope="module")
def two_strong_judges(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("against") / "first")
    of_traces(project, traces(100), j=STRONG, k=STRONG).run_jobs(gate={"accuracy": {"min": 0.5}})
    shutil.copytree(project.work.results, project.folder / "earlier")
    return project


@pytest.fixture
def with_earlier(two_strong_judges, tmp_path):
    return two_strong_judges.copy(tmp_path / "copy")


@pytest.mark.parametrize(
    ("judges", "change", "status", "said"), NOT_COMPARED.values(), ids=NOT_COMPARED
)
def test_against_says_what_it_could_not_compare(with_earlier, judges, change, status, said):
    project, table = with_earlier, traces(100)
    of_traces(project, change(table) if change else table, **judges).run_jobs()
    done = project.cli("check", "study.yaml", "--against", "earlier", status=status)
    assert "Gate: pass" in done.stdout and re.search(said, done.stdout)


def test_against_does_not_trust_a_value_that_the_earlier_tables_do_not_give(with_earlier):
    project = of_traces(with_earlier, traces(100), j=CHEAP, k=STRONG)
    project.run_jobs()
    shutil.copy(project.work.results / "metrics.csv", project.folder / "earlier")
    done = project.cli("check", "study.yaml", "--against", "earlier", status=3)
    assert "the earlier tables do not give that value" in done.stdout


@pytest.mark.parametrize(
    ("judges", "status", "said"),
    [
        ({"k": STRONG, "j": STRONG}, 0, "100 +pass"),
        ({"k": CHEAP, "j": STRONG}, 1, "100 +fail"),
        ({"k2": CHEAP, "j": STRONG, "k": STRONG}, 0, "new +0 +pass"),
    ],
)
def test_against_pairs_two_judges_agreement_in_either_order(with_earlier, judges, status, said):
    project = of_traces(with_earlier, traces(100), **judges)
    project.run_jobs(gate={"cohen_kappa": {"min": -0.5, "subject": "j"}})
    done = project.cli("check", "study.yaml", "--against", "earlier", status=status)
    assert "Gate: pass" in done.stdout and re.search(said, done.stdout)


def test_a_price_that_does_not_vary_has_an_exact_change(project):
    def priced(call):
        return of_traces(project, traces(40), j=column("strong", price={"call": call}))

    old = RunRecord(priced(0.001).leaderboard())
    new = RunRecord(priced(0.002).leaderboard())
    cells = (record.results.cells["j/cost_per_1000/overall"] for record in (old, new))
    paired = Pairing(old, new).on_shared_items(*cells)
    assert (paired["low"], paired["high"]) == pytest.approx((1, 1))


def test_a_gate_that_passes_and_all_else_that_shows_a_number_show_the_runs_warnings(project):
    project.write("answers.csv", answers(12, "a"))
    rows = [row | {"answer": "An older answer", "verdict": "correct"} for row in answers(12, "a")]
    judges = {"j": project.recorded("old_[run]", rows)}
    project.set(task="correctness", answers="answers.csv", judges=judges)
    project.run_jobs(gate={"pass_rate": {"min": 0.5}})
    shown = project.cli("check", "study.yaml", "--markdown", "outcome.md").stdout
    assert "Gate: pass" in shown and "old_[run].csv quotes another answer" in shown
    results = project.work.results
    for path in (project.folder / "outcome.md", results / "gate.md", results / "leaderboard.md"):
        assert r"**Warning:** old\_\[run\].csv quotes another answer" in path.read_text()
    for path in (results / "leaderboard.tex", *results.glob("leaderboard-tex/*")):
        assert "\n% Warning: old\\_{[}run{]}.csv quotes another answer" in path.read_text()
    explain = "explain", "study.yaml", "j pass_rate"
    (warning,) = json.loads(project.cli(*explain, "--json").stdout)["warnings"]
    assert warning in project.cli(*explain).stdout
    assert "csv quotes another answer" in (results / "cards" / "j.html").read_text()
