"""init and then run on other tools' results. The files in data/formats are model-written."""

import copy
import gzip
import json
import shutil

import pytest
from helpers import IN_CI, ROOT, start_and_run

from judgeaudit.commands.init.choices import UnsettledError
from judgeaudit.core.errors import InputError

FORMATS = ROOT / "tests" / "data" / "formats"


def case(name):
    expected = json.loads((FORMATS / name / "expected.json").read_text())
    return expected, FORMATS / name / expected["file"]


def content(name):
    path = case(name)[1]
    text = path.read_text()
    return json.loads(text) if path.suffix == ".json" else list(map(json.loads, text.splitlines()))


def cells(project):
    return project.table("metrics").set_index("cell").to_dict("index")


def statuses(project, judge):
    return project.table("verdicts", judge=judge)["status"].value_counts().to_dict()


@pytest.mark.parametrize("packed", [False, *[True] * IN_CI])
@pytest.mark.parametrize("name", sorted(path.name for path in FORMATS.iterdir()))
def test_each_format_gives_its_right_values_with_no_edit(project, name, packed):
    expected, path = case(name)
    data = gzip.compress(path.read_bytes()) if packed else path.read_bytes()
    proposal = start_and_run(project, project.write(path.name + ".gz" * packed, data))
    assert proposal.keys["task"] == expected["task"]
    assert proposal.keys.get("scale") == expected.get("scale")
    assert {"human", *proposal.keys["judges"]} == {"human"} | {
        s["judge"] for s in expected["scores"]
    }
    metric = "win_rate" if expected["task"] == "pairwise" else "score"
    wanted = [(metric, s["system"] or "system", s) for s in expected["scores"]]
    for metric, subject, right in wanted + [
        ("accuracy", "", a) for a in expected.get("accuracy", [])
    ]:
        where = f"{right.get('criterion', '')}:overall".removeprefix(":")
        found = project.table("metrics", judge=right["judge"], metric=metric, subject=subject)
        (cell,) = found[found["slice"] == where].to_dict("records")
        assert cell["value"] == pytest.approx(right["value"], abs=1e-6)
        assert cell["n"] == right.get("n", cell["n"])


def test_labels_alone_run_with_no_key_and_the_live_judge_sees_the_whole_trace(project, server):
    expected, path = case("tool-traces")
    shutil.copy(path, project.folder)
    project.cli("init", path.name)
    said = project.cli("run", "study.yaml").stdout
    assert "no judge yet" in said and "The score is 0.750" in said
    server.script = lambda body: "<ans>CORRECT</ans>"
    live = json.dumps(server.judge())
    lines = project.path.read_text().splitlines()
    project.write("study.yaml", "\n".join(f"  j: {live}" if "# mini" in s else s for s in lines))
    project.run()
    sent = json.dumps(server.requests)
    assert all(text in sent for text in expected["must_reach_the_judge"])


def test_fastchat_says_how_many_rows_it_set_aside(project):
    start_and_run(project, project.write("single.jsonl", content("fastchat-rerun")))
    assert "Set aside 4 rows" in project.notes


def test_a_year_that_fastchat_took_for_a_rating_does_not_become_its_scale(project):
    def scored(scores):
        about = {"model": "m", "judge": ["gpt-4", "single-v1"], "user_prompt": "P"}
        rows = [
            about | {"question_id": n, "score": score, "judgment": f"See [{score}]."}
            for n, score in enumerate(scores)
        ]
        return project.write("single.jsonl", rows)

    file = scored([2019, 12, *[4, 7, 10] * 13])
    with pytest.raises(UnsettledError, match="What is a number such as 12 in gpt-4"):
        start_and_run(project, file)
    start_and_run(project, file, ("value", "12="), ("value", "2019="))
    assert project.values()["gpt-4/score/m/overall"] == 7
    project.path.unlink()
    proposal = start_and_run(project, scored([4, 7, 10, 60, 85] * 8))
    assert "Check that the scale is [0, 100]." in proposal.remarks


