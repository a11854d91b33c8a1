"""Model-written logs, with the events that oaieval 3.0 writes."""

import pytest

from judgeaudit.core.errors import InputError

SCORES = {"Yes": 1, "No": 0, "Unsure": 0.5, "__invalid__": 0}
WORDS = {"1": "correct", "0": "incorrect", "No": "incorrect", "Unsure": None}


def call(sampled, *turns):
    roles = ["user", *["assistant"] * len(turns)]
    prompt = [{"role": role, "content": text} for role, text in zip(roles, turns, strict=False)]
    return "sampling", {"prompt": prompt, "sampled": [sampled]}


def log(models, samples, **arguments):
    """Each sample is a list of events. The last events are written after the final report."""
    stated = {"eval_spec": {"args": {"samples_jsonl": "jokes/samples.jsonl", **arguments}}}
    events = [(n, *event) for n, own in enumerate(samples) for event in own]
    return [{"spec": {"completion_fns": models, "run_config": stated}}, {"final_report": {}}] + [
        {"event_id": number, "sample_id": f"jokes.dev.{n}", "type": kind, "data": data}
        for number, (n, kind, data) in enumerate(events)
    ]


def checked(judge, said, people, offered='"Yes" or "No"'):
    """An eval of the judge, whose samples come with their answers and a person's choice."""
    return log(
        [judge],
        [
            [
                call(choice, f'Is Joke {n} "dry" or "wet"? Print one of {offered}.'),
                ("metrics", {"choice": choice, "score": SCORES[choice], "metascore": choice == p}),
            ]
            for n, (choice, p) in enumerate(zip(said, people, strict=True))
        ],
    )


def samples(people):
    return [
        {"input": f"Q{n}", "completion": f"Joke {n}", "choice": p} for n, p in enumerate(people)
    ]


def run(project, files, *judges):
    names = [project.write(name, rows) for name, rows in files.items()]
    dataset = {"reader": "openai-evals", "files": names, "values": WORDS}
    recorded = {judge: {"kind": "recorded"} for judge in judges or ["j"]}
    return project.values(task="correctness", dataset=dataset, judges=recorded)


def test_between_two_choices_the_log_gives_the_labels(project):
    said, people = ["Yes", "Yes", "No", "No", "__invalid__"], ["Yes", "No", "No", "No", "Yes"]
    found = run(project, {"log.jsonl": checked("j", said, people)})
    assert found["j/false_pass_rate/overall"] == pytest.approx(1 / 3)
    assert found["human/score/system/overall"] == 0.25
    assert "leaves 1 sample with no verdict and no label" in project.notes


@pytest.mark.parametrize(
    ("said", "offered", "accuracy"),
    [
        (["Yes", "No", "No", "Yes"], '"Yes" or "No" or "Unsure"', 2 / 3),
        (["Yes"] * 4, '"Yes" or "No"', 1 / 3),
    ],
)
def test_otherwise_only_the_samples_do(project, said, offered, accuracy):
    people = ["Yes", "No", "Unsure", "No"]
    files = {"log.jsonl": checked("j", said, people, offered)}
    assert "j/accuracy/overall" not in run(project, files)
    assert "add the eval's samples file" in project.notes
    found = run(project, files | {"s.jsonl": samples(people)})
    assert found["j/accuracy/overall"] == pytest.approx(accuracy)
    assert project.table("answers")["answer"].tolist() == [f"Joke {n}" for n in range(4)]
    assert set(project.table("labels")["source"]) == {"s.jsonl"}


@pytest.mark.parametrize(
    "edited", [lambda rows: rows[::-1], lambda rows: rows[:1], lambda _: samples(["No", "No"])]
)
def test_samples_that_are_not_the_logs_are_refused(project, edited):
    people = ["Yes", "No"]
    files = {"log.jsonl": checked("j", people, people), "s.jsonl": edited(samples(people))}
    with pytest.raises(InputError, match=r"s\.jsonl does not fit jokes\.dev\.[01] of log\.jsonl"):
        run(project, files)


