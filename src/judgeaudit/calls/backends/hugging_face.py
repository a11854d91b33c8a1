"""A causal or sequence-to-sequence model that writes replies, or scores labels."""

import json
from pathlib import Path
from typing import Any

import huggingface_hub
import torch
import transformers
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, LogitsProcessorList

from judgeaudit.calls.backends.label_scores import LabelScorer
from judgeaudit.calls.backends.next_token import NextToken, Tokens, padded
from judgeaudit.calls.endpoint import Request
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.statuses import Status
from judgeaudit.study.models import LocalModel
from judgeaudit.tables.records import Messages

_TOKEN_IDS = ("bos_token_id", "decoder_start_token_id", "forced_bos_token_id")


def _commit_of(name: str, revision: str) -> str:
    """The hub's cache keeps each snapshot in a folder that is named after its commit."""
    config = huggingface_hub.try_to_load_from_cache(name, "config.json", revision=revision)
    return Path(config).parent.name if isinstance(config, str) else ""


class Model:
    def __init__(self, spec: LocalModel, folder: Path) -> None:
        self.spec = spec
        is_folder = (folder / spec.model).is_dir()
        source = str(folder / spec.model) if is_folder else spec.model
        pinned = {"revision": spec.revision, "trust_remote_code": False}
        config = transformers.AutoConfig.from_pretrained(source, **pinned)
        self.seq2seq = config.is_encoder_decoder
        kind = AutoModelForSeq2SeqLM if self.seq2seq else AutoModelForCausalLM
        self.model = kind.from_pretrained(source, dtype=getattr(torch, spec.dtype), **pinned)
        self.model.to(spec.device or ("cuda" if torch.cuda.is_available() else "cpu")).eval()
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(source, **pinned)
        self.version = "" if Path(source).is_dir() else _commit_of(source, spec.revision)
        own = self.model.generation_config
        listed = own.eos_token_id if isinstance(own.eos_token_id, list) else [own.eos_token_id]
        self.ends = sorted({self.tokenizer.eos_token_id, *listed} - {None})
        # The model's own penalties and sampling would change replies, and are in no call's key.
        self.model.generation_config = transformers.GenerationConfig(
            **{name: getattr(own, name, None) for name in _TOKEN_IDS},
            eos_token_id=self.ends or None,
            pad_token_id=self.tokenizer.pad_token_id or 0,
        )
        of_text = config if self.seq2seq else config.get_text_config()
        positions = getattr(of_text, "max_position_embeddings", None)
        self.window = positions or self.tokenizer.model_max_length
        self._scorer = LabelScorer(NextToken(self.model), self.tokenizer, self.ends, spec)

    def answer(self, requests: list[Request]) -> list[Reply]:
        replies: dict[int, Reply] = {}
        groups: dict[tuple[str, ...], list[int]] = {}
        prompts = [self._encode(json.loads(request.payload.json)) for request in requests]
        for place, (request, prompt) in enumerate(zip(requests, prompts, strict=True)):
            labels = tuple(sorted(request.labels))
            room = 0 if self.seq2seq else 8 if labels else self.spec.max_tokens
            if len(prompt) + room > self.window:
                text = f"The prompt's {len(prompt)} tokens, and {room} for the reply, are over the "
                text += f"model's context window of {self.window}."
                replies[place] = Reply(text, Status.ERROR)
            else:
                groups.setdefault(labels, []).append(place)
        for labels, places in groups.items():
            # Seeded by its key, a call's randomness does not depend on its batch.
            seeds = [int(requests[place].key[:15], 16) for place in places]
            batch = [prompts[place] for place in places]
            with torch.inference_mode():
                done = self._scorer(batch, labels, seeds) if labels else self._write(batch, seeds)
            replies.update(zip(places, done, strict=True))
        for place, reply in replies.items():
            reply.version, reply.input_tokens = self.version, len(prompts[place])
        return [replies[place] for place in range(len(requests))]

    def _encode(self, messages: Messages) -> Tokens:
        messages = [{**m, "content": self._as_plain_text(m["content"])} for m in messages]
        if self.tokenizer.chat_template:
            text = self.tokenizer.apply_chat_template(
                messages, add_generation_prompt=True, tokenize=False
            )
            return self.tokenizer.encode(text, add_special_tokens=False, verbose=False)
        return self.tokenizer.encode("\n\n".join(m["content"] for m in messages), verbose=False)

    def _as_plain_text(self, text: str) -> str:
        """An answer that spells a control token, such as the end of a turn, must not be one."""
        for token in self.tokenizer.added_tokens_decoder.values():
            if token.special and token.content in text:
                text = text.replace(token.content, f"{token.content[0]} {token.content[1:]}")
        return text

    def _write(self, prompts: list[Tokens], seeds: list[int]) -> list[Reply]:
        generators = [torch.Generator().manual_seed(seed) for seed in seeds]

        def sample(_: Any, scores: Any) -> Any:
            # The largest of the logits plus Gumbel noise is a draw from their distribution.
            uniform = torch.stack([torch.rand(scores.shape[-1], generator=g) for g in generators])
            return scores / self.spec.temperature - (-uniform.log()).log().to(scores.device)

        batch = padded(self.model, prompts, "right" if self.seq2seq else "left")
        written = self.model.generate(
            **batch,
            do_sample=False,
            num_beams=1,
            max_new_tokens=self.spec.max_tokens,
            logits_processor=LogitsProcessorList([sample] * bool(self.spec.temperature)),
        )
        replies = []
        for tokens in written[:, 1 if self.seq2seq else batch["input_ids"].shape[1] :].tolist():
            end = next((place for place, token in enumerate(tokens) if token in self.ends), None)
            text = self.tokenizer.decode(tokens[:end], skip_special_tokens=True)
            status = Status.TRUNCATED if end is None else Status.OK
            replies.append(Reply(text, status, output_tokens=len(tokens[:end])))
        return replies
