"""init on tables of many shapes: it is right, or it asks."""

import ast
import json
import os
import pty
import re
import subprocess

import pandas as pd
import pytest
from helpers import COMMAND, IN_CI, start_and_run

from judgeaudit.commands.init.choices import UnsettledError
from judgeaudit.core.errors import InputError

HUMAN = [1, 1, 0, 1, 0, 1, 1, 0]
JUDGE = [1, 0, 0, 1, 1, 1, 1, 0]
STARS = [5, 4, 2, 5, 1, 3, 4, 2]
OTHER_STARS = [4, 4, 3, 5, 2, 3, 5, 1]
SHARES = [0.9, 0.4, 0.1, 0.8, 0.6, 0.7, 1.0000000002, 0.0]
TEXTS = {"question": [f"Q{n}?" for n in range(8)], "response": [f"A{n}" for n in range(8)]}
MANY_TEXTS = {"question": [f"Q{n}?" for n in range(40)], "response": [f"A{n}" for n in range(40)]}
PAIRS = {"prompt": TEXTS["question"], "response_a": ["x"] * 8, "response_b": ["yy"] * 8}


def said(values, yes="pass", no="fail"):
    return [yes if value else no for value in values]


def started(project, columns, *flags, name="data.csv"):
    rows = pd.DataFrame(columns, dtype=object).to_dict("records")
    proposal = start_and_run(project, project.write(name, rows), *flags)
    return proposal, project.table("metrics").set_index("cell")["value"]


