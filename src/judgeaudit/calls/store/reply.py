"""What a call gave."""

from dataclasses import asdict, dataclass, field
from typing import Any

from judgeaudit.core.hashing import canonical_json
from judgeaudit.core.statuses import Status


@dataclass
class Reply:
    text: str = ""
    status: Status = Status.OK
    version: str = ""
    """The model's version, as its server reported it."""
    input_tokens: int | None = None
    output_tokens: int | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    """Of each label, where the model scored them."""
    tokens: list[Any] = field(default_factory=list)
    """[offset in the text, {token: log-probability}]. Older replies have it only at their ends."""
    verdict: str = ""
    """Where a function returned a verdict, and there is nothing to parse."""
    cached_tokens: int = field(default=0, compare=False)
    """Those of the input that the server had cached. It prices the call, and is not stored."""

    def as_json(self) -> str:
        given = {key: value for key, value in vars(self).items() if value != _BLANK[key]}
        given.pop("cached_tokens", None)
        return canonical_json(given | {"text": self.text})


_BLANK = asdict(Reply())
