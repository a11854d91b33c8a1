"""Finding a study by name or path, and checking it."""

import contextlib
import fnmatch
import glob
import os
import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from judgeaudit.core import limits
from judgeaudit.core.errors import InputError, suggest
from judgeaudit.core.files import visible
from judgeaudit.core.paths import BUNDLED, PROMPTS, STUDIES, with_home
from judgeaudit.study import wildcards
from judgeaudit.study.base import ABOUT_VERDICTS, OF_ANSWERS, TableFile
from judgeaudit.study.checks import check_distinct
from judgeaudit.study.config import StudyConfig
from judgeaudit.study.downloads import downloads_of
from judgeaudit.study.expressions import root_fields
from judgeaudit.study.idle_keys import idle_keys
from judgeaudit.study.judges import RecordedJudge
from judgeaudit.study.mistakes import invalid
from judgeaudit.study.yaml_text import Document, as_setting, read_document, read_yaml

BUNDLED_PREFIX = "bundled:"
"""Marks a path under data/ or a paper's folder, so that a bundled study can be copied anywhere."""
DOWNLOAD_PREFIX = "download:"
"""Marks a path among the study's downloads."""
_INCLUDED = re.compile(r"""\{%[-+]?\s*(?:include|import|from|extends)\s*["']([^"']+)["']""")


class FoundFile(NamedTuple):
    name: str
    """As the study would write it."""
    path: Path
    wildcards: dict[str, str]
    """What each of them stands for in this file's name."""
    cells: Any = None
    """Its table of text, where they are in memory and there is no file."""