TWICE = {name: texts * 2 for name, texts in TEXTS.items()}
OF_TWO_JUDGES = TWICE | {"id": range(16), "human": HUMAN * 2, "llm_verdict": JUDGE + HUMAN}
RIGHT = {
    "winners under the name judge": (
        PAIRS | {"human_winner": said(HUMAN, "A", "B"), "judge": said(JUDGE, "A", "B")},
        {"judge/accuracy/overall": 0.75},
    ),
    "winners that name two columns of short answers": (
        {"question": TEXTS["question"] * 2, "id": range(16)}
        | {name: [f"{name} {n}" for n in range(16)] for name in ("baseline", "tuned")}
        | {"human_winner": said(HUMAN * 2, "baseline", "tuned")}
        | {"judge_winner": said(JUDGE * 2, "baseline", "tuned")},
        {"judge_winner/accuracy/overall": 0.75, "human/win_rate/baseline/overall": 0.625},
    ),
    "one more judge's verdict on each judge's row": (
        TWICE
        | {"judge": ["qwen"] * 8 + ["claude"] * 8, "llm_verdict": JUDGE + HUMAN}
        | {"human": HUMAN * 2, "gemini_pass": JUDGE * 2},
        {f"{name}/accuracy/overall": 0.75 for name in ("qwen", "gemini_pass")}
        | {"claude/accuracy/overall": 1},
    ),
    "a row for each judge, each with an id of its own": (
        OF_TWO_JUDGES | {"grader_model": ["qwen"] * 8 + ["claude"] * 8},
        {"qwen/accuracy/overall": 0.75, "claude/accuracy/overall": 1},
    ),
    "a judge's name with stray spaces": (
        OF_TWO_JUDGES | {"judge": ["qwen", " qwen"] * 4 + ["claude ", "claude"] * 4},
        {"qwen/accuracy/overall": 0.75, "claude/accuracy/overall": 1},
    ),
    "two judges that always agree": (
        OF_TWO_JUDGES | {"judge": ["qwen"] * 8 + ["claude"] * 8, "llm_verdict": JUDGE * 2},
        {"qwen/accuracy/overall": 0.75, "claude/accuracy/overall": 0.75},
    ),
    "a row for each rater and each judge": (
        {name: texts * 4 for name, texts in TEXTS.items()}
        | {"rater": ["r1"] * 16 + ["r2"] * 16, "label": HUMAN * 4}
        | {"judge_model": (["qwen"] * 8 + ["claude"] * 8) * 2, "verdict": (JUDGE + HUMAN) * 2},
        {"qwen/accuracy/overall": 0.75, "claude/accuracy/overall": 1},
    ),
    "each rater's label on the first judge's row alone": (
        {name: texts * 4 for name, texts in TEXTS.items()}
        | {"rater": ["r1"] * 16 + ["r2"] * 16, "label": (HUMAN + [""] * 8) * 2}
        | {"judge_model": (["qwen"] * 8 + ["claude"] * 8) * 2, "verdict": (JUDGE + HUMAN) * 2},
        {"qwen/accuracy/overall": 0.75, "claude/accuracy/overall": 1},
    ),
    "a verdict that is copied to each rater's row": (
        TWICE | {"rater": [1] * 8 + [2] * 8, "label": HUMAN * 2, "llm_verdict": JUDGE * 2},
        {"llm_verdict/accuracy/overall": 0.75, "all raters/fleiss_kappa/overall": 1},
    ),
    "verdicts under the name judge, on answers that repeat": (
        TEXTS | {"response": list("ABAB" * 2), "human": HUMAN, "judge": JUDGE},
        {"judge/accuracy/overall": 0.75},
    ),
    "words under the name grader, on rows that repeat": (
        {name: texts[:2] * 4 for name, texts in TEXTS.items()}
        | {"id": range(8), "human": HUMAN, "grader": said(JUDGE)},
        {"grader/accuracy/overall": 0.75},
    ),
    "an adjective for people and its noun for the judge": (
        TEXTS | {"human_relevant": said(HUMAN), "answer_relevancy": said(JUDGE)},
        {"answer_relevancy/accuracy/relevant:overall": 0.75},
    ),
    "flags and bookkeeping": (
        TEXTS
        | {"human_label": HUMAN, "judge_pass": said(JUDGE, True, False), "is_labeled": [1] * 8}
        | {"human_reviewed": JUDGE, "judge_confidence": SHARES, "label_version": [2] * 8}
        | {"judge_latency_ms": STARS, "num_votes": STARS, "judge_model": ["gpt-4o"] * 8},
        {"judge_pass/accuracy/overall": 0.75, "human/score/system/overall": 0.625},
    ),
    "columns that compare the judge with the label": (
        TEXTS
        | {"label": HUMAN, "verdict": JUDGE}
        | {
            c: [int(a == b) for a, b in zip(HUMAN, JUDGE, strict=True)]
            for c in ("judge_correct", "agrees_with_human")
        },
        {"verdict/accuracy/overall": 0.75},
    ),
    "raters and their mean": (
        TEXTS
        | {"rater1": STARS, "rater2": OTHER_STARS, "llm_score": STARS}
        | {"human_mean": [(a + b) / 2 + 0.01 for a, b in zip(STARS, OTHER_STARS, strict=True)]},
        {"human/score/system/overall": 53 / 16, "llm_score/score/system/overall": 26 / 8},
    ),
    "criteria": (
        TEXTS
        | {"clarity_human": STARS, "brand_voice_human": OTHER_STARS, "safety_human": [5] * 8}
        | {"gpt4_clarity_score": STARS, "gpt4_brand_voice": STARS},
        {"human/score/system/brand_voice:overall": 27 / 8, "gpt4/pearson/clarity:overall": 1},
    ),
    "continuous scores, and a metric of one's own": (
        TEXTS | {"Unnamed: 0": range(8), "faithfulness": SHARES, "brevity": SHARES[::-1]},
        {"faithfulness/score/system/overall": 4.5 / 8, "brevity/score/system/overall": 4.5 / 8},
    ),
    "names that only hold a word for people": (
        TEXTS | {"groundedness": STARS, "truthfulness": OTHER_STARS, "truthfulness_runs": "[1, 2]"},
        {"groundedness/score/system/overall": 26 / 8, "truthfulness/score/system/overall": 27 / 8},
    ),
    "names in camel case": (
        {"userQuery": TEXTS["question"], "actualOutput": TEXTS["response"]}
        | {"humanScore": STARS, "judgeScore": STARS, "judgeConfidence": SHARES},
        {"judgescore/pearson/overall": 1},
    ),
    "ratings out of five": (
        TEXTS | {"Score": [f"{n}/5" for n in STARS[:7]] + ["N/A"]},
        {"score/score/system/overall": 24 / 7},
    ),
    "a last row of averages": (
        {"id": [*range(8), "AVERAGE"], "judge_score": [*STARS, 3.25]}
        | {name: [*texts, ""] for name, texts in TEXTS.items()},
        {"judge_score/score/system/overall": 3.25, "judge_score/coverage/overall": 1},
    ),
    "answer is the reference beside a prediction": (
        {"question": TEXTS["question"], "answer": ["x"] * 8, "prediction": said(JUDGE, "x", "y")}
        | {"human": said(HUMAN, "Yes", "No")},
        {"exact-match/accuracy/overall": 0.75},
    ),
    "a prediction that is a verdict": (
        {"question": TEXTS["question"], "answer": TEXTS["response"], "prediction": said(JUDGE)}
        | {"ground_truth": said(HUMAN)},
        {"prediction/accuracy/overall": 0.75},
    ),
    "an id for each row, and two systems for each question": (
        {"id": range(8), "query": ["Q1", "Q2", "Q3", "Q4"] * 2, "model": ["a"] * 4 + ["b"] * 4}
        | {"output": TEXTS["response"], "grade": said(JUDGE), "system": ["Be brief. " * 9] * 8},
        {"grade/score/a/overall": 0.5, "grade/score/b/overall": 0.75},
    ),
    "a column of answers and one of scores for each system": (
        {"question": TEXTS["question"], "base_answer": ["x"] * 8, "tuned_answer": ["y"] * 8}
        | {"base_score": STARS, "tuned_score": OTHER_STARS},
        {"score/score/base/overall": 26 / 8, "score/score/tuned/overall": 27 / 8},
    ),
    "a winner by its column's name": (
        {"question": TEXTS["question"], "base_answer": ["x"] * 8, "tuned_answer": ["y"] * 8}
        | {"judge_winner": said(JUDGE, "Tuned", "base")},
        {"judge_winner/win_rate/tuned/overall": 0.625},
    ),
    "winners without the answers": (
        {"sample_id": range(8), "instruction_cut": TEXTS["question"]}
        | {"winner": [*said(JUDGE[:7], "Model B", "Model A"), "Tie"]},
        {"human/win_rate/second answer/overall": 5.5 / 8},
    ),
    "chosen and rejected": (
        {
            "prompt": TEXTS["question"],
            "chosen": said(HUMAN, "long one", "x"),
            "rejected": ["yy"] * 8,
        },
        {"longer-wins/accuracy/overall": 0.625},
    ),
    "people and a model in one column": (
        {name: texts * 2 for name, texts in TEXTS.items()}
        | {"annotator": ["expert_1"] * 8 + ["gpt-4o"] * 8, "rating": said(HUMAN + JUDGE)},
        {"gpt-4o/accuracy/overall": 0.75},
    ),
    "a label beside the judge's name": (
        PAIRS
        | {"label": said(HUMAN, "A>B", "B>A"), "judge_name": ["arena"] * 8}
        | {"decision": said(JUDGE, "A>B", "B>A"), "prompt": ["", *TEXTS["question"][1:]]},
        {"arena/accuracy/overall": 0.75},
    ),
    "a row for each criterion": (
        {name: texts * 2 for name, texts in TEXTS.items()}
        | {"metric": ["tone"] * 8 + ["depth"] * 8, "score": STARS + OTHER_STARS},
        {"score/score/system/depth:overall": 27 / 8},
    ),
    "a row for each run": (
        {name: texts * 2 for name, texts in TEXTS.items()}
        | {"run": [1] * 8 + [2] * 8, "verdict": said(HUMAN + JUDGE)},
        {"verdict/flip_rate/overall@repeat": 0.25},
    ),
    "a list of votes": (
        TEXTS | {"human_scores": [str([a, b, 3]) for a, b in zip(STARS, OTHER_STARS, strict=True)]},
        {"human/score/system/overall": 77 / 24},
    ),
    "columns that only have our names": (
        TEXTS
        | {
            "verdict": said(JUDGE),
            "probability": STARS,
            "group": ["", "x"] * 4,
            "status": ["ok"] * 8,
        },
        {"verdict/score/system/overall": 0.625},
    ),
}


