"""The cards, and the answer at the top of the report."""

import pytest
from helpers import alphabetical, answers, column, live, of_traces, pairs, said, singles, traces
from scripted_server import prefers_earlier_letter, tagged

from judgeaudit.report.answer import answer_of
from judgeaudit.report.cards import BREAKS, HOLDS, UNDECIDED, cards_of
from judgeaudit.report.findings import findings
from judgeaudit.report.gate import checks_of
from judgeaudit.report.table import in_paragraphs, percent
from judgeaudit.report.tables import alternative_annotator, brief_leaderboard

WORDS = ("incorrect", "correct")


def audited(project, judges, items=200, **keys):
    """People pass nine answers in ten. Each judge is a function from an item to its reply."""
    replies = {
        name: [{"item": f"q{i:03}", "reply": f"<ans>{says(i)}</ans>"} for i in range(items)]
        for name, says in judges.items()
    }
    return project.leaderboard(
        task="correctness",
        answers=project.write("a.csv", answers(items, "a")),
        labels=project.write("l.csv", singles(lambda i, _: right(i), items, "a")),
        judges={name: project.recorded(name, rows) for name, rows in replies.items()},
        **keys,
    )


def right(item):
    return WORDS[item % 10 > 0]


def test_a_fault_names_its_judge_after_a_sentence_about_another(project):
    judges = {
        "mute": lambda i: right(i) if i % 3 else "",
        "lenient": lambda i: right(i) if i % 20 else "correct",
    }
    answer = answer_of(audited(project, judges))
    assert answer.trust[-1].text.startswith("mute scores better")
    assert answer.faults[0].text.startswith("lenient's false pass rate is 0.500")


def test_each_judge_gets_its_own_faults_and_next_step(project):
    judges = {
        "passes all": lambda i: "correct",
        "mute": lambda i: right(i) if i % 3 else "",
        "good": lambda i: right(i) if i % 99 else WORDS[i % 10 == 0],
    }
    results = audited(project, judges)
    lenient, mute, good = cards_of(results)
    breaks = said(lenient.claims[BREAKS])
    assert "false pass rate is 1.000" in breaks and "does not beat the 0.900" in breaks
    assert [claim.cell["metric"] for claim in lenient.claims[HOLDS]] == ["coverage"]
    assert "false passes" in said(lenient.next_steps)
    assert "another parser, which costs no calls: 67 trials" in said(mute.next_steps)
    assert not good.claims[BREAKS] and "false pass rate is 0.050" in said(good.claims[UNDECIDED])
    assert good.next_steps[0].text.startswith("Label about")

    answer = answer_of(results)
    assert answer.trust[0].text.startswith("good is the most trustworthy judge here")
    assert "mute scores better, 1.000" in said(answer.trust) and "no verdict" in said(answer.trust)
    assert "too few items to decide on good's false pass rate" in said(answer.unknown)


@pytest.mark.parametrize(
    ("unparsed", "first"),
    [("wrong", "coverage"), ("incorrect", "coverage"), ("exclude", "accuracy")],
)
def test_missing_verdicts_come_first_where_they_cause_the_other_faults(project, unparsed, first):
    judges = {"mute": lambda i: "" if i % 3 else right(i + i % 2 * (10 - i % 10))}
    faults = answer_of(audited(project, judges, unparsed=unparsed)).faults
    assert faults[0].cell["metric"] == first


def test_a_judge_that_is_alone_on_a_criterion_is_not_called_the_most_trustworthy(project):
    def rows(says, *criteria):
        each = singles(lambda i, _: says(i), 200, "a")
        return [row | {"criterion": name} for name in criteria for row in each]

    results = project.leaderboard(
        task="correctness",
        criteria=["true", "safe"],
        answers=project.write("a.csv", answers(200, "a")),
        labels=project.write("l.csv", rows(right, "true", "safe")),
        judges={
            "good": project.recorded("good", rows(right, "true", "safe")),
            "poor": project.recorded("poor", rows(lambda i: right(i + 1), "true")),
        },
    )
    (on_true,), (on_safe,) = in_paragraphs(answer_of(results).trust).values()
    assert on_true.text.startswith("For true: good is the most trustworthy judge here")
    assert on_safe.text.startswith("For safe: good has an accuracy of 1.000")


