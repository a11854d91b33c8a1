import pytest
from helpers import start_and_run

from judgeaudit.core.errors import InputError


def verdicts(project, judge):
    rows = project.table("verdicts", judge=judge).merge(project.table("trials"), on="trial")
    return [(r.first, r.value if r.status == "ok" else r.status) for r in rows.itertuples()]


@pytest.fixture
def inspect_ai(project, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(project.folder))
    return pytest.importorskip("inspect_ai", reason="needs inspect-ai, from the ci extra")


def mock(replies, name="mockllm/model"):
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    def reply(messages, *_):
        text = next(text for sign, text in replies.items() if sign in messages[-1].text)
        if text is None:
            raise RuntimeError("The model is down.")
        output = ModelOutput.from_content(name, text)
        output.usage = ModelUsage()
        return output

    return get_model(name, custom_outputs=reply, memoize=False)


@pytest.fixture
def evaluate(project, inspect_ai):
    """Returns the log of a run, whose grader passes only the first question."""
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ChatMessageUser
    from inspect_ai.scorer import model_graded_qa

    def run(order=(1, 2, 3), name="mockllm/model"):
        samples = [Sample([ChatMessageUser(content=f"Ask {n}")], target="x") for n in order]
        grader = model_graded_qa(model=mock({"Ask 1": "GRADE: C", "Ask": "GRADE: I"}))
        model = mock({f"Ask {n}": f"Said {n}" for n in order}, name)
        task, folder = inspect_ai.Task(samples, scorer=grader), str(project.folder)
        return inspect_ai.eval(task, model, log_dir=folder, display="none")[0]

    return run


def run_on_logs(project, logs, *judges):
    from inspect_ai.log import write_eval_log

    for name, log in logs.items():
        write_eval_log(log, project.folder / name)
    recorded = {judge: {"kind": "recorded"} for judge in judges}
    dataset = {"reader": "inspect", "files": list(logs)}
    project.run(task="correctness", dataset=dataset, judges=recorded)
    return [[verdict for _, verdict in verdicts(project, judge)] for judge in judges]


@pytest.mark.parametrize("file", ["log.eval", "log.json"])
def test_a_score_that_was_edited_in_inspect_is_not_the_judges(project, evaluate, file):
    from inspect_ai.log import ProvenanceData, edit_score, invalidate_samples
    from inspect_ai.scorer import ScoreEdit

    log, by = evaluate(), ProvenanceData(author="reviewer")
    for scorer in ("model_graded_qa", "added"):
        for value in "IC":
            edit_score(log, 2, scorer, ScoreEdit(value=value, explanation="Mine"), False)
    edit_score(log, 3, "model_graded_qa", ScoreEdit(explanation="Yes", provenance=by), False)
    logs = {file: invalidate_samples(log, [log.samples[0].uuid], by)}
    found = run_on_logs(project, logs, "model_graded_qa", "model_graded_qa (edited)", "added")
    assert found == [[1, 0, 0], [1, 1, 0], ["error", 1, "error"]]
    assert "edited afterwards" in project.notes and "1 sample marked as invalid" in project.notes


def test_inspect_logs_of_the_same_answers_are_two_judges_unless_one_is_a_retry(
    project, inspect_ai, evaluate
):
    from inspect_ai.scorer import model_graded_qa

    log, lenient = evaluate(), mock({"Ask": "GRADE: C"})
    again = inspect_ai.score(
        log, model_graded_qa(model=lenient), model=lenient, action="overwrite", display="none"
    )
    judges = "model_graded_qa", "model_graded_qa in b.eval"
    assert run_on_logs(project, {"a.eval": log, "b.eval": again}, *judges) == [[1, 0, 0], [1, 1, 1]]
    begun = log.model_copy(update={"samples": log.samples[:1]})
    assert run_on_logs(project, {"a.eval": begun, "b.eval": log}, judges[0]) == [[1, 0, 0]]
    log.samples[1].scores[judges[0]].reason = "grader_failed"
    assert run_on_logs(project, {"a.eval": log}, judges[0]) == [[1, "unparsed", 0]]
    again.samples[0].output.choices[0].message.content = "Else"
    with pytest.raises(InputError, match=r"with another answer\..* a study of its own"):
        run_on_logs(project, {"a.eval": log, "b.eval": again}, *judges)


