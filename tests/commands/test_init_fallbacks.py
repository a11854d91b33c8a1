"""Files whose script saved a fail where the judge's call failed, and told of it in another column.

Of 30 answers the judge fails 8 and passes 16, and its call fails on 6.
"""

import re
from itertools import cycle

import pytest
import yaml
from helpers import start_and_run

from judgeaudit.commands.init.choices import UnsettledError

LOST = range(0, 30, 5)
# The column, what it holds where the call failed, and what it holds elsewhere.
TELLERS = [
    ("error", "boom", ""),
    ("Error Message", "Timeout", ""),
    ("judge_error_msg", "429 from upstream", "None"),
    ("error_type", "RateLimitError", ""),
    ("error_code", 429, 0),
    ("has_error", True, False),
    ("traceback", "File x.py, line 3", ""),
    ("status", "timeout", "ok"),
    ("status", "FAILED", "completed"),
    ("judge_status", "error", "success"),
    ("judge_status", "parse_error", "ok"),
    ("status_code", 503, 200),
    ("parse_ok", False, True),
    ("parsed", 0, 1),
    ("success", False, True),
    ("judge_success", False, True),
    ("judge_failed", True, False),
    ("invalid_result", True, False),
    ("used_fallback", "Yes ", " no"),
    ("timed_out", True, False),
    ("reasoning", "Error: rate limit exceeded", "It gives the value."),
    ("explanation", "Error during evaluation: boom", "Exceptionally clear."),
    ("notes", "openai.APITimeoutError: Request timed out.", ""),
    ("judge_reasoning", "Unable to parse the reply", "It gives the value."),
    ("judge_output", "Error code: 500 - {}", "It gives the value."),
    ("rationale", "[ERROR] upstream closed", "Error in the second step."),
    ("errorMessage", "ECONNRESET", None),
    ("parseError", True, False),
    ("isFallback", True, False),
    ("statusCode", 429, 200),
    ("judge_reasoning", "Exception raised in the call", "Exceptionally clear."),
]


def graded(n):
    label = "correct" if n % 3 else "incorrect"
    texts = {"item": n, "question": f"Q{n}?", "answer": f"A{n}"}
    return texts | {"human_label": label, "judge_verdict": "incorrect" if n in LOST else label}


def rows_with(column, failed, fine):
    return [graded(n) | {column: failed if n in LOST else fine} for n in range(30)]


def figures(project, metric):
    metrics = project.table("metrics")
    return metrics[metrics["metric"] == metric].set_index("judge")["value"].to_dict()


def answered(project, file, answer, *flags):
    """Runs init again, with one answer to each question that it asks."""
    try:
        return start_and_run(project, file, *flags), flags
    except UnsettledError as asked:
        assert "Are those verdicts?" in str(asked)
        more = asked.doubts[0].answers[answer]
        assert not {*more} & {*flags}
        return answered(project, file, answer, *flags, *more)


@pytest.mark.parametrize(("teller", "suffix"), list(zip(TELLERS, cycle(["csv", "jsonl"]))), ids=str)
def test_init_asks_and_then_takes_the_fallbacks_away(project, teller, suffix):
    file = project.write(f"data.{suffix}", rows_with(*teller))
    answered(project, file, "no, they are missing")
    assert figures(project, "coverage") == {"judge_verdict": 0.8}
    assert figures(project, "accuracy") == {"judge_verdict": 1}
    assert "tells of a failure" not in project.notes


@pytest.mark.parametrize("teller", [TELLERS[1], TELLERS[7], TELLERS[16], TELLERS[23]], ids=str)
def test_they_count_where_the_user_says_so_and_the_run_does_not_ask_again(project, teller):
    _, flags = answered(project, project.write("data.csv", rows_with(*teller)), "yes")
    assert len(flags) == 1
    assert figures(project, "accuracy") == {"judge_verdict": pytest.approx(26 / 30)}
    assert "tells of a failure" not in project.notes


def by_hand(project, rows, **columns):
    project.write(
        "a.csv", [{key: row[key] for key in ("item", "question", "answer")} for row in rows]
    )
    file = project.write("v.csv", rows)
    judge = {"kind": "recorded", "path": file, "columns": {"verdict": "judge_verdict"} | columns}
    project.run(task="correctness", answers="a.csv", judges={"j": judge})
    return figures(project, "coverage")["j"]


@pytest.mark.parametrize("teller", TELLERS, ids=str)
def test_a_run_warns_and_its_remedy_works(project, teller):
    rows = rows_with(*teller)
    columns = {"reply": teller[0]} if teller[0] == "reasoning" else {}
    assert by_hand(project, rows, **columns) == 1
    remedy = re.search(r"6 rows, first in row 2\..* add (status: .*) to j's", project.notes)[1]
    assert by_hand(project, rows, **columns, **yaml.safe_load(f"{{{remedy}}}")) == 0.8
    assert "tells of a failure" not in project.notes


def fails(n):
    return graded(n)["judge_verdict"] == "incorrect"


NO_FAILURES = {
    "the answer's fault": lambda n: {"error_type": "factual error" if n in LOST else ""},
    "a distance": lambda n: {"abs_error": 2.5 if n in LOST else 0},
    "a copy of the verdict": lambda n: {"success": not fails(n)},
    "a copy as a status": lambda n: {"run_status": "failed" if fails(n) else "done"},
    "one row": lambda n: {"valid": n != 5},
    "the answer's validity": lambda n: {"sql_valid": n not in LOST},
    "varied verdicts": lambda n: {"error": "retried" if n < 4 else ""},
    "a person's note": lambda n: {"human_notes": "Error: wrong year" if n in LOST else ""},
    "praise": lambda n: {"reasoning": "Exceptional." if n in (1, 2) else "Error handling is poor."},
    "no error": lambda n: {"error": "null" if n in LOST else " "},
}