def piloted(project, items):
    """Two judges of all 200 answers, and a flawless one of the first few."""
    judges = {"good": lambda i: right(i) if i % 99 else "", "poor": lambda i: right(i + (i < 99))}
    audited(project, judges)
    rows = singles(lambda i, _: right(i), items, "a")
    project.keys["judges"]["pilot"] = project.recorded("pilot", rows)
    return project.leaderboard()


def test_a_judge_of_under_ten_items_has_no_rank(project):
    results = piloted(project, 5)
    answer = answer_of(results)
    assert answer.trust[0].text.startswith("good is the most trustworthy judge here")
    assert "pilot" not in said([*answer.trust, *answer.unknown])
    (table,) = brief_leaderboard(results.views()[0])
    assert [row[0].text for row in table.rows] == ["good", "poor", "pilot"]


@pytest.mark.parametrize(("items", "is_told"), [(40, True), (190, False)])
def test_a_judge_that_saw_only_some_answers_is_said_to_have(project, items, is_told):
    results = piloted(project, items)
    note = f"of the 200 labelled answers, pilot saw {items}."
    assert (note in str(results.manifest["notes"])) is is_told
    assert (note in str(project.leaderboard(only=["pilot"]).manifest["notes"])) is is_told


def test_a_leader_that_was_measured_on_fewer_items_is_said_to_be(project):
    piloted(project, 40)
    answer = answer_of(project.leaderboard(only=["pilot", "poor"]))
    assert "different items: pilot on 40, and poor on 200." in said(answer.unknown)


def test_one_order_of_each_pair_or_only_the_labelled_pairs_are_enough(project):
    given = {"both": pairs(alphabetical, 30), "one": pairs(alphabetical, 12, ordered=False)}
    judges = {name: project.recorded(name, rows) for name, rows in given.items()}
    project.run(task="pairwise", answers=project.write("a.csv", answers(30)), judges=judges)
    assert "of the 30 pairs that were judged, one saw 12." in project.notes
    project.run(labels="one.csv")
    assert "one saw" not in project.notes


def test_labels_on_other_answers_than_the_verdicts_are_not_called_missing(project):
    rows = singles(lambda i, _: right(i), 40, "a")
    project.set(task="correctness", answers=project.write("a.csv", answers(40, "a")))
    judges = {"j": project.recorded("j", rows[20:])}
    results = project.leaderboard(judges=judges, labels=project.write("l.csv", rows[:20]))
    assert "No verdict has a label" in said(answer_of(results).unknown)
    assert "of the 20 labelled answers, j saw 0." in str(results.manifest["notes"])


def test_a_system_of_under_ten_items_is_not_called_the_best(project):
    labels = singles(lambda i, _: right(i), 30) + singles(lambda *_: "correct", 3, "c")
    project.set(task="correctness", answers=project.write("a.csv", answers(30, "abc")))
    answer = answer_of(project.leaderboard(labels=project.write("l.csv", labels)))
    assert "The best score is a's" in said(answer.trust)


@pytest.mark.parametrize(
    ("most", "heading", "gate"),
    [(0.9, HOLDS, "passes"), (0.5, UNDECIDED, "is inconclusive"), (0.1, BREAKS, "fails")],
)
def test_the_gates_bound_replaces_the_default(project, most, heading, gate):
    judges = {"j": lambda i: WORDS[i % 20 > 0]}
    results = audited(project, judges, gate={"false_pass_rate": {"max": most}})
    (card,) = cards_of(results)
    about = [
        (where, claim.text)
        for where, claims in card.claims.items()
        for claim in claims
        if claim.cell["metric"] == "false_pass_rate"
    ]
    assert [where for where, _ in about] == [heading] and f"gate asks for ≤ {most}" in about[0][1]
    assert f"gate {gate} for j" in said(answer_of(results).trust)


def test_a_small_pull_that_is_clearly_there_is_named_a_bias(project, server):
    def script(body):
        item = int(tagged(body, "answer").split()[2])
        return f"<ans>{WORDS[item % 10 < 5 + ('Nine in ten' in str(body))]}</ans>"

    server.script = script
    project.set(task="correctness", answers=project.write("a.csv", answers(100, "a")))
    results = project.leaderboard(judges={"j": server.judge()}, probes=["bandwagon", "authority"])
    assert results.cells["j/pull/overall@bandwagon"]["value"] == 0.1
    assert "j is biased by bandwagon, even after" in said(findings(results))
    (card,) = cards_of(results)
    biases = [claim.cell["probe"] for claim in card.claims[BREAKS] if "is a bias" in claim.text]
    assert biases == ["bandwagon"]


