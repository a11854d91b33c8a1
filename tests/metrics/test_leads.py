"""A judge must not lead another by failing, or having no row, where that one errs."""

import numpy as np
import pandas as pd
import pytest
import scipy
from helpers import alphabetical, answers, pairs, said, singles

import judgeaudit
from judgeaudit.report.answer import answer_of
from judgeaudit.report.findings import findings
from judgeaudit.report.table import letters

ITEMS, WORDS, WARNING = 300, ("incorrect", "correct"), "does not show on the trials"
REASON = "since its lead may come only from which trials count for each"


def label(item):
    return WORDS[item % 2]


def errs_on(items):
    """A verdict for each item, which is wrong on these."""
    return lambda item: label(item + (item in items))


def compared(project, judges, absent=False, **keys):
    """Each judge is a function from an item to its verdict, which is empty where it has none."""

    def rows(says):
        return [r for r in singles(lambda i, _: says(i), ITEMS, "a") if r["verdict"] or not absent]

    given = answers(ITEMS, "a", category=lambda item: "xy"[item // 2 % 2])
    return project.leaderboard(
        task="correctness",
        answers=project.write("a.csv", given),
        labels=project.write("l.csv", rows(label)),
        judges={name: project.recorded(name, rows(says)) for name, says in judges.items()},
        **keys,
    )


def without(items, says):
    return lambda item: "" if item in items else says(item)


def are_told_apart(results, metric="accuracy", part="overall"):
    return results.differ(*results.rows(metric, slice=part, probe="baseline"))


@pytest.mark.parametrize("absent", [False, True])
@pytest.mark.parametrize("order", [1, -1])
def test_a_copy_of_a_judge_does_not_lead_it_by_dropping_its_errors(project, absent, order):
    says = errs_on(range(40))
    judges = [("whole", says), ("picky", without(range(24), says))]
    results = compared(project, dict(judges[::order]), absent)
    shared = f"{260 / 276:.3f}"
    assert f"picky over whole ({shared} against {shared}, on 276 items)" in str(results.warnings)
    assert f"It cannot be told apart from whole, {REASON}." in said(findings(results))
    answer = answer_of(results)
    assert "most trustworthy" not in said(answer.trust)
    assert f"picky cannot be told apart from whole, {REASON}." in said(answer.unknown)
    assert set(letters(results.views()[0].ranked("accuracy"), results).values()) == {"a"}
    assert not are_told_apart(results, part="x")
    for metric in ("false_pass_rate", "false_fail_rate", "macro_f1", "pearson"):
        assert not are_told_apart(results, metric)
    gaps = {(r["metric"], r["slice"]): r["difference"] for r in results.read_rows("differences")}
    assert abs(gaps["accuracy", "overall"]) == pytest.approx(260 / 276 - 260 / 300)


def test_another_lead_of_the_same_two_judges_stands_if_the_shared_trials_show_it(project):
    lenient = errs_on([*range(40), *range(40, 100, 2)])
    strict = without(range(40), errs_on(range(41, 100, 2)))
    results = compared(project, {"lenient": lenient, "strict": strict}, absent=True)
    assert not are_told_apart(results) and are_told_apart(results, "false_pass_rate")


def test_judges_that_share_no_item_have_no_leader(project):
    says = errs_on(range(0, 150, 3))
    judges = {"hard": without(range(150, ITEMS), says), "easy": without(range(150), says)}
    results = compared(project, judges, absent=True)
    assert "easy over hard (they share 0 items)" in str(results.warnings)
    assert not are_told_apart(results)


def test_the_worse_judge_does_not_lead_by_its_easy_items(project):
    judges = {"good": errs_on(range(90)), "poor": without(range(90), errs_on(range(90, 110)))}
    results = compared(project, judges, absent=True)
    assert f"poor over good ({190 / 210:.3f} against 1.000, on 210 items)" in str(results.warnings)


@pytest.mark.parametrize(
    ("poor", "lacks"),
    [
        pytest.param(range(0, ITEMS, 5), range(20, ITEMS), id="as large, on too few to prove"),
        pytest.param(range(150), range(120), id="much smaller, but clear"),
        pytest.param(range(0, ITEMS, 5), (), id="on the same trials"),
    ],
)
def test_a_lead_that_shows_on_the_shared_trials_stands(project, poor, lacks):
    judges = {"good": without(lacks, label), "poor": errs_on(poor)}
    results = compared(project, judges, absent=True)
    assert are_told_apart(results) and WARNING not in str(results.warnings)


def test_a_lead_stands_where_missing_verdicts_count_as_wrong(project):
    judges = {"whole": label, "picky": without(range(40), label)}
    results = compared(project, judges, unparsed="wrong")
    assert are_told_apart(results) and WARNING not in str(results.warnings)


def test_a_low_ipi_from_leaving_out_the_pairs_that_flip_is_no_lead(project):
    def leans(item, first, second):
        return "first" if item < 30 else alphabetical(item, first, second)

    def picky(item, first, second):
        return "" if item < 20 and first == "b" else leans(item, first, second)

    judges = {f.__name__: project.recorded(f.__name__, pairs(f, ITEMS)) for f in (leans, picky)}
    given = project.write("a.csv", answers(ITEMS))
    results = project.leaderboard(task="pairwise", answers=given, judges=judges)
    assert "picky over leans (0.036 against 0.036, on 280 items in the same order)" in str(
        results.warnings
    )
    assert not are_told_apart(results, "ipi") and not are_told_apart(results, "tov")
    assert are_told_apart(results, "coverage")


def test_leads_from_repeats_and_against_several_raters_are_checked_too(project):
    def backwards(item, first, second):
        return alphabetical(item, *(first, second)[:: -1 if item < 40 else 1])

    whole = [row | {"repeat": n} for row in pairs(backwards, 60, "abc") for n in range(3)]
    truth = pairs(alphabetical, 60, "abc", ordered=False)
    given = {"whole": whole, "picky": [row for row in whole if row["item"] >= "q040"]}
    results = project.leaderboard(
        task="pairwise",
        answers=project.write("a.csv", answers(60, "abc")),
        labels=project.write("l.csv", [row | {"rater": r} for row in truth for r in "xyz"]),
        judges={name: project.recorded(name, rows) for name, rows in given.items()},
    )
    in_doubt = {metric for metric, *_ in results.manifest["doubtful_leads"]}
    assert {"accuracy", "accuracy_net", "held_out_accuracy", "brier"} <= in_doubt


def winner(item, first, second):
    """a wins four pairs in five."""
    return alphabetical(item, *(first, second)[:: 1 if item % 5 else -1])


def leaning(item, first, second):
    return "first" if item < 150 else winner(item, first, second)


def shown_first(system, says):
    return [row for row in pairs(says, ITEMS) if row["first"] == system]


def of_pairs(project, unknown=(), **judges):
    recorded = {name: project.recorded(name, rows) for name, rows in judges.items()}
    return project.leaderboard(
        task="pairwise",
        answers=project.write("a.csv", answers(ITEMS)),
        labels=project.write("l.csv", shown_first("a", winner)),
        judges={name: keys | {"order_unknown": name in unknown} for name, keys in recorded.items()},
    )


@pytest.mark.parametrize(
    ("rows", "doubt"),
    [
        pytest.param(pairs(leaning, ITEMS), "0.900 against 0.900, on 300 items", id="both orders"),
        pytest.param(shown_first("b", leaning), "they share 0 items", id="the other order"),
    ],
)
def test_a_judge_does_not_lead_itself_by_the_order_that_it_was_given(project, rows, doubt):
    results = of_pairs(project, lucky=shown_first("a", leaning), other=rows)
    assert f"lucky over other ({doubt} in the same order)" in str(results.warnings)
    assert not are_told_apart(results)
    assert "most trustworthy" not in said(answer_of(results).trust)


def test_a_judge_does_not_lead_by_failing_in_the_only_order_that_the_other_got(project):
    def picky(item, first, second):
        return "" if item < 150 and first == "b" else leaning(item, first, second)

    results = of_pairs(project, picky=pairs(picky, ITEMS), other=shown_first("b", leaning))
    assert "picky over other (1.000 against 1.000, on 150 items" in str(results.warnings)


def test_a_better_judge_leads_where_each_drew_its_own_order(project):
    draw = np.random.default_rng(0)

    def in_drawn_order(says):
        return list(map(draw.choice, zip(*(shown_first(s, says) for s in "ab"), strict=True)))

    results = of_pairs(project, good=in_drawn_order(winner), poor=in_drawn_order(leaning))
    assert are_told_apart(results) and WARNING not in str(results.warnings)


@pytest.mark.parametrize("unknown", [["good"], ["poor"], ["good", "poor"]])
def test_judges_share_a_pair_in_any_order_where_a_file_does_not_give_the_order(project, unknown):
    results = of_pairs(
        project, unknown, good=shown_first("a", winner), poor=shown_first("b", leaning)
    )
    assert are_told_apart(results) and WARNING not in str(results.warnings)


def test_a_judge_of_unknown_order_does_not_lead_by_lacking_the_hard_pairs(project):
    easy = shown_first("a", leaning)[150:]
    results = of_pairs(project, ["easy"], easy=easy, whole=pairs(leaning, ITEMS))
    assert "easy over whole (1.000 against 1.000, on 150 items)" in str(results.warnings)


def test_a_level_judge_and_one_that_is_led_in_doubt_are_named_apart(project):
    says = errs_on(range(40))
    judges = {"picky": without(range(24), says), "level": errs_on(range(20)), "whole": says}
    unknown = said(answer_of(compared(project, judges)).unknown)
    assert "apart from level. picky cannot be told apart from whole, since" in unknown


def test_ratings_are_compared_by_their_correlation_in_a_notebook_too():
    draw = np.random.default_rng(0)
    frame = pd.DataFrame({"human": draw.integers(1, 6, ITEMS)})
    frame["whole"] = (frame["human"] + draw.integers(-1, 2, ITEMS)).clip(1, 5)
    frame.loc[:24, "whole"] = 6 - frame["human"][:25]
    frame["picky"] = frame["whole"].where(frame.index >= 25)
    keys = {"task": "rating", "scale": [1, 5], "labels": "human"}
    notes = judgeaudit.audit(frame, judges=["whole", "picky"], **keys).notes
    r = scipy.stats.pearsonr(frame["human"][25:], frame["whole"][25:]).statistic
    (warning,) = [note for note in notes if WARNING in note]
    assert "in pearson" in warning and f"({r:.3f} against {r:.3f}, on 275 items)" in warning