@pytest.mark.parametrize("shape", NO_FAILURES)
def test_what_is_no_failed_call_raises_no_doubt(project, shape):
    rows = [graded(n) | NO_FAILURES[shape](n) for n in range(30)]
    start_and_run(project, project.write("data.csv", rows))
    assert figures(project, "coverage") == {"judge_verdict": 1}
    assert not project.notes


@pytest.mark.parametrize(
    ("more", "coverage"),
    [
        (lambda n: {"gpt_error": "boom" * (n in LOST)}, 1),
        (lambda n: {"error": "boom" * (n in LOST)}, 1),
        (lambda n: {"gpt_error": "boom" * (n in LOST), "claude_error": "boom" * (n == 3)}, 29 / 30),
    ],
)
def test_one_judges_failure_takes_no_verdict_from_another(project, more, coverage):
    rows = [graded(n) | more(n) for n in range(30)]
    for row in rows:
        row |= {"gpt_verdict": row.pop("judge_verdict"), "claude_verdict": row["human_label"]}
    answered(project, project.write("data.csv", rows), "no, they are missing")
    expected = {"gpt_verdict": 0.8, "claude_verdict": coverage}
    assert figures(project, "coverage") == pytest.approx(expected)
    assert "tells of a failure" not in project.notes


def test_our_own_statuses_stay_beside_the_scripts(project):
    said = {0: "refused", 5: "error", 10: "timeout"}
    rows = rows_with("parse_ok", False, True)
    rows = [
        row | {"status": said.get(n, "ok"), "parse_ok": n < 15 or n not in LOST}
        for n, row in enumerate(rows)
    ]
    answered(project, project.write("data.csv", rows), "no, they are missing")
    statuses = project.table("verdicts")["status"].value_counts().to_dict()
    assert statuses == {"ok": 24, "error": 5, "refused": 1}


def test_a_flag_beside_empty_verdicts_is_no_judge(project):
    rows = rows_with("judge_failed", True, False)
    rows = [row | {"judge_verdict": ""} if row["judge_failed"] else row for row in rows]
    start_and_run(project, project.write("data.csv", rows))
    assert figures(project, "coverage") == {"judge_verdict": 0.8}


@pytest.mark.parametrize("column", ["judge_output", "Grader Response", "judge_raw"])
def test_a_judges_raw_output_is_its_reply_and_reaches_no_rater(project, column):
    rows = [graded(n) | {column: f"It gives the value, so I grade it {n}."} for n in range(30)]
    start_and_run(project, project.write("data.csv", rows))
    assert project.table("replies")["reply"].str.startswith("It gives").all()
    assert "It gives" not in project.table("answers").to_json()


def test_the_status_may_be_given_as_an_expression(project):
    file = project.write("data.csv", rows_with(*TELLERS[23]))
    status = "status=match(judge_reasoning, '^Unable') && 'error' || ''"
    start_and_run(project, file, ("column", status))
    assert figures(project, "coverage") == {"judge_verdict": 0.8}
    assert project.table("replies")["reply"].str.match("It gives|Unable").all()


@pytest.mark.parametrize("name", ["errors", "failures", "failed_items"])
def test_failures_that_are_listed_apart_are_told_of_and_can_be_counted(project, name):
    results = [graded(n) for n in range(30) if n not in LOST]
    lost = [{"item": n, "message": "timeout"} for n in LOST]
    file = project.write("data.json", {"results": results, name: lost, "warnings": ["slow"]})
    (remark,) = start_and_run(project, file).remarks
    assert remark.startswith(f"{name} lists 6 failures")
    project.path.unlink()
    flag = ("records", re.search("--records '(.*)'", remark)[1])
    assert not start_and_run(project, file, flag).remarks
    assert figures(project, "coverage") == {"judge_verdict": 0.8}


def test_ids_of_failures_are_told_of_and_an_empty_list_is_not(project):
    summary = {"failed_ids": [31, 32], "errors": []}
    file = project.write("data.json", {"results": list(map(graded, range(30))), "run": summary})
    (remark,) = start_and_run(project, file).remarks
    assert remark.startswith("run.failed_ids lists 2 failures") and "--records" not in remark


def test_rows_that_are_sorted_into_lists_can_be_read_as_one_table(project):
    lists = {"passed": [], "failed": []}
    for n in range(30):
        lists["failed" if fails(n) else "passed"].append(graded(n))
    file = project.write("data.json", lists)
    with pytest.raises(UnsettledError, match="Which are the rows") as asked:
        start_and_run(project, file)
    start_and_run(project, file, *asked.value.doubts[0].answers["all of them, as one table"])
    assert figures(project, "accuracy") == {"judge_verdict": pytest.approx(26 / 30)}


def test_a_key_in_an_error_is_not_quoted(project):
    key = "sk-proj-" + "a1B2" * 12
    rows = rows_with("error", f"Bad key {key}", "")
    by_hand(project, rows)
    project.path.unlink(missing_ok=True)
    with pytest.raises(UnsettledError) as asked:
        start_and_run(project, "v.csv")
    for message in (project.notes, str(asked.value)):
        assert "Bad key hidden-" in message and key[:14] not in message
