"""The markers of one trial, which the labels probe changes."""

import re
from itertools import chain, count

from judgeaudit.study.config import StudyConfig
from judgeaudit.tables.records import Edit


def markers_under(config: StudyConfig, judge: str, edit: Edit) -> dict[str, str]:
    markers = config.markers_of(judge)
    match edit.get("markers"):
        case "reversed":
            return dict(reversed(markers.items()))
        case "swapped":
            return markers | {"first": markers["second"], "second": markers["first"]}
        case "renamed":
            renamed = _lettered(markers, "XYZ")
            return _lettered(markers, "PQR") if renamed == markers else renamed
    return markers


def _lettered(markers: dict[str, str], first_letters: str) -> dict[str, str]:
    bare = all(re.fullmatch(r"[\w ]+", marker) for marker in markers.values())
    letters = zip(markers, chain(first_letters, (f"Z{n}" for n in count(2))), strict=False)
    return {word: letter if bare else f"[[{letter}]]" for word, letter in letters}
