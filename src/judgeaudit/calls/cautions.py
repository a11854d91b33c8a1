"""What a reader should know about the replies that a judge or a writer was given."""

from collections.abc import Iterator, Sequence
from typing import Any

from judgeaudit.calls.endpoint import Endpoint
from judgeaudit.calls.replay import Replay
from judgeaudit.calls.served import breaks_requirement, is_other_model
from judgeaudit.core.errors import JudgeauditError
from judgeaudit.study.judges import LocalJudge


def _versions(endpoint: Endpoint, found: Replay[Any]) -> dict[str, int]:
    """How many of its replies name each."""
    served = sorted(found.served.items())
    return {version: len(keys) for (name, version), keys in served if name == endpoint.name}


def _from_others(endpoint: Endpoint, versions: dict[str, int]) -> str:
    others = {v: replies for v, replies in versions.items() if is_other_model(endpoint.spec, v)}
    meant = getattr(endpoint.spec, "real_model", "")
    return (
        f"{sum(others.values()):,} of the {sum(versions.values()):,} replies of {endpoint.name} "
        f"come from {', '.join(others)}, and not from {meant}."
        if others
        else ""
    )


def check_models(endpoints: Sequence[Endpoint], found: Replay[Any]) -> None:
    for endpoint in endpoints:
        versions = _versions(endpoint, found)
        if any(breaks_requirement(endpoint.spec, version) for version in versions):
            raise JudgeauditError(
                f"{_from_others(endpoint, versions)} It sets require_model, so name that model as "
                "expected_model, or run `judgeaudit cache forget STUDY --status other_model`."
            )


def cautions(endpoints: Sequence[Endpoint], found: Replay[Any]) -> Iterator[str]:
    for endpoint in {endpoint.name: endpoint for endpoint in endpoints}.values():
        yield from _of_versions(endpoint, _versions(endpoint, found))
        checks = found.checks.get(endpoint.name, ())
        yield from filter(None, (check.warning(endpoint.name) for check in checks))
    main = endpoints[0]
    if found.predates_imports:
        yield (
            f"Some replies of {main.name} were stored with no record of the modules that it "
            "imports. If you edited those before upgrading, set version: on it to start afresh."
        )
    if found.lacks_probabilities and main.identity.get("parameters", {}).get("logprobs"):
        yield (
            f"Warning: {main.name} asks for logprobs, and its server ignored that, so some or "
            "all of its verdicts have no probabilities."
        )


def _of_versions(endpoint: Endpoint, versions: dict[str, int]) -> Iterator[str]:
    spec, name = endpoint.spec, endpoint.name
    if others := _from_others(endpoint, versions):
        yield (
            f"Warning: {others} If that is the model that you mean, name it as expected_model. "
            "To accept no other, set require_model: true."
        )
    # An earlier release stored "main" in place of a local model's commit.
    if "main" in versions and isinstance(spec, LocalJudge) and spec.mode == "score":
        yield (
            f"Some replies of {name} were scored by an earlier release, which could take the wrong "
            "token for a model with no chat template. If it is one, set version: on it."
        )
    if (
        len(own := [v for v in versions if v not in ("", "main") and not is_other_model(spec, v)])
        > 1
    ):
        yield (
            f"Warning: the replies of {name} come from several model versions: "
            f"{', '.join(own)}. Set a new version: on it to start afresh."
        )
