"""Dataset readers: `(sources, **options) -> Dataset`. To add one, add its line here."""

import zipfile
from collections.abc import Callable
from typing import Any

from judgeaudit.dataset.model import Dataset, Source
from judgeaudit.dataset.readers import (
    alpaca_eval,
    extractive_qa,
    fastchat,
    inspect_logs,
    llmbar,
    nq301,
    pandalm,
    peer_rank,
    reward_bench,
)
from judgeaudit.errors import InputError

READERS: dict[str, Callable[..., Dataset]] = {
    "inspect": inspect_logs.read,
    "alpaca-eval": alpaca_eval.read,
    "fastchat": fastchat.read,
    "extractive-qa": extractive_qa.read,
    "reward-bench-2": reward_bench.read,
    "llmbar": llmbar.read,
    "nq301": nq301.read,
    "pandalm": pandalm.read,
    "peer-rank": peer_rank.read,
}


def read_with(
    reader: Callable[..., Dataset], sources: list[Source], options: dict[str, Any], name: str
) -> Dataset:
    try:
        return reader(sources, **options)
    except (LookupError, TypeError, AttributeError, ValueError, zipfile.BadZipFile) as error:
        names = ", ".join(source.name for source in sources[:5])
        cause = f"it expected the field {error}" if isinstance(error, KeyError) else repr(error)
        raise InputError(
            f"The reader {name} cannot read {names}: {cause}. Is that the right reader?"
        ) from error