STOPPING_TASK = """
from pathlib import Path
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import match
from inspect_ai.solver import solver

@solver
def answer():
    async def solve(state, generate):
        if state.sample_id == 3 and not Path("mended").exists():
            raise RuntimeError("The model is down.")
        state.output = ModelOutput.from_content("mockllm/model", "x")
        return state
    return solve

@task
def stopping():
    samples = [Sample(f"Ask {n}", target="xy"[n > 2]) for n in range(1, 9)]
    return Task(samples, solver=answer(), scorer=match())
"""


@pytest.mark.parametrize("epochs", [1, 2])
def test_an_inspect_eval_that_stopped_and_its_retry(project, inspect_ai, monkeypatch, epochs):
    from inspect_ai.log import read_eval_log

    monkeypatch.chdir(project.folder)
    project.write("stopping.py", STOPPING_TASK)
    (stopped,) = inspect_ai.eval(
        "stopping.py", "mockllm/model", epochs=epochs, max_samples=1, display="none"
    )
    project.write("mended", "")
    (retry,) = inspect_ai.eval_retry(stopped, display="none")
    stopped, retry = (read_eval_log(log.location) for log in (stopped, retry))
    run_on_logs(project, {"a.eval": stopped}, "match")
    lacking = 8 * epochs - len(stopped.samples)
    assert f"Warning: the logs lack {lacking} of the {8 * epochs} samples" in project.notes
    expected = run_on_logs(project, {"b.eval": retry}, "match")
    assert sorted(*expected) == [0] * 6 * epochs + [1] * 2 * epochs
    for logs in {"a.eval": stopped, "b.eval": retry}, {"b.eval": retry, "a.eval": stopped}:
        assert run_on_logs(project, logs, "match") == expected
        assert "last attempt" in project.notes and "Warning" not in project.notes


@pytest.mark.parametrize(("later", "first"), [(True, [1, 0, 0]), (False, [1, "error"])])
def test_a_failed_inspect_grader_is_made_good_by_a_retry_and_not_by_another_scoring(
    project, evaluate, later, first
):
    from inspect_ai.log import EvalError

    again, name = evaluate(), "model_graded_qa"
    stopped = again.model_copy(deep=True)
    failed = {"scores": {}, "error": EvalError(message="Down", traceback="", traceback_ansi="")}
    stopped.samples = [stopped.samples[0], stopped.samples[1].model_copy(update=failed)]
    if later:
        again.eval.created = "2099-01-01T00:00:00+00:00"
    logs = {"a.eval": stopped, "b.eval": again}
    assert run_on_logs(project, logs, name, f"{name} in b.eval") == [first, [1, 0, 0]]


@pytest.fixture
def graded(project, inspect_ai):
    """Returns the log of a model's three answers. Each scorer gives its value, or raises it."""
    from inspect_ai.dataset import Sample
    from inspect_ai.scorer import Score, scorer

    @scorer(metrics=[])
    def grader(place):
        async def score(state, target):
            if isinstance(value := values[place], Exception):
                raise value
            return Score.unscored() if value is None else Score(value=value)

        return score

    def run(model, *given, **options):
        values[:] = given
        samples = [Sample(f"Ask {n}", target="x") for n in range(3)]
        task = inspect_ai.Task(samples, scorer=[grader(n) for n in range(len(given))])
        options |= {"log_dir": str(project.folder), "display": "none", "fail_on_error": False}
        return inspect_ai.eval(task, mock({"Ask": "Said"}, f"mockllm/{model}"), **options)[0]

    values = []
    return run


DOWN, PARTS = RuntimeError("Bad key"), {"tone": "C"}


