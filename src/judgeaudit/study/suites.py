"""A suite is one name for several studies, such as the data sets of one paper."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import Field, ValidationError

from judgeaudit.core.errors import InputError
from judgeaudit.study.base import Section, Texts
from judgeaudit.study.load import Study, bundled_studies, find_study, load_study
from judgeaudit.study.mistakes import invalid
from judgeaudit.study.yaml_text import read_yaml


class SuiteConfig(Section):
    title: str = ""
    description: str = ""
    studies: Texts = Field(min_length=1)
    """Bundled names, or paths relative to this file."""


@dataclass(frozen=True)
class Suite:
    name: str
    path: Path
    config: SuiteConfig

    @property
    def members(self) -> list[Study]:
        bundled = bundled_studies()
        listed = dict.fromkeys(self.config.studies)
        return [load_study(n if n in bundled else self.path.parent / n) for n in listed]


def suite_of(name_or_path: str | Path) -> Suite | None:
    """None where it is a study."""
    given, path = str(name_or_path), find_study(name_or_path)
    document = read_yaml(path, given)
    if not (isinstance(document, dict) and "studies" in document):
        return None
    try:
        return Suite(path.stem, path.absolute(), SuiteConfig.model_validate(document))
    except ValidationError as error:
        raise invalid(error, document, given) from None


def load_studies(names_or_paths: list[str] | str) -> tuple[dict[str, Study], list[Suite]]:
    """The studies by name, those of suites too; and the suites."""
    studies, suites, paths = dict[str, Study](), dict[str, Suite](), dict[str, Path]()
    for given in [names_or_paths] if isinstance(names_or_paths, str) else names_or_paths:
        suite = suite_of(given)
        found = suite.members if suite else [load_study(given)]
        named: list[Study | Suite] = [*found, *filter(None, [suite])]
        for one in named:
            if not (other := paths.setdefault(one.name, one.path)).samefile(one.path):
                both = f"{other} and {one.path}"
                raise InputError(f"{both} would both write results/{one.name}. Rename one.")
        studies |= {study.name: study for study in found}
        suites |= {suite.name: suite} if suite else {}
    return studies, list(suites.values())
