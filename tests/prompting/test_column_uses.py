"""A column is text in a prompt, and one that is taken for more is refused until it is parsed."""

import pytest

from judgeaudit.core.errors import InputError

COLUMNS = [
    {"choices": ["red", "blue"], "meta": {"title": "Art"}, "turn": 2, "strict": True, "gold": "x"},
    {"choices": [], "meta": {"title": "Law"}, "turn": 10, "strict": False, "gold": "no"},
]


def sent(project, server, text, file="a.jsonl"):
    """What the prompt's text becomes for each of the two items."""
    rows = [
        {"item": n, "question": f"q{n}", "answer": f"a{n}", "scale": [1, 5], **columns}
        for n, columns in enumerate(COLUMNS)
    ]
    server.script = lambda body: "<ans>CORRECT</ans>"
    judge = server.judge(prompt=project.write("p.j2", "{{ answer }}:" + text))
    project.run(task="correctness", answers=project.write(file, rows), judges={"j": judge})
    prompts = sorted(body["messages"][0]["content"] for body in server.requests)
    return [prompt.partition(":")[2] for prompt in prompts]


@pytest.mark.parametrize("file", ["a.jsonl", "a.csv"])
@pytest.mark.parametrize(
    ("text", "name", "wanted"),
    [
        ("{% for c in NAME %}<{{ c }}>{% endfor %}", "choices", ["<red><blue>", ""]),
        ("{% for c in NAME[:1] %}<{{ c }}>{% endfor %}", "choices", ["<red>", ""]),
        ("{{ NAME | join('/') }}", "choices", ["red/blue", ""]),
        ("{{ NAME[0] | default('none') }}", "choices", ["red", "none"]),
        ("{{ NAME.title }}", "meta", ["Art", "Law"]),
        ("{% for k, v in NAME.items() %}{{ v }}{% endfor %}", "meta", ["Art", "Law"]),
        ("{{ 'second' if NAME == 2 else 'other' }}", "turn", ["second", "other"]),
        ("{{ NAME in [1, 2] }}", "turn", ["True", "False"]),
        ("{{ NAME * 2 }}", "turn", ["4", "20"]),
        ("{% if NAME %}Be strict.{% endif %}", "strict", ["Be strict.", ""]),
        ("{% if strict is defined and not NAME %}Be kind.{% endif %}", "strict", ["", "Be kind."]),
        ("{{ NAME is false }}", "strict", ["False", "True"]),
    ],
)
def test_the_refusal_s_remedy_gives_what_was_meant(project, server, file, text, name, wanted):
    remedy = f"({name} | parsed)"
    with pytest.raises(InputError) as refusal:
        sent(project, server, text.replace("NAME", name), file)
    assert f"Write {remedy} there" in str(refusal.value) and server.requests == []
    assert sent(project, server, text.replace("NAME", remedy), file) == wanted


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("{{ choices }}", ['["red", "blue"]', "[]"]),
        ("{{ meta[:4] }}{{ meta.upper()[:4] }}", ['{"ti{"TI'] * 2),
        ("{% if gold %}Gold is {{ gold }}{% endif %}", ["Gold is x", "Gold is no"]),
        ("{{ turn == '2' }} {{ turn | int + 1 }}", ["True 3", "False 11"]),
        ("{% set choices = choices | parsed %}{{ choices | join }}", ["redblue", ""]),
        ("{{ scale | join }}", ["", ""]),
    ],
)
def test_a_column_that_is_used_as_text_is_sent_as_before(project, server, text, wanted):
    assert sent(project, server, text) == wanted


def test_a_pair_s_columns_and_those_of_rubrics_and_writers_are_checked_too(project, server):
    rows = [
        {"item": 1, "system": s, "question": "q", "answer": s, "tools": [s], "tags": ["t"]}
        for s in "ab"
    ]
    project.write("p.j2", "{{ first }} {{ second }} {{ second_tools[0] }}")
    project.write("q.j2", "{{ question }} {{ tags[0] }}")
    project.set(task="pairwise", answers=project.write("a.jsonl", rows))
    for keys, name in [
        ({"judges": {"j": server.judge(prompt="p.j2")}}, "second_tools"),
        ({"judges": {"j": server.judge(strategy="rubric", rubric_prompt="q.j2")}}, "tags"),
        ({"judges": {"j": server.judge()}, "generate": {"w": server.judge(prompt="q.j2")}}, "tags"),
    ]:
        with pytest.raises(InputError, match=f"takes {name} for a list"):
            project.run(**keys)
    assert server.requests == []
