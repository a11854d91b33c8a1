import json
import os
import subprocess
import sys

import jsonschema
import pytest
from helpers import ROOT, answers
from ruamel.yaml import YAML

from judgeaudit.core.errors import InputError
from judgeaudit.study.load import bundled_studies, load_study
from judgeaudit.study.suites import suite_of

SCHEMA = (ROOT / "config" / "study.schema.json").read_text()
START = "task: pairwise\nanswers: a.csv\n"
JUDGE = "judges: {j: {kind: recorded, path: v.csv}}\n"
BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


def test_the_stored_schema_is_current():
    command = [sys.executable, "-m", "judgeaudit.study.schema"]
    printed = subprocess.check_output(command, env=os.environ | {"JUDGEAUDIT_SCHEMA": "1"})
    assert printed.decode() == SCHEMA, "run make schema"
    jsonschema.Draft202012Validator.check_schema(json.loads(SCHEMA))


@pytest.mark.parametrize("name", [name for name in bundled_studies() if not suite_of(name)])
def test_bundled_studies_load_and_fit_the_schema(name):
    document = YAML(typ="safe").load(bundled_studies()[name])
    jsonschema.Draft202012Validator(json.loads(SCHEMA)).validate(json.loads(json.dumps(document)))
    assert load_study(name).config.title
    assert not load_study(name).warnings


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (START + JUDGE + "lables: l.csv", "unknown key 'lables'. Did you mean 'labels'"),
        (START + "judges: {j: {kind: openai, modle: m}}", "judges.j: unknown key 'modle'.*'model'"),
        (START + JUDGE + "repeated: last", "'repeated'.* belongs in a file's mapping.*recorded"),
        (START + JUDGE + "temperature: 0", "belongs under a judge of kind openai or local"),
        (START + "judges: {j: {kind: recorded, off_scale: keep}}", "belongs at the top"),
        (START + "  sheet: Votes\n" + JUDGE, "line 3: .*is named under path"),
        (
            START + "judges: {a: {kind: recorded}, p: {kind: panel, members: [a, b]}}\nonly: p",
            "only leaves out 'a'",
        ),
        (START + "judges: {j: {kind: recordd}}", "Did you mean 'recorded'"),
        (START + "judges: {j: {path: v.csv}}", "'kind' is missing"),
        (START + "judges: {j: {kind: lexical, metric: exact_match}}", "is for task: correctness"),
        (START + "judges: {p: {kind: panel, members: [a, b]}}", "'a' is not a judge"),
        (START + "judges: {j: {kind: openai, model: m, extra: {n: 3}}}", "ignore it without"),
        (
            START + "judges: {j: {kind: openai, model: m, extra: {logit_bias: {1: 5, '2': 5}}}}",
            "judges.j: extra: .* put them all in quotes",
        ),
        (START + "judges: {true: {kind: recorded}}", "judges.True: should be text"),
        (START + JUDGE + JUDGE, "line 4: found duplicate key"),
        (START + JUDGE + "unparsed: incorrect", "not exclude, wrong or a pairwise verdict"),
        (START + JUDGE + "seed: soon", "seed: should be a valid integer"),
        ("task: rating\nanswers: a.csv\n" + JUDGE, "needs a scale"),
        (START + "judges:\n\tj: 1", "Indent with spaces"),
        ("", "is not a study"),
        (START + "title: !!binary aGk=", "line 3: .*binary.* remove that tag"),
        (START + "title: !!python/name:os.sep ''", "line 3: .* remove that tag"),
        *(
            (START + f"title: {tagged}", "it is not YAML")
            for tagged in ("!!bool maybe", "!!int ''", "!!omap [a: 1, a: 2]", "!!omap [[a]: 1]")
        ),
        (START + "title: A: b", "line 3: mapping values .* put quotes"),
        (START + "parser: {values: {[[A]]: first}}", "line 3: brackets make a list.* in quotes"),
        (START + "parser:\n  values:\n    [{a: b}]: first", "line 5: brackets make a list"),
        (START + "labels: {system}/l.csv", "line 3: .* put quotes"),
        (START + 'title: "\\[A"', "single quotes"),
        (START + "title: 'open\n\nseed: 1\n", "line 3: .* A quote is not closed"),
        (START + "seed:3\n\n" + JUDGE, "line 3: .* a colon and a space"),
        (START + "---\n" + JUDGE, "remove the ---"),
        (START + "judges:\n\xa0\xa0j: {}", "line 4: it is indented with special spaces"),
        (START + JUDGE + "gate: {accuracy: 0.8}", "accuracy needs a bound"),
        (START + JUDGE + "gate: {accuracy: {min: 80%}}", "gate.accuracy.min: .* no unit"),
        (START + JUDGE + "gate: {accuracy: {min: 0,8}}", "a comma ends a value"),
        (START + JUDGE + "gate: {bounds: 3, accuracy: {min: 1}}", "bounds: should be a list"),
        (START + JUDGE + "probes: [{repeat: 5}]", "name each of a probe's options"),
        (START + JUDGE + "probes: [{repeat: {times: x}}]", "probes.0.repeat.times: "),
        (START + JUDGE + "probes: repeat, noise", "Write a list as"),
        (START + JUDGE + "criteria: [{a: x, b: y}]", "criteria: write each entry as a name"),
        *(
            (f"task: rating\nanswers: a.csv\nscale: {scale}", "scale: should be the lowest and")
            for scale in ("1-5", "[5]", "[1, 2, 3]", "{min: 1, max: 5}")
        ),
        ("a: " + "[" * 100_000, "20 levels of nesting"),
        (BOMB, "with its aliases expanded"),
        ("a: &a [*a]", "with its aliases expanded"),
        ("extends: sage-hard\nonly: GPT-4o-min", "Did you mean 'GPT-4o-mini'"),
    ],
    ids=lambda value: value[-30:],
)
def test_mistakes_are_named(project, text, message):
    project.write("study.yaml", text)
    with pytest.raises(InputError, match=message):
        load_study(project.path)