@pytest.mark.parametrize(
    ("whole", "failed", "judge", "status"),
    [
        (["C"], [DOWN], "grader", "error"),
        (["C", "C"], ["C", DOWN], "grader1", "error"),
        ([PARTS], [DOWN], "grader.tone", "error"),
        ([PARTS], [None], "grader.tone", "unparsed"),
    ],
)
def test_an_inspect_scorer_that_failed_throughout_one_log(
    project, graded, whole, failed, judge, status
):
    logs = {"a.eval": graded("a", *whole), "b.eval": graded("b", *failed)}
    for ordered in logs, dict(reversed(logs.items())):
        (found,) = run_on_logs(project, ordered, judge)
        assert sorted(found, key=str) == [1] * 3 + [status] * 3
        assert project.table("metrics", cell=f"{judge}/coverage/overall")["value"].item() == 0.5
        said = f"b.eval holds no score of {judge.partition('.')[0]}, and 3 samples failed there"
        assert (f"{said}, as with RuntimeError('Bad key')" in project.notes) == (status == "error")


def test_init_leaves_out_a_scorer_whose_value_is_a_list(project, graded):
    from inspect_ai.log import write_eval_log

    write_eval_log(graded("a", [1, 0]), project.folder / "lists.eval")
    with pytest.raises(InputError, match=r"but those of grader \(its verdicts are lists\)"):
        start_and_run(project, "lists.eval")
    write_eval_log(graded("a", "C", [1, 0]), project.folder / "both.eval")
    assert list(start_and_run(project, "both.eval").keys["judges"]) == ["grader"]


def test_the_cause_of_a_log_without_scores_shows_no_key(project, graded):
    logs = {"a.eval": graded("a", "C"), "b.eval": graded("b", OSError("Bearer made-up-1234"))}
    run_on_logs(project, logs, "grader")
    assert "as with OSError('Bearer hidden-" in project.notes


@pytest.mark.parametrize(("value", "options"), [(DOWN, {}), ("C", {"score": False})])
def test_an_inspect_log_without_scores_gives_way_to_one_with_them(project, graded, value, options):
    logs = {"a.eval": graded("a", value, **options), "b.eval": graded("a", "C")}
    assert run_on_logs(project, logs, "grader") == [[1, 1, 1]]
    assert "Warning" not in project.notes


@pytest.mark.parametrize(
    ("value", "options", "cause"), [(DOWN, {}, "Bad key"), ("C", {"score": False}, "--no-score")]
)
def test_an_inspect_log_without_scores_is_refused_with_its_cause(
    project, graded, value, options, cause
):
    with pytest.raises(InputError, match="no judge of that name"):
        run_on_logs(project, {"a.eval": graded("a", value, **options)}, "grader")
    with pytest.raises(
        InputError, match=f"There are none.\nWarning: a.eval holds no score.*{cause}"
    ):
        project.run_jobs("dataset")
    project.path.unlink()
    with pytest.raises(InputError, match=f"no label.\nWarning: a.eval holds no score.*{cause}"):
        start_and_run(project, "a.eval")


@pytest.fixture
def regraded(project, inspect_ai):
    """Returns a log that was scored again with each of `later`, by scorers that share a name.

    A scorer is a letter for each of three samples: a grade, ! for a failure, or - for no score.
    """
    from inspect_ai.dataset import Sample
    from inspect_ai.scorer import Score, scorer

    @scorer(metrics=[])
    def grader(letters):
        async def score(state, target):
            if (letter := letters[state.sample_id - 1]) == "!":
                raise DOWN
            return None if letter == "-" else Score(value=letter)

        return score

    def run(first, *later, said="Said", **options):
        samples = [Sample(f"Ask {n}", target="x") for n in (1, 2, 3)]
        task = inspect_ai.Task(samples, scorer=list(map(grader, first.split())))
        model = mock({"Ask 2": said, "Ask": "Said"})
        options |= {"log_dir": str(project.folder), "display": "none", "fail_on_error": False}
        (log,) = inspect_ai.eval(task, model, **options)
        for letters in later:
            more = list(map(grader, letters.split()))
            log = inspect_ai.score(log, more, model=model, action="append", display="none")
        return log

    return run