@dataclass(frozen=True)
class Study:
    name: str
    path: Path
    config: StudyConfig
    document: dict[str, Any] = field(default_factory=dict)
    """The keys as they were written."""
    only_files: dict[str, Path] | None = None
    """For a study from a bundle: where each path leads. It can read nothing else."""
    warnings: tuple[str, ...] = field(default=(), compare=False)
    """Where its file may not say what its writer meant."""
    fetched: dict[str, Path] = field(default_factory=dict, compare=False, repr=False)
    """Where each download is, by its address, once it has been fetched."""
    _found: dict[str, list[FoundFile]] = field(default_factory=dict, compare=False, repr=False)
    """Wildcards are followed once, so that all of a run's steps see the same files."""

    @property
    def folder(self) -> Path:
        return self.path.parent

    @property
    def is_bundled(self) -> bool:
        return self.path.is_relative_to(STUDIES)

    def file(self, written: str) -> Path:
        """The file that a path in the study stands for, which must exist."""
        if self.only_files is not None:
            if written not in self.only_files or not self.only_files[written].is_file():
                raise InputError(f"The bundle lacks the file {written!r}.")
            return self.only_files[written]
        if written.startswith(BUNDLED_PREFIX):
            places = (BUNDLED / "data", *sorted(STUDIES.iterdir()))
            paths = [place / written.removeprefix(BUNDLED_PREFIX) for place in places]
            path = next(filter(Path.is_file, paths), paths[0])
        else:
            path = self.folder / with_home(written)
        if path.is_dir():
            raise InputError(
                f"{self.path.name} names {written!r}, which is a folder. To read the files in it, "
                f"use a wildcard, as in '{wildcards.for_parts(written, path)}'."
            )
        if not path.is_file():
            raise InputError(
                f"{self.path.name} names the file {written!r}, which does not exist. "
                f"Paths are relative to the study file, so this is {path}."
            )
        return path

    def files(self, written: str) -> list[FoundFile]:
        """The files that a path with wildcards stands for. One of that very name comes first."""
        if written.startswith(DOWNLOAD_PREFIX):
            return self._among_downloads(written.removeprefix(DOWNLOAD_PREFIX))
        if written not in self._found:
            self._found[written] = self._find(written)
        return self._found[written]

    def as_written(self, path: Path) -> str:
        """How this study, or a copy here of a bundled one, names a file."""
        is_kept = path.is_absolute() or self.is_bundled
        relative = path if is_kept else os.path.relpath(path.resolve(), self.folder.resolve())
        return as_setting(relative)

    def hold(self, name: str, cells: Any) -> None:
        """Have a name stand for a table in memory."""
        self._found[name] = [FoundFile(name, Path(name), {}, cells)]

    def _among_downloads(self, written: str) -> list[FoundFile]:
        pinned = {download.path: download.url for download in downloads_of(self.config)}
        found = {written: {}} if written in pinned else wildcards.matching(written, pinned)
        if not found:
            problem = f"{self.path.name}: no file under downloads fits {written!r}."
            raise InputError(f"{problem} {suggest(written, pinned)}")
        addresses = ((pinned[path], parts) for path, parts in found.items())
        return [FoundFile(url, self.fetched.get(url, Path(url)), parts) for url, parts in addresses]

    def _find(self, written: str) -> list[FoundFile]:
        try:
            return [FoundFile(written, self.file(written), {})]
        except InputError:
            if not wildcards.has_wildcards(written):
                raise
        names = self.only_files or wildcards.on_disk(written, self.folder)
        if not (found := wildcards.matching(written, names)):
            raise InputError(
                f"{self.path.name} names the files {written!r}, and none fits. Paths are relative "
                f"to the study file, in {self.folder}, and a wildcard holds no /."
            )
        return [FoundFile(name, self.file(name), parts) for name, parts in found.items()]

    def dataset_files(self) -> list[str]:
        """The reader's files. A path with * is first taken as a shell would, with ? and [ ] too."""
        files = []
        for written in self.config.reader.files if self.config.reader else ():
            matching: Iterable[str] = glob.iglob(written, root_dir=self.folder)  # noqa: PTH207
            if self.only_files is not None:
                matching = fnmatch.filter(self.only_files, written)
            found = wildcards.bounded(written, matching) if "*" in written else []
            files += found or [file.name for file in self._find(written)]
        return files

    def shares_answers_file(self, spec: TableFile | RecordedJudge | None) -> bool:
        if not (self.config.answers and spec and spec.path):
            return False
        try:
            own = {file.path for file in self.files(spec.path)}
        except InputError:  # It may still be to come, as a raters' sheet is.
            return False
        return any(file.path in own for file in self.files(self.config.answers.path))

    def verdict_columns(self) -> list[str]:
        """The columns of the answers' own file that labels or verdicts are read from."""
        readers = [self.config.labels, *self.config.judges_of(RecordedJudge).values()]
        same = [spec for spec in readers if spec and self.shares_answers_file(spec)]
        names = {name for spec in same for ours in ABOUT_VERDICTS for name in spec.names_of(ours)}
        names |= {name for spec in same for name in getattr(spec, "score_columns", ())}
        reached = {field for name in names for field in root_fields(name)}
        return sorted(names | {field for field in reached if field.casefold() not in OF_ANSWERS})

    def prompt_file(self, written: str) -> Path:
        if re.search(r"\n|{{", written):
            raise InputError(
                f"{self.path.name}: a prompt is given by name. Save its text in a file beside the "
                "study, and write prompt: mine.j2."
            )
        bundled = bundled_prompts()
        if written in bundled and written not in (self.only_files or {}):
            return PROMPTS / f"{written}.j2"
        if not (Path(written).suffix or self.only_files or (self.folder / written).is_file()):
            problem = f"{written!r} is neither a bundled prompt nor a file."
            raise InputError(f"{self.path.name}: {problem} {suggest(written, bundled)}")
        return self.file(written)

    def included_files(self, prompt: str) -> dict[str, str]:
        """What a prompt includes from beside it: each name as included, and as the study's path."""
        file, found = self.prompt_file(prompt), dict[str, str]()
        waiting = [] if file.parent == PROMPTS else [file]
        while waiting:
            for name in _INCLUDED.findall(waiting.pop().read_text("utf-8", errors="replace")):
                written = posixpath.normpath(posixpath.join(posixpath.dirname(prompt), name))
                # One that is not there, or that is the prompt's own name, is a bundled one.
                with contextlib.suppress(InputError):
                    if name not in found and (path := self.file(written)) != file:
                        found[name] = written
                        waiting.append(path)
        return found