def unless_failed(cell):
    """The grader fails on the second row, which is one of its two mistakes."""
    return [None if n == 1 else cell(passed) for n, passed in enumerate(JUDGE)]


def graded_by(model, passed):
    return {"label": "pass" if passed else "fail", "score": passed, "meta": {"model": model}}


CHAT = json.dumps([{"role": "assistant", "content": "I would give it a score."}])
AS_TOOLS_SAVE = {
    "a verdict saved twice, with its model": {
        "correctness_details": [
            json.dumps({"exceptions": ["Timeout"] * (n == 1)}) for n in range(8)
        ],
        "correctness_score": unless_failed(lambda passed: json.dumps(graded_by("m", passed))),
    },
    "the grader's own input and output": {
        "outputs.tone_passed": unless_failed(bool),
        "outputs.tone_properties": unless_failed(
            lambda _: json.dumps({"model": "m", "sample_input": CHAT, "sample_output": CHAT})
        ),
    },
    "a model that is named only where it failed": {
        "llm_verdict": unless_failed(bool),
        "failures": [json.dumps([{"source": {"model": "m"}}] * (n == 1)) for n in range(8)],
    },
}


@pytest.mark.parametrize("shape", AS_TOOLS_SAVE)
def test_what_a_tool_notes_of_its_grader_is_no_system_and_no_text(project, shape):
    texts = {"user_question": TEXTS["question"], "bot_response": TEXTS["response"]}
    proposal, found = started(project, texts | {"human": said(HUMAN)} | AS_TOOLS_SAVE[shape])
    (judge,) = proposal.keys["judges"]
    assert found[f"{judge}/accuracy/overall"] == pytest.approx(6 / 7)
    assert found[f"{judge}/coverage/overall"] == 7 / 8
    assert set(project.table("answers")["answer"]) == set(TEXTS["response"])
    assert set(project.table("items")["reference"]) == {"[]"}