@pytest.mark.parametrize("file", ["a.eval", "a.json"])
@pytest.mark.parametrize(
    ("passes", "options", "expected"),
    [
        (["C!C", "III"], {}, "1?1 000"),
        (["C-C", "III"], {}, "1?1 000"),
        (["CCC", "III"], {"said": None}, "1?1 000"),
        (["C!C", "III", "ICI"], {}, "1?1 000 010"),
        (["C!C", "I-I ICI"], {}, "1?1 0?0 010"),
        (["C!C CC!", "III"], {}, "1?1 1?? 000"),
        (["CCC I!I"], {}, "111 0?0"),
        (["CCC I-I"], {"said": None, "score_on_error": True}, "111 0?0"),
        (["CCC", "III", "ICI"], {"score": False, "said": None}, "000 010"),
    ],
)
def test_a_scorer_that_inspect_appended_keeps_its_own_verdicts(
    project, regraded, file, passes, options, expected
):
    judges = [f"grader{n or ''}" for n in range(len(expected.split()))]
    found = run_on_logs(project, {file: regraded(*passes, **options)}, *judges)
    spelt = ("".join("?" if v == "error" else f"{v:.0f}" for v in own) for own in found)
    assert " ".join(spelt) == expected
    assert "Warning" not in project.notes
    assert ("under another scorer's name" in project.notes) == (passes[1:] > [] and "?" in expected)


def test_an_inspect_log_beside_its_copy_with_an_appended_scorer(project, regraded):
    appended = regraded("C!C", "III")
    before = appended.model_copy(deep=True)
    before.eval.scorers.pop()
    for sample in before.samples:
        sample.scores = {} if sample.error else {"grader": sample.scores["grader"]}
        sample.events = []
    logs, first = {"a.eval": before, "b.eval": appended}, [1, "error", 1]
    found = run_on_logs(project, logs, "grader", "grader in b.eval", "grader1")
    assert found == [first, first, [0, 0, 0]]


@pytest.mark.parametrize("grader", [None, "mockllm/judge"])
def test_an_inspect_scorer_whose_grader_differs_between_logs(project, inspect_ai, grader):
    from inspect_ai.dataset import Sample
    from inspect_ai.scorer import model_graded_qa

    replies, logs = {"Ask": "GRADE: C"}, {}
    scorer = model_graded_qa(model=grader and mock(replies, grader))
    for name in "ab":
        task, model = inspect_ai.Task([Sample("Ask")], scorer=scorer), f"mockllm/{name}"
        (logs[f"{name}.eval"],) = inspect_ai.eval(
            task, mock(replies, model), log_dir=str(project.folder), display="none"
        )
    assert run_on_logs(project, logs, "model_graded_qa") == [[1, 1]]
    said = "name the judges 'model_graded_qa by mockllm/a' and 'model_graded_qa by mockllm/b'"
    assert (said in project.notes) == ("Warning" in project.notes) == (grader is None)


def test_an_inspect_grader_that_failed_throughout_keeps_its_failures(project, inspect_ai):
    from inspect_ai.dataset import Sample
    from inspect_ai.scorer import model_graded_qa

    logs, options = {}, {"log_dir": str(project.folder), "display": "none", "fail_on_error": False}
    for name, grader, reply in ("a", "x", "GRADE: C"), ("b", "y", "GRADE: I"), ("c", "x", None):
        scorer = model_graded_qa(model=mock({"Ask": reply}, f"mockllm/{grader}"))
        task, model = inspect_ai.Task([Sample("Ask")], scorer=scorer), f"mockllm/{name}"
        (logs[f"{name}.eval"],) = inspect_ai.eval(task, mock({"Ask": "Said"}, model), **options)
    judges = (f"model_graded_qa by mockllm/{grader}" for grader in "xy")
    assert run_on_logs(project, logs, *judges) == [[1, "error"], [0]]
    assert "several graders" not in project.notes