def test_deepevals_own_passes_are_read_and_not_recomputed(project):
    dataset = {"reader": "deepeval", "files": project.write("r.json", content("deepeval"))}
    dataset["options"] = {"verdicts": {"verdict": "success"}}
    scores = case("deepeval")[0]["scores"]
    judges = {score["judge"]: {"kind": "recorded"} for score in scores}
    found = project.values(task="correctness", dataset=dataset, judges=judges)
    for score in scores:
        share = found[f"{score['judge']}/score/system/overall"]
        assert share == pytest.approx(score["share_passed"], abs=1e-6)


def test_deepeval_without_its_wrapper_with_a_conversation_and_a_skipped_metric(project):
    turns = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    metric = {"name": "Tone", "success": False, "reason": "It would be [[1]]."}
    run = {
        "testCases": [{"input": "Q", "actualOutput": "A", "metricsData": [metric]}],
        "conversationalTestCases": [
            {"name": "chat", "turns": turns, "metricsData": [metric | {"score": 0}]}
        ],
    }
    start_and_run(project, project.write("run.json", run))
    assert statuses(project, "Tone") == {"ok": 1, "unparsed": 1}
    assert "Hello" in project.table("answers")["answer"][1]
    assert cells(project)["Tone/score/system/overall"]["value"] == 0


@pytest.mark.parametrize(
    ("component", "status"),
    [
        ({"reason": "Could not extract JSON from llm-rubric response"}, "unparsed"),
        ({"reason": "llm-rubric produced malformed response. output: 3"}, "unparsed"),
        ({"reason": "Invalid select-best verdict: NaN"}, "unparsed"),
        ({"reason": "Factuality checker output did not match expected format: Hm"}, "unparsed"),
        ({"reason": "LLM-proposed evaluation result is not in JSON format: Hm"}, "unparsed"),
        ({"reason": None, "score": None}, "unparsed"),
        ({"reason": "LLM does not propose any evaluation step"}, "unparsed"),
        ({"reason": "Provider hf:x only supports cosine similarity"}, "error"),
        ({"reason": "API error: 429 Too Many Requests"}, "error"),
        ({"reason": "No embedding found in OpenAI embeddings API response"}, "error"),
        ({"reason": "Could not perform remote grading: fetch failed"}, "error"),
        ({"reason": "The grader hung up", "metadata": {"graderError": True}}, "error"),
    ],
)
def test_a_promptfoo_grader_that_failed_gives_no_fail(project, component, status):
    results = content("promptfoo")
    row = next(row for row in results["results"]["results"] if row["testIdx"] == 9)
    row["gradingResult"]["componentResults"][0] |= component
    start_and_run(project, project.write("results.json", results))
    assert statuses(project, "llm-rubric")[status] == 1 + (status == "error")
    assert cells(project)["llm-rubric/pass_rate/overall"]["value"] == pytest.approx(7 / 9)


def test_a_promptfoo_failure_that_names_no_assertion_is_known_by_its_place(project):
    first, last = ({"type": "llm-rubric", "value": value} for value in ("Kind", "Right"))
    best, inner = {"type": "select-best"}, {"type": "icontains"}
    asserted = [best, {"type": "assert-set", "assert": [inner, first]}, last]

    def row(n, grading, **response):
        test = {"testIdx": n, "promptIdx": 0, "testCase": {"vars": {"q": n}, "assert": asserted}}
        given = {"response": response, "error": response.get("error"), "gradingResult": grading}
        return test | given | {"provider": "m", "prompt": {"label": "p"}}

    def graded(*assertions):
        results = [{"assertion": one, "pass": one != last, "reason": ""} for one in assertions]
        unread = {"pass": False, "reason": "Could not extract JSON from llm-rubric response"}
        results = [result if result["assertion"] else unread for result in results]
        return {"componentResults": [{"componentResults": results[:2]}, *results]}

    rows = [
        row(0, graded(inner, first, last, best), output="A"),
        row(1, graded(inner, None, last, best), output="B"),
        row(2, {"assertion": best, "pass": False, "reason": "Not chosen"}, error="Down"),
    ]
    start_and_run(project, project.write("results.jsonl", rows))
    assert statuses(project, "llm-rubric") == {"ok": 1, "unparsed": 1, "error": 1}
    assert statuses(project, "llm-rubric 2") == statuses(project, "select-best")
    assert statuses(project, "select-best") == {"ok": 2, "error": 1}
    assert cells(project)["llm-rubric/pass_rate/overall"]["value"] == 1
    assert cells(project)["llm-rubric 2/pass_rate/overall"]["value"] == 0