@pytest.mark.parametrize("name", ["data.csv", "data.jsonl"])
def test_the_answer_is_the_models_sample_and_not_the_datasets_own(project, name):
    docs = [{"question": question, "answer": "gold"} for question in TEXTS["question"]]
    samples = [[[response]] for response in TEXTS["response"]]
    columns = {"doc_id": range(8), "doc": docs, "target": ["gold"] * 8, "resps": samples}
    started(project, columns | {"exact_match": JUDGE}, name=name)
    assert list(project.table("answers")["answer"]) == TEXTS["response"]


def test_a_list_of_answers_gets_a_remark_whose_advice_works(project):
    samples = [[response, "other"] for response in TEXTS["response"]]
    columns = {"question": TEXTS["question"], "generations": samples, "human": said(HUMAN)}
    proposal, _ = started(project, columns, name="data.jsonl")
    stack = ast.literal_eval(re.search(r"stack: (.*)\.$", proposal.remarks[-1])[1])
    judges = {"longer": {"kind": "lexical", "metric": "longer"}}
    project.run(task="pairwise", answers=proposal.keys["answers"] | {"stack": stack}, judges=judges)
    assert list(project.table("answers", system="sample 1")["answer"]) == TEXTS["response"]


def test_two_judges_that_agree_throughout_stay_two(project):
    proposal, _ = started(project, TEXTS | {"gpt_score": JUDGE, "claude_score": JUDGE})
    assert list(proposal.keys["judges"]) == ["gpt_score", "claude_score"]


def test_json_that_is_kept_as_text_inside_json(project):
    traces = [json.dumps({"info": json.dumps([{"question": q}])}) for q in TEXTS["question"]]
    started(project, {"trace": traces, "response": TEXTS["response"], "human": said(HUMAN)})
    assert list(project.table("items")["question"]) == TEXTS["question"]


@pytest.mark.parametrize("name", ["data.csv", *["data.jsonl"] * IN_CI])
@pytest.mark.parametrize("shape", RIGHT)
def test_it_is_right(project, shape, name):
    columns, right = RIGHT[shape]
    proposal, found = started(project, columns, name=name)
    assert {cell: found[cell] for cell in right} == pytest.approx(right)
    assert {"human", *proposal.keys["judges"]} <= {"human", *(c.split("/")[0] for c in right)} | {
        "longer-wins"
    }
    shown = {reading.column for reading in proposal.readings}
    assert shown >= {re.sub(r"\s", "_", column.lower()) for column in columns}


