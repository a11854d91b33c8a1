"""mode: score. The labels' probabilities when a local model may write nothing else."""

import math
import random
from typing import Any

import torch

from judgeaudit.calls.backends.next_token import NextToken, Tokens
from judgeaudit.calls.store.reply import Reply
from judgeaudit.study.models import LocalModel

_END = -1
"""Closes each spelling, so that a label such as 1 can be told from 10."""
Spelling = tuple[int, ...]


class LabelScorer:
    def __init__(
        self, next_token: NextToken, tokenizer: Any, ends: Tokens, spec: LocalModel
    ) -> None:
        self._next_token, self._tokenizer, self._spec = next_token, tokenizer, spec
        # A model that only continues text does not end its turn after a label.
        self._ends = ends if next_token.seq2seq or tokenizer.chat_template else []
        self._leads = [""] if next_token.seq2seq else ["", "\n", *[" "] * self._ends_in_a_word()]

    def _ends_in_a_word(self) -> bool:
        """Whether a prompt may, as "Answer:" does. A reply then starts with a space."""
        if not self._tokenizer.chat_template:
            return True
        prompt = self._tokenizer.apply_chat_template(
            [{"role": "user", "content": "?"}], add_generation_prompt=True, tokenize=False
        )
        return not (
            prompt[-1].isspace() or prompt.endswith(tuple(self._tokenizer.get_added_vocab()))
        )

    def _spellings(self, label: str) -> set[Spelling]:
        def encode(text: str) -> Tokens:
            return list(self._tokenizer.encode(text, add_special_tokens=False))

        found = set()
        for lead in self._leads:
            # Some tokenizers put a space before any text, and leave it out after a line break.
            tokens, dropped = encode(lead + label), encode(lead) if lead == "\n" else []
            if tokens[: len(dropped)] == dropped:
                found.add((*tokens[len(dropped) :], _END))
        return found

    def __call__(
        self, prompts: list[Tokens], labels: tuple[str, ...], seeds: list[int]
    ) -> list[Reply]:
        owners = {tokens: label for label in labels for tokens in sorted(self._spellings(label))}
        if len(owners) < sum(len(self._spellings(label)) for label in labels):
            raise ValueError(f"its tokenizer cannot tell the markers {labels} apart. Set markers.")
        chances = torch.zeros(len(prompts), len(labels), dtype=torch.float64)
        for tokens, chance in self._chances(prompts, list(owners)).items():
            chances[:, labels.index(owners[tokens])] += chance
        rows = zip(chances.tolist(), seeds, strict=True)
        return [self._reply(labels, row, seed) for row, seed in rows]

    def _chances(self, prompts: list[Tokens], spellings: list[Spelling]) -> dict[Spelling, Any]:
        chances = {tokens: torch.ones(len(prompts), dtype=torch.float64) for tokens in spellings}
        # Only where the spellings part does the model have a choice.
        for stem in sorted({tokens[:n] for tokens in spellings for n in range(len(tokens))}):
            follows = {t: t[len(stem)] for t in spellings if t[: len(stem)] == stem}
            if len(choices := sorted(set(follows.values()))) > 1:
                shares = self._shares(self._next_token(prompts, list(stem)), choices)
                for tokens, token in follows.items():
                    chances[tokens] *= shares[:, choices.index(token)]
        return chances

    def _shares(self, logits: Any, choices: Tokens) -> Any:
        chosen = logits[:, choices].cpu().double()
        if choices[0] == _END:
            ends = self._ends or sorted(set(range(logits.shape[-1])) - set(choices))
            chosen[:, 0] = logits[:, ends].cpu().double().logsumexp(-1)
        return chosen.softmax(-1)

    def _reply(self, labels: tuple[str, ...], chances: list[float], seed: int) -> Reply:
        if not all(map(math.isfinite, chances)):
            raise ValueError(f"its scores overflow in {self._spec.dtype}. Use a wider dtype.")
        chosen = labels[chances.index(max(chances))]
        if temperature := self._spec.temperature:
            weights = [(chance / max(chances)) ** (1 / temperature) for chance in chances]
            (chosen,) = random.Random(seed).choices(labels, weights)
        rounded = {label: round(chance, 6) for label, chance in zip(labels, chances, strict=True)}
        return Reply(chosen, output_tokens=1, probabilities=rounded)
