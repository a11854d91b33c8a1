import json

import pytest
from helpers import answers, cli

from judgeaudit.study.yaml_text import read_document


def warnings_of(project, text):
    project.write("study.yaml", f"task: pairwise\n{text}")
    return read_document(project.path, "study.yaml").warnings


@pytest.mark.parametrize(
    ("typed", "quoted", "message"),
    [
        ("systems: [3.10]", "systems: ['3.10']", "3.10 is read as the name 3.1"),
        ("judges: {4.10: {}}", "judges: {'4.10': {}}", "name 4.1"),
        ("slices: {new: [1.1, 1.20]}", "slices: {new: [1.1, '1.20']}", "name 1.2"),
        ("j: {values: {null: tie}}", "j: {values: {'null': tie}}", "null is read as the name None"),
        ("j: {revision: 12e34}", "j: {revision: '12e34'}", "name 1.2e+35"),
        ("j: {markers: {first: [[A]]}}", "j: {markers: {first: '[[A]]'}}", "make a list"),
        ("parser: {values: {[A]: first}}", "parser: {values: {'[A]': first}}", "make a list"),
        (r'parser: {regex: "\bA\b"}', r"parser: {regex: '\bA\b'}", "backspace"),
        ("title: Run #3 of May", "title: 'Run #3 of May'", "is a comment"),
        ("title: 🙂 Run #3", "title: '🙂 Run #3'", "is a comment"),
        ("criteria: {a: Short, and apt}", "criteria: {a: 'Short, and apt'}", "ends a value"),
        ("systems: a, b", "systems: 'a, b'", "this is one name"),
        ("extra: {kwargs: {thinking: No}}", "extra: {kwargs: {thinking: 'No'}}", "as text"),
        ("system_prompt: prompts/judge.txt", "system_prompt: Read judge.txt", "no file's name"),
        ("labels: {path: 'runs/**/*.csv'}", "labels: {path: 'runs/*/*.csv'}", "one folder"),
        ("dataset: {files: [logs/**/a.eval]}", "dataset: {files: [logs/*/a.eval]}", "one folder"),
    ],
)
def test_a_slip_is_named_with_its_line_until_it_is_mended(project, typed, quoted, message):
    (warning,) = warnings_of(project, typed)
    assert warning.startswith("study.yaml, line 2: ")
    assert message in warning
    assert not warnings_of(project, quoted)


@pytest.mark.parametrize(
    "text",
    [
        "gate: {accuracy: {min: 0.80}}",
        "j: {model: 4.1, temperature: 0.70, extra: {top_p: 0.90, stop: [[a]]}}",
        "labels: {values: {0.50: tie, no: incorrect, x: }}",
        "seed: 1 #2 was unlucky\ntitle: A title #to be changed",
        "dataset: {options: {values: {good: [1, 2]}}}",
        "classes: {a, b, c: Apt, d: }",
        "title: Short, and apt\ndescription:",
    ],
)
def test_sound_yaml_gets_no_warning(project, text):
    assert not warnings_of(project, text)


def test_plan_and_run_warn_of_an_inherited_slip_and_read_it_as_before(project):
    project.write("a.csv", answers(reference=str))
    judges = "judges:\n  4.10: {kind: lexical, metric: contains}"
    project.write("base.yaml", f"task: correctness\nanswers: a.csv\n{judges}")
    project.write("study.yaml", "extends: base.yaml")
    assert list(project.study.config.judges) == ["4.1"]
    (warning,) = json.loads(cli(project.folder, "plan", "study.yaml", "--json").stdout)["warnings"]
    assert warning.startswith("base.yaml, line 4: 4.10")
    assert "line 4: 4.10" in cli(project.folder, "run", "study.yaml", "--", "-n").stderr
