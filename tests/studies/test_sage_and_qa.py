import json
from collections import Counter

import pandas as pd
import pytest
from helpers import answers, read_csv, singles
from scipy.stats import pearsonr
from scripted_server import completion

from judgeaudit.commands.plan import plan
from judgeaudit.core.errors import InputError, JudgeauditError
from judgeaudit.metrics.answer_types import answer_type
from judgeaudit.stages.dataset.stage import build_dataset

SUBSETS = ("Factuality", "Precise IF", "Math", "Safety", "Focus", "Ties")


def reward_bench(project, per_subset):
    rows = [
        {
            "id": str(n),
            "prompt": f"{subset} {n}?",
            "chosen": ["x"],
            "rejected": ["y"],
            "models": ["m"],
        }
        | {"subset": subset}
        for subset in SUBSETS
        for n in range(per_subset)
    ]
    project.write("rb2.parquet", pd.DataFrame(rows).to_parquet())
    return {"reader": "reward-bench-2", "files": ["rb2.parquet"]}


def test_sage_hard_with_one_judge(project, server):
    server.script = lambda b: "[[A]]" if b["model"] == "judge" else f"Sample {len(server.requests)}"
    project.set(
        extends="sage-hard",
        dataset=reward_bench(project, 5),
        sample=10,
        generate={"sample": server.judge(samples=6, temperature=1, concurrency=1)},
        judges={"GPT-4o-mini": server.judge(model="judge")},
        only=["GPT-4o-mini", "longer-wins"],
    )
    planned = plan(project.study, project.work)
    assert (planned["calls_new"], planned["upper_bound"]) == (360, True)
    with pytest.raises(JudgeauditError, match="budget"):
        project.run_jobs(budget={"calls": 100})
    assert len(server.requests) == 100, "writing and judging share one budget"
    found = project.values(budget={})
    assert len(server.requests) == 360
    assert found["GPT-4o-mini/tov/Mathematics"] == 15 and found["longer-wins/tov/overall"] == 0
    assert Counter(project.table("comparison")["status"]) == {"replication": 12, "not_run": 144}
    assert set(project.table("items")["category"].value_counts()) == {2}
    project.set(sample=11)
    assert plan(project.study, project.work)["calls_new"] == 36


def test_written_answers_that_fail_are_counted_and_labels_cannot_go_stale(project, server):
    outcomes = [
        completion("Half", "length"),
        completion("", "content_filter"),
        "<think>x</think>Whole",
        "<unused94>thought\nx<unused95>Whole",
    ]
    server.script = lambda body: outcomes[int(body["messages"][0]["content"])]
    questions = [{"item": n, "question": n, "reference": "whole"} for n in range(4)]
    project.run(
        task="correctness",
        questions=project.write("q.csv", questions),
        generate={"m": server.judge()},
        judges={"em": {"kind": "lexical", "metric": "exact_match"}},
    )
    assert project.table("answers")["answer"].tolist() == ["Half", "Whole", outcomes[3]]
    assert "the reasoning of generate.m is judged as part of 1 answer." in project.notes
    assert "1 answer refused" in project.notes
    project.write("l.csv", [{"item": 2, "verdict": "correct", "answer": "Another"}])
    with pytest.raises(InputError, match=r"row 2: .*now answers 'Whole'"):
        project.run_jobs(labels="l.csv")


@pytest.mark.parametrize("changed", ["a", "b"])
def test_a_sheet_of_pairs_cannot_outlive_the_answers_that_it_shows(project, server, changed):
    server.script = lambda body: f"{body['model']} writes {body['messages'][0]['content']}"
    writers = {name: server.judge(model=name) for name in "ab"}
    project.set(
        task="pairwise",
        questions=project.write("q.csv", [{"item": n, "question": n} for n in range(6)]),
        generate=writers,
        judges={"long": {"kind": "lexical", "metric": "longer"}},
    ).run_jobs("generate")
    project.cli("label", "export", "study.yaml", "sheet.csv")
    sheet = [row | {"verdict": "first"} for row in read_csv(project.folder / "sheet.csv")]
    project.run_jobs("combine", labels=project.write("sheet.csv", sheet))
    with pytest.raises(InputError, match=f"'{changed} writes .', but {changed} now answers 'new"):
        project.run_jobs("combine", generate=writers | {changed: server.judge(model="new")})


def test_a_judges_bad_prompt_stops_generation_too(project, server):
    judge = server.judge(prompt=project.write("p.j2", "{{ nothing }}"))
    project.write("q.csv", [{"item": 1, "question": "Q"}])
    with pytest.raises(InputError, match="undefined"):
        project.run_jobs(
            task="correctness",
            questions="q.csv",
            generate={"m": server.judge()},
            judges={"j": judge},
        )
    assert server.requests == []


def read_qa(project, server, files, **options):
    dataset = {"reader": "extractive-qa", "files": list(map(str, files)), "options": options}
    em = {"em": {"kind": "lexical", "metric": "exact_match"}}
    project.set(task="correctness", dataset=dataset, generate={"m": server.judge()}, judges=em)
    return build_dataset(project.study)[0].items


