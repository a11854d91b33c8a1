"""init on rows that hold lists of scores or votes, and on votes that may not count."""

import json
import random
import shlex

import pandas as pd
import pytest
from helpers import start_and_run

from judgeaudit.commands.init.choices import Choices, Flag, UnsettledError
from judgeaudit.commands.init.write import propose_study

ITEMS = range(20)
HUMAN = [n % 3 != 0 for n in ITEMS]
# Of the 16 that it grades, the judge gets 12 right.
JUDGE = [None if n % 5 == 4 else HUMAN[n] != (n % 5 == 0) for n in ITEMS]
OTHER = [n % 2 == 0 for n in ITEMS]


def table(**columns):
    texts = ({"id": f"q{n}", "question": f"Q{n}?", "response": f"A{n}"} for n in ITEMS)
    return [
        row | {name: cells[n] for name, cells in columns.items()} for n, row in enumerate(texts)
    ]


def shuffled(lists):
    return [random.Random(n).sample(entries, len(entries)) for n, entries in enumerate(lists)]


def scores(key="name", value="value", failure=None):
    """Where the judge failed, its entry is absent, or else false beside the `failure`."""
    own = [{key: "qwen", value: bool(v)} | ((failure or {}) if v is None else {}) for v in JUDGE]
    other = [{key: "strict", value: verdict} for verdict in OTHER]
    return shuffled([other[n], *[own[n]] * bool(failure or JUDGE[n] is not None)] for n in ITEMS)


def started(project, rows, *flags, name="t.jsonl"):
    proposal = start_and_run(project, project.write(name, rows), *flags)
    return proposal, project.table("metrics").set_index("cell")["value"]


def answered(project, rows, question, answer):
    with pytest.raises(UnsettledError, match=question) as asked:
        started(project, rows)
    flags = next(f for said, f in asked.value.doubts[0].answers.items() if said.startswith(answer))
    return started(project, rows, *flags)[1]


def of_the_judge(found):
    return found["qwen/accuracy/overall"], found["qwen/coverage/overall"]


@pytest.mark.parametrize("name", ["t.jsonl", "t.csv"])
@pytest.mark.parametrize(
    ("column", "entries"),
    [
        ("scores", scores()),
        ("results", scores("metricName", "result", {"error": "timed out"})),
        ("score_results", scores(failure={"scoring_failed": True})),
        ("metrics", scores("key", "score", {"status": "ERROR"})),
        ("judgments", scores("model", "verdict")),
        ("evaluations", scores("judge", "label")),
    ],
)
def test_each_score_of_a_list_is_a_judge(project, column, entries, name):
    proposal, found = started(project, table(human=HUMAN, **{column: entries}), name=name)
    assert list(proposal.keys["judges"]) == ["qwen", "strict"]
    assert of_the_judge(found) == (0.75, 0.8) and found["strict/coverage/overall"] == 1
    assert "Warning" not in project.notes
    assert column not in "".join([*project.table("items")["fields"].fillna("")])


def test_a_list_may_be_text_inside_an_object(project):
    inside = [{"scores": json.dumps(entries)} for entries in scores()]
    assert of_the_judge(started(project, table(human=HUMAN, run=inside))[1]) == (0.75, 0.8)


def test_people_and_a_judge_may_share_a_list(project):
    def entry(source, verdict, author=None):
        values = {"value": float(verdict), "stringValue": str(verdict)}
        return {"name": "fit", "source": source, "authorUserId": author} | values

    lists = shuffled(
        [entry("ANNOTATION", label, "u1"), *([] if own is None else [entry("EVAL", own)])]
        for label, own in zip(HUMAN, JUDGE, strict=True)
    )
    proposal, _ = started(project, table(scores=lists))
    assert list(proposal.keys["judges"]) == ["fit EVAL"] and len(project.table("labels")) == 20
    assert project.table("metrics", judge="fit EVAL", metric="accuracy")["value"].item() == 0.75