@pytest.mark.parametrize("moved", [0, 1])
def test_two_promptfoo_runs_keep_each_answer_with_its_question(project, moved):
    for name, numbers in {"old": range(1, 4), "new": range(1 - moved, 4)}.items():
        passed = {"assertion": {"type": "llm-rubric"}, "pass": True}
        rows = [
            {"testIdx": place, "provider": "m", "prompt": {}, "gradingResult": passed}
            | {"testCase": {"vars": {"q": f"Q{n}"}}, "response": {"output": f"A{n}"}}
            for place, n in enumerate(numbers)
        ]
        project.write(f"{name}.jsonl", rows)
    dataset = {"reader": "promptfoo", "files": ["old.jsonl", "new.jsonl"]}
    project.run(task="correctness", dataset=dataset, judges={"llm-rubric": {"kind": "recorded"}})
    both = project.table("answers").merge(project.table("items"), on="item")
    assert len(both) == 6 + moved and (both["question"].str[1] == both["answer"].str[1]).all()
    assert both["item"].nunique() == 3 + moved
    assert ("matched by their questions" in project.notes) == moved == ("0" not in {*both["item"]})


def test_two_deepeval_runs_in_another_order_are_two_systems_on_the_same_items(project):
    def case(n):
        scored = [{"name": "Tone", "score": n / 10}]
        return {"input": f"Q{n}", "actualOutput": f"A{n}", "metricsData": scored}

    runs = {"a.json": (1, 2, 3), "b.json": (3, 1, 4, 2)}
    files = [project.write(name, {"testCases": [*map(case, runs[name])]}) for name in runs]
    dataset, judges = {"reader": "deepeval", "files": files}, {"Tone": {"kind": "recorded"}}
    project.run(task="rating", scale=[0, 1], dataset=dataset, judges=judges)
    scored = project.table("verdicts").merge(project.table("trials"), on="trial")
    scored = scored.merge(project.table("items"), on="item")
    assert sorted(scored["item"].value_counts()) == [1, 2, 2, 2]
    assert (scored["question"].str[1].astype(int) / 10 == scored["value"]).all()


def test_a_pass_that_promptfoo_may_have_given_by_default_is_warned_of(project):
    results = content("promptfoo")
    start_and_run(project, project.write("results.json", results))
    assert "gave no reason" not in project.notes
    row = next(row for row in results["results"]["results"] if row["testIdx"] == 9)
    row["gradingResult"]["componentResults"][0] |= {"pass": True, "reason": "Grading passed"}
    project.write("results.json", results)
    project.run()
    assert "the grader of llm-rubric gave no reason for 1 verdict." in project.notes


def test_the_pass_that_promptfoo_saves_for_a_weight_of_0_is_no_verdict(project):
    rows = [row for row in content("promptfoo")["results"]["results"] if row["gradingResult"]]
    for row in rows:
        assertion = {"type": "llm-rubric", "metric": "Tone", "weight": 0}
        forced = {"assertion": assertion, "pass": True, "score": 0.1, "reason": "It is rude."}
        row["gradingResult"]["componentResults"].append(forced)
    dataset = {"reader": "promptfoo", "files": project.write("r.jsonl", rows)}
    project.run(task="correctness", dataset=dataset, judges={"Tone": {"kind": "recorded"}})
    assert set(project.table("verdicts")["status"]) == {"unparsed"}
    assert "verdicts of Tone are unparsed" in project.notes
    scores = dataset | {"options": {"verdict": "score"}}
    project.run(task="rating", scale=[0, 1], dataset=scores)
    assert set(project.table("verdicts")["value"]) == {0.1} and "weight 0" not in project.notes


