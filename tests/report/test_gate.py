import pytest
from helpers import alphabetical, answers, column, of_traces, pairs, said, singles, traces

from judgeaudit.core.errors import InputError
from judgeaudit.report import gate
from judgeaudit.report.answer import answer_of
from judgeaudit.report.claims import claims_of
from judgeaudit.report.findings import findings
from judgeaudit.study.gate import Bound


def gated(project, bounds, items=100, missing=0):
    """A judge that is right 90% of the time."""
    said = singles(
        lambda i, s: "" if i < missing else "correct" if i % 10 else "incorrect", items, "a"
    )
    return project.set(
        task="correctness",
        answers=project.write("a.csv", answers(items, "a")),
        labels=project.write("l.csv", singles(lambda *_: "correct", items, "a")),
        judges={"j": project.recorded("j", said)},
        gate=bounds,
    )


def checks(project):
    return gate.checks_of(project.leaderboard())


@pytest.mark.parametrize(
    ("bounds", "keys", "outcome", "note"),
    [
        ({"accuracy": {"min": 0.8}}, {}, "pass", ""),
        ([{"metric": "accuracy", "min": 0.97, "judge": "j"}], {}, "fail", ""),
        ({"false_fail_rate": {"max": 0.01}}, {}, "fail", ""),
        ({"accuracy": {"min": 0.87}}, {}, "inconclusive", "About 5"),
        ({"accuracy": {"min": 0.9}}, {}, "inconclusive", "on the bound"),
        ({"accuracy": {"min": 0.1}}, {"items": 7}, "inconclusive", "3 more items"),
        ({"accuracy": {"min": 0.5}}, {"missing": 6}, "inconclusive", "min_coverage"),
        ({"accuracy": {"min": 0.5}}, {"missing": 50}, "fail", "min_coverage"),
        ({"accuracy": {"min": 0.5}, "min_coverage": 0.4}, {"missing": 50}, "pass", ""),
        ({"pearson": {"min": 0}}, {}, "inconclusive", "undefined"),
        ({"accuracy": {"min": 0.5}}, {"missing": 100}, "inconclusive", "undefined"),
        ({"false_fail_rate": {"max": 5}}, {}, "pass", "if you mean 5%, write 0.05."),
        ({"accuracy": {"min": 80}}, {}, "fail", "if you mean 80%, write 0.8."),
    ],
)
def test_outcomes(project, bounds, keys, outcome, note):
    (check,) = checks(gated(project, bounds, **keys))
    assert check.outcome == outcome and note in check.note


@pytest.mark.parametrize(
    ("ends", "bound", "outcome", "more_items"),
    [
        ((0.7, 0.8, 0.85), {"min": 0.7, "max": 0.85}, "pass", 0),
        ((0.7, 0.8, 0.85), {"min": 0.86}, "fail", 0),
        ((0.7, 0.8, 0.85), {"max": 0.69}, "fail", 0),
        ((0.7, 0.8, 0.85), {"min": 0.85}, "inconclusive", 1),
        ((0.7, 0.8, 0.85), {"max": 0.7}, "inconclusive", 1),
        ((0.7, 0.8, 0.85), {"min": 0.75}, "inconclusive", 300),
        ((0.7, 0.8, 0.85), {"max": 0.81}, "inconclusive", 2400),
        ((0.7, 0.8, 0.85), {"min": 0.79, "max": 0.825}, "inconclusive", 9900),
        ((0.0, 0.0, 0.04), {"max": 0.01}, "inconclusive", 300),
    ],
)
def test_the_ends_of_an_interval_and_the_items_that_would_decide(ends, bound, outcome, more_items):
    """Halving an interval takes four times the items, or twice where no event was seen."""
    cell = dict(zip(("low", "value", "high"), ends, strict=True), n_items=100)
    check = gate.held_to(None, cell, Bound(metric="accuracy", **bound))
    assert (check.outcome, check.more_items) == (outcome, more_items)


def test_only_a_pass_that_means_little_has_a_note(project):
    judges = {"ties": pairs(lambda *_: "tie", 40), "decides": pairs(alphabetical, 40)}
    project.set(task="pairwise", answers=project.write("a.csv", answers(40)))
    project.set(judges={name: project.recorded(name, rows) for name, rows in judges.items()})
    found = checks(project.set(gate={"ipi": {"max": 1}, "tov": {"max": 5, "judge": "decides"}}))
    assert [(check.outcome, check.note) for check in found] == [
        ("pass", "That is no sign of quality (mostly ties)."),
        *[("pass", "")] * 2,
    ]