@pytest.mark.parametrize("raters", [5, 40])
@pytest.mark.parametrize("withdrawn", [{"status": "draft"}, {"was_cancelled": True}])
def test_a_list_of_votes_gives_those_that_were_handed_in(project, withdrawn, raters):
    def votes(n):
        one, *others = ((2 * n + k) % raters for k in range(3))
        wrong = [{"annotator": other, "label": not HUMAN[n]} | withdrawn for other in others]
        return [{"annotator": one, "label": HUMAN[n]}, *wrong, {"annotator": 99, "label": HUMAN[n]}]

    rows = table(qwen=JUDGE, annotations=shuffled(map(votes, ITEMS)))
    assert of_the_judge(started(project, rows)[1]) == (0.75, 0.8)
    labels = project.table("labels")
    assert len(labels) == 40 and "no row has" not in project.notes
    assert raters > 20 or set(map(str, labels["rater"])) == {*"01234", "99"}


def test_in_a_list_of_people_s_votes_an_evaluator_is_a_person_unless_it_is_a_model(project):
    votes = [
        [{"evaluator": "wu", "label": label}, {"evaluator": "qwen", "label": own}]
        for label, own in zip(HUMAN, JUDGE, strict=True)
    ]
    assert of_the_judge(started(project, table(annotations=votes))[1]) == (0.75, 0.8)


@pytest.mark.parametrize(
    "lists",
    [
        {"passages": [{"source": "wiki", "score": 0.5}, {"source": "news", "score": 0.2}]},
        {
            "results": [
                {"name": "a", "text": "A", "score": 1},
                {"name": "b", "text": "", "score": 0},
            ]
        },
        {"human_ratings": [{"model": "a", "score": 1}, {"model": "b", "score": 0}]},
        {"judgments": [{"decision": "pass"}, {"decision": "fail"}]},
        {"votes": [{"rater": 1, "label": "pass"}, {"rater": 1, "label": "fail"}]},
    ],
    ids=["passages", "answers", "systems", "two runs", "a changed vote"],
)
def test_other_lists_are_not_taken_for_grades(project, lists):
    rows = [row | lists for row in table(human=HUMAN, qwen=JUDGE)]
    proposal, _ = started(project, rows)
    assert list(proposal.keys["judges"]) == ["qwen"] and len(project.table("labels")) == 20


@pytest.mark.parametrize(("others", "few"), [(HUMAN, True), ([1 + n % 5 for n in ITEMS], 1)])
def test_a_rater_who_always_gave_the_same_is_still_a_rater(project, others, few):
    rows = table(rater_1=others, rater_2=[few] * 3 + [None] * 17, judge_score=others)
    proposal, _ = started(project, rows)
    assert len(project.table("labels")) == 23 and proposal.keys.get("scale", [1, 5]) == [1, 5]


def crowd():
    return [
        {"WorkerId": worker, "AssignmentStatus": status, "Answer.label": HUMAN[n] == honest}
        | {"Input.question": f"Q{n}?", "Input.answer": f"A{n}", "qwen": JUDGE[n]}
        for n in ITEMS
        for worker, status, honest in (
            ("A1", "Approved", True),
            *[(w, "Rejected", 0) for w in "BC"],
        )
    ]


@pytest.mark.parametrize(("answer", "accuracy"), [("no", 0.75), ("yes", 0.25)])
def test_it_asks_whether_rejected_votes_count(project, answer, accuracy):
    found = answered(project, crowd(), "where assignmentstatus has Rejected", answer)
    assert of_the_judge(found) == (accuracy, 0.8)


def test_columns_about_a_verdict_are_no_verdicts_or_references(project):
    about = {"correct.responses.users": [["u1", "u2"]] * 20, "correct.gpt.score": ITEMS}
    votes = [["yes" if label else "no"] * 2 for label in HUMAN]
    rows = table(**{"correct.responses": votes, "correct.gpt": JUDGE}, **about)
    answered(project, rows, "a list of people's votes", "yes")
    assert project.table("metrics", metric="accuracy")["value"].tolist() == [0.75]


def test_rows_with_a_draft_among_their_votes_can_be_left_out(project):
    statuses = [["submitted", "draft" if n < 5 else "submitted"] for n in ITEMS]
    rows = table(**{"votes": [[v, v] for v in HUMAN], "votes.status": statuses, "qwen": JUDGE})
    answered(project, rows, "where votes.status has draft", "no")
    assert len(project.table("labels")) == 30


def test_it_asks_whose_accept_or_reject_is_under_answer(project):
    rows = [
        {"id": n, "_annotator_id": who, "answer": "accept" if HUMAN[n] else "reject"}
        | {"qwen": JUDGE[n]}
        for n in ITEMS
        for who in ("x", "y")
    ]
    assert of_the_judge(answered(project, rows, "Whose words", "the raters'")) == (0.75, 0.8)


