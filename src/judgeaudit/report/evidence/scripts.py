"""Data as scripts, since a page that is opened from file:// cannot fetch."""

import base64
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic_core import to_json

from judgeaudit.stats.arrays import Array


class Scripts(NamedTuple):
    folder: Path
    edition: str
    """A page that was opened before a rerun must not take the new scripts for its own."""

    def write(self, name: str, data: Any) -> None:
        arguments = to_json([name, data, self.edition], inf_nan_mode="null", ensure_ascii=True)
        (self.folder / f"{name}.js").write_bytes(b"judgeaudit.loaded(...%b);\n" % arguments)


def packed(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data, 1)).decode()


def packed_numbers(numbers: Array) -> str:
    """Whole numbers from 0, in as few bytes each as the largest needs."""
    return packed(numbers.astype(np.min_scalar_type(numbers.max(initial=0))).tobytes())