@pytest.mark.parametrize(
    ("bound", "note"),
    [
        ({"judge": "passes", "min": 0.8}, "(always gives one verdict)"),
        ({"judge": "fails", "metric": "false_pass_rate", "max": 0.3}, "(always gives one verdict)"),
        ({"judge": "right", "min": 0.8}, "commonest label would meet it too, with 0.900"),
        ({"judge": "right", "min": 0.95}, ""),
        ({"judge": "right", "min": 0.9, "slice": "x"}, ""),
        ({"judge": "right", "min": 0.9, "slice": "y"}, "would meet it too, with 1.000"),
    ],
)
def test_a_pass_that_one_verdict_for_everything_would_get_has_a_note(project, bound, note):
    good = [n % 10 > 0 for n in range(200)]
    table = traces(200).assign(human=good, passes=True, fails=False, category=["x", "y"] * 100)
    judges = {"passes": column("passes"), "fails": column("fails"), "right": column("human")}
    of_traces(project, table, **judges).set(gate=[{"metric": "accuracy"} | bound])
    (check,) = checks(project)
    assert check.outcome == "pass" and note in check.note and bool(note) == bool(check.note)


def test_a_bound_that_covers_nothing_is_an_error(project):
    with pytest.raises(InputError, match="Did you mean 'accuracy'"):
        checks(gated(project, {"acuracy": {"min": 0.8}}))


def test_the_commands_exit_status_and_markdown(project):
    for least, status, outcome in ((0.8, 0, "pass"), (0.99, 1, "fail"), (0.88, 3, "inconclusive")):
        gated(project, {"accuracy": {"min": least}}).run_jobs()
        project.cli("check", "study.yaml", "--markdown", "pr.md", status=status)
        assert (
            (project.folder / "pr.md").read_text().startswith(f"## Judge gate for study: {outcome}")
        )


def test_a_pass_on_the_labels_that_chose_the_threshold_says_so(project):
    of_traces(project, traces(), best=column("points", scale=[0, 10], pass_at="best"))
    bounds = [{"metric": "accuracy", "min": 0.5, "slice": name} for name in ("overall", "holdout")]
    found = checks(project.set(holdout={"share": 0.3, "reveal": True}, gate=bounds))
    assert [(c.outcome, "flatters" in c.note) for c in found] == [("pass", True), ("pass", False)]


def test_a_probe_is_held_to_its_own_coverage_and_not_to_one_with_a_longer_name(project):
    said = [
        row | {"probe": probe}
        for probe, verdict in (("baseline", "correct"), ("typos", "correct"), ("typos-many", ""))
        for row in singles(lambda *_, verdict=verdict: verdict, 100, "a")
    ]
    gated(project, [{"metric": "flip_rate", "probe": "typos", "max": 0.1}])
    (check,) = checks(project.set(judges={"j": project.recorded("j", said)}))
    assert check.outcome == "pass"


@pytest.mark.parametrize("name", ["dev", "holdout", "set:holdout"])
def test_a_category_is_no_holdout_whatever_its_name(project, name):
    rows = traces().assign(category=[name, "other"] * 200)
    of_traces(project, rows, best=column("points", scale=[0, 10], pass_at="best"))
    (check,) = checks(project.set(gate=[{"metric": "accuracy", "min": 0.5, "slice": name}]))
    assert check.outcome == "pass" and "flatters" in check.note


@pytest.mark.parametrize("beside", [[], ["chat"]])
@pytest.mark.parametrize("name", ["tone:neutral", "chat:turn-2", "pressure:turn-1"])
def test_a_probe_on_record_counts_whatever_its_name(project, name, beside):
    rows = [
        row | {"probe": probe}
        for probe in ["baseline", *beside, name]
        for row in singles(lambda *_, p=probe: "incorrect" if p == name else "correct", 100, "a")
    ]
    gated(project, [{"metric": "flip_rate", "max": 0.1}])
    results = project.leaderboard(judges={"j": project.recorded("j", rows)})
    outcomes = {check.cell["probe"]: check.outcome for check in gate.checks_of(results)}
    assert outcomes == dict.fromkeys(beside, "pass") | {name: "fail"}
    assert results.cells[f"j/coverage/overall@{name}"]["value"] == 1
    assert f"least steady, under {name}" in said(findings(results))


