"""Whether the model that answered is the one that was asked for."""

import re
from functools import lru_cache

from judgeaudit.study.models import Called, OpenAIModel

AFTER_FALLBACK = " (after a fallback)"
"""Ends the stored version of a reply that a gateway says it got from another model."""
_ROUTING = re.compile(r"(\.gguf|[-:]latest|@main|:(free|nitro|floor|online|exacto))+$")
_SNAPSHOT = re.compile(r"[-@](20\d\d-?\d\d-?\d\d|\d\d-\d\d(?:\d\d)?|[0-2]\d{3}|00\d|\d{6}|\w{40})$")


@lru_cache(256)
def _parts(name: str) -> tuple[list[str], str]:
    """The name's path from its end, and the date or revision of its snapshot."""
    name, *snapshot = _SNAPSHOT.split(_ROUTING.sub("", name.strip().casefold()))
    return re.split(r"[/\\]", name)[::-1], "".join(snapshot).replace("-", "")


def _same_name(asked: str, served: str) -> bool:
    steps = zip(_parts(asked)[0], _parts(served)[0], strict=False)
    return all(one == other for one, other in steps)


def same_model(asked: str, served: str) -> bool:
    """Either name may add a provider or a snapshot that the other leaves out."""
    snapshots = {_parts(asked)[1], _parts(served)[1]} - {""}
    return _same_name(asked, served) and len(snapshots) < 2


def is_other_model(spec: Called, version: str) -> bool:
    """`version` is as a reply stores it. A reply that names no model cannot be told apart."""
    if not isinstance(spec, OpenAIModel) or not version:
        return False
    # A gateway may repeat the alias. Where both names fit, expected_model says which snapshot.
    meant = spec.real_model if _same_name(spec.real_model, version) else spec.model
    return not same_model(meant, version)


def breaks_requirement(spec: Called, version: str) -> bool:
    return isinstance(spec, OpenAIModel) and spec.require_model and is_other_model(spec, version)
