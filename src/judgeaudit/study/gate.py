"""The keys of a release gate."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from judgeaudit.study.base import Section


class Bound(Section):
    metric: str
    min: float | None = None
    max: float | None = None
    judge: str | None = None
    """By default every judge."""
    subject: str | None = None
    slice: str | None = None
    """By default overall, for each criterion."""
    probe: str | None = None
    """By default the baseline or, for a metric of probes, every probe."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError(f"give {self.metric} a min, a max or both.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError(f"the min of {self.metric} is above its max.")
        return self


class Gate(Section):
    bounds: list[Bound] = Field(default_factory=list)
    min_coverage: float = Field(0.95, ge=0, le=1)


def _in_full(gate: Any) -> Any:
    """A gate may be just its list of bounds, or name each metric as a key."""
    if isinstance(gate, list):
        return {"bounds": gate}
    if not isinstance(gate, dict):
        return gate
    rest = {key: value for key, value in gate.items() if str(key).strip() in Gate.model_fields}
    more, listed = [], rest.get("bounds") or []
    for metric in (key for key in gate if key not in rest):
        if not isinstance(gate[metric], dict):
            raise ValueError(
                f"{metric} needs a bound, as in {metric}: {{min: 0.8}}. Beside metrics, a gate "
                "takes min_coverage and bounds."
            )
        more.append({"metric": metric, **gate[metric]})
    return rest | {"bounds": listed + more} if more and isinstance(listed, list) else rest


GateEntry = Annotated[
    Gate, BeforeValidator(_in_full, json_schema_input_type=Gate | list[Bound] | dict[str, Any])
]