def test_an_inspect_scorer_goes_by_the_name_that_its_scores_were_given(project, inspect_ai, graded):
    from inspect_ai.scorer import includes

    named, model = {"strict": includes()}, mock({})
    log = inspect_ai.score(graded("a", "C", DOWN), named, model=model, display="none")
    assert run_on_logs(project, {"a.eval": log}, "strict") == [[0, 0, 0]]
    assert "a.eval holds no score of grader1, and" in project.notes


def test_an_inspect_log_with_no_samples_is_read_only_beside_its_retry(project, evaluate):
    retry = evaluate()
    empty, name = retry.model_copy(update={"samples": None, "status": "error"}), "model_graded_qa"
    assert run_on_logs(project, {"a.eval": empty, "b.eval": retry}, name) == [[1, 0, 0]]
    with pytest.raises(InputError, match=r"a\.eval holds no samples"):
        run_on_logs(project, {"a.eval": empty, "b.eval": evaluate()}, name)


def test_an_inspect_task_with_other_arguments_does_not_make_up_for_a_stopped_one(project, evaluate):
    stopped, other = evaluate(), evaluate((4, 5, 6))
    stopped.samples, other.eval.task_args = stopped.samples[:1], {"language": "fr"}
    run_on_logs(project, {"a.eval": stopped, "b.eval": other}, "model_graded_qa")
    assert "lack 2 of the 3 samples" in project.notes


def test_an_inspect_sample_that_was_invalid_gives_way_to_its_retry(project, evaluate):
    from inspect_ai.log import ProvenanceData, invalidate_samples

    log, name = evaluate(), "model_graded_qa"
    retry = log.model_copy(deep=True)
    retry.eval.created, retry.samples[1].scores[name].value = "2099-01-01T00:00:00+00:00", "C"
    invalid = invalidate_samples(log, [log.samples[1].uuid], ProvenanceData(author="reviewer"))
    logs = {"a.eval": invalid, "b.eval": retry}
    assert run_on_logs(project, logs, name, f"{name} in b.eval") == [[1, 1, 0]] * 2
    retry.samples[1].output.choices[0].message.content = "Else"
    assert run_on_logs(project, logs, name) == [[1, 1, 0]]
    assert "marked as invalid" not in project.notes
    assert project.table("answers", item="3")["row"].tolist() == [3]
    retry.eval.task_id = "another"
    with pytest.raises(InputError, match="with another answer"):
        run_on_logs(project, logs, name)


@pytest.mark.parametrize("order", [(1, 2, 2, 3), (2, 3, 2, 1)])
def test_inspect_logs_that_number_their_questions_otherwise(project, evaluate, order):
    logs = {"a.eval": evaluate((1, 2, 2, 3)), "b.eval": evaluate(order, "mockllm/other")}
    run_on_logs(project, logs, "model_graded_qa")
    both = project.table("answers").merge(project.table("items"), on="item")
    assert both["item"].value_counts().tolist() == [2] * 4
    assert (both["question"].str[-1] == both["answer"].str[-1]).all()
    assert ("1" in {*both["item"]}) == (order[0] == 1)


@pytest.mark.parametrize("log_format", ["eval", "json"])
def test_logs_that_inspect_itself_writes(project, inspect_ai, log_format):
    from inspect_ai.dataset import Sample
    from inspect_ai.scorer import includes, model_graded_qa

    grader = mock({"Ask 1": "GRADE: C", "Ask 2": "GRADE: I", "Ask 3": "I cannot say."})
    task = inspect_ai.Task(
        [Sample(f"Ask {n}", target="Paris", id=n) for n in (1, 2, 3, 4)],
        scorer=[model_graded_qa(model=grader), includes()],
        fail_on_error=False,
    )
    model = mock({"Ask 1": "Paris", "Ask 2": "Rome", "Ask 3": "Paris", "Ask 4": None})
    (log,) = inspect_ai.eval(
        task, model, log_dir=str(project.folder), log_format=log_format, display="none"
    )
    start_and_run(project, log.location)
    assert [v for _, v in verdicts(project, "model_graded_qa")] == [1, 0, "unparsed", "error"]
    assert [v for _, v in verdicts(project, "includes")] == [1, 0, 1, "error"]
    assert project.table("answers")["answer"].tolist() == ["Paris", "Rome", "Paris", ""]


