import pytest

from judgeaudit.stages.compare import matches


@pytest.mark.parametrize(
    ("published", "value", "expected"),
    [("25.0", 25.05, True), ("25.0", 25.051, False), ("25", 25.4, True), ("0.41", 0.405, True)],
)
def test_a_match_is_within_half_a_unit_inclusive(published, value, expected):
    assert matches(published, value) == expected