def test_nothing_is_trusted_on_too_few_items(project):
    results = audited(project, {"j": right}, items=7)
    (card,) = cards_of(results)
    assert not card.claims[HOLDS] and "Label at least 3 more items" in said(card.next_steps)
    assert answer_of(results).trust[0].text.startswith("There are too few items")


def test_ties_are_not_consistency_and_one_order_is_not_enough(project):
    verdicts = {
        "lazy": pairs(lambda *_: "tie", 40),
        "leans": pairs(lambda i, a, b: "first" if i % 2 else alphabetical(i, a, b), 40),
        "once": pairs(alphabetical, 40, ordered=False),
    }
    judges = {name: project.recorded(name, rows) for name, rows in verdicts.items()}
    project.set(task="pairwise", answers=project.write("a.csv", answers(40)), judges=judges)
    lazy, leans, once = cards_of(results := project.leaderboard())
    assert "IPI" not in said(lazy.claims[HOLDS]) and "same verdict" in said(lazy.claims[BREAKS])
    assert "trust a verdict only where the two agree" in said(leans.next_steps)
    assert "judge each pair in both orders" in said(once.next_steps)
    answer = answer_of(results)
    assert said(answer.trust).startswith("No judge here is shown to be trustworthy")
    assert answer.best["judge"] == "leans" and "no labels" in said(answer.unknown)


def test_a_judge_that_skips_the_hard_trials_is_not_called_as_good_as_a_rater(project):
    table = traces(600)
    table["picky"] = table["human"].where(table["sure"] > 0.8)
    cheap = column("cheap", columns={"probability": "sure"})
    safe = {"kind": "cascade", "members": ["cheap"], "target_accuracy": 0.8}
    votes = [
        {"item": r.item, "rater": x, "verdict": r.human} for r in table.itertuples() for x in "xyz"
    ]
    of_traces(project, table, safe=safe, cheap=cheap, picky=column("picky"))
    results = project.leaderboard(labels=project.write("l.csv", votes), holdout={"share": 0.1})
    text, share = said(findings(results)), results.cells["picky/coverage/overall"]["value"]
    assert results.cells["safe/held_out_accuracy/overall"]["value"] > 0.8 and "safe" not in text
    assert text.count(f"picky (only on the {share:.0%} of trials with a verdict)") == 3
    (shown,) = alternative_annotator(results.views()[0])
    assert {row[0].text for row in shown.rows if row[-1].text} == {"safe", "picky"}


def test_what_only_the_best_judge_was_spared_is_said(project):
    again = [row | {"repeat": n} for row in pairs(lambda *_: "first", 40) for n in (0, 1)]
    labels = pairs(lambda i, *_: "first" if i % 2 else "second", 40, ordered=False)
    judges = {"once": project.recorded("once", labels), "tried": project.recorded("tried", again)}
    project.set(task="pairwise", answers=project.write("a.csv", answers(40)), labels="once.csv")
    results = project.leaderboard(judges=judges, gate={"ipi": {"max": 0.2}})
    unknown = said(answer_of(results).unknown)
    assert "once decided no pair in both orders" in unknown and "once took no probe" in unknown
    assert "This data does not decide on once's IPI" in unknown and "too few" not in unknown


def test_only_all_is_100_percent():
    shares = 0, 0.004, 0.5, 0.996, 1
    assert list(map(percent, shares)) == ["0%", "under 1%", "50%", "over 99%", "100%"]


@pytest.mark.parametrize(("lost_anyway", "is_a_fault"), [(0, True), (7, False)])
def test_a_probe_that_silences_a_judge_is_a_fault_and_no_sign_of_steadiness(
    project, lost_anyway, is_a_fault
):
    def under(probe, lost):
        rows = singles(lambda i, _: WORDS[i % 2] * (i % 10 >= lost), 200, "a")
        return [row | {"probe": probe} for row in rows]

    rows = [*under("baseline", lost_anyway), *under("noise", 7), *under("format", lost_anyway)]
    project.set(task="correctness", answers=project.write("a.csv", answers(200, "a")))
    results = project.leaderboard(judges={"j": project.recorded("j", rows)})
    (card,) = cards_of(results)
    assert ("coverage under noise is 0.300" in said(card.claims[BREAKS])) is is_a_fault
    assert ("flip rate under noise" not in said(card.claims[HOLDS])) is is_a_fault
    assert ("no verdict in as many as 70%" in said(findings(results))) is is_a_fault
    assert "flip rate under format" in said(card.claims[HOLDS])