ASKED = {
    "a column of passes with no name to go by": (
        TEXTS | {"dana": said(HUMAN), "verdict": said(JUDGE)},
        "--label dana",
        {"verdict/accuracy/overall": 0.75},
    ),
    "a second label": (
        TEXTS | {"label": JUDGE, "human_label": HUMAN},
        "--judge label",
        {"label/accuracy/overall": 0.75},
    ),
    "a final label beside the raters": (
        TEXTS | {"rater_1": JUDGE, "rater_2": JUDGE, "final_human_label": HUMAN},
        "--ignore rater_1 --ignore rater_2",
        {"human/score/system/overall": 0.625},
    ),
    "criteria with and without a model's name": (
        TEXTS | {"tone": STARS, "clarity": STARS, "gemini_tone": STARS, "gemini_clarity": STARS},
        "--label tone --label clarity",
        {"gemini/pearson/tone:overall": 1},
    ),
    "a fault that is true": (
        TEXTS | {"label": said(HUMAN), "llm_hallucinated": said(JUDGE, False, True)},
        "--yes-fails llm_hallucinated",
        {"llm_hallucinated/accuracy/overall": 0.75},
    ),
    "scores against passes": (
        TEXTS | {"label": said(HUMAN), "score": SHARES},
        "--pass-at 0.5",
        {"score/accuracy/overall": 0.75},
    ),
    "scores with no known mark": (
        TEXTS | {"label": said(HUMAN), "score": [0.3 + passed / 4 for passed in HUMAN]},
        "--pass-at best",
        {"score/threshold/overall": 0.55, "score/accuracy/overall": 1},
    ),
    "scores on two criteria, and on one that has no labels": (
        TEXTS
        | {"human_faithful": said(HUMAN), "faithfulness": [0.3 + p / 4 for p in HUMAN]}
        | {"human_fluent": said(JUDGE), "fluency": [2 + 2 * p for p in JUDGE], "recall": SHARES},
        "--pass-at best",
        {"faithfulness/threshold/faithful:overall": 0.55, "fluency/threshold/fluent:overall": 4},
    ),
    "one judge's scores on two scales": (
        TEXTS
        | {"human_tone": said(HUMAN), "gpt_tone": [0.3 + passed / 4 for passed in HUMAN]}
        | {"human_style": said(JUDGE), "gpt_style": [2 + 6 * passed for passed in JUDGE]},
        "--pass-at best",
        {"gpt/threshold/tone:overall": 0.55, "gpt/threshold/style:overall": 8},
    ),
    "scores of two systems": (
        {"question": TEXTS["question"], "old_answer": "x", "new_answer": "y"}
        | {"old_human": said(HUMAN), "old_score": [2 + 2 * passed for passed in HUMAN]}
        | {"new_human": said(JUDGE), "new_score": [1 + 4 * passed for passed in JUDGE]},
        "--pass-at best",
        {"score/threshold/overall": 4, "score/accuracy/overall": 1},
    ),
    "two scales": (
        TEXTS | {"human_score": STARS, "judge_score": [2 * n for n in STARS], "llm_rating": STARS},
        "--ignore judge_score",
        {"llm_rating/mean_offset/overall": 0},
    ),
    "minus one": (
        TEXTS | {"score": [*STARS[:7], -1]},
        "--value=-1=",
        {"score/score/system/overall": 24 / 7},
    ),
    **{
        f"one {odd} among ratings": (
            MANY_TEXTS | {"score": [odd, *(ratings * 5)[1:]]},
            "--value",
            {"score/score/system/overall": (5 * sum(ratings) - ratings[0]) / 39},
        )
        for odd, ratings in [(44, STARS), (9, STARS), (-9, STARS), (85, SHARES)]
    },
    "a zero for a failed call": (
        TEXTS | {"score": [*STARS[:7], 0], "reason": ["Fine."] * 7 + ["API error: 500"]},
        "--column status=",
        {"score/score/system/overall": 24 / 7},
    ),
    "a fail beside an error": (
        TEXTS | {"verdict": said(JUDGE), "error": [""] * 7 + ["timeout"]},
        "--column status=",
        {"verdict/score/system/overall": 5 / 7},
    ),
    "an id that stands twice": (
        {"id": [*range(7), 0], "score": STARS} | {k: [*v[:7], v[0]] for k, v in TEXTS.items()},
        "--repeated last",
        {"score/score/system/overall": 21 / 7},
    ),
    "a row for each version of a judge's prompt": (
        OF_TWO_JUDGES | {"prompt_version": ["v1"] * 8 + ["v2"] * 8},
        "--column judge=prompt_version",
        {"v1/accuracy/overall": 0.75, "v2/accuracy/overall": 1},
    ),
    "a row for each of a judge's whole prompts": (
        OF_TWO_JUDGES
        | {
            "judge_prompt": [
                f"You are a {how} grader. Is this right?"
                for how in ("fair", "harsh")
                for _ in HUMAN
            ]
        },
        "--column judge=judge_prompt",
        {"judge_prompt 1/accuracy/overall": 0.75, "judge_prompt 2/accuracy/overall": 1},
    ),
    "models that all give the same answers": (
        OF_TWO_JUDGES | {"model": ["qwen"] * 8 + ["claude"] * 8},
        "--column judge=model",
        {"qwen/accuracy/overall": 0.75, "claude/accuracy/overall": 1},
    ),
    "a judge's model and its prompt": (
        OF_TWO_JUDGES | {"judge": "qwen", "config": ["plain"] * 8 + ["strict"] * 8},
        "--column judge=judge --column judge=config",
        {"qwen plain/accuracy/overall": 0.75, "qwen strict/accuracy/overall": 1},
    ),
    "a row for each run": (
        OF_TWO_JUDGES | {"sample": [1] * 8 + [2] * 8},
        "--column repeat=sample",
        {"llm_verdict/accuracy/overall": 0.75},
    ),
    "a rerun under new ids": (
        OF_TWO_JUDGES | {"day": ["2026-03-01"] * 8 + ["2026-03-02"] * 8},
        "--repeated last",
        {"llm_verdict/accuracy/overall": 1},
    ),
    "pairs that were exchanged": (
        PAIRS | {"winner": said(HUMAN, "A", "B"), "swapped": JUDGE},
        "--ignore swapped",
        {"human/win_rate/first answer/overall": 0.625},
    ),
    "a constant and nothing else": (
        TEXTS | {"verdict": ["pass"] * 8},
        "--judge verdict",
        {"verdict/score/system/overall": 1},
    ),
}


