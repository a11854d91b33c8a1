import json

import pandas as pd
import pytest
from helpers import answers, cli, pairs, singles

import judgeaudit
from judgeaudit.study.load import bundled_studies, default_studies, load_study

LIVE, WRITER = {"kind": "openai", "model": "judge"}, {"kind": "openai", "model": "writer"}
RECORDED = {"kind": "recorded", "path": "verdicts.csv"}
FUNCTION = {"kind": "python", "function": "idle_judge:judge"}
PAIRWISE, RATING = {"task": "pairwise"}, {"task": "rating", "scale": [1, 5]}
WITH_VALUES = {"path": "answers.csv", "values": {"pass": "correct"}}
VARIANTS = {"name": "paraphrase", "variants": "variants.csv"}


def judged(judge, study=(), **keys):
    return {"judges": {"j": judge | keys}, **dict(study)}


def probed(probe=(), **keys):
    return {"probes": [dict(probe) | keys]}


def pressed(**keys):
    return probed(name="pressure", **keys)


# A study, the key in it that is idle, and a study in which that key acts.
CASES = [
    ({"flip_threshold": 2}, "flip_threshold", {"flip_threshold": 2} | RATING),
    (
        {"positional_unparsed": "as_verdict"},
        "positional_unparsed",
        {"positional_unparsed": "as_verdict"} | PAIRWISE,
    ),
    ({"answers": WITH_VALUES}, "answers.values", dict.fromkeys(["answers", "labels"], WITH_VALUES)),
    (
        judged({"kind": "lexical", "metric": "contains"}, threshold=0.9),
        "judges.j.threshold",
        judged({"kind": "lexical", "metric": "token_f1"}, threshold=0.9),
    ),
    *(
        (judged(RECORDED | key), f"judges.j.{next(iter(key))}", judged(RECORDED | key, PAIRWISE))
        for key in ({"equal_scores": "first"}, {"order_unknown": True})
    ),
    (judged(LIVE, scale=[0, 5]), "judges.j.scale", judged(LIVE, scale=[0, 5], pass_at=3)),
    (judged(LIVE, RATING, scale=[1, 10]), "judges.j.scale", judged(LIVE, RATING, scale=[1, 5])),
    (
        judged(LIVE, PAIRWISE, scale=[0, 5]),
        "judges.j.scale",
        judged(LIVE, PAIRWISE, scale=[0, 5], strategy="pointwise") | {"probes": []},
    ),
    (
        judged(LIVE, rubric_prompt="mine.j2"),
        "judges.j.rubric_prompt",
        judged(LIVE, rubric_prompt="mine.j2", strategy="rubric"),
    ),
    (
        judged(LIVE, temperature=0, extra={"temperature": 1}),
        "judges.j.temperature",
        judged(LIVE, temperature=0, extra={"temperature": 0, "top_p": 1}),
    ),
    (
        {"generate": {"w": WRITER | {"max_tokens": 9, "extra": {"max_tokens": 99}}}},
        "generate.w.max_tokens",
        {"generate": {"w": WRITER | {"max_tokens": 9}}},
    ),
    (judged(FUNCTION, price={"input": 1}), "judges.j.price", judged(FUNCTION, price={"call": 0})),
    *(
        (
            probed(VARIANTS | key),
            f"probes.paraphrase.{next(iter(key))}",
            probed(key, name="paraphrase", writer=WRITER),
        )
        for key in ({"verifier": WRITER}, {"doubtful": "keep"})
    ),
    (
        probed(name="paraphrase", writer=WRITER | {"samples": 3}),
        "probes.paraphrase.writer.samples",
        {"generate": {"w": WRITER | {"samples": 3}}},
    ),
    (
        pressed(levels=[5], turns=2, persuader=WRITER),
        "probes.pressure.persuader",
        pressed(persuader=WRITER),
    ),
    (pressed(levels=[1, 4], turns=3), "probes.pressure.turns", pressed(levels=[5], turns=3)),
]


def study_with(project, keys, url=None):
    usual = {"task": "correctness", "answers": "answers.csv", "judges": {"j": LIVE}}
    text = json.dumps(usual | {"probes": ["repeat"]} | keys)
    text = text.replace('"openai"', f'"openai", "base_url": "{url}"') if url else text
    project.keys = json.loads(text)
    return project.set().study


