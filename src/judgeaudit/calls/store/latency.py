"""How long replies took. No result may depend on that, so it is kept beside the store."""

import contextlib
import json
import uuid
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from judgeaudit.core.files import visible

_FOLDER = "latency"
_QUANTILES = {"median_seconds": 0.5, "p95_seconds": 0.95}


def model_of(request: Mapping[str, Any]) -> str:
    return str(request.get("model") or request["function"])


class Latencies:
    def __init__(self) -> None:
        self._by_model = defaultdict[str, Counter[str]](Counter)

    def add(self, model: str, seconds: float) -> None:
        self._by_model[model][f"{seconds:.2g}"] += 1

    def save(self, cache: Path) -> None:
        if self._by_model:
            with contextlib.suppress(OSError):
                (cache / _FOLDER).mkdir(exist_ok=True)
                path = cache / _FOLDER / f"{uuid.uuid4().hex}.json"
                path.write_text(json.dumps(self._by_model), encoding="utf-8")


def quantiles(cache: Path) -> defaultdict[str, dict[str, float | None]]:
    """By model. One whose calls were imported, or made in batches, has none."""
    import numpy as np

    counts = defaultdict[str, Counter[str]](Counter)
    for path in visible(cache / _FOLDER, "*.json"):
        with contextlib.suppress(OSError, ValueError):  # A killed run may leave half of one.
            for model, own in json.loads(path.read_bytes()).items():
                counts[model].update(own)
    found = defaultdict[str, dict[str, float | None]](lambda: dict.fromkeys(_QUANTILES))
    for model, own in counts.items():
        seconds, weights = list(map(float, own)), list(own.values())
        for name, share in _QUANTILES.items():
            quantile = np.quantile(seconds, share, weights=weights, method="inverted_cdf")
            found[model][name] = float(quantile)
    return found