def bundled_prompts() -> list[str]:
    return sorted(path.stem for path in visible(PROMPTS, "[!_]*.j2"))


def bundled_studies() -> dict[str, Path]:
    return dict(sorted((path.stem, path) for path in visible(STUDIES, "**/[!_]*.yaml")))


def default_studies() -> list[str]:
    return list(read_yaml(BUNDLED / "config" / "config.yaml", "config.yaml")["studies"])


def find_study(name_or_path: str | Path) -> Path:
    given = str(name_or_path)
    bundled = bundled_studies()
    path = bundled.get(given, Path(given))
    if not path.is_file():
        nearby = [str(found) for found in visible(path.parent, "*.y*ml")]
        hint = suggest(given, [*bundled, *nearby])
        raise InputError(f"{given!r} is neither a bundled study nor a file. {hint}")
    if path.stem.casefold() == "reference" or re.search(r"^\.|[{}\x00-\x1f]", path.stem):
        rule = "a study's name cannot be 'reference', start with a dot or hold a brace"
        raise InputError(f"{given}: {rule}. Rename the file.")
    return path


def load_study(name_or_path: str | Path) -> Study:
    given, path = str(name_or_path), find_study(name_or_path)
    document, warnings = _read_document(path, given, left_out := list[str]())
    if "studies" in document:
        names = re.sub(r"[][']", "", str(document["studies"]))
        raise InputError(f"{given} is a suite, and this takes one study. Name one of {names}.")
    try:
        study = study_from(document, path, given)
    except InputError as error:
        needed = [f"{given}: only leaves out {n!r}." for n in left_out if repr(n) in str(error)]
        raise InputError("\n".join([str(error), *needed, *warnings])) from None
    return replace(study, warnings=warnings + study.warnings)


def study_from(
    document: dict[str, Any], path: Path, given: str, only_files: dict[str, Path] | None = None
) -> Study:
    try:
        config = StudyConfig.model_validate(document)
        check_distinct(config)
        warnings = tuple(f"{given}: {idle}" for idle in idle_keys(config))
        return Study(path.stem, path.absolute(), config, document, only_files, warnings)
    except ValidationError as error:
        raise invalid(error, document, given) from None
    except ValueError as error:
        raise InputError(f"{given}: {error}") from None


def _read_document(
    path: Path, given: str, left_out: list[str], children: tuple[Path, ...] = ()
) -> Document:
    """The file's keys, with `extends` and `only` applied. `left_out` gets the judges that go."""
    document, warnings = read_document(path, given)
    if not isinstance(document, dict):
        raise InputError(f"{given} is not a study: it needs keys such as task, answers and judges.")
    if base := str(document.pop("extends", None) or ""):
        # In another folder, the paths in it would lead elsewhere.
        known = {found.name: found for found in path.parent.glob("*.y*ml")} | bundled_studies()
        if base not in known:
            problem = f"{base!r} is no bundled study, and no file in this study's folder."
            raise InputError(f"{given}: extends: {problem} {suggest(base, known)}")
        if known[base] in children or len(children) > limits.STUDY_DEPTH:
            raise InputError(f"{given}: extends: {base!r} leads round in a circle, or too far.")
        inherited, earlier = _read_document(known[base], base, left_out, (*children, path))
        if all(isinstance(keys.get("judges"), dict) for keys in (inherited, document)):
            document["judges"] = inherited["judges"] | document["judges"]
        document, warnings = inherited | document, earlier + warnings
    only, judges = document.pop("only", None), document.get("judges")
    if only is not None and isinstance(judges, dict):
        names = [str(name) for name in (only if isinstance(only, list) else [only])]
        judges = {str(name): judge for name, judge in judges.items()}
        for name in names:
            if name not in judges:
                raise InputError(f"{given}: only: no judge is {name!r}. {suggest(name, judges)}")
        left_out += [name for name in judges if name not in names]
        document["judges"] = {name: judges[name] for name in names}
    return Document(document, warnings)