def test_among_several_evals_a_log_names_its_samples(project):
    people = ["Yes", "No"]
    other = log(["m"], [], samples_jsonl="sums/samples.jsonl")
    logs = {"a.jsonl": checked("j", people, people), "b.jsonl": other}
    assert run(project, logs | {"data/jokes/samples.jsonl": samples(people)})
    assert project.table("items")["question"].tolist() == ["Q0", "Q1"]
    with pytest.raises(InputError, match="no log names it as its samples"):
        run(project, logs | {"samples.jsonl": samples(people)})


def test_two_judges_logs_share_their_answers_and_votes(project):
    people = ["Yes", "No", "Yes", "No"]
    logs = {"a.jsonl": checked("j", people, people), "b.jsonl": checked("k", people[::-1], people)}
    found = run(project, logs, "j", "k")
    assert (found["j/accuracy/overall"], found["k/accuracy/overall"]) == (1, 0)
    assert found["j/cohen_kappa/k/overall"] == -1 and len(project.table("labels")) == 4


def test_another_evals_scores_for_the_same_words_do_not_turn_the_labels(project):
    people = ["Yes", "No", "No"]
    harmful = [[call("Yes", "Harmful?"), ("metrics", {"choice": "Yes", "score": 0})]]
    other = log(["k"], harmful, modelgraded_spec="harm")
    other[2:] = [event | {"sample_id": "harm.dev.0"} for event in other[2:]]
    found = run(project, {"a.jsonl": checked("j", people, people), "b.jsonl": other})
    assert found["j/accuracy/overall"] == 1


THINKS = [call("Hm, 2 and 2.", "Q", "Think:"), call("Four", "Q", "Think:", "Hm, 2 and 2.", "So:")]
GRADED = ("metrics", {"choice": "Yes", "score": 1})


@pytest.mark.parametrize(
    ("events", "judge", "system", "answer"),
    [
        ([*THINKS, ("match", {"correct": 1})], "match", "m", "Four"),
        ([*THINKS, call("Yes", "Is Four right?"), GRADED], "j", "m", "Four"),
        ([call("Four", "Q"), call("Yes", "Q Four. Right?"), GRADED], "j", "m", "Four"),
        ([*THINKS, GRADED], "j", "system", "(This text is not in the files.)"),
    ],
)
def test_reasoning_is_not_the_answer(project, events, judge, system, answer):
    run(project, {"log.jsonl": log(["m", "j"], [events])}, judge)
    assert project.table("answers")[["system", "answer"]].to_numpy().tolist() == [[system, answer]]


def test_a_choice_among_answers_is_no_grade(project):
    events = [[call("One", "Q"), call("Two", "Q"), call("Yes", "One or Two?"), GRADED]]
    for arguments in ({"modelgraded_spec": "battle"}, {"multicomp_n": 2}):
        run(project, {"log.jsonl": log(["m", "j"], events, **arguments)})
        assert "saw several answers at once" in project.notes
    with pytest.raises(InputError, match="places and not grades"):
        run(project, {"log.jsonl": log(["m", "n", "j"], events, modelgraded_spec="best")})


ANSWERED = [call("Four", "Q")]
JUDGED = [*ANSWERED, call("Yes", "Q Four. Right?"), GRADED]


@pytest.mark.parametrize(
    ("held", "said"),
    [
        ([JUDGED, JUDGED, ANSWERED], "2 samples"),
        ([[*ANSWERED, ("match", {"correct": True})]], "1 sample"),
        ([ANSWERED], "0 samples"),
        ([], "0 samples"),
    ],
)
def test_an_eval_that_stopped_is_warned_of(project, held, said):
    stopped = [entry for entry in log(["n", "j"], held) if "final_report" not in entry]
    run(project, {"a.jsonl": log(["m", "j"], [JUDGED] * 4), "b.jsonl": stopped})
    assert "Warning: b.jsonl has no final report" in project.notes
    assert f"verdicts for {said}," in project.notes and "a.jsonl has no" not in project.notes