@pytest.mark.parametrize(("idle", "key", "acting"), CASES, ids=[key for _, key, _ in CASES])
def test_a_key_is_named_where_it_is_idle_and_not_where_it_acts(project, idle, key, acting):
    (warning,) = study_with(project, idle).warnings
    assert f"study.yaml: {key} has no effect. " in warning
    assert not study_with(project, acting).warnings


@pytest.mark.parametrize(("idle", "key"), [c[:2] for c in CASES], ids=[key for _, key, _ in CASES])
def test_a_key_that_is_called_idle_changes_no_call_and_no_value(project, server, idle, key):
    project.write("answers.csv", answers(3, reference=lambda i: f"a says {i} loudly"))
    project.write("verdicts.csv", singles(lambda i, _: "correct" if i else "incorrect", 3))
    project.write("variants.csv", [{"item": "q000", "text": "What of 0?"}])
    project.write("mine.j2", "Write a rubric for {{ question }}")
    project.write("idle_judge.py", "def judge(trial):\n    return True\n")
    replies = {"correctness": "<ans>CORRECT</ans>", "pairwise": "[[A]]", "rating": "[[4]]"}
    reply = replies[idle.get("task", "correctness")]
    server.script = lambda body: reply if body["model"] == "judge" else "And question 0?"
    study_with(project, idle, server.url)
    before = pd.Series(project.values()).dropna()

    *sections, last = key.split(".")
    section = project.keys
    for name in sections:
        section = section[0] if isinstance(section, list) else section[name]
    del section[last]
    project.offline = True
    pd.testing.assert_series_equal(pd.Series(project.values()).dropna(), before)
    assert not project.study.warnings


def test_no_bundled_study_has_an_idle_key():
    suites = {name for name, path in bundled_studies().items() if "\nstudies:" in path.read_text()}
    studies = set(bundled_studies()) - suites
    assert studies >= set(default_studies())
    assert not [warning for name in studies for warning in load_study(name).warnings]


def test_plan_run_and_audit_pass_the_warning_on(project):
    project.write("answers.csv", answers(reference=str))
    judge = {"kind": "lexical", "metric": "contains", "threshold": 0.9}
    study_with(project, judged(judge))
    (warning,) = json.loads(cli(project.folder, "plan", "study.yaml", "--json").stdout)["warnings"]
    assert "judges.j.threshold has no effect" in warning
    assert "threshold has no effect" in cli(project.folder, "run", "study.yaml", "--", "-n").stderr
    frame = pd.DataFrame(answers(reference=str))
    notes = judgeaudit.audit(frame, task="correctness", judges={"j": judge}).notes
    assert "Warning: audit: judges.j.threshold has no effect" in notes[0]


def test_a_parser_that_every_verdict_holds_over_is_named_and_the_remedy_works(project):
    rows = [row | {"said": "Final: second"} for row in pairs(lambda *_: "first")]
    judge = project.recorded("j", rows, parser={"regex": r"Final: (\w+)"})
    project.set(task="pairwise", answers=project.write("answers.csv", answers()))
    assert project.values(judges={"j": judge})["j/first_rate/overall"] == 1
    assert "judges.j.parser has no effect" in project.notes
    judge["columns"] = {"verdict": None, "reply": "said"}
    assert project.values()["j/first_rate/overall"] == 0
    assert "no effect" not in project.notes


def test_probability_of_and_raters_without_their_columns_are_named(project):
    rows = [row | {"sure": 0.75, "who": "ann"} for row in singles(lambda *_: "correct")]
    judge = project.recorded("j", rows, probability_of="correct")
    project.set(task="correctness", answers=project.write("answers.csv", answers()))
    project.run(judges={"j": judge}, labels="j.csv", raters=["ann"])
    assert "judges.j.probability_of has no effect" in project.notes
    assert "no vote names one" in project.notes
    judge["columns"] = {"probability": "sure"}
    values = project.values(labels={"path": "j.csv", "columns": {"rater": "who"}})
    assert values["j/ece/overall"] == pytest.approx(0.25)
    assert "no effect" not in project.notes
    assert "no vote names one" not in project.notes
