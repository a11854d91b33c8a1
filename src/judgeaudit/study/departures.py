"""How a study departs from the bundled one whose published values it names."""

from typing import NamedTuple

from judgeaudit.study.config import StudyConfig
from judgeaudit.study.load import BUNDLED_PREFIX, Study, bundled_studies, load_study
from judgeaudit.study.models import OPERATIONAL
from judgeaudit.study.suites import suite_of

_DATA = (
    "task",
    "scale",
    "classes",
    "criteria",
    "downloads",
    "dataset",
    "questions",
    "sample",
    "holdout",
    "answers",
    "generate",
    "labels",
)
_METHOD = (
    "unparsed",
    "positional_unparsed",
    "label_rule",
    "pass_at",
    "raters",
    "slice_by",
    "slices",
    "averages",
    "round_before_averaging",
    "alt_test_margin",
)


class Departures(NamedTuple):
    data: list[str]
    """The keys that give it other data."""
    judges: list[str]
    """Those that are added, left out or defined otherwise, and their panels."""
    method: list[str]
    """The keys by which it counts otherwise."""


def departures(study: Study) -> Departures:
    config, published = study.config, study.config.published
    if published is None or published.replication or study.is_bundled:
        return Departures([], [], [])
    names = bundled_studies() if published.path.startswith(BUNDLED_PREFIX) else {}
    bundled = (load_study(name) for name in names if not suite_of(name))
    originals = (other.config for other in bundled if other.config.published == published)
    # With values of its own, only fewer items show that it has other data than they came from.
    fewer = [key for key in ("sample", "holdout") if getattr(config, key)]
    alone = Departures([] if published.denies_replication else fewer, [], [])
    found = [_between(original, config) for original in originals]
    return min(found, key=lambda departed: list(map(len, departed)), default=alone)


def _between(original: StudyConfig, config: StudyConfig) -> Departures:
    def changed(keys: tuple[str, ...]) -> list[str]:
        return [key for key in keys if getattr(original, key) != getattr(config, key)]

    then, now = (
        {
            n: (judge.model_dump(exclude=OPERATIONAL), c.parser_of(n))
            for n, judge in c.judges.items()
        }
        for c in (original, config)
    )
    judges = {name for name in then | now if then.get(name) != now.get(name)}
    return Departures(changed(_DATA), sorted(config.with_panels(judges)), changed(_METHOD))
