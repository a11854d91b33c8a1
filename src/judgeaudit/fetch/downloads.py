"""The table of pinned downloads."""

import csv
from dataclasses import dataclass

from judgeaudit.paths import BUNDLED
from judgeaudit.study.load import Study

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


def downloads_of(study: Study) -> list[Download]:
    dataset = study.config.reader
    if dataset is None or dataset.files:
        return []
    with (BUNDLED / "data" / "downloads.tsv").open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))
    return [Download(**row) for row in rows if row.pop("reader") == dataset.reader]