@pytest.mark.parametrize("shape", ASKED)
def test_it_asks_and_the_flag_that_it_names_settles_it(project, shape):
    columns, flags, right = ASKED[shape]
    with pytest.raises(UnsettledError) as raised:
        started(project, columns)
    assert not project.path.exists()
    (doubt,) = raised.value.doubts
    offered = [[(f.name, f.value.replace("…", "0.5")) for f in a] for a in doubt.answers.values()]
    typed = [" ".join(map(str, a)).replace("'…'", "0.5") for a in doubt.answers.values()]
    chosen = next(a for a, text in zip(offered, typed, strict=True) if text.startswith(flags))
    _, found = started(project, columns, *chosen)
    assert {cell: found[cell] for cell in right} == pytest.approx(right)


@pytest.mark.parametrize("mark", ["best", "3"])
@pytest.mark.parametrize("flag", [("yes-fails", "human_toxic"), ("value", "1=correct")])
def test_it_asks_about_a_fault_beside_scores_and_leaves_a_score_of_one_alone(project, mark, flag):
    labels = [1 - passed for passed in HUMAN] if flag[0] == "yes-fails" else HUMAN
    columns = TEXTS | {"human_toxic": labels, "llm_toxicity": STARS}
    with pytest.raises(UnsettledError, match="whose human_toxic is 1"):
        started(project, columns, ("pass-at", mark))
    proposal, found = started(project, columns, ("pass-at", mark), flag)
    assert found["llm_toxicity/accuracy/toxic:overall"] == 1
    assert "Higher is taken to be better in llm_toxicity" in " ".join(proposal.remarks)


@pytest.mark.parametrize("name", ["verdict", "judge_verdict", "score", "llm_score"])
def test_a_label_on_each_judges_row_is_one_vote(project, name):
    has_scores = name.endswith("score")
    verdicts = [2 + 2 * passed if has_scores else passed for passed in JUDGE + HUMAN]
    columns = {"judge": ["gpt-4o"] * 8 + ["claude"] * 8, "human": said(HUMAN * 2), name: verdicts}
    _, found = started(project, TWICE | columns, *[("pass-at", "best")] * has_scores)
    assert (found["gpt-4o/accuracy/overall"], found["claude/accuracy/overall"]) == (0.75, 1)
    assert len(project.table("labels")) == 8


@pytest.mark.parametrize("name", ["data.csv", "data.jsonl"])
@pytest.mark.parametrize("values", [(0, 0.7), (1, 2), ("1", "2"), (False, True)])
def test_judges_can_be_told_apart_by_a_number_or_a_switch(project, name, values):
    columns = OF_TWO_JUDGES | {"setting": [value for value in values for _ in range(8)]}
    proposal, found = started(project, columns, ("column", "judge=setting"), name=name)
    judges = list(proposal.keys["judges"])
    assert [judge.lower() for judge in judges] == [f"setting {v}".lower() for v in values]
    assert [found[f"{judge}/accuracy/overall"] for judge in judges] == [0.75, 1]