def test_promptfoo_as_json_lines_with_two_prompts_and_two_rubrics(project):
    rows = [row for row in content("promptfoo")["results"]["results"] if row["gradingResult"]]
    for row in rows:
        named = {"assertion": {"type": "g-eval", "metric": "Tone"}, "pass": True, "score": 0.5}
        row["gradingResult"]["componentResults"].append(named)
    others = [copy.deepcopy(row) | {"prompt": {"label": "terse"}} for row in rows]
    proposal = start_and_run(project, project.write("results.jsonl", rows + others))
    assert list(proposal.keys["judges"]) == ["llm-rubric", "Tone"]
    assert len(project.table("items")) == 10 and project.table("answers")["system"].nunique() == 2


@pytest.mark.parametrize(
    ("kept", "repeat", "said"), [(11, 1, None), (4, 1, "4 of the 11"), (11, 2, "11 of the 22")]
)
def test_a_promptfoo_eval_that_stopped_is_warned_of(project, kept, repeat, said):
    saved = content("promptfoo") | {"runtimeOptions": {"repeat": repeat}}
    saved["results"]["results"] = [r for r in saved["results"]["results"] if r["testIdx"] < kept]
    start_and_run(project, project.write("r.json", saved))
    assert ("Warning: r.json holds" in project.notes) == bool(said)
    assert not said or f"results for {said} tests" in project.notes


def test_a_promptfoo_eval_with_no_results_is_not_taken_for_a_table(project):
    saved = content("promptfoo")
    saved["results"]["results"] = []
    with pytest.raises(InputError, match=r"promptfoo.*finds no results"):
        start_and_run(project, project.write("r.json", saved))


def test_a_tools_file_in_another_encoding_is_to_be_saved_again(project):
    file = project.write("r.json", json.dumps(content("promptfoo")).encode("utf-16"))
    with pytest.raises(InputError, match=r"^r\.json is not UTF-8 .* Save it as UTF-8\.$"):
        start_and_run(project, file, ("encoding", "utf-16"))


def test_promptfoos_scores_on_request(project):
    dataset = {"reader": "promptfoo", "files": project.write("r.json", content("promptfoo"))}
    keys = {"task": "rating", "scale": [0, 1], "judges": {"llm-rubric": {"kind": "recorded"}}}
    found = project.values(dataset=dataset | {"options": {"verdict": "score"}}, **keys)
    assert found["llm-rubric/score/openai:chat:skiff-small/overall"] == pytest.approx(0.66)


def test_arena_hard_of_version_one_with_a_rerun(project):
    def older(row):
        games = [
            game
            and {"score": game["score"], "judgment": game["judgment"]["answer"]}
            | {"user_prompt": game["prompt"][-1]["content"]}
            for game in row["games"]
        ]
        return {"question_id": row["uid"], "model": row["model"], "judge": "j", "games": games}

    rows = list(map(older, content("arena-hard")))
    failed = rows[0] | {"games": [{"judgment": "$ERROR$", "score": None}] * 2}
    start_and_run(project, project.write("m.jsonl", [failed, *rows]))
    assert cells(project)["j/win_rate/skiff-small/overall"]["value"] == pytest.approx(14.5 / 22)
    assert "Set aside 2 rows" in project.notes
    assert (
        project.table("answers", system="baseline", item=rows[0]["question_id"])["answer"][0]
        == "At 08:15."
    )


def test_label_studio_with_ratings_own_keys_and_only_the_ids_of_predictions(project):
    def annotation(user, **ratings):
        result = [
            {"from_name": k, "type": "rating", "value": {"rating": r}} for k, r in ratings.items()
        ]
        topic = {"from_name": "topic", "type": "choices", "value": {"choices": ["Fares"]}}
        return {
            "completed_by": {"id": user, "email": f"{user}@example.org"},
            "result": [topic, *result],
        }

    tasks = [
        {"id": n, "data": {"Prompt": f"Q{n}", "model_reply": f"A{n}"}, "predictions": [155]}
        | {"annotations": [annotation(1, tone=n, depth=2), annotation(2, tone=5, depth=n)]}
        for n in (1, 2, 3)
    ]
    proposal = start_and_run(project, project.write("export.json", tasks))
    assert cells(project)["human/score/system/tone:overall"]["value"] == 3.5
    assert cells(project)["human/score/system/depth:overall"]["value"] == 2
    assert project.table("answers")["answer"].tolist() == ["A1", "A2", "A3"]
    assert [r.column for r in proposal.readings if not r.used] == ["topic"]
    scale, predictions = proposal.remarks
    assert scale == "Check that the scale is [1, 5]." and "only_id: false" in predictions