def test_an_inspect_scorer_with_several_values_that_leaves_a_sample_unscored(project, evaluate):
    from inspect_ai.model import ContentReasoning, ContentText
    from inspect_ai.scorer import Score

    log = evaluate()
    given = [Score(value={"tone": "C", "facts": facts}) for facts in ("I", None)]
    for sample, score in zip(
        log.samples, [*given, Score.unscored(explanation="Mute")], strict=True
    ):
        sample.scores = {"rubric": score}
    parts = [ContentReasoning(reasoning="Well."), ContentText(text="Said")]
    log.samples[0].output.choices[0].message.content = parts
    found = run_on_logs(project, {"a.eval": log}, "rubric.tone", "rubric.facts")
    assert found == [[1, 1, "unparsed"], [0, "unparsed", "unparsed"]]
    assert project.table("replies", item="3")["reply"].tolist() == ["Mute"] * 2
    assert project.table("answers")["answer"][0] == "Said"


@pytest.mark.parametrize("log_format", ["eval", "json"])
def test_the_folder_of_an_inspect_eval_set(project, inspect_ai, log_format):
    from inspect_ai.dataset import Sample
    from inspect_ai.scorer import match

    task = inspect_ai.Task([Sample("Ask", target="x")], scorer=match())
    models = [mock({"Ask": said}, f"mockllm/{said}") for said in "xy"]
    logs = str(project.folder / "logs")
    inspect_ai.eval_set(task, logs, model=models, log_format=log_format, display="none")

    def run(files):
        project.run(dataset={"reader": "inspect", "files": files})
        return dict(verdicts(project, "match"))

    project.set(task="correctness", judges={"match": {"kind": "recorded"}})
    with pytest.raises(InputError, match=r"only lists .* 'logs/\*'"):
        run("logs/logs.json")
    for files in "logs/*", f"logs/{{part}}.{log_format}", f"log?/*.{log_format}":
        assert run(files) == {"mockllm/x": 1, "mockllm/y": 0}
    with pytest.raises(InputError, match="none fits"):
        run("logs/*/*")


def test_init_proposes_the_values_of_an_inspect_scorer_and_not_their_whole(project, evaluate):
    from inspect_ai.log import write_eval_log
    from inspect_ai.scorer import Score

    log = evaluate()
    for sample, grade in zip(log.samples, "CIC", strict=True):
        sample.scores = {"rubric": Score(value={"tone": grade}), "acc": Score(value=grade)}
        sample.scores["acc.v2"] = Score(value=grade)
    log.samples[2].scores["rubric"] = Score.unscored()
    write_eval_log(log, project.folder / "a.eval")
    start_and_run(project, "a.eval")
    assert {*project.table("verdicts")["judge"]} == {"acc", "acc.v2", "rubric.tone"}


def test_a_dot_in_an_inspect_scorers_name_is_part_of_it(project, evaluate):
    from inspect_ai.scorer import Score

    log, mute = evaluate(), Score.unscored(explanation="Mute")
    log.samples[0].scores = {"gpt-4.1": Score(value={"tone.v2": "C"})}
    log.samples[0].scores |= {"acc": Score(value="C"), "acc.v2": Score(value="I")}
    log.samples[1].scores = {"gpt-4.1": mute, "acc": mute}
    log.samples[2].scores = {"gpt-4.1": Score(value="C"), "acc.v2": mute}
    assert run_on_logs(project, {"a.eval": log}, "gpt-4.1.tone.v2", "acc", "acc.v2") == [
        [1, "unparsed", "error"],
        [1, "unparsed", "error"],
        [0, "error", "unparsed"],
    ]


