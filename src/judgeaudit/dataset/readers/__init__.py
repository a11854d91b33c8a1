"""Dataset readers: `(sources, **options) -> Dataset`. To add one, add its line here."""

from collections.abc import Callable

from judgeaudit.dataset.model import Dataset
from judgeaudit.dataset.readers import (
    extractive_qa,
    llmbar,
    nq301,
    pandalm,
    peer_rank,
    reward_bench,
)

READERS: dict[str, Callable[..., Dataset]] = {
    "extractive-qa": extractive_qa.read,
    "reward-bench-2": reward_bench.read,
    "llmbar": llmbar.read,
    "nq301": nq301.read,
    "pandalm": pandalm.read,
    "peer-rank": peer_rank.read,
}
