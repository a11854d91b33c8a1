"""A study's pinned downloads, and the readers that papers' folders bring."""

import csv
from dataclasses import dataclass
from pathlib import Path

from judgeaudit.core.files import visible
from judgeaudit.core.paths import STUDIES
from judgeaudit.study.config import StudyConfig

RAW_FILES = "https://raw.githubusercontent.com/"
HUB = "https://huggingface.co/"


@dataclass(frozen=True)
class Download:
    repo: str
    commit: str
    path: str
    sha256: str

    @property
    def location(self) -> str:
        """Its place in the mirror and in the cache."""
        return f"{self.repo}/{self.commit}/{self.path}"

    @property
    def url(self) -> str:
        if self.repo.startswith("datasets/"):
            return f"{HUB}{self.repo}/resolve/{self.commit}/{self.path}"
        return RAW_FILES + self.location


def paper_readers() -> dict[str, Path]:
    """Each is a module with a function `read`, and is named after its file."""
    return {path.stem.replace("_", "-"): path for path in visible(STUDIES, "*/*.py")}


def downloads_of(config: StudyConfig) -> list[Download]:
    """Those that the study lists, or else those in its reader's folder."""
    dataset, pinned = config.reader, config.downloads
    if pinned:
        return [Download(pinned.repo, pinned.commit, *file) for file in pinned.files.items()]
    if dataset is None or dataset.files or dataset.reader not in paper_readers():
        return []
    table = paper_readers()[dataset.reader].with_name("downloads.tsv")
    with table.open(encoding="utf-8", newline="") as stream:
        return [Download(**row) for row in csv.DictReader(stream, delimiter="\t")]