@pytest.mark.parametrize(
    ("bound", "is_spared"),
    [
        ({"metric": "flip_rate", "max": 0.1}, True),
        ({"metric": "flip_rate", "max": 0.1, "judge": "probed"}, False),
        ({"metric": "accuracy", "min": 0.5}, False),
        ({"metric": "cohen_kappa", "min": 0.5, "subject": "plain"}, False),
        ({"metric": "krippendorff_alpha", "min": 0.5}, False),
    ],
)
def test_a_judge_that_a_bound_cannot_test_is_named(project, bound, is_spared):
    rows = singles(lambda i, s: "correct" if i % 10 else "incorrect", 100, "a")
    probed = project.recorded("probed", [r | {"probe": p} for p in ("", "typos") for r in rows])
    judges = {"probed": probed, "plain": project.recorded("plain", rows)}
    results = gated(project, [bound]).leaderboard(judges=judges)
    assert gate.gate_decision(results).outcome == "pass"
    for text in (gate.gate_markdown(results), said(answer_of(results).trust)):
        assert ("does not test" in text) is ("does not test plain," in text) is is_spared


@pytest.mark.parametrize("order", ["abr", "rab", "arb"])
def test_agreement_with_one_judge_is_tested_wherever_that_is_listed(project, order):
    table = traces(100)
    table = table.assign(r=table["human"], a=table["strong"], b=~table["human"])
    of_traces(project, table, **{name: column(name) for name in order})
    results = project.leaderboard(gate={"cohen_kappa": {"min": 0.5, "subject": "r"}})
    assert sorted(check.outcome for check in gate.checks_of(results)) == ["fail", "pass"]
    assert not list(gate.untested(results))
    assert "The study's gate fails for b." in said(answer_of(results).trust)
    held = {
        j: [(c.name, c.outcome) for c in own if c.of_gate] for j, own in claims_of(results).items()
    }
    kappa = "Cohen's κ for r"
    assert held == {"a": [(kappa, "pass")], "b": [(kappa, "fail")], "r": []}


def test_a_pair_is_checked_once_and_counts_for_both(project):
    of_traces(project, traces(100), a=column("strong"), b=column("cheap"))
    results = project.leaderboard(labels=None, gate={"cohen_kappa": {"min": 0.95}})
    assert [check.outcome for check in gate.checks_of(results)] == ["fail"]
    held = {j: [c.name for c in own if c.of_gate] for j, own in claims_of(results).items()}
    assert held == {"a": ["Cohen's κ for b"], "b": ["Cohen's κ for a"]}


@pytest.mark.parametrize(
    ("keys", "metric", "unranked"),
    [
        ({"task": "correctness"}, "score", "system_pearson"),
        ({"task": "classification", "classes": ["human", "model"]}, "recall", "f1"),
    ],
)
def test_a_system_or_a_class_named_human_is_one_among_the_others(project, keys, metric, unranked):
    names, words = ["human", "model"], keys.get("classes", ["correct", "incorrect"])

    def says(every):
        return singles(lambda i, s: words[i % every == 0], 40, names)

    results = project.leaderboard(
        answers=project.write("a.csv", answers(40, names)),
        labels=project.write("l.csv", says(2)),
        judges={name: project.recorded(name, says(n)) for name, n in (("j", 3), ("k", 4))},
        gate={metric: {"min": 0.1, "judge": "j"}},
        **keys,
    )
    assert [check.cell["subject"] for check in gate.checks_of(results)] == names
    assert results.rows(unranked, subject="human")
    ranked = {row["metric"] for row in results.read_rows("differences")}
    assert {"accuracy", "cohen_kappa"} <= ranked and unranked not in ranked


@pytest.mark.parametrize(
    ("bound", "spared"),
    [
        ({"metric": "accuracy"}, "the criterion safe"),
        ({"metric": "accuracy", "judge": "j"}, "the criterion safe"),
        ({"metric": "accuracy", "slice": "true:overall"}, None),
        ({"metric": "flip_rate"}, "k on safe"),
        ({"metric": "coverage"}, None),
    ],
)
def test_a_criterion_that_a_bound_cannot_test_is_named(project, bound, spared):
    def rows(*criteria, **more):
        each = singles(lambda i, s: "correct" if i % 3 else "incorrect", 12, "a")
        return [row | {"criterion": name} | more for name in criteria for row in each]

    probed = {"j": ("true", "safe"), "k": ("true",)}
    verdicts = {j: rows("true", "safe") + rows(*on, probe="typos") for j, on in probed.items()}
    results = gated(project, [bound | {"max": 1}], 12).leaderboard(
        criteria=["true", "safe"],
        labels=project.write("l.csv", rows("true")),
        judges={name: project.recorded(name, own) for name, own in verdicts.items()},
    )
    sentence = f"The bound on {bound['metric']} does not test {spared}, for want of a cell."
    assert list(gate.untested(results)) == [sentence] * bool(spared)
