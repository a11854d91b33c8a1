"""One name of a tool's that stands for several graders. The files are model-written."""

import pytest
from helpers import start_and_run

from judgeaudit.core.errors import InputError

KEY = "made-up-key-1234"


def promptfoo(*graded, provider="m"):
    """Each of `graded` has an assertion's own keys and its test's provider. The first passes."""
    return [
        {"testIdx": n, "promptIdx": 0, "provider": provider, "prompt": {}}
        | {"testCase": {"vars": {"q": n}, "options": {"provider": default}}}
        | {"response": {"output": "A"}}
        | {"gradingResult": {"assertion": {"type": "llm-rubric"} | own, "pass": n == 0}}
        for n, (own, default) in enumerate(graded)
    ]


def deepeval(*cases):
    """Each case has its models' scores."""

    def metrics(scores):
        return [{"name": "Tone", "score": s, "evaluationModel": m} for m, s in scores.items()]

    rows = [
        {"input": f"Q{n}", "actualOutput": "A", "metricsData": metrics(scores)}
        for n, scores in enumerate(cases)
    ]
    return {"testCases": rows}


def verdicts(project):
    found = project.table("verdicts").groupby("judge")["value"]
    return {judge: values.dropna().tolist() for judge, values in found}


@pytest.mark.parametrize(
    ("first", "second", "names"),
    [
        (({}, "a"), ({}, "b"), "ab"),
        (({"provider": "a"}, "b"), ({}, "b"), "ab"),
        (({}, {"text": {"id": "a"}, "embedding": "e"}), ({}, {"text": "b"}), "ab"),
        (({}, {"id": "x", "label": "a"}), ({}, {"id": "x", "label": "b"}), "ab"),
        (({"provider": "a"}, None), ({}, None), ["a", "the default grader"]),
    ],
)
def test_each_of_promptfoos_graders_is_a_judge(project, first, second, names):
    start_and_run(project, project.write("r.jsonl", promptfoo(first, second)))
    passing, failing = (f"llm-rubric by {name}" for name in names)
    assert verdicts(project) == {passing: [1], failing: [0]}
    assert "several graders" not in project.notes


def test_promptfoos_graders_may_differ_in_their_config_alone(project):
    graded = (({}, {"id": "x", "config": {"temperature": t}}) for t in (0, 1, 1))
    start_and_run(project, project.write("r.jsonl", promptfoo(*graded)))
    assert sorted(verdicts(project).values()) == [[0, 0], [1]]


def test_one_grader_is_one_judge_however_it_is_written(project):
    keyed = {"id": "a", "config": {"apiKey": KEY}}
    rows = promptfoo(({"provider": "a"}, "b"), ({}, keyed), ({}, {"text": "a"}))
    start_and_run(project, project.write("r.jsonl", rows))
    assert verdicts(project) == {"llm-rubric": [1, 0, 0]}
    assert "several graders" not in project.notes


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], {"Right by a": [1]}),
        ([("judge", "Right")], {"Right by a": [1], "Right": [1, 0, 0]}),
        ([("ignore", "Right")], {}),
    ],
)
def test_a_metric_that_plain_checks_share_with_a_grader(project, flags, expected):
    kinds = "llm-rubric", "equals", "icontains"
    rows = promptfoo(*(({"type": kind, "metric": "Right"}, "a") for kind in kinds), ({}, "a"))
    start_and_run(project, project.write("r.jsonl", rows), *flags)
    assert verdicts(project) == expected | {"llm-rubric": [0]}
    warned = "Warning: Right stands for several graders" in project.notes
    assert warned == ("Right" in expected)


def test_a_deepeval_metric_with_two_models_on_the_same_answers(project):
    run = deepeval({"a": 0.1, "b": 0.9}, {"b": 0.8, "a": 0.2}, {None: 0.5})
    proposal = start_and_run(project, project.write("r.json", run))
    own = {"Tone by a": [0.1, 0.2], "Tone by b": [0.9, 0.8], "Tone by an unnamed grader": [0.5]}
    assert verdicts(project) == own
    with pytest.raises(InputError, match="name the judges 'Tone by a', 'Tone by an"):
        project.run(**proposal.keys | {"judges": {"Tone": {"kind": "recorded"}}})
    project.run(judges={"Tone": {"kind": "recorded", "repeated": "last"}})
    assert verdicts(project) == {"Tone": [0.9, 0.2, 0.5]}
    assert "Warning: Tone stands for several graders" in project.notes


def test_a_row_that_names_no_grader_makes_no_second_one(project):
    start_and_run(project, project.write("r.json", deepeval({"a": 0.1}, {None: 0.5})))
    assert verdicts(project) == {"Tone": [0.1, 0.5]}


def test_a_key_in_a_providers_address_reaches_no_result(project):
    address = f"http://127.0.0.1:1/v1?model=m&key={KEY}"
    rows = promptfoo(({}, address), ({}, "b"), provider={"id": address, "label": ""})
    start_and_run(project, project.write("r.jsonl", rows))
    names = [*verdicts(project), *project.table("answers")["system"]]
    assert sum("?model=m&key=hidden-" in name for name in names) == 3
    project.run_jobs()
    assert project.files_with("?model=m&key=") > project.files_with(KEY) == {"r.jsonl"}


def test_a_graders_failures_are_its_own_where_promptfoo_hid_its_key_in_the_rest(project):
    address = "http://127.0.0.1:1/v1?api_key="
    rows = promptfoo(*[({"provider": address + "%5BREDACTED%5D"}, None)] * 4)
    for row in rows:
        row["testCase"]["assert"] = [{"type": "llm-rubric", "provider": address + KEY}]
    rows[3] |= {"gradingResult": None, "response": None, "error": "Request timed out"}
    start_and_run(project, project.write("r.jsonl", rows))
    assert verdicts(project) == {"llm-rubric": [1, 0, 0]}
    assert project.table("metrics", cell="llm-rubric/coverage/overall")["value"].item() == 0.75


@pytest.mark.parametrize("name", ["Tone", "Score"])
def test_a_metric_that_failed_throughout_is_a_judge_without_coverage(project, name):
    run = deepeval({"a": 0.1}, {"a": 0.9})
    for case in run["testCases"]:
        case["metricsData"][0]["name"] = "Clarity"
        case["metricsData"].append({"name": name, "score": None, "error": "Connection refused"})
    proposal = start_and_run(project, project.write("r.json", run))
    assert (proposal.keys["task"], proposal.keys["scale"]) == ("rating", [0, 1])
    assert verdicts(project) == {"Clarity": [0.1, 0.9], name: []}
    assert project.table("metrics", cell=f"{name}/coverage/overall")["value"].item() == 0
