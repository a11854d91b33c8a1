"""What one judge said in one trial."""

import math
from typing import NamedTuple

from judgeaudit.core.statuses import Status


class Judgement(NamedTuple):
    status: Status
    reply: str
    value: float = math.nan
    """The verdict, where the reply needs no parsing."""
    probabilities: str = ""
    score: float = math.nan