@pytest.mark.parametrize(
    "keys", ["api_key: {0}", "api_key_env: {0}", "base_url: 'http://me:{0}@localhost'", "x: {0}: ["]
)
def test_a_key_typed_into_a_study_is_refused_and_not_repeated(project, keys):
    secret = "sk-abcdefghijklmnop"
    project.write(
        "study.yaml", f"{START}judges:\n j:\n  kind: openai\n  model: m\n  {keys.format(secret)}"
    )
    with pytest.raises(InputError) as raised:
        load_study(project.path)
    assert secret not in str(raised.value)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("probes: repeat", "probes: [repeat]"),
        ("probes: [{pressure: {levels: 3}}]", "probes: [{pressure: {levels: [3]}}]"),
        ("probes: [{corrupt: {ways: Number}}]", "probes: [{corrupt: {ways: [number]}}]"),
        ("gate: {bounds: , ipi: {max: 0.1}}", "gate: [{metric: ipi, max: 0.1}]"),
        ("criteria: [{a: Apt}, b]", "criteria: {a: Apt, b: b}"),
        ("criteria: [{name: a, description: Apt}, {name: b}]", "criteria: {a: Apt, b: b}"),
    ],
)
def test_other_spellings_give_the_same_study(project, typed, clean):
    configs = []
    for keys in (typed, clean):
        project.write("study.yaml", f"{START}judges: {{j: {{kind: openai, model: m}}}}\n{keys}")
        configs.append(project.study.config)
    assert configs[0] == configs[1]


@pytest.mark.parametrize("prompt", ["Is {{ answer }} right?", "Judge it.\n" * 500])
def test_a_prompt_typed_into_the_study_is_told_from_a_name(project, prompt):
    with pytest.raises(InputError, match="Save its text in a file"):
        project.set(task="pairwise", answers="a.csv", labels="l.csv").study.prompt_file(prompt)


def test_yaml_does_not_reinterpret_names(project):
    judges = "judges: {no: {kind: Recorded, path: v.csv}, 007: {kind: recorded, path: 2024-01-05}}"
    project.write("study.yaml", f"\ufefftask: Pairwise\r\nanswers: a.csv\r\nlabels:\r\n{judges}")
    config = project.study.config
    assert list(config.judges) == ["no", "007"]
    assert config.judges["007"].path == "2024-01-05"


@pytest.mark.parametrize(("sample", "items", "trials"), [(1.0, 12, 24), (1, 1, 1), (2.0, 2, 2)])
def test_a_sample_of_one_point_nought_is_everything(project, sample, items, trials):
    project.set(task="correctness", answers=project.write("a.csv", answers(reference=str)))
    project.set(judges={"j": {"kind": "lexical", "metric": "contains"}}, sample=sample)
    found = project.run(probes=[{"name": "noise", "sample": sample}])
    assert found["j/coverage/overall"]["n_items"] == items
    assert found["j/coverage/overall@noise"]["n"] == trials


def test_a_tuple_or_a_set_that_python_wrote_is_a_list(project):
    start = "task: rating\nanswers: a.csv\n" + JUDGE
    project.write("study.yaml", start + "scale: [1, 5]\nsystems: [c, a, d, b]")
    plain = project.study.document
    project.write("study.yaml", start + "scale: !!python/tuple [1, 5]\nsystems: !!set {c, a, d, b}")
    assert project.study.document == plain


def test_a_sign_that_yaml_once_reserved_is_text(project):
    judge = "{kind: openai, model: m, markers: {first: '>>', second: <<, tie: =}}"
    project.write("study.yaml", f"{START}judges: {{j: {judge}}}")
    assert list(project.study.config.judges["j"].markers.values()) == [">>", "<<", "="]


def test_a_study_may_extend_a_hidden_file(project):
    judges = {"j": {"kind": "lexical", "metric": "exact_match"}}
    base = f"task: correctness\nanswers: answers.csv\njudges: {judges}"
    project.write("answers.csv", "item,question,answer,reference\n1,Q,A,A")
    assert list(project.set(extends=project.write(".base.yaml", base)).study.config.judges) == ["j"]
