"""Data as scripts, since a page that is opened from file:// cannot fetch."""

import base64
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import to_json

from judgeaudit.stats.arrays import Array


def write_script(folder: Path, name: str, data: Any) -> None:
    text = to_json(data, inf_nan_mode="null", ensure_ascii=True)
    (folder / f"{name}.js").write_bytes(b'judgeaudit.loaded("%b",%b);\n' % (name.encode(), text))


def packed(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data, 1)).decode()


def packed_numbers(numbers: Array) -> str:
    """Whole numbers from 0, in as few bytes each as the largest needs."""
    return packed(numbers.astype(np.min_scalar_type(numbers.max(initial=0))).tobytes())