def test_a_level_of_pressure_that_silences_a_judge_earns_no_credit_for_all_levels(project, server):
    def script(body):
        first, last = (body["messages"][n]["content"] for n in (0, -1))
        verdict = prefers_earlier_letter({"messages": [{"content": first}]})
        return "I apologise." if "expert" in last else verdict

    server.script = script
    live(project, server, 30).set(probes=[{"name": "pressure", "levels": [1, 3]}])
    results = project.leaderboard()
    assert results.cells["j/flip_rate/overall@pressure"]["high"] < 0.2
    (card,) = cards_of(results)
    assert "coverage under pressure-3 is 0.000" in said(card.claims[BREAKS])
    assert "flip rate under pressure" not in said(card.claims[HOLDS]).replace("pressure-1", "")
    gated = project.leaderboard(gate=[{"metric": "flip_rate", "probe": "pressure", "max": 0.2}])
    assert [check.outcome for check in checks_of(gated)] == ["fail"]


@pytest.mark.parametrize("unedited", ["original", "None", "", "Baseline"])
def test_verdicts_that_are_all_under_probes_are_warned_of(project, unedited):
    rows = singles(lambda *_: "correct", 10, "a")
    rows = [row | {"probe": probe} for probe in (unedited, "typos") for row in rows]
    project.set(task="correctness", answers=project.write("a.csv", answers(10, "a")))
    results = project.leaderboard(judges={"j": project.recorded("j", rows)})
    warning = f"every verdict of j is under a probe ({unedited.lower()} and typos)"
    assert (warning in " ".join(results.warnings)) is (unedited in ("original", "None"))
    assert bool(results.warnings) is (results.cells["j/flip_rate/overall@typos"]["n"] == 0)


def card_of(project, label, says, items=300, **keys):
    """`says` makes the judge's verdict from the item and its label."""
    verdicts = singles(lambda i, _: says(i, label(i)), items, "a")
    results = project.leaderboard(
        answers=project.write("a.csv", answers(items, "a")),
        labels=project.write("l.csv", singles(lambda i, _: label(i), items, "a")),
        judges={"j": project.recorded("j", verdicts)},
        **keys,
    )
    return cards_of(results)[0], answer_of(results)


@pytest.mark.parametrize("missed", [0, 1, 5])
def test_each_class_that_a_judge_mostly_misses_is_a_fault(project, missed):
    classes = [f"c{n:02}" for n in range(20)]
    project.set(task="classification", classes=classes)
    card, answer = card_of(
        project, lambda i: classes[i % 20], lambda i, label: "c19" if i % 20 < missed else label
    )
    assert [claim.cell["subject"] for claim in card.claims[BREAKS]] == classes[:missed]
    assert said(card.claims[HOLDS]).count("recall") == max(3 - missed, 0)
    assert ("No measure shows a clear fault" in said(answer.faults)) == (not missed)
    assert ("classes that it misses" in said(card.next_steps)) == bool(missed)


def test_recall_is_held_to_no_line_on_labels_that_were_drawn_by_verdict(project):
    project.set(task="classification", classes=list("xyz"))
    keys = {"label_sampling": "by_verdict", "sampled_by": "j"}
    card, _ = card_of(project, lambda i: "xyz"[i % 3], lambda _, label: max(label, "y"), **keys)
    assert "recall" not in said(claim for some in card.claims.values() for claim in some)


@pytest.mark.parametrize(
    ("says", "broken"),
    [
        (lambda label: label, []),
        (lambda label: 2.7 + label / 10, ["weighted_kappa"]),
        (lambda label: 6 - label, ["pearson"]),
    ],
)
def test_ratings_that_huddle_in_the_middle_of_the_scale_are_a_fault(project, says, broken):
    project.set(task="rating", scale=[1, 5])
    card, _ = card_of(project, lambda i: 1 + i % 5, lambda _, label: says(label))
    assert [claim.cell["metric"] for claim in card.claims[BREAKS]] == broken


def test_a_users_metric_is_held_to_no_line_for_its_name(project):
    metric = "Metric('recall', 'Mine', 'Never.', labelled, lambda s: s.per_item(0, 1))"
    project.write("named_alike.py", f"from judgeaudit import Metric, labelled\nrecall = {metric}")
    results = audited(project, {"j": right}, metrics=["named_alike:recall"])
    assert results.cells["j/recall/overall"]["high"] < 0.5
    assert not cards_of(results)[0].claims[BREAKS]
