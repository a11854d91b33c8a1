"""Hashes that are the same on every machine."""

import hashlib
import json
from pathlib import Path
from typing import Any

# Call keys hash this text, so its form can never change.
canonical_json = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def hash_value(value: Any) -> str:
    return hashlib.sha256(canonical_json(value).encode()).hexdigest()


def hash_file(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def seed_from(*parts: Any) -> int:
    return int(hash_value(parts)[:8], 16)
