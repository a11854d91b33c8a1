from hypothesis import example, given
from hypothesis import strategies as st

from judgeaudit.study.yaml_text import as_setting, as_yaml, read_yaml

SIGNS = st.text(" \n\t\"'#:-?07._ex=<~\\", max_size=100)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | SIGNS
VALUES = st.recursive(SCALARS, lambda v: st.lists(v) | st.dictionaries(SCALARS, v), max_leaves=6)


@given(st.dictionaries(st.text(max_size=8), VALUES, max_size=3), st.booleans())
@example({"z": {None: ":0", 1234: "\x85", 32: "007"}, "a": [1.0, True, "2026-01-01"]}, False)
@example({"values": {"??": ":)", "? maybe": "\x85"}, "long": ["a  b " * 100]}, True)
def test_what_is_written_is_read_with_the_same_types_and_order(tmp_path_factory, content, compact):
    path = tmp_path_factory.mktemp("yaml") / "study.yaml"
    path.write_text(as_yaml(content, compact=compact), encoding="utf-8")
    assert repr(read_yaml(path, path.name)) == repr(content)


@given(st.dictionaries(SIGNS | st.text(), SIGNS | st.lists(st.text()), max_size=3))
@example({"Null": "e5", "a-": ["x.y/z", "True", "007", "\x85\N{GRINNING FACE}", "l'été"]})
def test_a_setting_in_a_message_is_one_line_that_reads_as_meant(tmp_path_factory, setting):
    path = tmp_path_factory.mktemp("yaml") / "study.yaml"
    path.write_text(f"values: {as_setting(setting)}", encoding="utf-8")
    assert read_yaml(path, path.name) == {"values": setting}
    assert as_setting(setting).isprintable()
