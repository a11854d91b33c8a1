"""init on a model's verdicts under names that people's have too.

People pass the first six of eight answers. The model differs from them on two.
"""

import pytest
from helpers import start_and_run

from judgeaudit.commands.init.choices import UnsettledError

PEOPLE, MODEL = [1, 1, 1, 1, 1, 1, 0, 0], [1, 1, 1, 1, 0, 0, 0, 0]


def measured(project, shape, *flags):
    """`shape` gives an answer's rows. Returns how many votes are people's, and each accuracy."""
    rows = [
        {"id": n, "question": f"Q{n}?", "response": f"A{n}"} | row
        for n, verdicts in enumerate(zip(PEOPLE, MODEL, strict=True))
        for row in shape(*verdicts)
    ]
    start_and_run(project, project.write("data.jsonl", rows), *flags)
    metrics = project.table("metrics").query("metric == 'accuracy'")
    return len(project.table("labels")), metrics["value"].tolist()


def answer_to(project, shape, question, answer):
    with pytest.raises(UnsettledError, match=question) as raised:
        measured(project, shape)
    return [(flag.name, flag.value) for flag in raised.value.doubts[0].answers[answer]]


def beside_people(path):
    def shape(person, model):
        for key in reversed(path.split(".")):
            model = {key: model}
        return [{"human_label": person} | model]

    return shape


def in_rows(rater, verdict, model_name):
    return lambda p, m: [{rater: "ann", verdict: p}, {rater: model_name, verdict: m}]


def in_entries(key, *names):
    def shape(*verdicts):
        entries = zip(names, verdicts, strict=True)
        return [{"annotations": [{"name": "tone", key: who, "score": v} for who, v in entries]}]

    return shape


MACHINES = ["autorater_score", "llm_annotation", "GPT-4o rater", "ai_reviewer", "gpt4_annotator"]
PLAIN = {name: beside_people(name) for name in MACHINES} | {
    "Phoenix": in_entries("annotator_kind", "HUMAN", "LLM"),
    "a rule": in_entries("annotator_kind", "HUMAN", "CODE"),
    "a list": lambda p, m: [{"human": p, "llm_annotations": [{"annotator": "v2", "label": m}]}],
    "annotation": in_rows("annotator", "annotation", "gpt-4"),
    "rater_score": in_rows("rater", "rater_score", "claude-3"),
    "autorater": in_rows("rater", "label", "autorater"),
    "AI": in_rows("rater", "label", "AI"),
}


@pytest.mark.parametrize("shape", PLAIN)
def test_a_models_verdicts_are_not_pooled_with_peoples(project, shape):
    assert measured(project, PLAIN[shape]) == (8, [0.75])


UNCLEAR = ["annotations.gpt_score", "annotation.judge.label", "rater_gpt4", "predicted_human_label"]


@pytest.mark.parametrize("name", UNCLEAR)
def test_it_asks_where_a_name_could_be_eithers(project, name):
    flags = answer_to(project, beside_people(name), "What is in", "a judge's verdicts")
    assert measured(project, beside_people(name), *flags) == (8, [0.75])


PERSONS = {
    "a judge": lambda p, m: [{"expert_judge": p, "llm_score": m}],
    "of a model": lambda p, m: [{"gpt4_human_label": p, "llm_score": m}],
    "beside a judge": lambda p, m: [{"judge": "gpt-4", "verdict": m, "annotation": p}],
    "a given name": lambda p, m: [{"rater": "Ai", "label": p, "llm_score": m}],
    "of a kind": lambda p, m: [{"rater_type": "crowd", "label": p, "llm_score": m}],
}


@pytest.mark.parametrize("shape", PERSONS)
def test_peoples_labels_stay_theirs(project, shape):
    assert measured(project, PERSONS[shape]) == (8, [0.75])


@pytest.mark.parametrize(
    ("reasons", "reply"),
    [({"llm_annotation_reason": "As asked."}, "As asked."), ({"llm_finish_reason": "stop"}, "")],
)
def test_a_machine_raters_reply_is_its_own_reason(project, reasons, reply):
    def shape(person, model):
        return [{"human": person, "human_reason": "Fine.", "llm_annotation": model} | reasons]

    assert measured(project, shape) == (8, [0.75])
    assert set(project.table("replies")["reply"]) == {reply}


def test_short_votes_without_names_count_once(project):
    def shape(person, model):
        return [{"annotations": [{"label": person}] * 2, "llm_score": model}]

    assert measured(project, shape) == (16, [0.75])


@pytest.mark.parametrize("source", ["label_source", "labeledBy", "annotator_kind"])
def test_it_asks_about_labels_that_the_file_says_are_a_models(project, source):
    def shape(person, model):
        return [{source: "GPT-4" if model else "staff", "label": person, "llm_score": model}]

    flags = answer_to(project, shape, "has GPT-4", "no, leave out the votes of those rows")
    assert measured(project, shape, *flags) == (4, [0.5])


@pytest.mark.parametrize("source", ["annotator", "labeled_by"])
def test_it_asks_whose_the_only_labels_are_where_only_a_model_is_named(project, source):
    with pytest.raises(UnsettledError) as raised:
        measured(project, lambda _, model: [{source: "gpt-4", "label": model}])
    offered = [list(map(str, flags)) for flags in raised.value.doubts[0].answers.values()]
    assert ["--judge label"] in offered
