"""A local model's logits for the token that follows each prompt of a batch."""

import inspect
from typing import Any

import torch
from transformers.cache_utils import DynamicLayer, DynamicSlidingWindowLayer

from judgeaudit.core.sequences import shared_length

Tokens = list[int]


def padded(model: Any, prompts: list[Tokens], side: str) -> dict[str, Any]:
    def stacked(rows: list[Tokens], filler: int) -> Any:
        tensors = [torch.tensor(row) for row in rows]
        return torch.nn.utils.rnn.pad_sequence(tensors, True, filler, side).to(model.device)

    masks = [[1] * len(prompt) for prompt in prompts]
    filler = model.generation_config.pad_token_id
    return {"input_ids": stacked(prompts, filler), "attention_mask": stacked(masks, 0)}


class NextToken:
    def __init__(self, model: Any) -> None:
        self._model, self.seq2seq = model, model.config.is_encoder_decoder
        takes = inspect.signature(model.forward).parameters
        self._keeps_some = "logits_to_keep" in takes
        # transformers renamed it during version 5.
        self._cache_name = next((n for n in ("cache", "past_key_values") if n in takes), "")
        self._shares_openings = bool(self._cache_name) and self._keeps_some

    def __call__(self, prompts: list[Tokens], written: Tokens) -> Any:
        """`written` is the start of the reply."""
        model = self._model
        if self.seq2seq:
            start = [[model.generation_config.decoder_start_token_id, *written]] * len(prompts)
            decoded = torch.tensor(start, device=model.device)
            batch = padded(model, prompts, "right")
            return model(**batch, decoder_input_ids=decoded, use_cache=False).logits[:, -1]
        prompts = [prompt + written for prompt in prompts]
        skipped, cache = self._read_opening(prompts)
        batch = padded(model, prompts, "right")
        batch["input_ids"] = batch["input_ids"][:, skipped:]
        batch |= {self._cache_name: cache} if skipped else {"use_cache": False}
        last = torch.tensor([len(prompt) - skipped - 1 for prompt in prompts], device=model.device)
        if self._keeps_some:
            return model(**batch, logits_to_keep=last).logits.diagonal().T
        return model(**batch).logits[range(len(prompts)), last]

    def _read_opening(self, prompts: list[Tokens]) -> tuple[int, Any]:
        """Prompts in a batch share their instructions and question, which are read only once."""
        shared = min(shared_length(prompts), min(map(len, prompts)) - 1)
        if not (self._shares_openings and shared > 0 and len(prompts) > 1):
            return 0, None
        opening = torch.tensor([prompts[0][:shared]], device=self._model.device)
        cache = self._model(opening, use_cache=True, logits_to_keep=1).get(self._cache_name)
        # A hybrid model's recurrent state cannot be copied out to a batch.
        kinds = {type(layer) for layer in getattr(cache, "layers", [None])}
        if not kinds <= {DynamicLayer, DynamicSlidingWindowLayer}:
            self._shares_openings = False
            return 0, None
        cache.batch_repeat_interleave(len(prompts))
        return shared, cache