@pytest.mark.parametrize("flag", ["label", "judge"])
def test_a_flag_does_not_pool_a_model_s_rows_with_people_s(project, flag):
    rows = [
        row | {"rater": who, "x": verdicts[n]}
        for who, verdicts in (("ann", HUMAN), ("qwen", JUDGE))
        for n, row in enumerate(table())
    ]
    assert of_the_judge(started(project, rows, (flag, "x"))[1]) == (0.75, 0.8)


@pytest.mark.parametrize("listed", [True, False])
def test_an_answer_that_is_the_assistant_s_message_is_its_text(project, listed):
    messages = [{"role": "assistant", "content": f"A{n}"} for n in ITEMS]
    cells = [[message] for message in messages] if listed else messages
    _, found = started(project, table(response=cells, reference=[f"A{n}" for n in ITEMS]))
    assert found["exact-match/pass_rate/overall"] == 1


def test_a_score_s_cost_and_direction_are_no_reply_and_no_judge(project):
    about = {
        "relevance feedback cost": [n / 100 for n in ITEMS],
        "relevance direction": [True] * 20,
    }
    proposal, _ = started(project, table(relevance=[n / 20 for n in ITEMS], **about))
    assert list(proposal.keys["judges"]) == ["relevance"]
    assert "reply" not in proposal.keys["judges"]["relevance"]["columns"]


def test_a_list_of_several_systems_answers_is_remarked_on(project):
    lists = [[{"model": m, "response": f"{m} says {n}"} for m in "ab"] for n in ITEMS]
    rows = [{"prompt": f"Q{n}?", "completions": lists[n], "human": HUMAN[n]} for n in ITEMS]
    assert "with records: completions" in " ".join(started(project, rows)[0].remarks)


def test_a_graded_preference_is_about_the_pair(project):
    rows = [
        {"prompt": f"Q{n}?", "response_a": "x", "response_b": "yy", "preference": n % 5 - 2}
        for n in ITEMS
    ]
    meanings = ("-2=first", "-1=first", "0=tie", "1=second", "2=second")
    _, found = started(project, rows, *(("value", meaning) for meaning in meanings))
    assert found["longer-wins/accuracy/overall"] == 0.4


def test_a_flattened_table_gives_the_cells_of_a_nested_one(project):
    rows = [
        {"case": {"question_id": f"q{n % 10}", "topic": "ab"[n % 2], "prompt": f"Q{n % 10}?"}}
        | {
            "run": {"modelName": f"m{n // 10}", "output": f"A{n}"},
            "human": HUMAN[n],
            "gpt": OTHER[n],
        }
        for n in ITEMS
    ]
    _, nested = started(project, rows)
    project.path.unlink()
    _, flat = started(project, pd.json_normalize(rows).to_dict("records"), name="t.csv")
    assert flat.equals(nested) and "gpt/score/m1/a" in flat


ANSWERS, OTHERS = {"response": "A0"}, {"response": "B0"}


@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize(
    ("parts", "answers"),
    [
        ({"reference": OTHERS, "outputs": ANSWERS}, {"A0"}),
        ({"judge": OTHERS, "run": {"output": "A0"}}, {"A0"}),
        ({"meta": OTHERS, "output": "A0"}, {"A0"}),
        ({"old": ANSWERS, "new": OTHERS}, {"A0", "B0"}),
        ({"usageDetails": {"input": 9, "output": 5}, "bot_reply": "A0"}, {"A0"}),
        ({"run": ANSWERS, "copy": ANSWERS}, {"A0"}),
    ],
    ids=["a reference", "a judge's reply", "deeper", "two systems", "tokens", "a copy"],
)
def test_what_holds_a_response_says_whose_it_is(project, parts, answers, flat):
    labels = [f"{system}_human" for system in parts] if len(answers) > 1 else ["human"]
    rows = [{"question": f"Q{n}?"} | parts | dict.fromkeys(labels, HUMAN[n]) for n in ITEMS]
    started(project, pd.json_normalize(rows).to_dict("records") if flat else rows)
    assert set(project.table("answers")["answer"]) == answers


@pytest.mark.parametrize("value", ["a[?b == 'c'] | [0]", "a[?b != 'c']", "'$HOME'", "\"a\" == 'b'"])
def test_a_flag_is_quoted_for_the_shell(value):
    typed = str(Flag("judge", value))
    assert shlex.split(typed) == ["--judge", value]
    assert typed.startswith('--judge "') == value.endswith("[0]")