def test_alpaca_evals_ties_errors_and_weights(project):
    expected = {1.0: 1, 2: -1, 1.5: 0, 0: 0, 1.9: -1, None: "unparsed", -1: "unparsed"}
    rows = [
        {"instruction": f"Do {preference}", "output_1": "x", "output_2": "y", "annotator": "gpt"}
        | {
            "generator_1": "base",
            "generator_2": "new",
            "preference": preference,
            "dataset": "koala",
        }
        for preference in expected
    ]
    start_and_run(project, project.write("annotations.json", rows))
    found = dict(zip(project.table("items")["question"], verdicts(project, "gpt"), strict=True))
    assert found == {
        f"Do {preference}": ("base", verdict) for preference, verdict in expected.items()
    }
    judges = {"gpt": {"kind": "recorded"}, "longer": {"kind": "lexical", "metric": "longer"}}
    judges["both"] = {"kind": "panel", "members": ["gpt", "longer"]}
    project.run(
        task="pairwise",
        dataset={"reader": "alpaca-eval", "files": "annotations.json"},
        judges=judges,
    )
    assert set(project.table("metrics", metric="first_rate")["judge"]) == {"longer"}


@pytest.mark.parametrize("key", ["raw_completion", "preference_raw_completion"])
def test_alpaca_evals_replies_are_kept_under_either_name(project, key):
    row = {"instruction": "Do", "output_1": "x", "output_2": "y", "annotator": "gpt"}
    start_and_run(project, project.write("a.json", [row | {"preference": 2, key: "As y is kind."}]))
    assert project.table("replies")["reply"].tolist() == ["As y is kind."]


def test_fastchats_second_game_is_the_other_order(project):
    games = [("model_1", "model_1"), ("model_1", "model_2"), ("tie", "error")]
    rows = [
        {"question_id": n, "turn": 1, "model_1": "m", "model_2": "n", "judge": ["gpt-4", "pair-v2"]}
        | {"g1_winner": one, "g2_winner": two, "g1_judgment": "Why", "g2_judgment": "$ERROR$"}
        for n, (one, two) in enumerate(games)
    ]
    start_and_run(project, project.write("gpt-4_pair.jsonl", rows))
    expected = [("m", 1), ("n", -1), ("m", 1), ("n", 1), ("m", 0), ("n", "error")]
    assert verdicts(project, "gpt-4") == expected

    longer = {"longer": {"kind": "lexical", "metric": "longer"}}
    dataset = {"reader": "fastchat", "files": ["gpt-4_pair.jsonl"]}
    with pytest.raises(InputError, match="questions and answers"):
        project.run(task="pairwise", dataset=dataset, judges=longer)
    project.write("question.jsonl", [{"question_id": n, "turns": ["Q", "R"]} for n in range(3)])
    for model, text in (("m", "long answer"), ("n", "short")):
        project.write(
            f"answers/{model}.jsonl",
            [{"question_id": n, "choices": [{"turns": [text, "z"]}]} for n in range(3)],
        )
    dataset["files"] += ["question.jsonl", "answers/*.jsonl"]
    assert project.values(dataset=dataset)["longer/win_rate/m/overall"] == 1


def test_fastchats_minus_one_is_no_rating(project):
    rows = [
        {
            "question_id": 1,
            "turn": turn,
            "model": "m",
            "judge": ["gpt-4", "single-v1"],
            "score": score,
        }
        | {"judgment": "Why", "user_prompt": "P"}
        for turn, score in ((1, 4.5), (2, -1))
    ]
    start_and_run(project, project.write("gpt-4_single.jsonl", rows))
    assert verdicts(project, "gpt-4") == [("m", 4.5), ("m", "unparsed")]


def test_the_wrong_reader_is_named(project):
    dataset = {"reader": "fastchat", "files": project.write("x.jsonl", [{"a": 1}])}
    with pytest.raises(InputError, match=r"cannot read x\.jsonl: it expected the field"):
        project.run(task="pairwise", dataset=dataset, judges={"j": {"kind": "recorded"}})
