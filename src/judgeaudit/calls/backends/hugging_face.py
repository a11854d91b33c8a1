"""A causal or sequence-to-sequence model that writes replies, or scores labels."""

import json
import math
import random
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, LogitsProcessorList

from judgeaudit.calls.endpoint import Request, shared_length
from judgeaudit.calls.store.reply import Reply
from judgeaudit.core.statuses import Status
from judgeaudit.study.models import LocalModel
from judgeaudit.tables.records import Messages

Tokens = list[int]


class Model:
    def __init__(self, spec: LocalModel, folder: Path) -> None:
        self.spec = spec
        source = str(folder / spec.model) if (folder / spec.model).is_dir() else spec.model
        pinned = {"revision": spec.revision, "trust_remote_code": False}
        self.config = transformers.AutoConfig.from_pretrained(source, **pinned)
        self.seq2seq = self.config.is_encoder_decoder
        kind = AutoModelForSeq2SeqLM if self.seq2seq else AutoModelForCausalLM
        self.device = spec.device or ("cuda" if torch.cuda.is_available() else "cpu")
        self.model = kind.from_pretrained(source, dtype=getattr(torch, spec.dtype), **pinned)
        self.model.to(self.device).eval()
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(source, **pinned)
        self.version = getattr(self.config, "_commit_hash", None) or spec.revision
        ends = self.model.generation_config.eos_token_id
        listed = ends if isinstance(ends, list) else [ends]
        self.ends = {self.tokenizer.eos_token_id, *listed} - {None}
        self.pad = self.tokenizer.pad_token_id or 0
        positions = getattr(self.config, "max_position_embeddings", None)
        self.window = positions or self.tokenizer.model_max_length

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
                done = self._score(batch, labels, seeds) if labels else self._write(batch, seeds)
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

    def _padded(self, prompts: list[Tokens], side: str) -> dict[str, Any]:
        def padded(rows: list[Any], value: int) -> Any:
            tensors = [torch.tensor(row) for row in rows]
            return torch.nn.utils.rnn.pad_sequence(tensors, True, value, side).to(self.device)

        masks = [[1] * len(prompt) for prompt in prompts]
        return {"input_ids": padded(prompts, self.pad), "attention_mask": padded(masks, 0)}

    def _write(self, prompts: list[Tokens], seeds: list[int]) -> list[Reply]:
        generators = [torch.Generator().manual_seed(seed) for seed in seeds]

        def sample(_: Any, scores: Any) -> Any:
            # The largest of the logits plus Gumbel noise is a draw from their distribution.
            uniform = torch.stack([torch.rand(scores.shape[-1], generator=g) for g in generators])
            return scores / self.spec.temperature - (-uniform.log()).log().to(scores.device)

        batch = self._padded(prompts, "right" if self.seq2seq else "left")
        written = self.model.generate(
            **batch,
            do_sample=False,
            num_beams=1,
            max_new_tokens=self.spec.max_tokens,
            pad_token_id=self.pad,
            logits_processor=LogitsProcessorList([sample] * bool(self.spec.temperature)),
        )
        replies = []
        for tokens in written[:, 1 if self.seq2seq else batch["input_ids"].shape[1] :].tolist():
            end = next((place for place, token in enumerate(tokens) if token in self.ends), None)
            text = self.tokenizer.decode(tokens[:end], skip_special_tokens=True)
            status = Status.TRUNCATED if end is None else Status.OK
            replies.append(Reply(text, status, output_tokens=len(tokens[:end])))
        return replies

    def _score(
        self, prompts: list[Tokens], labels: tuple[str, ...], seeds: list[int]
    ) -> list[Reply]:
        """The labels' probabilities when the model may write nothing else."""
        end = min(self.ends)
        spelled = [(*self.tokenizer.encode(x, add_special_tokens=False), end) for x in labels]
        if len(set(spelled)) < len(labels):
            raise ValueError(f"its tokenizer cannot tell the markers {labels} apart. Set markers.")
        chances = torch.ones(len(prompts), len(labels), dtype=torch.float64)
        # Only where the labels' spellings part does the model have a choice.
        for stem in sorted({tokens[:n] for tokens in spelled for n in range(len(tokens))}):
            follows = {p: t[len(stem)] for p, t in enumerate(spelled) if t[: len(stem)] == stem}
            choices = sorted(set(follows.values()))
            if len(choices) > 1:
                logits = self._next_logits(prompts, list(stem))
                shares = logits[:, choices].cpu().double().softmax(-1)
                for place, token in follows.items():
                    chances[:, place] *= shares[:, choices.index(token)]
        replies = []
        for row, seed in zip(chances.tolist(), seeds, strict=True):
            if not all(map(math.isfinite, row)):
                raise ValueError(f"its scores overflow in {self.spec.dtype}. Use a wider dtype.")
            chosen = labels[row.index(max(row))]
            if self.spec.temperature:
                weights = [(chance / max(row)) ** (1 / self.spec.temperature) for chance in row]
                (chosen,) = random.Random(seed).choices(labels, weights)
            rounded = {label: round(chance, 6) for label, chance in zip(labels, row, strict=True)}
            replies.append(Reply(chosen, output_tokens=1, probabilities=rounded))
        return replies

    def _next_logits(self, prompts: list[Tokens], stem: Tokens) -> Any:
        if self.seq2seq:
            start = [[self.model.generation_config.decoder_start_token_id, *stem]] * len(prompts)
            decoded = torch.tensor(start, device=self.device)
            batch = self._padded(prompts, "right")
            return self.model(**batch, decoder_input_ids=decoded, use_cache=False).logits[:, -1]
        prompts = [prompt + stem for prompt in prompts]
        # Prompts in a batch share their instructions and question, which are read only once.
        shared = min(shared_length(prompts), min(map(len, prompts)) - 1)
        cache = None
        if shared > 0 and len(prompts) > 1:
            opening = torch.tensor([prompts[0][:shared]], device=self.device)
            cache = self.model(opening, use_cache=True, logits_to_keep=1).past_key_values
            cache.batch_repeat_interleave(len(prompts))
        skipped = 0 if cache is None else shared
        batch = self._padded(prompts, "right")
        last = torch.tensor([len(prompt) - skipped - 1 for prompt in prompts], device=self.device)
        logits = self.model(
            batch["input_ids"][:, skipped:],
            attention_mask=batch["attention_mask"],
            past_key_values=cache,
            logits_to_keep=last,
        ).logits
        return logits.diagonal().T