BY_PLACE = {"verdict": "scores[0].value"}


@pytest.mark.parametrize(
    ("lists", "columns", "warned"),
    [
        (scores(), BY_PLACE, True),
        ([sorted(entries, key=str) for entries in scores()], BY_PLACE, True),
        ([sorted(entries, key=str, reverse=True) for entries in scores()], BY_PLACE, False),
        (scores(), BY_PLACE | {"scorer": "scores[0].name"}, False),
    ],
    ids=["another order", "one is absent", "always first", "its name is read too"],
)
def test_a_score_that_is_taken_by_its_place_is_warned_of(project, lists, columns, warned):
    path = project.write("t.jsonl", table(scores=lists))
    project.run(
        task="correctness",
        answers={"path": path, "columns": {"item": "id", "answer": "response"}},
        judges={"j": {"kind": "recorded", "path": path, "columns": {"item": "id"} | columns}},
    )
    assert ("scores[0].value takes an entry by its place" in project.notes) == warned


@pytest.mark.parametrize(
    ("name", "lists", "are_votes"),
    [
        ("choices", [["yes", "no"]] * len(ITEMS), False),
        ("labels", shuffled([["correct", "incorrect"]] * len(ITEMS)), False),
        ("choices", [[0, 1]] * len(ITEMS), False),
        ("choices", [[HUMAN[n], OTHER[n]] for n in ITEMS], True),
        ("labels", shuffled([label, None, "n/a"] for label in HUMAN), True),
    ],
    ids=["yes or no", "in any order", "numbers", "raters who may agree", "one rater for each"],
)
def test_a_questions_options_are_no_votes(project, name, lists, are_votes):
    proposal, _ = started(project, table(judge_verdict=JUDGE, **{name: lists}))
    assert ("labels" in proposal.keys) == are_votes


def test_copies_of_an_answer_and_empty_lists_make_no_pairs_and_no_reference(project):
    """As lighteval saves its details, with a judge whose letters are grades."""
    rows = [
        {
            "doc": {"id": n, "query": f"Q{n}?"},
            "metric": {"qa_judge": float(good), "judgement_gpt4o": "A" if good else "B"},
            "model_response": {"text": [f"A{n}"], "text_post_processed": [f"A{n}"], "is_gold": []},
        }
        for n, good in enumerate(HUMAN)
    ]
    proposal, found = started(project, rows)
    assert "reference" not in proposal.keys["answers"]["columns"]
    assert set(project.table("answers")["answer"]) == {f"A{n}" for n in ITEMS}
    assert found["metric.qa_judge/pass_rate/overall"] == sum(HUMAN) / len(HUMAN)


@pytest.mark.parametrize("name", ["t.jsonl", "t.csv"])
@pytest.mark.parametrize(
    ("entries", "key"),
    [
        ([{"kind": "note"}, {"kind": "grade", "feedback": {"value": "yes"}}], "feedback.value"),
        ([{"decision": "pass"}, {"decision": "fail"}], "decision"),
    ],
)
def test_a_list_that_may_hold_verdicts_is_named_though_the_first_is_empty(
    project, entries, key, name
):
    path = project.write(name, table(assessments=[[], *[entries] * 19]))
    remarks = " ".join(propose_study(project.path, project.folder / path, Choices(())).remarks)
    assert f"assessments is a list with {key} in it" in remarks


@pytest.mark.parametrize(
    ("columns", "category"),
    [
        ({"type": ["chat"] * 20}, None),
        ({"location": [{"type": "EXPERIMENT"}] * 20}, None),
        ({"type": ["chat"] * 20, "intent": ["billing", "refund"] * 10}, "intent"),
        ({"domain": ["shop"] * 20, "meta": [{"topic": "a"}, {"topic": "b"}] * 10}, "meta.topic"),
        ({"type": ["", "adversarial"] * 10}, "type"),
        ({"type": ["", "LOCAL"] * 10, "intent": ["billing", "refund"] * 10}, "intent"),
    ],
)
def test_a_constant_is_no_category_and_hides_none(project, columns, category):
    proposal, _ = started(project, table(human=HUMAN, qwen=JUDGE, **columns))
    assert proposal.keys["answers"]["columns"].get("category") == category