@pytest.mark.parametrize("text", ["messages", "answer"])
def test_judges_rows_meet_by_the_answer_where_no_column_has_the_question(project, text):
    chats = [
        [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": answer}]
        for answer in TWICE["response"]
    ]
    judged = [
        {"model": model, "verdict": verdict}
        for model, verdict in zip(["qwen"] * 8 + ["claude"] * 8, JUDGE + HUMAN, strict=True)
    ]
    columns = {"id": range(16), "human": HUMAN * 2, "judge": judged}
    columns[text] = chats if text == "messages" else TWICE["response"]
    _, found = started(project, columns, name="data.jsonl")
    assert (found["qwen/accuracy/overall"], found["claude/accuracy/overall"]) == (0.75, 1)
    assert sorted(project.table("answers")["answer"]) == TEXTS["response"]


def test_a_later_row_replaces_an_earlier_run_but_not_another_judge(project):
    columns, last = OF_TWO_JUDGES | {"id": [*range(8)] * 2}, ("repeated", "last")
    with pytest.raises(UnsettledError, match="differ in scorer"):
        started(project, columns | {"scorer": ["qwen"] * 8 + ["claude"] * 8}, last)
    _, found = started(project, columns | {"batch": ["old"] * 8 + ["new"] * 8}, last)
    assert found["llm_verdict/accuracy/overall"] == 1


def test_a_verdict_that_no_judge_is_named_for_is_remarked_on(project):
    proposal, _ = started(project, OF_TWO_JUDGES | {"judge": ["qwen"] * 8 + ["claude"] * 7 + [""]})
    assert list(proposal.keys["judges"]) == ["qwen", "claude"]
    assert "Some rows have no judge" in " ".join(proposal.remarks)


@pytest.mark.parametrize("ids", [{}, {"id": range(8)}])
def test_the_only_judge_keeps_the_rows_where_it_failed_and_went_unnamed(project, ids):
    failed = {"judge_model": ["qwen"] * 6 + [""] * 2, "verdict": JUDGE[:6] + [""] * 2}
    _, found = started(project, ids | TEXTS | failed | {"human": HUMAN})
    assert found["qwen/coverage/overall"] == 0.75


def test_people_s_own_rows_are_no_failures_of_the_only_judge(project):
    none = [""] * 8
    own = {"judge_model": ["qwen"] * 8 + none, "verdict": JUDGE + none, "human": none + HUMAN}
    _, found = started(project, TWICE | own | {"id": [*range(8)] * 2})
    assert (found["qwen/coverage/overall"], found["qwen/accuracy/overall"]) == (1, 0.75)


@pytest.mark.parametrize("title", ["", "Review of March\n", "Exported,2026\n\n"])
@pytest.mark.parametrize("value", ["summary", "Rejected"])
def test_a_value_that_is_a_usual_name_does_not_make_its_row_the_header(project, title, value):
    kinds = ["mail"] * 3 + [value] + ["mail"] * 4
    columns = {"Bot answer": TEXTS["response"], "Kind": kinds, "Human": HUMAN, "GPT": JUDGE}
    start_and_run(
        project, project.write("t.csv", title + pd.DataFrame(columns).to_csv(index=False))
    )
    assert project.table("metrics", cell="gpt/accuracy/overall")["value"].item() == 0.75
    assert len(project.table("answers")) == 8


def test_systems_that_often_give_the_same_answer_are_still_systems(project):
    answers = list("ABCDABCD" + "ABCDABCA")
    _, found = started(
        project, OF_TWO_JUDGES | {"model": list("x" * 8 + "y" * 8), "response": answers}
    )
    assert found["llm_verdict/accuracy/overall"] == 14 / 16
    assert found["human/score/y/overall"] == 5 / 8


def test_yes_can_fail_in_one_column_and_pass_in_another(project):
    columns = {"human_unsafe": said(HUMAN, "no", "yes"), "llm_fail_safe": said(JUDGE, "yes", "no")}
    flags = ("yes-fails", "human_unsafe"), ("value", "yes=correct")
    _, found = started(project, TEXTS | columns, *flags)
    assert found["llm_fail_safe/accuracy/overall"] == 0.75


@pytest.mark.parametrize("as_classes", [False, True])
@pytest.mark.parametrize(("yes", "no"), [(":)", ":("), ("ok...", "? maybe"), ("oui .", "non…")])
def test_labels_that_people_made_up_reach_the_study_as_they_are(project, yes, no, as_classes):
    columns = TEXTS | {"human_label": said(HUMAN, yes, no), "verdict": said(JUDGE, yes, no)}
    meanings = [("value", f"{yes}=correct"), ("value", f"{no}=incorrect")]
    _, found = started(project, columns, *([("classes", "")] if as_classes else meanings))
    assert found["verdict/accuracy/overall"] == 0.75


@pytest.mark.parametrize("missing", [".", ".."])
def test_dots_are_a_missing_value(project, missing):
    _, found = started(project, TEXTS | {"human_score": [missing, *STARS[1:]], "llm_score": STARS})
    assert found["human/score/system/overall"] == pytest.approx(3)


def test_two_meanings_for_one_word_are_refused(project):
    columns = TEXTS | {"human_label": said(HUMAN, "P", "p"), "verdict": said(JUDGE)}
    with pytest.raises(InputError, match="takes 'P' and 'p' for one word"):
        started(project, columns, ("value", "P=correct"), ("value", "p=incorrect"))


def test_codes_that_are_one_number_do_not_become_one_class(project):
    columns = TEXTS | {"human_label": ["2.1", *said(HUMAN[1:], "3.1", "3.10")]}
    with pytest.raises(InputError, match=r"has '3.1' and '3.10', which are read as one number"):
        started(project, columns | {"verdict": said(JUDGE, "3.1", "2.1")}, ("classes", ""))


def test_a_score_beside_the_ids_of_two_answers_is_no_rating(project):
    columns = {"id": range(8), "answer1_id": "p", "answer2_id": "q", "score": [0, 1, 2, 1] * 2}
    with pytest.raises(InputError, match="SAY WHICH"):
        started(project, columns)


def test_a_repeated_question_is_a_group_and_no_item(project):
    columns = TEXTS | {"question": ["Q1", "Q2"] * 4, "trace_id": range(8), "label": HUMAN}
    started(project, columns)
    assert len(project.table("items")) == 8 and project.table("items")["group"].nunique() == 2


def test_rows_and_scores_are_found_inside_json(project):
    rows = [
        {"inputs": {"Question": q}, "outputs": {"answer": a}, "evals": [{"score": s, "why": "."}]}
        for q, a, s in zip(*TEXTS.values(), STARS, strict=True)
    ]
    document = {"config": {"models": [{"name": "m"}]}, "run": {"results": rows}}
    proposal = start_and_run(project, project.write("run.log", pd.io.json.ujson_dumps(document)))
    assert proposal.keys["answers"]["records"] == "run.results"
    assert project.table("metrics", metric="score")["value"].tolist() == [3.25]
    assert "score" not in "".join(project.table("items")["fields"])


def test_json_as_pandas_writes_it(project):
    start_and_run(
        project, project.write("d.json", pd.DataFrame(TEXTS | {"score": STARS}).to_json())
    )
    assert project.table("metrics", metric="score")["value"].tolist() == [3.25]


def test_without_a_terminal_it_names_the_flags_and_at_one_it_asks(project):
    project.write(
        "d.csv", pd.DataFrame(TEXTS | {"dana": said(HUMAN), "misc": "-"}).to_dict("records")
    )
    assert "--label dana" in project.cli("init", "d.csv", status=2).stderr
    ours, theirs = pty.openpty()
    os.write(ours, b"9\n1\n")
    ends = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    subprocess.run([*COMMAND, "init", "d.csv"], cwd=project.folder, check=True, timeout=60, **ends)
    shown = os.read(ours, 100_000).decode()
    os.close(ours), os.close(theirs)
    assert re.search(r"(?s)What is in dana.*Taken for.*people's labels.*Left unused.*misc", shown)
    assert project.values()["human/score/system/overall"] == 0.625


@pytest.mark.parametrize(
    ("scores", "scale"),
    [
        ([6, *STARS * 5][:40], [1, 10]),
        ([9, 9, 10, *STARS * 5][:40], [1, 10]),
        ([-0.03, *SHARES * 5][:40], [-1, 1]),
        ([85] + [0] * 39, [0, 100]),
    ],
)
def test_a_scale_whose_end_is_seldom_reached_is_not_asked_about(project, scores, scale):
    assert started(project, MANY_TEXTS | {"score": scores})[0].keys["scale"] == scale


def test_a_run_warns_of_a_judge_that_equals_the_labels(project):
    started(project, TEXTS | {"label": HUMAN, "verdict": HUMAN, "llm_grade": JUDGE})
    assert "verdict equals the labels on every item" in project.notes
    assert "llm_grade equals" not in project.notes


def test_it_asks_about_a_version_and_not_the_hash_that_stands_for_it(project):
    apps = {"app_id": ["h80f3"] * 8 + ["h2b36"] * 8, "app_version": ["v1"] * 8 + ["v2"] * 8}
    with pytest.raises(UnsettledError, match=r"differ in app_version \(v1 and v2\)"):
        started(project, TWICE | apps | {"llm_verdict": JUDGE + HUMAN})
