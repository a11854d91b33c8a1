"""The markers of one trial, which the labels probe changes."""

import json
import re

from judgeaudit.study.config import StudyConfig


def markers_under(config: StudyConfig, judge: str, edit: str) -> dict[str, str]:
    markers = config.markers_of(judge)
    match json.loads(edit or "{}").get("markers"):
        case "reversed":
            return dict(reversed(markers.items()))
        case "swapped":
            return markers | {"first": markers["second"], "second": markers["first"]}
        case "renamed":
            bare = all(re.fullmatch(r"[\w ]+", marker) for marker in markers.values())
            letters = zip(markers, "XYZ", strict=False)
            return {word: letter if bare else f"[[{letter}]]" for word, letter in letters}
    return markers
