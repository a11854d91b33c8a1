"""Dataset readers: `(sources, **options) -> Dataset`. To add one, add its line here."""

from collections.abc import Callable

from judgeaudit.dataset.model import Dataset
from judgeaudit.dataset.readers import llmbar, nq301, pandalm, peer_rank

READERS: dict[str, Callable[..., Dataset]] = {
    "llmbar": llmbar.read,
    "nq301": nq301.read,
    "pandalm": pandalm.read,
    "peer-rank": peer_rank.read,
}