def test_judge_bench_with_pairs_and_with_words(project):
    def data_set(instance, votes):
        instances = [
            {"id": n, "instance": instance(n), "annotations": {"q": {"individual_human_scores": v}}}
            for n, v in enumerate(votes)
        ]
        return {"annotations": [{"metric": "q", "category": "categorical"}], "instances": instances}

    pairs = data_set(
        lambda n: {"input": f"Q{n}", "output_a": "x", "output_b": "y"},
        [["model_a"], ["model_b"], ["model_a"], ["model_a"]],
    )
    start_and_run(project, project.write("pairs.json", pairs))
    assert cells(project)["human/win_rate/first answer/overall"]["value"] == 0.75
    project.path.unlink()
    words = data_set(str, [["Yes", "No", "Yes"], ["No"]])
    start_and_run(project, project.write("words.json", words))
    assert cells(project)["human/score/system/overall"]["value"] == 0.5


def test_openai_evals_with_a_failed_sample_and_a_check_against_people(project):
    events = content("openai-evals")
    grades = [event for event in events if event.get("type") == "metrics"]
    valid = [grade for grade in grades if grade["data"]["choice"] != "__invalid__"]
    for place, grade in enumerate(valid):
        grade["data"]["metascore"] = place > 2
    valid[0] |= {"type": "error", "data": {"message": "timeout"}}
    start_and_run(project, project.write("log.jsonl", events))
    assert statuses(project, "heron-large") == {"ok": 10, "error": 1, "unparsed": 1}
    assert cells(project)["heron-large/accuracy/overall"]["value"] == 0.8


def test_the_wrong_reader_is_named(project):
    dataset = {"reader": "deepeval", "files": project.write("r.json", content("promptfoo"))}
    with pytest.raises(InputError, match=r"deepeval cannot read r\.json.*right reader"):
        project.run(task="correctness", dataset=dataset)


def test_a_tools_scores_are_held_against_its_labels_of_pass_and_fail(project):
    tasks = content("label-studio")
    for task in tasks:
        for result in (r for prediction in task["predictions"] for r in prediction["result"]):
            passed = result["value"] == {"choices": ["Correct"]}
            result |= {"type": "number", "value": {"number": 0.3 + 0.4 * passed}}
    start_and_run(project, project.write("export.json", tasks), ("pass-at", "best"))
    found, (expected,) = cells(project), case("label-studio")[0]["accuracy"]
    assert found["heron-large/accuracy/overall"]["value"] == pytest.approx(expected["value"])
    assert found["heron-large/roc_auc/overall"]["value"] > 0.5


def test_so_are_its_scores_on_several_criteria(project):
    def results(kind, **by_control):
        return [{"from_name": c, "type": kind, "value": {kind: v}} for c, v in by_control.items()]

    tasks = []
    for n in range(8):
        tone, style = (["Correct" if passed else "Incorrect"] for passed in (n % 2, n % 4))
        scores = results("number", tone=0.25 + n % 2 / 2, style=8 if n % 4 else 3)
        voted = {"completed_by": 1, "result": results("choices", tone=tone, style=style)}
        task = {"id": n, "data": {"question": f"Q{n}", "answer": f"A{n}"}, "annotations": [voted]}
        tasks.append(task | {"predictions": [{"model_version": "m", "result": scores}]})
    start_and_run(project, project.write("export.json", tasks), ("pass-at", "best"))
    assert sorted(project.table("metrics", metric="threshold")["value"]) == [0.75, 8]


def test_a_scorer_that_gives_partial_credit_and_fails_nothing_is_asked_about(project):
    def sample(n, lenient):
        scores = {"strict": {"value": "CI"[n % 2]}, "lenient": {"value": lenient}}
        return {"id": n, "epoch": 1, "input": f"Q{n}", "target": "", "output": {}, "scores": scores}

    log = {"eval": {"task": "t", "model": "m"}, "samples": [*map(sample, range(4), "CCPC")]}
    file = project.write("log.json", log)
    assert "What does 'p' mean in lenient?" in project.cli("init", file).stdout