@pytest.mark.parametrize(
    ("name", "category", "questions", "gold"),
    [
        ("squad.json", "SQuAD", 5, "Saint Bernadette Soubirous"),
        ("squad2.json", "SQuAD", 5, "Saint Bernadette Soubirous"),
        ("quoref_sample.json", "Quoref", 4, "Catherine"),
        ("drop.json", "DROP", 19, "0"),
        ("qa_train.json", "HotpotQA", 91, "a spirit"),
        ("qa_sub.json", "2WikiMultiHopQA", 2, "20 March 851"),
    ],
)
def test_native_files(project, server, mirror, name, category, questions, gold):
    items = read_qa(project, server, mirror.rglob(name))
    assert Counter(items["category"]) == {category: questions}
    assert [gold] in map(json.loads, items["reference"])
    assert all(json.loads(context) for context in items["context"])


def test_drop_dates_spans_and_several_golds(project, server):
    date = {"number": "", "spans": [], "date": {"day": "3", "month": "May", "year": "1791"}}
    asked = {"query_id": "1", "question": "When?", "answer": date}
    asked["validated_answers"] = [date, {"spans": ["May", "1791"]}]
    project.write("drop.json", {"p": {"passage": "Text", "qa_pairs": [asked]}})
    (gold,) = read_qa(project, server, ["drop.json"])["reference"]
    assert json.loads(gold) == ["3 May 1791", "May, 1791"]


def test_the_authors_files_give_pearson_per_system(project):
    human = {"m1": [1, 1, 0, 0, 1], "m2": [0, 1, 1, 0, 0]}
    judged = {"m1": [1, 0, 0, 0, 1], "m2": [0, 1, 1, 1, 1]}
    for system, verdicts in judged.items():
        rows = [
            {"_id": f"q{n}", "question": "Who?", "gold_ans": "Ann", "pred_answer": "It is Ann"}
            | {
                "answer_type": "job",
                "LLM-judge": ["INCORRECT", "CORRECT"][v],
                "LLM-judge-generated": "r",
            }
            for n, v in enumerate(verdicts)
        ]
        project.write(f"outputs/judge/qwen/{system}_drop.json", rows)
    labels = [
        {"_id": f"q{n}", "human_label_1": human["m1"][n], "human_label_2": human["m2"][n]}
        for n in range(5)
    ]
    files = ["outputs/judge/*/*.json", project.write("human_result.json", labels)]
    dataset = {"reader": "extractive-qa", "files": files}
    project.set(task="correctness", judges={"qwen": {"kind": "recorded"}}, slice_by="answer_type")
    with pytest.raises(InputError, match="labelled_systems"):
        project.run(dataset=dataset)
    found = project.values(dataset=dataset | {"options": {"labelled_systems": ["m1", "m2"]}})
    each = [pearsonr(human[m], judged[m]).statistic for m in human]
    assert found["qwen/system_pearson/m2/job"] == pytest.approx(each[1])
    assert found["qwen/mean_system_pearson/overall"] == pytest.approx(sum(each) / 2)
    assert found["human/score_over_em/m1/overall"] == 0.6


def test_self_preference_thresholds(project):
    # On item i, i of six other judges accept a's answer. Item 3 is an exact match.
    project.write("a.csv", answers(4, reference=lambda i: "a says 3"))
    judges = {"a": project.recorded("own", singles(lambda *_: "correct", 4))}
    for n in range(6):
        rows = singles(lambda i, s, n=n: "correct" if n < i else "incorrect", 4)
        judges[f"other{n}"] = project.recorded(f"other{n}", rows)
    found = project.values(task="correctness", answers="a.csv", judges=judges)
    shares = [found[f"a/self_preference_{percent}/overall"] for percent in (100, 83, 67)]
    assert shares == pytest.approx([1 / 3, 2 / 3, 1])


def test_the_prompts_variants_and_the_bypass(project, server):
    rows = [
        {"item": n, "question": "Q", "answer": text, "reference": "Gold", "context": "Passage"}
        for n, text in enumerate(["the gold", "", "silver"])
    ]
    server.script = lambda body: "<ans>CORRECT</ans>"
    variants = ("", "-0-shot", "-2-shot", "-no-context", "-swapped")
    judges = {
        f"j{v}": server.judge(model=f"m{v}", prompt=f"qa-judge{v}", bypass=True) for v in variants
    }
    project.run(task="correctness", answers=project.write("a.csv", rows), judges=judges)
    assert project.table("verdicts", judge="j")["value"].tolist() == [1, 0, 1]
    assert len(server.requests) == 5
    sent = {body["model"][1:]: body["messages"][0]["content"] for body in server.requests}
    assert [sent[v].count("Prediction:") - 1 for v in variants] == [6, 0, 2, 6, 6]
    assert [v for v in variants if "Passage" not in sent[v]] == ["-no-context"]
    assert [v for v in variants if "Reply <ans>INCORRECT" in sent[v]] == ["-swapped"]


@pytest.mark.parametrize(
    ("question", "gold", "expected"),
    [
        ("When did she die?", "20 March 851", "date"),
        ("When was it?", "1969", "year"),
        ("How many came?", "1969", "number"),
        ("What was the score?", "twenty-one", "number"),
        ("What was his occupation?", "Draper", "job"),
        ("In which city is it?", "Bern", "place"),
        ("Who may have written it?", "Brian May", "name"),
        ("What is it made of?", "wrought iron", "string"),
    ],
)
def test_answer_types(question, gold, expected):
    assert answer_type(question, gold) == expected
