"""What calls cost: at the study's price, or else at the one that genai-prices lists."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from importlib import metadata
from typing import NamedTuple

from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.statuses import WRITTEN
from judgeaudit.study.models import Called, OpenAIModel, Price

BATCH_DISCOUNT = 0.5


class Tokens(NamedTuple):
    """Of one call."""

    input: float
    output: float
    """With reasoning."""
    cached: float = 0
    """The part of the input that the server had cached."""


@dataclass(frozen=True)
class Tariff:
    of_tokens: Callable[[Tokens], float]
    per_call: float = 0
    is_listed: bool = False
    """It is not the study's own."""

    def of(self, tokens: Tokens, in_batch: bool) -> float:
        return self.of_tokens(tokens) * (BATCH_DISCOUNT if in_batch else 1) + self.per_call


def list_name() -> str:
    return f"genai-prices {metadata.version('genai-prices')}"


def tariff_of(spec: Called) -> Tariff | None:
    if spec.price is not None:
        return Tariff(partial(_at_stated_price, spec.price), spec.price.call)
    if not isinstance(spec, OpenAIModel):
        return None
    # Always by address. By its name alone, a model on the user's own server would get a price.
    addresses = [url for url in (spec.served_as, spec.base_url) if url and "://" in url]
    if spec.is_private and len(addresses) == 1:
        return None
    for address in addresses:
        at_list_price = partial(_at_list_price, spec.real_model, address)
        try:
            at_list_price(Tokens(1, 1))
        except LookupError:
            continue
        return Tariff(at_list_price, is_listed=True)
    return None


def stated_cost(price: Price, reply: Reply) -> float:
    """From what is stored alone, so with no discount. NaN where a reply's tokens are unknown."""
    unknown = math.nan if reply.status in WRITTEN and (price.input or price.output) else 0
    read, written = (unknown if n is None else n for n in (reply.input_tokens, reply.output_tokens))
    return _at_stated_price(price, Tokens(read, written)) + price.call


def _at_stated_price(price: Price, tokens: Tokens) -> float:
    cached = price.input if price.cached_input is None else price.cached_input
    read = (tokens.input - tokens.cached) * price.input + tokens.cached * cached
    return (read + tokens.output * price.output) / 1e6


@lru_cache(4096)
def _at_list_price(model: str, address: str, tokens: Tokens) -> float:
    import genai_prices

    read, written, cached = map(round, tokens)
    usage = genai_prices.Usage(input_tokens=read, output_tokens=written, cache_read_tokens=cached)
    return float(genai_prices.calc_price(usage, model, provider_api_url=address).total_price)
